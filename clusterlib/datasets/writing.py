"""Saving a table so that text stays text and no file is lost."""

from __future__ import annotations

import csv
import datetime
import math
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from clusterlib.datasets.cells import escaped

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767


def write_table(table: pd.DataFrame, path: str | PathLike[str], *, decimal: str = ".") -> Path:
    """Save a table as a new CSV, TSV or Excel file. An existing file is never overwritten.

    Text such as ``=1+1`` is never saved as a formula. In CSV and TSV it gets a leading apostrophe,
    which `read_table` takes off again.

    Parameters
    ----------
    table : DataFrame
        Its index is saved too, unless it merely numbers the rows.
    path : str or Path
        Ending in ``.csv``, ``.tsv`` or ``.xlsx``.
    decimal : {".", ","}
        With ``","``, a CSV file has semicolons, as Excel expects in much of Europe.

    Returns
    -------
    Path
    """
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".tsv", ".xlsx"):
        raise ValueError(f"The name must end in .csv, .tsv or .xlsx, unlike {path.name!r}.")
    if decimal not in (".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    if any(table.index.names) or table.index.dtype.kind not in "iu":
        table = table.reset_index(allow_duplicates=True)
    try:
        file = path.open("xb")
    except FileExistsError:
        raise FileExistsError(f"{str(path)!r} exists already. Choose another name.") from None
    try:
        with file:
            if suffix == ".xlsx":
                _write_workbook(table, file)
            else:
                separator = "\t" if suffix == ".tsv" else ";" if decimal == "," else ","
                _write_delimited(table, file, separator, decimal)
    except BaseException:
        path.unlink()  # half a table would pass for the whole
        raise
    return path


def unused_path(path: Path) -> Path:
    """Return `path`, or the first of ``name-2``, ``name-3`` and so on that does not exist."""
    free, copy = path, 1
    while free.exists():
        copy += 1
        free = path.with_stem(f"{path.stem}-{copy}")
    return free


def _write_delimited(table: pd.DataFrame, file: IO[bytes], separator: str, decimal: str) -> None:
    safe = table.copy(deep=False)
    for position, (_, column) in enumerate(table.items()):
        if column.dtype.kind == "O":
            texts = {cell for cell in np.asarray(column) if isinstance(cell, str)}
            if changes := {text: new for text in texts if (new := escaped(text)) != text}:
                safe.isetitem(position, [changes.get(str(cell), cell) for cell in column])
    safe.to_csv(
        file,
        sep=separator,
        decimal=decimal,
        index=False,
        header=[escaped(str(name)) for name in table.columns],
        encoding="utf-8-sig",  # without the mark, Excel garbles accents
        lineterminator="\r\n",
        quoting=csv.QUOTE_NONNUMERIC,  # so that no other separator can split a cell
    )


def _write_workbook(table: pd.DataFrame, file: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    if len(table) > EXCEL_ROWS or table.shape[1] > EXCEL_COLUMNS:
        raise ValueError(
            f"A sheet holds {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns, and this table has "
            f"{len(table):,} and {table.shape[1]:,}. Save it as .csv."
        )
    options = {"default_date_format": "yyyy-mm-dd hh:mm:ss", "remove_timezone": True}
    with Workbook(file, {**options, "constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, table.shape[1] - 1, 18)
        for position, name in enumerate(table.columns):
            _write_cell(sheet, 0, position, str(name))
        for row, values in enumerate(table.itertuples(index=False, name=None), start=1):
            for position, value in enumerate(values):
                _write_cell(sheet, row, position, value)


def _write_cell(sheet: Any, row: int, position: int, value: Any) -> None:
    if pd.isna(value) is True:
        return
    if isinstance(value, bool | np.bool_):
        sheet.write_boolean(row, position, bool(value))
    elif isinstance(value, datetime.date) and value.year >= 1900:
        sheet.write_datetime(row, position, value)
    elif _fits_excel(value):
        sheet.write_number(row, position, value)
    elif len(text := str(value)) > EXCEL_CHARACTERS:
        raise ValueError(f"A cell in row {row:,} is too long for Excel. Save the table as .csv.")
    elif text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as markup.
        sheet.write_rich_string(row, position, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, position, text)


def _fits_excel(value: Any) -> bool:
    """Say whether a value is a number that Excel, with its 15 digits, can hold."""
    if isinstance(value, int | np.integer):
        return abs(int(value)) < 10**15
    return isinstance(value, float | np.floating) and math.isfinite(value)
