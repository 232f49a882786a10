"""DQN as a Lightning module. The members train in one batched network, each on its own samples."""

import copy
import math

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from framework import Environment, Run, UsageError, derive_seed
from framework.compiled import Array, Batch
from framework.statistics import mean

from ..neural.loop import SlicedModule
from ..neural.networks import clip_each_member
from ..neural.replay import Transitions
from ..neural.upright import Upright
from .agent import QAgent
from .collector import Collector
from .options import DqnOptions
from .values import QNetwork, td_targets

UPDATES_PER_SLICE = 50
MOVES_PER_SLICE = 1000


class DqnModule(SlicedModule):
    def __init__(
        self, env: Environment, options: DqnOptions, run: Run, upright: Upright | None = None, notes: int = 0
    ) -> None:
        super().__init__()
        self.env, self.options, self.run = env, options, run
        self.total_steps = options.steps
        shape, seed = list(env.observation_shape), derive_seed(run.seed, "network")
        self.online = QNetwork(
            options.members, shape, env.actions, options.channels, options.hidden, options.dueling, seed
        )
        self.target = copy.deepcopy(self.online).requires_grad_(False)
        upright = upright or Upright.of(env, options.upright)
        self.agent = QAgent(self.online, upright, options.voting, options.reward_scale, env.config())
        self.collector = Collector(env, options, upright, notes, run.seed)
        self._sampled = self.collector.replay.new_batch(options.members, options.batch_size)
        self._tensors = [torch.from_numpy(array) for array in self._sampled]
        self._no_notes = np.zeros((options.worlds, 0), np.float32)
        # Our own counters: Lightning's global_step counts calls of the optimiser.
        self._counts = np.zeros(
            1, [("steps", "i8"), ("updates", "i8"), ("points", "i8"), ("losses", "i8"), ("loss", "f8")]
        )
        self.count = self._counts[0]

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.online.parameters(), self.options.learning_rate, fused=True)

    def loss(self, batch: Transitions[Tensor]) -> Tensor:
        """Each member's Huber loss on its n-step temporal-difference errors."""
        return self.td_loss(self.online.forward(batch.observations), batch)

    def td_loss(self, values: Tensor, batch: Transitions[Tensor]) -> Tensor:
        with torch.no_grad():
            valuing = self.target.forward(batch.next_observations)
            choosing = self.online.forward(batch.next_observations) if self.options.double else valuing
            targets = td_targets(batch.rewards, batch.discounts, choosing, valuing, batch.next_masks)
        taken = values.gather(-1, batch.actions.unsqueeze(-1)).squeeze(-1)
        return functional.huber_loss(taken, targets, reduction="none").mean(-1)

    def notes(self) -> NDArray[np.float32]:
        """What the replay should keep of the current states besides their observations."""
        return self._no_notes

    @property
    def steps_done(self) -> int:
        return int(self.count["steps"])

    def train_slice(self) -> None:
        options = self.options
        rounds = min(UPDATES_PER_SLICE // options.round_updates, MOVES_PER_SLICE // options.round_moves)
        for _ in range(max(1, rounds)):
            for _ in range(options.round_moves):
                self._move()
            if self.steps_done >= min(options.warmup_steps, options.steps):
                self._update(options.round_updates)
            if self.steps_done * options.curve_points >= (self.count["points"] + 1) * options.steps:
                self._log_point()
            if self.steps_done >= options.steps:
                break

    def arrays(self) -> dict[str, Array]:
        return {"counts": self._counts, **self.collector.arrays()}

    def on_restored(self) -> None:
        self.collector.on_restored()

    @torch.no_grad()
    def _move(self) -> None:
        """Each member plays its own share of the worlds."""
        options, observations = self.options, self.collector.view.observations
        explored = self.steps_done / max(1, options.exploration_share * options.steps)
        epsilon = max(options.epsilon, 1 - explored * (1 - options.epsilon))
        shares = torch.from_numpy(observations.reshape(options.members, -1, observations.shape[1]))
        values = self.online.forward(shares.to(self.device)).cpu().numpy()
        self.collector.step(values.reshape(options.worlds, -1), epsilon, self.notes())
        self.count["steps"] += options.worlds

    def _update(self, times: int) -> None:
        options, optimiser = self.options, self.trainer.optimizers[0]
        if options.final_learning_rate is not None:  # it falls over the second half
            fallen = min(1, max(0, 2 * self.steps_done / options.steps - 1))
            optimiser.param_groups[0]["lr"] = options.learning_rate + fallen * (
                options.final_learning_rate - options.learning_rate
            )
        for _ in range(times):
            if self.count["updates"] % options.target_updates == 0:
                self.target.load_state_dict(self.online.state_dict())
            self.collector.sample(self._sampled)
            loss = self.loss(Transitions(*(tensor.to(self.device) for tensor in self._tensors))).sum()
            optimiser.zero_grad()
            loss.backward()
            if options.max_gradient_norm is not None:
                clip_each_member(self.online, options.max_gradient_norm)
            optimiser.step()
            self.count["updates"] += 1
            self.count["losses"] += 1
            self.count["loss"] += loss.item() / options.members
        if not math.isfinite(self.count["loss"]):
            raise UsageError("Training diverged: the loss is not finite. Lower learner.learning_rate.")

    def _log_point(self) -> None:
        """Greedy play on episodes of its own, which leaves every stream of training untouched."""
        env = self.env
        batch = Batch(
            env, [derive_seed(self.run.seed, "curve", index) for index in range(self.options.curve_episodes)]
        )
        batch.finish([self.agent])
        rows = [
            env.measure(state) | {"return": state.returns[0]} for state in map(batch.state, range(len(batch)))
        ]
        point = {name: mean([row[name] for row in rows]) for name in rows[0]}
        loss = {"loss": self.count["loss"] / self.count["losses"]} if self.count["losses"] else {}
        self.run.log(self.steps_done, point | loss)
        self.show_progress({name: estimate.value for name, estimate in point.items()})
        self.count["points"] = self.steps_done * self.options.curve_points // self.options.steps
        self.count["loss"] = self.count["losses"] = 0
