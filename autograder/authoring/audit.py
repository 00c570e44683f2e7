"""`autograder audit`: prove that the cases pass right work and fail wrong work."""

import argparse
import functools
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from autograder.authoring.bench import Bench
from autograder.authoring.exercises import Exercises
from autograder.authoring.search import Search
from autograder.casebook import FOLDER, read_casebook
from autograder.course import Course
from autograder.judge import judge
from autograder.model import CannotGrade, Casebook, Report, Score
from autograder.score import points
from autograder.suite import TestSuite, report_of

COLUMNS = ("exercise", "cases", "right pass", "mistakes fail", "named", "mutants fail", "alike", "holes")


@dataclass
class Audit:
    name: str
    counts: list[str] = field(default_factory=list)
    holes: list[str] = field(default_factory=list)
    alike: list[str] = field(default_factory=list)
    # The listed mistakes, by what they earn.
    earnings: dict[str, list[str]] = field(default_factory=dict)


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="autograder audit", description="Try right solutions, known mistakes and mutants on the cases."
    )
    parser.add_argument("targets", nargs="*", metavar="STAGE|EXERCISE", help="default: the whole course")
    parser.add_argument("--cases", type=Path, metavar="FILE", help="audit this file, for one exercise")
    options = parser.parse_args(argv)
    exercises = Exercises(Course.around())
    names = exercises.select(options.targets)
    if options.cases and len(names) != 1:
        raise CannotGrade("--cases goes with one exercise: autograder audit EXERCISE --cases FILE")
    audits = list(exercises.each(functools.partial(audit, cases=options.cases), names))
    rows = [
        COLUMNS,
        *((each.name, *each.counts, str(len(each.alike)), str(len(each.holes))) for each in audits),
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")
    for title, lines in [
        (
            "What each listed mistake earns",
            [(a.name, f"{mark}: {' '.join(ids)}") for a in audits for mark, ids in a.earnings.items()],
        ),
        (
            "Mutants not distinguishable from the solution (alike)",
            [(a.name, x) for a in audits for x in a.alike],
        ),
        ("Holes", [(a.name, hole) for a in audits for hole in a.holes]),
    ]:
        if lines:
            print(f"\n{title}:", *(f"  {name}: {line}" for name, line in lines), sep="\n")
    return 1 if any(each.holes for each in audits) else 0


def audit(root: Path, name: str, cases: Path | None = None) -> Audit:
    bench = Bench(Exercises(Course(root)), name)
    path = cases or root / FOLDER / f"{name}{'.cases' if bench.is_program else '.json'}"
    casebook = read_casebook(path)
    if casebook.is_program != bench.is_program:
        raise bench.fault(f"{path} holds cases for another kind of answer")
    result = Audit(name, [str(len(casebook.cases))])
    _try_right(bench, path, result)
    search = Search(bench)
    _compare_right(search, result)
    _try_mistakes(bench, casebook, result)
    _try_mutants(search, casebook, result)
    return result


def _try_right(bench: Bench, path: Path, result: Audit) -> None:
    """These go the way of a student's answer, with its limits and its bans."""
    solutions = {"the solution": bench.solution, **bench.right}
    reports = {label: _test(bench, each.code, label, path) for label, each in solutions.items()}
    for label, report in reports.items():
        if failed := next((case for case in report.cases if case.verdict != "passed"), None):
            why = failed.outcome.detail or failed.verdict
            result.holes.append(f"right solution « {label} » fails « {failed.name} » ({why})")
    result.counts.append(f"{sum(map(bool, reports.values()))}/{len(reports)}")


def _compare_right(search: Search, result: Audit) -> None:
    """The build leaves out inputs on which right solutions disagree, which could hide a wrong reference."""
    for label, candidate in search.bench.right.items():
        if found := next((found for found in search.wide()[::3] if candidate.fails(found.case)), None):
            result.holes.append(
                f"right solution « {label} » and the solution disagree on {found.text[:200]!r}: "
                "one of them is wrong, or `fair` should refuse this input"
            )


def _test(bench: Bench, code: str, label: str, cases: Path) -> Report:
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, f"{bench.name}.py")
        program.write_text(code, "utf-8")
        report = TestSuite(program if bench.is_program else bench.function(code, label), cases).evaluate()
    if report.error:
        raise bench.fault(report.error)
    return report


def _try_mistakes(bench: Bench, casebook: Casebook, result: Audit) -> None:
    caught = named = 0
    scores: dict[str, Score] = {}
    for label, (rule, mistake) in bench.exercise.mistakes.items():
        report = report_of(judge(casebook, map(bench.wrong[label].run, casebook.cases)))
        if report.all_passed:
            result.holes.append(f"mistake {label} passes. Nothing checks that « {rule.title} »")
            continue
        caught += 1
        scores[label] = report.score
        if report.diagnosis and report.diagnosis[0].hint == mistake.hint:
            named += 1
        elif casebook.guide.mistakes:
            prints = {known.id: known.prints for known in casebook.guide.mistakes}
            twins = [other for other in prints if other != label and prints[other] == prints.get(label)]
            why = f"it behaves like {twins[0]}: merge them" if twins else "run `autograder build`"
            result.holes.append(f"mistake {label} does not get its own hint ({why})")
    for label, earned in sorted(scores.items(), key=lambda pair: (bool(pair[1].doubt), -pair[1].share)):
        result.earnings.setdefault(_mark_text(earned, casebook.points), []).append(label)
    total = len(bench.wrong)
    result.counts += [f"{caught}/{total}", f"{named}/{total}" if casebook.guide.mistakes else "-"]


def _mark_text(earned: Score, maximum: float | None) -> str:
    mark = f"{points(maximum, earned.share):g}/{maximum:g}" if maximum else f"{earned.share:.0%}"
    return f"to the teacher, {mark} proposed" if earned.doubt else mark


def _try_mutants(search: Search, casebook: Casebook, result: Audit) -> None:
    caught = total = 0
    for mutant, candidate in search.mutants():
        total += 1
        if any(map(candidate.fails, casebook.cases)):
            caught += 1
        elif found := search.witness(candidate.fails):
            result.holes.append(f"mutant passes ({mutant.description}), yet is wrong on {found.text[:200]!r}")
        else:
            result.alike.append(mutant.description)
    result.counts.append(f"{caught}/{total}")
