import random
from contextlib import closing
from functools import cache, reduce
from operator import xor

from pydantic import Field

from framework import Agent, Environment, Evaluator, Metrics, Need, Options, Run, State, derive_seed
from framework.statistics import proportion

from .game import Kayles


@cache
def nimber(pins: int) -> int:
    """The Sprague-Grundy value of an unbroken row."""
    reached = {nimber(left) ^ nimber(pins - hit - left) for hit in (1, 2) for left in range(pins - hit + 1)}
    return min(set(range(len(reached) + 1)) - reached)


def mover_wins(env: Environment, state: State) -> bool:
    return reduce(xor, (nimber(len(row)) for row in env.render(state).split("."))) != 0


class BlundersOptions(Options):
    positions: int = Field(200, ge=1)


class Blunders(Evaluator):
    """The share of won positions in which the agent throws the win away."""

    options: BlundersOptions
    needs = (Need("Kayles", lambda env: isinstance(env, Kayles)),)

    def evaluate(self, env: Environment, agent: Agent, run: Run) -> Metrics:
        def blunders(number: int) -> bool:
            seed = derive_seed(run.seed, "position", number)
            rng, game = random.Random(seed), [env.initial_state()]
            while not env.is_over(game[-1]):
                game.append(env.step(game[-1], rng.choice(env.legal_actions(game[-1]))))
            state = rng.choice([state for state in game if mover_wins(env, state)])
            return mover_wins(env, env.step(state, agent.plan(env, state, derive_seed(seed, "agent")).action))

        with closing(run.map(blunders, range(self.options.positions))) as outcomes:
            return {"blunders": proportion(sum(outcomes), self.options.positions)}
