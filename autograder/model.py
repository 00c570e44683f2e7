"""The records that pass from step to step: Case, then Outcome, then Report. None is ever edited."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, get_args

from autograder.values import is_encoded


class CannotGrade(Exception):
    """Something other than the student's answer prevents a verdict. Users see the message, no traceback."""


class Refusal(CannotGrade):
    """What a teacher can run into at the desk too, and so a sentence of the catalogue.

    Where the terminal has more to say, such as an option to add, the desk gets its own `sentence`.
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
    """One case of a VPL `.cases` file. `outputs` are as written, with their quotes or slashes."""

    name: str
    input: str = ""
    outputs: tuple[str, ...] = ()
    reduction: Reduction | None = None
    fail_message: str = ""
    program: str = ""
    arguments: tuple[str, ...] = ()
    exit_code: int | None = None
    line: int = 0


@dataclass(frozen=True)
class FunctionCase:
    """One call. Any of `answers` is right. Values are encoded as in `autograder.values`.

    For a function that works in place, an answer is what these arguments hold after the call: a tuple, if
    there are several. `in_place` gives their positions by name, and has RETURNED if the result counts too.
    """

    name: str
    arguments: tuple[Any, ...]
    answers: tuple[Any, ...]
    in_place: Mapping[str, int] = field(default_factory=dict)


RETURNED = {"return": -1}

Case = ProgramCase | FunctionCase


@dataclass(frozen=True)
class Step:
    """A step of the solution. `hint` is given when this step fails in a way that nobody listed.

    `crashes` is a regular expression for the errors ("Kind: message") that only this step raises.
    """

    id: str
    title: str
    hint: str
    crashes: str = ""


@dataclass(frozen=True)
class Part:
    """A part of a program's output: the regular expression of its values, and the steps behind it.

    `follows` says how it comes from the part before it, so that it can be judged on a student's own values:

    counts    a table, row by row. The part before gives each item's column, and the last such values of the
              input give its row. Rows and columns are in the order in which the input first names them.
    diagonal  the share of that table which lies on its diagonal
    lookup    each value is what `lookup` gives for the one before
    """

    title: str
    pattern: str
    steps: Sequence[str]
    follows: Literal["", "counts", "diagonal", "lookup"] = ""
    lookup: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class KnownMistake:
    """`prints` holds a fingerprint for each case, or None for a case added since the build.

    `errors` is a digest of its errors if it crashes on every case.
    It breaks `rule`. `is_slip`, the steps that it `skips` and `is_no_attempt` set its price.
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

    @property
    def is_grave(self) -> bool:
        return self.is_no_attempt or bool(self.skips)


@dataclass(frozen=True)
class CaseNote:
    """What the build knows of a case. A case written by hand has an empty note.

    It checks the `rule` of a `step`, and `isolates` that step if no other can fail it.
    It was drawn at this `size` by the rule or sample whose id is `source`. `figure` is its picture.
    `traits` say what is special about its input.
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
    """What an exercise tells the diagnosis and the score.

    `rules` gives their titles by id, `scale` the steps' weights by id, and `notes` goes case by case.
    """

    steps: Sequence[Step] = ()
    parts: Sequence[Part] = ()
    mistakes: Sequence[KnownMistake] = ()
    notes: Sequence[CaseNote] = ()
    rules: Mapping[str, str] = field(default_factory=dict)
    scale: Mapping[str, float] = field(default_factory=dict)

    def note(self, index: int) -> CaseNote:
        return self.notes[index] if self.notes else CaseNote()


@dataclass(frozen=True)
class Casebook:
    """An exercise as students get it. `compare` is "strict" or "vpl".

    `given` is the encoded data that a function reads. `points` are those of the master's test cell.
    `helpers` are the teacher's modules, by file name, that a program finds beside it.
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

    @property
    def program_cases(self) -> list[ProgramCase]:
        return [case for case in self.cases if isinstance(case, ProgramCase)]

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

# Details of an outcome: the file holds no code; a `...` is left in the function; which limit was hit.
EMPTY, UNFINISHED, MEMORY, OUTPUT = "empty", "unfinished", "memory", "output"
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


@dataclass(frozen=True)
class Crash:
    """An uncaught error, and the student's line that led to it: in a file, a function, or a cell ("")."""

    kind: str
    message: str
    file: str = ""
    line: int = 0
    source: str = ""


@dataclass(frozen=True)
class Outcome:
    """One run. A program that chose a non-zero exit code has `finished`: the judge weighs the code.

    `detail` is one of the details above or, for a refused answer, the key of `forbidden` that it broke.
    `value` is a function's encoded result, and `changed` names the data that it altered.
    If it must work in place, `value` is what it left in its arguments, and `returned` its result.
    """

    status: Status = "finished"
    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0
    crash: Crash | None = None
    prompts: tuple[str, ...] = ()
    value: Any = None
    changed: tuple[str, ...] = ()
    detail: str = ""
    seconds: float = 0.0
    returned: Any = None

    def to_json(self) -> dict[str, Any]:
        """A shallow copy: the value is plain data already, and may be large."""
        return {**vars(self), "crash": self.crash and dict(vars(self.crash))}

    @classmethod
    def from_json(cls, data: Any) -> "Outcome":
        """Raise ValueError unless the data, which a student's process may have written, is an outcome."""
        try:
            crash = Crash(**data["crash"]) if data["crash"] else None
            lists = {name: tuple(data[name]) for name in ("prompts", "changed")}
            outcome = cls(**{**data, **lists, "crash": crash})
        except (KeyError, TypeError) as error:
            raise ValueError("not an outcome") from error
        texts = [outcome.stdout, outcome.stderr, outcome.detail, *outcome.prompts, *outcome.changed]
        if crash:
            texts += [crash.kind, crash.message, crash.file, crash.source]
        if not (
            outcome.status in get_args(Status)
            and all(isinstance(text, str) for text in texts)
            and isinstance(outcome.exit_code, int)
            and isinstance(outcome.seconds, int | float)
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


@dataclass(frozen=True)
class Line:
    """A line of the checklist. `worth` and `lost` are shares of the question's points."""

    title: str
    worth: float
    lost: float = 0.0
    why: str = ""


@dataclass(frozen=True)
class Score:
    """The `share` of the points, from 0 to 1, that behaviour proves, and the `lines` that add up to it.

    `doubt` is why behaviour cannot judge the answer. The share is then only proposed to the teacher.
    """

    share: float = 0.0
    lines: Sequence[Line] = ()
    doubt: str = ""


@dataclass(frozen=True)
class CaseResult:
    """`rule` is the title of the rule that this case was made for, if any, and `step` that rule's step."""

    name: str
    verdict: Verdict
    case: Case
    outcome: Outcome
    step: str = ""
    figure: str = ""
    vpl_would_pass: bool = False
    rule: str = ""

    def to_json(self) -> dict[str, Any]:
        """Feedback shows no input or output of a case that passed, so they are left out."""
        if self.verdict == "passed":
            return {**vars(self), "case": None, "outcome": None, "figure": ""}
        case = {key: value for key, value in vars(self.case).items() if key != "reduction"}
        return {**vars(self), "case": case, "outcome": self.outcome.to_json()}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "CaseResult":
        if data["case"] is None:
            return cls(**{**data, "case": ProgramCase(data["name"]), "outcome": Outcome()})
        kind = FunctionCase if "answers" in data["case"] else ProgramCase
        return cls(**{**data, "case": kind(**data["case"]), "outcome": Outcome.from_json(data["outcome"])})


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """True only if there were cases and all passed, so that `assert TestSuite(...).run()` is a real test.

    `header` says what was loaded and tested, and `error` why nothing could be.
    `points` are those of the master's test cell.
    """

    name: str
    cases: Sequence[CaseResult] = ()
    diagnosis: Sequence[Finding] = ()
    score: Score = Score()
    header: Sequence[str] = ()
    error: str = ""
    step_titles: Mapping[str, str] = field(default_factory=dict)
    points: float | None = None

    @property
    def share(self) -> float | None:
        """The share of the question's points, from 0 to 1. None where the teacher must decide."""
        return None if self.score.doubt else self.score.share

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
        }
        return {**summary, "error": self.error} if self.error else summary

    def to_stored(self) -> dict[str, Any]:
        """All that feedback shows, so that it can be made later, even if the cases have changed."""
        cases = [case.to_json() for case in self.cases]
        diagnosis = [vars(finding) for finding in self.diagnosis]
        return {**vars(self), "cases": cases, "diagnosis": diagnosis, "score": asdict(self.score)}

    @classmethod
    def from_stored(cls, data: Mapping[str, Any]) -> "Report":
        fields = dict(data)
        fields["cases"] = [CaseResult.from_json(case) for case in data["cases"]]
        fields["diagnosis"] = [Finding(**each) for each in data["diagnosis"]]
        # A report stored before there were scales has a share alone.
        score = data.get("score") or {"share": fields.pop("share", 0.0), "lines": []}
        fields["score"] = Score(**{**score, "lines": [Line(**line) for line in score["lines"]]})
        return cls(**fields)
