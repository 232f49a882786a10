"""A decision, and what its agent knew of each move."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from .base.display import Svg
from .base.errors import UsageError
from .base.exhibits import Table
from .base.move_tree import draw_tree
from .base.moves import Move, tabulate
from .environment import Action, Environment, State

MOVES_PRINTED = 20


@dataclass(frozen=True)
class Decision:
    action: Action
    policy: Mapping[int, float] = field(default_factory=dict)  # each listed action's share
    value: float | None = None  # for the player who decides
    iterations: int = 0
    # A match ends as its loss. Whoever must play on still finds a legal `action`.
    resigns: bool = field(default=False, kw_only=True)

    def about(
        self,
        env: Environment,
        state: State,
        player: int,
        searched: Callable[[], Sequence[Move]] | None = None,
    ) -> Self:
        """Notes that this is the decision of `player` in this `state` of `env`, and returns it.

        `plan` does that for every agent. A search calls it to add `searched`: a function that gives the moves
        that it looked at, with their replies. They need no names. It is called only if someone asks for
        `moves`, perhaps long afterwards, so it must not read memory that the next search overwrites.
        """
        if searched or "_subject" not in vars(self):
            vars(self)["_subject"] = env, state, player, searched
        return self

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """Every legal move: first the chosen one, then the others by their visits and their values."""
        subject = vars(self).get("_subject")
        known = {action: Move(action, str(action)) for action in (self.action, *self.policy)}
        known[self.action] = replace(known[self.action], value=self.value)
        if subject:
            env, state, player, searched = subject
            legal = env.legal_actions(state, player) if env.actions and env.simulated else ()
            known = {action: Move(action) for action in legal} | known
            known |= {move.action: move for move in (searched() if searched else ())}
            known = {action: _named(move, env, state) for action, move in known.items()}
        moves = (replace(move, share=self.policy.get(action)) for action, move in known.items())
        return tuple(sorted(moves, key=self._merit, reverse=True))

    @property
    def variation(self) -> tuple[Action, ...]:
        """The principal variation: the chosen action, and the best play that the search expects after it."""
        return tuple(move.action for move in self.moves[0].line)

    def tree(self, depth: int = 2, width: int = 4) -> Svg:
        """A picture of the search's tree, `depth` moves deep, with the `width` best moves at each node."""
        if min(depth, width) < 1:
            raise UsageError(f"A tree needs a depth and a width of at least 1, not {depth} and {width}.")
        return draw_tree(self.moves, depth, width)

    def _merit(self, move: Move) -> tuple[Any, ...]:
        worth = [value for value in (move.value, move.at_most) if value is not None]
        return move.action == self.action, move.visits, move.value is not None, worth, move.share or 0

    def _table(self) -> Table:
        facts = ["Resigns" if self.resigns else f"Plays {self.moves[0].name}"]
        facts += [f"value {self.value:.3f}"] if self.value is not None else []
        facts += [f"{self.iterations:,} iterations"] if self.iterations else []
        if len(self.moves) > MOVES_PRINTED:
            facts.append(f"the first {MOVES_PRINTED} of {len(self.moves)} moves")
        return Table(", ".join(facts), *tabulate(self.moves[:MOVES_PRINTED]))

    def __str__(self) -> str:
        return str(self._table())

    def _repr_html_(self) -> str:
        """For a notebook: the moves on the board, beside their table."""
        env, state, *_ = vars(self).get("_subject", (None, None))
        picture = env.svg(state, moves=self.moves) if env else ""
        style = "display:flex;flex-wrap:wrap;gap:1em;align-items:flex-start"
        return f'<div style="{style}">{picture}<div>{self._table()._repr_html_()}</div></div>'

    def __getstate__(self) -> dict[str, Any]:
        """A copy takes the moves along, and leaves the environment behind."""
        return {key: value for key, value in vars(self).items() if key != "_subject"} | {"moves": self.moves}


def _named(move: Move, env: Environment, state: State) -> Move:
    name = move.name if move.name and not env.actions else env.action_name(state, move.action)
    if not move.replies:
        return replace(move, name=name)
    after = env.step(state, move.action) if env.actions else state
    return replace(move, name=name, replies=_named_replies(move.replies, env, after))


def _named_replies(replies: Sequence[Move], env: Environment, state: State) -> tuple[Move, ...]:
    """After chance, `state` is only one of the outcomes. A move that it does not allow keeps its number."""

    def named(reply: Move) -> Move:
        if reply.action is None:
            return replace(reply, replies=_named_replies(reply.replies, env, state))
        if env.actions and (env.is_over(state) or reply.action not in env.legal_actions(state)):
            return replace(reply, name=str(reply.action), replies=())
        return _named(reply, env, state)

    return tuple(map(named, replies))
