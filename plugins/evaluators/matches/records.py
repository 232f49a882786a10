"""The file of a match's games: one JSON line each, in the order of their numbers once it is closed."""

from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path

from framework import Run, notify

from ..log import Log
from .games import Game

RECORDS = "games.jsonl"


class Records:
    """The finished games, those of a stopped run among them. A game is on disk as soon as it is added."""

    def __init__(self, path: Path) -> None:
        self.path, self._log = path, Log(path, Game)
        self.games = read_games(path)
        self._log.start(self.games)

    def missing(self, total: int) -> list[int]:
        return sorted(set(range(total)) - {game.number for game in self.games})

    def add(self, game: Game) -> None:
        self._log.add(game)
        self.games.append(game)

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

    def close(self) -> None:
        self._log.close()
        self.games.sort()
        self._log.write(self.games)


def read_games(path: Path) -> list[Game]:
    return sorted({game.number: game for game in Log(path, Game)}.values())
