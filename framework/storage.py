"""The files of a run's folder. Each is written beside its target and renamed, so none is ever half there."""

import json
import math
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from .agents import Agent, Learner, Planner
from .environment import Environment
from .errors import UsageError
from .registry import SEAT_KINDS, registry

FORMAT = 1
CHECKPOINTS, SEATS = "checkpoints", "seats"
CONFIG, METRICS, RESULT, AGENT, MANIFEST = (
    "config.yaml",
    "metrics.jsonl",
    "result.json",
    "agent",
    "agent.json",
)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write, which becomes `target` once the block has succeeded."""
    draft = target.with_name(f".{target.name}.partial")
    _remove(draft)
    try:
        yield draft
        for path in filter(Path.is_file, [draft, *draft.rglob("*")]):
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        draft.replace(target)
    finally:
        _remove(draft)


def write_text(target: Path, text: str) -> None:
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8")


def to_json(record: Mapping[str, Any], indent: int | None = None) -> str:
    """A record with its format number, and null for each number that is not finite."""
    return json.dumps(_finite({"format": FORMAT, **record}), indent=indent) + "\n"


def check_format(found: object, supported: int, path: Path) -> None:
    if found != supported:
        raise UsageError(f"{path} has format {found}, and this release reads {supported}. Upgrade Playout.")


def claim(folder: Path) -> Path:
    """Make the folder of a new run, refusing one that holds something that the run would replace."""
    for name in (RESULT, AGENT, CONFIG, METRICS, CHECKPOINTS, SEATS):
        if (folder / name).exists():
            raise UsageError(
                f"{folder} already holds {name}. Set another hydra.run.dir, or use resume= for a stopped run."
            )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot make {folder}: {error.strerror}. Set another hydra.run.dir.") from None
    return folder


def stopped_config(folder: Path) -> dict[str, Any]:
    """The config of a run that can be resumed."""
    if (folder / RESULT).exists():
        raise UsageError(f"{folder} has finished. To evaluate it again, use agent={folder}.")
    if not (folder / CONFIG).is_file():
        raise UsageError(f"{folder} holds no {CONFIG}. Name the folder of one run, such as outputs/RUN.")
    return read_config(folder)


def read_config(folder: Path) -> dict[str, Any]:
    try:
        config = dict(yaml.safe_load((folder / CONFIG).read_bytes()))
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise UsageError(f"{folder / CONFIG} is damaged: {error}") from None
    check_format(config.pop("format", None), FORMAT, folder / CONFIG)
    return config


def save_agent(folder: Path, source: Planner | Learner, agent: Agent, env: Environment) -> None:
    """Store the agent that a planner is, or that a learner trained."""
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / AGENT) as draft:
        draft.mkdir()
        if isinstance(source, Learner):
            source.save(agent, draft)
        manifest = {"kind": source.kind, "source": source.config(), "env": env.config()}
        (draft / MANIFEST).write_text(to_json(manifest, indent=2), encoding="utf-8")
        _remove(folder / AGENT)  # a learner that trained again need not have come out the same


@dataclass(frozen=True)
class SavedAgent:
    """The agent in an earlier run's folder."""

    folder: Path
    kind: str
    source: dict[str, Any]  # the config of its planner or learner
    env: dict[str, Any]  # the config of that run's environment

    @classmethod
    def open(cls, run_folder: str | Path) -> "SavedAgent":
        given = Path(run_folder).expanduser()
        folder = given if (given / MANIFEST).is_file() else given / AGENT
        if not (folder / MANIFEST).is_file():
            problem = "holds no saved agent" if given.exists() else "does not exist"
            raise UsageError(f"{given} {problem}. Name the folder of one run, such as outputs/RUN.")
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            check_format(manifest["format"], FORMAT, folder / MANIFEST)
            if manifest["kind"] not in SEAT_KINDS:
                raise ValueError(f"its kind is {manifest['kind']!r}")
            return cls(folder, manifest["kind"], manifest["source"], manifest["env"])
        except (ValueError, KeyError, TypeError) as error:
            raise UsageError(f"{folder / MANIFEST} is damaged: {error!r}") from None

    def load(self) -> Agent:
        if self.kind == Planner.kind:
            return registry().build(self.kind, self.source, stored_in=self.folder / MANIFEST)
        agent = registry().find(self.kind, self.source["name"]).load(self.folder)
        agent.name = self.source["name"]
        return agent

    def copy_to(self, run_folder: Path) -> None:
        if not (run_folder / AGENT).exists():
            with replacing(run_folder / AGENT) as draft:
                shutil.copytree(self.folder, draft)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    path.unlink(missing_ok=True)


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
