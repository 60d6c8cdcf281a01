"""A table like a given one, but with no clusters: the yardstick for a silhouette.

Any method cuts any table into k pieces, and a long, skewed or coarse table gives those pieces a
high silhouette. So the imitation keeps what is mere shape (each column's range and skew, the
outliers, and the correlations between numbers) and loses what makes clusters (valleys, and ties
between categories).
"""

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import pdist, squareform
from scipy.special import ndtri
from scipy.stats import rankdata
from sklearn.utils.extmath import randomized_svd

_FEW_VALUES = 12
_IMITATED = 0.98
_MAP_AXES = 50


def structureless(
    values: np.ndarray, is_category: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return rows of the same shape as the encoded `values`, drawn from one unbroken cloud."""
    n_values = np.array([len(np.unique(column[~np.isnan(column)])) for column in values.T])
    is_amount = ~is_category & (n_values > 2)
    imitation = np.empty_like(values)
    for columns in _variables(values, np.flatnonzero(~is_amount), ~is_category & (n_values == 2)):
        imitation[:, columns] = rng.permutation(values[:, columns])
    if not is_amount.any():
        return imitation

    # The farthest rows stay as they are. Outliers then lift the real silhouette and the baseline
    # alike, so they neither pass for clusters nor hide the clusters among the other rows.
    amounts = values[:, is_amount]
    offsets = (amounts - np.nanmedian(amounts, axis=0)) / np.nanstd(amounts, axis=0)
    inner = np.argsort(np.nansum(offsets**2, axis=1))[: round(_IMITATED * len(values))]
    amounts[inner] = _one_cloud(amounts[inner], rng)
    imitation[:, is_amount] = amounts
    return imitation


def structureless_distances(
    matrix: np.ndarray, count: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Return `count` distance matrices, each between rows that imitate a flat map of `matrix`."""
    # Classical scaling: centring the squared distances gives the products of the coordinates.
    products = ((matrix + matrix.T) / 2) ** 2 / -2
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    axes, spreads, again = randomized_svd(products, min(len(matrix), _MAP_AXES), random_state=0)
    is_real = np.einsum("ij,ji->j", axes, again) > 0  # other metrics leave negative eigenvalues
    places = axes[:, is_real] * np.sqrt(spreads[is_real])
    no_categories = np.zeros(places.shape[1], dtype=bool)
    return [squareform(pdist(structureless(places, no_categories, rng))) for _ in range(count)]


def _one_cloud(amounts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Deal out each column's values, with its valleys filled, in the order of correlated noise."""
    cloud = np.full_like(amounts, np.nan)
    for column, noise, new in zip(
        amounts.T, _correlated_noise(amounts, rng).T, cloud.T, strict=True
    ):
        ordered = np.sort(column[~np.isnan(column)])
        rows = rng.permutation(len(column))[: len(ordered)]  # as many cells stay missing
        if not _is_a_scale(ordered):
            ordered = _draw_like(fill_valleys(ordered), rng)
        new[rows[noise[rows].argsort()]] = ordered
    return cloud


def fill_valleys(ordered: np.ndarray) -> np.ndarray:
    """Move sorted numbers as little as it takes to thin out steadily from the middle one."""
    gaps = np.diff(ordered)
    middle = len(gaps) // 2
    below = isotonic_regression(gaps[:middle], increasing=False).x
    above = isotonic_regression(gaps[middle:], increasing=True).x
    moved = ordered[0] + np.concatenate([[0], below, above]).cumsum()
    return np.minimum(moved, ordered[-1])  # rounding must not push a latitude past the pole


def _is_a_scale(ordered: np.ndarray) -> bool:
    """Tell a rating or a small count, whose gaps are the steps of its scale and no valleys."""
    steps = np.diff(np.unique(ordered))
    if len(steps) < 2:
        return True
    return len(steps) < min(_FEW_VALUES, len(ordered) / 2) and steps.max() <= 5 * np.median(steps)


def _draw_like(ordered: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw sorted numbers with the same ends and spread, and the chance clumps of a real sample."""
    places = np.concatenate([[0], np.sort(rng.random(len(ordered) - 2)), [1]])
    return np.interp(places, np.linspace(0, 1, len(ordered)), ordered)


def _correlated_noise(amounts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw an even cloud whose columns rise and fall together as those of `amounts` do."""
    ranks = rankdata(amounts, axis=0, nan_policy="omit")
    scores = np.nan_to_num(ndtri(ranks / (np.isfinite(ranks).sum(axis=0) + 1)))
    _, spreads, axes = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
    # Orthogonal noise keeps the correlations exactly. Plain noise would add chance ones.
    noise = np.linalg.qr(rng.uniform(-1, 1, (len(amounts), len(axes))))[0]
    return noise * spreads @ axes


def _variables(values: np.ndarray, columns: np.ndarray, is_flag: np.ndarray) -> list[list[int]]:
    """Group the columns that must be shuffled together: the one-hot flags of one variable."""
    groups: list[list[int]] = []
    raised = np.zeros(len(values), dtype=bool)
    for j in columns:
        flag = values[:, j] == np.fmax.reduce(values[:, j])
        if groups and is_flag[j] and is_flag[groups[-1][-1]] and not (raised & flag).any():
            groups[-1].append(j)
            raised |= flag
        else:
            groups.append([j])
            raised = flag
    return groups
