"""A user's values as short text, and as HTML in which they stay text."""

from __future__ import annotations

from html import escape

import numpy as np
import pandas as pd

from clusterlib.core.words import amount

_CELL = "padding:1px 10px;text-align:left;line-height:1.6"


def short(value: object, width: int = 60) -> str:
    """Return a cell's value as a reader would write it."""
    if pd.isna(value) is True:
        return "missing"
    if isinstance(value, float | np.floating):
        return amount(float(value))
    text = str(value)
    return text if len(text) <= width else text[: width - 1] + "…"


def as_html(text: object) -> str:
    """Return text that a notebook takes for neither markup nor mathematics."""
    # MathJax pairs two delimiters only inside one element.
    safe = escape(str(text))
    return safe.replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def html_table(table: pd.DataFrame) -> str:
    """Return a small table, without its index, as HTML."""
    head = "".join(f"<th style='{_CELL}'>{as_html(short(name))}</th>" for name in table.columns)
    body = "".join(
        "<tr>" + "".join(f"<td style='{_CELL}'>{as_html(short(c))}</td>" for c in row) + "</tr>"
        for row in table.itertuples(index=False, name=None)
    )
    return (
        "<div style='overflow:auto;max-height:360px'><table style='white-space:nowrap'>"
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
