"""Counting votes on several attributes at once.

Three attributes of five categories make one of 125 combinations. A record then casts one vote in
place of three, and the combinations' totals are handed on to their categories afterwards.
"""

from math import prod

import numpy as np

MOST_COMBINATIONS = 128
RECORDS_PER_COMBINATION = 200  # with fewer, handing the totals on costs more than it saves


class Bundles:
    """The attributes of `columns`, joined into fewer, whose votes begin at `offsets`."""

    def __init__(self, columns: np.ndarray, levels: list[int]) -> None:
        most = min(MOST_COMBINATIONS, columns.shape[1] // RECORDS_PER_COMBINATION)
        self._shapes = [levels[:1]]
        joined = [columns[0]]
        for column, count in zip(columns[1:], levels[1:], strict=True):
            if prod(self._shapes[-1]) * count <= most:
                self._shapes[-1].append(count)
                joined[-1] = joined[-1] * count + column
            else:
                self._shapes.append([count])
                joined.append(column)
        self._is_joined = len(joined) < len(columns)
        self.columns = np.array(joined) if self._is_joined else columns
        self.offsets = np.cumsum([0, *map(prod, self._shapes)])

    def by_category(self, votes: np.ndarray) -> np.ndarray:
        """Turn a row of votes per combination into a row per category."""
        if not self._is_joined:
            return votes
        parts = []
        for shape, part in zip(self._shapes, np.split(votes, self.offsets[1:-1]), strict=True):
            grid, axes = part.reshape(*shape, -1), set(range(len(shape)))
            parts += [grid.sum(axis=tuple(axes - {axis})) for axis in range(len(shape))]
        return np.concatenate(parts)
