"""Run a student's program on the inputs of some cases. Only the inputs reach it."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Self

from autograder.messages import say
from autograder.model import EMPTY, CannotGrade, Casebook, Crash, Limits, Outcome, ProgramCase
from autograder.run import inspection
from autograder.run.languages import CODE_SUFFIXES, PYTHON, Sources, language_of
from autograder.run.limits import AFTER_A_LOOP, paced
from autograder.run.plan import Action, Event, Files, Plan, RunCommand, Runner, RunScript

MAX_PROGRAM_BYTES = 2**20
COMPILER_LIMITS = Limits(seconds=60, memory_mb=1024)
# What another language's runtime may take to start, however little time a case has left.
START_SECONDS = 0.15

# These take longer to import than a program to run, and importing them has no effect that it could see.
HEAVY_LIBRARIES = ("matplotlib", "numpy", "pandas", "scipy", "skimage", "sklearn")
LIGHT_LIBRARIES = (
    *("argparse", "array", "bisect", "csv", "decimal", "fractions", "heapq", "math", "random"),
    *("statistics", "string"),
)


def preloadable(modules: Iterable[str]) -> list[str]:
    """Those of a student's imports that an interpreter may make beforehand, unconfined."""
    return sorted(
        module
        for module in modules
        if module.partition(".")[0] in (*HEAVY_LIBRARIES, *LIGHT_LIBRARIES)
        # Deeper or private modules, such as `numpy.f2py.__main__`, may be commands.
        and module.count(".") < 2
        and "._" not in module
    )


class Program:
    """The file `name` among `files`, in any language. It is compiled once, at its first run.

    The teacher's `helpers` take the place of any file of their name.
    """

    def __init__(
        self,
        runner: Runner,
        files: Files,
        name: str,
        forbidden: Mapping[str, str] | None = None,
        merge_stderr: bool = False,
        helpers: Files | None = None,
    ) -> None:
        own = files
        if helpers:
            code = (file for file in files if file.lower().endswith(CODE_SUFFIXES))
            own = {file: files[file] for file in code if file == name or file not in helpers}
            files = {**helpers, **own}
        self._runner, self._files, self._name, self._merge_stderr = runner, files, name, merge_stderr
        self._sources = None if language_of(name) is PYTHON else Sources(files, name)
        self._compiled: Files | None = None
        self._preload: list[str] = []
        source = files[name]
        if len(source) > MAX_PROGRAM_BYTES:
            raise CannotGrade(say("program.too-large", file=name))
        # The outcome of every case, where reading or compiling the program already tells it.
        self._settled: Outcome | None = None
        if self._sources and self._sources.has_no_code:
            self._settled = Outcome("not-attempted", detail=EMPTY)
        elif not self._sources and (tree := inspection.parse(source)):
            libraries, names, own_modules = inspection.imports_of(tree, own)
            # No ban applies to what a helper imports.
            self._preload = preloadable(inspection.imports_of(tree, files)[0] if helpers else libraries)
            if inspection.is_blank(tree.body) and not own_modules:
                self._settled = Outcome("not-attempted", detail=EMPTY)
            elif ban := inspection.broken_ban(names, forbidden or {}):
                self._settled = Outcome("refused", detail=ban)

    @classmethod
    def under(cls, casebook: Casebook, runner: Runner, files: Files, name: str) -> Self:
        """With this exercise's bans, comparison and helpers."""
        return cls(runner, files, name, casebook.forbidden, casebook.compare == "vpl", casebook.helpers)

    def with_source(self, source: bytes) -> Self:
        """A variant of a Python program, which imports the same and is not inspected again."""
        variant = copy.copy(self)
        variant._files = {**self._files, self._name: source}
        return variant

    def run_each(self, cases: Sequence[ProgramCase], limits: Limits, hurried: bool = False) -> list[Outcome]:
        """Each case in a process of its own. This is the reference."""
        least = START_SECONDS if self._sources else 0.0
        return list(paced(cases, limits, self._run_one, hurried=hurried, least_seconds=least))

    def run_together(self, cases: Sequence[ProgramCase], limits: Limits) -> list[Outcome] | None:
        """All cases in one process, ten times as fast, though a case may leave something to the next.

        None where that cannot be done: another language, or a case that is slow, hits a limit or ends Python.
        """
        if self._settled or self._sources or len(cases) < 2 or any(case.program for case in cases):
            return None
        outcomes = self.run_in_a_row(cases, replace(limits, seconds=AFTER_A_LOOP * limits.seconds))
        if len(outcomes) != len(cases) or outcomes[-1].status in ("timeout", "limit"):
            return None
        return outcomes

    def run_in_a_row(self, cases: Sequence[ProgramCase], limits: Limits) -> list[Outcome]:
        """A Python program in one process, up to the first case that hits a limit or ends that process."""
        inputs = [(case.input, case.arguments) for case in cases]
        events = self._run(self._files, RunScript(self._name, inputs, self._merge_stderr, limits=limits))
        return [event.outcome for event in events if event.kind == "outcome"]

    def _run_one(self, case: ProgramCase, limits: Limits) -> Outcome:
        if self._sources and self._compiled is None and not self._settled:
            self._compile(self._sources)
        if self._settled:
            return self._settled
        files = self._files
        if case.program:
            if case.program not in files:
                return Outcome("crashed", crash=Crash("FileNotFoundError", case.program), exit_code=-1)
            command = [case.program]
        elif self._sources:
            command = self._sources.command(self._sources.language.run, limits.memory_mb)
            files = self._compiled or {}
        else:
            script = RunScript(self._name, [(case.input, case.arguments)], self._merge_stderr, limits=limits)
            return _ending(self._run(files, script))
        suffix = language_of(self._name).suffix
        action = RunCommand(
            [*command, *case.arguments], suffix, case.input, self._merge_stderr, limits=limits
        )
        return _ending(self._run(files, action))

    def _compile(self, sources: Sources) -> None:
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
                self._settled = sources.compilation_error(ending.stdout)

    def _run(self, files: Files, action: Action) -> list[Event]:
        return self._runner.run(files, Plan([action], self._preload))


def _ending(events: Sequence[Event]) -> Outcome:
    endings = (event.outcome for event in reversed(events) if event.kind in ("outcome", "stopped"))
    return next(endings, Outcome("crashed"))
