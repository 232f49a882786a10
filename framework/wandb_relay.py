"""A script that holds one W&B run, and reads `[kind, content]` lines of JSON from its job.

A job that ends without saying "success" is recorded as failed, even if it was killed.
"""

import json
import os
import sys
from typing import Any

CONNECT_SECONDS = 20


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
        init_timeout=CONNECT_SECONDS,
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


if __name__ == "__main__":
    messages = map(json.loads, sys.stdin)
    run = start(**next(messages)[1])
    kind = None
    for kind, content in messages:
        if kind == "log":
            run.log(content)
        elif kind == "summary":
            run.summary.update(content)
    run.finish(exit_code=int(kind != "success"))
