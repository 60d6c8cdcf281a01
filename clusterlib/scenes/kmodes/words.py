"""Many short texts drawn in one go, as outlines. One `Text` each would be ten times slower."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import IdentityTransform

from clusterlib.plot.style import INK

HEIGHT = 11.2  # pixels: 8 points
SQUEEZE = 0.85  # a word may be narrowed this far before it is cut


def write(ax: Axes, words: Sequence[str], places: Any, width: float, *, align: float = 0.0) -> None:
    """Write each word at its place, cut to `width` pixels; ``align=1`` ends it there."""
    outlines = [_outline(word, max(int(width), 1), align) for word in words]
    pixels = np.round(ax.transData.transform(np.reshape(places, (-1, 2))))
    collection = PathCollection(
        outlines,
        offsets=pixels,
        offset_transform=IdentityTransform(),
        transform=IdentityTransform(),
        facecolor=INK,
        linewidth=0,
        clip_on=False,
        snap=False,
        zorder=4,
    )
    ax.add_collection(collection, autolim=False)


@lru_cache(maxsize=4096)
def _outline(word: str, width: int, align: float) -> Path:
    word = shown = " ".join(word.split()) or " "
    kept = len(word)
    while kept > 1 and SQUEEZE * sum(_letter(letter)[1] for letter in shown) > width:
        kept -= 1
        tail = kept // 2 if kept >= 8 else 0  # long names often differ only at the end
        shown = f"{word[: kept - tail]}…{word[len(word) - tail :]}"
    paths, advances = zip(*map(_letter, shown), strict=True)
    ends = np.cumsum(advances)
    lefts = ends - advances - align * ends[-1]
    vertices = np.vstack([p.vertices + (left, -4) for p, left in zip(paths, lefts, strict=True)])
    narrowing = (width / max(ends[-1], width), 1)
    return Path(vertices * narrowing, np.concatenate([path.codes for path in paths]))


@lru_cache(maxsize=4096)
def _letter(letter: str) -> tuple[Path, float]:
    """Return a letter's outline and its width."""
    font, scale = FontProperties(size=HEIGHT), HEIGHT / text_to_path.FONT_SCALE

    def span(text: str) -> float:
        return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]

    vertices, codes = text_to_path.get_text_path(font, letter, ismath=False)
    path = Path(np.reshape(vertices, (-1, 2)) * scale, np.array(codes, np.uint8))
    return path, span(f"|{letter}|") - span("||")
