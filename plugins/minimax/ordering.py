"""The order in which alpha-beta tries moves. It decides the time that a search takes, and never a value.

The hint comes first. If that does not cut the position off, the other moves get priorities: from the game's
own rule, or else from a preview of each. Ties go to the killer, and then to the history of cut-offs.
"""

import math

from framework.compiled import Array, Record, call, inline, unsigned

from .memory import NO_MOVE, Memory, place_of

SORTED_MOVES = 8  # a node that these do not cut off is seldom cut off at all
# The plies that must lie below a position for each way of ranking to repay its cost.
RULE_HEIGHT, PREVIEW_HEIGHT = 2, 5
KILLER = 2**62  # above any history
MOBILITY = 1e-6  # the worth of a legal move, where there is no heuristic


@inline
def list_moves(rules: Record, memory: Memory, ply: int) -> None:
    search, frame = memory.search[0], memory.frames[ply]
    frame.count, frame.tried = call.legal(rules, memory.states[ply], frame.mover, memory.moves[ply]), 0
    height = RULE_HEIGHT if rules.move_priority else PREVIEW_HEIGHT
    frame.has_priorities = search.prunes and search.depth - ply >= height and frame.count > 1
    frame.ranked = 0 if frame.has_priorities else frame.count


@inline
def choose_move(rules: Record, memory: Memory, ply: int) -> bool:
    """Puts the move to try next at the index `tried`. Returns False if it first wants a preview."""
    frame, moves, priorities = memory.frames[ply], memory.moves[ply], memory.priorities[ply]
    if frame.repeats or frame.tried >= SORTED_MOVES:
        return True
    if frame.tried == 0 and frame.hint != NO_MOVE:
        for index in range(frame.count):
            if moves[index] == frame.hint:
                moves[0], moves[index] = moves[index], moves[0]
                frame.ranked = max(frame.ranked, 1)
                return True
    if frame.ranked < frame.count:
        if not rules.move_priority:
            return False
        for index in range(frame.ranked, frame.count):
            priorities[unsigned(index)] = call.move_priority(
                rules, memory.states[ply], moves[unsigned(index)]
            )
        frame.ranked = frame.count
    if memory.search[0].prunes:
        _bring_forward(frame, moves, priorities, memory.history[frame.mover])
    return True


@inline
def note_preview(rules: Record, memory: Memory, ply: int, is_settled: bool) -> None:
    """Ranks the move at the index `ranked` by the position after it: its value, or else a guess at that."""
    search, frame, child = memory.search[0], memory.frames[ply], memory.frames[ply + 1]
    state, priorities = memory.states[ply + 1], memory.priorities[ply]
    if is_settled:
        value, owner = child.best, child.mover
    elif rules.heuristic:
        value, owner = (
            child.earned + child.weight * call.heuristic(rules, state, search.player),
            search.player,
        )
    else:
        value, owner = MOBILITY * call.legal(rules, state, child.mover, memory.moves[ply + 1]), child.mover
    priorities[frame.ranked] = value if owner == frame.mover else -value
    if is_settled and priorities[frame.ranked] >= frame.beta:  # an enhanced transposition cut-off
        priorities[frame.ranked] = math.inf
        priorities[frame.ranked + 1 : frame.count] = 0.0
        frame.ranked = frame.count
    else:
        frame.ranked += 1


@inline
def note_cutoff(memory: Memory, ply: int, move: int) -> None:
    frame = memory.frames[ply]
    history, frame.killer = memory.history[frame.mover], move
    history[place_of(move, history)] += memory.search[0].nodes - frame.nodes_before


@inline
def _bring_forward(frame: Record, moves: Array, priorities: Array, history: Array) -> None:
    first, count, killer, has_priorities = frame.tried, frame.count, frame.killer, frame.has_priorities
    chosen, highest, most_merit = first, -math.inf, -1
    for index in range(first, count if has_priorities else first):
        highest = max(highest, priorities[unsigned(index)])
    for index in range(first, count):
        move = moves[unsigned(index)]
        merit = KILLER if move == killer else history[place_of(move, history)]
        if merit > most_merit and (not has_priorities or priorities[unsigned(index)] == highest):
            chosen, most_merit = index, merit
    moves[first], moves[chosen] = moves[chosen], moves[first]
    if has_priorities:
        priorities[chosen] = priorities[first]
