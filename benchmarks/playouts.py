"""Random games a second from the start position, on one core and with no tree."""

import time

import numpy as np

import framework
from framework import NOBODY
from framework.compiled import Array, Record, below, call, compiled, new_stream

SECONDS, GAMES_A_SLICE = 0.5, 500

# Ludii 1.3.12 on one core. Rough, and from another run, so these ratios are not side by side.
LUDII = {
    "amazons": 2500,
    "atari_go": 5500,
    "breakthrough": 2500,
    "clobber": 11_400,
    "gomoku": 19_800,
    "hex": 9700,
    "pentalath": 2600,
    "reversi": 1100,
    "tablut": 900,
    "yavalath": 67_200,
}


@compiled
def play(
    rules: Record, is_own: bool, states: Array, rewards: Array, rng: Record, actions: Array, movers: Array
) -> None:
    """A slice of games, by the game's own playout or by listing the legal moves at every step."""
    start, state = states[0], states[1]
    for _ in range(GAMES_A_SLICE):
        call.copy(rules, state, start)
        if is_own:
            call.playout(rules, state, rewards, rng, actions, movers)
        while not is_own and call.player(rules, state) != NOBODY:
            legal = call.legal(rules, state, call.player(rules, state), actions)
            call.apply(rules, state, actions[below(rng, legal)], rewards, rng)


def games_a_second(env: framework.Environment, is_own: bool) -> float:
    states = env.rules.new_states(2)
    env.rules.store(env.initial_state().position, states[0])
    actions, movers = np.zeros((2, max(env.actions, env.move_limit)), np.int32)
    with env.rules as rules:
        arguments = rules, is_own, states, np.zeros(2), new_stream(0), actions, movers
        play(*arguments)
        games, started = 0, time.thread_time()
        while (elapsed := time.thread_time() - started) < SECONDS:
            play(*arguments)
            games += GAMES_A_SLICE
    return games / elapsed


def main() -> None:
    rows = []
    for name in (*LUDII, "connect_four", "go", "tic_tac_toe"):
        env = framework.make("env", name)
        own, listing = games_a_second(env, True), games_a_second(env, False)
        ludii = (f"{LUDII[name]:,}", f"{own / LUDII[name]:,.0f}x") if name in LUDII else ("", "")
        rows.append((name, f"{own:,.0f}", f"{listing:,.0f}", f"{own / listing:.1f}x", *ludii))
    header = ("game", "playout", "listing moves", "ratio", "Ludii", "ratio")
    print(framework.Table("Random games a second on one thread", header, rows))
    print("  Ludii's rates are recorded figures: that ratio is not side by side.")
