"""A run's page, as headless Chromium shows it."""

import numpy as np
import pytest

from framework import Evaluator, Plot, Replay, Replays, Svg, Table, Text

HOSTILE = '</pre></title></script><!--<script>alert("$x^$")</script><img src=x onerror=stolen()>'
HOSTILE_METRIC = "<img src=x onerror=stolen()>"
LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 375, "height": 700}
CARDS = "cards => cards.map(card => [card.offsetTop, card.offsetLeft + card.offsetWidth])"


@pytest.fixture
def show(run, toys, install, page):
    """Opens the report of a run whose evaluator shows these exhibits."""

    def show(*exhibits, metric="score"):
        class Showing(Evaluator):
            def evaluate(self, env, agent, run):
                for exhibit in exhibits:
                    run.show(exhibit)
                return {metric: 1.0}

        install(evaluator={"showing": Showing})
        result = run("env=riddle", "planner=say", "evaluator=showing")
        page.goto((result.folder / "report.html").as_uri())

    return show


def plot(title="A plot"):
    return Plot(title, lambda axes: axes.set(xlabel=title))


def test_the_report_has_its_curve_and_an_animation_that_plays(run, toys, page):
    result = run(
        "env=maze", "learner=mimic", "env.wall_density=0", "env.move_limit=3", "evaluator.episodes=1"
    )
    page.goto((result.folder / "report.html").as_uri())
    assert page.get_by_alt_text("Learning curve: progress").evaluate("image => image.naturalWidth")
    page.locator(".caption", has_text="move 1").wait_for()
    page.get_by_role("button", name="Pause").click()
    assert page.locator(".stage img").evaluate("image => image.decode().then(() => image.naturalWidth)")


def test_text_from_users_stays_text(show, page):
    hostile_picture = Svg('<svg xmlns="http://www.w3.org/2000/svg" onload="stolen()"/>')
    replay = Replay(HOSTILE, [hostile_picture, HOSTILE], [HOSTILE] * 2, [HOSTILE], {HOSTILE: [None, 0.5]})
    table = Table(HOSTILE, [HOSTILE], [[HOSTILE]])
    show(Replays(HOSTILE, [replay] * 2), table, Text(HOSTILE, HOSTILE), plot(HOSTILE), metric=HOSTILE_METRIC)
    for place in (
        ".moves button",
        ".choices button",
        ".caption",
        ".stage pre",
        "td",
        "th",
        "section > pre",
    ):
        assert page.locator(place).first.text_content() == HOSTILE, place
    assert page.locator("dt").text_content() == HOSTILE_METRIC
    assert page.locator(".legend").text_content() == f"{HOSTILE} 0.50"
    page.keyboard.press("ArrowLeft")
    assert page.locator(".stage img").is_visible() and page.locator("img").count() == 2


def test_the_metrics_of_others_make_a_table(show, page):
    show(metric="<b>teacher/coverage")
    assert page.locator("th, td").all_text_contents() == ["", "coverage", "<b>teacher", "1"]


@pytest.mark.parametrize("figures", [0, 1, 2, 3])
def test_every_row_of_cards_is_full(show, page, figures):
    film = Replay("A film", [np.zeros((4, 4, 3), np.uint8)], ["start"])
    page.set_viewport_size(LAPTOP)
    show(Text("A remark", "Short."), *[film] * figures, Table("A table", ["a"], [["1"]]))
    right_ends = dict(page.locator("main > *").evaluate_all(CARDS))  # by row
    assert len(set(right_ends.values())) == 1 and len(right_ends) == 4 + figures // 2


@pytest.mark.parametrize("screen", [LAPTOP, PHONE])
def test_no_table_needs_a_scrollbar(show, page, screen):
    names = [f"planner.option_{number}" for number in range(15)]
    show(Table("Wide", names, [["0.53 [0.43, 0.62]"] * 15] * 40), Table("Narrow", ["a", "b"], [["1", "2"]]))
    page.set_viewport_size(screen)
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")
    overflows = "card => card.scrollWidth > card.clientWidth || card.scrollHeight > card.clientHeight"
    assert not page.locator("section").evaluate_all(f"cards => cards.some({overflows})")
    assert page.locator(".stacked td").last.get_attribute("data-name") == names[-1]
    assert page.locator("table:not(.stacked) th").all_text_contents() == ["a", "b"]
