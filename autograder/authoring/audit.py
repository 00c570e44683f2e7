"""`autograder audit`: prove that the cases pass right work and fail wrong work."""

import argparse
import functools
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.authoring import builtin_answers, program_audit
from autograder.authoring.cases.harness import Bench, Candidate
from autograder.authoring.cases.mutants import Mutant, shown_changes
from autograder.authoring.cases.search import Search, takes_no_work
from autograder.authoring.exercises import Exercises
from autograder.authoring.hidden import SEED_FILE, draw_twins, read_seed
from autograder.authoring.solutions import solution_faults
from autograder.casebook import FOLDER, read_casebook
from autograder.course import Course
from autograder.judge import judge
from autograder.messages import speaking
from autograder.model import CannotGrade, Casebook, Report, Score
from autograder.score import points
from autograder.suite import TestSuite, report_of

COLUMNS = (
    "exercise",
    "cases",
    "right pass",
    "mistakes fail",
    "named",
    "mutants fail",
    "non-answers fail",
    "alike",
    "holes",
)


@dataclass
class Audit:
    name: str
    counts: list[str] = field(default_factory=list)
    holes: list[str] = field(default_factory=list)
    alike: list[Mutant] = field(default_factory=list)
    solution: str = ""
    advice: list[str] = field(default_factory=list)
    # The listed mistakes, by what they earn.
    earnings: dict[str, list[str]] = field(default_factory=dict)


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="autograder audit", description="Try right solutions, known mistakes and mutants on the cases."
    )
    parser.add_argument(
        "targets", nargs="*", metavar="STAGE|EXERCISE|SOLUTION", help="default: the whole course"
    )
    parser.add_argument("--cases", type=Path, metavar="FILE", help="audit this file, for one exercise")
    program_audit.add_options(
        parser.add_argument_group("for a SOLUTION with no course around it (docs/own-cases.md)")
    )
    options = parser.parse_args(argv)
    if program_audit.is_asked(options):
        return program_audit.main(options)
    exercises = Exercises(Course.around())
    names = exercises.select(options.targets)
    if options.cases and len(names) != 1:
        raise CannotGrade("--cases goes with one exercise: autograder audit EXERCISE --cases FILE")
    audits = list(exercises.each(functools.partial(audit, cases=options.cases), names))
    holes = [(a.name, hole) for a in audits for hole in a.holes]
    for master in () if options.cases else exercises.masters(options.targets):
        holes += [(master.stage, fault) for fault in solution_faults(master)]
    rows = [
        COLUMNS,
        *((each.name, *each.counts, str(len(each.alike)), str(len(each.holes))) for each in audits),
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")
    with speaking("en"):
        alike = [
            line.replace("  ", f"  {a.name}, ", 1) if line[2] != " " else line
            for a in audits
            for line in shown_changes(sorted(a.alike, key=lambda mutant: mutant.line), a.solution, {})
        ]
    if alike:
        print("\nMutants that no drawn input tells from the solution (alike):", *alike, sep="\n")
    for title, lines in [
        (
            "What each listed mistake earns",
            [(a.name, f"{mark}: {' '.join(ids)}") for a in audits for mark, ids in a.earnings.items()],
        ),
        (
            "Built-ins that do the work (advice: your statement may allow them)",
            [(a.name, line) for a in audits for line in a.advice],
        ),
        ("Holes", holes),
    ]:
        if lines:
            print(f"\n{title}:", *(f"  {name}: {line}" for name, line in lines), sep="\n")
    print(f"\n{_verdict(len(holes), audits)}")
    return 1 if holes else 0


def _verdict(holes: int, audits: list[Audit]) -> str:
    if holes:
        return f"The audit fails: {holes} {'hole' if holes == 1 else 'holes'} to mend."
    verdict = "The audit passes: no hole."
    if any(each.alike for each in audits):
        verdict += " If an alike mutant is wrong on a valid input, widen `draw`."
    if names := [each.name for each in audits if each.advice]:
        verdict += f" A built-in earns all the points of {', '.join(names)}."
    return verdict


def audit(root: Path, name: str, cases: Path | None = None) -> Audit:
    bench = Bench(Exercises(Course(root)), name)
    path = cases or root / FOLDER / f"{name}{'.cases' if bench.is_program else '.json'}"
    casebook = read_casebook(path)
    if casebook.is_program != bench.is_program:
        raise bench.fault(f"{path} holds cases for another kind of answer")
    result = Audit(name, [str(len(casebook.cases))], solution=bench.solution.code)
    _try_right(bench, path, result)
    search = Search(bench)
    _compare_right(search, result)
    _try_mistakes(bench, casebook, result)
    survivors = _try_variants(search, casebook, result)
    if survivors and not any(map(bench.solution.fails, casebook.cases)):
        _try_hidden(bench, casebook, survivors, result)
    result.advice = builtin_answers.advice(bench, casebook)
    return result


def _try_right(bench: Bench, path: Path, result: Audit) -> None:
    """These go the way of a student's answer, with its limits and its bans."""
    solutions = {"the solution": bench.solution, **bench.right}
    reports = {label: _test(bench, each.code, label, path) for label, each in solutions.items()}
    for label, report in reports.items():
        if failed := next((case for case in report.cases if case.verdict != "passed"), None):
            why = failed.outcome.detail or failed.verdict
            result.holes.append(f"right solution “{label}” fails “{failed.name}” ({why})")
    result.counts.append(f"{sum(map(bool, reports.values()))}/{len(reports)}")


def _compare_right(search: Search, result: Audit) -> None:
    """The build leaves out inputs on which right solutions disagree, which could hide a wrong reference."""
    for label, candidate in search.bench.right.items():
        if found := next((found for found in search.wide()[::3] if candidate.fails(found.case)), None):
            result.holes.append(
                f"right solution “{label}” and the solution disagree on {found.text[:200]!r}: "
                "one of them is wrong, or `fair` should refuse this input"
            )


def _test(bench: Bench, code: str, label: str, cases: Path) -> Report:
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, f"{bench.name}.py")
        program.write_text(code, "utf-8")
        target = program if bench.is_program else bench.function(code, label)
        helpers = [bench.master.folder / name for name in bench.master.helpers]
        report = TestSuite(target, cases, helpers=helpers).evaluate()
    if report.error:
        raise bench.fault(report.error)
    return report


def _try_mistakes(bench: Bench, casebook: Casebook, result: Audit) -> None:
    caught = named = 0
    scores: dict[str, Score] = {}
    for label, (rule, mistake) in bench.exercise.mistakes.items():
        report = report_of(judge(casebook, map(bench.wrong[label].run, casebook.cases)))
        if report.all_passed:
            result.holes.append(f"mistake {label} passes. Nothing checks that “{rule.title}”")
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


def _try_variants(search: Search, casebook: Casebook, result: Audit) -> list[tuple[Mutant, Candidate]]:
    """Returns those that pass, and that no drawn input shows wrong."""
    survivors = []
    kinds: dict[str, Sequence[tuple[Mutant | str, Candidate]]] = {
        "mutant": search.mutants,
        "non-answer": [*search.non_answers.items()],
    }
    for kind, variants in kinds.items():
        caught, total = 0, len(variants)
        for label, candidate in variants:
            if any(map(candidate.fails, casebook.cases)):
                caught += 1
            elif found := search.witness(candidate.fails):
                result.holes.append(f"{kind} passes ({label}), yet is wrong on {found.text[:200]!r}")
            elif isinstance(label, Mutant):
                survivors.append((label, candidate))
                result.alike.append(label)
            elif takes_no_work(label):
                result.holes.append(f"{kind} passes ({label}): `draw` gives no input on which it is wrong")
            else:
                # The exercise may be to reverse a list, or to give its last item.
                total -= 1
        result.counts.append(f"{caught}/{total}")
    return survivors


def _try_hidden(
    bench: Bench, casebook: Casebook, survivors: list[tuple[Mutant, Candidate]], result: Audit
) -> None:
    """What is green in a notebook must stay green when the class is graded."""
    root = bench.master.root
    seed = read_seed(root) if (root / SEED_FILE).is_file() else "audit"
    twins = list(filter(None, draw_twins(bench, casebook, seed)))
    for label, candidate in survivors:
        if found := next((twin for twin in twins if candidate.fails(twin.case)), None):
            result.alike.remove(label)
            result.holes.append(
                f"mutant passes ({label}), yet a hidden case fails it. Add to `examples`: {found.drawn!r}"
            )
