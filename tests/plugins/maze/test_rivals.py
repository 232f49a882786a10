import pytest

import framework
from framework import Agent, Decision
from framework.plugins.maze import MazeEpisodes
from framework.testing import trial_run

SMALL = ("env=maze", "env.size=12", "env.move_limit=150")


class FirstMove(Agent):
    name = "first_move"

    def decide(self, env, state, player, seed):
        return Decision(env.legal_actions(state)[0])


def test_rivals_play_the_first_of_the_agents_mazes(run):
    rivals = ("+planner@evaluator.rivals.twin=frontier", "+planner@evaluator.rivals.chance=random")
    result = run(*SMALL, "planner=frontier", "evaluator.episodes=30", "evaluator.rival_episodes=20", *rivals)
    metrics, alone = result.metrics, run(*SMALL, "planner=frontier", "evaluator.episodes=20").metrics
    assert (metrics["episodes"], metrics["twin/episodes"]) == (30, 20)
    for name in ("coverage", "finished", "finished_low", "length", "length_high"):
        assert metrics[f"twin/{name}"] == alone[name]
    assert metrics["twin/length_lead"] == metrics["twin/finished_lead"] == 0
    assert metrics["chance/length_lead"] == pytest.approx(metrics["chance/length"] - alone["length"])
    assert metrics["chance/finished_lead"] == pytest.approx(alone["finished"] - metrics["chance/finished"])
    assert metrics["chance/length_lead_low"] > 0
    assert "On the same 20 mazes" in str(result)
    page = (result.folder / "report.html").read_text()
    assert "Mazes finished, by move" in page
    assert "The tours of the first maze" in page


@pytest.mark.parametrize(
    ("is_planner", "rivals", "expected"),
    [(False, None, {"frontier", "lookahead"}), (False, {}, set()), (True, None, set())],
)
def test_only_a_trained_agent_meets_the_planners_unasked(is_planner, rivals, expected):
    agent = framework.make("planner", "random") if is_planner else FirstMove()
    maze = framework.make("env", "maze", size=12, move_limit=20)
    with trial_run() as run:
        metrics = MazeEpisodes(episodes=2, rivals=rivals).evaluate(maze, agent, run)
    assert {name.split("/")[0] for name in metrics if "/" in name} == expected


def test_the_share_finished_is_a_rate_without_percentiles(run):
    metrics = run(
        *SMALL, "planner=frontier", "evaluator=episodes", "env.move_limit=1", "evaluator.episodes=10"
    ).metrics
    assert (metrics["finished"], metrics["finished_high"]) == pytest.approx((0, 0.278), abs=1e-3)
    assert "finished_p10" not in metrics
