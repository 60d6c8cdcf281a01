"""Exercises on silhouettes, stability and the choice of k."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_rand_score

import clusterlib as cl
from clusterlib.course.kinds import Counterexample, FixBug, Mistake, Prediction, WriteFunction


def width_of_the_point_at_nine() -> float:
    points = [[0], [2], [4], [9], [11]]
    return round(float(cl.silhouette(points, [0, 0, 0, 0, 1])[3]), 2)


misplaced = Prediction(
    worked=width_of_the_point_at_nine,
    tolerance=0.011,
    mistakes=[
        Mistake(5 / 7, "Mind the order: the width is b - a over the larger of the two."),
        Mistake(-2.5, "Divide by the larger of a and b, which here is a."),
        Mistake(-13 / 21, "The point does not count itself: a is a mean of three distances."),
    ],
    hints=["a is the mean distance from 9 to 0, 2 and 4. The other cluster holds only 11."],
    explanation="""
        $a = (9 + 7 + 5)/3 = 7$ and $b = 2$, so the width is $(2 - 7)/7 = -0.71$. A negative width
        says that the point is nearer to another cluster than to its own.
        """,
)


def row_width(distances: np.ndarray, labels: np.ndarray, row: int) -> float:
    mates = labels == labels[row]
    a = distances[row, mates].sum() / (mates.sum() - 1)
    others = set(labels) - {labels[row]}
    b = min(distances[row, labels == other].mean() for other in others)
    return (b - a) / max(a, b)


def _width_with(
    find_b: Callable[[np.ndarray], float], distances: np.ndarray, labels: np.ndarray, row: int
) -> float:
    """Take b from all rows of all other clusters at once."""
    mates = labels == labels[row]
    a, b = distances[row, mates].sum() / (mates.sum() - 1), find_b(distances[row, ~mates])
    return (b - a) / max(a, b)


def _on_a_line(places: list[int], labels: list[int], row: int) -> tuple[Any, ...]:
    return np.abs(np.subtract.outer(places, places)), np.array(labels), row


width_bug = FixBug(
    worked=row_width,
    buggy=partial(_width_with, np.mean),
    cases={
        "two clusters on a line": _on_a_line([0, 2, 9, 11], [0, 0, 1, 1], 1),
        "three clusters on a line": _on_a_line([0, 2, 5, 7, 30], [0, 0, 1, 1, 2], 1),
        "a row whose nearest row is in a far-flung cluster": _on_a_line(
            [0, 1, 3, 40, -6, -8], [2, 2, 0, 0, 1, 1], 1
        ),
    },
    mistakes=[
        Mistake(
            partial(_width_with, np.min),
            "That is the distance to the nearest other row. b is a mean over a whole cluster.",
        )
    ],
    hints=[
        "It is right with two clusters and wrong with three. Which line cares how many there are?",
        "Take a mean for each other cluster, then the least of those means.",
    ],
    explanation="""
        The faulty $b$ averaged over every other cluster at once. One distant cluster then raises
        every width, and hides the fact that two clusters touch.
        """,
)


def half_agreement(model: cl.KMeans, X: np.ndarray, rows: np.ndarray) -> float:
    from_all = model.fit_predict(X)
    from_half = model.fit_predict(X[rows])
    return adjusted_rand_score(from_all[rows], from_half)


def _share_of_equal_labels(model: Any, X: np.ndarray, rows: np.ndarray) -> float:
    return np.mean(model.fit_predict(X)[rows] == model.fit_predict(X[rows]))


def _without_a_refit(model: Any, X: np.ndarray, rows: np.ndarray) -> float:
    return adjusted_rand_score(model.fit_predict(X)[rows], model.predict(X[rows]))


def _against_the_first_rows(model: Any, X: np.ndarray, rows: np.ndarray) -> float:
    return adjusted_rand_score(model.fit_predict(X)[: len(rows)], model.fit_predict(X[rows]))


def _stability_cases() -> dict[str, tuple[Any, ...]]:
    rng = np.random.default_rng(0)
    line = np.array([[0.0], [1], [2], [10], [11], [12]])
    square, rows = rng.random((40, 2)), rng.permutation(40)[:20]
    return {
        "two plain groups": (cl.KMeans(2, random_state=0), line, np.array([5, 0, 4])),
        "an even square, k = 3": (cl.KMeans(3, random_state=0), square, rows),
        "an even square, k = 5": (cl.KMeans(5, random_state=0), square, rows),
    }


stability = WriteFunction(
    worked=half_agreement,
    cases=_stability_cases,
    mistakes=[
        Mistake(
            _share_of_equal_labels,
            "Cluster numbers are arbitrary, so two fits cannot be compared with ==. "
            "Use adjusted_rand_score.",
        ),
        Mistake(_without_a_refit, "A fit always agrees with itself. Fit again, on X[rows] alone."),
        Mistake(_against_the_first_rows, "Pick the first fit's labels with [rows], as you did X."),
    ],
    hints=[
        "`model.fit_predict(X)` fits and returns the labels. You need it twice.",
        "The two lists of labels must describe the same rows, in the same order.",
    ],
    explanation="""
        The refit has labels for `rows` only, so the first fit's labels are cut down to match.
        `cl.choose_k` averages this number over several random halves.
        """,
)


def _prefers_two(answer: Any) -> str | None:
    centres = np.array(answer, dtype=float)
    if centres.shape != (3,):
        return "Give three numbers, such as [0, 10, 20]."
    if (closest := np.diff(np.sort(centres)).min()) < 6:
        return f"Two centres are only {closest:g} apart. Keep them at least 6 apart."
    X = (centres[:, None] + [-1, 0, 1]).reshape(-1, 1)
    two, three = (
        cl.silhouette(X, cl.KMeans(k, random_state=0).fit_predict(X)).mean() for k in (2, 3)
    )
    if two > three:
        return None
    return f"The silhouette is {two:.2f} at k=2 and {three:.2f} at k=3, so it still prefers 3."


def two_near_and_one_far() -> list[int]:
    return [0, 6, 100]


three_as_two = Counterexample(
    worked=two_near_and_one_far,
    flaw=_prefers_two,
    mistakes=[
        Mistake(
            [0, 100, 200],
            "Spreading all three out only makes k=3 better. The gaps need not be equal.",
            spot=lambda centres: np.ptp(np.diff(np.sort(centres))) == 0,
        )
    ],
    hints=["At k = 2, two groups share a cluster. What would make their $b$ dwarf their $a$?"],
    explanation="""
        Seen from 100, the groups at 0 and 6 are one tight cluster: $a$ is about 4 and $b$ about 97.
        The silhouette favours the coarsest level of nested groups, so cluster each part again.
        """,
)
