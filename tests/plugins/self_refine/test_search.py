from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import framework
from framework import UsageError
from framework.plugins.self_refine.attempts import Candidate
from framework.plugins.self_refine.dialogue import Line
from framework.plugins.self_refine.models.model import Model, Reply
from framework.plugins.self_refine.search import Tree

PUBLISHED = {"exploration": 1.4, "suppress_from": 95, "suppress_to": 50}


class Listed(Model):
    """Gives the replies that are listed for each purpose, in order."""

    def __init__(self, options, **texts):
        super().__init__(options)
        self.texts, self.requests = {purpose: iter(own) for purpose, own in texts.items()}, []

    def replies(self, requests):
        self.requests += requests
        return [Reply(str(next(self.texts[request.purpose]))) for request in requests]


def attempt(name, options, **texts):
    planner = framework.make("planner", name, **options)
    model = Listed(planner.options, critique=["Flawed."] * 9, **texts)
    return planner.attempt(Line(model), "Why {answer}?", 0), model.requests


def tree(*nodes, **options):
    built = Tree(framework.make("planner", "mctsr", **PUBLISHED | options).options)
    for parent, grades in nodes:
        built.add(Candidate("text", "1", grades=grades), parent)
    return built


def test_the_worked_case():
    found, _ = attempt(
        "mctsr", PUBLISHED | {"iterations": 1}, answer=[1], rewrite=[2], grade=[60, -90, 97, 20]
    )
    parent, _, child = found.candidates
    assert (parent.grades, parent.quality, child.parent, child.grades) == ([60, 20], 30, 0, [50])
    assert found.chosen is child
    worked = tree((None, parent.grades), (0, child.grades))
    assert worked.values == [40, 50]
    assert worked.bound(1) == pytest.approx(51.822, abs=5e-4)


def test_the_preset_ranks_94_above_99_and_the_defaults_do_not(run):
    preset = run("experiment=mctsr_published", "planner.model=scripted", "evaluator.problems=1").config[
        "planner"
    ]
    assert preset.items() >= PUBLISHED.items()
    for options, best in ((PUBLISHED, "1"), ({}, "2")):
        found, _ = attempt(
            "mctsr", options | {"iterations": 1}, answer=[1], rewrite=[2], grade=[94, 0, 99, 94]
        )
        assert found.chosen.final == best


def test_a_value_is_backed_up_through_every_ancestor_from_the_best_child():
    assert tree((None, [0]), (0, [20]), (0, [-50]), (1, [100])).values == [30, 60, -50, 100]


def test_an_answer_is_left_alone_only_once_one_of_three_rewrites_is_as_good():
    worse = [(None, [50]), (0, [10]), (0, [20]), (0, [30])]
    assert tree(*worse).select() == 0
    assert not tree((None, [50]), (0, [90]), (0, [90])).is_fully_expanded(0)
    assert tree(*worse, (0, [50])).is_fully_expanded(0)
    assert tree(*worse, (0, [50]), (4, [-100])).select() == 3


def test_exploration_prefers_the_answer_with_fewer_grades():
    roots = (None, [50, 50, 50, 50]), (None, [40])
    assert [tree(*roots, exploration=c).select() for c in (1.4, 30)] == [0, 1]


def test_equal_answers_are_distinct_nodes_and_each_grade_is_a_fresh_conversation():
    found, requests = attempt("mctsr", {"iterations": 2}, answer=[7], rewrite=[7, 7], grade=[0] * 6)
    assert [candidate.final for candidate in found.candidates] == ["7", None, "7", "7"]
    rollout = [("critique", 3), ("rewrite", 5), ("grade", 1), ("grade", 1)]
    assert [(request.purpose, len(request.turns)) for request in requests[3:]] == rollout * 2
    assert all("Why {answer}?" in request.turns[0] for request in requests)


def test_the_placeholder_is_not_chosen_however_well_it_is_graded():
    found, _ = attempt("mctsr", {"iterations": 0}, answer=[7], grade=[-80, 90])
    assert found.chosen.final == "7"


def test_no_rewrite_starts_once_the_seconds_are_over():
    found, _ = attempt("mctsr", {"seconds": 1e-9}, answer=[7], grade=[0, 0])
    assert found.usage["calls"] == 3


@pytest.mark.parametrize(("seconds", "rewrites"), [(4, 0), (5, 1), (8.9, 1), (9.1, 2)])
def test_a_rewrite_starts_only_if_half_of_its_time_is_left(monkeypatch, seconds, rewrites):
    """By this clock the start takes three seconds, and a rewrite four."""
    clock = SimpleNamespace(monotonic=iter([0, 3, 3, 7, 7, 11, 11]).__next__)
    monkeypatch.setattr("framework.plugins.self_refine.search.time", clock)
    replies = {"answer": [7], "grade": [0] * 6, "rewrite": [8, 9]}
    assert attempt("mctsr", {"seconds": seconds}, **replies)[0].usage["calls"] == 3 + 4 * rewrites


def test_a_vote_counts_equal_numbers_together_and_passes_over_replies_without_one():
    answers = ["No idea", "7", "$1,000", "No idea", "7", "1000.0", "No idea", "1000", "No idea"]
    assert attempt("majority_vote", {"calls": 9}, answer=answers)[0].chosen.final == "1000"


def test_best_of_n_takes_the_best_grade_and_pays_for_asking_again_from_its_budget():
    found, _ = attempt("best_of_n", {"calls": 8}, answer=[1, 2, 3], grade=["?", 10, 50, "?", 20])
    assert (found.chosen.final, found.usage["calls"], len(found.candidates)) == ("2", 8, 3)


def test_a_prompt_without_its_slot_is_refused(run):
    with pytest.raises(UsageError, match=r"planner\.prompts\.grade lacks \{answer\}"):
        run("env=sums", "planner=mctsr", "planner.prompts.grade='Is {question} solved?'")


@pytest.fixture(scope="module")
def scripted():
    return framework.make("env", "sums", count=50), framework.make("planner", "mctsr", model="scripted")


@given(seed=st.integers(0, 2**32))
def test_a_search_makes_three_calls_and_four_an_iteration_and_regrades_each_parent(scripted, seed):
    env, planner = scripted
    decision = planner.plan(env, env.initial_state(seed), seed)
    nodes = decision.attempt.candidates
    assert (decision.attempt.usage["calls"], decision.iterations, len(nodes)) == (35, 8, 10)
    parents = [node.parent for node in nodes]
    assert [len(node.grades) for node in nodes] == [1 + parents.count(number) for number in range(10)]
    assert decision.value == max(node.quality for node in nodes if node.final)
