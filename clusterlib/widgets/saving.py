"""A stepper as a file: one picture, an animation, or a player that needs no Python."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Callable, Sequence
from html import escape
from io import BytesIO
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from PIL import Image

from clusterlib.scenes.still import still
from clusterlib.widgets import markup
from clusterlib.widgets.transport import play_interval

if TYPE_CHECKING:
    from clusterlib.widgets.lane import Lane

MOST_STEPS = 1000
_LANE = (
    '<div class="cl-lane"><img class="cl-picture" alt="The step that the caption describes">'
    '<div class="cl-words" aria-live="polite"></div><div class="cl-aside"></div></div>'
)


def write(path: Path, make: Callable[[], bytes], overwrite: bool) -> None:
    """Write what `make` returns. A failure leaves any earlier file whole."""
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists already. Choose another name, or overwrite=True.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent} to save into.")
    with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(make())
        if not overwrite:
            path.touch(exist_ok=False)  # the name may have been taken while the frames were drawn
        draft.replace(path)


def _encoded(picture: Image.Image, file_format: str, **options: Any) -> bytes:
    content = BytesIO()
    picture.save(content, file_format, **options)
    return content.getvalue()


def _few_colours(picture: Image.Image) -> Image.Image:
    return picture.quantize(method=Image.Quantize.FASTOCTREE)


def quick_png(picture: Image.Image) -> bytes:
    """Encode a frame for the screen, where time matters more than size."""
    return _encoded(picture, "png", compress_level=1)


def _captioned(lanes: Sequence[Lane], index: int) -> Image.Image:
    stills = [still(lane.scene, lane.step(index), lane.title) for lane in lanes]
    width, height = stills[0].size
    whole = Image.new("RGB", (width, height * len(stills)))
    for number, picture in enumerate(stills):
        whole.paste(picture, (0, height * number))
    return whole


def png(lanes: Sequence[Lane], index: int) -> bytes:
    """Return a step with its caption."""
    return _encoded(_captioned(lanes, index), "png")


def gif(lanes: Sequence[Lane], steps: Sequence[int]) -> bytes:
    """Return an animation of the steps with their captions, which rests on the last."""
    pictures = (_few_colours(_captioned(lanes, index)) for index in steps)
    durations = [play_interval(len(steps))] * (len(steps) - 1) + [2500]
    first = next(pictures)
    return _encoded(first, "gif", save_all=True, append_images=pictures, duration=durations, loop=0)


def player(lanes: Sequence[Lane], steps: Sequence[int], start: int = 0) -> str:
    """Return a piece of HTML that steps and rewinds by itself."""
    frames = [
        {
            "lanes": [_lane_frame(lane, lane.step(index)) for lane in lanes],
            "key": any(lane.scene.is_key(index) for lane in lanes),
            "question": _question(lanes[0], index)
            if len(lanes) == 1 and before == index - 1
            else None,
        }
        for before, index in zip([None, *steps], steps, strict=False)
    ]
    content = json.dumps({"frames": frames, "start": start, "interval": play_interval(len(steps))})
    return Template(markup.asset("player.html")).substitute(
        frames=content.replace("<", r"\u003c"),  # so that no text can close the script tag
        layout="cl-pair" if len(lanes) > 1 else "",
        lanes=_LANE * len(lanes),
        css=markup.asset("stepper.css"),
        keys=markup.asset("keys.js"),
        player=markup.asset("player.js"),
    )


def page(lanes: Sequence[Lane], steps: Sequence[int], title: str) -> bytes:
    """Return a whole HTML file that holds the player."""
    head = (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        f'<meta name="color-scheme" content="light dark">\n<title>{escape(title)}</title>\n'
    )
    focus = '<script>document.querySelector(".cl-player").focus()</script>\n'
    return f"{head}{player(lanes, steps)}{focus}</html>\n".encode()


def _lane_frame(lane: Lane, index: int) -> dict[str, str]:
    picture = _encoded(_few_colours(lane.scene.frame(index)), "png")
    return {
        "picture": f"data:image/png;base64,{b64encode(picture).decode()}",
        "words": markup.words(lane.scene, index, lane.title),
        "code": markup.pseudocode(lane.scene, index),
    }


def _question(lane: Lane, index: int) -> dict[str, Any] | None:
    question = lane.scene.question(index)
    if question is None:
        return None
    options = [(option, markup.verdict(question, option)) for option in question.options]
    return {"text": markup.asking(question), "options": options}
