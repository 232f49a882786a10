"""A hash table with a row for each state that was met, and an entry for each action that is legal there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from framework import UsageError
from framework.compiled import Array, Record, call, compiled, inline, layout, mix, signed, unsigned

MAX_ENTRIES = 25_000_000  # about 1 GB
ABSENT = -1

ROW = layout(
    key=np.int64,
    context=np.int64,  # hashes the player and the legal actions, since one key may come with several masks
    visits=np.int64,
    first=np.int32,
    count=np.int32,
    player=np.int32,
    is_given=np.bool_,  # whether it holds the exact policy of a fixed player
)
ENTRY = layout(value=np.float64, policy=np.float64, average=np.float64, visits=np.int64, action=np.int32)
USED = layout(rows=np.int64, entries=np.int64)


class Table(NamedTuple):
    rows: Array
    entries: Array
    used: Record
    slots: Array  # open addressing: a row's number plus one, or 0 where free


def new_table(rows: int, entries: int) -> Table:
    """An empty table with this much room."""
    slots = np.zeros(1 << (2 * rows).bit_length(), np.int32)
    return Table(np.zeros(rows, ROW), np.zeros(entries, ENTRY), np.zeros(1, USED)[0], slots)


def contents(table: Table) -> dict[str, Array]:
    return {"rows": table.rows[: table.used["rows"]], "entries": table.entries[: table.used["entries"]]}


def table_of(rows: Array, entries: Array) -> Table:
    """A new table with these contents."""
    table = new_table(len(rows), len(entries))
    table.rows[: len(rows)], table.entries[: len(entries)] = rows, entries
    table.used["rows"], table.used["entries"] = len(rows), len(entries)
    _index(table)
    return table


def joined(tables: Sequence[Table]) -> Table:
    """A table with each player's rows from the table of that player's number."""
    own_rows, own_entries = [], []
    for player, table in enumerate(tables):
        rows, entries = contents(table).values()
        own_rows.append(rows[rows["player"] == player])
        own_entries.append(entries[np.repeat(rows["player"] == player, rows["count"])])
    rows = np.concatenate(own_rows)
    rows["first"] = rows["count"].cumsum() - rows["count"]
    return table_of(rows, np.concatenate(own_entries))


def grown(table: Table, players: int, actions: int) -> Table:
    """The table with about twice the room, and at least enough for one more move."""
    rows, entries = contents(table).values()
    if len(entries) + players * actions > MAX_ENTRIES:
        raise UsageError(
            f"The table has reached its limit of {MAX_ENTRIES:,} action values, in {len(rows):,} states. "
            "Lower learner.steps, or choose a smaller game or a learner with a network."
        )
    room = table.entries
    if len(room) < MAX_ENTRIES:
        # Memory costs nothing until it is written, so a large table takes all at once, and is copied no more.
        wanted = 2 * len(entries) + players * actions
        room = np.zeros(wanted if wanted < MAX_ENTRIES // 16 else MAX_ENTRIES, ENTRY)
        room[: len(entries)] = entries
    larger = new_table(2 * len(rows) + players, 0)._replace(entries=room, used=table.used)
    larger.rows[: len(rows)] = rows
    _index(larger)
    return larger


@inline
def has_room(table: Table, rows: int, entries: int) -> bool:
    return table.used.rows + rows <= len(table.rows) and table.used.entries + entries <= len(table.entries)


@inline
def span(table: Table, row: int) -> slice:
    """Where the row's entries lie."""
    first = table.rows[row]["first"]
    return slice(first, first + table.rows[row]["count"])


@inline
def find(rules: Record, table: Table, state: Array, player: int, listed: Array, add: bool) -> int:
    """The row of what the player sees. A new one is added, or else is ABSENT. `listed` is scratch space."""
    key, count = call.key(rules, state, player), call.legal(rules, state, player, listed)
    context = signed(mix(~player))
    for index in range(count):
        context ^= signed(mix(listed[index] + 1))
    slot = _slot(table, key, context)
    if table.slots[slot] == 0 and add:
        row = table.rows[table.used.rows]
        row.key, row.context, row.player = key, context, player
        row.first, row.count = table.used.entries, count
        for index in range(count):
            table.entries[row.first + index].action = listed[index]
        table.used.rows += 1
        table.used.entries += count
        table.slots[slot] = table.used.rows
    return table.slots[slot] - 1


@inline
def _slot(table: Table, key: int, context: int) -> int:
    """The slot that holds this row, or the free one where it belongs."""
    mask = unsigned(len(table.slots) - 1)
    slot = mix(key ^ context) & mask
    while table.slots[slot]:
        row = table.rows[table.slots[slot] - 1]
        if row.key == key and row.context == context:
            break
        slot = (slot + unsigned(1)) & mask
    return slot


@compiled
def _index(table: Table) -> None:
    for row in range(table.used.rows):
        table.slots[_slot(table, table.rows[row].key, table.rows[row].context)] = row + 1
