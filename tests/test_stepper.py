import ipywidgets
import numpy as np
import pytest
from sklearn.cluster import DBSCAN
from stepper_controls import (
    BLOBS,
    click_at,
    click_pixel,
    control,
    everything_in,
    lloyd,
    page_text,
    with_class,
)

import clusterlib as cl
from clusterlib.widgets.compiling import MESSAGE, announce_compiling


@pytest.fixture
def stepper():
    return cl.step_through(lloyd(), BLOBS)


def test_buttons_move_and_stop_at_the_ends(stepper):
    last = len(stepper) - 1
    first_key = next(i for i, step in enumerate(stepper.trace) if i > 0 and step.is_key)
    moves = [("Back", 0), ("Next", 1), ("Last", last), ("Next", last), ("Back", last - 1)]
    for label, expected in [*moves, ("First", 0), ("Key event", first_key)]:
        control(stepper, label).click()
        assert stepper.index == expected
        assert f"Step {expected} of {last}" in page_text(stepper)


def test_index_behaves_like_a_position_in_a_list(stepper):
    first = stepper.png
    stepper.index = -1
    assert stepper.index == len(stepper) - 1 == control(stepper, "step").value
    assert stepper.png != first and stepper.caption == stepper.trace[-1].caption
    stepper.index = np.int64(0)
    assert stepper.png == first
    with pytest.raises(IndexError, match=f"0 to {len(stepper) - 1}"):
        stepper.index = len(stepper)
    with pytest.raises(TypeError):
        stepper.index = 1.5


def test_play_takes_one_step_a_tick_however_far_the_clock_has_run(stepper):
    (clock,) = (w for w in everything_in(stepper.widget) if isinstance(w, ipywidgets.Play))
    play = control(stepper, "Play")
    play.value = True
    clock.value += 50
    assert stepper.index == 2 and play.description == "Pause"
    play.value = False
    clock.value += 1
    assert stepper.index == 2
    play.value = True
    for _ in range(len(stepper)):
        clock.value += 1
    assert stepper.index == len(stepper) - 1 and not play.value


def test_sliders_trace_again_and_touch_nothing_else():
    model = lloyd(random_state=None)
    stepper, other = cl.step_through(model, BLOBS), cl.step_through(model, BLOBS)
    before = other.png
    stepper.index = -1
    control(stepper, "clusters k").value = 5
    control(stepper, "seed").value = 7
    expected = lloyd(n_clusters=5, random_state=7).fit(BLOBS).labels_
    np.testing.assert_array_equal(stepper.trace.labels, expected)
    assert stepper.index == len(stepper) - 1
    assert other.png == before
    assert model.get_params() == lloyd(random_state=None).get_params()


def test_a_given_start_gives_way_to_another_k_and_comes_back():
    stepper = cl.step_through(lloyd(init=BLOBS[:3]), BLOBS)
    before = stepper.png
    control(stepper, "seed").value = 3
    assert "made no difference" in page_text(stepper)
    control(stepper, "clusters k").value = 4
    assert len(stepper.trace.model.cluster_centers_) == 4
    control(stepper, "clusters k").value = 3
    assert stepper.png == before


def test_an_error_appears_in_words_and_the_stepper_lives_on():
    stepper = cl.step_through(lloyd(), BLOBS[:4])
    control(stepper, "clusters k").value = 9
    assert "only 4 distinct rows" in page_text(stepper)
    assert stepper.trace.model.n_clusters == 3
    control(stepper, "clusters k").value = 2
    assert "distinct" not in page_text(stepper) and stepper.trace.model.n_clusters == 2


def test_a_warning_appears_in_words():
    stepper = cl.step_through(lloyd(n_clusters=1, max_iter=2), BLOBS)
    control(stepper, "clusters k").value = 8
    assert "max_iter" in page_text(stepper)


def test_slow_work_shows_its_progress_and_then_nothing(stepper, monkeypatch):
    monkeypatch.setattr("clusterlib.widgets.parts._PATIENCE_SECONDS", -1)
    said = []
    stepper._notice.observe(lambda change: said.append(change.new), "value")
    control(stepper, "seed").value = 4
    assert "Running KMeans" in said[0] and said[-1] == ""


def test_a_click_selects_a_row_and_another_lets_it_go(stepper):
    before = stepper.png
    click_at(stepper, BLOBS[17])
    assert "cl-details" in page_text(stepper) and " 17" in page_text(stepper)
    assert stepper.png != before
    click_at(stepper, BLOBS[17])
    assert stepper.png == before
    click_pixel(stepper, 0, 0)
    assert stepper.png == before


def test_clicks_place_the_start(stepper):
    places = [(0.0, 0.0), (0.5, 1.0), (4.0, 2.0)]
    control(stepper, "Place start").value = True
    for place in places:
        click_at(stepper, place)
    np.testing.assert_allclose(stepper.trace.model.init, places, atol=1e-9)
    assert stepper.index == 0 and not control(stepper, "Place start").value
    control(stepper, "seed").value = 2
    assert stepper.trace.model.init == "random"


def test_the_quiz_stops_before_the_answer_and_counts_first_tries(stepper):
    scene = stepper._lanes[0].scene
    index = next(i for i in range(1, len(stepper)) if scene.question(i))
    question = scene.question(index)
    control(stepper, "Quiz").value = True
    assert stepper.index == index - 1 and "Predict" in page_text(stepper)
    control(stepper, next(o for o in question.options if o != question.answer)).click()
    assert stepper.index == index and "Not quite" in page_text(stepper)

    control(stepper, "Back").click()
    control(stepper, "Next").click()
    assert stepper.index == index - 1
    control(stepper, question.answer).click()
    assert "Right." in page_text(stepper) and "0 of 1 right" in page_text(stepper)
    assert not with_class(stepper, "cl-option")


def test_next_skips_a_question_so_the_end_can_be_reached():
    stepper = cl.step_through(lloyd(), BLOBS, quiz=True)
    for _ in range(2 * len(stepper)):
        control(stepper, "Next").click()
    assert stepper.index == len(stepper) - 1


def test_the_stored_output_is_stable_and_shows_the_telling_frame(stepper):
    bundle = stepper._repr_mimebundle_()
    assert bundle["text/plain"] == f"<Stepper for KMeans: {len(stepper)} steps>"
    assert "application/vnd.jupyter.widget-view+json" in bundle
    stepper.index = stepper._lanes[0].scene.telling_frame()
    assert bundle["image/png"] == stepper.png


def test_close_frees_every_widget():
    registry = ipywidgets.widgets.widget._instances
    before = set(registry)
    stepper = cl.step_through(lloyd(), BLOBS)
    control(stepper, "Quiz").value = True
    stepper.close()
    assert set(registry) <= before


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        (DBSCAN(), {}, "no scene for a DBSCAN"),
        (lloyd(), {"view": "nonsense"}, "solution_space"),
        (lloyd(), {"view": "pruning"}, "needs prune"),
        (lloyd(), {"columns": (0, "height")}, "no column 'height'"),
        (lloyd(), {"coordinates": np.zeros((5, 2))}, "two numbers for each row"),
    ],
)
def test_bad_arguments_fail_in_the_cell(model, options, words):
    with pytest.raises(ValueError, match=words):
        cl.step_through(model, BLOBS, **options)


def test_compiling_is_announced_only_when_it_happens():
    from numba import njit

    double, said = njit(lambda x: 2 * x), []
    for _ in range(2):
        with announce_compiling(said.append):
            double(1)
    assert said == [MESSAGE, ""]


def test_side_by_side_moves_both_and_the_shorter_waits():
    models = lloyd(random_state=1), lloyd(random_state=2, n_init=3)
    pair = cl.side_by_side(*models, BLOBS)
    short, long = (model.trace(BLOBS) for model in models)
    assert len(pair) == len(long) > len(short)
    pair.index = len(short)
    assert pair.caption == f"{short[-1].caption}\n{long[len(short)].caption}"
    assert "n_init=3, random_state=2" in page_text(pair)
    assert [slider.description for slider in with_class(pair, "cl-parameter")] == ["clusters k"]
    first, second = (lane.scene.curve.ax.viewLim.bounds for lane in pair._lanes)
    assert first == second
    control(pair, "clusters k").value = 2
    assert [lane.scene.model.n_clusters for lane in pair._lanes] == [2, 2]


def test_drawing_undoing_and_watching():
    pad = cl.draw_data(lloyd())
    control(pad, "Step through").click()
    assert "no points yet" in page_text(pad) and pad.stepper is None
    for x in (200, 450, 700):
        click_pixel(pad, x, 150)
    drawn = pad.data
    assert drawn.shape == (45, 2)
    control(pad, "Clear").click()
    assert pad.data.empty
    control(pad, "Undo").click()
    assert pad.data.equals(drawn)

    control(pad, "Step through").click()
    np.testing.assert_array_equal(pad.stepper.trace.labels, lloyd().fit(drawn).labels_)
    control(pad, "Draw more").click()
    assert pad.stepper is None and pad.data.equals(drawn)


@pytest.mark.parametrize(
    "name", ["Forel", "Forel2", "FuzzyKMeans", "KModes", "FuzzyKModes", "PAM", "CLARA", "CLARANS"]
)
def test_every_method_runs_on_drawn_points(name):
    pad = cl.draw_data(getattr(cl, name)(), BLOBS)
    control(pad, "Step through").click()
    assert pad.stepper is not None, page_text(pad)
    control(pad, "Last").click()
    assert pad.stepper.caption
