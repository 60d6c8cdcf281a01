"""A step as one picture, with its caption and pseudocode, for where no widget can run."""

from __future__ import annotations

import textwrap
from functools import cache
from pathlib import Path

from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from clusterlib.plot.style import FAINT, INK, MUTED
from clusterlib.scenes.base import Scene

_CODE_LEFT = 470
_MARKED = "#FFE9A8"


@cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", f"DejaVu{name}.ttf"), size)


def still(scene: Scene, index: int, title: str = "") -> Image.Image:
    """Return a frame above its place in the trace, its caption and its pseudocode."""
    frame = scene.frame(index)
    top = frame.height + 14
    picture = Image.new("RGB", (frame.width, top + 122), "white")
    picture.paste(frame)
    pen = ImageDraw.Draw(picture)

    reached = 10 + (frame.width - 20) * index / max(len(scene.trace) - 1, 1)
    pen.line((10, top - 10, frame.width - 10, top - 10), FAINT, 3)
    pen.line((10, top - 10, reached, top - 10), MUTED, 3)
    pen.ellipse((reached - 5, top - 15, reached + 5, top - 5), INK)

    place = f"Step {index} of {len(scene.trace) - 1}    {title}"[:58]
    pen.text((10, top), place, MUTED, _font("Sans-Bold", 12))
    caption = textwrap.fill(scene.caption(index), 62, max_lines=6, placeholder=" …")
    pen.multiline_text((10, top + 19), caption, INK, _font("Sans", 13), spacing=4)

    current = scene.line(index)
    for number, (text, _) in enumerate(scene.pseudocode):
        y = top + 17 * number
        if number == current:
            pen.rectangle((_CODE_LEFT - 4, y - 1, frame.width - 2, y + 15), _MARKED)
        pen.text((_CODE_LEFT, y), text, INK, _font("SansMono", 11))
    return picture
