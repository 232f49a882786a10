"""Small worlds in plain Python, and ways to study a learner without a run."""

from collections import deque

import numpy as np

from framework import CHANCE, NOBODY, Environment, Options, make
from framework.compiled import Batch
from framework.config import Composer, build_job, plain
from framework.plugins.tabular.exploitability import measure, strategies_of
from framework.plugins.tabular.model import build_model


class Graph(Environment):
    """`nodes[n]` is (mover, {action: (next node, rewards)}). Chance's edges add a probability."""

    keyed = chance = True

    def __init__(self, nodes, **facts):
        super().__init__(Options())
        self.nodes = nodes
        self.actions = 1 + max(action for _, edges in nodes.values() for action in edges)
        vars(self).update(facts)

    def reset(self, seed):
        return 0

    def mover(self, node):
        return self.nodes[node][0] if node in self.nodes else NOBODY

    def legal(self, node, player):
        return list(self.nodes[node][1])

    def outcomes(self, node):
        return {outcome: edge[2] for outcome, edge in self.nodes[node][1].items()}

    def apply(self, node, action, seed):
        return self.nodes[node][1][action][:2]

    def key(self, node, player):
        return node


END = -1
GAMBLE = {
    0: (0, {0: (1, [0]), 1: (END, [0])}),
    1: (CHANCE, {0: (END, [1], 0.25), 1: (END, [-1], 0.75)}),
}
MOVING_TWICE = {
    0: (0, {0: (END, [0, 0]), 1: (1, [0, 0])}),
    1: (0, {0: (END, [-1, 1]), 1: (END, [1, -1])}),
}


def learner(name, **options):
    return make("learner", name, **options)


def preset(name, *overrides):
    """The environment and the learner of an experiment."""
    composer = Composer()
    job = build_job(plain(composer.compose([*map(composer.normalise, (f"experiment={name}", *overrides))])))
    return job.env, job.seat


def first_decision(env, agent, player=0):
    return agent.plan(env, env.initial_state(), player=player)


def first_values(agent):
    """The action values of the first state that was met."""
    return agent.table.entries["value"][: agent.table.rows["count"][0]].tolist()


def play(env, agent):
    """The discounted return of one player's episode."""
    state, total = env.initial_state(), 0.0
    while not env.is_over(state):
        earlier, state = state, env.step(state, agent.plan(env, state).action)
        total += env.discount**earlier.moves * (state.returns[0] - earlier.returns[0])
    return total


def walked(env, agent):
    """The moves of one episode on a map, and whether it collected every goal."""
    batch = Batch(env, [0])
    batch.finish([agent])
    return int(batch.moves[0]), env.view(batch.state(0).position)["goals"] == 0


def random_map(seed, side=30, goals=3):
    rng = np.random.default_rng(seed)
    cells = rng.choice(list(".#X"), side**2, p=[0.82, 0.15, 0.03])
    cells[rng.choice(side**2, 1 + goals, replace=False)] = list("S" + "G" * goals)
    return ["".join(row) for row in cells.reshape(side, side)]


def empty_map(side):
    return ["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "G"]


def winding_map(lanes, width):
    """One corridor, which turns at the end of each lane. `lanes` is even."""
    turns = ["#" * (width - 1) + ".", "." + "#" * (width - 1)]
    rows = [row for lane in range(lanes) for row in ("." * width, turns[lane % 2])][:-1]
    return ["S" + rows[0][1:], *rows[1:-1], "G" + rows[-1][1:]]


def fewest_moves(rows):
    """Breadth-first search for the shortest walk that collects every goal; None if there is none."""
    cells = {(y, x): letter for y, row in enumerate(rows) for x, letter in enumerate(row) if letter in "SG."}
    (start,) = (cell for cell in cells if cells[cell] == "S")
    queue, seen = deque([(start, frozenset(cell for cell in cells if cells[cell] == "G"), 0)]), set()
    while queue:
        (y, x), goals, moves = queue.popleft()
        if not goals:
            return moves
        for cell in ((y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1)):
            if cell in cells and (cell, left := goals - {cell}) not in seen:
                seen.add((cell, left))
                queue.append((cell, left, moves + 1))
    return None


def exploit(env, *agents):
    model = build_model(env)
    return measure(model, strategies_of(model, agents if len(agents) > 1 else agents * env.players))
