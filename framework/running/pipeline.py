"""A run: compose, check, build, learn, evaluate, report."""

import os
import shutil
import signal
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from hydra.core.utils import env_override, run_job
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, open_dict
from omegaconf.errors import OmegaConfBaseException

from .. import storage
from ..agents import Learner, Planner
from ..base.calling import all_results
from ..base.errors import UsageError, notify
from ..config.composition import Composer, as_hydra_config, config_mistakes, plain
from ..config.hydra_private import Callbacks
from ..config.job import Job, build_job
from ..evaluation import Result
from ..registry import registry
from . import provenance
from .checkpoints import on_stop_signal
from .context import Run, store_trained
from .journal import Journal
from .objects import Keywords, refuse_without
from .resuming import Consent, as_overrides, is_under, refuse_changes, resume_command, resumed

FAILURE = "failure.json"
SURROUNDINGS = ("hydra.callbacks", "hydra.job")  # no part of a stored config, so a resume says them again


def run(*overrides: str, **keywords: Any) -> Result:
    """Run one job, as in `run("env=maze", "planner=frontier")` or `run(env=MyGame(), planner="uct")`.

    `overrides` are those of the command line. Each of the `keywords` is a key of the config, with a plain
    value, a name or an object. Overrides of an object's options apply to a new object of its class.
    """
    composer, own = Composer(), Keywords(keywords)
    with own.offered():
        return run_one(composer, [composer.normalise(each) for each in own.joined_with(overrides)], own)


def run_one(composer: Composer, overrides: list[str], keywords: Keywords | None = None) -> Result:
    """Run or resume the job of overrides that have been normalised."""
    keywords = keywords or Keywords({})
    composed = composer.compose(overrides)
    with ExitStack() as held:
        with config_mistakes(), as_hydra_config(composed):
            is_new = composed.get("resume") is None
            folder = Path(composed.hydra.run.dir) if is_new else Path(str(composed.resume)).expanduser()
            composed.hydra.mode = RunMode.RUN
            composed.hydra.run.dir = composed.hydra.runtime.output_dir = str(folder.resolve())
            held.enter_context(env_override(dict(composed.hydra.job.env_set)))
            context = HydraContext(composer.loader, Callbacks(composed))
        held.enter_context(as_hydra_config(composed))
        config, consent = (
            plain(composed),
            Consent(folder, [] if is_new else [*overrides, *keywords.consent()]),
        )
        if is_new:
            keywords.suit(config, composer)
            job = build_job(keywords.placed(config, overrides))
            held.enter_context(closing(job.env))
            storage.make_folder(folder)
            held.enter_context(sole_user(folder))
            storage.check_vacant(folder)
            storage.write_config(folder, job.config)
        else:
            stored = resumed(storage.stopped_config(folder), config, overrides)
            refuse_without(folder, (provenance.read(folder) or {}).get("objects", {}))
            keywords.suit(stored, composer)
            changes = keywords.for_resume(folder, stored, config, overrides)
            job = job_in(folder, stored, consent)
            held.enter_context(closing(job.env))
            refuse_changes(changes, (*registry().free_keys(), *SURROUNDINGS), as_overrides(job.reaching))
            held.enter_context(sole_user(folder))
            with open_dict(composed), suppress(OmegaConfBaseException):  # a prompt may look like ${this
                composed.update(job.config)  # for the callbacks
        repeat = [override for override in overrides if is_under(override, SURROUNDINGS)]
        folder = folder.resolve()
        try:
            work = partial(execute, keywords.noted(job), folder, repeat, consent.accepts_changes)
            return _under_hydra(work, composed, context)
        except (KeyboardInterrupt, OSError):
            if storage.has_finished(folder):
                notify(f"The run had finished. It is in {folder}")
            elif keywords.given.needed:
                notify(f"Stopped. To carry on, call framework.run as before, and add resume={str(folder)!r}.")
            else:
                command = resume_command(folder, [*as_overrides(job.reaching), *repeat])
                notify(f"Stopped. Carry on with: {command}")
            raise


def job_in(folder: Path, config: dict[str, Any], consent: Consent | None = None) -> Job:
    """The job of a folder that exists. If that has its copy of a saved agent, the original is not needed."""
    if "agent" not in config or not (folder / storage.AGENT).exists():
        return build_job(config, consent)
    job = build_job(config | {"agent": str(folder)}, consent)
    return replace(job, config=job.config | {"agent": config["agent"]})


def execute(job: Job, folder: Path, repeat: Sequence[str] = (), accepts_changes: bool = False) -> Result:
    """Do a job in the folder that holds its config. A resume is told to `repeat` these overrides too."""
    folder = folder.resolve()
    record = provenance.check(job, folder, accepts_changes)
    provenance.write(folder, record, [*as_overrides(job.reaching), *repeat])
    storage.write_config(folder, job.config)
    (folder / FAILURE).unlink(missing_ok=True)
    stops: list[int] = []
    journal = Journal(folder, job.trackers)
    with on_stop_signal(signal.default_int_handler), journal.tracked(job.title, job.config):
        try:
            result = _learn_and_evaluate(
                job, Run(folder, job.seed, job.workers, job.opponent, journal, job.config)
            )
            journal.summarise(result.metrics)
            with on_stop_signal(lambda number, _: stops.append(number)):  # so little is left to do
                _report(result)
        except Exception as error:
            record_failure(folder, error)
            raise
    if stops:
        raise KeyboardInterrupt
    return result


def record_failure(folder: Path, error: BaseException) -> None:
    """Leave the cause where a sweep and a report find it. Only a fault needs its traceback."""
    record: dict[str, Any] = {"message": str(error)}
    if not isinstance(error, UsageError):
        lines = "".join(traceback.format_exception(error)).splitlines()
        record = {"message": f"{type(error).__name__}: {error}", "traceback": lines}
    with suppress(OSError):  # a full disk may be the cause
        storage.write_text(folder / FAILURE, storage.to_json(record, indent=2))


@contextmanager
def sole_user(folder: Path) -> Iterator[None]:
    """Refuses a folder in which another process is at work. The lock ends with its process."""
    from filelock import lock_descriptor

    with ExitStack() as held:
        with suppress(OSError):  # some systems and network disks have no such locks
            descriptor = os.open(folder, os.O_RDONLY)  # the folder itself, so that no lock file is left
            held.callback(os.close, descriptor)
            if not lock_descriptor(descriptor, blocking=False):
                raise UsageError(f"{folder} is still running. Wait for it, or stop it first.")
        yield


def _under_hydra(work: Callable[[], Result], composed: DictConfig, context: HydraContext) -> Result:
    """Do the work as Hydra does a single run: between its callbacks, and with its `hydra.job` settings."""
    hydra = composed.hydra
    wants_logging = hydra.runtime.choices["hydra/job_logging"] != "disabled"
    if not (hydra.callbacks or hydra.job.chdir or hydra.output_subdir or wants_logging):
        return work()  # Hydra's copies of the config would add to every start
    outcomes: list[Result | Exception] = []

    def task(_: DictConfig) -> dict[str, float]:
        try:
            outcomes.append(result := work())
        except Exception as error:
            outcomes.append(error)
            raise
        return result.metrics

    context.callbacks.on_run_start(config=composed, config_name="config")
    returned = run_job(task, composed, "hydra.run.dir", None, context, configure_logging=wants_logging)
    context.callbacks.on_run_end(config=composed, config_name="config", job_return=returned)
    if isinstance(outcomes[0], Exception):
        raise outcomes[0]
    return outcomes[0]


def _learn_and_evaluate(job: Job, run: Run) -> Result:
    if hasattr(job.seat, "import_libraries"):  # which takes seconds, and is no learning
        job.seat.import_libraries()
    started = time.perf_counter()
    agent = run.train(job.seat, job.env)
    # Stored before it is measured, so that a failed evaluation costs no training.
    if job.saved:
        job.saved.copy_to(run.folder)
    elif isinstance(job.seat, Learner):
        agent = store_trained(run, run.folder, job.seat, agent, job.env)
        agent._saved_by = run.folder, job.seat
    elif isinstance(job.seat, Planner):
        storage.save_agent(run.folder, job.seat, agent, job.env)
    learned = time.perf_counter()
    estimates = job.evaluator.evaluate(job.env, agent, run)
    seconds = {"learn": learned - started, "evaluate": time.perf_counter() - learned}
    return Result(
        job.title, run.folder, estimates, agent, job.config, run.journal.history, run.exhibits, seconds
    )


def _report(result: Result) -> None:
    record = {"metrics": result.metrics, "seconds": result.seconds, "config": result.config}
    (result.folder / storage.CHECKPOINTS).mkdir(exist_ok=True)  # until it goes, the run is unfinished
    storage.write_text(result.folder / storage.RESULT, storage.to_json(record, indent=2))
    manager = registry().manager
    answers = all_results(manager, "playout_report_sections", {"result": result}, _check_sections)
    all_results(manager, "playout_finish", {"result": result, "sections": list(chain(*answers))})
    shutil.rmtree(result.folder / storage.CHECKPOINTS)


def _check_sections(sections: object) -> None:
    if not (isinstance(sections, list | tuple) and all(isinstance(own, str) for own in sections)):
        raise UsageError("it must return a list of HTML strings")
