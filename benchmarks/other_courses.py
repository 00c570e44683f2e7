"""Grade somebody else's nbgrader course with both graders, and compare each cell's automatic mark.

    python -m benchmarks.other_courses COURSE                 # every assignment
    python -m benchmarks.other_courses COURSE ps1 --copies 60  # one, timed on 60 copies

The course is copied, less its students' work, and released anew by nbgrader. Each assignment gets a solved, a
wrong and a blank copy. In a wrong copy, every other answer has a changed number or operator. Of 60 copies,
two thirds are solved and the others are wrong, each in other answers.
"""

import argparse
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from autograder.course import Course

TARGET_RATIO = 5
STUDENTS_WORK = ("release", "submitted", "autograded", "feedback", "gradebook.db", ".git")
AUTOMATIC_MARKS = """
    SELECT submission.student_id, notebook.name, cell.name, grade.auto_score
    FROM grade
    JOIN base_cell cell ON cell.id = grade.cell_id
    JOIN notebook ON notebook.id = cell.notebook_id
    JOIN submitted_notebook copy ON copy.id = grade.notebook_id
    JOIN submitted_assignment submission ON submission.id = copy.assignment_id
    JOIN assignment ON assignment.id = submission.assignment_id
    WHERE assignment.name = ?
"""
# The first number or operator of a line that is no comment.
CHANGEABLE = re.compile(r"^([^#\n]*?(?:=|return)[^#\n]*?)((?<![\w.])\d+|[+*/-])", re.MULTILINE)

# A student, a notebook and a cell's `grade_id`. A mark of None waits for the teacher.
Marks = dict[tuple[str, str, str], float | None]


def command(course: Path, program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    """Run `nbgrader` or `autograder` in a course, as its teacher would in an activated environment."""
    scripts = Path(sys.executable).parent
    path = f"{scripts}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        [str(scripts / program), *arguments],
        cwd=course,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
    )


def automatic_marks(course: Path, stage: str) -> Marks:
    """The marks in nbgrader's own tables, which both graders fill."""
    with closing(sqlite3.connect(course / "gradebook.db")) as gradebook:
        return {row[:3]: row[3] for row in gradebook.execute(AUTOMATIC_MARKS, [stage])}


def hand_in(course: Path, stage: str, student: str, wrong_every: int | None) -> None:
    """Submit the release with the master's answers: none if `wrong_every` is None, all right if 0."""
    settings = Course(course).settings
    folder = settings.directory("submitted") / student / stage
    shutil.copytree(settings.folder("release", stage), folder)
    for part in Course(course).assignment(stage).parts if wrong_every is not None else ():
        answers = {slot.name: slot.master for slot in part.slots if slot.is_answer}
        path = folder / f"{part.notebook}.ipynb"
        notebook = json.loads(path.read_bytes())
        cells = [each for each in notebook["cells"] if _grade_id(each) in answers]
        for rank, cell in enumerate(cells):
            source = answers[_grade_id(cell)].source
            is_wrong = wrong_every and rank % wrong_every == 0 and cell["cell_type"] == "code"
            cell["source"] = CHANGEABLE.sub(_changed, source) if is_wrong else source
        path.write_text(json.dumps(notebook), "utf-8")


def _grade_id(cell: Mapping[str, Mapping[str, Mapping[str, str]]]) -> str:
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def _changed(found: re.Match[str]) -> str:
    return found[1] + (
        str(int(found[2]) + 1) if found[2].isdigit() else {"+": "-", "-": "+"}.get(found[2], found[2])
    )


def compare(original: Path, stage: str, copies: Mapping[str, int | None], scratch: Path) -> bool | None:
    """Grade these copies both ways, and print what differs. Gives None if nbgrader cannot grade the stage."""
    theirs, ours = scratch / stage / "nbgrader", scratch / stage / "autograder"
    shutil.copytree(
        original, theirs, ignore=lambda folder, _: STUDENTS_WORK if Path(folder) == original else ()
    )
    if (released := command(theirs, "nbgrader", "generate_assignment", stage)).returncode:
        print(f"{stage}: nbgrader cannot release it: {_last_error(released.stderr)}")
        return None
    for student, wrong_every in copies.items():
        hand_in(theirs, stage, student, wrong_every)
    shutil.copytree(theirs, ours)
    start = time.perf_counter()
    if (autograded := command(theirs, "nbgrader", "autograde", stage)).returncode:
        print(f"{stage}: nbgrader cannot grade it: {_last_error(autograded.stderr)}")
        return None
    middle = time.perf_counter()
    graded = command(ours, "autograder", "grade", stage, "--lang", "en")
    their_seconds, our_seconds = middle - start, time.perf_counter() - middle
    if graded.returncode:
        print(f"{stage}: refused: {graded.stderr.strip()}")
        return False
    wanted, given = automatic_marks(theirs, stage), automatic_marks(ours, stage)
    different = [key for key in wanted if given.get(key, "no mark") != wanted[key]]
    ratio = their_seconds / our_seconds
    print(f"{stage}: {len(different)} of {len(wanted)} marks differ. {our_seconds:.1f} s, ratio {ratio:.1f}")
    results = json.loads((ours / "results" / stage / "results.json").read_bytes())
    concerns = {student["id"]: student["look"] for student in results["students"]}
    for key in different:
        print(f"  {'/'.join(key)}: {given.get(key, 'no mark')}, for nbgrader's {wanted[key]}")
    for student in sorted({student for student, _, _ in different}):
        print(f"  {student} is listed for: {concerns.get(student) or 'nothing'}")
    return not different and (len(copies) < 60 or ratio >= TARGET_RATIO)


def _last_error(log: str) -> str:
    errors = re.findall(r"^\s*[\w.]+Error\b.*", log, re.MULTILINE) or log.strip().split("\n")
    return errors[-1].strip()[:160]


def copies_of(count: int | None) -> dict[str, int | None]:
    """The `wrong_every` of each student's copy."""
    if count is None:
        return {"solved": 0, "wrong": 2, "blank": None}
    return {f"student{rank}": 0 if rank % 3 else 2 + rank // 3 % 4 for rank in range(count)}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("course", type=Path, metavar="COURSE")
    parser.add_argument("stages", nargs="*", metavar="STAGE")
    parser.add_argument("--copies", type=int)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the graded courses")
    options = parser.parse_args(arguments)
    course = options.course.absolute()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).absolute()
        stages = options.stages or list(Course(course).assignments)
        verdicts = [compare(course, stage, copies_of(options.copies), folder) for stage in stages]
    print(f"{verdicts.count(True)} of the {len(verdicts) - verdicts.count(None)} that nbgrader grades agree.")
    return int(False in verdicts)


if __name__ == "__main__":
    sys.exit(main())
