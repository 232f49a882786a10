"""What a run's folder holds, and what that says about the run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from ..base.errors import UsageError
from .files import FORMAT, check_format, write_text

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
