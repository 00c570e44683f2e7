"""Time the mending of wrong answers in the sandbox, beside the time that it takes to test them.

    python -m benchmarks.mending
    python -m benchmarks.mending --sandbox wasm

The answers are those of `weak_work.py` whose mark needs a search. The time runs from the failed test to the
priced faults: the search, the check of its edits, and the tests with each fault left in. The targets hold for
Linux's sandbox.
"""

import argparse
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from autograder.course import Course
from autograder.marking.mending import FileWorkbench, FunctionWorkbench
from autograder.marking.runs import CopyRunner, RunRequest
from autograder.marking.scenarios import as_masters_variant
from autograder.mending.answer import Answer
from autograder.mending.mend import mend
from autograder.notebook import WRITEFILE
from autograder.run.plan import Runner
from autograder.run.sandbox import SANDBOXES, confining
from autograder.score import needs_mending
from benchmarks.weak_work import DATA, PROGRAM, ROOT, Sample, course_samples, group_of

TARGET_MEDIANS = {PROGRAM: 1.5, "functions": 0.3}
TARGET_WORST = 5.0


def seconds_of(sample: Sample, course: Course, sandbox: Runner) -> tuple[float, float] | None:
    """How long it takes to test an answer, then to mend it. None if its mark needs no search."""
    assignment = course.assignment(sample.stage)
    test = next(test for test in assignment.tests if test.answer and test.answer.name == sample.question)
    assert test.suite
    code = WRITEFILE.sub("", sample.cells[sample.question], count=1)
    scenario = as_masters_variant(assignment, test, code)
    runner = CopyRunner(sandbox, assignment, assignment.files, scenario)
    start = time.perf_counter()
    run = runner.run(scenario, {test: RunRequest(test.suite.casebook)})[test]
    tested = time.perf_counter()
    assert run.judged
    if not needs_mending(run.judged):
        return None
    workbench = FileWorkbench(test, run, runner) if run.file else FunctionWorkbench(test, scenario, runner)
    mend(Answer.among(code), run.judged, workbench)
    return tested - start, time.perf_counter() - tested


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sandbox", choices=SANDBOXES, default="linux")
    parser.add_argument("--labels", type=Path, default=DATA / "weak_class.jsonl", help="other answers")
    options = parser.parse_args()
    course = Course(ROOT)
    times: dict[str, list[tuple[float, float]]] = defaultdict(list)
    with confining(("autograder", "voisins"), *course.private, kind=options.sandbox).open() as sandbox:
        for sample in course_samples(options.labels):
            if sample.kind not in ("right", "junk") and (seconds := seconds_of(sample, course, sandbox)):
                times[group_of(sample)].append(seconds)
    met = []
    for group, pairs in times.items():
        testing, mending = zip(*pairs, strict=True)
        usual, ratio = median(mending), median(mending) / median(testing)
        print(f"{group}: {len(pairs)} answers")
        print(f"  median: {usual:.2f} s (target {TARGET_MEDIANS[group]}), {ratio:.0f} times their test")
        print(f"  worst: {max(mending):.1f} s (target {TARGET_WORST})")
        met.append(usual <= TARGET_MEDIANS[group] and max(mending) <= TARGET_WORST)
    return 0 if all(met) or options.sandbox != "linux" else 1


if __name__ == "__main__":
    sys.exit(main())
