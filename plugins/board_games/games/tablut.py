"""Tablut: the attackers, who move first, hunt a king who wins by reaching the edge.

An action is `4 * target + direction`, which moves the nearest piece that way, or the pass after those.
"""

import numpy as np

from framework import Options, UsageError
from framework.compiled import Functions, Pointer, Record, inline, unsigned

from .. import (
    COLUMN,
    DRAW,
    LOSS,
    ROW,
    TURN_LIMIT,
    WIN,
    Bits,
    BoardGame,
    Grid,
    Look,
    Piece,
    Step,
    bit,
    capacity,
    colour_of,
    constant_plane,
    count,
    empty_cells,
    end_game,
    end_turn,
    hash_cells,
    heuristic_value,
    highest,
    join,
    key_of_pieces,
    list_moves,
    load,
    lowest,
    neighbours,
    only_if,
    player,
    playout_by_moves,
    random_cell,
    set_out_pieces,
    store,
    write_planes,
)

SIDE = 9
ATTACKERS = "d1 e1 f1 e2 d9 e9 f9 e8 a4 a5 a6 b5 i4 i5 i6 h5"
DEFENDERS = "c5 d5 f5 g5 e3 e4 e6 e7"
THRONE = "e5"
ATTACKING = 0  # the colour

LEFT, RIGHT, DOWN, UP = range(4)  # a direction ^ 1 is its opposite
PASS = 4 * SIDE**2

CROWN = "M-9 7l-2-13 6.5 5.5L0-9l4.5 8.5L11-6 9 7z"
DISC = "M-17 0a17 17 0 1 1 34 0a17 17 0 1 1-34 0"
KING = Piece("king", "#fbfaf6", "#8a5f05", DISC + CROWN, outline_width=2)
EMPTY_THRONE = Piece("throne", "none", "#7d5a1c", CROWN)


@inline
def shifted(cells: Bits, direction: int, distance: int) -> Bits:
    """Cells that leave by a side come in at the other."""
    places = distance if direction < DOWN else distance * SIDE
    return cells << places if direction % 2 == 1 else cells >> places


@inline
def towards(setup: Record, cells: Bits, direction: int) -> Bits:
    return shifted(cells, direction, 1) & load(setup.enterable[direction])


@inline
def slide(setup: Record, state: Record, pieces: Bits, direction: int) -> Bits:
    """The cells that the pieces can reach in one direction, by leaps that double (Kogge and Stone 1973)."""
    free = empty_cells(setup, state) & ~load(setup.throne) & load(setup.enterable[direction])
    reached = shifted(pieces, direction, 1) & free
    for distance in (1, 2, 4):
        reached |= shifted(reached, direction, distance) & free
        free &= shifted(free, direction, distance)
    return reached


@inline
def targets(setup: Record, state: Record, pieces: Bits) -> tuple[Bits, Bits, Bits, Bits]:
    return (
        slide(setup, state, pieces, LEFT),
        slide(setup, state, pieces, RIGHT),
        slide(setup, state, pieces, DOWN),
        slide(setup, state, pieces, UP),
    )


@inline
def sandwiched(setup: Record, piece: Bits, hostile: Bits) -> Bits:
    """The cells between a piece and a hostile cell."""
    cells = only_if(piece, False)
    for direction in range(4):
        cells |= towards(setup, piece, direction) & towards(setup, hostile, direction ^ 1)
    return cells


@inline
def takes_king(setup: Record, king: Bits, piece: Bits, attackers: Bits) -> bool:
    guards, throne = neighbours(setup, king), load(setup.throne)
    if (king | guards) & throne:
        return bool(guards & piece) and not guards & ~(attackers | throne)
    return bool(king & sandwiched(setup, piece, attackers))


@inline
def reset(setup: Record, state: Record, rng: Record) -> None:
    set_out_pieces(setup, state, rng)
    store(state.king, load(setup.throne))


@inline
def legal(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    actions[0] = PASS  # unless a move takes its place; both sides are never stuck at once
    return max(1, list_moves(targets(setup, state, load(state.own)), actions))


@inline
def apply(setup: Record, state: Record, action: int, rewards: Pointer, rng: Record) -> None:
    own, other, king = load(state.own), load(state.other), load(state.king)
    has_won = False
    if action != PASS:
        piece, in_line = bit(setup, action >> 2), own & load(setup.rays[unsigned(action ^ 1)])
        origin = bit(setup, highest(in_line) if action & 1 else lowest(in_line))
        own ^= origin | piece
        other &= king | ~sandwiched(setup, piece, own | load(setup.throne))
        if origin == king:
            store(state.king, piece)
            has_won = bool(piece & load(setup.edge))
        elif state.colour == ATTACKING and takes_king(setup, king, piece, own):
            other ^= king
            has_won = True
    end_turn(state, own, other)
    if has_won or state.turns == TURN_LIMIT:
        end_game(state, rewards, WIN if has_won else DRAW)


@inline
def key(setup: Record, state: Record, observer: int) -> int:
    return hash_cells(key_of_pieces(setup, state, observer), load(state.king))


@inline
def observe(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    is_attacking = colour_of(state, observer) == ATTACKING
    write_planes(
        setup,
        state,
        observer,
        out,
        (constant_plane(setup, is_attacking), load(state.king), load(setup.throne)),
    )


@inline
def heuristic(setup: Record, state: Record, observer: int) -> float:
    """Men, of which a defender is worth two attackers, and the king's open roads to the edge."""
    own, other = load(state.own), load(state.other)
    attackers, defenders = (own, other) if state.colour == ATTACKING else (other, own)
    left, right, down, up = targets(setup, state, load(state.king))
    roads = count((left | right | down | up) & load(setup.edge))
    lead = 0.1 * (count(attackers) - 2 * (count(defenders) - 1)) - 0.5 * roads
    return heuristic_value(state, observer, lead if state.colour == ATTACKING else -lead)


@inline
def play_random(setup: Record, state: Record, rewards: Pointer, rng: Record) -> int:
    moves, action = join(targets(setup, state, load(state.own))), PASS
    if moves:
        direction, target = divmod(random_cell(rng, moves), capacity(load(state.own)))
        action = 4 * target + direction
    apply(setup, state, action, rewards, rng)
    return action


playout = playout_by_moves(play_random)


def ray(cell: int, way: Step) -> list[int]:
    """The cells from this one to the edge."""
    places = divmod(cell, SIDE) + np.outer(range(SIDE), way)
    return [row * SIDE + column for row, column in places.tolist() if 0 <= row < SIDE and 0 <= column < SIDE]


class Tablut(BoardGame):
    functions = Functions(
        reset, player, legal, apply, key=key, observe=observe, heuristic=heuristic, playout=playout
    )
    move_limit = TURN_LIMIT
    own_planes = 3
    move_steps = ((0, -1), (0, 1), (-1, 0), (1, 0))
    look = Look(shaded=THRONE, shade="#cf9f45", rim="#6b3f2e", ink="#f3e6cc").with_pieces(
        {"K": KING, "+": EMPTY_THRONE}
    )

    def __init__(self, options: Options) -> None:
        grid = Grid(SIDE, SIDE, (ROW, COLUMN))
        super().__init__(options, grid, PASS + 1, king=grid.bitboard)
        self.setup = grid.setup(
            start=np.array([grid.named(ATTACKERS), grid.named(f"{DEFENDERS} {THRONE}")]),
            throne=grid.named(THRONE),
            enterable=np.array(
                [grid.having_neighbours(axis, far) for axis in (ROW, COLUMN) for far in (1, -1)]
            ),
            rays=np.array([grid.pack(ray(cell, way)) for cell in grid.cells for way in self.move_steps]),
            edge=grid.edge(),
        )

    def pieces(self, fields: Record) -> dict[int, str]:
        men = super().pieces(fields)
        king = self.grid.unpack(fields["king"]) & men.keys()
        return {self.grid.names.index(THRONE): "+"} | men | dict.fromkeys(king, "K")

    def set_up(self, fields: Record, pieces: dict[int, str], task: str) -> Record:
        kings = [cell for cell, symbol in pieces.items() if symbol == "K"]
        if len(kings) > 1:
            raise UsageError(f"The board has {len(kings)} kings, and can have only one.")
        if not kings and list(pieces.values()).count("O") > len(DEFENDERS.split()):
            raise UsageError("The defenders have a man too many, and no king. Write the king as K.")
        if pieces.get(self.grid.names.index(THRONE)) in ("X", "O"):
            raise UsageError(f"Only the king, K, may stand on the throne at {THRONE}.")
        fields["king"] = self.grid.pack(kings)
        return fields

    def result(self, fields: Record) -> float | None:
        king = self.grid.unpack(fields["king"])
        if king - self.grid.unpack(self.setup["edge"]):
            return None
        return WIN if bool(king) == (fields["colour"] == ATTACKING) else LOSS
