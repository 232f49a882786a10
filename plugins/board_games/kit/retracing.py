"""What the rules say of a position that was set up. They only ever see moves, so moves are found for them."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from framework import NOBODY, Position, UsageError
from framework.compiled import Record, new_record

from .counts import Counts
from .diagrams import SYMBOLS, Pieces
from .grid import NO_CELL

if TYPE_CHECKING:
    from .game import BoardGame


class Retracer:
    """Makes the fields of one game's positions, and gives the defaults of its `set_up` and `result`."""

    def __init__(self, game: "BoardGame") -> None:
        self.game, self.counts = game, Counts(game)
        self._actions_at: dict[int, list[int]] = {}
        for action, cells in enumerate(game.move_cells()[1].tolist()):
            for cell in cells:
                self._actions_at.setdefault(cell, []).append(action)

    def fields(self, pieces: Pieces, colour: int, turns: int, task: str = "move") -> Record:
        """Of the state with this colour to move. Players alternate by turn, so `turns` tells of a swap."""
        game = self.game
        cells: dict[int | None, list[int]] = {0: [], 1: [], None: []}
        for cell, symbol in pieces.items():
            cells[self.counts.colour_of(symbol)].append(cell)
        own, other = game.grid.pack(cells[colour]), game.grid.pack(cells[1 - colour])
        common = new_record(
            game.state_layout, own=own, other=other, mover=turns % 2, colour=colour, turns=turns
        )
        return game.set_up(common, pieces, task)

    def placed_in_turns(self, wanted: Record) -> Record:
        """The `wanted` fields, with the game's own as the rules leave them after a stone for each turn."""
        game, owners = self.game, self.game.owners(wanted)
        fields = game.view(game.initial_state().position)
        left = sorted(owners.keys() - game.owners(fields).keys())
        while left:
            position, symbol = game.position_of(fields), SYMBOLS[fields["colour"]]
            played = (
                (cell, after)
                for cell in left
                if owners[cell] == symbol
                for after, _ in self._plays(position, [cell])
            )
            if not (found := next(played, None)):
                break
            left.remove(found[0])
            fields = game.view(found[1])
            fields["mover"] = fields["colour"]  # in this order the game may seem to end early
        if game.owners(fields) != owners or fields["colour"] != wanted["colour"]:
            raise UsageError(
                f"{game.name} keeps fields of its own, and placing these pieces in turns does not fill them. "
                "Give its class a `set_up` method: see docs/board_kit.md."
            )
        fields["mover"], fields["turns"] = wanted["mover"], wanted["turns"]
        return fields

    def result(self, fields: Record) -> float | None:
        """Takes back each move that could have been the last, to see whether playing it ends the game."""
        game, pieces = self.game, self.game.pieces(fields)
        colour, turns = 1 - int(fields["colour"]), int(fields["turns"]) - 1
        for before, cells in self._taken_back(pieces, colour):
            with suppress(UsageError):  # there is no such position
                position = game.position_of(self.fields(before, colour, turns))
                for after, reward in self._plays(position, cells):
                    if game.mover(after) == NOBODY and game.pieces(game.view(after)) == pieces:
                        return reward
        return None

    def _plays(self, position: Position, cells: list[int]) -> Iterator[tuple[Position, float]]:
        """The position and the mover's reward after each legal action at these cells."""
        mover = self.game.mover(position)
        actions = {action for cell in cells for action in self._actions_at.get(cell, ())}
        for action in actions.intersection(self.game.legal(position, mover)):
            after, rewards = self.game.apply(position, action, 0)
            yield after, rewards[mover]

    def _taken_back(self, pieces: Pieces, colour: int) -> Iterator[tuple[Pieces, list[int]]]:
        """Boards from before a move of the colour, each with the cells of that move."""
        grid = self.game.grid
        places = {divmod(cell, grid.columns): cell for cell in grid.cells}
        steps = {(sign * up, sign * right) for up, right in self.game.move_steps for sign in (1, -1)}
        yield pieces, [NO_CELL]  # a pass
        for (row, column), cell in places.items():
            if cell not in pieces or self.counts.colour_of(pieces[cell]) != colour:
                continue
            for near in {places.get((row + up, column + right), cell) for up, right in steps}:
                rest = {own: symbol for own, symbol in pieces.items() if own not in (cell, near)}
                if near not in pieces:  # it has come from there, or through there, and may have captured
                    yield rest | {near: pieces[cell]}, [cell, near]
                    yield rest | {near: pieces[cell], cell: SYMBOLS[1 - colour]}, [cell, near]
                elif pieces[near] == pieces[cell]:  # it was placed, alone or as half of a domino
                    yield rest, [cell, near]
