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


def start(mode: Any, **details: Any) -> Any:
    # Its error reports and system probes would reach the network even when it is offline.
    os.environ["WANDB_ERROR_REPORTING"] = "false"
    import wandb

    settings = wandb.Settings(
        x_disable_stats=True,
        x_disable_meta=True,
        x_disable_machine_info=True,
        x_save_requirements=False,
        disable_git=True,
        console="off",
        silent=mode == "offline",
        quiet=True,
        init_timeout=CONNECT_SECONDS if mode == "online" else LINGER_SECONDS,
        finish_timeout=UPLOAD_SECONDS,
        finish_timeout_raises=True,
    )
    try:
        run = wandb.init(mode=mode, settings=settings, **details)
    except wandb.Error as error:
        if mode == "offline":
            raise
        print(f"W&B cannot go online: {error}\nLogging offline; `wandb sync` uploads later.", file=sys.stderr)
        return start("offline", **details)
    run.define_metric("*", step_metric="step")
    return run


def relay(messages: "SimpleQueue[Any]") -> None:
    details = messages.get()[1]
    run = start(**details)
    import wandb

    kind = None
    for kind, content in iter(messages.get, None):
        if kind == "log":
            run.log(content)
        elif kind == "summary":
            run.summary.update(content)
        elif kind == "success":  # the pages hold the plots and replays
            for page in Path(details["dir"]).glob("*.html"):
                run.log({page.stem: wandb.Html(page.read_text("utf-8"), inject=False)})
    try:
        run.finish(exit_code=int(kind != "success"))
    except TimeoutError:
        sys.exit(f"W&B stopped answering. Upload the rest with: wandb sync {Path(run.dir).parent}")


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
