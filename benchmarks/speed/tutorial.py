"""The usual CLARANS tutorial, on the breast cancer table, beside pyclustering."""

import random
from collections.abc import Iterator

from pyclustering.cluster.clarans import clarans
from scipy.spatial.distance import cdist

import clusterlib as cl
from benchmarks.harness import Row, speed_row, timed


def rows() -> Iterator[Row]:
    X = cl.datasets.load("breast_cancer").X.to_numpy()

    def tutorial() -> float:
        random.seed(0)
        search = clarans(X.tolist(), 2, 3, 5).process()
        return cdist(X, X[search.get_medoids()]).min(axis=1).sum()

    ours = timed(lambda: cl.CLARANS(2, random_state=0).fit(X).inertia_, lambda: cl.PAM().fit(X))
    theirs = timed(tutorial)
    yield speed_row(
        "CLARANS, breast cancer, k=2",
        ours,
        "pyclustering clarans(data, 2, 3, 5)",
        theirs,
        goal=1000,
        check=f"cost {ours.result:,.0f} against {theirs.result:,.0f}",
        as_good=ours.result < theirs.result,
    )
