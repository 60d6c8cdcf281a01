"""The workbench: its sections on one page, and its face to Python."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Iterator, Mapping
from os import PathLike
from typing import Any

import ipywidgets as widgets
import pandas as pd

from clusterlib.analysis.columns import survey
from clusterlib.analysis.plan import Plan, propose
from clusterlib.analysis.script import Clustering, Script, Source
from clusterlib.datasets import NAMES, Dataset
from clusterlib.plot import style
from clusterlib.widgets.markup import asset
from clusterlib.widgets.parts import Notice, button, close_all, page_setup, row, show_if, styled
from clusterlib.widgets.workbench.choices import PAGE, Columns, Method
from clusterlib.widgets.workbench.files import Files
from clusterlib.widgets.workbench.jobs import Jobs
from clusterlib.widgets.workbench.results import Results, png


def workbench(table: Any = None) -> Workbench:
    """Cluster your own table: from a file to a profile, a labelled copy and the code for it.

    Parameters
    ----------
    table : DataFrame, array, path or name of a bundled table, optional
        By default, you upload or pick one in the widget.

    Returns
    -------
    Workbench
        It shows itself as a cell's last value.
    """
    return Workbench(table)


class Workbench:
    """What `workbench` returns. Whatever its controls do can be done from Python as well.

    Attributes
    ----------
    widget : ipywidgets.Box
        The whole workbench, for use in a layout of your own.
    """

    def __init__(self, table: Any = None) -> None:
        self._source: Source | None = None
        self._name = ""
        self._jobs = Jobs(self._lock)
        self._notice = Notice()
        self._files = Files(self._jobs, self._take)
        self._columns = Columns(self._propose)
        self._results = Results(self._jobs, self._notice)
        self._method = Method(self._results.clear)
        self._go = button("Find clusters", lambda: self._jobs.start(self._run, self._notice))
        self._go.button_style = "primary"
        self._later = widgets.VBox(
            [
                *(_heading("2. Columns"), self._columns.widget),
                *(_heading("3. Method"), self._method.widget, row(self._go), self._notice),
            ]
        )
        show_if(self._later, False)
        look = widgets.HTML(f"<style>{asset('workbench.css')}</style>", layout={"display": "none"})
        first = [page_setup(), look, _heading("1. Table"), self._files.widget]
        self.widget = widgets.VBox([*first, self._later, self._jobs.widget, self._results.widget])
        styled(self.widget, "cl-workbench")
        if table is not None:
            self._open(table)

    def choose(self, columns: Mapping[str, str] | None = None, **choices: str) -> Workbench:
        """Change what was proposed.

        Parameters
        ----------
        columns : mapping, optional
            For some columns: ``"number"``, ``"number, log scale"``,
            ``"number, 0 is missing"``, ``"category"`` or ``"left out"``.
        **choices
            Any of ``method``, ``distance`` and ``scaling``, as the menus spell them.
        """
        self._loaded()
        if unknown := set(choices) - set(self._method.menus):
            raise ValueError(f"Choose method, distance or scaling, not {min(unknown)!r}.")
        self._columns.set(dict(columns or {}))
        self._method.set(**choices)
        return self

    def run(self, k: int | None = None) -> Workbench:
        """Find clusters, as the button does: `k` of them, or as many as the evidence suggests."""
        self._jobs.run(lambda: self._run(k), self._notice)
        return self

    @property
    def plan(self) -> Plan:
        """The role of each column, the method, the distance and the scaling."""
        self._loaded()
        return self._method.plan

    @property
    def evidence(self) -> Any:
        """What ``cl.choose_k`` found."""
        self._finished()
        return self._results.evidence

    @property
    def profile(self) -> Any:
        """What ``cl.profile`` says of the clustered columns."""
        self._finished()
        return self._results.profile

    @property
    def labels(self) -> pd.Series:
        """Each row's cluster."""
        return self._finished().labels.copy()

    @property
    def result(self) -> pd.DataFrame:
        """The original table with the labels, and a fuzzy method's memberships."""
        return self._finished().result.copy()

    @property
    def code(self) -> str:
        """Plain code that gives the same `labels` and `result`."""
        return self._finished().code

    def close(self) -> None:
        """Stop any work, and remove the workbench from the page."""
        self._jobs.cancel.click()
        self._jobs.wait()
        self._results.clear()
        close_all(self.widget)

    def __repr__(self) -> str:
        if self._source is None:
            return "<Workbench: no table yet>"
        return f"<Workbench on {self._name}: {len(self._source.table):,} rows>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        still = {"text/plain": repr(self), "image/png": self._still()}
        if os.environ.get("CLUSTERLIB_STATIC_PLAYERS"):
            return still
        return {**self.widget._repr_mimebundle_(), **still}

    def _open(self, table: Any) -> None:
        files = self._files
        if isinstance(table, str) and table in NAMES:
            self._jobs.run(lambda: files.load(table), files.notice)
        elif isinstance(table, str | PathLike):
            # A file that needs a reading option gets it in the widget, so nothing is raised.
            self._jobs.start(lambda: files.read(os.fspath(table)), files.notice)
            self._jobs.wait()
        elif isinstance(table, Dataset):
            given = Source.from_memory(table.table)
            code = given.code.replace("the table that", "the .table of what")
            files.show(Source(given.table, code, str(table.y.name)), "table")
        else:
            files.show(Source.from_memory(table), "table")

    def _take(self, source: Source, name: str, is_same_file: bool) -> None:
        columns = survey(source.table, source.answer)
        self._source, self._name = source, name
        self._columns.show(columns, keep_choices=is_same_file)
        self._propose(keep_choices=is_same_file)
        self._results.name_after(name)
        show_if(self._later, True)

    def _propose(self, keep_choices: bool = True) -> None:
        assert self._source is not None
        self._results.clear()
        with self._notice.reporting():
            self._method.propose(*propose(self._source.table, self._columns.roles), keep_choices)

    def _run(self, k: int | None = None) -> None:
        self._jobs.stage("Preparing the columns…")
        self._results.run(Script(self._loaded(), self._method.plan), k)

    def _loaded(self) -> Source:
        if self._source is None:
            raise ValueError("The workbench has no table yet. Show it, to get one or to see why.")
        return self._source

    def _finished(self) -> Clustering:
        self._jobs.wait()
        if self._results.clustering is None:
            raise ValueError("There are no clusters yet. Press Find clusters, or call run().")
        return self._results.clustering

    def _lock(self, busy: bool) -> None:
        for control in _controls(self.widget):
            if control is not self._jobs.cancel:
                control.disabled = busy

    def _still(self) -> bytes:
        """Return a picture for a page that has no kernel."""
        lines = ["The workbench. Run this cell to use it.", ""]
        if self._source is None:
            lines += ["Upload a CSV, TSV or Excel file, or pick a bundled table."]
        else:
            lines += [f"{'column':<26}{'missing':>8}{'distinct':>10}   use as"]
            for column in self._columns.columns[:PAGE]:
                counts = f"{column.missing:>8,}{column.distinct:>10,}"
                lines += [f"{column.name[:25]:<26}{counts}   {self._columns.roles[column.name]}"]
            told = [self._columns.summary, self._method.reason]
            told += [self._results.evidence.verdict] if self._results.evidence else []
            for words in told:
                lines += ["", *textwrap.wrap(words, 104)]
        fig, ax = style.figure(size=(8.8, 0.3 + 0.19 * len(lines)))
        ax.set_axis_off()
        words = style.plain("\n".join(lines))
        fig.text(0.02, 0.5, words, family="monospace", size=9.5, va="center", linespacing=1.4)
        return png(fig)


def _heading(words: str) -> Any:
    return widgets.HTML(f"<h4>{words}</h4>")


def _controls(widget: Any) -> Iterator[Any]:
    if widget.has_trait("disabled") and not isinstance(widget, widgets.HTML):
        yield widget
    if "cl-stepper" not in widget._dom_classes:  # the stepper looks after its own buttons
        for child in getattr(widget, "children", ()):
            yield from _controls(child)
