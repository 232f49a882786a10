"""Early playout termination (Lorentz 2016): a few random moves, and then the game's heuristic."""

from typing import Any

from pydantic import Field

from framework import NOBODY, Options
from framework.compiled import Record, call, inline

from .. import HEURISTIC, Playout, Walk


class CutoffOptions(Options):
    moves: int = Field(4, ge=0, le=10**9)  # 0 takes the heuristic at the leaf itself


class Cutoff(Playout):
    options: CutoffOptions
    needs = (HEURISTIC,)

    @inline
    def play_out(self: Any, rules: Record, walk: Walk) -> None:
        mover = self.play_on(rules, walk, max(walk.at.moves_left - self.moves, 0))
        if mover != NOBODY and walk.at.moves_left > 0:
            for player in range(rules.players):
                walk.rewards[player] += call.heuristic(rules, walk.state, player)
