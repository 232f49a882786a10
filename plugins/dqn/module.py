"""DQN as a Lightning module. Each member of the ensemble learns from samples of its own."""

import copy
import math
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import NDArray
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor
from torch.nn import functional

from framework import Environment, Run, UsageError, derive_seed
from framework.compiled import Array, layout

from ..neural import EpisodicModule, Upright, legal_only
from .agent import QAgent
from .averaging import INTERVAL, running_average
from .collector import Collector
from .migration import migrate_checkpoint
from .networks import Ensemble
from .options import DqnOptions
from .replay import Transitions
from .values import value_of

UPDATES_PER_SLICE = 50
MOVES_PER_SLICE = 1000
MAX_GROUP = 8
SMALL = 10**7  # multiplications in a pass over a batch

COUNTS = layout(steps=np.int64, updates=np.int64)


class DqnModule(EpisodicModule):
    """A subclass replaces `targets`, `loss` or `configure_optimizers`.

    Tensors have the shape [members, batch], or [members, batch, actions] if they hold every action's value.
    """

    options: DqnOptions
    agent: QAgent
    layout = 2

    def __init__(
        self,
        env: Environment,
        options: DqnOptions,
        run: Run,
        upright: Upright | None = None,
        soft_targets: int = 0,
    ) -> None:
        super().__init__(env, options, run)
        self.online = Ensemble.of(env, options, derive_seed(run.seed, "network"))
        self.target = copy.deepcopy(self.online).requires_grad_(False)
        self.average = running_average(self.online, options.averaging) if options.averaging else None
        weights = sum(parameter.numel() for parameter in self.online.parameters())
        has_planes = options.channels if options.network is None else len(env.observation_shape) > 1
        self.is_small = not has_planes and weights * options.batch_size < SMALL
        upright = upright or Upright.of(env, options.upright)
        playing = cast(Ensemble, self.average.module) if self.average else self.online
        self.agent = QAgent(
            playing, upright, options.voting, options.reward_scale, env.config(), encoding=self.encoding
        )
        self.collector = Collector(self.episodes, options, upright, soft_targets, run.seed)
        # Unless targets or draws depend on the last update, several batches get their targets in one pass.
        must_wait = options.double or options.prioritised or type(self).targets is not DqnModule.targets
        self._group = 1 if must_wait else math.gcd(options.round_updates, options.target_updates, MAX_GROUP)
        self._sampled = self.collector.replay.new_batch(options.members, self._group * options.batch_size)
        self._tensors = [torch.from_numpy(array) for array in self._sampled]
        self._no_soft_targets = np.zeros((options.worlds, 0), np.float32)
        self._counts = np.zeros(1, COUNTS)
        self.count = self._counts[0]

    def targets(self, batch: Transitions[Tensor]) -> Tensor:
        """r + discount * Q(s', a') by the target network, for the best legal a'. It gets no gradient."""
        next_values = self.target(batch.next_observations)
        choosing = self.online(batch.next_observations) if self.options.double else next_values
        best = legal_only(choosing, batch.next_masks).argmax(-1)
        return batch.rewards + batch.discounts * value_of(best, next_values)

    def loss(self, batch: Transitions[Tensor], values: Tensor, targets: Tensor) -> Tensor:
        """The loss of each sample. `values` are the online network's Q(s, .)."""
        return functional.huber_loss(value_of(batch.actions, values), targets, reduction="none")

    def update(self, batch: Transitions[Tensor], targets: Tensor) -> tuple[Tensor, Tensor]:
        """One step of gradient descent. Returns the values and the loss from before it."""
        with self.learning(self.online):
            values = self.online(batch.observations)
            losses = _per_sample(self.loss(batch, values, targets), batch, "loss")
            loss = (batch.weights * losses).sum()  # the sum of the members' weighted means
            self.descend(loss)
        return values, loss

    def configure_optimizers(self) -> OptimizerLRScheduler:
        """Schedulers take a step after each round of updates."""
        adam = torch.optim.Adam(self.online.parameters(), self.options.learning_rate, fused=True)
        falling = torch.optim.lr_scheduler.LambdaLR(adam, lambda _: self.options.rate_factor(self.progress))
        return [adam], [falling]

    def limit_gradients(self) -> None:
        if self.options.max_gradient_norm is not None:
            self.online.clip_gradients(self.options.max_gradient_norm)

    def soft_targets(self) -> NDArray[np.float32]:
        """What the replay should keep of the current states besides their observations."""
        return self._no_soft_targets

    @property
    def steps_done(self) -> int:
        return int(self.count["steps"])

    @property
    def progress(self) -> float:
        """The share of the steps that have been played."""
        return min(1, self.steps_done / self.options.steps)

    def train_slice(self) -> None:
        options = self.options
        rounds = min(UPDATES_PER_SLICE // options.round_updates, MOVES_PER_SLICE // options.round_moves)
        for _ in range(max(1, rounds)):
            with self.trainer.profiler.profile("play"):  # type: ignore[attr-defined]
                self._play()
            if self.steps_done >= min(options.warmup_steps, options.steps):
                with self.trainer.profiler.profile("learn"):  # type: ignore[attr-defined]
                    self._learn()
            self.log_point_if_due()
            if self.is_finished:
                break

    def arrays(self) -> dict[str, Array]:
        return {"counts": self._counts, **self.episodes.arrays(), **self.collector.arrays()}

    def on_restored(self) -> None:
        self.collector.on_restored()

    def migrate(self, saved: dict[str, Any]) -> None:
        migrate_checkpoint(saved, self.online)

    @torch.no_grad()
    def _play(self) -> None:
        """A round's moves. Each member plays its own share of the worlds."""
        options = self.options
        for _ in range(options.round_moves):
            epsilon, observations = options.epsilon_at(self.progress), self.collector.view.observations
            shares = torch.from_numpy(observations.reshape(options.members, -1, observations.shape[1]))
            values = self.online(shares.to(self.device)).cpu().numpy()
            self.collector.step(values.reshape(options.worlds, -1), epsilon, self.soft_targets())
            self.count["steps"] += options.worlds
        self.log("epsilon", epsilon)

    def _learn(self) -> None:
        """A round's updates. The curves show the last one's loss and errors."""
        for batch, targets in self._batches():
            values, loss = self.update(batch, targets)
            if self.options.prioritised:
                self.collector.prioritise(_errors(batch, values, targets).cpu().numpy())
            if self.average and self.count["updates"] % INTERVAL == 0:
                self.average.update_parameters(self.online)
            self.count["updates"] += 1
        self.step_schedulers()
        if not math.isfinite(error := _errors(batch, values, targets).mean().item()):
            raise UsageError("Training diverged: the values are not finite. Lower learner.learning_rate.")
        self.log("loss", loss.item() / self.options.members)
        self.log("td_error", error)

    def _batches(self) -> Iterator[tuple[Transitions[Tensor], Tensor]]:
        """A round's batches, each with its targets."""
        options = self.options
        for _ in range(options.round_updates // self._group):
            if self.count["updates"] % options.target_updates == 0:
                self.target.load_state_dict(self.online.state_dict())
            for index in range(self._group):
                self.collector.sample(self._sampled, index * options.batch_size, self.progress)
            group = Transitions(*(tensor.to(self.device) for tensor in self._tensors))
            with torch.no_grad():
                targets = _per_sample(self.targets(group), group, "targets")
            if self._group == 1:
                yield group, targets
                continue
            parts = (tensor.chunk(self._group, dim=1) for tensor in (targets, *group))
            for own_targets, *columns in zip(*parts, strict=True):
                yield Transitions(*columns), own_targets


def _errors(batch: Transitions[Tensor], values: Tensor, targets: Tensor) -> Tensor:
    return (value_of(batch.actions, values.detach()) - targets).abs()


def _per_sample(result: Tensor, batch: Transitions[Tensor], method: str) -> Tensor:
    """Another shape would be broadcast, and train on the wrong pairs without an error."""
    if result.shape != batch.rewards.shape:
        raise UsageError(
            f"The method {method} gives the shape {list(result.shape)}. "
            f"Return a number for each sample: [members, batch], which is {list(batch.rewards.shape)}."
        )
    return result
