"""One self-contained page of cards: it loads nothing, and all text in it is escaped."""

import re
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from typing import NamedTuple

from omegaconf import OmegaConf

from framework import Exhibit, Plot, Replay, Replays, Result, Table, Text
from framework.storage import write_text

from .curves import learning_curves
from .plots import plot_html
from .replays import viewer_html

# What can stand beside a figure, without leaving either card half empty.
MOST_NUMBERS, MOST_ROWS, MOST_CHARACTERS = 18, 12, 70
LONG_NAME = 21  # characters, beyond which a metric takes two places


class Card(NamedTuple):
    html: str
    kind: str = ""  # "figure" shares a row with others, and "games" is a viewer with a board and a side
    may_share: bool = False  # whether it is small enough to stand beside a figure


def write_report(result: Result, sections: Sequence[str]) -> None:
    exhibits = [*result.exhibits, *learning_curves(result)]
    cards = [_results(result), *map(card_of, [*exhibits, *_others(result)]), *map(Card, sections)]
    body = cards_html(cards) + details_html("Config", OmegaConf.to_yaml(result.config))
    write_text(result.folder / "report.html", page_html(result.title, body))


def page_html(title: str, body: str) -> str:
    def source(name: str) -> str:
        return (files(__package__) / name).read_text("utf-8")

    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>{source("report.css")}</style>
<h1>{escape(title)}</h1>
<main>
{body}
</main>
<script>{source("tables.js")}{source("replay.js")}</script>
</html>
"""


def card_of(exhibit: Exhibit) -> Card:
    title = f"<h2>{escape(exhibit.title)}</h2>"
    match exhibit:
        case Plot():
            return Card(title + plot_html(exhibit), "figure")
        case Replay():
            return Card(title + viewer_html([exhibit]), "games" if exhibit.moves else "figure")
        case Replays():
            return Card(title + viewer_html(exhibit.replays), "games")
        case Text():
            return Card(title + _text_html(exhibit.text))
        case Table():
            width = max(len("  ".join(row)) for row in (exhibit.header, *exhibit.rows))
            is_small = width <= MOST_CHARACTERS and len(exhibit.rows) <= MOST_ROWS
            return Card(title + _table_html(exhibit), may_share=is_small)


def cards_html(cards: Sequence[Card]) -> str:
    """The figures stand together, where the first would, in rows that leave no gap."""
    figures = [card for card in cards if card.kind == "figure"]
    rows = [[card] for card in cards if card.kind != "figure"]
    place = cards.index(figures[0]) if figures else 0
    if len(figures) % 2 and cards[0].may_share:
        rows[0].append(figures.pop(0))
    pairs = [figures[start : start + 2] for start in range(0, len(figures), 2)]
    if len(figures) % 2 and len(pairs) > 1:
        pairs[-2:] = [figures[-3:]]
    rows[place:place] = pairs
    return "".join(
        f'<section class="{card.kind} of{len(row)}">{card.html}</section>\n' for row in rows for card in row
    )


def details_html(title: str, text: str) -> str:
    return f"<details><summary>{escape(title)}</summary><pre>{escape(text)}</pre></details>"


def _results(result: Result) -> Card:
    rows = [row for row in result.table().rows if "/" not in row[0]]
    numbers = "".join(
        f'<div class="{"long" * (len(name) > LONG_NAME)}">'
        f"<dt>{escape(name)}</dt><dd>{escape(value)}<small>{escape(interval)}</small></dd></div>"
        for name, value, interval in rows
    )
    timing = ", ".join(
        f"{seconds:.1f} s to {stage}" for stage, seconds in result.seconds.items() if seconds >= 0.05
    )
    title = "Results, with 95% intervals" if any(interval for *_, interval in rows) else "Results"
    html = f'<h2>{title} <small>{escape(timing)}</small></h2><dl class="numbers">{numbers}</dl>'
    return Card(html, may_share=len(rows) <= MOST_NUMBERS)


def _others(result: Result) -> list[Table]:
    """The metrics with names such as teacher/coverage, in a row for each of their owners."""
    rows: dict[str, dict[str, str]] = {}
    for name, value, interval in result.table().rows:
        owner, slash, metric = name.rpartition("/")
        if slash:
            rows.setdefault(owner, {})[metric] = f"{value} {interval}".strip()
    metrics = list(dict.fromkeys(metric for row in rows.values() for metric in row))
    cells = [[owner, *(row.get(metric, "") for metric in metrics)] for owner, row in rows.items()]
    return [Table("Measured beside the agent", ["", *metrics], cells)] if rows else []


def _text_html(text: str) -> str:
    if "   " not in text:  # nothing is lined up, so its lines may wrap
        return f"<pre>{escape(text)}</pre>"
    return f'<pre class="drawing" style="--columns: {max(map(len, text.splitlines()))}">{escape(text)}</pre>'


def _table_html(table: Table) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{_unbroken(escape(cell))}</{tag}>" for cell in cells) + "</tr>"

    rows = row(table.header, "th") + "".join(row(cells, "td") for cells in table.rows)
    return f'<div><table class="fitted">{rows}</table></div>'


def _unbroken(html: str) -> str:
    """Keeps an interval on one line."""
    return re.sub(r"\[\S+, \S+]", r"<span>\g<0></span>", html)
