"""Go beside GNU Go and OpenSpiel; its playout, its planes and its set-up positions."""

import os
import random
import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from framework import UsageError
from framework.plugins.board_games import BLACK, WHITE

from .loops import Playouts
from .play import cells_showing, game, legal_names, played
from .test_planes import planes

GNU_GO = shutil.which("gnugo", path=os.pathsep.join([*os.get_exec_path(), "/usr/games"]))
KO = "b1 c1 a2 d2 b3 c3 e5 b2 c2"  # Black has just taken b2


def set_up(env, black="", white="", mover=BLACK):
    return env.arrange(*(map(env.grid.names.index, names.split()) for names in (black, white)), mover)


def long_game(env, seed):
    """Each state with its move, in a random game where a pass is rare and never ends it."""
    rng, state, action = random.Random(seed), env.initial_state(), None
    while not env.is_over(state):
        stones = env.legal_actions(state)[:-1]
        passes = not stones or (action != env.pass_action and rng.random() < 0.1)
        action = env.pass_action if passes else rng.choice(stones)
        yield state, action
        state = env.step(state, action)


@pytest.mark.skipif(GNU_GO is None, reason="GNU Go is not installed")
@pytest.mark.parametrize(("size", "games"), [(2, 10), (3, 20), (4, 10), (8, 2), (9, 2), (11, 1), (19, 1)])
def test_gnu_go_allows_the_same_moves(size, games):
    env, commands, ours = game("go", size=size), [f"boardsize {size}"], []
    for seed in range(games):
        commands.append("clear_board")
        for state, action in long_game(env, seed):
            colour = "bw"[state.mover]
            commands += [f"all_legal {colour}", f"play {colour} {env.action_name(state, action)}"]
            ours.append(legal_names(env, state) - {"pass"})
    arguments = [GNU_GO, "--mode", "gtp", "--chinese-rules", "--positional-superko"]
    output = subprocess.run(
        arguments, input="\n".join([*commands, ""]), text=True, capture_output=True
    ).stdout
    answers = zip(commands, output.lower().strip().split("\n\n"), strict=True)
    assert ours == [set(answer.split()[1:]) for command, answer in answers if command.startswith("all")]


@pytest.mark.parametrize(("size", "komi"), [(5, 0), (7, -2.5), (9, 7.5), (19, 7.5)])
def test_open_spiel_has_the_same_moves_and_winner_but_for_repeats(size, komi):
    pyspiel = pytest.importorskip("pyspiel")
    env = game("go", size=size, komi=komi)
    peer = pyspiel.load_game(
        "go", {"board_size": size, "komi": float(komi), "max_game_length": env.move_limit}
    )
    playouts = Playouts(env, env.initial_state(), 2000 // size**2, recorded=env.move_limit)
    for actions, length in zip(playouts.actions.tolist(), playouts.lengths, strict=True):
        ours, theirs = env.initial_state(), peer.new_initial_state()
        for action in actions[:length]:
            legal, their_legal = set(env.legal_actions(ours)), set(theirs.legal_actions())
            assert legal <= their_legal
            assert all(theirs.child(repeat).is_terminal() for repeat in their_legal - legal)  # a draw there
            ours = env.step(ours, action)
            theirs.apply_action(action)
        assert list(ours.returns) == theirs.returns()
        assert ours.returns[BLACK] == np.sign(env.score(ours))


def test_a_ko_is_barred_until_the_board_has_changed():
    env = game("go", size=5)
    assert "b2" not in legal_names(env, played(env, KO))
    assert "b2" not in legal_names(env, env.handed_to(played(env, f"{KO} pass"), WHITE))
    assert "b2" in legal_names(env, played(env, f"{KO} e4 d5"))


def test_superko_bars_a_set_up_position_and_is_part_of_the_key():
    env = game("go", size=5)
    taken = played(env, "c2", set_up(env, "b1 a2 b3", "c1 d2 c3 b2"))
    assert "b2" not in legal_names(env, taken)
    fresh = env.arrange(*env.stones(taken), WHITE)
    assert "b2" in legal_names(env, fresh)
    assert env.key(fresh.position, 0) != env.key(taken.position, 0)


@pytest.mark.parametrize(
    ("komi", "score", "ending"), [(0, 5, "X (player 0) has won by 5"), (5, 0, "Drawn"), (5.5, -0.5, "by 0.5")]
)
def test_two_passes_end_the_game_and_areas_are_counted(komi, score, ending):
    env = game("go", size=5, komi=komi)
    state = played(env, "pass pass", set_up(env, "c1 c2 c3 c4 c5", "d1 d2 d3 d4 d5"))
    assert (env.score(state), state.returns) == (score, (np.sign(score), -np.sign(score)))
    assert env.render(state).endswith(ending)


def test_a_region_that_touches_both_colours_is_nobodys():
    env = game("go", size=5, komi=0)
    assert env.score(env.initial_state()) == 0
    assert env.score(set_up(env, "c1 c2 c3 c4 c5", "d1 d2 d3 d4 d5 a1")) == 5 - 11


def test_a_game_is_scored_at_the_move_limit():
    env = game("go", size=5)
    states = (env.step(*list(long_game(env, seed))[-1]) for seed in range(10))
    state = next(state for state in states if state.moves == env.move_limit)
    assert env.is_terminal(state)
    assert state.returns[BLACK] == np.sign(env.score(state))
    with pytest.raises(UsageError, match="at most 75 moves"):
        env.handed_to(state, BLACK)


@pytest.mark.parametrize(
    ("black", "white", "spared"),
    [
        ("a2 b1 b2 c2 d1 d2", "", {"a1", "c1"}),
        ("a2 b1 c2 d1 d2", "b2", set()),  # false eyes at the edge
        ("b3 c2 c4 d3", "b2", {"c3"}),
        ("b3 c2 c4 d3", "b2 d4", set()),
    ],
)
def test_a_playout_is_uniform_among_the_stones_that_fill_no_own_eye(black, white, spared):
    env = game("go", size=5)
    state = set_up(env, black, white)
    drawn = Counter(env.grid.names[cell] for cell in Playouts(env, state, 2000).actions[:, 0])
    assert drawn.keys() == legal_names(env, state) - spared - {"pass"}
    assert chisquare(list(drawn.values())).pvalue > 1e-4


def test_a_playout_passes_when_only_eyes_are_left():
    env = game("go", size=3)
    playouts = Playouts(env, set_up(env, "a2 a3 b1 b2 b3 c1 c2"), 1)
    assert (playouts.actions.tolist(), playouts.returns.tolist()) == ([[9, 9]], [[1, -1]])


def test_planes_show_colour_barred_cells_a_pass_areas_and_the_leader():
    env = game("go", size=5, komi=0.5)
    board, state = set(env.grid.names), played(env, KO)
    black, white = cells_showing(env, state, "X"), cells_showing(env, state, "O")
    assert cells_showing(env, state, "-") == {"a1", "b2"}
    assert planes(env, state, WHITE)[3:9] == [set(), {"a1", "b2"}, set(), white, black | {"a1", "b2"}, set()]
    seen = planes(env, played(env, "pass", state), BLACK)
    assert seen[3:9] == [board, set(), board, black | {"a1", "b2"}, white, board]


def test_history_holds_the_set_up_and_a_colour_that_moves_twice():
    env = game("go", size=5)
    state = played(env, "c3", set_up(env, "a1 b1", "e5", WHITE))
    state = played(env, "c4 pass pass", env.handed_to(state, WHITE))
    assert state.returns == (-1, 1)
    assert env.stones(state) == ([0, 1], [12, 17, 24])
    state = played(env, "a5", env.handed_to(state, WHITE))
    assert (state.mover, state.returns, state.moves) == (BLACK, (0, 0), 5)
    assert env.history(state) == ([0, 1], [24], [(1, 12), (1, 17), (0, 25), (1, 25), (1, 20)])


@pytest.mark.parametrize(
    ("black", "white", "message"),
    [([25], [], "off the board"), ([3], [3], "d1 cannot hold"), ([0, 1], [2, 5, 6], "a1 has no liberty")],
)
def test_impossible_set_ups_are_refused(black, white, message):
    with pytest.raises(UsageError, match=message):
        game("go", size=5).arrange(black, white)
