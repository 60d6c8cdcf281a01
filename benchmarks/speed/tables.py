"""Reading a clean file beside pandas, and the workbench from a mixed file to its profile."""

import time
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import clusterlib as cl
from benchmarks.harness import Row, speed_row, timed

N_GROUPS = 5


def customers(n_rows: int) -> pd.DataFrame:
    """Return an ID, six numbers and four categories for rows from five groups, taken in turn."""
    rng = np.random.default_rng(0)
    group = np.arange(n_rows) % N_GROUPS
    numbers = rng.normal(100, 20, (N_GROUPS, 6))[group] + rng.normal(0, 8, (n_rows, 6))
    table = pd.DataFrame(numbers.round(2)).add_prefix("amount ")
    words = np.array(["north", "south", "east", "west", "Zürich", "online"], dtype=object)
    for column in range(4):
        usual = rng.permutation(len(words))[group]
        chosen = np.where(rng.random(n_rows) < 0.85, usual, rng.integers(len(words), size=n_rows))
        table[f"answer {column}"] = words[chosen]
    table = table.mask(rng.random(table.shape) < 0.01)
    table.insert(0, "id", np.arange(1, n_rows + 1))
    return table


def reading(folder: Path) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    mixed = customers(100_000)
    tables = {
        "100,000 x 11 mixed": mixed,
        "100,000 x 16 decimals": pd.DataFrame(rng.normal(size=(100_000, 16)).round(4)),
        "100,000 x 16 whole numbers": pd.DataFrame(rng.integers(1000, size=(100_000, 16))),
        "100,000 x 20 words": cl.datasets.load("soybean4")
        .X.iloc[:, :20]
        .sample(100_000, replace=True, random_state=0),
        "100,000 x 11 with names": mixed.assign(id=[f"Customer {n}" for n in mixed["id"]]),
        "1,000 x 11 mixed": mixed.head(1000),
    }
    for name, table in tables.items():
        path = folder / "clean.csv"
        table.add_prefix("x").to_csv(path, index=False)
        ours, theirs = timed(partial(cl.read_table, path)), timed(partial(pd.read_csv, path))
        same = ours.result.equals(theirs.result)
        check = "same table" if same else "another table"
        yield speed_row(f"read_table, {name}", ours, "pandas.read_csv", theirs, 0.5, check, same)


def file_to_profile(path: Path) -> tuple[float, str, bool]:
    """Return the seconds that the workbench takes, pictures included, and what it found."""
    started = time.perf_counter()
    bench = cl.workbench(path).run()
    seconds = time.perf_counter() - started
    agreement = adjusted_rand_score(np.arange(len(bench.labels)) % N_GROUPS, bench.labels)
    found = f"k={bench.evidence.k}, adjusted Rand index {agreement:.2f}"
    return seconds, found, bench.evidence.k == N_GROUPS


def peak_megabytes(path: Path) -> float:
    """Return the most that Python and NumPy held at once. Tracing is slow, so it is not timed."""
    tracemalloc.start()
    file_to_profile(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        yield from reading(folder)
        warm_up, small, large = paths = [folder / f"{n}.csv" for n in (21_000, 10**5, 10**6)]
        for path in paths:
            customers(int(path.stem)).to_csv(path, index=False)
        file_to_profile(warm_up)

        work = "mixed file to profile, k from 2 to 10"
        base, found, right = file_to_profile(small)
        yield Row(f"{work}, 100,000 rows", base, goal="10 s", check=found, met=right and base <= 10)
        seconds, found, right = file_to_profile(large)
        check = f"{seconds / base:.1f}x the time; {found}"
        met = right and seconds <= 12 * base
        yield Row(f"{work}, 1,000,000 rows", seconds, goal="12x at most", check=check, met=met)

        base, peak = peak_megabytes(small), peak_megabytes(large)
        yield Row("its peak memory, 100,000 rows", base, unit="MB")
        check, met = f"{peak / base:.1f}x the memory", peak <= 12 * base
        yield Row(
            "its peak memory, 1,000,000 rows",
            peak,
            unit="MB",
            goal="12x at most",
            check=check,
            met=met,
        )
