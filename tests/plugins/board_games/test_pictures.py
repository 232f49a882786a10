"""A state's picture, read back as XML."""

import copy
import pickle
import re
from xml.etree import ElementTree

import pytest

import framework
from framework import Move, UsageError
from framework.plugins.board_games import FELT, Piece

from .play import GAMES, game, played, random_game

SVG = "{http://www.w3.org/2000/svg}"


def centres(env, state):
    """Where each cell is clicked."""
    shapes = [own for own in ElementTree.fromstring(env.svg(state)).iter() if "data-cell" in own.attrib]
    places = [tuple(map(float, re.match(r"M(\S+) ([\d.]+)", own.get("d")).groups())) for own in shapes]
    return {place: int(own.get("data-cell")) for place, own in zip(places, shapes, strict=True)}


def place_of(element):
    if moved := re.fullmatch(r"translate\((\S+) (\S+)\)", element.get("transform", "")):
        return tuple(map(float, moved.groups()))
    return float(element.get("cx")), float(element.get("cy"))


def added(env, state, **options):
    """The elements that these options add to the picture."""
    plain = env.svg(state).splitlines()
    lines = [line for line in env.svg(state, **options).splitlines() if line not in plain]
    return ElementTree.fromstring(f"<g>{''.join(lines)}</g>")


def words(element):
    return [own.text for own in element.iter("text")]


@pytest.mark.parametrize("name", GAMES)
def test_each_piece_is_drawn_on_the_shape_that_its_cell_is_clicked_by(name):
    env = game(name)
    state = random_game(env, 1)[5]
    cells = dict(zip(centres(env, state), env.grid.cells, strict=True))
    drawn = {
        cells[place_of(piece)]: (group.get("fill"), group.get("stroke"))
        for group in ElementTree.fromstring(env.svg(state))[1].iterfind(f"{SVG}g")
        for piece in group
    }
    pieces = {cell: env.look.pieces[symbol] for cell, symbol in env.pieces(env.view(state.position)).items()}
    assert drawn == {cell: (piece.fill, piece.outline) for cell, piece in pieces.items() if piece}


@pytest.mark.parametrize("name", GAMES)
def test_a_picture_stands_alone_and_cannot_disturb_its_page(name):
    env, states = game(name), random_game(game(name), 2)
    moves = [Move(action, "", 10, 0.1) for action in env.legal_actions(states[3])]
    for picture in (env.svg(states[3], "pass", moves), env.svg(states[3], variation=[moves[0].action])):
        for element in ElementTree.fromstring(picture).iter():
            assert element.tag.removeprefix(SVG) in {"svg", "g", "path", "rect", "circle", "text"}
            assert not {"id", "class", "style", "href"} & element.attrib.keys()
    assert len({tuple(env.svg(state).splitlines()[:2]) for state in states[:20]}) == 1


@pytest.mark.parametrize("name", GAMES)
def test_each_legal_action_has_its_own_clicks(name):
    env = game(name)
    for state in random_game(env, 3)[:40:3]:
        clicks = {action: env.action_cells(state, action) for action in env.legal_actions(state)}
        assert len(set(clicks.values())) == len(clicks)
        assert {cell for cells in clicks.values() for cell in cells} <= set(centres(env, state).values())
        for action, cells in clicks.items():
            name = env.action_name(state, action)
            assert len(cells) == (0 if name in ("pass", "swap") else 1 + name.count("-"))


def test_a_click_anywhere_in_a_column_means_the_cell_where_the_disc_lands():
    env = game("connect_four")
    state = played(env, "4 4")
    assert env.action_cells(state, 3) == (17,)
    assert list(centres(env, state).values()) == [0, 1, 2, 17, 4, 5, 6] * 6


def test_a1_is_where_the_text_has_it():
    for name, is_on_top in [("go", False), ("reversi", True), ("hex", True)]:
        (_, first), *_, (_, last) = centres(game(name), game(name).initial_state())
        assert (first < last) == is_on_top


@pytest.mark.parametrize(("name", "moves", "cell"), [("go", "c3", 20), ("connect_four", "4 4", 10)])
def test_the_last_stone_is_marked(name, moves, cell):
    env = game(name)
    (ring,) = added(env, played(env, moves), last=moves.split()[-1])
    assert place_of(ring) == list(centres(env, env.initial_state()))[cell]


def test_a_whole_turn_of_amazons_marks_three_cells_and_a_pass_is_named():
    env = game("amazons")
    (tint,) = added(env, played(env, "d1-d6 g9"), last="d1-d6 g9")
    assert tint.get("d").count("M") == 3
    assert words(added(game("go"), played(game("go"), "pass"), last="pass")) == ["pass"]
    with pytest.raises(UsageError, match="name of a move"):
        env.svg(env.initial_state(), last=5)


def test_candidates_show_what_is_known_of_them():
    env = game("go", size=5)
    moves = [
        Move(0, "a1", visits=12_345, value=0.5),
        Move(25, "pass", visits=999, value=-0.25),
        Move(1, "b1", visits=999_950, proof=-1),
        Move(2, "c1", at_most=0.25),
        Move(3, "d1", share=0.125),
        Move(4, "e1"),
    ]
    assert words(added(env, env.initial_state(), moves=moves)) == [
        *("+0.50", "12k", "loss", "1.0M", "≤+.25", "12%", "pass: \N{MINUS SIGN}0.25 / 999"),
    ]


def test_a_search_marks_its_choice_on_the_board():
    env = game("tic_tac_toe")
    state = played(env, "a1 a2 b1 b2")
    decision = framework.make("planner", "uct", iterations=200).plan(env, state)
    discs = list(added(env, state, moves=decision.moves).iter("rect"))
    best = max(discs, key=lambda disc: float(disc.get("stroke-width")))
    place = tuple(float(best.get(axis)) + float(best.get("width")) / 2 for axis in "xy")
    assert (len(discs), env.grid.names[centres(env, state)[place]]) == (5, "c1")


def test_a_variation_is_numbered_and_a_move_on_a_taken_cell_becomes_a_remark():
    env = game("go", size=5)
    state = played(env, "b1 a1")
    variation = [env.grid.names.index(name) for name in ("a2", "c3", "a1")]
    assert words(added(env, state, variation=variation)) == ["1", "2", "3: a1"]


def test_the_sides_follow_a_swap():
    env = game("hex")
    assert env.side_names(played(env, "c3")) == ("Red", "Blue")
    assert (
        env.side_names(played(env, "c3 swap")) == env.side_names(played(env, "c3 swap d4")) == ("Blue", "Red")
    )


def test_a_long_game_on_a_large_board_has_few_distinct_lines():
    env = game("gomoku", size=15)
    lines = {line for state in random_game(env, 0) for line in env.svg(state).splitlines()}
    assert sum(map(len, lines)) < 25_000


def test_a_look_can_be_changed_and_an_unknown_symbol_is_written_as_text():
    env = game.__wrapped__("tablut")
    state = env.initial_state()
    assert ">K<" not in env.svg(state)
    env.look = FELT.with_pieces({"X": Piece("Swedes", "navy", "black")})
    assert ">K<" in env.svg(state)
    assert 'fill="navy"' in env.svg(state)
    assert env.side_names(state) == ("Swedes", "White")


def test_a_game_that_has_drawn_and_read_can_still_be_copied():
    env = game("hex")
    state = env.parse_state(env.render(played(env, "c3")))
    picture = env.svg(state)
    assert copy.deepcopy(env).svg(state) == pickle.loads(pickle.dumps(env)).svg(state) == picture
