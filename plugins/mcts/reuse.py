"""Carries the subtree of the position reached over to a player's next move.

Each thread keeps two trees for each player: that of its last move, and the one that it was grafted from.
So a decision can be repeated, and depends only on the same player's earlier moves in the same episode.
"""

import math
import threading
from collections.abc import Callable
from functools import reduce
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from framework import Decision, Environment, State
from framework.compiled import Array, Record, compiled, inline, signed, unsigned

from .scale import forget_extents
from .search import Search
from .tree import NONE, OPEN, ROOT, Tree, children, copy_node, open_root
from .walk import Walk, play, restart

INSTANT = 1e-9  # seconds, which buy the one iteration that any budget makes
# The most that `grave` reaches in the board games, counting the nodes that a tree inherits.
ITERATIONS_PER_SECOND, BYTES_PER_ITERATION = 1_500_000, 300


class Turn(NamedTuple):
    """A search, with the state that it last ran on and the move that it chose."""

    search: Search
    state: State | None = None
    action: int = NONE


class GameMemory:
    """The trees of one game at a time."""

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
        if turns is None or turns[0].search.rules is not env.rules:
            turns = Turn(new_search()), Turn(new_search())
            for turn in turns:
                _warm_up(turn.search)
        started = perf_counter()
        is_repeated = turns[1].state is not None and _is_same(env, turns[1].state, state)
        earlier, (search, _, _) = turns if is_repeated else turns[::-1]
        search.restart(state, seed)
        if (line := _line_to(earlier, state)) is not None:
            search.forest.copy_tables(earlier.search.forest)
            _carry_over(earlier.search, line, search)
        decision = search.run(iterations, seconds and max(seconds - (perf_counter() - started), INSTANT))
        self._turns[state.mover] = earlier, Turn(search, state, decision.action)
        return decision


class Memory(GameMemory, threading.local):
    """Each thread follows a game of its own."""


def games_that_fit(iterations: int | None, seconds: float | None, megabytes: float) -> int:
    """How many games can each keep a player's two trees, when a move has this budget."""
    made = min(iterations or math.inf, (seconds or math.inf) * ITERATIONS_PER_SECOND)
    return max(1, int(megabytes * 10**6 / (2 * made * BYTES_PER_ITERATION)))


def _warm_up(search: Search) -> None:
    """Compiles, or loads the cache, before any clock runs."""
    nowhere = np.empty(0, np.int64)
    with search.env.rules as rules:
        search.forest.run(_next_line, rules, search.tree, search.walk, NONE, nowhere, 0)
    _carry_over(search, nowhere, search)


def _carry_over(old: Search, line: Array, new: Search) -> None:
    with new.env.rules as rules:
        new.forest.run(_graft, rules, line, old.tree, old.walk, old.parts, new.tree, new.walk, new.parts)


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
            level = turn.search.forest.run(_next_line, rules, tree, walk, turn.action, line, level)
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
def _graft(
    rules: Record, line: Array, old: Tree, way: Walk, old_parts: Any, tree: Tree, walk: Walk, parts: Any
) -> None:
    """Copies the subtree at the line's end, level by level, into at most half of the room.

    `way` is the old tree's walk, which has just followed the line.
    """
    if len(line) == 0:
        return
    header, root, scanned = tree.header, tree.nodes[ROOT], 0
    old.header.depth, header.size = len(line) - 1, 1
    for level in range(old.header.depth):
        old.path[level].parent, old.path[level].node = line[level], line[level + 1]
    copy_node(old, line[-1], tree, ROOT)
    while scanned < header.size:
        node, first = tree.nodes[unsigned(scanned)], header.size  # it still points into the old tree
        kept = signed(node.tried) if first + node.tried <= (len(tree.nodes) - 1 - rules.actions) // 2 else 0
        for offset in range(kept):
            copy_node(old, node.first + offset, tree, first + offset)
        node.is_complete = node.is_complete and kept == node.slots
        node.first, node.slots, node.tried = first, kept, kept
        header.size, scanned = first + kept, scanned + 1
    forget_extents(tree.extents)
    for depth, player in np.ndindex(old.extents[len(line) - 1 :].shape):
        tree.extents[depth, player] = old.extents[depth + len(line) - 1, player]
    root.visits, root.proof = 0, OPEN
    for child in children(root):
        root.visits += tree.nodes[child].visits
    header.inherited = root.visits
    open_root(rules, tree, walk)
    parts.carry(old_parts, rules, old, way, tree)
