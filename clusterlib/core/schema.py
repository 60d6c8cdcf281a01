"""The one boundary: a user's table becomes a checked array here, and centres turn back."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_bool_dtype, is_complex_dtype, is_numeric_dtype
from scipy.sparse import issparse

from clusterlib.core.codes import factorize_small_integers
from clusterlib.core.jit import summing_kernel

Kind = Literal["numeric", "categorical", "mixed", "precomputed"]
Cells: TypeAlias = np.ndarray | pd.DataFrame

UNSEEN = -1  # the code of a category that was not in the fitted table
LARGEST_VALUE = 1e140  # beyond this, sums of squares overflow
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_DATES = {"date", "datetime", "datetime64", "timedelta", "timedelta64"}


@dataclass(frozen=True, eq=False)
class Schema:
    """The columns of a fitted table, and how their cells are encoded.

    Attributes
    ----------
    kind : str
        ``"numeric"`` and ``"precomputed"`` give finite float64. ``"categorical"`` gives int32
        codes, with missing cells as one more category. ``"mixed"`` gives float64, with codes in
        the categorical columns and NaN for missing cells.
    names : tuple
        The column names; positions if the table had none.
    has_names : bool
        Whether the table was a DataFrame.
    categories : tuple
        For each column, its values in the order of their codes, or None if it holds numbers.
    """

    kind: Kind
    names: tuple[Hashable, ...]
    has_names: bool
    categories: tuple[np.ndarray | None, ...]

    @classmethod
    def learn(cls, X: Any, kind: Kind) -> tuple[Schema, np.ndarray]:
        """Return the schema of `X`, and `X` encoded by it."""
        cells = as_cells(X)
        has_names = isinstance(cells, pd.DataFrame)
        names = tuple(
            cells.columns.tolist() if isinstance(cells, pd.DataFrame) else range(cells.shape[1])
        )
        categories: list[np.ndarray | None] = [None] * len(names)
        if kind in ("numeric", "precomputed"):
            return cls(kind, names, has_names, tuple(categories)), _finite_numbers(cells, names)
        if kind == "categorical" and (coded := factorize_small_integers(cells)):
            return cls(kind, names, has_names, coded[1]), coded[0]
        columns = []
        for j, (name, column) in enumerate(zip(names, _columns(cells), strict=True)):
            if kind == "mixed" and _holds_quantities(column, name):
                columns.append(_numbers_or_missing(column, name))
            else:
                codes, categories[j] = _factorize(column, name, kind)
                columns.append(codes)
        return cls(kind, names, has_names, tuple(categories)), _stack(columns, kind)

    def encode(self, X: Any, reader: str = "the model") -> np.ndarray:
        """Encode new rows, whose columns must be the fitted ones; `reader` is named if not."""
        cells = as_cells(X)
        self._check_columns(cells, reader)
        if self.kind in ("numeric", "precomputed"):
            return _finite_numbers(cells, self.names)
        if self.kind == "categorical" and (coded := factorize_small_integers(cells)):
            recodings = list(map(_codes_in, self.categories, coded[1]))
            starts = np.cumsum([0, *map(len, recodings[:-1])])
            return np.concatenate(recodings, dtype=np.int32).take(coded[0] + starts)
        columns = []
        for name, known, column in zip(self.names, self.categories, _columns(cells), strict=True):
            if known is None:
                columns.append(_numbers_or_missing(column, name))
                continue
            codes, found = _factorize(column, name, self.kind)
            fitted_codes = _codes_in(known, found)
            if self.kind == "mixed":
                codes = np.nan_to_num(codes, nan=len(found)).astype(np.intp)
                fitted_codes = np.append(fitted_codes, np.nan)
            columns.append(fitted_codes[codes])
        return _stack(columns, self.kind)

    def encode_lazily(self, X: Any, reader: str) -> tuple[int, Callable[[slice], np.ndarray]]:
        """Return the number of new rows of numbers, and a function that encodes a slice of them."""
        cells = as_cells(X)
        self._check_columns(cells, reader)
        return len(cells), partial(_finite_numbers, _as_numbers(cells, self.names), self.names)

    def decode(self, encoded: np.ndarray) -> np.ndarray:
        """Turn encoded rows back into the user's values, with NaN for a missing cell."""
        if all(known is None for known in self.categories):
            return encoded.copy()
        cells = encoded.astype(object)
        for j, known in enumerate(self.categories):
            if known is not None:
                present = encoded[:, j] >= 0
                cells[:, j] = np.nan
                cells[present, j] = known[encoded[present, j].astype(np.intp)]
        plain_type = {"integer": np.int64, "floating": np.float64}.get(
            infer_dtype(cells.ravel(), skipna=False), object
        )
        return cells.astype(plain_type)

    def _check_columns(self, cells: Cells, reader: str) -> None:
        if self.has_names and isinstance(cells, pd.DataFrame):
            given = tuple(cells.columns.tolist())
            if given != self.names:
                given_set, fitted_set = set(given), set(self.names)
                missing = [name for name in self.names if name not in given_set]
                extra = [name for name in given if name not in fitted_set]
                faults = [f"missing {missing[:10]}"] if missing else []
                faults += [f"not seen in fit {extra[:10]}"] if extra else []
                cause = "; ".join(faults) or f"the order must be {list(self.names[:10])}"
                raise ValueError(f"The columns differ from those given to fit: {cause}.")
        if cells.shape[1] != len(self.names):
            raise ValueError(
                f"X has {cells.shape[1]} features, but {reader} is expecting "
                f"{len(self.names)} features as input."
            )


def as_cells(X: Any) -> Cells:
    """Return `X` as a DataFrame or a 2-D array with at least one row and one column."""
    if issparse(X):
        raise ValueError("Sparse input is not supported: pass X.toarray().")
    if isinstance(X, np.ma.MaskedArray):
        X = np.where(np.ma.getmaskarray(X), np.nan, X.data.astype(object))
    if isinstance(X, pd.DataFrame):
        cells: Cells = X
    else:
        try:
            cells = np.asarray(X)
        except ValueError as error:
            raise ValueError("The rows of X differ in length.") from error
        if cells.dtype.kind in "US":  # NumPy would turn the numbers of a mixed list into text
            cells = np.asarray(X, dtype=object)
    if cells.ndim != 2:
        raise ValueError(
            f"X must be a table of rows and columns, but it has {cells.ndim} dimension(s). "
            "Reshape your data: X.reshape(-1, 1) or table[['name']] is one column, "
            "and X.reshape(1, -1) is one row."
        )
    if 0 in cells.shape:
        what = "sample(s)" if len(cells) == 0 else "feature(s)"
        raise ValueError(
            f"X is empty: 0 {what} (shape={cells.shape}) while a minimum of 1 is required."
        )
    if any(is_complex_dtype(dtype) for dtype in _dtypes(cells)):
        raise ValueError("Complex data not supported.")
    return cells


def _codes_in(known: Any, found: np.ndarray) -> np.ndarray:
    code_of = {value: code for code, value in enumerate(known)}
    # NaN equals nothing, not even itself. As a category it is always the last.
    missing = len(known) - 1 if len(known) and known[-1] != known[-1] else UNSEEN
    return np.array([code_of.get(v, UNSEEN) if v == v else missing for v in found], dtype=np.intp)


def _dtypes(cells: Cells) -> set[Any]:
    return set(cells.dtypes.tolist()) if isinstance(cells, pd.DataFrame) else {cells.dtype}


def _columns(cells: Cells) -> list[Any]:
    if isinstance(cells, pd.DataFrame):
        return [column for _, column in cells.items()]
    return list(cells.T)


def _stack(columns: list[np.ndarray], kind: Kind) -> np.ndarray:
    by_column = np.array(columns, dtype=np.int32 if kind == "categorical" else np.float64)
    return np.ascontiguousarray(by_column.T)


def _holds_quantities(column: Any, name: Hashable) -> bool:
    if is_bool_dtype(column.dtype):
        return False
    if is_numeric_dtype(column.dtype):
        return True
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    contents = infer_dtype(column[pd.notna(column)] if column.dtype == object else column)
    if contents in _DATES:
        raise ValueError(
            f"Column {name!r} holds dates or durations. Turn them into numbers, such as days "
            "since the first one, or leave the column out."
        )
    return contents in _NUMBERS


def _numbers_or_missing(column: Any, name: Hashable) -> np.ndarray:
    column = pd.Series(column)
    present = column.notna().to_numpy()
    if not _holds_quantities(column, name) and infer_dtype(column) != "boolean" and present.any():
        cells = column.to_numpy(dtype=object)
        text_rows = [row for row, cell in enumerate(cells) if isinstance(cell, str)]
        if text_rows or isinstance(column.dtype, pd.CategoricalDtype):
            # A word explains more than a number that was only read as text.
            words = pd.to_numeric(pd.Series(cells[text_rows], text_rows), errors="coerce").isna()
            row = int(words.idxmax() if text_rows else present.argmax())
            raise ValueError(
                f"Column {name!r} holds text or categories (row {row}: {cells[row]!r}), but "
                "numbers are needed. Convert it or leave it out; or use KModes for categories, "
                "or CLARANS(metric='gower') for a mixed table."
            )
    numbers = np.full(len(column), np.nan)
    numbers[present] = column[present].to_numpy(dtype=np.float64)
    _refuse_first(np.abs(numbers) > LARGEST_VALUE, numbers, name)
    return numbers


def _as_numbers(cells: Cells, names: tuple[Hashable, ...]) -> np.ndarray:
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in _dtypes(cells)):
        return _stack(list(map(_numbers_or_missing, _columns(cells), names)), "numeric")
    return cells.to_numpy() if isinstance(cells, pd.DataFrame) else cells


def _finite_numbers(
    cells: Cells, names: tuple[Hashable, ...], rows: slice = slice(None)
) -> np.ndarray:
    """Return some rows as checked numbers. An error names the first fault in the whole table."""
    numbers = _as_numbers(cells, names)
    # Kernels would compile a second time for a read-only array. They never write to this one.
    values = np.require(numbers[rows], np.float64, ["C", "W", "A"])
    if not _sum_of_squares(values.reshape(-1)) <= LARGEST_VALUE**2:
        for name, column in zip(names, numbers.T, strict=True):
            column = column.astype(np.float64)
            _refuse_first(~(np.abs(column) <= LARGEST_VALUE), column, name)
    return values


@summing_kernel
def _sum_of_squares(cells: np.ndarray) -> float:
    total = 0.0
    for i in range(len(cells)):
        total += cells[i] * cells[i]
    return total


def _refuse_first(is_bad: np.ndarray, column: np.ndarray, name: Hashable) -> None:
    if not is_bad.any():
        return
    row = int(is_bad.argmax())
    if np.isnan(column[row]):
        raise ValueError(
            f"Column {name!r} has a missing value (NaN) in row {row}. Fill or drop such rows, "
            "or use CLARANS(metric='gower'), which skips missing cells."
        )
    raise ValueError(
        f"Column {name!r} holds {column[row]:g} in row {row}; values must be finite and within "
        f"±{LARGEST_VALUE:g}."
    )


def _factorize(column: Any, name: Hashable, kind: Kind) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(column.dtype, pd.StringDtype) and column.dtype.storage == "python":
        column = np.asarray(column)  # the same strings, which pandas then hashes twice as fast
    try:
        codes, found = pd.factorize(column)
    except TypeError as error:
        raise TypeError(
            f"In column {name!r}, each argument must be a string or a number: {error}."
        ) from error
    categories = np.asarray(found, dtype=object)
    if kind == "mixed":
        return np.where(codes < 0, np.nan, codes), categories
    if codes.min() < 0:
        codes = np.where(codes < 0, len(categories), codes)
        categories = np.append(categories, np.nan)
    return codes, categories
