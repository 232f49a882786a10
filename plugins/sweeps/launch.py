"""Runs a sweep's folders through a Hydra launcher, so that jobs fail alone and stop together."""

import os
import shutil
import signal
import subprocess
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, nullcontext
from operator import methodcaller
from typing import TYPE_CHECKING, Any

from hydra.core.plugins import Plugins

from framework import UsageError
from framework.config import config_mistakes, quoted
from framework.running import FAILURE, on_stop_signal, record_failure

from .task import IS_POSIX, POLL_SECONDS, Numbering, Task, announce

if TYPE_CHECKING:
    from .sweep import Sweep

STOP = ".stop"  # in the sweep's folder, where jobs in other processes and on other machines see it
QUEUE_SECONDS = 15  # between looks at Slurm's queue


class Launch:
    def __init__(self, sweep: "Sweep") -> None:
        self._sweep, self._task = sweep, Task(sweep.folder / STOP, sweep.consent)
        sweep.context.callbacks.callbacks.insert(0, Numbering())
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
        self._task.numbers = {
            self._sweep.folder / name: number for number, name in enumerate(self._sweep.jobs)
        }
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
        jobs = [[*sweep.jobs[name], place, f"hydra.sweep.subdir={quoted(name)}"] for name in names]
        self._launcher.launch(jobs, self._task.numbers[sweep.folder / names[0]])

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
                with _sheltering_new_workers() if IS_POSIX else nullcontext():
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
