"""The maze's usual evaluator: episodes, with rivals on the same mazes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from framework import (
    Agent,
    Environment,
    Estimate,
    Metrics,
    Planner,
    Plot,
    Run,
    Seat,
    State,
    Table,
    Text,
    make_seat,
)
from framework.statistics import mean, proportion

from ..evaluators import Episodes, EpisodesOptions, Played
from .environment import MAZE, Maze
from .grid import LAST_VISIT, TERRAIN

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage

MEASURES = ("coverage", "finished", "length")
USUAL_RIVALS = {"frontier": "frontier", "lookahead": "lookahead"}
TOURS_IN_A_ROW = 3
GREYS = np.array([1, 0.82, 0, 0])  # by terrain: free, wall, and both unseen

Rivals = dict[str, dict[str, Any] | str]


def make_rivals(rivals: Mapping[str, Mapping[str, Any] | str]) -> dict[str, Seat]:
    return {name: make_seat(seat, f"evaluator.rivals.{name}") for name, seat in rivals.items()}


class MazeEpisodesOptions(EpisodesOptions):
    rivals: Rivals | None
    rival_episodes: int = Field(ge=1)


class MazeEpisodes(Episodes):
    """Adds each rival's measures, and the agent's lead over it, paired by maze."""

    options: MazeEpisodesOptions
    needs = (MAZE,)
    takes_opponent = False

    def __init__(self, options: MazeEpisodesOptions) -> None:
        super().__init__(options)
        self.rivals = make_rivals(options.rivals or {})

    @classmethod
    def preference(cls, env: Environment) -> int:
        return super().preference(env) + 1

    def check(self, env: Environment) -> None:
        super().check(env)
        for rival in self.rivals.values():
            rival.check(env)

    def metric_names(self, env: Environment) -> list[str]:
        return [*super().metric_names(env), "finished_lead", "length_lead"]

    def evaluate(self, env: Environment, agent: Agent, run: Run) -> Metrics:
        assert isinstance(env, Maze)
        own = self.play(env, [agent], run, self.options.episodes)
        metrics = dict(self.summarise(env, [agent], own, run))
        has_usual_rivals = self.options.rivals is None and not isinstance(agent, Planner)
        rivals = make_rivals(USUAL_RIVALS) if has_usual_rivals else self.rivals
        if not (rivals and own.columns):
            return metrics

        count = min(self.options.rival_episodes, len(own.columns["length"]))
        own = own._replace(columns={name: values[:count] for name, values in own.columns.items()})
        compared = [(agent.name, own)]
        for name, seat in rivals.items():
            theirs = self.play(env, [run.train(seat, env, name)], run, count, name)
            compared.append((name, theirs))
            measures = _measures(theirs) | _leads(own, theirs) | {"episodes": count}
            metrics |= {f"{name}/{measure}": value for measure, value in measures.items()}
        for exhibit in (
            _side_by_side(compared, count),
            _finishing(env, compared, count),
            _tours(env, compared),
        ):
            run.show(exhibit)
        return metrics


def _measures(played: Played) -> dict[str, Estimate]:
    coverage, finished, length = (played.columns[name] for name in MEASURES)
    estimates = mean(coverage, "mazes"), proportion(sum(finished), len(finished)), mean(length, "mazes")
    return dict(zip(MEASURES, estimates, strict=True))


def _leads(own: Played, theirs: Played) -> dict[str, Estimate]:
    """Both are positive where the agent is ahead."""
    more_finished = np.subtract(own.columns["finished"], theirs.columns["finished"], dtype=float)
    moves_saved = np.subtract(theirs.columns["length"], own.columns["length"])
    return {"finished_lead": mean(more_finished, "mazes"), "length_lead": mean(moves_saved, "mazes")}


def _side_by_side(compared: list[tuple[str, Played]], count: int) -> Text:
    rows = [
        (name, *(" ".join(own.formatted()) for own in _measures(played).values()))
        for name, played in compared
    ]
    lines = str(Table("", ("agent", *MEASURES), rows)).splitlines()[1:]
    return Text(f"On the same {count:,} mazes, with 95% intervals", "\n".join(map(str.strip, lines)))


def _finishing(maze: Maze, compared: list[tuple[str, Played]], count: int) -> Plot:
    def draw(axes: "Axes") -> None:
        earliest = maze.move_limit
        for name, played in compared:
            lengths = np.sort(np.extract(played.columns["finished"], played.columns["length"]))
            shares = np.arange(len(lengths) + 1) / count
            axes.step([0, *lengths, maze.move_limit], [*shares, shares[-1]], where="post", label=name)
            earliest = lengths.min(initial=earliest)
        axes.set(xlabel="moves", xlim=(0.9 * earliest, maze.move_limit))
        axes.set(ylabel="share of mazes finished", ylim=(-0.02, 1.02))
        axes.legend(loc="upper left")

    return Plot("Mazes finished, by move", draw)


def _tours(maze: Maze, compared: list[tuple[str, Played]]) -> Plot:
    def draw(axes: "Axes") -> None:
        columns = min(len(compared), TOURS_IN_A_ROW)
        rows = -(-len(compared) // columns)
        axes.set_axis_off()
        axes.figure.subplots_adjust(left=0.01, right=0.99, bottom=0.04, top=0.98)
        for index, (name, played) in enumerate(compared):
            row, column = divmod(index, columns)
            place = column / columns + 0.01, 1 - (row + 1) / rows, 1 / columns - 0.02, 0.85 / rows
            tour = _draw_tour(axes.inset_axes(place), maze, name, played.first_episode[-1])
        label = "move of the latest visit (walls are grey, unseen cells black)"
        axes.figure.colorbar(tour, ax=axes, location="bottom", label=label, aspect=40, shrink=0.8, pad=0.02)

    return Plot("The tours of the first maze", draw)


def _draw_tour(panel: "Axes", maze: Maze, name: str, state: State) -> "AxesImage":
    cells, coverage = maze.cells(state), maze.measure(state)["coverage"]
    panel.set_title(f"{name}\n{state.moves:,} moves, {coverage:.1%} seen", size="small")
    panel.set_axis_off()
    panel.imshow(GREYS[cells[..., TERRAIN]], "gray", vmin=0, vmax=1, interpolation="none")
    moves = np.ma.masked_equal(cells[..., LAST_VISIT], 0) - 1
    return panel.imshow(moves, "turbo", vmin=0, vmax=maze.move_limit, interpolation="none")
