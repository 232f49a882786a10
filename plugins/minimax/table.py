"""The transposition table. A key has two slots: one keeps the costliest result, and one the latest."""

import numpy as np

from framework.compiled import Array, Record, inline, mix, signed, unsigned

from .memory import NO_DIVE

ANY_DEPTH = -1  # of a result that owes nothing to the depth limit
EXACT, AT_LEAST, AT_MOST = range(3)
SLOTS = 2


@inline
def table_key(position_key: int, frame: Record, ply: int) -> int:
    """Lines share an entry only if they are as long and earned as much.

    So an entry holds under any discount, move limit or cycle, and a deeper result never stands in for a
    shallower one: alpha-beta's value is exactly that of minimax.
    """
    circumstances = mix(signed(np.float64(frame.earned).view(np.int64))) + unsigned(2 * ply + frame.mover)
    return signed(mix(mix(position_key) ^ circumstances))


@inline
def recall(search: Record, table: Array, frame: Record) -> bool:
    """Gives the frame its hint, and says whether the table also settled its value."""
    first = _first_slot(search, frame.key)
    entry = table[unsigned(first + (not _holds(search, table[unsigned(first)], frame.key)))]
    if not _holds(search, entry, frame.key):
        return False
    is_current = entry.depth in (search.depth, ANY_DEPTH)
    if is_current or search.dive_until == NO_DIVE:  # a dive wants the quickest proof, not the best guess
        frame.hint = entry.move
    is_enough = (
        entry.bound == EXACT
        or (entry.bound == AT_LEAST and entry.value >= frame.beta)
        or (entry.bound == AT_MOST and entry.value <= frame.alpha)
    )
    # A principal frame is searched all the same, for the sake of its variation.
    if frame.is_principal or not (is_current and is_enough):
        return False
    frame.best, frame.guessed = entry.value, entry.depth != ANY_DEPTH
    return True


@inline
def remember(search: Record, table: Array, frame: Record) -> None:
    first, work = _first_slot(search, frame.key), search.nodes - frame.nodes_before
    entry = table[unsigned(first)]
    if _holds(search, entry, frame.key):
        if frame.guessed and entry.depth == ANY_DEPTH and entry.work > work:
            return  # a costly proof outlasts a guess
        work = max(work, int(entry.work))
    elif entry.serial == search.serial:
        if work < entry.work:
            entry = table[unsigned(first + 1)]
        else:
            table[unsigned(first + 1)] = entry
    entry.key, entry.serial, entry.value, entry.move = frame.key, search.serial, frame.best, frame.best_move
    entry.work, entry.depth = work, search.depth if frame.guessed else ANY_DEPTH
    entry.bound = AT_LEAST if frame.best >= frame.beta else AT_MOST if frame.best <= frame.alpha else EXACT


@inline
def grow_table(search: Record, table: Array, wanted: int) -> None:
    """Keeps the part in use in step with the search, since fresh memory is slow to touch."""
    while search.table_size < min(wanted, len(table)):
        half = search.table_size
        for index in range(half):
            table[half + index] = table[index]
            table[index if table[index].key & half else half + index].serial = 0
        search.table_size *= 2


@inline
def _first_slot(search: Record, key: int) -> int:
    return key & (search.table_size - SLOTS)


@inline
def _holds(search: Record, entry: Record, key: int) -> bool:
    return (entry.key == key) & (entry.serial == search.serial)
