"""Sends a job's numbers to metrics.jsonl and to its own W&B run."""

import json
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self, TextIO

from .component import Options
from .errors import notify
from .storage import METRICS, to_json

WAIT_SECONDS, WAIT_SECONDS_AFTER_A_STOP = 60, 10  # for W&B, once the job is over


class WandbOptions(Options):
    mode: Literal["offline", "online", "disabled"]
    project: str
    entity: str | None
    group: str | None
    tags: list[str]


class Tracker:
    """W&B runs in a process of its own: it starts while the job works, and cannot fail the job."""

    def __init__(self, folder: Path, title: str, config: dict[str, Any], options: WandbOptions) -> None:
        self.history: list[dict[str, float]] = []
        self._folder = folder
        self._relay = None
        if options.mode != "disabled":
            command = [sys.executable, "-P", str(Path(__file__).with_name("wandb_relay.py"))]
            # In its own session, Ctrl-C leaves it to record that the job stopped.
            self._relay = subprocess.Popen(command, stdin=subprocess.PIPE, text=True, start_new_session=True)
            self._send("start", {"dir": str(folder), "name": title, "config": config, **options.model_dump()})

    def log(self, row: dict[str, float]) -> None:
        self.history.append(row)
        self._file.write(to_json(row))
        self._send("log", row)

    def summarise(self, metrics: Mapping[str, float]) -> None:
        self._file.write(to_json({"final": True, **metrics}))
        self._send("summary", metrics)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if "_file" in vars(self):
            self._file.close()
        if self._relay:
            if not failure:
                self._send("success", {})
            try:
                with suppress(subprocess.TimeoutExpired):
                    seconds = WAIT_SECONDS_AFTER_A_STOP if failure is KeyboardInterrupt else WAIT_SECONDS
                    self._relay.communicate(timeout=seconds)
            finally:
                self._relay.terminate()
                if self._relay.wait():
                    notify("The W&B run may be incomplete. The run's own files are whole.")

    @cached_property
    def _file(self) -> TextIO:
        # Opened late, so that a resume that is refused leaves the old file alone.
        return (self._folder / METRICS).open("w", encoding="utf-8", buffering=1)

    def _send(self, kind: str, content: Mapping[str, Any]) -> None:
        if self._relay and self._relay.stdin:
            with suppress(BrokenPipeError):
                print(json.dumps([kind, content]), file=self._relay.stdin, flush=True)
