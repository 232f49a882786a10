"""The bodies of the page's requests, checked as options are."""

from typing import Any

from pydantic import ConfigDict, Field

from framework import Environment, Options, UsageError
from framework.storage import FORMAT

from .catalogue import Catalogue, settings_of

MAX_MOVES = 100_000


class SeatChoice(Options):
    agent: str | None = None  # None is a person
    strength: str | None = None  # None is the agent's usual one


class Choice(Options):
    game: str
    settings: dict[str, Any] = Field(default_factory=dict)
    seats: list[SeatChoice] = Field(default_factory=list)
    board: str | None = None


class MoveChoice(Options):
    name: str
    position: int


class Index(Options):
    index: int


class Switch(Options):
    on: bool


class SavedGame(Options):
    model_config = ConfigDict(extra="ignore")

    format: int = Field(ge=FORMAT, le=FORMAT)
    env: dict[str, Any]
    seats: list[SeatChoice] = Field(default_factory=list)
    seed: int = Field(0, ge=0)
    board: str | None = None
    moves: list[str | list[str]] = Field(max_length=MAX_MOVES)
    resigned: int | None = None

    def environment(self, catalogue: Catalogue) -> Environment:
        """The file can choose no more than the page can. Any other option must be as it is here."""
        name = str(self.env.get("name"))
        given = catalogue.given_env  # an adapter goes by the id of its world
        label = given.name if given and given.config()["name"] == name else name
        settable = settings_of(catalogue.game(label, {}))
        env = catalogue.game(label, {key: value for key, value in self.env.items() if key in settable})
        if others := [f"env.{key}" for key, value in self.env.items() if env.config().get(key) != value]:
            raise UsageError(
                f"This game had another {' and '.join(others)}, which a file cannot set. "
                f"Start `python -m framework play env={name}` with the values in the file, and load it there."
            )
        return env
