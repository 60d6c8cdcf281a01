"""A plan as plain code. The workbench runs this very code, so what it shows is what it did.

A user's words enter the code only through ``repr`` of a string.
"""

from __future__ import annotations

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from clusterlib.analysis.columns import (
    CATEGORY,
    LEFT_OUT,
    LOG,
    NO_ZERO,
    NUMERIC,
    as_numbers,
    holds_numbers,
)
from clusterlib.analysis.plan import DISTANCES, Plan, check
from clusterlib.datasets import load
from clusterlib.datasets.layout import name_columns

IMPORTS = "import numpy as np\nimport pandas as pd\n\nimport clusterlib as cl\n"
LINE_LENGTH = 96

_SCALINGS = {
    "standard": "X = (X - X.mean()) / X.std()",
    "range": "X = (X - X.min()) / (X.max() - X.min())",
}


def _run(code: str, **variables: Any) -> dict[str, Any]:
    exec(IMPORTS + code, variables)
    return variables


@dataclass(frozen=True, eq=False)
class Source:
    """A table, the code that gets it, and the column of known groups if it has one."""

    table: pd.DataFrame
    code: str
    answer: str | None = None

    @classmethod
    def from_file(cls, path: str | PathLike[str], **options: Any) -> Source:
        """Read a file, with any options of ``read_table``."""
        arguments = [
            repr(Path(path).as_posix()),
            *(f"{name}={value!r}" for name, value in options.items()),
        ]
        code = f"table = cl.read_table({', '.join(arguments)})"
        return cls(_run(code)["table"], code)

    @classmethod
    def from_bundle(cls, name: str) -> Source:
        """Load a bundled table."""
        found = load(name)
        return cls(found.table, f"table = cl.datasets.load({name!r}).table", str(found.y.name))

    @classmethod
    def from_memory(cls, given: Any) -> Source:
        """Take a DataFrame or an array, which the code expects under the name ``table``."""
        lines = ["# table is the table that you gave to cl.workbench"]
        if not isinstance(given, pd.DataFrame):
            lines.append("table = pd.DataFrame(table).infer_objects()")
        frame = pd.DataFrame(given)
        if frame.empty:
            raise ValueError(f"The table is empty: its shape is {frame.shape}.")
        if not frame.index.is_unique:
            lines.append("table = table.reset_index(allow_duplicates=True)")
            frame = frame.reset_index(allow_duplicates=True)
        if (names := name_columns(list(frame.columns), frame.shape[1])) != list(frame.columns):
            lines.append(f"table = table.set_axis({_listed(names)}, axis=1)")
        code = "\n".join(lines)
        return cls(_run(code, table=given)["table"].copy(), code)


@dataclass(frozen=True, eq=False)
class Clustering:
    """What a script made at one k: the fitted model, each row's label, and the labelled table."""

    code: str
    model: Any
    labels: pd.Series
    result: pd.DataFrame


class Script:
    """A checked plan for one table. `X` is what the method sees."""

    def __init__(self, source: Source, plan: Plan) -> None:
        check(plan, source.table)
        self.source, self.plan = source, plan
        self._preparation = "\n".join(_preparation(plan, source.table))
        self.X: pd.DataFrame = _run(self._preparation, table=source.table)["X"]
        self.n_blank = int(self.X.isna().all(axis=1).sum())
        if self.n_blank:
            drop = 'X = X.dropna(how="all")  # a row with nothing to go by gets no cluster'
            self._preparation += "\n" + drop
            self.X = _run(drop, X=self.X)["X"]

    def model(self, k: int) -> Any:
        """Return the unfitted estimator."""
        return _run(f"model = {self._estimator(k)}")["model"]

    def cluster(self, k: int) -> Clustering:
        """Fit k clusters, and put the labels on the table."""
        taken = list(self.source.table.columns)
        suffix = ""
        while any(name == f"cluster{suffix}" or name == f"membership{suffix} 0" for name in taken):
            suffix = f"_{int(suffix[1:] or 1) + 1}"
        gaps = ', dtype="Int64").reindex(table.index)' if self.n_blank else ")"
        lines = [
            f"model = {self._estimator(k)}.fit(X)",
            f"labels = pd.Series(model.labels_, X.index, name={'cluster' + suffix!r}{gaps}",
            "result = table.join(labels)",
        ]
        if self.plan.method.startswith("Fuzzy"):
            lines.append("memberships = pd.DataFrame(model.memberships_, X.index)")
            lines.append(f"result = result.join(memberships.add_prefix('membership{suffix} '))")
        fitting = "\n".join(lines)
        made = _run(fitting, table=self.source.table, X=self.X)
        code = "\n".join([self.source.code, self._preparation, fitting])
        imports = IMPORTS if self.plan.named(LOG, NO_ZERO) else IMPORTS.partition("\n")[2]
        return Clustering(f"{imports}\n{code}\n", made["model"], made["labels"], made["result"])

    def _estimator(self, k: int) -> str:
        method = self.plan.method
        arguments = [f"n_clusters={int(k)}"]
        if len(DISTANCES[method]) > 1:
            arguments.append(f"metric={self.plan.distance!r}")
        if method != "PAM":
            arguments.append("random_state=0")
        return f"cl.{method}({', '.join(arguments)})"


def _preparation(plan: Plan, table: pd.DataFrame) -> list[str]:
    left_out = plan.named(LEFT_OUT)
    if len(left_out) < len(plan.used) and plan.distance != "haversine":
        lines = [f"X = table.drop(columns={_listed(left_out)})" if left_out else "X = table.copy()"]
    else:
        lines = [f"X = table[{_listed(plan.used)}].copy()"]

    changes: dict[str, list[str]] = {}
    numbers, has_constant = set(plan.named(*NUMERIC)), False
    for name in plan.used:
        column, wanted = table[name], []
        if name in numbers and not holds_numbers(column):
            wanted.append("cl.datasets.to_numbers({})")
        if name in numbers:
            column = as_numbers(column, plan.roles[name])
        if plan.roles[name] == NO_ZERO:
            wanted.append("{}.replace(0, np.nan)")
        has_constant |= name in numbers and bool(column.min() == column.max())
        if plan.roles[name] == LOG:
            wanted.append("np.log({})" if column.min() > 0 else "np.log1p({})")
        if plan.roles[name] == CATEGORY:
            if column.hasnans and column.nunique() == 1:
                wanted.append("{}.notna()")
            elif pd.api.types.infer_dtype(column) not in ("string", "boolean", "categorical"):
                wanted.append('{}.astype("category")')
        for change in wanted:
            changes.setdefault(change, []).append(name)
    for change in sorted(changes, key=lambda change: "to_numbers" not in change):
        first, *others = changes[change]
        target = "X[name]" if others else f"X[{first!r}]"
        loop = f"for name in {_listed(changes[change])}:\n    " if others else ""
        lines.append(f"{loop}{target} = {change.format(target)}")

    if plan.scaling in _SCALINGS:
        lines.append(_SCALINGS[plan.scaling] + ".replace(0, 1)" * has_constant)
    return lines


def _listed(names: list[str]) -> str:
    """Return a list of names as code, on several lines if it is long."""
    if len(one_line := repr(names)) < LINE_LENGTH - 30:
        return one_line
    lines = ["   "]
    for name in names:
        if len(lines[-1]) + len(repr(name)) + 2 > LINE_LENGTH:
            lines.append("   ")
        lines[-1] += f" {name!r},"
    return "[\n" + "\n".join(lines) + "\n]"
