"""What a search keeps between its slices: the line it is on, and what it has learned about moves."""

from typing import NamedTuple

import numpy as np

from framework import Environment
from framework.compiled import STREAM, Array, Record, inline, layout, mix, signed, unsigned

MAX_DEPTH = 500
ANY_DEPTH = MAX_DEPTH + 1  # of a result that owes nothing to the depth limit
NO_MOVE = -1
SORTED_MOVES = 8  # a node that these do not cut off is seldom cut off at all

SEARCH = layout(
    serial=np.int64,  # tells this search's table entries from older ones, so the table is never cleared
    prunes=np.bool_,  # alpha-beta, with the table and move ordering; else plain minimax
    keyed=np.bool_,
    win_lose_draw=np.bool_,
    player=np.int64,  # at the root
    moves_left=np.int64,  # until the environment's move limit
    last_depth=np.int64,
    depth=np.int64,  # of the pass under way
    ply=np.int64,
    nodes=np.int64,
    table_size=np.int64,  # the part in use, a power of two
    # The answer so far.
    action=np.int64,
    value=np.float64,
    finished_depth=np.int64,
    solved=np.bool_,
)

# A position on the current line. Values count from the root, and are those of the frame's mover.
FRAME = layout(
    mover=np.int64,
    earned=np.float64,  # by the root's player on the way here, discounted
    weight=np.float64,  # the discount of the next reward
    key=np.int64,
    alpha=np.float64,
    beta=np.float64,
    best=np.float64,
    best_move=np.int64,
    hint=np.int64,  # the best move of the pass before
    killer=np.int64,  # the last move that cut off a node of this ply
    count=np.int64,
    tried=np.int64,
    guessed=np.bool_,  # whether `best` rests on a position at the depth limit
)

EXACT, AT_LEAST, AT_MOST = range(3)
ENTRY = layout(key=np.int64, serial=np.int64, value=np.float64, move=np.int32, depth=np.int16, bound=np.int8)


class Memory(NamedTuple):
    search: Array  # one SEARCH
    frames: Array  # this and the next two have a row per ply
    states: Array
    moves: Array
    history: Array  # [player, action]: how much cutting off each move has done
    table: Array  # of ENTRY
    rewards: Array
    streams: Array  # one, which the rules ask for but never draw from


def new_memory(env: Environment, table_bits: int) -> Memory:
    return Memory(
        np.zeros(1, SEARCH),
        np.zeros(MAX_DEPTH + 1, FRAME),
        env.rules.new_states(MAX_DEPTH + 1),
        np.empty((MAX_DEPTH + 1, env.actions), np.int32),
        np.zeros((env.players, env.actions), np.int64),
        np.zeros(2**table_bits, ENTRY),
        np.zeros(2),
        np.zeros(1, STREAM),
    )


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
    entry = table[unsigned(frame.key & (search.table_size - 1))]
    if entry.key != frame.key or entry.serial != search.serial:
        return False
    frame.hint = entry.move
    is_enough = (
        entry.bound == EXACT
        or (entry.bound == AT_LEAST and entry.value >= frame.beta)
        or (entry.bound == AT_MOST and entry.value <= frame.alpha)
    )
    if entry.depth < search.depth or not is_enough:
        return False
    frame.best, frame.guessed = entry.value, entry.depth != ANY_DEPTH
    return True


@inline
def remember(search: Record, table: Array, frame: Record) -> None:
    entry = table[unsigned(frame.key & (search.table_size - 1))]
    entry.key, entry.serial, entry.value, entry.move = frame.key, search.serial, frame.best, frame.best_move
    entry.depth = search.depth if frame.guessed else ANY_DEPTH
    entry.bound = AT_LEAST if frame.best >= frame.beta else AT_MOST if frame.best <= frame.alpha else EXACT


@inline
def grow_table(search: Record, table: Array) -> None:
    """Keeps the part in use in step with the search, since fresh memory is slow to touch."""
    while search.table_size < min(2 * search.nodes, len(table)):
        for index in range(search.table_size):
            table[search.table_size + index] = table[index]
        search.table_size *= 2


@inline
def bring_forward(frame: Record, moves: Array, history: Array) -> None:
    """Makes the most promising untried move the next: the hint, the killer, then by history."""
    chosen, highest = frame.tried, 0
    for index in range(frame.tried, frame.count):
        move = moves[unsigned(index)]
        if move == frame.hint:
            chosen = index
            break
        promise = 2**62 if move == frame.killer else history[unsigned(move)]
        if promise > highest:
            chosen, highest = index, promise
    moves[frame.tried], moves[chosen] = moves[chosen], moves[frame.tried]
