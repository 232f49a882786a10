"""A script that holds one W&B run, and reads `[kind, content]` lines of JSON from its job.

A job that ends without saying "success" is recorded as failed, even if it was killed.
"""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

CONNECT_SECONDS = 10
UPLOAD_SECONDS = 30
LINGER_SECONDS = 60  # after the job's end, should nobody be left to end this process


def start(mode: Any, folder: str, is_resumed: bool, **details: Any) -> Any:
    # Its error reports and system probes would reach the network even when it is offline. So would its
    # question to Kubernetes about the container's image, which it asks unless that is given.
    os.environ["WANDB_ERROR_REPORTING"] = "false"
    os.environ.setdefault("WANDB_DOCKER", "")
    os.environ.setdefault("WANDB_MODE", mode)
    os.environ.setdefault("WANDB_DIR", folder)
    import wandb

    defaults: dict[str, Any] = {
        "silent": mode == "offline",
        "quiet": True,
        "init_timeout": CONNECT_SECONDS if mode == "online" else LINGER_SECONDS,
        "finish_timeout": UPLOAD_SECONDS,
    }
    settings = wandb.Settings(
        x_disable_stats=True,
        x_disable_meta=True,
        x_disable_machine_info=True,
        x_save_requirements=False,
        disable_git=True,
        console="off",
        finish_timeout_raises=True,
        **{name: value for name, value in defaults.items() if f"WANDB_{name.upper()}" not in os.environ},
    )
    # Offline, a resumed job is recorded whole and replaces the stopped one. A resume would be appended.
    resume: Any = "allow" if is_resumed and mode == "online" else None
    try:
        run = wandb.init(mode=mode, resume=resume, settings=settings, **details)
    except wandb.Error as error:
        if mode == "offline":
            raise
        print(f"W&B cannot go online: {error}\nLogging offline; `wandb sync` uploads later.", file=sys.stderr)
        return start("offline", folder, is_resumed, **details)
    run.define_metric("*", step_metric="step")
    return run


def rows_held(run: Any, folder: Path) -> int:
    """How many of the job's rows the server has. A resumed job logs them all again."""
    note = folder / "wandb" / "first_step.txt"  # above 0 if WANDB_RESUME added the job to an older run
    next_step = run.summary.get("_step", -1) + 1  # run.step starts at 0, whatever the server has
    with suppress(OSError, ValueError):
        return next_step - int(note.read_text())
    note.write_text(f"{next_step}\n")
    return 0


def retire_stopped_records(run: Any) -> None:
    """Marks them as `wandb sync` would, which else would put them over the finished run."""
    own = Path(run.dir).parent
    for record in own.parent.glob("offline-run-*/*.wandb"):
        if record.name == f"run-{run.id}.wandb" and record.parent != own:
            record.with_suffix(".wandb.synced").touch()


def relay(messages: "SimpleQueue[Any]") -> None:
    details = messages.get()[1]
    try:
        run = start(**details)
    except Exception as error:  # as for a bad value in one of its environment variables
        sys.exit(f"W&B could not be started: {error}\nThe job goes on without it.")
    import wandb

    kind, folder = None, Path(details["folder"])
    rows_to_skip = rows_held(run, folder)
    for kind, content in iter(messages.get, None):
        if kind == "log" and rows_to_skip > 0:
            rows_to_skip -= 1
        elif kind == "log":
            run.log(content)
        elif kind == "summary":
            run.summary.update(content)
        elif kind == "success":  # the pages hold the plots and replays
            for page in folder.glob("*.html"):
                run.log({page.stem: wandb.Html(page.read_text("utf-8"), inject=False)})
    try:
        run.finish(exit_code=int(kind != "success"))
    except TimeoutError:
        sys.exit(f"W&B stopped answering. Upload the rest with: wandb sync {Path(run.dir).parent}")
    if kind == "success":
        retire_stopped_records(run)


def listen(messages: "SimpleQueue[Any]") -> None:
    """Keeps the pipe empty, so that the job never waits for W&B."""
    with suppress(ValueError):  # the last line of a job that was killed
        for line in sys.stdin:
            messages.put(json.loads(line))
    messages.put(None)
    time.sleep(LINGER_SECONDS)
    os._exit(1)  # W&B's own child ends when its parent has gone


if __name__ == "__main__":
    queue: "SimpleQueue[Any]" = SimpleQueue()
    threading.Thread(target=listen, args=(queue,), daemon=True).start()
    relay(queue)
