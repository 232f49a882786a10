"""The job's side of the relay."""

import json
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from framework import Options, Tracker, notify

WAIT_SECONDS, WAIT_SECONDS_AFTER_A_STOP = 60, 10  # for W&B, once the job is over


class WandbOptions(Options):
    mode: Literal["offline", "online", "disabled"]
    project: str
    entity: str | None
    group: str | None
    tags: list[str]


class Wandb(Tracker):
    """W&B runs in a process of its own: it starts while the job works, and cannot fail the job."""

    options: WandbOptions
    _relay: "subprocess.Popen[str] | None" = None

    def start(self, folder: Path, title: str, config: dict[str, Any]) -> None:
        if self.options.mode == "disabled":
            return
        command = [sys.executable, "-P", str(Path(__file__).with_name("relay.py"))]
        # In its own session, Ctrl-C leaves it to record that the job stopped.
        self._relay = subprocess.Popen(command, stdin=subprocess.PIPE, text=True, start_new_session=True)
        self._send(
            "start", {"dir": str(folder), "name": title, "config": config, **self.options.model_dump()}
        )

    def log(self, row: Mapping[str, float]) -> None:
        self._send("log", row)

    def summarise(self, metrics: Mapping[str, float]) -> None:
        self._send("summary", metrics)

    def finish(self, failure: type[BaseException] | None) -> None:
        if self._relay is None:
            return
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

    def _send(self, kind: str, content: Mapping[str, Any]) -> None:
        if self._relay and self._relay.stdin:
            with suppress(BrokenPipeError):
                print(json.dumps([kind, content]), file=self._relay.stdin, flush=True)
