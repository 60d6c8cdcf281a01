"""What a learner is told by each kind of exercise."""

import numpy as np
import pandas as pd
import pytest

import clusterlib as cl
from clusterlib.course.exercise import SOLUTIONS_SWITCH, exercises_of, topics
from clusterlib.course.kinds import (
    Counterexample,
    FixBug,
    Mistake,
    Prediction,
    WriteFunction,
    same_partition,
    same_value,
)

HELP = {"hints": ["First nudge.", "Second nudge."], "explanation": "Average down the rows."}
CASES = {"one row": (np.array([[1.0, 1.0]]),), "two rows": (np.array([[0.0, 2.0], [4.0, 8.0]]),)}


def centre(X):
    return X.mean(axis=0)


def total(X):
    return X.sum(axis=0)


@pytest.fixture
def write():
    return WriteFunction(worked=centre, cases=CASES, mistakes=[Mistake(total, "Divide.")], **HELP)


def test_a_wrong_function_is_shown_the_first_input_that_it_fails(write):
    verdict = write.check(lambda X: X[0])
    assert not verdict
    for part in ["two rows", "X = [[0., 2.],", "returns [0., 2.]", "should return [2., 5.]"]:
        assert part in verdict.detail
    assert "Hint" not in verdict.detail


def test_a_usual_mistake_is_known_by_its_behaviour(write):
    assert "Hint: Divide." in write.check(lambda rows: sum(rows)).detail


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda X: X[5], "raises IndexError"),
        (lambda X: None, "`return` missing"),
        (lambda X: X.mean(axis=0, keepdims=True), "shape is (1, 2), and should be (2,)"),
        (np.array([2.0, 5.0]), "without calling it"),
    ],
)
def test_slips_are_named(write, answer, message):
    verdict = write.check(answer)
    assert verdict.status == "not yet"
    assert message in verdict.detail


def test_an_untouched_stub_is_not_attempted(write):
    def stub(X):
        raise NotImplementedError

    for blank in [stub, lambda X: ..., None, ..., (..., [1]), (None, None)]:
        assert write.check(blank).status == "not attempted"


def test_an_answer_that_writes_to_its_input_spoils_no_later_check(write):
    write.check(lambda X: X.fill(0))
    assert CASES["one row"][0].tolist() == [[1, 1]]
    assert write.check(lambda X: list(sum(X) / len(X)))


def test_a_bug_that_is_still_there_is_not_attempted_and_shows_its_symptom():
    fix = FixBug(worked=centre, buggy=total, cases=CASES, **HELP)
    untouched = fix.check(lambda X: X.sum(axis=0))
    assert untouched.status == "not attempted"
    assert "two rows" in untouched.detail
    assert fix.check(lambda X: X.max(axis=0)).status == "not yet"
    assert fix.check(centre)


def test_any_counterexample_with_the_property_passes():
    def flaw(values):
        return None if np.mean(values) > 2 * np.median(values) else "The mean is too small."

    constant = Mistake([1, 1], "They are all equal.", spot=lambda values: len(set(values)) == 1)
    build = Counterexample(worked=lambda: [1, 1, 9], flaw=flaw, mistakes=[constant], **HELP)
    assert build.check([0, 2, 100])
    assert build.check([1, 2]).detail == "The mean is too small."
    assert "all equal" in build.check([7, 7, 7]).detail
    assert "raises TypeError" in build.check({"a": 1}).detail


def test_a_wrong_prediction_does_not_give_the_answer_away():
    predict = Prediction(worked=lambda: 1 / 3, tolerance=0.005, **HELP)
    assert predict.check(0.33)
    assert not predict.check([0.33, 0.33])
    assert predict.check(0).detail == "It is not 0."
    choose = Prediction(worked=lambda: "grows", choices=["grows", "shrinks"], **HELP)
    assert choose.check(" Grows")
    assert "'grows', 'shrinks'" in choose.check("bigger").detail


def test_a_learners_text_stays_text():
    verdict = Prediction(worked=lambda: "x", **HELP).check("<img src=x>")
    assert "<img" not in verdict._repr_html_()


def test_hints_come_one_at_a_time(write):
    assert "Second" not in write.hint()
    assert "Second" in write.hint()
    assert write.hint().count("nudge") == 2


def test_the_solution_is_the_tested_code_and_can_be_switched_off(write, monkeypatch):
    assert "return X.mean(axis=0)" in write.solution()
    monkeypatch.setenv(SOLUTIONS_SWITCH, "off")
    assert "mean" not in write.solution()


def test_results_are_compared_by_value():
    assert same_value(pd.Series([1, 2]), np.array([1.0, 2.0 + 1e-12]))
    assert same_value([np.int64(1), "A"], (1, "a"))
    assert not same_value(1.0, np.ones(3))
    assert not same_value("1.5", 1.5)
    assert same_partition([5, 5, 2], [0, 0, 1])
    assert not same_partition([0, 1, 2], [0, 0, 1])


def test_a_misspelt_name_gets_the_nearest():
    name = next(iter(exercises_of(topics()[0])))
    assert cl.exercise(name).name == name
    with pytest.raises(ValueError, match=f"nearest names are {name}"):
        cl.exercise(name + "x")
