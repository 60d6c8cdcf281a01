"""One pass over the rows, in blocks that fit the cache, with pauses for progress and Ctrl-C."""

from collections.abc import Callable
from functools import partial

import numpy as np

from clusterlib.core.estimator import Search
from clusterlib.core.threads import run_blocks

MOST_LANES = 16
_WORK_BETWEEN_PAUSES = 2e8  # operations: a small part of a second
_TOTALS_IN_ALL_LANES = 2**18


def sweep(
    visit: Callable[[slice, np.ndarray], None],
    n_rows: int,
    *,
    block_rows: int,
    work_per_row: int,
    n_threads: int,
    n_totals: int = 0,
) -> Search[np.ndarray]:
    """Call ``visit(rows, totals)`` on each block of rows, and return what it added to `totals`.

    The blocks are dealt into lanes, each with totals of its own, and threads take whole lanes.
    So every sum is added in the same order at any thread count.
    """
    blocks = [slice(at, min(at + block_rows, n_rows)) for at in range(0, n_rows, block_rows)]
    n_lanes = max(1, min(MOST_LANES, len(blocks), _TOTALS_IN_ALL_LANES // max(n_totals, 1)))
    totals = np.zeros((n_lanes, n_totals))

    def visit_lanes(wave: list[slice], first: int, stop: int) -> None:
        for lane in range(first, stop):
            for rows in wave[lane::n_lanes]:
                visit(rows, totals[lane])

    block_work = min(block_rows, n_rows) * work_per_row
    wave_size = n_lanes * max(1, int(_WORK_BETWEEN_PAUSES / (n_lanes * block_work)))
    for at in range(0, len(blocks), wave_size):
        wave = blocks[at : at + wave_size]
        task = partial(visit_lanes, wave)
        run_blocks(task, min(n_lanes, len(wave)), n_threads, len(wave) * block_work)
        yield None
    return totals[0] if n_lanes == 1 else totals.sum(axis=0)
