"""What each column of a user's table holds, and how it might be used for clustering."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from clusterlib.analysis.wording import short
from clusterlib.datasets.cells import CODE, mostly_numbers, spread, to_numbers

NUMBER, LOG, NO_ZERO = NUMERIC = ("number", "number, log scale", "number, 0 is missing")
CATEGORY, LEFT_OUT = "category", "left out"
ROLES = (*NUMERIC, CATEGORY, LEFT_OUT)
LONG_TAIL = 2.0  # the skewness above which a few large values would decide the clusters

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|zip|zip.?code|post.?code|plz|phone))$|[a-z]I[Dd]$")
_SERIAL_NAME = re.compile(r"(?i)(^|[\W_])(no|nr|number|code|key|index|serial)\.?$")
_ANSWER_NAME = re.compile(r"(?i)class|label|target|(cluster|membership)[ _\d]*")
_DATE = re.compile(r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2})([ T].*)?")


@dataclass(frozen=True)
class Column:
    """A column's counts, the role that is proposed for it, and why."""

    name: str
    missing: int
    distinct: int
    examples: str
    role: str
    note: str


def holds_numbers(column: pd.Series) -> bool:
    """Say whether a column holds amounts. True and False are categories."""
    return column.dtype.kind in "iuf"


def as_numbers(column: pd.Series, role: str) -> pd.Series:
    """Return the amounts that a column stands for in a numeric role, before any logarithm."""
    values = column if holds_numbers(column) else to_numbers(column)
    return values.mask(values == 0) if role == NO_ZERO else values


def survey(table: pd.DataFrame, answer: str | None = None) -> list[Column]:
    """Look at each column. The column `answer` holds known groups, and must not be clustered."""
    columns = []
    for name, column in table.items():
        missing = int(column.isna().sum())
        try:
            levels = pd.Series(column.unique()).dropna()
        except TypeError:
            columns.append(Column(str(name), missing, 0, "", LEFT_OUT, "holds lists or the like"))
            continue
        if name == answer:
            role, note = LEFT_OUT, "the known groups: to compare with, not to cluster"
        else:
            role, note = _propose(str(name), column, levels, missing)
        examples = " · ".join(short(level, 16) for level in levels[:3])
        columns.append(Column(str(name), missing, len(levels), examples, role, note))
    return columns


def _propose(name: str, column: pd.Series, levels: pd.Series, missing: int) -> tuple[str, str]:
    if levels.empty:
        return LEFT_OUT, "empty"
    if len(levels) == 1 and missing < 0.05 * len(column):
        return LEFT_OUT, "constant"
    if len(levels) == 1:
        return CATEGORY, "ticked or blank: a blank counts as an answer"
    if _ANSWER_NAME.fullmatch(name):
        return LEFT_OUT, "by its name, groups that are known already"
    all_differ = len(levels) == len(column) - missing
    if _ID_NAME.search(name) or (all_differ and _SERIAL_NAME.search(name)):
        return LEFT_OUT, "by its name, an ID"
    if holds_numbers(column):
        return _propose_for_numbers(column, levels, all_differ)
    first = [str(level) for level in levels[:50]]
    if column.dtype.kind in "mM" or all(map(_DATE.fullmatch, first)):
        return LEFT_OUT, "dates or times"
    if column.dtype != "category" and infer_dtype(levels) != "boolean":
        probe = [str(cell) for cell in spread(column.dropna().array)]
        if mostly_numbers(probe) and not any(CODE.fullmatch(str(cell)) for cell in levels):
            return _propose_for_typed_numbers(column, len(levels))
    if (all_differ and len(levels) > 5) or len(levels) > max(20, (len(column) - missing) / 2):
        return LEFT_OUT, "an ID or free text: most rows differ"
    if len({str(level).casefold() for level in levels}) < len(levels):
        return CATEGORY, "some values differ only in capitals, and count as different"
    return CATEGORY, ""


def _propose_for_numbers(column: pd.Series, levels: pd.Series, all_differ: bool) -> tuple[str, str]:
    values = levels.to_numpy(dtype=float)
    if np.isinf(values).any():
        return LEFT_OUT, "holds an infinity"
    whole = bool((values % 1 == 0).all())
    if whole and all_differ and 5 < len(values) > 0.9 * np.ptp(values):
        return LEFT_OUT, "an ID: it numbers the rows"
    if whole and len(values) <= 5 < len(column) / 4:
        return NUMBER, "few values: if they are codes, choose category"
    if len(values) > 20 and values.min() == 0:
        steps = np.diff(np.sort(values))
        if steps[0] > 5 * np.median(steps) and (zeros := int((column == 0).sum())) > 1:
            return NUMBER, f"{zeros:,} zeros stand apart: do they mean “not measured”?"
    # Mostly zeros make a column skewed too, and no logarithm mends that.
    if values.min() >= 0 and column.skew() > LONG_TAIL and column.median() > 0:
        logged = np.log(column) if values.min() > 0 else np.log1p(column)
        if abs(logged.skew()) < column.skew() / 2:
            return LOG, "a few large values would outweigh the rest"
    return NUMBER, ""


def _propose_for_typed_numbers(column: pd.Series, n_levels: int) -> tuple[str, str]:
    try:
        strays = column[to_numbers(column).isna() & column.notna()]
    except ValueError:
        return LEFT_OUT, "numbers as text, with an unclear decimal mark"
    if strays.empty:
        return NUMBER, "numbers as text"
    example = short(strays.iloc[0], 16)
    if n_levels <= 12:
        return CATEGORY, f"a few answers, not all of them numbers: “{example}”"
    return NUMBER, f"{len(strays):,} cells such as “{example}” are no numbers, and count as missing"
