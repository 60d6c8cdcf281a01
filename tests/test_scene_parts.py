import subprocess
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA
from stepper_controls import BLOBS, lloyd

from clusterlib.core.table import Table
from clusterlib.plot import style
from clusterlib.scenes import scene_for
from clusterlib.scenes.canvas import HEIGHT, Canvas
from clusterlib.scenes.curve import short_number
from clusterlib.scenes.projection import MOST_POINTS, Projection

WIDE = np.random.default_rng(0).normal(size=(60, 5)) * [5, 3, 1, 1, 1]


def test_the_first_seventy_clusters_look_different():
    assert len({(style.colour(c), style.marker(c)) for c in range(70)}) == 70


@pytest.mark.parametrize("text", ["$x^$", r"\$x^\$", "_hidden", "$1 and $2"])
def test_a_users_text_is_never_mathtext_and_survives_a_legend(text):
    fig, ax = style.figure()
    ax.plot([0, 1], label=style.plain(text))
    (label,) = ax.legend().get_texts()
    assert fig._repr_png_().startswith(b"\x89PNG")
    shown, is_maths = label._preprocess_math(label.get_text())
    assert shown.lstrip("\u200b") == text and not is_maths


def test_figures_never_load_pyplot():
    code = "import sys; from clusterlib.plot.style import figure; figure()[0]._repr_png_()"
    code += "; sys.exit('matplotlib.pyplot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_frame_ignores_the_users_style_and_leaves_it_alone():
    trace = lloyd().trace(BLOBS)
    usual = scene_for(trace).frame(1).tobytes()
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "black", "axes.grid": True}):
        assert scene_for(trace).frame(1).tobytes() == usual
        assert matplotlib.rcParams["font.size"] == 30


def test_a_failed_frame_leaves_no_marks_and_pixels_map_to_places():
    canvas = Canvas(lambda canvas: canvas.panel((0, 0, 1, 1)).set(xlim=(0, 10), ylim=(0, 5)))
    (ax,) = canvas.figure.axes
    blank = canvas.paint(lambda: None).tobytes()
    with pytest.raises(ZeroDivisionError):
        canvas.paint(lambda: (ax.plot([0, 99], [0, 99]), 1 / 0))
    assert canvas.paint(lambda: None).tobytes() == blank
    assert canvas.locate(ax.bbox.x1 - 1e-9, HEIGHT - ax.bbox.y0)[1:] == pytest.approx((10, 0))
    assert canvas.locate(1, 1) is None


def test_wide_data_is_drawn_by_pca_and_says_so():
    plane = Projection(Table.check(WIDE, "numeric"))
    np.testing.assert_allclose(abs(plane.xy), abs(PCA(2).fit_transform(WIDE)), atol=1e-9)
    np.testing.assert_allclose(plane(plane.lift(plane.xy)), plane.xy, atol=1e-9)
    assert "PCA of 5 columns" in plane.note and not plane.exact


def test_chosen_columns_and_a_sample_are_named():
    table = pd.DataFrame(np.tile(WIDE, (50, 1)), columns=list("abcde"))
    plane = Projection(Table.check(table, "numeric"), columns=("e", 1))
    np.testing.assert_array_equal(plane.xy, table.loc[plane.rows, ["e", "b"]])
    assert len(plane.rows) == MOST_POINTS and plane.names == ["e", "b"]
    assert plane.note == "2 of 5 columns; a sample of 2,000 of 3,000 rows"


def test_distances_on_a_plane_unfold_to_that_plane():
    plane = Projection(Table.check(cdist(BLOBS, BLOBS), "precomputed"), "precomputed")
    np.testing.assert_allclose(pdist(plane.xy), pdist(BLOBS), atol=1e-6)


def test_a_mixed_table_with_gaps_has_a_place_for_every_row():
    table = pd.DataFrame({"age": [20, None, 60, 21], "pet": ["cat", "dog", None, "cat"], "one": 1})
    plane = Projection(Table.check(table, "mixed"), "gower")
    assert np.isfinite(plane.xy).all()
    assert cdist(plane.xy[:1], plane.xy[1:]).argmin() == 2


def test_short_numbers():
    ticks = [0.25, 2500, 150_000, -2.5e6, 3e15]
    assert list(map(short_number, ticks)) == ["0.25", "2.5k", "150k", "-2.5M", "3e+15"]
