"""`autograder audit SOLUTION --cases F`: audit a teacher's own cases, with no course around them."""

import argparse
import os
import shlex
import subprocess
import tokenize
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from autograder.authoring.cases import proposals
from autograder.authoring.cases.mutants import Mutant, shown_changes
from autograder.authoring.cases.mutation_testing import MutationResult, MutationSearch, VariantRunner
from autograder.judge import judge
from autograder.messages import course_language, language, say
from autograder.model import CannotGrade, Casebook, Guide, Limits, ProgramCase
from autograder.options import add_judging, casebook_from, limits_from
from autograder.report import report_of
from autograder.run.inspection import imports_of, parse
from autograder.run.languages import PYTHON, language_of
from autograder.run.plan import Folder
from autograder.run.programs import Program
from autograder.run.runners import local_runner
from autograder.show.text import print_text, render_text

# Without --all, at most this many mutants are shown for each line of the solution.
SHOWN_PER_LINE = 2


def add_options(parser: argparse._ActionsContainer) -> None:
    add = parser.add_argument
    add_judging(parser)
    add("--accept", type=Path, metavar="FILE", help="first add this file's cases to those of --cases")
    add("--out", type=Path, metavar="DIR", help="where proposed cases go; default: the current folder")
    add("--all", action="store_true", default=None, help="show every mutant that passes")


def is_asked(options: argparse.Namespace) -> bool:
    """Whether the target is a program's file, as opposed to an exercise of a course."""
    if options.cases and len(options.targets) == 1 and Path(options.targets[0]).suffix:
        return True
    names = ("compare", "helper", "data", "tolerance", "timeout", "accept", "out", "all")
    if given := [name for name in names if getattr(options, name) is not None]:
        raise CannotGrade(f"--{given[0]} goes with a program: autograder audit SOLUTION.py --cases FILE")
    if len(options.targets) == 1 and Path(options.targets[0]).is_file():
        raise CannotGrade(f"Name its cases: autograder audit {options.targets[0]} --cases FILE")
    return False


def main(options: argparse.Namespace) -> int:
    try:
        return _audit(Path(options.targets[0]), options)
    except OSError as error:
        raise CannotGrade(f"{error.filename or 'audit'}: {error.strerror or error}.") from None


def _audit(solution: Path, options: argparse.Namespace) -> int:
    written_in, limits = language_of(solution.name), limits_from(options)
    casebook = casebook_from(options.cases, options)
    if not solution.is_file():
        raise CannotGrade(say("suite.no-file", path=solution))
    accepted = []
    if options.accept:
        offered = casebook_from(options.accept, options)
        accepted = proposals.not_among(offered.program_cases, casebook.program_cases)
        casebook = replace(casebook, cases=[*casebook.cases, *accepted], guide=Guide())
    if not _check_solution(solution, casebook, limits):
        if accepted:
            print(say("audit.not-accepted", file=options.cases))
        return 1
    if accepted:
        proposals.append(accepted, options.cases, casebook.compare)
    if options.accept:
        print(say("audit.accepted", count=len(accepted), file=options.cases))
    print(say("audit.passes", solution=solution, count=len(casebook.cases), file=options.cases), flush=True)
    if written_in is not PYTHON:
        print(say("audit.other-language", language=written_in.name))
        return 0
    with tokenize.open(solution) as file:
        code = file.read()
    cases = [case for case in casebook.program_cases if not case.program]
    if not cases:
        raise CannotGrade(say("audit.other-program"))
    originals = [case for case in cases if not proposals.is_proposal(case)] or cases
    casebook = replace(casebook, cases=cases, helpers={**_modules_beside(solution), **casebook.helpers})
    with VariantRunner(casebook, {solution.name: solution.read_bytes()}, solution.name, limits) as runner:
        result = MutationSearch(runner, code, casebook, originals).run()
    print(*_report(result, code, solution, cases, options), sep="\n")
    return 1 if result.wrong else 0


def _check_solution(solution: Path, casebook: Casebook, limits: Limits) -> bool:
    """Test the solution as a student's program is tested. Print the report if it fails."""
    with local_runner() as runner:
        program = Program.under(casebook, runner, Folder(solution.parent), solution.name)
        judged = judge(casebook, program.run_each(casebook.program_cases, limits))
    # Hints would blame the solution, when the fault may just as well be in the cases.
    report = report_of(judged, solution.name, with_hints=False)
    if not report.all_passed:
        print_text(render_text(report))
        print(f"\n{say('audit.fails', solution=solution, count=report.total - report.passed)}")
    return report.all_passed


def _modules_beside(solution: Path) -> dict[str, bytes]:
    """The Python files beside the solution that it imports, by relative path."""
    folder, tree = Folder(solution.parent), parse(solution.read_bytes())
    modules = imports_of(tree, folder)[2] if tree else ()
    paths = []
    for name in modules:
        paths += [*folder.path.glob(f"{name}.py"), *folder.path.glob(f"{name}/**/*.py")]
    return {path.relative_to(folder.path).as_posix(): path.read_bytes() for path in paths}


def _report(
    result: MutationResult,
    code: str,
    solution: Path,
    cases: Sequence[ProgramCase],
    options: argparse.Namespace,
) -> Iterator[str]:
    """Write the proposed cases to their files, and yield the lines that say what the audit found."""
    first = proposals.next_number(cases)
    proposed = proposals.titled(result.cases, first)
    beyond = proposals.titled(result.beyond, first + len(proposed))
    passing = len(result.wrong) + len(result.doubtful) + len(result.alike)
    yield say("audit.mutants", total=result.mutants, passing=passing)
    if result.untried:
        yield say("audit.out-of-time", count=result.untried)
    if not result.inputs:
        yield say("audit.no-inputs")
    groups: list[tuple[str, Mapping[Mutant, int | None], Sequence[ProgramCase]]] = [
        (say("audit.wrong", count=len(result.wrong)), result.wrong, proposed),
        (say("audit.doubtful", count=len(result.doubtful)), result.doubtful, beyond),
        (say("audit.alike", count=len(result.alike), inputs=result.inputs), dict.fromkeys(result.alike), []),
    ]
    not_shown = 0
    for title, mutants, killing_cases in groups:
        if mutants:
            # Alike mutants are only counted. If no input could be drawn, the teacher must judge them.
            is_brief = not (options.all or killing_cases or not result.inputs)
            shown = {} if is_brief else _first_of_each_line(mutants, None if options.all else SHOWN_PER_LINE)
            not_shown += len(mutants) - len(shown)
            yield f"\n{title}"
            remarks = {
                mutant: say("audit.stopped-by", case=killing_cases[rank].name.split()[0])
                for mutant, rank in shown.items()
                if rank is not None
            }
            yield from shown_changes(shown, code, remarks)
    if not_shown:
        yield say("audit.not-shown", count=not_shown)
    if not result.wrong:
        yield f"\n{say('audit.none-wrong')}" + (f" {say('audit.still-lacking')}" if proposed else "")
    stem = (options.out or Path()) / options.cases.stem
    for message_id, new_cases, suffix in (
        ("audit.proposed", proposed, "proposed"),
        ("audit.beyond", beyond, "beyond"),
    ):
        if new_cases:
            path = proposals.write_proposals(new_cases, stem.with_name(f"{stem.name}.{suffix}"))
            yield f"\n{say(message_id, count=len(new_cases), file=path)}"
            yield from (f"  {case.name}" for case in new_cases)
            yield say("audit.to-accept", command=_accept_command(solution, path, options))
    if (proposed or beyond) and proposals.accept_several_outputs(cases):
        yield f"\n{say('audit.one-output')}"


def _first_of_each_line(mutants: Mapping[Mutant, int | None], most: int | None) -> dict[Mutant, int | None]:
    by_line = defaultdict(list)
    for mutant in mutants:
        by_line[mutant.line].append(mutant)
    return {mutant: mutants[mutant] for same in by_line.values() for mutant in same[:most]}


def _accept_command(solution: Path, proposed: Path, options: argparse.Namespace) -> str:
    """The command that adds the proposed cases to the teacher's, with this run's options."""
    words: list[object] = ["autograder", "audit", solution, "--cases", options.cases]
    for name in ("compare", "tolerance", "timeout", "out"):
        if (value := getattr(options, name)) is not None:
            words += [f"--{name}", value]
    for name in ("helper", "data"):
        for path in getattr(options, name) or ():
            words += [f"--{name}", path]
    if language() != course_language(Path()):
        words += ["--lang", language()]
    texts = [str(word) for word in (*words, "--accept", proposed)]
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)
