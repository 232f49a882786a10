"""Recorded games as material for training."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple, cast

import yaml

from framework import Action, Environment, State, UsageError, notify
from framework.storage import CONFIG

from ..board_games import Go
from ..evaluators import RECORDS, Game, Log, replay
from .go import PlaysGo
from .outcome import returns_under
from .remarks import Remark, Tally
from .sgf import ILLEGAL, SGF_FOLDER, SgfGame, read_sgf

OTHER_FORMATS = (".gib", ".ngf", ".ugf", ".ugi")  # of Tygem, WBaduk and Pandanet


class RecordedGame(NamedTuple):
    start: State  # with any handicap stones
    actions: list[Action]  # legal one after the other; they stop short of the end if a player gave up
    returns: tuple[float, ...] | None  # by player; None if they are not known
    opening: int  # how many of the first actions were drawn at random


Reading = tuple[RecordedGame | None, list[Remark]]  # a game and what was done to it, or why there is none


def read_records(env: Environment, path: str | Path) -> Iterator[RecordedGame]:
    """The games that fit `env` at `path`: a match's records, an SGF file, or a folder with such files.

    The call reads up to the first game that fits, and raises a UsageError if there is none. The rest are read
    as they are asked for. A notice after the last counts what was skipped, cut short, changed or guessed.
    """
    games = _usable_games(env, Path(path).expanduser())
    return chain([next(games)], games)


def _usable_games(env: Environment, path: Path) -> Iterator[RecordedGame]:
    if not path.exists():
        raise UsageError(f"{path} does not exist. Name a match's folder, an SGF file or a folder of them.")
    used, skips, changes = 0, Tally(), Tally()
    for file in _files(path):
        for game, remarks in _games_in(env, file):
            for remark in remarks:
                (changes if game else skips).add(remark, file)
            if game:
                used += 1
                yield game
    skipped = skips.counts.total()
    if not (used or skipped):
        raise UsageError(
            f"{path} holds no games: no {RECORDS} of a match, and no .sgf file. Unpack any archive."
        )
    if not used:
        raise UsageError(f"No game in {path} fits {env!r}. Change the environment or the records.{skips}")
    if skipped:
        notify(f"Skipped {skipped:,} of the {used + skipped:,} games in {path}:{skips}")
    if changes.counts:
        notify(f"Of the {used:,} games read from {path}:{changes}" if used > 1 else f"In {path}:{changes}")


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for folder, folders, names in os.walk(path):
        copies = SGF_FOLDER if RECORDS in names else None
        folders[:] = sorted(name for name in folders if name != copies)
        for name in sorted(names):
            # macOS puts a ._NAME beside each file of an archive.
            if name == RECORDS or (
                name.lower().endswith((".sgf", *OTHER_FORMATS)) and not name.startswith("._")
            ):
                yield Path(folder, name)


def _games_in(env: Environment, file: Path) -> Iterator[Reading]:
    try:
        if file.suffix.lower() == ".jsonl":
            yield from _match_games(env, file)
        elif file.suffix.lower() in OTHER_FORMATS:
            yield _skipped(f"the file is {file.suffix[1:].upper()}, which a Go editor can save as SGF")
        elif isinstance(env, PlaysGo):
            go = cast(Go, env)
            for game in read_sgf(file, go.options.size):
                yield _skipped(*game) if isinstance(game, Remark) else _from_sgf(go, game)
        else:
            yield _skipped("SGF is read for env=go only")
    except OSError as error:
        yield _skipped(f"the file cannot be read: {error.strerror}")


def _match_games(env: Environment, file: Path) -> Iterator[Reading]:
    mismatch, log = _mismatch(env, file.with_name(CONFIG)), Log(file, Game)
    with file.open("rb") as lines:
        for line in filter(bytes.strip, lines):
            if mismatch:
                yield _skipped(mismatch)
            else:
                game = log.parse(line)
                yield _from_match(env, game) if game else _skipped("the line is damaged")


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


def _from_match(env: Environment, game: Game) -> Reading:
    actions: list[Action] = []
    try:
        for step in replay(env, game):
            actions.append(step.action)
    except UsageError:  # we wrote these moves, so the rules have changed and the result is void
        return _skipped(ILLEGAL, f"game {game.number}, move {len(actions) + 1}, {game.moves[len(actions)]}")
    return RecordedGame(env.initial_state(game.seed), actions, game.returns, game.opening), []


def _from_sgf(go: Go, game: SgfGame) -> Reading:
    first = game.free_handicap
    if not game.moves[first:]:
        return None, [game.flaw or Remark("there are no moves")]
    try:
        black = [*game.black, *(cell for _, cell in game.moves[:first])]
        start = state = go.arrange(black, game.white, game.moves[first][0])
    except UsageError as error:
        return _skipped("the stones that are set up make no legal position", str(error).removesuffix("."))
    actions: list[Action] = []
    oddity = game.flaw
    for index in range(first, len(game.moves)):
        if isinstance(after := _after_move(go, state, game, index), Remark):
            # Servers write a third pass to confirm the end.
            only_passes = all(action == go.pass_action for _, action in game.moves[index:])
            oddity = None if only_passes and actions else after
            break
        state = after
        actions.append(game.moves[index][1])
    if oddity and not actions:
        return None, [oddity]
    returns, remarks = returns_under(game, go.options.komi)
    if oddity:
        remarks.append(Remark(f"the moves are used up to where {oddity.kind}", oddity.detail))
    return RecordedGame(start, actions, returns, game.opening), [*game.remarks, *remarks]


def _after_move(go: Go, state: State, game: SgfGame, index: int) -> State | Remark:
    """The state after a record's move, or why our rules cannot follow it there."""
    colour, action = game.moves[index]
    if go.is_over(state):
        kind = "play goes on after two passes, or past the move limit"
    elif index in game.edits:
        kind = "stones are added or removed during the game"
    elif colour != state.mover:
        kind = "a colour moves twice in a row"
    else:
        with suppress(UsageError):
            return go.step(state, action)
        kind = "a move repeats a board, against superko" if go.would_repeat(state, action) else ILLEGAL
    return Remark(kind, game.describe_move(index))


def _skipped(kind: str, detail: str = "") -> Reading:
    return None, [Remark(kind, detail)]
