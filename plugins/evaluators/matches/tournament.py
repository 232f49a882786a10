"""The tournament evaluator: a round robin of the agent and the entrants."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from itertools import chain, combinations
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from framework import (
    Agent,
    Component,
    Environment,
    Estimate,
    Evaluator,
    Metrics,
    Options,
    Run,
    Seat,
    UsageError,
    make_seat,
    suggest,
)
from framework.needs import TWO_PLAYERS

from .batches import LARGEST_BATCH
from .games import MOST_GAMES, Game, Pairing, with_truncation
from .openings import LONGEST_OPENING, check_openings
from .records import RECORDS, Records
from .schedule import owner
from .scores import Repeats, mention_copies
from .standings import Standings
from .viewer import MOST_SHOWN, game_viewer
from .views import OUTCOMES, truncation_notes

MOST_ENTRANTS = 100


class TournamentOptions(Options):
    entrants: dict[str, dict[str, Any] | str]
    games: int = Field(ge=2, multiple_of=2)
    openings: int | None = Field(ge=0, le=LONGEST_OPENING)
    batch: int = Field(ge=1, le=LARGEST_BATCH)
    anchor: str | None
    shown: int = Field(ge=0, le=MOST_SHOWN)

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        count = len(self.entrants)
        if not count:
            raise ValueError(
                "A tournament needs entrants. Add +planner@evaluator.entrants.NAME=PLANNER, "
                "+learner@evaluator.entrants.NAME=LEARNER or evaluator.entrants.NAME=FOLDER"
            )
        if count > MOST_ENTRANTS:
            raise ValueError(f"A tournament takes up to {MOST_ENTRANTS} entrants, and this has {count}")
        if (total := self.games * count * (count + 1) // 2) > MOST_GAMES:
            raise ValueError(
                f"That makes {total:,} games, and the limit is {MOST_GAMES:,}. Lower evaluator.games"
            )
        if self.anchor is not None and self.anchor not in self.entrants:
            advice = suggest(self.anchor, self.entrants)
            raise ValueError(f"evaluator.anchor={self.anchor} is no entrant. {advice}")
        return self


class Tournament(Evaluator):
    options: TournamentOptions
    needs = (TWO_PLAYERS,)

    def __init__(self, options: TournamentOptions) -> None:
        super().__init__(options)
        self._entrants = {
            name: make_seat(seat, f"evaluator.entrants.{name}") for name, seat in options.entrants.items()
        }
        self._configs = {
            name: _resolved(options.entrants[name], seat) for name, seat in self._entrants.items()
        }
        self.against = (
            ", ".join(self._entrants) if len(self._entrants) < 5 else f"{len(self._entrants)} others"
        )

    def config(self) -> dict[str, Any]:
        return super().config() | {"entrants": self._configs}

    @classmethod
    def refusal(cls, seat: Seat) -> str | None:
        return "a human plays in a match" if getattr(seat, "interactive", False) else None

    def metric_names(self, env: Environment) -> list[str]:
        return ["elo", "score", "rank", *OUTCOMES, "games", "truncated"]

    def check(self, env: Environment) -> None:
        super().check(env)
        check_openings(env, self.options.openings)
        for name, seat in self._entrants.items():
            if reason := self.refusal(seat):
                raise UsageError(f"Drop evaluator.entrants.{name}: {reason}.")
            try:
                seat.check(env)
            except UsageError as error:
                raise UsageError(f"evaluator.entrants.{name}: {error}") from None

    def evaluate(self, env: Environment, agent: Agent, run: Run) -> Metrics:
        players = [agent, *(self._enter(name, env, agent, run) for name in self._entrants)]
        # Ratings compare across pairings, so if one pairing needs openings then all get them.
        varied = sum(player.deterministic for player in players) >= 2
        pairings = {
            (one, other): Pairing(env, players[one], players[other], run.seed, self.options.openings, varied)
            for one, other in combinations(range(len(players)), 2)
        }
        with ExitStack() as afterwards:
            for player in players:
                afterwards.callback(player.close)
            pairings[0, 1].warm_up(players)
            played = _play(list(pairings.values()), self.options, run)
        matches = dict(zip(pairings, zip(pairings.values(), played, strict=True), strict=True))
        mention_copies(sum(Repeats(*match).copies for match in matches.values()), sum(map(len, played)))

        numbers = {name: number for number, name in enumerate(self._entrants, 1)}
        anchor = None if self.options.anchor is None else numbers[self.options.anchor]
        standings = Standings([player.name for player in players], matches, anchor)
        viewer = game_viewer(env, sorted(chain(*played[: len(self._entrants)])), self.options.shown)
        for exhibit in (*standings.exhibits(), *viewer, *truncation_notes(env, list(chain(*played)))):
            run.show(exhibit)
        metrics: dict[str, float | Estimate] = {**standings.metrics(0), "rank": standings.rank(0)}
        metrics |= standings.counts(0)
        for name in sorted(numbers, key=lambda name: standings.order.index(numbers[name])):
            metrics |= {f"{name}/{key}": value for key, value in standings.metrics(numbers[name]).items()}
        return metrics

    def _enter(self, name: str, env: Environment, agent: Agent, run: Run) -> Agent:
        entrant = run.train(self._entrants[name], env, f"entrants/{name}")
        entrant.name = f"{name} (entrant)" if name == agent.name else name
        return entrant


def _resolved(given: dict[str, Any] | str, seat: Seat) -> dict[str, Any] | str:
    """With every default, or as a whole path, so that the run can be resumed from another working folder."""
    if isinstance(given, str) and (folder := Path(given).expanduser()).exists():
        return str(folder.resolve())
    return seat.config() if isinstance(seat, Component) else given


def _play(pairings: Sequence[Pairing], options: TournamentOptions, run: Run) -> list[list[Game]]:
    """Each pairing's games."""
    played: list[list[Game]] = [[] for _ in pairings]
    total = options.games * len(pairings)
    with (
        closing(Records(run.folder / RECORDS)) as records,
        closing(records.complete(pairings, total, options.batch, run, "tournament")) as games,
    ):
        for game in games:
            played[owner(game.number, pairings)].append(with_truncation(pairings[0].env, game))
    return played
