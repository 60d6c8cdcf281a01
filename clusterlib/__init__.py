"""Clustering methods that you can step through, and that are fast enough to keep using."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each name loads on first use, so that fitting a model never imports matplotlib or ipywidgets.
_HOMES = {
    "Forel": "methods.forel",
    "Forel2": "methods.forel",
    "KMeans": "methods.kmeans",
    "FuzzyKMeans": "methods.fuzzy_kmeans",
    "KModes": "methods.kmodes",
    "FuzzyKModes": "methods.kmodes",
    "PAM": "methods.kmedoids",
    "CLARA": "methods.kmedoids",
    "CLARANS": "methods.kmedoids",
    "ClusteringWarning": "core.checks",
    "read_table": "datasets.reading",
    "write_table": "datasets.writing",
    "LimitScaler": "analysis.scaling",
    "silhouette": "analysis.silhouette",
    "choose_k": "analysis.choose_k",
    "compare": "analysis.compare",
    "profile": "analysis.profile",
    "step_through": "widgets.stepper",
    "side_by_side": "widgets.side_by_side",
    "draw_data": "widgets.draw_data",
    "workbench": "widgets.workbench",
    "exercise": "course.exercise",
}
_SUBPACKAGES = ("datasets", "plot")
__all__ = [*_HOMES, *_SUBPACKAGES]


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"clusterlib.{name}")
    if name in _HOMES:
        return getattr(import_module(f"clusterlib.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'clusterlib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
