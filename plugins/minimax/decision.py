"""What a search has decided, and what it found out about each move."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from framework import Decision, Environment, Move, State

from .memory import FINDING, Memory
from .search import BEST_GUESS


@dataclass(frozen=True)
class SearchDecision(Decision):
    depth: int = 0  # of the last whole pass
    solved: bool = False  # whether the value is that of the game, and no deeper search could change it

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """The chosen move, then the others by their values or bounds: here visits say little of merit."""
        chosen, *others = super().moves
        return chosen, *sorted(others, key=_most_worth, reverse=True)


def read_decision(env: Environment, state: State, player: int, memory: Memory) -> SearchDecision:
    search, root = memory.search[0], memory.frames[0]
    action, value, solved = int(search["action"]), _rounded(search["value"]), bool(search["solved"])
    if env.win_lose_draw and value == -1 and not solved:  # a move that is not refuted yet is the better hope
        action, value = int(memory.moves[0, root["tried"]]), None
    policy = dict.fromkeys(sorted(memory.moves[0, : root["count"]].tolist()), 0.0) | {action: 1.0}
    decision = SearchDecision(
        action, policy, value, int(search["nodes"]), int(search["finished_depth"]), solved
    )
    line = memory.lines[0, : root["line_length"]].tolist()
    searched = partial(
        _searched, memory.findings.tobytes(), line, env.win_lose_draw, solved and search["solves"]
    )
    return decision.about(env, state, player, searched)


def _searched(findings: bytes, line: list[int], win_lose_draw: bool, has_old_guesses: bool) -> list[Move]:
    replies: tuple[Move, ...] = ()
    for action in reversed(line[1:]):
        replies = (Move(action, replies=replies),)
    moves = []
    for action, (visits, number, is_exact, guessed) in enumerate(np.frombuffer(findings, FINDING).tolist()):
        value = _rounded(number)
        if win_lose_draw and (value == -1 or (value == 1 and is_exact)):
            is_exact, guessed = True, False
        elif (win_lose_draw and value == 1) or (guessed and has_old_guesses):
            value = None  # any move is worth at most a win; a solver stops without correcting its guesses
        if visits:
            moves.append(
                Move(
                    action,
                    visits=visits,
                    value=value if is_exact else None,
                    proof=value if is_exact and not guessed else None,
                    at_most=None if is_exact else value,
                    replies=replies if [action] == line[:1] else (),
                )
            )
    return moves


def _rounded(value: float) -> float | None:
    """Without the tie-break, or a -0."""
    return None if math.isnan(value) else float(f"{value:.10g}") + 0.0


def _most_worth(move: Move) -> float:
    """A move of which nothing is known still comes before a proven loss."""
    return next(worth for worth in (move.value, move.at_most, -BEST_GUESS) if worth is not None)
