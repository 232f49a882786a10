"""Sends a job's numbers to metrics.jsonl and to its own W&B run."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from .component import Options
from .errors import notify
from .storage import METRICS, to_json

CONNECT_SECONDS = 20


class WandbOptions(Options):
    mode: Literal["offline", "online", "disabled"]
    project: str
    entity: str | None
    group: str | None
    tags: list[str]


class Tracker:
    def __init__(self, folder: Path, title: str, config: dict[str, Any], options: WandbOptions) -> None:
        self.history: list[dict[str, float]] = []
        self._file = (folder / METRICS).open("w", encoding="utf-8", buffering=1)
        self._wandb = None if options.mode == "disabled" else _start_wandb(folder, title, config, options)

    def log(self, row: dict[str, float]) -> None:
        self.history.append(row)
        self._file.write(to_json(row))
        if self._wandb:
            self._wandb.log(row)

    def summarise(self, metrics: Mapping[str, float]) -> None:
        self._file.write(to_json({"final": True, **metrics}))
        if self._wandb:
            self._wandb.summary.update(dict(metrics))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._file.close()
        if self._wandb:
            self._wandb.finish(exit_code=1 if failure else 0)


def _start_wandb(folder: Path, title: str, config: dict[str, Any], options: WandbOptions) -> Any:
    # Its error reports and system probes would reach the network even when it is offline.
    os.environ["WANDB_ERROR_REPORTING"] = "false"
    import wandb

    def start(mode: Literal["offline", "online", "disabled"]) -> Any:
        settings = wandb.Settings(
            x_disable_stats=True,
            x_disable_meta=True,
            x_disable_machine_info=True,
            disable_git=True,
            console="off",
            silent=mode == "offline",
            init_timeout=CONNECT_SECONDS,
            login_timeout=CONNECT_SECONDS,
        )
        labels = options.model_dump(exclude={"mode"})
        run = wandb.init(
            dir=folder, name=title, config=config, mode=mode, reinit="create_new", settings=settings, **labels
        )
        run.define_metric("*", step_metric="step")
        return run

    try:
        return start(options.mode)
    except wandb.Error as error:
        notify(f"W&B could not go online ({error}). Logging offline; upload later with `wandb sync`.")
        return start("offline")
