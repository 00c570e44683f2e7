"""Compare two ways to propose cases for a teacher's cases file, on five exercises of the PDI+VC book.

    python -m benchmarks.proposals BOOK      # a folder that holds the book's `.cases` files, at any depth

The first way is `autograder audit SOLUTION --cases FILE`. The second infers a `draw` from the same file, and
gives it to the search that `autograder build` uses. Of that search's cases, it proposes those that stop the
mutants which pass the book's cases, and then the longest, up to as many as the audit usually proposes.
An invalid proposal is left out, as a teacher would leave it, before the wrong programs are tried.
"""

import argparse
import copy
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import nbformat

from autograder.authoring import Draw
from autograder.authoring.cases.defaults import DefaultCases
from autograder.authoring.cases.harness import Harness
from autograder.authoring.cases.mutation_testing import USUAL_CASES
from autograder.authoring.cases.search import CaseSearch, DrawnCase
from autograder.authoring.cases.shapes import input_lines, shapes_of
from autograder.authoring.cases.variations import Variations
from autograder.authoring.exercises import Exercises
from autograder.course import Course
from autograder.model import ProgramCase
from autograder.vpl.casefile import read_cases
from benchmarks.book_programs import EXERCISES, BookExercise
from benchmarks.singapore import cell

LARGEST_SIZE = 10
MODULE = """
from pathlib import Path
from autograder.authoring import Exercise
from benchmarks.proposals import inferred_draw

EXERCISE = Exercise(name={name!r}, draw=inferred_draw(Path({cases!r})))
"""


def inferred_draw(cases_file: Path) -> Draw:
    """A `draw` of inputs like those of a cases file. Its `size` scales the lengths of lists and tables."""
    cases = read_cases(cases_file)
    model = Variations(shapes_of([input_lines(case.input) for case in cases])[0], cases)

    def draw(rng: Random, size: int) -> str:
        sized = copy.copy(model)
        sized.ranges = dict(model.ranges)
        for field in model.sizes:
            usual = model.ranges[field]
            high = usual.low + round((usual.high - usual.low) * size / LARGEST_SIZE)
            choices = tuple(choice for choice in usual.choices if choice <= high)
            sized.ranges[field] = replace(usual, high=high, choices=choices)
        return next((case.input for case in sized.draws_from(rng)), cases[0].input)

    return draw


def harness_of(name: str, cases_file: Path, folder: Path) -> Harness:
    """Write a course whose one exercise has the inferred `draw`, and load that exercise."""
    solution = f"%%writefile {name}.py\n### BEGIN SOLUTION\n{EXERCISES[name].solution}### END SOLUTION"
    test = f"from autograder import TestSuite\nTestSuite('{name}.py').run()"
    cells = [
        cell(name, solution, solution=True),
        cell(f"test_{name}", test, grade=True, locked=True, points=1),
    ]
    for each in ("source/book", "exercises"):
        (folder / each).mkdir(parents=True)
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "source/book/book.ipynb")
    (folder / "exercises" / f"{name}.py").write_text(MODULE.format(name=name, cases=str(cases_file)))
    return Harness(Exercises(Course(folder)), name)


def audit_proposals(name: str, cases_file: Path, folder: Path) -> list[str]:
    """The inputs that the audit proposes."""
    (folder / "solution.py").write_text(EXERCISES[name].solution)
    command = [sys.executable, "-m", "autograder", "audit", "solution.py", "--cases", str(cases_file)]
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL)
    return [case.input for case in read_cases(folder / f"{name}.proposed.cases")]


def build_proposals(harness: Harness, own: Sequence[ProgramCase]) -> tuple[list[str], list[str]]:
    """The few inputs that the build's search would propose, and all those that it would add."""
    search = CaseSearch(harness)
    search.chosen = [DrawnCase(case.input, harness.case(case.input)) for case in own]
    known = {drawn.text for drawn in search.chosen}
    for witness in search.witnesses():
        search.chosen.append(witness)
    few = [drawn.text for drawn in search.chosen if drawn.text not in known]
    DefaultCases(search).add()
    added = [drawn.text for drawn in search.chosen if drawn.text not in known]
    longest_first = sorted((text for text in added if text not in few), key=len, reverse=True)
    return few + longest_first[: max(0, USUAL_CASES - len(few))], added


def figures(exercise: BookExercise, harness: Harness, own: Sequence[str], new: Sequence[str]) -> Counter[str]:
    """Count the new inputs, the valid ones, and the wrong programs that pass those and the book's own."""
    valid = [text for text in new if exercise.is_valid([float(word) for word in text.split()])]
    cases = [harness.case(text) for text in [*own, *valid]]
    wrong = [harness.load(code, "a wrong program") for code in exercise.wrong_programs()]
    passing = sum(not any(map(program.fails, cases)) for program in wrong)
    return Counter(proposed=len(new), valid=len(valid), wrong=len(wrong), passing=passing)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("book", type=Path, metavar="BOOK")
    book = parser.parse_args().book.resolve()
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for name, exercise in EXERCISES.items():
        cases_file = min(book.rglob(f"{name}.cases"))
        own = read_cases(cases_file)
        with tempfile.TemporaryDirectory() as scratch:
            by_audit = audit_proposals(name, cases_file, Path(scratch))
            harness = harness_of(name, cases_file, Path(scratch))
            few, every = build_proposals(harness, own)
            ways = {"the book alone": [], "audit": by_audit, "build, a few": few, "build, all": every}
            for way, inputs in ways.items():
                counts = figures(exercise, harness, [case.input for case in own], inputs)
                print(f"{name}, {way}: {dict(counts)}", flush=True)
                totals[way].update(counts)
    for way, counts in totals.items():
        print(f"{way}: {dict(counts)}")


if __name__ == "__main__":
    main()
