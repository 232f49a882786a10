"""GRAVE's tree policy (Cazenave 2015): a move's mean is blended with its all-moves-as-first (AMAF) mean.

That is the mean of the iterations in which the same player made the move at any later time. Only well-visited
nodes have a table of them, and the others read their nearest ancestor's. The blends stand in `tree.means`,
so that selection is UCB1's own. The more legal moves K a node has, the less it explores, and the longer it
trusts the AMAF means.

A table holds returns from the root on, so that it serves nodes at any depth.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from framework import Environment
from framework.compiled import Array, Record, below, call, inline, layout, new_record, signed, unsigned

from .scale import Scale
from .solver import is_proven
from .tree import NONE, ROOT, Tree, add_move, drop_tried, node_at, ucb_child, width
from .walk import Walk, earned, is_open, play_out

URGENCY = 0.7  # an untried move's share of the bonus that one visit leaves
MOST_EXPLORATION = 0.5  # a share; that of the default constant is the default of plain UCT
HALF_LIFE = 2**20  # visits; single precision could not count on for ever

SETTINGS = layout(
    reference=np.int64,  # the visits that earn a node its own table
    bias=np.float32,
    heuristic_share=np.float64,
    is_won_or_lost=np.bool_,
    table=np.int64,  # the one in use on the way down
    stamp=np.int64,  # of this iteration
)


class Amaf(NamedTuple):
    """What GRAVE keeps beside a tree. An entry of a table is `player * actions + action`."""

    settings: Record
    path: Array
    stamps: Array  # by entry: the last iteration that played it
    entries: Array  # those of this iteration, each once
    owners: Array  # their players
    returns: Array  # by player


def new_amaf(env: Environment, path: Array, scale: Scale, **settings: float) -> Amaf:
    size = env.players * env.actions
    entries, owners = np.zeros((2, size + 1), np.uint32)
    stamps, returns = np.zeros(size, np.int64), np.zeros(env.players, scale.precision)
    record = new_record(SETTINGS, is_won_or_lost=env.win_lose_draw, **settings)
    return Amaf(record, path, stamps, entries, owners, returns)


@inline
def open_tables(tree: Tree, amaf: Amaf) -> None:
    """Each move gets its chance: it starts with a win, or without a mean where there are no wins."""
    tree.header.tables, tree.notes[ROOT].table = 1, 0
    tree.header.credited = tree.header.credits = 0
    for entry in range(tree.tables.shape[1]):
        tree.tables[0, entry].total = tree.tables[0, entry].count = amaf.settings.is_won_or_lost


@inline
def grave_child(rules: Record, tree: Tree, walk: Walk, amaf: Amaf, node: Record, depth: int) -> int:
    """The child of highest blend + c * sqrt(2 ln N / n) / K. An untried move has only its AMAF mean."""
    note = _enter(tree, amaf, node_at(amaf.path, depth))
    best, best_score, bonus = NONE, -math.inf, 0.0
    step = amaf.path[unsigned(depth)]
    if node.tried:
        exploration = tree.header.exploration * _exploration_share(rules, tree, amaf, note)
        # AMAF means drift slowly, so a node with many visits looks through them all only now and then.
        if node.visits & (0 if node.visits < 16 else 3 if node.visits < 256 else 15):
            child = ucb_child(tree, node, exploration)
            if not is_proven(tree.nodes[unsigned(child)]):
                return child
        bonus = exploration * width(node.visits)
        for child in range(signed(node.first), signed(node.first + node.tried)):
            score = _blend(rules, tree, amaf, note, step, child) + bonus * tree.spreads[unsigned(child)]
            if score > best_score:
                best, best_score = child, score
        if node.is_complete and node.tried == node.slots:
            return best
    count = call.legal(rules, walk.state, node.mover, walk.listed)
    note.share = 1 / count
    untried = drop_tried(tree, node, walk.listed, count) if node.tried else count
    action, mean = _best_listed(rules, tree, walk, amaf, untried)
    # Off the board, an action's id may mean another thing in each state, and its AMAF mean mislead for ever.
    is_overdue = untried > 0 and not amaf.settings.is_won_or_lost and node.tried**2 <= node.visits
    if (mean - step.earned) * step.scale + URGENCY * bonus <= best_score and not is_overdue:
        return best
    added = add_move(tree, node, action, count)
    return best if added == NONE else added


@inline
def evaluate(rules: Record, walk: Walk, amaf: Amaf) -> None:
    """A playout, mixed with the leaf's heuristic in a game that is won, lost or drawn."""
    share = amaf.settings.heuristic_share if is_open(walk) else 0.0
    guess = walk.at.weight * call.heuristic(rules, walk.state, 0) if share else 0.0
    play_out(rules, walk)
    if share:
        value = share * guess + (1 - share) * earned(walk, 0)
        walk.banked[0], walk.banked[1], walk.rewards[0], walk.rewards[1] = value, -value, 0.0, 0.0


@inline
def blend_path(rules: Record, tree: Tree, amaf: Amaf, depth: int) -> None:
    """Follows the back-up, which has put plain means on the path.

    A node that is due gets a table, which starts from its ancestor's as if the node had filled it so far.
    """
    settings, header = amaf.settings, tree.header
    for level in range(depth):
        node, step = unsigned(node_at(amaf.path, level)), amaf.path[level]
        is_due = tree.notes[node].table == NONE and tree.nodes[node].visits >= settings.reference
        if is_due and header.tables < len(tree.tables):
            _shrink(tree.tables[header.tables], tree.tables[settings.table], settings.reference / 2)
            tree.notes[node].table = header.tables
            header.tables += 1
        _blend(rules, tree, amaf, _enter(tree, amaf, node), step, step.node)


@inline
def credit_moves(rules: Record, tree: Tree, walk: Walk, amaf: Amaf, depth: int) -> None:
    """Enters the iteration in each table on its path, for all the moves from there on."""
    path, count = amaf.path, 0
    amaf.settings.stamp += 1
    for player in range(rules.players):
        amaf.returns[player] = earned(walk, player)
    for index in range(walk.at.recorded):
        count = _note(rules, amaf, count, walk.movers[index], walk.played[index])
    for level in range(depth - 1, -1, -1):
        step, node = path[unsigned(level)], unsigned(node_at(path, level))
        count = _note(rules, amaf, count, step.player, tree.nodes[unsigned(step.node)].label)
        if tree.notes[node].table != NONE:
            table = tree.tables[unsigned(tree.notes[node].table)]
            for index in range(count):
                seen = table[amaf.entries[index]]
                seen.total += amaf.returns[amaf.owners[index]]
                seen.count += np.float32(1)
            if tree.nodes[node].visits % HALF_LIFE == HALF_LIFE - 1:
                _shrink(table, table, HALF_LIFE)
    tree.header.credited += 1
    tree.header.credits += count


@inline
def _exploration_share(rules: Record, tree: Tree, amaf: Amaf, note: Record) -> Any:
    """1 / K, as suits a board game, where an iteration tells of most moves.

    Elsewhere it may tell of few, and on a bandit of one. An AMAF mean that has m times as many
    samples is sqrt(m) times as sure, and exploration is divided by that.
    """
    if amaf.settings.is_won_or_lost:
        return note.share
    moves = tree.header.credits / (rules.players * tree.header.credited)
    return np.float32(min(1 / math.sqrt(moves), MOST_EXPLORATION))


@inline
def _enter(tree: Tree, amaf: Amaf, node: int) -> Record:
    """The node's note. Its table, if it has one, serves from here down."""
    note = tree.notes[unsigned(node)]
    if note.table != NONE:
        amaf.settings.table = note.table
    return note


@inline
def _tally(rules: Record, tree: Tree, amaf: Amaf, player: int, action: int) -> Record:
    return tree.tables[unsigned(amaf.settings.table), unsigned(player * rules.actions + action)]


@inline
def _blend(rules: Record, tree: Tree, amaf: Amaf, parent: Record, step: Record, child: int) -> float:
    """With n visits and m in the table, the AMAF mean has the weight m / (m + n + bias * m * n / K)."""
    move, rounded = tree.nodes[unsigned(child)], tree.means.dtype.type
    if not is_proven(move):
        seen = _tally(rules, tree, amaf, step.player, move.label)
        from_here = (seen.total - seen.count * rounded(step.earned)) * rounded(step.scale)
        trust = np.float32(1) + amaf.settings.bias * parent.share * seen.count
        total, count = trust * rounded(move.total) + from_here, trust * rounded(move.visits) + seen.count
        tree.means[unsigned(child)] = total / count
    return tree.means[unsigned(child)]


@inline
def _best_listed(rules: Record, tree: Tree, walk: Walk, amaf: Amaf, count: int) -> tuple[int, float]:
    """The move of highest AMAF mean, and that mean. The scan starts anywhere, so that ties fall by chance."""
    start, best, best_mean = below(walk.rng, count), signed(walk.listed[0]), np.float32(-math.inf)
    for index in range(start, start + count):
        action = signed(walk.listed[unsigned(index if index < count else index - count)])
        seen = _tally(rules, tree, amaf, walk.at.mover, action)
        if not seen.count:
            return action, math.inf
        if seen.total / seen.count > best_mean:
            best, best_mean = action, seen.total / seen.count
    return best, float(best_mean)


@inline
def _note(rules: Record, amaf: Amaf, count: int, player: int, action: int) -> int:
    """Lists a move unless it is listed already. Returns the new length of the list."""
    entry = unsigned(player * rules.actions + action)
    amaf.entries[unsigned(count)], amaf.owners[unsigned(count)] = entry, player
    is_new = amaf.stamps[entry] != amaf.settings.stamp
    amaf.stamps[entry] = amaf.settings.stamp
    return count + is_new


@inline
def _shrink(target: Array, source: Array, most: float) -> None:
    """Copies the means, each with a count of at most `most`."""
    for entry in range(len(source)):
        share = min(np.float32(1), np.float32(most) / source[entry].count)
        target[entry].total, target[entry].count = share * source[entry].total, share * source[entry].count
