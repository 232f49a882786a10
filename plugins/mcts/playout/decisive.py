"""Decisive and anti-decisive moves (Teytaud and Teytaud 2010), found from the rules alone."""

from typing import Any

import numpy as np

from framework import NOBODY, Environment, Options
from framework.compiled import Array, Record, below, call, inline, unsigned
from framework.needs import NO_CHANCE

from .. import DUEL, NONE, Playout, Room, Walk


class DecisiveOptions(Options):
    anti: bool = True  # whether it also looks for the replies that win at once


class Decisive(Playout):
    """Wins at once if it can. Otherwise it plays at random among the moves that do not lose at once."""

    options: DecisiveOptions
    needs = (DUEL, NO_CHANCE)

    def workspace(self, env: Environment, room: Room) -> dict[str, Any]:
        states, replies = env.rules.new_states(2), np.zeros(env.actions, np.int32)
        return {"states": states, "replies": replies, "paid": np.zeros(2), "threat": np.zeros(1, np.int64)}

    @inline
    def pick(self: Any, rules: Record, walk: Walk, player: int, moves: Array) -> int:
        for move in moves:
            if self.result(rules, walk, self.states[0], walk.state, player, move) > 0:
                return move
        self.threat[0], move = NONE, moves[0]
        for left in range(len(moves), 0, -1):
            place = unsigned(below(walk.rng, left))
            move, moves[place] = moves[place], moves[left - 1]
            if not self.loses(rules, walk, player, move):
                break
        return move

    @inline
    def result(
        self: Any, rules: Record, walk: Walk, after: Array, state: Array, player: int, move: int
    ) -> float:
        """Makes the move in `after`, a copy of `state`, and returns what it pays."""
        call.copy(rules, after, state)
        self.paid[:] = 0.0
        call.apply(rules, after, move, self.paid, walk.rng)
        return self.paid[player]

    @inline
    def loses(self: Any, rules: Record, walk: Walk, player: int, move: int) -> bool:
        after = self.states[0]
        if self.result(rules, walk, after, walk.state, player, move) < 0:
            return True
        rival = call.player(rules, after)
        if not self.anti or rival in (player, NOBODY):
            return False
        replies = self.replies[: call.legal(rules, after, rival, self.replies)]
        for index, reply in enumerate(replies):  # the reply that beat the last move mostly beats this one
            if reply == self.threat[0]:
                replies[index], replies[0] = replies[0], reply
        for reply in replies:
            if self.result(rules, walk, self.states[1], after, rival, reply) > 0:
                self.threat[0] = reply
                return True
        return False
