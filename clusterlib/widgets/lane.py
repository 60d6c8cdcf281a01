"""One model's trace in a stepper: its picture, its words and its pseudocode."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from inspect import signature
from typing import Any

import ipywidgets as widgets
from sklearn.base import clone

from clusterlib.core.estimator import seed_from
from clusterlib.scenes import scene_class
from clusterlib.scenes.base import Scene
from clusterlib.widgets import markup
from clusterlib.widgets.parts import Picture, styled
from clusterlib.widgets.saving import quick_png


class Lane:
    """Traces a copy of the model, again whenever a parameter changes, and shows one step."""

    scene: Scene

    def __init__(self, model: Any, X: Any, options: dict[str, Any], title: str = "") -> None:
        options = dict(options)
        self._scene_class = scene_class(model, options.pop("view", None))
        self._data = (X, options.pop("sample_weight", None))
        self._options = options
        self.title = title
        self.model = clone(model)
        if "random_state" in self.model.get_params():
            # A fixed seed, or moving any other slider would change the start too.
            seed = model.random_state
            self.model.random_state = 0 if seed is None else seed_from(deepcopy(seed))
        self.scene = self.traced({})

        self.on_click: Callable[[Lane, float, float], None]
        self.picture = Picture(lambda x, y: self.on_click(self, x, y))
        self.words = widgets.HTML()
        self.text = styled(widgets.VBox([self.words]), "cl-words")
        self.code = widgets.HTML()
        self.aside = styled(widgets.VBox([self.code]), "cl-aside")
        self.widget = styled(widgets.Box([self.picture, self.text, self.aside]), "cl-lane")

    def traced(self, changes: dict[str, Any]) -> Scene:
        """Return the scene of the model with these parameters changed."""
        model = clone(self.model).set_params(**changes)
        start = getattr(model, "init", "")
        is_given = "n_clusters" in changes and not isinstance(start, str)
        if is_given and len(start) != model.n_clusters:
            model.init = signature(type(model)).parameters["init"].default  # given for another k
        scene = self._scene_class(model.trace(*self._data), **self._options)
        scene.lay_out()
        return scene

    def step(self, index: int) -> int:
        """Return this trace's step at a place on the slider: a shorter trace waits at its end."""
        return min(index, len(self.scene.trace) - 1)

    def show(self, index: int, placed: list[tuple[float, float]], hint: str) -> None:
        """Show a step's picture, words and pseudocode."""
        self.show_picture(index, placed, hint)
        self.code.value = markup.pseudocode(self.scene, self.step(index))

    def show_picture(self, index: int, placed: list[tuple[float, float]], hint: str) -> None:
        """Show a step's picture and words, with the selected row's details or else a hint."""
        scene, index = self.scene, self.step(index)
        self.picture.value = quick_png(scene.frame(index, placed))
        if scene.selected is None:
            more = markup.paragraph(hint, "cl-quiet")
        else:
            more = markup.paragraph(scene.inspect(index, scene.selected), "cl-note cl-details")
        self.words.value = markup.words(scene, index, self.title) + more
