"""The pseudocode, titles and quiz questions of the medoid searches."""

from __future__ import annotations

from typing import Any

from clusterlib.core.words import amount
from clusterlib.methods.kmedoids import CLARA, PAM
from clusterlib.scenes.base import Question

_PAM = (
    ("repeat:", ""),
    ("    price all k(n − k) swaps, and pick the best", "propose"),
    ("    if it lowers the total cost: make it", "accept"),
    ("    else: stop", "stop"),
)
_CLARA = (
    ("repeat n_init times:", ""),
    ("    draw a sample of the rows", "sample"),
    ("    run PAM on the sample alone", "pam"),
    ("    add up the distances of ALL rows to those medoids", "score"),
    ("keep the medoids with the lowest cost", "best"),
)
_PROPOSALS = {
    "classic": "    draw a random medoid, and a random row to replace it",
    "fast": "    take the next row; find the medoid it best replaces",
}
_TITLES = {
    "start": "The start",
    "build": "Build: add the most useful row",
    "propose": "A swap is proposed",
    "accept": "Accepted: gains beat losses",
    "reject": "Rejected: no saving in total",
    "rejections": "More tries fail",
    "stop": "The search stops",
    "best": "The best result",
    "sample": "Draw a sample",
    "pam": "PAM on the sample",
    "score": "Score on all rows",
}


def pseudocode(model: Any) -> tuple[tuple[str, str], ...]:
    """Return the lines of the model's search, each with the kinds of step that it stands for."""
    if isinstance(model, CLARA):
        return _CLARA
    if isinstance(model, PAM):
        start = (
            "add the row that saves most, k times" if isinstance(model.init, str) else "take k rows"
        )
        return ((start, "build start"), *_PAM)
    return (
        ("start from k rows; failures = 0", "start"),
        ("while failures < max_neighbors:", ""),
        (_PROPOSALS[model.search], "propose"),
        ("    if the total cost falls: swap; failures = 0", "accept"),
        ("    else: failures += 1", "reject rejections"),
        ("stop; of n_init such searches, keep the cheapest", "stop best"),
    )


def title(step: Any) -> str:
    """Return what a frame shows, in a few words."""
    return _TITLES[step.kind]


def question(shown: Any, step: Any) -> Question | None:
    """Return what to ask about `step` while the one before it is `shown`."""
    if step.kind == "score":
        return _about_a_sample(step)
    if shown.kind == "propose" and step.limit:
        answer = "Yes" if step.kind == "accept" else "No"
        return Question("Will this swap be accepted?", ["Yes", "No"], answer, step.caption)
    if shown.kind == "propose" and step.n_gainers != step.n_losers:
        options = ["More gain", "More lose"]
        why = f"It brings {step.balance}. Only the totals count, not the numbers of rows."
        answer = options[step.n_gainers < step.n_losers]
        return Question("This swap pays. Do more rows gain, or lose?", options, answer, why)
    if step.kind == "propose" and not step.limit and 2 <= len(step.medoids) <= 5:
        options = [f"Row {number}" for number in step.numbers[step.medoids]]
        why = f"{step.caption} That saves {amount(-step.change, 4)}."
        return Question("Which medoid does the best swap remove?", options, options[step.slot], why)
    return None


def _about_a_sample(step: Any) -> Question:
    if step.run:
        text = "On all rows, will these medoids beat the best so far?"
        return Question(text, ["Yes", "No"], "Yes" if step.is_new_best else "No", step.caption)
    is_flattered = step.mean > step.sample_mean
    why = "PAM chose these medoids to suit the sample, so it " + (
        "flatters them." if is_flattered else "usually flatters them, but not this time."
    )
    return Question(
        "Will the mean distance be higher over all rows than within the sample?",
        ["Yes", "No"],
        "Yes" if is_flattered else "No",
        f"It is {amount(step.mean, 4)} against {amount(step.sample_mean, 4)}. {why}",
    )
