"""Saved agents."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..agents import Agent, Learner, Planner
from ..base.errors import UsageError
from ..base.ingredients import note_path
from ..environment import Environment
from ..registry import SEAT_KINDS, registry
from .files import FORMAT, check_format, remove, replacing, to_json
from .folder import AGENT, MANIFEST


def save_agent(folder: Path, source: Planner | Learner, agent: Agent, env: Environment) -> None:
    """Store the agent that a planner is, or that a learner trained."""
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / AGENT) as draft:
        draft.mkdir()
        if isinstance(source, Learner):
            source.save(agent, draft)
        manifest = {"kind": source.kind, "source": source.config(), "env": env.config()}
        (draft / MANIFEST).write_text(to_json(manifest, indent=2), encoding="utf-8")
        remove(folder / AGENT)  # a learner that trained again need not have come out the same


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
