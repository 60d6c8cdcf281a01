"""Made-up tables and pictures for the lesson on choosing a method and k."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

import clusterlib as cl
from clusterlib.analysis.structureless import structureless
from clusterlib.plot.style import GOOD, INK, MUTED, colour, draw_points, figure, marker

Tables = Mapping[str, pd.DataFrame]


def _table(points: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(points, columns=["x", "y"])


def _groups(centres: Any, sizes: Any, spreads: Any = 1.0) -> tuple[pd.DataFrame, np.ndarray]:
    groups = np.repeat(np.arange(len(centres)), sizes)
    noise = np.random.default_rng(0).normal(size=(len(groups), 2))
    return _table(np.array(centres)[groups] + noise * spreads), groups


def four_groups() -> pd.DataFrame:
    """Return 300 points in four round groups."""
    return _groups([[0, 0], [7, 1], [3, 8], [11, 8]], 75)[0]


def even_square() -> pd.DataFrame:
    """Return 300 points spread at random over a square."""
    return _table(np.random.default_rng(0).uniform(0, 10, (300, 2)))


def long_cloud() -> pd.DataFrame:
    """Return 300 points from one normal distribution, whose columns are strongly correlated."""
    return _table(np.random.default_rng(0).normal(size=(300, 2)) @ [[4, 3], [-0.3, 0.4]])


def awkward_tables() -> dict[str, tuple[pd.DataFrame, np.ndarray]]:
    """Return three tables of two groups each, chosen to show how the methods go wrong."""
    strays, stray_groups = _groups([[0, 0], [6, 0], [50, 24]], [100, 100, 3])
    rng = np.random.default_rng(0)
    ring_groups = np.repeat([0, 1], [100, 200])
    angle, radius = rng.uniform(0, 2 * np.pi, 300), rng.normal(2 + 4 * ring_groups, 0.3)
    return {
        "three stray rows": (strays, stray_groups.clip(max=1)),
        "two stripes": _groups([[0, 0], [0, 4]], 150, [4, 0.4]),
        "two rings": (_table(np.transpose(radius * [np.cos(angle), np.sin(angle)])), ring_groups),
    }


def costs(tables: Tables, ks: Sequence[int]) -> Figure:
    """Draw each table above the cost that k-means reaches on it at each k."""
    fig, axes = figure(2, len(tables), size=(9.0, 5.0))
    for (name, table), (above, below) in zip(tables.items(), axes.T, strict=True):
        cl.plot.clusters(table, ax=above, title=name, legend=False)
        reached = np.array([cl.KMeans(k, random_state=0).fit(table).inertia_ for k in ks])
        below.plot(ks, 100 * reached / reached[0], marker="o", color=GOOD)
        below.set(xlabel="number of clusters, k", xticks=ks, ylim=(0, 105))
        below.set_ylabel(f"cost, % of that at k = {ks[0]}")
    return fig


def one_width(points: np.ndarray, labels: np.ndarray, row: int) -> Figure:
    """Draw the distances behind one row's width, for a few points on a line."""
    fig, ax = figure(size=(7.0, 2.7))
    places = points[:, 0]
    for cluster in np.unique(labels):
        members = places[labels == cluster]
        look = {"color": colour(cluster), "marker": marker(cluster), "markersize": 11}
        ax.plot(members, 0 * members, linestyle="", label=f"cluster {cluster}", **look)
    for height, other in enumerate(np.argsort(abs(places - places[row]))[1:], start=1):
        here, there = places[row], places[other]
        ax.plot([here, there, there], [height, height, 0], color=colour(labels[other]), zorder=0)
        ax.text((here + there) / 2, height + 0.1, f"{abs(there - here):g}", ha="center", color=INK)
    ax.axvline(places[row], color=MUTED, linestyle=":", zorder=0)
    ax.set(xlabel="position", xticks=places, yticks=[], ylim=(-0.5, len(places)))
    ax.set_title(f"Distances from the point at {places[row]:g}", fontsize=11)
    ax.spines["left"].set_visible(False)
    ax.legend(loc="upper left", frameon=False)
    return fig


def silhouettes(table: pd.DataFrame, ks: Sequence[int]) -> Figure:
    """Draw the k-means clusters for each k above their silhouette plot."""
    fig, axes = figure(2, len(ks), size=(9.0, 5.6))
    for k, (above, below) in zip(ks, axes.T, strict=True):
        labels = cl.KMeans(k, random_state=0).fit_predict(table)
        cl.plot.clusters(table, labels, ax=above, title=f"k = {k}", legend=False)
        cl.plot.silhouette(cl.silhouette(table, labels), labels, ax=below)
    return fig


def imitations(tables: Tables, ks: Sequence[int]) -> Figure:
    """Draw each table above a structureless imitation of it, both cut by k-means."""
    fig, axes = figure(2, len(tables), size=(9.0, 5.4), sharex="col", sharey="col")
    for (name, table), k, column in zip(tables.items(), ks, axes.T, strict=True):
        values = structureless(table.to_numpy(), np.zeros(2, bool), np.random.default_rng(0))
        for ax, title, rows in zip(
            column, (name, "its imitation"), (table, _table(values)), strict=True
        ):
            labels = cl.KMeans(k, random_state=0).fit_predict(rows)
            _panel(ax, rows, labels, f"{title}: {cl.silhouette(rows, labels).mean():.2f}")
    return fig


def methods(models: Mapping[str, Any], tables: Mapping[str, Any]) -> Figure:
    """Draw each model's two clusters on each table, with their agreement with the truth."""
    heights = [np.ptp(table["y"]) / np.ptp(table["x"]) + 0.1 for table, _ in tables.values()]
    layout = {"sharex": "row", "sharey": "row", "height_ratios": heights}
    fig, axes = figure(len(tables), len(models) + 1, size=(9.0, 5.9), **layout)
    for (name, (table, groups)), row in zip(tables.items(), axes, strict=True):
        _panel(row[0], table, groups, f"{name}: the truth")
        for (title, model), ax in zip(models.items(), row[1:], strict=True):
            labels = clone(model).fit_predict(table)
            if np.mean(labels == groups) < 0.5:
                labels = 1 - labels  # so that a right answer has the colours of the truth
            _panel(ax, table, labels, f"{title}: {adjusted_rand_score(groups, labels):z.2f}")
            ax.set_ylabel("")
    return fig


def _panel(ax: Any, table: pd.DataFrame, labels: np.ndarray, title: str) -> None:
    draw_points(ax, table.to_numpy(), labels, size=3.5)
    ax.set(xlabel="x", ylabel="y", aspect="equal")
    ax.set_title(title, fontsize=10)
