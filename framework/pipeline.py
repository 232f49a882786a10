"""A run: compose, check, build, learn, evaluate, report."""

import shlex
import shutil
import signal
import time
from pathlib import Path
from typing import Any

import yaml

from . import storage
from .agents import Learner, Planner
from .checkpoints import FREE_KEYS, on_stop_signal
from .composition import Composer, plain
from .context import Run
from .errors import UsageError, notify
from .evaluation import Result
from .job import Job, build_job
from .registry import registry
from .tracking import Tracker


def run(*overrides: str) -> Result:
    """Run one job from the command line's overrides, as in `run("env=maze", "planner=frontier")`."""
    composer = Composer()
    normalised = [composer.normalise(override) for override in overrides]
    composed = composer.compose(normalised)
    config = plain(composed)
    if config.get("resume") is None:
        return execute(build_job(config), storage.claim(Path(composed.hydra.run.dir)))
    folder = Path(str(config["resume"])).expanduser()
    return execute(build_job(_resumed(storage.stopped_config(folder), config, normalised)), folder)


def execute(job: Job, folder: Path) -> Result:
    folder = folder.resolve()
    text = yaml.safe_dump({"format": storage.FORMAT, **job.config}, sort_keys=False, allow_unicode=True)
    storage.write_text(folder / storage.CONFIG, text)
    try:
        with (
            on_stop_signal(signal.default_int_handler),
            Tracker(folder, job.title, job.config, job.wandb) as tracker,
        ):
            result = _learn_and_evaluate(
                job, Run(folder, job.seed, job.workers, job.opponent, tracker, job.config)
            )
            tracker.summarise(result.metrics)
            _report(result)
    except KeyboardInterrupt:
        notify(f"Stopped. Carry on with: python -m framework resume={shlex.quote(str(folder))}")
        raise
    return result


def _learn_and_evaluate(job: Job, run: Run) -> Result:
    started = time.perf_counter()
    agent = run.train(job.seat, job.env)
    # Stored before it is measured, so that a failed evaluation costs no training.
    if not (run.folder / storage.AGENT).exists():
        if job.saved:
            job.saved.copy_to(run.folder)
        elif isinstance(job.seat, Planner | Learner):
            storage.save_agent(run.folder, job.seat, agent, job.env)
    learned = time.perf_counter()
    estimates = job.evaluator.evaluate(job.env, agent, run)
    seconds = {"learn": learned - started, "evaluate": time.perf_counter() - learned}
    return Result(
        job.title, run.folder, estimates, agent, job.config, run.tracker.history, run.exhibits, seconds
    )


def _report(result: Result) -> None:
    record = {"metrics": result.metrics, "seconds": result.seconds, "config": result.config}
    storage.write_text(result.folder / storage.RESULT, storage.to_json(record, indent=2))
    shutil.rmtree(result.folder / storage.CHECKPOINTS, ignore_errors=True)
    hooks = registry().manager.hook
    sections = [section for offer in hooks.playout_report_sections(result=result) for section in offer]
    hooks.playout_finish(result=result, sections=sections)


def _resumed(stored: dict[str, Any], composed: dict[str, Any], overrides: list[str]) -> dict[str, Any]:
    """A stopped run's config, with those overrides that cannot change its result."""
    for override in overrides:
        key = override.lstrip("+").partition("=")[0]
        top, _, inner = key.partition(".")
        if top not in ("resume", *FREE_KEYS):
            raise UsageError(
                f"A resumed run keeps its config, so drop {key}. Only {', '.join(FREE_KEYS)} may change."
            )
        stored[top] = {**stored[top], inner: composed[top][inner]} if inner else composed[top]
    return stored
