"""Pictures as SVG, and what a notebook shows."""

from html import escape
from textwrap import dedent

from .errors import printable

MONOSPACE = "Menlo,Consolas,'DejaVu Sans Mono',monospace"
FONT_SIZE, LETTER_WIDTH, LINE_HEIGHT, PADDING = 15, 9.1, 19, 12


class Svg(str):
    """The text of a standalone SVG picture. A notebook shows it as the picture."""

    __slots__ = ()

    @classmethod
    def of(cls, elements: list[str], width: float, height: float, label: str, scale: float = 1) -> "Svg":
        """A picture with one of the `elements` on each line. `label` describes it for screen readers.

        It asks for `scale` pixels a unit, and a page may give it any other size.
        """
        width, height = round(width), round(height)
        opening = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width * scale:.0f}" height="{height * scale:.0f}" role="img" '
            f'aria-label="{cls.escaped(label)}">'
        )
        return cls("\n".join([opening, *elements, "</svg>"]))

    @classmethod
    def of_text(cls, text: str, label: str) -> "Svg":
        """The text as a terminal shows it, without its blank margins, on a card of its own."""
        lines = [printable(line.rstrip()) for line in dedent(text.expandtabs()).strip("\n").splitlines()]
        width = 2 * PADDING + round(LETTER_WIDTH * max(map(len, lines), default=0))
        height = 2 * PADDING + LINE_HEIGHT * len(lines)
        elements = [
            f'<rect width="{width}" height="{height}" rx="8" fill="#f3f1ec"/>',
            f'<g font-family="{MONOSPACE}" font-size="{FONT_SIZE}" fill="#26282c">',
            *(
                f'<text x="{PADDING}" y="{PADDING + FONT_SIZE + LINE_HEIGHT * row}" xml:space="preserve">'
                f"{escape(line)}</text>"
                for row, line in enumerate(lines)
            ),
            "</g>",
        ]
        return cls.of(elements, width, height, label)

    @staticmethod
    def escaped(text: str) -> str:
        """Any text, made safe for the inside of an element or of an attribute."""
        return escape(printable(text))

    def _repr_svg_(self) -> str:
        return str(self)


def figure(picture: Svg, caption: str) -> str:
    """The HTML of a picture with a line of text under it."""
    return f"<div>{picture}<p>{escape(caption)}</p></div>"
