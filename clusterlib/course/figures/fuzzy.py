"""Pictures of lesson 4: fuzzy k-modes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import NullLocator

from clusterlib.methods.fuzzy import memberships
from clusterlib.plot.style import INK, MUTED, colour, figure, marker, plain
from clusterlib.scenes.curve import short_number

_MISMATCH = "#FBD9BD"


def mismatch_grid(records: pd.DataFrame, modes: Any) -> Figure:
    """Compare every record with each mode, cell by cell."""
    modes, cells = np.asarray(modes), records.to_numpy()
    n, m = cells.shape
    fig, axes = figure(1, len(modes), size=(9, 1.5 + 0.27 * n), sharey=True)
    for cluster, (ax, mode) in enumerate(zip(axes, modes, strict=True)):
        differs = cells != mode
        for (i, j), cell in np.ndenumerate(cells):
            ax.text(j, i, plain(cell), ha="center", va="center", size=9)
        rows, columns = np.nonzero(differs)
        ax.bar(columns, 0.9, 0.95, rows - 0.45, color=_MISMATCH)
        for i, count in enumerate(differs.sum(axis=1)):
            ax.text(m - 0.15, i, f"d = {count}", ha="center", va="center", size=9, weight="bold")
        for j, cell in enumerate(mode):
            look = {"color": "white", "weight": "bold", "size": 9}
            ax.text(j, -1.1, plain(cell), ha="center", va="center", **look)
        ax.bar(range(m), 0.9, 0.95, -1.55, color=INK)
        ax.set(xlim=(-0.55, m + 0.3), ylim=(n - 0.5, -1.6), title=f"Against mode {cluster}")
        ax.set_xticks(range(m), map(plain, records.columns))
        ax.set_yticks([-1.1, *range(n)], ["mode", *(f"plant {i}" for i in records.index)])
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
    handle = Patch(color=_MISMATCH, label="differs from the mode")
    fig.legend(handles=[handle], loc="outside lower center", frameon=False)
    return fig


def membership_curves(alphas: Sequence[float]) -> Figure:
    """Show a point's membership of the left of two centres, as it moves along their line."""
    x, centres = np.linspace(-8, 12, 801), np.array([0, 4])
    fig, ax = figure(size=(7.5, 3))
    for n, alpha in enumerate(alphas):
        shares = memberships((x - centres[:, None]) ** 2, alpha)[0]
        ax.plot(x, shares, label=f"α = {alpha:g}", marker=marker(n), markevery=(15 * n, 70), ms=5)
    for cluster, centre in enumerate(centres):
        ax.axvline(centre, color=MUTED, linestyle=":")
        ax.text(centre, 1.08, f"centre {cluster}", ha="center")
    ax.set(
        xlabel="position of the point", ylabel="membership of cluster 0", xticks=range(-8, 13, 4)
    )
    ax.legend(loc="lower left", frameon=False)
    return fig


def stacked_memberships(panels: Mapping[str, np.ndarray], groups: pd.Series) -> Figure:
    """Draw a bar per record, split by its memberships. Records are grouped by their known class."""
    names = sorted(set(groups))
    fig, axes = figure(len(panels), size=(9, 1.2 + 1.25 * len(panels)), sharex=True, squeeze=False)
    first = np.asarray(next(iter(panels.values())))
    typical = pd.DataFrame(first).groupby(groups.to_numpy()).transform("mean").to_numpy()
    order = np.lexsort((-first[np.arange(len(first)), typical.argmax(axis=1)], groups.to_numpy()))
    edges = np.cumsum([0, *((groups == name).sum() for name in names)])
    for ax, (title, shares) in zip(axes[:, 0], panels.items(), strict=True):
        tops = np.cumsum(np.asarray(shares)[order], axis=1)
        for cluster in reversed(range(tops.shape[1])):
            look = {"facecolor": colour(cluster), "hatch": ("", "..", "//", "xx")[cluster % 4]}
            ax.stairs(tops[:, cluster], fill=True, edgecolor="white", lw=0, **look)
        ax.vlines(edges[1:-1], 0, 1, color=INK, linewidth=2)
        ax.set(xlim=(0, len(order)), ylim=(0, 1), yticks=[0, 0.5, 1], ylabel="membership")
        ax.set_title(title, loc="left", size=10)
    ax.set_xticks((edges[1:] + edges[:-1]) / 2, map(plain, names))
    ax.set_xlabel(f"one bar per record, grouped by the known {plain(groups.name)}")
    labels = [f"cluster {cluster}" for cluster in range(len(ax.patches))]
    fig.legend(
        ax.patches[::-1], labels, loc="outside upper right", ncols=len(labels), frameon=False
    )
    return fig


def where_runs_end(costs: Sequence[float], marks: Mapping[str, float]) -> Figure:
    """Draw a histogram of the final costs of random starts, with other results marked on it."""
    fig, ax = figure(size=(7.5, 2.8))
    ax.hist(costs, bins=30, color=colour(4), label=f"{len(costs)} random starts")
    for (name, cost), style in zip(marks.items(), ("-", "--", ":"), strict=False):
        ax.axvline(cost, color=INK, linestyle=style, label=name)
    ax.set(xlabel="final cost F", ylabel="runs")
    ax.legend(frameon=False)
    return fig


def accuracy_spread(runs: pd.DataFrame) -> Figure:
    """Draw every run's accuracy, a panel per table and a line per method."""
    tables = runs.groupby("data", sort=False)
    fig, axes = figure(1, len(tables), size=(9, 3), sharey=True)
    jitter = np.random.default_rng(0)
    for ax, (name, table) in zip(axes, tables, strict=True):
        methods = table.groupby("method", sort=False)["accuracy"]
        for n, (_, scores) in enumerate(methods):
            heights = n + jitter.uniform(-0.28, 0.28, len(scores))
            (dots,) = ax.plot(scores, heights, marker(n), color=colour(n), ms=3, alpha=0.6, mew=0)
            (mean,) = ax.plot([scores.mean()] * 2, [n - 0.4, n + 0.4], color=INK, linewidth=2)
        ax.set(title=name, xlabel="accuracy", xlim=(0.3, 1.03))
        ax.set_yticks(range(len(methods)), [method for method, _ in methods])
    ax.invert_yaxis()
    fig.legend(
        [dots, mean], ["one start", "mean"], loc="outside lower center", ncols=2, frameon=False
    )
    return fig


def alpha_effect(means: pd.DataFrame) -> Figure:
    """Draw the mean accuracy and the mean number of iterations against alpha."""
    fig, axes = figure(1, 2, size=(9, 3))
    alphas = sorted(set(means["alpha"]))
    for ax, (column, label) in zip(
        axes, {"accuracy": "accuracy", "n_iter": "iterations"}.items(), strict=True
    ):
        for n, (name, table) in enumerate(means.groupby("data", sort=False)):
            ax.plot(table["alpha"].map(alphas.index), table[column], marker=marker(n), label=name)
        ax.set_xticks(range(len(alphas)), [f"{alpha:g}" for alpha in alphas])
        ax.set(xlabel="α (uneven steps)", ylabel=f"mean {label}")
    fig.legend(*ax.get_legend_handles_labels(), loc="outside right center", frameon=False)
    return fig


def run_times(times: pd.DataFrame) -> Figure:
    """Draw the time per iteration against the records, the attributes and the clusters."""
    times = times.assign(each=1000 * times["seconds"] / times["n_iter"])
    names = {"n": "records n", "m": "attributes m", "k": "clusters k"}
    fig, axes = figure(1, 3, size=(9, 3.2), sharey=True)
    for ax, (varied, table) in zip(axes, times.groupby("varied", sort=False), strict=True):
        for n, (method, line) in enumerate(table.groupby("method", sort=False)):
            ax.loglog(line["size"], line["each"], marker=marker(n), label=method)
        sizes = line["size"].to_numpy()
        guide = 0.5 * table["each"].min() * sizes / sizes[0]
        ax.plot(sizes, guide, ":", color=MUTED, label="slope of proportional growth")
        ax.set_xticks(sizes, [short_number(size) for size in sizes])
        ax.xaxis.set_minor_locator(NullLocator())
        ax.yaxis.set_major_formatter(short_number)
        ax.set_xlabel(names[str(varied)])
    axes[0].set_ylabel("milliseconds per iteration")
    fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    return fig
