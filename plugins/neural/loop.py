"""The Lightning loop. A learner makes its own data, so a training step is one slice of its work."""

import itertools
import logging
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.plugins.environments import LightningEnvironment  # type: ignore[attr-defined]
from pytorch_lightning.utilities.exceptions import SIGTERMException

from framework import Run, UsageError
from framework.compiled import Array

from .files import TORCH, as_bytes
from .options import HardwareOptions


class SlicedModule(LightningModule, ABC):
    """Optimises by hand, many updates a step, because a Lightning step costs as much as a small update."""

    total_steps: int
    encoding = ""  # of the observations. A checkpoint holds for that alone.
    is_small = False  # if so, a second thread would only be waited for, and on a busy machine for long

    def __init__(self) -> None:
        super().__init__()
        self.automatic_optimization = False

    @property
    @abstractmethod
    def steps_done(self) -> int: ...

    @property
    def is_finished(self) -> bool:
        return self.steps_done >= self.total_steps

    @abstractmethod
    def train_slice(self) -> None:
        """A fraction of a second of work."""

    @abstractmethod
    def arrays(self) -> dict[str, Array]:
        """What training depends on besides parameters and optimiser. A resume writes into these arrays."""

    def on_restored(self) -> None:
        """Called once a checkpoint has been read back."""

    def pause(self) -> None:
        """Saves if that is due, and stops after a signal. A long slice calls it where `arrays` are whole."""
        self._checkpoints.tick()

    def show_progress(self, figures: dict[str, float]) -> None:
        self._bar.set_postfix(figures, refresh=False)

    def fit(self, run: Run, hardware: HardwareOptions) -> None:
        """Train to `total_steps`, from the run's checkpoint if it has one."""
        with (
            _lightning_manners(),
            _threads(1 if self.is_small else torch.get_num_threads()),
            run.checkpoints(self._snapshot, TORCH) as self._checkpoints,
            run.progress("learning", self.total_steps, "step") as self._bar,
        ):
            self._interruption: KeyboardInterrupt | None = None
            try:
                _trainer(hardware).fit(self, itertools.count())
            except SIGTERMException:  # it would exit with 0 and save nothing
                if not self._interruption:  # a slice that was cut off is no state to save
                    self.pause()
            if self._interruption:
                raise self._interruption

    def on_train_start(self) -> None:
        if saved := self._checkpoints.saved:
            self._checkpoints.saved = None  # frees a second copy of the replay
            if saved.get("encoding", "") != self.encoding:
                raise UsageError(
                    f"{self._checkpoints.path} was trained on observations in another encoding than "
                    f"this run's, which is {self.encoding or 'the plain one'}. Start a new run."
                )
            try:
                self.load_state_dict(saved["parameters"])
                self.trainer.optimizers[0].load_state_dict(saved["optimiser"])
                for name, target in as_bytes(self.arrays()).items():
                    target.copy_(saved["arrays"][name])
            except (KeyError, RuntimeError, ValueError) as error:
                raise UsageError(f"{self._checkpoints.path} does not match this learner: {error}") from None
            self.on_restored()
            self._bar.initial = self._bar.n = self._bar.last_print_n = min(self.steps_done, self.total_steps)

    def training_step(self, batch: int) -> None:
        try:
            if not self.is_finished:
                self.train_slice()
                self._bar.update(min(self.steps_done, self.total_steps) - self._bar.n)
                self.pause()
        except KeyboardInterrupt as interruption:  # Lightning would turn it into an exit of the process
            self._interruption = interruption
        self.trainer.should_stop = self._interruption is not None or self.is_finished

    def _snapshot(self) -> dict[str, Any]:
        optimiser = self.trainer.optimizers[0].state_dict()
        learned = {"parameters": self.state_dict(), "optimiser": optimiser, "arrays": as_bytes(self.arrays())}
        return learned | {"encoding": self.encoding}


def _trainer(hardware: HardwareOptions) -> Trainer:
    return Trainer(
        accelerator=hardware.accelerator,
        precision=hardware.precision,
        devices=1,
        max_epochs=1,
        barebones=True,  # the run has its own bar, logs and checkpoints
        plugins=[LightningEnvironment()],  # or it would take a Slurm job's signals and ranks
    )


@contextmanager
def _threads(count: int) -> Iterator[None]:
    theirs = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(theirs)


@contextmanager
def _lightning_manners() -> Iterator[None]:
    """Quietens Lightning's tips and flushes denormals, which slow Adam down; then puts both back."""
    loggers = {
        logger: logger.level for logger in map(logging.getLogger, ("pytorch_lightning", "lightning_fabric"))
    }
    was_flushing = (torch.tensor(1e-30) * 1e-10).item() == 0
    torch.set_flush_denormal(True)
    for logger in loggers:
        logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
            yield
    finally:
        torch.set_flush_denormal(was_flushing)
        for logger, level in loggers.items():
            logger.setLevel(level)
