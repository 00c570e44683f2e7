"""`autograder audit`: prove that the cases pass right work and fail wrong work."""

import argparse
import functools
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.authoring import builtin_answers, program_audit
from autograder.authoring.cases.harness import Candidate, Harness
from autograder.authoring.cases.mutants import Mutant, shown_changes
from autograder.authoring.cases.search import CaseSearch
from autograder.authoring.cases.twins import draw_twins
from autograder.authoring.exercises import Exercises
from autograder.authoring.hidden import SEED_FILE, read_seed
from autograder.authoring.solutions import solution_faults
from autograder.casebook import FOLDER, read_casebook
from autograder.course import Course
from autograder.evidence.results import NonAnswer
from autograder.judge import judge
from autograder.messages import identity, speaking
from autograder.model import CannotGrade, Casebook, Report, Score
from autograder.options import OnlyOnce, cases_file
from autograder.report import report_of
from autograder.score.points import points
from autograder.suite import TestSuite

COLUMNS = (
    "exercise",
    "cases",
    "right pass",
    "mistakes fail",
    "named",
    "mutants fail",
    "non-answers fail",
    "alike",
    "defects",
)


@dataclass
class Audit:
    """What the audit of one exercise found.

    `counts` are its cells in the table. `defects` fail the audit, and `advice` does not.
    `alike` are the mutants of `solution` that no drawn input tells from it.
    """

    name: str
    counts: list[str] = field(default_factory=list)
    defects: list[str] = field(default_factory=list)
    alike: list[Mutant] = field(default_factory=list)
    solution: str = ""
    advice: list[str] = field(default_factory=list)
    # The ids of the listed mistakes, by the mark that they earn.
    earnings: dict[str, list[str]] = field(default_factory=dict)


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="autograder audit", description="Try right solutions, known mistakes and mutants on the cases."
    )
    parser.add_argument(
        "targets", nargs="*", metavar="STAGE|EXERCISE|SOLUTION", help="default: the whole course"
    )
    parser.add_argument(
        "--cases", type=cases_file, action=OnlyOnce, metavar="FILE", help="audit this file, for one exercise"
    )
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
    audits = list(exercises.in_parallel(functools.partial(audit, cases=options.cases), exercises.jobs(names)))
    defects = [f"{each.name}: {defect}" for each in audits for defect in each.defects]
    if not options.cases:
        for master in exercises.masters(options.targets):
            defects += [f"{master.stage}: {fault}" for fault in solution_faults(*master.every_variant)]
    _print_table(audits)
    _print_details(audits)
    _print_section("Defects", defects)
    print(f"\n{_verdict(len(defects), audits)}")
    return 1 if defects else 0


def _print_table(audits: Sequence[Audit]) -> None:
    rows: list[Sequence[str]] = [COLUMNS]
    for each in audits:
        rows.append([each.name, *each.counts, str(len(each.alike)), str(len(each.defects))])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")


def _print_details(audits: Sequence[Audit]) -> None:
    """Print what the teacher should read, although it does not fail the audit."""
    alike: list[str] = []
    earnings, advice = [], []
    for each in audits:
        # The rest of this command's output is in English, whatever the course's language.
        with speaking("en"):
            mutants = sorted(each.alike, key=lambda mutant: mutant.line)
            alike += shown_changes(mutants, each.solution, {}, heading_prefix=f"{each.name}, ")
        earnings += [f"{each.name}: {mark}: {' '.join(ids)}" for mark, ids in each.earnings.items()]
        advice += [f"{each.name}: {line}" for line in each.advice]
    if alike:
        print("\nMutants that no drawn input tells from the solution (alike):", *alike, sep="\n")
    _print_section("What each listed mistake earns", earnings)
    _print_section("Built-ins that do the work (advice: your statement may allow them)", advice)


def _print_section(title: str, lines: Sequence[str]) -> None:
    if lines:
        print(f"\n{title}:", *(f"  {line}" for line in lines), sep="\n")


def _verdict(defects: int, audits: list[Audit]) -> str:
    if defects:
        return f"The audit fails: {defects} {'defect' if defects == 1 else 'defects'} to mend."
    verdict = "The audit passes: no defect."
    if any(each.alike for each in audits):
        verdict += " If an alike mutant is wrong on a valid input, widen `draw`."
    if names := [each.name for each in audits if each.advice]:
        verdict += f" A built-in earns all the points of {', '.join(names)}."
    return verdict


def audit(root: Path, name: str, variant: str = "", *, cases: Path | None = None) -> Audit:
    """Audit one exercise in one variant, on the cases that were built or on those of the file `cases`."""
    harness = Harness(Exercises(Course(root), variant), name)
    path = (
        cases or harness.master.cases_home / FOLDER / f"{name}{'.cases' if harness.is_program else '.json'}"
    )
    casebook = read_casebook(path)
    if casebook.is_program != harness.is_program:
        raise harness.fault(f"{path} holds cases for another kind of answer")
    result = Audit(
        f"{name}/{variant}" if variant else name, [str(len(casebook.cases))], solution=harness.solution.code
    )
    _try_right(harness, path, result)
    search = CaseSearch(harness)
    _compare_right(search, result)
    _try_mistakes(harness, casebook, result)
    survivors = _try_mutants_and_non_answers(search, casebook, result)
    if survivors and not any(map(harness.solution.fails, casebook.cases)):
        _try_hidden(harness, casebook, survivors, result)
    result.advice = builtin_answers.advice(harness, casebook)
    return result


def _try_right(harness: Harness, path: Path, result: Audit) -> None:
    """Check that every right solution passes, when tested as a student's answer, with limits and bans."""
    solutions = {"the solution": harness.solution, **harness.right}
    reports = {label: _test_as_student(harness, each.code, label, path) for label, each in solutions.items()}
    for label, report in reports.items():
        if failed := next((case for case in report.cases if case.verdict != "passed"), None):
            why = failed.outcome.detail or failed.verdict
            result.defects.append(f"right solution “{label}” fails “{failed.name}” ({why})")
    result.counts.append(f"{sum(map(bool, reports.values()))}/{len(reports)}")


def _compare_right(search: CaseSearch, result: Audit) -> None:
    """Look for an input on which a right solution disagrees with the master's.

    The build leaves such inputs out of the cases, which could hide a mistake in the master's solution.
    """
    for label, candidate in search.harness.right.items():
        if witness := next((drawn for drawn in search.pool[::3] if candidate.fails(drawn.case)), None):
            result.defects.append(
                f"right solution “{label}” and the solution disagree on {witness.text[:200]!r}: "
                "one of them is wrong, or `fair` should refuse this input"
            )


def _test_as_student(harness: Harness, code: str, label: str, cases: Path) -> Report:
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, f"{harness.name}.py")
        program.write_text(code, "utf-8")
        target = program if harness.is_program else harness.function(code, label)
        helpers = [harness.master.folder / name for name in harness.master.helpers]
        report = TestSuite(target, cases, helpers=helpers).evaluate()
    if report.error:
        raise harness.fault(report.error)
    return report


def _try_mistakes(harness: Harness, casebook: Casebook, result: Audit) -> None:
    """Check that every listed mistake fails and gets its own hint, and note the mark that it earns."""
    caught = named = 0
    scores: dict[str, Score] = {}
    for label, (rule, mistake) in harness.exercise.mistakes.items():
        report = report_of(judge(casebook, map(harness.wrong[label].run, casebook.cases)))
        if report.all_passed:
            result.defects.append(f"mistake {label} passes. Nothing checks that “{rule.title}”")
            continue
        caught += 1
        scores[label] = report.score
        if report.diagnosis and identity(report.diagnosis[0].hint) == identity(mistake.hint):
            named += 1
        elif casebook.guide.mistakes:
            prints = {known.id: known.prints for known in casebook.guide.mistakes}
            lookalikes = [other for other in prints if other != label and prints[other] == prints.get(label)]
            why = f"it behaves like {lookalikes[0]}: merge them" if lookalikes else "run `autograder build`"
            result.defects.append(f"mistake {label} does not get its own hint ({why})")
    for label, earned in sorted(scores.items(), key=lambda pair: (bool(pair[1].doubt), -pair[1].share)):
        result.earnings.setdefault(_mark_text(earned, casebook.points), []).append(label)
    total = len(harness.wrong)
    result.counts += [f"{caught}/{total}", f"{named}/{total}" if casebook.guide.mistakes else "-"]


def _mark_text(earned: Score, maximum: float | None) -> str:
    mark = f"{points(maximum, earned.share):g}/{maximum:g}" if maximum else f"{earned.share:.0%}"
    return f"mended, or to the teacher with {mark} proven" if earned.doubt else mark


def _try_mutants_and_non_answers(
    search: CaseSearch, casebook: Casebook, result: Audit
) -> list[tuple[Mutant, Candidate]]:
    """Check that mutants and non-answers fail. Return the mutants that pass and that no input exposes."""
    survivors = []
    kinds: dict[str, Sequence[tuple[Mutant | NonAnswer, Candidate]]] = {
        "mutant": search.mutants,
        "non-answer": [*search.non_answers.items()],
    }
    for kind, variants in kinds.items():
        caught, total = 0, len(variants)
        for label, candidate in variants:
            if any(map(candidate.fails, casebook.cases)):
                caught += 1
            elif witness := search.witness(candidate.fails):
                result.defects.append(f"{kind} passes ({label}), yet is wrong on {witness.text[:200]!r}")
            elif isinstance(label, Mutant):
                survivors.append((label, candidate))
                result.alike.append(label)
            elif label.takes_no_work:
                result.defects.append(f"{kind} passes ({label}): `draw` gives no input on which it is wrong")
            else:
                # The exercise may be to reverse a list, or to give its last item.
                total -= 1
        result.counts.append(f"{caught}/{total}")
    return survivors


def _try_hidden(
    harness: Harness, casebook: Casebook, survivors: list[tuple[Mutant, Candidate]], result: Audit
) -> None:
    """Check that no mutant passes the visible cases and fails a hidden one, as a student then could."""
    root = harness.master.root
    seed = read_seed(root) if (root / SEED_FILE).is_file() else "audit"
    twins = list(filter(None, draw_twins(harness, casebook, seed)))
    for label, candidate in survivors:
        if witness := next((twin for twin in twins if candidate.fails(twin.case)), None):
            result.alike.remove(label)
            result.defects.append(
                f"mutant passes ({label}), yet a hidden case fails it. Add to `examples`: {witness.drawn!r}"
            )
