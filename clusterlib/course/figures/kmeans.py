"""The pictures of lesson 1: k-means and local optima."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from sklearn.datasets import make_circles

import clusterlib as cl
from clusterlib.methods.nearest import nearest_centres
from clusterlib.plot.clusters import clusters
from clusterlib.plot.style import BAD, GOOD, INK, MUTED, colour, draw_points, figure, marker


def results(X: Any, models: Mapping[str, Any]) -> Figure:
    """Draw each fitted model's clusters and centres, with its cost in the title."""
    fig, axes = figure(1, len(models), size=(9, 3.7))
    for ax, (name, model) in zip(axes, models.items(), strict=True):
        title = f"{name}: cost {model.inertia_:,.0f}"
        clusters(X, model.labels_, centres=model.cluster_centers_, ax=ax, title=title, legend=False)
    _explain_clusters(fig)
    return fig


def on_a_road(houses: np.ndarray, start: np.ndarray) -> Figure:
    """Draw every step of a run on one column, a row for each."""
    trace = cl.KMeans(len(start), init=start).trace(houses)
    steps = [step for step in trace if step.kind in ("assign", "update")]
    fig, ax = figure(size=(8, 0.62 * len(steps) + 1))
    for row, step in enumerate(steps):
        labels, x = nearest_centres(trace.table.values, step.labelled_by), trace.table.values[:, 0]
        for house, label in zip(x, labels, strict=True):
            ax.plot([house, step.centres[label, 0]], [row, row - 0.4], color=colour(label), lw=0.8)
        draw_points(ax, np.column_stack([x, np.full(len(x), row)]), labels, size=8)
        for label, centre in enumerate(step.centres[:, 0]):
            ax.plot(centre, row - 0.4, "X", color=colour(label), mec=INK, ms=11)
        ax.text(1.01, row - 0.2, f"cost {step.cost:g}", transform=ax.get_yaxis_transform())
    ax.set_yticks(np.arange(len(steps)) - 0.2, [step.kind for step in steps])
    ax.set(xlabel="position along the road (km)", ylim=(len(steps) - 0.6, -0.8))
    _explain_clusters(fig, "house, in its cluster's colour and shape")
    return fig


def one_centre(houses: np.ndarray) -> Figure:
    """Draw the cost of a single centre against its position."""
    x = np.ravel(houses)
    places = np.linspace(x.min() - 1, x.max() + 1, 200)
    fig, ax = figure(size=(6.5, 3))
    ax.plot(places, ((x - places[:, None]) ** 2).sum(axis=1), color=INK, label="cost")
    ax.plot(x, 0 * x, marker(1), color=colour(1), ms=8, clip_on=False, label="houses")
    ax.plot(x.mean(), len(x) * x.var(), "X", color=GOOD, ms=11, label=f"the mean, {x.mean():g}")
    ax.set(xlabel="position of the centre (km)", ylabel="sum of squared distances", ylim=0)
    ax.legend(frameon=False)
    return fig


def final_costs(costs: Any) -> Figure:
    """Draw how many runs ended at each cost."""
    costs = np.asarray(costs)
    is_best = costs < 1.01 * costs.min()
    fig, ax = figure(size=(7.5, 3))
    bins = np.linspace(0, 1.03 * costs.max(), 70)
    ax.hist(costs[is_best], bins, color=GOOD, label="found the best clustering")
    ax.hist(costs[~is_best], bins, color=BAD, hatch="///", label="stuck in a worse local optimum")
    ax.set(xlabel="final cost", ylabel="number of runs")
    ax.legend(frameon=False)
    return fig


def starts_compared(costs: pd.DataFrame) -> Figure:
    """Draw a dot for each run's final cost, with a row for each column of `costs`."""
    fig, ax = figure(size=(8, 3.2))
    spread = np.linspace(-0.28, 0.28, len(costs))
    for row, name in enumerate(costs):
        ax.plot(costs[name], row + spread, marker(row), color=colour(row), ms=4, alpha=0.8)
    ax.axvline(costs.min().min(), color=MUTED, ls="--", zorder=1, label="lowest cost found")
    ax.set_yticks(range(costs.shape[1]), costs.columns)
    ax.set(xlabel="final cost (a mark for each seed)", xlim=0, ylim=(costs.shape[1] - 0.5, -0.5))
    ax.legend(frameon=False, loc="lower right")
    return fig


def wrong_shapes() -> Figure:
    """Draw the best of many runs on three tables whose two groups k-means cannot find."""
    rng = np.random.default_rng(0)
    half, few = np.arange(300) % 2, (np.arange(300) < 20).astype(int)
    tables = {
        "Long stripes": (rng.uniform(0, (10, 1), (300, 2)) + np.outer(half, (0, 3)), half),
        "A ring round a blob": make_circles(300, noise=0.07, factor=0.2, random_state=0),
        "Large beside small": (
            rng.normal(size=(300, 2)) * np.where(few, 0.1, 1)[:, None] + np.outer(few, (3.4, 0)),
            few,
        ),
    }
    fig, axes = figure(1, 3, size=(9, 3.5))
    for ax, (name, (X, groups)) in zip(axes, tables.items(), strict=True):
        model = cl.KMeans(2, init="random", n_init=30, random_state=0).fit(X)
        by_eye = sum(X[groups == g].var(axis=0).sum() * (groups == g).sum() for g in (0, 1))
        title = f"{name}\ncost {model.inertia_:,.0f}; by eye {by_eye:,.0f}"
        table = pd.DataFrame(X, columns=["x", "y"])
        centres = model.cluster_centers_
        clusters(table, model.labels_, centres=centres, ax=ax, title=title, legend=False)
    _explain_clusters(fig)
    return fig


def two_columns(X: pd.DataFrame, labellings: Mapping[str, Any], pair: tuple[str, str]) -> Figure:
    """Draw the same two columns once for each labelling."""
    fig, axes = figure(1, len(labellings), size=(9, 3.3), sharex=True, sharey=True)
    for ax, (name, labels) in zip(axes, labellings.items(), strict=True):
        clusters(X[list(pair)], labels, ax=ax, title=name)
        ax.label_outer()
    return fig


def _explain_clusters(fig: Figure, point: str = "point, in its cluster's colour and shape") -> None:
    handles = [
        Line2D([], [], ls="", marker="o", color=colour(0), label=point),
        Line2D([], [], ls="", marker="X", color=INK, mec="white", ms=11, label="centre"),
    ]
    fig.legend(handles=handles, loc="outside lower center", ncols=2, frameon=False)
