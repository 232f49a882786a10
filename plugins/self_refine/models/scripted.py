"""A stand-in for a language model whose skill and whose judge's noise are known.

It adds up the numbers in the question, a step a line. It never sees a key: as a judge it checks the steps.
"""

import math
import random
import re
from collections.abc import Sequence
from functools import lru_cache

from ..reading import HIGHEST_GRADE, LOWEST_GRADE
from .model import Model, Reply, Request

SLIPS = (-100, -10, -1, 1, 10, 100)
# A step's chance of a slip is drawn from this beta distribution: most are safe, and some are nearly always
# done wrong in the same way. Without such steps, a vote would be right on every problem.
HARDNESS = (0.15, 0.6)
HABIT = 0.7  # the share of a step's slips that are its usual one
GRADE_IF_SOUND, COST_OF_A_SLIP = 80, 60
STEP = re.compile(r"^(-?\d+) \+ (\d+) = (-?\d+)$", re.M)


class Scripted(Model):
    def replies(self, requests: Sequence[Request]) -> list[Reply]:
        texts = [self._reply(request) for request in requests]
        return [
            Reply(text, sum(len(turn.split()) for turn in request.turns), len(text.split()))
            for request, text in zip(requests, texts, strict=True)
        ]

    def _reply(self, request: Request) -> str:
        rng, script = random.Random(request.seed), self.options.script
        terms, steps = _problem(request.question)
        slips = [int(total) - int(left) - int(right) for left, right, total in STEP.findall(request.answer)]

        def slip(usual: int, chance: float) -> int:
            return 0 if rng.random() >= chance else usual if rng.random() < HABIT else rng.choice(SLIPS)

        if request.purpose == "critique":
            return "Check every step."
        if request.purpose == "grade":
            grade = GRADE_IF_SOUND - COST_OF_A_SLIP * sum(map(bool, slips)) if slips else LOWEST_GRADE
            # Half of the variance is the judge's fixed view of this answer, which asking again cannot cure.
            noise = (random.Random(request.answer).gauss() + rng.gauss()) * script.judge_noise / math.sqrt(2)
            return f"Score: {min(max(round(grade + noise), LOWEST_GRADE), HIGHEST_GRADE)}"
        if not slips:  # a first answer, or a rewrite of one that shows no work
            return _worked(terms, [slip(usual, chance) for usual, chance in steps])
        mended = [
            old * (rng.random() >= script.repair) if old else slip(usual, script.damage)
            for old, (usual, _) in zip(slips, steps, strict=True)
        ]
        return _worked(terms, mended)


@lru_cache(16)
def _problem(question: str) -> tuple[list[int], list[tuple[int, float]]]:
    """The numbers to add, and each step's usual slip with its chance of one."""
    rng, terms = random.Random(question), [int(term) for term in re.findall(r"\d{1,18}", question)] or [0]
    return terms, [(rng.choice(SLIPS), rng.betavariate(*HARDNESS)) for _ in terms[1:]]


def _worked(terms: list[int], slips: list[int]) -> str:
    total, lines = terms[0], []
    for term, slip in zip(terms[1:], slips, strict=True):
        lines.append(f"{total} + {term} = {total + term + slip}")
        total += term + slip
    return "\n".join([*lines, f"The answer is {total}."])
