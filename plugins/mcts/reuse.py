"""Carries the subtree of the position reached over to a player's next move.

Each thread keeps two trees for each player: that of its last move, and the one that it was grafted from.
So a decision can be repeated, and depends only on the same player's earlier moves in the same episode.
"""

import threading
from collections.abc import Callable
from functools import reduce
from time import perf_counter
from typing import NamedTuple

import numpy as np

from framework import Decision, Environment, State
from framework.compiled import Array, Record, compiled, inline, signed, unsigned

from .scale import forget_extents
from .search import Search
from .solver import review
from .tree import NONE, ROOT, Tree, complete, copy_node
from .walk import Walk, earned, play, restart

INSTANT = 1e-9  # seconds, which buy the one iteration that any budget makes


class Turn(NamedTuple):
    """A search, with the state that it last ran on and the move that it chose."""

    search: Search
    state: State | None = None
    action: int = NONE


class Memory(threading.local):
    def __init__(self) -> None:
        self._turns: dict[int, tuple[Turn, Turn]] = {}  # by player: the earlier and the later

    def decide(
        self,
        new_search: Callable[[], Search],
        env: Environment,
        state: State,
        seed: int,
        iterations: int | None,
        seconds: float | None,
    ) -> Decision:
        turns = self._turns.pop(state.mover, None)  # a search that raises is not put back
        if turns is None or turns[0].search.env is not env:
            turns = Turn(new_search()), Turn(new_search())
            _warm_up(turns[0].search)
        started = perf_counter()
        is_repeated = turns[1].state is not None and _is_same(env, turns[1].state, state)
        earlier, (search, _, _) = turns if is_repeated else turns[::-1]
        search.restart(state, seed)
        if (line := _line_to(earlier, state)) is not None:
            with env.rules as rules:
                _graft(rules, earlier.search.tree, earlier.search.walk, line, search.tree, search.walk)
        decision = search.run(iterations, seconds and max(seconds - (perf_counter() - started), INSTANT))
        self._turns[state.mover] = earlier, Turn(search, state, decision.action)
        return decision


def _warm_up(search: Search) -> None:
    """Compiles, or loads the cache, before any clock runs."""
    nowhere = np.empty(0, np.int64)
    with search.env.rules as rules:
        _next_line(rules, search.tree, search.walk, NONE, nowhere, 0)
        _graft(rules, search.tree, search.walk, nowhere, search.tree, search.walk)


def _line_to(turn: Turn, state: State) -> Array | None:
    """The nodes that lead from the turn's root, by the move that it chose, to this state."""
    env, tree, walk = turn.search.env, turn.search.tree, turn.search.walk
    if turn.state is None or state.moves <= turn.state.moves:
        return None
    env.rules.store(state.position, walk.spare)
    line, level = np.zeros(1 + state.moves - turn.state.moves, np.int64), 1
    line[:2] = ROOT, tree.nodes[ROOT]["first"] - 1
    while True:
        with env.rules as rules:
            level = _next_line(rules, tree, walk, turn.action, line, level)
        if level == 0:
            return None
        if _is_same(env, reduce(env.step, tree.nodes["label"][line[1:]].tolist(), turn.state), state):
            return line


def _is_same(env: Environment, one: State, other: State) -> bool:
    """A state's seed is chained from move to move, so it tells episodes apart that reach one position."""
    if (one.seed, one.moves, one.mover) != (other.seed, other.moves, other.mover):
        return False
    if env.keyed and not env.rules.flat:
        return env.key(one.position, one.mover) == env.key(other.position, other.mover)
    try:
        return one.position is other.position or bool(one.position == other.position)
    except ValueError:  # the positions hold arrays
        return np.array_equal(one.position, other.position)


@compiled
def _next_line(rules: Record, tree: Tree, walk: Walk, action: int, line: Array, level: int) -> int:
    """Moves the line on, depth first from this level, until it ends in `walk.spare`. 0 if none is left."""
    while level > 0:
        line[level] += 1
        parent, node = tree.nodes[line[level - 1]], line[level]
        if node == parent.first + parent.tried:
            level -= 1
        elif level == 1 and tree.nodes[node].label != action:
            continue
        elif level < len(line) - 1:
            level += 1
            line[level] = signed(tree.nodes[node].first) - 1
        elif _may_end_in_spare(rules, tree, walk, line):
            break
    return level


@inline
def _may_end_in_spare(rules: Record, tree: Tree, walk: Walk, line: Array) -> bool:
    """By the bytes, so always for rules in Python."""
    restart(rules, walk)
    for level in range(1, len(line)):
        play(rules, walk, tree.nodes[line[level]].label)
    differences = 0
    for byte in range(len(walk.state)):
        differences |= walk.state[byte] ^ walk.spare[byte]
    return differences == 0


@compiled
def _graft(rules: Record, old: Tree, way: Walk, line: Array, tree: Tree, walk: Walk) -> None:
    """Copies the subtree at the line's end, level by level, into at most half of the room.

    `way` is the old tree's walk, which has just followed the line.
    """
    if len(line) == 0:
        return
    header, root = tree.header, tree.nodes[ROOT]
    copy_node(old, line[-1], tree, ROOT)
    for node in line:  # GRAVE's root needs a table, if only an ancestor's
        if len(old.tables) and old.notes[node].table != NONE:
            tree.notes[ROOT].table = old.notes[node].table
    header.size, header.tables, scanned = 1, 0, 0
    header.credited, header.credits = old.header.credited, old.header.credits
    _bring_extents(old.extents[len(line) - 1 :], tree.extents)
    while scanned < header.size:
        _bring_children(rules, old, tree, tree.nodes[unsigned(scanned)])
        if len(old.tables) and tree.notes[scanned].table != NONE:
            _bring_table(rules, old, way, tree, scanned)
        scanned += 1
    root.visits = 0
    for child in range(root.first, root.first + root.tried):
        root.visits += tree.nodes[child].visits
    header.inherited = root.visits
    restart(rules, walk)
    complete(rules, tree, walk, root)
    review(tree, root)


@inline
def _bring_children(rules: Record, old: Tree, tree: Tree, node: Record) -> None:
    """The node still points into the old tree. Without room it becomes a leaf."""
    first = tree.header.size
    kept = signed(node.tried) if first + node.tried <= (len(tree.nodes) - rules.actions) // 2 else 0
    for offset in range(kept):
        copy_node(old, node.first + offset, tree, first + offset)
    node.is_complete = node.is_complete and kept == node.slots
    node.first, node.slots, node.tried = first, kept, kept
    tree.header.size += kept


@inline
def _bring_extents(old: Array, extents: Array) -> None:
    forget_extents(extents)
    for depth, player in np.ndindex(old.shape):
        extents[depth, player] = old[depth, player]


@inline
def _bring_table(rules: Record, old: Tree, way: Walk, tree: Tree, index: int) -> None:
    """Its returns count from the old root, and must count from the new one."""
    source, row = old.tables[tree.notes[index].table], tree.header.tables
    tree.notes[index].table = row if row <= len(tree.tables) // 2 else NONE
    if tree.notes[index].table != NONE:
        for player in range(rules.players):
            before, scale = earned(way, player), 1 / way.at.weight
            for entry in range(player * rules.actions, (player + 1) * rules.actions):
                seen, copy = source[unsigned(entry)], tree.tables[unsigned(row), unsigned(entry)]
                copy.total, copy.count = (seen.total - seen.count * before) * scale, seen.count
        tree.header.tables += 1
