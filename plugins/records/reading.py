"""Recorded games as material for training."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import chain, takewhile
from pathlib import Path
from typing import NamedTuple

import yaml

from framework import Action, Environment, State, UsageError, notify
from framework.storage import CONFIG

from ..board_games.games.go import BLACK, Go
from ..evaluators.log import Log
from ..evaluators.matches.games import Game, replay
from ..evaluators.matches.records import RECORDS
from .sgf import SGF_FOLDER, SgfGame, read_sgf

ILLEGAL = "a move is illegal"
REASONS_SHOWN = 8


class RecordedGame(NamedTuple):
    start: State  # with any handicap stones
    actions: list[Action]  # legal one after the other; they stop short of the end if a player gave up
    returns: tuple[float, ...] | None  # by player; None if they are not known
    opening: int  # how many of the first actions were drawn at random


def read_records(env: Environment, path: str | Path) -> Iterator[RecordedGame]:
    """The games in a match's records, in an SGF file, or in all such files below a folder.

    The call reads up to the first game that fits `env`, and raises a UsageError if there is none. The rest
    are read as they are asked for, and a notice after the last says what was skipped.
    """
    games = _usable_games(env, Path(path).expanduser())
    return chain([next(games)], games)


def _usable_games(env: Environment, path: Path) -> Iterator[RecordedGame]:
    if not path.exists():
        raise UsageError(f"{path} does not exist. Name a match's folder, an SGF file or a folder of them.")
    used, skipped, examples = 0, Counter[str](), dict[str, Path]()
    for file in _files(path):
        for game in _games_in(env, file):
            if isinstance(game, str):
                skipped[game] += 1
                examples.setdefault(game, file)
            else:
                used += 1
                yield game
    reasons = "".join(
        f"\n  {count:,}: {reason} ({'as ' * (count > 1)}in {examples[reason]})"
        for reason, count in skipped.most_common(REASONS_SHOWN)
    )
    if not (used or skipped):
        raise UsageError(
            f"{path} holds no games: no {RECORDS} of a match, and no .sgf file. Unpack any archive."
        )
    if not used:
        raise UsageError(f"No game in {path} fits {env!r}. Change the environment or the records.{reasons}")
    if skipped:
        notify(f"Skipped {skipped.total():,} of the {used + skipped.total():,} games in {path}:{reasons}")


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for folder, folders, names in os.walk(path):
        copies = SGF_FOLDER if RECORDS in names else None
        folders[:] = sorted(name for name in folders if name != copies)
        for name in sorted(names):
            # macOS puts a ._NAME beside each file of an archive.
            if name == RECORDS or (name.lower().endswith(".sgf") and not name.startswith("._")):
                yield Path(folder, name)


def _games_in(env: Environment, file: Path) -> Iterator[RecordedGame | str]:
    """Each game, or why it is of no use."""
    try:
        if file.suffix.lower() == ".jsonl":
            yield from _match_games(env, file)
        elif isinstance(env, Go):
            for game in read_sgf(file, env.options.size):
                yield game if isinstance(game, str) else _from_sgf(env, game)
        else:
            yield "SGF is read for env=go only"
    except OSError as error:
        yield f"the file cannot be read: {error.strerror}"


def _match_games(env: Environment, file: Path) -> Iterator[RecordedGame | str]:
    mismatch, log = _mismatch(env, file.with_name(CONFIG)), Log(file, Game)
    with file.open("rb") as lines:
        for line in filter(bytes.strip, lines):
            if mismatch:
                yield mismatch
            else:
                game = log.parse(line)
                yield _from_match(env, game) if game else "the line is damaged"


def _mismatch(env: Environment, config: Path) -> str | None:
    """Moves alone do not tell: those of a small board are legal on a larger one."""
    try:
        theirs, ours = dict(yaml.safe_load(config.read_bytes())["env"]), env.config()
    except (OSError, yaml.YAMLError, LookupError, TypeError, ValueError):
        return f"its run's {CONFIG}, which says what was played, is missing or damaged"
    if theirs.get("name") != ours["name"]:
        return f"played with env={theirs.get('name')}"
    changed = [f"env.{key}={value}" for key, value in theirs.items() if ours.get(key, value) != value]
    return f"played with {' '.join(changed)}" if changed else None


def _from_match(env: Environment, game: Game) -> RecordedGame | str:
    try:
        actions = [step.action for step in replay(env, game)]
    except UsageError:
        return ILLEGAL
    return RecordedGame(env.initial_state(game.seed), actions, game.returns, game.opening)


def _from_sgf(go: Go, game: SgfGame) -> RecordedGame | str:
    # Some servers record free handicap stones as a run of Black's moves.
    run = len([*takewhile(lambda move: move[0] == BLACK and move[1] != go.pass_action, game.moves)])
    handicap = run if run > 1 else 0
    placed, moves = [cell for _, cell in game.moves[:handicap]], game.moves[handicap:]
    if not moves:
        return "there are no moves"
    try:
        start = state = go.arrange([*game.black, *placed], game.white, moves[0][0])
    except UsageError:
        return "the stones that are set up make no legal position"
    actions = []
    for colour, action in moves:
        if go.is_over(state):  # such as the removal of dead stones after two passes
            break
        if colour != state.mover:
            return "a colour moves twice in a row"
        try:
            state = go.step(state, action)
        except UsageError:
            return ILLEGAL
        actions.append(action)
    return RecordedGame(start, actions, game.returns(go.options.komi), game.opening)
