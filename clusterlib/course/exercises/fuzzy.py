"""Exercises of lesson 4: fuzzy k-modes."""

from typing import Any

import numpy as np

import clusterlib as cl
from clusterlib.course.kinds import Counterexample, FixBug, Mistake, Prediction, WriteFunction


def _records(*rows: str) -> np.ndarray:
    return np.array([list(row) for row in rows])


def first_membership() -> float:
    modes = [list("aaaaaa"), list("bbbbbb"), list("cccccc")]
    model = cl.FuzzyKModes(3, alpha=1.5, init=modes).fit(modes)
    return float(model.predict_proba([list("aaaabc")])[0, 0])  # 2, 5 and 5 mismatches


share = Prediction(
    worked=first_membership,
    tolerance=0.006,
    mistakes=[
        Mistake(5 / 9, "That is the answer for alpha = 2. Here the exponent is 1 / (1.5 - 1)."),
        Mistake(0.951, "The mismatches already play the part of d: do not square them as well."),
        Mistake(4 / 54, "The nearest mode should get the most: use 1 / d, not d."),
    ],
    hints=[
        r"The exponent is $1/(\alpha-1) = 2$.",
        "Work out $1/d^2$ for each of the three modes, then divide the first by their sum.",
    ],
    explanation=r"$w = \frac{1/4}{1/4 + 1/25 + 1/25} = \frac{25}{33}$.",
)


def after_doubling() -> str:
    X = cl.datasets.load("soybean4").X.to_numpy()
    once = cl.FuzzyKModes(4, alpha=1.3).fit(X).memberships_
    twice = cl.FuzzyKModes(4, alpha=1.3).fit(np.hstack([X, X])).memberships_
    if np.allclose(once, twice):
        return "the same"
    return "sharper" if twice.max(axis=1).mean() > once.max(axis=1).mean() else "blurrier"


doubling = Prediction(
    worked=after_doubling,
    choices=["sharper", "the same", "blurrier"],
    mistakes=[
        Mistake("sharper", "The gaps between distances double, but does the formula use gaps?"),
        Mistake("blurrier", "Every distance grows. What happens to the ratio of two of them?"),
    ],
    hints=["Every count of mismatches doubles. Put $2d$ for $d$ in Theorem 1."],
    explanation="""
        Memberships depend only on *ratios* of distances, so twice the evidence makes the method no
        surer. A probability would sharpen. That is one reason not to read memberships as such.
    """,
)


def winner(column: np.ndarray, w: np.ndarray, alpha: float) -> str:
    categories = np.unique(column)
    votes = [(w[column == category] ** alpha).sum() for category in categories]
    return str(categories[np.argmax(votes)])


def _winner_by(score: Any) -> Any:
    def choose(column: np.ndarray, w: np.ndarray, alpha: float) -> str:
        return str(max(np.unique(column), key=lambda c: score(w[column == c], alpha)))

    return choose


vote_bug = FixBug(
    worked=winner,
    buggy=_winner_by(lambda w, alpha: w.sum() ** alpha),
    cases={
        "one sure record against three doubtful ones": (
            np.array(["dry", "wet", "wet", "wet"]),
            np.array([0.9, 0.4, 0.4, 0.4]),
            2.0,
        ),
        "the same records at a lower alpha": (
            np.array(["dry", "wet", "wet", "wet"]),
            np.array([0.9, 0.4, 0.4, 0.4]),
            1.1,
        ),
        "one sure record against two fairly sure ones": (
            np.array(["dry", "wet", "wet"]),
            np.array([0.9, 0.8, 0.8]),
            2.0,
        ),
    },
    mistakes=[
        Mistake(_winner_by(lambda w, alpha: (w**2).sum()), "The power is alpha, not always 2."),
        Mistake(
            _winner_by(lambda w, alpha: (w**alpha).mean()),
            "Every record adds its own vote: take the sum, not the mean or the largest.",
        ),
    ],
    hints=[r"Is $\left(\sum w\right)^\alpha$ the same as $\sum w^\alpha$?"],
    explanation=r"""
        A power taken after the sum cannot change which total is largest, so the faulty code votes
        with $w$. Theorem 4 needs $w^\alpha$ for each record, or the vote can raise $F$.
    """,
)


def _flaw(answer: Any) -> str | None:
    table = np.array([list(record) for record in answer])
    mode = []
    for j, column in enumerate(table.T):
        categories, counts = np.unique(column, return_counts=True)
        if (counts == counts.max()).sum() > 1:
            return f"In column {j}, several categories tie with {counts.max()} each."
        mode.append(categories[counts.argmax()].item())
    equal = np.flatnonzero((table == mode).all(axis=1))
    return f"The mode is {mode}, and that is record {equal[0]}." if equal.size else None


def records_without_their_mode() -> list[list[str]]:
    return [["no", "yes", "yes"], ["yes", "no", "yes"], ["yes", "yes", "no"]]


phantom = Counterexample(
    worked=records_without_their_mode,
    flaw=_flaw,
    mistakes=[
        Mistake(
            [["a", "b"], ["b", "a"]],
            "With two records, a column either ties or agrees with both. Try three.",
            spot=lambda answer: len(answer) == 2,
        )
    ],
    hints=["Let every record be outvoted in one column, each in a different one."],
    explanation="""
        The mode is yes, yes, yes, which nobody answered. Each attribute is voted on alone, so a
        mode can describe a plant that could not exist. PAM's centres are always real records.
    """,
)


def cao_start(X: np.ndarray, k: int) -> list[int]:
    apart = (X[:, None] != X).sum(axis=2)
    density = (X.shape[1] - apart).sum(axis=1)
    chosen = [int(density.argmax())]
    while len(chosen) < k:
        gap = apart[:, chosen].min(axis=1)
        chosen.append(int((density * gap).argmax()))
    return chosen


def _start_by(score: Any) -> Any:
    def start(X: np.ndarray, k: int) -> list[int]:
        apart = (X[:, None] != X).sum(axis=2)
        density, chosen = (X.shape[1] - apart).sum(axis=1), cao_start(X, 1)
        while len(chosen) < k:
            chosen.append(int(score(density, apart[:, chosen]).argmax()))
        return chosen

    return start


cao = WriteFunction(
    worked=cao_start,
    cases=lambda: {
        "five records, and k = 1": (_records("ab", "aa", "aa", "ba", "cc"), 1),
        "two groups and a freak": (_records("aaa", "aaa", "aaa", "xyz", "abb", "abb"), 2),
        "the 80 soybean plants": (cl.datasets.load("soybean4").X.to_numpy(dtype=str), 4),
    },
    mistakes=[
        Mistake(
            _start_by(lambda density, apart: apart.min(axis=1)),
            "The farthest record is often a freak. Multiply its distance by its density.",
        ),
        Mistake(
            _start_by(lambda density, apart: density * apart[:, -1]),
            "Use the distance to the nearest of all the chosen records, not to the latest.",
        ),
        Mistake(
            _start_by(lambda density, apart: density * apart.sum(axis=1)),
            "Use the distance to the nearest chosen record, not the sum over all of them.",
        ),
    ],
    hints=[
        "`(X[:, None] != X).sum(axis=2)` holds the mismatches of every pair of records.",
        "Agreements are the number of columns minus the mismatches. Sum them along a row.",
    ],
    explanation="""
        A chosen record is at distance 0 from itself, so it is never chosen twice. The library gets
        the same densities from each column's counts, without the table of all pairs.
    """,
)
