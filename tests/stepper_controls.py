"""Use a stepper's controls without a browser, finding each by its label as a learner would."""

from sklearn.datasets import make_blobs

import clusterlib as cl
from clusterlib.scenes.canvas import HEIGHT

BLOBS = make_blobs(90, centers=[(0, 0), (5, 0), (2, 4)], random_state=0)[0]


def lloyd(**params):
    return cl.KMeans(**{"init": "random", "n_init": 1, "random_state": 1, **params})


def everything_in(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from everything_in(child)


def control(owner, label):
    (found,) = (w for w in everything_in(owner.widget) if getattr(w, "description", "") == label)
    return found


def with_class(owner, name):
    return [w for w in everything_in(owner.widget) if name in w._dom_classes]


def page_text(owner):
    texts = (w.value for w in everything_in(owner.widget) if type(w).__name__ in ("HTML", "Notice"))
    return " ".join(text for text in texts if not text.startswith("<style>"))


def click_pixel(owner, x, y):
    with_class(owner, "cl-picture")[0]._clicks._dom_handlers({"dataX": x, "dataY": y})


def click_at(stepper, place):
    x, y = stepper._lanes[0].scene.projection.ax.transData.transform(place)
    click_pixel(stepper, x, HEIGHT - y)
