"""The job's side of the relay."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from framework import Tracker, notify

from .identity import new_id, stored_id
from .options import RUN_ID, VARIABLES, WandbOptions

WAIT_SECONDS, WAIT_SECONDS_AFTER_A_STOP = 60, 10  # for W&B, once the job is over
RELAY = (sys.executable, "-P", str(Path(__file__).with_name("relay.py")))


class Wandb(Tracker):
    """W&B runs in a process of its own: it starts while the job works, and cannot fail the job."""

    options: WandbOptions
    _relay: "subprocess.Popen[str] | None" = None

    def start(self, folder: Path, title: str, config: dict[str, Any]) -> None:
        options = self.options
        if options.chosen_mode == "disabled":
            return
        earlier_id = stored_id(folder)
        try:
            # Apart from the terminal's processes, Ctrl-C leaves it to record that the job stopped.
            self._relay = subprocess.Popen(
                RELAY,
                stdin=subprocess.PIPE,
                text=True,
                env=self._environment(earlier_id or new_id(folder)),
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            notify(f"W&B could not be started: {error}. The job goes on without it.")
            return
        place = {"mode": options.chosen_mode, "folder": str(folder), "is_resumed": bool(earlier_id)}
        labels = {"name": options.run_name or title, "group": options.group or None, "tags": options.tags}
        self._send("start", {**place, **labels, "config": config})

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
            with suppress(subprocess.TimeoutExpired, OSError):
                seconds = WAIT_SECONDS_AFTER_A_STOP if failure is KeyboardInterrupt else WAIT_SECONDS
                self._relay.communicate(timeout=seconds)
        finally:
            self._relay.terminate()
            if self._relay.wait():
                notify("The W&B run may be incomplete. The run's own files are whole.")

    def _environment(self, run_id: str) -> dict[str, str]:
        """W&B reads its variables even where an option replaces them, and in its own sweeps only them."""
        own = dict.fromkeys([*VARIABLES.values(), "WANDB_SERVICE"], "")  # that one is the caller's service
        own |= {VARIABLES["project"]: self.options.project, VARIABLES["entity"]: self.options.entity or ""}
        variables = os.environ | own | {RUN_ID: run_id}
        return {name: text for name, text in variables.items() if text or not name.startswith("WANDB_")}

    def _send(self, kind: str, content: Mapping[str, Any]) -> None:
        if self._relay and self._relay.stdin:
            with suppress(OSError):  # it has died: a broken pipe, or on Windows an invalid argument
                print(json.dumps([kind, content]), file=self._relay.stdin, flush=True)
