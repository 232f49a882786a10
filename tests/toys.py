"""Small components in plain Python, one for each shape of problem that the contracts carry."""

import json
import random

import numpy as np

from framework import CHANCE, EVERYONE, NOBODY, Decision, Environment, Evaluator, Learner, Options, Planner
from framework.statistics import proportion


class CounterOptions(Options):
    limit: int = 3


class Counter(Environment):
    """Counts up for ever, earning 1 a move, until the move limit cuts it."""

    options: CounterOptions
    actions = 2
    observation_shape = (1,)

    def __init__(self, options):
        super().__init__(options)
        self.move_limit = options.limit

    def reset(self, seed):
        return 0

    def mover(self, position):
        return 0

    def apply(self, position, action, seed):
        return position + 1, (1.0,)

    def observe(self, position, player):
        return np.array([position], np.float32)


class ShortOrLong(Environment):
    """Half of its episodes take 1 move and return 0; the others take 10 and return 1."""

    actions = 1

    def reset(self, seed):
        return random.Random(seed).choice([(1, 0.0), (10, 1.0)])

    def mover(self, position):
        return 0 if position[0] else NOBODY

    def apply(self, position, action, seed):
        moves_left, prize = position
        return (moves_left - 1, prize), (prize if moves_left == 1 else 0.0,)


class Gamble(Environment):
    """Action 0 is a sure 0. Action 1 lets chance pay +1 at 25%, or else -1."""

    actions = 2
    chance = True

    def reset(self, seed):
        return 0

    def mover(self, position):
        return position

    def outcomes(self, position):
        return {0: 0.25, 1: 0.75}

    def apply(self, position, action, seed):
        if position == CHANCE:
            return NOBODY, (1.0 - 2 * action,)
        return (NOBODY, CHANCE)[action], (0.0,)


class Bids(Environment):
    """Both players name a number at once, and each is paid the other's."""

    players, actions = 2, 3
    simultaneous = True

    def reset(self, seed):
        return EVERYONE

    def mover(self, position):
        return position

    def legal(self, position, player):
        return [(0, 1), (2,)][player]

    def apply(self, position, action, seed):
        return NOBODY, action[::-1]


class Riddle(Environment):
    """A text problem: its actions cannot be listed."""

    hidden = True

    def reset(self, seed):
        return "What is six times seven?"

    def mover(self, position):
        return 0 if position else NOBODY

    def apply(self, position, action, seed):
        return "", (float(action == "42"),)


class SayOptions(Options):
    action: int | str = 0


class Say(Planner):
    """Always the same action."""

    options: SayOptions

    def decide(self, env, state, player, seed):
        return Decision(self.options.action)


class Once(Evaluator):
    def evaluate(self, env, agent, run):
        state = env.initial_state()
        return {"right": proportion(env.step(state, agent.plan(env, state).action).returns[0], 1)}


class Mimic(Learner):
    """Learns to play its seed, modulo 2."""

    def learn(self, env, run):
        run.log(1, {"progress": 1.0})
        return Say(SayOptions(action=run.seed % 2))

    @classmethod
    def save(cls, agent, folder):
        (folder / "action.json").write_text(json.dumps(agent.options.action))

    @classmethod
    def load(cls, folder):
        return Say(SayOptions(action=json.loads((folder / "action.json").read_text())))


ALL = {
    "env": {
        "counter": Counter,
        "short_or_long": ShortOrLong,
        "gamble": Gamble,
        "bids": Bids,
        "riddle": Riddle,
    },
    "planner": {"say": Say},
    "learner": {"mimic": Mimic},
    "evaluator": {"once": Once},
}
