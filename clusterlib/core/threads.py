"""Run a serial kernel over fixed blocks of rows on several threads.

The blocks depend on the data alone, and each keeps its own partial results. So the sums are added
in the same order, and the result is identical, at any thread count.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise
from typing import TypeVar

import joblib

from clusterlib.core.tiles import TILE_ROWS

Result = TypeVar("Result")

# Waking a thread takes about as long as this many arithmetic operations.
WORTH_A_THREAD = 500_000


def thread_count(n_threads: int | None) -> int:
    """Return `n_threads`, or by default the usable cores, within ``OMP_NUM_THREADS``.

    Worker processes of joblib and Dask set that variable, so they are not oversubscribed.
    """
    if n_threads is not None:
        return n_threads
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(_cores(), int(limit)) if limit.isdigit() and int(limit) > 0 else _cores()


def run_blocks(
    task: Callable[[int, int], Result], n_blocks: int, n_threads: int, work: float
) -> list[Result]:
    """Call ``task(first, stop)`` on consecutive shares of ``range(n_blocks)``.

    `work` is a rough count of the operations in all: small jobs stay on the calling thread.
    How the blocks are shared out must not affect what `task` computes for each of them.
    """
    shares = int(min(n_threads, n_blocks, work / WORTH_A_THREAD))
    if shares <= 1:
        return [task(0, n_blocks)]
    edges = [n_blocks * share // shares for share in range(shares + 1)]
    pool = _pool(os.getpid())
    others = [pool.submit(task, edges[share], edges[share + 1]) for share in range(1, shares)]
    try:
        return [task(0, edges[1])] + [other.result() for other in others]
    except BaseException:
        wait(others)  # after Ctrl-C, nothing may still be writing to the caller's arrays
        raise


def run_rows(
    task: Callable[[slice], Result], n_rows: int, n_threads: int, work_per_row: float
) -> list[Result]:
    """Call `task` on fixed slices of the rows, and return its results in the rows' order."""
    n_pieces = int(n_rows * work_per_row / WORTH_A_THREAD)
    if n_pieces < 4:
        return [task(slice(0, n_rows))]
    # Few pieces, since each call costs time; but short ones, for the cache and for Ctrl-C.
    few, short = min(max(n_pieces // 8, 2), 8), max(n_rows // 2**15, n_pieces // 1000)
    n_tiles = -(-n_rows // TILE_ROWS)  # a slice never splits one
    n_pieces = min(max(few, short) // 2 * 2, n_tiles)

    def run_share(first: int, stop: int) -> list[Result]:
        edges = [n_tiles * piece // n_pieces * TILE_ROWS for piece in range(first, stop + 1)]
        return [task(slice(start, min(end, n_rows))) for start, end in pairwise(edges)]

    shares = run_blocks(run_share, n_pieces, n_threads, n_rows * work_per_row)
    return [result for share in shares for result in share]


@cache
def _cores() -> int:
    return joblib.cpu_count()  # knows about containers' limits, as on Binder


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One pool per process: a forked child inherits none of its parent's threads."""
    return ThreadPoolExecutor(max(_cores(), 4), thread_name_prefix="clusterlib")
