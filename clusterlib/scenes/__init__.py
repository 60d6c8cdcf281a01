"""Scenes turn step *i* of a trace into a picture. Each loads only when it is first used."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clusterlib.core.trace import Trace
    from clusterlib.scenes.base import Scene

# The modules that can draw each estimator. The first whose scene suits the model is the default,
# and the module's name is what ``view=`` takes. Each module names its scene ``SCENE``.
VIEWS = {
    "KMeans": ("pruning", "hamerly", "kmeans", "solution_space"),
    "FuzzyKMeans": ("fuzzy_kmeans",),
    "Forel": ("forel",),
    "Forel2": ("forel2",),
    "KModes": ("kmodes",),
    "FuzzyKModes": ("kmodes",),
    "PAM": ("kmedoids",),
    "CLARA": ("kmedoids",),
    "CLARANS": ("kmedoids",),
}


def scene_class(model: Any, view: str | None = None) -> type[Scene]:
    """Return the kind of scene that draws this model."""
    name = type(model).__name__
    views = next((VIEWS[c.__name__] for c in type(model).__mro__ if c.__name__ in VIEWS), None)
    if views is None:
        raise ValueError(f"There is no scene for a {name}. Give one of {', '.join(VIEWS)}.")
    if view is not None and view not in views:
        raise ValueError(f"{name} has no view {view!r}. Its views are {', '.join(views)}.")
    scenes = (import_module(f"{__name__}.{each}").SCENE for each in ([view] if view else views))
    for scene in scenes:
        if scene.suits(model):
            return scene
    raise ValueError(f"The view {view!r} needs {scene.needs}.")


def scene_for(trace: Trace, view: str | None = None, **options: Any) -> Scene:
    """Return the scene that draws this trace."""
    return scene_class(trace.model, view)(trace, **options)
