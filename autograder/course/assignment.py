"""An assignment's master: its cells and their roles, its questions, its tests and its solutions."""

import ast
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar

from autograder.casebook import FOLDER, canonical_name, read_casebook, read_helpers
from autograder.course.capytale import MODULE_IMPORT, every_export
from autograder.model import CannotGrade, Casebook, Limits
from autograder.notebook import Cell, NotANotebook, Notebook, as_python, headings, read_notebook
from autograder.run.execute import run_trusted
from autograder.run.inspection import parse
from autograder.run.languages import HELPER_SUFFIXES
from autograder.run.session import Shell
from autograder.suite import TestSuite

SECRET_REGION = re.compile(
    r"^([ \t]*)#+ ?BEGIN (SOLUTION|HIDDEN TESTS).*?END \2.*?$", re.MULTILINE | re.DOTALL
)
# A line of a solution region that students get in its place. Formatters write `# >`.
BLANK_LINE = re.compile(r"^([ \t]*)# ?>(?: |$)", re.MULTILINE)
SOLUTION_MARKER = re.compile(r"\s*#+ *(BEGIN|END) SOLUTION")
FORM_CHECK = re.compile(r"^check_form\(", re.MULTILINE)
COMMENT = re.compile(r"#(?!include|define)|//|%%")
STATED_POINTS = re.compile(r"\s*\(\d+([.,]\d+)?\s(points?|pontos?)\)")
PLACEHOLDERS = {"pass", "...", "raise NotImplementedError", "raise NotImplementedError()"}


class NotBuilt(CannotGrade):
    """A test has no cases yet."""


class Role(Enum):
    TEXT = auto()
    GIVEN = auto()
    ILLUSTRATION = auto()
    CODE = auto()
    PROGRAM = auto()
    WRITTEN = auto()
    # The small code cell that answers the closed items of the written cell below it.
    CLOSED = auto()
    TEST = auto()


@dataclass(frozen=True)
class Slot:
    """A cell of the master. `released` is its text as students got it, `heading` the title above it."""

    index: int
    role: Role = field(compare=False)
    master: Cell = field(compare=False)
    released: str = field(compare=False)
    heading: str = field(compare=False)

    @property
    def name(self) -> str:
        return self.master.grade_id

    @property
    def is_answer(self) -> bool:
        return self.role in (Role.CODE, Role.PROGRAM, Role.WRITTEN, Role.CLOSED)

    @property
    def solution(self) -> str:
        """The master's code, without its `%%writefile` line, its region markers or its blanks."""
        lines = self.master.body.split("\n")
        kept = [line for line in lines if not (SOLUTION_MARKER.match(line) or BLANK_LINE.match(line))]
        return "\n".join(kept).rstrip() + "\n"

    @property
    def given_code(self) -> str:
        """What lies outside the master's solution regions."""
        return SECRET_REGION.sub("", self.master.source)

    @cached_property
    def functions(self) -> list[str]:
        """The names under which an answer is tested: its own function's, or else all that it defines."""
        defined = re.findall(r"^(?:def|class) +(\w+)", self.master.source, re.MULTILINE)
        return [self.name] if self.name in defined else defined

    @cached_property
    def texts(self) -> set[str]:
        """What the cell holds when nobody has touched it."""
        texts = [self.released, *every_export(replace(self.master, source=self.released))]
        return {text.strip() for text in (texts if self.is_answer else [*texts, self.master.source])}

    def is_untouched(self, cell: Cell) -> bool:
        if MODULE_IMPORT.sub("", cell.source).strip() in self.texts:
            return True
        return cell.grade_id == self.name and cell.is_as_released

    def is_stub(self, code: str) -> bool:
        """Whether code adds nothing to what the cell was released with, comments and docstrings aside."""
        if code_lines(code) <= code_lines(self.released) | PLACEHOLDERS:
            return True
        return _bare_lines(code) <= _bare_lines(self.released) | PLACEHOLDERS


@dataclass(frozen=True)
class Question:
    """A cell that carries points. `id` is its grade_id, and `name` the same without `test_`."""

    id: str
    name: str
    title: str
    maximum: float
    manual: bool
    has_a_title: bool = True

    @property
    def label(self) -> str:
        """What people call the question: its title without the points that it states, or else its name."""
        return STATED_POINTS.sub("", self.title) if self.has_a_title else self.name


@dataclass(frozen=True)
class Suite:
    """A `TestSuite(...).run()` on the function or the program file `target`."""

    target: str
    casebook: Casebook
    limits: Limits
    all_or_nothing: bool
    is_generated: bool


@dataclass(frozen=True, eq=False)
class Test:
    """A test cell, and the `answer` that it is about.

    `check` is its code other than the suite, and `full_check` adds its hidden tests.
    """

    slot: Slot
    answer: Slot | None
    points: float
    suite: Suite | None
    check: str
    full_check: str

    @property
    def id(self) -> str:
        return self.slot.name

    @property
    def is_on_a_program(self) -> bool:
        return self.suite is not None and self.suite.casebook.is_program


@dataclass(frozen=True, eq=False)
class Assignment:
    root: Path
    stage: str
    # Whether it is a cases file with no course around it.
    is_alone: ClassVar[bool] = False

    @property
    def folder(self) -> Path:
        return self.root / "source" / self.stage

    @cached_property
    def master(self) -> Notebook:
        return read_course_notebook(self.folder / f"{self.stage}.ipynb")

    @cached_property
    def slots(self) -> list[Slot]:
        release = self.root / "release" / self.stage / f"{self.stage}.ipynb"
        try:
            released = {cell.grade_id or cell.id: cell for cell in read_course_notebook(release).cells}
        except CannotGrade:
            released = {}
        released.pop("", None)
        slots = []
        for index, (cell, heading) in enumerate(
            zip(self.master.cells, headings(self.master.cells), strict=True)
        ):
            role, heading = _role(cell), heading or self.stage
            twin = released.get(cell.grade_id or cell.id)
            slots.append(Slot(index, role, cell, twin.source if twin else _blanked(cell, role), heading))
        return slots

    @cached_property
    def is_readable(self) -> bool:
        """Whether the master can be read. One that cannot must not hold up the other stages."""
        try:
            return self.slots is not None
        except CannotGrade:
            return False

    def having(self, *roles: Role) -> list[Slot]:
        return [slot for slot in self.slots if slot.role in roles]

    @property
    def title(self) -> str:
        return self.slots[0].heading.replace("`", "")

    @cached_property
    def answers(self) -> dict[str, Slot]:
        """The cells of code that students fill in, by name."""
        return {slot.name: slot for slot in self.having(Role.CODE, Role.PROGRAM)}

    def solution(self, name: str) -> str:
        return self.answers[name].solution

    def namespace(self) -> dict[str, Any]:
        """The given data and the solved functions."""
        namespace = self.empty_namespace()
        for slot in self.having(Role.GIVEN, Role.CODE):
            self.run(slot, namespace)
        return namespace

    @staticmethod
    def empty_namespace() -> dict[str, Any]:
        namespace: dict[str, Any] = {"__name__": "__main__"}
        namespace["get_ipython"] = lambda: Shell(namespace)
        return namespace

    def run(self, slot: Slot, namespace: dict[str, Any]) -> None:
        """Run a cell of the master in this process, unless it writes a file."""
        if not slot.master.written_file:
            try:
                run_trusted(as_python(slot.solution), f"<{self.stage}:{slot.index}>", namespace)
            except Exception as error:
                raise CannotGrade(f"{self.place(slot)} raises {error!r}") from None

    @cached_property
    def questions(self) -> list[Question]:
        graded = [
            slot
            for slot in self.slots
            if slot.master.nbgrader.get("grade") or slot.master.nbgrader.get("task")
        ]
        names = Counter(slot.name.removeprefix("test_") for slot in graded)
        headings = Counter(slot.heading for slot in graded)
        questions = []
        for slot in graded:
            name = slot.name.removeprefix("test_")
            name = name if names[name] == 1 else slot.name
            title = slot.heading if headings[slot.heading] == 1 else f"{slot.heading} ({name})"
            questions.append(
                Question(
                    slot.name,
                    name,
                    title.replace("`", ""),
                    slot.master.points,
                    slot.role is not Role.TEST,
                    slot.heading != self.stage,
                )
            )
        return questions

    def question(self, grade_id: str) -> Question:
        return next(question for question in self.questions if question.id == grade_id)

    @property
    def maximum(self) -> float:
        return sum(question.maximum for question in self.questions)

    def points(self, name: str) -> float | None:
        """The points of the cell that tests this exercise. It needs no cases, so it serves to build them."""
        call = re.compile(rf"TestSuite\(\s*[\"']?{re.escape(name)}\b")
        return next(
            (slot.master.points for slot in self.having(Role.TEST) if call.search(slot.master.source)), None
        )

    @cached_property
    def tests(self) -> list[Test]:
        return [self.test(slot) for slot in self.having(Role.TEST)]

    @cached_property
    def files(self) -> dict[str, bytes]:
        """What comes with the notebook. A solved program may lie there, left by someone who tried it.

        The cases stay out: a copy's code is run beside these files.
        """
        release = self.root / "release" / self.stage
        solved = {slot.master.written_file for slot in self.having(Role.PROGRAM)}
        paths = (path for path in release.rglob("*") if path.is_file() and path.suffix != ".ipynb")
        return {
            path.relative_to(release).as_posix(): path.read_bytes()
            for path in paths
            if path.name not in solved and path.parent != release / FOLDER
        }

    @cached_property
    def helpers(self) -> dict[str, bytes]:
        """The modules beside the master. Its programs may import them, and students get them with it."""
        written = {slot.master.written_file for slot in self.slots}
        beside = sorted(self.folder.glob("*.*"))
        return read_helpers(
            path for path in beside if path.suffix.lower() in HELPER_SUFFIXES and path.name not in written
        )

    def place(self, slot: Slot) -> str:
        return f"source/{self.stage}, cell {slot.name or slot.index + 1}"

    def test(self, slot: Slot) -> Test:
        source = slot.master.source
        full, shown = parse(as_python(source)), parse(as_python(SECRET_REGION.sub("", source)))
        if not (full and shown):
            raise CannotGrade(f"{self.place(slot)}: this test is not plain Python.")
        calls = [(statement, call) for statement in full.body if (call := _suite_call(statement))]
        uses = [node for node in ast.walk(full) if isinstance(node, ast.Name) and node.id == "TestSuite"]
        if len(uses) != len(calls) or len(calls) > 1:
            raise CannotGrade(
                f"{self.place(slot)}: write TestSuite(...).run() once in a test cell, on a line of its own."
            )
        suite = None
        for statement, call in calls:
            try:
                suite = self._suite(call, isinstance(statement, ast.Assert))
            except (ValueError, TypeError, IndexError):
                raise CannotGrade(
                    f"{self.place(slot)}: TestSuite takes a name, then literal options."
                ) from None
            except CannotGrade as error:
                raise type(error)(f"{self.place(slot)}: {error}") from None
        above = [each for each in self.answers.values() if each.index < slot.index]
        tested = Path(suite.target).stem if suite else None
        named = [each for each in above if tested in (*each.functions, Path(each.master.written_file).stem)]
        answer = (named or above)[-1] if above else None
        return Test(slot, answer, slot.master.points, suite, _without_suite(shown), _without_suite(full))

    def _suite(self, call: ast.Call, is_asserted: bool) -> Suite:
        first, *others = call.args
        is_function = isinstance(first, ast.Name)
        target = first.id if isinstance(first, ast.Name) else Path(ast.literal_eval(first)).name
        options: dict[str, Any] = {
            str(option.arg): ast.literal_eval(option.value) for option in call.keywords
        }
        asked = TestSuite(target, *map(ast.literal_eval, others), **options)
        file = canonical_name(Path(target).stem) + (".json" if is_function else ".cases")
        path = self.root / FOLDER
        if asked.cases is None and not (path / file).exists():
            module = f"exercises/{Path(file).stem}.py"
            raise NotBuilt(
                f"{FOLDER}/{file} is missing. `autograder build` makes it, from a module such as {module}."
            )
        if asked.cases is not None:
            beside = self.folder / asked.cases
            path = beside if beside.exists() else self.root / asked.cases
        casebook = read_casebook(path / file if asked.cases is None or path.is_dir() else path, asked.compare)
        named = read_helpers(self.folder / helper for helper in asked.helpers)
        casebook = replace(casebook, helpers=self.helpers | named)
        return Suite(target, casebook, asked.limits, is_asserted, asked.cases is None)


def read_course_notebook(path: Path) -> Notebook:
    try:
        return read_notebook(path.read_bytes(), str(path))
    except OSError as error:
        raise CannotGrade(f"{path}: {error.strerror}.") from error
    except NotANotebook as error:
        raise CannotGrade(str(error)) from error


def code_lines(source: str) -> set[str]:
    """The lines that are neither blank nor comments, in any language, without their margins."""
    lines = (line.strip() for line in source.split("\n"))
    return {line for line in lines if line and not COMMENT.match(line)}


@lru_cache(maxsize=256)
def _bare_lines(source: str) -> set[str]:
    """The lines of Python code without its docstrings and its comments, even those that end a line."""
    tree = parse(Cell("code", source).body)
    # A C file that has nothing but `#include` lines reads as empty Python.
    if tree is None or not tree.body:
        return code_lines(source)
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Constant(str())):
                node.value = ast.Constant(...)
    try:
        return code_lines(ast.unparse(tree))
    except (RecursionError, ValueError):
        return code_lines(source)


def _role(cell: Cell) -> Role:
    if cell.kind != "code":
        return Role.WRITTEN if cell.nbgrader.get("solution") else Role.TEXT
    if cell.nbgrader.get("solution"):
        if cell.written_file:
            return Role.PROGRAM
        return Role.CLOSED if FORM_CHECK.search(cell.source) else Role.CODE
    if cell.nbgrader.get("grade"):
        return Role.TEST
    return Role.ILLUSTRATION if "illustration" in cell.metadata.get("tags", ()) else Role.GIVEN


def _blanked(cell: Cell, role: Role) -> str:
    """Close to what nbgrader releases, for an assignment with no release at hand."""
    if role is Role.WRITTEN:
        return "YOUR ANSWER HERE"
    return SECRET_REGION.sub(
        lambda region: region[1] + ("pass" if region[2] == "SOLUTION" else ""), cell.source
    )


def _suite_call(statement: ast.stmt) -> ast.Call | None:
    """The `TestSuite(...)` of a statement that runs one, bare or behind `assert`."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(call, "run"))) | ast.Assert(
            ast.Call(ast.Attribute(call, "run"))
        ):
            if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and call.func.id == "TestSuite":
                return call
    return None


def _without_suite(tree: ast.Module) -> str:
    return "\n".join(ast.unparse(statement) for statement in tree.body if not _suite_call(statement))
