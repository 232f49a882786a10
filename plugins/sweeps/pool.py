"""Jobs in a pool of processes on this machine, through joblib."""

import signal
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from multiprocessing import resource_tracker

import joblib  # type: ignore[import-untyped]
from hydra.core.utils import env_override
from joblib.externals.loky import get_reusable_executor  # type: ignore[import-untyped]

from framework import UsageError

from .launch import Launcher
from .sweep import Sweep
from .task import IS_POSIX


class JoblibLauncher(Launcher):
    def __init__(self, sweep: Sweep) -> None:
        super().__init__(sweep)
        if self.options.n_jobs == 0:
            raise UsageError(
                "hydra.launcher.n_jobs=0 runs nothing. Set a number of jobs, or -1 for one a core."
            )
        processes = joblib.effective_n_jobs(self.options.n_jobs)
        self.is_serial, self._has_workers = processes == 1, False
        self.task.workers = max(1, joblib.cpu_count() // processes)

    def close(self) -> None:
        """joblib would hand its workers to the next sweep, with the folder and the code that they have."""
        if self._has_workers:
            get_reusable_executor(reuse=True).shutdown()

    def _run(self, names: list[str]) -> None:
        """A worker that dies takes the pool with it. Running the first job left alone shows whose it was."""
        if self.is_serial:
            super()._run(names)
            return
        alone = False
        while names and not self.task.stop.exists():
            batch = names[:1] if alone else names
            try:
                self._run_in_the_pool(batch)
                names, alone = names[len(batch) :], False
            except BrokenExecutor:
                if len(batch) == 1 and not self.task.stop.exists():
                    self._blame(batch[0], "Its process died, by a crash or for lack of memory.")
                    names = names[1:]
                names, alone = [name for name in names if not self.sweep.has_ended(name)], len(batch) > 1

    def _run_in_the_pool(self, names: list[str]) -> None:
        # Hydra's schema holds as text the options that are either a number or a phrase.
        options = {
            key: int(value) if isinstance(value, str) and value.isdigit() else value
            for key, value in self.options.items()
            if key not in ("_target_", "backend")
        }
        calls = [joblib.delayed(self.task.start)(*job) for job in self._numbered(names)]
        with (
            env_override({"TQDM_DISABLE": "1"}),  # the workers' bars would overwrite each other
            joblib.Parallel(backend="loky", return_as="generator", **options) as pool,
        ):
            self._has_workers = True
            with _holding_back_ctrl_c():
                endings = pool(calls)  # it starts the workers, and returns
            list(endings)


@contextmanager
def _holding_back_ctrl_c() -> Iterator[None]:
    """Workers that start in this block inherit the hold, so Ctrl-C cannot break their imports."""
    if not IS_POSIX:
        yield
        return
    resource_tracker.ensure_running()  # first, since starting it lifts the hold
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)
