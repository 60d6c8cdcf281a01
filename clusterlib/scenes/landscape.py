"""The cost of two centres on one column, for any positions of the two."""

from __future__ import annotations

import numpy as np


class Landscape:
    """Running sums over the sorted points, from which each cost takes one binary search."""

    def __init__(self, values: np.ndarray, weights: np.ndarray) -> None:
        order = np.argsort(values)
        self._origin = values.mean()  # sums of squares lose their digits far from zero
        self._x, w = values[order] - self._origin, weights[order]
        self._sums = np.pad(np.cumsum([w, w * self._x, w * self._x**2], axis=1), ((0, 0), (1, 0)))

    def costs(self, across: np.ndarray, up: np.ndarray) -> np.ndarray:
        """Return the cost of the centres (across[j], up[i]) in row i and column j."""
        low, high = (pick.outer(up, across) - self._origin for pick in (np.minimum, np.maximum))
        left = self._sums[:, np.searchsorted(self._x, (low + high) / 2)]
        return _cost(left, low) + _cost(self._sums[:, -1, None, None] - left, high)

    def valleys(self) -> np.ndarray:
        """Return (low centre, high centre, cost) for each local optimum, the cheapest first.

        Two clusters on a line lie either side of some gap, so every gap is tried.
        """
        left = self._sums[:, 1:-1]
        right = self._sums[:, -1:] - left
        low, high = left[1] / left[0], right[1] / right[0]
        border, costs = (low + high) / 2, _cost(left, low) + _cost(right, high)
        is_stable = (self._x[:-1] <= border) & (border <= self._x[1:])
        found = np.column_stack([low + self._origin, high + self._origin, costs.clip(0)])[is_stable]
        return found[found[:, 2].argsort()]


def _cost(sums: np.ndarray, centre: np.ndarray) -> np.ndarray:
    return sums[2] - 2 * centre * sums[1] + centre**2 * sums[0]
