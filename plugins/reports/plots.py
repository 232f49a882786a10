"""Plots as embedded SVG. matplotlib is imported only when there is one to draw."""

from base64 import b64encode
from html import escape
from io import BytesIO
from typing import TYPE_CHECKING

from framework import Plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.limits": (-3, 6),  # longer numbers would push the axis label out
    "axes.grid": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "text.parse_math": False,  # a $ in a user's label is a dollar sign
}


def plot_html(plot: Plot) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    image = BytesIO()
    with rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(5.6, 3.8))
        figure.subplots_adjust(
            left=0.14, right=0.96, bottom=0.14, top=0.94
        )  # a layout engine would draw twice
        plot.draw(figure.add_subplot())
        figure.savefig(image, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    encoded = b64encode(image.getvalue()).decode()
    return f'<img alt="{escape(plot.title)}" src="data:image/svg+xml;base64,{encoded}">'


def curves(history: list[dict[str, float]]) -> list[Plot]:
    """A learning curve for each logged metric, with its interval as a band."""
    names = dict.fromkeys(name for row in history for name in row if name != "step")
    bounds = {f"{name}_{end}" for name in names for end in ("low", "high")}
    return [_curve(name, [row for row in history if name in row]) for name in names if name not in bounds]


def _curve(name: str, rows: list[dict[str, float]]) -> Plot:
    def draw(axes: "Axes") -> None:
        from matplotlib.ticker import EngFormatter

        steps = [row["step"] for row in rows]
        axes.plot(steps, [row[name] for row in rows], marker="." if len(rows) < 30 else None)
        low, high = ([row.get(f"{name}_{end}", row[name]) for row in rows] for end in ("low", "high"))
        axes.fill_between(steps, low, high, alpha=0.2, linewidth=0)
        axes.set(xlabel="step", ylabel=name)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))

    return Plot(f"Learning curve: {name}", draw)
