"""What a k-modes step looks like, and what can be asked about it."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from clusterlib.core.words import amount
from clusterlib.methods.kmodes.records import Records
from clusterlib.methods.kmodes.steps import Ballot
from clusterlib.plot.style import INK, plain
from clusterlib.scenes.base import Question, Scene, Slider
from clusterlib.scenes.curve import CostCurve, short_number
from clusterlib.scenes.kmodes.strip import Cells, Strip, shade
from clusterlib.scenes.kmodes.table import CHANGED, ModeTable
from clusterlib.scenes.kmodes.words import write

MOST_RECORDS = 300  # a pixel each
ALPHAS = (1.01, 1.05, 1.1, 1.2, 1.3, 1.5, 2.0, 3.0)
_NO_VOTE = 0.86  # the grey of a record that holds a category, but has no say in the cluster
_LEFT, _RIGHT = 92, 52  # pixels beside the records, for categories and their votes


class ModesScene(Scene):
    """The modes in words, beside the membership heat map, one vote and the cost."""

    starts = "rows"

    @property
    def pseudocode(self) -> Any:  # type: ignore[override]
        if self._alpha is None:
            middle = [
                ("    give each record to the mode it differs from least", "assign"),
                ("    an empty cluster takes the worst-served record", "refill"),
                ("    vote: each mode takes its commonest categories", "vote"),
            ]
        else:
            middle = [
                ("    share each record: w ∝ 1 / d^(1/(α−1))", "assign"),
                ("    vote: each mode takes the categories of most Σ w^α", "vote"),
            ]
        return [
            ("take k distinct records as the modes", "start"),
            ("repeat:", ""),
            *middle,
            ("until no mode changes", "settled"),
            *[("keep the run with the lowest F", "best")] * (self.trace[-1].kind == "best"),
        ]

    @cached_property
    def projection(self) -> Strip:
        """A seeded sample of the records, by their final cluster and the surest first."""
        rows = np.sort(np.random.default_rng(0).permutation(len(self.table))[:MOST_RECORDS])
        records, modes = self._records_of(rows), self.trace[-1].modes
        distances = records.distances(modes)
        order = np.lexsort((_closeness_of_call(distances), distances.argmin(axis=1)))
        return Strip(rows[order])

    def setup(self) -> None:
        n_shown, n_clusters = len(self.projection.rows), self.model.n_clusters
        self._records = self._records_of(self.projection.rows)
        self.modes = ModeTable(self.panel(0, 0, 0.49, 1, margins=(6, 6, 22, 24)), self.trace)
        legend = {
            "changed": Patch(facecolor=CHANGED),
            "vote shown": Patch(fill=False, edgecolor=INK),
            "holder with no say": Patch(facecolor=str(_NO_VOTE)),
            "boundary record": Line2D([], [], color=INK, marker="v", markersize=4, linestyle=""),
        }
        self.canvas.figure.legend(
            legend.values(), legend, ncols=4, loc="lower left", handlelength=1.2
        )

        heat = self.panel(0.49, 0, 0.51, 0.42, margins=(_LEFT, _RIGHT, 32, 22))
        heat.set(xlim=(-0.5, n_shown - 0.5), ylim=(n_clusters - 0.5, -0.5), xticks=[])
        heat.yaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        sample = f"{n_shown} of {len(self.table):,}" if n_shown < len(self.table) else n_shown
        heat.set_xlabel(f"{sample} records, in order of final cluster", size=8.5)
        heat.set_ylabel("cluster")
        heat.set_title("Memberships w: white is 0, full colour is 1", pad=12, x=self._outdent(heat))
        self.projection.ax = heat

        self.voters = self.panel(0.49, 0.42, 0.51, 0.32, margins=(_LEFT, _RIGHT, 24, 6))
        most = max(len(step.ballot.codes) for step in self.trace if step.ballot)
        self.voters.set(xlim=heat.get_xlim(), ylim=(max(most, 3) - 0.5, -0.5))
        self.voters.set_axis_off()

        costs, runs = zip(*((step.cost, step.run) for step in self.trace), strict=True)
        ax = self.panel(0.49, 0.74, 0.51, 0.26, margins=(_LEFT, _RIGHT, 2, 40))
        self.curve = CostCurve(ax, costs, runs, label="cost F")
        ax.locator_params(axis="y", nbins=3)

    def draw(self, index: int) -> None:
        step, heat = self.trace[index], self.projection.ax
        ballot = self._ballot(index)
        self.modes.draw(step.modes, self._modes_before(index), ballot)
        self.curve.draw(index)
        if step.kind == "start":
            heat.text(0.5, 0.5, "no memberships yet", transform=heat.transAxes, ha="center")
            return
        modes = self._modes_before(index)
        shares = self._records.memberships(modes, self._alpha)
        heat.add_artist(Cells(np.array([shade(c, w) for c, w in enumerate(shares.T)])))
        boundary = np.flatnonzero(self._on_boundary(self._records, modes))
        above = np.full(len(boundary), 1 + 5 / heat.bbox.height)
        heat.plot(boundary, above, "v", ms=4, transform=heat.get_xaxis_transform(), clip_on=False)
        if ballot is not None:
            self._draw_vote(ballot, shares[:, ballot.cluster], counted=step.ballot is not None)

    def _draw_vote(self, ballot: Ballot, shares: np.ndarray, counted: bool) -> None:
        """A line per category: who holds it, coloured by the strength of their vote."""
        ax, order = (
            self.voters,
            np.argsort(ballot.names),
        )  # the winner's place must not give it away
        holds = self._records.codes[:, ballot.attribute] == np.array(ballot.codes)[order, None]
        ground = np.where(holds, _NO_VOTE, 1.0)[..., None]
        ax.add_artist(Cells(shade(ballot.cluster, holds * shares ** (self._alpha or 1), ground)))
        gaps = [(x, line + 0.5) for line in range(len(order)) for x in (*ax.get_xlim(), np.nan)]
        ax.plot(*np.transpose(gaps), color="white", linewidth=2)

        pixel, lines = len(shares) / ax.bbox.width, range(len(order))
        names = [ballot.names[place] for place in order]
        write(ax, names, [(-0.5 - 5 * pixel, line) for line in lines], _LEFT - 8, align=1)
        votes = [_tally(ballot.votes[n], won=n == 0) if counted else "?" for n in order]
        write(ax, votes, [(len(shares) - 0.5 + 4 * pixel, line) for line in lines], _RIGHT - 4)
        strength = "1 each" if self._alpha is None else "w^α each"
        title = (
            f"Who votes for which {plain(ballot.title, 16)} in mode {ballot.cluster} ({strength})"
        )
        ax.text(self._outdent(ax), 1.08, title, transform=ax.transAxes, size=9.5)

    def sliders(self) -> list[Slider]:
        fuzziness = [] if self._alpha is None else [Slider("alpha", "fuzziness α", ALPHAS)]
        return [Slider("n_clusters", "clusters k", range(1, 9)), *fuzziness]

    def telling_frame(self) -> int:
        """The middle vote of the best run."""
        best = [n for n, step in enumerate(self.trace) if step.run == self.model.best_run_]
        votes = [n for n in best if self.trace[n].kind == "vote"]
        return votes[len(votes) // 2] if votes else best[-1]

    def pick(self, index: int, ax: Axes, x: float, y: float) -> int | None:
        return self.projection.nearest(x, y) if ax in (self.projection.ax, self.voters) else None

    def inspect(self, index: int, row: int) -> str:
        record, modes = self._records_of([row]), self._modes_before(index)
        distances, shares = record.distances(modes)[0], record.memberships(modes, self._alpha)[0]
        parts = [
            f"{distances[c]:.0f} with mode {c}" + f" (w = {shares[c]:.2f})" * bool(self._alpha)
            for c in np.argsort(distances, kind="stable")[:4]
        ]
        is_past = modes is not self.trace[index].modes
        who = "Record {}'s mismatches before this step:" if is_past else "Record {}'s mismatches:"
        boundary = " A boundary record." * bool(self._on_boundary(record, modes)[0])
        return f"{who.format(self.table.rows[row])} {', '.join(parts)}.{boundary}"

    def start_from(self, places: np.ndarray) -> dict[str, Any] | None:
        if len(places) < self.model.n_clusters:
            return None
        rows = [self.projection.nearest(x, y) for x, y in places]
        return {"init": self.table.schema.decode(self.table.values[rows]), "n_init": 1}

    def question(self, index: int) -> Question | None:
        ballot = self.trace[index].ballot
        if ballot is None or len(set(ballot.names)) < max(len(ballot.names), 2):
            return None
        lead = ballot.votes[0] - max(ballot.votes[1:])
        keeps_seat = lead == 0 and self.trace[index].kind == "settled"
        if lead <= 0.05 * ballot.votes[0] and not keeps_seat:
            return None  # too close to judge by eye
        rule = " A tie goes to the sitting category." if keeps_seat else ""
        measure = "members" if self._alpha is None else "Σ w^α"
        counts = ", ".join(
            f"{n} {amount(v, 4)}" for n, v in zip(ballot.names, ballot.votes, strict=True)
        )
        return Question(
            f"Which category wins the vote for {ballot.title} in mode {ballot.cluster}?",
            sorted(ballot.names),
            ballot.names[0],
            f"The votes ({measure}) are: {counts}.{rule}",
        )

    @property
    def _alpha(self) -> float | None:
        return self.trace[0].alpha

    def _ballot(self, index: int) -> Ballot | None:
        """The vote that this step holds or, while memberships are given out, prepares."""
        is_ahead = self.trace[index].kind == "assign" and index + 1 < len(self.trace)
        return self.trace[index + is_ahead].ballot

    def _modes_before(self, index: int) -> np.ndarray:
        """The modes from which the memberships on show were worked out."""
        return self.trace[index - (self.trace[index].kind in ("vote", "refill"))].modes

    def _records_of(self, rows: Any) -> Records:
        return Records(self.table.values[rows], self.table.schema)

    def _on_boundary(self, records: Records, modes: np.ndarray) -> np.ndarray:
        """Whose second membership is at least half the first; in hard k-modes, who is tied."""
        ratio = _closeness_of_call(records.distances(modes))
        return ratio >= (1 if self._alpha is None else 0.5 ** (self._alpha - 1))

    @staticmethod
    def _outdent(ax: Axes) -> float:
        return (10 - _LEFT) / ax.bbox.width


def _tally(votes: float, won: bool) -> str:
    number = f"{votes:.3g}" if votes < 999.5 else short_number(float(f"{votes:.3g}"))
    return f"{number} ✓" if won else number


def _closeness_of_call(distances: np.ndarray) -> np.ndarray:
    """Return each record's smallest distance as a share of its second smallest."""
    first, second = np.sort(np.pad(distances, ((0, 0), (0, 1)), constant_values=np.inf))[:, :2].T
    return np.divide(first, second, out=np.ones(len(first)), where=second > 0)
