"""Classes, objects, expected errors and the ban on loops, in WebAssembly's newer Python."""

from autograder.model import LOOPS
from autograder.run.plan import CallFunction, Plan, RunCell
from autograder.run.sandbox import confining
from tests.authoring.documented_kinds import build_course, graded
from tests.core.test_loops import LOOPING, STRAIGHT
from tests.grading.copies import ROOT


def test_the_documented_kinds_get_the_marks_that_linux_gives(tmp_path):
    marks = {}
    for sandbox in ("linux", "wasm"):
        (tmp_path / sandbox).mkdir()
        course = build_course(tmp_path / sandbox)
        marks[sandbox] = graded(course, tmp_path / f"{sandbox}-copies", "--sandbox", sandbox)
    assert marks["wasm"] == marks["linux"]
    assert [marks["wasm"][name]["score"] for name in ("Right", "Slips", "Nothing")] == [12, 8.4, 0]


def test_a_ban_on_loops_refuses_loops_alone():
    refused = []
    with confining(("autograder",), ROOT, kind="wasm").open() as sandbox:
        for body in STRAIGHT + LOOPING:
            actions = [RunCell(f"def f(x):\n    {body}"), CallFunction("f", [[0]], {}, {LOOPS: "no"})]
            if sandbox.run({}, Plan(actions))[-1].outcome.status == "refused":
                refused.append(body)
    assert refused == LOOPING
