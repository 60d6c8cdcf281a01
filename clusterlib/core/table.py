"""The checked rows that a search works on, and ways to choose distinct ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

from clusterlib.core.checks import check_weights
from clusterlib.core.schema import Kind, Schema, as_cells

_LARGEST_CHUNK = 50_000


class SameRows(Protocol):
    """Tells which of `others` are at distance zero from `row`."""

    def __call__(self, row: int, others: np.ndarray, /) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class Table:
    """Encoded rows with positive weights. A row of weight zero is absent from the search.

    Attributes
    ----------
    values : ndarray
        The rows that are present, encoded as `Schema` describes.
    weights : ndarray
        Their weights.
    rows : ndarray
        Their row numbers in the user's table.
    schema : Schema
        The columns.
    all_values : ndarray
        Every row of the user's table, encoded; the same array as `values` if none is absent.
    """

    values: np.ndarray
    weights: np.ndarray
    rows: np.ndarray
    schema: Schema
    all_values: np.ndarray

    @classmethod
    def check(cls, X: Any, kind: Kind, sample_weight: Any = None) -> Table:
        """Check and encode a user's table and weights."""
        schema, all_values = Schema.learn(X, kind)
        if kind == "precomputed":
            _check_distance_matrix(all_values)
        weights = check_weights(sample_weight, len(all_values))
        if sample_weight is None or weights.all():
            return cls(all_values, weights, np.arange(len(weights)), schema, all_values)
        rows = np.flatnonzero(weights)
        if kind in ("categorical", "mixed"):  # absent rows must not shape the categories
            cells = as_cells(X)
            present = cells.iloc[rows] if isinstance(cells, pd.DataFrame) else cells[rows]
            schema, _ = Schema.learn(present, kind)
            all_values = schema.encode(cells)
        values = all_values[np.ix_(rows, rows)] if kind == "precomputed" else all_values[rows]
        return cls(values, weights[rows], rows, schema, all_values)

    def __len__(self) -> int:
        return len(self.values)

    def positions(self, init: Any) -> np.ndarray:
        """Turn the user's row numbers into positions in `values`."""
        numbers = np.asarray(init)
        if numbers.ndim != 1 or numbers.dtype.kind not in "iu":
            raise ValueError(f"init must be a list of whole row numbers, not {init!r}.")
        n_rows = len(self.all_values)
        faults = {
            f"is out of range for {n_rows} rows": (numbers < 0) | (numbers >= n_rows),
            "is repeated": pd.Index(numbers).duplicated(),
            "has weight zero": ~np.isin(numbers, self.rows),
        }
        for fault, is_bad in faults.items():
            if is_bad.any():
                raise ValueError(f"Row {numbers[is_bad][0]} in init {fault}.")
        return np.searchsorted(self.rows, numbers)

    def encode_start(self, init: Any, n_clusters: int) -> np.ndarray:
        """Check and encode starting centres that are given in the user's own values."""
        try:
            centres = self.schema.encode(init)
        except ValueError as error:
            raise ValueError(f"init must be a table of starting centres. {error}") from error
        if len(centres) != n_clusters:
            raise ValueError(f"init holds {len(centres)} centres, but n_clusters={n_clusters}.")
        return centres.copy()

    def require_distinct(self, n_clusters: int, same: SameRows | None = None) -> None:
        """Refuse a table with fewer distinct rows than clusters."""
        found = self.count_distinct(n_clusters, same)
        if found < n_clusters:
            raise ValueError(
                f"n_clusters={n_clusters}, but X has only {found} distinct "
                f"row{'s' * (found > 1)} (n_samples={len(self)}). Ask for at most {found}."
            )

    def count_distinct(self, enough: int, same: SameRows | None = None) -> int:
        """Count the distinct rows, but no further than `enough`."""
        if same is None and len(set(self.values[: 2 * enough, 0].tolist())) >= enough:
            return enough  # the usual case: one column tells enough rows apart
        chunks = (np.arange(part.start, part.stop) for part in _chunks(range(len(self)), enough))
        return len(self._first_distinct(chunks, enough, same))

    def random_rows(
        self, count: int, rng: np.random.Generator, same: SameRows | None = None
    ) -> np.ndarray:
        """Draw the positions of `count` distinct rows, in proportion to their weights."""

        def candidates() -> Iterator[np.ndarray]:
            yield draw_by_weight(self.weights, 2 * count, rng)
            # Mostly copies, it seems: go through every row, in a weighted random order.
            yield from _chunks(np.argsort(rng.exponential(size=len(self)) / self.weights), count)

        return self._first_distinct(candidates(), count, same)

    def _first_distinct(
        self, chunks: Iterable[np.ndarray], count: int, same: SameRows | None
    ) -> np.ndarray:
        same = same or self._equal_rows
        chosen: list[int] = []
        for others in chunks:
            for row in chosen:
                others = others[~same(row, others)]
            while others.size and len(chosen) < count:
                chosen.append(int(others[0]))
                others = others[1:][~same(chosen[-1], others[1:])]
            if len(chosen) == count:
                break
        return np.array(chosen, dtype=np.intp)

    def _equal_rows(self, row: int, others: np.ndarray) -> np.ndarray:
        equal = self.values[others, 0] == self.values[row, 0]
        if equal.any():
            equal[equal] = (self.values[others[equal]] == self.values[row]).all(axis=1)
        return equal


def draw_by_weight(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw `count` positions with replacement, in proportion to `weights`."""
    running = np.cumsum(weights)
    return np.searchsorted(running[:-1], rng.random(count) * running[-1], side="right")


def _chunks(order: Any, wanted: int) -> Iterator[Any]:
    """Cut `order` into growing pieces, since the first small one is usually enough."""
    start, size = 0, 2 * wanted
    while start < len(order):
        yield order[start : start + size]
        start, size = start + size, min(8 * size, max(size, _LARGEST_CHUNK))


def _check_distance_matrix(matrix: np.ndarray) -> None:
    if matrix.shape[0] != matrix.shape[1]:
        fault = f"A precomputed matrix must be square, but its shape is {matrix.shape}"
    elif matrix.min() < 0:
        row, column = np.unravel_index(matrix.argmin(), matrix.shape)
        fault = f"Negative values in data: {matrix.min():g} in row {row}, column {column}"
    elif matrix.diagonal().any() and matrix.diagonal().max() > 1e-6 * matrix.max():
        row = matrix.diagonal().argmax()  # a smaller entry may be rounding in float32
        fault = f"The diagonal must be zero, but row {row} has {matrix[row, row]:g}"
    else:
        return
    raise ValueError(
        f"{fault}. metric='precomputed' needs the distance between each pair of rows. "
        "Are these similarities? Then turn them into distances first, such as 1 - similarity."
    )
