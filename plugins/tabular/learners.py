"""What the learners from experience share, and Q-learning and SARSA."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, Literal

import numpy as np
from pydantic import Field

from framework import Agent, Environment, Learner, Options, Run, Seat, Text, make
from framework.compiled import Array, Record, new_record
from framework.needs import KEYS, LISTED_ACTIONS

from .agent import TableAgent, TableLearner
from .loop import learn_values
from .optimism import OptimisticTraining, suits_optimism
from .policies import METHOD, POLICIES
from .schedules import Amount, Rate
from .training import Loop, Method, Training, agent_of

# The training is cut into stages. The first state's policies are noted after each, the return after some.
STAGES, STAGES_PER_LOG = 400, 10
TRACED_ACTIONS = 10
USUAL_STEPS = 3_000_000

Policy = Literal["greedy", "epsilon_greedy", "softmax", "random"]


class ExperienceOptions(Options):
    steps: int | None = Field(ge=1, le=10**15)
    episodes: int | None = Field(ge=1, le=10**15)
    learning_rate: Rate
    epsilon: Rate
    initial_value: float | None
    discount: float | None = Field(ge=0, le=1)


class ExperienceLearner(TableLearner):
    """Learns every seat: by self-play or, where all move at once, against the opponent if there is one."""

    options: ExperienceOptions
    needs = (KEYS, LISTED_ACTIONS)
    takes_opponent = True
    loop: Loop | None = None  # its own, if it has more to do than to learn values

    @abstractmethod
    def method(self, env: Environment, player: int) -> Method: ...

    def show(self, training: Training, times: Array, trace: Array, run: Run) -> None:
        """Adds to the report. `trace[stage, player]` is the stored policy of the player's first state."""

    def begin(self, env: Environment, seed: int, opponent: Seat | None = None) -> list[Training]:
        """One training for self-play. Against an opponent, one for each seat that this learner may take."""
        trainings = []
        for own in range(env.players if opponent else 1):
            players: list[Method | Agent] = []
            loop: Loop = learn_values
            for player in range(env.players):
                seat = opponent if opponent and player != own else self
                if isinstance(seat, ExperienceLearner):
                    players.append(seat.method(env, player))
                    loop = seat.loop or loop
                else:
                    assert isinstance(seat, Agent)
                    players.append(seat)
            trainings.append(Training(env, players, loop, seed))
        return trainings

    def train(self, env: Environment, seed: int = 0, opponent: Seat | None = None) -> TableAgent:
        """The agent that a run with this seed would give, without the run: for studies over many seeds."""
        trainings = self.begin(env, seed, opponent if env.simultaneous else None)
        for training in trainings:
            for _ in chain(self._slices(training, self._length), self._overtime(training)):
                pass
        return agent_of(trainings)

    def learn(self, env: Environment, run: Run) -> Agent:
        opponent = run.opponent if env.simultaneous else None
        if isinstance(opponent, Learner) and not isinstance(opponent, ExperienceLearner):
            run.trained[opponent] = run.train(opponent, env, "opponent")
            opponent = run.trained[opponent]
        first, *others = trainings = self.begin(env, run.seed, opponent)
        self.show(first, *self._follow(first, 0, run), run)
        if first.is_unfinished:
            text = "More learner.steps may find it, unless the goals are many. value_iteration is exact."
            run.show(Text(f"After {first.clock['steps']:,} steps, a better path may still exist", text))
        for player, training in enumerate(others, 1):
            self._follow(training, player, replace(run, prefix=f"{run.prefix}as_player_{player}/"))
        if isinstance(opponent, Learner):
            run.trained[opponent] = agent_of([others[0]] + [first] * len(others))
            run.train(opponent, env, "opponent")  # names and saves it
        return agent_of(trainings)

    def settings(self, env: Environment, **fields: Any) -> Record:
        """A METHOD with these fields, and with the options that all these learners have."""
        return new_record(
            METHOD,
            learns=True,
            initial_value=self.options.initial_value or 0.0,
            discount=env.discount if self.options.discount is None else self.options.discount,
            learning_rate=self.options.learning_rate.fields(),
            epsilon=self.options.epsilon.fields(),
            **fields,
        )

    @property
    def _length(self) -> int:
        return self.options.episodes or self.options.steps or USUAL_STEPS

    @property
    def _unit(self) -> str:
        return "episodes" if self.options.episodes else "steps"

    def _slices(self, training: Training, until: int) -> Iterator[None]:
        return training.slices(**{self._unit: until})

    def _overtime(self, training: Training) -> Iterator[None]:
        return iter(()) if self.options.episodes or self.options.steps else training.overtime()

    def _follow(self, training: Training, player: int, run: Run) -> tuple[Array, Array]:
        """Trains with a progress bar, a curve and checkpoints. Returns each stage's step, and the trace."""
        clock, stages = training.clock, min(STAGES, self._length)
        progress = {
            "stage": np.zeros((), np.int64),
            "logged": np.zeros(2),  # the episodes and the total return at the last point of the curve
            "times": np.zeros(stages, np.int64),
            "trace": np.full((stages, training.env.players, TRACED_ACTIONS), np.nan),
        }
        with run.checkpoints(lambda: training.arrays() | progress) as checkpoints:
            if checkpoints.saved:
                training.restore(checkpoints.saved)
                progress = {name: checkpoints.saved[name] for name in progress}
            with run.progress("learning", self._length, self._unit[:-1], int(clock[self._unit])) as bar:
                for stage in range(progress["stage"], stages):
                    progress["stage"][...] = stage
                    for _ in self._slices(training, self._length * (stage + 1) // stages):
                        bar.update(int(clock[self._unit]) - bar.n)
                        checkpoints.tick()
                    _record_stage(training, progress, stage)
                    if (stages - 1 - stage) % max(1, stages * STAGES_PER_LOG // STAGES) == 0:
                        _log_return(training, player, progress["logged"], run)
                progress["stage"][...] = stages
                for _ in self._overtime(training):
                    bar.total = int(clock["steps"])
                    bar.update(bar.total - bar.n)
                    _log_return(training, player, progress["logged"], run)
                    checkpoints.tick()
        return progress["times"], progress["trace"]


def _record_stage(training: Training, progress: dict[str, Array], stage: int) -> None:
    progress["times"][stage] = training.clock["steps"]
    for player, trace in enumerate(progress["trace"][stage]):
        policy = training.first_entries(player)["policy"][:TRACED_ACTIONS]
        trace[: len(policy)] = policy


def _log_return(training: Training, player: int, logged: Array, run: Run) -> None:
    now = np.array([training.clock["episodes"], training.session.seats["total_return"][player]])
    episodes, total = now - logged
    if episodes:
        run.log(int(training.clock["steps"]), {"training_return": total / episodes})
        logged[:] = now


class QLearningOptions(ExperienceOptions):
    move: Policy
    target: Literal[Policy, "next_move"]
    play: Policy
    temperature: Amount


class QLearning(ExperienceLearner):
    """Q-learning (Watkins 1989), SARSA (Rummery and Niranjan 1994) and their kin, by choice of target."""

    options: QLearningOptions

    def begin(self, env: Environment, seed: int, opponent: Seat | None = None) -> list[Training]:
        if suits_optimism(env) and self._leaves_exploration_open():
            return [OptimisticTraining(env, self.method(env, 0), seed)]
        return super().begin(env, seed, opponent)

    def method(self, env: Environment, player: int) -> Method:
        policies = {use: POLICIES.index(getattr(self.options, use)) for use in ("move", "target", "play")}
        return Method(self.settings(env, temperature=self.options.temperature.fields(), **policies))

    def _leaves_exploration_open(self) -> bool:
        """Whoever chooses how it explores or learns gets just what they chose."""
        usual = make("learner", "sarsa" if self.options.target == "next_move" else "q_learning").options
        chosen = ("initial_value", "learning_rate", "epsilon", "move", "target")
        return all(getattr(self.options, key) == getattr(usual, key) for key in chosen)
