"""The house style: colours and marker shapes, figures, and users' text."""

from __future__ import annotations

from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cbook import normalize_kwargs
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

# Okabe and Ito's colours for colour-blind readers, then four of Paul Tol's.
COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#332288", "#999933", "#882255", "#44AA99"),
)
# Ten colours and seven shapes share no factor, so the first 70 clusters all look different.
MARKERS = ("o", "s", "^", "D", "v", "P", "<")
N_LOOKS = len(COLOURS) * len(MARKERS)

INK = "#222222"
MUTED = "#767676"
FAINT = "#C8C8C8"
GOOD = "#0072B2"
BAD = "#D55E00"


def colour(cluster: int) -> str:
    """Return a cluster's colour. A negative label means "in no cluster", and is grey."""
    return FAINT if cluster < 0 else COLOURS[cluster % len(COLOURS)]


def marker(cluster: int) -> str:
    """Return a cluster's marker shape."""
    return "o" if cluster < 0 else MARKERS[cluster % len(MARKERS)]


def symbol(cluster: int) -> str:
    """Return a cluster's marker shape as a character, for use in words."""
    return "●■▲◆▼✚◀"[MARKERS.index(marker(cluster))]


def plain(text: object, width: int | None = None) -> str:
    """Return a user's text so that matplotlib shows it as typed, cut to ``width`` characters."""
    shown = str(text)
    if width is not None and len(shown) > width:
        shown = shown[: width - 1] + "…"
    # A legend hides labels that start with an underscore, unless something invisible comes first.
    return ("\u200b" if shown.startswith("_") else "") + shown.replace("$", r"\$")


class NotebookFigure(Figure):
    """A figure that shows itself as a cell's last value. pyplot never hears of it."""

    def _repr_png_(self) -> bytes:
        picture = BytesIO()
        self.savefig(picture, format="png", metadata={"Software": None})
        return picture.getvalue()


def tidy(ax: Axes) -> Axes:
    """Give axes the house look."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(color=MUTED, labelcolor=INK, labelsize=9)
    ax.set_prop_cycle(color=COLOURS)
    return ax


def figure(
    rows: int = 1, columns: int = 1, *, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, Any]:
    """Return a new figure and its axes, as ``plt.subplots`` does, in the house style.

    Parameters
    ----------
    rows, columns : int
        The grid of panels.
    size : (float, float), optional
        Width and height in inches, at 100 pixels each. The default fits a notebook.
    **options
        Passed to ``Figure.subplots``, such as ``sharex`` or ``width_ratios``.
    """
    size = size or (min(2.4 + 3.6 * columns, 9.0), 0.8 + 2.8 * rows)
    fig = NotebookFigure(figsize=size, dpi=100, layout="constrained", facecolor="white")
    FigureCanvasAgg(fig)
    axes = fig.subplots(rows, columns, **options)
    for ax in fig.axes:
        tidy(ax)
    return fig, axes


def point_size(count: int) -> float:
    """Return a marker size that suits this many points."""
    return float(np.clip(24 / max(count, 1) ** 0.3, 2.0, 7.0))


def draw_points(
    ax: Axes, xy: np.ndarray, labels: np.ndarray, *, size: float | None = None, **options: Any
) -> None:
    """Draw points in their clusters' colours and shapes, several times faster than ``scatter``."""
    looks = np.where(np.asarray(labels) < 0, -1, np.asarray(labels) % N_LOOKS)
    dots = {"linestyle": "", "markersize": size or point_size(len(xy)), "markeredgewidth": 0}
    for look in np.unique(looks):
        shape = {"marker": marker(look), "color": colour(look)}
        draw_line(
            ax, *xy[looks == look].T, **{**dots, **shape, **normalize_kwargs(options, Line2D)}
        )


def draw_line(ax: Axes, x: Any, y: Any, **options: Any) -> None:
    """Draw as ``ax.plot`` does, in half the time if the limits are fixed, as in a scene."""
    if ax.get_autoscalex_on() or ax.get_autoscaley_on():
        ax.plot(x, y, **options)
    else:
        ax.add_artist(Line2D(np.atleast_1d(x), np.atleast_1d(y), **options))
