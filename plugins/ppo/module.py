"""PPO (Schulman et al., 2017) as a Lightning module. A slice is a round: play, then epochs of updates."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from framework import Environment, Run, UsageError, derive_seed
from framework.compiled import Array

from ..neural import EpisodicModule, Model, Upright
from .agent import PpoAgent
from .learner import PpoOptions
from .policy import Policy
from .rollout import Samples, play

SMALL = 10**8  # parameters times the rows of a batch


class PpoModule(EpisodicModule):
    options: PpoOptions
    agent: PpoAgent

    def __init__(self, env: Environment, options: PpoOptions, run: Run) -> None:
        super().__init__(env, options, run)
        model = Model.of(options.chosen_network, env, has_value=True, seed=derive_seed(run.seed, "network"))
        self.policy = Policy(model, options.normalize_observations)
        self.agent = PpoAgent(self.policy, Upright.of(env, options.upright), env.config(), self.encoding)
        self.discount = env.discount if options.discount is None else options.discount
        self.max_gradient_norm = options.max_gradient_norm
        self.is_small = sum(own.numel() for own in model.parameters()) * options.batch_size < SMALL
        self._steps = np.zeros(1, np.int64)

    def loss(self, batch: Samples) -> Tensor:
        """The round's advantages and returns have been standardised."""
        log_policy, values = self.policy(batch.observations, batch.masks)
        log_ratios = log_policy.gather(1, batch.actions[:, None])[:, 0] - batch.log_probabilities
        policy_loss = self.policy_loss(log_ratios.exp(), batch.advantages)
        value_loss = functional.mse_loss(values, batch.returns)
        entropy = -(log_policy.exp() * log_policy).sum(1).mean()
        self.log("value_loss", value_loss)
        self.log("entropy", entropy)
        self.log("kl", log_ratios.detach().square().mean() / 2)
        return policy_loss + self.options.value_weight * value_loss - self.options.entropy_weight * entropy

    def policy_loss(self, ratios: Tensor, advantages: Tensor) -> Tensor:
        """`ratios` says how much likelier each action is than when it was played."""
        clipped = ratios.clamp(1 - self.options.clip, 1 + self.options.clip)
        return -torch.minimum(ratios * advantages, clipped * advantages).mean()

    def configure_optimizers(self) -> Any:
        options = self.options
        optimiser = torch.optim.Adam(self.policy.parameters(), options.learning_rate, eps=1e-5, fused=True)
        rounds = math.ceil(options.steps / (options.worlds * options.round_moves))
        last = (
            1 if options.final_learning_rate is None else options.final_learning_rate / options.learning_rate
        )
        falling = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda done: 1 + (last - 1) * done / rounds)
        return [optimiser], [falling]

    def train_slice(self) -> None:
        options, policy = self.options, self.policy
        with self.profiled("play"):
            played = play(self.agent, self.episodes, options.round_moves, self.discount, options.gae_lambda)
        samples = self.standardised(Samples(*(part.to(self.device) for part in played)))
        rows = len(samples.actions)
        with self.learning(policy):
            for _ in range(options.epochs):
                for chosen in (
                    torch.randperm(rows).to(self.device).tensor_split(-(-rows // options.batch_size))
                ):
                    loss = self.loss(Samples(*(part.index_select(0, chosen) for part in samples)))
                    self.descend(loss)
                    self.log("loss", loss)
        if not loss.isfinite():
            raise UsageError("Training diverged: the loss is not finite. Lower learner.learning_rate.")
        if policy.observations is not None:  # only now, so that the updates saw what the actions had seen
            policy.observations.add(samples.observations)
        self.step_schedulers()
        self._steps += rows
        self.log_point_if_due()

    def standardised(self, samples: Samples) -> Samples:
        """The advantages by those of this round, and the returns by all so far."""
        deviation, mean = torch.std_mean(samples.advantages, correction=0)
        self.policy.returns.add(samples.returns)
        return samples._replace(
            advantages=(samples.advantages - mean) / (deviation + 1e-8),
            returns=self.policy.returns.standardised(samples.returns),
        )

    @property
    def steps_done(self) -> int:
        return int(self._steps[0])

    def arrays(self) -> dict[str, Array]:
        return {"steps": self._steps, **self.episodes.arrays()}
