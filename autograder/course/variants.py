"""Make one variant of a master that declares what varies. See docs/subjects.md.

The master has a code cell tagged `variants`, which asks `which_variant(8)` and sets names in capitals. In the
other code cells, an `if` on those names gives way to the branch that it takes, and each name to its value. So
the master runs as it is, and no variant shows a trace of the others.
"""

import ast
import json
import re
import textwrap
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from autograder.casebook import FOLDER
from autograder.course.placeholders import PLACEHOLDER
from autograder.model import CannotGrade
from autograder.notebook import Cell
from autograder.run.inspection import parse
from autograder.subject import OpenSubject, Shows, set_current_subject

TAG = "variants"
# The folder in which the build writes each variant's cases and released notebook. Students never get it.
VARIANTS = "variants"
MOST_VARIANTS = 64
# A value that is longer than this is written with one item on each line.
LONGEST_LITERAL = 80
# Where an object lies in memory, as its `repr` may say.
ADDRESS = re.compile(r" at 0x\w+")


@dataclass
class _Asked:
    """The `number` of the variant that is being made, and the `count` that the master's cell declares."""

    number: int
    count: int = 0


_asked: ContextVar[_Asked | None] = ContextVar("variant", default=None)


def which_variant(count: int, *, shown: int = 1) -> int:
    """Declare that a master has `count` variants, and return the number of the one being made, from 1.

    When the teacher runs the master in Jupyter, that number is `shown`, and its tests use those cases.
    """
    if (asked := _asked.get()) is None:
        # Jupyter runs a master in its own folder, `source/STAGE/`.
        here = Path.cwd()
        set_current_subject(
            OpenSubject(Shows.ALL, here.parent.parent / VARIANTS / here.name / str(shown) / FOLDER)
        )
        return shown
    asked.count = count
    return asked.number


@dataclass(frozen=True)
class Declared:
    """The result of running a master's `variants` cell for one variant.

    `count` is how many variants the test has. `values` are the variables in capitals that the cell set.
    """

    count: int
    values: Mapping[str, Any]


def declaring_cell(cells: Sequence[Cell]) -> Cell | None:
    """The cell in which a master declares its variants, or None if it has none."""
    found = [cell for cell in cells if cell.kind == "code" and TAG in cell.metadata.get("tags", ())]
    if len(found) > 1:
        raise CannotGrade(f"only one cell may have the tag {TAG}.")
    # Without its tag, the cell would go to every student, with the data of all the variants.
    if not found and any(cell.kind == "code" and "which_variant(" in cell.source for cell in cells):
        raise CannotGrade(f"give the tag {TAG} to the cell that calls which_variant().")
    return found[0] if found else None


@lru_cache(256)
def declared(code: str, number: int) -> Declared:
    """Run the code of a `variants` cell for one variant. Refuse it if two runs give different values."""
    first, second = _run(code, number), _run(code, number)
    # The cell runs again at each grading. Other values would then make right answers wrong.
    for name, value in first.values.items():
        if ADDRESS.sub("", repr(value)) != ADDRESS.sub("", repr(second.values.get(name))):
            raise CannotGrade(
                f"{name} changes each time that the cell tagged {TAG} runs. "
                "Draw it from random.Random(N), where N is the variant's number."
            )
    return first


def _run(code: str, number: int) -> Declared:
    namespace: dict[str, Any] = {"__name__": "__main__"}
    token = _asked.set(asked := _Asked(number))
    try:
        exec(compile(code, f"<{TAG}>", "exec", dont_inherit=True), namespace)
    except Exception as error:
        raise CannotGrade(f"the cell tagged {TAG} raises {error!r} for variant {number}.") from None
    finally:
        _asked.reset(token)
    if not (isinstance(asked.count, int) and 2 <= asked.count <= MOST_VARIANTS):
        raise CannotGrade(
            f"the cell tagged {TAG} must call which_variant(N), with N from 2 to {MOST_VARIANTS}."
        )
    return Declared(asked.count, {name: value for name, value in namespace.items() if name.isupper()})


def code_for_variant(cell: Cell, values: Mapping[str, Any]) -> str:
    """The text of a code cell with its choices made, and with its values written out."""
    code = cell.body
    magic = cell.source.removesuffix(code)
    if not parse(code) and (varying := values.keys() & re.findall(r"\w+", PLACEHOLDER.sub("", code))):
        raise CannotGrade(f"{min(varying)} varies, so its cell must be plain Python, with no magic.")
    while (tree := parse(code)) and (choice := _first_choice(tree, values)):
        is_true = bool(_value_of(choice.test, values))
        if isinstance(choice, ast.If):
            code = _with_one_branch(code, choice, is_true)
        else:
            code = _with_one_value(code, choice, is_true)
    names = _uses(parse(code) or ast.Pass(), values)
    # Going backwards keeps the places of the other names right.
    for name in sorted(names, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        if not isinstance(name.ctx, ast.Load):
            raise CannotGrade(f"{name.id} varies, so no other cell may set it.")
        line = code.split("\n")[name.lineno - 1]
        code = _replaced(code, name, _written_out(name.id, values[name.id], _indent_of(line)))
    return magic + code


def _first_choice(tree: ast.AST, values: Mapping[str, Any]) -> ast.If | ast.IfExp | None:
    """The outermost `if` whose condition names what varies, and nothing else."""
    for node in ast.walk(tree):
        if isinstance(node, ast.If | ast.IfExp):
            names = {each.id for each in ast.walk(node.test) if isinstance(each, ast.Name)}
            if names and names <= values.keys():
                return node
    return None


def _value_of(condition: ast.expr, values: Mapping[str, Any]) -> object:
    try:
        return eval(ast.unparse(condition), dict(values))
    except Exception as error:
        raise CannotGrade(f"`{ast.unparse(condition)}` raises {error!r}") from None


def _with_one_branch(code: str, choice: ast.If, is_true: bool) -> str:
    """Replace an `if` statement by the branch that it takes. That branch keeps its comments."""
    lines = code.split("\n")
    header = lines[choice.lineno - 1]
    indent, body_start, body_end = _indent_of(header), choice.test.end_lineno, choice.body[-1].end_lineno
    assert body_start and body_end and choice.end_lineno
    below_body = range(body_end, choice.end_lineno)
    else_at = next(
        (at for at in below_body if lines[at].startswith((f"{indent}else", f"{indent}elif"))), None
    )
    goes_on = else_at is not None and lines[else_at].lstrip().startswith("elif")
    if header.lstrip().startswith("elif"):
        raise CannotGrade(f"turn `elif {ast.unparse(choice.test)}` into an `if` under an `else:`.")
    is_laid_out = choice.body[0].lineno > body_start
    if not is_laid_out or (else_at is not None and not goes_on and choice.orelse[0].lineno == else_at + 1):
        raise CannotGrade(f"write `if {ast.unparse(choice.test)}:` and its `else:` on lines of their own.")

    def unindented(branch: Sequence[str]) -> list[str]:
        return textwrap.indent(textwrap.dedent("\n".join(branch)), indent).split("\n")

    if is_true:
        kept = unindented(lines[body_start : body_end if else_at is None else else_at])
    elif else_at is None:
        kept = []
    elif goes_on:
        kept = [lines[else_at].replace("elif", "if", 1), *lines[else_at + 1 : choice.end_lineno]]
    else:
        kept = unindented(lines[else_at + 1 : choice.end_lineno])
    above, below = lines[: choice.lineno - 1], lines[choice.end_lineno :]
    # A block cannot be left empty.
    is_needed = not kept and parse("\n".join([*above, *below])) is None
    return "\n".join([*above, *([f"{indent}pass"] if is_needed else kept), *below])


def _with_one_value(code: str, choice: ast.IfExp, is_true: bool) -> str:
    """Replace `a if CONDITION else b` by `a` or by `b`."""
    kept = ast.get_source_segment(code, choice.body if is_true else choice.orelse) or ""
    # The brackets around `(a, b)` belong to it, but those around a sum on several lines do not.
    return _replaced(code, choice, kept if parse(kept) else f"({kept})")


def _uses(node: ast.AST, values: Mapping[str, Any]) -> list[ast.Name]:
    """Where some code names what varies. An f-string is refused: Python 3.11 cannot tell places in it."""
    if isinstance(node, ast.Name) and node.id in values:
        return [node]
    found = [name for child in ast.iter_child_nodes(node) for name in _uses(child, values)]
    if found and isinstance(node, ast.JoinedStr):
        raise CannotGrade(f"{found[0].id} varies: give it to a variable, and use that one in the f-string.")
    return found


def _replaced(code: str, node: ast.expr, text: str) -> str:
    """The code with this text in the place of an expression. Python counts columns in bytes."""
    assert node.end_lineno and node.end_col_offset
    lines = code.encode().split(b"\n")
    before = [*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]]
    after = [lines[node.end_lineno - 1][node.end_col_offset :], *lines[node.end_lineno :]]
    return b"\n".join(before).decode() + text + b"\n".join(after).decode()


def _written_out(name: str, value: object, indent: str) -> str:
    """A value as Python code, for a line that has this indent."""
    text = _literal(value)
    try:
        ast.literal_eval(text)
    except (ValueError, SyntaxError):
        raise CannotGrade(
            f"code may use {name} only if it is made of numbers, texts, lists and the like."
        ) from None
    if isinstance(value, list) and len(text) > LONGEST_LITERAL:
        return "".join(["[\n", *(f"{indent}    {_literal(item)},\n" for item in value), f"{indent}]"])
    # Without brackets, `K**2` would change its meaning.
    return f"({text})" if text.startswith("-") else text


def _literal(value: object) -> str:
    """A value as `repr` writes it, but with the double quotes that the course's cells use."""
    match value:
        case str():
            return json.dumps(value, ensure_ascii=False)
        case list():
            return f"[{', '.join(map(_literal, value))}]"
        case tuple():
            return f"({', '.join(map(_literal, value))}{',' if len(value) == 1 else ''})"
        case dict():
            return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
        case set() if value:
            return "{" + ", ".join(sorted(map(_literal, value))) + "}"
    return repr(value)


def _indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
