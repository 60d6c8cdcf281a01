"""The exercises of lesson 2: FOREL and the search for a radius."""

from collections.abc import Callable
from typing import Any

import numpy as np

import clusterlib as cl
from clusterlib.course.kinds import Counterexample, FixBug, Mistake, Prediction, WriteFunction


def _column(*values: float) -> np.ndarray:
    return np.array(values, dtype=float)[:, None]


def count_with_a_stray() -> int:
    chips = np.array([10, 12, 13, 14, 21, 22, 27, 97])[:, None]
    return len(cl.Forel(0.25, init=np.arange(8)).fit(chips).cluster_centers_)


stray = Prediction(
    worked=count_with_a_stray,
    mistakes=[
        Mistake(4, "That would be right if the radius stayed at 2.5 nA. But it is a share of R0."),
        Mistake(1, "The seven do merge. But can the sphere that holds them also reach 97?"),
    ],
    hints=["The new mean is 27. How far from it is the farthest chip?", "The radius is 17.5 nA."],
    explanation="""
        The mean becomes 27 and R0 becomes 70, so the radius grows from 2.5 to 17.5 nA. One sphere
        now holds all seven good chips, and the stray has the other. A single wild value has
        changed the meaning of R for every row.
    """,
)


def which_sphere(chip: np.ndarray, centres: np.ndarray, radius: float) -> int:
    distances = np.linalg.norm(centres - chip, axis=1)
    for sphere, distance in enumerate(distances):
        if distance <= radius:
            return sphere
    return int(distances.argmin())


def _nearest(chip: np.ndarray, centres: np.ndarray, radius: float) -> int:
    return which_sphere(chip, centres, -1)


def _last(chip: np.ndarray, centres: np.ndarray, radius: float) -> int:
    return len(centres) - 1 - which_sphere(chip, centres[::-1], radius)


def _no_fallback(chip: np.ndarray, centres: np.ndarray, radius: float) -> int:
    return int((np.linalg.norm(centres - chip, axis=1) <= radius).argmax())


_CENTRES = np.array([[0.0, 0], [6, 0], [9, 4]])
new_chip = WriteFunction(
    worked=which_sphere,
    cases={
        "inside one sphere": (np.array([5.0, -3]), _CENTRES, 4.0),
        "inside two spheres, and nearer to the later": (np.array([3.5, 0]), _CENTRES, 4.0),
        "inside two spheres, and nearer to the earlier": (np.array([2.5, 0]), _CENTRES, 4.0),
        "inside no sphere": (np.array([9.0, 12]), _CENTRES, 4.0),
        "on one surface, and well inside a later sphere": (np.array([4.0, 0]), _CENTRES, 4.0),
    },
    mistakes=[
        Mistake(_nearest, "That is k-means's rule. In FOREL an earlier sphere has first pick."),
        Mistake(_last, "You return the last sphere that holds the chip. Stop at the first."),
        Mistake(_no_fallback, "When no sphere holds the chip, use the nearest centre, not 0."),
        Mistake(
            lambda chip, centres, radius: which_sphere(chip, centres, radius - 1e-9),
            "A chip exactly on the surface counts as inside: use <=.",
        ),
    ],
    hints=[
        "`np.linalg.norm(centres - chip, axis=1)` gives the distance to each centre.",
        "Go through the distances in order, and return as soon as one is within the radius.",
    ],
    explanation="""
        This is what `predict` does. Following the order of the spheres means that a chip from the
        fitted table gets the very label that `fit` gave it.
    """,
)


def drift(points: np.ndarray, centre: np.ndarray, radius: float) -> np.ndarray:
    inside = np.linalg.norm(points - centre, axis=1) <= radius
    while True:
        centre = points[inside].mean(axis=0)
        before, inside = inside, np.linalg.norm(points - centre, axis=1) <= radius
        if (inside == before).all():
            return centre


def _drift_until(stop: Any) -> Any:
    def wrong_drift(points: np.ndarray, centre: np.ndarray, radius: float) -> np.ndarray:
        inside = np.linalg.norm(points - centre, axis=1) <= radius
        while True:
            centre = points[inside].mean(axis=0)
            before, inside = inside, np.linalg.norm(points - centre, axis=1) <= radius
            if stop(before, inside):
                return centre

    return wrong_drift


early_stop = FixBug(
    worked=drift,
    buggy=_drift_until(lambda before, inside: inside.sum() == before.sum()),
    cases={
        "the seven chips": (_column(10, 12, 13, 14, 21, 22, 27), np.array([10.0]), 2.5),
        "six chips": (_column(0, 3, 6, 6, 6, 7), np.array([3.0]), 3.0),
        "five chips": (_column(0, 3, 6, 6, 6), np.array([3.0]), 3.0),
    },
    mistakes=[
        Mistake(
            _drift_until(lambda before, inside: inside.sum() <= before.sum()),
            "A sphere that loses a chip has a new mean too, so it must move again.",
        ),
        Mistake(
            _drift_until(lambda before, inside: (inside == before).any()),
            "That stops when any one chip keeps its side. All of them must.",
        ),
    ],
    hints=[
        "Follow the six chips by hand. Which are inside before the first move, and which after?",
        "Can a sphere hold as many chips as before, but not the same ones?",
    ],
    explanation="""
        From 3, the sphere moves to 4.2. It loses the chip at 0 and gains the one at 7, so the
        count stays at five while the mean changes. Compare the sets, not their sizes.
    """,
)


def fewer_when_smaller() -> tuple[list[float], float, float]:
    return [5, 9, 2, 11, 0], 3.5, 4.5


def _flaw(answer: Any) -> str | None:
    values, small, large = answer
    if not 0 < small < large:
        return f"The radii must be positive, the smaller first, but are {small} and {large}."
    X = _column(*values)
    r0 = abs(X - X.mean()).max() or 1
    few, many = (
        len(cl.Forel(radius / r0, init=np.arange(len(X))).fit(X).cluster_centers_)
        for radius in (small, large)
    )
    if few < many:
        return None
    return f"The number of spheres is {few} at radius {small}, and {many} at radius {large}. " + (
        "The larger sphere must strand chips on both sides of where it rests."
    )


larger_needs_more = Counterexample(
    worked=fewer_when_smaller,
    flaw=_flaw,
    mistakes=[
        Mistake(
            ([0, 2, 5, 9, 11], 3.5, 4.5),
            "In sorted order the spheres start at one end. Try starting in the middle.",
            spot=lambda answer: list(answer[0]) == sorted(answer[0]),
        )
    ],
    hints=[
        "Take two groups that the small radius covers with one sphere each.",
        "Let the first chip lie between them. A larger sphere there can take the inner chips of "
        "both groups, and strand the outer ones.",
    ],
    explanation="""
        At radius 3.5 the sphere from 5 drifts left and takes 0, 2 and 5; another takes 9 and 11.
        At 4.5 it reaches both 2 and 9, which balance, so it stays in the middle. That strands 0
        and 11, too far apart to share a sphere.
    """,
)


def radii_tried(count_at: "Callable[[float], int]", k: int, n_tries: int) -> list[float]:
    radii, step = [1.0], 0.5
    while len(radii) < n_tries:
        too_many = count_at(radii[-1]) > k
        radii.append(radii[-1] + step if too_many else radii[-1] - step)
        step /= 2
    return radii


def steady_count(share: float) -> int:
    """Fewer spheres as the radius grows."""
    return int(1.4 / share)


def bumpy_count(share: float) -> int:
    """Four spheres over a wide range of radii, but five at one half."""
    return 5 if share == 0.5 else 4 if 0.3 < share < 0.6 else steady_count(share)


def _grows_on_a_hit(count_at: Callable[[float], int], k: int, n_tries: int) -> list[float]:
    return radii_tried(count_at, k - 1, n_tries)


def _skips_the_first(count_at: Callable[[float], int], k: int, n_tries: int) -> list[float]:
    return radii_tried(count_at, k, n_tries + 1)[1:]


halving = WriteFunction(
    worked=radii_tried,
    cases={
        "a count of 1.4 / R, rounded down": (steady_count, 4, 4),
        "the same count, which is exactly k at R = 0.5": (steady_count, 2, 4),
        "a count that is 4 from R = 0.3 to 0.6, but 5 at 0.5": (bumpy_count, 4, 6),
    },
    mistakes=[
        Mistake(_grows_on_a_hit, "After exactly k spheres, R shrinks: a tighter cover may exist."),
        Mistake(_skips_the_first, "The first radius tried is 1, so it belongs in the list."),
    ],
    hints=[
        "Keep the radius and the step in two variables, which start at 1 and 0.5.",
        "Note the radius, call `count_at` on it, add or subtract the step, then halve the step.",
    ],
    explanation="""
        The steps still to come always add up to less than the one just taken. That is why the
        search can never undo a wrong turn: after one "too many" at 0.5, every later radius is
        above 0.5.
    """,
)
