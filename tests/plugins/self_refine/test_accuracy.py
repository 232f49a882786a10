import json
import os
import signal

import numpy as np
import pytest

import framework
from framework import Decision, Planner, UsageError, testing
from framework.plugins.self_refine.scores import paired_difference

from .mock import completion, purpose

SCRIPTED = ("env=sums", "planner=mctsr", "planner.model=scripted")


def records(folder):
    return [json.loads(line) for line in (folder / "problems.jsonl").read_text().splitlines()]


def test_search_beats_every_baseline_at_equal_calls_where_rewrites_mend_answers(run):
    metrics = run(*SCRIPTED, "env.count=100").metrics
    assert metrics["calls"] == metrics["majority_vote/calls"] == metrics["best_of_n/calls"] + 1 == 35
    for baseline in ("direct", "majority_vote", "best_of_n"):
        assert metrics[f"lead_over_{baseline}_low"] > 0
    assert metrics["accuracy"] < metrics["any_correct"]


def test_search_loses_to_best_of_n_where_they_do_not(run):
    metrics = run(
        *SCRIPTED, "env.count=100", "planner.script.repair=0", "evaluator.baselines=[best_of_n]"
    ).metrics
    assert metrics["lead_over_best_of_n_high"] < 0


def test_another_key_changes_no_request_and_no_search(run, server, served):
    def searched(key):
        server.answered.clear()
        result = run(*served, "env.question=How many?", f"env.answer={key}")
        return sorted(server.answered), records(result.folder)[0]["attempts"], result.metrics["accuracy"]

    one, other = searched(15), searched(307)
    assert one[:2] == other[:2]
    assert one[2] + other[2] == 1


def test_calls_and_tokens_are_the_servers_and_a_shared_answer_is_paid_for_once(run, server, served):
    metrics = run(*served).metrics
    assert (metrics["calls"], metrics["tokens"]) == (7, 7 * 15)
    assert metrics["total_calls"] == len(set(server.answered)) == len(server.asked) <= 3 * (7 + 6 + 3)
    assert metrics["total_tokens"] == 15 * len(server.asked)


def test_a_baseline_scores_the_same_beside_a_search_and_alone(run):
    beside = run(*SCRIPTED, "env.count=10").folder
    alone = run("env=sums", "env.count=10", "planner=best_of_n", "planner.model=scripted").folder
    one, other = ([row["attempts"]["best_of_n"] for row in records(folder)] for folder in (beside, alone))
    assert one == other


def test_a_question_without_a_key_is_answered_and_not_marked(run):
    result = run("env=word_problems", "env.question=What is 20 + 22?", *SCRIPTED[1:])
    assert "The answer is 42." in str(result)
    assert "accuracy" not in result.metrics
    assert result.metrics["total_calls"] == 35


@pytest.mark.parametrize("workers", [1, 3])
def test_a_stopped_run_resumes_to_the_same_result_and_pays_for_no_reply_twice(
    run, server, served, tmp_path, workers
):
    def stop_midway(body):
        if len(server.asked) >= 20 and stops:
            os.kill(os.getpid(), stops.pop())

    stops, server.respond = [signal.SIGTERM], stop_midway
    with pytest.raises(KeyboardInterrupt):
        run(*served, f"workers={workers}")
    with (tmp_path / "run0/problems.jsonl").open("a") as file:
        file.write('{"format": 1, "num')
    resumed = framework.run(f"resume={tmp_path / 'run0'}", *served[3:5])
    # Threads wait for the replies that are on their way. A lone worker drops its one.
    assert len(server.answered) - len(set(server.answered)) <= (workers == 1)
    unbroken = run(*served)
    assert resumed.metrics == unbroken.metrics
    assert records(resumed.folder) == records(unbroken.folder)


def test_a_resume_refuses_a_file_whose_finished_problems_have_changed(run, server, served, tmp_path):
    (file := tmp_path / "own.csv").write_text("question,answer\nOne?,1\nTwo?,2\n")
    server.respond = lambda body: (404, {}, {}) if "Two?" in str(body) else None
    with pytest.raises(UsageError, match="1 of 2 problems are finished"):
        run(*served, f"env.file={file}", "workers=1")
    file.write_text("question,answer\nOne?,5\nTwo?,2\n")
    resume = (f"resume={tmp_path / 'run0'}", *served[3:5])
    with pytest.raises(UsageError, match=r"own\.csv has other content"):
        framework.run(*resume)
    with pytest.raises(UsageError, match="Problem 1 has changed"):
        framework.run(*resume, "accept_changes=true")


def test_problems_marked_without_math_verify_are_marked_again_or_asked_whole_on_resuming(
    run, install, tmp_path
):
    replies = {"One?": "The answer is .5", "A story. Two?": "2"}

    class Recite(Planner):
        def decide(self, env, state, player, seed):
            if state.position.question not in replies:
                raise UsageError("No reply.")
            return Decision(replies.pop(state.position.question))

    install(planner={"recite": Recite})
    (file := tmp_path / "own.csv").write_text("body,question,answer\n,One?,0.5\nA story.,Two?,2\n,Three?,3\n")
    with pytest.raises(UsageError, match="2 of 3 problems are finished"):
        run("env=word_problems", f"env.file={file}", "planner=recite", "workers=1")
    first, second = stored = records(folder := tmp_path / "run0")
    first["attempts"]["recite"]["candidates"][0]["final"], first["right"]["recite"] = "5", [False]
    second["question"], second["right"]["recite"] = "Two?", [False]
    del first["is_verified"], second["is_verified"]
    (folder / "problems.jsonl").write_text("".join(json.dumps(row) + "\n" for row in stored))
    replies |= {"A story. Two?": "2", "Three?": "3"}
    assert framework.run(f"resume={folder}").metrics["accuracy"] == 1
    assert not replies


def test_no_interval_has_zero_width_where_every_problem_went_alike(run, server, served):
    server.respond = lambda body: completion("Score: 5. The answer is 1.")
    metrics = run(*served).metrics
    lows = [name for name in metrics if name.endswith("_low")]
    assert len(lows) >= 11 and all(metrics[low] < metrics[low.removesuffix("low") + "high"] for low in lows)


def test_the_report_shows_each_tree_with_all_text_escaped(run, server, served):
    text = "<script>alert(1)</script>\x1b[2J\ud800 The answer is <img src=x>."
    server.respond = lambda body: None if purpose(body) == "grade" else completion(text)
    page = (run(*served).folder / "report.html").read_text()
    assert page.count("<strong>chosen</strong>") == 3
    assert page.count("&lt;script&gt;alert(1)") == 3 * 3  # an answer, a critique and a rewrite
    assert not any(raw in page for raw in ("<script>alert", "<img src=x", "\x1b"))


def test_any_agent_that_answers_in_text_is_measured(run, install):
    class Guess(Planner):
        def decide(self, env, state, player, seed):
            return Decision("It is 15.")

    install(planner={"guess": Guess})
    assert run("env=word_problems", "planner=guess").metrics["accuracy"] == 1 / 6


def test_the_evaluator_keeps_its_contract():
    planner = framework.make("planner", "mctsr", model="scripted")
    testing.check_evaluator(
        framework.make("evaluator", "accuracy"), framework.make("env", "sums", count=4), planner
    )


@pytest.mark.parametrize(("gain", "loss", "pairs"), [(0.3, 0.1, 20), (0.05, 0.02, 200), (0.4, 0, 50)])
def test_the_interval_of_a_lead_holds_the_true_lead(gain, loss, pairs):
    draws = np.random.default_rng(0).multinomial(pairs, [gain, loss, 1 - gain - loss], 4000)
    leads = [paired_difference(gains, losses, pairs) for gains, losses, _ in draws.tolist()]
    assert 0.93 < np.mean([lead.low <= gain - loss <= lead.high for lead in leads]) < 0.99
