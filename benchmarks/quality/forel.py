"""How well default FOREL-2 finds known groups, beside scikit-learn's k-means with ten starts."""

from collections.abc import Iterator

import numpy as np
from sklearn.cluster import KMeans as SklearnKMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import minmax_scale

import clusterlib as cl
from benchmarks.harness import Row
from benchmarks.reference import FRANTI_SETS, franti

SEEDS = range(10)
PEER, UNIT = "scikit-learn, ten starts", "adjusted Rand index"


def labelled_sets() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    for device in ("amplifier", "regulator"):
        lots = cl.datasets.simulate_lots(device)
        yield f"simulated {device} lots", lots.X, lots.y
    for name in ("wine", "digits"):
        data = cl.datasets.load(name)
        yield name, data.X, data.y
    for name in FRANTI_SETS:
        yield name.capitalize(), *franti(name)


def rows() -> list[Row]:
    """Each figure is the mean over ten seeds, on min-max scaled columns."""
    found = []
    for name, X, y in labelled_sets():
        X, k = minmax_scale(X), len(np.unique(y))
        ours, theirs = (
            np.mean([adjusted_rand_score(y, model(seed).fit_predict(X)) for seed in SEEDS])
            for model in (
                lambda seed, k=k: cl.Forel2(k, random_state=seed),
                lambda seed, k=k: SklearnKMeans(k, n_init=10, random_state=seed),
            )
        )
        goal, met = "at most 0.03 below", bool(ours >= theirs - 0.03)
        found.append(Row(f"FOREL-2 on {name}", ours, PEER, theirs, UNIT, goal, met=met))
    ours, theirs = np.mean([(row.ours, row.theirs) for row in found], axis=0)
    work = f"FOREL-2, mean of the {len(found)} sets"
    return [*found, Row(work, ours, PEER, theirs, UNIT, "ahead", met=bool(ours > theirs))]
