"""A trained ensemble, or a single network, that plays greedily."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, get_args

import numpy as np
import torch
from numpy.typing import NDArray

from framework import Agent, Decision, Environment, State, UsageError
from framework.compiled import Batch

from ..neural import read_network, write_network
from .encoding import described, encoding_of
from .needs import NEEDS
from .options import Voting
from .upright import Upright, View
from .values import QNetwork, vote

FORMAT = 1


@dataclass(eq=False, repr=False)
class QAgent(Agent):
    network: QNetwork
    upright: Upright
    voting: Voting
    reward_scale: float
    trained_on: dict[str, Any]  # the environment's config
    name: str = "dqn"
    encoding: str = ""  # of the observations that it was trained on
    teacher: "QAgent | None" = None  # of a student, until it is stored

    needs = NEEDS
    deterministic = True

    def check(self, env: Environment) -> None:
        super().check(env)
        design, trained = self.network.design, self.trained_on
        config = env.config()
        form = config["name"], list(env.observation_shape), env.actions
        fits = form == (trained["name"], design["shape"], design["actions"])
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
                f"{self.name} was trained on observations of {described(design['shape'], self.encoding)}, "
                f"and {env.name} gives {described(env.observation_shape, encoding_of(env))}. "
                "Train it again, or set the environment's options so that it observes as it did."
            )

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        masks = np.zeros((1, env.actions), np.bool_)
        masks[0, env.legal_actions(state, player)] = True
        view = self.upright.view(
            np.array(env.observe(state.position, player), np.float32).reshape(1, -1), masks
        )
        values, votes = self.consult(view)
        best = int(votes.argmax())
        action = int(view.actions[0, best])
        return Decision(action, {action: 1.0}, values[:, 0, best].mean().item() / self.reward_scale)

    def act(self, batch: Batch, player: int) -> NDArray[np.int64]:
        view = self.upright.view(batch.observe(player), batch.legal(player))
        return view.actions[np.arange(len(batch)), self.consult(view)[1].numpy().argmax(-1)]

    def consult(self, view: View) -> tuple[torch.Tensor, torch.Tensor]:
        """Each member's values [members, rows, actions], and the votes [rows, actions]."""
        observations = torch.from_numpy(view.observations).to(self.network.body.flat.device)
        values = self.network.forward(observations.expand(self.network.members, -1, -1)).cpu()
        return values, vote(values, torch.from_numpy(view.masks), self.voting)

    def relatives(self) -> dict[str, Agent]:
        """A student's teacher; an ensemble under the other way of voting, and each member on its own."""
        agents: dict[str, Agent] = (
            {"teacher": self.teacher, **self.teacher.relatives()} if self.teacher else {}
        )
        if self.network.members == 1:
            return agents
        agents |= {
            f"{other}_vote": replace(self, voting=other) for other in get_args(Voting) if other != self.voting
        }
        design: dict[str, Any] = self.network.design | {"members": 1}
        for index in range(self.network.members):
            network = QNetwork(**design)
            network.load_state_dict(
                {name: part[index, None] for name, part in self.network.state_dict().items()}
            )
            agents[f"member_{index + 1}"] = replace(self, network=network)
        return agents

    def save(self, path: Path) -> None:
        upright = [torch.from_numpy(part) for part in self.upright]
        details = {key: getattr(self, key) for key in ("voting", "reward_scale", "trained_on", "name")}
        write_network(path, FORMAT, self.network, upright=upright, details=details, encoding=self.encoding)

    @classmethod
    def load(cls, path: Path) -> Self:
        network, content = read_network(path, FORMAT, QNetwork)
        upright = Upright(*(part.numpy() for part in content["upright"]))
        return cls(network, upright, **content["details"], encoding=content.get("encoding", ""))
