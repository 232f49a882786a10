"""Small worlds in plain Python, and ways to study a learner without a run."""

from framework import CHANCE, NOBODY, Environment, Options, make
from framework.composition import Composer, plain
from framework.job import build_job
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


def exploit(env, *agents):
    model = build_model(env)
    return measure(model, strategies_of(model, agents if len(agents) > 1 else agents * env.players))
