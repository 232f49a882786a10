"""An agent's path as text, and its values and policy as plots."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from framework import Agent, Plot, State, Text

from .board import Board
from .distances import goal_distances
from .world import COLUMN_STEP, ROW_STEP

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PAGE_WIDTH, PAGE_LINES, GAP = 100, 40, "    "
MAX_PLOTS, MAX_PLOTTED_CELLS, MAX_LABELLED_SIDE = 4, 64 * 64, 8
IN_CELLS: dict[str, Any] = {"angles": "xy", "units": "xy", "scale": 1, "pivot": "middle"}  # arrows' lengths


def path_text(env: Board, episode: Sequence[State]) -> Text:
    """The board after each move or, if those would not fit a page, one board with all the arrows."""
    last, (rows, columns) = episode[-1], env.letters.shape
    ending = "collects every goal" if env.view(last.position)["goals"] == 0 else "steps on a hazard"
    title = f"The agent {ending if env.is_terminal(last) else 'is cut off'} at move {last.moves}"
    if not env.is_terminal(last):
        title += _obstacle(env)
    across = PAGE_WIDTH // (2 * columns + len(GAP))
    if len(episode) > across * (PAGE_LINES // (rows + 1)):
        board = env.board(last, episode)
        board[(env.letters == "S") & (board != "@")] = "S"
        board[(env.letters == "G") & (board != "@")] = "G"
        return Text(title, "\n".join(map(" ".join, board)))
    boards = [env.render(state).splitlines() for state in episode]
    strips = (zip(*boards[first : first + across], strict=True) for first in range(0, len(boards), across))
    return Text(title, "\n\n".join("\n".join(map(GAP.join, strip)) for strip in strips))


def _obstacle(env: Board) -> str:
    """Why no agent could have finished, where the map shows it."""
    farthest = max(goal_distances(env.letters))
    if farthest == math.inf:
        return ": a goal cannot be reached"
    if farthest > env.move_limit:
        return f": a goal is {farthest:,} moves away, which env.move_limit cannot hold"
    return ""


def policy_plots(env: Board, agent: Agent, episode: Sequence[State]) -> list[Plot]:
    """One for each set of goals that the episode passes through."""
    if env.letters.size > MAX_PLOTTED_CELLS:
        return []
    goals = [env.view(state.position)["goals"] for state in episode]
    starts = [0, *(np.flatnonzero(np.diff(goals[:-1])) + 1).tolist()]
    legs = [episode[start : end + 1] for start, end in pairwise([*starts, len(episode)])]
    return [_policy_plot(env, agent, leg) for leg in legs[:MAX_PLOTS]]


def _policy_plot(env: Board, agent: Agent, leg: Sequence[State]) -> Plot:
    fields, board = env.view(leg[0].position), env.board(leg[0], [])
    values, actions = np.full(board.shape, np.nan), np.zeros(board.shape, np.intp)
    for cell in np.flatnonzero(np.isin(board, ["@", "."]) & (env.letters != "X")):
        fields["cell"] = cell
        decision = agent.decide(env, replace(leg[0], position=env.position_of(fields)), 0, 0)
        values.flat[cell], actions.flat[cell] = decision.value, decision.action  # no value leaves it blank
    path_rows, path_columns = np.divmod([env.view(state.position)["cell"] for state in leg], board.shape[1])

    def draw(axes: "Axes") -> None:
        from matplotlib.colors import ListedColormap

        axes.set_position((0.02, 0.03, 0.8, 0.94))
        is_roomy = max(board.shape) <= MAX_LABELLED_SIDE
        image = axes.imshow(values, cmap="YlGn", alpha=0.55, interpolation="none")
        axes.figure.colorbar(image, axes.inset_axes((1.03, 0, 0.04, 1)), label="value")
        axes.imshow(np.where(board == "#", 1, np.nan), cmap=ListedColormap(["#464e5c"]), interpolation="none")
        axes.plot(path_columns, path_rows, color="crimson", alpha=0.6, linewidth=4, zorder=0.5)

        rows, columns = np.nonzero(~np.isnan(values))
        length, width = (0.4, 0.04) if is_roomy else (0.7, 0.09)
        right, down = (length * np.take(steps, actions[rows, columns]) for steps in (COLUMN_STEP, ROW_STEP))
        axes.quiver(columns, rows, right, down, width=width, **IN_CELLS)
        if is_roomy:
            for row, column in np.argwhere(~np.isnan(values)).tolist():
                axes.text(column, row + 0.42, f"{values[row, column]:.3g}", ha="center", fontsize="small")

        size = ((90 if is_roomy else 170) / max(board.shape)) ** 2
        for cells, marker, colour, area in (
            (board == "G", "*", "darkorange", 4 * size),
            (env.letters == "X", "x", "black", size),
        ):
            rows, columns = np.nonzero(cells)
            axes.scatter(columns, rows, area, colour, marker=marker)
        axes.set_axis_off()

    left = int(fields["goals"]).bit_count()
    return Plot(f"Values and policy with {left} goal{'s' * (left > 1)} left; the path is red", draw)
