"""Replays as a viewer: markup and data, which replay.js brings to life."""

import json
import math
import zlib
from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from typing import Any

from framework import Frame, Replay, Svg

VIEWER = """<div class="viewer" tabindex="0" role="group" aria-label="Replay, with the arrow keys">
<div class="stage"><img alt="" hidden><pre hidden></pre></div>
<div class="side">
<div class="choices" hidden></div>
<div class="controls">
<button data-step="-1" aria-label="Back">&larr;</button>
<button data-step="1" aria-label="Forward">&rarr;</button>
<input type="range" aria-label="Frame" value="0"><button class="play">Play</button>
</div>
<p class="caption"></p>
<div class="graph" hidden>
<ul class="legend"></ul>
<div class="plot"><div class="scale"></div><svg viewBox="0 0 1 1" preserveAspectRatio="none"></svg></div>
</div>
<div class="moves" hidden></div>
</div>
<script type="application/json">{}</script>
</div>"""


def viewer_html(replays: Sequence[Replay]) -> str:
    data = {"replays": [*map(_described, replays)], "frames": _packed(replays)}
    text = json.dumps(data, separators=(",", ":"), ensure_ascii=False)
    return VIEWER.format(text.replace("<", r"\u003c"))  # so that no text can end the element


def _described(replay: Replay) -> dict[str, Any]:
    def number(value: float | None) -> float | None:
        return float(value) if value is not None and math.isfinite(value) else None

    return {
        "title": replay.title,
        "captions": [caption for _, caption in zip(replay.frames, replay.captions, strict=True)],
        "moves": [*replay.moves],
        "curves": [(name, [*map(number, values)]) for name, values in replay.curves.items()],
    }


def _packed(replays: Sequence[Replay]) -> str:
    """Frames share most of their lines. So each line is stored once, and a frame is their numbers."""
    lines: dict[str, int] = {}
    frames = [
        [
            (kind, [lines.setdefault(line, len(lines)) for line in text.split("\n")])
            for kind, text in map(_kind_and_text, replay.frames)
        ]
        for replay in replays
    ]
    return b64encode(zlib.compress(json.dumps([[*lines], frames]).encode())).decode()


def _kind_and_text(frame: Frame) -> tuple[str, str]:
    if isinstance(frame, str):
        return "svg" if isinstance(frame, Svg) else "text", frame
    from PIL import Image

    image = BytesIO()
    Image.fromarray(frame).convert("P", palette=Image.Palette.ADAPTIVE).save(image, "png")
    return "png", b64encode(image.getvalue()).decode()
