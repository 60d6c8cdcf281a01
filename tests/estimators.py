"""Every estimator and main variant, for the tests that apply to them all."""

import numpy as np
import pytest
from sklearn.base import clone

import clusterlib as cl

MEANS = [
    cl.KMeans(),
    cl.KMeans(init="random", prune="groups"),
    cl.KMeans(init="k-means++", prune="region"),
    cl.FuzzyKMeans(),
]
MEDOIDS = [cl.PAM(), cl.CLARA(), cl.CLARANS(), cl.CLARANS(search="classic", n_init=2)]
MODES = [cl.KModes(), cl.KModes(init="huang"), cl.FuzzyKModes(), cl.FuzzyKModes(init="random")]
SPHERES = [cl.Forel(radius=0.4), cl.Forel2(search="halving")]  # these may not reach a given k

NUMERIC_WITH_K = [*MEANS, cl.Forel2(), *MEDOIDS]
NUMERIC = [*NUMERIC_WITH_K, *SPHERES]
CATEGORICAL = [*MODES, cl.PAM(metric="hamming"), cl.CLARANS(metric="gower")]
WITH_K = NUMERIC_WITH_K + CATEGORICAL
ALL = NUMERIC + CATEGORICAL


def each(models):
    """Run a test for each model, seeded."""
    seeded = [changed(model, random_state=0) for model in models]
    return pytest.mark.parametrize("model", seeded, ids=list(map(repr, models)))


def changed(model, **params):
    """Return a fresh copy with those of `params` that it has."""
    known = model.get_params()
    return clone(model).set_params(**{name: params[name] for name in params if name in known})


def is_fuzzy(model):
    return hasattr(model, "alpha")


def three_groups(n_rows=90, n_columns=4, seed=0):
    """Small whole numbers in three clear groups: fit for numeric and categorical methods alike."""
    rng = np.random.default_rng(seed)
    groups = np.arange(n_rows) % 3
    noise = rng.random((n_rows, n_columns)) < 0.15
    return (10.0 * groups[:, None] + noise), groups


def same_clusters(labels, others):
    return len(set(zip(labels, others, strict=True))) == len(set(labels)) == len(set(others))
