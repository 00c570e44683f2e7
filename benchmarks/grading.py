"""Time `autograder grade` against `nbgrader autograde` with its own executor, and compare their marks.

    python -m benchmarks.grading                    # 60 copies of 05_pipeline, then of 03_vote
    python -m benchmarks.grading --sandbox wasm     # the same, in WebAssembly
    python -m benchmarks.grading --scale            # 60 and 600 copies, `autograder grade` alone
    python -m benchmarks.grading --looping          # what a copy that loops in every question adds to a run

The copies are honest and all different: for each question, a right solution in one of its styles, a
catalogued mistake, or the blank. Both sides start from the same released course and an empty gradebook, so
drawing the hidden cases is timed too. Only our side writes feedback and a report.

nbgrader's executor asks no teacher, so its mark is compared with what our tests prove. Nor does it retry a
function with a right earlier answer: for that mark, it grades the copy again, untimed, with those solved.
"""

import argparse
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random

from autograder.authoring.cases.harness import Harness
from autograder.authoring.exercises import Exercises
from autograder.course import Course
from autograder.course.slots import Role
from autograder.diagnosis import EARLIER
from autograder.gradebook.book import Gradebook
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.stage import StageRecord
from autograder.score.points import points

ROOT = Path(__file__).parents[1]
SCRIPTS = Path(sys.executable).parent
TARGET_RATIOS = {"linux": 18, "wasm": 3}
TARGET_LOOPING_SECONDS = 15
TARGET_MEMORY_MB = 1024
RIGHT, WRONG, BLANK = 0.55, 0.35, 0.10
MARKS = """
    SELECT a.student_id, c.name, g.auto_score FROM grade g JOIN base_cell c ON g.cell_id = c.id
    JOIN submitted_notebook n ON g.notebook_id = n.id JOIN submitted_assignment a ON n.assignment_id = a.id
"""

# A student and a graded cell.
Key = tuple[str, str]


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    memory_mb: float
    marks: dict[Key, float | None]

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s, {self.cpu_seconds:6.1f} s of CPU, {self.memory_mb:4.0f} MB at most"


def lay_course(folder: Path, stage: str, count: int, stock: bool = False) -> Path:
    """A released course with its copies. If `stock`, nbgrader keeps its own way of grading."""
    for name in ("source", "release", "notebooks", "casos", "exercises"):
        shutil.copytree(ROOT / name, folder / name)
    settings = (ROOT / "nbgrader_config.py").read_text("utf-8").splitlines(keepends=True)
    kept = [line for line in settings if not (stock and "configure_grading" in line)]
    (folder / "nbgrader_config.py").write_text("".join(kept), "utf-8")
    command = [str(SCRIPTS / "nbgrader"), "generate_assignment", stage]
    subprocess.run(command, cwd=folder, env=environment(), check=True, capture_output=True)
    write_copies(folder, stage, count)
    return folder


def write_copies(course: Path, stage: str, count: int) -> None:
    source = Exercises(Course(ROOT))
    harnesses = {name: Harness(source, name) for name in source.select([stage])}
    released = (course / "release" / stage / f"{stage}.ipynb").read_bytes()
    for number in range(1, count + 1):
        rng, notebook = Random(number), json.loads(released)
        for cell in notebook["cells"]:
            marks = cell["metadata"].get("nbgrader", {})
            if harness := harnesses.get(marks.get("grade_id")):
                choices = [[harness.solution, *harness.right.values()], list(harness.wrong.values()), []]
                if candidates := rng.choices(choices, [RIGHT, WRONG, BLANK])[0]:
                    magic = f"%%writefile {harness.name}.py\n" if harness.is_program else ""
                    cell["source"] = f"{magic}{rng.choice(candidates).code}\n# Copie {number}"
            elif marks.get("solution") and cell["cell_type"] == "code":
                cell["source"] = "".join(cell["source"]).replace("...", str(number))
            elif marks.get("solution"):
                cell["source"] = f"Réponse de la copie {number}."
        path = course / "submitted" / f"eleve-{number:03}" / stage / f"{stage}.ipynb"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(notebook, indent=1), "utf-8")


def environment() -> dict[str, str]:
    return {**os.environ, "PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}


def timed(course: Path, command: str, *arguments: str) -> Run:
    with tempfile.TemporaryFile() as log:
        before, start, peak = os.times(), time.perf_counter(), 0.0
        with subprocess.Popen(
            [SCRIPTS / command, *arguments], cwd=course, env=environment(), stdout=log, stderr=log
        ) as process:
            while process.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.5)
                    break
                peak = max(peak, memory_mb(process.pid))
        seconds, after = time.perf_counter() - start, os.times()
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read().decode()[-3000:]}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    with closing(sqlite3.connect(course / "gradebook.db")) as book:
        marks = {(student, cell): score for student, cell, score in book.execute(MARKS)}
    return Run(seconds, cpu, peak, marks)


def memory_mb(pid: int) -> float:
    """The resident memory of a process and its descendants. Shared pages count once for each."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20 + sum(map(memory_mb, map(int, children.split())))


def ours(folder: Path, stage: str, count: int, sandbox: str) -> Run:
    run = timed(lay_course(folder, stage, count), "autograder", "grade", stage, "--sandbox", sandbox)
    print(f"{stage}, {count:3} copies, autograder grade:   {run}", flush=True)
    return run


def exceptions(course: Path, stage: str) -> tuple[dict[Key, float | None], list[Key]]:
    """What is proven of the answers that wait for the teacher, and the questions that we retried."""
    proven: dict[Key, float | None] = {}
    retried = []
    gradebook = Gradebook(Course(course), Classroom(course))
    with gradebook.reading() as record:
        copies = StageRecord(record, gradebook.course.assignment(stage)).copies()
    for final in copies:
        for mark in final.shown_marks:
            key = final.student.id, mark.question.id
            if mark.proposed is not None and mark.report is not None:
                proven[key] = points(mark.maximum, mark.report.score.share)
            if mark.report is not None and any(each.id.startswith(EARLIER) for each in mark.report.diagnosis):
                retried.append(key)
    return proven, retried


def with_earlier_solved(source: Path, folder: Path, stage: str, keys: list[Key]) -> dict[Key, float | None]:
    """nbgrader's mark for each of these questions, once the functions above it are the master's."""
    if not keys:
        return {}
    master = Course(ROOT).assignment(stage)
    answers = {test.id: test.answer.index for test in master.tests if test.answer}
    lay_course(folder, stage, 0, stock=True)
    for student, question in keys:
        solved = {slot.name: slot for slot in master.having(Role.CODE) if slot.index < answers[question]}
        notebook = json.loads((source / "submitted" / student / stage / f"{stage}.ipynb").read_bytes())
        for cell in notebook["cells"]:
            if slot := solved.get(cell["metadata"].get("nbgrader", {}).get("grade_id")):
                cell["source"] = slot.solution
        path = folder / "submitted" / f"{student}-{question}" / stage / f"{stage}.ipynb"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(notebook), "utf-8")
    marks = timed(folder, "nbgrader", "autograde", stage).marks
    return {(student, question): marks[f"{student}-{question}", question] for student, question in keys}


def compare(scratch: Path, stage: str, count: int, sandbox: str) -> bool:
    timed(lay_course(scratch / "warm", stage, 1, stock=True), "nbgrader", "autograde", stage)
    timed(scratch / "warm", "autograder", "grade", stage, "--sandbox", sandbox)
    fast = ours(scratch / "ours", stage, count, sandbox)
    stock = timed(lay_course(scratch / "stock", stage, count, stock=True), "nbgrader", "autograde", stage)
    print(f"{stage}, {count:3} copies, nbgrader autograde: {stock}")
    proven, retried = exceptions(scratch / "ours", stage)
    here = fast.marks | proven
    there = stock.marks | with_earlier_solved(scratch / "stock", scratch / "solved", stage, retried)
    different = [key for key in here | there if here.get(key) != there.get(key)]
    for key in different:
        print(f"  {key}: {here.get(key)} here, {there.get(key)} in nbgrader")
    ratio = stock.seconds / fast.seconds
    print(f"{ratio:.1f} times as fast (target {TARGET_RATIOS[sandbox]})")
    print(f"{len(different)} of {len(stock.marks)} marks differ")
    print(f"{len(proven)} wait for the teacher, and {len(retried)} come from a retry")
    return ratio >= TARGET_RATIOS[sandbox] and not different


def scale(scratch: Path, stage: str, count: int, sandbox: str) -> bool:
    small, large = (ours(scratch / str(size), stage, size, sandbox) for size in (count, 10 * count))
    print(f"10 times the copies take {large.seconds / small.seconds:.1f} times as long")
    return large.seconds <= 10 * small.seconds and large.memory_mb < TARGET_MEMORY_MB


def looping(scratch: Path, stage: str, count: int, sandbox: str) -> bool:
    plain = ours(scratch / "plain", stage, 1, sandbox)
    course = lay_course(scratch / "looping", stage, 1)
    notebook = json.loads((course / "release" / stage / f"{stage}.ipynb").read_bytes())
    answers = Course(ROOT).assignment(stage).answers
    for cell in notebook["cells"]:
        if slot := answers.get(cell["metadata"].get("nbgrader", {}).get("grade_id")):
            file = slot.master.written_file
            start = f"%%writefile {file}\n" if file else f"def {slot.name}(*arguments):\n    "
            cell["source"] = start + "while True: pass"
    path = course / "submitted" / "boucle" / stage / f"{stage}.ipynb"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(notebook), "utf-8")
    run = timed(course, "autograder", "grade", stage, "--sandbox", sandbox)
    added = run.cpu_seconds - plain.cpu_seconds
    print(f"A copy that loops everywhere adds {added:.1f} s of CPU (target {TARGET_LOOPING_SECONDS})")
    return added <= TARGET_LOOPING_SECONDS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("stages", nargs="*", default=["05_pipeline", "03_vote"])
    parser.add_argument("--copies", type=int, default=60)
    parser.add_argument("--sandbox", choices=TARGET_RATIOS, default="linux")
    parser.add_argument("--scale", dest="measure", action="store_const", const=scale, default=compare)
    parser.add_argument("--looping", dest="measure", action="store_const", const=looping)
    options = parser.parse_args()
    met = []
    for stage in options.stages:
        with tempfile.TemporaryDirectory() as scratch:
            met.append(options.measure(Path(scratch), stage, options.copies, options.sandbox))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
