"""A picture of any table's rows, coloured by cluster."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from clusterlib.plot import style
from clusterlib.plot.components import MOST_LEVELS, Components

MOST_POINTS = 10_000
MOST_IN_LEGEND = 20


def clusters(
    X: Any,
    labels: Any = None,
    *,
    centres: Any = None,
    pairs: Sequence[tuple[Any, Any]] | None = None,
    ax: Axes | None = None,
    title: str | None = None,
    legend: bool = True,
) -> Figure:
    """Draw the rows as points, with a colour and a shape for each cluster.

    More than two columns are shown by their first two principal components. Numeric columns go
    in as given, so pass the scaled table if that is what you clustered. In a table with
    categories, each column counts equally, as under Gower's distance.

    Parameters
    ----------
    X : array or DataFrame
        Numeric, categorical or mixed. Above 10,000 rows a sample is drawn.
    labels : array, optional
        Each row's cluster, as a number or a name. A negative number means none.
    centres : array or DataFrame, optional
        Points to mark, such as ``model.cluster_centers_``.
    pairs : list of (column, column), optional
        Draw a panel for each pair of columns, given by name or position.
    ax : Axes, optional
        Where to draw a single panel.
    title : str, optional
    legend : bool

    Returns
    -------
    Figure
    """
    table = _as_frame(X)
    codes, names = _number(labels, len(table))
    views = [table.iloc[:, [_position(table, c) for c in pair]].columns for pair in pairs or []]
    if ax is not None and len(views) > 1:
        raise ValueError(f"One ax cannot hold {len(views)} pairs. Leave out ax to get a grid.")
    notes = [] if title is None else [style.plain(title)]
    if len(table) > MOST_POINTS:
        notes.append(f"(a sample of {MOST_POINTS:,} of {len(table):,} rows)")
        rows = np.random.RandomState(0).permutation(len(table))[:MOST_POINTS]
        table, codes = table.iloc[rows], codes[rows]
    if centres is not None:
        marks = _as_frame(centres).set_axis(table.columns, axis=1).infer_objects()
        table = pd.concat([table, marks], ignore_index=True)

    panels = [ax] if ax is not None else _grid(max(len(views), 1))
    for panel, columns in zip(panels, views or [table.columns], strict=True):
        _draw(panel, table[columns] if views else table, codes, is_whole=not views)
    fig = cast(Figure, panels[0].figure)
    if len(panels) == 1:
        panels[0].set_title(" ".join(notes), fontsize=11)
    elif notes:
        fig.suptitle(" ".join(notes), fontsize=11)
    handles = _legend_entries(names, centres is not None) if legend else []
    if handles and ax is None:
        fig.legend(handles=handles, loc="outside right center", frameon=False, fontsize=9)
    elif handles and ax is not None:
        ax.legend(handles=handles, fontsize=8, handletextpad=0.1, ncols=1 + len(handles) // 8)
    return fig


def _as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame | pd.Series):
        return pd.DataFrame(X)
    return pd.DataFrame(X).infer_objects().rename(columns=lambda position: f"column {position}")


def _number(labels: Any, n_rows: int) -> tuple[np.ndarray, dict[int, str]]:
    """Return each row's look, and the name of each look."""
    if labels is None:
        return np.zeros(n_rows, dtype=int), {}
    values = pd.Series(np.asarray(labels).ravel())
    if len(values) != n_rows:
        raise ValueError(f"There are {len(values):,} labels for {n_rows:,} rows.")
    if values.dtype.kind in "iu":
        codes = np.maximum(values.to_numpy().astype(int), -1)
        names = {code: f"cluster {code}" for code in np.unique(codes)}
    else:
        codes, levels = pd.factorize(values, sort=True)
        names = {code: style.plain(level, 28) for code, level in enumerate(levels)}
    return codes, {**names, -1: "no cluster"} if (codes < 0).any() else names


def _position(table: pd.DataFrame, column: Any) -> int:
    if column in table.columns:
        return list(table.columns).index(column)
    if isinstance(column, int | np.integer) and 0 <= column < table.shape[1]:
        return int(column)
    raise ValueError(f"{column!r} is not the name or position of one of the table's columns.")


def _grid(n_panels: int) -> list[Axes]:
    across = 3 if n_panels == 3 or n_panels > 4 else min(n_panels, 2)
    size = (7.0, 4.2) if n_panels == 1 else None
    fig, _ = style.figure(-(-n_panels // across), across, size=size)
    for spare in fig.axes[n_panels:]:
        spare.remove()
    return fig.axes


def _draw(ax: Axes, table: pd.DataFrame, codes: np.ndarray, is_whole: bool) -> None:
    """Draw one panel. The rows of `table` beyond the last code are centres."""
    n_rows = len(codes)
    if table.shape[1] > 2:
        xy = _project(ax, table, n_rows)
    else:
        if table.shape[1] == 1:
            strip = np.concatenate([codes, np.arange(len(table) - n_rows)])
            table = pd.concat([table, pd.Series(pd.Categorical(strip), table.index)], axis=1)
            table.columns = [table.columns[0], "cluster"]
        elif str(table.columns[0]).lower() in ("lat", "latitude"):
            table = table.iloc[:, ::-1]
        xy = np.column_stack(
            [_along(ax.xaxis, table, 0, n_rows), _along(ax.yaxis, table, 1, n_rows)]
        )
        spans = np.nanmax(xy, axis=0) - np.nanmin(xy, axis=0)
        if is_whole and all(map(_is_number, table.dtypes)) and spans.max() < 4 * spans.min():
            ax.set_aspect("equal", adjustable="box" if _shares_axes(ax) else "datalim")
    style.draw_points(ax, xy[:n_rows], codes, alpha=0.85)
    ax.plot(*xy[n_rows:].T, **_CENTRE)


_CENTRE: dict[str, Any] = {
    "linestyle": "",
    "marker": "X",
    "markersize": 11,
    "color": style.INK,
    "markeredgecolor": "white",
}


def _shares_axes(ax: Axes) -> bool:
    return (
        len(ax.get_shared_x_axes().get_siblings(ax) + ax.get_shared_y_axes().get_siblings(ax)) > 2
    )


def _is_number(dtype: Any) -> bool:
    return is_numeric_dtype(dtype) and not is_bool_dtype(dtype)


def _along(axis: Any, table: pd.DataFrame, position: int, n_rows: int) -> np.ndarray:
    """Label an axis with a column, and return each row's place on it."""
    column = table.iloc[:, position]
    axis.set_label_text(style.plain(column.name, 40))
    if _is_number(column.dtype):
        if axis.get_scale() == "linear":
            axis.get_major_locator().set_params(nbins=5)  # long numbers would run together
        return column.to_numpy(dtype=float, na_value=np.nan)
    codes, levels = pd.factorize(column, sort=True, use_na_sentinel=False)
    if len(levels) <= MOST_LEVELS:
        shown = ["missing" if pd.isna(level) else style.plain(level, 14) for level in levels]
        slant = 30 if position == 0 and len("".join(shown)) > 30 else 0
        axis.set_ticks(range(len(levels)), shown, rotation=slant)
    jitter = np.random.RandomState(position).uniform(-0.25, 0.25, n_rows)
    return codes + np.pad(jitter, (0, len(codes) - n_rows))


def _project(ax: Axes, table: pd.DataFrame, n_rows: int) -> np.ndarray:
    is_categorical = [not _is_number(dtype) for dtype in table.dtypes]
    values = np.column_stack([_as_numbers(column) for _, column in table.items()])
    components = Components(values[:n_rows], is_categorical, by_range=any(is_categorical))
    xy, (first, second) = components(values), components.shares
    if not np.ptp(xy[:n_rows], axis=0).any():
        raise ValueError("The rows are all the same, so there is nothing to draw.")
    ax.set_xlabel(f"PCA 1 of {table.shape[1]} columns ({first:.0%} of the variance)")
    ax.set_ylabel(f"PCA 2 ({second:.0%})")
    if all(is_categorical):
        # Equal records would hide one another.
        xy[:n_rows] += np.random.RandomState(0).normal(0, 0.006 * np.ptp(xy), (n_rows, 2))
    return xy


def _as_numbers(column: pd.Series) -> np.ndarray:
    if not _is_number(column.dtype):
        return pd.factorize(column, use_na_sentinel=False)[0].astype(float)
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def _legend_entries(names: dict[int, str], has_centres: bool) -> list[Line2D]:
    entries = [
        Line2D([], [], ls="", marker=style.marker(code), color=style.colour(code), label=name)
        for code, name in list(names.items())[:MOST_IN_LEGEND]
    ]
    if len(names) > MOST_IN_LEGEND:
        entries[-1] = Line2D([], [], ls="", label=f"and {len(names) - MOST_IN_LEGEND + 1} more")
    return entries + ([Line2D([], [], label="centre", **_CENTRE)] if has_centres else [])
