"""The workbench's middle sections: the role of each column, and the method."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as widgets

from clusterlib.analysis.columns import LEFT_OUT, ROLES, Column
from clusterlib.analysis.plan import DISTANCES, Plan, scalings
from clusterlib.analysis.wording import as_html, short
from clusterlib.widgets.markup import paragraph
from clusterlib.widgets.parts import button, row, show_if, styled

PAGE = 10  # columns on show at once; a widget for each of thousands would freeze the page


def _facts(*cells: str) -> str:
    spans = (f"<span>{as_html(cell)}</span>" for cell in cells)
    return f"<div class='cl-facts'>{''.join(spans)}</div>"


class Columns:
    """Lists the columns, and calls `on_change` when the user changes a role."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self.columns: list[Column] = []
        self.roles: dict[str, str] = {}
        self._first = 0
        self._summary, self._place = widgets.HTML(), widgets.HTML()
        self.menus = [widgets.Dropdown(options=ROLES, description="use as") for _ in range(PAGE)]
        self._lines = [styled(widgets.HBox([m, widgets.HTML()]), "cl-column") for m in self.menus]
        for line, menu in enumerate(self.menus):
            menu.observe(partial(self._chosen, line), "value")
        names = _facts("column", "missing", "distinct", "examples", "note")
        head = styled(widgets.HTML(names), "cl-column-names")
        self.earlier = button("Earlier columns", lambda: self._turn(-PAGE))
        self.later = button("Later columns", lambda: self._turn(PAGE))
        none = button("Leave out all", lambda: self.set(dict.fromkeys(self.roles, LEFT_OUT)))
        reset = button("As proposed", lambda: self.set({c.name: c.role for c in self.columns}))
        foot = row(none, reset, self.earlier, self.later, self._place)
        self.widget = widgets.VBox([self._summary, head, *self._lines, foot])

    def show(self, columns: list[Column], keep_choices: bool) -> None:
        """Show a table's columns, with the roles that the user chose if it is the same file."""
        changed = {c.name: self.roles[c.name] for c in self.columns if self.roles[c.name] != c.role}
        kept = changed if keep_choices else {}
        self.columns, self._first = columns, 0
        self.roles = {column.name: kept.get(column.name, column.role) for column in columns}
        self.set({})

    def set(self, roles: dict[str, str]) -> None:
        """Change the roles of some columns."""
        for name, role in roles.items():
            if name not in self.roles or role not in ROLES:
                raise ValueError(f"{name!r}: {role!r} must be a column's name and one of {ROLES}.")
        self.roles.update(roles)
        self._turn(0)
        self._on_change()

    @property
    def summary(self) -> str:
        """How many columns are used, and which are not."""
        out = [
            short(c.name, 30) + (f" ({c.note})" if c.role == LEFT_OUT else "")
            for c in self.columns
            if self.roles[c.name] == LEFT_OUT
        ]
        more = f"; and {len(out) - 8:,} more" if len(out) > 8 else ""
        used = f"{len(self.roles) - len(out):,} of {len(self.roles):,} columns are clustered."
        return f"{used} Left out: {'; '.join(out[:8])}{more}." if out else used

    def _turn(self, step: int) -> None:
        if 0 <= self._first + step < len(self.columns):
            self._first += step
        page = self.columns[self._first : self._first + PAGE]
        for position, line in enumerate(self._lines):
            show_if(line, position < len(page))
        for column, line in zip(page, self._lines, strict=False):
            menu, facts = line.children
            menu.value = self.roles[column.name]
            (line.add_class if menu.value == LEFT_OUT else line.remove_class)("cl-left-out")
            counts = f"{column.missing:,}", f"{column.distinct:,}"
            facts.value = _facts(short(column.name), *counts, column.examples, column.note)
        place = f"Columns {self._first + 1} to {self._first + len(page)} of {len(self.columns)}"
        self._place.value, self._summary.value = paragraph(place), paragraph(self.summary)
        for pager in (self.earlier, self.later, self._place):
            show_if(pager, len(self.columns) > PAGE)

    def _chosen(self, line: int, change: Any) -> None:
        name = self.columns[self._first + line].name
        if self.roles[name] != change.new:
            self.set({name: change.new})


class Method:
    """The method, distance and scaling. They follow the proposal until the user changes one."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._is_updating = False
        self._proposal = Plan({}, "KMeans", "euclidean", "standard")
        self.reason = ""
        self.menus = {
            name: widgets.Dropdown(description=name) for name in ("method", "distance", "scaling")
        }
        self._why = widgets.HTML()
        self._restore = button("As proposed", lambda: self.set(**self._of(self._proposal)))
        self._select(self._of(self._proposal))
        for menu in self.menus.values():
            menu.observe(self._chosen, "value")
        self.widget = widgets.VBox([self._why, row(*self.menus.values(), self._restore)])

    @property
    def plan(self) -> Plan:
        """The plan that the menus and the columns make."""
        return Plan(self._proposal.roles, **{name: m.value for name, m in self.menus.items()})

    def propose(self, proposal: Plan, reason: str, keep_choices: bool) -> None:
        """Show a new proposal, and take it unless the user has chosen otherwise."""
        wanted = self.plan if keep_choices and self.plan != self._proposal else proposal
        self._proposal, self.reason = proposal, reason
        self._why.value = paragraph(reason, lead=f"Proposed: {proposal.method}.")
        self._select(self._of(wanted))

    def set(self, **choices: str) -> None:
        """Choose any of the method, the distance and the scaling."""
        current = self._of(self.plan)
        if len(self.menus["scaling"].options) == 1:
            del current["scaling"]  # the last distance forced it, so it was no choice
        self._select({**current, **choices})
        self._on_change()
        for name, value in choices.items():
            if self.menus[name].value != value:
                raise ValueError(f"{name} must be one of {self.menus[name].options} here.")

    def _of(self, plan: Plan) -> dict[str, str]:
        return {name: getattr(plan, name) for name in self.menus}

    def _select(self, wanted: dict[str, str]) -> None:
        self._is_updating = True
        method = self._offer("method", tuple(DISTANCES), wanted["method"])
        distance = self._offer("distance", DISTANCES[method], wanted["distance"])
        self._offer("scaling", scalings(distance), wanted.get("scaling", ""))
        self._is_updating = False
        show_if(self._restore, self.plan != self._proposal)

    def _offer(self, name: str, options: tuple[str, ...], wanted: str) -> str:
        menu = self.menus[name]
        if menu.options != options:
            menu.options = options
        menu.value = wanted if wanted in options else options[0]
        return str(menu.value)

    def _chosen(self, change: Any) -> None:
        if not self._is_updating:
            self.set()
