"""The episodes evaluator: return, length, and the environment's own measures."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING, NamedTuple

from pydantic import Field

from framework import (
    Agent,
    Environment,
    Estimate,
    Evaluator,
    Metrics,
    Options,
    Plot,
    Replay,
    Run,
    State,
    derive_seed,
    notify,
    plays_one_way,
)
from framework.compiled import Batch
from framework.needs import LISTED_ACTIONS
from framework.statistics import exact, mean, proportion, quantile, varies

from .frames import frame_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Not tied to `workers`, because a network's rounding may depend on the size of its batch.
BATCH_SIZE = 128
USUAL_EPISODES = 1000
REPLAY_FRAMES = 250
ENOUGH_EXACT_MOVES = 1_000_000  # further episodes would only repeat them


class EpisodesOptions(Options):
    episodes: int | None = Field(ge=1, le=10_000_000)


class Played(NamedTuple):
    """What some episodes gave."""

    columns: dict[str, list[float]]  # by measure, a value for each episode that has one
    first_episode: list[State]  # thinned to about REPLAY_FRAMES
    truncated: int  # how many were cut before the rules ended them


class Episodes(Evaluator):
    options: EpisodesOptions
    needs = (LISTED_ACTIONS,)
    takes_opponent = True

    @classmethod
    def preference(cls, env: Environment) -> int:
        return 1

    def metric_names(self, env: Environment) -> list[str]:
        if not env.simulated:  # another library's world may tell anything at the end of an episode
            return []
        own = [name + end for name in env.measure(env.initial_state()) for end in ("", "_p10", "_p90")]
        others = [f"return_player_{player}" for player in range(1, env.players)]
        return [*own, "return", *others, "length", "episodes", "truncated"]

    def evaluate(self, env: Environment, agent: Agent, run: Run) -> Metrics:
        other = run.train(run.opponent, env, "opponent") if run.opponent else agent
        seats = [agent] + [other] * (env.players - 1)
        return self.summarise(env, seats, self.play(env, seats, run, self.options.episodes), run)

    def play(
        self,
        env: Environment,
        seats: Sequence[Agent],
        run: Run,
        episodes: int | None,
        label: str = "evaluating",
    ) -> Played:
        """The run's first `episodes`, or as many as usual, played by the `seats`. `label` names the bar."""
        is_watched = any(seat.interactive for seat in seats)
        total = episodes or (1 if is_watched else USUAL_EPISODES)
        # Agents that decide one state at a time gain nothing from a batch, and share threads better without.
        size = BATCH_SIZE if all(type(seat).act is not Agent.act for seat in seats) else 1

        def play_batch(first: int) -> Played:
            seeds = [
                derive_seed(run.seed, "episode", index) for index in range(first, min(first + size, total))
            ]
            return _play(env, seats, seeds, record=first == 0)

        columns: dict[str, list[float]] = defaultdict(list)
        first_episode: list[State] = []
        truncated, may_stop = 0, plays_one_way(env, seats) and not episodes
        with (
            suppress(EOFError),  # a human has quit
            run.progress(label, total, "episode") as bar,
            closing(run.map(play_batch, range(0, total, size))) as batches,
        ):
            for played, states, cut in batches:
                truncated += cut
                first_episode += states
                if states and is_watched:
                    notify(env.render(states[-1]))
                for name, values in played.items():
                    columns[name] += values
                bar.update(len(played["length"]))
                if may_stop and sum(columns["length"]) > ENOUGH_EXACT_MOVES and _all_alike(columns):
                    break
        return Played(columns, first_episode, truncated)

    def summarise(self, env: Environment, seats: Sequence[Agent], played: Played, run: Run) -> Metrics:
        """The metrics of what these `seats` have `played`. Its pictures go to the run."""
        columns, states, truncated = played
        if not columns:
            return {"episodes": 0}
        for exhibit in (_replay(env, states), *env.exhibits(seats[0], states)):
            run.show(exhibit)
        is_exact = plays_one_way(env, seats) and _all_alike(columns)
        return _summarise(columns, is_exact, run) | {"truncated": truncated}


def _play(env: Environment, seats: Sequence[Agent], seeds: Sequence[int], record: bool) -> Played:
    """Every episode is played to its end, so that short ones are not favoured."""
    batch = Batch(env, seeds)
    states = [batch.state(0)] if record else []
    stride = 1
    for _ in batch.play(seats):
        if (
            record
            and batch.moves[0] > states[-1].moves
            and (batch.moves[0] % stride == 0 or not batch.running[0])
        ):
            states.append(batch.state(0))
            if len(states) > REPLAY_FRAMES + 1 and batch.running[0]:
                states, stride = states[::2], stride * 2
    others = {
        f"return_player_{player}": batch.returns[:, player].tolist() for player in range(1, env.players)
    }
    columns = batch.measures() | others | {"length": batch.moves.tolist()}
    return Played(columns, states, int(batch.truncated.sum()))


def _all_alike(columns: dict[str, list[float]]) -> bool:
    """What the agents and the environment declare of themselves may be wrong."""
    return not any(map(varies, columns.values()))


def _summarise(columns: dict[str, list[float]], is_exact: bool, run: Run) -> dict[str, float | Estimate]:
    metrics: dict[str, float | Estimate] = {}
    episodes = len(columns["length"])
    for name, values in columns.items():
        metrics[name] = exact(float(values[0])) if is_exact else _average(name, values)
        if not name.startswith(("return", "length")) and not isinstance(values[0], bool):
            for end, share in (("p10", 0.1), ("p90", 0.9)):
                metrics[f"{name}_{end}"] = metrics[name] if is_exact else quantile(values, share, "episodes")
        if len(values) < episodes:
            metrics[f"{name}_episodes"] = len(values)
    headline, values = next(iter(columns.items()))
    if varies(values):
        run.show(_histogram(headline, values))
    return metrics | {"episodes": episodes}


def _average(name: str, values: list[float]) -> Estimate:
    """A return that was always 0, or always 1, may be anything in the next episode, and so is no rate."""
    seen = set(values)
    is_rate = seen == {0, 1} if name.startswith(("return", "length")) else seen <= {0, 1}
    return proportion(sum(values), len(values)) if is_rate else mean(values, "episodes")


def _histogram(name: str, values: list[float]) -> Plot:
    def draw(axes: "Axes") -> None:
        axes.hist(values, bins=min(60, 2 * math.isqrt(len(values))))
        axes.set(xlabel=name, ylabel="episodes")

    return Plot(f"Episodes by {name}", draw)


def _replay(env: Environment, states: list[State]) -> Replay:
    def caption(state: State) -> str:
        facts = env.measure(state) | {"return": state.returns[0]}
        return ", ".join([f"move {state.moves}", *(f"{name} {value:.4g}" for name, value in facts.items())])

    return Replay(
        "The first episode", [frame_of(env, state) for state in states], [caption(state) for state in states]
    )
