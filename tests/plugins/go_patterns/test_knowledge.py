"""What the playouts and the priors know, on positions whose answer any Go book gives."""

import random

import pytest

import framework
from framework import UsageError
from framework.plugins.board_games import BLACK, WHITE
from framework.plugins.go_patterns import GoPatterns
from framework.plugins.go_patterns.shapes import RING, SHAPE_TABLE
from tests.plugins.go_patterns.boards import GO, SEKI, finished, position

PLANNER = framework.make("planner", "grave", playout="go_patterns", iterations=50, reuse=False)


def priors(state):
    return {move.name: move.prior for move in PLANNER.plan(GO, state).moves}


def owners(state, name, **options):
    """The shares of playouts in which the cell ends as Black's and as White's."""
    return GoPatterns(**options).ownership(GO, state, 400)[:, GO.grid.names.index(name)]


@pytest.mark.parametrize(
    ("rows", "movers"),
    [
        ("XOX .*. ...", {BLACK, WHITE}),
        ("... .*O ..X", {BLACK, WHITE}),
        ("XOO .*. ...", {BLACK}),
        ("OXX .*. ...", {WHITE}),
        ("XO. O*. ...", {BLACK, WHITE}),
        ("XO. O*O ...", set()),  # the cut is protected
        ("XX. X*. ...", set()),
        ("... .*. ...", set()),
        ("#.. #*O #..", set()),
        ("#.. #*X #.O", {BLACK, WHITE}),
    ],
)
def test_the_shapes_are_mogos_in_any_turn_and_colour(rows, movers):
    cells = [rows.split()[1 + up][1 + right] for up, right in RING]
    entry = SHAPE_TABLE[sum(".XO#".index(symbol) << 2 * place for place, symbol in enumerate(cells))]
    assert {colour for colour in (BLACK, WHITE) if entry >> colour & 1} == movers


@pytest.mark.parametrize(
    ("picture", "last", "best"),
    [
        ("...XX.... ..XO..... ...XX.... ......... .........", "e4", "f4"),  # a capture
        ("...O..... ..OXX.... ...OO.... ......... .........", "e5", "f4"),  # an escape
        ("XXXXX.... OOO.X.... ...OX....", "d2", "b1"),  # the middle of a straight three
    ],
)
def test_the_urgent_move_has_the_highest_prior(picture, last, best):
    shares = priors(position(picture, last=last))
    assert max(shares, key=shares.get) == best


def test_a_stone_runs_from_atari_only_if_the_ladder_is_broken():
    corner = "......... ..O...... .OX...... ...O..... ........."
    caught, free = (
        priors(position(f"{far} ......... {corner}", last="c2"))["d3"] for far in (".........", "......X..")
    )
    assert free > 10 * caught


def test_self_atari_is_shunned_unless_it_is_a_throw_in_at_a_group_short_of_liberties():
    short, roomy = (priors(position(f"{wall} OOOOX.... ..OOX....")) for wall in ("XXXXX....", "...XX...."))
    assert short["b1"] / short["e5"] > 5 * roomy["b1"] / roomy["e5"]


def test_it_opens_off_the_edge_and_does_not_pass():
    shares = priors(GO.initial_state())
    assert shares["pass"] < shares["a1"] < shares["b2"] < shares["e5"]
    assert sum(shares.values()) == pytest.approx(1)


@pytest.mark.parametrize(("komi", "passes"), [(7.5, True), (90, False)])
def test_it_answers_a_pass_with_a_pass_only_if_that_wins(komi, passes):
    go = framework.make("env", "go", size=9, komi=komi)
    state = go.step(go.step(go.initial_state(), 40), go.pass_action)
    assert (PLANNER.plan(go, state).action == go.pass_action) == passes


@pytest.mark.parametrize("seed", range(3))
def test_a_search_does_not_depend_on_the_boards_before_it(seed):
    rng, state = random.Random(seed), GO.initial_state()
    for _ in range(6):
        for _ in range(15):
            state = GO.step(state, rng.choice(GO.legal_actions(state)[:-1]))
        fresh = framework.make("planner", "grave", playout="go_patterns", iterations=50, reuse=False)
        assert PLANNER.plan(GO, state).moves == fresh.plan(GO, state).moves


def test_playouts_leave_a_seki_alone():
    state = finished(SEKI)
    assert (owners(state, "c1")[BLACK], owners(state, "c2")[WHITE], owners(state, "a1").sum()) == (1, 1, 0)


@pytest.mark.parametrize(
    "corner",
    [
        "XXXXXXX.. OOOOOXX.. .XX.OXX..",  # a straight three
        "OOOOXXX.. XX.OXXX.. .X.OXXX..",  # a bulky five
        "XXXXXXX.. OOOXXXX.. .O.OXXX..",  # a false eye
    ],
)
def test_playouts_kill_a_group_with_one_eye(corner):
    state = finished(corner)
    assert owners(state, "d1")[BLACK] > 0.9
    assert owners(state, "h6")[BLACK] > 0.9


def test_whoever_moves_first_takes_the_vital_point():
    state = finished("XXXXXXX.. OOOOXXX.. ...OXXX..")
    assert 0.2 < owners(state, "d1")[BLACK] < 0.9


@pytest.mark.parametrize("size", [2, 3, 5])
def test_playouts_end_on_the_smallest_boards(size):
    go = framework.make("env", "go", size=size)
    owned = GoPatterns().ownership(go, go.initial_state(), 1000)
    assert owned.sum(axis=0).max() <= 1
    assert owned.mean(axis=1) == pytest.approx([0.48, 0.48], abs=0.1)


def test_it_beats_plain_grave_at_equal_iterations(run):
    ours = ("planner=grave", "planner.playout=go_patterns", "planner.iterations=300")
    result = run(
        "env=go", "env.size=9", *ours, "opponent=grave", "opponent.iterations=300", "evaluator.games=8"
    )
    assert result.metrics["score"] >= 7 / 8


@pytest.mark.parametrize("name", ["hex", "atari_go"])
def test_other_games_are_refused(name):
    game = framework.make("env", name)
    with pytest.raises(UsageError, match=f"go_patterns does not fit {name}.*the game of Go"):
        PLANNER.plan(game, game.initial_state())
