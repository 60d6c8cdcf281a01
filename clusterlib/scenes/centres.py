"""Marks for a set of centres: their numbers, their borders and their moves."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import IdentityTransform

from clusterlib.plot.style import INK, MUTED

MOST_MARKED = 50  # more centres than this leave no room for numbers or borders


def joined(*stops: np.ndarray) -> np.ndarray:
    """Return x and y of one broken line that runs through row i of each array, for every i."""
    gaps = np.full(np.shape(stops[0]), np.nan)
    return np.stack([*stops, gaps], axis=1).reshape(-1, 2).T


def borders(centres: np.ndarray, reach: float) -> np.ndarray:
    """Return x and y of the lines on which two centres tie for nearest, each up to `reach` long."""
    first, second = np.triu_indices(len(centres), 1)
    middle, across = (centres[first] + centres[second]) / 2, centres[second] - centres[first]
    with np.errstate(divide="ignore", invalid="ignore"):
        along = across[:, ::-1] * (1, -1) / np.hypot(*across.T)[:, None]
        # The place middle + t·along is nearer to the pair than to a third centre if t·slope < room.
        to_third = centres - middle[:, None]
        slope = 2 * np.einsum("pcj,pj->pc", to_third, along)
        room = (to_third**2).sum(axis=2) - (across**2).sum(axis=1)[:, None] / 4
        room[np.arange(len(first)), first] = room[np.arange(len(first)), second] = np.inf
        start = np.where(slope < 0, room / slope, -reach).max(axis=1).clip(min=-reach)
        end = np.where(slope > 0, room / slope, reach).min(axis=1).clip(max=reach)
    exists = (start < end) & across.any(axis=1) & ~((slope == 0) & (room < 0)).any(axis=1)
    return joined(*(middle[exists] + t[exists, None] * along[exists] for t in (start, end)))


def draw_borders(ax: Axes, centres: np.ndarray) -> None:
    """Draw the borders between the centres' territories, across the whole panel."""
    if 1 < len(centres) <= MOST_MARKED:
        corners = ax.viewLim.get_points()
        reach = 2 * float(np.ptp(np.vstack([corners, centres]), axis=0).sum())
        lines = borders(centres, reach)
        ax.plot(*lines, color=MUTED, linewidth=0.9, zorder=1, scalex=False, scaley=False)


def draw_numbers(ax: Axes, places: np.ndarray, numbers: Sequence[int] | np.ndarray) -> None:
    """Write a number beside each place, many times faster than with ``text``."""
    if len(places) > MOST_MARKED:
        return
    for look in ({"edgecolors": "white", "linewidths": 2.6}, {"linewidths": 0}):
        digits = PathCollection(
            [_outline(int(number)) for number in numbers],
            offsets=places,
            offset_transform=ax.transData,
            transform=IdentityTransform(),
            facecolors=INK,
            zorder=7,
            **look,
        )
        ax.add_collection(digits, autolim=False)


@cache
def _outline(number: int) -> Path:
    return TextPath((9, 6), str(number), 12, FontProperties(family="DejaVu Sans", weight="bold"))
