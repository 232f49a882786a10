"""Finds the runs below a folder, and reads what they left."""

import json
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from framework import Estimate, UsageError
from framework.pipeline import FAILURE
from framework.registry import registry
from framework.storage import CONFIG, FORMAT, METRICS, RESULT, check_format

Setting = str | float | bool | None
Settings = dict[str, Setting]
SEATS = ("planner", "learner")
ENDS = (("_low", -math.inf), ("_high", math.inf))


@dataclass(frozen=True)
class StoredRun:
    folder: Path
    settings: Settings = field(default_factory=dict)  # what its result depends on, but for the seed
    seed: int = 0
    metrics: dict[str, Estimate] = field(default_factory=dict)
    problem: str | None = None  # why it has no result

    def curves(self) -> dict[str, dict[float, Estimate]]:
        """Each logged metric, by step."""
        curves: dict[str, dict[float, Estimate]] = {}
        with suppress(FileNotFoundError), (self.folder / METRICS).open("rb") as lines:
            for line in lines:
                with suppress(ValueError, KeyError, TypeError):  # the last row has no step
                    row = dict(json.loads(line))
                    step, _ = row.pop("step"), row.pop("format")
                    for name, point in _estimates(row).items():
                        curves.setdefault(name, {})[step] = point
        return curves


def find_runs(root: Path) -> Iterator[StoredRun]:
    for folder, below, names in os.walk(root):
        below.sort(key=lambda name: (len(name), name))  # job 2 before job 10
        below[:] = [name for name in below if name != "wandb" and not name.startswith(".")]
        if run := (RESULT in names or CONFIG in names) and _read(Path(folder)):
            yield run


def has_interval(estimate: Estimate) -> bool:
    """A plain number is stored with bounds that are not numbers."""
    return not math.isnan(estimate.low)


def _read(folder: Path) -> StoredRun | None:
    path = folder / RESULT if (folder / RESULT).exists() else folder / CONFIG
    try:
        record = (json.loads if path.name == RESULT else yaml.safe_load)(path.read_bytes())
        if "format" not in record:  # some other program's file
            return None
        check_format(record["format"], FORMAT, path)
        config = record["config"] if path.name == RESULT else record
        settings, seed = _settings(config), int(config["seed"])
        if path.name == RESULT:
            return StoredRun(folder, settings, seed, _estimates(record["metrics"]))
        if not (folder / FAILURE).exists():
            return StoredRun(folder, settings, seed, problem="unfinished")
        path = folder / FAILURE
        cause = json.loads(path.read_bytes())["message"].partition("\n")[0]
        return StoredRun(folder, settings, seed, problem=f"failed: {cause}")
    except UsageError as error:
        return StoredRun(folder, problem=str(error))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, yaml.YAMLError):
        return StoredRun(folder, problem=f"{path.name} is damaged")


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
    kept = {
        key: value for key, value in config.items() if key not in ("format", "seed", *registry().free_keys())
    }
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
