"""The playout part `go_patterns`."""

from typing import Annotated, Any, cast

import numpy as np
from pydantic import Field

from framework import NOBODY, Environment, Need, Options, State, derive_seed
from framework.compiled import Array, Record, compiled, inline, new_stream, unsigned, view

from ..board_games import BLACK, WHITE, Go, bit, empty_cells, lowest
from ..board_games import go_rules as go
from ..mcts import Playout, Room, Tree, Walk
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

    def workspace(self, env: Environment, room: Room) -> dict[str, Any]:
        game = cast(Go, env)
        return {"setup": game.setup, "guide": self._guide(game), "states": np.zeros(0, game.state_layout)}

    @inline
    def play_out(self: Any, rules: Record, walk: Walk) -> None:
        """Only the first stone on each cell is recorded: a later one says little of playing there now."""
        setup, at, state = self.setup, walk.at, view(walk.state, self.states.dtype)
        fresh = empty_cells(setup, state)
        while state.mover != NOBODY and at.moves_left > 0:
            mover = state.mover
            action = play_move(setup, state, self.guide, walk.rng, walk.rewards)
            walk.played[unsigned(at.recorded)], walk.movers[unsigned(at.recorded)] = action, mover
            at.recorded += bool(fresh & bit(setup, action))
            at.moves_left -= 1
            fresh &= ~bit(setup, action)

    @inline
    def expand(self: Any, rules: Record, tree: Tree, walk: Walk, leaf: Record) -> None:
        if self.priors and leaf.tried:
            write_logits(self.setup, view(walk.state, self.states.dtype), self.guide, walk.logits)

    def ownership(self, game: Go, state: State, playouts: int = 2000, seed: int = 0) -> Array:
        """How often each cell ends as Black's and as White's, in an array of shape (2, cells).

        Half of the `playouts` start with each colour, from the stones of `state`. Its game may be over.
        """
        self.check(game)
        start, owned = game.arrange(*game.stones(state)), np.zeros((2, game.grid.size))
        states = np.array(
            [game.view(game.handed_to(start, colour).position) for colour in (BLACK, WHITE)] * 2
        )
        rng = new_stream(derive_seed(seed, "ownership"))
        _count_owners(game.setup, states, self._guide(game), rng, np.zeros(2), playouts, owned)
        return owned / playouts

    def _guide(self, game: Go) -> Record:
        own = self.options
        return new_guide(
            game.grid, (own.nakade, own.captures, own.escapes, own.fights, own.shapes, own.far_captures)
        )


@compiled
def _count_owners(
    setup: Record, states: Array, guide: Record, rng: Record, rewards: Array, playouts: int, owned: Array
) -> None:
    """`states` has the start with each colour to move, and then room for a playout."""
    for number in range(playouts):
        states[2] = states[number % 2]
        state = states[2]
        while state.mover != NOBODY:
            play_move(setup, state, guide, rng, rewards)
        for side, area in enumerate(go.areas(setup, state)):
            while area:
                owned[state.colour ^ side, lowest(area)] += 1
                area ^= bit(setup, lowest(area))
