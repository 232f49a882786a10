"""A Go program's clock, and how an agent keeps to it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from framework import Agent

FEWEST_MOVES_LEFT = 20  # main time is never planned to run out
SAFE_SHARE, LAG_SECONDS, SHORTEST_SECONDS = 0.9, 0.1, 0.01


@dataclass
class Clock:
    """One colour's time under Canadian byo-yomi: main time, then periods for so many stones each."""

    left: float = math.inf  # of the main time, or of this period
    period: float = 0
    period_stones: int = 0
    stones: int = 0  # to be played in this period; 0 in main time

    def allowance(self, empty_points: int) -> float:
        """The seconds for the next move."""
        if self.stones:
            share = self.left / self.stones
        else:
            overtime = self.period / self.period_stones if self.period_stones else 0
            share = self.left / max(empty_points / 2, FEWEST_MOVES_LEFT) + overtime
        return max(SAFE_SHARE * share - LAG_SECONDS, share / 2, SHORTEST_SECONDS)

    def spend(self, seconds: float) -> None:
        """Keeps the time for programs that send no `time_left`."""
        self.left -= seconds
        if not self.stones and self.left <= 0:
            self.left, self.stones = self.left + self.period, self.period_stones
        if self.stones == 1:
            self.left, self.stones = self.period, self.period_stones
        elif self.stones:
            self.stones -= 1


@contextmanager
def hurried(agent: Agent, seconds: float) -> Iterator[None]:
    """Caps the option `seconds` of a planner, or of a trained agent's `search`. Its own budget holds too."""
    planner = getattr(agent, "search", agent)
    own = getattr(planner, "options", None)
    if not (own and hasattr(own, "seconds") and seconds < (own.seconds or math.inf)):
        yield
        return
    # Changed in place, since a new planner would lack this one's network and tree.
    vars(planner)["options"] = own.model_copy(update={"seconds": seconds})
    try:
        yield
    finally:
        vars(planner)["options"] = own
