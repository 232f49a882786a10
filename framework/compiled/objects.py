"""Objects for compiled code: named values, together with the `@inline` methods of a Python class.

A call such as `rule.score(child)` is resolved while compiling, so it costs no more than a function. A loop
that takes such objects is compiled, and cached, once for each combination of their classes.
"""

from collections import namedtuple
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

from numba import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, models, register_model, typeof_impl

from .jit import inline

Methods = tuple[tuple[str, Callable[..., Any]], ...]


def new_object(owner: type, /, **values: Any) -> Any:
    """A named tuple of `values`, on which compiled code can call the compiled methods of the class `owner`.

    Inside such a method, `self` is that tuple. A method is compiled if it, or one it overrides, is `@inline`.
    """
    return _tuple_class(owner, tuple(values))(**values)


def compiled_methods(owner: type) -> dict[str, Callable[..., Any]]:
    """By name, the methods of the class `owner` that compiled code can call."""
    names = {
        name for base in owner.__mro__ for name, member in vars(base).items() if hasattr(member, "is_inline")
    }
    members = {name: getattr(owner, name) for name in sorted(names)}
    return {
        name: member if hasattr(member, "is_inline") else inline(member)
        for name, member in members.items()
        if isinstance(member, FunctionType)
    }


@cache
def _tuple_class(owner: type, fields: tuple[str, ...]) -> Any:
    named, methods = namedtuple(owner.__name__, fields), tuple(compiled_methods(owner).items())  # type: ignore[misc]
    typeof_impl.register(named)(
        lambda value, purpose: ObjectType([typeof_impl(member, purpose) for member in value], named, methods)
    )
    return named


class ObjectType(types.NamedTuple):  # type: ignore[misc]
    def __init__(self, members: list[Any], named: type, methods: Methods) -> None:
        self.methods = methods
        super().__init__(members, named)

    def __bool__(self) -> bool:
        """numba would take an object without values for no object."""
        return True

    @property
    def key(self) -> tuple[Any, ...]:
        """The cache follows it, and so every method."""
        return self.instance_class, self.types, self.methods


class _Method(types.BoundFunction):  # type: ignore[misc]
    """Types and calls the plain function, with the object as its first argument."""

    def __init__(self, function: Any, this: ObjectType) -> None:
        self.function, self.this, self.typing_key = function, this, function.typing_key
        types.Callable.__init__(self, f"{this.instance_class.__name__}.{function.typing_key.__name__}")

    @property
    def key(self) -> tuple[Any, ...]:
        return self.function, self.this

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        plain = [types.unliteral(argument) for argument in arguments]
        return self.function.get_call_type(context, (self.this, *plain), keywords).as_method()

    def get_call_signatures(self) -> Any:
        return self.function.get_call_signatures()

    def get_impl_key(self, signature: Any) -> Any:
        return self.function.get_impl_key(signature)


@infer_getattr
class _Methods(AttributeTemplate):  # type: ignore[misc]
    key = ObjectType

    def generic_resolve(self, kind: ObjectType, name: str) -> Any:
        function = dict(kind.methods).get(name)
        return function and _Method(self.context.resolve_value_type(function), kind)


register_model(ObjectType)(models.TupleModel)
register_model(_Method)(lambda manager, method: manager[method.this])
