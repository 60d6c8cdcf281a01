"""Reading a table as people really save it."""

from __future__ import annotations

import csv
import re
import warnings
from collections.abc import Collection
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from clusterlib.datasets import cells, workbook
from clusterlib.datasets.delimited import read_delimited

_TOTAL = re.compile(r"(grand )?(totals?|totale|totaal|sum|summe|gesamt):?", re.IGNORECASE)


def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | int | None = None,
    header: int | str | None = "auto",
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Collection[str] = (),
    text: Collection[str] = (),
) -> pd.DataFrame:
    """Read a CSV, TSV or Excel file.

    Titles above the header, empty rows, nameless empty columns and spaces round cells are left
    out. Blanks, ``?`` and ``NA`` are missing. Codes such as ``007`` stay text. The options are
    needed only where a file is ambiguous, and then the message names the one to pass.

    Parameters
    ----------
    path : str or Path
    sheet : str or int, optional
        A workbook's sheet, by name or by position from 0.
    header : int, None or "auto"
        The row with the column names, counted from 1 as a spreadsheet does. None if there is none.
    separator : str, optional
        The character between cells. Commas, semicolons, tabs and bars are recognised.
    decimal : {".", ","}, optional
        The decimal mark. The other mark then separates thousands.
    encoding : str, optional
        The code page, if it is not UTF-8, UTF-16 or Windows-1252.
    missing : list of str
        More ways in which the file writes a gap, such as ``["-999"]``.
    text : list of str
        Columns to keep as typed, in which only a blank is missing.

    Returns
    -------
    DataFrame
        Each column holds numbers, text or, from a workbook, dates.
    """
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {str(path)!r}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    if separator is not None and len(separator) != 1:
        raise ValueError(f"separator must be one character, not {separator!r}.")
    gaps = cells.MISSING | _as_set(missing)
    text = _as_set(text)
    try:
        if path.suffix.lower() in workbook.SUFFIXES:
            (table, given), usual = workbook.read_sheet(path, sheet, header, gaps, text), None
        else:
            table, given, decimal, usual = read_delimited(
                path, encoding, separator, decimal, header, gaps, text
            )
    except UnicodeError:
        raise ValueError(
            f"The file is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. Save it as "
            'CSV or Excel, or name its code page, such as encoding="cp1250".'
        ) from None
    except csv.Error as error:
        raise ValueError(f"The file is not a table, or leaves a quotation open: {error}.") from None
    if unknown := text - set(table.columns):
        raise ValueError(f"text names {min(unknown)!r}, which is not one of the file's columns.")

    columns = dict(table.items())
    loose = [name for name, c in columns.items() if c.dtype.kind not in "if" and name not in text]
    decimal = decimal or cells.settle_decimal({name: columns[name] for name in loose}, usual)
    columns = _without_total(_without_empty(columns, given), decimal)
    for name in loose:
        if name in columns:
            columns[name] = cells.interpret(columns[name], decimal, gaps)
    columns = _without_empty(columns, list(columns))  # a row of dashes is empty only now
    return pd.DataFrame({name: _final(column) for name, column in columns.items()}, copy=False)


def _as_set(values: Collection[str]) -> set[str]:
    return {values} if isinstance(values, str) else set(map(str, values))


def _without_empty(columns: dict[str, pd.Series], header: list[str]) -> dict[str, pd.Series]:
    """Drop the rows that hold nothing, and the columns that have neither name nor content."""
    named = {name for name, given in zip(columns, header, strict=False) if given}
    columns = {name: c for name, c in columns.items() if name in named or c.notna().any()}
    empty = np.ones(len(next(iter(columns.values()), [])), dtype=bool)
    for column in sorted(columns.values(), key=lambda column: column.dtype.kind not in "if"):
        if empty.any():
            empty &= column.isna().to_numpy()
    if empty.all():
        raise ValueError("The file has no rows of data below its header.")
    if not empty.any():
        return columns
    kept = {name: column[~empty].reset_index(drop=True) for name, column in columns.items()}
    return {name: cells.whole_if_possible(column) for name, column in kept.items()}


def _without_total(columns: dict[str, pd.Series], decimal: str) -> dict[str, pd.Series]:
    """Drop a last row that is called a total and is one. It would get a cluster to itself."""
    last = cells.filled(column.array[-1] for column in columns.values())
    if not (last and _TOTAL.fullmatch(str(last[0]))):
        return columns
    for name, column in columns.items():
        if total := cells.number(column.iloc[-1], decimal):
            parts = [cells.number(cell, decimal) or 0 for cell in cells.filled(column.iloc[:-1])]
            if len(parts) > 1 and np.isclose(sum(parts), total, rtol=1e-3):
                message = f"The last row, {last[0]!r}, was left out: it sums {name!r}."
                warnings.warn(message, stacklevel=3)
                return {key: cells.whole_if_possible(c.iloc[:-1]) for key, c in columns.items()}
    return columns


def _final(column: pd.Series) -> pd.Series:
    """Return a column as numbers, dates or strings, whatever mixture its cells were."""
    if column.dtype.kind in "if":
        return column
    if pd.isna(column.iloc[0]) and column.isna().all():
        return column.astype(float)
    if column.dtype != object:
        return column
    kind = infer_dtype(column)
    if kind in ("date", "datetime"):
        return pd.to_datetime(column)
    return column.infer_objects() if kind == "string" else column.map(str, na_action="ignore")
