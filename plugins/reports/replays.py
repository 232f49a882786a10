"""A replay as markup for replay.js to animate."""

from base64 import b64encode
from html import escape
from io import BytesIO

from framework import Frame, Replay


def replay_html(replay: Replay) -> str:
    figures = "".join(
        f"<figure hidden>{_frame_html(frame)}<figcaption>{escape(caption)}</figcaption></figure>"
        for frame, caption in zip(replay.frames, replay.captions, strict=True)
    )
    slider = f'<input type="range" aria-label="frame" value="0" max="{len(replay.frames) - 1}">'
    return f'<div class="replay">{figures}<p><button>Pause</button>{slider}</p></div>'


def _frame_html(frame: Frame) -> str:
    if isinstance(frame, str):
        return f"<pre>{escape(frame)}</pre>"
    from PIL import Image

    image = BytesIO()
    Image.fromarray(frame).convert("P", palette=Image.Palette.ADAPTIVE).save(image, "png")
    return f'<img alt="" src="data:image/png;base64,{b64encode(image.getvalue()).decode()}">'
