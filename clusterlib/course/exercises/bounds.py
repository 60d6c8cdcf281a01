"""The exercises of lesson 3: lower bounds on where a run of k-means ends."""

from typing import Any

import numpy as np

import clusterlib as cl
from clusterlib.course.kinds import Counterexample, FixBug, Mistake, Prediction, WriteFunction


def pruned_runs() -> set[str]:
    n_points, best_so_far = 200, 900
    runs = {
        "A": (1000, 0.5),
        "B": (1500, 2.0),
        "C": (880, 0.1),
        "D": (2000, np.inf),
        "E": (960, 0.4),
    }
    return {
        name for name, (cost, delta) in runs.items() if cost - n_points * delta**2 > best_so_far
    }


which_are_pruned = Prediction(
    worked=pruned_runs,
    mistakes=[
        Mistake({"B"}, "It seems that you subtracted N·Δ. The bound subtracts N·Δ²."),
        Mistake({"A", "B", "D", "E"}, "A high cost now proves nothing. Compare each run's bound."),
        Mistake({"A", "D", "E"}, "Run D has no safe Δ, so nothing is known about where it ends."),
    ],
    hints=["Work out $C(M) - N\\Delta^2$ for each run.", "A run is pruned if that is above 900."],
    explanation="""
        The bounds are 950 for A, 700 for B, 878 for C and 928 for E, and D has none. So A and E are
        pruned, while the two runs that look worst go on: they might still fall a long way.""",
)


def safety_margin(delta: float, d1: np.ndarray, d2: np.ndarray, n_min: int) -> float:
    def most_gained(move: float) -> float:
        return np.maximum(0, (d1 + move) ** 2 - np.maximum(0, d2 - move) ** 2).sum()

    return n_min * delta**2 - most_gained(delta) + most_gained(0)


def _margin_with(floor: float = 0, nearest: float = 0, at_zero: int = 1) -> Any:
    """Return a version of f with one of its safeguards left out."""

    def f(delta: float, d1: np.ndarray, d2: np.ndarray, n_min: int) -> float:
        far, now = (
            np.maximum(floor, (d1 + move) ** 2 - np.maximum(nearest, d2 - move) ** 2).sum()
            for move in (delta, 0)
        )
        return n_min * delta**2 - far + at_zero * now

    return f


margin = WriteFunction(
    worked=safety_margin,
    cases={
        "no point can switch": (1.0, np.array([1.0, 2]), np.array([9.0, 8]), 1),
        "one point is about to switch": (0.5, np.array([6.0, 2, 2]), np.array([4.0, 8, 12]), 1),
        "the other centre can reach a point": (5.0, np.array([1.0, 2]), np.array([3.0, 20]), 1),
    },
    mistakes=[
        Mistake(_margin_with(floor=-np.inf), "A point that would lose stays put: it gains 0."),
        Mistake(
            _margin_with(nearest=-np.inf),
            "A distance cannot fall below 0. Clip d2 - Δ before you square it.",
        ),
        Mistake(_margin_with(at_zero=0), "Add G(0): C(M) has already had that much taken off."),
    ],
    hints=[
        "Write G as a function first, then call it twice.",
        "`np.maximum(0, a)` clips each element of `a`. You need it in two places.",
    ],
    explanation="One clip keeps a distance from being negative, the other a gain.",
)


def _table(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.linalg.norm(X[:, None] - centres, axis=2)


def ingredients(X: np.ndarray, owners: np.ndarray, centres: np.ndarray) -> tuple:
    table = np.linalg.norm(X[:, None] - centres, axis=2)
    is_own = owners[:, None] == np.arange(len(centres))
    return table[is_own], np.where(is_own, np.inf, table).min(axis=1), is_own.sum(axis=0).min()


def _after_reassignment(X: np.ndarray, owners: np.ndarray, centres: np.ndarray) -> tuple:
    return ingredients(X, _table(X, centres).argmin(axis=1), centres)


owners_bug = FixBug(
    worked=ingredients,
    buggy=_after_reassignment,
    cases={
        "the house at 4 is about to switch": (
            np.array([[0.0], [2], [4], [10], [12], [14]]),
            np.array([0, 0, 1, 1, 1, 1]),
            np.array([[1.0], [10]]),
        ),
        "three centres on a plane": (
            np.array([[0.0, 0], [1, 0], [9, 0], [11, 0], [5, 8], [5, 10]]),
            np.array([0, 1, 1, 1, 2, 2]),
            np.array([[0.0, 0], [7, 0], [5, 9]]),
        ),
    },
    mistakes=[
        Mistake(
            lambda *state: (*ingredients(*state)[:2], _after_reassignment(*state)[2]),
            "The distances are right. n_min must count the same clusters, those of `owners`.",
        ),
        Mistake(
            lambda *state: (*_after_reassignment(*state)[:2], ingredients(*state)[2]),
            "n_min is right. But d1 is the distance to the owner, which need not be the nearest.",
        ),
        Mistake(
            lambda *s: (ingredients(*s)[0], _after_reassignment(*s)[1], ingredients(*s)[2]),
            "d2 is the distance to the nearest centre but the owner, not to the second-nearest.",
        ),
    ],
    hints=[
        "One of the arguments is never used.",
        "The fine $n\\delta^2$ is measured from the mean. The mean of which points?",
    ],
    explanation="""
        The centres are the means of `owners`, not of the clusters after reassignment. With the
        later clusters no point ever has $d_1 > d_2$, so $f$ is positive at once, $\\Delta = 0$, and
        every run is "proved" to have finished. Good runs would be pruned.""",
)


def _no_false_stall(answer: Any) -> str | None:
    houses, start = (np.array(part, dtype=float).reshape(-1, 1) for part in answer)
    early, whole = (cl.KMeans(len(start), init=start, tol=tol).fit(houses) for tol in (0.25, 0))
    if early.inertia_ > 0 and early.inertia_ >= 2 * whole.inertia_:
        return None
    return (
        f"With tol=0.25 the run stops at iteration {early.n_iter_}, at a cost of "
        f"{early.inertia_:.4g}. Left alone it ends at iteration {whole.n_iter_}, at "
        f"{whole.inertia_:.4g}."
    )


def _ends_anyway(answer: Any) -> bool:
    houses, start = (np.reshape(part, (-1, 1)) for part in answer)
    runs = (cl.KMeans(len(start), init=start, tol=tol).fit(houses) for tol in (0.25, 0))
    return len({run.n_iter_ for run in runs}) == 1


def slow_escape() -> tuple[list, list]:
    houses = [0, 2, 5, 6, 7, 19]
    start = [0, 2]
    return houses, start


false_stall = Counterexample(
    worked=slow_escape,
    flaw=_no_false_stall,
    mistakes=[
        Mistake(
            ([0, 2, 4, 10, 12, 14], [2, 4]),
            "This run converges without stalling first. Let the border creep, a house at a time.",
            spot=_ends_anyway,
        )
    ],
    hints=[
        "Start the centres on houses at 0 and 2. Put three more between 4 and 8, and one far out.",
        """The right-hand centre is freed only as it loses the village's houses, one by one. If
        adjusting by hand gets tedious, let a loop try random houses and starts.""",
    ],
    explanation="""
        The cost goes 339, 141, 129: the second fall is under 25%, so the rule stops the run. But
        each house that changes sides lets the right-hand centre move further out, which sends the
        next house over. In the end the far house has a centre to itself, and the cost is 34.""",
)
