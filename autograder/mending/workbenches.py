"""The places where an answer is mended: each can run a search, and test another version of the answer."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import PurePath
from typing import Any, Protocol

from autograder.judge import Judged, judge
from autograder.mending import entry
from autograder.mending.answer import WORD
from autograder.mending.guard import changing_nothing, copy_of
from autograder.mending.task import Task
from autograder.model import Casebook, Limits
from autograder.objects import namespace_of
from autograder.run.execute import OwnCode, execute, remember_source
from autograder.run.functions import call_function
from autograder.run.inspection import imported_modules
from autograder.run.limits import AFTER_A_LOOP
from autograder.run.plan import Files, Plan, Runner, RunScript
from autograder.run.programs import Program, preloadable

# A count ends the search. This limit only stops a candidate that is stuck in one long call.
SEARCH_LIMITS = Limits(seconds=60)
SEARCH_SCRIPT = "autograder-search.py"


def limits_of_a_function(limits: Limits, is_hurried: bool) -> Limits:
    """The limits for one version of a function. With a fault left in, it may loop on every other case."""
    return replace(limits, seconds=AFTER_A_LOOP * limits.seconds) if is_hurried else limits


class Workbench(Protocol):
    """Runs versions of one answer. `known_names` are the globals that a function finds around it."""

    known_names: Collection[str]

    def search(self, task: Task) -> str:
        """Run a search, and return its reply, which may be anything."""

    def test(self, code: str, is_hurried: bool = False) -> Judged:
        """Judge this code on the visible cases. If it `is_hurried`, an endless loop gets less time."""


class ProgramWorkbench:
    """The workbench of a Python program, the `file` among `files`. It runs on copies of the files."""

    known_names: Collection[str] = ()

    def __init__(self, runner: Runner, files: Files, file: str, casebook: Casebook, limits: Limits) -> None:
        self._runner, self._file, self._casebook, self._limits = runner, file, casebook, limits
        # A student's folder may be large, so only its modules and the files named in the program are copied.
        words = set(WORD.findall(files[file].decode(errors="replace")))
        self._files = {
            name: files[name] for name in files if PurePath(name).stem in words or name.endswith(".py")
        }

    def search(self, task: Task) -> str:
        script = f"import {entry.__name__} as entry; entry.main()"
        data = self._casebook.data
        files = {**self._files, **data, **self._casebook.helpers, SEARCH_SCRIPT: script.encode()}
        action = RunScript(SEARCH_SCRIPT, [(task.to_json(), ())], data=list(data), limits=SEARCH_LIMITS)
        events = self._runner.run(
            files, Plan([action], [entry.__name__, *preloadable(imported_modules(task.code))])
        )
        return events[-1].outcome.stdout.strip().rpartition("\n")[2] if events else ""

    def test(self, code: str, is_hurried: bool = False) -> Judged:
        program = Program.under(self._casebook, self._runner, self.files_with(code), self._file)
        cases = self._casebook.program_cases
        outcomes = program.run_together(cases, self._limits) or program.run_each(
            cases, self._limits, is_hurried
        )
        return judge(self._casebook, outcomes)

    def files_with(self, code: str) -> Files:
        """The program's files, with this code in place of the student's."""
        return {**self._files, self._file: code.encode(errors="replace")}


class NotebookWorkbench:
    """The workbench of a function in the student's own kernel. It runs on copies of their variables."""

    def __init__(self, function: Callable[..., Any], casebook: Casebook, limits: Limits) -> None:
        self._namespace: dict[str, Any] = namespace_of(function)
        self._casebook, self._limits = casebook, limits
        self.known_names: Collection[str] = list(self._namespace)

    def search(self, task: Task) -> str:
        outcome = execute(
            lambda: entry.search(task.to_json(), self._namespace), OwnCode({}, ""), SEARCH_LIMITS
        )
        return str(outcome.value)

    def test(self, code: str, is_hurried: bool = False) -> Judged:
        book, label = self._casebook, "<mended>"
        namespace = copy_of(self._namespace, WORD.findall(code))
        remember_source(label, code)
        with changing_nothing():
            defining = execute(
                lambda: exec(compile(code, label, "exec"), namespace), OwnCode(namespace, ""), self._limits
            )
            if defining.status != "finished":
                return judge(book, [defining] * len(book.cases))
            function = namespace[book.name]
            outcomes = call_function(
                function,
                book.calls,
                book.given,
                book.forbidden,
                limits_of_a_function(self._limits, is_hurried),
                in_place=book.in_place,
            )
            return judge(book, outcomes)
