"""The picture of a profile: what sets each cluster apart."""

from __future__ import annotations

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from clusterlib.analysis.profile import Profile
from clusterlib.analysis.profile import profile as describe
from clusterlib.plot import style

MOST_PANELS = 12


def profile(found: Profile | Any, labels: Any = None, *, traits: int = 3) -> Figure:
    """Draw each cluster's strongest traits: how common each is inside it, and among the rest.

    Parameters
    ----------
    found : Profile, or a table
        What ``cl.profile`` returned, or the table to give it.
    labels : array, optional
        With a table, each row's cluster.
    traits : int
        The most traits to draw for a cluster. Of over 12 clusters, the largest are drawn.

    Returns
    -------
    Figure
    """
    if not isinstance(found, Profile):
        if labels is None:
            raise ValueError("Pass the result of cl.profile, or a table and its labels.")
        found = describe(found, labels)
    largest = set(found.sizes.nlargest(MOST_PANELS).index)
    shown = [(at, name) for at, name in enumerate(found.sizes.index) if name in largest]
    across = 3 if len(shown) in (3, 5, 6) or len(shown) > 8 else min(len(shown), 2)
    down = -(-len(shown) // across)
    fig, _ = style.figure(down, across, size=(9.0, 0.5 + down * (0.6 + 0.48 * traits)))
    for ax, (at, name) in zip(fig.axes, shown, strict=False):
        look = name if found.sizes.index.dtype.kind in "iu" else at
        _draw(ax, found, name, style.colour(look), traits, 130 // across)
    for spare in fig.axes[len(shown) :]:
        spare.remove()
    handles = [
        Patch(color=style.INK, label="thick bar: share of the cluster's rows"),
        Patch(color=style.FAINT, label="thin grey bar: share of all other rows"),
    ]
    fig.legend(handles=handles, loc="outside lower center", ncols=2, frameon=False, fontsize=9)
    if len(shown) < len(found.sizes):
        fig.suptitle(f"The {len(shown)} largest of {len(found.sizes)} clusters", fontsize=11)
    return fig


def _draw(ax: Axes, found: Profile, cluster: Any, colour: str, most: int, width: int) -> None:
    traits = found.traits(cluster, most)
    for place, row in enumerate(traits.itertuples()):
        name = style.plain(row.column, max(width - len(row.trait) - 2, width // 2))
        words = f"{name}: {style.plain(row.trait, width - len(name) - 2)}"
        ax.text(0.01, place + 0.36, words, fontsize=9, color=style.INK, in_layout=False)
        ax.barh(place + 0.58, row.inside, height=0.28, color=colour)
        ax.barh(place + 0.81, row.outside, height=0.14, color=style.FAINT)
    if traits.empty:
        ax.text(0.02, most / 2, "no single column sets it apart", fontsize=9, color=style.MUTED)
    ax.set(xlim=(0, 1), ylim=(most, 0), yticks=[], xticks=[0, 0.5, 1])
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set_title(
        style.plain(found.heading(cluster), width - 10), loc="left", fontsize=10, weight="bold"
    )
