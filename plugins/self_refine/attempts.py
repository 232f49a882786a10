"""What a planner leaves of its work on a question."""

from dataclasses import dataclass, field

from framework import Move

from .reading import LOWEST_GRADE


@dataclass
class Candidate:
    """One whole answer. Equal texts are different candidates."""

    text: str
    final: str | None  # the answer alone, if the text has one
    is_cut_off: bool = False
    critique: str | None = None  # of the parent, which this acts on
    parent: int | None = None
    grades: list[float] = field(default_factory=list)

    @property
    def quality(self) -> float:
        """Q, half way between the worst grade and the mean."""
        if not self.grades:
            return LOWEST_GRADE
        return (min(self.grades) + sum(self.grades) / len(self.grades)) / 2


@dataclass
class Attempt:
    candidates: list[Candidate]
    choices: list[tuple[int, int]]  # after so many calls, this candidate would have been chosen
    usage: dict[str, int]  # calls, tokens and faults

    @property
    def chosen(self) -> Candidate:
        return self.candidates[self.choices[-1][1]]

    def moves(self) -> list[Move]:
        """The candidates as the moves of a decision, each named by its answer and visited once a grade."""
        return [
            Move(own.text, own.final or "no answer", len(own.grades), own.quality if own.grades else None)
            for own in sorted(self.candidates, key=lambda own: own is self.chosen)
        ]


def best_graded(candidates: list[Candidate]) -> int:
    """The candidate of the highest quality among those that give an answer, and the first of equals."""
    merits = [(candidate.final is not None, candidate.quality) for candidate in candidates]
    return merits.index(max(merits))
