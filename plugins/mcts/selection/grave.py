"""GRAVE (Cazenave 2015): a move's mean is blended with its all-moves-as-first (AMAF) mean.

That is the mean of the iterations in which the same player made the move at any later time. Only well-visited
nodes have a table of them, and the others read their nearest ancestor's. A table holds returns from the root
on, so that it serves at any depth, and its entry for a move is `player * actions + action`.

The blends stand in `tree.means`, so that selection is UCB1's own. The more legal moves K a node has, the less
it explores, and the longer it trusts the AMAF means.
"""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from framework import Environment, Options
from framework.compiled import Array, Record, below, call, inline, layout, new_record, signed, unsigned

from ..argmax import highest
from ..part import Part, Room
from ..tree import (
    NONE,
    ROOT,
    Tree,
    add_all_children,
    add_move,
    children,
    drop_tried,
    is_proven,
    untried_child,
)
from ..walk import Walk, earned
from .ucb1 import Ucb1, width

URGENCY = 0.7  # an untried move's share of the bonus that one visit leaves
MOST_EXPLORATION = 0.5  # a share; that of the default constant is the default of plain UCT
GUIDED_EXPLORATION = 1 / 8  # a share, where priors say which moves to try
HALF_LIFE = 2**20  # visits; single precision could not count on for ever

PROGRESS = layout(
    table=np.int64,  # the one in use on the way down
    tables=np.int64,  # in use
    stamp=np.int64,  # of this iteration
)
CREDITS = layout(iterations=np.int64, moves=np.int64)  # in the tables so far; a repeated move counts once


class GraveRuleOptions(Options):
    reference: int = Field(100, ge=1, le=10**15)  # the visits that earn a node its own table
    bias: float = Field(0.3, ge=0, le=1e6)  # the AMAF means count for at most K / bias visits
    # These two count only where a part gives priors.
    prior_weight: float = Field(0.2, ge=0, le=1e6)  # what a logit of 1 adds to an untried move's value
    expand_after: int = Field(3, ge=0, le=10**15)  # the visits that a node has before it gets its moves


class GraveRule(Ucb1):
    """The highest blend + c * sqrt(2 ln N / n) / K. An untried move has only its AMAF mean."""

    options: GraveRuleOptions
    fields: ClassVar = {
        "table": np.int32,
        "share": np.float32,
    }  # a row of `amaf` plus 1, if it has one; 1 / K

    def beside(self, parts: Mapping[str, Part]) -> Part:
        if any(part.gives_priors for part in parts.values()):
            return GraveWithPriors(self.options)
        return self

    def tables(self, env: Environment) -> dict[str, Record]:
        return {"credits": new_record(CREDITS)}

    def workspace(self, env: Environment, room: Room) -> dict[str, Any]:
        size, tally = (
            env.players * env.actions,
            layout(total=room.scale.precision, count=room.scale.precision),
        )
        tables = math.ceil(min(room.iterations, room.bytes / (size * tally.itemsize)))
        return {
            "bias": np.float32(self.options.bias),
            "is_won_or_lost": env.win_lose_draw,
            "at": new_record(PROGRESS),
            "amaf": np.zeros((tables, size), tally),
            "stamps": np.zeros(size, np.int64),  # by entry: the last iteration that played it
            "entries": np.zeros(size + 1, np.uint32),  # those of this iteration, each once
            "owners": np.zeros(size + 1, np.uint32),  # their players
            "returns": np.zeros(env.players, room.scale.precision),
        }

    @inline
    def start(self: Any, rules: Record, tree: Tree, walk: Walk) -> None:
        """Each move gets its chance: it starts with a win, or without a mean where there are no wins."""
        self.at.tables = tree.nodes[ROOT].table = 1
        tree.nodes[ROOT].share = 1 / tree.nodes[ROOT].slots  # a root policy may never ask this rule
        for tally in self.amaf[0]:
            tally.total = tally.count = self.is_won_or_lost

    @inline
    def choose(self: Any, rules: Record, tree: Tree, walk: Walk, node: Record, depth: int) -> int:
        self.enter(
            tree.nodes[ROOT] if depth == 1 and not node.table else node
        )  # a root policy may skip the root
        step, best, best_score, bonus = tree.path[unsigned(depth)], NONE, -math.inf, 0.0
        if node.tried:
            exploration = tree.means.dtype.type(tree.scale.exploration) * self.exploration_share(rules, node)
            bonus = exploration * width(node.visits)
            # AMAF means drift slowly, so a node with many visits looks through them all only now and then.
            if node.visits & (0 if node.visits < 16 else 3 if node.visits < 256 else 15):
                child = highest(tree.means, tree.scores, bonus, node.first, node.tried)
                if not is_proven(tree.nodes[unsigned(child)]):
                    return child
            for child in children(node):
                score = self.blend(rules, tree, step, child) + bonus * tree.scores[unsigned(child)]
                if score > best_score:
                    best, best_score = child, score
            if node.is_complete and node.tried == node.slots:
                return best
        count = call.legal(rules, walk.state, node.mover, walk.listed)
        node.share = 1 / count
        untried = drop_tried(tree, node, walk.listed, count) if node.tried else count
        action, mean = self.best_listed(rules, walk, untried)
        # Off the board, an id may mean another thing in each state, and its AMAF mean mislead for ever.
        is_overdue = untried > 0 and not self.is_won_or_lost and node.tried**2 <= node.visits
        if (mean - step.earned) * step.scale + URGENCY * bonus <= best_score and not is_overdue:
            return best
        added = add_move(tree, node, action, count)
        return best if added == NONE else added

    @inline
    def learn(self: Any, rules: Record, tree: Tree, walk: Walk) -> None:
        self.learn_means(rules, tree, walk)

    @inline
    def learn_means(self: Any, rules: Record, tree: Tree, walk: Walk) -> None:
        """Blends the path's means. A node that is due gets a table, as if it had filled its ancestor's."""
        self.credit_moves(rules, tree, walk)
        for step in tree.path[: tree.header.depth]:
            node, at = tree.nodes[unsigned(step.parent)], self.at
            if not node.table and node.visits >= self.reference and at.tables < len(self.amaf):
                _shrink(self.amaf[at.tables], self.amaf[at.table], self.reference / 2)
                node.table = at.tables = at.tables + 1
            self.enter(node)
            self.blend(rules, tree, step, step.node)

    @inline
    def carry(self: Any, old: Any, rules: Record, old_tree: Tree, way: Walk, tree: Tree) -> None:
        """Brings the nodes' tables along, into at most half of the room, counted from the new root."""
        root, self.at.tables = tree.nodes[ROOT], 0
        root.share = 1 / root.slots
        for step in old_tree.path[: old_tree.header.depth][::-1]:  # the root needs one, if only an ancestor's
            root.table = root.table or old_tree.nodes[step.parent].table
        for node in tree.nodes[: tree.header.size]:
            if node.table and self.at.tables <= len(self.amaf) // 2:
                source, target = old.amaf[node.table - 1], self.amaf[self.at.tables]
                for player in range(rules.players):
                    before, scale = earned(way, player), 1 / way.at.weight
                    for entry in range(player * rules.actions, (player + 1) * rules.actions):
                        seen, copy = source[unsigned(entry)], target[unsigned(entry)]
                        copy.total, copy.count = (seen.total - seen.count * before) * scale, seen.count
                node.table = self.at.tables = self.at.tables + 1
            else:
                node.table = 0

    @inline
    def credit_moves(self: Any, rules: Record, tree: Tree, walk: Walk) -> None:
        """Enters the iteration in each table on its path, for all the moves from there on."""
        count = 0
        self.at.stamp += 1
        for player in range(rules.players):
            self.returns[player] = earned(walk, player)
        for index in range(walk.at.recorded):
            count = self.list_move(rules, count, walk.movers[index], walk.played[index])
        for level in range(tree.header.depth - 1, -1, -1):
            step = tree.path[unsigned(level)]
            node = tree.nodes[unsigned(step.parent)]
            count = self.list_move(rules, count, step.player, tree.nodes[unsigned(step.node)].label)
            if node.table:
                table = self.amaf[unsigned(node.table - 1)]
                for index in range(count):
                    seen = table[self.entries[index]]
                    seen.total += self.returns[self.owners[index]]
                    seen.count += np.float32(1)
                if node.visits % HALF_LIFE == 0:
                    _shrink(table, table, HALF_LIFE)
        self.credits.iterations += 1
        self.credits.moves += count

    @inline
    def exploration_share(self: Any, rules: Record, node: Record) -> Any:
        """1 / K, as suits a board game, where an iteration tells of most moves.

        Elsewhere it may tell of few, and on a bandit of one. An AMAF mean that has m times as many samples
        is sqrt(m) times as sure, and exploration is divided by that.
        """
        if self.is_won_or_lost:
            return node.share
        moves = self.credits.moves / (rules.players * self.credits.iterations)
        return np.float32(min(1 / math.sqrt(moves), MOST_EXPLORATION))

    @inline
    def enter(self: Any, node: Record) -> None:
        """The node's table, if it has one, serves from here down."""
        if node.table:
            self.at.table = node.table - 1

    @inline
    def blend(self: Any, rules: Record, tree: Tree, step: Record, child: int) -> float:
        """With n visits and m in the table, the AMAF mean has the weight m / (m + n + bias * m * n / K)."""
        move, rounded = tree.nodes[unsigned(child)], tree.means.dtype.type
        if not is_proven(move):
            seen = self.amaf[unsigned(self.at.table), unsigned(step.player * rules.actions + move.label)]
            from_here = (seen.total - seen.count * rounded(step.earned)) * rounded(step.scale)
            trust = np.float32(1) + self.bias * tree.nodes[unsigned(step.parent)].share * seen.count
            total, count = trust * rounded(move.total) + from_here, trust * rounded(move.visits) + seen.count
            tree.means[unsigned(child)] = total / count
        return tree.means[unsigned(child)]

    @inline
    def best_listed(self: Any, rules: Record, walk: Walk, count: int) -> tuple[int, float]:
        """The move of highest AMAF mean, and that mean. The scan starts anywhere, so ties fall by chance."""
        start, best, best_mean = below(walk.rng, count), signed(walk.listed[0]), np.float32(-math.inf)
        for index in range(start, start + count):
            action = signed(walk.listed[unsigned(index if index < count else index - count)])
            seen = self.amaf[unsigned(self.at.table), unsigned(walk.at.mover * rules.actions + action)]
            if not seen.count:
                return action, math.inf
            if seen.total / seen.count > best_mean:
                best, best_mean = action, seen.total / seen.count
        return best, float(best_mean)

    @inline
    def list_move(self: Any, rules: Record, count: int, player: int, action: int) -> int:
        """Lists a move unless it is listed already. Returns the new length of the list."""
        entry = unsigned(player * rules.actions + action)
        self.entries[unsigned(count)], self.owners[unsigned(count)] = entry, player
        is_new = self.stamps[entry] != self.at.stamp
        self.stamps[entry] = self.at.stamp
        return count + is_new


class GraveWithPriors(GraveRule):
    """Adds prior_weight * logit / sqrt(n + 1) to a move's score: progressive bias (Chaslot et al. 2008).

    Logits count from their mean. A node gets all its moves at once, when it has had `expand_after` visits.
    """

    adds_all_moves = True
    fields: ClassVar = {"logit": np.float32, "prior": np.float32}

    def workspace(self, env: Environment, room: Room) -> dict[str, Any]:
        return {"is_expanded": np.zeros(1, np.bool_)}  # the leaf, in this iteration

    @inline
    def choose(self: Any, rules: Record, tree: Tree, walk: Walk, node: Record, depth: int) -> int:
        self.enter(tree.nodes[ROOT] if depth == 1 and not node.table else node)
        if node.tried == 0:
            return NONE
        if node.tried < node.slots:  # a root policy has begun to add them
            return untried_child(rules, tree, walk, node)
        step, best, best_score = tree.path[unsigned(depth)], NONE, -math.inf
        rounded = tree.means.dtype.type
        exploration = rounded(GUIDED_EXPLORATION * tree.scale.exploration)
        bonus = exploration * self.exploration_share(rules, node) * width(node.visits + 1)
        weight = rounded(self.prior_weight * tree.scale.unit)
        for child in children(node):
            move = tree.nodes[unsigned(child)]
            doubt = (bonus + weight * move.logit) / np.sqrt(np.float32(move.visits + 1))
            entry = unsigned(step.player * rules.actions + move.label)
            is_seen = self.amaf[unsigned(self.at.table), entry].count > 0 or move.visits > 0
            score = doubt + (self.blend(rules, tree, step, child) if is_seen else rounded(tree.scale.high))
            if score > best_score:
                best, best_score = child, score
        return best

    @inline
    def expand(self: Any, rules: Record, tree: Tree, walk: Walk, leaf: Record) -> None:
        if leaf.tried == 0 and (leaf.visits >= self.expand_after or tree.header.depth == 0):
            add_all_children(rules, tree, walk, leaf)
            self.is_expanded[0] = leaf.tried > 0

    @inline
    def learn(self: Any, rules: Record, tree: Tree, walk: Walk) -> None:
        self.learn_means(rules, tree, walk)
        if self.is_expanded[0]:
            leaf, self.is_expanded[0] = tree.nodes[unsigned(tree.header.leaf)], False
            leaf.share = 1 / leaf.slots
            moves, top, total, odds = tree.nodes[leaf.first : leaf.first + leaf.slots], -math.inf, 0.0, 0.0
            for move in moves:
                top, total = max(top, walk.logits[move.label]), total + walk.logits[move.label]
            for move in moves:
                move.logit = walk.logits[move.label] - total / len(moves)
                move.prior = math.exp(walk.logits[move.label] - top)
                odds += move.prior
            for move in moves:
                move.prior /= odds


@inline
def _shrink(target: Array, source: Array, most: float) -> None:
    """Copies the means, each with a count of at most `most`."""
    for entry in range(len(source)):
        share = min(np.float32(1), np.float32(most) / source[entry].count)
        target[entry].total, target[entry].count = share * source[entry].total, share * source[entry].count
