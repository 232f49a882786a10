"""The DQN learners. Torch is imported only once they work, so that a mistake in a config shows at once."""

from pathlib import Path

from framework import Agent, Environment, Learner, Run
from framework.needs import LISTED_ACTIONS, OBSERVATIONS, ONE_PLAYER

from .options import DqnOptions

NEEDS = (ONE_PLAYER, LISTED_ACTIONS, OBSERVATIONS)
NETWORK = "network.pt"


class Dqn(Learner):
    options: DqnOptions
    needs = NEEDS

    def learn(self, env: Environment, run: Run) -> Agent:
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
