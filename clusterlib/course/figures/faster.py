"""The pictures of lesson 8: faster k-means."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import LogLocator, NullLocator

import clusterlib as cl
from clusterlib.core.trace import Trace
from clusterlib.plot.style import BAD, COLOURS, FAINT, GOOD, INK, MUTED, colour, figure, marker
from clusterlib.scenes.centres import joined


def floor_of_two(points: np.ndarray) -> Figure:
    """Draw the distances to the two best centres, beside those to the best line."""
    model, mean = cl.KMeans(2, random_state=0).fit(points), points.mean(axis=0)
    direction = np.linalg.svd(points - mean)[2][0]
    feet = mean + np.outer((points - mean) @ direction, direction)
    ends = {
        "the nearer of two centres": model.cluster_centers_[model.labels_],
        "the best line": feet,
    }
    fig, axes = figure(1, 2, size=(9, 3.4))
    for ax, (name, end) in zip(axes, ends.items(), strict=True):
        ax.plot(*joined(points, end), color=MUTED, linewidth=0.6)
        ax.plot(*points.T, "o", color=colour(0), ms=4)
        ax.set_title(f"Squared distances to {name}: {((points - end) ** 2).sum():.0f}", size=10)
        ax.set(xlabel="x", ylabel="y")
        ax.set_aspect("equal", adjustable="datalim")
    (centres,) = axes[0].plot(*model.cluster_centers_.T, "X", color=INK, mec="white", ms=12)
    line = axes[1].axline(mean, mean + direction, color=BAD)
    handles = [*axes[0].lines[1::-1], centres, line]
    names = ["point", "distance", "centre", "line"]
    fig.legend(handles, names, loc="outside lower center", ncols=4, frameon=False)
    return fig


def loosening(upper: Sequence[float], lower: Sequence[float]) -> Figure:
    """Draw one point's two bounds as circles, with a panel for each iteration."""
    fig, axes = figure(1, len(upper), size=(9, 3.2), sharey=True)
    reach = 1.1 * max(*upper, *lower)
    for number, (ax, u, low) in enumerate(zip(axes, upper, lower, strict=True)):
        ax.plot(0, 0, "*", color=INK, ms=10, label="the point")
        own, others = "u: its own centre is inside", "ℓ: all other centres are outside"
        ax.add_patch(Circle((0, 0), u, fc=(BAD, 0.15), ec=BAD, lw=1.6, label=own))
        ax.add_patch(Circle((0, 0), low, fill=False, ec=COLOURS[6], ls="--", lw=1.6, label=others))
        verdict = (
            f"Iteration {number}: {'skip' if u < low else 'measure'}" if number else "Measured"
        )
        ax.set_title(f"{verdict}\nu = {u:g}, ℓ = {low:g}", size=10)
        ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", xlabel="x")
    axes[0].set_ylabel("y")
    handles, names = axes[0].get_legend_handles_labels()
    fig.legend(handles, names, loc="outside lower center", ncols=3, frameon=False)
    return fig


def work_per_iteration(trace: Trace) -> Figure:
    """Draw how many points each assignment measured, and how many of them changed cluster."""
    steps = trace.to_frame().query("kind == 'assign' and iteration > 0")
    fig, ax = figure(size=(8, 3))
    ax.bar(steps["iteration"], len(trace.table), color=FAINT, alpha=0.5, label="skipped")
    ax.bar(steps["iteration"], steps["n_measured"], color=GOOD, label="measured, and stayed")
    ax.bar(steps["iteration"], steps["n_moved"], color=BAD, hatch="///", label="changed cluster")
    ax.set(xlabel="iteration", ylabel="points", xticks=steps["iteration"].iloc[::2])
    fig.legend(loc="outside right center", frameon=False)
    return fig


def share_skipped(shares: pd.DataFrame) -> Figure:
    """Draw a line for each column of `shares`, against the number of columns in its index."""
    fig, ax = figure(size=(7, 3))
    for number, name in enumerate(shares):
        ax.plot(100 * shares[name], color=colour(number), marker=marker(number), label=name)
    ax.set(xscale="log", xlabel="columns d", ylabel="points skipped, %", ylim=(0, 100))
    ax.set_xticks(shares.index, shares.index)
    ax.xaxis.set_minor_locator(NullLocator())
    fig.legend(loc="outside right center", frameon=False)
    return fig


def speed_ups(benchmark: pd.DataFrame) -> Figure:
    """Draw how many times as fast as scikit-learn each row of the stored benchmark was."""
    kinds = {
        "same centres": "from the same centres",
        "default": "default start, against ten starts",
    }
    work = benchmark["work"].str.partition(", ")
    fig, ax = figure(size=(8.5, 1.1 + 0.24 * len(benchmark)))
    for number, (kind, name) in enumerate(kinds.items()):
        rows = np.flatnonzero(work[0] == kind)
        ratios = (benchmark["theirs"] / benchmark["ours"]).iloc[rows]
        ax.hlines(rows, 1, ratios, color=colour(number))
        ax.plot(ratios, rows, marker(number), color=colour(number), label=name)
    ax.axvline(1, color=INK, linewidth=0.8)
    ax.set(xscale="log", xlabel="times as fast as scikit-learn (logarithmic)")
    ax.set(ylabel="rows × columns", ylim=(len(benchmark) - 0.5, -0.5))
    ax.set_yticks(range(len(benchmark)), work[2])
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.xaxis.set_minor_locator(NullLocator())
    fig.legend(loc="outside lower center", ncols=2, frameon=False)
    return fig
