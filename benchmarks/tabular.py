"""Training steps a second of the tabular learners, beside OpenSpiel's on the same games."""

import time
from typing import Any

from open_spiel.python import rl_environment
from open_spiel.python.algorithms import tabular_qlearner, wolf_phc

import framework

STEPS, PEER_SECONDS = 5_000_000, 3.0
PEERS = {"q_learning": tabular_qlearner.QLearner, "wolf_phc": wolf_phc.WoLFPHC}
GAMES = {"matching_pennies": "matrix_mp", "rock_paper_scissors": "matrix_rps", "tic_tac_toe": "tic_tac_toe"}
WITHOUT_A_PEER = ("gridworld", "factory", "grid_game", "soccer", "connect_four")


def our_rate(learner: str, game: str) -> float:
    """Self-play from an empty table. A step is one move, or one of each player where they move at once."""
    env = framework.make("env", game)
    framework.make("learner", learner, steps=300_000).train(env)  # loads the compiled code
    timed = framework.make("learner", learner, steps=STEPS)
    started = time.process_time()
    timed.train(env)
    return STEPS / (time.process_time() - started)


def peer_rate(peer: Any, game: str) -> float:
    env = rl_environment.Environment(game)
    agents = [peer(player, env.action_spec()["num_actions"]) for player in range(2)]
    steps, started = 0, time.process_time()
    while (elapsed := time.process_time() - started) < PEER_SECONDS:
        moment = env.reset()
        while not moment.last():
            movers = [agents[moment.current_player()]] if env.is_turn_based else agents
            moment = env.step([agent.step(moment).action for agent in movers])
            steps += 1
        for agent in agents:
            agent.step(moment)
    return steps / elapsed


def main() -> None:
    rows = []
    for learner, peer in PEERS.items():
        for game, peer_game in GAMES.items():
            ours, theirs = our_rate(learner, game), peer_rate(peer, peer_game)
            rows.append((learner, game, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:,.0f}x"))
        rows += [(learner, game, f"{our_rate(learner, game):,.0f}", "", "") for game in WITHOUT_A_PEER]
    header = ("learner", "game", "Playout", "OpenSpiel", "ratio")
    print(framework.Table("Tabular training steps a second", header, rows))
