"""From the rows of a file to states and actions."""

import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from framework import Environment, RulesError, State, UsageError

from .table import Row, read_rows

WORD = re.compile(r"[^\s,;]+")
MOST_WORDS = 8  # in the name of one move


class Puzzle(NamedTuple):
    """A position whose best moves are known."""

    number: int  # from 0
    row: Row  # as the file has it
    state: State
    best: frozenset[int]
    is_critical: bool  # whether it allows an error: some legal move is not among the best


def read_positions(env: Environment, file: str | Path, limit: int | None = None) -> list[Puzzle]:
    """The positions of `env` in a CSV `file` with the columns `best`, and `moves` or `board`.

    With a `limit`, only the first so many. A mistake in the file raises a UsageError that names its line.
    """
    puzzles = []
    for number, row in enumerate(islice(read_rows(Path(file)), limit)):
        try:
            puzzles.append(_puzzle(env, number, row))
        except RulesError:
            raise
        except UsageError as error:
            raise UsageError(f"{file}, line {row.line}: {error}") from None
    if not puzzles:
        raise UsageError(f"{file} holds no positions. Add a row for each below the header.")
    return puzzles


def _puzzle(env: Environment, number: int, row: Row) -> Puzzle:
    if not WORD.search(row.best):
        raise UsageError("`best` is empty. List every move that is right there, or delete the row.")
    state = env.parse_state(row.board) if row.board.strip() else env.initial_state()
    moves, made = row.moves, 0
    if WORD.search(moves) and (env.chance or env.noisy):
        raise UsageError(f"moves do not fix a position of {env.name}, which has chance. Give a `board`.")
    while WORD.search(moves) and not env.is_over(state):
        made += 1
        action, moves = _take_move(env, state, moves, f"move {made} of `moves`")
        state = env.step(state, action)
    if env.is_over(state):
        when = f"after move {made}" if made else "on this board"
        raise UsageError(f"the game is over {when}, so there is no move to find.")
    best, names = set(), row.best
    while WORD.search(names):
        action, names = _take_move(env, state, names, "`best`")
        best.add(action)
    return Puzzle(number, row, state, frozenset(best), len(best) < len(env.legal_actions(state)))


def _take_move(env: Environment, state: State, text: str, place: str) -> tuple[int, str]:
    """The move that `text` starts with, and the rest of the text.

    A name may have several words. Where every name is one character, none need be parted, as in "4453".
    """
    words = list(islice(WORD.finditer(text), MOST_WORDS))
    start, refusals = words[0].start(), []
    for word in words:
        try:
            return env.parse_action(state, text[start : word.end()]), text[word.end() :]
        except RulesError:
            raise
        except UsageError as refusal:
            refusals.append(refusal)
        if len(word[0]) > 1 and word is words[0] and _has_short_names(env, state):
            return _take_move(env, state, f"{text[start]} {text[start + 1 :]}", place)
    raise UsageError(f"in {place}, {refusals[0]}")


def _has_short_names(env: Environment, state: State) -> bool:
    """A board of ten columns fails this even where its tenth column is full."""
    return env.actions < 10 and all(len(env.action_name(state, own)) == 1 for own in env.legal_actions(state))
