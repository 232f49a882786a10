"""Runs a sweep's folders through a Hydra launcher, so that jobs fail alone and stop together."""

import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import uuid
from collections import deque
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from omegaconf import DictConfig

from framework import storage
from framework.checkpoints import on_stop_signal
from framework.composition import config_mistakes, quoted
from framework.errors import UsageError, notify
from framework.pipeline import FAILURE, execute, job_in, record_failure, sole_user

from ..reports.survey import read_run, text_of_estimate

if TYPE_CHECKING:
    from .sweep import Sweep

STOP = ".stop"  # in the sweep's folder, where jobs in other processes and on other machines see it
POLL_SECONDS, QUEUE_SECONDS = 0.5, 15  # between looks at the disk, and at Slurm's queue
PROCESS = uuid.uuid4().hex  # process ids repeat across machines


@dataclass
class Task:
    """What the launcher calls, in whichever process. The outcome is left in the job's folder."""

    stop: Path
    labels: dict[Path, str] = field(default_factory=dict)
    workers: int | None = None  # for jobs that set none
    sweep_process: str = PROCESS

    def __call__(self, config: DictConfig) -> None:
        folder = Path(HydraConfig.get().runtime.output_dir)
        if self.sweep_process == PROCESS:
            self._work(folder)
        elif not self.stop.exists():
            with _stopping_with_the_sweep(self.stop):
                self._work(folder)

    def _work(self, folder: Path) -> None:
        if (folder / storage.RESULT).exists():  # a scheduler may start a job again
            return
        try:
            with sole_user(folder):
                job = job_in(folder, storage.stopped_config(folder))
                if self.workers and "workers" not in job.config:
                    job = replace(job, workers=min(job.workers, self.workers))
                execute(job, folder)
        except Exception as error:
            record_failure(folder, error)
            if (folder / storage.RESULT).exists():
                notify(f"{self.labels[folder]} has its result, but then failed: see {folder / FAILURE}")
        announce(self.labels[folder], folder)


class Launch:
    def __init__(self, sweep: "Sweep") -> None:
        self._sweep, self._task = sweep, Task(sweep.folder / STOP)
        with config_mistakes():
            self._launcher = Plugins.instance().instantiate_launcher(sweep.context, self._task, sweep.config)
        self._kind = type(self._launcher).__name__
        if self._kind == "SlurmLauncher" and not shutil.which("sbatch"):
            raise UsageError("Slurm's sbatch is not on the PATH. On one machine, use hydra/launcher=joblib.")
        self.is_serial = self._kind == "BasicLauncher"
        if self._kind == "JoblibLauncher":
            self._share_the_cores(sweep.config.hydra.launcher.n_jobs)

    def __call__(self, names: list[str]) -> None:
        """Run these jobs to their ends."""
        self._task.stop.unlink(missing_ok=True)
        self._task.labels = {self._sweep.folder / name: self._sweep.label(name) for name in names}
        for folder in self._task.labels:
            (folder / FAILURE).unlink(missing_ok=True)
        if self.is_serial:
            self._start(names)
            return
        with on_stop_signal(self._ask_jobs_to_stop):
            if self._kind in ("LocalLauncher", "SlurmLauncher"):
                self._submit(names)
            else:
                self._run_in_a_pool(names)
        if self._task.stop.exists():
            raise KeyboardInterrupt

    def _start(self, names: list[str]) -> None:
        sweep = self._sweep
        place = f"hydra.sweep.dir={quoted(sweep.folder)}"
        self._launcher.launch(
            [[*sweep.jobs[name], place, f"hydra.sweep.subdir={quoted(name)}"] for name in names], 0
        )

    def _share_the_cores(self, n_jobs: int) -> None:
        from joblib import cpu_count, effective_n_jobs  # type: ignore[import-untyped]

        if n_jobs == 0:
            raise UsageError(
                "hydra.launcher.n_jobs=0 runs nothing. Set a number of jobs, or -1 for one a core."
            )
        self.is_serial = effective_n_jobs(n_jobs) == 1
        self._task.workers = max(1, cpu_count() // effective_n_jobs(n_jobs))
        os.environ["TQDM_DISABLE"] = "1"  # for the workers, whose bars would overwrite each other

    def _ask_jobs_to_stop(self, number: int, frame: object) -> None:
        if self._task.stop.exists():  # asked twice: the launcher ends its workers
            raise KeyboardInterrupt
        self._task.stop.touch()

    def _run_in_a_pool(self, names: list[str]) -> None:
        """A worker that dies takes the pool with it. Running the first job left alone shows whose it was."""
        alone = False
        while names and not self._task.stop.exists():
            batch = names[:1] if alone else names
            try:
                with _sheltering_new_workers():
                    self._start(batch)
                names, alone = names[len(batch) :], False
            except BrokenExecutor:
                if len(batch) == 1 and not self._task.stop.exists():
                    self._blame(batch[0], "Its process died, by a crash or for lack of memory.")
                    names = names[1:]
                names, alone = [name for name in names if not self._sweep.has_ended(name)], len(batch) > 1

    def _submit(self, names: list[str]) -> None:
        """Hydra would give up on every job at the first that is lost, and cancel none when stopped."""
        from submitit.core.utils import FailedJobError

        try:
            with _taking_submitted_jobs() as submitted:
                self._start(names)
        except FailedJobError as error:
            raise UsageError(f"The jobs were refused: {error}\nCheck the hydra.launcher options.") from None
        waiting = dict(zip(names, submitted, strict=True))
        on_slurm = self._kind == "SlurmLauncher"
        is_over = SlurmQueue().has_left if on_slurm else methodcaller("done")
        while waiting and not (on_slurm and self._task.stop.exists()):
            time.sleep(POLL_SECONDS)
            for name in [name for name, job in waiting.items() if is_over(job)]:
                log = waiting.pop(name).paths.stderr
                if self._sweep.has_ended(name):
                    announce(self._sweep.label(name), self._sweep.folder / name)
                elif not self._task.stop.exists():
                    self._blame(name, f"It was cancelled, or ran out of time or memory. See {log}")
        for job in waiting.values():  # the queued ones would not see the request until their turn
            job.cancel(check=False)

    def _blame(self, name: str, message: str) -> None:
        record_failure(self._sweep.folder / name, UsageError(message))
        announce(self._sweep.label(name), self._sweep.folder / name)


class SlurmQueue:
    """submitit asks sacct, which never sees a job end on a cluster that keeps no accounts."""

    def __init__(self) -> None:
        self._asked = time.monotonic()
        self._listings: deque[set[str]] = deque(maxlen=2)  # two, since a shared disk lags behind the queue

    def has_left(self, job: Any) -> bool:
        if time.monotonic() - self._asked > QUEUE_SECONDS:
            command = ["squeue", "--me", "--all", "--array", "--noheader", "--format=%i"]
            answer = subprocess.run(command, capture_output=True, text=True)
            if answer.returncode == 0:
                self._listings.append(set(answer.stdout.split()))
            self._asked = time.monotonic()
        return job.paths.result_pickle.exists() or sum(job.job_id not in ids for ids in self._listings) == 2


def announce(label: str, folder: Path) -> None:
    """One line for a job that has ended. The causes of failures are listed at the end of the sweep."""
    run = read_run(folder)
    figures = (f"{name} {text_of_estimate(estimate)}" for name, estimate in run.metrics.items())
    print(f"{label}: {next(figures, 'failed' if run.problem else 'finished')}", flush=True)


@contextmanager
def _stopping_with_the_sweep(stop: Path) -> Iterator[None]:
    """In a worker, turns the sweep's request into one signal, unless the terminal or Slurm has sent one."""
    receiver, sender = socket.socketpair()
    sender.setblocking(False)

    def watch() -> None:
        while not select.select([receiver], [], [], POLL_SECONDS)[0]:
            if stop.exists():
                os.kill(os.getpid(), signal.SIGINT)
                return

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # between jobs, so that the pool outlives Ctrl-C
    if os.name == "posix":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    previous = signal.set_wakeup_fd(sender.fileno())
    watcher = threading.Thread(target=watch)
    try:
        with on_stop_signal(signal.default_int_handler):
            watcher.start()
            yield
    except KeyboardInterrupt:
        if "SUBMITIT_EXECUTOR" in os.environ:  # to return would tell it that a requeued job is over
            sys.exit("Stopped.")
    finally:
        signal.set_wakeup_fd(previous)
        sender.close()
        watcher.join()
        receiver.close()


@contextmanager
def _sheltering_new_workers() -> Iterator[None]:
    """joblib's workers start with Ctrl-C held back, which would otherwise break their imports."""
    from unittest.mock import patch

    from joblib.externals.loky.backend import fork_exec  # type: ignore[import-untyped]

    start = fork_exec.fork_exec

    def start_sheltered(*arguments: Any, **options: Any) -> int:
        previous = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            return start(*arguments, **options)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, previous)

    with patch.object(fork_exec, "fork_exec", start_sheltered):
        yield


@contextmanager
def _taking_submitted_jobs() -> Iterator[list[Any]]:
    """Hydra's launcher keeps submitit's jobs to itself. In this block it submits them and returns."""
    from unittest.mock import patch

    from submitit import AutoExecutor

    jobs: list[Any] = []
    submit = AutoExecutor.map_array

    def take(*arguments: Any) -> list[Any]:
        jobs.extend(submit(*arguments))
        return []

    with patch.object(AutoExecutor, "map_array", take):
        yield jobs
