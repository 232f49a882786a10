"""Makes Lightning's Trainer for a run, and keeps Lightning from changing the rest of the process."""

import copy
import logging
import pkgutil
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytorch_lightning.callbacks
import pytorch_lightning.profilers
import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import Checkpoint, EarlyStopping, ModelSummary, ProgressBar, Timer
from pytorch_lightning.loggers import Logger
from pytorch_lightning.plugins.environments import LightningEnvironment  # type: ignore[attr-defined]
from pytorch_lightning.profilers import Profiler
from pytorch_lightning.utilities.exceptions import MisconfigurationException  # type: ignore[attr-defined]

from framework import UsageError, suggest

from .files import storable
from .trainer_options import OBJECT, TARGET

LOGGERS = ("pytorch_lightning", "lightning_fabric")
KEY = "learner.trainer"
OF_ONE_RUN = (EarlyStopping, Checkpoint, Timer)  # what they remember would stop the next run, or not save it


def make_trainer(
    settings: Mapping[str, Any], folder: Path, first: Callback, log: Callable[[str, float], None]
) -> Trainer:
    """The Trainer of the user's `settings`.

    Its files go into `folder`, the callback `first` precedes the user's, and `log` takes what they log.
    """
    callbacks = [_made(own, Callback, "callbacks") for own in settings.get("callbacks", ())]
    profiler = settings.get("profiler")
    if not isinstance(profiler, str | None):
        profiler = _made(profiler, Profiler, "profiler")

    def has(kind: type) -> bool:
        return any(isinstance(own, kind) for own in callbacks)

    ours: dict[str, Any] = {
        "devices": 1,
        "max_epochs": -1,
        "default_root_dir": folder,
        "logger": _CurveLogger(log, folder) if callbacks else False,
        "log_every_n_steps": 1,
        "enable_checkpointing": has(Checkpoint),  # the run has its own checkpoints and bar
        "enable_progress_bar": has(ProgressBar),
        "enable_model_summary": has(ModelSummary),
        "plugins": [LightningEnvironment()],  # or it would take a Slurm job's signals and ranks
    }
    try:
        trainer: Any = Trainer(**{**ours, **settings, "callbacks": [first, *callbacks], "profiler": profiler})
    except (MisconfigurationException, ValueError, TypeError, RuntimeError) as error:
        raise UsageError(f"Lightning refuses {KEY}: {error}") from None
    if profiler and not trainer.profiler.filename:  # or its report would be lost in Lightning's log
        trainer.profiler.dirpath, trainer.profiler.filename = trainer.profiler.dirpath or folder, "profile"
    return trainer


def check_settings(settings: Mapping[str, Any], has_curves: bool) -> None:
    """Refuses at once what `make_trainer` would, and callbacks that wait for curves which never come."""
    with lightning_manners():
        trainer = make_trainer(settings, Path(), Callback(), lambda *_: None)
    if not has_curves:
        check_monitors(trainer, ())


def check_monitors(trainer: Any, curves: Collection[str]) -> None:
    """Refuses a callback, such as EarlyStopping, that insists on a metric which is none of the `curves`."""
    for callback in trainer.callbacks:
        if (
            (name := getattr(callback, "monitor", None))
            and name not in curves
            and getattr(callback, "strict", True)
        ):
            advice = suggest(name, curves) if curves else "Set learner.curve_points above 0."
            raise UsageError(f"{type(callback).__name__} watches {name}, which is no curve. {advice}")


def helper_states(trainer: Any) -> dict[str, Any]:
    """Those of the schedulers and of the callbacks, for a checkpoint."""

    def state(helper: Any) -> Any:
        return storable(helper.state_dict(), f"The state_dict of {type(helper).__name__}")

    return {
        "schedulers": [state(own.scheduler) for own in trainer.lr_scheduler_configs],
        "callbacks": {own.state_key: state(own) for own in trainer.callbacks},
    }


def check_helpers(trainer: Any, steps_its_schedulers: bool) -> None:
    """Refuses, before any work, what could not be stepped or stored. A module may step schedulers itself."""
    helper_states(trainer)
    if any(isinstance(own, torch.optim.LBFGS) for own in trainer.optimizers):
        raise UsageError("LBFGS must compute the loss again within its step. Choose another optimiser.")
    schedulers = [] if steps_its_schedulers else [own.scheduler for own in trainer.lr_scheduler_configs]
    if any(isinstance(own, torch.optim.lr_scheduler.ReduceLROnPlateau) for own in schedulers):
        raise UsageError("ReduceLROnPlateau needs a metric. Give it one in your module's step_schedulers.")


def _made(given: Any, kind: type, key: str) -> Any:
    """An object of this `kind`, from itself or its config. Lightning's own classes need no package."""
    if isinstance(given, dict) and TARGET not in given:
        raise UsageError(
            f"{KEY}.{key} held a {given[OBJECT]} from Python, which a config cannot bring back. Give "
            "framework.run a learner that is made with that object again."
        )
    if isinstance(given, dict):
        arguments = dict(given)
        name = arguments.pop(TARGET)
        try:
            found = pkgutil.resolve_name(name) if {".", ":"} & {*name} else getattr(_HOMES[kind], name)
            given = found(**arguments) if isinstance(found, type) and issubclass(found, kind) else found
        except (ImportError, AttributeError, MisconfigurationException, ValueError, TypeError) as error:
            raise UsageError(f"{KEY}.{key}: {name} cannot be made: {error}") from None
    if not isinstance(given, kind):
        raise UsageError(f"{KEY}.{key} holds {given!r}, which is no {kind.__name__} of pytorch_lightning.")
    return copy.deepcopy(given) if isinstance(given, OF_ONE_RUN) else given


_HOMES = {Callback: pytorch_lightning.callbacks, Profiler: pytorch_lightning.profilers}


class _CurveLogger(Logger):
    """For callbacks that write to the Trainer's logger, as LearningRateMonitor does."""

    name, version = "", ""

    def __init__(self, log: Callable[[str, float], None], folder: Path) -> None:
        super().__init__()
        self._log, self._folder = log, folder

    @property
    def save_dir(self) -> str:
        return str(self._folder)

    def log_metrics(self, metrics: dict[str, float], step: int | None = None) -> None:
        for name, value in metrics.items():
            self._log(name, value)

    def log_hyperparams(self, *_: Any, **__: Any) -> None:
        """The run stores its config."""


@contextmanager
def lightning_manners() -> Iterator[None]:
    """Quietens Lightning's tips and flushes denormals, which slow Adam down. Puts all back afterwards."""
    levels = {logger: logger.level for logger in map(logging.getLogger, LOGGERS)}
    was_flushing = (torch.tensor(1e-30) * 1e-10).item() == 0
    determinism, was_benchmarking = torch.get_deterministic_debug_mode(), torch.backends.cudnn.benchmark
    torch.set_flush_denormal(True)
    for logger in levels:
        logger.setLevel(logging.ERROR)
    speakers = logging.getLogger("pytorch_lightning.callbacks")  # those that the user has asked for
    levels[speakers] = speakers.level
    speakers.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="|".join(LOGGERS))
            yield
    finally:
        torch.set_flush_denormal(was_flushing)
        torch.set_deterministic_debug_mode(determinism)
        torch.backends.cudnn.benchmark = was_benchmarking
        for logger, level in levels.items():
            logger.setLevel(level)


@contextmanager
def threads(count: int) -> Iterator[None]:
    theirs = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(theirs)
