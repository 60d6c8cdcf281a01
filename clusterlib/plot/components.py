"""The plane on which a wide table spreads out most: its first two principal components."""

import numpy as np
from sklearn.utils.extmath import randomized_svd, svd_flip

MOST_LEVELS = 30  # of a categorical column; rarer ones add little to a picture


class Components:
    """Projects rows of numbers and category codes, with NaN for gaps, onto a plane.

    Numbers go in as they are, unless `by_range`: then each column counts equally, as under Gower's
    distance. `shares` holds each component's share of the variance.
    """

    def __init__(self, values: np.ndarray, is_categorical: list[bool], by_range: bool) -> None:
        self._levels = {}
        for column in np.flatnonzero(is_categorical):
            levels, counts = np.unique(values[:, column], return_counts=True)
            self._levels[column] = levels[np.argsort(-counts, kind="stable")[:MOST_LEVELS]]
        spans = np.fmax.reduce(values) - np.fmin.reduce(values)
        self._scale = np.where(by_range & (spans > 0), spans, 1.0)

        features = self._features(values)
        self._mean = np.nansum(features, axis=0) / np.isfinite(features).sum(axis=0).clip(1)
        centred = np.nan_to_num(features - self._mean)
        left, sizes, directions = randomized_svd(centred, 2, n_oversamples=30, random_state=0)
        _, directions = svd_flip(left, directions, u_based_decision=False)
        self._basis = np.pad(directions, [(0, 2 - len(sizes)), (0, 0)]).T
        self.shares = np.pad(sizes**2, (0, 2 - len(sizes))) / ((centred**2).sum() or 1)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Return each row's place. A gap counts as its column's mean."""
        return np.nan_to_num(self._features(values) - self._mean) @ self._basis

    def lift(self, places: np.ndarray) -> np.ndarray:
        """Return the rows of a numeric table that lie on the plane at these places."""
        return self._mean + places @ self._basis.T

    def _features(self, values: np.ndarray) -> np.ndarray:
        numbers = np.delete(values / self._scale, list(self._levels), axis=1)
        # Scaled so that two categories are 1 apart, like the ends of a numeric column.
        one_hot = [(values[:, [j]] == levels) / np.sqrt(2) for j, levels in self._levels.items()]
        return np.hstack([numbers, *one_hot])
