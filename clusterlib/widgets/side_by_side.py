"""Two traces under one slider."""

from __future__ import annotations

from typing import Any

import numpy as np

from clusterlib.widgets.compiling import announce_compiling
from clusterlib.widgets.lane import Lane
from clusterlib.widgets.stepper import Stepper


def side_by_side(
    first: Any, second: Any, X: Any, *, titles: tuple[str, str] | None = None, **options: Any
) -> Stepper:
    """Step through two models together, to compare seeds, variants or methods.

    The shorter trace waits at its last step. A parameter gets a slider if both models share its
    value, and that slider moves both.

    Parameters
    ----------
    first, second : estimator
        The two models.
    X : array-like or DataFrame of shape (n_rows, n_columns)
        The table that both cluster.
    titles : (str, str), optional
        Their names. By default, the parameters in which they differ.
    **options
        As for `step_through`, but for ``quiz``.

    Returns
    -------
    Stepper
        It shows itself as a cell's last value.
    """
    if titles is None:
        titles = (_what_differs(first, second), _what_differs(second, first))
    if isinstance(titles, str) or len(titles) != 2:
        raise ValueError(f"titles needs one name for each of the two models, not {titles!r}.")
    with announce_compiling():
        pairs = zip((first, second), titles, strict=True)
        return Stepper([Lane(model, X, options, str(title)) for model, title in pairs])


def _what_differs(model: Any, other: Any) -> str:
    if type(model) is not type(other):
        return type(model).__name__
    differences = [
        f"{name}={value!r}" if value is None or np.isscalar(value) else f"{name}=…"
        for name, value in model.get_params().items()
        if not np.array_equal(value, getattr(other, name))
    ]
    return ", ".join(differences) or type(model).__name__
