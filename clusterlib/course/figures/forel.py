"""The pictures of lesson 2: FOREL and the search for a radius."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

import clusterlib as cl
from clusterlib.core.words import counted
from clusterlib.plot.clusters import clusters
from clusterlib.plot.style import FAINT, INK, MUTED, colour, draw_points, figure, marker

_CENTRE: dict[str, Any] = {"marker": "X", "ms": 9, "color": INK, "mec": "white", "ls": ""}


def on_a_line(values: np.ndarray, share: float) -> Figure:
    """Draw every position of every sphere on one column, a row for each."""
    trace = cl.Forel(share, init=np.arange(len(values))).trace(values)
    steps, x = [step for step in trace if step.kind in ("place", "move")], values[:, 0]
    fig, ax = figure(size=(8, 0.42 * len(steps) + 1.1))
    for row, step in enumerate(steps):
        centre, is_free = step.trail[-1, 0], trace.labels >= step.sphere
        ax.barh(row, 2 * step.radius, 0.7, centre - step.radius, fc=(colour(step.sphere), 0.2))
        labels = np.where(abs(x - centre) <= step.radius, step.sphere, -1)[is_free]
        draw_points(ax, np.column_stack([x[is_free], np.full(len(labels), row)]), labels, size=9)
        ax.plot(centre, row - 0.3, **_CENTRE)
        ax.text(1.01, row, f"centre {centre:.4g}", transform=ax.get_yaxis_transform(), va="center")
    verbs = {"place": "starts", "move": "moves"}
    ax.set_yticks(range(len(steps)), [f"sphere {s.sphere} {verbs[s.kind]}" for s in steps])
    ax.set(xlabel="bias current (nA)", ylim=(len(steps) - 0.4, -0.7), xticks=x)
    ax.set_xlim(x.min() - 1.3 * steps[0].radius, x.max() + 1.3 * steps[0].radius)
    marks = {
        "chip inside the sphere": Line2D([], [], marker="o", ms=8, ls="", color=colour(0)),
        "free chip outside it": Line2D([], [], marker="o", ms=8, ls="", color=FAINT),
        "the sphere": Line2D([], [], lw=9, color=colour(0), alpha=0.2),
        "its centre": Line2D([], [], **_CENTRE),
    }
    _legend(fig, marks)
    return fig


def covers(X: pd.DataFrame, models: Mapping[str, Any]) -> Figure:
    """Fit each model, and draw its clusters, with the spheres if it keeps any."""
    fig, axes = figure(
        1, len(models), size=(9, 2.9 if len(models) > 2 else 3.8), sharex=True, sharey=True
    )
    for ax, (name, model) in zip(axes, models.items(), strict=True):
        centres = model.fit(X).cluster_centers_
        title = f"{name}: {counted(len(centres), 'cluster')}, F = {model.inertia_:.0f}"
        clusters(X, model.labels_, ax=ax, legend=False)
        ax.plot(*centres.T, **_CENTRE | {"ms": 7})
        ax.set_title(title, fontsize=10)
        if getattr(model, "search", None) != "greedy":
            for sphere, centre in enumerate(centres):
                ax.add_artist(Circle(centre, model.radius_, fill=False, color=colour(sphere)))
        ax.label_outer()
    marks = {
        "chip, in its cluster's colour and shape": Line2D([], [], marker="o", ls=""),
        "sphere": Line2D([], [], marker="o", ms=13, mfc="none", ls=""),
        "centre": Line2D([], [], **_CENTRE),
    }
    _legend(fig, marks)
    return fig


def count_against_radius(X: Any, k: int) -> Figure:
    """Draw the number of spheres at each radius, from three sets of random starts."""
    shares = np.linspace(0.2, 0.8, 61)
    fig, ax = figure(size=(7.5, 3.2))
    for seed in range(3):
        counts = [cl.Forel(share, random_state=seed).fit(X).labels_.max() + 1 for share in shares]
        nudged = np.add(counts, 0.12 * (seed - 1))  # so that equal counts do not hide each other
        ax.plot(shares, nudged, marker=marker(seed), ms=3, lw=1, label=f"starts {'ABC'[seed]}")
    ax.axhline(k, color=MUTED, ls="--", lw=1, label=f"the {k} that we want", zorder=0)
    ax.set(xlabel="radius R, as a share of R0", ylabel="number of spheres", ylim=0)
    ax.locator_params(axis="y", integer=True)
    ax.legend(frameon=False, title="lines nudged apart, to show all three", title_fontsize=8)
    return fig


def lots_found(X: np.ndarray, lots: pd.Series, models: Mapping[str, Any]) -> Figure:
    """Draw the true lots beside each fitted model's clusters."""
    fig, axes = figure(1, 1 + len(models), size=(9, 3.3), sharex=True, sharey=True)
    labellings = {"the true lots": lots} | {name: model.labels_ for name, model in models.items()}
    for ax, (name, labels) in zip(axes, labellings.items(), strict=True):
        clusters(X, labels, ax=ax, title=name, legend=False)
        ax.set(xlabel="principal component 1", ylabel="principal component 2")
        ax.label_outer()
    _legend(fig, {"simulated chip, by lot or by cluster": Line2D([], [], marker="o", ls="")})
    return fig


def accuracy_by_data(results: pd.DataFrame) -> Figure:
    """Draw each method's mean adjusted Rand index on each table, from single fits."""
    rows = results.query("budget == 0 and measure == 'adjusted_rand'")
    return _by_data(rows, "mean", "adjusted Rand index, mean of the runs")[0]


def seconds_by_data(results: pd.DataFrame) -> Figure:
    """Draw each method's median time for one fit on each table."""
    rows = results.query("budget == 0 and measure == 'seconds'")
    fig, ax = _by_data(rows, "median", "seconds for one fit, median of the runs")
    ax.set_xscale("log")
    return fig


def against_budget(results: pd.DataFrame) -> Figure:
    """Draw accuracy and steadiness on the simulated lots, as the time budget grows."""
    lots = results[results["data"].str.startswith("simulated")]
    budgets, models = sorted(set(lots["budget"])), list(lots["model"].unique())
    fig, axes = figure(1, 2, size=(9, 3.7))
    panels = {"mean": "mean adjusted Rand index", "std": "its standard deviation over the runs"}
    for ax, (statistic, label) in zip(axes, panels.items(), strict=True):
        rows = lots[lots["measure"] == "adjusted_rand"]
        table = rows.pivot_table(statistic, "budget", "model").reindex(budgets)
        for number, model in enumerate(models):
            if model != "FOREL-2, halving":  # it stays near 0, and would flatten the others
                ax.plot(table[model].to_numpy(), label=model, **_look(number))
        ax.set_xticks(range(len(budgets)), [f"{b:g} s" if b else "one fit" for b in budgets])
        ax.set(xlabel="time budget for a run", ylabel=label)
    axes[1].set_ylim(0)
    handles, names = axes[0].get_legend_handles_labels()
    _legend(fig, dict(zip(names, handles, strict=True)), columns=3)
    return fig


def _by_data(rows: pd.DataFrame, statistic: str, label: str) -> tuple[Figure, Axes]:
    names = rows["data"].str.replace("_", " ") + ", by " + rows["scaling"]
    places, tables = pd.factorize(names)
    fig, ax = figure(size=(9, 4))
    marks = {}
    for number, model in enumerate(rows["model"].unique()):
        mine = (rows["model"] == model).to_numpy()
        height = places[mine] + 0.12 * (number - 2.5)
        (marks[model],) = ax.plot(rows[statistic][mine], height, ls="", **_look(number))
    for place in range(0, len(tables), 2):
        ax.axhspan(place - 0.5, place + 0.5, color=FAINT, alpha=0.25, lw=0)
    ax.set_yticks(range(len(tables)), tables)
    ax.set(xlabel=label, ylabel="table, and its scaling", ylim=(len(tables) - 0.5, -0.5))
    _legend(fig, marks, columns=3)
    return fig, ax


def _look(number: int) -> dict[str, Any]:
    return {"marker": marker(number), "color": colour(number), "ms": 6}


def _legend(fig: Figure, marks: dict[str, Any], columns: int = 4) -> None:
    options: dict[str, Any] = {"loc": "outside lower center", "frameon": False, "fontsize": 9}
    fig.legend(marks.values(), marks, ncols=columns, **options)
