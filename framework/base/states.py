"""A state, and how a notebook finds the environment that can draw it."""

from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from .display import figure

if TYPE_CHECKING:
    from ..environment import Environment

Position = Any  # whatever the rules keep; it is never changed in place

# A state holds no environment, which keeps it quick to make, copy and pickle. But a position of compiled
# rules ends with a stamp of theirs. Equal environments share a stamp, so each entry also has a number.
_stamped: WeakValueDictionary[tuple[bytes, int], "Environment"] = WeakValueDictionary()
_numbers = count()


def note_stamp(stamp: bytes, env: "Environment") -> None:
    """Lets the states whose positions end with `stamp` show themselves, while `env` lives."""
    _stamped[stamp, next(_numbers)] = env


@dataclass(frozen=True, slots=True)
class State:
    """A moment of an episode. Chance has already moved, so a player is to move or it is over."""

    position: Position
    mover: int
    returns: tuple[float, ...]  # each player's rewards so far, undiscounted
    moves: int
    seed: int  # of what chance does next

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        for (stamp, _number), env in reversed(list(_stamped.items())):
            if isinstance(self.position, bytes) and self.position.endswith(stamp):
                return {
                    "text/plain": env.render(self),
                    "text/html": figure(env.svg(self), self._caption(env)),
                }
        return {}

    def _caption(self, env: "Environment") -> str:
        sides = env.side_names(self)
        if not env.is_over(self):
            return f"{sides[self.mover] if self.mover >= 0 else 'Everyone'} to move"
        if env.win_lose_draw and env.is_terminal(self):
            return f"{sides[self.returns.index(1)]} has won" if any(self.returns) else "Drawn"
        return f"Over, with the returns {', '.join(f'{own:g}' for own in self.returns)}"
