"""Finds the examples that README.md and docs/*.md show."""

import re
from typing import NamedTuple

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(
    r"(?:\]\((?P<file>[^)]+)\):\n\n)?^```(?P<language>\w*)\n(?P<text>.*?)^```"
    r"|^    (?P<indented>python -m [^\n]+)",
    re.DOTALL | re.MULTILINE,
)
SHELLS = ("sh", "bash", "shell")


class Example(NamedTuple):
    kind: str  # command, excerpt, or the language of its block
    text: str
    shown: str = ""  # what a command prints, or the file that an excerpt is from


def examples(page):
    for block in BLOCK.finditer(page.read_text("utf-8")):
        text = block["text"]
        if block["indented"]:
            yield Example("command", block["indented"])
        elif block["file"] and not block["file"].partition("#")[0].endswith(".md"):
            yield Example("excerpt", text, block["file"])
        elif block["language"] in SHELLS:
            lines = map(str.strip, text.replace("\\\n", " ").splitlines())
            yield from (Example("command", line) for line in lines if line and not line.startswith("#"))
        elif block["language"] == "console":
            for turn in re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
                yield Example("command", *turn.split("\n", 1))
        else:
            yield Example(block["language"], text)


def links(page):
    """The file and the heading of each link within the project."""
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        file, _, anchor = target.partition("#")
        yield (page.parent / file).resolve() if file else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
