"""The learner. Lightning is imported only once it works, so that a mistake in a config shows soon."""

import math
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from framework import Agent, Environment, Run

from ..neural import NEEDS, EpisodicOptions, Network, NeuralLearner, check_memory

Share = Annotated[float, Field(ge=0, le=1)]
Width = Annotated[int, Field(ge=1, le=8192)]


class PpoOptions(EpisodicOptions):
    """conf/learner/ppo.yaml explains each."""

    hidden: list[Width] = Field(max_length=16)
    channels: list[Width] = Field(max_length=8)
    activation: Literal["relu", "tanh"]
    upright: bool
    normalize_observations: bool

    round_moves: int = Field(ge=1, le=100_000)
    epochs: int = Field(ge=1, le=1000)
    batch_size: int = Field(ge=2, le=10**6)

    discount: Share | None
    gae_lambda: Share
    clip: float = Field(gt=0)
    value_weight: float = Field(ge=0)
    entropy_weight: float = Field(ge=0)
    learning_rate: float = Field(gt=0)
    final_learning_rate: float | None = Field(ge=0)
    max_gradient_norm: float | None = Field(gt=0)

    @property
    def chosen_network(self) -> Network:
        from ..neural import Mlp

        return self.network or Mlp(hidden=self.hidden, channels=self.channels, activation=self.activation)


class Ppo(NeuralLearner):
    options: PpoOptions
    needs = NEEDS
    module: ClassVar[type | str] = f"{__package__}.module:PpoModule"
    agent_class = f"{__package__}.agent:PpoAgent"
    curve_labels: ClassVar = {
        **NeuralLearner.curve_labels,
        "entropy": "entropy of the policy, in nats",
        "kl": "KL divergence from the round's first policy",
        "value_loss": "squared error of the standardised value",
    }

    def check(self, env: Environment) -> None:
        super().check(env)
        options, row = self.options, 4 * (math.prod(env.observation_shape) + 4 * env.actions)
        episode = 4 * row + env.rules.state_bytes
        check_memory(
            {
                "learner.worlds or round_moves": options.worlds * (3 * options.round_moves * row + episode),
                "learner.curve_episodes": options.curve_episodes * episode,
            }
        )
        from ..neural import Model

        Model.of(options.chosen_network, env, has_value=True)  # it refuses a network that does not fit

    def learn(self, env: Environment, run: Run) -> Agent:
        module = self.module_class()(env, self.options, run)
        module.fit(run, self.options)
        return module.agent
