"""Grade wrong answers with `autograder grade`, and compare the marks and the faulty lines with a reader's.

    python -m benchmarks.weak_work                      # model-written answers to the course's questions
    python -m benchmarks.weak_work --real DATA          # real students' answers: see singapore.py
    python -m benchmarks.weak_work --seeds 3            # also count the marks that change with the seed

The answers of `data/weak_class.jsonl` were written by a model that never saw the grader. It gave each a fair
mark and its faulty lines. `data/singapore_labels.jsonl` holds the same, model-labelled, for a random sample
of the real answers. Each answer to the course is put in an otherwise solved copy.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from autograder.course import Course
from benchmarks import singapore

ROOT = Path(__file__).parents[1]
DATA = Path(__file__).with_name("data")
PROGRAM = "EP07_06"
# For each group: the most that may wait, the largest mean gap, and the least that must have a line named.
TARGETS = {"real": (0.25, 0.15, 0.6), PROGRAM: (0.15, 1.5 / 14, 0.8), "functions": (0.25, 0.15, 0.7)}
LEAST_TRUE_LINES = 0.85


@dataclass(frozen=True)
class Sample:
    """An answer to a `question`, with what its reader says of it, if anyone read it.

    `kind` is "right", "junk", "real", or for the course's wrong answers "one", "several" or "broken".
    The answer's copy holds `cells`, by their id.
    """

    name: str
    stage: str
    question: str
    kind: str
    cells: Mapping[str, str]
    fair: float | None = None
    faulty_lines: Sequence[int] = ()


@dataclass(frozen=True)
class Graded:
    """What the grader made of a sample. If it `waits`, its `share` of the points is the proposal."""

    sample: Sample
    share: float
    waits: bool
    lines: Sequence[int] = field(default=(), compare=False)


def rows_of(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def course_samples(path: Path) -> list[Sample]:
    """The answers of a file to our own questions, each among the master's answers to the others."""
    course, samples = Course(ROOT), []
    for stage in sorted(folder.name for folder in (ROOT / "source").iterdir()):
        slots = course.assignment(stage).answers
        solved = {name: slot.solution for name, slot in slots.items() if "check_form(" not in slot.solution}
        for row in rows_of(path):
            if row["question"] in slots:
                above = [f"%%writefile {PROGRAM}.py"] if row["question"] == PROGRAM else []
                cells = {**solved, row["question"]: "\n".join([*above, row["code"]])}
                labels = row["fair"], [line + len(above) for line in row["faulty_lines"]]
                samples.append(Sample(str(row["id"]), stage, row["question"], row["kind"], cells, *labels))
    return samples


def real_samples(data: Path, questions: Sequence[int], labels: Path, most: int | None) -> list[Sample]:
    """The real answers to these questions: every labelled one, and the first `most` of each other kind."""
    labelled = {(row["file"], row["question"]): row for row in rows_of(labels)}
    labelled_files, samples = {file for file, _ in labelled}, []
    for question in questions:
        stage = singapore.stage_of(question)
        for folder, kind in (("wrong", "real"), ("correct", "right")):
            for rank, path in enumerate(sorted((data / stage / "code" / folder).glob("*.py"))):
                if most is not None and rank >= most and path.name not in labelled_files:
                    continue
                cells = singapore.cells_of(path.read_text("utf-8"), question)
                for name in singapore.DRAWS[question]:
                    row = labelled.get((path.name, name), {})
                    fields = row.get("fair"), row.get("faulty_lines", ())
                    samples.append(Sample(path.stem, stage, name, kind, cells, *fields))
    return samples


def grade(course: Path, samples: Sequence[Sample]) -> list[Graded]:
    """Grade the samples' copies in a built course, which has no gradebook yet and so draws a new seed."""
    by_stage: dict[str, list[Sample]] = defaultdict(list)
    for sample in samples:
        by_stage[sample.stage].append(sample)
    graded = []
    for stage, of_stage in by_stage.items():
        copies = {sample.name: sample.cells for sample in of_stage}
        students = {name: f"copy{number}" for number, name in enumerate(copies)}
        for name, cells in copies.items():
            _write_copy(course, stage, students[name], cells)
        _autograder(course, "grade", stage, "--out", str(course / "marks" / stage))
        results = json.loads((course / "marks" / stage / "results.json").read_bytes())
        by_id = {student["id"]: student for student in results["students"]}
        assignment = Course(course).assignment(stage)
        maxima = {question.name: question.maximum for question in assignment.questions}
        for sample in of_stage:
            student, question = by_id[students[sample.name]], sample.question
            waits = student["questions"][question] is None
            points = student["proposed"][question] if waits else student["questions"][question]
            lines = [fault["line"] for fault in student["faults"] if fault["question"] == question]
            graded.append(Graded(sample, points / maxima[question], waits, lines))
    return graded


def _write_copy(course: Path, stage: str, student: str, cells: Mapping[str, str]) -> None:
    notebook = json.loads((course / "release" / stage / f"{stage}.ipynb").read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = cells.get(cell["metadata"].get("nbgrader", {}).get("grade_id"), cell["source"])
    path = course / "submitted" / student / stage / f"{stage}.ipynb"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(notebook), "utf-8")


def _autograder(course: Path, *arguments: str) -> None:
    done = subprocess.run([sys.executable, "-m", "autograder", *arguments], cwd=course, capture_output=True)
    if done.returncode > 1:
        sys.exit(done.stderr.decode())


def group_of(sample: Sample) -> str:
    if sample.stage.startswith("question_"):
        return "real"
    return PROGRAM if sample.question == PROGRAM else "functions"


def print_figures(group: str, graded: Sequence[Graded]) -> bool:
    """Print the figures of one group of answers. Return whether they meet its targets."""
    # A real file may be wrong in one function only. Its other functions are no wrong answers.
    wrong = [each for each in graded if each.sample.kind not in ("right", "junk")]
    wrong = [each for each in wrong if each.share < 1 or each.sample.fair is not None]
    read = [each for each in wrong if each.sample.fair is not None]
    gaps = [each.share - (each.sample.fair or 0) for each in read]
    to_name = [each for each in wrong if each.sample.kind != "one"]
    true_lines = [line in each.sample.faulty_lines for each in read for line in each.lines]
    waiting, gap = fmean(each.waits for each in wrong), fmean(map(abs, gaps))
    named, true = fmean(bool(each.lines) for each in to_name), fmean(true_lines or [0])
    most_waiting, largest_gap, least_named = TARGETS[group]
    print(f"{group}: {len(wrong)} wrong answers, {len(read)} of them read")
    print(f"  wait: {waiting:.0%} (target {most_waiting:.0%})")
    print(f"  gap, proposals standing: {gap:.3f} (target {largest_gap:.3f}); signed, {fmean(gaps):+.3f}")
    print(f"  a line is named: {named:.0%} of {len(to_name)} (target {least_named:.0%})")
    print(f"  named lines that are faulty: {true:.0%} of {len(true_lines)} (target {LEAST_TRUE_LINES:.0%})")
    right = [each for each in graded if each.sample.kind == "right"]
    losing = _named("right answers that lose a point", [each for each in right if each.share < 1], right)
    junk = [each for each in graded if each.sample.kind == "junk"]
    paid = _named("junk that earns points", [each for each in junk if each.share and not each.waits], junk)
    _named("junk that waits", [each for each in junk if each.waits], junk)
    is_fair = waiting <= most_waiting and gap <= largest_gap and not (losing or paid)
    return is_fair and named >= least_named and true >= LEAST_TRUE_LINES


def _named(title: str, some: Sequence[Graded], among: Sequence[Graded]) -> int:
    """Print how many of some answers have a property, and the first of their names. Return that number."""
    if among:
        print(f"  {title}: {len(some)} of {len(among)}", *(each.sample.name for each in some[:12]))
    return len(some)


def lay_course(course: Path, data: Path | None, questions: Iterable[int]) -> None:
    if data:
        singapore.write_course(data, course, list(questions))
    else:
        for name in ("source", "release", "notebooks", "casos", "exercises"):
            shutil.copytree(ROOT / name, course / name)
    shutil.copy(ROOT / "nbgrader_config.py", course)
    if data:
        _autograder(course, "build")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--real", type=Path, metavar="DATA", help="the unpacked `data` folder of the real set"
    )
    parser.add_argument("--questions", type=int, nargs="+", default=[4, 5], help="of the real set")
    parser.add_argument("--most", type=int, help="of the real answers that nobody read, take only this many")
    parser.add_argument("--labels", type=Path, help="another file in place of the one in data/")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--dump", type=Path, metavar="FILE", help="write what each answer got, as JSON lines")
    options = parser.parse_args()
    if options.real:
        labels = options.labels or DATA / "singapore_labels.jsonl"
        samples = real_samples(options.real, options.questions, labels, options.most)
    else:
        samples = course_samples(options.labels or DATA / "weak_class.jsonl")
    with tempfile.TemporaryDirectory() as scratch:
        lay_course(built := Path(scratch, "built"), options.real, options.questions)
        courses = [shutil.copytree(built, Path(scratch, f"seed{seed}")) for seed in range(options.seeds)]
        graded, *others = [grade(course, samples) for course in courses]
    if options.dump:
        rows = [{**vars(each), "sample": vars(replace(each.sample, cells={}))} for each in graded]
        options.dump.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    met = []
    for group in dict.fromkeys(group_of(sample) for sample in samples):
        met.append(print_figures(group, [each for each in graded if group_of(each.sample) == group]))
    if others:
        varying = [
            first for first, *rest in zip(graded, *others, strict=True) if any(each != first for each in rest)
        ]
        met.append(not _named("marks that change with the seed", varying, graded))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
