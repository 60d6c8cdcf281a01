"""Scaling by each column's allowed limits."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from clusterlib.core.schema import Schema


class LimitScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Scale each column so that its lower limit becomes 0 and its upper limit 1.

    The limits come from outside the data, such as a part's specification. So, unlike scaling by
    the range or the standard deviation, one wild measurement changes no other row. A value
    beyond its limits is not clipped: it ends below 0 or above 1.

    Parameters
    ----------
    low, high : float, sequence, Series or dict
        One limit for all columns, or one for each. A Series or dict is matched to a DataFrame's
        columns by name, and may hold other names too. Otherwise the limits are taken in order.

    Attributes
    ----------
    low_, high_ : ndarray of shape (n_columns,)
        The limits, in the order of the columns.

    Examples
    --------
    >>> LimitScaler(low=[0, 10], high=[5, 30]).fit_transform([[1, 25]])
    array([[0.2 , 0.75]])
    """

    def __init__(self, low: Any, high: Any) -> None:
        self.low = low
        self.high = high

    def fit(self, X: Any, y: Any = None) -> Self:
        """Match the limits to the columns of `X`. Its values play no part."""
        schema, _ = Schema.learn(X, "numeric")
        low, high = _per_column("low", self.low, schema), _per_column("high", self.high, schema)
        for name, bottom, top in zip(schema.names, low, high, strict=True):
            if not -np.inf < bottom < top < np.inf:
                raise ValueError(
                    f"Column {name!r} has low={bottom:g} and high={top:g}. Both limits must be "
                    "finite, and low must be below high."
                )
        self._schema, self.low_, self.high_ = schema, low, high
        self.n_features_in_ = len(schema.names)
        self.__dict__.pop("feature_names_in_", None)
        if all(isinstance(name, str) for name in schema.names):
            self.feature_names_in_ = np.array(schema.names, dtype=object)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return where each value lies between its column's limits."""
        return (self._encode(X) - self.low_) / (self.high_ - self.low_)

    def inverse_transform(self, X: Any) -> np.ndarray:
        """Return scaled rows, such as fitted centres, in the original units."""
        return self._encode(X) * (self.high_ - self.low_) + self.low_

    def _encode(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._schema.encode(X, type(self).__name__)


def _per_column(name: str, limits: Any, schema: Schema) -> np.ndarray:
    if isinstance(limits, Mapping):
        limits = pd.Series(limits)
    is_named = isinstance(limits, pd.Series) and not isinstance(limits.index, pd.RangeIndex)
    if is_named and schema.has_names:
        if missing := [column for column in schema.names if column not in limits.index]:
            raise ValueError(f"{name} has no limit for the columns {missing[:10]}.")
        limits = limits.loc[list(schema.names)]
    try:
        numbers = np.array(limits, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}.") from error
    if numbers.ndim > 0 and numbers.shape != (len(schema.names),):
        raise ValueError(
            f"{name} has shape {numbers.shape}, but X has {len(schema.names)} columns."
        )
    return np.full(len(schema.names), numbers)
