"""The interface behind which students' code runs: files and a plan go in, events come out.

All of it is plain data, with no path and no descriptor of the host, so a runner may be a sandbox of any
kind. As JSON, a plan and its events are also the protocol between the grader and a child process.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from autograder.model import Limits, Outcome

# Contents by relative name, with `/` between folders.
Files = Mapping[str, bytes]

# A plan of several runs is ended after this many times its longest limit.
LIMITS_PER_PLAN = 4


@dataclass(frozen=True, kw_only=True)
class Action:
    """One step of a plan. `limits` hold for each of its statements, calls or inputs."""

    limits: Limits = Limits()


@dataclass(frozen=True)
class RunCell(Action):
    """Python for the notebook's namespace. Its first error ends it, unless it `keeps_going`.

    The statements that start on `failing_lines` count as errors, and are not run: they hung before.
    """

    code: str
    keeps_going: bool = False
    failing_lines: Sequence[int] = ()


@dataclass(frozen=True)
class RunCheck(Action):
    """A teacher's own test code. A number on its last line is the outcome's value."""

    code: str


@dataclass(frozen=True)
class CallFunction(Action):
    """One outcome for each list of encoded arguments. For `hurried`, see `limits.paced`."""

    name: str
    calls: Sequence[Sequence[Any]]
    given: Mapping[str, Any]
    forbidden: Mapping[str, str]
    hurried: bool = False
    in_place: Sequence[int] = ()


@dataclass(frozen=True)
class CollectFiles(Action):
    """Bring back the files with these extensions, as the cells above have left them."""

    suffixes: Sequence[str]


@dataclass(frozen=True)
class RunScript(Action):
    """A Python file, once for each (standard input, arguments). It gives up at the first to hit a limit."""

    file: str
    inputs: Sequence[tuple[str, Sequence[str]]]
    merge_stderr: bool = False


@dataclass(frozen=True)
class RunCommand(Action):
    """A tool of the `language` of that extension, or an executable among the files. Alone in its plan."""

    command: Sequence[str]
    language: str
    stdin: str = ""
    merge_stderr: bool = False
    returns_files: bool = False


ACTIONS = {kind.__name__: kind for kind in Action.__subclasses__()}


@dataclass(frozen=True)
class Plan:
    """What one new process does. It may import `preload` before it is confined: never a student's module."""

    actions: Sequence[Action]
    preload: Sequence[str] = ()

    @property
    def is_single_run(self) -> bool:
        """Whether it is one program on one input, whose time and output can be watched from outside."""
        match self.actions:
            case [RunCommand()] | [RunScript(inputs=[_])]:
                return True
        return False

    @property
    def limits(self) -> Limits:
        """Those of the whole process."""
        if self.is_single_run:
            return self.actions[0].limits
        each = [action.limits for action in self.actions]
        return Limits(
            LIMITS_PER_PLAN * max(Limits.seconds, *(limits.seconds for limits in each)),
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
    """Something that happened in the action of index `action`, at the statement that starts on `line`.

    began    the action, or that statement of a cell, is about to run
    outcome  of a call, an input or a check; of a cell's statement only if it failed
    uses     `names` are the notebook's other functions that the tested one calls
    files    what was collected or compiled
    stopped  the process ended inside the action; `outcome` says how. Only the runner writes this one.
    lacks    `names` say, in words, what the code needed and the runner has not. The same holds.
    """

    kind: Literal["began", "outcome", "uses", "files", "stopped", "lacks"]
    action: int
    line: int = 0
    outcome: Outcome = Outcome()
    names: Sequence[str] = ()
    files: Files = field(default_factory=dict)

    def to_line(self) -> bytes:
        content: Any = self.names
        if self.kind == "outcome":
            content = self.outcome.to_json()
        elif self.kind == "files":
            content = {name: data.decode("latin-1") for name, data in self.files.items()}
        return json.dumps([self.kind, self.action, self.line, content]).encode() + b"\n"

    @classmethod
    def from_json(cls, data: Any) -> "Event":
        """Raise ValueError unless the data, which a student's process may have written, is an event."""
        match data:
            case ["began", int(action), int(line), _]:
                return cls("began", action, line)
            case ["outcome", int(action), int(line), outcome]:
                return cls("outcome", action, line, Outcome.from_json(outcome))
            case ["uses", int(action), _, list(names)]:
                return cls("uses", action, names=[name for name in names if isinstance(name, str)])
            case ["files", int(action), _, dict(texts)]:
                files = {name: str(text).encode("latin-1") for name, text in texts.items() if is_plain(name)}
                return cls("files", action, files=files)
        raise ValueError("not an event")


def is_plain(name: str) -> bool:
    """Whether a file's name leads to no other folder, on any system."""
    return (
        name.isprintable() and len(name.encode()) < 200 and name.strip(". ") != "" and not {*"/\\:"} & {*name}
    )


class Runner:
    """Runs plans, one at a time. Leaving its `with` block leaves no process and no file behind."""

    # Whether NumPy's default integers have 32 bits, and so wrap round where they would not elsewhere.
    has_narrow_integers = False

    def run(self, files: Files, plan: Plan) -> list[Event]:
        """Carry out the plan in a new namespace, in a new folder that holds `files`."""
        raise NotImplementedError

    def close(self) -> None:
        """Release what outlives a plan."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Folder(Mapping[str, bytes]):
    """The files of a real folder, read on demand. A runner on this machine uses them where they are."""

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
