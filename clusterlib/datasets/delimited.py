"""The cells of a CSV or TSV file."""

from __future__ import annotations

import csv
import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import IO, Any, AnyStr

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from clusterlib.datasets import cells, layout

MOST_MEGABYTES = 400
MOST_TEXTS = 8_000_000  # each takes ten times the memory of a number
SEPARATORS = "\t;|,"  # the comma comes last, as it may be a decimal mark
_UNTIDY = "\"'" + "".join(c for c in map(chr, range(0x3001)) if c.isspace() and c not in " \r\n")
_BLOCK = 2**17
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_delimited(
    path: Path,
    encoding: str | None,
    separator: str | None,
    decimal: str | None,
    header: int | str | None,
    missing: Collection[str],
    text: Collection[str],
) -> tuple[pd.DataFrame, list[str], str | None, str | None]:
    """Return the table, the header's cells, the decimal mark if known, and the likely one.

    Columns of plain numbers are parsed already. All others are trimmed text.
    """
    layout.refuse_above(MOST_MEGABYTES, path.stat().st_size / 1e6, "MB")
    encoding = _find_encoding(path, encoding)
    with path.open(encoding=encoding, newline="") as file:
        lines = list(islice(file, 10 * layout.FIRST_ROWS))  # a row may take several
    if not "".join(lines).strip():
        raise ValueError("The file is empty.")
    separator = separator or _find_separator("".join(lines[: layout.FIRST_ROWS]))
    layout.refuse_above(layout.MOST_COLUMNS, lines[0].count(separator), "columns")
    n_lines, has_padding, needs_trimming = _scan(path, encoding, separator)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    ends, rows = [0], []
    for row in islice(reader, layout.FIRST_ROWS):
        rows.append(row)
        ends.append(reader.line_num)
    given, start = layout.find_header(rows, header)
    given = [cells.unescaped(cell.strip()) for cell in given]
    width = max(map(len, rows[max(start - 1, 0) :]))
    layout.check_size(n_lines, width)
    for index in range(start, len(rows) if given else 0):
        if "".join(rows[index][len(given) :]).strip():
            raise _too_many_cells(ends[index + 1], len(rows[index]), len(given))

    names = layout.name_columns(given, width)
    sample = {name: layout.column(rows[start:], at) for at, name in enumerate(names)}
    sample = {name: found for name, found in sample.items() if cells.mostly_numbers(found[:9])}
    usual = "." if separator == "," else None
    decimal = decimal or cells.find_decimal(sample.values(), usual)
    body = _Body(path, encoding, separator, ends[start], names, needs_trimming)
    options = {
        # While the mark is unknown, a character that no number holds leaves 1.234 as text.
        "decimal": decimal or "\x01",
        "dtype": {name: str for name in names if name in text or name not in sample},
        "na_values": {name: [""] if name in text else list(missing) for name in names},
    }
    if n_lines * width > MOST_TEXTS:
        trial = body.read(nrows=200_000 // width, **options)
        texts = trial.select_dtypes(exclude="number").nunique().sum() * n_lines / max(len(trial), 1)
        layout.refuse_above(MOST_TEXTS, texts, "cells of text that seldom repeats")
    table = body.read(**options)

    doubtful = _doubtful(table, [name for name in sample if name not in text], has_padding)
    at_once = max(1, MOST_TEXTS // 2 // max(len(table), 1))
    for first in range(0, len(doubtful), at_once):
        again = body.read(usecols=doubtful[first : first + at_once], dtype=object, na_values=[""])
        for name, typed in again.items():
            if table[name].dtype.kind not in "if" or _has_code(typed.dropna().unique()):
                table[name] = typed
    for name in names if needs_trimming else doubtful:
        if table[name].dtype.kind not in "if":
            table[name] = cells.trim(table[name], {""} if name in text else missing, unescape=True)
    return table, given, decimal, usual


def _blocks(file: IO[AnyStr]) -> Iterator[AnyStr]:
    """Yield a file in whole lines, a little at a time."""
    while block := file.read(_BLOCK):
        yield block + file.readline(_BLOCK)


def _find_encoding(path: Path, encoding: str | None) -> str:
    with path.open("rb") as file:
        telling = next((block for block in _blocks(file) if not block.isascii()), b"")
    found = from_bytes(
        telling + b"\n" * (len(telling) % 2),  # UTF-16 comes in pairs of bytes
        cp_isolation=[encoding] if encoding else ENCODINGS,
        threshold=np.inf,  # a table is mostly digits and punctuation, which count as garbling
        steps=1,
        chunk_size=32,
    )
    # Bytes that are valid UTF-8 are practically never anything else.
    best = min(found, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if best is None:
        raise UnicodeError
    return "utf-8-sig" if best.encoding == "utf_8" else best.encoding


def _find_separator(start: str) -> str:
    lines = [line for line in re.sub(r"\"[^\"]*\"|'", "x", start).splitlines() if line.strip()]
    patterns = [re.sub(f"[^{SEPARATORS}]+", "", line) for line in lines] or [""]
    typical = mode(reversed(patterns))
    if not typical or (not patterns[0] and all(map(cells.is_number, lines[1:]))):
        return "\x1f"  # a single column
    # The sniffer wants nine lines in ten to agree, so titles are left out or outnumbered.
    sample = [pattern for pattern in patterns if 2 * len(pattern) >= len(typical)][:10]
    sample += [typical] * (20 * (len(sample) - sample.count(typical)) + 1)
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    try:
        return sniffer.sniff("\n".join(sample), SEPARATORS).delimiter
    except csv.Error:
        raise ValueError(
            "The file's lines hold different numbers of cells, so its separator is unclear. "
            'Pass it, such as separator=";" or separator=",".'
        ) from None


def _scan(path: Path, encoding: str, separator: str) -> tuple[int, bool, bool]:
    """Count the lines, and say whether any cell is like 007, and whether any may need trimming.

    Knowing that none is saves a clean file a second look at each of its cells.
    """
    edge = re.escape(separator) + r'\s"'
    padded = re.compile(rf"0(?<![^{edge}]0)\d+(?![^{edge}])")
    n_lines, has_padding, needs_trimming = 0, False, False
    with path.open(encoding=encoding, newline="") as file:
        for block in _blocks(file):
            if "\0" in block:
                raise UnicodeError
            codes = np.frombuffer(b"\n" + block.encode("latin-1", "replace"), np.uint8)
            n_lines += int(np.count_nonzero(codes[1:] == ord("\n"))) or block.count("\r")
            # The pattern takes a third as long as parsing, so it sees only blocks that may match.
            edges = (codes <= ord('"')) | (codes == ord(separator))
            may_match = edges[:-2] & (codes[1:-1] == ord("0")) & (codes[2:] - ord("0") < 10)
            has_padding = has_padding or bool(may_match.any() and padded.search(block))
            needs_trimming = (
                needs_trimming
                or any(mark in block for mark in _UNTIDY if mark != separator)
                or block.endswith(" ")
                or (" " in block and _touch(edges, codes == ord(" ")))
            )
    return n_lines, has_padding, needs_trimming


def _touch(these: np.ndarray, those: np.ndarray) -> bool:
    return bool((these[1:] & those[:-1]).any() or (these[:-1] & those[1:]).any())


@dataclass(frozen=True)
class _Body:
    """The lines below the header."""

    path: Path
    encoding: str
    separator: str
    lines_before: int
    names: list[str]
    has_spaces: bool

    def read(self, **options: Any) -> pd.DataFrame:
        with self.path.open(encoding=self.encoding, newline="") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # such columns are read again
            above = "".join(file.readline() for _ in range(self.lines_before))
            # pandas reads a path on several cores, but counts lines as we do only in plain cases.
            by_path = self.lines_before == 1 and above.endswith("\n")
            try:
                return pd.read_csv(
                    self.path if by_path else file,
                    skiprows=int(by_path),
                    encoding=self.encoding,
                    compression=None,
                    sep=self.separator,
                    names=self.names,
                    skipinitialspace=self.has_spaces,
                    keep_default_na=False,
                    **options,
                )
            except pd.errors.ParserError as error:
                if found := re.search(
                    r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)
                ):
                    wanted, line, seen = map(int, found.groups())
                    raise _too_many_cells(
                        line + self.lines_before - by_path, seen, wanted
                    ) from None
                raise ValueError(f"A quotation mark may be left open. {error}") from None


def _too_many_cells(line: int, seen: int, wanted: int) -> ValueError:
    return ValueError(
        f"Line {line:,} has {seen} cells, but the header has {wanted}. Put quotation marks round "
        "a cell that holds the separator, or pass separator= or header= if those were misjudged."
    )


def _doubtful(table: pd.DataFrame, numeric: list[str], has_padding: bool) -> list[str]:
    """Return the columns in which parsing may have lost something, such as the zeros of 007."""
    mixed: list[str] = []
    whole: list[str] = []
    huge: list[str] = []
    for name in numeric:
        values = np.asarray(table[name])
        if values.dtype.kind not in "if":
            if pd.api.types.infer_dtype(values) != "string":
                mixed.append(name)
        elif values.dtype.kind == "i" or not (values != np.floor(values))[values == values].any():
            (huge if (np.abs(values) >= 1e15).any() else whole).append(name)
    return mixed + huge + (whole if has_padding else [])


def _has_code(values: np.ndarray) -> bool:
    return re.search(rf"(?m)^(?:{cells.CODE.pattern}) *$", "\n".join(values)) is not None
