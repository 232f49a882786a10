"""The DQN learners. Torch is imported only once they work, so that a mistake in a config shows at once."""

import math
from itertools import pairwise
from pathlib import Path

from framework import Agent, Environment, Learner, Run, UsageError, make_seat, notify

from ..neural import check_memory
from .needs import NEEDS
from .options import DistillOptions, DqnOptions

FEW_UPDATES = 500
NETWORK = "network.pt"


class Dqn(Learner):
    options: DqnOptions
    needs = NEEDS

    def check(self, env: Environment) -> None:
        super().check(env)
        self.options.check_hardware()
        options, inputs = self.options, math.prod(env.observation_shape)
        if options.channels and len(env.observation_shape) != 3:
            raise UsageError(
                f"Convolutions need planes, and this {env.name} gives a flat observation. "
                "Set learner.channels=[], or for the maze env.observation=window."
            )
        kernels = [env.observation_shape[0], *options.channels]
        planes = [width * inputs // kernels[0] // 4**depth + width for depth, width in enumerate(kernels)]
        widths = [planes[-1], *options.hidden, env.actions]
        weights = 9 * sum(map(math.prod, pairwise(kernels))) + sum(map(math.prod, pairwise(widths)))
        row, per_sample = inputs + 2 * env.actions, sum(planes + widths)
        episode = 4 * (8 * row + per_sample) + env.rules.state_bytes
        check_memory(
            {
                "learner.replay_size": 4 * options.replay_rows * row,
                "learner.worlds or curve_episodes": (options.worlds + options.curve_episodes) * episode,
                "learner.hidden, channels, batch_size or members": (
                    4 * options.members * (6 * weights + 10 * options.batch_size * per_sample)
                ),
            }
        )

    def learn(self, env: Environment, run: Run) -> Agent:
        if (updates := self.options.updates) < FEW_UPDATES:
            notify(
                f"{self.name} makes only about {updates} updates. For more, raise learner.steps, "
                "or lower learner.worlds and learner.warmup_steps."
            )
        return self._train(env, run)

    def _train(self, env: Environment, run: Run) -> Agent:
        from .module import DqnModule

        module = DqnModule(env, self.options, run)
        module.fit(run, self.options)
        return module.agent

    @classmethod
    def save(cls, agent: Agent, folder: Path) -> None:
        from .agent import QAgent

        assert isinstance(agent, QAgent)
        agent.save(folder / NETWORK)

    @classmethod
    def load(cls, folder: Path) -> Agent:
        from .agent import QAgent

        return QAgent.load(folder / NETWORK)


class Distill(Dqn):
    options: DistillOptions

    def __init__(self, options: DistillOptions) -> None:
        super().__init__(options)
        self.teacher = make_seat(options.teacher, "learner.teacher")
        if not isinstance(self.teacher, Dqn):
            from .agent import QAgent

            if not isinstance(self.teacher, QAgent):
                raise UsageError(
                    f"learner.teacher is {self.teacher.name}. Name a run of dqn_ensemble or dqn."
                )

    def check(self, env: Environment) -> None:
        super().check(env)
        self.teacher.check(env)

    def _train(self, env: Environment, run: Run) -> Agent:
        from .agent import QAgent
        from .distillation import DistillModule

        teacher = run.train(self.teacher, env, "teacher")
        assert isinstance(teacher, QAgent)
        module = DistillModule(env, self.options, run, teacher)
        module.fit(run, self.options)
        return module.agent
