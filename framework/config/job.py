"""Checks a config and builds what it names, so that every mistake shows before any work."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Self, Union, get_args, get_origin

from pydantic import Field, create_model, field_validator

from ..agents import Learner, Seat
from ..base import given, suiting
from ..base.construction import schema_of
from ..base.errors import UsageError, suggest
from ..base.given import Given, without_seats
from ..base.ingredients import Ingredients, Reaching
from ..component import Component, Options
from ..environment import Environment
from ..evaluation import Evaluator
from ..needs import EnvironmentUser
from ..registry import KINDS, SEAT_KINDS, registry
from ..storage import MANIFEST, SavedAgent
from ..tracking import Tracker
from .defaults import Node, defaults, with_defaults
from .overrides import leaves
from .suited import env_of

CHECKED = "checked"  # no field of Settings, where that name is a method's


class Settings(Options):
    """The top level of a config."""

    env: Node | None = None
    planner: Node | None = None
    learner: Node | None = None
    evaluator: Node | None = None
    opponent: Node | str | None = None
    # These never reach a job, but a misspelling of one gets its suggestion.
    experiment: None = None
    accept_changes: None = None
    agent: str | None = None
    resume: str | None = None
    checkpoint_seconds: float = Field(ge=0)
    seed: int = Field(ge=0, lt=2**63)
    workers: int | None = Field(None, ge=1, le=1024)

    @classmethod
    def checked(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        if not isinstance(values.get(CHECKED, False), bool):
            raise UsageError(f"{CHECKED}={values[CHECKED]}: Input should be true or false.")
        return super().checked({key: value for key, value in values.items() if key != CHECKED}, prefix)

    @field_validator(*KINDS, mode="before")
    @classmethod
    def _a_name_alone(cls, value: object) -> object:
        return {"name": value} if isinstance(value, str) else value

    @field_validator("agent", mode="before")
    @classmethod
    def _has_no_options(cls, value: object) -> object:
        if isinstance(value, dict):
            raise ValueError("A saved agent keeps its options. Give agent=FOLDER alone")
        return value


@dataclass(frozen=True)
class Job:
    env: Environment
    seat: Seat
    saved: SavedAgent | None  # where the seat came from, if from an earlier run
    opponent: Seat | None
    evaluator: Evaluator
    seed: int
    workers: int
    trackers: list[Tracker]
    config: dict[str, Any]  # with every choice and default filled in
    inputs: dict[str, list[Path]]  # the files and saved agents that it reads, by the key that names them
    code: dict[str, str]  # digests of the environment's code and of the plugins' agents
    reaching: Reaching

    @property
    def title(self) -> str:
        other = self.opponent.name if self.opponent else self.evaluator.against
        against = f" against {other}" if other else ""
        return f"{self.seat.name}{against} on {self.env.name}, seed {self.seed}"


def make(kind: str, name: str, /, **options: Any) -> Any:
    """An env, planner, learner, evaluator or part with its defaults, as in `make("env", "maze", size=32)`.

    An option that holds a part or a seat takes a name or an object.
    """
    if kind not in registry().kinds:
        raise UsageError(f"Unknown kind {kind!r}. {suggest(kind, registry().kinds)}")
    values, seats = without_seats(options)
    with Given.within(kind, seats).offered(), suiting.noting() as suitable:
        component = _build(kind, defaults(kind, name) | values)
    component._making = component._making.of(seats, suitable, partial(make, kind, name, **options))
    return component


def make_seat(config: Mapping[str, Any] | str, key: str) -> Seat:
    """The seat at `key`: a planner's or a learner's name or config, or a saved run's folder."""
    if isinstance(config, str):
        for kind in SEAT_KINDS:
            if config in registry().offers[kind]:
                return _build(kind, defaults(kind, config), key)
        names = [name for kind in SEAT_KINDS for name in registry().offers[kind]]
        if not Path(config).expanduser().exists() and os.sep not in config:
            raise UsageError(f"{key}={config} is no folder, planner or learner. {suggest(config, names)}")
        return SavedAgent.open(config).load(key)
    if "name" not in config:
        raise UsageError(f"{key} has options but no name. Add +planner@{key}=NAME.")
    name = str(config["name"])
    is_learner = name in registry().offers["learner"] or given.current().named("learner", name) is not None
    return _build("learner" if is_learner else "planner", dict(config), key)


def build_job(config: Mapping[str, Any], vet: Callable[[Reaching], None] | None = None) -> Job:
    """The job of a config, whose `env` the caller closes. `vet` may refuse the options that reach out."""
    ingredients = Ingredients(vet)
    with suiting.to(env_of(config)), ingredients.noted(), ExitStack() as after_a_mistake:
        for own in given.current().objects.values():
            _note_saved_seats(own.config())
        job = _assemble(config, ingredients, after_a_mistake)
        after_a_mistake.pop_all()
    return job


def _assemble(config: Mapping[str, Any], ingredients: Ingredients, after_a_mistake: ExitStack) -> Job:
    tracker_keys = tuple(registry().offers["tracker"])
    schema = _settings_with((*tracker_keys, *registry().steering_keys()))
    settings, is_checked = schema.checked(config), config.get(CHECKED)
    trackers = [_tracker(key, config[key]) for key in tracker_keys if config.get(key) is not None]
    saved = SavedAgent.open(settings.agent) if settings.agent is not None else None
    env_config, stored_in = settings.env or {}, None
    if saved and "name" not in env_config:
        saved.check_objects("env")
        env_config, stored_in = saved.env | env_config, saved.folder / MANIFEST
    env = _build("env", env_config, stored_in=stored_in)
    after_a_mistake.callback(env.close)
    if is_checked:
        env.check_every_call()
    seat = _agent_seat(settings, saved, env)
    opponent = make_seat(settings.opponent, "opponent") if settings.opponent is not None else None
    if opponent is not None and env.players == 1:
        raise UsageError(f"{env.name} has one player, so there is no seat for an opponent.")
    for player in filter(None, (seat, opponent)):
        _check_fit(player, env, SEAT_KINDS)

    needs_a_taker = opponent is not None and not (isinstance(seat, Learner) and seat.takes_opponent)
    evaluator = _evaluator(settings.evaluator or {}, env, seat, needs_a_taker)

    chosen = {"env": env, "opponent": opponent, "evaluator": evaluator}
    if not saved and isinstance(seat, Component):
        chosen[seat.kind] = seat
    resolved = settings.model_dump(exclude={"resume"}) | {CHECKED: is_checked or None}
    for key in ("agent", "opponent"):  # so that the run can be resumed from another working folder
        if isinstance(folder := resolved[key], str):
            resolved[key] = str(Path(folder).expanduser().resolve())
    resolved |= {key: part.config() for key, part in chosen.items() if isinstance(part, Component)}
    resolved = {key: value for key, value in resolved.items() if value is not None}
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = (
        1 if any(getattr(player, "interactive", False) for player in (seat, opponent)) else settings.workers
    )
    named = {".".join(key): [*_inputs(value, ingredients.paths)] for key, value in leaves(resolved).items()}
    return Job(
        *(env, seat, saved, opponent, evaluator, settings.seed, workers or cores, trackers, resolved),
        inputs={key: paths for key, paths in named.items() if paths},
        code=ingredients.code,
        reaching=ingredients.reaching,
    )


def _note_saved_seats(config: Node) -> None:
    """An object has opened the saved agents that its options name before the job began to take notes."""
    for value in leaves(config).values():
        if isinstance(value, str) and value.startswith(Path.cwd().anchor):
            with suppress(UsageError, OSError):
                SavedAgent.open(value)


def _tracker(key: str, options: Node) -> Tracker:
    if "name" in options:  # in a component's config, that key chooses the class
        fields = schema_of(registry().find("tracker", key)).model_fields
        raise UsageError(f"Unknown key {key}.name. {suggest('name', fields.keys() - {'name'})}")
    return registry().build("tracker", options | {"name": key}, key)


def _inputs(value: Any, paths: Mapping[str, Path]) -> Iterator[Path]:
    """What an option's value names, with what a saved agent names in turn, such as a planner's network."""
    for text in value if isinstance(value, list) else [value]:
        if isinstance(text, str) and text in paths:
            yield paths[text]
            if (paths[text] / MANIFEST).is_file() and (
                saved := SavedAgent.open(paths[text])
            ).kind == "planner":
                others = {own: path for own, path in paths.items() if own != text}
                yield from _inputs(list(leaves(saved.source).values()), others)


@cache
def _settings_with(keys: tuple[str, ...]) -> type[Settings]:
    fields: dict[str, Any] = dict.fromkeys(keys, (Node | None, None))
    return create_model("Settings", __base__=Settings, **fields)


def _build(kind: str, config: Node, key: str | None = None, stored_in: Path | None = None) -> Any:
    if "name" not in config:
        names = ", ".join(sorted(registry().offers[kind]))
        raise UsageError(f"No {kind} is chosen. Add +{kind}=NAME, or a name to your YAML. One of: {names}.")
    config = with_defaults(kind, config)
    # Composing takes playout=random for a part, also where the option of that name is plain text.
    fields = schema_of(registry().find(kind, config["name"])).model_fields
    for name in config.keys() & registry().part_kinds.keys() & fields.keys():
        if isinstance(config[name], dict) and "name" in config[name] and _is_text(fields[name].annotation):
            config = config | {name: config[name]["name"]}
    return registry().build(kind, config, key, stored_in)


def _is_text(annotation: Any) -> bool:
    if get_origin(annotation) in (Union, UnionType):
        return all(own is NoneType or _is_text(own) for own in get_args(annotation))
    return annotation is str or get_origin(annotation) is Literal


def _agent_seat(settings: Settings, saved: SavedAgent | None, env: Environment) -> Seat:
    keys = [key for key in (*SEAT_KINDS, "agent") if getattr(settings, key) is not None]
    if not keys:
        raise UsageError(f"Add +planner=NAME, +learner=NAME or agent=FOLDER.\n{_what_fits(env, SEAT_KINDS)}")
    if len(keys) > 1:
        raise UsageError(
            f"A run has one agent, but {' and '.join(keys)} are set. "
            "Drop one (~planner or ~learner drops a preset's), or seat it with +planner@opponent=NAME."
        )
    return saved.load() if saved else _build(keys[0], getattr(settings, keys[0]))


def _evaluator(config: Node, env: Environment, seat: Seat, must_take_opponent: bool) -> Evaluator:
    def objection(candidate: type[Evaluator]) -> str | None:
        if must_take_opponent and not candidate.takes_opponent:
            return "it has no use for an opponent"
        return candidate.refusal(seat)

    if "name" not in config:
        fitting = {
            name: candidate.preference(env)
            for name, candidate in registry().classes("evaluator")
            if not candidate.unmet_needs(env) and not objection(candidate) and candidate.preference(env) > 0
        }
        if not fitting:
            raise UsageError(f"Add +evaluator=NAME.\n{_what_fits(env, ('evaluator',))}")
        config = config | {"name": max(fitting, key=fitting.__getitem__)}
    evaluator = _build("evaluator", config)
    _check_fit(evaluator, env, ("evaluator",))
    if reason := objection(type(evaluator)):
        raise UsageError(f"{evaluator.name} cannot measure {seat.name}: {reason}.")
    return evaluator


def _check_fit(user: EnvironmentUser, env: Environment, kinds: tuple[str, ...]) -> None:
    try:
        user.check(env)
    except UsageError as error:
        if not user.unmet_needs(env):
            raise
        raise UsageError(f"{error}\n{_what_fits(env, kinds)}") from None


def _what_fits(env: Environment, kinds: tuple[str, ...]) -> str:
    lines = []
    for kind in kinds:
        names = [name for name, candidate in registry().classes(kind) if not candidate.unmet_needs(env)]
        lines.append(f"{kind.capitalize()}s that fit {env.name}: {', '.join(names) or 'none'}.")
    return "\n".join(lines)
