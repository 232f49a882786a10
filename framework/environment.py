"""The environment contract."""

import operator
import pickle
import random
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .base import mistakes
from .base.display import Svg, figure
from .base.errors import UsageError
from .base.exhibits import Exhibit, Frame
from .base.movers import CHANCE as CHANCE
from .base.movers import EVERYONE as EVERYONE
from .base.movers import NOBODY as NOBODY
from .base.seeds import derive_seed
from .base.states import Position as Position
from .base.states import State as State
from .component import Component

if TYPE_CHECKING:
    from .agents import Agent
    from .base.moves import Move
    from .compiled import Rules

Action = Any  # an id where actions can be listed, else anything, such as text

# The attributes that `rules` is built from.
BUILT_INTO_RULES = {
    *("players", "actions", "simultaneous", "chance", "noisy", "keyed", "observation_shape", "win_lose_draw"),
    *("discount", "move_limit", "checks_every_call", "functions", "setup", "state_layout", "tail_length"),
}


class Environment(Component, ABC):
    """A world. Authors write the rules over positions; users play through states."""

    kind = "env"

    players = 1
    actions = 0  # ids of actions and chance outcomes lie below this; 0 if they cannot be listed
    simultaneous = False  # EVERYONE moves at once
    chance = False  # CHANCE moves, with outcomes that can be listed
    noisy = False  # `apply` draws random numbers of its own
    fixed_start = False  # `reset` gives the same position whatever its seed
    hidden = False  # the position holds something that a player may not see
    simulated = True  # any position can be stepped again and again
    win_lose_draw = False  # zero-sum, and the only rewards come at the end: +1, 0 or -1
    keyed = False  # `key` is defined
    observation_shape: tuple[int, ...] = ()  # set if `observe` is defined
    discount = 1.0
    move_limit = 10_000  # an episode is truncated after this many moves
    checks_every_call = False  # see `check_every_call`
    _playout_room = sys.maxsize  # the least of the former move limits, for which loops may still keep arrays

    def __setattr__(self, name: str, value: Any) -> None:
        former = vars(self).pop("rules", None) if name in BUILT_INTO_RULES else None
        super().__setattr__(name, value)
        if former is not None:
            self._playout_room = former.playout_room
            former.hand_over()

    # The rules.

    @abstractmethod
    def reset(self, seed: int) -> Position: ...

    @abstractmethod
    def mover(self, position: Position) -> int:
        """A player, CHANCE, EVERYONE, or NOBODY as soon as the game is decided."""

    @abstractmethod
    def apply(self, position: Position, action: Action, seed: int) -> tuple[Position, Sequence[float]]:
        """The next position and each player's reward. When EVERYONE moves, `action` is a tuple."""

    def legal(self, position: Position, player: int) -> Sequence[int]:
        """The player's actions: at least one, unless the game is over."""
        return range(self.actions)

    def is_cut(self, position: Position) -> bool:
        """Whether a world that cannot be simulated has truncated the episode by itself."""
        return False

    def outcomes(self, position: Position) -> Mapping[int, float]:
        """What CHANCE may do, with probabilities."""
        raise self._lacks("outcomes", "chance")

    def key(self, position: Position, player: int) -> int:
        """The identity of what the player observes, as a signed 64-bit integer.

        This default serves only to tell the outcomes of a noisy move apart. Equal positions may differ in it.
        """
        if self.keyed and type(self).key is Environment.key:
            raise self._lacks("key", "keyed")
        return int.from_bytes(blake2b(pickle.dumps(position), digest_size=8).digest(), signed=True)

    def observe(self, position: Position, player: int) -> NDArray[np.float32]:
        raise self._lacks("observe", "observation_shape")

    def heuristic(self, position: Position, player: int) -> float:
        """A guess at the player's remaining return, for depth-limited search."""
        return 0.0

    def move_priority(self, position: Position, action: int) -> float:
        """How promising a legal move is, in any unit. Alpha-beta tries the highest first."""
        return 0.0

    def playout(self, position: Position, seed: int) -> tuple[Sequence[float], list[int], list[int]]:
        """A faster uniform playout: each player's rewards to the end, the moves, and who made them.

        Moves of CHANCE are left out. It may give up once it has made more than `move_limit` moves.
        """
        raise NotImplementedError

    def symmetries(self) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        """Pairs (cells, moves), the identity among them, that map the game onto itself.

        `flat_observation[cells]` is the mirrored observation, and `values[moves]` its action values.
        """
        return [(np.arange(int(np.prod(self.observation_shape))), np.arange(self.actions))]

    def close(self) -> None:
        """Release what it holds outside Python, such as a window or a simulator. It may be used again."""

    @cached_property
    def rules(self) -> "Rules":
        """The rules as function pointers, for compiled loops. Assigning a fact makes new ones."""
        from .compiled.callbacks import CallbackRules

        return CallbackRules(self)

    def check_every_call(self) -> None:
        """From here on, run compiled rules in the checked mode. Results stay the same, but take longer.

        A wrong index, mover, id, count or number then raises a `RulesError` with its file and line. Rules in
        plain Python are always checked.
        """
        self.checks_every_call = True

    # Presentation.

    def action_name(self, state: State, action: Action) -> str:
        return str(action)

    def render(self, state: State) -> str:
        return self._describe(state.position)

    def svg(
        self,
        state: State,
        last: str | None = None,
        moves: Sequence["Move"] = (),
        variation: Sequence[Action] = (),
    ) -> Svg:
        """A picture of the state. This default shows the text of `render`, and a board game shows more.

        `last` is the name of the move that led to the state. `moves` are those of a decision, the best first.
        `variation` is actions from the state on, to be drawn as numbered moves in place of `moves`.
        """
        return Svg.of_text(self.render(state), self.name)

    def action_cells(self, state: State, action: Action) -> tuple[int, ...]:
        """The cells of the picture that a player clicks, in order, for a legal action. There may be none."""
        return ()

    def side_names(self, state: State) -> tuple[str, ...]:
        """For each player, the name of its side in this state, such as "Black"."""
        return tuple(f"Player {player}" for player in range(self.players))

    def frame(self, state: State) -> Frame:
        """What a replay shows: text, or a picture."""
        return self.render(state)

    def exhibits(self, agent: "Agent", episode: Sequence[State]) -> list[Exhibit]:
        """The environment's own pictures of an agent, given one of its episodes, thinned if long."""
        return []

    def measure(self, state: State) -> dict[str, float]:
        """The environment's own metrics of a finished episode."""
        return {}

    def _repr_html_(self) -> str | None:
        """A notebook shows the start, unless that would reset a world outside."""
        return figure(self.svg(self.initial_state()), repr(self)) if self.simulated else None

    # Play.

    def initial_state(self, seed: int = 0) -> State:
        seed = operator.index(seed)
        return self._after_chance(self.reset(seed), (0.0,) * self.players, 0, seed)

    def step(self, state: State, action: Action) -> State:
        """The state after a move. When EVERYONE moves, pass one action per player."""
        if self.is_over(state):
            raise UsageError("The episode is over. Start another with initial_state().")
        if state.mover != EVERYONE:
            self._check_legal(state, action, None)
        elif isinstance(action, Sequence) and len(action) == self.players:
            action = tuple(action)
            for player, own in enumerate(action):
                self._check_legal(state, own, player)
        else:
            raise UsageError(f"The players of {self.name} move at once. Pass {self.players} actions.")
        position, returns = self._apply_and_add(state.position, action, state.returns, state.seed)
        return self._after_chance(position, returns, state.moves + 1, state.seed)

    def player(self, state: State) -> int:
        return state.mover

    def legal_actions(self, state: State, player: int | None = None) -> list[int]:
        if not self.actions:
            raise UsageError(f"The actions of {self.name} cannot be listed.")
        if self.is_terminal(state):
            return []
        return sorted(self._checked_legal(state.position, self.acting_player(state, player)))

    def acting_player(self, state: State, player: int | None) -> int:
        """The player to move, checked against `player`, which is needed when EVERYONE moves."""
        mover = state.mover
        if mover == EVERYONE and player is not None and 0 <= player < self.players:
            return player
        if mover == EVERYONE:
            raise UsageError(f"The players of {self.name} move at once. Say which with player=0 or another.")
        if player not in (None, mover):
            raise UsageError(f"It is the turn of player {mover}, not of player {player}.")
        return mover

    def parse_action(self, state: State, text: str, player: int | None = None) -> Action:
        """The legal action of this name. Letter case counts only where it tells two moves apart."""
        if not self.actions:
            return text
        text, legal = text.strip(), self.legal_actions(state, player)
        named = {self.action_name(state, action).strip(): action for action in legal}
        if text in named:
            return named[text]
        alike = [name for name in named if name.lower() == text.lower()]
        if len(alike) == 1:
            return named[alike[0]]
        if alike:
            raise UsageError(f"{text!r} could be {' or '.join(alike)}. Mind the letter case.")
        examples = ", ".join(list(named)[:12]) + (", ..." if len(named) > 12 else "")
        raise UsageError(f"{text!r} is not a legal move. Legal moves: {examples or 'none'}")

    def parse_state(self, text: str) -> State:
        """The state that `render` prints as this text, without a history."""
        raise UsageError(
            f"{self.name} cannot read a state from text, as board games can. Reach the state by its moves."
        )

    def is_terminal(self, state: State) -> bool:
        """Whether the rules have ended the episode."""
        return state.mover == NOBODY

    def is_over(self, state: State) -> bool:
        """Whether the episode is terminal, or truncated."""
        return state.moves >= self.move_limit or state.mover == NOBODY or self.is_cut(state.position)

    def returns(self, state: State) -> tuple[float, ...]:
        return state.returns

    def _describe(self, position: Position) -> str:
        return str(position)

    def _lacks(self, rule: str, fact: str) -> Exception:
        if getattr(self, fact):
            return mistakes.broken(self, rule, mistakes.missing(fact))
        return NotImplementedError(f"{self.name} has no {rule} rule")

    def _checked_legal(self, position: Position, player: int) -> Sequence[int]:
        return mistakes.checked_ids(self, "legal", self.legal(position, player))

    def _check_legal(self, state: State, action: Action, player: int | None) -> None:
        if self.actions and action not in self._checked_legal(
            state.position, self.acting_player(state, player)
        ):
            raise illegal(action)

    def _apply_and_add(
        self, position: Position, action: Action, returns: tuple[float, ...], seed: int
    ) -> tuple[Position, tuple[float, ...]]:
        position, rewards = mistakes.checked_move(self, self.apply(position, action, seed))
        return position, tuple(map(operator.add, returns, map(float, rewards)))

    def _after_chance(self, position: Position, returns: tuple[float, ...], moves: int, seed: int) -> State:
        for _ in range(mistakes.CHANCE_LIMIT):
            if type(mover := self.mover(position)) is not int or not 0 <= mover < self.players:
                mover = mistakes.checked_mover(self, mover)
            if mover != CHANCE:
                return State(position, mover, returns, moves, derive_seed(seed, "move"))
            seed = derive_seed(seed, "chance")
            odds = mistakes.checked_odds(self, self.outcomes(position))
            (outcome,) = random.Random(seed).choices(list(odds), list(odds.values()))
            position, returns = self._apply_and_add(position, outcome, returns, seed)
        raise mistakes.broken(self, "mover", mistakes.endless_chance())


def illegal(action: Action) -> UsageError:
    return UsageError(f"{action!r} is not a legal action here. See legal_actions() and parse_action().")
