"""Each kind of stepper, used as a learner would in real JupyterLab."""

import re

import pytest
from jupyterlab_driver import SCREEN
from playwright.sync_api import expect

SET_UP = """
import clusterlib as cl
from sklearn.datasets import make_blobs
X = make_blobs(150, centers=[(0, 0), (0, 4), (5, 0), (5, 4)], cluster_std=0.5, random_state=0)[0]
plants = cl.datasets.load("soybean4").X
once = {"init": "random", "n_init": 1, "random_state": 1}
"""
METHODS = {
    "k-means": "cl.KMeans(4, **once), X",
    "pruning by region": "cl.KMeans(2, init='random', prune='region'), X",
    "pruning by groups": "cl.KMeans(4, init='random', prune='groups'), X",
    "Hamerly": "cl.KMeans(5, algorithm='hamerly', **once), X",
    "solution space": "cl.KMeans(2, **once), X[:, :1], view='solution_space'",
    "fuzzy k-means": "cl.FuzzyKMeans(4, **once), X",
    "FOREL": "cl.Forel(0.4), X",
    "FOREL-2 halving": "cl.Forel2(4, search='halving'), X",
    "FOREL-2 greedy": "cl.Forel2(4), X",
    "k-modes": "cl.KModes(4, **once), plants",
    "fuzzy k-modes": "cl.FuzzyKModes(4, **once), plants",
    "PAM": "cl.PAM(4, init=[0, 1, 2, 3]), X",
    "CLARA": "cl.CLARA(4), X",
    "CLARANS": "cl.CLARANS(4, search='classic', n_init=1), X",
}
CELLS = {
    **{name: f"cl.step_through({arguments})" for name, arguments in METHODS.items()},
    "long": "cl.step_through(cl.KMeans(6, init='random', n_init=20), X)",
    "pair": "cl.side_by_side(cl.KMeans(3, **once), cl.KMeans(5, **once), X)",
    "pad": "cl.draw_data(cl.KMeans(2, **once))",
    "editor": "'typed'",
}
PIXELS = """picture => picture.decode().then(() => {
    const canvas = Object.assign(document.createElement("canvas"), {width: 880, height: 350});
    canvas.getContext("2d").drawImage(picture, 0, 0);
    return canvas.toDataURL();
})"""


@pytest.fixture(scope="module")
def page(lab):
    return lab.open([SET_UP, *CELLS.values()], dark=True)


def output(page, name):
    cell = page.locator(".jp-Cell").nth(1 + list(CELLS).index(name))
    cell.evaluate("cell => cell.scrollIntoView({block: 'end'})")
    return cell


def stepper_for(page, name):
    stepper = output(page, name).locator(".cl-stepper")
    press(stepper, "First")
    expect_step(stepper, 0)
    return stepper


def press(stepper, label):
    stepper.get_by_role("button", name=label).click()


def expect_step(stepper, index):
    expect(stepper.locator(".cl-caption").first).to_contain_text(f"Step {index} of")


def step_and_last(stepper):
    text = stepper.locator(".cl-caption").first.inner_text()
    return tuple(map(int, re.match(r"Step (\d+) of (\d+)", text).groups()))


def pixels(stepper):
    return stepper.locator(".cl-picture").first.evaluate(PIXELS)


@pytest.mark.parametrize("name", METHODS)
def test_buttons_keys_click_and_quiz(page, name):
    stepper = stepper_for(page, name)
    first, (_, last) = pixels(stepper), step_and_last(stepper)
    press(stepper, "Last")
    expect_step(stepper, last)
    assert pixels(stepper) != first
    press(stepper, "Back")
    expect_step(stepper, last - 1)
    press(stepper, "First")
    press(stepper, "Next")
    expect_step(stepper, 1)
    expect(stepper.locator(".cl-current")).to_have_count(1)
    page.keyboard.press("ArrowLeft")
    expect_step(stepper, 0)
    assert pixels(stepper) == first

    press(stepper, "Key event")
    expect(stepper.locator(".cl-caption")).not_to_contain_text("Step 0 of")
    unmarked = pixels(stepper)
    place = {"x": 700, "y": 60} if "k-modes" in name else {"x": 200, "y": 140}
    stepper.locator(".cl-picture").click(position=place)
    expect(stepper.locator(".cl-details")).to_contain_text(re.compile(r"\d"))
    assert pixels(stepper) != unmarked

    press(stepper, "Quiz")
    expect(stepper.locator(".cl-question")).to_be_visible()
    asked_at, _ = step_and_last(stepper)
    stepper.locator(".cl-option").first.click()
    expect(stepper.locator(".cl-verdict")).to_contain_text(re.compile(r"(Right|Not quite).*\d"))
    expect_step(stepper, asked_at + 1)
    press(stepper, "Quiz")
    expect(stepper.locator(".cl-code")).to_be_visible()


@pytest.mark.parametrize("name", [*METHODS, "pair"])
def test_it_fits_a_small_screen_in_the_dark_with_labelled_controls(page, name):
    stepper = stepper_for(page, name)
    box, room = stepper.bounding_box(), page.locator(".jp-Notebook").bounding_box()
    assert box["height"] <= room["height"] < SCREEN["height"]
    assert box["x"] + box["width"] <= room["x"] + room["width"]
    clipped = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText)"
    assert not stepper.locator("button, label, .cl-code, .cl-words").evaluate_all(clipped)
    assert all(map(str.strip, stepper.locator("button:visible, label:visible").all_inner_texts()))
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    expect(stepper.locator(".cl-caption").first).to_have_css("color", re.compile(r"255, 255, 255"))


def test_sliders_follow_the_mouse_and_the_keys(page):
    stepper = stepper_for(page, "k-means")
    before = pixels(stepper)
    stepper.locator(".cl-parameter .noUi-handle").first.press("ArrowRight")
    expect(stepper.locator(".cl-caption")).to_contain_text("5")
    expect(stepper.get_by_role("slider", name="clusters k")).to_be_visible()
    assert pixels(stepper) != before
    page.keyboard.press("ArrowLeft")
    expect(stepper.locator(".cl-caption")).not_to_contain_text("5 ")
    stepper.locator(".noUi-handle").first.drag_to(stepper.get_by_role("button", name="Quiz"))
    expect(stepper.locator(".cl-caption")).not_to_contain_text("Step 0 of")


def test_clicks_place_a_start(page):
    stepper = stepper_for(page, "k-means")
    before = pixels(stepper)
    press(stepper, "Place start")
    expect(stepper.locator(".cl-notice")).to_contain_text("Click among the points")
    for count in range(1, 5):
        stepper.locator(".cl-picture").click(position={"x": 150 + 30 * count, "y": 150})
        if count < 4:
            expect(stepper.locator(".cl-notice")).to_contain_text(f"{count} placed")
    expect(stepper.locator(".cl-notice")).to_have_count(0)
    press(stepper, "Next")
    expect_step(stepper, 1)
    press(stepper, "First")
    expect_step(stepper, 0)
    assert pixels(stepper) != before


def test_keys_go_to_the_stepper_under_the_pointer_but_never_leave_an_editor(page):
    other, stepper = stepper_for(page, "long"), stepper_for(page, "pair")
    press(other, "First")
    stepper.hover()
    page.keyboard.press("ArrowRight")
    expect(stepper.locator(".cl-caption")).to_contain_text(["Step 1 of", "Step 1 of"])
    expect_step(other, 0)

    editor = output(page, "editor").locator(".cm-content")
    editor.click()
    stepper.locator(".cl-picture").first.hover()
    for key in ("End", "ArrowLeft", "!"):
        page.keyboard.press(key)
    output(page, "editor")
    expect(editor).to_have_text("'typed!'")
    expect_step(stepper, 1)


def test_drawn_points_can_be_stepped_through(page):
    pad = output(page, "pad")
    for x in (200, 600):
        pad.locator(".cl-picture").click(position={"x": x, "y": 150})
    press(pad, "Step through")
    expect_step(pad, 0)
    press(pad, "Next")
    expect_step(pad, 1)
    press(pad, "Draw more")
    expect(pad.get_by_role("button", name="Undo")).to_be_visible()
    expect(pad.locator(".cl-caption")).to_have_count(0)


def test_play_stays_in_order_and_stops_at_once_over_a_slow_link(page):
    stepper = stepper_for(page, "long")
    stepper.evaluate(r"""stepper => {
        window.seen = [0];
        new MutationObserver(() => {
            const step = Number(stepper.querySelector(".cl-caption").innerText.match(/\d+/));
            if (step !== seen.at(-1)) seen.push(step);
        }).observe(stepper, {childList: true, subtree: true});
    }""")
    page.evaluate("oneWayDelay = 200")
    try:
        press(stepper, "Play")
        page.wait_for_function("seen.length > 8")
        pause = stepper.get_by_role("button", name="Pause")
        at_pause = pause.evaluate("button => { button.click(); return seen.length; }")
        expect(stepper.get_by_role("button", name="Play")).to_be_visible()
        page.wait_for_timeout(1500)
    finally:
        page.evaluate("oneWayDelay = 0")
    seen = page.evaluate("seen")
    assert seen == list(range(len(seen)))
    assert len(seen) <= at_pause + 1  # the frame that was already on its way
