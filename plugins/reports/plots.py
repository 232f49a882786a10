"""Draws plots: into the page as SVG, and as figures for a paper. matplotlib is imported only then."""

from base64 import b64encode
from html import escape
from io import BytesIO
from typing import Any

from framework import Plot

# Okabe and Ito's colours, which stay apart under colour blindness, with grey for their faint yellow.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#888888"]
STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.limits": (-3, 6),  # longer numbers would push the axis label out
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "axes.grid": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # TrueType: publishers refuse the default, Type 3
    "svg.hashsalt": "",  # the same plot gives the same file
    "svg.fonttype": "none",
    "text.parse_math": False,  # a $ in a user's label is a dollar sign
}
PAGE = {  # fixed margins, since a layout engine draws twice
    "figure.figsize": (5.6, 3.8),
    "figure.subplot.left": 0.14,
    "figure.subplot.right": 0.96,
    "figure.subplot.bottom": 0.14,
    "figure.subplot.top": 0.94,
}
PAPER = {  # one column of two
    "figure.figsize": (3.25, 2.4),
    "figure.constrained_layout.use": True,
    "font.size": 8,
    "lines.linewidth": 1.2,
}
NO_METADATA = {"svg": ("Creator", "Date", "Format", "Type"), "pdf": ("Creator", "CreationDate")}


def drawn(plot: Plot, medium: dict[str, Any], suffix: str) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    image = BytesIO()
    with rc_context(STYLE | medium):  # type: ignore[arg-type]
        figure = Figure()
        plot.draw(figure.add_subplot())
        figure.savefig(image, format=suffix, metadata=dict.fromkeys(NO_METADATA[suffix]))
    return image.getvalue()


def plot_html(plot: Plot) -> str:
    encoded = b64encode(drawn(plot, PAGE, "svg")).decode()
    return f'<img alt="{escape(plot.title)}" src="data:image/svg+xml;base64,{encoded}">'
