"""What all parts of the search share. The folders beside this file each add the hooks of one kind.

A part's hooks are methods that are compiled into the one loop. Inside them, `self` has the part's numeric
options, its tables and its workspace as attributes, and its other compiled methods.
"""

import inspect
from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

import framework
from framework import Environment, UsageError
from framework.compiled import Array, Record, inline, new_object

from .declarations import check_fields, check_names, given_by
from .scale import Scale
from .tree import NODE_FIELDS, Tree
from .trial import check_contract
from .walk import Walk

SHARED_HOOKS = ("start", "expand", "update", "learn", "carry")
MAX_RECORD_BYTES = 60_000


class Room(NamedTuple):
    """What a part is told of the search that it is built for."""

    trees: int  # that grow side by side
    iterations: float  # of each, at most; infinite under a clock
    bytes: float  # that the part may take for each
    scale: Scale  # the range of the returns if it is known, and the precision in which values are compared


class Part(framework.Part):
    fields: ClassVar[Mapping[str, DTypeLike]] = {}  # that it adds to every node; they start at 0
    gives_priors = False  # whether it writes `walk.logits` at each leaf
    is_scale_free = True  # whether it plays alike when all rewards are multiplied; `check_part` tests that
    # Hooks of which a subclass must write one, and hooks that this class would never call.
    needs_one_of: ClassVar[tuple[str, ...]] = ()
    ignores: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        """Compiles the hooks that have no default, and refuses those that would be passed over."""
        super().__init_subclass__()
        for hook in vars(cls).keys() & {*cls.needs_one_of}:
            setattr(
                cls,
                hook,
                vars(cls)[hook] if hasattr(vars(cls)[hook], "is_inline") else inline(vars(cls)[hook]),
            )
        for hook in vars(cls).keys() & {*cls.ignores}:
            base = cls.__mro__[1].__name__
            raise UsageError(
                f"{cls.__name__} has `{hook}`, which {base} never calls. Subclass the kind's own base."
            )

    def check(self, env: Environment) -> None:
        super().check(env)
        check_names(self)
        kind = next(base for base in type(self).__mro__ if "needs_one_of" in vars(base))
        if self.needs_one_of and all(
            getattr(type(self), hook, None) is getattr(kind, hook, None) for hook in self.needs_one_of
        ):
            raise UsageError(f"{self.name} needs the method {' or '.join(self.needs_one_of)}.")

    def check_contract(self, env: Environment) -> None:
        """What `framework.testing.check_part` runs. It raises a UsageError at the first mistake."""
        check_contract(self, env)

    def tables(self, env: Environment) -> Mapping[str, Array | Record]:
        """Arrays or records by name, as each search on `env` is to start with them. Reuse keeps them."""
        return {}

    def workspace(self, env: Environment, room: Room) -> Mapping[str, Any]:
        """Further numbers by name, and arrays that start as zeros and that the search never clears."""
        return {}

    def beside(self, parts: Mapping[str, "Part"]) -> "Part":
        """The part that serves in this one's place among these `parts`, which go by their kinds."""
        return self

    def check_beside(self, parts: Mapping[str, "Part"]) -> None:
        """Raise a UsageError unless it can work with these `parts`, which go by their kinds."""

    @inline
    def start(self: Any, rules: Record, tree: Tree, walk: Walk) -> None:
        """A new tree has been planted."""

    @inline
    def expand(self: Any, rules: Record, tree: Tree, walk: Walk, leaf: Record) -> None:
        """The walk has reached the node `leaf`, where the game goes on. It is about to be evaluated."""

    @inline
    def update(self: Any, node: Record, value: float) -> None:
        """The move `node` is about to count a visit with the return `value`, for the player who makes it."""

    @inline
    def learn(self: Any, rules: Record, tree: Tree, walk: Walk) -> None:
        """An iteration has been backed up. It went along `tree.path`, and on with `walk.played`."""

    @inline
    def carry(self: Any, old: Any, rules: Record, old_tree: Tree, way: Walk, tree: Tree) -> None:
        """`tree` has been copied from the subtree at the end of `old_tree.path`, which `way` has followed.

        `old` is this part as it served the old tree. Fields and tables have been copied already.
        """


def node_fields(parts: Mapping[str, Part]) -> dict[str, DTypeLike]:
    """Those of all the parts and of their base classes."""
    fields: dict[str, DTypeLike] = dict(NODE_FIELDS)
    owners = dict.fromkeys(NODE_FIELDS, "the search")
    for part in parts.values():
        for base in reversed(type(part).__mro__):
            check_fields(part, own := vars(base).get("fields", {}))
            for name, kind in own.items():
                if owners.setdefault(name, part.name) != part.name:
                    raise UsageError(
                        f"{part.name} and {owners[name]} both keep the field {name}. Rename one."
                    )
                fields[name] = kind
    return fields


def compile_part(part: Part, env: Environment, room: Room) -> Any:
    """The part as its own compiled methods see it."""
    options = {name: value for name, value in part.options if isinstance(value, int | float)}
    return new_object(
        type(part), **options | gathered(part, "tables", env) | gathered(part, "workspace", env, room)
    )


def check_records(parts: Mapping[str, Part], built: Mapping[str, Any]) -> None:
    """Refuses `built` parts whose records are too large to pass by value. LLVM would abort the process."""
    sizes = {kind: sum(own.nbytes for own in built[kind] if isinstance(own, np.void)) for kind in built}
    if sum(sizes.values()) > MAX_RECORD_BYTES:
        raise UsageError(
            f"The records in the workspace of {parts[max(sizes, key=sizes.__getitem__)].name} are too large: "
            f"all parts together may have {MAX_RECORD_BYTES:,} bytes. Keep one as np.zeros(1, LAYOUT)."
        )


def gathered(part: Part, method: str, *arguments: Any) -> dict[str, Any]:
    """What the method gives in the part's class and in each of its bases, so that none need call `super`."""
    values: dict[str, Any] = {}
    for base in type(part).__mro__[::-1]:
        if (function := vars(base).get(method)) is not None:
            values |= given_by(part, function, method, arguments)
    return values


def together(parts: Mapping[str, Part], compiled: Mapping[str, Any]) -> Any:
    """One object of the compiled parts. Each shared hook of it calls those parts that define the hook."""
    callers = tuple(
        tuple(kind for kind in compiled if getattr(type(parts[kind]), hook) is not getattr(Part, hook))
        for hook in SHARED_HOOKS
    )
    return new_object(_dispatching(callers), **compiled)


@cache
def _dispatching(callers: tuple[tuple[str, ...], ...]) -> type:
    """Written out, since compiled code cannot loop over objects of different types."""
    methods: dict[str, Any] = {}
    for hook, kinds in zip(SHARED_HOOKS, callers, strict=True):
        names = list(inspect.signature(getattr(Part, hook)).parameters)
        calls = [
            f"self.{kind}.{hook}({', '.join(names[1:]).replace('old,', f'old.{kind},')})" for kind in kinds
        ]
        exec(f"def {hook}({', '.join(names)}): {'; '.join(calls) or 'pass'}", {"__name__": __name__}, methods)
    return type("Parts", (), {hook: inline(method) for hook, method in methods.items()})
