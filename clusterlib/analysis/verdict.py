"""From the evidence for each k to a suggestion, and a verdict in words."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Literal

import numpy as np
import pandas as pd

Structure = Literal["clear", "weak", "none"]

# Rules of thumb, which benchmarks/quality/choose_k.py tries on tables with and without clusters.
STABLE = 0.8
_NEEDED: dict[Structure, list[tuple[float, float]]] = {  # any one pair of lead and stability
    "clear": [(0.35, STABLE)],
    "weak": [(0.2, 0.7), (0.1, 0.9)],
}
_BEYOND_CHANCE = 3  # standard deviations
_FEW_ROWS = 50


@dataclass(frozen=True, eq=False, repr=False)
class KChoice:
    """What `choose_k` found. It shows itself as its table and its verdict.

    Attributes
    ----------
    table : DataFrame
        A row for each k. ``cost`` is the model's ``inertia_``, and ``silhouette`` the mean width.
        ``baseline`` is the silhouette that the model reaches on similar tables with no clusters.
        ``stability`` is the mean adjusted Rand index against refits on random halves of the rows.
        ``smallest`` counts the rows of the smallest cluster.
    labels : dict
        For each k, the cluster of every row.
    chance : float
        The standard deviation of the silhouette among the tables with no clusters.
    n_judged : int
        The number of rows behind the silhouette, the baseline and the stability.
    remarks : list of str
        The part of `notes` that the table cannot tell.
    """

    table: pd.DataFrame
    labels: dict[int, np.ndarray]
    chance: float
    n_judged: int
    remarks: list[str]

    @cached_property
    def structure(self) -> Structure:
        """How good the evidence for clusters is: ``"clear"``, ``"weak"`` or ``"none"``."""
        return next((level for level in _NEEDED if len(self._passing(_NEEDED[level]))), "none")

    @cached_property
    def k(self) -> int:
        """The suggested k. With no structure, it is merely a cut that is tidy and repeatable."""
        if self.structure == "none":
            cuts = self.table.drop(index=1, errors="ignore").fillna(0)
            return int((cuts["silhouette"] * cuts["stability"].clip(lower=0.01)).idxmax())
        rows = self._passing(_NEEDED[self.structure])
        return int(((rows["silhouette"] - rows["baseline"]) / (1 - rows["baseline"])).idxmax())

    @property
    def headline(self) -> str:
        """The verdict in a few words."""
        return {
            "clear": f"Clear evidence for {self.k} clusters",
            "weak": f"Weak evidence for {self.k} clusters",
            "none": "Little sign of clusters",
        }[self.structure]

    @property
    def verdict(self) -> str:
        """The verdict in plain sentences, with the numbers behind it."""
        if self.structure != "none":
            caution = (
                " The groups may overlap, or be parts of one oddly shaped cloud."
                if self.structure == "weak"
                else ""
            )
            return f"{self.headline}. {self._figures(self.k)}{caution}"
        ahead = self._passing([(_NEEDED["weak"][0][0], -1)])
        if len(ahead):
            k = int(ahead["stability"].idxmax())
            reason = "wherever the silhouette beats its baseline, the clusters change with the rows"
        else:
            k, reason = self.k, "no k that was tried clearly beats a table that has none"
        return (
            f"{self.headline}: {reason}. {self._figures(k)} If you must divide the rows, "
            f"k={self.k} will do, but call the parts a convenience, not a discovery."
        )

    @property
    def is_sampled(self) -> bool:
        """Whether all but the cost and the labels come from a sample of the rows."""
        return self.n_judged < len(self.labels[self.k])

    @property
    def notes(self) -> list[str]:
        """What else to know before trusting the verdict."""
        n_rows, smallest = len(self.labels[self.k]), self.table["smallest"][self.k]
        at_the_edge = self.k == self.table.index[-1] and self.table["cost"][self.k] > 0
        cautions = {
            f"Silhouette, baseline and stability come from a seeded sample of {self.n_judged:,} "
            f"of the {n_rows:,} rows.": self.is_sampled,
            f"With only {n_rows} rows, chance can hide even plain clusters.": (
                n_rows < _FEW_ROWS and self.structure != "clear"
            ),
            f"At k={self.k} one cluster holds only {smallest:,} of the rows: look for outliers.": (
                smallest <= max(0.1 * n_rows / self.k, 1)
            ),
            f"{self.k} is the largest k tried, so try larger ones too.": (
                at_the_edge and self.structure != "none"
            ),
        }
        return self.remarks + [note for note, applies in cautions.items() if applies]

    def _passing(self, needed: list[tuple[float, float]]) -> pd.DataFrame:
        """The rows of the table that are far enough ahead of their baseline, and stable enough."""
        baseline = self.table["baseline"]
        lead = self.table["silhouette"] - baseline
        # Many columns squeeze all widths towards 0, and few values or an outlier towards 1.
        room = np.minimum(baseline, 1 - baseline).clip(lower=0.1)
        meets = [(lead >= far * room) & (self.table["stability"] >= firm) for far, firm in needed]
        return self.table[np.any(meets, axis=0) & (lead > _BEYOND_CHANCE * self.chance)]

    def _figures(self, k: int) -> str:
        row = self.table.loc[k]
        if row.isna().any():
            return f"There are too few distinct rows to judge k={k} fully."
        return (
            f"At k={k} the silhouette is {row['silhouette']:.2f}, against {row['baseline']:.2f} "
            f"for a similar table with no clusters, and the stability is {row['stability']:.2f} "
            "out of 1."
        )

    def _rounded(self) -> pd.DataFrame:
        shown = self.table.map("{:z.2f}".format, na_action="ignore").fillna("")
        digits = "{:,.0f}" if self.table["cost"].max() >= 1000 else "{:#.4g}"
        cost, smallest = self.table["cost"].map(digits.format), self.table["smallest"]
        return shown.assign(cost=cost, smallest=smallest).reset_index()

    def __repr__(self) -> str:
        return "\n".join([self._rounded().to_string(index=False), "", self.verdict, *self.notes])

    def _repr_html_(self) -> str:
        paragraphs = "".join(f"<p>{escape(text)}</p>" for text in (self.verdict, *self.notes))
        return self._rounded().to_html(index=False, border=0) + paragraphs
