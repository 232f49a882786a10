"""From a bitboard to its cells: one by its number, one at random, or all as a list of actions."""

from framework.compiled import Pointer, Record, below, inline, unsigned

from ..vectors.bits import Bits, count, join, load, lowest, words
from ..vectors.listing import BYTE_PLACES, write_eight
from ..vectors.ranks import nth_bit, nth_cell

BYTE = unsigned(0xFF)


@inline
def bit(setup: Record, cell: int) -> Bits:
    """The bitboard of this cell alone. It is empty for the action that follows the last cell."""
    return load(setup.alone[unsigned(cell)])


@inline
def random_cell(rng: Record, cells: Bits) -> int:
    """The number of a uniform choice among `cells`, which must not be empty."""
    return nth_cell(cells, below(rng, count(cells)))


@inline
def random_bit(rng: Record, cells: Bits) -> Bits:
    """A uniform choice among `cells`, as a bitboard. It is empty if they are."""
    return nth_bit(cells, below(rng, count(cells)))


@inline
def list_cells(cells: Bits, spacing: int, offset: int, actions: Pointer, length: int) -> int:
    """Writes `spacing * cell + offset` per cell to `actions`, from index `length`. Returns the new length."""
    for word in words(cells):
        while word:
            actions[length] = spacing * lowest(word) + offset
            length += 1
            word &= word - unsigned(1)
        offset += spacing * 64
    return length


@inline
def list_many_cells(cells: Bits, actions: Pointer) -> int:
    """Lists a crowded bitboard a byte at a time. Spare entries are written only where later cells will be."""
    length, total = 0, count(cells)
    for index, word in enumerate(words(cells)):
        first = 64 * index
        while word and length + 8 <= total:
            actions[length + 7] = 0  # for the checked mode to see; LLVM drops it
            write_eight(actions, length, BYTE_PLACES[word & BYTE], first)
            length, first, word = length + count(word & BYTE), first + 8, word >> unsigned(8)
        length = list_cells(join((word,)), 1, first, actions, length)
    return length


@inline
def list_moves(kinds: tuple[Bits, ...], actions: Pointer) -> int:
    """Writes `len(kinds) * cell + kind` to `actions` for each cell of each kind, and returns how many."""
    length = 0
    for kind, cells in enumerate(kinds):
        length = list_cells(cells, len(kinds), kind, actions, length)
    return length
