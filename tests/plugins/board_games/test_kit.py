"""The kit as an outsider uses it: public names, and rules that pass through the checked mode."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from framework import Options, RulesError, testing
from framework.compiled import Functions, compiled, inline
from framework.compiled.building import Guards
from framework.plugins import board_games
from framework.plugins.board_games import (
    ANTIDIAGONAL,
    COLUMN,
    ROW,
    WIN,
    BoardGame,
    Grid,
    bit,
    end_game,
    end_turn,
    flood_fill,
    key_of_pieces,
    legal_empty_cells,
    load,
    neighbours,
    observe_pieces,
    player,
    playout_by_filling,
    playout_by_moves,
    shift,
    start_empty,
    store,
)
from tests.conftest import ROOT

from .play import game, played
from .test_parse_state import assert_reads_its_games


@inline
def touches_all(setup, stones):
    for goal in setup.goals:
        stones = flood_fill(neighbours, setup, load(goal), stones)
    return stones != 0


@inline
def apply(setup, state, cell, rewards, rng):
    own = load(state.own) | bit(setup, cell)
    end_turn(state, own, load(state.other))
    if touches_all(setup, own):
        end_game(state, rewards, WIN)
    elif state.turns == setup.cells:
        end_game(state, rewards, 0.0)


@inline
def may_be_over(setup, state, own, other):
    return touches_all(setup, own) or touches_all(setup, other)


class Linking(BoardGame):
    """A group that touches all three goals wins. No plane shows them."""

    functions = Functions(
        start_empty,
        player,
        legal_empty_cells,
        apply,
        key=key_of_pieces,
        observe=observe_pieces,
        playout=playout_by_filling(apply, may_be_over),
    )

    def __init__(self, grid, *goals):
        super().__init__(Options(), grid, grid.size)
        self.setup = grid.setup(goals=[grid.where(goal) for goal in goals], cells=len(grid.cells))
        self.move_limit = len(grid.cells)


def bottom(row, column):
    return row == 0


def top(row, column):
    return row == 4


def test_the_game_of_y_keeps_the_contract_and_has_the_symmetries_of_a_triangle():
    grid = Grid(5, 5, (ROW, COLUMN, ANTIDIAGONAL), lambda row, column: row + column < 5)
    env = Linking(grid, bottom, lambda row, column: column == 0, lambda row, column: row + column == 4)
    testing.check_environment(env)
    assert len(env.symmetries()) == 6
    assert played(env, "a1 a2 b1 b2 c1 c2 d1 a3 e1").returns == (1, -1)


def test_a_game_of_an_outsider_is_read_from_text_and_drawn():
    grid = Grid(5, 5, (ROW, COLUMN, ANTIDIAGONAL), lambda row, column: row + column < 5)
    env = Linking(grid, bottom, lambda row, column: column == 0, lambda row, column: row + column == 4)
    assert_reads_its_games(env)
    won = env.parse_state("./../O../OOO./XXXXX")
    assert won.returns == (1, -1)
    assert (env.svg(won).count("data-cell"), env.svg(won).count("<circle")) == (15, 9)


def test_a_symmetry_of_the_board_is_dropped_if_it_changes_results():
    assert len(Linking(Grid(5, 5), bottom, top, top).symmetries()) == 4


def test_a_board_with_gaps_is_drawn_with_its_labels_outside():
    grid = Grid(3, 3, has_cell=lambda row, column: (row, column) not in [(0, 0), (1, 1)])
    env = Linking(grid, bottom, top, top)
    assert env.render(played(env, "b1")).splitlines()[:4] == ["3 . . .", "2 .   .", "1   X .", "  a b c"]


def test_a_playout_of_an_outsider_is_checked_even_in_a_built_in_game():
    @inline
    def play_random(setup, state, rewards, rng):
        return setup.alone[1000].words[0]

    env = game.__wrapped__("tic_tac_toe")
    assert env.rules.guards is Guards.NONE
    env = game.__wrapped__("tic_tac_toe")
    env.functions = env.functions._replace(playout=playout_by_moves(play_random))
    with pytest.raises(RulesError, match="the index 1000"):
        env.initial_state()


@compiled
def shift_in_place(setup, rows, columns):
    store(setup.cells, shift(setup, load(setup.cells), rows, columns))


@given(st.sets(st.sampled_from(Grid.hexagon(5).cells)), st.integers(-9, 9), st.integers(-9, 9))
def test_a_shift_loses_just_the_cells_that_land_off_the_board(cells, rows, columns):
    grid = Grid.hexagon(5)
    setup = grid.setup(cells=grid.pack(cells))
    shift_in_place(setup, rows, columns)
    places = {(cell // 9 + rows, cell % 9 + columns) for cell in cells}
    assert grid.unpack(setup["cells"]) == {cell for cell in grid.cells if divmod(cell, 9) in places}


def test_the_edge_of_a_hexagon_is_its_outer_ring():
    grid = Grid.hexagon(5)
    assert len(grid.unpack(grid.edge())) == 24


def test_cells_may_be_numpy_integers():
    grid = Grid(9, 9)
    assert grid.unpack(grid.pack(np.array([3, 63, 80]))) == {3, 63, 80}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Grid(30, 30), "1 to 20 rows"),
        (lambda: Grid.hexagon(3).named("a1 e1"), "e1 is no cell"),
        (lambda: Grid(3, 3).setup(size=3), "setup.size"),
    ],
)
def test_a_mistake_about_the_board_is_named(mistake, message):
    with pytest.raises(RulesError, match=message):
        mistake()


def test_importing_the_plugin_does_not_import_numba():
    program = "import sys, framework.plugins.board_games; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True, cwd=ROOT)


def test_every_public_name_exists_and_is_on_the_page_of_the_kit():
    code = " ".join(re.findall(r"`([^`\n]+)`", (ROOT / "docs/board_kit.md").read_text("utf-8")))
    assert all(hasattr(board_games, name) for name in board_games.__all__)
    assert not set(board_games.__all__) - set(re.findall(r"\w+", code))


def test_the_games_and_other_plugins_import_only_public_names():
    for file in Path(ROOT, "plugins").rglob("*.py"):
        if "board_games" not in file.parts or "games" in file.parts:
            for node in ast.walk(ast.parse(file.read_text("utf-8"))):
                if isinstance(node, ast.ImportFrom):
                    inner = r"\b(kit|vectors)\." if "board_games" in file.parts else r"board_games\."
                    assert not re.search(inner, node.module or ""), file
