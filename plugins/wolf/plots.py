"""Plots of how the policies in the first state moved."""

import math
from typing import TYPE_CHECKING

import numpy as np

from framework import Plot
from framework.compiled import Array

from ..tabular import STORED, Training

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CORNERS = np.array([(0, 0), (1, 0), (0.5, math.sqrt(3) / 2)])
LINE_STYLES = ("-", "--", ":", "-.")

Paths = dict[int, tuple[list[str], Array]]  # by player: its actions' names, and its policy at each stage


def policy_plots(training: Training, times: Array, trace: Array) -> list[Plot]:
    env, paths = training.env, {}
    start = env.initial_state()
    for player in range(env.players):
        actions = training.first_entries(player)["action"]
        if training.session.methods["play"][player] == STORED and 2 <= len(actions) <= trace.shape[-1]:
            first = training.session.first_policies[player, actions]
            path = np.vstack([first / (first.sum() or math.nan), trace[:, player, : len(actions)]])
            paths[player] = [env.action_name(start, action) for action in actions.tolist()], path
    plots = [_over_time(np.append(0, times), paths)] if paths else []
    if paths and all(len(names) == len(CORNERS) for names, _ in paths.values()):
        plots.append(_on_the_simplex(paths))
    return plots


def _over_time(times: Array, paths: Paths) -> Plot:
    def draw(axes: "Axes") -> None:
        from matplotlib.ticker import EngFormatter

        for player, (names, path) in paths.items():
            for index, name in enumerate(names[:1] if len(names) == 2 else names):
                colour = f"C{player if len(names) == 2 else index}"
                style = LINE_STYLES[player % len(LINE_STYLES)]
                axes.plot(
                    times, path[:, index], style, color=colour, linewidth=1.2, label=f"{player}: {name}"
                )
        axes.set(xlabel="step", ylabel="probability", ylim=(-0.02, 1.3), yticks=np.linspace(0, 1, 5))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.legend(loc="upper center", ncols=math.ceil(len(axes.lines) / 2), fontsize="small")

    return Plot("Each player's policy in the first state", draw)


def _on_the_simplex(paths: Paths) -> Plot:
    def draw(axes: "Axes") -> None:
        axes.fill(*CORNERS.T, facecolor="none", edgecolor="grey")
        for player, (_, path) in paths.items():
            points = path @ CORNERS
            axes.plot(*points.T, color=f"C{player}", linewidth=0.9, label=f"player {player}")
            axes.plot(*points[0], "o", color=f"C{player}", markerfacecolor="white")
            axes.plot(*points[-1], "o", color=f"C{player}", markeredgecolor="black", zorder=3)
        for index, (x, y) in enumerate(CORNERS):
            label = " / ".join(dict.fromkeys(names[index] for names, _ in paths.values()))
            axes.text(x, y + (0.05 if y else -0.06), label, ha="center", va="center")
        axes.set(aspect="equal")
        axes.set_axis_off()
        axes.legend(loc="upper right")

    return Plot("The policies on the simplex, from the hollow dots to the filled ones", draw)
