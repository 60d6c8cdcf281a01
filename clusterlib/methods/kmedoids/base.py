"""What the medoid estimators share: metrics, starts, labels and new rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from clusterlib.core.checks import check_choice
from clusterlib.core.distances import KINDS, Space, input_kind
from clusterlib.core.estimator import Clusterer, Run, Search
from clusterlib.core.schema import Kind
from clusterlib.core.table import Table
from clusterlib.core.threads import thread_count
from clusterlib.methods.kmedoids.node import Node, Problem, TwoNearest
from clusterlib.methods.kmedoids.screen import Screen
from clusterlib.methods.kmedoids.search import too_few_apart
from clusterlib.methods.kmedoids.story import Story


@dataclass(frozen=True, eq=False)
class Job(Problem):
    """A problem, with the table that it came from."""

    table: Table

    @cached_property
    def screen(self) -> Screen | None:
        """One screen for all restarts."""
        return Screen.if_useful(self)

    def story(self, tracing: bool, **details: Any) -> Story:
        """Return the teller of one run, silent unless `tracing`."""
        return Story(self.table.rows if tracing else None, **details)


class MedoidClusterer(Clusterer):
    """The base of `PAM`, `CLARA` and `CLARANS`."""

    n_clusters: int
    metric: str

    def _input_kind(self) -> Kind:
        # scikit-learn asks for tags before any check, so an unknown metric is refused in fit.
        return KINDS.get(str(self.metric), "numeric")

    def _check_params(self) -> None:
        input_kind(self.metric)

    def _check_size(self, n_rows: int) -> None:
        """Refuse work past the method's limit."""
        raise NotImplementedError

    def _prepare(self, table: Table) -> Job:
        self._check_size(len(table))
        # A matrix is read as X[row, medoid], in fit as in predict.
        space = Space.of(table, self.metric).reversed()
        if len(table) < self.n_clusters or not space.are_apart(np.arange(self.n_clusters)):
            table.require_distinct(self.n_clusters, space.same)
        is_barred = self._too_blank(table, space)
        return Job(space, table.weights, thread_count(self.n_threads), is_barred, table)

    def _too_blank(self, table: Table, space: Space) -> np.ndarray:
        """Mark the rows with unusually many gaps, unless k medoids cannot be had without them.

        Gower's distance skips gaps, so such a row seems close to everything and would win a place.
        """
        nobody = np.zeros(len(table), dtype=bool)
        if self.metric != "gower":
            return nobody
        filled = (~np.isnan(space.points)).sum(axis=1)
        usual = np.quantile(filled, 0.1, weights=table.weights, method="inverted_cdf")
        is_blank = filled < 0.8 * usual
        rows = _draw_rows(table, space, is_blank, self.n_clusters, np.random.default_rng(0))
        return nobody if is_blank[rows].any() else is_blank

    def _check_init(self, init: Any, *words: str) -> None:
        if init is None or isinstance(init, str):
            check_choice("init, if not a list of row numbers,", init, words)

    def _random_rows(self, job: Job, rng: np.random.Generator) -> np.ndarray:
        rows = _draw_rows(job.table, job.space, job.is_barred, self.n_clusters, rng)
        if len(rows) < self.n_clusters:
            raise too_few_apart(self.n_clusters)
        return rows

    def _given_rows(self, job: Job, init: Any) -> np.ndarray:
        """Turn row numbers, or centres that stand for their nearest rows, into a start."""
        table, space = job.table, job.space
        if np.ndim(init) == 2:
            centres = table.encode_start(init, self.n_clusters)
            if space.is_precomputed:
                rows = centres[:, table.rows].argmin(axis=1)
            else:
                points = space.metric.prepare(centres)[:, None]
                rows = np.array([space.metric.between(p, space.points).argmin() for p in points])
        else:
            rows = table.positions(init)
        if len(rows) != self.n_clusters:
            raise ValueError(f"init holds {len(rows)} rows, but n_clusters={self.n_clusters}.")
        for slot in range(1, len(rows)):
            if (twins := rows[:slot][space.same(rows[slot], rows[:slot])]).size:
                raise ValueError(
                    f"init starts two clusters at one place: rows {table.rows[twins[0]]} and "
                    f"{table.rows[rows[slot]]} are at distance zero."
                )
        return rows

    def _finish(self, problem: Job, best: Run, tracing: bool) -> Search[np.ndarray]:
        table, space = problem.table, problem.space
        node = Node(problem, best.state)
        self.medoid_indices_ = table.rows[node.medoids]
        self.cluster_centers_ = table.schema.decode(table.all_values[self.medoid_indices_])
        self._fitted_metric = space.metric
        self._medoid_points = None if space.is_precomputed else space.points[node.medoids]
        if len(self._runs) > 1:
            yield from problem.story(tracing).best(node)
        return node.rows.nearest

    def _transform(self, values: np.ndarray) -> np.ndarray:
        if self._medoid_points is not None:
            metric = self._fitted_metric
            return metric.between(self._medoid_points, metric.prepare(values)).T
        distances = values[:, self.medoid_indices_]
        if distances.min() < 0:
            raise ValueError(
                f"Negative values in data: {distances.min():g}. metric='precomputed' needs the "
                "distance from each new row to each fitted row. Are these similarities?"
            )
        return distances

    def _predict(self, values: np.ndarray) -> np.ndarray:
        medoids, metric = self._medoid_points, self._fitted_metric
        if medoids is None:
            return self._transform(values).argmin(axis=1).astype(np.int32)
        points = metric.prepare(values)
        found = TwoNearest.blank(len(points)).find(
            np.arange(len(points)),
            lambda rows: metric.between(medoids, points[rows[0] : rows[-1] + 1]),
            len(medoids),
            thread_count(self.n_threads),
        )
        return found.nearest


def _draw_rows(
    table: Table, space: Space, is_barred: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw distinct rows by weight, and barred ones only as a last resort."""
    odds = np.where(is_barred, 1e-100 * table.weights.min(), table.weights)
    return replace(table, weights=odds).random_rows(count, rng, space.same)
