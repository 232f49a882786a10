"""A game as the page shows it, in plain data."""

from dataclasses import asdict, dataclass
from typing import Any

from framework import Move

from .catalogue import settings_of
from .game import Game, Seat

CANDIDATES = 6
VARIATION = 10  # moves


@dataclass
class Mode:
    is_paused: bool = False  # agents do not move
    analyses: bool = False
    wants_hint: bool = False
    agent_thinks: bool = False
    advises: bool = False  # whether the analyst is at work
    failure: str = ""


def view_of(game: Game, mode: Mode, analyst: Seat | None) -> dict[str, Any]:
    env, turn, player = game.env, game.turn, game.player
    is_person = player is not None and game.seats[player].agent is None
    legal = env.legal_actions(turn.state, player) if is_person and env.actions else []
    advice = turn.advice if mode.analyses or mode.wants_hint else None
    moves = advice.moves[: None if mode.analyses else 1] if advice else ()
    sides = env.side_names(turn.state)
    return {
        "game": {"name": env.name, "settings": settings_of(env)},
        "picture": picture(game, moves=moves),
        "seats": [
            {"side": side, "agent": seat.label, "strength": seat.strength, "points": points}
            for side, seat, points in zip(sides, game.seats, turn.state.returns, strict=True)
        ],
        "counts_points": not env.win_lose_draw,
        "player": player,
        "status": _status(game, mode, sides),
        "legal": [
            {
                "name": env.action_name(turn.state, own),
                "cells": [*map(int, env.action_cells(turn.state, own))],
            }
            for own in legal
        ],
        "person_moves": is_person,
        "moves": [own.name for own in game.turns[1:]],
        "values": [own.value for own in game.turns],
        "shown": game.shown,
        "waits": player is not None and not (is_person or mode.agent_thinks),
        "analyst": analyst and analyst.label,
        **asdict(mode),
        "iterations": int(advice.iterations) if advice else 0,
        "candidates": [_candidate(move) for move in moves[:CANDIDATES]],
    }


def picture(game: Game, **overlay: Any) -> str:
    """Of the shown position. All the steps of the last player's turn are marked."""
    names, turns = [game.turn.name] if game.shown else [], game.turns
    if (
        game.shown > 1
        and turns[game.shown - 2].state.mover == turns[game.shown - 1].state.mover != game.player
    ):
        names.insert(0, turns[game.shown - 1].name)
    return game.env.svg(game.turn.state, last=" ".join(names) or None, **overlay)


def variation_picture(game: Game, name: str) -> str:
    """With the line that the analysis expects after the move of this `name`."""
    moves = game.turn.advice.moves if game.turn.advice else ()
    line = next((move.line for move in moves if move.name == name), ())
    return picture(game, variation=[move.action for move in line[:VARIATION]])


def _candidate(move: Move) -> dict[str, Any]:
    line = [reply.name for reply in move.line[1:VARIATION]]
    return {"name": move.name, "visits": int(move.visits), "value": move.describe_value(), "line": line}


def _status(game: Game, mode: Mode, sides: tuple[str, ...]) -> str:
    env, turn, player = game.env, game.turn, game.player
    people = [own for own, seat in enumerate(game.seats) if seat.agent is None]
    if player is not None and people == [player]:
        return "Your move"
    if player is not None:
        return f"{game.seats[player].label} is thinking" if mode.agent_thinks else f"{sides[player]} to move"
    if turn.resigned is not None:
        return f"{sides[turn.resigned]} resigns"
    returns = turn.state.returns
    if not env.is_terminal(turn.state):
        return f"Stopped at the limit of {turn.state.moves:,} moves"
    if env.players == 1:
        return f"Finished with a return of {returns[0]:.4g}"
    if returns.count(max(returns)) > 1:
        return "A draw"
    winner = returns.index(max(returns))
    return "You win" if people == [winner] else f"{sides[winner]} wins"
