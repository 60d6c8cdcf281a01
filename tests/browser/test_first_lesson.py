"""What a newcomer sees on opening the first lesson."""

import shutil

import pytest
from jupyterlab_driver import PATIENCE
from playwright.sync_api import expect

from clusterlib.core.paths import NOTEBOOKS


@pytest.fixture(scope="module", autouse=True)
def empty_numba_cache(tmp_path_factory):
    """Being automatic, this comes before the server, whose kernels inherit it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NUMBA_CACHE_DIR", str(tmp_path_factory.mktemp("numba")))
        patch.delenv("CLUSTERLIB_NO_PROGRESS", raising=False)
        yield


def test_a_picture_then_a_word_on_compiling_then_the_stepper(lab):
    shutil.copy(NOTEBOOKS / "00_start_here.ipynb", lab.root)
    page = lab.open_file("00_start_here.ipynb", run=False)
    cell = page.locator(".jp-CodeCell").first
    expect(cell.locator(".jp-RenderedImage img")).to_be_in_viewport(ratio=0.6)

    cell.locator(".cm-content").press("Shift+Enter")
    expect(cell).to_contain_text("Compiling this method", timeout=PATIENCE)
    expect(cell.locator(".cl-caption")).to_contain_text("Step 0 of", timeout=PATIENCE)
    expect(cell).not_to_contain_text("Compiling")

    # A reader goes on with Shift+Enter, wherever the pointer happens to rest.
    cell.locator(".cl-picture").hover()
    for _ in range(2):
        page.keyboard.press("Shift+Enter")
    expect(page.locator(".cl-pair")).to_have_count(1)
