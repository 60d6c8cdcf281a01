"""The free rows, and finding those near a sphere.

A few spheres read the table as it is. More of them repay a copy in tiles, which is quicker to
measure; and many repay a tree of boxes, which tells which tiles a sphere could reach.
"""

from typing import Literal, NamedTuple

import numpy as np

from clusterlib.core import lanes
from clusterlib.core.jit import inner_kernel, kernel
from clusterlib.core.lanes import LANES
from clusterlib.core.tiles import TILE_ROWS, fill_tile, tiles_for
from clusterlib.methods.squares import squares_in_tile

SLACK = 1e-12  # each shortcut errs by this share on the safe side, which outweighs rounding
Layout = Literal["list", "tiles", "tree"]


class Pool(NamedTuple):
    """Rows for the spheres to take. One that is taken keeps its slot in a tile."""

    rows: np.ndarray  # their numbers in the table
    size: np.ndarray  # one number: how many of those count
    tiles: np.ndarray  # (tile, column, slot); may be empty
    boxes: np.ndarray  # (node, 2, column): corners; node i has children 2i and 2i + 1; may be empty
    near: np.ndarray  # the tiles that a sphere could reach
    measured_by: np.ndarray  # for each tile: the last sphere to measure it...
    due: np.ndarray  # ...and how far that will have travelled when a row may come within reach


def pool_of(values: np.ndarray, rows: np.ndarray, layout: Layout) -> Pool:
    """Return a pool of these `rows` of the table."""
    n_rows, width = len(rows), values.shape[1]
    tiles = tiles_for(0 if layout == "list" else n_rows, width, np.float64)
    n_leaves = 1 << (len(tiles) - 1).bit_length()
    if layout == "tree":
        numbers = np.full(n_leaves * TILE_ROWS, -1, np.int32)
        numbers[:n_rows] = rows
        rows = _by_place(values, numbers, n_rows).ravel()
        rows = rows[rows >= 0]
    rows = rows.astype(np.uint32, copy=False)
    _fill_tiles(values, rows, tiles)
    boxes = _boxes(tiles, n_leaves) if layout == "tree" else np.empty((0, 2, width))
    near, measured_by, due = np.arange(len(tiles)), np.full(len(tiles), -1), np.zeros(len(tiles))
    return Pool(rows, np.array([n_rows]), tiles, boxes, near, measured_by, due)


@inner_kernel
def list_near(
    labels: np.ndarray,
    pool: Pool,
    sphere: int,
    centre: np.ndarray,
    travelled: float,
    reach: float,
    listed: np.ndarray,
    size: int,
) -> tuple[int, int]:
    """Extend ``listed[:size]`` by the free rows within `reach`; return its size, and the work."""
    rows, _, tiles, boxes, near, measured_by, due = pool
    reach, width = reach * (1 + SLACK), len(centre)
    limit = reach * reach
    n_near = _tiles_near(boxes, centre, limit, near) if len(boxes) else len(tiles)
    work = n_near * 8 * width if len(boxes) else 0
    for tile in near[:n_near]:
        if measured_by[tile] == sphere and due[tile] > travelled:
            continue
        left, right = squares_in_tile(tiles[tile], centre)
        gap = np.sqrt(-lanes.largest(0 - lanes.minimum(left, right))) * (1 - SLACK) - reach
        measured_by[tile], due[tile] = sphere, travelled + gap
        work += TILE_ROWS * (width + 4)
        within = lanes.bits(left <= limit) | lanes.bits(right <= limit) << LANES
        first = tile * TILE_ROWS
        for slot in range(min(TILE_ROWS, len(rows) - first) if within else 0):
            row = listed[np.uint64(size)] = rows[np.uint64(first + slot)]
            size += (within >> slot) & (labels[row] < 0)
    return size, work


@inner_kernel
def drop_taken(pool: Pool, labels: np.ndarray) -> None:
    """Close the gaps in a mere list."""
    if len(pool.tiles) == 0:
        rows, size = pool.rows, np.uint64(0)
        for place in range(pool.size[0]):
            row = rows[size] = rows[place]
            size += np.uint64(labels[row] < 0)
        pool.size[0] = size


@inner_kernel
def _tiles_near(boxes: np.ndarray, centre: np.ndarray, limit: float, near: np.ndarray) -> int:
    """List in `near` the tiles whose boxes come within a squared distance; return how many."""
    first_leaf, n_near, node = len(boxes) // 2, 0, 1
    while node > 0:
        gap = 0.0
        for j in range(len(centre)):
            gap += max(boxes[node, 0, j] - centre[j], centre[j] - boxes[node, 1, j], 0.0) ** 2
        if gap < np.inf and gap <= limit:
            if node < first_leaf:
                node *= 2
                continue
            near[n_near] = node - first_leaf
            n_near += 1
        while node % 2 == 1:  # climb to the next branch that is still to be visited
            node //= 2
        if node > 0:
            node += 1
    return n_near


@kernel
def _fill_tiles(values: np.ndarray, rows: np.ndarray, tiles: np.ndarray) -> None:
    zeros = np.zeros(values.shape[1])
    for tile in range(len(tiles)):
        fill_tile(values, rows[tile * TILE_ROWS :], zeros, 1.0, tiles[tile])


def _by_place(values: np.ndarray, numbers: np.ndarray, n_rows: int) -> np.ndarray:
    """Halve the rows again and again, each part along its widest column, down to single tiles."""
    parts = numbers[None]
    while (half := parts.shape[1] // 2) >= TILE_ROWS:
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
