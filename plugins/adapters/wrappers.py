"""The items of `env.wrappers`: a name, or a call without its first argument, as in `TimeLimit(100)`."""

import ast
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, NamedTuple, Self

from framework import UsageError, suggest


class Wrapper(NamedTuple):
    name: str
    arguments: list[Any]
    keywords: dict[str, Any]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Runs no code: an argument is a number, a string, or a list, tuple or dict of such."""
        try:
            call = ast.parse(text.strip(), mode="eval").body
            if not isinstance(call, ast.Call):
                call = ast.Call(call, [], [])
            if not all(word.isidentifier() for word in ast.unparse(call.func).split(".")):
                raise ValueError
            keywords = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
            return cls(ast.unparse(call.func), [*map(ast.literal_eval, call.args)], keywords)
        except (SyntaxError, TypeError, ValueError):
            raise ValueError(
                f"Cannot read {text!r}. Write a name, or a quoted call with Python's plain values, "
                "as in \"env.wrappers=['TimeLimit(max_episode_steps=100)']\""
            ) from None

    @property
    def reaches_out(self) -> bool:
        """A dotted name imports its module, and a video is written wherever its arguments say."""
        return "." in self.name or self.name == "RecordVideo"

    def around(self, world: Any, library: ModuleType) -> Any:
        """A name without a dot is one of the `library`'s own wrappers."""
        own = [name for name in getattr(library, "__all__", dir(library)) if name[0].isupper()]
        if "." not in self.name and self.name not in own:
            raise UsageError(f"{library.__name__} has no {self.name}. {suggest(self.name, own)}")
        wrap = resolve_name(self.name) if "." in self.name else getattr(library, self.name)
        return wrap(world, *self.arguments, **self.keywords)
