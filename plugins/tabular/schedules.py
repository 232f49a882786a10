"""Rates that decay: end + (start - end) / (1 + t / halving)."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from framework import Options, UsageError
from framework.compiled import Record, inline, layout

SCHEDULE = layout(start=np.float64, end=np.float64, decay=np.float64, counts_visits=np.bool_)


class Schedule(Options):
    start: float = Field(ge=0)
    end: float = Field(default=0, ge=0)
    halving: float | None = Field(default=None, gt=0)  # the t at which it is halfway; None keeps it constant
    clock: Literal["steps", "visits"] = "steps"

    def fields(self) -> tuple[float, float, float, bool]:
        """As a SCHEDULE."""
        return self.start, self.end, 1 / self.halving if self.halving else 0, self.clock == "visits"


def _read(value: Any) -> Schedule:
    """A bare number is a constant."""
    try:
        schedule = Schedule.checked(value if isinstance(value, dict) else {"start": value})
    except UsageError as error:
        advice = "Give a number, or a schedule such as {start: 1, end: 0.1, halving: 1000, clock: steps}"
        raise ValueError(f"{error} {advice}") from None
    if schedule.end and schedule.halving is None:
        raise ValueError("A schedule with an end needs halving, the time at which it is halfway there")
    return schedule


def _at_most_one(schedule: Schedule) -> Schedule:
    if max(schedule.start, schedule.end) > 1:
        raise ValueError("Input should be at most 1")
    return schedule


Amount = Annotated[Schedule, BeforeValidator(_read)]
Rate = Annotated[Amount, AfterValidator(_at_most_one)]


@inline
def rate(schedule: Record, steps: int, visits: int) -> float:
    time = visits if schedule.counts_visits else steps
    return schedule.end + (schedule.start - schedule.end) / (1.0 + time * schedule.decay)
