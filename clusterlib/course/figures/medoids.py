"""Pictures of lesson 5, PAM, CLARA and CLARANS, and its simulated road network."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from string import ascii_uppercase as LETTERS
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import NullLocator
from scipy.sparse import csr_array
from scipy.spatial import Delaunay

from clusterlib.plot.style import BAD, FAINT, GOOD, INK, MUTED, colour, draw_points, figure, marker
from clusterlib.scenes.kmedoids.panels import segments

_DEPOT: dict[str, Any] = {"marker": "o", "ls": "", "ms": 12, "mfc": "white", "mec": INK, "mew": 2}
_RIVER = "#9CD3F2"


def _legend_below(fig: Figure, looks: Mapping[str, Mapping[str, Any]]) -> None:
    handles = [Line2D([], [], **look) for look in looks.values()]
    fig.legend(handles, looks, loc="outside lower center", ncols=len(looks), frameon=False)


def deliveries(km: np.ndarray, *plans: Sequence[int]) -> Figure:
    """Show, for each choice of depots on one road, how far each village is from its depot."""
    fig, axes = figure(len(plans), size=(8, 0.9 + 1.45 * len(plans)), sharex=True, squeeze=False)
    turn = np.linspace(0, np.pi, 40)
    for ax, depots in zip(axes[:, 0], plans, strict=True):
        gaps = np.abs(km[:, None] - km[list(depots)])
        labels, trips = gaps.argmin(axis=1), gaps.min(axis=1)
        for village, (place, label, trip) in enumerate(zip(km, labels, trips, strict=True)):
            middle, height = (place + km[depots[label]]) / 2, np.sqrt(trip)
            ax.plot(middle + trip / 2 * np.cos(turn), height * np.sin(turn), color=colour(label))
            ax.text(place, -1.5, f"{LETTERS[village]}: {trip}", ha="center", size=9)
        ax.plot(km[list(depots)], np.zeros(len(depots)), **{**_DEPOT, "ms": 15})
        draw_points(ax, np.column_stack([km, 0 * km]), labels, size=8)
        names, terms = " and ".join(LETTERS[d] for d in depots), " + ".join(map(str, trips))
        ax.set_title(f"Depots at {names}: cost {terms} = {trips.sum()}", loc="left", size=10.5)
        ax.set(ylim=(-2, np.sqrt(np.ptp(km))), yticks=[], xticks=range(km.min(), km.max() + 1))
        ax.spines["left"].set_visible(False)
    ax.set_xlabel("position on the road (km)")
    village_look = {"marker": "o", "ls": "", "color": MUTED}
    _legend_below(fig, {"depot": _DEPOT, "village: km to its depot": village_look})
    return fig


def neighbour_graph(D: np.ndarray, *chosen: Sequence[int]) -> Figure:
    """Draw every pair of medoids at the height of its cost, and the edges of each chosen pair."""
    nodes = sorted(combinations(range(len(D)), 2), key=sum)
    places = np.array([(x, D[:, node].min(axis=1).sum()) for x, node in enumerate(nodes)])
    names = ["".join(LETTERS[row] for row in node) for node in nodes]
    looks: dict[str, Any] = {
        "edge down": {"color": GOOD, "lw": 1.6},
        "edge up or level": {"color": BAD, "ls": "--"},
    }
    fig, axes = figure(1, len(chosen), size=(9, 4.2), sharey=True, squeeze=False)
    for ax, medoids in zip(axes[0], chosen, strict=True):
        here = nodes.index((min(medoids), max(medoids)))
        is_next = np.array([len(set(node) & set(medoids)) == 1 for node in nodes])
        is_down = is_next & (places[:, 1] < places[here, 1])
        for place, goes_down in zip(places[is_next], is_down[is_next], strict=True):
            # Curved, so that no edge seems to pass through the nodes in line with it.
            bend = 0.25 * np.sign(place[0] - here)
            edge = looks["edge down" if goes_down else "edge up or level"]
            curve = {"arrowstyle": "-", "connectionstyle": f"arc3,rad={bend}", **edge}
            ax.add_patch(FancyArrowPatch(places[here], place, **curve))
        for n, (name, place) in enumerate(zip(names, places, strict=True)):
            ink = INK if is_next[n] else MUTED
            box = {"boxstyle": "circle,pad=0.25", "fc": INK if n == here else "white", "ec": ink}
            look = {"color": "white" if n == here else ink, "size": 8.5, "bbox": box}
            ax.text(*place, name, ha="center", va="center", **look)
        title = f"From {names[here]}, {is_down.sum()} of {is_next.sum()} neighbours are cheaper"
        ax.set(xlim=(-1, len(nodes)), xticks=[], xlabel="the nodes, side by side", title=title)
        ax.set_ylim(places[:, 1].min() - 2, places[:, 1].max() + 2)
    axes[0, 0].set_ylabel("cost (km)")
    axes[0, 0].locator_params(axis="y", integer=True)
    _legend_below(fig, looks)
    return fig


def mean_and_medoid(km: np.ndarray, farthest: int = 100) -> Figure:
    """Move the last village away, and follow the single best centre of each kind."""
    moves = np.linspace(km[-1], farthest, 18)
    roads = np.column_stack([np.tile(km[:-1], (len(moves), 1)), moves])
    sums = np.abs(roads[:, :, None] - roads[:, None]).sum(axis=1).round(9)
    fig, ax = figure(size=(6, 2.7))
    ax.axhspan(km[0], km[-2], color="#EEEEEE", label="where the other villages are")
    ax.plot(moves, roads.mean(axis=1), marker="s", color=BAD, label="mean")
    ax.plot(moves, km[sums.argmin(axis=1)], marker="o", color=GOOD, label="medoid")
    ax.set(xlabel=f"position of village {LETTERS[len(km) - 1]} (km)", ylabel="the one centre (km)")
    ax.legend(frameon=False)
    return fig


def endings(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Show where many searches ended: a panel for each table of costs, a strip for each column."""
    fig, axes = figure(1, len(tables), size=(9, 3), sharex=True, sharey=True, squeeze=False)
    best: dict[str, Any] = {"marker": "o", "color": GOOD, "ls": "", "ms": 4}
    other = {**best, "marker": "x", "color": BAD}
    for ax, (title, costs) in zip(axes[0], tables.items(), strict=True):
        above = 100 * (costs.to_numpy() / costs.min(axis=None) - 1)
        is_best, strips = above < 1e-7, np.arange(costs.shape[1])
        heights = strips + np.linspace(-0.3, 0.3, len(costs))[:, None]
        ax.plot(above[is_best], heights[is_best], **best)
        ax.plot(above[~is_best], heights[~is_best], **other)
        ax.set_xscale("symlog", linthresh=0.01, linscale=0.5)
        ax.set_xticks([0, 0.01, 0.1, 1, 10, 100], ["0", "0.01", "0.1", "1", "10", "100"])
        ax.set_yticks(strips, costs.columns)
        ax.set(
            title=title, xlabel="cost above the lowest found (%)", ylim=(len(strips) - 0.5, -0.5)
        )
    axes[0, 0].set(ylabel="max_neighbors", xlim=(-0.004, None))
    _legend_below(fig, {"a search that found the lowest cost": best, "one that did not": other})
    return fig


def _river(east: Any) -> Any:
    """How far north the river runs."""
    return 30 + 7 * np.sin(east / 11)


def river_towns(n_towns: int = 120, seed: int = 0) -> tuple[pd.DataFrame, csr_array]:
    """Simulate towns on both banks of a river, which has one bridge, in the far west.

    Returns the towns' places, and a sparse matrix of the lengths of the roads, both in km.
    """
    xy = np.random.default_rng(seed).uniform(0, [100, 60], (3 * n_towns, 2))
    xy = xy[np.abs(xy[:, 1] - _river(xy[:, 0])) > 3][:n_towns]
    is_north = xy[:, 1] > _river(xy[:, 0])
    sides = Delaunay(xy).simplices[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    a, b = np.unique(np.sort(sides), axis=0).T
    lengths = np.linalg.norm(xy[a] - xy[b], axis=1)
    crosses = is_north[a] != is_north[b]
    is_road = ~crosses & (lengths < 18)
    is_road[np.where(crosses, xy[a, 0] + xy[b, 0] + lengths, np.inf).argmin()] = True
    ends = a[is_road].astype(np.int32), b[is_road].astype(np.int32)
    roads = csr_array((lengths[is_road], ends), shape=(n_towns, n_towns))
    return pd.DataFrame(xy, columns=["km east", "km north"]), roads


def road_maps(towns: pd.DataFrame, roads: csr_array, plans: Mapping[str, Any]) -> Figure:
    """Draw the towns once for each plan, a fitted medoid model, under that plan's title."""
    xy, east = towns.to_numpy(), np.linspace(-3, 100, 200)
    ends = xy[np.array(roads.nonzero())]
    is_north = ends[..., 1] > _river(ends[..., 0])
    fig, axes = figure(1, len(plans), size=(9, 3.5), sharey=True, squeeze=False)
    for ax, (title, model) in zip(axes[0], plans.items(), strict=True):
        ax.plot(east, _river(east), color=_RIVER, linewidth=5)
        ax.plot(*segments(*ends), color=FAINT, linewidth=0.9)
        ax.plot(*segments(*ends[:, is_north[0] != is_north[1]]), color=INK)
        draw_points(ax, xy, model.labels_)
        ax.plot(*xy[model.medoid_indices_].T, **_DEPOT)
        ax.set(title=title, xlabel=towns.columns[0], aspect="equal")
    axes[0, 0].set_ylabel(towns.columns[1])
    river, road = {"color": _RIVER, "linewidth": 5}, {"color": FAINT}
    _legend_below(fig, {"depot": _DEPOT, "road": road, "bridge": {"color": INK}, "river": river})
    return fig


def depot_map(cities: pd.DataFrame, model: Any) -> Figure:
    """Draw cities by their depot, with areas in proportion to population."""
    fig, ax = figure(size=(6.2, 4.2))
    for cluster, row in enumerate(model.medoid_indices_):
        own = cities[model.labels_ == cluster]
        look = {"color": colour(cluster), "marker": marker(cluster), "linewidths": 0, "alpha": 0.7}
        ax.scatter(own["longitude"], own["latitude"], 3 + own["population"] / 40_000, **look)
        ax.plot([], [], ls="", marker=marker(cluster), label=cities["name"].iloc[row])
    depots = cities.iloc[model.medoid_indices_]
    ax.plot(depots["longitude"], depots["latitude"], **{**_DEPOT, "ms": 9}, label="a depot")
    ax.set(xlabel="longitude (°)", ylabel="latitude (°)")
    ax.set_aspect(1 / np.cos(np.radians(cities["latitude"].mean())))
    ax.legend(title="served from", frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return fig


def _log_ticks(ax: Axes, ticks: pd.Series) -> None:
    ax.set_xscale("log")
    ax.set_xticks(ticks.unique(), [f"{tick:,}" for tick in ticks.unique()])
    ax.xaxis.set_minor_locator(NullLocator())


def growth(results: pd.DataFrame) -> Figure:
    """Plot each method's time and cost, as the rows and as the clusters grow."""
    fig, axes = figure(2, 2, size=(9, 5), sharex="col", sharey="row")
    looks = {
        method: {"color": colour(n), "marker": marker(n), "ls": "--" if "equal" in method else "-"}
        for n, method in enumerate(results["method"].unique())
    }
    for (top, bottom), varied, fixed in zip(axes.T, ("rows", "k"), ("k", "rows"), strict=True):
        part = results[results["varied"] == varied]
        for method, own in part.groupby("method"):
            top.plot(own[varied], own["seconds"], **looks[method])
            bottom.plot(own[varied], own["percent_above_pam"], **looks[method])
        top.set(title=f"{fixed} = {part[fixed].iloc[0]:,}", yscale="log")
        bottom.set_xlabel("rows n" if varied == "rows" else "clusters k")
        _log_ticks(bottom, part[varied])
    axes[0, 0].set_ylabel("seconds")
    axes[1, 0].set_ylabel("cost above PAM's (%)")
    _legend_below(fig, looks)
    return fig


def effort(results: pd.DataFrame) -> Figure:
    """Plot the cost against the failure limit, for each search and number of searches."""
    fig, axes = figure(1, 2, size=(9, 3.3), sharey=True)
    for ax, (search, part) in zip(axes, results.groupby("search"), strict=True):
        ax.axhline(0, color=MUTED, linestyle=":", label="PAM")
        for n, (n_init, own) in enumerate(part.groupby("n_init")):
            look = {"marker": marker(n), "label": f"n_init = {n_init}"}
            ax.plot(own["max_neighbors"], own["percent_above_pam"], **look)
        ax.set(title=f'search="{search}"', xlabel="max_neighbors")
        _log_ticks(ax, part["max_neighbors"])
    axes[0].set_ylabel("cost above PAM's (%)")
    axes[1].legend(frameon=False)
    return fig
