from html.parser import HTMLParser

from framework import Evaluator, Plot, Replay, Table, Text

HOSTILE = '</pre></title><script>alert("$x^$")</script>'


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


def test_the_report_loads_nothing_and_has_its_curve_and_animation(run, toys):
    result = run(
        "env=maze", "learner=mimic", "env.wall_density=0", "env.move_limit=3", "evaluator.episodes=1"
    )
    page = (result.folder / "report.html").read_text()
    tags = Tags(page).found
    addresses = [attributes[key] for _, attributes in tags for key in ("src", "href") if key in attributes]
    assert len(addresses) == 5  # four frames and a curve
    assert all(address.startswith("data:image/") for address in addresses)
    assert "Learning curve: progress" in page


def test_text_from_users_stays_text(run, toys, install):
    class Chatty(Evaluator):
        def evaluate(self, env, agent, run):
            run.show(Replay(HOSTILE, [HOSTILE], [HOSTILE]))
            run.show(Table(HOSTILE, [HOSTILE], [[HOSTILE]]))
            run.show(Text(HOSTILE, HOSTILE))
            run.show(Plot(HOSTILE, lambda axes: axes.set(xlabel=HOSTILE)))
            return {HOSTILE: 1.0}

    install(evaluator={"chatty": Chatty})
    result = run("env=riddle", "planner=say", f"planner.action={HOSTILE}", "evaluator=chatty")
    assert result.config["planner"]["action"] == HOSTILE
    tags = Tags((result.folder / "report.html").read_text()).found
    assert [tag for tag, _ in tags].count("script") == 1  # the replay player
