"""How often choose_k's verdict is right, on tables with no clusters and with plain ones.

The thresholds were set on tables of these kinds, from other seeds than those used here.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import clusterlib as cl
from benchmarks.harness import Row

SIZES = (60, 200, 600)
SEEDS = range(200, 204)
TURN = np.array([[0.8, 0.6], [-0.6, 0.8]])
Draw = Callable[[np.random.Generator, int], Any]


def _answers(rng: np.random.Generator, n: int, m: int, k: int = 1, noise: float = 1) -> np.ndarray:
    """Categories: each cell is its group's own answer, or with chance `noise` a random one."""
    typical = (np.arange(k)[:, None] + rng.integers(4, size=m)) % 4
    random = [rng.choice(4, n, p=rng.dirichlet([3] * 4)) for _ in range(m)]
    return np.where(rng.random((n, m)) < noise, np.transpose(random), typical[np.arange(n) % k])


def _blobs(rng: np.random.Generator, n: int, centres: Any) -> np.ndarray:
    centres = np.array(centres)
    return centres[np.arange(n) % len(centres)] + rng.normal(size=(n, centres.shape[1]))


def _mixed(numbers: np.ndarray, answers: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(numbers).join(pd.DataFrame(answers).astype(str).add_prefix("q"))


def _related(rng: np.random.Generator, n: int, m: int) -> np.ndarray:
    return rng.normal(size=(n, m)) + rng.normal(size=(n, 1))


MEANS, MODES, GOWER = cl.KMeans(), cl.KModes(), cl.CLARA(metric="gower")
NO_CLUSTERS: dict[str, tuple[Any, Draw]] = {
    "uniform, 1 column": (MEANS, lambda rng, n: rng.random((n, 1))),
    "uniform square": (MEANS, lambda rng, n: rng.random((n, 2))),
    "tilted rectangle": (MEANS, lambda rng, n: rng.random((n, 2)) * [2, 1] @ TURN),
    "triangle": (MEANS, lambda rng, n: rng.dirichlet([1, 1, 1], n)),
    "tilted cigar": (MEANS, lambda rng, n: rng.normal(size=(n, 2)) * [5, 1] @ TURN),
    "normal, 50 columns": (MEANS, lambda rng, n: rng.normal(size=(n, 50))),
    "skewed and correlated": (MEANS, lambda rng, n: np.exp(0.8 * _related(rng, n, 3))),
    "heavy tails": (MEANS, lambda rng, n: rng.standard_t(3, (n, 4))),
    "correlated ratings": (MEANS, lambda rng, n: _related(rng, n, 6).round().clip(-2, 2)),
    "one-hot": (MEANS, lambda rng, n: np.eye(4)[_answers(rng, n, 4)].reshape(n, -1)),
    "categories": (MODES, lambda rng, n: _answers(rng, n, 6)),
    "mixed": (GOWER, lambda rng, n: _mixed(rng.exponential(size=(n, 3)), _answers(rng, n, 2))),
}
# Centres are in standard deviations.
CLUSTERS: dict[str, tuple[Any, Draw, int]] = {
    "2 blobs, 1 column": (MEANS, lambda rng, n: _blobs(rng, n, [[0], [6]]), 2),
    "3 blobs, one far": (MEANS, lambda rng, n: _blobs(rng, n, [[0, 0], [8, 0], [30, 5]]), 3),
    "4 blobs in a row": (MEANS, lambda rng, n: _blobs(rng, n, np.outer(range(4), [5, 5])), 4),
    "5 blobs, 50 columns": (MEANS, lambda rng, n: _blobs(rng, n, 6 * np.eye(5, 50)), 5),
    "4 groups of categories": (MODES, lambda rng, n: _answers(rng, n, 10, 4, 0.3), 4),
    "3 groups, mixed": (
        GOWER,
        lambda rng, n: _mixed(_blobs(rng, n, 4 * np.eye(3)), _answers(rng, n, 4, 3, 0.2)),
        3,
    ),
}


def _row(name: str, model: Any, draw: Draw, true_k: int | None = None) -> Row:
    tables = [draw(np.random.default_rng([seed, n]), n) for n in SIZES for seed in SEEDS]
    choices = [cl.choose_k(model, table) for table in tables]
    said = Counter(choice.structure for choice in choices)
    check = ", ".join(f"{said[level]} {level}" for level in ("none", "weak", "clear"))
    unit = f"of {len(choices)}"
    if true_k is None:
        work = f"choose_k says none: {name}"
        return Row(
            work, said["none"], unit=unit, goal="never clear", check=check, met=not said["clear"]
        )
    found = sum(choice.k == true_k and choice.structure != "none" for choice in choices)
    work = f"choose_k finds k: {name}"
    return Row(work, found, unit=unit, goal="all", check=check, met=found == len(choices))


def rows() -> list[Row]:
    """Count the verdicts on each kind of table."""
    return [_row(name, *case) for name, case in (NO_CLUSTERS | CLUSTERS).items()]
