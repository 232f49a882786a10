"""Leaf evaluations: what the rest of an episode is worth. One serves all the trees of a forest."""

from typing import Any

from pydantic import Field

from framework import Environment, Options
from framework.compiled import Record, call, inline

from ..needs import DUEL, HEURISTIC
from ..part import Part, Room
from ..walk import Walk, earned


class Evaluation(Part):
    """Write `evaluate`, and for batches `request` and `serve`. As it stands, it makes one playout."""

    kind = "evaluation"

    @inline
    def evaluate(self: Any, rules: Record, walk: Walk, number: int, playout: Any) -> None:
        """Adds each player's remaining return from `walk.state`, a leaf of tree `number`, to `walk.rewards`.

        The game goes on there. `playout` is the search's playout policy.
        """
        playout.play_out(rules, walk)

    @inline
    def request(self: Any, rules: Record, walk: Walk, number: int, place: int) -> bool:
        """Whether the leaf of tree `number` must wait for `serve`. It gets this `place` in the batch."""
        return False

    def serve(self, compiled: Any, count: int) -> None:
        """Answers a batch of `count` requests in Python. `compiled` is what the hooks know as `self`."""

    def forget(self, compiled: Any) -> None:
        """Drops whatever it has cached. It is called whenever a network may have changed."""


class HeuristicMixOptions(Options):
    heuristic_share: float = Field(ge=0, le=1)


class HeuristicMix(Evaluation):
    """A playout, mixed with the leaf's heuristic in a game that has one and is won, lost or drawn."""

    options: HeuristicMixOptions

    def workspace(self, env: Environment, room: Room) -> dict[str, Any]:
        return {"share": self.options.heuristic_share * (DUEL.is_met(env) and HEURISTIC.is_met(env))}

    @inline
    def evaluate(self: Any, rules: Record, walk: Walk, number: int, playout: Any) -> None:
        guess = walk.at.weight * call.heuristic(rules, walk.state, 0) if self.share else 0.0
        playout.play_out(rules, walk)
        if self.share:
            value = self.share * guess + (1 - self.share) * earned(walk, 0)
            walk.banked[0], walk.banked[1], walk.rewards[0], walk.rewards[1] = value, -value, 0.0, 0.0
