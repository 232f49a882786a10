"""Value iteration: the exact answer, for one player or for players who take turns."""

import math

import numpy as np

from framework import Agent, Environment, Run, Text
from framework.compiled import Array
from framework.needs import TURNS

from .agent import TableAgent, TableLearner
from .model import NEEDS, Model, build_model
from .paths import best_paths
from .table import contents, table_of


class ValueIteration(TableLearner):
    """Whoever moves takes what is best for them, which is minimax in a zero-sum game."""

    needs = (*NEEDS, TURNS)

    def learn(self, env: Environment, run: Run) -> Agent:
        agent, moves = _solve(env)
        if env.move_limit < moves < math.inf:
            text = (
                f"The best path takes {moves:,.0f} moves, but the move limit is {env.move_limit:,}. Raise it."
            )
            run.show(Text("The move limit cannot hold the best path", text))
        return agent

    def train(self, env: Environment) -> TableAgent:
        return _solve(env)[0]


def _solve(env: Environment) -> tuple[TableAgent, float]:
    """The agent, and the length of its path from the first state; NaN in a world without paths."""
    model = build_model(env)
    rows, entries = contents(model.table).values()  # with one mover, the entries are the choices
    if paths := best_paths(model):
        chosen, moves = paths.plans["choice"], paths.plans["moves"][0]
        entries["value"] = model.choice_values(paths.plans["value"], 0)
    else:
        (chosen, entries["value"]), moves = _sweep(model, rows["first"].astype(np.intp)), math.nan
    entries["policy"][chosen] = rows["visits"] = 1
    return TableAgent(table_of(rows, entries), env.config()), moves


def _sweep(model: Model, first: Array) -> tuple[Array, Array]:
    """Each state's best choice, and each choice's value to its mover. `first` is each state's first."""
    model, offsets = model.centred()
    numbers, movers = np.arange(len(model.origins)), model.movers[model.origins]
    chosen, own = first.copy(), np.zeros(len(numbers))

    def sweep(values: Array) -> Array:
        worth = np.array([model.choice_values(theirs, player) for player, theirs in enumerate(values)])
        own[:] = worth[movers, numbers]
        best = np.maximum.reduceat(own, first)
        # A choice stays until another is better. Among equals it is so the quickest, and never a loop.
        better = np.flatnonzero((own == best[model.origins]) & (own[chosen] < best)[model.origins])[::-1]
        chosen[model.origins[better]] = better
        return worth[:, chosen]

    model.fixed_point(sweep, (model.env.players,), each_to_its_size=True)
    return chosen, own + offsets[movers]
