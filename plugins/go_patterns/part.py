"""The playout part `go_patterns`."""

from typing import Annotated, Any, cast

import numpy as np
from pydantic import Field

from framework import NOBODY, Environment, Need, Options, State, UsageError, derive_seed
from framework.compiled import Array, Record, compiled, inline, new_stream, unsigned, view

from ..board_games import BLACK, WHITE, Go, bit, empty_cells, go_areas, lowest
from ..mcts import Playout, Tree, Walk
from .policy import new_guide, play_move
from .priors import write_logits

Chance = Annotated[float, Field(ge=0, le=1)]
GO = Need(
    "the game of Go (env=go)",
    lambda env: isinstance(env, Go) and env.functions is Go.functions and env.discount == 1,
)


class GoPatternsOptions(Options):
    """How often a playout follows each rule of thumb that has a move, in the order in which it asks them."""

    nakade: Chance = 0.9
    captures: Chance = 0.9
    escapes: Chance = 0.9
    fights: Chance = 0.8
    shapes: Chance = 0.9
    far_captures: Chance = 0.9
    priors: bool = True


class GoPatterns(Playout):
    """Playouts that answer the last move as a Go player would, and priors from the same knowledge."""

    options: GoPatternsOptions
    needs = (GO,)
    ignores = ("pick",)
    heuristic_share = 0.0  # Go's heuristic takes dead stones for alive, and would only blur these results

    @property
    def gives_priors(self) -> bool:  # type: ignore[override]
        return self.options.priors

    def tables(self, env: Environment) -> dict[str, Array]:
        """The records of 19x19 are too large to pass by value, hence the arrays. `states` is a layout."""
        game = cast(Go, env)
        return {
            "setup": np.array([game.setup]),
            "guide": np.array([self._guide(game)]),
            "states": np.zeros(0, game.state_layout),
        }

    @inline
    def play_out(self: Any, rules: Record, walk: Walk) -> None:
        """Only the first stone on each cell is recorded: a later one says little of playing there now."""
        setup, at, state = self.setup[0], walk.at, view(walk.state, self.states.dtype)
        fresh = empty_cells(setup, state)
        while state.mover != NOBODY and at.moves_left > 0:
            mover = state.mover
            action = play_move(setup, state, self.guide[0], walk.rng, walk.rewards)
            walk.played[unsigned(at.recorded)], walk.movers[unsigned(at.recorded)] = action, mover
            at.recorded += bool(fresh & bit(setup, action))
            at.moves_left -= 1
            fresh &= ~bit(setup, action)

    @inline
    def expand(self: Any, rules: Record, tree: Tree, walk: Walk, leaf: Record) -> None:
        if self.priors and leaf.tried:
            write_logits(self.setup[0], view(walk.state, self.states.dtype), self.guide[0], walk.logits)

    def ownership(self, game: Go, state: State, playouts: int = 2000, seed: int = 0) -> Array:
        """How often each cell ends as Black's and as White's, in an array of shape (2, cells).

        Half of the `playouts` start with each colour, from the stones of `state`. Its game may be over.
        """
        self.check(game)
        if playouts < 1:
            raise UsageError(f"Ownership takes at least one playout, not playouts={playouts}.")
        start, owned = game.arrange(*game.stones(state)), np.zeros((2, game.grid.size))
        turns = [game.view(game.handed_to(start, colour).position) for colour in (BLACK, WHITE)]
        states = np.array([*turns, turns[0]])
        raw = states.view(np.uint8).reshape(len(states), -1)
        rng = new_stream(derive_seed(seed, "ownership"))
        _count_owners(game.setup, states, raw, self._guide(game), rng, np.zeros(2), playouts, owned)
        return owned / playouts

    def _guide(self, game: Go) -> Record:
        own = self.options
        chances = own.nakade, own.captures, own.escapes, own.fights, own.shapes, own.far_captures
        return new_guide(game.grid, chances)


@compiled
def _count_owners(
    setup: Record,
    states: Array,
    raw: Array,
    guide: Record,
    rng: Record,
    rewards: Array,
    playouts: int,
    owned: Array,
) -> None:
    """`states` has the start with each colour to move, and then room for a playout. `raw` is its bytes."""
    state = states[2]
    for number in range(playouts):
        for byte in range(raw.shape[1]):
            raw[2, byte] = raw[number % 2, byte]
        while state.mover != NOBODY:
            play_move(setup, state, guide, rng, rewards)
        for side, area in enumerate(go_areas(setup, state)):
            while area:
                owned[state.colour ^ side, lowest(area)] += 1
                area ^= bit(setup, lowest(area))
