"""The records side by side, each a column of the heat map."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_rgb
from PIL import Image

from clusterlib.plot.style import INK, colour
from clusterlib.scenes.projection import Projection


class Strip(Projection):
    """Stands in for the plane of numeric scenes, so that clicks select records and place starts."""

    def __init__(self, rows: np.ndarray) -> None:
        self.ax = None
        self.rows = rows
        self.xy = np.column_stack([np.arange(len(rows)), np.zeros(len(rows))])

    def nearest(self, x: float, y: float) -> int:
        """Return the record in the column at `x`."""
        return int(self.rows[np.clip(round(x), 0, len(self.rows) - 1)])

    def mark(self, row: int | None, placed: Sequence[tuple[float, float]]) -> None:
        """Frame the selected record, and cross the starts that have been placed so far."""
        half = max(0.5, 2 * len(self.rows) / self.ax.bbox.width)
        for x in np.flatnonzero(self.rows == row):
            self.ax.axvspan(x - half, x + half, fill=False, edgecolor=INK, zorder=9, clip_on=False)
        super().mark(None, placed)


def shade(cluster: int, strength: np.ndarray, ground: Any = 1.0) -> np.ndarray:
    """Return colours that run from the grey level `ground` at strength 0 to the cluster's at 1."""
    return ground + strength[..., None] * (np.array(to_rgb(colour(cluster))) - ground)


class Cells(Artist):
    """Fills a panel with a colour per line and record. ``imshow`` takes five times as long."""

    def __init__(self, colours: np.ndarray) -> None:
        super().__init__()
        self._colours = np.round(255 * colours).astype(np.uint8)

    def draw(self, renderer: Any) -> None:
        ax: Any = self.axes
        n_lines, n_records, _ = self._colours.shape
        corners = ax.transData.transform([(-0.5, n_lines - 0.5), (n_records - 0.5, -0.5)]).round()
        width, height = (corners[1] - corners[0]).astype(int)
        picture = Image.fromarray(self._colours[::-1]).convert("RGBA")
        pixels = np.array(picture.resize((width, height), Image.Resampling.NEAREST))
        renderer.draw_image(renderer.new_gc(), *corners[0], pixels)
