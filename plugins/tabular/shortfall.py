"""What a policy loses against the best paths: the discounted sum of its regrets, by a linear solve.

The difference of two values would be rounding where the goal is far, and sweeps would take as long as play.
"""

import math

import numpy as np

from framework import stop_if_asked
from framework.compiled import Array, compiled

from .paths import Paths, grouped, strong_parts
from .plans import NEVER, Graph, course_of_choice, course_of_state, lead


def shortfalls(paths: Paths, policy: Array) -> Array:
    """By state, for a `policy` that gives each choice its probability. Some may be infinite."""
    from scipy.sparse import coo_array, eye_array
    from scipy.sparse.linalg import spsolve

    graph, states = paths.graph, len(paths.plans)
    choices = np.flatnonzero(policy)
    origins, targets = graph.origins[choices], graph.targets[choices]

    # In a loop that the policy never leaves, the whole loss is known at once.
    parts = strong_parts(origins, targets, states + 1)
    is_stuck = ~np.isin(parts[origins], parts[origins[parts[origins] != parts[targets]]])
    regrets = np.zeros(len(choices))
    _write_regrets(graph, choices, is_stuck, regrets)
    own = np.bincount(origins, policy[choices] * regrets, states)
    if not np.isfinite(own).all():
        return own

    weights = graph.discount * policy[choices] * ~is_stuck
    onward = coo_array((weights, (origins, targets)), shape=(states, states + 1)).tocsr()
    losses, (order, firsts) = np.zeros(states + 1), grouped(paths.heights, paths.heights.max() + 1)
    for level in filter(len, np.split(order, firsts)):  # one at a time, which keeps the factors sparse
        rows = onward[level]
        losses[level] = spsolve((eye_array(len(level)) - rows[:, level]).tocsc(), own[level] + rows @ losses)
        stop_if_asked()
    return np.maximum(losses[:-1], 0.0)


@compiled
def _write_regrets(graph: Graph, choices: Array, is_stuck: Array, regrets: Array) -> None:
    for index, choice in enumerate(choices):
        taken = (
            (graph.rewards[choice], math.inf, NEVER) if is_stuck[index] else course_of_choice(graph, choice)
        )
        gap, shared = lead(graph, course_of_state(graph, graph.origins[choice]), taken)
        regrets[index] = gap * graph.discount**shared
