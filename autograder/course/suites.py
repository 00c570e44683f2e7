"""A master's test cells, and the `TestSuite(...).run()` line that one may hold."""

import ast
import re
from dataclasses import dataclass

from autograder.course.slots import Slot
from autograder.model import CannotGrade, Casebook, Limits

GRADER_CALL = re.compile(r"^[^#\n]*(?<![\w.])(?:autograder\.)?(?:TestSuite|check_form)\(", re.MULTILINE)
GRADER_IMPORT = re.compile(
    r"^\s*from autograder import (?:\([^)]*|.*)(?:TestSuite|check_form|\*)", re.MULTILINE
)
# unittest has a TestSuite too, and a teacher may give that name to a class of tests.
OTHER_TEST_SUITE = re.compile(
    r"^\s*(?:from unittest\S* import (?:\([^)]*|.*)(?:TestSuite|\*)|class TestSuite\b)", re.MULTILINE
)


@dataclass(frozen=True)
class Suite:
    """The code to test, the cases and the limits that a cell's `TestSuite(...).run()` line names.

    `target` is the function or the program file to test. `all_or_nothing` is true if the line starts with
    `assert`, which leaves no partial credit. `is_generated` is true if it names no cases file, and so uses
    the one in `casos/`.
    """

    target: str
    casebook: Casebook
    limits: Limits
    all_or_nothing: bool
    is_generated: bool


@dataclass(frozen=True, eq=False)
class Test:
    """A test cell of the master, with the `answer` cell that it tests.

    `suite` is its `TestSuite` line, if it has one. `check` is the rest of its code, such as `assert` lines,
    as students see it. `full_check` is that code with the hidden tests too.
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


def calls_the_grader(code: str) -> bool:
    """Whether a master's code calls this grader's `TestSuite` or `check_form`. unittest's does not count."""
    if not GRADER_CALL.search(code):
        return False
    return not OTHER_TEST_SUITE.search(code) or bool(GRADER_IMPORT.search(code))


def only_suite_call(tree: ast.Module) -> tuple[ast.Call, bool] | None:
    """A test cell's `TestSuite(...)` call and whether its line starts with `assert`, or None if it has none.

    The grader reads the call without running the cell. So a second call, or one inside a loop or a function,
    raises CannotGrade.
    """
    calls = [
        (call, isinstance(statement, ast.Assert))
        for statement in tree.body
        if (call := _suite_call(statement))
    ]
    uses = [node for node in ast.walk(tree) if _names_test_suite(node)]
    if len(uses) != len(calls) or len(calls) > 1:
        raise CannotGrade("write TestSuite(...).run() once in a test cell, on a line of its own.")
    return calls[0] if calls else None


def _names_test_suite(node: ast.AST) -> bool:
    match node:
        case ast.Name("TestSuite") | ast.Attribute(ast.Name("autograder"), "TestSuite"):
            return True
    return False


def _suite_call(statement: ast.stmt) -> ast.Call | None:
    """The `TestSuite(...)` call of a statement that runs a suite, with or without `assert`, or None."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(call, "run"))) | ast.Assert(
            ast.Call(ast.Attribute(call, "run"))
        ):
            if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and call.func.id == "TestSuite":
                return call
    return None


def without_suite(tree: ast.Module) -> str:
    """The code of a test cell, without its `TestSuite(...).run()` statement."""
    return "\n".join(ast.unparse(statement) for statement in tree.body if not _suite_call(statement))
