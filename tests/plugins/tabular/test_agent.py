import numpy as np
import pytest

from framework import UsageError, make
from framework.compiled import Batch
from tests.plugins.tabular.helpers import first_decision, learner


def test_a_saved_run_outlives_its_map_file(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "map.txt").write_text("S..\n.#G\n")
    trained = run("env=gridworld", "env.map=map.txt", "learner=q_learning", "learner.steps=5000")
    (tmp_path / "map.txt").write_text("S.G\n.#.\n")
    with pytest.raises(UsageError, match=r"with another env\.map"):
        run(f"agent={trained.folder}", "env.map=map.txt")
    monkeypatch.chdir(trained.folder)
    again = run(f"agent={trained.folder}", "env.move_limit=50")
    assert again.metrics["return"] == trained.metrics["return"] == pytest.approx(0.97)


def test_a_saved_agent_plays_as_an_opponent_and_only_its_own_game(run):
    solved = run("env=tic_tac_toe", "learner=value_iteration", "evaluator=exploitability")
    seats = ("planner=random", f"opponent={solved.folder}")
    assert run("env=tic_tac_toe", *seats, "evaluator=exploitability").metrics["value_player_0"] < -0.5
    with pytest.raises(UsageError, match="trained on tic_tac_toe, so it cannot play connect_four"):
        run("env=connect_four", *seats)
    with pytest.raises(UsageError, match=r"another env\.rows"):
        run("env=tic_tac_toe", "env.rows=4", *seats)


def test_a_damaged_table_is_named(run):
    folder = run("env=gridworld", "learner=value_iteration").folder
    file = folder / "agent" / "table.npz"
    file.write_bytes(file.read_bytes()[:-40])
    with pytest.raises(UsageError, match=r"table\.npz is damaged"):
        run(f"agent={folder}")


def test_acting_on_a_batch_draws_from_the_policy():
    env, mix = make("env", "rock_paper_scissors"), [0.7, 0.0, 0.3]
    agent = learner("phc", steps=1, delta=0, first_policies=[mix[::-1], mix]).train(env)
    assert list(first_decision(env, agent, 1).policy.values()) == mix
    counts = np.bincount(agent.act(Batch(env, range(5000)), 1))
    assert counts / 5000 == pytest.approx(mix, abs=0.02)


@pytest.mark.parametrize(("name", "shares"), [("q_learning", {0, 1}), ("phc", {1 / 7})])
def test_a_state_never_met_gets_a_legal_move_and_no_value(name, shares):
    env = make("env", "connect_four")
    agent, state = learner(name, steps=1).train(env), env.initial_state()
    decision = agent.plan(env, state := env.step(env.step(state, 3), 3))
    assert decision.action in env.legal_actions(state)
    assert (decision.value, set(decision.policy.values())) == (None, shares)
