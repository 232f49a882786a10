"""Notes what goes into a job while it is built, however deep in another component that happens."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from .fingerprint import fingerprint

DIGEST_LENGTH = 12

Reaching = list[tuple[str, Any]]  # the dotted key and the value of each option that reaches out


@dataclass
class Ingredients:
    vet: Callable[[Reaching], None] | None = None  # raises to keep a component from being built
    paths: dict[str, Path] = field(default_factory=dict)  # what is read, by the text that named it
    code: dict[str, str] = field(default_factory=dict)  # a digest for each KIND=NAME
    reaching: Reaching = field(default_factory=list)

    @contextmanager
    def noted(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Ingredients | None] = ContextVar("ingredients", default=None)


def note_path(given: str | Path, part: str = "") -> str:
    """The full path of a file or a folder that the job reads. Of a folder, only a `part` may matter."""
    full = Path(given).expanduser().resolve()
    if ingredients := _current.get():
        for text in (str(given), str(full)):
            if part or text not in ingredients.paths:
                ingredients.paths[text] = full / part
    return str(full)


def note_component(kind: str, name: str, factory: type, reaching: Mapping[str, Any]) -> None:
    """Call it before `factory` builds the component, which may already run what `reaching` names."""
    if not (ingredients := _current.get()):
        return
    ingredients.reaching += reaching.items()
    if reaching and ingredients.vet:
        ingredients.vet(ingredients.reaching)
    # Playout's own version covers the agents and the parts that are built in.
    is_outside = not factory.__module__.startswith("framework.")
    if kind == "env" or (is_outside and kind not in ("evaluator", "tracker")):
        ingredients.code[f"{kind}={name}"] = _code_digest(factory)


def note_code(*classes: type) -> None:
    """For an environment's constructor: its rules also lie in these `classes`, which it has found by name."""
    if ingredients := _current.get():
        for key in [key for key in ingredients.code if key.startswith("env=")][-1:]:
            ingredients.code[key] = _code_digest((ingredients.code[key], *classes))


@cache  # once, since tables that the code fills as it runs would change it
def _code_digest(code: object) -> str:
    return fingerprint(code)[:DIGEST_LENGTH]
