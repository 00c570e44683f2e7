"""An answer whose result is arbitrary gets one mark and one hint in each sandbox, in a kernel and in VPL."""

import json

import pytest

from autograder import TestSuite
from autograder.run.kernel import Kernel
from autograder.run.plan import CallFunction, RunCell, RunCheck
from autograder.run.sandbox import SANDBOXES, confining
from tests.export.platforms import in_vpl
from tests.grading.copies import Copy, grade, new_course, program, read_results, recorded, write_folder
from tests.grading.kernel import started_kernel
from tests.grading.varying_votes import RIGHT_VOTES, VARYING_VOTES

VOTE, PIPELINE, PROGRAM = "03_vote", "05_pipeline", "EP07_06"
VOTES = {**{name: code for name, (_, code) in VARYING_VOTES.items()}, **RIGHT_VOTES}
RANDOM_TIES = "import random\n" + program(PIPELINE, PROGRAM).replace(
    "max(classes,", "max(random.sample(classes, len(classes)),"
)


@pytest.fixture(scope="module")
def vote_marks(tmp_path_factory):
    """The mark of `vote` in each copy, for each sandbox."""
    marks = {}
    for kind in SANDBOXES:
        course = new_course(tmp_path_factory.mktemp(kind))
        copies = {f"{name}.ipynb": Copy(VOTE).set("vote", code) for name, code in VOTES.items()}
        done = grade(course, VOTE, write_folder(course / "copies", copies), "--sandbox", kind, "--jobs=1")
        assert done.returncode == 0, done.stderr
        marks[kind] = {name: copy.marks["test_vote"] for name, copy in recorded(course, VOTE).items()}
    return marks


@pytest.mark.parametrize("name", VARYING_VOTES)
def test_a_varying_function_gets_one_mark_and_the_teacher_is_told(vote_marks, name):
    on_linux, in_wasm = (vote_marks[kind][name] for kind in SANDBOXES)
    assert (on_linux.points, on_linux.proposed) == (in_wasm.points, in_wasm.proposed)
    assert on_linux.points != on_linux.maximum
    assert on_linux.report.to_stored() == in_wasm.report.to_stored()
    for mark in (on_linux, in_wasm):
        assert f"concern.depends-on.{VARYING_VOTES[name][0]}" in [concern.id for concern in mark.concerns]


@pytest.mark.parametrize("name", RIGHT_VOTES)
def test_a_right_function_loses_nothing(vote_marks, name):
    for marks in vote_marks.values():
        assert (marks[name].points, list(marks[name].concerns)) == (marks[name].maximum, [])


def test_a_real_kernel_agrees_with_the_class(vote_marks, root, tmp_path):
    with started_kernel(root, tmp_path) as run:
        run("import json\nfrom autograder import TestSuite")
        for name, code in VOTES.items():
            run(code)
            # Python specialises code that has run often, which must not hide its sorts from the test.
            run("for _ in range(100):\n    vote(['a', 'b'], ['a', 'b'])")
            shown = json.loads(eval(run("json.dumps(TestSuite(vote).evaluate().to_json())")))
            assert shown == vote_marks["linux"][name].report.to_json(), name


def test_identical_programs_that_draw_get_one_mark_everywhere(export, root, tmp_path):
    (tmp_path / f"{PROGRAM}.py").write_text(RANDOM_TIES, "utf-8")
    report = TestSuite(tmp_path / f"{PROGRAM}.py", cases=root / "casos").evaluate()
    assert [finding.id for finding in report.diagnosis] == ["depends-on:chance"]
    assert 0.5 < report.share < 1

    course = new_course(tmp_path / "course")
    write_folder(course / "copies", {f"{name}/{PROGRAM}.py": RANDOM_TIES for name in ("Ada", "Bob")})
    scores = []
    for kind in SANDBOXES:
        grade(course, PIPELINE, "copies", "--sandbox", kind, "--class", kind, "--out", kind, "--jobs=1")
        scores += [each["score"] for each in read_results(course / kind).values()]
    assert scores == [scores[0]] * 4 and 7 < scores[0] < 14

    output = in_vpl(export("vpl", PROGRAM), tmp_path, {f"{PROGRAM}.py": RANDOM_TIES}, GRADEMAX=100)
    assert float(output.rpartition("Grade :=>> ")[2]) == pytest.approx(100 * report.share, abs=0.01)
    assert "dépend du hasard" in output


def test_the_teachers_own_checks_see_the_same_draws_and_ties_in_each_sandbox():
    cell = RunCell("import random, numpy as np\ndef draw(): return np.random.rand()")
    # NumPy loads its generators at their first use, which here is in a case.
    call = CallFunction("draw", [[]], {}, {})
    draws = RunCheck("random.random() + random.Random().random() + draw() + np.random.default_rng().random()")
    ties = RunCheck("int(np.argsort(np.arange(300) % 2)[:150] @ np.arange(150))")
    seen = []
    for kind in SANDBOXES:
        with confining(("autograder",), kind=kind).open() as runner:
            for preload in ([], ["numpy.random"]):
                results = Kernel(runner, {}, preload).run([cell, call, draws, ties])
                seen.append([result.outcomes[0].value for result in results[1:]])
    assert seen == [[*seen[0][:2], sum(2 * n * n for n in range(150))]] * 4 and min(seen[0]) > 0
