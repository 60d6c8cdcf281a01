"""What a typed cell means: a number under one decimal mark or the other, a gap, or text."""

from __future__ import annotations

import re
import warnings
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"})
# Among words these may be answers. Among numbers they can only be gaps.
NO_NUMBER = frozenset({"-", "--", "–", "—", ".", "..", "na", "n.a.", "None", "none", "missing"})
NO_NUMBER |= {"#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?"}
# Text that a spreadsheet would run. A CSV file can mark it as text only by an apostrophe.
FORMULA = re.compile(r"'*(?![+-][\d.,]*\Z)\s*[=+\-@]")
# Leading zeros, or more digits than a float holds: a code, not an amount.
CODE = re.compile(r"0\d+|\d{16,}")


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    gap = rf"[{thousands} '’\xa0\u202f]"
    whole = rf"[1-9]\d{{0,2}}(?:{gap}\d{{2,3}})*{gap}\d{{3}}|\d+"
    return re.compile(
        rf"(?P<sign>[-+−]?)(?:[$€£¥]\s?)?(?P<late_sign>-?)(?=[{decimal}]?\d)(?P<whole>{whole})?"
        rf"(?:[{decimal}](?P<part>\d*))?(?:[eE](?P<power>[-+]?\d{{1,3}}))?\s?(?P<unit>[%$€£¥]?)"
    )


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_DEBIT = re.compile(r"\((.+)\)|(.*\d)-")  # how accounts write a negative amount
_GAPS = MISSING | NO_NUMBER | {None}
_PLACES = (np.arange(40) * np.sqrt(2) % 1).tolist()
_NOT_DIGIT = re.compile(r"\D")


def number(cell: Any, decimal: str) -> float | None:
    """Return the number in a cell, or None. As in a spreadsheet, ``12%`` is 0.12."""
    if not isinstance(cell, str):
        is_number = isinstance(cell, int | float | np.number) and not isinstance(cell, bool)
        return float(cell) if is_number else None
    if debit := _DEBIT.fullmatch(cell):
        cell = "-" + (debit[1] or debit[2])
    found = _NUMBER[decimal].fullmatch(cell)
    if found is None:
        return float(cell) if cell.lower() in ("inf", "-inf") else None
    sign = "-" if found["sign"] in ("-", "−") or found["late_sign"] else ""
    power = int(found["power"] or 0) - 2 * (found["unit"] == "%")
    return float(f"{sign}0{_NOT_DIGIT.sub('', found['whole'] or '')}.{found['part'] or 0}e{power}")


def is_number(cell: Any) -> bool:
    """Say whether a cell is a number under either decimal mark."""
    if isinstance(cell, str) and cell.replace(".", "", 1).isdecimal():
        return True
    return number(cell, ".") is not None or number(cell, ",") is not None


def filled(cells: Iterable[Any]) -> list[Any]:
    """Return the cells that hold something, without the spaces round them."""
    trimmed = (cell.strip() if isinstance(cell, str) else cell for cell in cells)
    return [cell for cell in trimmed if cell == cell and cell not in _GAPS]


def spread(cells: Any) -> list[Any]:
    """Return at most 40 cells from all over a column, at steps that follow no period."""
    return list(cells) if len(cells) <= 40 else [cells[int(at * len(cells))] for at in _PLACES]


def mostly_numbers(cells: list[Any]) -> bool:
    """Say whether at least half of these filled cells seem to be numbers."""
    return 2 * sum(map(is_number, probe := spread(cells))) >= max(len(probe), 1)


def find_decimal(columns: Iterable[list[Any]], usual: str | None) -> str | None:
    """Return the decimal mark that these columns of numbers prove, or None if they prove none.

    ``1,5`` and ``1.234,5`` prove a comma, while ``1,234`` proves nothing. Where some columns prove
    one mark and some the other, the `usual` one wins, or else the one with more columns.
    """
    votes = []
    for cells in columns:
        for cell in cells:
            if isinstance(cell, str) and ("." in cell or "," in cell):
                marks = [mark for mark in ".," if number(cell, mark) is not None]
                if len(marks) == 1:
                    votes += marks
                    break
    return usual if usual in votes else max(sorted(votes), key=votes.count, default=None)


def settle_decimal(columns: Mapping[str, pd.Series], usual: str | None) -> str:
    """Return the decimal mark of whole columns, or say which cell could be read both ways."""
    numeric = {name: filled(cells.unique()) for name, cells in columns.items() if _amounts(cells)}
    decimal = find_decimal(numeric.values(), usual) or usual
    if decimal is not None:
        return decimal
    for name, cells in numeric.items():
        for cell in cells:
            if number(cell, ".") != number(cell, ","):
                raise ValueError(
                    f"Column {name!r} holds {cell!r}, which is {number(cell, '.'):.15g} with a "
                    f"decimal point and {number(cell, ','):.15g} with a decimal comma, and nothing "
                    'else in the file says which. Pass decimal="." or decimal=",".'
                )
    return "."


def _amounts(cells: pd.Series) -> bool:
    values = np.asarray(cells)
    return mostly_numbers(filled(spread(values)) or filled(set(values)))


def interpret(cells: pd.Series, decimal: str, missing: Collection[str]) -> pd.Series:
    """Return a column of trimmed cells as numbers if that is what it holds, and otherwise as is."""
    if not _amounts(cells):
        return cells
    codes, levels = pd.factorize(np.asarray(cells))
    if any(isinstance(level, str) and CODE.fullmatch(level) for level in levels):
        return cells
    values = [np.nan if level in NO_NUMBER else number(level, decimal) for level in levels]
    strays = [code for code, value in enumerate(values) if value is None]
    if not strays:
        gaps = [value for cell in missing if (value := number(cell, decimal)) is not None]
        numbers = pd.Series(np.array([*values, np.nan])[codes], cells.index, name=cells.name)
        return whole_if_possible(numbers.mask(numbers.isin(gaps)))
    rows = np.flatnonzero(np.isin(codes, strays))
    first = levels[strays[0]]
    cure = (
        f"Its decimal mark differs from the file's {decimal!r}: correct it, or pass decimal=."
        if is_number(first)
        else f"Pass missing=[{str(first)!r}] if that marks a gap, or text=[{cells.name!r}]."
    )
    warnings.warn(
        f"Column {cells.name!r} is mostly numbers, but was read as text because of {len(rows):,} "
        f"of its cells, such as {str(first)!r} in data row {rows[0] + 1:,}. {cure}",
        stacklevel=3,
    )
    return cells


def whole_if_possible(column: pd.Series) -> pd.Series:
    """Return a column of floats as integers, if nothing is lost by that."""
    if column.dtype.kind == "f" and ((column % 1 == 0) & (column.abs() < 2**53)).all():
        return column.astype("int64")
    return column


def trim(cells: pd.Series, missing: Collection[str], unescape: bool) -> pd.Series:
    """Return a column without spaces round its cells, and with NaN for the `missing` ones."""
    changes: dict[str, Any] = {}
    for cell in set(np.asarray(cells)):
        if isinstance(cell, str):
            bare = cell.strip().replace("\xa0", " ")
            if bare in missing:
                changes[cell] = np.nan
            elif bare != cell or bare[0] == "'":
                changes[cell] = unescaped(bare) if unescape else bare
    if not changes:
        return cells
    values = [changes.get(cell, cell) for cell in np.asarray(cells)]
    return pd.Series(values, cells.index, dtype=cells.dtype, name=cells.name)


def escaped(text: str) -> str:
    """Return text as a CSV file must hold it, so that no spreadsheet runs it."""
    return "'" + text if FORMULA.match(text) else text


def unescaped(text: str) -> str:
    """Undo `escaped`."""
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def to_numbers(column: pd.Series) -> pd.Series:
    """Return a column as numbers, with NaN for each cell that is not one.

    Text may have either decimal mark. Dates become days since the first, and durations days.
    """
    if column.dtype.kind in "mM":
        spans = column - column.min() if column.dtype.kind == "M" else column
        return spans / pd.Timedelta(days=1)
    if column.dtype.kind in "biuf":
        return column.astype(float)
    codes, levels = pd.factorize(column)
    texts = [str(level).strip() for level in levels]
    decimal = settle_decimal({str(column.name): pd.Series(texts, dtype=object)}, None)
    values = np.array([*(number(text, decimal) for text in texts), None], dtype=float)
    return pd.Series(values[codes], column.index, name=column.name)
