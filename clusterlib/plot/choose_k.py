"""The evidence for k, in three panels."""

from __future__ import annotations

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from clusterlib.analysis.verdict import STABLE, KChoice
from clusterlib.plot.style import COLOURS, FAINT, GOOD, MUTED, figure


def choose_k(choice: KChoice) -> Figure:
    """Plot cost, silhouette and stability against k, under the verdict's headline.

    Parameters
    ----------
    choice : KChoice
        The result of `cl.choose_k`.

    Returns
    -------
    Figure
    """
    if not isinstance(choice, KChoice):
        raise ValueError("Pass the result of cl.choose_k(model, X) itself.")
    table = choice.table
    fig, axes = figure(1, 3, size=(9.0, 3.3), sharex=True)
    cost, silhouette, stability = axes
    for ax, column in zip(axes, ("cost", "silhouette", "stability"), strict=True):
        ax.plot(table[column], marker="o", markersize=5, color=GOOD, label="your table")
        ax.set(xlabel="number of clusters, k", ylabel=column)
        if choice.structure != "none":
            ax.axvline(choice.k, color=FAINT, linewidth=7, zorder=0, label="suggested k")

    baseline = {"color": COLOURS[1], "marker": "s", "markersize": 4, "linestyle": "--"}
    silhouette.plot(table["baseline"], label="a table like it, with no clusters", **baseline)
    stability.axhline(STABLE, color=MUTED, linestyle=":", label="stable above this line")
    cost.set_title("Look for a bend", fontsize=10)
    silhouette.set_title("Look for a lead over the baseline", fontsize=10)
    stability.set_title("Look for refits that agree", fontsize=10)
    cost.set_ylim(0, 1.05 * cost.dataLim.y1 or 1)
    # Zooming in further would make a trifling lead look large.
    silhouette.set_ylim(min(silhouette.dataLim.y0, 0), max(silhouette.dataLim.y1 + 0.05, 0.4))
    stability.set_ylim(min(stability.dataLim.y0, 0), 1.05)
    cost.xaxis.set_major_locator(MaxNLocator(10, integer=True, min_n_ticks=1))

    entries = {line.get_label(): line for ax in axes for line in ax.lines}
    fig.legend(entries.values(), entries, loc="outside lower center", ncols=4, frameon=False)
    sampled = f" (judged on a sample of {choice.n_judged:,} rows)" if choice.is_sampled else ""
    fig.suptitle(choice.headline + sampled, fontsize=12)
    return fig
