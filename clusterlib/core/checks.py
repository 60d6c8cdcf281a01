"""Checks of parameters, and the warning that the methods give."""

import warnings
from collections.abc import Collection
from math import inf
from numbers import Integral, Real
from typing import Any

import numpy as np


class ClusteringWarning(UserWarning):
    """The fit finished, but its result deserves a second look."""


def warn(message: str) -> None:
    """Give a `ClusteringWarning`."""
    warnings.warn(message, ClusteringWarning, stacklevel=2)


def check_count(name: str, value: Any, words: Collection[str] = (), least: int = 1) -> None:
    """Refuse anything but a whole number from `least` up, or one of `words`."""
    if isinstance(value, str) and value in words:
        return
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        choices = "".join(f"{word!r} or " for word in words)
        raise ValueError(
            f"{name} must be {choices}a whole number of at least {least}, not {value!r}."
        )


def check_number(name: str, value: Any, *, above: float = -inf, least: float = -inf) -> None:
    """Refuse anything but a finite number that is over `above` and not under `least`."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and above < value < inf and value >= least):
        limit = f"above {above:g}" if above > -inf else f"of at least {least:g}"
        raise ValueError(f"{name} must be a finite number {limit}, not {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[str | None]) -> None:
    """Refuse anything but one of `choices`."""
    if not (value is None or isinstance(value, str)) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """Return one weight per row, none negative and some positive."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.array(sample_weight, dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    bad = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if bad.size:
        raise ValueError(
            f"sample_weight must be finite and not negative; row {bad[0]} has {weights[bad[0]]}."
        )
    if not weights.any():
        raise ValueError("Every sample_weight is zero, so there is nothing to cluster.")
    return weights
