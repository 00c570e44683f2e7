"""Run candidate code on the visible cases, thousands of times, inside this process.

These runs only guide the search, so they skip much of what `run/` does to be exact. No mark rests on them.
"""

import ast
import io
import pickle
import re
import sys
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from os.path import commonprefix
from types import CodeType, FrameType
from typing import Any, NamedTuple

from autograder import values
from autograder.evidence.outputs import expected_of
from autograder.judge import passes
from autograder.mending.closeness import output_closeness, value_closeness
from autograder.mending.counting import FILE, Runaway, Turns, compile_counted
from autograder.mending.edit import Edit
from autograder.mending.parsed import ParsedCode
from autograder.mending.task import Task
from autograder.model import FunctionCase, Outcome, ProgramCase
from autograder.run.class_lines import ClassLines
from autograder.run.comments import without_comments
from autograder.run.inspection import NOT_PYTHON

# What each piece of work adds to `Trials.effort`. One unit is about a microsecond on a recent computer.
EFFORT_PER_CHARACTER, EFFORT_PER_TURN, EFFORT_PER_RUN, EFFORT_PER_COMPARISON = 1.0, 0.5, 25, 150
EFFORT_PER_LISTED_EDIT, EFFORT_PER_GIVEN_CHARACTER = 25, 0.04
# Docstrings, comments and runs of spaces take next to no time to compile.
PROSE = re.compile(r'""".*?"""|#[^\n]*| {2,}', re.DOTALL)
# The turns that the student's own code may take on a case, and the most that a candidate ever may.
FIRST_TURNS, MOST_TURNS = 30_000, 1_000_000

# The scale of progress on one case. A run that stops scores up to STOPS, by how far it gets.
# A run that finishes scores between FINISHES and NEARLY, by how close its result is. A pass scores 1.
STOPS, FINISHES, NEARLY = 0.4, 0.3, 0.9


class Result(NamedTuple):
    """What a candidate did on one case.

    If it stopped, `stop` is the kind of error and `line` its place.
    `text` is what the error quotes, or else the output or the value.
    """

    progress: float
    stop: str = ""
    line: int = 0
    text: str = ""

    @property
    def passes(self) -> bool:
        return self.progress == 1

    @property
    def ending(self) -> tuple[str, int, str]:
        return self.stop, self.line, self.text


@dataclass(frozen=True)
class Compiled:
    """Some code, compiled one top-level statement at a time, so that an edit needs few to be compiled again.

    `starts` holds the position in `text` of each statement, and `pieces` its code.
    `progress_at` remembers how far the code gets before each of its errors, by their kind and their line.
    """

    text: str
    starts: Sequence[int]
    pieces: Sequence[CodeType]
    progress_at: dict[tuple[str, int], float] = field(default_factory=dict)


class Trace(NamedTuple):
    """The `lines` that a run went through, and the `symptom`: the line where its failure first shows.

    `right_writers` are the other lines that had printed something right by then. `error` is the kind of
    the crash, or "".
    """

    lines: set[int]
    symptom: int
    right_writers: set[int]
    error: str


class Trials:
    """Compiles and runs the candidates of one task, and counts the `effort` that this takes.

    Cases are named by their position in the task. `namespace` holds the globals that a function finds.
    """

    def __init__(self, task: Task, namespace: dict[str, Any]) -> None:
        self.effort = 0.0
        self._task, self._namespace, self._turns = task, namespace, Turns()
        self._first_globals = {**namespace, **self._turns.helpers}
        self._line_count = 3 + sum(bool(line.strip()) for line in without_comments(task.code).split("\n"))
        self._output = io.StringIO()
        self._defined: Compiled | None = None
        self._given = {"dict": [[name, data] for name, data in task.given.items()]}
        # Each call gets its own copy of its data, and to unpickle it is the quickest way to make one.
        self._pickles: dict[int, bytes | None] = {}
        self._progress: dict[tuple[int, str], float] = {}
        given_size = len(repr(task.given)) if task.given else 0
        self._effort_per_run = EFFORT_PER_RUN + EFFORT_PER_GIVEN_CHARACTER * given_size
        self.sizes = [len(repr(_input_of(case))) for case in task.cases]
        self._most_turns = [min(MOST_TURNS, 300 + (given_size + size) ** 2 // 8) for size in self.sizes]

    def count_listing(self, edits: int, code: ParsedCode) -> None:
        """Add the effort that it took to list so many edits of some code."""
        self.effort += EFFORT_PER_LISTED_EDIT * edits + 4 * EFFORT_PER_CHARACTER * len(code.text)

    # Compiling

    def compile(self, code: ParsedCode) -> Compiled:
        """Compile code that is known to be valid."""
        self.effort += 2 * EFFORT_PER_CHARACTER * len(code.text)
        starts, pieces = [], []
        # The tree is parsed again, because counts are added to it.
        for statement, own in zip(code.tree.body, ast.parse(code.text).body, strict=True):
            first = min([statement, *getattr(statement, "decorator_list", ())], key=code.start)
            starts.append(
                code.line_start(first.lineno) if code.has_own_lines(statement) else code.start(first)
            )
            pieces.append(compile_counted([own], code.source(statement)))
        return Compiled(code.text, [0, *starts[1:]], pieces)

    def compile_edited(self, compiled: Compiled, edit: Edit) -> Compiled | None:
        """Compile the code after an edit, only to be run. Return None if it is not valid Python."""
        text, starts = edit.apply(compiled.text), compiled.starts
        # A line that gets indented joins the statement above it, which must then be compiled too.
        first = max(0, bisect_right(starts, edit.splices[0].start - 1) - 1)
        last = bisect_right(starts, edit.splices[-1].end)
        end = starts[last] + len(text) - len(compiled.text) if last < len(starts) else len(text)
        changed = text[starts[first] : end]
        self.effort += EFFORT_PER_RUN + EFFORT_PER_CHARACTER * len(PROSE.sub("", changed))
        try:
            statements = ast.parse("\n" * text.count("\n", 0, starts[first]) + changed).body
            piece = compile_counted(statements, changed)
        except NOT_PYTHON:
            return None
        return Compiled(text, (), [*compiled.pieces[:first], piece, *compiled.pieces[last:]])

    # Running

    def allow_turns_of(self, compiled: Compiled, cases: Sequence[int]) -> None:
        """Let candidates take a few times as many turns on each case as this code does, if it ends at all."""
        for case in cases:
            usual = self._most_turns[case]
            self._most_turns[case] = allowed = max(usual, FIRST_TURNS)
            has_ended = self._run(compiled, case).stop != Runaway.__name__
            self._most_turns[case] = max(usual, 4 * (allowed - self._turns.left)) if has_ended else usual

    def result(self, compiled: Compiled, case: int, before: Result | None = None) -> Result:
        """Run some code on one case. `before` is its result without its last edit, which may save a trace."""
        result = self._run(compiled, case)
        if not result.stop or (before and not before.stop):
            return result
        error = (result.stop, result.line)
        if before and (before.stop, before.line) == error:
            return result._replace(progress=before.progress)
        if error not in compiled.progress_at:
            # A line may hold two errors, and an unknown name is raised first. So it counts half a line less.
            lines = len(self.trace(compiled, case).lines) - (0.5 if result.stop == "NameError" else 0)
            compiled.progress_at[error] = STOPS * min(1, lines / self._line_count)
        return result._replace(progress=compiled.progress_at[error])

    def _run(self, compiled: Compiled, case: int) -> Result:
        """Run some code on one case. If it stops, its progress is left at 0."""
        self._turns.left = self._most_turns[case]
        asked = self._task.cases[case]
        self._output = io.StringIO()
        sys.stdout, sys.stderr = self._output, io.StringIO()
        try:
            if isinstance(asked, FunctionCase):
                return self._call(compiled, case, asked)
            return self._run_program(compiled, case, asked)
        except (Exception, Runaway, SystemExit) as error:
            return Result(0.0, type(error).__name__, _line_of(error), _message_of(error))
        finally:
            turns = self._most_turns[case] - self._turns.left
            self.effort += self._effort_per_run + EFFORT_PER_TURN * (turns + self.sizes[case])

    def trace(self, compiled: Compiled, case: int) -> Trace:
        """Follow some code, line by line, on one case."""
        lines: set[int] = set()
        # The last line that ran while the output had each of its lengths, and so wrote what follows.
        writers: dict[int, int] = {}

        def note_line(frame: FrameType, event: str, _: object) -> Any:
            if frame.f_code.co_filename != FILE:
                return None
            # A function's definition runs only before its first case, so it would count on that one alone.
            if event == "line" and not (self._task.function and frame.f_code.co_name == "<module>"):
                lines.add(frame.f_lineno)
                writers[self._output.tell()] = frame.f_lineno
            return note_line

        before = self.effort
        sys.settrace(note_line)
        try:
            result = self._run(compiled, case)
        finally:
            sys.settrace(None)
        self.effort += 3 * (self.effort - before)
        asked = self._task.cases[case]
        right_length = (
            len(commonprefix([expected_of(asked), result.text]))
            if isinstance(asked, ProgramCase)
            else sys.maxsize
        )
        writer = max((length for length in writers if length <= right_length), default=0)
        symptom = result.line or writers.get(writer, 0)
        right_writers = {
            line for length, line in writers.items() if length < writer and not self._task.function
        }
        return Trace(lines, symptom, right_writers - {symptom}, result.stop)

    def _run_program(self, compiled: Compiled, case: int, asked: ProgramCase) -> Result:
        sys.stdin = io.TextIOWrapper(io.BytesIO(asked.input.encode("utf-8", "surrogateescape")), "utf-8")
        variables = {"__name__": "__main__", **self._first_globals}
        try:
            for piece in compiled.pieces:
                exec(piece, variables)
        except SystemExit as request:
            if request.code:
                raise
        printed = self._output.getvalue()
        if (case, printed) not in self._progress:
            self.effort += EFFORT_PER_COMPARISON + len(printed)
            is_right = passes(asked, Outcome(stdout=printed), self._task.compare)
            self._progress[case, printed] = (
                1 if is_right else _finished(output_closeness(expected_of(asked), printed))
            )
        return Result(self._progress[case, printed], text=printed)

    def _call(self, compiled: Compiled, case: int, asked: FunctionCase) -> Result:
        namespace = self._namespace
        if self._defined is not compiled:
            # The function is defined once for all its cases, so that any state that it keeps shows.
            self._defined = None
            namespace.clear()
            namespace.update(self._first_globals, **values.decode(self._given, self._first_globals))
            for piece in compiled.pieces:
                exec(piece, namespace)
            self._defined = compiled
        arguments, given = self._fresh_data(case, asked)
        namespace.update(given)
        encoded = _result_of(namespace[self._task.function], asked, arguments)
        key = (case, repr(encoded))
        self.effort += len(key[1]) / 2
        if key not in self._progress:
            self.effort += len(key[1])
            closeness = value_closeness(values.canonical(asked.answers[0]), values.canonical(encoded))
            self._progress[key] = 1 if passes(asked, Outcome(value=encoded)) else _finished(closeness)
        if self._progress[key] == 1 and self._changes_data(asked, arguments, given):
            return Result(NEARLY)
        return Result(self._progress[key], text=key[1])

    def _fresh_data(self, case: int, asked: FunctionCase) -> Any:
        """New copies of the arguments of a case, and of the given variables."""
        data = [[] if ClassLines.among(asked.arguments) else list(asked.arguments), self._given]
        if case not in self._pickles:
            # Pickle cannot find a notebook's classes, so their objects are decoded each time.
            self._pickles[case] = None if values.tagged(data, "class") else pickle.dumps(values.decode(data))
        pickled = self._pickles[case]
        return pickle.loads(pickled) if pickled else values.decode(data, self._namespace)

    def _changes_data(self, asked: FunctionCase, arguments: Sequence[object], given: dict[str, Any]) -> bool:
        pairs = [(self._task.given[name], value) for name, value in given.items()]
        if not self._task.may_change:
            for position, pair in enumerate(zip(asked.arguments, arguments, strict=False)):
                if position not in asked.in_place.values():
                    pairs.append(pair)
        return not all(values.same(before, values.encode(value)) for before, value in pairs)


def _result_of(function: Any, asked: FunctionCase, arguments: Sequence[object]) -> Any:
    """The encoded result of a call. An error is a result if the case expects it."""
    if lines := ClassLines.among(asked.arguments):
        return lines.run(function, [])
    try:
        result = function(*arguments)
    except Exception as error:
        if values.raised(asked.answers[0]) in [kind.__name__ for kind in type(error).__mro__]:
            return asked.answers[0]
        raise
    if asked.in_place:
        left = [result if position < 0 else arguments[position] for position in asked.in_place.values()]
        result = tuple(left) if len(left) > 1 else left[0]
    return values.encode(result)


def _input_of(case: FunctionCase | ProgramCase) -> object:
    return case.arguments if isinstance(case, FunctionCase) else case.input


def _finished(closeness: float) -> float:
    return FINISHES + (NEARLY - FINISHES) * closeness


def _message_of(error: BaseException) -> str:
    """The names and types that an error quotes. Its wording changes with the version of Python."""
    return " ".join(re.findall(r"'\w+'", str(error))[:3])


def _line_of(error: BaseException) -> int:
    """The last line of the candidate in an error's traceback."""
    line, trace = 0, error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == FILE:
            line = trace.tb_lineno or 0
        trace = trace.tb_next
    return line
