"""Monte Carlo Tree Self-Refine (Zhang et al. 2024, arXiv 2406.07394).

A node is a whole answer, and an edge is a rewrite that acts on a critique.
"""

import math
import time
from statistics import fmean

from pydantic import Field

from .attempts import Attempt, Candidate, best_graded
from .dialogue import Dialogue, Line
from .options import ModelOptions
from .planner import LanguagePlanner
from .reading import HIGHEST_GRADE, LOWEST_GRADE

CALLS_TO_START, CALLS_PER_ITERATION = 3, 4
EPSILON = 1e-5


class SelfRefineOptions(ModelOptions):
    iterations: int = Field(ge=0, le=1000)
    seconds: float | None = Field(gt=0)
    exploration: float = Field(ge=0)
    children: int = Field(ge=1)
    suppress_from: float | None = Field(ge=LOWEST_GRADE, le=HIGHEST_GRADE)
    suppress_to: float = Field(ge=LOWEST_GRADE, le=HIGHEST_GRADE)
    placeholder: str = Field(pattern=r"\S")


class Tree:
    """A forest, strictly: the direct answer and the placeholder are both roots."""

    def __init__(self, options: SelfRefineOptions) -> None:
        self.nodes: list[Candidate] = []
        self.children: list[list[int]] = []
        self.values: list[float] = []  # Q'
        self.stuck: set[int] = set()  # empty, or too long to be rewritten
        self._options = options

    def add(self, candidate: Candidate, parent: int | None = None) -> None:
        """Takes in a graded candidate, and backs up its value and its parent's new grade."""
        node = len(self.nodes)
        candidate.parent = parent
        self.nodes.append(candidate)
        self.children.append([])
        self.values.append(candidate.quality)
        if not candidate.text:
            self.stuck.add(node)
        if parent is not None:
            self.children[parent].append(node)
        while parent is not None:
            best_child = max(self.values[child] for child in self.children[parent])
            self.values[parent] = (self.nodes[parent].quality + best_child) / 2
            parent = self.nodes[parent].parent

    def select(self) -> int | None:
        nodes = range(len(self.nodes))
        open_nodes = [node for node in nodes if node not in self.stuck and not self.is_fully_expanded(node)]
        return max(open_nodes, key=self.bound, default=None)

    def bound(self, node: int) -> float:
        parent = self.nodes[node].parent
        parent_visits = 1 if parent is None else max(1, len(self.nodes[parent].grades))
        bonus = math.sqrt((math.log(parent_visits) + 1) / (len(self.nodes[node].grades) + EPSILON))
        return self.values[node] + self._options.exploration * bonus

    def is_fully_expanded(self, node: int) -> bool:
        children = self.children[node]
        return len(children) >= self._options.children and any(
            self.nodes[child].quality >= self.nodes[node].quality for child in children
        )


class SelfRefine(LanguagePlanner):
    options: SelfRefineOptions

    @property
    def planned_calls(self) -> int:
        return CALLS_TO_START + CALLS_PER_ITERATION * self.options.iterations

    def attempt(self, line: Line, question: str, seed: int) -> Attempt:
        started = time.monotonic()
        deadline = started + (self.options.seconds or math.inf)
        dialogue, tree = Dialogue(line, question, seed), Tree(self.options)
        (first,) = dialogue.answers([0])
        choices = [(dialogue.calls, 0)]
        if dialogue.usage["overlong_requests"]:  # every other request would be longer still
            return Attempt([first], choices, dict(dialogue.usage))
        roots = [first, Candidate(self.options.placeholder, final=None)]
        self._grade(dialogue, roots)
        for root in roots:
            tree.add(root)

        start_took = time.monotonic() - started  # the guess for the first rewrite
        durations: list[float] = []
        for iteration in range(self.options.iterations):
            began = time.monotonic()
            # A rewrite is not cut short, so the search stops where it would end nearest to the deadline.
            if (node := tree.select()) is None or deadline - began < fmean(durations or [start_took]) / 2:
                break
            child = dialogue.refine(tree.nodes[node].text, iteration)
            if child is None:
                tree.stuck.add(node)
            elif child.text:
                self._grade(dialogue, [child, tree.nodes[node]])
                tree.add(child, node)
                choices.append((dialogue.calls, best_graded(tree.nodes)))
            if child is not None:
                durations.append(time.monotonic() - began)
        return Attempt(tree.nodes, choices, dict(dialogue.usage))

    def _grade(self, dialogue: Dialogue, candidates: list[Candidate]) -> None:
        limit = self.options.suppress_from
        for candidate, grade in zip(candidates, dialogue.grades(candidates), strict=True):
            if grade is not None:
                is_suspect = limit is not None and grade >= limit
                candidate.grades.append(self.options.suppress_to if is_suspect else grade)
