"""The records that the grader passes along: running a Case gives an Outcome, and outcomes make a Report.

All of them are frozen. Their sentences are `Message`s, or text that a teacher wrote.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Literal, get_args

from autograder.values import is_encoded


class CannotGrade(Exception):
    """Something other than the student's answer prevents a verdict. Users see the message, no traceback."""

    @property
    def message(self) -> str:
        """The sentence that the error was raised with. Unlike `str(error)`, it stays a `Message`."""
        return self.args[0] if len(self.args) == 1 and isinstance(self.args[0], str) else str(self)


class Refusal(CannotGrade):
    """An error that a teacher can meet at the desk as well as in a terminal, and that is translated.

    The terminal shows `message`, which may name an option to add. The desk shows `sentence`, if there is one.
    """

    def __init__(self, message: str, sentence: str = "") -> None:
        super().__init__(message)
        self.sentence = sentence or message


# What is asked


@dataclass(frozen=True)
class Reduction:
    """What a failed case takes off VPL's grade: points, or a percentage of the grade's range."""

    amount: float
    percent: bool


@dataclass(frozen=True)
class ProgramCase:
    """One case of a VPL `.cases` file. `outputs` are as written, with their quotes or slashes.

    `tolerance` is the gap that the teacher allows between a printed number and the expected one. It is kept
    with the case, so that whatever compares an output applies it.
    """

    name: str
    input: str = ""
    outputs: tuple[str, ...] = ()
    reduction: Reduction | None = None
    fail_message: str = ""
    program: str = ""
    arguments: tuple[str, ...] = ()
    exit_code: int | None = None
    line: int = 0
    # Left out of the repr, so that the digests that earlier releases stored stay the same.
    tolerance: float | None = field(default=None, repr=False)


@dataclass(frozen=True)
class FunctionCase:
    """One call of a function. Any of `answers` is right. Values are encoded as in `autograder.values`.

    If the function works in place, `in_place` maps the name of each argument that it must change to its
    position, and includes RETURNED if the returned value counts too. An answer is then what those arguments
    hold after the call, in a tuple if there are several.
    An answer may also be an error that the call must raise. For a class, see `run/class_lines.py`.
    """

    name: str
    arguments: tuple[Any, ...]
    answers: tuple[Any, ...]
    in_place: Mapping[str, int] = field(default_factory=dict)


RETURNED = {"return": -1}

Case = ProgramCase | FunctionCase


def case_to_json(case: Case) -> dict[str, Any]:
    """A case as JSON data, without its reduction: whatever reads this data gives no grade from it."""
    return {key: value for key, value in vars(case).items() if key != "reduction"}


def case_from_json(data: Mapping[str, Any]) -> Case:
    return FunctionCase(**data) if "answers" in data else ProgramCase(**data)


# How the id of a case begins, if it is one of the statement's examples.
EXAMPLE = "example-"
# The id of the step that stands for the form of a program's output.
FORMAT = "format"


@dataclass(frozen=True)
class Step:
    """A step of the solution. `hint` is given when this step fails and no listed mistake explains why.

    `crashes` is a regular expression for the errors ("Kind: message") that only this step raises.
    """

    id: str
    title: str
    hint: str
    crashes: str = ""


@dataclass(frozen=True)
class Part:
    """A part of a program's output: the regular expression of its values, and the steps behind it.

    `follows` says how to compute it from the part before, so that it can be judged on a student's own values:

    counts    a table of counts, such as a confusion matrix, row by row. The part before gives the column of
              each item, and the last labels of the input give its row. Rows and columns are in the order in
              which the input first names them.
    diagonal  the share of that table which lies on its diagonal
    lookup    each value is what `lookup` gives for the matching value of the part before
    """

    title: str
    pattern: str
    steps: Sequence[str]
    follows: Literal["", "counts", "diagonal", "lookup"] = ""
    lookup: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ListedMistake:
    """A wrong answer that an exercise lists, with its hint and what it did on the cases when they were built.

    `prints` holds its fingerprint on each case, or None for a case added since the build. `errors` is a
    digest of its error messages, if it crashes on every case. `rule` is the id of the rule that it breaks.
    Its price is its `step`, or half of it if it `is_slip`, or all the steps that it `skips`, or the whole
    question if it `is_no_attempt`. `depends_on` is set if its results vary, as in `Outcome`.
    """

    id: str
    step: str
    hint: str
    prints: Sequence[str | None]
    errors: str = ""
    rule: str = ""
    is_slip: bool = False
    skips: Sequence[str] = ()
    is_no_attempt: bool = False
    depends_on: str = ""

    @property
    def skips_work(self) -> bool:
        """Whether the mistake leaves out some steps, or all of them."""
        return self.is_no_attempt or bool(self.skips)


@dataclass(frozen=True)
class CaseNote:
    """What the build knows about a case. A case written by hand has an empty note.

    `rule` and `step` are the ids of the statement's rule that the case checks, and of the solution's step
    that applies it. `isolates` is true if a mistake in any other step cannot make the case fail.
    `source` and `size` serve to draw a hidden twin: they are the id of the rule or sample whose `draw` made
    the input, and the size asked of it, from 1 (tiny) to 10 (realistic).
    `figure` is a picture of the input, and `traits` say what is special about it, such as an empty list.
    """

    id: str = ""
    rule: str = ""
    step: str = ""
    isolates: bool = False
    source: str = ""
    size: int = 2
    figure: str = ""
    traits: Sequence[str] = ()


@dataclass(frozen=True)
class Guide:
    """What hints and points need to know about an exercise, besides its cases.

    `rules` maps the id of each rule to its title, and `scale` the id of each step to its weight.
    `notes` has one note for each case, or is empty.
    `stub` is the text of the answer's cell as students receive it, `%%writefile` line included. It is empty
    if the cases were written by hand, or built by an earlier release.
    """

    steps: Sequence[Step] = ()
    parts: Sequence[Part] = ()
    mistakes: Sequence[ListedMistake] = ()
    notes: Sequence[CaseNote] = ()
    rules: Mapping[str, str] = field(default_factory=dict)
    scale: Mapping[str, float] = field(default_factory=dict)
    # The stub is left out of the repr, from which digests are made: rewording it changes no rule.
    stub: str = field(default="", repr=False)

    def note(self, index: int) -> CaseNote:
        return self.notes[index] if self.notes else CaseNote()


@dataclass(frozen=True)
class Casebook:
    """The cases of an exercise, with all that is needed to run and judge them.

    `compare` is "strict" or "vpl". `forbidden` maps each banned name, or LOOPS, to the reason for the ban.
    `given` is the encoded data that a function reads. `points` are those of the master's test cell.
    `helpers` are the teacher's modules, by file name, that a program finds beside it.
    `data` are the teacher's files that a program may open, by their path from its working folder.
    `may_change` is true if a function may do what it likes to its arguments. `given` must stay intact.
    """

    name: str
    cases: Sequence[Case]
    origin: str = ""
    compare: str = "strict"
    guide: Guide = field(default_factory=Guide)
    given: Mapping[str, Any] = field(default_factory=dict)
    forbidden: Mapping[str, str] = field(default_factory=dict)
    points: float | None = None
    helpers: Mapping[str, bytes] = field(default_factory=dict)
    data: Mapping[str, bytes] = field(default_factory=dict, repr=False, kw_only=True)
    may_change: bool = False

    @property
    def program_cases(self) -> list[ProgramCase]:
        return [case for case in self.cases if isinstance(case, ProgramCase)]

    @property
    def tolerance(self) -> float | None:
        """The tolerance on numbers that a program's cases share, if they have one."""
        return next((case.tolerance for case in self.program_cases), None)

    @property
    def calls(self) -> list[tuple[Any, ...]]:
        """The encoded arguments of a function's cases."""
        return [case.arguments for case in self.cases if isinstance(case, FunctionCase)]

    @property
    def in_place(self) -> list[int]:
        """The positions of the arguments that a function must change."""
        first = next(iter(self.cases), None)
        return list(first.in_place.values()) if isinstance(first, FunctionCase) else []

    @property
    def is_program(self) -> bool:
        return isinstance(self.cases[0], ProgramCase)


# What running gives

Status = Literal["finished", "crashed", "timeout", "limit", "not-attempted", "refused"]
# What can make a result vary though code and input stay the same: a random draw, the order that an unstable
# sort gives to equal values, and the order of a set.
Arbitrary = Literal["chance", "sort", "set"]

# Values of `Outcome.detail`: the file or the function holds no code; a `...` is left in the function; the
# limit that was hit; the code needs a library that the sandbox lacks.
EMPTY, UNFINISHED, MEMORY, OUTPUT, LACKING = "empty", "unfinished", "memory", "output", "lacking"
# The key of `forbidden` that bans Python loops.
LOOPS = "<loops>"
COMPILATION_ERROR = "CompilationError"
SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError", COMPILATION_ERROR)


@dataclass(frozen=True)
class Limits:
    """The limits of one case."""

    seconds: float = 5.0
    memory_mb: int = 512
    output_kb: int = 1024


def as_crash_source(line: str) -> str:
    """A line of code as a `Crash` keeps it."""
    return line.strip()[:200]


@dataclass(frozen=True)
class Crash:
    """An uncaught error, and the student's line that led to it: in a file, a function, or a cell ("").

    `bases` names the classes from which the error's own `kind` derives, with spaces between them.
    """

    kind: str
    message: str
    file: str = ""
    line: int = 0
    source: str = ""
    bases: str = field(default="", compare=False)

    @property
    def kinds(self) -> list[str]:
        """The names of the error's classes, from its own to the most general."""
        return [self.kind, *self.bases.split()]


@dataclass(frozen=True)
class Outcome:
    """What an answer did on one case. A program that exits with a code of its own choosing has "finished".

    `detail` is EMPTY, UNFINISHED, MEMORY, OUTPUT or LACKING. For a refused answer it is the key of
    `forbidden` that the answer broke, which the judge replaces with a sentence for the student.
    `warning` is what a teacher's check wrote to standard error that is no failure.
    `kept_state` names a variable whose value, left by earlier calls, is proven to have changed this result.
    `value` is a function's encoded result, and `changed` names the data that the function altered.
    If the function must work in place, `value` is what it left in its arguments, and `returned` its result.
    If the lines that test a class did not all run, `returned` has the results of those that did.
    If the same case ended otherwise when it was run again, `depends_on` says what made it vary, and
    `alternatives` are those other outcomes. `run/repeatable/` finds them.
    """

    status: Status = "finished"
    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0
    crash: Crash | None = None
    prompts: tuple[str, ...] = ()
    value: Any = None
    changed: tuple[str, ...] = ()
    kept_state: str = field(default="", kw_only=True)
    warning: str = field(default="", kw_only=True)
    detail: str = ""
    seconds: float = 0.0
    returned: Any = None
    depends_on: Arbitrary | None = None
    alternatives: tuple["Outcome", ...] = ()

    def to_json(self) -> dict[str, Any]:
        """The outcome as JSON data. `value` is shared, not copied: it is plain data, and may be large."""
        alternatives = [each.to_json() for each in self.alternatives]
        return {**vars(self), "crash": self.crash and dict(vars(self.crash)), "alternatives": alternatives}

    @classmethod
    def from_json(cls, data: Any) -> "Outcome":
        """Read an outcome that a student's process may have written. Raise ValueError if it is not one."""
        try:
            crash = Crash(**data["crash"]) if data["crash"] else None
            lists = {name: tuple(data[name]) for name in ("prompts", "changed")}
            alternatives = tuple(map(cls.from_json, data.get("alternatives", ())))
            outcome = cls(**{**data, **lists, "crash": crash, "alternatives": alternatives})
        except (KeyError, TypeError) as error:
            raise ValueError("not an outcome") from error
        texts = [outcome.stdout, outcome.stderr, outcome.detail, outcome.warning]
        texts += [*outcome.prompts, *outcome.changed]
        if crash:
            texts += [crash.kind, crash.message, crash.file, crash.source, crash.bases]
        if not (
            outcome.status in get_args(Status)
            and outcome.depends_on in (None, *get_args(Arbitrary))
            and all(isinstance(text, str) for text in texts)
            and isinstance(outcome.exit_code, int)
            and isinstance(outcome.seconds, int | float)
            and isinstance(outcome.kept_state, str)
            and (not crash or isinstance(crash.line, int))
            and is_encoded(outcome.value)
            and is_encoded(outcome.returned)
        ):
            raise ValueError("not an outcome")
        return outcome


# What the student is told

Verdict = Literal["passed", "wrong", "crashed", "timeout", "limit", "not-attempted"]


@dataclass(frozen=True)
class Finding:
    """A likely mistake. `step` is empty when it belongs to no step of the exercise."""

    id: str
    step: str
    hint: str


class FaultKind(StrEnum):
    """The kinds of slip that mending can find. A student is told the kind, and never the edit."""

    SYNTAX = "syntax"
    INDENTATION = "indentation"
    # A name that is misspelt, not imported or never defined.
    SPELLING = "spelling"
    # A variable, a function or a method that exists, in place of another.
    NAME = "name"
    CONDITION = "condition"
    CALCULATION = "calculation"
    # A position in a list, or a bound of a slice or of a range.
    POSITION = "position"
    # A constant, or the first value of a variable.
    VALUE = "value"
    CALL = "call"
    # A value of the wrong type: text for a number, a tuple for a list.
    TYPE = "type"
    RETURN = "return"
    # A statement in the wrong block, or in the wrong order.
    PLACE = "place"
    EXTRA_STATEMENT = "extra-statement"
    MISSING_CASE = "missing-case"
    # A result that is computed and then lost.
    NO_EFFECT = "no-effect"
    CHANGED_ARGUMENT = "changed-argument"
    # A list that a loop changes while it goes through it.
    CHANGED_WHILE_READ = "changed-while-read"
    READING = "reading"
    OUTPUT = "output"
    # A `...` is left to fill in, or the code stops short. No edit mends this.
    UNFINISHED = "unfinished"


@dataclass(frozen=True)
class Fault:
    """One mistake in a student's code, which mending found. The same slip on several lines is one fault.

    `lines` are numbered in the answer's cell as JupyterLab shows it, or in the file if there is no cell.
    `kind` is a FaultKind. If this fault alone behaves as a listed mistake, `mistake` is that mistake's id.
    """

    lines: Sequence[int]
    kind: str
    mistake: str = ""


@dataclass(frozen=True)
class Line:
    """A line of the checklist. `worth` and `lost` are shares of the question's points.

    `steps` are the ids of the steps that the line vouches for, or blames. A line that is worth nothing takes
    `lost` off the total, or gives points back if that is negative.
    """

    title: str
    worth: float
    lost: float = 0.0
    why: str = ""
    steps: Sequence[str] = ()


@dataclass(frozen=True)
class Score:
    """The `share` of the points, from 0 to 1, that is proven, and the `lines` of its checklist.

    If the answer waits for the teacher, `doubt` tells the student why, and `guess` is the share to propose.
    """

    share: float = 0.0
    lines: Sequence[Line] = ()
    doubt: str = ""
    guess: float = 0.0


@dataclass(frozen=True)
class CaseResult:
    """The verdict on one case, with the case and the outcome that a report shows.

    `rule` is the title of the rule that the case checks, if any, and `step` is the id of that rule's step.
    """

    name: str
    verdict: Verdict
    case: Case
    outcome: Outcome
    step: str = ""
    figure: str = ""
    vpl_would_pass: bool = False
    rule: str = ""

    def to_json(self) -> dict[str, Any]:
        """The result as data to store, without the input and output of a passed case, which no page shows."""
        if self.verdict == "passed":
            return {**vars(self), "case": None, "outcome": None, "figure": ""}
        # The running time is left out, so that grading the same answer twice stores the same data.
        outcome = {key: value for key, value in self.outcome.to_json().items() if key != "seconds"}
        return {**vars(self), "case": case_to_json(self.case), "outcome": outcome}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "CaseResult":
        if data["case"] is None:
            return cls(**{**data, "case": ProgramCase(data["name"]), "outcome": Outcome()})
        case, outcome = case_from_json(data["case"]), Outcome.from_json(data["outcome"])
        return cls(**{**data, "case": case, "outcome": outcome})


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The verdicts, the hints and the score of one answer.

    A report is true only if it has cases and all pass, so that `assert TestSuite(...).run()` is a real test.
    `header` says what was loaded and tested, and `error` says why nothing could be tested.
    `points` are those of the master's test cell. `faults` are those that were found in `code`, the text of
    the answer's cell, then of its helpers from other cells. `may_find_faults` is true if they were not looked
    for, and can be on request. `waits_for` names a wrong earlier function on which the points depend.
    """

    name: str
    cases: Sequence[CaseResult] = ()
    diagnosis: Sequence[Finding] = ()
    score: Score = Score()
    header: Sequence[str] = ()
    error: str = ""
    step_titles: Mapping[str, str] = field(default_factory=dict)
    points: float | None = None
    faults: Sequence[Fault] = ()
    code: str = ""
    may_find_faults: bool = False
    waits_for: str = ""

    @property
    def share(self) -> float | None:
        """The share of the question's points, from 0 to 1. None where these tests cannot tell it."""
        return None if self.score.doubt or self.waits_for else self.score.share

    @property
    def passed(self) -> int:
        return sum(case.verdict == "passed" for case in self.cases)

    @property
    def total(self) -> int:
        return len(self.cases)

    @property
    def all_passed(self) -> bool:
        return 0 < self.passed == self.total

    @property
    def is_blank(self) -> bool:
        return bool(self.cases) and all(case.verdict == "not-attempted" for case in self.cases)

    def __bool__(self) -> bool:
        return self.all_passed

    def __repr__(self) -> str:
        return f"<Report {self.name}: {self.passed}/{self.total}>"

    def to_json(self) -> dict[str, Any]:
        """What `autograder test --json` prints."""
        summary = {
            "passed": self.passed,
            "total": self.total,
            "share": self.share,
            "cases": [{"name": case.name, "verdict": case.verdict} for case in self.cases],
            "diagnosis": [vars(finding) for finding in self.diagnosis],
            "faults": [
                {"line": fault.lines[0], "lines": list(fault.lines), "kind": fault.kind}
                for fault in self.faults
            ],
        }
        return {**summary, "error": self.error} if self.error else summary

    def to_stored(self) -> dict[str, Any]:
        """All that a feedback page shows of the report, so that it can be made after the cases have changed.

        Sentences stay `Message`s: pass the result through `messages.to_data` before writing it as JSON.
        """
        return {
            "name": self.name,
            "cases": [case.to_json() for case in self.cases],
            "diagnosis": [asdict(finding) for finding in self.diagnosis],
            "score": asdict(self.score),
            "header": list(self.header),
            "error": self.error,
            "step_titles": dict(self.step_titles),
            "points": self.points,
            "faults": [asdict(fault) for fault in self.faults],
            "code": self.code,
            "may_find_faults": self.may_find_faults,
        }

    @classmethod
    def from_stored(cls, data: Mapping[str, Any]) -> "Report":
        """Rebuild a report from what `to_stored` gave, in this release or in an earlier one."""
        fields = dict(data)
        fields["cases"] = [CaseResult.from_json(case) for case in data["cases"]]
        fields["diagnosis"] = [Finding(**each) for each in data["diagnosis"]]
        fields["faults"] = [Fault(**each) for each in data.get("faults", [])]
        # A report stored before there were scales has a share alone.
        score = data.get("score") or {"share": fields.pop("share", 0.0), "lines": []}
        lines = [Line(**{**line, "steps": tuple(line.get("steps", ()))}) for line in score["lines"]]
        fields["score"] = Score(**{**score, "lines": lines})
        return cls(**fields)
