"""A part of each kind whose options switch mistakes on. Options are not compiled in, so one loop serves."""

import math
import random
from enum import IntEnum, auto

import numpy as np

import framework
from framework import Options, UsageError
from framework.compiled import call, inline, uniform
from framework.plugins.mcts import NONE, ROOT, Backup, Playout, RootPolicy, Selection, children, earned, mean


class Flaw(IntEnum):
    TABLE_INDEX = auto()
    TREE_INDEX = auto()
    NAN_SCORE = auto()
    NAN_FIELD = auto()
    ENDLESS = auto()
    EXCEPTION = auto()
    BEST = auto()
    CHOOSE = auto()
    NO_MOVE = auto()
    ROOT_CHOICE = auto()
    RECOMMEND = auto()
    PICK = auto()
    APPLY = auto()
    PLAYER = auto()
    SHORT_LIST = auto()
    REWARD = auto()
    COMBINE = auto()
    FIRST = auto()
    TRIED = auto()
    SLOTS = auto()
    LABEL = auto()
    MOVER = auto()
    VISITS = auto()
    SIZE = auto()
    DEPTH = auto()
    RECORDED = auto()


class FlawOptions(Options):
    flaw: int = 0
    number: int = 0


class Rule(Selection):
    options: FlawOptions
    fields = {"squares": np.float64}  # noqa: RUF012

    def tables(self, env):
        return {"bonus": np.zeros(3)}

    def update(self, node, value):
        node.squares += math.nan if self.flaw == Flaw.NAN_FIELD else value**2

    def choose(self, rules, tree, walk, node, depth):
        if self.flaw == Flaw.NO_MOVE:
            return NONE
        return _choose(self, rules, tree, walk, node, depth) + self.number * (self.flaw == Flaw.CHOOSE)

    def best(self, tree, node):
        return _best(self, tree, node) + self.number * (self.flaw == Flaw.BEST)

    def score(self, tree, parent, child):
        if self.flaw == Flaw.TABLE_INDEX:
            return self.bonus[self.number]
        if self.flaw == Flaw.TREE_INDEX:
            return visits_of(tree, self.number)
        if self.flaw == Flaw.NAN_SCORE:
            return math.sqrt(-child.visits)
        if self.flaw == Flaw.EXCEPTION:
            raise ValueError("no {score}")
        while self.flaw == Flaw.ENDLESS:
            self.bonus[0] += 1
        return mean(child) + tree.scale.exploration * math.sqrt(2 * math.log(parent.visits) / child.visits)

    def learn(self, rules, tree, walk):
        node, number = tree.nodes[tree.path[0].node], self.number
        node.first += number * (self.flaw == Flaw.FIRST)
        node.tried += number * (self.flaw == Flaw.TRIED)
        node.slots += number * (self.flaw == Flaw.SLOTS)
        node.label += number * (self.flaw == Flaw.LABEL)
        node.mover += number * (self.flaw == Flaw.MOVER)
        tree.nodes[ROOT].visits += number * (self.flaw == Flaw.VISITS)
        tree.header.size += number * (self.flaw == Flaw.SIZE)


_choose, _best, _recommend = Selection.choose, Selection.best, RootPolicy.recommend


@inline
def visits_of(tree, index):
    return tree.nodes[index].visits


class Root(RootPolicy):
    options: FlawOptions

    def choose(self, rules, tree, walk):
        return self.number if self.flaw == Flaw.ROOT_CHOICE else -2

    def recommend(self, tree):
        return self.number if self.flaw == Flaw.RECOMMEND else _recommend(self, tree)


class Policy(Playout):
    options: FlawOptions

    def pick(self, rules, walk, player, moves):
        if self.flaw == Flaw.APPLY:
            call.apply(rules, walk.state, self.number, walk.rewards, walk.rng)
        if self.flaw == Flaw.PLAYER:
            call.heuristic(rules, walk.state, self.number)
        if self.flaw == Flaw.SHORT_LIST:
            call.legal(rules, walk.state, player, moves[:1])
        return self.number if self.flaw == Flaw.PICK else moves[int(uniform(walk.rng) * len(moves))]

    def play_out(self, rules, walk):
        self.play_on(rules, walk, 0)
        walk.rewards[0] += math.inf if self.flaw == Flaw.REWARD else 0.0
        walk.at.recorded += self.number * (self.flaw == Flaw.RECORDED)

    def learn(self, rules, tree, walk):
        for index in range(walk.at.recorded):
            earned(walk, walk.movers[index])


class Highest(Backup):
    options: FlawOptions

    def combine(self, tree, node):
        tree.header.depth += self.number * (self.flaw == Flaw.DEPTH)
        best = -math.inf
        for index in children(node):
            best = max(best, mean(tree.nodes[index]))
        return best - math.inf if self.flaw == Flaw.COMBINE else best


def planner(flaw=0, number=0, iterations=200):
    parts = {part.kind: part(flaw=flaw, number=number) for part in (Rule, Root, Policy, Highest)}
    return framework.make("planner", "uct", iterations=iterations, **parts)


def try_mutants(count, seed=0):
    """Each must play a legal move, or be refused with a message."""
    rng, env = random.Random(seed), framework.make("env", "connect_four")
    for _ in range(count):
        flaw, number = rng.choice(list(Flaw)), rng.choice([-(10**9), -7, -1, 1, 2, 7, 3000, 10**9])
        print(flaw.name, number, end=": ", flush=True)
        try:
            decision = planner(flaw, number).plan(env, env.initial_state())
            assert decision.action in range(env.actions) and math.isfinite(decision.value)
            print("plays")
        except UsageError as error:
            print("refused:", str(error).splitlines()[0])
