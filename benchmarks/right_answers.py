"""Grade the 2,442 answers that the Singapore set calls right, and say why each that loses a point does.

    python -m benchmarks.right_answers DATA      # see singapore.py for DATA

The answers go through `autograder grade`, which mends only those that fail. These then run again in the
sandbox, on the visible and the hidden cases. The set's own tests are few, so some of its right answers are
wrong: each failure is printed with a call that shows it, for a reader to judge.
"""

import argparse
import contextlib
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from autograder import values
from autograder.authoring.hidden import CACHE_FOLDER, hidden_casebook, read_seed
from autograder.casebook import read_casebook
from autograder.course import Course
from autograder.messages import in_every_language
from autograder.model import FunctionCase, Limits, Outcome
from autograder.run.kernel import Kernel, calls_of
from autograder.run.plan import RunCell, Runner
from autograder.run.sandbox import confining
from benchmarks import singapore
from benchmarks.weak_work import DATA, Sample, grade, lay_course, real_samples

# The grader is at fault if an answer loses points for none of the causes that it may.
UNEXPLAINED = "unexplained"


def runs_of(sample: Sample, course: Course, sandbox: Runner) -> Iterator[tuple[FunctionCase, Outcome]]:
    """What the student's function does on each visible case, then on each hidden one."""
    visible = read_casebook(course.root / "casos" / f"{sample.question}.json")
    hidden = hidden_casebook(course, visible, read_seed(course.root), course.root / CACHE_FOLDER)
    assert hidden
    given = next(slot for slot in course.assignment(sample.stage).slots if slot.name == "given")
    cells = [RunCell(code) for code in (given.master.source, *sample.cells.values())]
    for casebook in (visible, hidden):
        results = Kernel(sandbox, {}, ()).run([*cells, calls_of(sample.question, casebook, Limits())])
        for case, outcome in zip(casebook.cases, results[-1].outcomes, strict=True):
            assert isinstance(case, FunctionCase)
            yield case, outcome


def cause_of(sample: Sample, course: Course, sandbox: Runner) -> tuple[str, str]:
    """Why an answer lost points, and what shows it. Results are compared by `==`, and not by the judge."""
    changed = ""
    for case, outcome in runs_of(sample, course, sandbox):
        call = f"{sample.question}({', '.join(map(values.show, case.arguments))})"
        expected = values.show(case.answers[0])
        if outcome.status in ("crashed", "timeout", "limit"):
            ending = outcome.crash.kind if outcome.crash else outcome.status
            return "no result", f"{call} ends in {ending}, and should give {expected}"
        if outcome.status == "finished" and outcome.value != case.answers[0]:
            return "a wrong result", f"{call} gives {values.show(outcome.value)}, not {expected}"
        if outcome.changed and not changed:
            changed = f"{call} changes {outcome.changed[0]}"
    release = (course.root / "release" / sample.stage / f"{sample.stage}.ipynb").read_text("utf-8")
    if changed and any(rule in release for rule in in_every_language("scale.keep-arguments")):
        return "a printed rule", changed
    return UNEXPLAINED, changed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA", help="the unpacked `data` folder of the set")
    parser.add_argument("--questions", type=int, nargs="+", default=list(singapore.DRAWS))
    options = parser.parse_args()
    samples = real_samples(options.data, options.questions, DATA / "singapore_labels.jsonl", most=None)
    samples = [sample for sample in samples if sample.kind == "right"]
    # A file with three functions counts once.
    causes = {(sample.stage, sample.name): "full marks" for sample in samples}
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(confining(()).open()) as sandbox:
        lay_course(root := Path(scratch, "course"), options.data, options.questions)
        course = Course(root)
        for sample in [each.sample for each in grade(root, samples) if each.waits or each.share < 1]:
            cause, evidence = cause_of(sample, course, sandbox)
            print(f"{sample.name}: {cause}: {evidence}")
            if causes[sample.stage, sample.name] != UNEXPLAINED:
                causes[sample.stage, sample.name] = cause
    counts = Counter((stage, cause) for (stage, _), cause in causes.items())
    for (stage, cause), count in sorted(counts.items()):
        print(f"{stage}, {cause}: {count}")
    print(f"{len(causes)} answers: {dict(Counter(causes.values()))}")
    return 1 if UNEXPLAINED in causes.values() else 0


if __name__ == "__main__":
    sys.exit(main())
