"""Every exercise of every lesson: the solution passes, and the stub and the usual mistakes fail."""

import ast
import inspect
import re

import pytest

from clusterlib.course import notebooks
from clusterlib.course.exercise import exercises_of, topics
from clusterlib.course.kinds import FixBug, WriteFunction

EXERCISES = {name: each for topic in topics() for name, each in exercises_of(topic).items()}
LESSONS = {path.stem: notebooks.read(path) for path in notebooks.lessons()}
each_exercise = pytest.mark.parametrize("exercise", EXERCISES.values(), ids=list(EXERCISES))


@each_exercise
def test_the_solution_passes(exercise):
    verdict = exercise.check(exercise.right_answer())
    assert verdict.status == "passed", verdict


@each_exercise
def test_each_usual_mistake_fails_with_its_own_hint(exercise):
    assert exercise.mistakes
    for mistake in exercise.mistakes:
        verdict = exercise.check(mistake.answer)
        assert verdict.status == "not yet", (mistake.hint, verdict)
        assert mistake.hint in verdict.detail


@each_exercise
def test_nonsense_fails_without_raising(exercise):
    for nonsense in ["nonsense", -123.456, [], [[1, 2], [3]], lambda *args: "nonsense"]:
        assert exercise.check(nonsense).status == "not yet", nonsense


@each_exercise
def test_there_is_help(exercise):
    assert exercise.hints and not isinstance(exercise.hints, str)
    assert exercise.explanation
    assert f"def {exercise.worked.__name__}(" in exercise.solution()
    if isinstance(exercise, WriteFunction):
        assert len(exercise.inputs()) >= 2
    if isinstance(exercise, FixBug):
        assert exercise.check(exercise.buggy).status == "not attempted"


@each_exercise
def test_the_stub_in_the_lesson_is_not_attempted(exercise):
    """nbval shows that these stored outputs are what the untouched cells really give."""
    shown = [
        output.get("data", {}).get("text/plain", "")
        for lesson in LESSONS.values()
        for cell in notebooks.code_cells(lesson)
        for output in cell.outputs
    ]
    verdicts = [text.splitlines()[0] for text in shown if text.startswith(f"{exercise.name}: ")]
    assert verdicts == [f"{exercise.name}: not attempted."]


@each_exercise
def test_the_solution_uses_only_names_that_its_lesson_has(exercise):
    """Else a learner could not follow it, or paste it in."""
    (lesson,) = [each for each in LESSONS.values() if exercise.name in notebooks.exercises_in(each)]
    code = "\n".join(cell.source for cell in notebooks.code_cells(lesson))
    names = [n for n in ast.walk(ast.parse(inspect.getsource(exercise.worked))) if hasattr(n, "id")]
    local = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    local |= set(inspect.signature(exercise.worked).parameters)
    borrowed = ({name.id for name in names} - local) & set(exercise.worked.__globals__)
    assert borrowed <= set(re.findall(r"\w+", code))


@pytest.mark.parametrize("number", ["01", "02", "03", "04", "05", "06"])
def test_a_core_lesson_sets_four_exercises_of_mixed_kinds(number):
    (lesson,) = [notebook for name, notebook in LESSONS.items() if name.startswith(number)]
    kinds = [type(EXERCISES[name]) for name in notebooks.exercises_in(lesson)]
    assert len(kinds) >= 4
    assert len(set(kinds)) >= 3
