"""Run a student's program on the inputs of some cases. The expected outputs never reach its process."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Self

from autograder.messages import say
from autograder.model import EMPTY, CannotGrade, Casebook, Crash, Limits, Outcome, ProgramCase
from autograder.run import inspection
from autograder.run.languages import CODE_SUFFIXES, PYTHON, SourceFiles, language_of
from autograder.run.limits import AFTER_A_LOOP, paced
from autograder.run.plan import Action, Event, Files, Plan, RunCommand, Runner, RunScript

MAX_PROGRAM_BYTES = 2**20
COMPILER_LIMITS = Limits(seconds=60, memory_mb=1024)
# The shortest time limit for a program that is not in Python: Java, Node or R need this long to start.
START_SECONDS = 0.15

# Libraries that may be imported ahead of a program. Importing them takes longer than most programs run, and
# has no side effect that a program could notice.
HEAVY_LIBRARIES = ("matplotlib", "numpy", "pandas", "scipy", "skimage", "sklearn")
LIGHT_LIBRARIES = (
    *("argparse", "array", "bisect", "csv", "decimal", "fractions", "heapq", "math", "random"),
    *("statistics", "string"),
)


def preloadable(modules: Iterable[str]) -> list[str]:
    """Select, among the modules that a student imports, those that are safe to import outside the sandbox."""
    safe = []
    for module in modules:
        is_known = module.partition(".")[0] in (*HEAVY_LIBRARIES, *LIGHT_LIBRARIES)
        # Importing a deeper or private module, such as `numpy.f2py.__main__`, may run a command.
        if is_known and module.count(".") < 2 and "._" not in module:
            safe.append(module)
    return sorted(safe)


class Program:
    """A student's program, in any language, ready to be run on cases: the file `name` among `files`.

    It is compiled once, at its first run. `helpers` are modules that the teacher supplies: each replaces any
    file of the student's that has its name. So do the teacher's `data` files, which the program finds beside
    it and in its working folder. `forbidden` lists the banned libraries.
    """

    def __init__(
        self,
        runner: Runner,
        files: Files,
        name: str,
        forbidden: Mapping[str, str] | None = None,
        merge_stderr: bool = False,
        helpers: Files | None = None,
        data: Files | None = None,
    ) -> None:
        self._data = {file: content for file, content in (data or {}).items() if file != name}
        own, helpers = files, {**self._data, **(helpers or {})}
        if helpers:
            code = (file for file in files if file.lower().endswith(CODE_SUFFIXES))
            own = {file: files[file] for file in code if file == name or file not in helpers}
            files = {**helpers, **own}
        self._runner, self._files, self._name, self._merge_stderr = runner, files, name, merge_stderr
        self._forbidden = dict(forbidden or {})
        self._helpers = [file for file in helpers or () if file != name]
        self._sources = None if language_of(name) is PYTHON else SourceFiles(files, name)
        self._compiled: Files | None = None
        self._preload: list[str] = []
        source = files[name]
        if len(source) > MAX_PROGRAM_BYTES:
            raise CannotGrade(say("program.too-large", file=name))
        # The outcome of every case, if it is known without running: the program is empty, uses a banned
        # library, or does not compile.
        self._known_outcome: Outcome | None = None
        if self._sources and self._sources.has_no_code:
            self._known_outcome = Outcome("not-attempted", detail=EMPTY)
        elif not self._sources and (tree := inspection.parse(source)):
            libraries, names, own_modules = inspection.imports_of(tree, own)
            # Preload what the teacher's helpers import too. Bans apply to the student's own files alone.
            self._preload = preloadable(inspection.imports_of(tree, files)[0] if helpers else libraries)
            if inspection.is_blank(tree.body) and not own_modules:
                self._known_outcome = Outcome("not-attempted", detail=EMPTY)
            elif ban := inspection.broken_ban(names, self._forbidden):
                self._known_outcome = Outcome("refused", detail=ban)

    @classmethod
    def under(cls, casebook: Casebook, runner: Runner, files: Files, name: str) -> Self:
        """Make a Program that follows an exercise's settings: its bans, comparison, helpers and data."""
        merge_stderr = casebook.compare == "vpl"
        return cls(runner, files, name, casebook.forbidden, merge_stderr, casebook.helpers, casebook.data)

    def with_source(self, source: bytes) -> Self:
        """A copy of this Python program with another source, whose imports are assumed to be the same."""
        variant = copy.copy(self)
        variant._files = {**self._files, self._name: source}
        return variant

    def run_each(self, cases: Sequence[ProgramCase], limits: Limits, hurried: bool = False) -> list[Outcome]:
        """Run each case in a process of its own. This is slower than `run_together`, but always exact."""
        least = START_SECONDS if self._sources else 0.0
        return list(paced(cases, limits, self._run_one, hurried=hurried, least_seconds=least))

    def run_together(self, cases: Sequence[ProgramCase], limits: Limits) -> list[Outcome] | None:
        """Run all cases in one process. This is ten times as fast, but a case may leave state for the next.

        Returns None when the caller must use `run_each`: the program is not in Python, or a case is slow,
        hits a limit or kills the process.
        """
        if self._known_outcome or self._sources or len(cases) < 2 or any(case.program for case in cases):
            return None
        outcomes = self.run_in_a_row(cases, replace(limits, seconds=AFTER_A_LOOP * limits.seconds))
        if len(outcomes) != len(cases) or outcomes[-1].status in ("timeout", "limit"):
            return None
        return outcomes

    def run_in_a_row(self, cases: Sequence[ProgramCase], limits: Limits) -> list[Outcome]:
        """Run a Python program on the cases in one process, until one hits a limit or kills it."""
        events = self._run(self._files, self._script(cases, limits))
        return [event.outcome for event in events if event.kind == "outcome"]

    def _script(self, cases: Sequence[ProgramCase], limits: Limits) -> RunScript:
        inputs = [(case.input, case.arguments) for case in cases]
        return RunScript(
            self._name,
            inputs,
            self._merge_stderr,
            data=list(self._data),
            forbidden=self._forbidden,
            helpers=self._helpers,
            limits=limits,
        )

    def _run_one(self, case: ProgramCase, limits: Limits) -> Outcome:
        if self._sources and self._compiled is None and not self._known_outcome:
            self._compile(self._sources)
        if self._known_outcome:
            return self._known_outcome
        files = self._files
        if case.program:
            if case.program not in files:
                return Outcome("crashed", crash=Crash("FileNotFoundError", case.program), exit_code=-1)
            command = [case.program]
        elif self._sources:
            command = self._sources.command(self._sources.language.run, limits.memory_mb)
            files = {**self._data, **(self._compiled or {})}
        else:
            return _ending(self._run(files, self._script([case], limits)))
        suffix = language_of(self._name).suffix
        action = RunCommand(
            [*command, *case.arguments], suffix, case.input, self._merge_stderr, limits=limits
        )
        return _ending(self._run(files, action))

    def _compile(self, sources: SourceFiles) -> None:
        self._compiled = sources.files
        if sources.language.compile:
            command = sources.command(sources.language.compile, COMPILER_LIMITS.memory_mb)
            action = RunCommand(
                command,
                sources.language.suffix,
                merge_stderr=True,
                returns_files=True,
                limits=COMPILER_LIMITS,
            )
            events = self._run(sources.files, action)
            self._compiled = events[-1].files
            if (ending := _ending(events)).status != "finished" or ending.exit_code:
                self._known_outcome = sources.compilation_error(ending.stdout)

    def _run(self, files: Files, action: Action) -> list[Event]:
        return self._runner.run(files, Plan([action], self._preload))


def _ending(events: Sequence[Event]) -> Outcome:
    """The last outcome among these events, or a crash if there is none."""
    endings = (event.outcome for event in reversed(events) if event.kind in ("outcome", "stopped"))
    return next(endings, Outcome("crashed"))
