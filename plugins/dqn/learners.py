"""The DQN learners. Torch is imported only once they work, so that a mistake in a config shows at once."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING, ClassVar

from framework import Agent, Environment, Run, UsageError, make_seat, notify

from ..neural import NEEDS, Network, NeuralLearner, check_memory
from .options import DistillOptions, DqnOptions

if TYPE_CHECKING:
    from .module import DqnModule

FEW_UPDATES = 500


class Dqn(NeuralLearner):
    """To change the loss or the target, make a subclass of `DqnModule` the `module` of a subclass."""

    options: DqnOptions
    needs = NEEDS
    module: ClassVar[type | str] = f"{__package__}.module:DqnModule"
    agent_class = f"{__package__}.agent:QAgent"
    curve_labels: ClassVar = {**NeuralLearner.curve_labels, "td_error": "absolute TD error"}

    def check(self, env: Environment) -> None:
        super().check(env)
        options = self.options
        weights, per_sample = (
            _default_sizes(env, options) if options.network is None else _sizes(env, options.network)
        )
        row = math.prod(env.observation_shape) + 2 * env.actions
        priorities = 16 * options.members * options.prioritised
        episode = 4 * (8 * row + per_sample) + env.rules.state_bytes
        network = "hidden, channels" if options.network is None else "network"
        check_memory(
            {
                "learner.replay_size": options.replay_rows * (4 * row + priorities),
                "learner.worlds or curve_episodes": (options.worlds + options.curve_episodes) * episode,
                f"learner.{network}, batch_size or members": (
                    4 * options.members * (7 * weights + 10 * options.batch_size * per_sample)
                ),
            }
        )

    def learn(self, env: Environment, run: Run) -> Agent:
        if (updates := self.options.updates) < FEW_UPDATES:
            notify(
                f"{self.name} makes only about {updates} updates. For more, raise learner.steps, "
                "or lower learner.worlds and learner.warmup_steps."
            )
        module = self.make_module(env, run)
        module.fit(run, self.options)
        return module.agent

    def make_module(self, env: Environment, run: Run) -> "DqnModule":
        module: DqnModule = self.module_class()(env, self.options, run)
        return module


class Distill(Dqn):
    options: DistillOptions
    module: ClassVar[type | str] = f"{__package__}.distillation:DistillModule"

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

    def make_module(self, env: Environment, run: Run) -> "DqnModule":
        teacher = run.train(self.teacher, env, "teacher")
        module: DqnModule = self.module_class()(env, self.options, run, teacher)
        return module


def _default_sizes(env: Environment, options: DqnOptions) -> tuple[int, int]:
    """The weights of one member of the default network, and the numbers in its layers for one sample."""
    if options.channels and len(env.observation_shape) != 3:
        raise UsageError(
            f"Convolutions need planes, and this {env.name} gives a flat observation. "
            "Set learner.channels=[], or for the maze env.observation=window."
        )
    kernels, cells = [env.observation_shape[0], *options.channels], math.prod(env.observation_shape[1:])
    planes = [width * cells // 4**depth + width for depth, width in enumerate(kernels)]
    widths = [planes[-1], *options.hidden, env.actions]
    weights = 9 * sum(map(math.prod, pairwise(kernels))) + sum(map(math.prod, pairwise(widths)))
    return weights, sum(planes + widths)


def _sizes(env: Environment, network: Network) -> tuple[int, int]:
    """The same for another network, which is tried out. Of its layers, only the inputs are known."""
    from ..neural import Model

    model = Model.of(network, env, has_value=False)
    return sum(parameter.numel() for parameter in model.parameters()), model.task.inputs
