"""The exercises of lesson 1: k-means and local optima."""

from itertools import combinations, product
from typing import Any

import numpy as np

import clusterlib as cl
from clusterlib.course.kinds import (
    Counterexample,
    FixBug,
    Mistake,
    Prediction,
    WriteFunction,
    same_value,
)


def final_cost() -> float:
    houses = [[0], [2], [7], [9], [17]]
    return cl.KMeans(2, init=[[0], [2]]).fit(houses).inertia_


by_hand = Prediction(
    worked=final_cost,
    tolerance=0.01,
    mistakes=[
        Mistake(299, "That is the cost after the first assignment. Now update, and go on."),
        Mistake(116.75, "That is the cost after the first update. Does a house change sides now?"),
        Mistake(14, "You added the distances. The cost adds their squares."),
        Mistake(53, "That is the best clustering, but can k-means get there from this start?"),
    ],
    hints=[
        "At first only the house at 0 belongs to the left centre. Where does the right one move?",
        "After the first update the centres are at 0 and 8.75. Assign again, and update again.",
    ],
    explanation="""
        The centres go from (0, 2) to (0, 8.75) to (1, 11). The border is then at 6, so no house
        changes sides, and the cost is 1 + 1 + 16 + 4 + 36 = 58. This is a local optimum: the house
        at 17 on its own, with the other four round 4.5, would cost only 53.""",
)


def standardise(X: np.ndarray) -> np.ndarray:
    return (X - X.mean(axis=0)) / X.std(axis=0)


def _same_by_either_deviation(got: Any, wanted: np.ndarray) -> bool:
    """A standard deviation may divide by n, as in NumPy, or by n - 1, as in pandas."""
    return same_value(got, wanted) or same_value(got, wanted * np.sqrt(1 - 1 / len(wanted)))


scaling_bug = FixBug(
    worked=standardise,
    agree=_same_by_either_deviation,
    buggy=lambda X: (X - X.mean()) / X.std(),
    cases={
        "three people's heights in m and weights in kg": (
            np.array([[1.6, 80], [1.7, 50], [1.8, 65]]),
        ),
        "three columns in different units": (
            np.array([[1, 200, 0.03], [2, 100, 0.01], [4, 700, 0.02], [9, 400, 0.08]]),
        ),
    },
    mistakes=[
        Mistake(
            lambda X: (X - X.mean(axis=0)) / X.std(),
            "The means are right now, but all columns are still divided by the same number.",
        ),
        Mistake(
            lambda X: (X - X.mean()) / X.std(axis=0),
            "The spreads are right now, but each column needs its own mean too.",
        ),
        Mistake(
            lambda X: (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True),
            "That standardises each row. It is each column that has a unit of its own.",
        ),
    ],
    hints=["How many numbers does `X.std()` return? How many do you need?", "Use `axis=0`, twice."],
    explanation="""
        Without `axis=0`, NumPy takes one mean and one standard deviation of the whole table. All
        distances then shrink by the same factor, and k-means finds the same clusters as before.""",
)


def _cost(points: np.ndarray, labels: np.ndarray) -> float:
    return sum(points[labels == c].var(axis=0).sum() * (labels == c).sum() for c in set(labels))


def _not_a_trap(answer: Any) -> str | None:
    points, start = (np.array(part, dtype=float) for part in answer)
    if points.shape != (4, 2) or start.shape != (2, 2):
        return "Give four points and two starting centres, each as a pair [x, y]."
    stuck = cl.KMeans(2, init=start).fit(points).inertia_
    best = min(_cost(points, np.array(labels)) for labels in product((0, 1), repeat=4))
    if stuck > 0 and stuck >= 10 * best * (1 - 1e-9):
        return None
    return f"From your start k-means ends at a cost of {stuck:.4g}. The best cost is {best:.4g}."


def thin_rectangle() -> tuple[list, list]:
    points = [[0, 0], [0, 1], [4, 0], [4, 1]]
    start = [[0, 0], [0, 1]]
    return points, start


def _escapes(answer: Any) -> bool:
    points, start = answer
    best = cl.KMeans(2, init="random", n_init=30, random_state=0).fit(points).inertia_
    return cl.KMeans(2, init=start).fit(points).inertia_ <= best * (1 + 1e-9)


trap = Counterexample(
    worked=thin_rectangle,
    flaw=_not_a_trap,
    mistakes=[
        Mistake(
            ([[0, 0], [0, 1], [4, 0], [4, 1]], [[0, 0], [4, 0]]),
            "This run finds the best clustering. Start so that the border cuts both natural pairs.",
            spot=_escapes,
        ),
        Mistake(
            ([[0, 0], [0, 1], [2, 0], [2, 1]], [[0, 0], [0, 1]]),
            "The run is stuck, as it should be. Now stretch your points, so that it costs more.",
            spot=lambda answer: not _escapes(answer),
        ),
    ],
    hints=[
        "Put the points at the corners of a rectangle. There are two ways to cut it in half.",
        "Start with both centres at the same short side. Then make the rectangle longer.",
    ],
    explanation="""
        The centres move to the middles of the long sides and stay there. With sides $w$ and 1, that
        costs $w^2$, while the best clustering costs 1. So a local optimum can be worse than the
        best by any factor you like.""",
)


def rand_index(a: list, b: list) -> float:
    pairs = [(i, j) for j in range(len(a)) for i in range(j)]
    agreements = sum((a[i] == a[j]) == (b[i] == b[j]) for i, j in pairs)
    return agreements / len(pairs)


rand = WriteFunction(
    worked=rand_index,
    cases={
        "the same clusters under other names": ([0, 0, 1, 1], [1, 1, 0, 0]),
        "one point moved": ([0, 0, 1, 1], [0, 0, 0, 1]),
        "three clusters against two": ([0, 0, 1, 1, 2, 2], [0, 0, 0, 1, 1, 1]),
    },
    mistakes=[
        Mistake(
            lambda a, b: np.mean(np.equal(a, b)),
            "You compared the labels themselves, but they are only names. Compare pairs of points.",
        ),
        Mistake(
            lambda a, b: np.mean(
                [a[i] == a[j] and b[i] == b[j] for i, j in combinations(range(len(a)), 2)]
            ),
            "A pair that both labellings keep apart is an agreement too.",
        ),
        Mistake(
            lambda a, b: np.mean(np.equal.outer(a, a) == np.equal.outer(b, b)),
            "You also paired each point with itself. Count only the pairs with i < j.",
        ),
    ],
    hints=[
        "Loop over `j` in `range(len(a))`, and `i` in `range(j)`: that gives each pair once.",
        "`a[i] == a[j]` tells whether `a` puts a pair together. Does `b` say the same?",
    ],
    explanation="Only equality of labels is used, so renaming the clusters changes nothing.",
)


def losses(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    squared = ((X[:, None] - centres) ** 2).sum(axis=2)
    nearest, second = np.sort(squared, axis=1)[:, :2].T
    return np.bincount(squared.argmin(axis=1), second - nearest, minlength=len(centres))


def _summed(X: np.ndarray, centres: np.ndarray, share: Any) -> np.ndarray:
    distances = np.linalg.norm(X[:, None] - centres, axis=2)
    nearest, second = np.sort(distances)[:, :2].T
    return np.bincount(distances.argmin(axis=1), share(nearest, second), len(centres))


dissolve = WriteFunction(
    worked=losses,
    cases={
        "four houses on a road": (np.array([[0.0], [3], [9], [11]]), np.array([[0.0], [3], [10]])),
        "two columns, and a centre with no points": (
            np.array([[0.0, 0], [1, 2], [5, 5], [6, 3]]),
            np.array([[0.0, 1], [5, 4], [20, 20]]),
        ),
    },
    mistakes=[
        Mistake(
            lambda X, centres: _summed(X, centres, lambda d1, d2: d2**2),
            "That is what the points would cost afterwards. Subtract what they cost now.",
        ),
        Mistake(
            lambda X, centres: _summed(X, centres, lambda d1, d2: d2 - d1),
            "The cost is made of squared distances: square each one, then subtract.",
        ),
        Mistake(
            lambda X, centres: _summed(X, centres, lambda d1, d2: d1**2),
            "That is what each cluster costs now. How much more would it cost without its centre?",
        ),
    ],
    hints=[
        "The plain way: `np.delete(centres, j, axis=0)` leaves out centre `j`. Work out the cost.",
        "The quick way: only centre `j`'s own points move, each to its second-nearest.",
    ],
    explanation="""
        Each point adds the gap between its two smallest squared distances to the loss of its own
        centre. So one table of distances prices all the centres at once.""",
)
