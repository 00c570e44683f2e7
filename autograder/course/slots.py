"""Describe each cell of a master, the teacher's solved notebook: what it is for, and what students get."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property, lru_cache

from autograder.course.capytale import MODULE_IMPORT, every_export
from autograder.notebook import Cell
from autograder.run.inspection import parse

# A part of a cell that students do not get: a solution, or hidden tests, with the markers around it.
SECRET_REGION = re.compile(
    r"^([ \t]*)#+ ?BEGIN (SOLUTION|HIDDEN TESTS).*?END \2.*?$", re.MULTILINE | re.DOTALL
)
# In a solution region, a line that starts with `#>` is what students get in place of the solution, such as
# `#> total = ...`. Code formatters rewrite the prefix as `# >`.
BLANK_LINE = re.compile(r"^([ \t]*)# ?>(?: |$)", re.MULTILINE)
SOLUTION_MARKER = re.compile(r"\s*#+ *(BEGIN|END) SOLUTION")
FORM_CHECK = re.compile(r"^check_form\(", re.MULTILINE)
COMMENT = re.compile(r"#(?!include|define)|//|%%")
PLACEHOLDERS = {"pass", "...", "raise NotImplementedError", "raise NotImplementedError()"}


class Role(Enum):
    """What a cell of the master is for.

    TEXT          a statement or an explanation
    GIVEN         code that students get ready-made, such as imports and data
    ILLUSTRATION  given code that only shows something, such as a figure
    CODE          an answer in Python, such as a function
    PROGRAM       an answer that `%%writefile` saves as a program
    WRITTEN       an answer in prose, which the teacher marks
    CLOSED        short answers in variables, which belong to the WRITTEN cell just below
    TEST          code that gives points automatically
    """

    TEXT = auto()
    GIVEN = auto()
    ILLUSTRATION = auto()
    CODE = auto()
    PROGRAM = auto()
    WRITTEN = auto()
    CLOSED = auto()
    TEST = auto()


@dataclass(frozen=True)
class Slot:
    """One cell of the teacher's notebook. Grading looks for the matching cell in each student's copy.

    `index` is its position in the master, `released` its text as students received it, and `heading` the
    title of its section.
    """

    index: int
    role: Role = field(compare=False)
    master: Cell = field(compare=False)
    released: str = field(compare=False)
    heading: str = field(compare=False)

    @property
    def name(self) -> str:
        """The cell's `grade_id` in nbgrader, or ""."""
        return self.master.grade_id

    @property
    def is_answer(self) -> bool:
        return self.role in (Role.CODE, Role.PROGRAM, Role.WRITTEN, Role.CLOSED)

    @property
    def solution(self) -> str:
        return solution_of(self.master)

    @property
    def given_code(self) -> str:
        """The part of the cell that students can see: all but its solution regions and hidden tests."""
        return SECRET_REGION.sub("", self.master.source)

    @cached_property
    def functions(self) -> list[str]:
        """The names of the functions or classes that this answer must define.

        If the master's cell defines one that is named like the cell, the others are just its helpers and are
        left out.
        """
        defined = re.findall(r"^(?:def|class) +(\w+)", self.master.source, re.MULTILINE)
        return [self.name] if self.name in defined else defined

    @cached_property
    def texts(self) -> set[str]:
        """The texts that this cell may have in a copy where the student did not touch it.

        There are several, since the export to Capytale rewrites some cells, differently in each language.
        """
        texts = [self.released, *every_export(replace(self.master, source=self.released))]
        return {text.strip() for text in (texts if self.is_answer else [*texts, self.master.source])}

    def is_untouched(self, cell: Cell) -> bool:
        """Whether this cell of a student's copy is still as it was handed out."""
        if MODULE_IMPORT.sub("", cell.source).strip() in self.texts:
            return True
        return cell.grade_id == self.name and cell.is_as_released

    def is_stub(self, code: str) -> bool:
        """Whether code adds nothing to what the cell was released with, comments and docstrings aside."""
        if code_lines(code) <= code_lines(self.released) | PLACEHOLDERS:
            return True
        return _bare_lines(code) <= _bare_lines(self.released) | PLACEHOLDERS


def solution_of(cell: Cell) -> str:
    """The teacher's solution as plain code, without `%%writefile`, region markers or `#>` lines."""
    lines = cell.body.split("\n")
    kept = [line for line in lines if not (SOLUTION_MARKER.match(line) or BLANK_LINE.match(line))]
    return "\n".join(kept).rstrip() + "\n"


def code_lines(source: str) -> set[str]:
    """The lines that hold code, unindented. Blank lines, comment lines and `%%` lines are left out.

    Two answers with the same set count as the same code, in any language. The order of lines is not compared.
    """
    lines = (line.strip() for line in source.split("\n"))
    return {line for line in lines if line and not COMMENT.match(line)}


def differ_in_code(sources: Iterable[str]) -> bool:
    """Whether one of these versions of an answer has a line of code that another lacks."""
    return len({frozenset(code_lines(source)) for source in sources}) > 1


@lru_cache(maxsize=256)
def _bare_lines(source: str) -> set[str]:
    """The lines of Python code without its docstrings and its comments, even those that end a line."""
    tree = parse(Cell("code", source).body)
    # Python takes C's `#include` lines for comments, and would find no code in a file that has only those.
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


def role_of(cell: Cell) -> Role:
    """What a master's cell is for, judging by its type, nbgrader's metadata and its text."""
    if cell.kind != "code":
        return Role.WRITTEN if cell.nbgrader.get("solution") else Role.TEXT
    if cell.nbgrader.get("solution"):
        if cell.written_file:
            return Role.PROGRAM
        return Role.CLOSED if FORM_CHECK.search(cell.source) else Role.CODE
    if cell.nbgrader.get("grade"):
        return Role.TEST
    return Role.ILLUSTRATION if "illustration" in cell.metadata.get("tags", ()) else Role.GIVEN
