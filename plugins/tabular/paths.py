"""Solves one player's world without chance as a shortest-path problem, however long its paths are.

It takes worlds in which all moves of a cycle pay the same, as on any map. Their parts are solved from the
end backwards, each by Bellman and Ford's method from its exits.
"""

import math
from typing import NamedTuple

import numpy as np

from framework import stop_if_asked
from framework.compiled import Array, compiled, inline

from .model import Model
from .plans import NEVER, PLAN, Graph, annuity, course_of_choice, course_of_state, lead

SLICE = 2**14  # states


class Groups(NamedTuple):
    """Numbers grouped by a key: those of key k are `items[firsts[k] : firsts[k + 1]]`."""

    items: Array
    firsts: Array


class Search(NamedTuple):
    parts: Array  # by state
    members: Groups  # states by part
    leaving: Groups  # choices by origin
    arriving: Groups  # choices by target
    pending: Array  # by part: its exits into parts that are not solved yet
    heights: Array  # by part: the most exits that lie between it and the end
    ready: Array  # a stack of parts
    queue: Array  # a ring of the states whose plans have improved
    is_queued: Array


class Paths(NamedTuple):
    graph: Graph  # with the best plans
    heights: Array  # by state; no choice leads to a higher one, and only one within a part to an equal one

    @property
    def plans(self) -> Array:
        return self.graph.plans[:-1]


def best_paths(model: Model) -> Paths | None:
    """None for a world of another kind."""
    links, states = model.links[model.links["choice"] > 0], len(model.states)
    if model.env.players > 1 or (links["probability"] != 1).any():
        return None
    origins, rewards = np.ascontiguousarray(model.origins), model.rewards[1:, 0].copy()
    targets = np.full(len(origins), states)
    targets[links["choice"] - 1] = links["target"]
    parts = strong_parts(origins, targets, states + 1)
    is_exit = parts[origins] != parts[targets]
    inner = np.flatnonzero(~is_exit)
    cycle_rewards = np.zeros(parts.max() + 1)
    cycle_rewards[parts[origins[inner]]] = rewards[inner]
    if (cycle_rewards[parts[origins[inner]]] != rewards[inner]).any():
        return None

    graph = Graph(float(model.env.discount), origins, targets, rewards, is_exit, np.zeros(states + 1, PLAN))
    graph.plans[["wait", "exit", "choice"]] = math.inf, NEVER, NEVER
    search = _new_search(graph, parts)
    waiting = int(np.count_nonzero(search.pending == 0))
    while waiting := _solve_some(graph, search, waiting):
        stop_if_asked()
    if not np.isfinite(graph.plans["value"]).all():
        raise model.endless("are infinite")
    return Paths(graph, search.heights[parts[:-1]])


def strong_parts(origins: Array, targets: Array, states: int) -> Array:
    """A label for each state, which it shares with those that it can reach and be reached from."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    edges = coo_array((np.ones(len(origins), bool), (origins, targets)), shape=(states, states))
    return connected_components(edges, connection="strong")[1].astype(np.intp)


def grouped(keys: Array, count: int) -> Groups:
    """The places in `keys`, by their key, which lies below `count`."""
    return Groups(np.argsort(keys, kind="stable"), np.bincount(keys + 1, minlength=count + 1).cumsum())


def _new_search(graph: Graph, parts: Array) -> Search:
    states, count = len(parts), parts.max() + 1
    pending = np.bincount(parts[graph.origins[graph.is_exit]], minlength=count)
    return Search(
        parts,
        members=grouped(parts, count),
        leaving=grouped(graph.origins, states),
        arriving=grouped(graph.targets, states),
        pending=pending,
        heights=np.zeros(count, np.intp),
        ready=np.resize(np.flatnonzero(pending == 0), count),
        queue=np.zeros(states + 1, np.intp),
        is_queued=np.zeros(states, np.bool_),
    )


@compiled
def _solve_some(graph: Graph, search: Search, waiting: int) -> int:
    """Solves parts from the stack of `waiting` ready ones. Returns the stack's new height."""
    solved = 0
    while waiting and solved < SLICE:
        waiting -= 1
        part = search.ready[waiting]
        _solve(graph, search, part)
        for state in search.members.items[_span(search.members, part)]:
            solved += 1
            for choice in search.arriving.items[_span(search.arriving, state)]:
                if graph.is_exit[choice]:
                    earlier = search.parts[graph.origins[choice]]
                    search.heights[earlier] = max(search.heights[earlier], search.heights[part] + 1)
                    search.pending[earlier] -= 1
                    if not search.pending[earlier]:
                        search.ready[waiting] = earlier
                        waiting += 1
    return waiting


@inline
def _solve(graph: Graph, search: Search, part: int) -> None:
    head = tail = 0
    for state in search.members.items[_span(search.members, part)]:
        for choice in search.leaving.items[_span(search.leaving, state)]:
            if not graph.is_exit[choice]:
                _loop(graph, choice)
                break
        for choice in search.leaving.items[_span(search.leaving, state)]:
            if graph.is_exit[choice]:
                tail = _offer(graph, search, choice, tail)
    while head != tail:
        state, head = search.queue[head], (head + 1) % len(search.queue)
        search.is_queued[state] = False
        for choice in search.arriving.items[_span(search.arriving, state)]:
            if not graph.is_exit[choice]:
                tail = _offer(graph, search, choice, tail)


@inline
def _loop(graph: Graph, choice: int) -> None:
    """Gives the choice's state the plan to stay in its part for ever."""
    plan = graph.plans[graph.origins[choice]]
    plan.choice, plan.reward, plan.moves = choice, graph.rewards[choice], math.inf
    plan.value = plan.reward * annuity(graph.discount, math.inf) if plan.reward else 0.0


@inline
def _offer(graph: Graph, search: Search, choice: int, tail: int) -> int:
    """Takes the choice if it is better, or as good and quicker. Returns the queue's new tail."""
    state, following = graph.origins[choice], graph.plans[graph.targets[choice]]
    plan, course = graph.plans[state], course_of_choice(graph, choice)
    if plan.choice != NEVER:
        gain = lead(graph, course, course_of_state(graph, state))[0]
        if not (gain > 0 or (gain == 0 and following.moves + 1 < plan.moves)):
            return tail
    plan.reward, plan.wait, plan.exit = course
    plan.choice, plan.moves = choice, following.moves + 1
    plan.value = graph.rewards[choice] + graph.discount * following.value
    if search.is_queued[state]:
        return tail
    search.queue[tail], search.is_queued[state] = state, True
    return (tail + 1) % len(search.queue)


@inline
def _span(groups: Groups, key: int) -> slice:
    return slice(groups.firsts[key], groups.firsts[key + 1])
