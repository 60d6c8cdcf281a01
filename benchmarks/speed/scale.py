"""Time, peak memory and the answer to Ctrl-C on large tables, each fit in a fresh process.

It reads the peak from the ``resource`` module, so it needs Linux.
"""

import os
import resource
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import clusterlib as cl
from benchmarks.harness import Row

K, COLUMNS, BINDER_MB = 10, 16, 2000
SIZES = dict.fromkeys(
    ["Forel", "Forel2", "KMeans", "FuzzyKMeans", "KModes", "FuzzyKModes", "CLARA"],
    (100_000, 1_000_000),
) | {"PAM": (20_000,), "CLARANS": (100_000, 1_000_000, 2_000_000)}


def table_for(name: str, n_rows: int) -> np.ndarray:
    """Ten blobs that touch, or for k-modes ten records with half their cells drawn afresh."""
    rng = np.random.default_rng(0)
    groups = rng.integers(K, size=n_rows)
    if "Modes" in name:
        records = rng.integers(6, size=(K, COLUMNS))[groups]
        noisy = rng.random(records.shape, dtype=np.float32) < 0.5
        records[noisy] = rng.integers(6, size=noisy.sum())
        return records
    points = rng.normal(size=(n_rows, COLUMNS))
    for column in points.T:
        column += rng.normal(0, 1.5, K)[groups]
    return points


def measure(name: str, n_rows: int) -> Row:
    model = getattr(cl, name)()
    settings = {"n_clusters": K, "random_state": 0}
    model.set_params(**{key: settings[key] for key in settings if key in model.get_params()})
    X = table_for(name, n_rows)
    model.fit(X[: n_rows // 5])  # compile
    started = time.perf_counter()
    model.fit(X)
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    check, delay = f"{peak:,.0f} MB", 0.0
    if seconds > 1:
        started = time.perf_counter()
        try:
            threading.Timer(seconds / 3, os.kill, [os.getpid(), signal.SIGINT]).start()
            model.fit(X)
        except KeyboardInterrupt:
            delay = time.perf_counter() - started - seconds / 3
        check += f"; Ctrl-C in {delay:.2f} s"
    work, met = f"{name}, {n_rows:,} × {COLUMNS}", peak < BINDER_MB and delay < 1
    return Row(work, seconds, goal="2 GB; Ctrl-C in 1 s", check=check, met=met)


def rows() -> list[Row]:
    # A child starts with its parent's peak on record, unless it comes from a small fork server.
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as fresh:
        return [fresh.submit(measure, name, n).result() for name in SIZES for n in SIZES[name]]
