"""The workbench's first section: which table, and how to read it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from clusterlib.analysis.script import Source
from clusterlib.analysis.wording import html_table
from clusterlib.datasets import NAMES, workbook
from clusterlib.datasets.writing import unused_path
from clusterlib.widgets.markup import paragraph
from clusterlib.widgets.parts import Notice, button, row, show_if
from clusterlib.widgets.workbench.jobs import Jobs

_HINT = (
    "CSV, TSV or Excel. An upload is copied into the notebook's folder. If your file is over "
    "10 MB, put it there yourself and type its name."
)
_AUTO = ("automatic", "auto")


class Files:
    """Gets a table, and calls ``on_table(source, name, is_same_file)`` with it."""

    def __init__(self, jobs: Jobs, on_table: Callable[[Source, str, bool], None]) -> None:
        self._jobs, self._on_table = jobs, on_table
        self._path: Path | None = None
        self.notice = Notice()
        self._summary = widgets.HTML(paragraph(_HINT, "cl-hint"))
        suffixes = ",".join((".csv", ".tsv", ".txt", *workbook.SUFFIXES))
        self.upload = widgets.FileUpload(accept=suffixes, description="Upload")
        self.upload.observe(self._uploaded, "value")
        self.name = widgets.Text(description="or file", placeholder="shops.csv")
        self.open = button("Open", lambda: self._start(self.read, self.name.value.strip(' "')))
        self.bundled = widgets.Dropdown(options=NAMES, value=None, description="or bundled")
        self.bundled.observe(self._picked, "value")

        separators = [("comma", ","), ("semicolon", ";"), ("tab", "\t"), ("bar", "|")]
        choices: dict[str, list[tuple[str, Any]]] = {
            "sheet": [],
            "header": [("none", None), *((f"row {n}", n) for n in range(1, 31))],
            "separator": [*separators, ("space", " ")],
            "decimal": [("point", "."), ("comma", ",")],
            "encoding": [(name, name) for name in ("utf-8", "cp1250", "cp1251", "cp1252", "gbk")],
        }
        self.options = {
            name: widgets.Dropdown(options=[_AUTO, *options], description=name)
            for name, options in choices.items()
        }
        self.missing = widgets.Text(description="missing", placeholder="-999; no answer")
        self.again = button("Read again", lambda: self._start(self.read, self._path))
        settings = row(*self.options.values(), self.missing, self.again)
        self._settings = widgets.Accordion([settings], titles=["Reading options"])
        show_if(self._settings, False)
        getting = row(self.upload, self.name, self.open, self.bundled)
        self.widget = widgets.VBox([getting, self.notice, self._settings, self._summary])

    def read(self, path: str | Path) -> None:
        """Read a file. The reading options hold for as long as it is the same one."""
        path = Path(path)
        self._jobs.stage(f"Reading {path.name}…")
        is_same = path == self._path
        if not is_same:
            self._path, self.missing.value, self.name.value = path, "", str(path)
            for option in self.options.values():
                option.value = "auto"
        show_if(self._settings, path.expanduser().is_file())
        options = {name: o.value for name, o in self.options.items() if o.value != "auto"}
        if gaps := [gap.strip() for gap in self.missing.value.split(";") if gap.strip()]:
            options["missing"] = gaps
        try:
            if not is_same:
                self.options["sheet"].options = [_AUTO, *((name, name) for name in _sheets(path))]
            source = Source.from_file(path, **options)
        except ValueError as error:
            self._settings.selected_index = 0
            raise ValueError(f"{path.name} was not read. {error}") from error
        self.bundled.value = None
        self.show(source, path.name, is_same)

    def load(self, name: str) -> None:
        """Load a bundled table."""
        self._jobs.stage(f"Loading {name}…")
        self._path, self.name.value = None, ""
        show_if(self._settings, False)
        self.show(Source.from_bundle(name), name, False)

    def show(self, source: Source, name: str, is_same_file: bool = False) -> None:
        """Make this the workbench's table."""
        self._jobs.checkpoint()
        self._on_table(source, name, is_same_file)
        n_rows, n_columns = source.table.shape
        shape = f"{n_rows:,} rows, {n_columns:,} columns. It begins:"
        self._summary.value = paragraph(shape, lead=f"{name}:") + html_table(
            source.table.iloc[:3, :40]
        )

    def _start(self, action: Callable[[Any], None], argument: Any) -> None:
        self._jobs.start(lambda: action(argument), self.notice)

    def _picked(self, change: Any) -> None:
        if change.new is not None:
            self._start(self.load, change.new)

    def _uploaded(self, change: Any) -> None:
        if change.new:
            self._start(lambda file: self.read(_keep(file)), change.new[0])


def _sheets(path: Path) -> list[str]:
    is_workbook = path.suffix.lower() in workbook.SUFFIXES and path.expanduser().is_file()
    return workbook.sheet_names(path.expanduser()) if is_workbook else []


def _keep(upload: Any) -> Path:
    """Put an upload where the generated code can read it again, replacing no file."""
    path, content = Path(Path(upload["name"]).name), bytes(upload["content"])
    if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
        return path
    path = unused_path(path)
    with path.open("xb") as file:
        file.write(content)
    return path
