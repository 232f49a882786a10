"""Value iteration: the exact answer, for one player or for players who take turns."""

import numpy as np

from framework import Agent, Environment, Run
from framework.compiled import Array
from framework.needs import TURNS

from .agent import TableAgent, TableLearner
from .model import NEEDS, build_model
from .table import contents, table_of


class ValueIteration(TableLearner):
    """Whoever moves takes what is best for them, which is minimax in a zero-sum game."""

    needs = (*NEEDS, TURNS)

    def learn(self, env: Environment, run: Run) -> Agent:
        return self.train(env)

    def train(self, env: Environment) -> TableAgent:
        model = build_model(env)
        rows, entries = contents(model.table).values()  # with one mover, the entries are the choices
        numbers, movers = np.arange(len(entries)), model.movers[model.origins]
        first, chosen = rows["first"].astype(np.intp), rows["first"].astype(np.intp)

        def sweep(values: Array) -> Array:
            worth = np.array([model.choice_values(own, player) for player, own in enumerate(values)])
            own = entries["value"] = worth[movers, numbers]
            best = np.maximum.reduceat(own, first)
            # A choice stays until another is better. Among equals it is so the quickest, and never a loop.
            better = np.flatnonzero((own == best[model.origins]) & (own[chosen] < best)[model.origins])[::-1]
            chosen[model.origins[better]] = better
            return worth[:, chosen]

        model.fixed_point(sweep, (env.players,))
        entries["policy"][chosen] = rows["visits"] = 1
        return TableAgent(table_of(rows, entries), env.config())
