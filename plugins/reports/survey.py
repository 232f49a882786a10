"""Finds the runs below a folder, and reads what they left."""

import json
import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from framework import Estimate, UsageError
from framework.config import with_defaults
from framework.registry import KINDS, registry
from framework.running import FAILURE, provenance
from framework.storage import CONFIG, FORMAT, METRICS, RESULT, check_format

from .unvaried import joined

Setting = str | float | bool | None
Settings = dict[str, Setting]
Curve = dict[float, Estimate]  # by step
SEATS = ("planner", "learner")
DIGESTS = (".code", ".content")  # the ends of keys that tell what a name or a path stood for
DAMAGE = (OSError, ValueError, KeyError, TypeError, AttributeError)
ENDS = (("_low", -math.inf), ("_high", math.inf))


@dataclass(frozen=True)
class StoredRun:
    folder: Path
    settings: Settings = field(default_factory=dict)  # what its result depends on, but for the seed
    seed: int = 0
    metrics: dict[str, Estimate] = field(default_factory=dict)
    problem: str | None = None  # why it has no result

    def curves(self) -> dict[str, Curve]:
        rows = []
        with suppress(FileNotFoundError), (self.folder / METRICS).open("rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError):  # a crash may have cut it
                    rows.append(dict(json.loads(line)))
        return curves_in(rows)


def curves_in(rows: Iterable[Mapping[str, Any]]) -> dict[str, Curve]:
    """Each logged metric, by step. The row of final metrics has no step."""
    curves: dict[str, Curve] = {}
    for row in rows:
        for name, point in _estimates(row).items() if "step" in row else ():
            if name not in ("step", "format"):
                curves.setdefault(name, {})[row["step"]] = point
    return curves


def find_runs(root: Path) -> list[StoredRun]:
    """A run that recorded no digest is taken to have that of the others here, if they agree."""
    runs, known = list(_runs_below(root)), defaultdict(set)
    for run in runs:
        for key in filter(lambda key: key.endswith(DIGESTS), run.settings):
            known[key, run.settings.get(key.rpartition(".")[0])].add(run.settings[key])

    def assumed(settings: Settings) -> Settings:
        return {
            key: next(iter(digests))
            for (key, name), digests in known.items()
            if len(digests) == 1 and key not in settings and settings.get(key.rpartition(".")[0]) == name
        }

    return [replace(run, settings=run.settings | assumed(run.settings)) for run in runs]


def _runs_below(root: Path) -> Iterator[StoredRun]:
    for folder, below, names in os.walk(root):
        below.sort(key=lambda name: (len(name), name))  # job 2 before job 10
        below[:] = [name for name in below if name != "wandb" and not name.startswith(".")]
        if any(_has_format(Path(folder, name)) for name in (RESULT, CONFIG) if name in names):
            yield read_run(Path(folder))


def has_interval(estimate: Estimate) -> bool:
    """A plain number is stored with bounds that are not numbers."""
    return not math.isnan(estimate.low)


def text_of_estimate(estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return "-"
    return " ".join(estimate.formatted()) if has_interval(estimate) else f"{estimate.value:.4g}"


def read_run(folder: Path) -> StoredRun:
    path = folder / RESULT
    if not path.exists():
        return StoredRun(folder, problem=problem_of(folder))
    try:
        record = json.loads(path.read_bytes())
        check_format(record["format"], FORMAT, path)
        origin = provenance.read(folder)
        is_of_today = origin and origin["made_with"][-1]["versions"] == provenance.versions()
        settings = _settings(record["config"] if is_of_today else _with_newer_options(record["config"]))
        settings |= _digests(origin, settings) if origin else {}
        metrics = joined(_estimates(record["metrics"]))
        return StoredRun(folder, settings, int(record["config"]["seed"]), metrics)
    except UsageError as error:
        return StoredRun(folder, problem=str(error))
    except DAMAGE:
        return StoredRun(folder, problem=f"{RESULT} is damaged")


def problem_of(folder: Path) -> str:
    """Why a run has not finished."""
    if not (folder / FAILURE).exists():
        return "did not finish"
    try:
        return "failed: " + json.loads((folder / FAILURE).read_bytes())["message"].partition("\n")[0]
    except DAMAGE:
        return f"{FAILURE} is damaged"


def _with_newer_options(node: dict[str, Any], key: str = "") -> dict[str, Any]:
    """An older config as a resume would complete it, so that an added option alone does not part two runs."""
    for kind in (key,) if key in KINDS else SEATS:
        if node.get("name") in [*registry().offers[kind]]:
            with suppress(UsageError):  # its plugin does not load here
                defaults = registry().schema_defaults(kind, node["name"]) | with_defaults(kind, node)
                node = node | {own: value for own, value in defaults.items() if own not in node}
            if kind != "evaluator":  # the seats within others are stored as they were given
                return node
    return {
        own: _with_newer_options(part, own) if isinstance(part, dict) else part for own, part in node.items()
    }


def _digests(record: provenance.Record, settings: Settings) -> Settings:
    """Of the code and the inputs, so that runs are pooled only if the same names meant the same things."""
    digests: Settings = {f"{key}.content": own for key, own in record["inputs"].items() if key in settings}
    for key, name in settings.items():
        kinds = (last,) if (last := key.rpartition(".")[2]) in registry().kinds else SEATS
        code = [own["code"].get(f"{kind}={name}") for own in record["made_with"] for kind in kinds]
        if any(code):
            digests[f"{key}.code"] = "+".join(dict.fromkeys(filter(None, code)))
    return digests


def _has_format(path: Path) -> bool:
    """Other programs have files of these names too. Ours start with their format number."""
    with suppress(OSError), path.open("rb") as file:
        return b"format" in file.read(16)
    return False


def _estimates(numbers: Mapping[str, float | None]) -> dict[str, Estimate]:
    def number(name: str, if_null: float) -> float:
        value = numbers.get(name, math.nan)
        return if_null if value is None else float(value)

    bounds = {name + end for name in numbers for end, _ in ENDS}
    return {
        name: Estimate(number(name, math.nan), *(number(name + end, limit) for end, limit in ENDS))
        for name in numbers
        if name not in bounds
    }


def _settings(config: Mapping[str, Any]) -> Settings:
    """Dotted keys. A component's name stands at the component's own key, and the agent's at `agent`."""
    free = ("seed", *registry().free_keys())
    kept = {key: value for key, value in config.items() if key not in free}
    flat = dict(_flatten(kept, ""))
    return {"agent" if key in SEATS else key: value for key, value in flat.items()}


def _flatten(node: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Setting]]:
    for key, value in node.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        elif key == "name" and prefix:
            yield prefix[:-1], value
        else:
            yield (
                f"{prefix}{key}",
                json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value,
            )
