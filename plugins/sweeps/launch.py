"""What all launchers share: jobs fail alone and stop together."""

from collections.abc import Sequence

from framework import UsageError
from framework.config import quoted
from framework.running import FAILURE, on_stop_signal, record_failure

from .sweep import Sweep
from .task import Task, announce

STOP = ".stop"  # in the sweep's folder, where jobs in other processes and on other machines see it


class Launcher:
    """Runs the jobs one after another, in this process. Subclasses run them elsewhere."""

    is_serial = True

    def __init__(self, sweep: Sweep) -> None:
        self.sweep, self.options = sweep, sweep.config.hydra.launcher
        self.task = Task(sweep.context, sweep.config, sweep.folder / STOP, sweep.consent)

    def launch(self, names: list[str]) -> None:
        """Run the jobs of these folders to their ends."""
        self.task.stop.unlink(missing_ok=True)
        self.task.labels = {self.sweep.folder / name: self.sweep.label(name) for name in names}
        for folder in self.task.labels:
            (folder / FAILURE).unlink(missing_ok=True)
        if self.is_serial:
            self._run(names)
            return
        with on_stop_signal(self._ask_jobs_to_stop):
            self._run(names)
        if self.task.stop.exists():
            raise KeyboardInterrupt

    def close(self) -> None:
        """End the processes that were kept between batches."""

    def _run(self, names: list[str]) -> None:
        for number, overrides in self._numbered(names):
            self.task.start(number, overrides)

    def _numbered(self, names: Sequence[str]) -> list[tuple[int, list[str]]]:
        """Each job's number in the whole sweep, and the overrides that put it into its folder."""
        jobs, place = self.sweep.jobs, f"hydra.sweep.dir={quoted(self.sweep.folder)}"
        numbers = {name: number for number, name in enumerate(jobs)}
        return [(numbers[name], [*jobs[name], place, f"hydra.sweep.subdir={quoted(name)}"]) for name in names]

    def _ask_jobs_to_stop(self, number: int, frame: object) -> None:
        if self.task.stop.exists():  # asked twice: the launcher ends its workers
            raise KeyboardInterrupt
        self.task.stop.touch()

    def _blame(self, name: str, message: str) -> None:
        record_failure(self.sweep.folder / name, UsageError(message))
        announce(self.sweep.label(name), self.sweep.folder / name)
