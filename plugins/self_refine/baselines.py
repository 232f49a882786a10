"""What a search must beat: one answer, a vote among many, and the best graded of many."""

import math
from collections import Counter
from collections.abc import Callable

from pydantic import Field

from .attempts import Attempt, Candidate, best_graded
from .dialogue import Dialogue, Line
from .marking import first_equals
from .options import ModelOptions
from .planner import LanguagePlanner

WAVE = 8  # answers drawn before any is graded, since asking again for grades may use up the budget


def direct(line: Line, question: str, seed: int, calls: int | None = None) -> Attempt:
    dialogue = Dialogue(line, question, seed, calls)
    return _spread(dialogue, dialogue.answers([0]), [0])


def majority_vote(line: Line, question: str, seed: int, calls: int) -> Attempt:
    """A reply without an answer has no vote. Of tied answers, the first to reach that count wins."""
    dialogue = Dialogue(line, question, seed, calls)
    candidates = dialogue.answers([0])
    if not dialogue.usage["overlong_requests"]:
        candidates += dialogue.answers(range(1, 1 + calls - dialogue.calls))
    votes: Counter[str] = Counter()
    leader, most, leaders = 0, 0, []
    for number, vote in enumerate(first_equals([candidate.final for candidate in candidates])):
        if vote is not None:
            votes[vote] += 1
            if votes[vote] > most:
                leader, most = number, votes[vote]
        leaders.append(leader)
    return _spread(dialogue, candidates, leaders)


def best_of_n(line: Line, question: str, seed: int, calls: int) -> Attempt:
    """An answer and its grade are two calls."""
    dialogue = Dialogue(line, question, seed, calls)
    candidates = dialogue.answers([0])
    if dialogue.calls < calls:
        _grade(dialogue, candidates)
    while (count := min(WAVE, (calls - dialogue.calls) // 2)) and not dialogue.usage["overlong_requests"]:
        dialogue.most_calls = calls - count  # room for the grades
        wave = dialogue.answers(range(len(candidates), len(candidates) + count))
        dialogue.most_calls = calls
        _grade(dialogue, wave)
        candidates += wave
    leaders = [0]
    for number, candidate in enumerate(candidates[1:], 1):
        leaders.append(number if best_graded([candidates[leaders[-1]], candidate]) else leaders[-1])
    return _spread(dialogue, candidates, leaders)


BASELINES: dict[str, Callable[[Line, str, int, int], Attempt]] = {
    baseline.__name__: baseline for baseline in (direct, majority_vote, best_of_n)
}


def _grade(dialogue: Dialogue, candidates: list[Candidate]) -> None:
    for candidate, grade in zip(candidates, dialogue.grades(candidates), strict=True):
        candidate.grades = [] if grade is None else [grade]


def _spread(dialogue: Dialogue, candidates: list[Candidate], leaders: list[int]) -> Attempt:
    """The calls were made in batches, so each candidate is charged an equal share."""
    choices = [(math.ceil(dialogue.calls * n / len(leaders)), leader) for n, leader in enumerate(leaders, 1)]
    return Attempt(candidates, choices, dict(dialogue.usage))


class Direct(LanguagePlanner):
    planned_calls = 1

    def attempt(self, line: Line, question: str, seed: int) -> Attempt:
        return direct(line, question, seed)


class SamplingOptions(ModelOptions):
    calls: int = Field(ge=1, le=10_000)


class Sampling(LanguagePlanner):
    options: SamplingOptions

    @property
    def planned_calls(self) -> int:
        return self.options.calls


class MajorityVote(Sampling):
    def attempt(self, line: Line, question: str, seed: int) -> Attempt:
        return majority_vote(line, question, seed, self.options.calls)


class BestOfN(Sampling):
    def attempt(self, line: Line, question: str, seed: int) -> Attempt:
        return best_of_n(line, question, seed, self.options.calls)
