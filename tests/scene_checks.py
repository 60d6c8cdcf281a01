"""What every scene must do. Each scene's tests call `check_scene` on a few traces."""

import numpy as np
from sklearn.base import clone

from clusterlib.scenes import scene_for
from clusterlib.scenes.canvas import HEIGHT, WIDTH


def some_of_each_kind(trace):
    """The first and last step of each kind."""
    last = {step.kind: index for index, step in enumerate(trace)}
    first = {step.kind: index for index, step in reversed(list(enumerate(trace)))}
    return sorted({*first.values(), *last.values()})


def check_scene(model, X, view=None, **options):
    """Check the scene that draws this model, and return it."""
    trace = model.trace(X)
    scene = scene_for(trace, view, **options)
    indices = some_of_each_kind(trace)
    assert 0 <= scene.telling_frame() < len(trace)

    forwards = {index: scene.frame(index).tobytes() for index in indices}
    assert len(indices) == 1 or len(set(forwards.values())) > 1, "the picture never changes"
    other = scene_for(trace, view, **options)
    for index in reversed(indices):
        assert other.frame(index).tobytes() == forwards[index], f"step {index} has a memory"

    assert 0 < len(scene.pseudocode) <= 7, "the stepper has room for seven lines"
    assert all(len(text) <= 58 for text, _ in scene.pseudocode), "a line is too long"
    for index, step in enumerate(trace):
        assert 0 < len(scene.caption(index)) <= 300
        assert scene.line(index) is not None, f"no line of pseudocode for {step.kind!r}"

    for question in filter(None, map(scene.question, range(1, len(trace)))):
        assert question.answer in question.options
        assert 2 <= len(set(question.options)) == len(question.options) <= 5
        assert any(character.isdigit() for character in question.explanation)

    assert all(slider.parameter in model.get_params() for slider in scene.sliders())
    check_clicks(scene, indices, X)
    assert scene.frame(indices[0]).tobytes() == forwards[indices[0]], "a click left a mark"
    return scene


def check_clicks(scene, indices, X):
    grid = [(x, y) for x in range(20, WIDTH, 60) for y in range(20, HEIGHT, 60)]
    hits = list(filter(None, (scene.canvas.locate(x, y) for x, y in grid)))
    for index in indices:
        rows = {scene.pick(index, *hit) for hit in hits} - {None}
        assert rows, "no click selects a row"
        for row in sorted(rows)[:3]:
            scene.selected = row
            assert scene.inspect(index, row)
        scene.frame(index)
    scene.selected = None

    if scene.starts is not None:
        distinct = np.unique(scene.projection.xy, axis=0)
        count = getattr(scene.model, "n_clusters", 2)
        places = distinct[np.linspace(0, len(distinct) - 1, count).astype(int)]
        assert len(clone(scene.model).set_params(**scene.start_from(places)).trace(X)) > 0
