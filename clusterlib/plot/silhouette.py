"""Rousseeuw's silhouette plot."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clusterlib.analysis.silhouette import cluster_codes
from clusterlib.plot.style import INK, MUTED, colour, figure, plain

_MOST_BARS = 400  # per cluster: more would be thinner than a pixel
_LEAST_NAMED = 0.03  # the names of smaller clusters would overlap


def silhouette(
    widths: Any, labels: Any, *, ax: Axes | None = None, title: str | None = None
) -> Figure:
    """Draw a bar for each row, cluster by cluster, widest first.

    Parameters
    ----------
    widths : array-like of shape (n_rows,)
        The result of `cl.silhouette`.
    labels : array-like of shape (n_rows,)
        The labels that it was given.
    ax : Axes, optional
        Where to draw. By default, a new figure.
    title : str, optional
        Shown above the plot.

    Returns
    -------
    Figure
    """
    if np.ndim(widths) != 1:
        raise ValueError("The first argument must be the widths from cl.silhouette(X, labels).")
    widths = np.asarray(widths, dtype=float)
    codes, names = cluster_codes(labels, len(widths))
    ax = ax or figure(size=(6.0, 3.6))[1]

    gap = min(0.03, 0.25 / len(names)) * len(widths)
    top, ticks = 0.0, {}
    for code, name in enumerate(names):
        bars = np.sort(widths[codes == code])[::-1]
        shown = np.linspace(0, len(bars) - 1, min(len(bars), _MOST_BARS)).round().astype(int)
        edges = np.linspace(top, top + len(bars), len(shown) + 1)
        look = int(name) if names.dtype.kind in "iu" else code
        ax.stairs(bars[shown], edges, orientation="horizontal", fill=True, color=colour(look))
        if len(bars) + gap >= _LEAST_NAMED * len(widths):
            ticks[edges.mean()] = f"{plain(name, 18)} ({len(bars):,})"
        top += len(bars) + gap

    ax.axvline(0, color=MUTED, linewidth=0.8)
    mean = widths.mean()
    ax.plot([mean, mean], [0, top], color=INK, linestyle="--", linewidth=1.2)
    side = "right" if mean > 0.8 else "center"
    ax.text(mean, -0.01 * top, f"mean {mean:z.2f}", ha=side, va="bottom", fontsize=9)
    ax.set_yticks(list(ticks), list(ticks.values()))
    ax.set(xlim=(min(widths.min() - 0.02, -0.1), 1), ylim=(top, -0.1 * top))
    ax.set(xlabel="silhouette width", ylabel="cluster (rows)")
    if title:
        ax.set_title(plain(title), fontsize=11)
    assert isinstance(ax.figure, Figure)
    return ax.figure
