"""An agent that plays the action which its network scores highest."""

from abc import abstractmethod
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from framework import Agent, Decision, Environment, State, UsageError
from framework.compiled import Batch

from .encoding import described, encoding_of
from .needs import NEEDS
from .upright import Upright, View

# Low enough to lose every comparison and vanish in a softmax, but finite, so that an empty mask gives no NaN.
ILLEGAL = -1e30


def legal_only(scores: Tensor, masks: Tensor) -> Tensor:
    """The `scores` where `masks` is true, and `ILLEGAL` elsewhere."""
    return torch.where(masks, scores, ILLEGAL)


class GreedyAgent(Agent):
    network: nn.Module
    upright: Upright
    trained_on: dict[str, Any]  # the environment's config
    encoding: str  # of the observations that it was trained on

    needs = NEEDS
    deterministic = True

    @property
    @abstractmethod
    def form(self) -> tuple[list[int], int]:
        """The shape of the observations that it takes, and its number of actions."""

    @abstractmethod
    def scores(self, view: View) -> NDArray[np.float32]:
        """[rows, actions], lowest for the illegal actions."""

    @abstractmethod
    def value(self, view: View, choice: int) -> float:
        """The return that it expects from the first row of the `view`, where it makes this `choice`."""

    def check(self, env: Environment) -> None:
        super().check(env)
        (shape, actions), trained, config = self.form, self.trained_on, env.config()
        fits = (config["name"], list(env.observation_shape), env.actions) == (trained["name"], shape, actions)
        changed = {} if fits else {key: value for key, value in trained.items() if config.get(key) != value}
        if changed:
            mend = (
                f"env={changed['name']}"
                if "name" in changed
                else " ".join(f"env.{key}={value}" for key, value in changed.items())
            )
            raise UsageError(f"{self.name} was trained on other observations or actions. It had {mend}.")
        if not fits or encoding_of(env) != self.encoding:
            raise UsageError(
                f"{self.name} was trained on observations of {described(shape, self.encoding)}, "
                f"and {env.name} gives {described(env.observation_shape, encoding_of(env))}. "
                "Train it again, or set the environment's options so that it observes as it did."
            )

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        masks = np.zeros((1, env.actions), np.bool_)
        masks[0, env.legal_actions(state, player)] = True
        view = self.upright.view(
            np.array(env.observe(state.position, player), np.float32).reshape(1, -1), masks
        )
        best = int(self.scores(view).argmax())
        action = int(view.actions[0, best])
        return Decision(action, {action: 1.0}, self.value(view, best))

    def act(self, batch: Batch, player: int) -> NDArray[np.int64]:
        view = self.upright.view(batch.observe(player), batch.legal(player))
        return view.actions[np.arange(len(batch)), self.scores(view).argmax(-1)]
