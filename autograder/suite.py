"""The student's side, from end to end: find the cases, run the answer, judge it, show the report."""

import copy
import inspect
import json
import linecache
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder.casebook import (
    canonical_name,
    casebook_at,
    casebook_of_mapping,
    find_casebook,
    find_cases,
    read_casebook,
    read_data,
    read_helpers,
    with_tolerance,
)
from autograder.judge import Judged, judge
from autograder.mending.answer import Answer
from autograder.mending.mend import Mending, mend
from autograder.messages import concatenated, language_code, say, speaking
from autograder.model import CannotGrade, Casebook, Finding, Limits, Report, Score
from autograder.notebook import as_text
from autograder.objects import functions_of
from autograder.program_files import ProgramFile, program_from_text, programs_on_disk
from autograder.report import report_of
from autograder.run.functions import call_function
from autograder.run.languages import PYTHON, language_of
from autograder.run.programs import Program
from autograder.run.runners import local_runner
from autograder.score import mean_score, needs_mending
from autograder.show import history, jupyter
from autograder.show.callees import Callees, Helper
from autograder.show.screens import Screen, current_screen
from autograder.show.sources import Source, function_sources, program_sources
from autograder.show.where import SearchState
from autograder.subject import Shows, current_subject
from autograder.vpl.matching import COMPARISONS

jupyter.follow_kernel()

Place = str | os.PathLike[str]


@dataclass
class _ProgramDefaults:
    """What `use_cases` has set, for the tests of programs that do not say otherwise."""

    cases: Place | None = None
    tolerance: float | None = None


_defaults = _ProgramDefaults()


def use_cases(place: Place | None, *, tolerance: float | None = None) -> None:
    """From now on, take programs' cases from this folder or web address, and from nowhere else.

        use_cases("https://example.org/cap{number}/casos", tolerance=0.011)

    `{number}` is the first number in a program's name: 07 for EP07_06. `tolerance` is that of `TestSuite`.
    `use_cases(None)` goes back to looking for `casos/`.
    """
    _defaults.cases, _defaults.tolerance = place, tolerance


@dataclass(frozen=True)
class _Code:
    """What `run_code` was given: a program's text, and perhaps its cases."""

    text: str
    cases: Mapping[str, Mapping[str, str]] | None


@dataclass(frozen=True)
class _Tested:
    """An answer that has been run on its cases, and all that its report needs.

    `mend_answer` runs the search. It is None if the answer's text is unknown, or is not Python.
    `helpers` are the functions from other cells whose definitions end the answer's text.
    """

    judged: Judged
    name: str
    header: Sequence[str]
    answer: Answer | None = None
    mend_answer: Callable[[], Mending] | None = None
    wrong_callee: str = ""
    helpers: Sequence[Helper] = ()

    def needs_search(self, finds_faults: bool) -> bool:
        """Whether to mend the answer: if its mark depends on that, or if asked with `finds_faults`."""
        if self.mend_answer is None or all(self.judged.passed) or self.judged.has("refused"):
            return False
        return finds_faults or needs_mending(self.judged)

    def mending(self, finds_faults: bool) -> Mending | None:
        """Run the search if it is needed."""
        return self.mend_answer() if self.mend_answer and self.needs_search(finds_faults) else None

    def report(self, mending: Mending | None = None) -> Report:
        return report_of(
            self.judged,
            self.name,
            self.header,
            answer=self.answer,
            mending=mending,
            wrong_callee=self.wrong_callee,
        )


class TestSuite:
    """Test a program or a function against its cases.

        TestSuite("EP07_06.py").run()           # against casos/EP07_06.cases
        TestSuite(distance_euclidienne).run()   # against the cases of that name
        TestSuite("tri.py", cases="tri.cases", compare="vpl", timeout=2).run()
        TestSuite(vote).where()                 # also shows the lines to look at

    `timeout` (seconds), `memory_mb` and `output_kb` are the limits of each case.
    `lang` is the report's language, "fr", "en" or "pt"; by default, the course's.
    `helpers` are the teacher's modules that a program may import, such as `["morph.py"]`.
    `data` are the files or folders that a program may open, and `tolerance` the gap allowed on its numbers.
    `cases` is a file, its folder, or the web address of either.
    `points` are the question's, where an assignment takes it for other points than its cases were built with.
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
        data: Sequence[Place] = (),
        tolerance: float | None = None,
        points: float | None = None,
    ) -> None:
        self.points = points
        self.data: list[Any] = (
            list(data) if isinstance(data, Iterable) and not isinstance(data, str) else [data]
        )
        self.tolerance = tolerance
        self._code: _Code | None = None
        self.helpers = [helpers] if isinstance(helpers, str | os.PathLike) else helpers
        self.target = target
        self.lang = lang
        self.cases = cases
        self.compare = compare
        self.limits = Limits(timeout, memory_mb, output_kb)
        # A lambda, a wrapper or an alias lacks the exercise's name, so the caller's names for it are kept.
        caller = sys._getframe(1)
        self._names = [name for name in caller.f_code.co_names if caller.f_globals.get(name) is target]

    def run(self) -> Report:
        """Test the answer and show the report: as HTML in a notebook, as text in a terminal."""
        return self.run_on(current_screen(_calling_code()))

    def where(self) -> Report:
        """Test the answer, and show the report with the lines that are likely to be faulty."""
        return self.run_on(current_screen(_calling_code()), finds_faults=True)

    def run_code(
        self, code: str, cases: Mapping[str, Mapping[str, str]] | None = None, *, where: bool = False
    ) -> Report:
        """Test a program that is given as text, and show the report, with its faulty lines if `where`.

            TestSuite("EP01_01").run_code(code)
            TestSuite("double").run_code(code, {"two": {"input": "2", "output": "4"}})

        No file is written. Without `cases`, those of the exercise are used.
        """
        suite = copy.copy(self)
        suite._code = _Code(code, cases)
        return suite.run_on(current_screen(_calling_code()), finds_faults=where)

    def evaluate(self) -> jupyter.ShownReport:
        """Test the answer and return the report, without showing it."""
        return self.run_on(Screen())

    def run_on(self, screen: Screen, finds_faults: bool = False) -> jupyter.ShownReport:
        """Test the answer and show the report on this screen, with its faulty lines if `finds_faults`."""
        try:
            lang = None if self.lang is None else language_code(self.lang)
        except CannotGrade as error:
            return screen.show_report(jupyter.ShownReport("lang", error=error.message))
        with speaking(lang):
            try:
                subject = current_subject()
                if subject and subject.shows is not Shows.ALL:
                    report = self._shown(self._report_without_mark(subject.shows), lang)
                else:
                    report = self._report(self._test(), lang, screen, finds_faults)
            except (CannotGrade, OSError) as error:
                report = self._shown(self._error_report(error), lang)
            except KeyboardInterrupt:
                screen.show_interruption()
                if history.kernel():
                    raise jupyter.Interrupted from None
                raise
            return screen.show_report(report)

    def _test(self) -> list[_Tested]:
        """Run the answer on its cases. A program has one version for each language that it is written in."""
        self._check_options()
        if callable(self.target):
            return [self._test_function(self.target)]
        if self._code:
            return self._test_programs([program_from_text(Path(self.target), self._code.text)])
        return self._test_programs(programs_on_disk(Path(self.target)))

    def _report(
        self, versions: Sequence[_Tested], lang: str | None, screen: Screen, finds_faults: bool
    ) -> jupyter.ShownReport:
        """Make the final report. If that takes a search, the screen shows the verdict first."""
        search = SearchState(finds_faults, self._where_command() if screen.is_asked_in_python else "")
        if any(each.needs_search(finds_faults) and not each.judged.is_blank for each in versions):
            verdict = _joined_report(versions, [version.report() for version in versions])
            screen.show_verdict(self._shown(replace(verdict, points=None), lang, search))

        mendings = [version.mending(finds_faults) for version in versions]
        reports = [version.report(mending) for version, mending in zip(versions, mendings, strict=True)]
        report = _joined_report(versions, reports)
        for version, mending, own_report in zip(versions, mendings, reports, strict=True):
            if own_report.faults or own_report.may_find_faults or (mending and not own_report.is_blank):
                is_complete = mending is not None and all(mending.judged.passed)
                file = version.name if len(versions) > 1 else ""
                search = replace(search, is_complete=is_complete, file=file, helpers=version.helpers)
                return replace(
                    self._shown(report, lang, search),
                    faults=own_report.faults,
                    code=own_report.code,
                    may_find_faults=own_report.may_find_faults,
                    find_faults=lambda: self._report(versions, lang, Screen(), finds_faults=True),
                )
        return self._shown(report, lang)

    def _report_without_mark(self, shows: Shows) -> Report:
        """The report of a subject that shows its examples alone, or nothing: it has no hint and no points."""
        name = self._names[0] if callable(self.target) and self._names else Path(str(self.target)).stem
        if shows is Shows.NOTHING or not find_cases(name):
            return Report(name, score=Score(doubt=say("subject.shows-nothing")))
        version, *_ = self._test()
        unknown = Score(doubt=say("subject.shows-examples"))
        header = [*version.header[1:], unknown.doubt]
        report = report_of(
            version.judged, version.name, header, answer=version.answer, earned=unknown, with_hints=False
        )
        return replace(report, points=None)

    def _shown(
        self, report: Report, lang: str | None, search: SearchState | None = None
    ) -> jupyter.ShownReport:
        return jupyter.ShownReport(
            **vars(report), sources=self._sources(), find_sources=self._sources, lang=lang, search=search
        )

    def _error_report(self, error: CannotGrade | OSError) -> Report:
        name = str(getattr(self.target, "__name__", self.target))
        if isinstance(error, CannotGrade):
            return Report(name, error=error.message)
        return Report(name, error=say("labelled", label=error.filename or name, text=f"{error.strerror}."))

    def _where_command(self) -> str:
        """The line of code that shows the faulty lines of this same test."""
        if callable(self.target):
            arguments = [self._names[0] if self._names else getattr(self.target, "__name__", "...")]
        else:
            arguments = [_literal(self.target)]
        if self.cases is not None:
            arguments.append(f"cases={_literal(self.cases)}")
        if self.compare != "strict":
            arguments.append(f"compare={_literal(self.compare)}")
        if self.helpers:
            arguments.append(f"helpers=[{', '.join(map(_literal, self.helpers))}]")
        if self.data:
            arguments.append(f"data=[{', '.join(map(_literal, self.data))}]")
        if self.tolerance is not None:
            arguments.append(f"tolerance={self.tolerance}")
        if self.points is not None:
            arguments.append(f"points={self.points}")
        method = "where()"
        if self._code:
            method = f"run_code({'code, cases' if self._code.cases else 'code'}, where=True)"
        return f"TestSuite({', '.join(arguments)}).{method}"

    def _sources(self) -> list[Source]:
        """The current code of the answer in a notebook, by which a report knows that it is out of date."""
        if self._code or not (shell := history.kernel()):
            return []
        if isinstance(self.target, str | os.PathLike):
            try:
                paths = [program.path for program in programs_on_disk(Path(self.target))]
            except CannotGrade:
                paths = [Path(self.target)] if Path(self.target).suffix else []
            return [source for path in paths for source in program_sources(path)]
        name = self._names[0] if self._names else ""
        function = shell.user_ns.get(name, self.target)
        return function_sources(function, alias="" if getattr(function, "__name__", "") == name else name)

    def _check_options(self) -> None:
        if not (callable(self.target) or isinstance(self.target, str | os.PathLike)):
            raise CannotGrade(say("suite.bad-target"))
        if callable(self.target) and (self._code or self.data or self.tolerance is not None):
            raise CannotGrade(say("suite.programs-only"))
        if self._code and not isinstance(self._code.text, str):
            raise CannotGrade(say("suite.bad-code"))
        for place in (self.cases or "", _defaults.cases or "", *self.data):
            if not isinstance(place, str | os.PathLike):
                raise CannotGrade(say("suite.bad-place", value=repr(place)[:80]))
        if not (self.points is None or (isinstance(self.points, int | float) and 0 <= self.points < 1e6)):
            raise CannotGrade(say("suite.bad-points"))
        if self.compare not in COMPARISONS:
            raise CannotGrade(say("suite.bad-compare", value=repr(self.compare)))
        if not all(
            isinstance(limit, int | float) and 0 < limit < 1e6 for limit in vars(self.limits).values()
        ):
            raise CannotGrade(say("suite.bad-limit"))
        self.limits = Limits(self.limits.seconds, int(self.limits.memory_mb), int(self.limits.output_kb))

    def _casebook(self, name: str, suffix: str, *starts: Path) -> Casebook:
        place = _defaults.cases if self.cases is None and suffix == ".cases" else self.cases
        if self._code and self._code.cases:
            casebook = casebook_of_mapping(name, self._code.cases, self.compare)
        elif place is None or current_subject():
            casebook = find_casebook(name, *starts, suffixes=[suffix], compare=self.compare)
        else:
            casebook = casebook_at(place, canonical_name(name) + suffix, self.compare)
        if casebook.is_program != (suffix == ".cases"):
            message_id = "suite.cases-of-program" if casebook.is_program else "suite.cases-of-function"
            raise CannotGrade(say(message_id, origin=casebook.origin))
        return casebook if self.points is None else replace(casebook, points=self.points)

    def _test_programs(self, programs: Sequence[ProgramFile]) -> list[_Tested]:
        """Test a program, which the student may have written in several languages."""
        names = [program.path.name for program in programs]
        testing = [
            say("report.testing-program", language=language_of(name).name, file=name) for name in names
        ]
        if self._code:
            testing = [say("report.testing-code", language=language_of(names[0]).name)]
        casebook = self._program_casebook(programs[0].path)
        header = [_loaded(casebook), *testing]
        if casebook.tolerance is not None:
            header.insert(1, say("report.tolerance", gap=f"{casebook.tolerance:g}"))
        return [self._test_program(program, casebook, header) for program in programs]

    def _program_casebook(self, path: Path) -> Casebook:
        casebook = self._casebook(path.stem, ".cases", path.parent, Path())
        helpers, data = read_helpers(map(Path, self.helpers)), read_data(map(Path, self.data))
        tolerance = _defaults.tolerance if self.tolerance is None else self.tolerance
        return with_tolerance(replace(casebook, helpers=helpers, data=data), tolerance)

    def _test_program(self, file: ProgramFile, casebook: Casebook, header: Sequence[str]) -> _Tested:
        name = file.path.name
        with local_runner() as runner:
            program = Program.under(casebook, runner, file.files, name)
            outcomes = program.run_each(casebook.program_cases, self.limits)
        judged = judge(casebook, outcomes)
        is_python = language_of(name) is PYTHON
        cells = [] if self._code else [*_typed_cells(), history.written_texts.get(name, "")]
        answer = Answer.among(as_text(file.files[name]), cells, is_python)

        def mend_program() -> Mending:
            # Imported late: a right answer should not wait for the search to load.
            from autograder.mending.workbenches import ProgramWorkbench

            with local_runner() as runner:
                return mend(answer, judged, ProgramWorkbench(runner, file.files, name, casebook, self.limits))

        return _Tested(judged, name, header, answer, mend_program if is_python else None)

    def _test_function(self, function: Callable[..., Any]) -> _Tested:
        name = getattr(function, "__name__", type(function).__name__)
        if name not in self._names:
            name = next((each for each in self._names if _function_cases(each)), name)
        casebook = self._casebook(name, ".json", Path())
        judged = self._judge_function(function, casebook)
        testing = "report.testing-class" if isinstance(function, type) else "report.testing-function"
        header = [_loaded(casebook), say(testing, name=name)]
        answer = _answer_defining(function, casebook.name)
        if all(judged.passed):
            return _Tested(judged, "", header, answer)
        callees = Callees(function)
        wrong_callee = self._wrong_callee(callees)
        if wrong_callee or answer is None:
            return _Tested(judged, "", header, answer, wrong_callee=wrong_callee)
        helpers = callees.helpers()
        whole = answer.with_helpers([helper.definition for helper in helpers])

        def mend_function() -> Mending:
            from autograder.mending.workbenches import NotebookWorkbench

            return mend(whole, judged, NotebookWorkbench(function, casebook, self.limits))

        return _Tested(judged, "", header, whole, mend_function, helpers=helpers)

    def _wrong_callee(self, callees: Callees) -> str:
        """The name of another answer among these callees that fails its own cases or is missing, or ""."""
        for callee in callees.defined:
            path = callees.cases_of(callee.__name__)
            if path and not all(self._judge_function(callee, read_casebook(path)).passed):
                return callee.__name__
        return callees.missing_answer()

    def _judge_function(self, function: Callable[..., Any], casebook: Casebook) -> Judged:
        outcomes = call_function(
            function,
            casebook.calls,
            casebook.given,
            casebook.forbidden,
            self.limits,
            in_place=casebook.in_place,
        )
        # Python shows each warning only once, unless the filters change. This makes every test show it again.
        with warnings.catch_warnings(action="default"):
            return judge(casebook, outcomes)


def _answer_defining(function: Callable[..., Any], name: str) -> Answer | None:
    """The cell or the file in which the student defined `name`, or None if it cannot be read."""
    # A class does not know its file, but its methods do.
    function = inspect.unwrap(next(iter(functions_of(function)), function))
    if getattr(function, "__qualname__", "").partition(".")[0] != name or not hasattr(function, "__code__"):
        return None
    linecache.checkcache(function.__code__.co_filename)
    code = "".join(linecache.getlines(function.__code__.co_filename))
    return Answer.among(code, _typed_cells()) if code else None


def _calling_code() -> str:
    """The text of the cell or the file that called `run` or `where`, two frames above this one."""
    return "".join(linecache.getlines(sys._getframe(2).f_code.co_filename))


def _literal(text: str | os.PathLike[str]) -> str:
    """A text or a path as Python code, in the double quotes that the course's cells use."""
    return json.dumps(os.fspath(text), ensure_ascii=False)


def _typed_cells() -> list[str]:
    return [typed for typed, _ in history.executed_cells()]


def _function_cases(name: str) -> Path | None:
    return find_cases(name, Path(), suffixes=[".json"])


def _loaded(casebook: Casebook) -> str:
    return say("report.loaded", count=len(casebook.cases), origin=casebook.origin)


def _joined_report(versions: Sequence[_Tested], reports: Sequence[Report]) -> Report:
    """Join the reports on a program's files, one for each language. Cases and hints then name their file."""
    if len(reports) == 1:
        return reports[0]
    cases, diagnosis = [], []
    for version, report in zip(versions, reports, strict=True):
        cases += [replace(case, name=concatenated([version.name, case.name], " · ")) for case in report.cases]
        for finding in report.diagnosis:
            hint = say("labelled", label=version.name, text=finding.hint)
            diagnosis.append(Finding(finding.id, finding.step, hint))
    first = reports[0]
    return Report(
        name=Path(first.name).stem,
        cases=cases,
        diagnosis=diagnosis,
        score=mean_score([report.score for report in reports]),
        header=first.header,
        step_titles=first.step_titles,
        points=first.points,
    )
