"""A run: compose, check, build, learn, evaluate, report."""

import os
import shlex
import shutil
import signal
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml
from omegaconf import DictConfig

from . import storage
from .agents import Learner, Planner
from .checkpoints import on_stop_signal
from .composition import Composer, config_mistakes, key_of, plain
from .context import Run
from .errors import UsageError, notify
from .evaluation import Result
from .job import Job, build_job
from .registry import registry
from .tracking import Journal

FAILURE = "failure.json"


def run(*overrides: str) -> Result:
    """Run one job from the command line's overrides, as in `run("env=maze", "planner=frontier")`."""
    composer = Composer()
    normalised = [composer.normalise(override) for override in overrides]
    return run_composed(composer.compose(normalised), normalised)


def run_composed(composed: DictConfig, overrides: list[str]) -> Result:
    config = plain(composed)
    if config.get("resume") is None:
        job = build_job(config)
        with config_mistakes():
            folder = storage.claim(Path(composed.hydra.run.dir))
    else:
        folder = Path(str(config["resume"])).expanduser()
        job = job_in(folder, resumed(storage.stopped_config(folder), config, overrides))
    try:
        with sole_user(folder):
            return execute(job, folder)
    except KeyboardInterrupt:
        if (folder / storage.RESULT).exists():
            notify(f"The run had finished. It is in {folder}")
        else:
            notify(f"Stopped. Carry on with: {resume_command(folder)}")
        raise


def job_in(folder: Path, config: dict[str, Any]) -> Job:
    """The job of a folder that exists. If that has its copy of a saved agent, the original is not needed."""
    if "agent" not in config or not (folder / storage.AGENT).exists():
        return build_job(config)
    job = build_job(config | {"agent": str(folder)})
    return replace(job, config=job.config | {"agent": config["agent"]})


def execute(job: Job, folder: Path) -> Result:
    folder = folder.resolve()
    write_config(folder, job.config)
    (folder / FAILURE).unlink(missing_ok=True)
    stops: list[int] = []
    journal = Journal(folder, job.trackers)
    with on_stop_signal(signal.default_int_handler), journal.tracked(job.title, job.config):
        try:
            result = _learn_and_evaluate(
                job, Run(folder, job.seed, job.workers, job.opponent, journal, job.config)
            )
        except Exception as error:
            record_failure(folder, error)
            raise
        journal.summarise(result.metrics)
        with on_stop_signal(lambda number, _: stops.append(number)):  # no resume would write the report
            _report(result)
    if stops:
        raise KeyboardInterrupt
    return result


def write_config(folder: Path, config: dict[str, Any]) -> None:
    text = yaml.safe_dump({"format": storage.FORMAT, **config}, sort_keys=False, allow_unicode=True)
    storage.write_text(folder / storage.CONFIG, text)


def record_failure(folder: Path, error: BaseException) -> None:
    """Leave the cause where a sweep and a report find it. Only a fault needs its traceback."""
    record: dict[str, Any] = {"message": str(error)}
    if not isinstance(error, UsageError):
        lines = "".join(traceback.format_exception(error)).splitlines()
        record = {"message": f"{type(error).__name__}: {error}", "traceback": lines}
    with suppress(OSError):  # a full disk may be the cause
        storage.write_text(folder / FAILURE, storage.to_json(record, indent=2))


def resume_command(folder: Path) -> str:
    return f"python -m framework resume={shlex.quote(str(folder.resolve()))}"


@contextmanager
def sole_user(folder: Path) -> Iterator[None]:
    """Refuses a folder in which another process is at work. The lock ends with its process."""
    with ExitStack() as held:
        with suppress(ImportError, OSError):  # some systems and network disks have no such locks
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY)
            held.callback(os.close, descriptor)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UsageError(f"{folder} is still running. Wait for it, or stop it first.") from None
        yield


def _learn_and_evaluate(job: Job, run: Run) -> Result:
    started = time.perf_counter()
    agent = run.train(job.seat, job.env)
    # Stored before it is measured, so that a failed evaluation costs no training.
    if job.saved:
        job.saved.copy_to(run.folder)
    elif isinstance(job.seat, Planner | Learner):
        storage.save_agent(run.folder, job.seat, agent, job.env)
    learned = time.perf_counter()
    estimates = job.evaluator.evaluate(job.env, agent, run)
    seconds = {"learn": learned - started, "evaluate": time.perf_counter() - learned}
    return Result(
        job.title, run.folder, estimates, agent, job.config, run.journal.history, run.exhibits, seconds
    )


def _report(result: Result) -> None:
    record = {"metrics": result.metrics, "seconds": result.seconds, "config": result.config}
    storage.write_text(result.folder / storage.RESULT, storage.to_json(record, indent=2))
    shutil.rmtree(result.folder / storage.CHECKPOINTS, ignore_errors=True)
    registry().report(result)


def resumed(stored: dict[str, Any], composed: dict[str, Any], overrides: list[str]) -> dict[str, Any]:
    """A stopped run's config, with those overrides that cannot change its result."""
    free = registry().free_keys()
    for override in overrides:
        key = key_of(override)
        top, _, inner = key.partition(".")
        if top not in ("resume", *free):
            raise UsageError(
                f"A resumed run keeps its config, so drop {key}. Only {', '.join(free)} may change."
            )
        stored[top] = {**stored.get(top, {}), inner: composed[top][inner]} if inner else composed[top]
    return stored
