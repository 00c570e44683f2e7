"""Grade the 2,442 answers that the Singapore set calls right, and say why each that loses a point does.

    python -m benchmarks.right_answers DATA              # see singapore.py for DATA
    python -m benchmarks.right_answers DATA --keep DIR   # also keep the graded course, to read its copies

The answers go through `autograder grade`, which mends only those that fail. The set's own tests are few, so
some of its right answers are wrong. Each failure is printed with a call that shows it, for a reader to judge.
"""

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from autograder import values
from autograder.course import Course
from autograder.gradebook.book import Gradebook
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.final import FinalMark
from autograder.gradebook.stage import StageRecord
from autograder.messages import in_every_language
from autograder.model import CaseResult, FunctionCase
from benchmarks import singapore, weak_work

# The causes for which an answer may lose points.
WRONG_RESULT, NO_RESULT, PRINTED_RULE = "a wrong result", "an error or no end", "a printed rule"
# Any other is for a reader to explain.
UNEXPLAINED = "unexplained"


def marks_of(data: Path, course: Path, question: int) -> Iterator[tuple[str, list[FinalMark]]]:
    """Grade the right answers to a question. Yield each file's name, with the marks of its functions."""
    stage = singapore.stage_of(question)
    files = sorted((data / stage / "code" / "correct").glob("*.py"))
    for file in files:
        weak_work.write_copy(course, stage, file.stem, singapore.cells_of(file.read_text("utf-8"), question))
    weak_work.run_autograder(course, "grade", stage)
    gradebook = Gradebook(Course(course), Classroom(course))
    with gradebook.reading() as record:
        copies = {
            copy.student.id: copy for copy in StageRecord(record, Course(course).assignment(stage)).copies()
        }
        for file in files:
            yield file.name, list(copies[file.stem].marks.values())


def cause_of(mark: FinalMark, release: str) -> tuple[str, str]:
    """Why a function lost points, and what shows it. `release` is the text of the students' notebook."""
    failed = [case for case in mark.report.cases if case.verdict != "passed"] if mark.report else []
    for result in failed:
        assert isinstance(result.case, FunctionCase)
        if result.verdict in ("crashed", "timeout", "limit"):
            return NO_RESULT, _shown(result)
        is_right = any(values.same(answer, result.outcome.value) for answer in result.case.answers)
        if result.verdict == "wrong" and not is_right:
            return WRONG_RESULT, _shown(result)
    is_rule_printed = any(rule in release for rule in in_every_language("scale.keep-arguments"))
    if failed and is_rule_printed and all(result.outcome.changed for result in failed):
        return PRINTED_RULE, f"changes {failed[0].outcome.changed[0]}"
    return UNEXPLAINED, " ".join([*mark.graded.notes, *mark.graded.concerns]) if mark.graded else "not graded"


def _shown(result: CaseResult) -> str:
    assert isinstance(result.case, FunctionCase)
    crash, expected = result.outcome.crash, values.show(result.case.answers[0])
    got = values.show(result.outcome.value) if result.verdict == "wrong" else result.verdict
    return f"{values.show(list(result.case.arguments))} gives {crash.kind if crash else got}, not {expected}"


def count_causes(data: Path, course: Path, question: int) -> Counter[str]:
    """Print each answer to a question that loses a point. Count the answers by the cause of their loss."""
    stage = singapore.stage_of(question)
    release = (course / "release" / stage / f"{stage}.ipynb").read_text("utf-8")
    counts: Counter[str] = Counter()
    for name, marks in marks_of(data, course, question):
        losses = [
            (*cause_of(mark, release), mark.question.name) for mark in marks if mark.points != mark.maximum
        ]
        for cause, evidence, function in losses:
            print(f"  {name}, {function}: {cause}: {evidence}")
        causes = [cause for cause, _, _ in losses] or ["full marks"]
        counts[UNEXPLAINED if UNEXPLAINED in causes else causes[0]] += 1
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA", help="the unpacked `data` folder of the set")
    parser.add_argument("--questions", type=int, nargs="+", default=list(singapore.DRAWS))
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the course")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        course = (options.keep or Path(scratch, "course")).absolute()
        weak_work.lay_course(course, options.data, options.questions)
        for question in options.questions:
            counts = count_causes(options.data, course, question)
            print(f"question {question}: {dict(counts)}", flush=True)
            total += counts
    print(f"{total.total()} answers: {dict(total)}")
    return 1 if total[UNEXPLAINED] else 0


if __name__ == "__main__":
    sys.exit(main())
