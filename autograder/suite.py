"""The student's side, from end to end: find the cases, run the answer, judge it, show the report."""

import atexit
import functools
import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder import values
from autograder.casebook import canonical_name, find_casebook, find_cases, read_casebook, read_helpers
from autograder.diagnosis import diagnose
from autograder.judge import Judged, case_results, judge, refusal
from autograder.messages import language_code, say, speaking
from autograder.model import CannotGrade, Casebook, Limits, Outcome, ProgramCase, Report, Score
from autograder.run.functions import call_function, functions_used
from autograder.run.languages import PROGRAM_SUFFIXES, language_of
from autograder.run.plan import Folder, Runner
from autograder.run.programs import Program
from autograder.run.runners import local_runner
from autograder.score import mean_score, score
from autograder.show import history, jupyter
from autograder.show.sources import Source, function_sources, program_sources
from autograder.show.text import print_report
from autograder.vpl.matching import COMPARISONS

jupyter.follow_kernel()


def report_of(
    judged: Judged,
    name: str = "",
    header: Sequence[str] = (),
    wrong_callee: str = "",
    earned: Score | None = None,
) -> Report:
    """Verdicts, diagnosis and score: the same in a notebook, in an export and when a class is graded.

    `earned` is for a caller who knows more than these cases tell.
    """
    if earned is None:
        earned = score(judged)
        if wrong_callee:
            # It will be marked with a right callee: a checklist would blame it for the other's mistake.
            earned = Score(earned.share)
    return Report(
        name=name or judged.casebook.name,
        cases=case_results(judged),
        diagnosis=diagnose(judged, wrong_callee),
        score=earned,
        header=header,
        step_titles={step.id: step.title for step in judged.guide.steps},
        points=judged.casebook.points,
    )


class TestSuite:
    """Test a program or a function against its cases.

        TestSuite("EP07_06.py").run()           # against casos/EP07_06.cases
        TestSuite(distance_euclidienne).run()   # against the cases of that name
        TestSuite("tri.py", cases="tri.cases", compare="vpl", timeout=2).run()

    `timeout` (seconds), `memory_mb` and `output_kb` are the limits of each case.
    `lang` is the report's language, "fr", "en" or "pt"; by default, the course's.
    `helpers` are the teacher's modules that a program may import, such as `["morph.py"]`.
    """

    __test__ = False  # Not a class for pytest to collect.

    def __init__(
        self,
        target: str | os.PathLike[str] | Callable[..., Any],
        cases: str | os.PathLike[str] | None = None,
        compare: str = "strict",
        *,
        timeout: float = Limits.seconds,
        memory_mb: int = Limits.memory_mb,
        output_kb: int = Limits.output_kb,
        lang: str | None = None,
        helpers: Sequence[str | os.PathLike[str]] = (),
    ) -> None:
        self.helpers = [helpers] if isinstance(helpers, str | os.PathLike) else helpers
        self.target = target
        self.lang = lang
        self.cases = cases
        self.compare = compare
        self.limits = Limits(timeout, memory_mb, output_kb)
        # A lambda, a wrapper or an alias does not know the name under which it is tested. The caller does.
        caller = sys._getframe(1)
        self._names = [name for name in caller.f_code.co_names if caller.f_globals.get(name) is target]

    def run(self) -> Report:
        """Test, and show the report: as HTML in a notebook, as text in a terminal."""
        report = self.evaluate()
        if history.kernel():
            jupyter.show_by_end_of_cell(report)
        elif sys.platform != "emscripten":
            with speaking(report.lang):
                print_report(report)
        return report

    def evaluate(self) -> jupyter.ShownReport:
        """Test, and show nothing."""
        try:
            lang = None if self.lang is None else language_code(self.lang)
        except CannotGrade as error:
            return jupyter.ShownReport("lang", error=str(error))
        with speaking(lang):
            report = self._report()
        return jupyter.ShownReport(
            **vars(report), sources=self._sources(), find_sources=self._sources, lang=lang
        )

    def _report(self) -> Report:
        name = str(getattr(self.target, "__name__", self.target))
        try:
            self._check_options()
            if callable(self.target):
                report = self._test_function(self.target)
            else:
                report = _merged([self._test_program(path) for path in _programs(Path(self.target))])
        except CannotGrade as error:
            report = Report(name, error=str(error))
        except OSError as error:
            report = Report(
                name, error=say("labelled", label=error.filename or name, text=f"{error.strerror}.")
            )
        except KeyboardInterrupt:
            if history.kernel():
                raise jupyter.Interrupted from None
            raise
        return report

    def _sources(self) -> list[Source]:
        """The code that a test would be about now, in a notebook."""
        if not (shell := history.kernel()):
            return []
        if isinstance(self.target, str | os.PathLike):
            return program_sources(Path(self.target)) if Path(self.target).suffix else []
        name = self._names[0] if self._names else ""
        function = shell.user_ns.get(name, self.target)
        return function_sources(function, alias="" if getattr(function, "__name__", "") == name else name)

    def _check_options(self) -> None:
        if not (callable(self.target) or isinstance(self.target, str | os.PathLike)):
            raise CannotGrade(say("suite.bad-target"))
        if self.compare not in COMPARISONS:
            raise CannotGrade(say("suite.bad-compare", value=repr(self.compare)))
        if not all(
            isinstance(limit, int | float) and 0 < limit < 1e6 for limit in vars(self.limits).values()
        ):
            raise CannotGrade(say("suite.bad-limit"))
        self.limits = Limits(self.limits.seconds, int(self.limits.memory_mb), int(self.limits.output_kb))

    def _casebook(self, name: str, suffix: str, *starts: Path) -> Casebook:
        if self.cases is None:
            casebook = find_casebook(name, *starts, suffixes=[suffix], compare=self.compare)
        else:
            path = Path(self.cases)
            casebook = read_casebook(
                path / (canonical_name(name) + suffix) if path.is_dir() else path, self.compare
            )
        if casebook.is_program != (suffix == ".cases"):
            message_id = "suite.cases-of-program" if casebook.is_program else "suite.cases-of-function"
            raise CannotGrade(say(message_id, origin=casebook.origin))
        return casebook

    def _test_program(self, path: Path) -> Report:
        language = language_of(path.name)
        casebook = self._casebook(path.stem, ".cases", path.parent, Path())
        casebook = replace(casebook, helpers=read_helpers(map(Path, self.helpers)))
        with local_runner() as runner:
            program = Program.under(casebook, runner, Folder(path.parent), path.name)
            outcomes = program.run_each(casebook.program_cases, self.limits)
        header = [_loaded(casebook), say("report.testing-program", language=language.name, file=path.name)]
        return report_of(judge(casebook, outcomes), path.name, header)

    def _test_function(self, function: Callable[..., Any]) -> Report:
        name = getattr(function, "__name__", type(function).__name__)
        if name not in self._names:
            name = next((each for each in self._names if _function_cases(each)), name)
        casebook = self._casebook(name, ".json", Path())
        judged = self._judge_function(function, casebook)
        wrong_callee = "" if all(judged.passed) else self._wrong_callee(function)
        header = [_loaded(casebook), say("report.testing-function", name=name)]
        return report_of(judged, header=header, wrong_callee=wrong_callee)

    def _wrong_callee(self, function: Callable[..., Any]) -> str:
        for callee in functions_used(function):
            path = _function_cases(callee.__name__)
            if path and not all(self._judge_function(callee, read_casebook(path)).passed):
                return callee.__name__
        return ""

    def _judge_function(self, function: Callable[..., Any], casebook: Casebook) -> Judged:
        outcomes = call_function(
            function,
            casebook.calls,
            casebook.given,
            casebook.forbidden,
            self.limits,
            in_place=casebook.in_place,
        )
        # Python shows a warning once for good, unless its filters change.
        with warnings.catch_warnings(action="default"):
            return judge(casebook, outcomes)


def try_function(
    function: Callable[..., Any],
    arguments: Sequence[object],
    *,
    name: str = "",
    given: Mapping[str, object] | None = None,
    timeout: float = Limits.seconds,
) -> Outcome:
    """One call on copies of these arguments, as a test would make it. The outcome's `value` is encoded.

    With the `name` of an exercise, what its test refuses is refused here, and `detail` says why.
    """
    casebook = _casebook_of(path) if name and (path := _function_cases(name)) else Casebook(name, ())
    encoded = {key: values.encode(data) for key, data in (given or {}).items()}
    calls = [values.encode(list(arguments))]
    [outcome] = call_function(
        function, calls, encoded, casebook.forbidden, Limits(timeout), in_place=casebook.in_place
    )
    return (
        replace(outcome, detail=refusal(outcome.detail, casebook)) if outcome.status == "refused" else outcome
    )


def try_program(path: str | os.PathLike[str], stdin: str, *, timeout: float = Limits.seconds) -> Outcome:
    """One run of a program, as a test would make it. If it cannot be run, `detail` says why it is refused."""
    file = Path(path)
    try:
        cases = find_cases(file.stem, file.parent, suffixes=[".cases"])
        casebook = _casebook_of(cases) if cases else Casebook(file.stem, ())
        program = Program(_lasting_runner(), Folder(file.parent), file.name, casebook.forbidden)
        [outcome] = program.run_each([ProgramCase("", stdin)], Limits(timeout))
    except CannotGrade as error:
        return Outcome("refused", detail=str(error))
    return (
        replace(outcome, detail=refusal(outcome.detail, casebook)) if outcome.status == "refused" else outcome
    )


# A simulator tries an answer at each move: starting an interpreter or reading the cases again would be felt.
_casebook_of = functools.cache(read_casebook)


@functools.cache
def _lasting_runner() -> Runner:
    runner = local_runner()
    atexit.register(runner.close)
    return runner


def _function_cases(name: str) -> Path | None:
    return find_cases(name, Path(), suffixes=[".json"])


def _loaded(casebook: Casebook) -> str:
    return say("report.loaded", count=len(casebook.cases), origin=casebook.origin)


def _programs(path: Path) -> list[Path]:
    """The file itself; without an extension, that name in every language; `EP7_6` for `EP07_06`."""
    try:
        if path.suffix and path.is_file():
            return [path]
        suffixes = [path.suffix.lower()] if path.suffix else PROGRAM_SUFFIXES
        name = canonical_name(path.stem)
        files = [file for file in sorted(path.parent.glob("*.*")) if canonical_name(file.stem) == name]
        found = [file for suffix in suffixes for file in files if file.suffix.lower() == suffix]
    except (OSError, ValueError):
        found = []
    if not found:
        raise CannotGrade(say("suite.no-file", path=path))
    return found


def _merged(reports: list[Report]) -> Report:
    """One report for a program written in several languages."""
    if len(reports) == 1:
        return reports[0]
    return replace(
        reports[0],
        name=Path(reports[0].name).stem,
        cases=[replace(case, name=f"{each.name} · {case.name}") for each in reports for case in each.cases],
        diagnosis=[
            replace(finding, hint=say("labelled", label=each.name, text=finding.hint))
            for each in reports
            for finding in each.diagnosis
        ],
        score=mean_score([each.score for each in reports]),
        header=[reports[0].header[0], *(each.header[1] for each in reports)],
    )
