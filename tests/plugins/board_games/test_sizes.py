"""What holds on every size of board, and the limits on sizes."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import framework

from .play import GAMES, cells_showing, game, legal_names, random_game
from .test_planes import assert_mirrors_play
from .test_playouts import assert_playouts_replay


def squares(*sides, **others):
    return st.fixed_dictionaries({"size": st.sampled_from(sides), **others})


def rectangles(least_rows, least_columns):
    small = st.tuples(st.integers(least_rows, 20), st.integers(least_columns, 20))
    sides = small.map(lambda both: (both[0], max(least_columns, min(both[1], 64 // both[0]))))
    sides = sides.filter(lambda both: both[0] * both[1] <= 64) | st.just((20, 20))
    return sides.map(lambda both: {"rows": both[0], "columns": both[1]})


def with_a_line(sides):
    return st.integers(2, max(sides.values())).map(lambda k: sides | {"k": k})


# Each width of bitboard is compiled apart, so these keep to the narrowest, the usual and the widest.
OPTIONS = {
    "amazons": squares(*range(4, 12), 15),
    "atari_go": squares(*range(2, 12), 20),
    "breakthrough": squares(*range(4, 9), 20),
    "clobber": rectangles(1, 2),
    "connect_four": rectangles(4, 4),
    "go": squares(*range(2, 12), 19, komi=st.sampled_from([-1, 0, 7.5])),
    "gomoku": squares(*range(5, 9), 14, 15, 16, 20),
    "hex": squares(*range(2, 12), 20, swap=st.booleans()),
    "pentalath": st.just({}),
    "reversi": squares(4, 6, 8, 20),
    "tablut": st.just({}),
    "tic_tac_toe": rectangles(1, 2).flatmap(with_a_line),
    "yavalath": st.fixed_dictionaries({"swap": st.booleans()}),
}
EXTREMES = {
    "amazons": ({"size": 4}, {"size": 15}),
    "atari_go": ({"size": 2}, {"size": 20}),
    "breakthrough": ({"size": 4}, {"size": 20}),
    "clobber": ({"rows": 1, "columns": 2}, {"rows": 20, "columns": 20}),
    "connect_four": ({"rows": 4, "columns": 4}, {"rows": 20, "columns": 20}),
    "go": ({"size": 2}, {"size": 19}),
    "gomoku": ({"size": 5}, {"size": 20}),
    "hex": ({"size": 2}, {"size": 20}),
    "reversi": ({"size": 4}, {"size": 20}),
    "tic_tac_toe": ({"rows": 1, "columns": 2, "k": 2}, {"rows": 20, "columns": 20, "k": 20}),
}


def assert_sound(env, seed):
    states = random_game(env, seed)
    assert env.is_terminal(states[-1])
    assert sorted(states[-1].returns) in ([-1, 1], [0, 0])
    assert not any(states[-2].returns)
    assert len({env.key(state.position, 0) for state in states}) == len(set(map(env.render, states)))
    for state in states[: -1 : 1 + len(states) // 5]:
        actions = env.legal_actions(state)
        assert 0 <= actions[0] <= actions[-1] < env.actions
        assert len(legal_names(env, state)) == len(actions)
        assert env.parse_action(state, f" {env.action_name(state, actions[-1]).upper()}\n") == actions[-1]
        assert -1 < env.heuristic(state.position, 0) == -env.heuristic(state.position, 1) < 1
    assert env.heuristic(states[-1].position, 0) == 0
    assert_playouts_replay(env, states[seed % (len(states) - 1)], 2, seed)


@pytest.mark.parametrize("name", GAMES)
@settings(max_examples=15)
@given(data=st.data(), seed=st.integers(0, 10_000))
def test_random_games_are_sound(name, data, seed):
    env = game(name, **data.draw(OPTIONS[name]))
    assert_sound(env, seed)
    symmetries = env.symmetries()
    assert_mirrors_play(env, *symmetries[-1 - seed % len(symmetries)], seed)


@pytest.mark.parametrize("name", EXTREMES)
def test_the_smallest_and_largest_boards_play_and_the_next_are_refused(name):
    for options, beyond in zip(EXTREMES[name], (-1, 1), strict=True):
        assert_sound(game(name, **options), 0)
        with pytest.raises(framework.UsageError, match=r"than or equal to|multiple of"):
            game(name, **{option: value + beyond for option, value in options.items()})


def test_options_that_make_no_game_are_refused():
    with pytest.raises(framework.UsageError, match="No line of k=4 fits 3 rows and 3 columns"):
        game("tic_tac_toe", k=4)
    with pytest.raises(framework.UsageError, match="multiple of 2"):
        game("reversi", size=7)


def trapped_by(cell, own, other):
    """Reversi's rule, plainly."""
    trapped = set()
    for up, right in itertools.product((-1, 0, 1), repeat=2):
        run, (row, column) = set(), cell
        while (row := row + up, column := column + right) in other:
            run.add((row, column))
        trapped |= run if (row, column) in own else set()
    return trapped


@pytest.mark.parametrize("size", [4, 6, 20])
def test_reversi_flips_as_the_plain_rule_does(size):
    env = game("reversi", size=size)
    places = {name: divmod(cell, size) for cell, name in enumerate(env.grid.names)}

    def discs(state, player):
        return {places[name] for name in cells_showing(env, state, "XO"[player])}

    for state, following in itertools.pairwise(random_game(env, 0)):
        own, other = discs(state, state.mover), discs(state, 1 - state.mover)
        flips = {
            name: trapped_by(cell, own, other)
            for name, cell in places.items()
            if cell not in own and cell not in other
        }
        assert legal_names(env, state) == (set(filter(flips.get, flips)) or {"pass"})
        gained = discs(following, state.mover) - own
        assert gained in ([trapped | {places[name]} for name, trapped in flips.items() if trapped] or [set()])
