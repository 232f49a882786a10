"""Depth-first search in passes of growing depth. Its stack is explicit, so it can pause at any node."""

import math

from framework import NOBODY
from framework.compiled import Record, call, compiled, inline

from .memory import NO_MOVE, SORTED_MOVES, Memory, bring_forward, grow_table, recall, remember, table_key

HASTE = 2.0**-46  # a value shrinks by this share per ply, so that quick wins and slow losses break ties
BEST_GUESS = 0.999  # where a win is worth 1, no heuristic may rival it


@compiled
def advance(rules: Record, memory: Memory, node_limit: int) -> bool:
    """Searches on until `node_limit` moves have been made in all. Returns whether the search is complete."""
    search, frames = memory.search[0], memory.frames
    ply = search.ply
    while True:
        if ply < 0:
            ply = 0
            _open_root(rules, memory)
        frame = frames[ply]
        if frame.tried < frame.count and frame.best < frame.beta:
            if search.nodes >= node_limit:
                search.ply = ply
                return False
            search.nodes += 1
            if _descend(rules, memory, ply):
                ply += 1
                continue
        else:
            if search.keyed and ply > 0:
                remember(search, memory.table, frame)
            ply -= 1
            if ply < 0:
                if _finish_pass(search, frame):
                    return True
                continue
        _back_up(memory, ply)


@inline
def _open_root(rules: Record, memory: Memory) -> None:
    search, root = memory.search[0], memory.frames[0]
    if search.nodes == 0:
        memory.history[:] = 0
        search.action = NO_MOVE
    memory.frames[search.depth - 1].killer = NO_MOVE  # left by an earlier search
    grow_table(search, memory.table)
    root.mover, root.earned, root.weight = search.player, 0.0, 1.0
    root.alpha, root.beta, root.hint = -math.inf, math.inf, search.action
    root.best, root.guessed, root.tried = -math.inf, False, 0
    root.count = call.legal(rules, memory.states[0], root.mover, memory.moves[0])
    if search.action == NO_MOVE:
        search.action = memory.moves[0, 0]


@inline
def _finish_pass(search: Record, root: Record) -> bool:
    """Returns whether no deeper pass is wanted."""
    search.solved = not root.guessed or (search.win_lose_draw and abs(root.best) > BEST_GUESS)
    search.finished_depth = search.depth
    search.depth += 1
    return search.solved or search.depth > search.last_depth


@inline
def _descend(rules: Record, memory: Memory, ply: int) -> bool:
    """Makes the next move. Returns whether the new position needs searching; if not, it has its value."""
    search, frame, child = memory.search[0], memory.frames[ply], memory.frames[ply + 1]
    state, rewards = memory.states[ply + 1], memory.rewards
    if frame.tried < SORTED_MOVES and (search.prunes or ply == 0):
        bring_forward(frame, memory.moves[ply], memory.history[frame.mover])
    call.copy(rules, state, memory.states[ply])
    rewards[0] = rewards[1] = 0.0
    call.apply(rules, state, memory.moves[ply, frame.tried], rewards, memory.streams[0])
    # Half the lead over the other player: in a zero-sum game that is the player's own reward.
    reward = (rewards[search.player] - rewards[1 - search.player]) / rules.players
    child.earned, child.weight = frame.earned + frame.weight * reward, frame.weight * rules.discount
    child.mover = call.player(rules, state)

    is_over = child.mover == NOBODY or ply + 1 >= search.moves_left
    child.guessed = not is_over and ply + 1 >= search.depth
    if is_over or child.guessed:
        guess = call.heuristic(rules, state, search.player) if child.guessed else 0.0
        if search.win_lose_draw:
            guess = min(max(guess, -BEST_GUESS), BEST_GUESS)
        child.mover, child.best = search.player, _hastened(child.earned + child.weight * guess, ply + 1)
        return False

    child.alpha, child.beta, child.best, child.hint = -math.inf, math.inf, -math.inf, NO_MOVE
    if search.prunes and _is_settled(rules, memory, ply + 1):
        return False
    child.count, child.tried = call.legal(rules, state, child.mover, memory.moves[ply + 1]), 0
    return True


@inline
def _is_settled(rules: Record, memory: Memory, ply: int) -> bool:
    """Narrows a new frame's window, and says whether its value is known well enough without a search."""
    search, parent, frame = memory.search[0], memory.frames[ply - 1], memory.frames[ply]
    alpha, beta = max(parent.alpha, parent.best), parent.beta
    frame.alpha, frame.beta = (alpha, beta) if frame.mover == parent.mover else (-beta, -alpha)
    if search.win_lose_draw:
        quickest_win = _hastened(frame.weight, ply + 1)
        frame.beta = min(frame.beta, quickest_win)
        if frame.alpha >= quickest_win or frame.beta <= -quickest_win:
            frame.best = quickest_win if frame.alpha >= quickest_win else -quickest_win
            return True
    if not search.keyed:
        return False
    frame.key = table_key(call.key(rules, memory.states[ply], frame.mover), frame, ply)
    return recall(search, memory.table, frame)


@inline
def _back_up(memory: Memory, ply: int) -> None:
    """Hands a frame the value of the move that it has just tried."""
    search, frame, child = memory.search[0], memory.frames[ply], memory.frames[ply + 1]
    move = memory.moves[ply, frame.tried]
    value = child.best if child.mover == frame.mover else -child.best
    frame.tried += 1
    frame.guessed |= child.guessed
    if value <= frame.best:
        return
    frame.best, frame.best_move = value, move
    if ply == 0:
        # A pass tries the last one's choice first, so even part of a pass improves on it.
        search.action, search.value = move, value
    elif value >= frame.beta:
        frame.guessed = child.guessed  # this move alone proves the bound
        frame.killer = move
        memory.history[frame.mover, move] += (search.depth - ply) ** 2


@inline
def _hastened(value: float, ply: int) -> float:
    return value * (1.0 - HASTE * ply)
