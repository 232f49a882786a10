"""What the checked mode holds each kind of part to. A check stands in for the hook of its name."""

import math
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

import numpy as np

from framework import UsageError
from framework.compiled import (
    Array,
    MethodError,
    Record,
    inline,
    is_allowed,
    is_built_in,
    require,
    signed,
    with_checks,
)

from .tree import NONE, ROOT, Tree, children, is_proven
from .walk import Walk

ON_TRIAL = ContextVar("on_trial", default=False)  # a forest that is built meanwhile runs in the checked mode


class SelectionChecks:
    @inline
    def choose(self: Any, rules: Record, tree: Tree, walk: Walk, node: Record, depth: int) -> int:
        _check_block(tree, node)
        child = self.unchecked_choose(rules, tree, walk, node, depth)
        _check_choice(rules, tree, walk, node, signed(child), depth == 0, self.expands)
        return child

    @inline
    def best(self: Any, tree: Tree, node: Record) -> int:
        child = self.unchecked_best(tree, node)
        if child != NONE:
            _check_child(node, signed(child))
        return child

    @inline
    def score(self: Any, tree: Tree, parent: Record, child: Record) -> float:
        return self.unchecked_score(tree, parent, child)


class RootChecks:
    @inline
    def choose(self: Any, rules: Record, tree: Tree, walk: Walk) -> int:
        root = tree.nodes[ROOT]
        self.least_visits[0] = self.least_visits[0] + 1 if tree.header.root_is_evaluated else root.visits - 1
        require(root.visits >= self.least_visits[0], "finds that the root's visits have been lowered", 0)
        child = self.unchecked_choose(rules, tree, walk)
        if child != self.by_selection:
            _check_choice(rules, tree, walk, root, signed(child), True, self.expands)
        return child

    @inline
    def merit(self: Any, tree: Tree, child: Record) -> float:
        return self.unchecked_merit(tree, child)

    @inline
    def recommend(self: Any, tree: Tree) -> int:
        """Beside proven moves the solver can do without a favourite, or with an unvisited one."""
        root, has_proof = tree.nodes[ROOT], False
        for index in children(root):
            has_proof |= is_proven(tree.nodes[index])
        child = self.unchecked_recommend(tree)
        if child != NONE or not has_proof:
            _check_child(root, signed(child))
            require(has_proof or tree.nodes[child].visits > 0, "gives a move that has no visit", 0)
        return child

    @inline
    def write_policy(self: Any, tree: Tree, chosen: int, policy: Array) -> None:
        root, blank, written = tree.nodes[ROOT], policy[0], 0
        self.unchecked_write_policy(tree, chosen, policy)
        for share in policy:
            written += share != blank
        for place in range(root.slots):
            action = tree.nodes[root.first + place].label
            require(0 <= policy[action] <= 1, "gives the legal move {number} no share from 0 to 1", action)
        require(written == root.slots, "gives a share to a move that is not legal", 0)


class PlayoutChecks:
    @inline
    def pick(self: Any, rules: Record, walk: Walk, player: int, moves: Array) -> int:
        action = self.unchecked_pick(rules, walk, player, moves)
        is_legal = is_allowed(rules, walk.state, action)
        require(is_legal, "gives the illegal move {number}. Give an entry of `moves`, not its place", action)
        return action

    @inline
    def play_out(self: Any, rules: Record, walk: Walk) -> None:
        self.unchecked_play_out(rules, walk)
        _check_rewards(walk)


class BackupChecks:
    @inline
    def revise(self: Any, tree: Tree, level: int, move: Record, value: float) -> None:
        self.unchecked_revise(tree, level, move, value)
        require(math.isfinite(move.total), "leaves a total that is infinite", 0)

    @inline
    def combine(self: Any, tree: Tree, node: Record) -> float:
        value = self.unchecked_combine(tree, node)
        require(math.isfinite(value), "gives a value that is infinite", 0)
        return value


class EvaluationChecks:
    @inline
    def evaluate(self: Any, rules: Record, walk: Walk, number: int, playout: Any) -> None:
        self.unchecked_evaluate(rules, walk, number, playout)
        _check_rewards(walk)


CHECKS = {"selection": SelectionChecks, "root": RootChecks, "playout": PlayoutChecks, "backup": BackupChecks}


def checked_parts(stacked: Any, evaluation: Any, size: int, **facts: int) -> tuple[Any, Any]:
    """The parts of `size` trees and their evaluation, with their checks. They share all their arrays.

    The `facts` are `by_selection`, and whether any part `expands` a leaf.
    """
    values = {name: np.full(size, fact) for name, fact in facts.items()}
    values["least_visits"] = np.zeros((size, 1), np.int64)
    checked = {kind: with_checks(getattr(stacked, kind), checks, **values) for kind, checks in CHECKS.items()}
    return stacked._replace(**checked), with_checks(evaluation, EvaluationChecks)


def outside_parts(parts: Mapping[str, Any]) -> list[Any]:
    return [part for part in parts.values() if not is_built_in(type(part))]


def with_suspects(error: Exception, parts: Mapping[str, Any]) -> Exception:
    """An error of the loop, as its user is to see it."""
    suspects = outside_parts(parts)
    names = " and ".join(part.name for part in suspects)
    if isinstance(error, MethodError):
        if owner := next((part for part in suspects if type(part).__name__ == error.owner), None):
            return error if owner.name == error.owner else UsageError(f"{owner.name}: {error}")
        hint = "Look at what a hook gives, or writes to the tree or the walk"
        return UsageError(f"The search fails with {names}. {hint}. {error}") if suspects else error
    if not suspects:
        return error
    return UsageError(
        f"The search fails with {names}: {type(error).__name__}: {error}. "
        "To find the line, run with checked=true, or call env.check_every_call()."
    )


@inline
def _check_choice(
    rules: Record, tree: Tree, walk: Walk, node: Record, child: int, is_root: bool, expands: bool
) -> None:
    """A search may stop at the root once, so that a part can expand it."""
    if child == NONE:
        may_stop = not is_root or (not tree.header.root_is_evaluated and (expands or node.tried > 0))
        require(may_stop, "chooses no move at the root. Give a child, as from `untried_child`", 0)
    else:
        _check_child(node, child)
        action = tree.nodes[child].label
        require(is_allowed(rules, walk.state, action), "gives a child with the illegal move {number}", action)


@inline
def _check_child(node: Record, child: int) -> None:
    is_child = signed(node.first) <= child < signed(node.first + node.tried)
    require(is_child, "gives {number}, which is no child of the node. Give one of `children(node)`", child)


@inline
def _check_block(tree: Tree, node: Record) -> None:
    """Vector code reads the block, and checks no index."""
    is_sound = node.tried <= node.slots and signed(node.first) + signed(node.slots) < len(tree.nodes)
    require(is_sound, "finds a node whose `first`, `slots` or `tried` has been overwritten", 0)


@inline
def _check_rewards(walk: Walk) -> None:
    for player in range(len(walk.rewards)):
        is_finite = math.isfinite(walk.rewards[player] + walk.banked[player])
        require(is_finite, "gives player {number} a reward that is not finite", player)
