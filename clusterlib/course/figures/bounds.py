"""The pictures of lesson 3: lower bounds on where a run of k-means ends."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, NullLocator, ScalarFormatter

from clusterlib.core.trace import Trace
from clusterlib.plot.style import BAD, GOOD, INK, MUTED, colour, figure, marker
from clusterlib.scenes.pruning import margin

_RULE_LOOKS = {"region": (0, "-", 10), "groups": (2, "--", 6), "stall at 1%": (1, ":", 6)}


def cost_curves(trace: Trace, stalled: Any = None) -> Figure:
    """Draw each run's cost by iteration; and where the runs of the model `stalled` stopped."""
    steps = trace.to_frame().query("kind == 'assign'")
    fig, ax = figure(size=(7.5, 3.4))
    for number, (_, run) in enumerate(steps.groupby("run")):
        look: dict[str, Any] = {"color": colour(number), "marker": marker(number), "ms": 5}
        label = f"run {number}, ends at {run['cost'].iloc[-1]:,.0f}"
        ax.plot(run["iteration"], run["cost"], label=label, **look)
    if stalled is not None:
        stops = stalled.runs_["n_iter"], stalled.runs_["cost"]
        ax.plot(*stops, "o", ms=15, mfc="none", mec=INK, label="the stall rule stops here")
    ax.set(xlabel="iteration", ylabel="cost (logarithmic)", yscale="log")
    ax.set_yticks([tick for tick in (500, 1000, 2000, 5000, 10_000) if tick < ax.get_ylim()[1]])
    ax.yaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    fig.legend(loc="outside right center", frameon=False)
    return fig


def stacked_houses(houses: np.ndarray, owners: np.ndarray, centres: np.ndarray) -> Figure:
    """Draw houses on a road, stacked where they share a place, with two centres and a border."""
    x = pd.Series(houses[:, 0])
    floor = x.groupby(x).cumcount() + 1
    fig, ax = figure(size=(8, 2.8))
    for c, centre in enumerate(centres[:, 0]):
        own = owners == c
        ax.plot(x[own], floor[own], marker(c), color=colour(c), label=f"owned by centre {c}")
        ax.plot(centre, 1, "X", color=colour(c), mec=INK, ms=13, label=f"centre {c}")
    ax.axvline(centres.mean(), color=MUTED, linewidth=1, label="the new border")
    ax.set(xlabel="position along the road (km)", ylabel="houses", ylim=0)
    fig.legend(loc="outside right center", frameon=False)
    return fig


def margins(states: Mapping[str, tuple], widths: Sequence[float]) -> Figure:
    """Draw f for each (d1, d2, n_min), from Δ = 0 to its width, and shade where it is positive."""
    fig, _ = figure(1, len(states), size=(3 + 3 * len(states), 3.2))
    for ax, (name, (d1, d2, n_min)), width in zip(fig.axes, states.items(), widths, strict=True):
        deltas = np.linspace(0, width, 401)
        values = margin(deltas, d1, d2, np.ones(len(d1)), n_min)
        ax.axhline(0, color=MUTED, linewidth=0.8)
        ax.plot(deltas, values, color=INK, label="f(Δ)")
        ax.fill_between(deltas, values.clip(0), color=GOOD, alpha=0.25, lw=0, label="safe: f > 0")
        if values.max() > 0:
            first = deltas[(values > 0).argmax() - 1]
            ax.plot(first, 0, "o", color=BAD, label="the first safe Δ")
            ax.set_ylim(-1.1 * values.max(), 1.1 * values.max())
        ax.set(xlabel="Δ", ylabel="f(Δ)", title=name, xlim=(0, width))
    handles, labels = fig.axes[0].get_legend_handles_labels()
    fig.legend(handles, labels, loc="outside lower center", ncols=3, frameon=False)
    return fig


def against_unpruned(results: pd.DataFrame, measure: str, rules: Sequence[str]) -> Figure:
    """Draw the stored experiment: each rule's `measure`, as a share of the unpruned restarts'."""
    table = results.pivot(index=["data", "d", "k"], columns="rule", values=measure)
    shares = (100 * table.div(table["unpruned"], axis=0)).reset_index()
    panels = [
        ("Separated blobs,\nk = 8", "data == 'separated' and k == 8", "d"),
        ("Separated blobs,\nd = 8", "data == 'separated' and d == 8", "k"),
        ("Overlapping blobs,\nk = 8", "data == 'overlapping' and k == 8", "d"),
        ("Overlapping blobs,\nd = 8", "data == 'overlapping' and d == 8", "k"),
        ("KDD99,\nd = 38", "data == 'KDD99'", "k"),
    ]
    fig, axes = figure(1, len(panels), size=(9, 3.4), sharey=True)
    for ax, (title, chosen, varied) in zip(axes, panels, strict=True):
        rows = shares.query(chosen)
        ax.axhline(100, color=INK, linewidth=0.8, label="unpruned")
        for rule in rules:
            c, line, size = _RULE_LOOKS[rule]
            look: dict[str, Any] = {"color": colour(c), "marker": marker(c), "ls": line, "ms": size}
            ax.plot(rows[varied], rows[rule], label=rule, **look)
        ax.set(xscale="log", xlabel={"d": "columns d", "k": "clusters k"}[varied])
        ax.set_xticks(rows[varied], rows[varied])
        ax.xaxis.set_minor_locator(NullLocator())
        ax.set_title(title, size=10)
    name = "time" if measure == "seconds" else measure
    axes[0].set_ylabel(f"{name}, % of unpruned")
    axes[0].set_ylim(0, 1.04 * axes[0].get_ylim()[1])
    handles, labels = axes[0].get_legend_handles_labels()
    fig.legend(handles, labels, loc="outside lower center", ncols=5, frameon=False)
    return fig
