"""The student's side, from end to end: find the cases, run the answer, judge it, show the report."""

import atexit
import functools
import inspect
import linecache
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder import values
from autograder.casebook import canonical_name, find_casebook, find_cases, read_casebook, read_helpers
from autograder.diagnosis import diagnose
from autograder.judge import Judged, case_results, judge, with_refusal_explained, without_allowed_changes
from autograder.mending.answer import Answer
from autograder.mending.mend import mend
from autograder.mending.workbenches import NotebookWorkbench, ProgramWorkbench, Workbench
from autograder.messages import language_code, say, speaking
from autograder.model import CannotGrade, Casebook, Finding, Limits, Outcome, ProgramCase, Report
from autograder.notebook import as_text
from autograder.report import report_of
from autograder.run.functions import call_function, functions_used
from autograder.run.languages import PROGRAM_SUFFIXES, PYTHON, language_of
from autograder.run.plan import Folder, Runner
from autograder.run.programs import Program
from autograder.run.runners import local_runner
from autograder.score import mean_score, needs_mending, score
from autograder.show import history, jupyter
from autograder.show.sources import Source, function_sources, program_sources
from autograder.show.text import print_report
from autograder.vpl.matching import COMPARISONS

jupyter.follow_kernel()


@dataclass(frozen=True)
class _Tested:
    """An answer that has been run on its cases, and all that its report needs.

    `open_workbench` is None if the answer cannot be mended: its text is unknown, or is not Python.
    """

    judged: Judged
    name: str
    header: Sequence[str]
    answer: Answer | None = None
    open_workbench: Callable[[], AbstractContextManager[Workbench]] | None = None
    wrong_callee: str = ""

    def report(self, finds_faults: bool = False) -> Report:
        """The report. The answer is mended if its mark depends on that, or if asked with `finds_faults`."""
        mending = None
        if self.answer and self.open_workbench and not all(self.judged.passed):
            if finds_faults or needs_mending(self.judged):
                with self.open_workbench() as workbench:
                    mending = mend(self.answer, self.judged, workbench)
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
        # A lambda, a wrapper or an alias lacks the exercise's name, so the caller's names for it are kept.
        caller = sys._getframe(1)
        self._names = [name for name in caller.f_code.co_names if caller.f_globals.get(name) is target]

    def run(self) -> Report:
        """Test the answer and show the report: as HTML in a notebook, as text in a terminal."""
        report = self.evaluate()
        if history.kernel():
            jupyter.show_by_end_of_cell(report)
        elif sys.platform != "emscripten":
            with speaking(report.lang):
                print_report(report)
        return report

    def evaluate(self) -> jupyter.ShownReport:
        """Test the answer and return the report, without showing it."""
        try:
            lang = None if self.lang is None else language_code(self.lang)
        except CannotGrade as error:
            return jupyter.ShownReport("lang", error=error.message)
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
                report = self._test_function(self.target).report()
            else:
                report = self._test_programs(_programs(Path(self.target)))
        except CannotGrade as error:
            report = Report(name, error=error.message)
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
        """The current code of the answer in a notebook, by which a report knows that it is out of date."""
        if not (shell := history.kernel()):
            return []
        if isinstance(self.target, str | os.PathLike):
            try:
                paths = _programs(Path(self.target))
            except CannotGrade:
                paths = [Path(self.target)] if Path(self.target).suffix else []
            return [source for path in paths for source in program_sources(path)]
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

    def _test_programs(self, paths: Sequence[Path]) -> Report:
        """Test a program, which the student may have written in several languages."""
        testing, by_file = [], {}
        for path in paths:
            testing.append(
                say("report.testing-program", language=language_of(path.name).name, file=path.name)
            )
            by_file[path.name] = self._judge_program(path)
        first = by_file[paths[0].name]
        header = [_loaded(first.casebook), *testing]
        if len(paths) == 1:
            return self._tested_program(paths[0], first, header).report()
        return _report_of_several(by_file, paths[0].stem, header)

    def _tested_program(self, path: Path, judged: Judged, header: Sequence[str]) -> _Tested:
        is_python = language_of(path.name) is PYTHON
        answer = Answer.among(as_text(path.read_bytes()), _typed_cells(), is_python)

        @contextmanager
        def open_workbench() -> Iterator[Workbench]:
            with local_runner() as runner:
                yield ProgramWorkbench(runner, Folder(path.parent), path.name, judged.casebook, self.limits)

        return _Tested(judged, path.name, header, answer, open_workbench if is_python else None)

    def _judge_program(self, path: Path) -> Judged:
        casebook = self._casebook(path.stem, ".cases", path.parent, Path())
        casebook = replace(casebook, helpers=read_helpers(map(Path, self.helpers)))
        with local_runner() as runner:
            program = Program.under(casebook, runner, Folder(path.parent), path.name)
            outcomes = program.run_each(casebook.program_cases, self.limits)
        return judge(casebook, outcomes)

    def _test_function(self, function: Callable[..., Any]) -> _Tested:
        name = getattr(function, "__name__", type(function).__name__)
        if name not in self._names:
            name = next((each for each in self._names if _function_cases(each)), name)
        casebook = self._casebook(name, ".json", Path())
        judged = self._judge_function(function, casebook)
        wrong_callee = "" if all(judged.passed) else self._wrong_callee(function)
        header = [_loaded(casebook), say("report.testing-function", name=name)]
        answer = _answer_defining(function, casebook.name)
        if wrong_callee or answer is None:
            return _Tested(judged, "", header, answer, wrong_callee=wrong_callee)
        workbench = NotebookWorkbench(function, casebook, self.limits)
        return _Tested(judged, "", header, answer, lambda: nullcontext(workbench))

    def _wrong_callee(self, function: Callable[..., Any]) -> str:
        """The name of a function that this one calls and that fails its own cases, or ""."""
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
        # Python shows each warning only once, unless the filters change. This makes every test show it again.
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
    """Call a function once, on copies of these arguments, as a test would. The outcome's `value` is encoded.

    With the `name` of an exercise, that exercise's bans apply, and `detail` says which one was broken.
    """
    casebook = _casebook_of(path) if name and (path := _function_cases(name)) else Casebook(name, ())
    encoded = {key: values.encode(data) for key, data in (given or {}).items()}
    calls = [values.encode(list(arguments))]
    [outcome] = call_function(
        function, calls, encoded, casebook.forbidden, Limits(timeout), in_place=casebook.in_place
    )
    return with_refusal_explained(without_allowed_changes(outcome, casebook), casebook)


def try_program(path: str | os.PathLike[str], stdin: str, *, timeout: float = Limits.seconds) -> Outcome:
    """Run a program once, as a test would. If it cannot be run, it is "refused" and `detail` says why."""
    file = Path(path)
    try:
        cases = find_cases(file.stem, file.parent, suffixes=[".cases"])
        casebook = _casebook_of(cases) if cases else Casebook(file.stem, ())
        program = Program(_lasting_runner(), Folder(file.parent), file.name, casebook.forbidden)
        [outcome] = program.run_each([ProgramCase("", stdin)], Limits(timeout))
    except CannotGrade as error:
        return Outcome("refused", detail=error.message)
    return with_refusal_explained(outcome, casebook)


# A simulator tries the answer at each move of the mouse, so the cases and the interpreter are kept for reuse.
_casebook_of = functools.cache(read_casebook)


@functools.cache
def _lasting_runner() -> Runner:
    runner = local_runner()
    atexit.register(runner.close)
    return runner


def _answer_defining(function: Callable[..., Any], name: str) -> Answer | None:
    """The cell or the file in which the student wrote `def name`, or None if it cannot be read."""
    function = inspect.unwrap(function)
    if getattr(function, "__qualname__", "") != name or not hasattr(function, "__code__"):
        return None
    linecache.checkcache(function.__code__.co_filename)
    code = "".join(linecache.getlines(function.__code__.co_filename))
    return Answer.among(code, _typed_cells()) if code else None


def _typed_cells() -> list[str]:
    return [typed for typed, _ in history.executed_cells()]


def _function_cases(name: str) -> Path | None:
    return find_cases(name, Path(), suffixes=[".json"])


def _loaded(casebook: Casebook) -> str:
    return say("report.loaded", count=len(casebook.cases), origin=casebook.origin)


def programs_named(target: Path, files: Iterable[str]) -> list[str]:
    """Select the file names that the target of a `TestSuite` stands for.

    A target with no extension stands for that program in every language, and `EP7_6` also finds `EP07_06`.
    """
    suffixes = [target.suffix.lower()] if target.suffix else PROGRAM_SUFFIXES
    namesakes = [file for file in files if canonical_name(Path(file).stem) == canonical_name(target.stem)]
    return [file for suffix in suffixes for file in namesakes if Path(file).suffix.lower() == suffix]


def _programs(path: Path) -> list[Path]:
    """The program files on disk that a path stands for. Raises CannotGrade if there is none."""
    try:
        if path.suffix and path.is_file():
            return [path]
        beside = [file.name for file in sorted(path.parent.glob("*.*"))]
        found = [path.parent / name for name in programs_named(path, beside)]
    except (OSError, ValueError):
        found = []
    if not found:
        raise CannotGrade(say("suite.no-file", path=path))
    return found


def _report_of_several(by_file: Mapping[str, Judged], name: str, header: Sequence[str]) -> Report:
    """Make one report on a program written in several languages. Each case and hint names its file."""
    cases, diagnosis = [], []
    for file, judged in by_file.items():
        cases += case_results(judged, file)
        for finding in diagnose(judged):
            diagnosis.append(
                Finding(finding.id, finding.step, say("labelled", label=file, text=finding.hint))
            )
    first = next(iter(by_file.values()))
    return Report(
        name=name,
        cases=cases,
        diagnosis=diagnosis,
        score=mean_score([score(judged) for judged in by_file.values()]),
        header=header,
        step_titles={step.id: step.title for step in first.guide.steps},
        points=first.casebook.points,
    )
