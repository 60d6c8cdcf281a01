import json
import re

import pytest
from PIL import Image
from stepper_controls import BLOBS, lloyd, page_text

import clusterlib as cl
from clusterlib.widgets import saving


@pytest.fixture(scope="module")
def stepper():
    return cl.step_through(lloyd(), BLOBS)


def frames_in(html):
    return json.loads(re.search(r'application/json">(.*?)</script>', html)[1])["frames"]


def test_a_png_is_the_step_on_show_and_a_gif_has_every_step(stepper, tmp_path):
    assert stepper.save(tmp_path / "step.PNG").read_bytes() == stepper.png
    with Image.open(stepper.save(tmp_path / "all.gif")) as animation:
        assert animation.n_frames == len(stepper)
    with Image.open(stepper.save(tmp_path / "some.gif", steps=[0, -1])) as animation:
        assert animation.n_frames == 2


def test_a_player_holds_every_step_and_refers_to_nothing_outside(stepper, tmp_path):
    html = stepper.save(tmp_path / "player.html").read_text(encoding="utf-8")
    assert len({frame["lanes"][0]["words"] for frame in frames_in(html)}) == len(stepper)
    assert not re.search(r"https?:|src=\"|href=", html)


def test_a_file_is_replaced_only_on_request_and_only_by_a_whole_one(stepper, tmp_path):
    path = tmp_path / "mine.gif"
    path.write_bytes(b"precious")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        stepper.save(path)
    with pytest.raises(IndexError):
        stepper.save(path, steps=[0, 10_000], overwrite=True)
    assert path.read_bytes() == b"precious" and list(tmp_path.iterdir()) == [path]
    assert stepper.save(path, overwrite=True).read_bytes().startswith(b"GIF")


def test_bad_names_and_too_many_steps_are_refused(stepper, tmp_path):
    with pytest.raises(ValueError, match=".png, .gif or .html"):
        stepper.save(tmp_path / "film.mp4")
    with pytest.raises(FileNotFoundError, match="no folder"):
        stepper.save(tmp_path / "absent" / "step.png")
    with pytest.raises(ValueError, match="steps=range"):
        stepper.save(tmp_path / "long.gif", steps=[0] * (saving.MOST_STEPS + 1))
    assert not list(tmp_path.iterdir())


def test_a_users_words_stay_text(tmp_path):
    title = "</script><b>$x^$"
    pair = cl.side_by_side(lloyd(), lloyd(n_clusters=2), BLOBS, titles=(title, "plain"))
    html = pair.save(tmp_path / "pair.html").read_text(encoding="utf-8")
    for text in (page_text(pair), frames_in(html)[0]["lanes"][0]["words"]):
        assert title not in text and "&lt;/script&gt;&lt;b&gt;$x^$" in text


def test_a_static_site_gets_the_player_in_place_of_the_widget(stepper, monkeypatch):
    monkeypatch.setenv("CLUSTERLIB_STATIC_PLAYERS", "1")
    bundle = stepper._repr_mimebundle_()
    assert set(bundle) == {"text/plain", "text/html"}
    assert len(frames_in(bundle["text/html"])) == len(stepper)
