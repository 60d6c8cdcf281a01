"""Timing side by side, and storing what was measured."""

import argparse
import pkgutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

import pandas as pd
from threadpoolctl import threadpool_info

from clusterlib.core.paths import DATA

# BLAS and OpenMP threads spin for a while after their work, which would slow the next contestant.
SETTLE_SECONDS = 0.12


class Timed(NamedTuple):
    """The shortest time of a call, and what it returned."""

    seconds: float
    result: Any


@dataclass
class Row:
    """One line of a report. `ours` and `theirs` are in `unit`; `met` covers `check` too."""

    work: str
    ours: float
    peer: str = ""
    theirs: float = float("nan")
    unit: str = "s"
    goal: str = ""
    check: str = ""
    met: bool | None = None


def timed(
    call: Callable[[], Any], warm_up: Callable[[], Any] | None = None, brief: bool = False
) -> Timed:
    """Return the best of up to five calls, fewer if they are slow.

    The first call also warms up: it counts only if it takes seconds, so give a small `warm_up`
    where compiling may take that long. A `brief` timing spends a tenth of the time.
    """
    if warm_up is not None:
        warm_up()
    time.sleep(0 if brief else SETTLE_SECONDS)
    budget = 0.1 if brief else 1.0
    times: list[float] = []
    while len(times) < 5 and (sum(times) < budget or (len(times) < 2 and sum(times) < 4 * budget)):
        started = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - started)
    return Timed(min(times), result)


def speed_row(
    work: str, ours: Timed, peer: str, theirs: Timed, goal: float, check: str, as_good: bool
) -> Row:
    """Judge a pair of timings: `goal` times as fast as the peer, with a result `as_good`."""
    met = bool(as_good and theirs.seconds >= goal * ours.seconds)
    return Row(work, ours.seconds, peer, theirs.seconds, "s", f"{goal:g}x", check, met)


def store(name: str, table: pd.DataFrame) -> None:
    """Write a table where ``cl.datasets.results(name)`` finds it."""
    path = DATA / "results" / f"{name}.csv"
    table.to_csv(path, index=False, float_format="%.6g", encoding="utf-8", lineterminator="\n")


def run_parts(package: ModuleType) -> None:
    """Run the ``rows()`` of the chosen modules in `package`, then print and store each table."""
    kind = package.__name__.rpartition(".")[2]
    parts = [part.name for part in pkgutil.iter_modules(package.__path__) if part.name[0] != "_"]
    parser = argparse.ArgumentParser(description=package.__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    for part in parser.parse_args().parts or parts:
        module = import_module(f"{package.__name__}.{part}")
        pools = {
            f"{pool['internal_api']} {pool.get('architecture') or ''} x{pool['num_threads']}"
            for pool in threadpool_info()
        }
        print(f"\n{part} ({'; '.join(sorted(pools))})", flush=True)
        table = pd.DataFrame(module.rows())
        table.insert(5, "ratio", (table["theirs"] / table["ours"]).where(table["unit"] == "s"))
        print(table.to_string(index=False, float_format="{:.4g}".format, na_rep=""), flush=True)
        store(f"{kind}_{part}", table)
