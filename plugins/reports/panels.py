"""Several charts as the panels of one figure, as wide as a paper's page and with one legend."""

import math
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase
from textwrap import fill
from typing import TYPE_CHECKING, Any

from framework import Plot

from .charts import Chart, add_legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PANELS = 15
WIDTH, PANEL_HEIGHT, TITLE_HEIGHT = 6.75, 1.7, 0.25  # inches
TITLE_CHARACTERS = 14  # in an inch


def panels(title: str, charts: Sequence[Chart]) -> Plot:
    names = dict.fromkeys(name for chart in charts for name in chart.series)
    looks = {name: look for look, name in enumerate(names)}
    has_room = len(charts) not in (2, 4) and not any(chart.is_wide for chart in charts)
    columns = 3 if has_room else 2
    rows, width = math.ceil(len(charts) / columns), WIDTH / columns

    def draw(whole: "Axes") -> None:
        figure: Any = whole.figure
        whole.remove()
        for index, chart in enumerate(charts):
            axes = figure.add_subplot(rows, columns, index + 1)
            replace(chart, looks=looks).draw_panel(axes, width)
            heading = f"({ascii_lowercase[index]}) {chart.shown(chart.place)}"
            axes.set_title(fill(heading, int(TITLE_CHARACTERS * width)), loc="left", fontsize="medium")
        height = max(chart.height(width) or PANEL_HEIGHT for chart in charts)
        figure.set_size_inches(WIDTH, rows * (height + TITLE_HEIGHT) + TITLE_HEIGHT)
        add_legend(figure, charts[0].shown)

    return Plot(title, draw)
