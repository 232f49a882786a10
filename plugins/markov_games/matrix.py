"""One-shot games given by their payoff matrices."""

from typing import Any, Self

import numpy as np
from pydantic import field_validator, model_validator

from framework import EVERYONE, NOBODY, Options, State
from framework.compiled import Functions, Pointer, Record, inline, layout, new_record

from .game import MarkovGame, legal, split

MAX_ACTIONS = 128
STATE = layout(played=np.bool_, choices=(np.int32, 2))
SETUP = layout(actions=(np.int64, 2), payoffs=(np.float64, (2, MAX_ACTIONS, MAX_ACTIONS)))


@inline
def reset(setup: Record, state: Record, rng: Record) -> None:
    state.played = False


@inline
def player(setup: Record, state: Record) -> int:
    return NOBODY if state.played else EVERYONE


@inline
def apply(setup: Record, state: Record, action: int, rewards: Pointer, rng: Record) -> None:
    row, column = split(action, max(setup.actions[0], setup.actions[1]))
    state.played, state.choices[0], state.choices[1] = True, row, column
    for mover in range(2):
        rewards[mover] += setup.payoffs[mover, row, column]


@inline
def key(setup: Record, state: Record, observer: int) -> int:
    return state.played


class MatrixOptions(Options):
    payoffs: list[list[list[float]]]
    names: list[str] | None

    @field_validator("payoffs", mode="before")
    @classmethod
    def _as_a_pair(cls, payoffs: Any) -> Any:
        advice = "Give one matrix for a zero-sum game, as in [[1,-1],[-1,1]], or a list of two of one shape"
        try:
            matrices = np.array(payoffs, float)
        except (ValueError, TypeError):
            raise ValueError(f"These are not equally long rows of numbers. {advice}") from None
        if matrices.ndim == 2:
            matrices = np.array([matrices, 0 - matrices])
        if matrices.ndim != 3 or len(matrices) != 2 or not matrices.size:
            raise ValueError(advice)
        if max(matrices.shape) > MAX_ACTIONS:
            raise ValueError(f"A player has at most {MAX_ACTIONS} actions")
        return matrices.tolist()

    @model_validator(mode="after")
    def _one_name_per_action(self) -> Self:
        count = max(np.shape(self.payoffs)[1:])
        if (
            self.names is not None
            and not len({name.lower() for name in self.names}) == len(self.names) == count
        ):
            raise ValueError(f"env.names should hold {count} different names, one per action, or be null")
        return self


class MatrixGame(MarkovGame):
    """Player 0 picks the row and player 1 the column."""

    options: MatrixOptions
    move_limit = 1
    state_layout = STATE
    functions = Functions(reset, player, legal, apply, key=key)

    def __init__(self, options: MatrixOptions) -> None:
        super().__init__(options)
        _, rows, columns = np.shape(options.payoffs)
        self.actions = max(rows, columns)
        self.action_names = options.names or [str(action) for action in range(self.actions)]
        self.setup = new_record(SETUP, actions=(rows, columns))
        self.setup["payoffs"][:, :rows, :columns] = options.payoffs

    def render(self, state: State) -> str:
        fields = self.view(state.position)
        if not fields["played"]:
            return "Both players choose."
        return " against ".join(self.action_names[choice] for choice in fields["choices"])
