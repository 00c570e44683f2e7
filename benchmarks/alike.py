"""Measure the search for alike copies on real students' work, of which none is in this project.

    python -m benchmarks.alike --ir-plag IR-Plag-Dataset [--tasks 4 5 6 7]
    python -m benchmarks.alike --singapore data
    python -m benchmarks.alike --c-pack C-Pack-IPAs/correct_submissions

IR-Plag is in the repository oscarkarnalim/sourcecodeplagiarismdataset (Karnalim and others, Informatics in
Education, 2019; Apache-2.0). Each of its seven tasks has an original in Java, copies that people disguised at
six levels, and 15 honest programs. `singapore.py` describes the second set. The third holds students' C
programs, in the repository pmorvalho/C-Pack-IPAs (MIT).

No code is run, and every answer is taken to be right. Two students are a listed pair if one group holds both.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from math import comb
from pathlib import Path
from random import Random

from autograder.course import Course
from autograder.course.alone import LoneCourse
from autograder.model import Casebook, Limits
from autograder.results.alike import Group, alike_groups
from benchmarks import singapore

LEVELS = ("L1", "L2", "L3", "L4", "L5", "L6")
LIGHTEST = LEVELS[:3]
ORIGINAL, HONEST = "original", "non-plagiarized"
CLASS_SIZE, CLASSES = 30, 20


def groups_of_programs(files: Mapping[str, Path]) -> list[Group]:
    """The groups that `grade --cases` lists, given each student's program."""
    exercise = LoneCourse(Path("no course"), "task", {"": [Casebook("task", [])]}, Limits()).assignment(
        "task"
    )
    answers = {}
    for student, path in files.items():
        answers[student] = {"task": f"%%writefile {path.name}\n{path.read_text('utf-8', 'replace')}"}
    return alike_groups(answers, {}, exercise)


def listed_pairs(groups: Sequence[Group]) -> set[tuple[str, str]]:
    return {pair for group in groups for pair in combinations(group.students, 2)}


def measure_task(folder: Path) -> Counter[str]:
    """Count what is found in one task of IR-Plag: as one class, with no copy, and with one copy at a time."""
    files = {}
    for path in sorted(folder.rglob("*.java")):
        parts = path.relative_to(folder).parts
        files[ORIGINAL if parts[0] == ORIGINAL else "/".join(parts[-3:-1])] = path
    honest = {student for student in files if student.startswith(HONEST)}
    independent = honest | {ORIGINAL}

    pairs = listed_pairs(groups_of_programs(files))
    counts: Counter[str] = Counter()
    counts["pairs with an honest program"] = comb(len(files), 2) - comb(len(files) - len(honest), 2)
    counts["false pairs"] = sum(not honest.isdisjoint(pair) for pair in pairs)
    counts["independent pairs"] = comb(len(independent), 2)
    counts["false independent pairs"] = sum(independent.issuperset(pair) for pair in pairs)
    without_copies = groups_of_programs({student: files[student] for student in independent})
    counts["false with no copy"] = len(listed_pairs(without_copies))
    for copy in files.keys() - independent:
        level = copy.partition("/")[0]
        counts[level] += 1
        counts[f"found {level}"] += (copy, ORIGINAL) in pairs
        small_class = {student: files[student] for student in (*independent, copy)}
        counts[f"found alone {level}"] += (copy, ORIGINAL) in listed_pairs(groups_of_programs(small_class))
    return counts


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({100 * part / whole:.1f} %)"


def print_counts(title: str, counts: Counter[str]) -> None:
    print(title)
    for levels in (LIGHTEST, LEVELS[3:]):
        total = sum(counts[level] for level in levels)
        found, alone = (sum(counts[f"{key} {level}"] for level in levels) for key in ("found", "found alone"))
        print(
            f"  {levels[0]} to {levels[-1]}: {share(found, total)}; as the only copy, {share(alone, total)}"
        )
    print("  false pairs:", share(counts["false pairs"], counts["pairs with an honest program"]))
    print("  of independent programs:", share(counts["false independent pairs"], counts["independent pairs"]))
    print("  in a class with no copy:", share(counts["false with no copy"], counts["independent pairs"]))


def measure_ir_plag(data: Path, tasks: Sequence[int]) -> None:
    total: Counter[str] = Counter()
    for task in tasks:
        counts = measure_task(data / f"case-{task:02}")
        print_counts(f"Task {task}", counts)
        total += counts
    print_counts("All these tasks", total)


def measure_singapore(data: Path) -> None:
    """Count the listed pairs in classes drawn from the right answers to each question."""
    with tempfile.TemporaryDirectory() as folder:
        course = Path(folder)
        singapore.write_course(data, course, list(singapore.DRAWS))
        for question in singapore.DRAWS:
            stage = singapore.stage_of(question)
            assignment, chance = Course(course).assignment(stage), Random(question)
            files = sorted((data / stage / "code" / "correct").glob("*.py"))
            pairs = like_master = 0
            for _ in range(CLASSES):
                drawn = chance.sample(files, CLASS_SIZE)
                answers = {path.stem: singapore.cells_of(path.read_text("utf-8"), question) for path in drawn}
                groups = alike_groups(answers, {}, assignment)
                pairs += len(listed_pairs(groups))
                like_master += sum(len(group.like_master) for group in groups)
            print(f"{stage}: pairs {share(pairs, CLASSES * comb(CLASS_SIZE, 2))}", end="; ")
            print(f"like the master {share(like_master, CLASSES * CLASS_SIZE)}")


def measure_c_pack(data: Path) -> None:
    """Count the listed pairs in each year's real classes, with each student's last right program."""
    for year in sorted(data.glob("year-*")):
        pairs = possible = 0
        for exercise in year.glob("lab*/ex*"):
            files = {path.name.split("-")[1]: path for path in sorted(exercise.glob("*-stu_*.c"))}
            pairs += len(listed_pairs(groups_of_programs(files)))
            possible += comb(len(files), 2)
        print(f"{year.name}: pairs {share(pairs, possible)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--ir-plag", type=Path, help="the unpacked IR-Plag-Dataset.zip")
    parser.add_argument("--tasks", type=int, nargs="+", default=range(1, 8), help="IR-Plag's tasks to use")
    parser.add_argument("--singapore", type=Path, help="the unpacked data.zip")
    parser.add_argument("--c-pack", type=Path, help="the folder correct_submissions")
    options = parser.parse_args()
    if not (options.ir_plag or options.singapore or options.c_pack):
        parser.error("give the folder of at least one set")
    if options.ir_plag:
        measure_ir_plag(options.ir_plag, options.tasks)
    if options.singapore:
        measure_singapore(options.singapore)
    if options.c_pack:
        measure_c_pack(options.c_pack)


if __name__ == "__main__":
    main()
