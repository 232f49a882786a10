"""What a learner or an evaluator can put in the report, through `run.show`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from textwrap import indent
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Frame = str | NDArray[np.uint8]  # text, an `Svg`, or RGB pixels of shape [rows, columns, 3]


@dataclass(frozen=True)
class Plot:
    title: str
    draw: Callable[["Axes"], None]  # called when the report is written


@dataclass(frozen=True)
class Replay:
    title: str
    frames: Sequence[Frame]
    captions: Sequence[str]
    moves: Sequence[str] = ()  # for a move list: the name of the move that led to each frame but the first
    curves: Mapping[str, Sequence[float | None]] = field(default_factory=dict)  # for a graph, by frame


@dataclass(frozen=True)
class Replays:
    """Several in one viewer, where the reader chooses among them by their titles."""

    title: str
    replays: Sequence[Replay]


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __str__(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        padded = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        return "\n  ".join([self.title, *padded])

    def _repr_html_(self) -> str:
        def row(cells: Sequence[str], tag: str) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

        head, body = row(self.header, "th"), "".join(row(cells, "td") for cells in self.rows)
        return f"<p><b>{escape(self.title)}</b></p><table><thead>{head}</thead><tbody>{body}</tbody></table>"


@dataclass(frozen=True)
class Text:
    """Shown in the terminal as well as in the report."""

    title: str
    text: str

    def __str__(self) -> str:
        return f"{self.title}\n{indent(self.text, '  ')}"

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(self.title)}</b></p><pre>{escape(self.text)}</pre>"


Exhibit = Plot | Replay | Replays | Table | Text
