"""Saved agents."""

import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..agents import Agent, Learner, Planner
from ..base import given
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
        objects = {own.kind: given.current().needed_names(own) for own in (source, env)}
        manifest |= {"objects": objects} if any(objects.values()) else {}
        (draft / MANIFEST).write_text(to_json(manifest, indent=2), encoding="utf-8")
        remove(folder / AGENT)  # a learner that trained again need not have come out the same


@dataclass(frozen=True)
class SavedAgent:
    """The agent in an earlier run's folder."""

    folder: Path
    kind: str
    source: dict[str, Any]  # the config of its planner or learner
    env: dict[str, Any]  # the config of that run's environment
    objects: dict[str, list[str]] = field(default_factory=dict)  # from Python: their names, by holder's kind

    @classmethod
    def open(cls, run_folder: str | Path) -> "SavedAgent":
        named = Path(run_folder).expanduser()
        folder = named if (named / MANIFEST).is_file() else named / AGENT
        if not (folder / MANIFEST).is_file():
            problem = "holds no saved agent" if named.exists() else "does not exist"
            raise UsageError(f"{named} {problem}. Name the folder of one run, such as outputs/RUN.")
        note_path(run_folder, str(folder.relative_to(named)))
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            check_format(manifest["format"], FORMAT, folder / MANIFEST)
            if manifest["kind"] not in SEAT_KINDS:
                raise ValueError(f"its kind is {manifest['kind']!r}")
            objects = dict(manifest.get("objects", {}))
            return cls(folder, manifest["kind"], manifest["source"], manifest["env"], objects)
        except (ValueError, KeyError, TypeError) as error:
            raise UsageError(f"{folder / MANIFEST} is damaged: {error!r}") from None

    def check_objects(self, kind: str) -> None:
        """Refuses if the component of this `kind` was made from objects that are not given again."""
        present = set(map(given.name_of, given.current().objects.values()))
        if lacking := [name for name in self.objects.get(kind, ()) if name not in present]:
            holder = (self.env if kind == "env" else self.source)["name"]
            names = " with ".join(dict.fromkeys([holder, *lacking]))
            raise given.missing(self.folder.parent, {kind: names})

    def load(self, key: str | None = None) -> Agent:
        """The agent, for the seat at `key` if that is not the run's own."""
        if self.kind == Planner.kind:
            self.check_objects(self.kind)
            return registry().build(self.kind, self.source, key, stored_in=self.folder / MANIFEST)
        if self.source["name"] not in registry().offers[self.kind]:  # loading takes no more than the class
            self.check_objects(self.kind)
        agent = registry().find(self.kind, self.source["name"]).load(self.folder)
        agent.name = self.source["name"]
        agent._saved_by = self.folder.resolve(), given.current().named(self.kind, agent.name)
        return agent

    def copy_to(self, run_folder: Path) -> None:
        if not (run_folder / AGENT).exists():
            with replacing(run_folder / AGENT) as draft:
                shutil.copytree(self.folder, draft)
