"""Lay rows out in tiles for the kernels: as they come, or as the leaves of a tree of boxes."""

import numpy as np

from clusterlib.methods.forel.kernels import TILE, Pool, fill_tiles


def pool_of(values: np.ndarray, weights: np.ndarray, rows: np.ndarray, as_tree: bool) -> Pool:
    """Return a pool of these `rows` of the table."""
    n_tiles, width = -(-len(rows) // TILE), values.shape[1]
    n_leaves = 1 << (n_tiles - 1).bit_length() if as_tree else n_tiles
    numbers = np.empty(n_leaves * TILE, np.int32)
    numbers[: len(rows)], numbers[len(rows) :] = rows, -1
    pool = Pool(
        tiles=np.empty((n_tiles, width, TILE)),
        numbers=_by_place(values, numbers, len(rows)) if as_tree else numbers.reshape(-1, TILE),
        weights=np.empty((n_tiles, TILE)),
        inside=np.zeros((n_tiles, TILE), bool),
        n_inside=np.zeros(n_tiles, np.intp),
        due=np.zeros(n_tiles),
        travelled=np.zeros(1),
        boxes=np.empty((0, 2, width)),
    )
    fill_tiles(values, weights, pool)
    return pool._replace(boxes=_boxes(pool.tiles, n_leaves)) if as_tree else pool


def _by_place(values: np.ndarray, numbers: np.ndarray, n_rows: int) -> np.ndarray:
    """Halve the rows again and again, each part along its widest column, down to single tiles."""
    parts = numbers[None]
    while (half := parts.shape[1] // 2) >= TILE:
        glimpse = values[parts[:, :: half // 4].T]
        keys = values[parts, np.ptp(glimpse, axis=0).argmax(axis=1)[:, None]]
        keys[-1, parts[-1] < 0] = np.inf  # the empty slots gather at the end, and are cut off
        parts = np.take_along_axis(parts, keys.argpartition(half, axis=1), axis=1)
        parts = parts.reshape(-1, half)[: -(-n_rows // half)]
    return parts


def _boxes(tiles: np.ndarray, n_leaves: int) -> np.ndarray:
    boxes = np.full((2 * n_leaves, 2, tiles.shape[1]), [[np.inf], [-np.inf]])
    low, high = boxes[:, 0], boxes[:, 1]
    leaves = slice(n_leaves, n_leaves + len(tiles))
    low[leaves], high[leaves] = tiles.min(axis=2), tiles.max(axis=2)
    level = n_leaves
    while level := level // 2:
        left, right = slice(2 * level, 4 * level, 2), slice(2 * level + 1, 4 * level, 2)
        low[level : 2 * level] = np.minimum(low[left], low[right])
        high[level : 2 * level] = np.maximum(high[left], high[right])
    return boxes
