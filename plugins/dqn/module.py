"""DQN as a Lightning module. The members train in one batched network, each on its own samples."""

import copy
import math

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from framework import Environment, Run, UsageError, derive_seed
from framework.compiled import Array, Batch, layout
from framework.statistics import mean

from ..neural import SlicedModule
from .agent import QAgent
from .collector import Collector
from .encoding import encoding_of
from .networks import clipped, descend
from .options import DqnOptions
from .replay import Transitions
from .upright import Upright
from .values import QNetwork, td_gradient, td_targets

UPDATES_PER_SLICE = 50
MOVES_PER_SLICE = 1000
MAX_GROUP = 8
SMALL = 10**7  # multiplications in a pass over a batch

# Our own counters, since Lightning's global_step counts calls of the optimiser. The size of the TD error
# is summed between points of the learning curve.
COUNTS = layout(steps=np.int64, updates=np.int64, points=np.int64, errors=np.int64, error=np.float64)


class DqnModule(SlicedModule):
    def __init__(
        self,
        env: Environment,
        options: DqnOptions,
        run: Run,
        upright: Upright | None = None,
        soft_targets: int = 0,
    ) -> None:
        super().__init__()
        self.env, self.options, self.run = env, options, run
        self.total_steps = options.steps
        shape, seed = list(env.observation_shape), derive_seed(run.seed, "network")
        self.online = QNetwork(
            options.members, shape, env.actions, options.channels, options.hidden, options.dueling, seed
        )
        self.is_small = not options.channels and self.online.body.flat.numel() * options.batch_size < SMALL
        self.target = copy.deepcopy(self.online).requires_grad_(False)
        upright = upright or Upright.of(env, options.upright)
        self.encoding = encoding_of(env)
        self.agent = QAgent(
            self.online, upright, options.voting, options.reward_scale, env.config(), encoding=self.encoding
        )
        self.collector = Collector(env, options, upright, soft_targets, run.seed)
        # While the targets do not depend on the online network, several batches get theirs in one pass.
        self._group = (
            1 if options.double else math.gcd(options.round_updates, options.target_updates, MAX_GROUP)
        )
        self._sampled = self.collector.replay.new_batch(options.members, self._group * options.batch_size)
        self._tensors = [torch.from_numpy(array) for array in self._sampled]
        self._no_soft_targets = np.zeros((options.worlds, 0), np.float32)
        self._counts = np.zeros(1, COUNTS)
        self.count = self._counts[0]

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.online.parameters(), self.options.learning_rate, fused=True)

    def targets(self, batch: Transitions[Tensor]) -> Tensor:
        valuing = self.target.forward(batch.next_observations)
        choosing = self.online.forward(batch.next_observations) if self.options.double else valuing
        return td_targets(batch.rewards, batch.discounts, choosing, valuing, batch.next_masks).unsqueeze(-1)

    def loss_gradient(self, values: Tensor, batch: Transitions[Tensor], errors: Tensor) -> Tensor:
        """How each member's loss changes with its values, given their n-step errors."""
        return td_gradient(values, batch.actions, errors)

    def soft_targets(self) -> NDArray[np.float32]:
        """What the replay should keep of the current states besides their observations."""
        return self._no_soft_targets

    @property
    def steps_done(self) -> int:
        return int(self.count["steps"])

    def train_slice(self) -> None:
        with torch.inference_mode(not self.options.channels):  # only convolutions need autograd
            self._train_rounds()

    def _train_rounds(self) -> None:
        options = self.options
        rounds = min(UPDATES_PER_SLICE // options.round_updates, MOVES_PER_SLICE // options.round_moves)
        for _ in range(max(1, rounds)):
            for _ in range(options.round_moves):
                self._move()
            if self.steps_done >= min(options.warmup_steps, options.steps):
                self._set_learning_rate()
                for _ in range(options.round_updates // self._group):
                    self._update_group()
            if self.steps_done * options.curve_points >= (self.count["points"] + 1) * options.steps:
                self._log_point()
            if self.steps_done >= options.steps:
                break

    def arrays(self) -> dict[str, Array]:
        return {"counts": self._counts, **self.collector.arrays()}

    def on_restored(self) -> None:
        self.collector.on_restored()

    def _move(self) -> None:
        """Each member plays its own share of the worlds."""
        options, observations = self.options, self.collector.view.observations
        explored = self.steps_done / max(1, options.exploration_share * options.steps)
        epsilon = max(options.epsilon, 1 - explored * (1 - options.epsilon))
        shares = torch.from_numpy(observations.reshape(options.members, -1, observations.shape[1]))
        values = self.online.forward(shares.to(self.device)).cpu().numpy()
        self.collector.step(values.reshape(options.worlds, -1), epsilon, self.soft_targets())
        self.count["steps"] += options.worlds

    def _set_learning_rate(self) -> None:
        """Constant for half the run, then falling in a line."""
        first, last = self.options.learning_rate, self.options.final_learning_rate
        if last is not None:
            fallen = min(1, max(0, 2 * self.steps_done / self.options.steps - 1))
            self.trainer.optimizers[0].param_groups[0]["lr"] = first + fallen * (last - first)

    def _update_group(self) -> None:
        options, online, optimiser = self.options, self.online, self.trainer.optimizers[0]
        size = options.batch_size
        if self.count["updates"] % options.target_updates == 0:
            self.target.load_state_dict(self.online.state_dict())
        for index in range(self._group):
            self.collector.sample(self._sampled, index * size)
        group = Transitions(*(tensor.to(self.device) for tensor in self._tensors))
        for targets, *columns in zip(
            *(part.split(size, 1) for part in (self.targets(group), *group)), strict=True
        ):
            batch = Transitions(*columns)
            values, backward = online.forward_and_back(batch.observations)
            errors = values.gather(-1, batch.actions.unsqueeze(-1)) - targets
            descend(
                optimiser,
                clipped(backward(self.loss_gradient(values, batch, errors)), options.max_gradient_norm),
            )
        self.count["updates"] += self._group
        self.count["errors"] += 1
        self.count["error"] += errors.abs().mean().item()
        if not math.isfinite(self.count["error"]):
            raise UsageError("Training diverged: the values are not finite. Lower learner.learning_rate.")

    def _log_point(self) -> None:
        """Greedy play on episodes of its own, which leaves every stream of training untouched."""
        env = self.env
        batch = Batch(
            env, [derive_seed(self.run.seed, "curve", index) for index in range(self.options.curve_episodes)]
        )
        batch.finish([self.agent])
        point = {name: mean(values) for name, values in batch.measures().items()}
        error = {"td_error": self.count["error"] / self.count["errors"]} if self.count["errors"] else {}
        self.run.log(self.steps_done, point | error)
        self.show_progress({name: estimate.value for name, estimate in point.items()})
        self.count["points"] = self.steps_done * self.options.curve_points // self.options.steps
        self.count["error"] = self.count["errors"] = 0
