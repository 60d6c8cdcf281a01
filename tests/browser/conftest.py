"""A real JupyterLab, and headless Chromium to use it with."""

import os
import shutil

import pytest

sync_playwright = pytest.importorskip("playwright.sync_api").sync_playwright


# Not for the whole session: playwright keeps an event loop running, which would upset nbval.
@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    from jupyterlab_driver import Lab

    with Lab(browser, tmp_path_factory.mktemp("lab")) as running:
        yield running
