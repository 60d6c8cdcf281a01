"""A saved player works with no Python and no network."""

import re

import pytest
from playwright.sync_api import expect
from sklearn.datasets import make_blobs

import clusterlib as cl

X = make_blobs(90, random_state=0)[0]
MODEL = cl.KMeans(4, init="random", n_init=1, random_state=1)


@pytest.fixture
def page(browser):
    with browser.new_context(offline=True) as context:
        yield context.new_page()


def expect_step(player, index):
    expect(player.locator(".cl-caption").first).to_contain_text(f"Step {index} of")


def test_it_steps_rewinds_plays_and_asks(page, tmp_path):
    stepper = cl.step_through(MODEL, X)
    last = len(stepper) - 1
    page.clock.install()
    page.goto(stepper.save(tmp_path / "player.html").as_uri())
    picture = page.locator(".cl-picture")
    expect(picture).to_have_js_property("naturalWidth", 880)
    first = picture.get_attribute("src")

    page.keyboard.press("ArrowRight")
    expect(page.locator(".cl-caption")).to_contain_text(stepper.trace[1].caption)
    assert picture.get_attribute("src") != first
    key = next(i for i, step in enumerate(stepper.trace) if i > 0 and step.is_key)
    moves = [("Next", 2), ("Last", last), ("Back", last - 1), ("First", 0), ("Key event", key)]
    for label, index in moves:
        page.get_by_role("button", name=label).click()
        expect_step(page, index)
    page.get_by_role("slider", name="step").fill("0")
    assert picture.get_attribute("src") == first

    page.get_by_role("button", name="Play").click()
    page.clock.run_for(1000 * len(stepper))
    expect_step(page, last)
    expect(page.get_by_role("button", name="Play")).to_be_visible()

    page.get_by_role("button", name="Quiz").click()
    expect(page.locator(".cl-question")).to_be_visible()
    page.locator(".cl-aside button").first.click()
    expect(page.locator(".cl-verdict")).to_contain_text(re.compile(r"(Right|Not quite).*\d"))


def test_two_players_on_a_page_share_nothing_and_titles_stay_text(page, monkeypatch):
    monkeypatch.setenv("CLUSTERLIB_STATIC_PLAYERS", "1")
    title = "</script><i>x</i>"
    steppers = cl.step_through(MODEL, X), cl.side_by_side(MODEL, MODEL, X, titles=(title, "b"))
    steppers[0].index = 3
    page.set_content("".join(stepper._repr_mimebundle_()["text/html"] for stepper in steppers))
    single, pair = page.locator(".cl-player").all()
    pair.get_by_role("button", name="Next").click()
    expect(pair.locator(".cl-caption")).to_contain_text(["Step 1 of", "Step 1 of"])
    expect(pair).to_contain_text(title)
    expect_step(single, 3)
