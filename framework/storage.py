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
from .ingredients import note_path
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
# No run writes logs, notes or scripts, so they may lie in its folder. So may hidden files.
BYSTANDERS = (".log", ".out", ".err", ".txt", ".md", ".py", ".sh", ".sbatch")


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
        raise UsageError(f"{path} has format {found!r}, and this release reads {supported}. Upgrade Playout.")


def check_vacant(folder: Path, key: str = "hydra.run.dir") -> None:
    """Refuses a folder that holds anything which a new run, or any of its plugins, might take for its own."""
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        if not path.name.startswith(".") and path.suffix.lower() not in BYSTANDERS:
            advice = ", or use resume= for a stopped run" if (folder / CONFIG).exists() else ""
            raise UsageError(f"{folder} already holds {path.name}. Set {key} to a new folder{advice}.")


def make_folder(folder: Path, key: str = "hydra.run.dir") -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot make {folder}: {error.strerror}. Set another {key}.") from None


def has_finished(folder: Path) -> bool:
    """The checkpoints go last, once the report and the plugins' files have been written."""
    return (folder / RESULT).exists() and not (folder / CHECKPOINTS).exists()


def holds_records(folder: Path) -> bool:
    """Whether an evaluator has logged finished work, such as games, that a resume would keep."""
    return any(path.name != METRICS and path.stat().st_size for path in folder.glob("[!.]*.jsonl"))


def holds_work(folder: Path) -> bool:
    """Whether a resume would build on anything."""
    return holds_records(folder) or any(path.stat().st_size for path in folder.glob(f"{CHECKPOINTS}/[!.]*"))


def stopped_config(folder: Path) -> dict[str, Any]:
    """The config of a run that can be resumed."""
    if has_finished(folder):
        raise UsageError(f"{folder} has finished. To evaluate it again, use agent={folder}.")
    if not (folder / CONFIG).is_file():
        raise UsageError(f"{folder} holds no {CONFIG}. Name the folder of one run, such as outputs/RUN.")
    return read_config(folder)


def write_config(folder: Path, config: Mapping[str, Any]) -> None:
    text = yaml.safe_dump({"format": FORMAT, **config}, sort_keys=False, allow_unicode=True)
    write_text(folder / CONFIG, text)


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
        note_path(run_folder, str(folder.relative_to(given)))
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
