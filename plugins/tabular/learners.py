"""What the learners from experience share, and Q-learning and SARSA."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from pydantic import Field

from framework import Agent, Environment, Learner, Options, Run, Seat
from framework.compiled import Array, Record, new_record
from framework.needs import KEYS, LISTED_ACTIONS

from .agent import TableAgent, TableLearner
from .loop import learn_values
from .policies import METHOD, POLICIES
from .schedules import Amount, Rate
from .training import Loop, Method, Training, agent_of

# The training is cut into stages. The first state's policies are noted after each, the return after some.
STAGES, STAGES_PER_LOG = 400, 10
TRACED_ACTIONS = 10

Policy = Literal["greedy", "epsilon_greedy", "softmax", "random"]


class ExperienceOptions(Options):
    steps: int = Field(ge=1, le=10**15)
    episodes: int | None = Field(ge=1, le=10**15)
    learning_rate: Rate
    epsilon: Rate
    initial_value: float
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
            for _ in self._slices(training, self._length):
                pass
        return agent_of(trainings)

    def learn(self, env: Environment, run: Run) -> Agent:
        opponent = run.opponent if env.simultaneous else None
        if isinstance(opponent, Learner) and not isinstance(opponent, ExperienceLearner):
            run.trained[opponent] = run.train(opponent, env, "opponent")
            opponent = run.trained[opponent]
        first, *others = trainings = self.begin(env, run.seed, opponent)
        self.show(first, *self._follow(first, 0, run), run)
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
            initial_value=self.options.initial_value,
            discount=env.discount if self.options.discount is None else self.options.discount,
            learning_rate=self.options.learning_rate.fields(),
            epsilon=self.options.epsilon.fields(),
            **fields,
        )

    @property
    def _length(self) -> int:
        return self.options.episodes or self.options.steps

    @property
    def _unit(self) -> str:
        return "episodes" if self.options.episodes else "steps"

    def _slices(self, training: Training, until: int) -> Iterator[None]:
        return training.slices(**{self._unit: until})

    def _follow(self, training: Training, player: int, run: Run) -> tuple[Array, Array]:
        """Trains with a progress bar, a curve and checkpoints. Returns each stage's step, and the trace."""
        clock, stages = training.clock, min(STAGES, self._length)
        notes = {
            "stage": np.zeros((), np.int64),
            "logged": np.zeros(2),  # the episodes and the total return at the last point of the curve
            "times": np.zeros(stages, np.int64),
            "trace": np.full((stages, training.env.players, TRACED_ACTIONS), np.nan),
        }
        with run.checkpoints(lambda: training.arrays() | notes) as checkpoints:
            if checkpoints.saved:
                training.restore(checkpoints.saved)
                notes = {name: checkpoints.saved[name] for name in notes}
            with run.progress("learning", self._length, self._unit[:-1], int(clock[self._unit])) as bar:
                for stage in range(notes["stage"], stages):
                    notes["stage"][...] = stage
                    for _ in self._slices(training, self._length * (stage + 1) // stages):
                        bar.update(int(clock[self._unit]) - bar.n)
                        checkpoints.tick()
                    _note(training, notes, stage)
                    if (stages - 1 - stage) % max(1, stages * STAGES_PER_LOG // STAGES) == 0:
                        _log_return(training, player, notes["logged"], run)
        return notes["times"], notes["trace"]


def _note(training: Training, notes: dict[str, Array], stage: int) -> None:
    notes["times"][stage] = training.clock["steps"]
    for player, trace in enumerate(notes["trace"][stage]):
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

    def method(self, env: Environment, player: int) -> Method:
        policies = {use: POLICIES.index(getattr(self.options, use)) for use in ("move", "target", "play")}
        return Method(self.settings(env, temperature=self.options.temperature.fields(), **policies))
