"""`python -m framework play`, and `serve`, which does the same from Python."""

import signal
import threading
import webbrowser
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from framework import Agent, Environment, UsageError, make, make_seat, suggest
from framework.config import Composer, key_of, plain, with_defaults
from framework.registry import registry
from framework.running import on_stop_signal
from framework.storage import SavedAgent

from .catalogue import Catalogue
from .server import Server
from .session import Session

SEATS = ("planner", "agent", "opponent")
KEYS = ("env", *SEATS, "seed")


def serve(
    env: Environment | str | None = None,
    opponent: Agent | str | Path | None = None,
    agent: Agent | str | Path | None = None,
    *,
    seed: int | None = None,
    port: int = 0,
    browser: bool = True,
) -> Server:
    """Starts to serve the page in the background. The server has a `url`, and `close` ends it.

    env: the game, or its name. Without it, a saved run brings its own, or else the page asks.
    opponent: who plays against you: an agent, the name of a planner, or the folder of a run.
    agent: who takes your seat, so that you watch two agents.
    seed: of the first game; each further game adds one. Without it, every game is different.
    port: 0 takes a free one.
    browser: whether to open the page.
    """
    seats = [seat for seat in (agent, opponent) if seat is not None]
    if env is None and (runs := [seat for seat in seats if _is_run(seat)]):
        env = _environment_of(runs[0], {})
    game = make("env", env) if isinstance(env, str) else env
    agents: dict[str, Agent] = {}
    for seat in seats:
        label = _label(seat)
        agents[f"{label} (opponent)" if label in agents else label] = _agent(seat)
    for own in agents.values() if game else ():
        own.check(game)  # type: ignore[arg-type]
    server = Server(Session(Catalogue(game, agents), seed), port)
    if browser:  # a browser in the terminal would not return
        threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
    return server


def main(arguments: Sequence[str]) -> None:
    parser = ArgumentParser(
        prog="python -m framework play",
        description="Play a game in the browser, or watch two agents play.",
        epilog="Examples: env=hex opponent=grave, or opponent=outputs/RUN, or nothing, to choose on the page",
    )
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help=f"of {', '.join(KEYS)}")
    parser.add_argument("--port", type=int, default=0, help="by default, a free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    given = parser.parse_intermixed_args(arguments)
    with (
        on_stop_signal(signal.default_int_handler),
        serve(**_build(given.overrides), port=given.port, browser=not given.no_browser) as server,
    ):
        print(f"Playing at {server.url}\nCtrl-C ends it.", flush=True)
        server.wait()


def _build(given: list[str]) -> dict[str, Any]:
    """The arguments of `serve` that these overrides name."""
    composer = Composer()
    overrides = [composer.normalise(override) for override in given]
    keys = {key_of(override).rpartition("@")[2].partition(".")[0] for override in overrides}
    for key in keys - {*KEYS}:
        mend = "Train first, then give opponent=outputs/RUN." if key == "learner" else suggest(key, KEYS)
        raise UsageError(f"play takes {', '.join(KEYS)} and their options, but not {key}. {mend}")
    config = plain(composer.compose(overrides))
    named = {key: config[key] for key in SEATS if config.get(key) is not None}
    if len(named) > 2:
        raise UsageError("play takes two of planner, agent and opponent, at most. Drop one.")
    if not isinstance(seed := config["seed"], int) or seed < 0:
        raise UsageError(f"seed={seed}: Input should be a whole number from 0.")
    seats = [own if isinstance(own, str) else make_seat(own, key) for key, own in named.items()]
    env, runs = config.get("env") or {}, [seat for seat in seats if _is_run(seat)]
    game: Environment | None
    if runs and "name" not in env:
        game = _environment_of(runs[0], env)
    elif env and "name" not in env:
        raise UsageError("env has options but no name. Add env=NAME.")
    else:
        game = registry().build("env", env) if env else None
    return {
        "env": game,
        **dict(zip(("opponent", "agent"), seats[::-1], strict=False)),
        "seed": seed if "seed" in keys else None,
    }


def _environment_of(run: Any, changes: dict[str, Any]) -> Environment:
    """That of a saved `run`, whose file is not trusted to start a program or to import code."""
    config = with_defaults("env", SavedAgent.open(run).env | changes)
    return registry().build("env", config, stored_in=Path(run))


def _is_run(seat: Any) -> bool:
    return isinstance(seat, str | Path) and Path(seat).expanduser().is_dir() and not _is_name(seat)


def _is_name(seat: Any) -> bool:
    return any(seat in registry().offers[kind] for kind in ("planner", "learner"))


def _label(seat: Any) -> str:
    if _is_run(seat):
        return f"{SavedAgent.open(seat).source['name']} ({Path(seat).resolve().name})"
    return seat if isinstance(seat, str) else getattr(seat, "name", type(seat).__name__)


def _agent(seat: Any) -> Agent:
    built = make_seat(str(seat), "opponent") if isinstance(seat, str | Path) else seat
    if not isinstance(built, Agent):
        raise UsageError(f"{_label(built)} has yet to learn. Train first, then give opponent=outputs/RUN.")
    if built.interactive:
        raise UsageError(
            f"{built.name} plays in the terminal. Leave it out, and choose the seats on the page."
        )
    return built
