"""What can be told from Python code without running it: is it still blank, and what does it use?"""

import ast
import dis
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from types import CodeType
from typing import TypeGuard

from autograder.run.plan import Files

NOT_PYTHON = (SyntaxError, ValueError, RecursionError, MemoryError)
# The instructions after which Python never runs the next one.
NEVER_GOING_ON = (
    *("RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE"),
    *("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT"),
)
# What reads standard input, in each language that is graded.
READS_INPUT = re.compile(
    r"\binput\(|\bstdin\b|\bopen\(0\)|\bscanf\b|\bcin\b|System\.in\b|readFileSync|readline"
)


def is_blank(body: list[ast.stmt]) -> bool:
    """Whether these statements hold no work: only imports, placeholders, and functions made of those."""
    for statement in body:
        match statement:
            case ast.Pass() | ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
                pass
            case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
                pass
            case ast.FunctionDef(body=inner) if is_blank(inner):
                pass
            case _:
                return False
    return True


def has_gaps(tree: ast.AST) -> bool:
    """Whether the code still has a `...` for the student to fill in."""
    return bool(gap_lines(tree))


def gap_lines(tree: ast.AST) -> list[int]:
    """The lines that still have a `...` to fill in. NumPy's `a[..., 0]` does not count."""
    in_index: set[int] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Tuple):
            indices = node.slice.elts
            if not all(map(_is_gap, indices)):
                in_index.update(map(id, indices))
    return sorted({node.lineno for node in ast.walk(tree) if _is_gap(node) and id(node) not in in_index})


def _is_gap(node: ast.AST) -> TypeGuard[ast.Constant]:
    return isinstance(node, ast.Constant) and node.value is Ellipsis


def parse(code: str | bytes) -> ast.Module | None:
    """The syntax tree of some code, or None if it is not valid Python."""
    try:
        # Parsing can emit a SyntaxWarning, and nbgrader gives 0 to a test cell that shows any warning.
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except NOT_PYTHON:
        return None


def compiles(code: str) -> bool:
    """Whether Python accepts this code. Stricter than `parse`, which allows a `return` outside a function."""
    return _compiled(code) is not None


def names_read(code: str) -> set[str]:
    """The global names that some code may read, now or when its functions are called."""
    compiled = _compiled(code)
    return {name for each in nested_code(compiled) for name in each.co_names} if compiled else set()


def names_bound(code: str) -> set[str]:
    """The names that some code assigns, defines or imports, at any depth."""
    names = set()
    for node in ast.walk(parse(code) or ast.Pass()):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.alias(name, alias):
                names.add(alias or name.partition(".")[0])
    return names


def global_names(code: str) -> set[str]:
    """The names that some code assigns, defines or imports outside its functions."""
    compiled = _compiled(code)
    steps = dis.get_instructions(compiled) if compiled else ()
    return {step.argval for step in steps if step.opname == "STORE_NAME"}


def imported_modules(code: str) -> set[str]:
    """The dotted names of the modules that some code imports, even if it has a syntax error."""
    statements = re.findall(r"^[ \t]*(?:from +([\w.]+) +import\b|import +([\w., ]+))", code, re.MULTILINE)
    modules = set()
    for after_from, after_import in statements:
        for clause in (after_from or after_import).split(","):
            # A clause may go on with `as np`.
            if words := clause.split():
                modules.add(words[0])
    return modules


@lru_cache(maxsize=256)
def _compiled(code: str) -> CodeType | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return compile(code, "<cell>", "exec", dont_inherit=True)
    except NOT_PYTHON:
        return None


def nested_code(code: CodeType) -> list[CodeType]:
    """A code object, followed by those of all the functions and comprehensions inside it."""
    codes = [code]
    for each in codes:
        codes.extend(constant for constant in each.co_consts if isinstance(constant, CodeType))
    return codes


def has_loop(code: CodeType) -> bool:
    """Whether some instruction of compiled code can lead back to itself.

    A backward jump alone proves nothing. From Python 3.12, what handles the errors of a `with` or a `try`
    is moved to the end of the function, and jumps back to the line that follows the block.
    """
    instructions = list(dis.get_instructions(code))
    following: dict[int, list[int]] = {each.offset: [] for each in instructions}
    for instruction, after in pairwise(instructions):
        if instruction.opname not in NEVER_GOING_ON:
            following[instruction.offset].append(after.offset)
    for instruction in instructions:
        if instruction.opcode in dis.hasjrel:
            following[instruction.offset].append(instruction.argval)
    for handler in dis.Bytecode(code).exception_entries:  # type: ignore[attr-defined]
        for offset in following:
            if handler.start <= offset < handler.end:
                following[offset].append(handler.target)
    try:
        TopologicalSorter(following).prepare()
    except CycleError:
        return True
    return False


def imports_of(tree: ast.Module, files: Files) -> tuple[set[str], set[str], set[str]]:
    """Find what a program imports, directly or through the student's other modules among `files`.

    Returns three sets: the libraries (`numpy`), the dotted names used in them (`numpy.linalg.norm`), and the
    student's own modules.
    """
    libraries: set[str] = set()
    names: set[str] = set()
    own: set[str] = set()
    pending = [tree]
    while pending:
        for module, name in _imports(pending.pop()):
            top = module.partition(".")[0]
            file = next((file for file in (f"{top}.py", f"{top}/__init__.py") if file in files), None)
            if file is None:
                libraries.add(module)
                names.add(name)
            elif top not in own:
                own.add(top)
                if module_tree := parse(files[file]):
                    pending.append(module_tree)
    return libraries, names, own


def _imports(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """Yield a module and a dotted name for each import, and for each attribute read from an imported name."""
    bound: dict[str, str] = {}
    nodes = list(ast.walk(tree))
    for node in nodes:
        match node:
            case ast.Import(names):
                for alias in names:
                    top = alias.name.partition(".")[0]
                    bound[alias.asname or top] = alias.name if alias.asname else top
                    yield alias.name, alias.name
            case ast.ImportFrom(str(module), names, 0):
                for alias in names:
                    bound[alias.asname or alias.name] = f"{module}.{alias.name}"
                    yield module, f"{module}.{alias.name}"
            case ast.Call(
                ast.Name("__import__" | "import_module") | ast.Attribute(attr="import_module"),
                [ast.Constant(str(module)), *_],
            ) if module.replace(".", "").isidentifier():
                yield module, module
    for node in nodes:
        path: list[str] = []
        while isinstance(node, ast.Attribute):
            path.insert(0, node.attr)
            node = node.value
        if path and isinstance(node, ast.Name) and node.id in bound:
            yield bound[node.id].partition(".")[0], ".".join([bound[node.id], *path])


def broken_ban(names: Iterable[str], forbidden: Mapping[str, str]) -> str:
    """The key of `forbidden` that one of these dotted names violates, or "" if none does.

    `forbidden` maps a module or a function to the reason for banning it, and an empty reason allows it. The
    most specific key wins: `{"numpy": "why", "numpy.sqrt": ""}` bans all of NumPy but `sqrt`.
    """
    for name in sorted(names):
        covering = [key for key in forbidden if f"{name}.".startswith(f"{key}.")]
        if covering and forbidden[key := max(covering, key=len)]:
            return key
    return ""
