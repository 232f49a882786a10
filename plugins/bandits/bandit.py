"""A bandit as a game of one move: a search pulls the arms by simulating it, and its move is its answer."""

from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from framework import NOBODY, Options, State
from framework.compiled import (
    CompiledEnvironment,
    Functions,
    Pointer,
    Record,
    inline,
    layout,
    new_record,
    normal,
    signed,
    uniform,
)

MAX_ARMS, MAX_REWARD = 10_000, 1e12
Mean = Annotated[float, Field(ge=-MAX_REWARD, le=MAX_REWARD)]

STATE = layout(is_over=np.bool_, means=(np.float64, MAX_ARMS))
SETUP = layout(
    arms=np.int64, is_bernoulli=np.bool_, noise=np.float64, is_fixed=np.bool_, means=(np.float64, MAX_ARMS)
)


@inline
def reset(setup: Record, state: Record, rng: Record) -> None:
    for arm in range(setup.arms):
        if setup.is_fixed:
            state.means[arm] = setup.means[arm]
        else:
            state.means[arm] = uniform(rng) if setup.is_bernoulli else normal(rng)


@inline
def player(setup: Record, state: Record) -> int:
    return NOBODY if state.is_over else 0


@inline
def legal(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    for arm in range(setup.arms):
        actions[arm] = arm
    return setup.arms


@inline
def apply(setup: Record, state: Record, arm: int, rewards: Pointer, rng: Record) -> None:
    if setup.is_bernoulli:
        rewards[0] += uniform(rng) < state.means[arm]
    else:
        rewards[0] += state.means[arm] + setup.noise * normal(rng)
    state.is_over = True


@inline
def key(setup: Record, state: Record, observer: int) -> int:
    return signed(state.is_over)


class BanditOptions(Options):
    arms: int = Field(ge=1, le=MAX_ARMS)
    distribution: Literal["gaussian", "bernoulli"]
    noise: float = Field(ge=0, le=MAX_REWARD)
    means: tuple[Mean, ...] | None = Field(min_length=1, max_length=MAX_ARMS)

    @model_validator(mode="after")
    def _means_are_probabilities(self) -> Self:
        if self.distribution == "bernoulli" and not all(0 <= mean <= 1 for mean in self.means or ()):
            raise ValueError("The means of bernoulli arms are probabilities. Keep env.means from 0 to 1")
        return self


class Bandit(CompiledEnvironment):
    options: BanditOptions
    noisy = True
    move_limit = 1
    state_layout = STATE
    functions = Functions(reset, player, legal, apply, key=key)

    def __init__(self, options: BanditOptions) -> None:
        fixed = options.means or ()
        super().__init__(options.model_copy(update={"arms": len(fixed) or options.arms}))
        self.actions = self.tail_length = self.options.arms
        self.keyed = bool(fixed)  # a table can learn nothing of arms that are drawn anew for each episode
        self.setup = new_record(
            SETUP,
            arms=self.actions,
            is_bernoulli=options.distribution == "bernoulli",
            noise=options.noise,
            is_fixed=bool(fixed),
            means=np.resize(fixed, MAX_ARMS),
        )

    def means(self, state: State) -> NDArray[np.float64]:
        """The arms' true means: for judging an answer, not for finding one."""
        return self.view(state.position)["means"][: self.actions]

    def render(self, state: State) -> str:
        return f"{self.actions} arms" + (f", reward {state.returns[0]:.3g}" if self.is_over(state) else "")
