"""The choices of one analysis: what to propose, why, and what cannot work."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clusterlib.analysis.columns import CATEGORY, LEFT_OUT, LOG, NUMERIC, as_numbers

_ANY_DISTANCE = ("gower", "euclidean", "manhattan", "cosine", "haversine", "hamming")
DISTANCES = {
    "KMeans": ("euclidean",),
    "FuzzyKMeans": ("euclidean",),
    "Forel2": ("euclidean",),
    "KModes": ("hamming",),
    "FuzzyKModes": ("hamming",),
    "CLARANS": _ANY_DISTANCE,
    "CLARA": _ANY_DISTANCE,
    "PAM": _ANY_DISTANCE,
}
MANY_ROWS = 20_000  # above this, trying nine values of k with CLARANS is a long wait

_LATITUDE, _LONGITUDE = ("lat", "latitude"), ("lon", "lng", "long", "longitude")


@dataclass(frozen=True)
class Plan:
    """How to cluster a table.

    Attributes
    ----------
    roles : mapping
        For each column: one of `columns.ROLES`.
    method : str
        The estimator's name.
    distance : str
    scaling : {"standard", "range", "none"}
    """

    roles: Mapping[str, str]
    method: str
    distance: str
    scaling: str

    def named(self, *roles: str) -> list[str]:
        """Return the columns that have one of these roles."""
        return [name for name, role in self.roles.items() if role in roles]

    @property
    def used(self) -> list[str]:
        """The columns that are clustered, with latitude before longitude."""
        names = self.named(*NUMERIC, CATEGORY)
        if self.distance == "haversine":
            names.sort(key=lambda name: name.lower() not in _LATITUDE)
        return names


def scalings(distance: str) -> tuple[str, ...]:
    """Return the scalings that make sense under a distance."""
    has_own_scale = distance in ("gower", "hamming", "haversine")
    return ("none",) if has_own_scale else ("standard", "range", "none")


def propose(table: pd.DataFrame, roles: Mapping[str, str]) -> tuple[Plan, str]:
    """Return a plan for columns in these roles, and the reason for it."""
    roles = dict(roles)
    numbers = [name for name, role in roles.items() if role in NUMERIC]
    categories = [name for name, role in roles.items() if role == CATEGORY]
    medoids = "CLARA" if len(table) > MANY_ROWS else "CLARANS"
    why_medoids = (
        f"{medoids} works with any distance, since its centres are real rows"
        + (", and it stays quick on many rows by searching in samples" * (medoids == "CLARA"))
        + "."
    )
    if not numbers and not categories:
        return Plan(roles, "KMeans", "euclidean", "standard"), "Every column is left out."
    if not numbers:
        return Plan(roles, "KModes", "hamming", "none"), (
            "Every column holds categories, which have no mean. k-modes counts the columns in "
            "which two rows differ, and takes a missing cell as one more category."
        )
    if categories:
        return Plan(roles, medoids, "gower", "none"), (
            f"The table mixes numbers ({len(numbers)}) and categories ({len(categories)}). Gower's "
            "distance scores each column from 0 to 1 and skips missing cells, so it needs no "
            f"scaling. {why_medoids}"
        )
    if _first_gap(table, roles):
        return Plan(roles, medoids, "gower", "none"), (
            "Some numbers are missing. Gower's distance compares two rows on the cells that both "
            f"have, each column by its range, so no value is made up. {why_medoids}"
        )
    first, *others = sorted(name.lower() for name in numbers)
    if first in _LATITUDE and len(others) == 1 and others[0] in _LONGITUDE:
        return Plan(roles, medoids, "haversine", "none"), (
            f"The columns are places, and haversine measures kilometres on the globe. {why_medoids}"
        )
    return Plan(roles, "KMeans", "euclidean", "standard"), (
        "Every column holds numbers and none is missing, which suits k-means. Standard scaling "
        "gives each column the same spread, so that its unit does not decide its weight."
    )


def check(plan: Plan, table: pd.DataFrame) -> None:
    """Refuse a plan that cannot work, and say what to change."""
    if all(role == LEFT_OUT for role in plan.roles.values()):
        raise ValueError("Every column is left out. Choose at least one to cluster.")
    for name in plan.named(*NUMERIC):
        values = as_numbers(table[name], plan.roles[name])
        if values.isna().all():
            raise ValueError(f"{name!r} holds no numbers. Make it a category, or leave it out.")
        if np.isinf(values).any():
            raise ValueError(f"{name!r} holds an infinity. Correct that cell, or leave it out.")
        if plan.roles[name] == LOG and values.min() < 0:
            raise ValueError(f"{name!r} goes down to {values.min():g}, so it has no log scale.")
    if plan.distance in ("gower", "hamming"):
        return
    cure = "Leave it out, or choose CLARANS with the gower distance"
    if categories := plan.named(CATEGORY):
        raise ValueError(
            f"{categories[0]!r} is a category, and the {plan.distance} distance needs numbers. "
            f"{cure}, which takes both."
        )
    if name := _first_gap(table, plan.roles):
        raise ValueError(
            f"{name!r} has missing cells, and the {plan.distance} distance needs every number. "
            f"{cure}, which skips them."
        )


def _first_gap(table: pd.DataFrame, roles: Mapping[str, str]) -> str:
    """Return the first numeric column that has a missing cell."""
    numeric = (name for name, role in roles.items() if role in NUMERIC)
    return next((name for name in numeric if as_numbers(table[name], roles[name]).hasnans), "")


def echoed_column(plan: Plan, table: pd.DataFrame, labels: pd.Series) -> str | None:
    """Return the one category that the clusters merely repeat, if there is one.

    Under Gower's distance two categories are a whole range apart, and two numbers seldom are.
    """
    if plan.distance != "gower" or not plan.named(*NUMERIC):
        return None
    echoed = []
    for name in plan.named(CATEGORY):
        pairs = labels.groupby([labels, table[name]], observed=True).size()
        commonest = pairs.groupby(level=0).idxmax()
        if len({level for _, level in commonest}) > 1 and pairs[commonest].sum() > 0.95 * len(
            table
        ):
            echoed.append(name)
    return echoed[0] if len(echoed) == 1 else None
