"""Turn rows into *tiles*: a few dozen rows stored by column, so that each row has a lane."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from clusterlib.core import lanes
from clusterlib.core.jit import inner_kernel
from clusterlib.core.lanes import LANES

TILE_ROWS = 2 * LANES


@register_jitable
def tiles_for(n_rows: int, n_columns: int, dtype: Any) -> np.ndarray:
    """Make room for `n_rows` rows, as ``(tile, column, slot)``."""
    n_tiles = -(-n_rows // TILE_ROWS)
    room = lanes.aligned(n_tiles * n_columns, TILE_ROWS, dtype)
    return room.reshape(n_tiles, n_columns, TILE_ROWS)


@inner_kernel
def fill_tile(
    points: np.ndarray, rows: np.ndarray, origin: np.ndarray, scale: float, tile: np.ndarray
) -> None:
    """Set ``tile[j, t]`` to ``(points[rows[t], j] - origin[j]) * scale``.

    Slots past the end of `rows` repeat its last row.
    """
    n_columns = len(tile)
    for t in range(0, TILE_ROWS, LANES):
        if n_columns < 4:
            for j in range(n_columns):
                column = lanes.gather(points, rows, t, j)
                lanes.store(tile, (j, t), (column - origin[j]) * scale)
            continue
        for four in range(0, n_columns, 4):
            j = min(four, n_columns - 4)  # the last four may overlap with those before
            w, x, y, z = lanes.gather_four(points, rows, t, j)
            lanes.store(tile, (j, t), (w - origin[np.uint64(j)]) * scale)
            lanes.store(tile, (j + 1, t), (x - origin[np.uint64(j + 1)]) * scale)
            lanes.store(tile, (j + 2, t), (y - origin[np.uint64(j + 2)]) * scale)
            lanes.store(tile, (j + 3, t), (z - origin[np.uint64(j + 3)]) * scale)
