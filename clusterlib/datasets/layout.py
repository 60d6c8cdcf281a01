"""Where the table starts in a file's first rows, and how large it may be."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from clusterlib.datasets.cells import filled, is_number, mostly_numbers, number

FIRST_ROWS = 60  # the header must be among these
MOST_ROWS = 5_000_000
MOST_COLUMNS = 10_000
MOST_CELLS = 30_000_000

Rows = Sequence[Sequence[Any]]


def refuse_above(limit: int, amount: float, unit: str) -> None:
    """Refuse a file that has more of something than `read_table` takes."""
    if amount > limit:
        raise ValueError(
            f"The file has about {amount:,.0f} {unit}, and the limit is {limit:,}. Save fewer rows "
            "or columns as CSV, or read a part with pandas.read_csv(path, usecols=..., nrows=...)."
        )


def check_size(n_rows: int, n_columns: int) -> None:
    """Refuse a table that would not fit in 2 GB while it is read."""
    refuse_above(MOST_ROWS, n_rows, "rows")
    refuse_above(MOST_COLUMNS, n_columns, "columns")
    refuse_above(MOST_CELLS, n_rows * n_columns, "cells")


def column(rows: Rows, position: int) -> list[Any]:
    """Return the filled cells at one position of rows that may differ in length."""
    return filled(row[position] for row in rows if position < len(row))


def find_header(rows: Rows, header: int | str | None) -> tuple[Sequence[Any], int]:
    """Return the header's cells, and how many rows come before the data."""
    if header is None:
        return [], 0
    if header != "auto":
        if not isinstance(header, int) or not 1 <= header <= len(rows):
            raise ValueError(f"header must be 'auto', None or a row from 1 to {len(rows)}.")
        return rows[header - 1], header

    used = [{at for at, cell in enumerate(row) if str(cell).strip()} for row in rows]
    written = [index for index, cells in enumerate(used) if cells]
    if not written:
        raise ValueError("The file is empty, or starts with nothing but empty rows.")
    lower_half = written[len(written) // 2 :]
    live = set().union(*(used[index] for index in lower_half))
    body = [rows[index] for index in lower_half]
    numeric = [at for at in live if mostly_numbers(column(body[-9:], at) or column(body, at))]

    def numbers_in(index: int) -> list[Any]:
        return [cell for at in numeric for cell in column([rows[index]], at) if is_number(cell)]

    # A title fills few of the table's columns. A header may leave its first cell blank.
    wide = [i for i in written if 2 * len(used[i] & live) > len(live) or live - used[i] == {0}]
    first, *later = wide or written
    for following in later:
        set_apart = following > first + 1 or len(rows[first]) <= max(live)
        if len(used[following]) <= len(used[first]) or numbers_in(following):
            break
        if not (numeric or set_apart):
            break
        first = following

    names = numbers_in(first)
    below = (cell for index in lower_half if index > first for cell in numbers_in(index))
    if names and len(names) == len(numeric) and not (_years(names) and not _years(below)):
        raise ValueError(
            f"Row {first + 1} holds numbers, such as {names[0]!r}, where the column names should "
            f"be. Pass header=None if the file has no names, or header={first + 1} if these are "
            "its names."
        )
    return rows[first], first + 1


def _years(cells: Iterable[Any]) -> bool:
    return all(number(cell, ".") in range(1900, 2101) for cell in cells)


def name_columns(header: Sequence[Any], width: int) -> list[str]:
    """Return a distinct name for each column."""
    names: dict[str, None] = {}
    for position in range(width):
        given = str(header[position]).strip() if position < len(header) else ""
        name = stem = given or f"column {position + 1}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
    return list(names)
