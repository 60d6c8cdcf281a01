"""The static site works with no Python and no network."""

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from clusterlib.course import notebooks
from clusterlib.course.cli import main

SET_UP = "import clusterlib as cl\nX = cl.datasets.load('wine').X"
STEPPER = "cl.step_through(cl.KMeans(3, init='random', n_init=1, random_state=0), X)"


def test_a_reader_follows_a_link_and_steps_one_of_two_players(browser, tmp_path):
    first, second = tmp_path / "first.ipynb", tmp_path / "second.ipynb"
    prose = new_markdown_cell("# First\nRead [the next lesson](second.ipynb).")
    notebooks.create(first, new_notebook(cells=[prose]))
    notebooks.create(second, new_notebook(cells=[*map(new_code_cell, [SET_UP, STEPPER, STEPPER])]))
    assert main(["site", str(tmp_path / "site"), str(first), str(second)]) == 0

    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "site" / "index.html").as_uri())
        page.get_by_role("link", name="First").click()
        page.get_by_role("link", name="the next lesson").click()
        captions, picture = page.locator(".cl-caption"), page.locator(".cl-picture").last
        expect(captions).to_have_count(2)
        start = picture.screenshot()
        page.get_by_role("button", name="Next").last.click()
        expect(captions.last).to_contain_text("Step 1 of")
        expect(captions.first).to_contain_text("Step 0 of")
        assert picture.screenshot() != start
        page.get_by_role("button", name="Back").last.click()
        expect(captions.last).to_contain_text("Step 0 of")
