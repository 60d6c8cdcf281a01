"""A quick way to encode a large array whose categories are already small whole numbers."""

from typing import Any

import numpy as np

from clusterlib.core.jit import kernel

_FEWEST_CELLS = 200_000  # a smaller table is not worth compiling for


def factorize_small_integers(cells: Any) -> tuple[np.ndarray, tuple[np.ndarray, ...]] | None:
    """Return the codes and categories that `pd.factorize` gives each column, if this way applies.

    It reads the array once, row by row, and looks each cell up in a table without hashing it.
    """
    if not isinstance(cells, np.ndarray) or cells.dtype.kind != "i" or cells.size < _FEWEST_CELLS:
        return None
    low, high = int(cells.min()), int(cells.max())
    if high - low >= len(cells):
        return None
    code_of = np.full((cells.shape[1], high - low + 1), -1, np.int32)
    codes = np.empty(cells.shape, np.int32)
    _number_in_order_of_appearance(cells, low, code_of, codes)
    seen = [np.flatnonzero(row >= 0) for row in code_of]
    values = [low + found[row[found].argsort()] for row, found in zip(code_of, seen, strict=True)]
    return codes, tuple(column.astype(object) for column in values)


@kernel
def _number_in_order_of_appearance(
    cells: np.ndarray, low: int, code_of: np.ndarray, codes: np.ndarray
) -> None:
    n_seen = np.zeros(cells.shape[1], np.int32)
    for i in range(cells.shape[0]):
        for j in range(cells.shape[1]):
            place = np.uint64(cells[i, j] - low)
            if code_of[j, place] < 0:
                code_of[j, place] = n_seen[j]
                n_seen[j] += 1
            codes[i, j] = code_of[j, place]
