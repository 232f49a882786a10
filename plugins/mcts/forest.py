"""Searches side by side, with the parts compiled into their loop. A single search is a forest of one tree."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from framework import Environment, stop_if_asked
from framework.compiled import Array, Batch, Record, call, compiled, layout, machine_code

from .checks import ON_TRIAL, checked_parts, outside_parts, with_suspects
from .loop import OUTCOME, advance
from .part import Part, Room, check_records, compile_part, gathered, node_fields, together
from .root import BY_SELECTION
from .stacks import stack
from .tree import new_tree
from .walk import new_walk, prepare


class Forest:
    def __init__(self, env: Environment, parts: Mapping[str, Part], room: Room, nodes: float) -> None:
        """Each tree gets that many `nodes`, as far as they fit into `room.bytes` beside its parts."""
        self.env, size, scale = env, room.trees, room.scale
        built = {
            kind: compile_part(part, env, room._replace(bytes=room.bytes / 2)) for kind, part in parts.items()
        }
        check_records(parts, built)
        self._evaluation: Any = parts["evaluation"]
        self.evaluation = built.pop("evaluation")
        node = layout(**node_fields(parts))
        left = room.bytes - sum(getattr(value, "nbytes", 0) for own in built.values() for value in own)
        capacity = int(min(nodes, left / (node.itemsize + 2 * np.dtype(scale.precision).itemsize)))
        for_root = 1 + env.actions  # its moves always fit, also beside those that it inherits
        has_priors = any(part.gives_priors for part in parts.values())
        self.trees = stack(
            new_tree(env, node, max(capacity + for_root, 3 * for_root), scale, has_priors), size
        )
        self.walks, self.parts = stack(new_walk(env), size), stack(together(parts, built), size)
        self.outcomes, self.policies = np.zeros(size, OUTCOME), np.zeros((size, env.actions))
        holders = self.parts._asdict() | {"evaluation": self.evaluation}
        self.tables = [  # of the parts, each with the values at which a search starts
            (np.asarray(getattr(holders[kind], name)), start)
            for kind, part in parts.items()
            for name, start in gathered(part, "tables", env).items()
        ]
        self._sizes = self.trees.header["size"]
        self._machine_code: dict[Any, Any] = {}
        self._has_outside_parts = bool(outside_parts(parts))
        self._parts, self._is_on_trial = parts, ON_TRIAL.get()

    def clear(self) -> None:
        """Makes every tree start afresh."""
        self._sizes.fill(0)
        for table, start in self.tables:
            table[...] = start

    def copy_tables(self, other: "Forest") -> None:
        for (table, _), (source, _) in zip(self.tables, other.tables, strict=True):
            table[...] = source

    def forget(self) -> None:
        """Call it whenever the network has changed."""
        self._evaluation.forget(self.evaluation)

    def search(self, batch: Batch, slots: Array, seeds: Array, iterations: int) -> tuple[Array, Array]:
        """Searches these slots of the batch. The OUTCOME and policy of each last until the next call."""
        self.plant(batch, slots, seeds, iterations)
        self.grow(count := len(slots), iterations)
        return self.outcomes[:count], self.policies[:count]

    def plant(self, batch: Batch, slots: Array, seeds: Array, iterations: int) -> None:
        """Gives each of these slots of the batch a fresh tree, which is to `grow` to that many iterations."""
        count, moves, streams = len(slots), self.walks.at["root_moves"], self.walks.rng["state"]
        moves[:count], streams[:count] = batch.moves[slots], seeds
        prepare(self.walks, self.env, moves, streams)
        with self.env.rules as rules:
            _copy_roots(rules, self.walks.root, batch.states, slots)
        self.clear()
        self.trees.header["budget"] = iterations

    def grow(
        self, count: int, iterations: int, is_late: Callable[[], bool] = lambda: False
    ) -> tuple[int, bool]:
        """Searches on in the first `count` trees. Returns the first's iterations, and if it is proven.

        `is_late` is asked after each batch, since a run of cached evaluations says nothing of the time that
        the next iterations take. Once it is true, the iterations under way are the last.
        """
        arrays = self.arrays()
        while True:
            with self.env.rules as rules:
                waiting, made, is_proven = self.run(advance, rules, *arrays, count, iterations)
            if not waiting:
                if self._has_outside_parts and not np.isfinite(self.outcomes["value"][:count]).all():
                    raise with_suspects(ValueError("a move's value is not finite"), self._parts)
                return made, is_proven
            stop_if_asked()
            self._evaluation.serve(self.evaluation, waiting)
            if is_late():
                iterations = min(iterations, made + 1)

    def arrays(self) -> tuple[Any, ...]:
        """What the loop takes after the rules."""
        parts = self._checked_parts if self._is_checked() else (self.parts, self.evaluation)
        return self.trees, self.walks, *parts, self.outcomes, self.policies

    def run(self, function: Any, *arguments: Any) -> Any:
        """Calls a compiled function, whose arguments keep their types. Looking at them takes microseconds."""
        key = function, self._is_checked()
        try:
            if key not in self._machine_code:
                self._machine_code[key] = machine_code(function, arguments, key[1])
            return self._machine_code[key](*arguments)
        except Exception as error:
            raise with_suspects(error, self._parts) from None

    def _is_checked(self) -> bool:
        return self._is_on_trial or self.env.checks_every_call

    @cached_property
    def _checked_parts(self) -> tuple[Any, Any]:
        expands = any(type(part).expand is not Part.expand for part in self._parts.values())
        size = len(self.outcomes)
        return checked_parts(self.parts, self.evaluation, size, expands=expands, by_selection=BY_SELECTION)


@compiled
def _copy_roots(rules: Record, roots: Array, states: Array, slots: Array) -> None:
    for index in range(len(slots)):
        call.copy(rules, roots[index], states[slots[index]])
