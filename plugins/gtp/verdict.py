"""Which stones are dead, by who owns their cells at the end of playouts."""

from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from framework import Agent, State
from framework.compiled import Array

from ..board_games import BLACK, WHITE, Go

PLAYOUTS = 1000
DEAD = 0.6  # a group is dead if the opponent owns its cells in this share of the playouts
SETTLED = 0.7  # the share in which a cell must end the same way, for nothing to be left to play there


@runtime_checkable
class Judge(Protocol):
    """A playout part that knows enough Go to tell life from death."""

    def ownership(self, game: Go, state: State, playouts: int, seed: int) -> Array:
        """How often each cell ends as Black's and as White's, in an array of shape (2, cells)."""


class Verdict(NamedTuple):
    statuses: dict[int, str]  # by a stone's cell: alive, dead or seki
    lead: float  # Black's area less White's once the dead stones are taken off, without komi
    expected_lead: float  # the same at the end of the playouts, on average
    is_settled: bool


def judge_of(agent: Agent) -> Judge | None:
    playout = getattr(getattr(agent, "options", None), "playout", None)
    return playout if isinstance(playout, Judge) else None


def verdict_on(go: Go, state: State, judge: Judge | None) -> Verdict:
    """Without a `judge` the board is counted as it stands. The same stones always get the same verdict."""
    stones = go.stones(state)
    if judge is None:
        lead = go.score(state) + go.options.komi
        return Verdict(dict.fromkeys([*stones[0], *stones[1]], "alive"), lead, lead, False)
    owned = judge.ownership(go, state, PLAYOUTS, 0)
    fates = np.vstack([owned, 1 - owned.sum(axis=0)])  # Black's, White's and nobody's
    black, white, shared = (set(np.flatnonzero(fates.argmax(axis=0) == fate).tolist()) for fate in range(3))
    fields, statuses = go.view(state.position), dict[int, str]()
    for colour, cells in enumerate(stones):
        groups = fields["group"][cells]
        for name in dict.fromkeys(groups.tolist()):
            group = np.compress(groups == name, cells).tolist()
            status = "seki" if shared & go.grid.unpack(fields["reach"][name]) else "alive"
            statuses |= dict.fromkeys(group, "dead" if owned[1 - colour, group].mean() >= DEAD else status)
    living = [[cell for cell in cells if statuses[cell] != "dead"] for cells in stones]
    lead = round(go.score(go.arrange(living[BLACK], living[WHITE])) + go.options.komi)
    is_settled = fates.max(axis=0).min() >= SETTLED and lead == len(black) - len(white)
    return Verdict(statuses, lead, float(owned[0].sum() - owned[1].sum()), is_settled)
