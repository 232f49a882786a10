"""Plans in a world without chance, compared by the rewards that they bring move by move.

Their values would not do. At discount 0.9, a goal 350 moves away adds less to a value than its rounding,
and one 7,000 moves away is worth less than the smallest float.
"""

import math
from typing import NamedTuple

import numpy as np

from framework.compiled import Array, inline, layout

NEVER = -1  # the exit of a plan that loops for ever
TIE = 1e-14  # of the terms of a difference: what is left after they cancel is rounding

# A state's best plan: `wait` moves that each pay `reward`, then the choice `exit`, then its target's plan.
PLAN = layout(
    reward=np.float64,
    wait=np.float64,
    exit=np.intp,
    choice=np.intp,  # its first move
    moves=np.float64,  # until the episode ends
    value=np.float64,
)

Course = tuple[float, float, int]  # a plan's reward, wait and exit


class Graph(NamedTuple):
    """A part is a set of states that can all reach each other. The end is one more state, after the last."""

    discount: float
    origins: Array  # by choice
    targets: Array
    rewards: Array
    is_exit: Array  # whether it leaves its part
    plans: Array  # by state


@inline
def course_of_state(graph: Graph, state: int) -> Course:
    plan = graph.plans[state]
    return plan.reward, plan.wait, plan.exit


@inline
def course_of_choice(graph: Graph, choice: int) -> Course:
    """The choice, and then the plan of the state that it leads to."""
    if graph.is_exit[choice]:
        return 0.0, 0.0, choice
    plan = graph.plans[graph.targets[choice]]
    return graph.rewards[choice], plan.wait + 1, plan.exit


@inline
def lead(graph: Graph, one: Course, other: Course) -> tuple[float, float]:
    """How much more `one` is worth, seen from the first move whose rewards differ; and that move's number."""
    total, size, weight, shared = 0.0, 0.0, 1.0, 0.0
    while one != other and weight:
        reward, moves = _stretch(graph, one)
        other_reward, other_moves = _stretch(graph, other)
        moves = min(moves, other_moves)
        if reward != other_reward:
            term = weight * (reward - other_reward) * annuity(graph.discount, moves)
            total, size = total + term, size + abs(term)
        if moves == math.inf:
            break
        if size:
            weight *= graph.discount**moves
        else:
            shared += moves
        one, other = _after(graph, one, moves), _after(graph, other, moves)
    return (0.0 if abs(total) < TIE * size else total), shared


@inline
def annuity(discount: float, moves: float) -> float:
    """The worth of a reward of 1 at each of so many moves, which may be infinitely many."""
    if moves == 1 or discount == 1:
        return moves
    return math.expm1(moves * math.log(discount)) / (discount - 1) if discount else 1.0


@inline
def _stretch(graph: Graph, course: Course) -> tuple[float, float]:
    """The next reward, and for how many moves it comes."""
    reward, wait, choice = course
    return (reward, wait) if wait else (graph.rewards[choice], 1.0)


@inline
def _after(graph: Graph, course: Course, moves: float) -> Course:
    reward, wait, choice = course
    return (reward, wait - moves, choice) if wait else course_of_state(graph, graph.targets[choice])
