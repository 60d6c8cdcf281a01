"""Rewrite the tables of docs/benchmarks.md from the stored results.

A table stands between ``<!-- NAME -->`` and ``<!-- end -->``, and shows ``data/results/NAME.csv``.
"""

import re
from pathlib import Path
from typing import Any

import pandas as pd

import clusterlib as cl
from clusterlib.core.words import amount

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
TABLE = re.compile(r"<!-- (\w+) -->\n.*?<!-- end -->", re.DOTALL)


def quantity(value: float, unit: str) -> str:
    if pd.isna(value):
        return ""
    if unit == "s" and value < 1:
        value, unit = 1000 * value, "ms"
    return f"{amount(value, 3)} {unit if len(unit) < 8 else ''}".strip()


def line(row: Any) -> dict[str, str]:
    return {
        "Work": row.work.replace(" x ", " × "),
        "Ours": quantity(row.ours, row.unit),
        "Peer": row.peer,
        "Theirs": quantity(row.theirs, row.unit),
        "Ratio": "" if pd.isna(row.ratio) else f"{amount(row.ratio, 2)}x",
        "Goal": row.goal,
        "Met": {True: "yes", False: "**no**"}.get(row.met, ""),
        "Check": row.check,
    }


def markdown(name: str) -> str:
    results = cl.datasets.results(name)
    if name == "speed_interfaces":  # hundreds of rows: show those with a peer
        results = results.dropna(subset="peer")
    table = pd.DataFrame(map(line, results.itertuples())).astype(object).fillna("")
    table = table.loc[:, table.ne("").any()]
    rows = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    body = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"<!-- {name} -->\n{body}<!-- end -->"


if __name__ == "__main__":
    text = TABLE.sub(lambda found: markdown(found[1]), PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(text, encoding="utf-8", newline="\n")
