"""Small games in plain Python, with their exact values."""

import random
from typing import NamedTuple

import pytest

import framework
from framework import CHANCE, NOBODY, Environment, Options
from framework.plugins.mcts import reuse
from framework.plugins.mcts import search as search_module

ANYTIME = ("uct", "anytime_sh", "continuous_sh", "grave")
PLANNERS = (*ANYTIME, "sh")
every_planner = pytest.mark.parametrize("name", PLANNERS)
WIN, DRAW, LOSS = (1, -1), (0, 0), (-1, 1)


def plan(name, env, state=None, seed=0, **options):
    return framework.make("planner", name, **options).plan(env, state or env.initial_state(), seed)


def visits(decision):
    return {action: round(share * decision.iterations) for action, share in decision.policy.items()}


def node_bytes(tree):
    return tree.nodes.itemsize + tree.means.itemsize + tree.scores.itemsize


def played(env, *moves):
    state = env.initial_state()
    for move in moves:
        state = env.step(state, env.parse_action(state, move))
    return state


class Move(NamedTuple):
    rewards: tuple
    then: str = "end"
    odds: float = 1.0


class Graph(Environment):
    """Each named position has its mover and its moves, from "start" to "end"."""

    def __init__(self, positions, **facts):
        super().__init__(Options())
        self.positions = positions
        self.players = len(positions["start"][1][0].rewards)
        self.actions = max(len(moves) for _, moves in positions.values())
        self.chance = any(mover == CHANCE for mover, _ in positions.values())
        vars(self).update(facts)

    def reset(self, seed):
        return "start"

    def mover(self, position):
        return NOBODY if position == "end" else self.positions[position][0]

    def legal(self, position, player):
        return range(len(self.positions[position][1]))

    def outcomes(self, position):
        return {outcome: move.odds for outcome, move in enumerate(self.positions[position][1])}

    def apply(self, position, action, seed):
        move = self.positions[position][1][action]
        return move.then, move.rewards

    def key(self, position, player):
        return list(self.positions).index(position)

    def worth(self, move):
        """A move's exact value, for one player and no cycles."""
        if move.then == "end":
            return move.rewards[0]
        mover, moves = self.positions[move.then]
        if mover == CHANCE:
            return move.rewards[0] + sum(outcome.odds * self.worth(outcome) for outcome in moves)
        return move.rewards[0] + self.discount * max(map(self.worth, moves))


class Slow(Graph):
    """Eight arms, the first best. A pull of arm `a` takes `costs[a]` on the search's clock."""

    def __init__(self, monkeypatch, costs):
        super().__init__({"start": (0, [Move((-arm,)) for arm in range(8)])})
        self.now, self.costs = 0.0, costs
        for module in (search_module, reuse):
            monkeypatch.setattr(module, "perf_counter", lambda: self.now)

    def apply(self, position, action, seed):
        self.now += self.costs[action]
        return super().apply(position, action, seed)


class NoisyGraph(Graph):
    """The same game, with its chance drawn inside `apply`."""

    def __init__(self, positions, **facts):
        super().__init__(positions, chance=False, noisy=True, **facts)

    def apply(self, position, action, seed):
        position, rewards = super().apply(position, action, seed)
        if self.mover(position) != CHANCE:
            return position, rewards
        odds = self.outcomes(position)
        (outcome,) = random.Random(seed).choices(list(odds), list(odds.values()))
        return super().apply(position, outcome, seed)


class InPython(Environment):
    """A compiled environment behind the plain contract."""

    def __init__(self, env):
        super().__init__(Options())
        self.env = env
        for fact in ("players", "actions", "discount", "move_limit"):
            setattr(self, fact, getattr(env, fact))

    def reset(self, seed):
        return self.env.reset(seed)

    def mover(self, position):
        return self.env.mover(position)

    def legal(self, position, player):
        return self.env.legal(position, player)

    def apply(self, position, action, seed):
        return self.env.apply(position, action, seed)
