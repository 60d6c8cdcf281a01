"""A picture of repeated runs: how good each model is, and how much that varies."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from clusterlib.plot import style

AXIS_LABELS = {
    "adjusted_rand": "adjusted Rand index (higher is better)",
    "rand": "Rand index (higher is better)",
    "common_cost": "common cost (lower is better)",
    "cost": "each method's own cost",
    "seconds": "seconds per run",
    "fits": "fits per run",
}


def compare(
    table: pd.DataFrame, measures: Sequence[str] | str | None = None, *, title: str | None = None
) -> Figure:
    """Draw each model's range, median, mean and standard deviation, with a panel per measure.

    Parameters
    ----------
    table : DataFrame
        As returned by ``cl.compare``.
    measures : str or list of str, optional
        By default the adjusted Rand index, if the groups were known, and the common cost.
    title : str, optional

    Returns
    -------
    Figure
    """
    if not isinstance(table, pd.DataFrame) or list(table.index.names) != ["measure", "model"]:
        raise ValueError("Pass the whole table that cl.compare returns, with summary=True.")
    present = list(table.index.unique("measure"))
    if measures is None:
        measures = [name for name in ("adjusted_rand", "common_cost") if name in present] or present
    measures = [measures] if isinstance(measures, str) else list(measures)
    if not measures or not set(measures) <= set(present):
        raise ValueError(f"measures must be among {', '.join(present)}, not {measures}.")

    models = table.index.unique("model")
    size = (min(3.4 + 2.8 * len(measures), 9.5), 1.3 + 0.42 * len(models) + 0.3 * bool(title))
    fig, axes = style.figure(1, len(measures), size=size, sharey=True, squeeze=False)
    places = np.arange(len(models))
    for ax, measure in zip(axes[0], measures, strict=True):
        part = table.xs(measure).reindex(models)
        # Cut at the extremes, so that the band never shows a value that no run could have.
        band = [
            (part["mean"] + side * part["std"]).clip(part["min"], part["max"]) for side in (-1, 1)
        ]
        ax.hlines(places, part["min"], part["max"], style.MUTED, lw=1.2, label="lowest to highest")
        ax.hlines(places, *band, style.colour(4), lw=8, label="mean ± standard deviation")
        ax.plot(part["mean"], places, "|", color=style.colour(0), ms=16, mew=2, label="mean")
        ax.plot(part["median"], places, "o", color=style.INK, ms=5, label="median")
        ax.set_xlabel(AXIS_LABELS[measure], fontsize=9)
        ax.grid(axis="x", color=style.FAINT, lw=0.5)
        ax.set_axisbelow(True)
        if measure == "seconds" and part["max"].max() > 10 * part["min"].min():
            ax.set_xscale("log")
        else:
            ax.locator_params(axis="x", nbins=5)
    names = [style.plain(textwrap.fill(str(name), 32, max_lines=2)) for name in models]
    axes[0, 0].set_yticks(places, names)
    axes[0, 0].set_ylim(len(models) - 0.4, -0.6)
    handles = axes[0, 0].get_legend_handles_labels()
    fig.legend(*handles, loc="outside lower center", ncols=4, frameon=False, fontsize=8.5)
    if title:
        fig.suptitle(style.plain(title), fontsize=11)
    return fig
