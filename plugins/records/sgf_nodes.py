"""The main line of each game in an SGF file, as far as its syntax holds."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from sgfmill.sgf_grammar import tokenise

Node = dict[str, list[bytes]]  # the values of each property

CHARSET = re.compile(rb"\bCA\s*\[([\w-]+)\]")
SPELT_LINE_ENDS = re.compile(rb"(?<=[\]()])(?:\\[rn])+")  # Fox's downloads have a backslash and a letter
BARE_START = re.compile(rb"\(\s*(?=[A-Z]{2}\[)")  # Cyberoro and Sina leave out the first semicolon
ROOT_PROPERTIES = {"SZ", "GM", "FF"}
CLOSE = ")"


class MainLine(NamedTuple):
    nodes: list[Node]
    is_whole: bool  # False if the text is broken, or ends, before the line does


def in_utf8(content: bytes) -> bytes:
    """From the encoding that the file declares. In Shift JIS and GBK, half a character can look like ]."""
    declared = found[1].decode() if (found := CHARSET.search(content)) else "utf-8"
    with suppress(LookupError, UnicodeError):
        return content.decode("utf-16" if content[:2] in (BOM_UTF16_LE, BOM_UTF16_BE) else declared).encode()
    return content


def main_lines(text: bytes) -> Iterator[MainLine]:
    """A tree's first variations come first, so its main line is all that precedes its first `)`."""
    text = BARE_START.sub(b"(;", SPELT_LINE_ENDS.sub(b"", text))
    start, is_lost = 0, False
    while (found := tokenise(text, start))[0]:
        tokens, start = found
        is_unclosed = tokens.count(("D", b"(")) > tokens.count(("D", b")"))
        for nodes in _games(_nodes(tokens)):
            if is_lost and not ROOT_PROPERTIES & nodes[0].keys():
                continue  # a variation of the broken game
            end = next((index for index, node in enumerate(nodes) if CLOSE in node), None)
            yield MainLine(nodes[:end], is_whole=end is not None)
            is_lost = is_unclosed


def _nodes(tokens: list[tuple[str, bytes]]) -> list[Node]:
    """Each `)` becomes a node that holds only CLOSE."""
    nodes: list[Node] = []
    values: list[bytes] = []
    for kind, token in tokens:
        if kind == "V":
            values.append(token)
        elif kind == "I":
            values = nodes[-1].setdefault(token.decode(), [])
        elif token != b"(":
            nodes.append({} if token == b";" else {CLOSE: []})
            values = []
    return nodes


def _games(nodes: list[Node]) -> Iterator[list[Node]]:
    """A game that lacks its `)` holds the games after it, which each give their size."""
    first, has_moves = 0, False
    for index, node in enumerate(nodes):
        if has_moves and "SZ" in node:
            yield nodes[first:index]
            first, has_moves = index, False
        has_moves |= "B" in node or "W" in node
    yield nodes[first:]
