"""Go: area scoring with komi, positional superko and no suicide."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pydantic import Field

from framework import NOBODY, Options, State, UsageError
from framework.compiled import Functions, Record

from ... import COLUMN, GO_LETTERS, GOBAN, ROW, BoardGame, Grid, player, start_empty
from .groups import group_fields, group_tables
from .rules import (
    ACTION_BITS,
    AREA_PLANES,
    BARRED_PLANE,
    BLACK,
    FILTER_WORDS,
    MOVE_BITS,
    PLANES,
    WHITE,
    apply,
    heuristic,
    key,
    legal,
    observe,
    playout,
)

__all__ = ["BLACK", "WHITE", "Go", "GoOptions", "History"]

MOVES_A_CELL, LEAST_MOVE_LIMIT = 3, 50


class History(NamedTuple):
    """The stones that were set up, and each move since as (colour, action)."""

    black: list[int]
    white: list[int]
    moves: list[tuple[int, int]]


class GoOptions(Options):
    size: int = Field(ge=2, le=19)
    komi: float


class Go(BoardGame):
    options: GoOptions
    functions = Functions(
        start_empty, player, legal, apply, key=key, observe=observe, heuristic=heuristic, playout=playout
    )
    own_planes = PLANES
    look = GOBAN.with_pieces({"-": None})

    def __init__(self, options: GoOptions) -> None:
        grid = Grid(options.size, options.size, (ROW, COLUMN), letters=GO_LETTERS)
        super().__init__(
            options,
            grid,
            grid.size + 1,
            length=np.int16,  # of the log, in moves
            passes=np.int8,  # running
            set_up=(grid.bitboard, 2),  # by colour
            vacated=grid.bitboard,  # by captures, ever
            seen=(np.uint64, FILTER_WORDS),  # a bit for each board of the log, by its hash
            **group_fields(grid),
            log=(np.uint64, MOVES_A_CELL * grid.capacity + 1),
        )
        self.pass_action = grid.size
        self.move_limit = max(MOVES_A_CELL * grid.size, LEAST_MOVE_LIMIT)
        self.tail_length = self.move_limit + 1
        hashes = np.zeros((grid.capacity + 1, 2), np.uint64)
        hashes[: grid.size] = np.random.PCG64(0).random_raw((grid.size, 2)) >> MOVE_BITS
        self.setup = grid.setup(
            komi=options.komi,
            move_limit=self.move_limit,
            hashes=hashes,
            edge=grid.edge(),
            **group_tables(grid),
        )

    def arrange(self, black: Iterable[int] = (), white: Iterable[int] = (), mover: int = BLACK) -> State:
        """A start with stones on these cells, as for a handicap or a problem."""
        grid, black, white = self.grid, set(map(int, black)), set(map(int, white))
        if outside := (black | white) - set(grid.cells):
            raise UsageError(f"Cell {min(outside)} is off the board, whose cells are 0 to {grid.size - 1}.")
        if both := black & white:
            raise UsageError(f"{grid.names[min(both)]} cannot hold a black stone and a white one.")
        state = self.initial_state()
        for colour, cells in enumerate((black, white)):
            for cell in sorted(cells):  # played one by one, so that the rules form the groups
                state = self.handed_to(state, colour)
                if cell in self.legal_actions(state):
                    state = self.step(state, cell)
        if lost := (black | white).difference(*self.stones(state)):
            raise UsageError(f"The group set up at {grid.names[min(lost)]} has no liberty.")
        fields = self.view(self.handed_to(state, mover).position)
        fields["set_up"] = np.array([grid.pack(black), grid.pack(white)])
        fields["log"][0], fields["length"] = fields["log"][fields["length"]], 0
        return replace(state, position=self.position_of(fields), mover=mover, moves=0)

    def handed_to(self, state: State, colour: int) -> State:
        """The same board with this colour to move, without a pass. A game that passes ended goes on."""
        if colour not in (BLACK, WHITE):
            raise UsageError(f"A colour is {BLACK} for Black or {WHITE} for White, not {colour!r}.")
        if state.mover == colour:
            return state
        if state.moves >= self.move_limit:
            raise UsageError(f"A game of Go on this board has at most {self.move_limit} moves.")
        fields = self.view(state.position)
        if fields["colour"] != colour:
            fields["own"], fields["other"] = fields["other"].copy(), fields["own"].copy()
            fields["turns"] ^= 1
        fields["mover"] = fields["colour"] = colour
        fields["passes"] = 0
        return replace(state, position=self.position_of(fields), mover=colour, returns=(0.0, 0.0))

    def would_repeat(self, state: State, action: int) -> bool:
        """Whether superko alone forbids this action of the player to move."""
        return action not in self.legal_actions(state) and action in self.legal_actions(self._unbarred(state))

    def step_without_superko(self, state: State, action: int) -> State:
        """As `step`, for a move that another rule of ko allowed. Superko holds again for the next."""
        after = self.step(self._unbarred(state), action)
        fields = self.view(after.position)
        fields["vacated"]["words"] |= self.view(state.position)["vacated"]["words"]
        return replace(after, position=self.position_of(fields))

    def _unbarred(self, state: State) -> State:
        """The rules look for a repeated board only at cells that a capture has vacated."""
        fields = self.view(state.position)
        fields["vacated"] = self.grid.pack(())
        return replace(state, position=self.position_of(fields))

    def history(self, state: State) -> History:
        fields = self.view(state.position)
        black, white = (sorted(self.grid.unpack(stones)) for stones in fields["set_up"])
        logged = fields["log"][1 : 1 + fields["length"]] % 2**MOVE_BITS
        return History(black, white, [divmod(move, 2**ACTION_BITS) for move in logged.tolist()])

    def stones(self, state: State) -> tuple[list[int], list[int]]:
        """The cells of Black's stones, and of White's."""
        black, white = self.observe(state.position, BLACK)[:2]
        return np.flatnonzero(black).tolist(), np.flatnonzero(white).tolist()

    def score(self, state: State) -> float:
        """Black's area less White's and the komi, with every stone taken to be alive."""
        black, white = self.observe(state.position, BLACK)[AREA_PLANES]
        return float(black.sum() - white.sum()) - self.options.komi

    def task(self, fields: Record) -> str:
        return "move after a pass" if fields["passes"] else "move"

    def pieces(self, fields: Record) -> dict[int, str]:
        barred = np.flatnonzero(self.observe(self.position_of(fields), BLACK)[BARRED_PLANE])
        return super().pieces(fields) | dict.fromkeys(barred.tolist(), "-")

    def set_up(self, fields: Record, pieces: dict[int, str], task: str) -> Record:
        black, white = ([cell for cell, symbol in pieces.items() if symbol == side] for side in "XO")
        fields = self.view(self.arrange(black, white, int(fields["colour"])).position)
        fields["passes"] = {"move after a pass": 1, "": 2}.get(task, 0)
        return fields

    def result(self, fields: Record) -> float | None:
        if fields["passes"] < 2:
            return None
        lead = self.score(replace(self.initial_state(), position=self.position_of(fields)))
        return float(np.sign(lead if fields["colour"] == WHITE else -lead))

    def render(self, state: State) -> str:
        is_won = state.mover == NOBODY and any(state.returns)
        return super().render(state) + (f" by {abs(self.score(state)):g}" if is_won else "")
