"""What a planner, learner or evaluator can ask of an environment. Plugins may define more."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from .base.errors import UsageError
from .environment import Environment


class Need(NamedTuple):
    phrase: str  # completes "uct needs ..."
    is_met: Callable[[Environment], bool]


ONE_PLAYER = Need("one player", lambda env: env.players == 1)
TWO_PLAYERS = Need("two players", lambda env: env.players == 2)
TURNS = Need("players who take turns", lambda env: not env.simultaneous)
PERFECT_INFORMATION = Need("a state that hides nothing from the player", lambda env: not env.hidden)
SIMULATION = Need("rules that can be simulated", lambda env: env.simulated)
LISTED_ACTIONS = Need("actions that can be listed", lambda env: env.actions > 0)
LISTED_CHANCE = Need("chance whose outcomes can be listed", lambda env: not env.noisy)
NO_CHANCE = Need("rules without chance", lambda env: not (env.chance or env.noisy))
OBSERVATIONS = Need("numeric observations", lambda env: bool(env.observation_shape))
KEYS = Need("discrete states", lambda env: env.keyed)


class EnvironmentUser:
    """Something that works on some environments only."""

    name: str
    needs: ClassVar[tuple[Need, ...]] = ()
    takes_opponent: ClassVar[bool] = False  # whether it reads `run.opponent`

    @classmethod
    def unmet_needs(cls, env: Environment) -> list[str]:
        return [need.phrase for need in cls.needs if not need.is_met(env)]

    def check(self, env: Environment) -> None:
        """Raise a UsageError unless this can work on `env`. Extend it for limits that options set."""
        if unmet := self.unmet_needs(env):
            raise UsageError(f"{self.name} does not fit {env.name}: it needs {' and '.join(unmet)}.")
