"""A figure whose background is drawn once, and whose frames are painted over it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from cycler import cycler
from matplotlib import rcParams, rcParamsDefault
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from clusterlib.plot.style import INK, tidy

# In pixels. With its controls and caption, a stepper then fits a 1366 x 768 screen.
WIDTH, HEIGHT = 880, 350
MARGINS = (58, 12, 24, 42)  # left, right, top and bottom of each panel

_FOLLOWS_USER = ("backend", "interactive", "font.family", "font.sans-serif", "savefig", "webagg")
_LOOK: Any = {
    **{key: rcParamsDefault[key] for key in rcParamsDefault if not key.startswith(_FOLLOWS_USER)},
    "font.size": 9,
    "text.color": INK,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.labelpad": 2,
    "legend.fontsize": 8.5,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.0,
    "legend.labelspacing": 0.25,
    "legend.borderaxespad": 0.2,
    "legend.edgecolor": "none",
}


class Canvas:
    """The figure behind a scene."""

    def __init__(self, lay_out: Callable[[Canvas], None]) -> None:
        self.live: list[Axes] = []
        with _house_look():
            self.figure = Figure(figsize=(WIDTH / 100, HEIGHT / 100), dpi=100)
            self._agg = FigureCanvasAgg(self.figure)
            lay_out(self)
            for ax in self.figure.axes:
                # Reading the limits settles them, so that no frame can move the axes.
                ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim(), animated=ax in self.live)
                ax.set_prop_cycle(cycler(color=[INK]))
            # Legends go on top of each frame, so that points never cover them.
            legends = (ax.get_legend() for ax in self.figure.axes if ax not in self.live)
            self._legends = [self._sticker(legend) for legend in legends if legend is not None]
        self._fixed = set(self._artists())
        self._background: Any = None

    def panel(self, box: Sequence[float], margins: Sequence[float] = MARGINS) -> Axes:
        """Add axes inside ``box``: left, top, width and height, as shares of the picture."""
        left, right, top, bottom = margins
        x, y, width, height = box
        width, height = width - (left + right) / WIDTH, height - (top + bottom) / HEIGHT
        ax = self.figure.add_axes((x + left / WIDTH, 1 - y - top / HEIGHT - height, width, height))
        ax.locator_params(nbins=6, steps=[1, 2, 5, 10])  # no 2.5, whose labels are wider
        return tidy(ax)

    def paint(self, draw: Callable[[], None]) -> Image.Image:
        """Return the background with whatever ``draw`` adds, and take those additions away."""
        with _house_look():
            if self._background is None:
                self._agg.draw()
                self._background = self._agg.copy_from_bbox(self.figure.bbox)
            self._agg.restore_region(self._background)
            try:
                draw()
                added = [a for a in self._added() if a.axes not in self.live]
                for artist in [*self.live, *sorted(added, key=Artist.get_zorder)]:
                    self.figure.draw_artist(artist)
            finally:
                for artist in self._added():
                    artist.remove()
                for ax in self.figure.axes:
                    ax.containers.clear()
        picture = self._pixels().convert("RGB")
        for sticker, box in self._legends:
            picture.paste(sticker, box, mask=sticker)
        return picture

    def locate(self, x: float, y: float) -> tuple[Axes, float, float] | None:
        """Return the panel under a pixel, counted from the top left, and the place in its units."""
        for ax in reversed(self.figure.axes):
            if ax.bbox.contains(x, HEIGHT - y):
                across, up = ax.transData.inverted().transform((x, HEIGHT - y))
                return ax, across, up
        return None

    def _pixels(self) -> Image.Image:
        return Image.frombuffer(
            "RGBA", (WIDTH, HEIGHT), self._agg.buffer_rgba(), "raw", "RGBA", 0, 1
        )

    def _sticker(self, artist: Artist) -> tuple[Image.Image, Any]:
        """Take an artist out of the background, as pixels and their place: text is slow to draw."""
        artist.set_animated(True)
        self._agg.get_renderer().clear()
        self.figure.draw_artist(artist)
        box = self._pixels().getbbox() or (0, 0, 1, 1)
        return self._pixels().crop(box), box

    def _artists(self) -> list[Artist]:
        within = [artist for ax in self.figure.axes for artist in ax.get_children()]
        return within + list(self.figure.texts)

    def _added(self) -> list[Artist]:
        return [artist for artist in self._artists() if artist not in self._fixed]


@contextmanager
def _house_look() -> Iterator[None]:
    """Set aside the user's own matplotlib style, which the fixed layout could not follow."""
    # rc_context would copy every setting, which is a tenth of a frame's time.
    theirs = {key: rcParams[key] for key in _LOOK if rcParams[key] != _LOOK[key]}
    rcParams.update({key: _LOOK[key] for key in theirs})
    try:
        yield
    finally:
        rcParams.update(theirs)
