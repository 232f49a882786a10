"""The file of a match's games: one JSON line each, in the order of their numbers once it is closed."""

import json
from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path
from threading import Lock

from pydantic import TypeAdapter

from framework import Run, UsageError, notify
from framework.storage import FORMAT, check_format, to_json, write_text

from .games import Game

RECORDS = "games.jsonl"
_SCHEMA = TypeAdapter(Game, config={"defer_build": True})


class Records:
    """The finished games, those of a stopped run among them. A game is on disk as soon as it is added."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.games = read_games(path) if path.exists() else []
        if path.exists():
            self._rewrite()
        self._file = path.open("a", encoding="utf-8", buffering=1)
        self._lock = Lock()
        self._has_extra = False

    def missing(self, total: int) -> list[int]:
        return sorted(set(range(total)) - {game.number for game in self.games})

    def add(self, game: Game) -> None:
        with self._lock:
            self.games.append(game)
            self._file.write(to_json(game._asdict()))

    def complete(
        self, total: int, play: Callable[[int], Game], run: Run, label: str
    ) -> Generator[Game, None, None]:
        """Games 0 to `total` - 1 in order, the missing ones played on workers. Close it after use."""

        def play_and_add(number: int) -> Game:
            self.add(game := play(number))
            return game

        known = {game.number: game for game in self.games}
        try:
            with (
                run.progress(label, total, "game", done=len(known)) as bar,
                closing(run.map(play_and_add, self.missing(total))) as played,
            ):
                for number in range(total):
                    game = known.get(number) or next(played)
                    bar.update(number not in known)
                    yield game
        except (Exception, KeyboardInterrupt):
            if self.games:
                notify(f"{len(self.games)} of {total} games were finished. They are in {self.path}")
            raise

    def keep_first(self, count: int) -> None:
        """Forgets the games that workers had played ahead when a match was cut short."""
        self.games = [game for game in self.games if game.number < count]
        self._has_extra = True

    def close(self) -> None:
        self._file.close()
        if self._has_extra or self.games != sorted(self.games):
            self._rewrite()

    def _rewrite(self) -> None:
        self.games.sort()
        write_text(self.path, "".join(to_json(game._asdict()) for game in self.games))


def read_games(path: Path) -> list[Game]:
    """The games in a file of records, but for a last line that a crash cut short."""
    *lines, last = path.read_bytes().split(b"\n")
    if last.rstrip().endswith(b"}"):
        lines.append(last)
    games = {}
    for row, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if not (game := parse_game(line, path)):
            raise UsageError(f"Line {row} of {path} is damaged. Delete it to have its game played again.")
        games[game.number] = game
    return list(games.values())


def parse_game(line: bytes, path: Path) -> Game | None:
    """The game on a line of that file, or None if the line is damaged."""
    try:
        fields = dict(json.loads(line))
        check_format(fields.pop("format", None), FORMAT, path)
        return _SCHEMA.validate_python(fields)
    except (ValueError, TypeError):
        return None
