import random
from collections import defaultdict
from dataclasses import replace
from functools import reduce
from types import SimpleNamespace

import numpy as np
import pyspiel
import pytest

import framework
from framework import UsageError, testing
from framework.compiled import Batch

GAMES = [
    kind.short_name
    for kind in pyspiel.registered_games()
    if kind.default_loadable
    and kind.information != pyspiel.GameType.Information.IMPERFECT_INFORMATION
    and kind.dynamics != pyspiel.GameType.Dynamics.MEAN_FIELD
    and kind.chance_mode != pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC
    and kind.short_name != "morpion_solitaire"
]


def make(name, **arguments):
    return framework.make("env", "open_spiel", id=name, arguments=arguments)


@pytest.mark.parametrize("name", GAMES)
def test_every_game_that_is_taken_keeps_the_contract(name):
    testing.check_environment(make(name), episodes=1, moves=12)


@pytest.mark.parametrize(
    "name", ["connect_four", "pig", "2048", "cliff_walking", "markov_soccer", "laser_tag"]
)
def test_rewards_add_up_to_open_spiels_returns(name):
    game, player = make(name), framework.make("planner", "random")
    batch = Batch(game, range(2))
    batch.finish([player] * game.players)
    for slot in range(2):
        end = batch.state(slot)
        assert end.position.is_terminal()
        assert end.returns == pytest.approx(end.position.returns())


@pytest.mark.parametrize("name", ["pig(winscore=8)", "cliff_walking(horizon=6)", "oshi_zumo(coins=4)"])
def test_the_playout_earns_what_random_steps_earn(name):
    game, rng = make(name), random.Random(0)
    start = game.initial_state()

    def stepped(seed):
        state = game.initial_state(seed)
        while not game.is_over(state):
            own = [state.mover] if state.mover >= 0 else range(game.players)
            moves = [rng.choice(game.legal_actions(state, player)) for player in own]
            state = game.step(state, moves[0] if state.mover >= 0 else moves)
        return state.returns[0], state.moves

    playouts = (game.playout(start.position, seed) for seed in range(500))
    fast = np.array([(rewards[0], len(moves)) for rewards, moves, _ in playouts])
    slow = np.array([stepped(seed) for seed in range(500)])
    error = np.sqrt((fast.var(axis=0) + slow.var(axis=0)) / 500)
    assert (abs(fast.mean(axis=0) - slow.mean(axis=0)) <= 3.5 * error).all()


def test_uct_takes_a_win_and_leaves_the_position_alone():
    game = make("connect_four")
    state = game.initial_state()
    for action in (3, 0, 3, 0, 3, 6):
        state = game.step(state, action)
    decision = framework.make("planner", "uct", iterations=300).plan(game, state)
    assert game.action_name(state, decision.action) == "x3"
    assert state.position.history() == [3, 0, 3, 0, 3, 6]


def test_letter_case_counts_only_where_it_tells_two_moves_apart():
    chess = make("chess")
    state = chess.initial_state()
    for name in ("D4", "e6", "c4", "bb4+", " nc3 ", "d5", "Bd2", "Bxc3"):
        state = chess.step(state, chess.parse_action(state, name))
    pawn, bishop = (chess.step(state, chess.parse_action(state, name)) for name in ("bxc3", "Bxc3"))
    assert "/2P5/P2BPPPP/" in chess.render(pawn)
    assert "/2B5/PP2PPPP/" in chess.render(bishop)
    with pytest.raises(UsageError, match="could be bxc3 or Bxc3"):
        chess.parse_action(state, "BXC3")


@pytest.mark.parametrize("name", GAMES)
def test_every_legal_move_is_found_again_by_its_name(name):
    game, rng = make(name), random.Random(0)
    state = game.initial_state()
    while state.moves < 30 and not game.is_over(state):
        players = [state.mover] if state.mover >= 0 else range(game.players)
        moves = [rng.choice(game.legal_actions(state, player)) for player in players]
        names = [game.action_name(state, move) for move in moves]
        assert [game.parse_action(state, *named) for named in zip(names, players, strict=True)] == moves
        state = game.step(state, moves[0] if state.mover >= 0 else moves)


def test_a_match_replays_a_game_in_which_only_letter_case_tells_a_move(run):
    job = ("env=open_spiel", "env.id=chess", "planner=random", "opponent=random", "evaluator.games=2")
    assert run(*job, "seed=181").metrics["games"] == 2


def test_moves_of_one_name_are_told_apart_and_the_last_keeps_it():
    game, names = make("tic_tac_toe"), {0: "go", 4: "go ", 5: "Go", 7: ""}
    position = SimpleNamespace(
        current_player=lambda: 0,
        legal_actions=lambda *player: list(names),
        action_to_string=lambda player, action: names[action],
    )
    state = replace(game.initial_state(), position=position)
    distinct = [game.action_name(state, action) for action in names]
    assert distinct == ["go#0", "go", "Go", "#7"]
    assert [game.parse_action(state, name) for name in distinct] == list(names)


def futures(game, episodes):
    """By a state's key and a move, all that came of it in random play."""
    rng, found = random.Random(0), defaultdict(set)
    for _ in range(episodes):
        position, start, moves = game.reset(0), None, ()
        while True:
            if position.is_chance_node():
                action = rng.choice(list(game.outcomes(position)))
            else:
                key = None if position.is_terminal() else game.key(position, max(game.mover(position), 0))
                found[start, moves].add((key, tuple(position.rewards()) if start else None))
                if key is None:
                    break
                start, moves, action = key, (), rng.choice(position.legal_actions())
            position, moves = game.apply(position, action, 0)[0], (*moves, action)
    return found.values()


@pytest.mark.parametrize(
    "name",
    [
        "go(board_size=2)",
        "oware(num_houses_per_player=2,num_seeds_per_house=2)",
        "quoridor(board_size=3)",
        "pig(winscore=6,diceoutcomes=2,horizon=6)",
        "cliff_walking(horizon=6)",
    ],
)
def test_states_of_one_key_have_one_future_where_their_text_does_not(name):
    by_text = framework.make("env", "open_spiel", id=name, history=None)
    assert max(map(len, futures(by_text, 300))) > 1
    assert max(map(len, futures(make(name), 300))) == 1


def test_value_iteration_knows_the_moves_that_are_left():
    pig = make("pig", winscore=4, diceoutcomes=3, horizon=5)

    def value(position):
        if position.is_terminal():
            return position.returns()[0]
        if position.is_chance_node():
            return sum(odds * value(position.child(own)) for own, odds in position.chance_outcomes())
        best = min if position.current_player() else max
        return best(value(position.child(action)) for action in position.legal_actions())

    agent, start = framework.make("learner", "value_iteration").train(pig), pig.initial_state()
    assert agent.plan(pig, start).value == pytest.approx(value(start.position), abs=1e-6)


def test_the_past_is_left_out_of_the_keys_and_the_config_where_it_does_not_count():
    game = make("tic_tac_toe")
    one, other = (reduce(game.step, moves, game.initial_state()) for moves in ([0, 1, 2], [2, 1, 0]))
    assert game.key(one.position, 1) == game.key(other.position, 1)
    assert (game.config()["history"], make("go").config()["history"]) == (None, True)


def test_exact_methods_find_the_known_values():
    game = make("tic_tac_toe")
    assert framework.make("planner", "alpha_beta").plan(game, game.initial_state()).value == 0
    # One step up, seven along the edge and one down, at -1 each.
    cliff = make("cliff_walking", width=8)
    agent = framework.make("learner", "value_iteration").train(cliff)
    assert agent.plan(cliff, cliff.initial_state()).value == pytest.approx(-9)


def test_parameters_come_from_the_id_or_from_arguments(run):
    assert make("connect_four(rows=4)", columns=5).observation_shape == (3, 4, 5)
    result = run(
        "env=open_spiel", "env.id=pig(winscore=5,diceoutcomes=4)", "planner=random", "evaluator.games=2"
    )
    assert result.metrics["games"] == 2


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("kuhn_poker", {}, "hides information"),
        ("goofspiel", {"imp_info": True}, "hides information"),
        ("mfg_garnet", {}, "mean-field"),
        ("stones_and_gems", {}, "its own random numbers"),
        ("morpion_solitaire", {}, "corrupts memory"),
        ("connect4", {}, "Did you mean connect_four"),
        ("connect_four", {"row": 5}, "Unknown parameter 'row'"),
        ("connect_four(rows=5", {}, "cannot make"),
    ],
)
def test_what_does_not_fit_is_refused(name, arguments, message):
    with pytest.raises(UsageError, match=message):
        make(name, **arguments)
