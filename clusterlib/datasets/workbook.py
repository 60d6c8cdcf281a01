"""The cells of an Excel or OpenDocument workbook."""

from __future__ import annotations

import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from clusterlib.datasets import cells, layout

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MOST_UNPACKED_MEGABYTES = 250
MOST_CELLS = 8_000_000


def sheet_names(path: Path) -> list[str]:
    """Return the names of a workbook's sheets."""
    with _opening(), CalamineWorkbook.from_path(path) as book:
        return book.sheet_names


def read_sheet(
    path: Path,
    sheet: str | int | None,
    header: int | str | None,
    missing: Collection[str],
    text: Collection[str],
) -> tuple[pd.DataFrame, list[str]]:
    """Return the table, with each cell as Excel typed it, and the header's cells."""
    with _opening():
        _check_size(path)
        with pd.ExcelFile(path, engine="calamine") as book:
            sheet = _pick(book, sheet)
            grid = pd.read_excel(book, sheet, header=None, dtype=object, na_filter=False)
    given, start = layout.find_header(grid.head(layout.FIRST_ROWS).to_numpy().tolist(), header)
    layout.check_size(*grid.shape)
    table = grid.iloc[start:].set_axis(layout.name_columns(given, grid.shape[1]), axis=1)
    for name, column in table.items():
        table[name] = cells.trim(column, {""} if name in text else missing, unescape=False)
    return table.reset_index(drop=True), [str(cell).strip() for cell in given]


@contextmanager
def _opening() -> Iterator[None]:
    try:
        # pandas calls the reader in a way that its newer versions warn of.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            yield
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"The file cannot be opened as a workbook ({error}). If it has a password, remove it. "
            "If it is really text, end its name in .csv."
        ) from None


def _pick(book: pd.ExcelFile, sheet: str | int | None) -> str:
    names = [str(name) for name in book.sheet_names]
    if sheet in names:
        return str(sheet)
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        return names[sheet]
    if sheet is not None:
        raise ValueError(f"There is no sheet {sheet!r}. The workbook has {names}.")
    if len(names) == 1:
        return names[0]
    sheets = map(book.book.get_sheet_by_name, names)
    shapes = {found.name: (found.height, found.width) for found in sheets if found.height}
    # A cover page or a list of notes is no rival to a table.
    tables = [name for name, shape in shapes.items() if min(shape) > 1] or list(shapes) or names[:1]
    if len(tables) > 1:
        raise ValueError(
            f"The workbook has {len(tables)} sheets with tables: {', '.join(map(repr, tables))}. "
            f"Choose one, such as sheet={tables[0]!r}."
        )
    return tables[0]


def _check_size(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        layout.refuse_above(MOST_UNPACKED_MEGABYTES // 4, path.stat().st_size / 1e6, "MB")
        return
    with zipfile.ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if "/media/" not in part.filename]
        unpacked = sum(part.file_size for part in parts) / 1e6
        layout.refuse_above(MOST_UNPACKED_MEGABYTES, unpacked, "MB of cells when unpacked")
        # One stray cell in a far corner makes the reader allocate the whole rectangle.
        for part in parts:
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part.filename):
                xml = archive.read(part)
                claimed = re.findall(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"', xml[:4096])
                if not claimed or _area(claimed) > MOST_CELLS:
                    area = _area(re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*>', xml))
                    layout.refuse_above(MOST_CELLS, area, "cells up to its last row and column")


def _area(addresses: list[tuple[bytes, bytes]]) -> int:
    """Return the number of cells in the rectangle from A1 that holds all these addresses."""
    widths = (
        sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
        for letters in {letters for letters, _ in addresses}
    )
    return max(widths, default=0) * max((int(row) for _, row in addresses), default=0)
