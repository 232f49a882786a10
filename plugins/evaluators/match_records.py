"""The file of a match's games: one JSON line each, in the order of their numbers once it is closed."""

import json
from pathlib import Path
from threading import Lock

from pydantic import TypeAdapter

from framework import UsageError
from framework.storage import FORMAT, check_format, to_json, write_text

from .match_games import Game


class Records:
    """The finished games, those of a stopped run among them. A game is on disk as soon as it is added."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.games = read_games(path) if path.exists() else []
        if path.exists():
            self._rewrite()
        self._file = path.open("a", encoding="utf-8", buffering=1)
        self._lock = Lock()

    def missing(self, total: int) -> list[int]:
        return sorted(set(range(total)) - {game.number for game in self.games})

    def add(self, game: Game) -> None:
        with self._lock:
            self.games.append(game)
            self._file.write(to_json(game._asdict()))

    def close(self) -> None:
        self._file.close()
        if self.games != sorted(self.games):
            self._rewrite()

    def _rewrite(self) -> None:
        self.games.sort()
        write_text(self.path, "".join(to_json(game._asdict()) for game in self.games))


def read_games(path: Path) -> list[Game]:
    """The games in a file of records, but for a last line that a crash cut short."""
    *lines, last = path.read_bytes().split(b"\n")
    if last.rstrip().endswith(b"}"):
        lines.append(last)
    schema, games = TypeAdapter(Game), {}
    for row, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            fields = dict(json.loads(line))
            check_format(fields.pop("format", None), FORMAT, path)
            game = schema.validate_python(fields)
        except (ValueError, TypeError):
            raise UsageError(
                f"Line {row} of {path} is damaged. Delete it to have its game played again."
            ) from None
        games[game.number] = game
    return list(games.values())
