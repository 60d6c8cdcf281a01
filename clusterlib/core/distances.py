"""The metrics, each written once, and blocks of distances between the rows of a table.

Rows are first turned into points on which the metric is a plain sum over columns. A kernel then
takes a few points and *columns* of many others, so that its inner loop runs along memory and uses
vector instructions. Columns are always added in order: a pair has one distance, to the last bit,
whichever way round and in whichever block it is asked for.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import issymmetric

from clusterlib.core.checks import check_choice
from clusterlib.core.jit import kernel
from clusterlib.core.schema import Kind
from clusterlib.core.table import Table

KINDS: dict[str, Kind] = {
    "euclidean": "numeric",
    "manhattan": "numeric",
    "cosine": "numeric",
    "haversine": "numeric",
    "hamming": "categorical",
    "gower": "mixed",
    "precomputed": "precomputed",
}
EARTH_RADIUS_KM = 6371.0088
# Rows in one direction, or two names for one place, are this far apart from rounding alone.
_ROUNDING = {"cosine": 1e-28, "haversine": 1e-10}
_TILE = 512  # this many sums stay in the fastest cache while every column is added to them


def input_kind(metric: str) -> Kind:
    """Return how a table must be checked and encoded for `metric`; refuse an unknown one."""
    check_choice("metric", metric, KINDS)
    return KINDS[metric]


@dataclass(frozen=True, eq=False)
class Metric:
    """A metric, with what it has learned from a table.

    Attributes
    ----------
    name : str
        One of `KINDS`. Hamming's distance is the share of columns that differ. Gower's is the
        mean, over the columns that both rows have, of the difference as a share of the column's
        range, or of 0 or 1 for categories; rows with no column in common are at 1.
    low, span : ndarray or None
        For Gower, each column's smallest value and range. A constant column is left out.
    """

    name: str
    low: np.ndarray | None = None
    span: np.ndarray | None = None

    @classmethod
    def learn(cls, name: str, table: Table) -> Metric:
        """Fit the metric to a table that was checked as `input_kind` asks."""
        if name == "haversine":
            _check_coordinate_columns(table)
        if name != "gower":
            return cls(name)
        low = np.fmin.reduce(table.values, axis=0)
        span = np.nan_to_num(np.fmax.reduce(table.values, axis=0) - low)
        # Codes keep their steps of 1, so that any two categories are a whole range apart.
        is_coded = np.array([known is not None for known in table.schema.categories])
        return cls(name, low, np.where(is_coded, np.minimum(span, 1.0), span))

    def prepare(self, values: np.ndarray) -> np.ndarray:
        """Turn encoded rows into the points that `between` takes."""
        if self.name == "cosine":
            values = _directions(values)
        elif self.name == "haversine":
            values = _on_unit_sphere(values)
        elif self.low is not None and self.span is not None:
            varies = self.span > 0
            values = (values[:, varies] - self.low[varies]) / self.span[varies]
            # Only blank rows have this last column, which puts them at 0 from themselves.
            is_blank = np.isnan(values).all(axis=1)
            values = np.column_stack([values, np.where(is_blank, 0.0, np.nan)])
        return np.ascontiguousarray(values, dtype=np.float64)

    def between(self, points: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Return the distance from each prepared point to each other one; put the few first."""
        out = np.empty((len(points), len(others)))
        self.fill(np.ascontiguousarray(points), np.ascontiguousarray(others.T), 0, out)
        return out

    def fill(self, points: np.ndarray, columns: np.ndarray, start: int, out: np.ndarray) -> None:
        """Set ``out[i, j]`` to the distance from ``points[i]`` to ``columns[:, start + j]``."""
        if self.name == "manhattan":
            _absolute_differences(points, columns, start, out)
        elif self.name in ("hamming", "gower"):
            _mean_capped_differences(points, columns, start, out)
        else:
            _squared_differences(points, columns, start, self.name != "cosine", out)
        if self.name == "cosine":  # between unit vectors, 1 - cos = chord² / 2
            out *= 0.5
        elif self.name == "haversine":  # from the chord through the globe to the arc over it
            np.arcsin(np.minimum(np.multiply(out, 0.5, out=out), 1.0, out=out), out=out)
            out *= 2 * EARTH_RADIUS_KM


@dataclass(frozen=True, eq=False)
class Space:
    """The rows of a table under a metric, prepared once. Rows are positions in ``table.values``.

    Attributes
    ----------
    metric : Metric
        The fitted metric.
    points : ndarray
        The prepared rows, or the matrix itself if it is precomputed.
    """

    metric: Metric
    points: np.ndarray

    @classmethod
    def of(cls, table: Table, metric: str) -> Space:
        """Check and prepare a table that was encoded as `input_kind` asks."""
        fitted = Metric.learn(metric, table)
        if metric == "precomputed":
            return cls(fitted, table.values)
        points = fitted.prepare(table.all_values)  # so that an error gives the user's row number
        return cls(fitted, points if len(points) == len(table) else points[table.rows])

    def __len__(self) -> int:
        return len(self.points)

    @property
    def is_precomputed(self) -> bool:
        """Whether distances are looked up, not computed."""
        return self.metric.name == "precomputed"

    @property
    def pair_work(self) -> int:
        """Roughly how many operations one distance takes."""
        return 1 if self.is_precomputed else self.points.shape[1] + 2

    @cached_property
    def columns(self) -> np.ndarray:
        """The points again, a column at a time."""
        return np.ascontiguousarray(self.points.T)

    def block(self, rows: np.ndarray, start: int = 0, stop: int | None = None) -> np.ndarray:
        """Return the distance from each of `rows` to each row from `start` up to `stop`."""
        if self.is_precomputed:
            return np.ascontiguousarray(self.points[rows, start:stop])
        out = np.empty((len(rows), len(range(len(self))[start:stop])))
        self.metric.fill(self.points.take(rows, axis=0), self.columns, start, out)
        return out

    def between(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Return the distance from each of `rows` to each of `others`; put the few first."""
        if self.is_precomputed:
            return self.points[np.asarray(rows)[:, None], others]
        return self.metric.between(self.points.take(rows, axis=0), self.points.take(others, axis=0))

    def same(self, row: int, others: np.ndarray) -> np.ndarray:
        """Tell which of `others` are at distance zero from `row`."""
        if self.is_precomputed:
            return (self.points[row, others] == 0) | (self.points[others, row] == 0)
        return self.between(np.array([row]), others)[0] <= _ROUNDING.get(self.metric.name, 0.0)

    def are_apart(self, rows: np.ndarray) -> bool:
        """Tell whether no two of `rows` are the `same`."""
        for start in range(0, len(rows), _TILE):
            distances = self.between(rows[start : start + _TILE], rows)
            np.fill_diagonal(distances[:, start:], np.inf)
            if distances.min() <= _ROUNDING.get(self.metric.name, 0.0):
                return False
        return True

    def subset(self, rows: np.ndarray) -> Space:
        """Return the space of these rows alone, in this order, at the same distances."""
        points = self.between(rows, rows) if self.is_precomputed else self.points[rows]
        return Space(self.metric, points)

    def reversed(self) -> Space:
        """Return the space with each distance taken the other way; only a matrix can differ."""
        if self.is_precomputed and not issymmetric(self.points):
            return Space(self.metric, np.ascontiguousarray(self.points.T))
        return self


def _directions(values: np.ndarray) -> np.ndarray:
    largest = np.abs(values).max(axis=1, keepdims=True)
    if not largest.all():
        raise ValueError(
            f"Row {largest.argmin()} is all zeros, so it has no direction and no cosine distance. "
            "Leave it out, or use metric='euclidean'."
        )
    scaled = values / largest  # so that the squares neither overflow nor vanish
    return scaled / np.sqrt((scaled**2).sum(axis=1, keepdims=True))


def _check_coordinate_columns(table: Table) -> None:
    names = table.schema.names
    if len(names) != 2:
        raise ValueError(
            "metric='haversine' needs two columns, latitude and then longitude in degrees, "
            f"but X has {len(names)}."
        )
    first, second = (str(name).strip().lower() for name in names)
    if first.startswith(("lon", "lng")) or second.startswith("lat"):
        raise ValueError(
            f"metric='haversine' needs latitude first, but X has {list(names)}. Swap them."
        )


def _on_unit_sphere(degrees: np.ndarray) -> np.ndarray:
    for name, column, limit in zip(("latitude", "longitude"), degrees.T, (90, 360), strict=True):
        row = np.abs(column).argmax()
        if abs(column[row]) > limit:
            raise ValueError(
                f"Row {row} has {name} {column[row]:g}, beyond ±{limit}. metric='haversine' needs "
                "latitude and then longitude, in degrees."
            )
    latitude, longitude = np.ascontiguousarray(np.radians(degrees).T)
    ring = np.cos(latitude)
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])


@kernel
def _squared_differences(
    points: np.ndarray, columns: np.ndarray, start: int, take_root: bool, out: np.ndarray
) -> None:
    n_columns = len(columns)
    in_fours = n_columns - n_columns % 4
    for first in range(0, out.shape[1], _TILE):
        size = min(_TILE, out.shape[1] - first)
        at = start + first
        for i in range(len(points)):
            sums = out[i, first:]
            for j in range(size):
                sums[j] = 0.0
            for c in range(0, in_fours, 4):  # four columns for each load and store of the sums
                w, x, y, z = points[i, c], points[i, c + 1], points[i, c + 2], points[i, c + 3]
                ws, xs = columns[c, at:], columns[c + 1, at:]
                ys, zs = columns[c + 2, at:], columns[c + 3, at:]
                for j in range(size):
                    so_far = sums[j] + (ws[j] - w) ** 2 + (xs[j] - x) ** 2
                    sums[j] = so_far + (ys[j] - y) ** 2 + (zs[j] - z) ** 2
            for c in range(in_fours, n_columns):
                x, xs = points[i, c], columns[c, at:]
                for j in range(size):
                    sums[j] += (xs[j] - x) ** 2
            if take_root:
                for j in range(size):
                    sums[j] = np.sqrt(sums[j])


@kernel
def _absolute_differences(
    points: np.ndarray, columns: np.ndarray, start: int, out: np.ndarray
) -> None:
    for first in range(0, out.shape[1], _TILE):
        size = min(_TILE, out.shape[1] - first)
        for i in range(len(points)):
            sums = out[i, first:]
            for j in range(size):
                sums[j] = 0.0
            for c in range(len(columns)):
                x, xs = points[i, c], columns[c, start + first :]
                for j in range(size):
                    sums[j] += abs(xs[j] - x)


@kernel
def _mean_capped_differences(
    points: np.ndarray, columns: np.ndarray, start: int, out: np.ndarray
) -> None:
    """Codes that differ do so by 1 or more, so the cap serves categories as well as numbers."""
    shared = np.empty(_TILE)
    for first in range(0, out.shape[1], _TILE):
        size = min(_TILE, out.shape[1] - first)
        for i in range(len(points)):
            sums = out[i, first:]
            for j in range(size):
                sums[j] = shared[j] = 0.0
            for c in range(len(columns)):
                x, xs = points[i, c], columns[c, start + first :]
                if np.isnan(x):
                    continue
                for j in range(size):
                    gap = abs(xs[j] - x)
                    is_known = gap >= 0.0
                    capped = gap if gap < 1.0 else 1.0
                    sums[j] += capped if is_known else 0.0
                    shared[j] += 1.0 if is_known else 0.0
            for j in range(size):
                sums[j] = sums[j] / shared[j] if shared[j] > 0.0 else 1.0
