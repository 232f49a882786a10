"""Playout policies: how an episode is played on from a leaf."""

from typing import Any

from framework import NOBODY
from framework.compiled import Array, Record, below, call, inline, unsigned

from ..part import Part
from ..walk import Walk, play


class Playout(Part):
    """Write `pick`, or for full control `play_out`."""

    kind = "playout"
    heuristic_share = 0.5  # of a leaf's value, that `grave` takes from the game's heuristic by default

    @inline
    def pick(self: Any, rules: Record, walk: Walk, player: int, moves: Array) -> int:
        """One of the legal `moves` of `player` in `walk.state`. Random numbers come from `walk.rng`."""
        return moves[unsigned(below(walk.rng, len(moves)))]

    @inline
    def play_out(self: Any, rules: Record, walk: Walk) -> None:
        """Adds each player's remaining return to `walk.rewards`. The game goes on in `walk.state`."""
        self.play_on(rules, walk, 0)

    @inline
    def play_on(self: Any, rules: Record, walk: Walk, moves_left: int) -> int:
        """Picks and records moves until the game ends, or `moves_left` remain. Returns who moves then."""
        at, mover = walk.at, walk.at.mover
        while mover != NOBODY and at.moves_left > moves_left:
            action = self.pick(
                rules, walk, mover, walk.listed[: call.legal(rules, walk.state, mover, walk.listed)]
            )
            if at.recorded < len(walk.played):
                walk.played[unsigned(at.recorded)], walk.movers[unsigned(at.recorded)] = action, mover
                at.recorded += 1
            play(rules, walk, action)
            mover = call.player(rules, walk.state)
        return mover


class Random(Playout):
    """Uniformly random moves, by the rules' own playout where they have one."""

    ignores = ("pick",)

    @inline
    def play_out(self: Any, rules: Record, walk: Walk) -> None:
        """The rules' playout does not know the moves left. Once it overruns them, it is given up."""
        at = walk.at
        if at.plays_fast:
            call.copy(rules, walk.spare, walk.state)
            # Nothing is discounted here, so `banked` is free to take the playout's rewards.
            at.recorded = call.playout(rules, walk.spare, walk.banked, walk.rng, walk.played, walk.movers)
            if at.recorded <= at.moves_left:
                return
            at.plays_fast, at.recorded, walk.banked[:] = False, 0, 0.0
        self.play_on(rules, walk, 0)
