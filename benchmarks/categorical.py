"""Artificial tables of categories, for timing k-modes."""

import numpy as np


def noisy_copies(
    n_rows: int, n_columns: int, n_groups: int, *, n_levels: int = 5, noise: float = 0.4
) -> np.ndarray:
    """Return copies of `n_groups` random records, with a share `noise` of the cells redrawn."""
    rng = np.random.default_rng(0)
    originals = rng.integers(n_levels, size=(n_groups, n_columns))
    copies = originals[rng.integers(n_groups, size=n_rows)]
    redrawn = rng.integers(n_levels, size=copies.shape)
    return np.where(rng.random(copies.shape) < noise, redrawn, copies)
