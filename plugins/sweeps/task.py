"""One job of a sweep, in whichever process the launcher gives it."""

import os
import select
import signal
import socket
import sys
import threading
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.core.singleton import Singleton
from hydra.core.utils import run_job, setup_globals
from hydra.types import HydraContext
from omegaconf import DictConfig

from framework import notify, storage
from framework.running import FAILURE, Consent, execute, job_in, on_stop_signal, record_failure, sole_user

from ..reports import problem_of, read_run, text_of_estimate

POLL_SECONDS = 0.5  # between looks at the disk
IS_POSIX = os.name == "posix"
PROCESS = uuid.uuid4().hex  # process ids repeat across machines


class JobFailed(Exception):
    """What Hydra's callbacks get for a job's error, which itself might not travel between processes."""


@dataclass
class Task:
    """What the launcher calls, in whichever process. The outcome is left in the job's folder."""

    context: HydraContext
    config: DictConfig  # the sweep's
    stop: Path
    consent: Consent | None  # None unless the sweep is resumed
    labels: dict[Path, str] = field(default_factory=dict)
    workers: int | None = None  # for jobs that set none
    sweep_process: str = PROCESS
    hydra_state: Any = field(default_factory=Singleton.get_state)  # its schemas and resolvers

    def start(self, number: int, overrides: list[str], identifier: str | None = None) -> None:
        """Do a job as Hydra's launchers do: between the callbacks, and with the `hydra.job` settings."""
        if self.sweep_process != PROCESS:
            Singleton.set_state(self.hydra_state)
            setup_globals()
        config = self.context.config_loader.load_sweep_config(self.config, overrides)
        config.hydra.job.num, config.hydra.job.id = number, identifier or str(number)
        wants_logging = config.hydra.runtime.choices["hydra/job_logging"] != "disabled"
        run_job(self, config, "hydra.sweep.dir", "hydra.sweep.subdir", self.context, wants_logging)

    def __call__(self, config: DictConfig) -> dict[str, float] | None:
        """The job's metrics, for Hydra's callbacks."""
        folder = Path(HydraConfig.get().runtime.output_dir)
        if self.sweep_process == PROCESS:
            return self._work(folder)
        if not self.stop.exists():
            with _stopping_with_the_sweep(self.stop):
                return self._work(folder)
        return None

    def _work(self, folder: Path) -> dict[str, float] | None:
        if storage.has_finished(folder):  # a scheduler may start a job again
            return None
        try:
            with sole_user(folder):
                job = job_in(folder, storage.stopped_config(folder), self.consent)
                if self.workers and "workers" not in job.config:
                    job = replace(job, workers=min(job.workers, self.workers))
                with closing(job.env):
                    result = execute(job, folder, (), bool(self.consent and self.consent.accepts_changes))
        except Exception as error:
            record_failure(folder, error)
            if (folder / storage.RESULT).exists():
                notify(f"{self.labels[folder]} has its result, but then failed: see {folder / FAILURE}")
            announce(self.labels[folder], folder)
            raise JobFailed(f"{self.labels[folder]} {problem_of(folder)}") from error
        announce(self.labels[folder], folder)
        return result.metrics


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
                if IS_POSIX:
                    os.kill(os.getpid(), signal.SIGINT)  # it also wakes a job that waits for something
                else:
                    signal.raise_signal(signal.SIGINT)  # on Windows, os.kill would end the process at once
                return

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # between jobs, so that the pool outlives Ctrl-C
    if IS_POSIX:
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
