"""Jobs through submitit: as a Slurm job array, or as processes on this machine."""

import shutil
import subprocess
import time
from collections import deque
from typing import Any, cast

import submitit
from omegaconf import OmegaConf
from submitit.core.utils import FailedJobError

from framework import UsageError

from .launch import Launcher
from .sweep import Sweep
from .task import POLL_SECONDS, Task, announce

QUEUE_SECONDS = 15  # between looks at Slurm's queue
# submitit takes these as they are, and any other option with the cluster's name before it.
SHARED_OPTIONS = (
    *("name", "timeout_min", "mem_gb", "nodes", "tasks_per_node"),
    *("cpus_per_task", "gpus_per_node", "stderr_to_stdout"),
)


class Submission(submitit.helpers.Checkpointable):
    """A task that submitit queues again when its time runs out."""

    def __init__(self, task: Task) -> None:
        self._task = task

    def __call__(self, number: int, overrides: list[str]) -> None:
        self._task.start(number, overrides, submitit.JobEnvironment().job_id)


class SubmititLauncher(Launcher):
    is_serial = False
    cluster = "local"

    def _run(self, names: list[str]) -> None:
        waiting = dict(zip(names, self._submit(names), strict=True))
        while waiting and self._keeps_waiting():
            time.sleep(POLL_SECONDS)
            for name in [name for name, job in waiting.items() if self._is_over(job)]:
                log = waiting.pop(name).paths.stderr
                if self.sweep.has_ended(name):
                    announce(self.sweep.label(name), self.sweep.folder / name)
                elif not self.task.stop.exists():
                    self._blame(name, f"It was cancelled, or ran out of time or memory. See {log}")
        for job in waiting.values():
            job.cancel(check=False)

    def _submit(self, names: list[str]) -> list[submitit.Job[None]]:
        given = cast(dict[str, Any], OmegaConf.to_container(self.options, resolve=True))
        del given["_target_"]
        folder = given.pop("submitit_folder")
        options = {key if key in SHARED_OPTIONS else f"{self.cluster}_{key}": given[key] for key in given}
        requeues = {key: options.pop(key) for key in [*options] if key.endswith("_max_num_timeout")}
        executor = submitit.AutoExecutor(folder=folder, cluster=self.cluster, **requeues)
        executor.update_parameters(**options)
        if mode := self.sweep.config.hydra.sweep.get("mode"):
            self.sweep.folder.chmod(int(str(mode), 8))
        try:
            return executor.map_array(Submission(self.task), *zip(*self._numbered(names), strict=True))
        except FailedJobError as error:
            raise UsageError(f"The jobs were refused: {error}\nCheck the hydra.launcher options.") from None

    def _keeps_waiting(self) -> bool:
        return True

    def _is_over(self, job: submitit.Job[None]) -> bool:
        return job.done()


class SlurmLauncher(SubmititLauncher):
    cluster = "slurm"

    def __init__(self, sweep: Sweep) -> None:
        super().__init__(sweep)
        if not shutil.which("sbatch"):
            raise UsageError("Slurm's sbatch is not on the PATH. On one machine, use hydra/launcher=joblib.")
        self._asked = time.monotonic()
        self._listings: deque[set[str]] = deque(maxlen=2)  # two, since a shared disk lags behind the queue

    def _submit(self, names: list[str]) -> list[submitit.Job[None]]:
        self._listings.clear()  # they know nothing of the new jobs
        return super()._submit(names)

    def _keeps_waiting(self) -> bool:
        """Queued jobs would not see a request to stop until their turn, so they are cancelled."""
        return not self.task.stop.exists()

    def _is_over(self, job: submitit.Job[None]) -> bool:
        """submitit asks sacct, which never sees a job end on a cluster that keeps no accounts."""
        if time.monotonic() - self._asked > QUEUE_SECONDS:
            command = ["squeue", "--me", "--all", "--array", "--noheader", "--format=%i"]
            answer = subprocess.run(command, capture_output=True, text=True)
            if answer.returncode == 0:
                self._listings.append(set(answer.stdout.split()))
            self._asked = time.monotonic()
        return job.paths.result_pickle.exists() or sum(job.job_id not in ids for ids in self._listings) == 2
