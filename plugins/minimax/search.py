"""Principal variation search in passes of growing depth. Its stack is explicit, so it can pause at any node.

A solver also dives: after each pass it tries the last depth at once, for a multiple of that pass's nodes.
What an abandoned dive has proven stays in the table. So a deep ending costs few passes, and a short win is
found even where other lines never end.
"""

import math

from framework import NOBODY
from framework.compiled import Record, call, compiled, inline

from .memory import NO_DIVE, NO_MOVE, Memory, place_of
from .ordering import choose_move, list_moves, note_cutoff, note_preview
from .table import grow_table, recall, remember, table_key

BEST_GUESS = 0.999  # where a win is worth 1, no heuristic may rival it
DIVE_SHARE = 16  # the nodes that a dive may take, for each node of the pass before it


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
            if search.nodes >= search.dive_until:  # abandon it for the next pass
                ply, search.depth, search.dive_until = -1, search.finished_depth + 1, NO_DIVE
                continue
            search.nodes += 1
            is_preview = not choose_move(rules, memory, ply)
            is_settled = _make_move(rules, memory, ply, is_preview)
            if is_preview:
                note_preview(rules, memory, ply, is_settled)
                continue
            if not is_settled:
                ply += 1
                list_moves(rules, memory, ply)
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
    root.mover, root.earned, root.weight, root.nodes_before = search.player, 0.0, 1.0, search.nodes
    root.alpha, root.beta = -math.inf, 1.0 if search.solves and search.win_lose_draw else math.inf
    root.best, root.guessed, root.is_principal, root.repeats = -math.inf, False, True, False
    list_moves(rules, memory, 0)
    root.hint = NO_MOVE if search.nodes == 0 else search.action
    if search.nodes == 0:
        memory.history[:] = 0
        for finding in memory.findings:
            finding.visits, finding.value = 0, math.nan
        search.action, root.killer, root.line_length = memory.moves[0, 0], NO_MOVE, 0
    entries = 2 * search.nodes if search.dive_until == NO_DIVE else search.dive_until // 2
    grow_table(search, memory.table, entries)


@inline
def _finish_pass(search: Record, root: Record) -> bool:
    """Returns whether no further pass is wanted."""
    search.solved = not root.guessed or (search.win_lose_draw and abs(root.best) > BEST_GUESS)
    was_dive = search.dive_until != NO_DIVE
    search.finished_depth = search.deepest_ply if was_dive and search.solved else search.depth
    if search.solved or search.depth == search.last_depth:
        return True
    search.depth = search.last_depth if search.solves else search.depth + 1
    if search.solves:
        search.dive_until = search.nodes + DIVE_SHARE * (search.nodes - root.nodes_before)
    return False


@inline
def _make_move(rules: Record, memory: Memory, ply: int, is_preview: bool) -> bool:
    """Fills the next frame. Returns whether its value is known well enough without a search."""
    search, frame, child = memory.search[0], memory.frames[ply], memory.frames[ply + 1]
    state, rewards = memory.states[ply + 1], memory.rewards
    move = memory.moves[ply, frame.ranked if is_preview else frame.tried]
    if ply >= search.deepest_ply:
        search.deepest_ply, child.killer = ply + 1, NO_MOVE  # an earlier search has left one
    call.copy(rules, state, memory.states[ply])
    rewards[0] = rewards[1] = 0.0
    call.apply(rules, state, move, rewards, memory.streams[0])
    # Half the lead over the other player: in a zero-sum game that is the player's own reward.
    reward = (rewards[search.player] - rewards[1 - search.player]) / rules.players
    child.earned, child.weight = frame.earned + frame.weight * reward, frame.weight * rules.discount
    child.mover, child.nodes_before, child.line_length = call.player(rules, state), search.nodes, 0

    is_over = child.mover == NOBODY or ply + 1 >= search.moves_left
    child.guessed = not is_over and ply + 1 >= search.depth
    if is_over or child.guessed:
        guess = call.heuristic(rules, state, search.player) if child.guessed else 0.0
        if search.win_lose_draw:
            guess = min(max(guess, -BEST_GUESS), BEST_GUESS)
        child.best = _hastened(search, child.earned + child.weight * guess, ply + 1)
        child.mover, child.is_principal = search.player, True
        return True

    child.alpha, child.beta, child.best, child.hint = -math.inf, math.inf, -math.inf, NO_MOVE
    child.is_principal, child.repeats = True, False
    if not search.prunes:
        return False
    child.is_principal = frame.is_principal and (frame.tried == 0 or frame.repeats) and not is_preview
    is_null = frame.is_principal and not (child.is_principal or is_preview)  # further down it is inherited
    return _narrow_window(rules, memory, ply + 1, is_null)


@inline
def _narrow_window(rules: Record, memory: Memory, ply: int, is_null: bool) -> bool:
    """Gives a new frame its window, and says whether the game's bounds or the table settle it."""
    search, parent, frame = memory.search[0], memory.frames[ply - 1], memory.frames[ply]
    alpha, beta = max(parent.alpha, parent.best), parent.beta
    if is_null:
        beta = alpha + max(abs(alpha) * 2.0**-52, 1e-300)  # just above it, also at 0
    frame.alpha, frame.beta = (alpha, beta) if frame.mover == parent.mover else (-beta, -alpha)
    if search.win_lose_draw:
        quickest_win = _hastened(search, frame.weight, ply + 1)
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
    if frame.is_principal:
        is_better = value > max(frame.alpha, frame.best)
        is_exact = child.is_principal and (is_better or not frame.repeats)
        frame.repeats = is_better and not child.is_principal
        if ply == 0:
            _note_finding(memory, move, value, is_exact)
        if frame.repeats:
            return
    frame.tried += 1
    frame.guessed |= child.guessed
    if value <= frame.best:
        return
    frame.best, frame.best_move = value, move
    if frame.is_principal:
        memory.lines[ply, 0], frame.line_length = move, child.line_length + 1
        for index in range(child.line_length):
            memory.lines[ply, index + 1] = memory.lines[ply + 1, index]
    if ply == 0:
        # A pass tries the last one's choice first, so even part of a pass improves on it.
        search.action, search.value = move, value
    if value >= frame.beta:
        frame.guessed = child.guessed  # this move alone proves the bound
        note_cutoff(memory, ply, move)


@inline
def _note_finding(memory: Memory, move: int, value: float, is_exact: bool) -> None:
    finding, child = memory.findings[place_of(move, memory.findings)], memory.frames[1]
    finding.visits += 1 + memory.search[0].nodes - child.nodes_before
    if not memory.frames[0].repeats:
        finding.value, finding.is_exact, finding.guessed = value, is_exact, child.guessed


@inline
def _hastened(search: Record, value: float, ply: int) -> float:
    return value * (1.0 - search.haste * ply)
