"""Finds the runs below a folder, and reads what they left."""

import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from framework import Estimate, UsageError
from framework.pipeline import FAILURE
from framework.registry import registry
from framework.storage import CONFIG, FORMAT, METRICS, RESULT, check_format

Setting = str | float | bool | None
Settings = dict[str, Setting]
Curve = dict[float, Estimate]  # by step
SEATS = ("planner", "learner")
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


def find_runs(root: Path) -> Iterator[StoredRun]:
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
    try:
        if path.exists():
            record = json.loads(path.read_bytes())
            check_format(record["format"], FORMAT, path)
            config = record["config"]
            return StoredRun(folder, _settings(config), int(config["seed"]), _estimates(record["metrics"]))
        path = folder / FAILURE
        if path.exists():
            cause = json.loads(path.read_bytes())["message"].partition("\n")[0]
            return StoredRun(folder, problem=f"failed: {cause}")
        return StoredRun(folder, problem="did not finish")
    except UsageError as error:
        return StoredRun(folder, problem=str(error))
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return StoredRun(folder, problem=f"{path.name} is damaged")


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
