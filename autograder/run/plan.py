"""The interface to every way of running students' code: files and a Plan go in, Events come out.

Plans and events are plain data, with no path or file descriptor of the grader's machine, so a Runner may be
any kind of sandbox. As JSON, they are also what the grader and a child process send each other.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from autograder.model import Limits, Outcome

# A set of files: the content of each, by its relative path, with `/` between folders.
Files = Mapping[str, bytes]

# A plan with several runs may last this many times the longest time limit among its actions.
LIMITS_PER_PLAN = 4
# Among the files that a shown cell sends back, the one that holds its text. The others are its figures.
PRINTED = "printed.txt"


@dataclass(frozen=True, kw_only=True)
class Action:
    """One step of a plan. Its `limits` apply separately to each cell, call or input that it runs.

    If it `may_be_hurried`, it gets less time once the student's code has looped.
    """

    limits: Limits = Limits()
    may_be_hurried: bool = True


@dataclass(frozen=True)
class RunCell(Action):
    """Run a notebook cell, in the namespace that all the cells of the plan share.

    The cell stops at its first error, unless `keeps_going` is set. The statements that start on
    `failing_lines` hung in an earlier process: they are skipped, and count as errors.
    If it `is_shown`, its text and its figures are sent back as files.
    """

    code: str
    keeps_going: bool = False
    failing_lines: Sequence[int] = ()
    is_shown: bool = False


@dataclass(frozen=True)
class RunCheck(Action):
    """Run test code that the teacher wrote, such as `assert` lines, in the notebook's namespace.

    If its last line gives a number, that number is the outcome's `value`: nbgrader reads it as partial
    credit. The outcome's `stdout` is the last line's value as Jupyter shows it. What the code wrote to
    standard error is in `stderr`, or in `warning` if it is no failure.
    """

    code: str


@dataclass(frozen=True)
class CallFunction(Action):
    """Call the notebook's function `name` on each list of encoded arguments in `calls`.

    Each call gives one outcome. `functions.call_function` describes the other fields.
    """

    name: str
    calls: Sequence[Sequence[Any]]
    given: Mapping[str, Any]
    forbidden: Mapping[str, str]
    hurried: bool = False
    in_place: Sequence[int] = ()


@dataclass(frozen=True)
class CollectFiles(Action):
    """Send back the files of the working folder that have these extensions.

    This is how the grader gets the programs that earlier cells wrote with `%%writefile`.
    """

    suffixes: Sequence[str]


@dataclass(frozen=True)
class RunScript(Action):
    """Run a Python file once for each of `inputs`, which are pairs of standard input and arguments.

    If a run hits a limit, the remaining inputs are not run. `data` names those of the plan's files that the
    program also finds in its working folder. A run that reaches a `forbidden` library is refused, unless it
    does so through one of `helpers`, which are the teacher's files.
    """

    file: str
    inputs: Sequence[tuple[str, Sequence[str]]]
    merge_stderr: bool = False
    data: Sequence[str] = ()
    forbidden: Mapping[str, str] = field(default_factory=dict)
    helpers: Sequence[str] = ()


@dataclass(frozen=True)
class RunCommand(Action):
    """Run a compiler, another language's interpreter, or an executable that is among the plan's files.

    `language` is the extension of the program's source, such as ".c". The command replaces the child process,
    so it must be the only action of its plan. `returns_files` asks for what a compiler wrote.
    """

    command: Sequence[str]
    language: str
    stdin: str = ""
    merge_stderr: bool = False
    returns_files: bool = False


ACTIONS = {kind.__name__: kind for kind in Action.__subclasses__()}


@dataclass(frozen=True)
class Plan:
    """The actions that one new process carries out, in order.

    `preload` lists libraries to import beforehand, to save time. They are imported before the process is
    confined, so a student's module must never be among them.
    """

    actions: Sequence[Action]
    preload: Sequence[str] = ()

    @property
    def is_single_run(self) -> bool:
        """Whether the plan is one program on one input. The parent process can then enforce its limits."""
        match self.actions:
            case [RunCommand()] | [RunScript(inputs=[_])]:
                return True
        return False

    @property
    def limits(self) -> Limits:
        """The limits of the whole process, wide enough for all the actions of the plan."""
        if self.is_single_run:
            return self.actions[0].limits
        each = [action.limits for action in self.actions]
        unhurried = sum(action.limits.seconds for action in self.actions if not action.may_be_hurried)
        return Limits(
            max(unhurried, LIMITS_PER_PLAN * max(Limits.seconds, *(limits.seconds for limits in each))),
            max(limits.memory_mb for limits in each) + Limits.memory_mb // 2,
            max(limits.output_kb for limits in each),
        )

    def to_json(self) -> dict[str, Any]:
        actions = [
            (type(each).__name__, {**vars(each), "limits": vars(each.limits)}) for each in self.actions
        ]
        return {"actions": actions, "preload": self.preload}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Plan":
        actions = [
            ACTIONS[kind](**{**fields, "limits": Limits(**fields["limits"])})
            for kind, fields in data["actions"]
        ]
        return cls(actions, data["preload"])


@dataclass(frozen=True)
class Event:
    """Something that happened while a plan ran.

    `action` is the index of the action in the plan. In a cell, `line` is where the statement starts. The
    kinds:

    began    the action, or that statement of a cell, is about to run
    outcome  the result of a call, an input or a check; of a cell's statement only if it failed
    uses     `names` are the notebook's other functions that the tested one calls
    files    `files` are those that were collected, compiled or shown
    stopped  the process ended in the middle of the action, and `outcome` says how
    missing  `names` are messages that say what the code needed and this runner cannot give

    Only the runner makes the last two: they are never accepted from a child process.
    """

    kind: Literal["began", "outcome", "uses", "files", "stopped", "missing"]
    action: int
    line: int = 0
    outcome: Outcome = Outcome()
    names: Sequence[str] = ()
    files: Files = field(default_factory=dict)

    def to_line(self) -> bytes:
        """The event as one line of JSON, for a child process to send."""
        content: Any = self.names
        if self.kind == "outcome":
            content = self.outcome.to_json()
        elif self.kind == "files":
            content = {name: data.decode("latin-1") for name, data in self.files.items()}
        return json.dumps([self.kind, self.action, self.line, content]).encode() + b"\n"

    @classmethod
    def from_json(cls, data: Any) -> "Event":
        """Read an event that a child process sent.

        Student code could forge one, so bad data raises ValueError.
        """
        match data:
            case ["began", int(action), int(line), _]:
                return cls("began", action, line)
            case ["outcome", int(action), int(line), outcome]:
                return cls("outcome", action, line, Outcome.from_json(outcome))
            case ["uses", int(action), _, list(names)]:
                return cls("uses", action, names=[name for name in names if isinstance(name, str)])
            case ["files", int(action), _, dict(texts)]:
                files = {
                    name: str(text).encode("latin-1") for name, text in texts.items() if is_simple_name(name)
                }
                return cls("files", action, files=files)
        raise ValueError("not an event")


def is_simple_name(name: str) -> bool:
    """Whether this is a simple file name, which cannot lead into another folder on any system."""
    return (
        name.isprintable() and len(name.encode()) < 200 and name.strip(". ") != "" and not {*"/\\:"} & {*name}
    )


class Runner:
    """The base class of everything that carries out plans, one at a time.

    Use it in a `with` block: at the end, no process and no temporary file is left behind.
    """

    # True where NumPy's default integers have 32 bits, as in WebAssembly. Right code may overflow there.
    has_narrow_integers = False
    # True where the teacher cannot install a missing library, as in WebAssembly.
    has_few_libraries = False

    def run(self, files: Files, plan: Plan) -> list[Event]:
        """Carry out the plan in a new namespace, in a new folder that holds `files`."""
        raise NotImplementedError

    def close(self) -> None:
        """End the processes and delete the folders that were kept from one plan to the next."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Folder(Mapping[str, bytes]):
    """A real folder presented as `Files`, each read on demand.

    A runner on this machine recognises a Folder, and uses its files in place instead of copying them.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()

    def __getitem__(self, name: str) -> bytes:
        if name not in self:
            raise KeyError(name)
        return (self.path / name).read_bytes()

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and (self.path / name).is_file()

    def __iter__(self) -> Iterator[str]:
        return (path.name for path in sorted(self.path.iterdir()) if path.is_file())

    def __len__(self) -> int:
        return sum(1 for _ in self)
