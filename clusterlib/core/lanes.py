"""Sixteen numbers that a kernel works on at once, with the processor's vector instructions.

numba vectorises an innermost loop by itself, but keeps that loop's results in memory. *Lanes* stay
in registers across any loops. Read them as a NumPy array of length 16: ``+ - * /``, comparisons
and ``abs`` act on each lane, and a plain number is repeated, in the lanes' own type.

Each function's body says what it means, and is what runs when compiling is switched off.
`lane_instructions` tells numba how to compile them, for any processor.
"""

from typing import Any, TypeAlias

import numpy as np
from numba.extending import register_jitable

LANES = 16
Lanes: TypeAlias = Any
Index: TypeAlias = int | tuple[int, ...]

# For each byte: the places of its set bits, in eight cells, and how many there are.
_BITS = np.arange(257)[:, None] >> np.arange(8) & 1
_SET_BITS = np.argsort(1 - _BITS, kind="stable").astype(np.uint32).ravel()
_N_SET_BITS = _BITS.sum(axis=1)


@register_jitable
def padded(count: int) -> int:
    """Round `count` up to whole vectors. As with any index in a kernel, no bounds are checked."""
    return -(-count // LANES) * LANES


@register_jitable
def aligned(n_rows: int, n_columns: int, dtype: Any) -> np.ndarray:
    """Return an empty table that starts on a cache line; a vector across two is twice as slow."""
    room = np.empty(n_rows * n_columns + LANES, dtype)
    skip = -np.int64(room.ctypes.data) % 64 // room.itemsize
    return room[skip : skip + n_rows * n_columns].reshape(n_rows, n_columns)


def load(array: np.ndarray, index: Index) -> Lanes:
    """Read ``array[index]`` and the fifteen cells that follow it in memory."""
    return array.ravel()[_cells(array, index)]


def store(array: np.ndarray, index: Index, values: Lanes) -> None:
    """Write the cells that `load` reads, in the array's own precision."""
    array.ravel()[_cells(array, index)] = values


def load_within(array: np.ndarray, first: int) -> Lanes:
    """Read from cell `first` on, counting row by row. Lanes past the end repeat the last cell."""
    return array.take(first + np.arange(LANES), mode="clip")


def store_within(array: np.ndarray, first: int, values: Lanes) -> None:
    """Write to a 1-D array from `first` on, and leave out the lanes that fall past its end."""
    array[first : first + LANES] = values[: len(array[first:])]


def gather(table: np.ndarray, rows: np.ndarray, first: int, column: int) -> Lanes:
    """Read one column of the sixteen rows that ``load_within(rows, first)`` names."""
    return table[load_within(rows, first), column]


def gather_four(table: np.ndarray, rows: np.ndarray, first: int, column: int) -> tuple[Lanes, ...]:
    """`gather` four neighbouring columns, for little more than the price of one."""
    return tuple(gather(table, rows, first, column + step) for step in range(4))


def prefetch(array: np.ndarray, cell: int) -> None:
    """Start fetching a cell, counted row by row, for later. One past the end does no harm."""


@register_jitable
def prefetch_row(table: np.ndarray, row: int) -> None:
    """Start fetching a row of doubles, of which eight fill a cache line."""
    width = table.shape[1]
    for column in range(0, width + 7, 8):
        prefetch(table, row * width + min(column, width - 1))


def repeat(value: Any) -> Lanes:
    """Put one number in every lane."""
    return np.full(LANES, value)


def double(values: Lanes) -> Lanes:
    """Convert to double precision."""
    return values.astype(np.float64)


def where(condition: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    """Choose lane by lane, without a branch."""
    return np.where(condition, chosen, otherwise)


def minimum(first: Lanes, second: Lanes) -> Lanes:
    """The smaller in each lane; `second` if either is NaN."""
    return np.where(first < second, first, second)


def maximum(first: Lanes, second: Lanes) -> Lanes:
    """The larger in each lane; `second` if either is NaN."""
    return np.where(first > second, first, second)


def sqrt(values: Lanes) -> Lanes:
    """The square root of each lane."""
    return np.sqrt(values)


def total(values: Lanes) -> Any:
    """Add the lanes up."""
    return values.sum()


def largest(values: Lanes) -> Any:
    """The value in the largest lane."""
    return values.max()


def bits(condition: Lanes) -> int:
    """The truth values as the binary digits of one number, with lane 0 as the lowest."""
    return int(condition @ 2 ** np.arange(LANES))


@register_jitable
def append_true(places: np.ndarray, size: int, first: int, truths: int, stop: int) -> int:
    """Extend ``places[:size]`` by `first` + each lane that is set in `truths`; return the new size.

    Places from `stop` on are left out. It writes whole vectors, to avoid branches that cannot be
    predicted, so `places` needs two to spare.
    """
    truths &= (1 << min(stop - first, LANES)) - 1
    for half in (0, 8):
        byte = truths >> half & 255
        store(places, size, load(_SET_BITS, 8 * byte) + (first + half))
        size += _N_SET_BITS[np.uint64(byte)]
    return size


def _cells(array: np.ndarray, index: Index) -> np.ndarray:
    return np.ravel_multi_index(np.array(index, np.intp, ndmin=1), array.shape) + np.arange(LANES)
