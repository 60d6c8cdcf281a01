"""What each cluster is like, in the table's own units and words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clusterlib.analysis.columns import holds_numbers
from clusterlib.analysis.wording import as_html, html_table, short
from clusterlib.core.words import counted

MOST_CLUSTERS = 1_000
SMALLEST_GAP = 0.2  # between a trait's share inside and outside, for it to be worth telling
RANGE_HANDICAP = 0.15  # a range has two ends to fit, so it must beat "high" and "low" by this
TRAITS_TOLD = 3


class _Trait(NamedTuple):
    cluster: int
    trait: str
    inside: float
    outside: float


@dataclass(frozen=True, eq=False, repr=False)
class Profile:
    """What `profile` returns. It shows itself in a notebook.

    Attributes
    ----------
    sizes : Series
        The number of rows in each cluster.
    typical : DataFrame
        A row per cluster: the median of each numeric column and the commonest value of the others.
    overall : Series
        The same for the whole table.
    differences : DataFrame
        For each ``cluster`` and ``column``, the ``trait`` that best tells the cluster from the
        rest, the shares of rows that have it ``inside`` and ``outside``, and the ``gap`` between
        those. The widest gaps come first.
    """

    sizes: pd.Series
    typical: pd.DataFrame
    overall: pd.Series
    differences: pd.DataFrame

    def traits(self, cluster: Any, most: int = TRAITS_TOLD) -> pd.DataFrame:
        """Return a cluster's strongest traits, of those with a gap of 20 points or more."""
        found = self.differences
        return found[(found["cluster"] == cluster) & (found["gap"] >= SMALLEST_GAP)].head(most)

    def heading(self, cluster: Any) -> str:
        """Return a cluster's name and size in words."""
        size = int(self.sizes.loc[cluster])
        name = cluster if isinstance(cluster, str) else f"Cluster {cluster}"
        return f"{name}: {counted(size, 'row')} ({size / self.sizes.sum():.0%})"

    def _sentences(self, cluster: Any) -> list[str]:
        return [
            f"{row.column} is {row.trait} in {row.inside:.0%} of its rows, "
            f"against {row.outside:.0%} of the rest"
            for row in self.traits(cluster).itertuples()
        ] or ["no single column sets it apart"]

    def __repr__(self) -> str:
        return "\n".join(
            "\n  ".join([self.heading(cluster), *self._sentences(cluster)])
            for cluster in self.sizes.index
        )

    def _repr_html_(self) -> str:
        told = [
            f"<b>{as_html(self.heading(cluster))}</b><ul style='margin:0 0 6px'>"
            + "".join(f"<li>{as_html(sentence)}</li>" for sentence in self._sentences(cluster))
            + "</ul>"
            for cluster in self.sizes.index
        ]
        typical = self.typical.astype(object).T.add_prefix("cluster ")
        typical["all rows"] = self.overall
        return (
            f"<div style='line-height:1.5'>{''.join(told)}<details><summary style='cursor:pointer'>"
            "The typical row of each cluster (medians, and commonest values)</summary>"
            f"{html_table(typical.reset_index(names='column', allow_duplicates=True))}"
            "</details></div>"
        )


def profile(table: Any, labels: Any) -> Profile:
    """Describe each cluster: its size, its typical row, and what sets it apart.

    A trait is a category, a range of numbers, or being missing. Its gap is the share of the
    cluster's rows that have it, less the share of all other rows, so numeric and categorical
    columns are ranked on one scale. Any split of a table has traits, even a split of noise: they
    describe the clusters and are no evidence that the clusters are real.

    Parameters
    ----------
    table : DataFrame or array
        The rows before any scaling. It may hold columns that were not clustered.
    labels : array
        Each row's cluster, in the table's order. Rows with a missing label are left out.

    Returns
    -------
    Profile
    """
    frame = pd.DataFrame(table).infer_objects()
    if not isinstance(table, pd.DataFrame | pd.Series):
        frame = frame.add_prefix("column ")
    codes, clusters = pd.factorize(pd.Series(labels), sort=True)
    if len(codes) != len(frame):
        raise ValueError(f"There are {len(codes):,} labels for {len(frame):,} rows.")
    if not 1 <= len(clusters) <= MOST_CLUSTERS:
        raise ValueError(
            f"The labels name {len(clusters):,} clusters, and a profile takes 1 to "
            f"{MOST_CLUSTERS:,}. For more, use table.groupby(labels).describe()."
        )
    if (codes < 0).any():
        frame, codes = frame[codes >= 0], codes[codes >= 0]
    sizes = np.bincount(codes)
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes)[:-1])

    typical, overall, rows = [], [], []
    for name, column in frame.items():
        if holds_numbers(column):
            values = column.to_numpy(dtype=float, na_value=np.nan)
            middles = [_median(values[cluster]) for cluster in [*members, slice(None)]]
            traits = list(_ranges(values, codes, members))
        else:
            middles, traits = _categories(column, codes, sizes)
        if (gaps := column.isna().to_numpy()).any():
            inside, outside = _shares(np.bincount(codes[gaps], minlength=len(sizes)), sizes)
            traits += map(_Trait, range(len(sizes)), ["missing"] * len(sizes), inside, outside)
        typical.append(middles[:-1])
        overall.append(middles[-1])
        best = {t.cluster: t for t in sorted(traits, key=lambda t: t.inside - t.outside)}
        rows += [(clusters[at], name, *trait[1:]) for at, trait in best.items() if len(sizes) > 1]

    index = pd.Index(clusters, name="cluster")
    found = pd.DataFrame(rows, columns=["cluster", "column", "trait", "inside", "outside"])
    found["gap"] = (found["inside"] - found["outside"]).astype(float).round(12)
    return Profile(
        pd.Series(sizes, index, name="rows"),
        pd.DataFrame(dict(enumerate(typical)), index).set_axis(frame.columns, axis=1),
        pd.Series(overall, frame.columns, dtype=object, name="all rows"),
        found.sort_values(["cluster", "gap"], ascending=[True, False], ignore_index=True),
    )


def _median(values: np.ndarray) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else np.nan


def _shares(counts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Turn counts, a row per cluster, into shares of that cluster and of all the others."""
    others = np.maximum(sizes.sum() - sizes, 1)
    return (counts.T / sizes).T, ((counts.sum(axis=0) - counts).T / others).T


def _count(codes: np.ndarray, bins: np.ndarray, n_clusters: int, n_bins: int) -> np.ndarray:
    cells = np.bincount(codes * n_bins + bins, minlength=n_clusters * n_bins)
    return cells.reshape(n_clusters, n_bins)


def _categories(
    column: pd.Series, codes: np.ndarray, sizes: np.ndarray
) -> tuple[list[Any], list[_Trait]]:
    """Return the commonest value of each cluster and of all rows, and each cluster's trait."""
    bins, levels = pd.factorize(column)
    known = bins >= 0
    totals = np.bincount(bins[known], minlength=len(levels))
    # Only the pairs that occur are counted, as a column of names has a level for every row.
    pairs = pd.Series(codes[known] * len(levels) + bins[known]).value_counts(sort=False)
    cluster, level = np.divmod(pairs.index.to_numpy(), max(len(levels), 1))
    counts = pairs.to_numpy()
    inside = counts / sizes[cluster]
    outside = (totals[level] - counts) / np.maximum(sizes.sum() - sizes, 1)[cluster]

    middles: list[Any] = [np.nan] * len(sizes) + [
        levels[totals.argmax()] if len(levels) else np.nan
    ]
    for at in pd.Series(counts).groupby(cluster).idxmax():
        middles[cluster[at]] = levels[level[at]]
    shared = totals[level] > 1  # one row's own name says nothing of its cluster
    best = pd.Series(inside - outside)[shared].groupby(cluster[shared]).idxmax()
    return middles, [
        _Trait(cluster[at], f"“{short(levels[level[at]])}”", inside[at], outside[at]) for at in best
    ]


def _ranges(values: np.ndarray, codes: np.ndarray, members: list[np.ndarray]) -> Iterator[_Trait]:
    """Yield, for each cluster, the range of values that is most its own."""
    known = np.isfinite(values)
    whole = bool((values[known] % 1 == 0).all())
    cuts = _cuts(values, members, whole)
    if not len(cuts):
        return
    bins = np.searchsorted(cuts, values[known], side="right")
    counts = _count(codes[known], bins, len(members), len(cuts) + 1)
    # Column j is the count in the bins before j, so any range is a difference of two columns.
    before = np.pad(counts.cumsum(axis=1), [(0, 0), (1, 0)])
    inside, outside = _shares(before, np.array([len(rows) for rows in members]))
    last = len(cuts) + 1
    for cluster, lead in enumerate(inside - outside):
        end = int(np.argmax(lead - np.minimum.accumulate(lead)))
        options = [
            (int(np.argmin(lead[1:last])) + 1, last, 0.0),
            (0, int(np.argmax(lead[1:last])) + 1, 0.0),
            (int(np.argmin(lead[: end + 1])), end, RANGE_HANDICAP),
        ]
        options = [option for option in options if 0 < option[1] - option[0] < last]
        start, stop, _ = max(options, key=lambda o: lead[o[1]] - lead[o[0]] - o[2])
        low = cuts[start - 1] if start else None
        high = cuts[stop - 1] if stop < last else None
        shares = (side[cluster, stop] - side[cluster, start] for side in (inside, outside))
        yield _Trait(cluster, _range_in_words(low, high, whole), *shares)


def _cuts(values: np.ndarray, members: list[np.ndarray], whole: bool) -> np.ndarray:
    """Return round numbers at which to try ending a range, spread over every cluster."""
    quantiles = []
    for rows in members:
        sample = values[rows[:: len(rows) // 2000 + 1]]
        if len(sample := sample[np.isfinite(sample)]):
            quantiles += np.quantile(sample, np.linspace(0, 1, 21), method="lower").tolist()
    cuts = np.unique(quantiles)
    if len(cuts) < 2:
        return cuts[:0]
    step = np.median(np.diff(cuts)) * len(members)
    digits = -int(np.floor(np.log10(step)))
    return np.unique([round(cut, min(digits, 0) if whole else digits) for cut in cuts.tolist()])


def _range_in_words(low: float | None, high: float | None, whole: bool) -> str:
    """Word the range from `low` up to, but without, `high`."""
    if high is None:
        return f"{low:,.15g} or more"
    if low is None:
        return f"under {high:,.15g}"
    if not whole:
        return f"from {low:,.15g} to under {high:,.15g}"
    return f"{low:,.15g}" if high == low + 1 else f"from {low:,.15g} to {high - 1:,.15g}"
