"""The workbench's last section: the evidence for k, the clusters, and what to take away."""

from __future__ import annotations

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from matplotlib.figure import Figure

from clusterlib.analysis.choose_k import choose_k
from clusterlib.analysis.plan import echoed_column
from clusterlib.analysis.profile import profile
from clusterlib.analysis.script import Clustering, Script
from clusterlib.analysis.wording import as_html
from clusterlib.datasets.writing import unused_path, write_table
from clusterlib.plot.choose_k import choose_k as draw_evidence
from clusterlib.plot.clusters import clusters as draw_clusters
from clusterlib.plot.profile import profile as draw_profile
from clusterlib.widgets.markup import paragraph
from clusterlib.widgets.parts import Notice, button, row, show_if, styled
from clusterlib.widgets.stepper import Stepper, step_through
from clusterlib.widgets.workbench.jobs import Jobs

MOST_CLUSTERS = 100
MOST_STEPPED_ROWS = 2_000
FORMATS = {
    "CSV": (".csv", "."),
    "CSV with semicolons and decimal commas": (".csv", ","),
    "Excel": (".xlsx", "."),
}


def png(figure: Figure) -> bytes:
    """Return a figure as the bytes of a PNG file."""
    picture = BytesIO()
    figure.savefig(picture, format="png", metadata={"Software": None})
    return picture.getvalue()


class Results:
    """Runs a script and shows what came of it. Nothing is on show unless it fits the choices."""

    def __init__(self, jobs: Jobs, notice: Notice) -> None:
        self._jobs, self._notice = jobs, notice
        self._script: Script | None = None
        self.clustering: Clustering | None = None
        self.evidence: Any = None
        self.profile: Any = None
        self.stepper: Stepper | None = None
        self.pictures = {
            name: styled(widgets.Image(format="png"), "cl-figure")
            for name in ("evidence", "clusters", "profile")
        }
        self._verdict, self._rows, self._told, self._code = (widgets.HTML() for _ in range(4))
        self._caution = widgets.HTML()
        self.k = widgets.BoundedIntText(2, min=1, max=MOST_CLUSTERS, description="clusters, k")
        self.k.observe(self._k_changed, "value")

        self._stepping, self._step_notice = widgets.VBox(), Notice()
        self.step = self._button("Open the stepper", self._open_stepper, self._step_notice)
        self.file = widgets.Text(description="file name")
        self.format = widgets.Dropdown(options=list(FORMATS), description="format")
        self.saved = Notice()
        self.save = self._button("Save", self._save, self.saved)
        pages = {
            "How many?": [self.pictures["evidence"]],
            "Clusters": [self.pictures["clusters"]],
            "Profile": [self.pictures["profile"], self._told],
            "Steps": [row(self.step), self._step_notice, self._stepping],
            "Save": [row(self.file, self.format, self.save), self.saved],
            "Code": [self._code],
        }
        tabs = widgets.Tab([widgets.VBox(page) for page in pages.values()], titles=list(pages))
        self.widget = widgets.VBox([self._verdict, self._caution, row(self.k, self._rows), tabs])
        self.clear()

    def clear(self) -> None:
        """Forget the results, which no longer fit the choices."""
        self._script = self.clustering = self.evidence = self.profile = None
        self._close_stepper()
        show_if(self.widget, False)

    def name_after(self, table_name: str) -> None:
        """Suggest a file name for the results of this table."""
        self.file.value = f"{Path(table_name).stem}-clusters"

    def run(self, script: Script, k: int | None) -> None:
        """Weigh the evidence for k, then cluster at `k`, or at the k that it suggests."""
        self._jobs.stage("Trying k from 2 to 10…")
        evidence = choose_k(script.model(2), script.X, range(2, 11))
        picture = png(draw_evidence(evidence))
        self._cluster(script, evidence.k if k is None else k)
        self.evidence, self.pictures["evidence"].value = evidence, picture
        style = "cl-note cl-structure" + " cl-wrong" * (evidence.structure == "none")
        self._verdict.value = paragraph(" ".join([evidence.verdict, *evidence.notes]), style)
        show_if(self.widget, True)

    def _cluster(self, script: Script, k: int) -> None:
        if not 1 <= k <= MOST_CLUSTERS:
            raise ValueError(f"k must be from 1 to {MOST_CLUSTERS} here. For more, use plain code.")
        self._jobs.stage(f"Making {k} clusters…")
        made = script.cluster(k)
        self._jobs.stage("Describing the clusters…")
        found = profile(script.source.table[script.plan.used], made.labels)
        scatter = png(draw_clusters(script.X, made.model.labels_, title="As the method saw them"))
        bars = png(draw_profile(found))
        caution = _caution(script, made)
        self._jobs.checkpoint()

        self._script, self.clustering, self.profile, self.k.value = script, made, found, k
        self._close_stepper()
        self.saved.say()
        self.pictures["clusters"].value, self.pictures["profile"].value = scatter, bars
        self._told.value = found._repr_html_()
        self._rows.value = paragraph(_accounting(script))
        self._caution.value = paragraph(caution, "cl-note cl-wrong")
        self._code.value = (
            paragraph(
                "Run in a cell, this gives the same labels. It is the code that the workbench ran."
            )
            + f"<pre class='cl-script'>{as_html(made.code)}</pre>"
        )

    def _button(self, label: str, work: Callable[[], None], notice: Notice) -> Any:
        return button(label, lambda: self._jobs.start(work, notice))

    def _k_changed(self, change: Any) -> None:
        script, shown = self._script, self.clustering
        if script is None or shown is None or change.new == shown.model.n_clusters:
            return

        def recluster() -> None:
            try:
                self._cluster(script, change.new)
            finally:
                # After an error the box goes back, so that it never names a k that isn't on show.
                self.k.value = (self.clustering or shown).model.n_clusters

        self._jobs.start(recluster, self._notice)

    def _open_stepper(self) -> None:
        assert self._script is not None
        self._jobs.stage("Recording the steps…")
        X = self._script.X
        if len(X) > MOST_STEPPED_ROWS:
            X = X.sample(MOST_STEPPED_ROWS, random_state=0)
            self._step_notice.say(
                f"These are the steps on a sample of {MOST_STEPPED_ROWS:,} rows, so they may end "
                "at other clusters than the whole table's."
            )
        self._close_stepper()
        self.stepper = step_through(self._script.model(self.k.value), X)
        self._stepping.children = [self.stepper.widget]

    def _close_stepper(self) -> None:
        self._stepping.children = []
        if self.stepper is not None:
            self.stepper.close()
        self.stepper = None

    def _save(self) -> None:
        assert self.clustering is not None
        self._jobs.stage("Saving…")
        suffix, decimal = FORMATS[self.format.value]
        if not (name := self.file.value.strip()):
            raise ValueError("Type a name for the file.")
        has_suffix = name.lower().endswith((".csv", ".tsv", ".xlsx"))
        wanted = Path(name if has_suffix else name + suffix).expanduser()
        path = write_table(self.clustering.result, unused_path(wanted), decimal=decimal)
        self.saved.say(
            (f"{wanted} exists already, and is untouched. " if path != wanted else "")
            + f"Saved {len(self.clustering.result):,} rows as {path}. On Binder, right-click it in "
            "the file browser and download it, or it will be lost."
        )


def _caution(script: Script, made: Clustering) -> str:
    name = echoed_column(script.plan, script.source.table, made.labels)
    if name is None:
        return ""
    return (
        f"These clusters do little more than repeat the column {name!r}: under Gower's distance "
        "one category can outweigh many numbers. Leave it out to see what the others hold."
    )


def _accounting(script: Script) -> str:
    n_rows = len(script.source.table)
    if not script.n_blank:
        return f"All {n_rows:,} rows have a cluster."
    return (
        f"{script.n_blank:,} of the {n_rows:,} rows are empty in every clustered column. "
        "They stay in the table, without a cluster."
    )
