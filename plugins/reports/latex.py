"""A table as a LaTeX tabular, in the style of the package booktabs."""

import re
from collections.abc import Mapping, Sequence

from framework import Estimate

from .findings import Findings, Footnotes

ESCAPES = str.maketrans(
    {own: f"\\{own}" for own in "&%$#_{}"}
    | {own: f"{{{own}}}" for own in "[*"}  # at a row's start, they would belong to the line break before it
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def tabular(findings: Findings, labels: Mapping[str, str]) -> str:
    """`labels` are shown in place of the keys and names that they are given for."""

    def name(text: str) -> str:
        return _escaped(labels.get(text, text))

    def line(cells: Sequence[str]) -> str:
        return " & ".join(cells) + r" \\"

    footnotes = Footnotes()
    table = footnotes.table(findings)
    kinds = [_number if isinstance(cell, Estimate) else name for cell in findings.rows[0]]
    lines = [
        f"% {_escaped(table.title)}. It needs \\usepackage{{booktabs}}.",
        rf"\begin{{tabular}}{{{'l' * len(kinds)}}}",
        r"\toprule",
        line([*map(name, table.header)]),
        r"\midrule",
        *(line([write(cell) for write, cell in zip(kinds, row, strict=True)]) for row in table.rows),
        r"\bottomrule",
        *(
            line([rf"\multicolumn{{{len(kinds)}}}{{l}}{{\footnotesize {_escaped(note)}}}"])
            for note in footnotes.notes()
        ),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    return re.sub(r"-(?=-)", "-{}", " ".join(text.split()).translate(ESCAPES))  # two hyphens would be a dash


def _number(text: str) -> str:
    """With a true minus sign."""
    return "--" if text == "-" else text.replace("-", "$-$").replace("inf", r"$\infty$").replace("$$", "")
