"""The Lightning loop. A learner makes its own data, so Lightning's words have these meanings here.

A batch is one slice of the learner's work, with many updates. An epoch ends at each point of the curves.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, cast

import torch
from pytorch_lightning import Callback, LightningModule
from pytorch_lightning.utilities.exceptions import SIGTERMException
from torch import Tensor, nn

from framework import Estimate, Run, UsageError, derive_seed, notify
from framework.compiled import Array

from .files import TORCH, as_bytes, storable
from .model import seeded
from .options import NeuralOptions
from .trainer import check_helpers, check_monitors, helper_states, lightning_manners, make_trainer, threads

FOLDER = "lightning"  # in the run's folder, for what callbacks and profilers write
SPEED = "steps_per_second"
# Lightning calls these around a backward pass and an optimiser's step.
UPDATE_HOOKS = ("backward", "on_before_backward", "on_after_backward", "on_before_optimizer_step")


class SlicedModule(LightningModule, ABC):
    """Optimises by hand, many updates a step, because a Lightning step costs as much as a small update."""

    total_steps: int
    max_gradient_norm: float | None = None
    encoding = ""  # of the observations. A checkpoint holds for that alone.
    is_small = False  # if so, a second thread would only be waited for, and on a busy machine for long
    layout: ClassVar[int] = 1  # of its checkpoints. One of a lower number goes through `migrate`.

    def __init__(self) -> None:
        super().__init__()
        self.automatic_optimization = False
        self._figures: dict[str, list[float]] = {}  # the total and the count of each, since the last point
        self._point: dict[str, float] = {}  # the last one
        self._since, self._steps_then = 0.0, 0  # its time and its step

    # What a learner writes.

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
        """What training depends on besides parameters and optimisers. A resume writes into these arrays."""

    def on_restored(self) -> None:
        """Called once a checkpoint has been read back."""

    def migrate(self, saved: dict[str, Any]) -> None:
        """Changes a `snapshot` of a lower `layout` into one of today's."""

    # What it calls.

    def descend(self, loss: Tensor) -> None:
        """One step of every optimiser on the `loss`."""
        for parameter in self._trained:  # as zero_grad does, in a twentieth of its time
            parameter.grad = None
        if self._is_watched:
            self.manual_backward(loss)
        else:
            loss.backward()
        self.limit_gradients()
        for optimiser in self._optimisers:
            optimiser.step()

    def limit_gradients(self) -> None:
        """Limits the norm of all gradients together to `max_gradient_norm`."""
        if self.max_gradient_norm is not None:
            nn.utils.clip_grad_norm_(self._trained, self.max_gradient_norm, foreach=True)

    def step_schedulers(self) -> None:
        """One step of each scheduler that `configure_optimizers` has given."""
        for config in self.trainer.lr_scheduler_configs:
            config.scheduler.step()  # type: ignore[call-arg]

    @contextmanager
    def learning(self, network: nn.Module) -> Iterator[None]:
        """Inside, the `network` drops units out and updates its statistics. Outside, it plays."""
        network.train()
        try:
            yield
        finally:
            network.eval()

    def profiled(self, section: str) -> AbstractContextManager[object]:
        """Gives the code inside a line of its own in the report of `learner.trainer.profiler`."""
        return cast(Any, self.trainer).profiler.profile(section)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For measuring the agent: torch's generator is put back, and the time does not count as training."""
        began = time.perf_counter()
        with torch.random.fork_rng(devices=[]), self.profiled("curve"):
            yield
        self._since += time.perf_counter() - began

    def log(self, name: str, value: Any, *_: Any, **__: Any) -> None:
        """The next point of the curves has the mean of each `value` that was logged under this `name`."""
        figure = self._figures.setdefault(name, [0.0, 0])
        figure[0] += value.item() if isinstance(value, Tensor) else float(value)
        figure[1] += 1

    def log_point(self, metrics: Mapping[str, float | Estimate]) -> None:
        """A point of the curves, with these `metrics`, with what `log` was given, and with the speed."""
        now, steps = time.perf_counter(), self.steps_done
        means = {
            f"logged_{name}" if name in (*metrics, "step", SPEED) else name: total / count
            for name, (total, count) in self._figures.items()
        }
        point = {**metrics, **means, SPEED: (steps - self._steps_then) / (now - self._since)}
        self._run.log(steps, point)
        self._figures, self._since, self._steps_then, self._is_epoch_over = {}, now, steps, True
        self._announce(
            {name: float(own.value if isinstance(own, Estimate) else own) for name, own in point.items()}
        )

    def show_progress(self, figures: dict[str, float]) -> None:
        self._bar.set_postfix(figures, refresh=False)

    def pause(self) -> None:
        """Saves if that is due, and stops after a signal. A long slice calls it where `arrays` are whole."""
        self._checkpoints.tick()

    # The loop.

    def fit(self, run: Run, options: NeuralOptions) -> None:
        """Train to `total_steps` or until a callback stops it, from the run's checkpoint if it has one."""
        self._run, folder = run, run.folder / FOLDER / run.prefix
        self._is_watched = bool(options.trainer.keys() & {"callbacks", "profiler"}) or any(
            getattr(type(self), hook) is not getattr(LightningModule, hook) for hook in UPDATE_HOOKS
        )
        with (
            lightning_manners(),
            seeded(derive_seed(run.seed, "torch")),
            threads(1 if self.is_small else torch.get_num_threads()),
            run.checkpoints(self.snapshot, TORCH) as self._checkpoints,
            run.progress("learning", self.total_steps, "step") as self._bar,
        ):
            try:
                make_trainer(options.trainer_settings, folder, _Hooks(), self.log).fit(self, _Epoch(self))
            except _Interrupted:
                raise KeyboardInterrupt from None
            except SIGTERMException:  # it would exit with 0, where the pause saves and stops
                pass
            self.pause()
        if "profiler" in options.trainer:
            notify(f"The profile is in {cast(Any, self.trainer).profiler.dirpath}")

    def training_step(self, batch: int) -> None:
        torch.set_autocast_cache_enabled(False)  # mixed precision would keep stale weights for a whole slice
        with _interruptible():
            self.train_slice()
        self._bar.update(min(self.steps_done, self.total_steps) - self._bar.n)

    def _start(self) -> None:
        optimisers = self.optimizers(use_pl_optimizer=self._is_watched)
        self._optimisers = optimisers if isinstance(optimisers, list) else [optimisers]
        groups = [group for own in self._optimisers for group in own.param_groups]
        self._trained = [parameter for group in groups for parameter in group["params"]]
        check_helpers(self.trainer, type(self).step_schedulers is not SlicedModule.step_schedulers)
        if self.device.type != "cpu":
            torch.get_device_module(self.device).manual_seed(torch.initial_seed())
        if saved := self._checkpoints.saved:
            self._checkpoints.saved = None  # frees a second copy of the replay
            self._resume(saved)
        self._since, self._steps_then, self._has_worked = time.perf_counter(), self.steps_done, False

    def _slices(self) -> Iterator[int]:
        """Checkpoints are made between them, when the callbacks have seen all that has happened."""
        self._is_epoch_over = False
        while not (self._is_epoch_over or self.is_finished):
            if self._has_worked:
                with _interruptible():
                    self.pause()
            self._has_worked = True
            yield self.steps_done
        self.trainer.should_stop |= self.is_finished

    def _announce(self, point: dict[str, float]) -> None:
        self._point = point
        self.trainer.callback_metrics.update({name: torch.tensor(value) for name, value in point.items()})

    # Checkpoints.

    def snapshot(self) -> dict[str, Any]:
        """All that a resume needs, as tensors and plain types. Extend it together with `restore`."""
        trainer: Any = self.trainer
        optimisers = [own.state_dict() for own in trainer.optimizers]
        return {
            "layout": self.layout,
            "encoding": self.encoding,
            "parameters": self.state_dict(),
            "optimisers": [
                own | {"param_groups": storable(own["param_groups"], "An optimiser")} for own in optimisers
            ],
            **helper_states(trainer),
            "arrays": as_bytes(self.arrays()),
            "generator": torch.get_rng_state(),
            "figures": self._figures,
            "point": self._point,
            "has_stopped": trainer.should_stop,
        }

    def restore(self, saved: dict[str, Any]) -> None:
        """Takes a `snapshot` back."""
        trainer: Any = self.trainer
        self.load_state_dict(saved["parameters"])
        for optimiser, state in zip(trainer.optimizers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
        for config, state in zip(trainer.lr_scheduler_configs, saved["schedulers"], strict=False):
            config.scheduler.load_state_dict(state)
        for callback in trainer.callbacks:
            if state := saved["callbacks"].get(callback.state_key):
                callback.load_state_dict(state)
        for name, target in as_bytes(self.arrays()).items():
            target.copy_(saved["arrays"][name])
        torch.set_rng_state(saved["generator"])
        self._figures, trainer.should_stop = saved["figures"], saved["has_stopped"]
        self._announce(saved["point"])

    def _resume(self, saved: dict[str, Any]) -> None:
        path = self._checkpoints.path
        if saved.get("encoding", "") != self.encoding:
            raise UsageError(
                f"{path} was trained on observations in another encoding than "
                f"this run's, which is {self.encoding or 'the plain one'}. Start a new run."
            )
        try:
            if "layout" not in saved:  # it has the parameters, one optimiser and the arrays
                fresh: dict[str, Any] = {
                    "layout": 1,
                    "optimisers": [saved.pop("optimiser")],
                    "schedulers": [],
                }
                saved = SlicedModule.snapshot(self) | fresh | saved
            if saved["layout"] < self.layout:
                self.migrate(saved)
            self.restore(saved)
        except (KeyError, RuntimeError, ValueError) as error:
            raise UsageError(f"{path} does not match this learner: {error}") from None
        self.on_restored()
        self._bar.initial = self._bar.n = self._bar.last_print_n = min(self.steps_done, self.total_steps)


class _Hooks(Callback):
    """A callback, so that a subclass may override the module's own hooks without calling ours."""

    def on_train_start(self, trainer: Any, module: Any) -> None:
        module._start()

    def on_train_epoch_end(self, trainer: Any, module: Any) -> None:
        check_monitors(trainer, module._point)


@dataclass
class _Epoch:
    module: SlicedModule

    def __iter__(self) -> Iterator[int]:
        return self.module._slices()

    def __len__(self) -> int:
        """Without a length, Lightning would ask for each slice before the last one is done."""
        return 2**31 - 1


class _Interrupted(Exception):
    """Carries Ctrl-C through Lightning, which would turn it into an exit of the process."""


@contextmanager
def _interruptible() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise _Interrupted from None
