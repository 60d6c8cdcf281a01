"""Exercises of lesson 5: PAM, CLARA and CLARANS."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from clusterlib.course.kinds import Counterexample, FixBug, Mistake, Prediction, WriteFunction


def _road(km: Any) -> np.ndarray:
    return np.abs(np.subtract.outer(km, km))


_VILLAGES = _road([0, 1, 4, 7, 8, 15])
_TOWNS = _road([0, 2, 3, 9, 11, 14, 22, 23, 27])


def medoid_of(D: np.ndarray, people: np.ndarray) -> int:
    return (people @ D).argmin()


weighted_medoid = WriteFunction(
    worked=medoid_of,
    cases={
        "three villages of one size": (_road([0, 1, 5]), np.array([1, 1, 1])),
        "a town at the end of the road": (_road([0, 1, 5]), np.array([1, 1, 9])),
        "one village far from the rest": (_road([0, 1, 2, 3, 40]), np.array([2, 3, 1, 1, 1])),
        "a town in the middle": (_road([0, 1, 5]), np.array([2, 9, 1])),
        "the largest is not the best": (_road([0, 5, 6, 8]), np.array([4, 2, 2, 3])),
    },
    mistakes=[
        Mistake(lambda D, people: D.sum(axis=0).argmin(), "Each trip counts once per person."),
        Mistake(
            lambda D, people: (people @ D**2).argmin(),
            "Squares give the village nearest the mean. A medoid uses the distances as they are.",
        ),
        Mistake(
            lambda D, people: (D * people).sum(axis=0).argmin(),
            "You weighted each trip by the size of the depot's village. Weight it by the size of "
            "the village that travels.",
        ),
        Mistake(lambda D, people: (people @ D).min(), "That is the cost. Return the row number."),
    ],
    hints=[
        "With the depot in village `j`, the cost is the sum over `i` of `people[i] * D[i, j]`.",
        "`people @ D` gives that sum for every `j` at once.",
    ],
    explanation="This measures all $n^2$ pairs. A mean needs one pass, which is why medoid methods "
    "must work harder than k-means.",
)


def swap_change(D: np.ndarray, medoids: list[int], slot: int, row: int) -> float:
    swapped = list(medoids)
    swapped[slot] = row
    before = D[:, medoids].min(axis=1)
    after = D[:, swapped].min(axis=1)
    return (after - before).sum()


def _members_only(D: np.ndarray, medoids: list[int], slot: int, row: int) -> float:
    return swap_change(D[D[:, medoids].argmin(axis=1) == slot], medoids, slot, row)


def _nobody_moves(D: np.ndarray, medoids: list[int], slot: int, row: int) -> float:
    members = D[:, medoids].argmin(axis=1) == slot
    return (D[members, row] - D[members, medoids[slot]]).sum()


total_cost = FixBug(
    worked=swap_change,
    buggy=_members_only,
    cases={
        "the villages, swapping C for E": (_VILLAGES, [0, 2], 1, 4),
        "the villages, swapping A for F": (_VILLAGES, [0, 2], 0, 5),
        "three depots": (_TOWNS, [0, 1, 3], 0, 7),
    },
    mistakes=[
        Mistake(_nobody_moves, "After a swap, each row goes to whichever medoid is then nearest."),
        Mistake(lambda *case: -swap_change(*case), "The sign is wrong: a saving is negative."),
    ],
    hints=[
        "Swap A for F by hand. Who gains? Whose depot was it before?",
        "The function adds up the change for the members of one cluster only.",
    ],
    explanation="A medoid that moves to another part of the map helps rows of *other* clusters. "
    "The bug never sees that gain, so it rejects just the long jumps that rescue a bad start.",
)


def search(D: np.ndarray, medoids: list[int], tries: list, max_neighbors: int) -> list[int]:
    failures = 0
    for slot, row in tries:
        trial = list(medoids)
        trial[slot] = row
        if D[:, trial].min(axis=1).sum() < D[:, medoids].min(axis=1).sum():
            medoids = trial
            failures = 0
        else:
            failures += 1
        if failures == max_neighbors:
            break
    return medoids


def _miscounting(
    after_success: Callable[[int], int],
    D: np.ndarray,
    medoids: list[int],
    tries: list,
    max_neighbors: int,
) -> list[int]:
    failures = 0
    for one in tries:
        trial = search(D, medoids, [one], 1)
        medoids, failures = trial, failures + 1 if trial == medoids else after_success(failures)
        if failures == max_neighbors:
            break
    return medoids


in_a_row = FixBug(
    worked=search,
    buggy=partial(_miscounting, lambda failures: failures),
    cases={
        "fail, succeed, fail, succeed": (_VILLAGES, [0, 2], [(1, 1), (1, 4), (0, 5), (0, 1)], 2),
        "two failures at once": (_VILLAGES, [0, 4], [(0, 5), (1, 1), (0, 1)], 2),
        "two failures before each success": (
            _VILLAGES,
            [0, 2],
            [(1, 1), (1, 1), (1, 4), (0, 5), (1, 1), (0, 1)],
            3,
        ),
    },
    mistakes=[
        Mistake(
            lambda D, medoids, tries, limit: search(D, medoids, tries, len(tries)),
            "Now it never stops early. It must stop after max_neighbors failures in a row.",
        ),
        Mistake(
            partial(_miscounting, lambda failures: max(failures - 1, 0)),
            "A success wipes out all earlier failures, not only one.",
        ),
    ],
    hints=["After a swap you stand on a new node. What do the old failures say about that node?"],
    explanation="Failures are evidence that *this* node has no cheaper neighbour. Without the "
    "reset, a search that is still going downhill is stopped by failures from long ago.",
)


def _changes(answer: Any) -> np.ndarray:
    km, before, after = answer
    D = _road(np.asarray(km, dtype=float))
    return D[:, after].min(axis=1) - D[:, before].min(axis=1)


def _not_outvoted(answer: Any) -> str | None:
    change, (_, before, after) = _changes(answer), answer
    if len(set(before)) != len(set(after)) or len(set(after) - set(before)) != 1:
        return f"{before} and {after} must differ by exactly one swap."
    if change.sum() >= -1e-9:
        return f"The cost changes by {change.sum():+g}, so this swap is rejected."
    gainers, losers = (change < -1e-9).sum(), (change > 1e-9).sum()
    return None if losers > gainers else f"It is accepted, but {gainers} gain and {losers} lose."


def unpopular_swap() -> tuple[list, list, list]:
    return [0, 1, 2, 3, 4, 100], [0, 3], [0, 5]


outvoted = Counterexample(
    worked=unpopular_swap,
    flaw=_not_outvoted,
    mistakes=[
        Mistake(
            ([0, 1, 4, 7, 8, 15], [0, 2], [0, 4]),
            "Most villages like this swap. Aim for a single village that gains a great deal.",
            spot=lambda answer: np.sign(_changes(answer)).sum() < 0,
        )
    ],
    hints=["One large gain can pay for many small losses.", "Put one village very far away."],
    explanation="Three villages lose 7 km between them, and one gains 97. CLARANS adds up "
    "distances and does not count heads, which is also how a far outlier wins a medoid of its own.",
)


def chance_of_stopping() -> float:
    n, k, cheaper, max_neighbors = 1000, 5, 10, 250
    return round((1 - cheaper / (k * (n - k))) ** max_neighbors, 3)


early_stop = Prediction(
    worked=chance_of_stopping,
    tolerance=0.02,
    mistakes=[
        Mistake(0.395, "That is the chance of finding a cheaper neighbour."),
        Mistake(0.08, "A node has k(n - k) neighbours, not n - k."),
        Mistake(0.497, "Chances of separate draws multiply; they do not add up."),
    ],
    hints=["How many neighbours are there? What is the chance that one draw fails? That all do?"],
    explanation="Each draw fails with chance $1 - 10/4975$, and 250 must fail. More often than "
    "not, the search stops here although ten swaps would improve it.",
)


def all_changes(D: np.ndarray, medoids: list[int], row: int) -> np.ndarray:
    nearest = D[:, medoids].argmin(axis=1)
    d1, d2 = np.sort(D[:, medoids], axis=1)[:, :2].T
    if_it_stays = np.minimum(D[:, row] - d1, 0)
    if_it_leaves = np.minimum(D[:, row], d2) - d1
    extra = np.bincount(nearest, if_it_leaves - if_it_stays, minlength=len(medoids))
    return if_it_stays.sum() + extra


def _gains_counted_twice(D: np.ndarray, medoids: list[int], row: int) -> np.ndarray:
    gains = np.minimum(D[:, row] - D[:, medoids].min(axis=1), 0)
    return all_changes(D, medoids, row) + np.bincount(D[:, medoids].argmin(axis=1), gains)


one_pass = WriteFunction(
    worked=all_changes,
    cases={
        "the villages, with E as the candidate": (_VILLAGES, [0, 2], 4),
        "three depots, and a far candidate": (_TOWNS, [0, 1, 3], 7),
        "three depots, and a candidate between two": (_TOWNS, [7, 0, 5], 3),
    },
    mistakes=[
        Mistake(
            _gains_counted_twice,
            "The members of the leaving medoid are counted twice. Take their 'if it stays' term "
            "off again.",
        ),
        Mistake(
            lambda D, medoids, row: [
                _members_only(D, medoids, slot, row) for slot in range(len(medoids))
            ],
            "Rows of the other clusters can gain too: add their 'if it stays' terms.",
        ),
    ],
    hints=[
        "Work out both cases of the formula for every row: if its medoid stays, and if it leaves.",
        "Sum the first over all rows. Then, for each medoid, add the difference between the two "
        "cases over its own rows: `np.bincount(nearest, weights)` sums by group.",
    ],
    explanation="Given `nearest`, `d1` and `d2`, this reads one column of `D`, whatever k is.",
)
