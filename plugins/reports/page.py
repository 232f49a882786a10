"""One self-contained page: it loads nothing, and all text in it is escaped."""

from collections.abc import Sequence
from html import escape
from importlib.resources import files

from omegaconf import OmegaConf

from framework import Exhibit, Plot, Replay, Result, Table, Text
from framework.storage import write_text

from .charts import Curves, mean_curve
from .plots import plot_html
from .replays import replay_html
from .survey import curves_in
from .unvaried import joined_curves


def write_report(result: Result, sections: Sequence[str]) -> None:
    timing = ", ".join(
        f"{seconds:.1f} s to {stage}" for stage, seconds in result.seconds.items() if seconds >= 0.05
    )
    exhibits = [*result.exhibits] + [
        Curves(f"Learning curve: {name}", name, "step", {"": mean_curve([curve])}).plot()
        for name, curve in joined_curves(curves_in(result.history)).items()
    ]
    body = f"""<main>
<section><h2>Results</h2>{_table_html(result.table())}<p>{escape(timing)}</p></section>
{"".join(map(section_html, exhibits))}
{"".join(f"<section>{section}</section>" for section in sections)}
</main>
{details_html("Config", OmegaConf.to_yaml(result.config))}
<script>{(files(__package__) / "replay.js").read_text("utf-8")}</script>"""
    write_text(result.folder / "report.html", page_html(result.title, body))


def page_html(title: str, body: str) -> str:
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>{(files(__package__) / "report.css").read_text("utf-8")}</style>
<h1>{escape(title)}</h1>
{body}
</html>
"""


def section_html(exhibit: Exhibit) -> str:
    match exhibit:
        case Plot():
            body = plot_html(exhibit)
        case Replay():
            body = replay_html(exhibit)
        case Text():
            body = f"<pre>{escape(exhibit.text)}</pre>"
        case Table():
            body = _table_html(exhibit)
    return f"<section><h2>{escape(exhibit.title)}</h2>{body}</section>\n"


def details_html(title: str, text: str) -> str:
    return f"<details><summary>{escape(title)}</summary><pre>{escape(text)}</pre></details>"


def _table_html(table: Table) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return f"<table>{row(table.header, 'th')}{''.join(row(cells, 'td') for cells in table.rows)}</table>"
