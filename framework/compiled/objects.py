"""Objects for compiled code: named values, together with the `@inline` methods of a Python class.

A call such as `rule.score(child)` is resolved while compiling, so it costs no more than a function. A loop
that takes such objects is compiled, and cached, once for each combination of their classes.
"""

import inspect
from collections import namedtuple
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

from numba import types
from numba.core.errors import TypingError
from numba.extending import infer_getattr, models, register_model, typeof_impl

from .complaints import COMPLAINTS, UNCHECKED, blame, shorten, site_of
from .failures import Site
from .internals import AttributeTemplate
from .jit import inline

Methods = tuple[tuple[str, Callable[..., Any]], ...]
# By the annotation of a check's result: what the method must give, and the types that are such.
RESULTS = {
    int: ("a whole number", types.Integer),
    float: ("a number", types.Integer | types.Float | types.Boolean),
}


def new_object(owner: type, /, **values: Any) -> Any:
    """A named tuple of `values`, on which compiled code can call the compiled methods of the class `owner`.

    Inside such a method, `self` is that tuple. A method is compiled if it, or one it overrides, is `@inline`.
    """
    return _tuple_class(owner, tuple(values))(**values)


def with_checks(compiled: Any, checks: type, /, **values: Any) -> Any:
    """The object with further `values`, and with the compiled methods of `checks` in place of its own.

    Such a check calls the method that it stands in for as `self.unchecked_NAME`, and `require`s what must
    hold. If the check is annotated to give an `int` or a `float`, so must the method.
    """
    values = compiled._asdict() | values
    return _tuple_class(compiled.__owner__, tuple(values), checks)(**values)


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
def _tuple_class(owner: type, fields: tuple[str, ...], checks: type = object) -> Any:
    named = namedtuple(owner.__name__, fields)  # type: ignore[misc]
    named.__owner__ = owner  # type: ignore[attr-defined]
    own = compiled_methods(owner)
    for name, check in compiled_methods(checks).items():
        if name in own:
            own[name], own[UNCHECKED + name] = check, own[name]
    methods = tuple(own.items())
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
        """A mistake leaves as no error of numba's, which would try each caller again and report them all."""
        function, plain = self.typing_key, (self.this, *map(types.unliteral, arguments))
        begin = site_of(function, plain)
        self._check_count(begin, plain, keywords)
        try:
            signature = self.function.get_call_type(context, plain, keywords)
        except COMPLAINTS as error:
            problem, places = shorten(error, plain, "a table or the workspace")
            own = [site_of(function, plain, place) for place in places[:1]] or [begin]
            helpers = [Site(*place, begin.is_built_in) for place in places[1:]]
            raise blame(problem, own + helpers) from None
        except RecursionError:
            raise blame("calls itself, which compiled methods cannot. Write a loop", [begin]) from None
        wanted, kinds = RESULTS.get(self._check().__annotations__.get("return"), ("", object))
        if self._check() is not function and not isinstance(result := signature.return_type, kinds):
            given = "nothing. End it with `return`" if "none" in str(result).lower() else result
            raise blame(f"must give {wanted}, but can give {given}", [begin])
        return signature.as_method()

    def _check(self) -> Any:
        """The method that is called by this one's name: its check, or else itself."""
        methods = dict(self.this.methods)
        name = next(name for name, method in methods.items() if method is self.typing_key)
        return methods[name.removeprefix(UNCHECKED)]

    def _check_count(self, begin: Site, arguments: tuple[Any, ...], keywords: Any) -> None:
        """A method is at fault if it departs from its check or from what it overrides, else its caller."""
        own = inspect.signature(self.typing_key)
        try:
            own.bind(*arguments, **keywords)
        except TypeError:
            bases = reversed(self.this.instance_class.__owner__.__mro__)
            first = next(vars(base)[begin.method] for base in bases if begin.method in vars(base))
            wanted = inspect.signature(first if self._check() is self.typing_key else self._check())
            names = ", ".join(wanted.parameters)
            if begin.is_check or len(wanted.parameters) == len(own.parameters):
                raise TypingError(f"{begin.method} takes the arguments ({names})") from None
            raise blame(f"must take the arguments ({names})", [begin]) from None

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
