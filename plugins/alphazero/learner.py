"""The learner. Torch is imported only once it works, so that a mistake in a config shows at once."""

import math
from pathlib import Path

from framework import Agent, Environment, Learner, Run, UsageError

from ..neural import check_memory
from .options import AlphaZeroOptions
from .search import NEEDS, make_search

NETWORK = "network.pt"


class AlphaZero(Learner):
    options: AlphaZeroOptions
    needs = NEEDS

    def __init__(self, options: AlphaZeroOptions) -> None:
        super().__init__(options)
        self.self_play = make_search(options.self_play, "learner.self_play")
        self.play = make_search(options.play, "learner.play")
        if self.self_play.options.seconds:
            raise UsageError(
                "Self-play searches many games at once, and so has no clock. Give it iterations."
            )

    def check(self, env: Environment) -> None:
        super().check(env)
        options, inputs = self.options, math.prod(env.observation_shape)
        options.check_hardware()
        cells = math.prod(env.observation_shape[1:]) if len(env.observation_shape) == 3 else 1
        layers, rows = 2 * options.blocks + 1, max(options.batch_size, options.worlds)
        tower = 16 * layers * options.channels * (9 * options.channels + rows * cells)
        replay = 2 * options.replay_size * (inputs + env.actions + 10)
        check_memory({"learner.replay_size": replay, "learner.channels, blocks, batch_size or worlds": tower})
        if options.records:
            from ..records import read_records

            read_records(env, options.records)  # it refuses at once if no game is usable

    def learn(self, env: Environment, run: Run) -> Agent:
        from .agent import AlphaZeroAgent
        from .module import AlphaZeroModule

        module = AlphaZeroModule(env, self.options, self.self_play, self.play, run)
        module.fit(run, self.options)
        return AlphaZeroAgent(module.network, self.play)

    @classmethod
    def save(cls, agent: Agent, folder: Path) -> None:
        from .agent import AlphaZeroAgent

        assert isinstance(agent, AlphaZeroAgent)
        agent.save(folder / NETWORK)

    @classmethod
    def load(cls, folder: Path) -> Agent:
        from .agent import AlphaZeroAgent

        return AlphaZeroAgent.load(folder / NETWORK)
