"""Record docs/stepper.gif from a stepper in JupyterLab. Needs playwright, and chromium on the PATH.

Run it as ``python docs/make_animation.py``.
"""

import shutil
import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import numpy as np
from PIL import Image
from playwright.sync_api import Locator, expect, sync_playwright

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent / "tests" / "browser"))

from jupyterlab_driver import Lab  # noqa: E402


def record(stepper: Locator) -> list[Image.Image]:
    """Press Next to the end and Back a little, with a screenshot of each step."""
    caption = stepper.locator(".cl-caption")
    last = int(caption.inner_text().split(".")[0].split()[-1])
    moves = [("First", 0), *(("Next", index) for index in range(1, last + 1))]
    moves += [("Back", last - 1), ("Back", last - 2)]
    pictures = []
    for label, index in moves:
        stepper.get_by_role("button", name=label).click()
        expect(caption).to_contain_text(f"Step {index} of")
        stepper.locator(".cl-picture").evaluate("picture => picture.decode()")
        pictures.append(Image.open(BytesIO(stepper.screenshot())).convert("RGB"))
    return pictures


def main() -> None:
    """Record the first stepper of the first lesson."""
    lesson = nbformat.read(DOCS.parent / "notebooks" / "00_start_here.ipynb", as_version=4)
    cell = next(cell.source for cell in lesson.cells if cell.cell_type == "code")
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with Lab(browser, folder) as lab:
            pictures = record(lab.open([cell]).locator(".cl-stepper"))
    # With one palette, each frame stores only what changed.
    film = Image.fromarray(np.vstack(pictures)).quantize(255, Image.Quantize.FASTOCTREE)
    width, height = pictures[0].size
    first, *rest = (
        film.crop((0, top, width, top + height)) for top in range(0, film.height, height)
    )
    first.save(DOCS / "stepper.gif", save_all=True, append_images=rest, duration=900, loop=0)


if __name__ == "__main__":
    main()
