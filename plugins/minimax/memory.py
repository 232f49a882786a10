"""What a search keeps between its slices: the line it is on, and what it has learned about moves."""

from typing import NamedTuple

import numpy as np

from framework import Environment
from framework.compiled import STREAM, Array, inline, layout, unsigned

MAX_DEPTH = 500
NO_MOVE = -1
NO_DIVE = 2**62

SEARCH = layout(
    serial=np.int32,  # tells this search's table entries from older ones, so the table is never cleared
    prunes=np.bool_,  # alpha-beta, with the table and move ordering; else plain minimax
    solves=np.bool_,  # whether it dives to the last depth between its passes
    keyed=np.bool_,
    win_lose_draw=np.bool_,
    haste=np.float64,  # a value shrinks by this share per ply, so that quick wins and slow losses break ties
    player=np.int64,  # at the root
    moves_left=np.int64,  # until the environment's move limit
    last_depth=np.int64,
    depth=np.int64,  # of the pass under way
    dive_until=np.int64,  # the count of nodes at which a dive is abandoned; NO_DIVE in other passes
    ply=np.int64,
    deepest_ply=np.int64,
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
    nodes_before=np.int64,  # the search's count when it came here
    alpha=np.float64,
    beta=np.float64,
    best=np.float64,
    best_move=np.int64,
    hint=np.int64,  # the best move of the pass before
    killer=np.int64,  # the last move that cut off a node of this ply
    count=np.int64,  # of legal moves
    ranked=np.int64,  # how many of them have a priority
    tried=np.int64,
    line_length=np.int64,  # of its principal variation
    has_priorities=np.bool_,  # whether it is worth ranking
    guessed=np.bool_,  # whether `best` rests on a position at the depth limit
    is_principal=np.bool_,  # whether its value is wanted, and not only a bound from a null window
    repeats=np.bool_,  # whether a null window has shown that the move under way is worth a full search
)

# The latest finding about a move at the root.
FINDING = layout(
    visits=np.int64,
    value=np.float64,  # NaN until there is one
    is_exact=np.bool_,  # else the value is an upper bound
    guessed=np.bool_,
)

ENTRY = layout(
    key=np.int64,
    value=np.float64,
    serial=np.int32,
    move=np.int32,
    work=np.float32,  # the nodes that it took
    depth=np.int16,
    bound=np.int8,
)
CACHE_LINE = 64  # bytes: two entries


class Memory(NamedTuple):
    search: Array  # one SEARCH
    frames: Array  # this and the next four have a row per ply
    states: Array
    moves: Array
    priorities: Array  # of the `moves`
    lines: Array  # principal variations
    findings: Array  # by action
    history: Array  # [player, action]: how much cutting off each move has done
    table: Array  # of ENTRY
    rewards: Array
    streams: Array  # one, which the rules ask for but never draw from


def new_memory(env: Environment, table_bits: int) -> Memory:
    plies = MAX_DEPTH + 1
    return Memory(
        np.zeros(1, SEARCH),
        np.zeros(plies, FRAME),
        env.rules.new_states(plies),
        np.empty((plies, env.actions), np.int32),
        np.empty((plies, env.actions)),
        np.empty((plies, MAX_DEPTH), np.int32),
        np.zeros(env.actions, FINDING),
        np.zeros((env.players, env.actions), np.int64),
        _aligned_bytes(ENTRY.itemsize << table_bits).view(ENTRY),
        np.zeros(2),
        np.zeros(1, STREAM),
    )


@inline
def place_of(move: int, by_action: Array) -> int:
    """A move as an index. Faulty rules may list any id, which their guard refuses only once it is made."""
    return min(unsigned(move), unsigned(len(by_action) - 1))


def _aligned_bytes(size: int) -> Array:
    room = np.zeros(size + CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % CACHE_LINE :][:size]
