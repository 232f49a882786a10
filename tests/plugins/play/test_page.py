"""The page, in a real browser."""

import json
import random
import re
import threading

import pytest

import framework
from framework import Decision, Planner, stop_if_asked
from tests.toys import Counter

expect = pytest.importorskip("playwright.sync_api").expect
PATIENCE = 90_000  # milliseconds, in which a game or a search may have to compile
expect.set_options(timeout=PATIENCE)

GAMES = {
    "amazons": {"size": 5},
    "atari_go": {"size": 4},
    "breakthrough": {"size": 5},
    "clobber": {},
    "connect_four": {},
    "go": {"size": 3},
    "gomoku": {"size": 6},
    "hex": {"size": 4},
    "pentalath": {},
    "reversi": {"size": 4},
    "tablut": {},
    "tic_tac_toe": {},
    "yavalath": {},
}


@pytest.fixture
def visit(page, start):
    def visit(*given, **named):
        page.set_default_timeout(PATIENCE)
        page.goto(start(*given, **named).url)
        return page

    return visit


def click_cell(page, cell):
    """With the mouse, so that whatever covers the cell would take the click."""
    box = page.locator(f'[data-cell="{cell}"]').last.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def click_move(page, game, state, action):
    for cell in (cells := game.action_cells(state, action)):
        click_cell(page, cell)
    if not cells:
        page.locator("#buttons").get_by_role(
            "button", name=game.action_name(state, action), exact=True
        ).click()


def moves(page):
    return page.locator("#moves li")


def type_move(page, name, then):
    expect(page.locator("#status")).to_have_text("Your move")
    page.fill("#typed", name)
    page.press("#typed", "Enter")
    expect(moves(page)).to_have_count(then)


def load(page, game, **more):
    record = json.dumps({"format": 1, "env": game.config(), "moves": [], **more}).encode()
    page.set_input_files("#file", {"name": "game.json", "mimeType": "application/json", "buffer": record})


def random_game(game, seed):
    rng, state, steps = random.Random(seed), game.initial_state(), []
    while not game.is_over(state):
        steps.append((state, action := rng.choice(game.legal_actions(state))))
        state = game.step(state, action)
    return steps, state


@pytest.mark.parametrize("name", GAMES)
def test_a_game_is_played_to_its_end_by_clicking(visit, name):
    game = framework.make("env", name, **GAMES[name])
    steps, end = min((random_game(game, seed) for seed in range(30)), key=lambda own: len(own[0]))
    page = visit(game, "random")
    expect(page.locator("#status")).to_have_text("Your move")
    load(page, game, seats=[{}, {}])
    expect(page.locator("#status")).to_contain_text("to move")
    for state, action in steps:
        click_move(page, game, state, action)
        expect(moves(page).nth(state.moves)).to_have_text(game.action_name(state, action))
    result = f"{game.side_names(end)[end.returns.index(1)]} wins" if any(end.returns) else "A draw"
    expect(page.locator("#status")).to_have_text(result)
    expect(page.locator("#board .open")).to_have_count(0)


def test_the_dialog_chooses_the_game_its_size_the_side_and_the_strength(visit):
    page = visit()
    page.select_option("#game", "hex")
    page.fill("[name=size]", "99")
    page.click("#start")
    expect(page.locator("#refusal")).to_contain_text("env.size=99")
    page.fill("[name=size]", "4")
    page.get_by_label("Second player", exact=True).select_option("uct")
    page.get_by_label("Second player's strength").select_option("Beginner: 30 iterations")
    page.get_by_text("Change sides").click()
    expect(page.get_by_label("First player's strength")).to_have_value("Beginner: 30 iterations")
    page.click("#start")
    expect(page.locator("#seats li")).to_have_text(["Reduct, 30 iterations", "BluePerson"])
    expect(page.locator("[data-cell]")).to_have_count(16)
    page.locator("#buttons").get_by_text("swap").click()
    expect(page.locator("#seats li")).to_have_text(["Blueuct, 30 iterations", "RedPerson"])


def test_a_piece_can_be_picked_put_down_and_exchanged(visit):
    game = framework.make("env", "breakthrough", size=5)
    page, cell = visit(game, "random"), game.grid.names.index
    expect(page.locator("#status")).to_have_text("Your move")
    for name, targets in [("a2", 2), ("a2", 0), ("a2", 2), ("c2", 3), ("e5", 0), ("c2", 3)]:
        click_cell(page, cell(name))
        expect(page.locator(".target")).to_have_count(targets)
    click_cell(page, cell("d3"))
    expect(moves(page).first).to_have_text("c2-d3")


def test_undo_reload_arrows_save_and_load_keep_the_game(visit, tmp_path):
    page = visit("connect_four", "random")
    type_move(page, "4", then=2)
    type_move(page, "1", then=4)
    played = moves(page).all_inner_texts()
    page.reload()
    expect(moves(page)).to_have_text(played)
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(saved := tmp_path / "game.json")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#moves [aria-current=true]")).to_have_text(played[2])
    expect(page.locator("#pause")).to_have_text("Play on")
    page.keyboard.press("End")
    page.click("#undo")
    expect(moves(page)).to_have_text(played[:2])

    page = visit("tic_tac_toe", "random")
    expect(page.locator("#status")).to_have_text("Your move")
    saved.write_bytes(b"\xef\xbb\xbf" + saved.read_bytes().replace(b"\n", b"\r\n"))  # as Notepad saves it
    page.set_input_files("#file", saved)
    expect(moves(page)).to_have_text(played)
    load(page, framework.make("env", "connect_four"), moves=["4", "9"])
    expect(page.locator("#error")).to_contain_text("Move 2: '9' is not a legal move")
    expect(moves(page)).to_have_text(played)


def test_a_hint_and_the_analysis_find_the_win_and_show_its_variation(visit):
    page = visit(game := framework.make("env", "connect_four"), "random")
    expect(page.locator("#status")).to_have_text("Your move")
    load(page, game, moves=list("4455"))
    expect(moves(page)).to_have_count(4)
    page.click("#hint")
    expect(page.locator("#candidates tr")).to_contain_text(["1 (proven)"])
    page.click("#analysis")
    expect(page.locator("#candidates tr")).to_have_count(6)
    best = page.locator("#candidates tr").first
    assert best.locator("td").first.inner_text() in "36"
    overlay = page.inner_html("#board")
    with page.expect_response("**/variation?*"):
        best.hover()
    expect(page.locator("#board")).not_to_have_js_property("innerHTML", overlay)
    page.click("#analysis")
    expect(page.locator("#advice")).to_be_hidden()


def test_two_agents_play_and_can_be_paused(visit):
    page = visit(framework.make("env", "tic_tac_toe"), "random", "random")
    expect(moves(page).first).to_be_visible()
    page.click("#pause")
    expect(page.locator("#status")).to_contain_text("to move")
    page.get_by_text("Play on").click()
    expect(page.locator("#status")).to_have_text(re.compile("wins|draw"))


class Endless(Planner):
    def __init__(self):
        super().__init__()
        self.stopped = threading.Event()

    def decide(self, env, state, player, seed):
        try:
            while not self.stopped.wait(0.01):
                stop_if_asked()
        finally:
            self.stopped.set()
        return Decision(0)


def test_thinking_never_freezes_the_page(visit):
    page = visit("connect_four", thinker := Endless())
    type_move(page, "4", then=1)
    page.reload()
    expect(page.locator("#status")).to_have_text("Endless is thinking")
    page.click("#undo")
    expect(page.locator("#status")).to_have_text("Your move")
    assert thinker.stopped.wait(60)


class Marked(Counter):
    def action_name(self, state, action):
        return f"<img src=x onerror=alert({action})>"

    def render(self, state):
        return "</text><script>alert(2)</script>"


def test_without_a_board_the_moves_are_buttons_and_names_stay_text(visit):
    page = visit(Marked())
    for count in (1, 2, 3):
        page.locator("#buttons button").last.click()
        expect(moves(page)).to_have_text(["<img src=x onerror=alert(1)>"] * count)
    expect(page.locator("#status")).to_have_text("Stopped at the limit of 3 moves")
    expect(page.locator("#board")).to_contain_text("</text><script>")
    assert page.locator("main img, main script").count() == 0
