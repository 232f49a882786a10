"""The report's section with each problem's tree of answers. All text in it is escaped."""

from collections import defaultdict
from html import escape
from importlib.resources import files
from pathlib import Path
from textwrap import shorten

from ..evaluators import Log
from .attempts import Candidate
from .records import PROBLEMS, Solved

MOST_CHARACTERS = 30_000_000  # browsers struggle with more
OPEN_TREES = 3
LEGEND = (
    "Each answer hangs from the one that it rewrites, and is numbered in the order of writing. "
    "Open one for its text. The key marked them after the search."
)


def trees_html(folder: Path) -> str:
    pieces, size = [], 0
    for solved in Log(folder / PROBLEMS, Solved):
        if size > MOST_CHARACTERS:
            pieces.append(f"<p>The rest are in {PROBLEMS}.</p>")
            break
        pieces.append(_problem_html(solved))
        size += len(pieces[-1])
    style = (files(__package__) / "trees.css").read_text("utf-8")
    return f'<style>{style}</style><h2>Answers</h2><p>{LEGEND}</p><div class="trees">{"".join(pieces)}</div>'


def _problem_html(solved: Solved) -> str:
    name, attempt = next(iter(solved.attempts.items()))
    marks = solved.right.get(name, [None] * len(attempt.candidates))
    chosen = attempt.choices[-1][1]
    children: dict[int | None, list[int]] = defaultdict(list)
    for number, candidate in enumerate(attempt.candidates):
        children[candidate.parent].append(number)

    # A chain of rewrites can be deeper than Python's recursion.
    pieces: list[str] = []
    todo: list[int | str] = [*reversed(children[None])]
    while todo:
        if isinstance(item := todo.pop(), str):
            pieces.append(item)
        else:
            pieces.append(
                f"<li>{_answer_html(attempt.candidates[item], item, marks[item], item == chosen)}<ul>"
            )
            todo += ["</ul></li>", *reversed(children[item])]

    gist = shorten(solved.question, 120)
    question = "" if gist == solved.question else f"<pre>{escape(solved.question)}</pre>"
    key = "" if solved.key is None else f"<p>Key: {escape(solved.key)}</p>"
    return (
        f"<details{' open' * (solved.number < OPEN_TREES)}><summary>{solved.number + 1}. "
        f"{_final_html(attempt.chosen, marks[chosen])} {escape(gist)}</summary>"
        f"{question}{key}<ul>{''.join(pieces)}</ul></details>"
    )


def _answer_html(candidate: Candidate, number: int, is_right: bool | None, is_chosen: bool) -> str:
    facts = ["cut off"] * candidate.is_cut_off
    if candidate.grades:
        grades = ", ".join(f"{grade:g}" for grade in candidate.grades)
        facts.insert(0, f"Q {candidate.quality:.0f} from {grades}")
    critique = f"<h3>Critique</h3><pre>{escape(candidate.critique)}</pre>" if candidate.critique else ""
    return (
        f"<details><summary>{number + 1} {_final_html(candidate, is_right)} <small>{'; '.join(facts)}</small>"
        f"{' <strong>chosen</strong>' * is_chosen}</summary>"
        f"{critique}<h3>Answer</h3><pre>{escape(candidate.text)}</pre></details>"
    )


def _final_html(candidate: Candidate, is_right: bool | None) -> str:
    if candidate.final is None:
        return "<b>no answer</b>"
    kind = {True: "right", False: "wrong", None: ""}[is_right]
    return f'<b class="{kind}">{escape(candidate.final)}</b>'
