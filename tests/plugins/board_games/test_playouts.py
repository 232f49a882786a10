"""Each game's own playout against the plain loop of listing the moves and choosing one."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import chi2_contingency, chisquare

from .loops import Playouts
from .play import GAMES, arranged, game, played, random_game

SIGNIFICANCE = 1e-4
CASES = [(name, {}) for name in GAMES] + [
    ("atari_go", {"size": 3}),  # suicide and passes are common
    ("go", {"size": 2}),  # and here superko
    ("gomoku", {"size": 7}),  # and here draws and lines of six
    ("hex", {"size": 2}),
    ("hex", {"size": 5}),
    ("reversi", {"size": 4}),
    ("tic_tac_toe", {"rows": 6, "columns": 7, "k": 5}),
]
UNIFORM = [case for case in CASES if case[0] != "go"]


def endings(playouts, edges):
    return Counter(zip(playouts.returns[:, 0], np.digitize(playouts.lengths, edges), strict=True))


@pytest.mark.parametrize(("name", "options"), UNIFORM)
def test_results_and_lengths_are_those_of_the_plain_loop(name, options):
    env = game(name, **options)
    states = random_game(env, 0)
    for state in (states[0], states[1], states[len(states) // 2]):
        fast, plain = Playouts(env, state, 20_000), Playouts(env, state, 10_000, fast=False, seed=1)
        edges = np.quantile(plain.lengths, np.linspace(0.1, 0.9, 9))
        ours, theirs = endings(fast, edges), endings(plain, edges)
        table = [(ours[ending], theirs[ending]) for ending in ours | theirs]
        assert chi2_contingency(table).pvalue > SIGNIFICANCE


@pytest.mark.parametrize(("name", "options"), UNIFORM)
def test_the_first_move_is_uniform_among_the_legal_ones(name, options):
    env = game(name, **options)
    states = random_game(env, 1)[:-1]
    for state in [*states[:2], *states[:: -1 - len(states) // 4]]:
        legal = env.legal_actions(state)
        drawn = Counter(Playouts(env, state, 40 * len(legal)).actions[:, 0].tolist())
        assert sorted(drawn) == legal
        assert len(legal) == 1 or chisquare(list(drawn.values())).pvalue > SIGNIFICANCE


@pytest.mark.parametrize(("name", "options"), CASES)
def test_recorded_moves_are_legal_and_end_with_the_result(name, options):
    env = game(name, **options)
    states = random_game(env, 2)
    for start in (states[0], states[1], states[len(states) // 2], states[-2]):
        assert_playouts_replay(env, start, 20)


def assert_playouts_replay(env, start, games, seed=0):
    playouts = Playouts(env, start, games, seed=seed, recorded=env.move_limit)
    for length, actions, movers, returns in zip(
        playouts.lengths, playouts.actions, playouts.movers, playouts.returns, strict=True
    ):
        state = start
        for action, mover in zip(actions[:length].tolist(), movers, strict=False):
            assert env.player(state) == mover
            state = env.step(state, action)
        assert env.is_terminal(state)
        assert env.returns(state) == tuple(returns)


def test_a_playout_goes_on_after_a_swap():
    env = game("hex", size=5)
    assert_playouts_replay(env, played(env, "c3 swap"), 20)


def test_a_playout_passes_for_a_side_without_pieces():
    env = game("tablut")
    assert_playouts_replay(env, arranged(env, own="", other="e5", king="e5"), 5)


def test_a_finished_game_has_an_empty_playout():
    for env in map(game, GAMES):
        playouts = Playouts(env, random_game(env, 0)[-1], 1)
        assert not playouts.lengths.any()
        assert not playouts.returns.any()
