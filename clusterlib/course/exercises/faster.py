"""The exercises of lesson 8: faster k-means."""

from typing import Any

import numpy as np

from clusterlib.course.kinds import Counterexample, FixBug, Mistake, Prediction, WriteFunction


def first_measured() -> int:
    upper, lower, iteration = 1.0, 9.0, 0
    while upper < lower:
        upper, lower, iteration = upper + 0.5, lower - 1.0, iteration + 1
    return iteration


holiday = Prediction(
    worked=first_measured,
    mistakes=[
        Mistake(5, "That is the last iteration in which it is skipped."),
        Mistake(8, "The upper bound grows too, while the lower one shrinks."),
        Mistake(16, "The lower bound shrinks too, while the upper one grows."),
    ],
    hints=["The gap between the bounds starts at 8. By how much does it close in each iteration?"],
    explanation="""
        The gap of 8 closes by 1.5 in each iteration. After five, $u = 3.5 < \\ell = 4$. After six,
        $u = 4$ and $\\ell = 3$, so the point must be measured.""",
)


def loosen(upper: np.ndarray, lower: np.ndarray, labels: np.ndarray, moves: np.ndarray) -> tuple:
    largest_other = np.array([np.delete(moves, j).max() for j in range(len(moves))])
    return upper + moves[labels], lower - largest_other[labels]


loosen_bug = FixBug(
    worked=loosen,
    buggy=lambda upper, lower, labels, moves: (upper + moves[labels], lower - moves[labels]),
    cases={
        "two centres": (
            np.array([1.0, 2]),
            np.array([8.0, 7]),
            np.array([0, 1]),
            np.array([0.5, 3]),
        ),
        "three centres": (
            np.array([1.0, 2, 1]),
            np.array([8.0, 7, 9]),
            np.array([2, 0, 1]),
            np.array([1.0, 0.25, 2]),
        ),
    },
    mistakes=[
        Mistake(
            lambda upper, lower, labels, moves: (upper + moves[labels], lower - moves.max()),
            "That is safe, but not the tightest: a point's own centre cannot be its rival.",
        ),
        Mistake(
            lambda u, lower, labels, moves: (
                u + moves[labels],
                lower - moves.sum() + moves[labels],
            ),
            "The other centres' moves do not add up. Only the largest of them matters.",
        ),
    ],
    hints=[
        "The lower bound is about the *other* centres. Whose move does the code subtract?",
        "`np.delete(moves, j).max()` is the largest move of any centre but `j`.",
    ],
    explanation="""
        With the bug, a point whose own centre stands still never notices a rival that comes closer.
        Nothing crashes: the clustering is just wrong. So always test a fast method against a plain
        one.""",
)


def _moves_cannot_hurt(answer: Any) -> str | None:
    point, before, after = (np.array(part, dtype=float) for part in answer)
    if point.shape != (2,) or before.shape != (2, 2) or after.shape != (2, 2):
        return "Give a point as [x, y], and two centres before and after as [[x, y], [x, y]]."
    was, now = (np.linalg.norm(centres - point, axis=1) for centres in (before, after))
    own, moves = was.argmin(), np.linalg.norm(after - before, axis=1)
    upper, lower = was[own] + moves[own], was[1 - own] - moves[1 - own]
    if upper < lower:
        return f"The bounds are u = {upper:.3g} and ℓ = {lower:.3g}, so the point is skipped."
    if was[0] == was[1] or not np.allclose(was, now):
        return f"The distances must differ and stay, but go from {was.round(3)} to {now.round(3)}."
    return None


def orbit() -> tuple[list, list, list]:
    point = [0, 0]
    before = [[1, 0], [5, 0]]
    after = [[1, 0], [0, 5]]
    return point, before, after


false_alarm = Counterexample(
    worked=orbit,
    flaw=_moves_cannot_hurt,
    mistakes=[
        Mistake(
            ([0, 0], [[1, 0], [5, 0]], [[0, 1], [5, 0]]),
            "The moves must add up to the gap between the two distances, or more.",
            spot=lambda answer: "skipped" in str(_moves_cannot_hurt(answer)),
        )
    ],
    hints=[
        "Which places are all equally far from the point?",
        "Move the far centre round a circle.",
    ],
    explanation="""
        The bounds know how far a centre went, but not in which direction, so they assume the worst.
        Here the far centre moves 7.07 and comes no closer. With many columns, nearly every move is
        sideways like this one.""",
)


def nearest_by_product(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return ((centres**2).sum(axis=1) - 2 * X @ centres.T).argmin(axis=1)


def _random_case(n_rows: int, n_columns: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    values = np.random.default_rng(0).normal(1, 2, (n_rows + k, n_columns)).round(1)
    return values[:n_rows], values[n_rows:]


product = WriteFunction(
    worked=nearest_by_product,
    cases={
        "three houses on a road": (np.array([[2.0], [4], [9]]), np.array([[1.0], [10]])),
        "twenty points in three columns": _random_case(20, 3, 4),
    },
    mistakes=[
        Mistake(
            lambda X, centres: (X @ centres.T).argmax(axis=1),
            "The term |c|² differs from centre to centre, so it has to stay.",
        ),
        Mistake(
            lambda X, centres: ((centres**2).sum(axis=1) - X @ centres.T).argmin(axis=1),
            "The product is subtracted twice: -2 x·c.",
        ),
    ],
    hints=["`X @ centres.T` holds every $x \\cdot c$.", "Which term is the same all along a row?"],
    explanation="$\\lVert x \\rVert^2$ is the same for all centres, so it decides nothing.",
)
