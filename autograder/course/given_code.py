"""Merge the given code of several masters into the one cell that a composed assignment starts with."""

import ast
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from autograder.messages import say
from autograder.model import Refusal
from autograder.notebook import statements_in
from autograder.run.inspection import global_names, parse


def merged_code(own: str, taken: Sequence[str], answered: Collection[str]) -> str:
    """The given code of each master that questions are `taken` from, then that of the assignment's `own`.

    What one master gave ready-made, another may ask students to write: these `answered` names are left out.
    So is what the other masters only print, and what an earlier one has already said. All is plain Python.
    """
    imports: dict[str, set[str]] = defaultdict(set)
    statements: list[str] = []
    meanings: dict[str, list[str]] = {}
    for source in [*taken, own]:
        said_before = {_bare(statement) for statement in statements}
        own_meanings: dict[str, list[str]] = defaultdict(list)
        for statement in statements_in(source):
            nodes = (parse(statement) or ast.Module([], [])).body
            if all(isinstance(node, ast.Import | ast.ImportFrom) for node in nodes):
                for start, alias in _imported(nodes):
                    if (name := alias.asname or alias.name) not in answered:
                        imports[start].add(ast.unparse(alias))
                        own_meanings[name] = [f"{start} {ast.unparse(alias)}"]
                continue
            bare, names = _bare(statement), global_names(statement)
            is_a_message = bare.startswith("print(") and source is not own
            if is_a_message or not names.isdisjoint(answered):
                continue
            for name in names:
                own_meanings[name].append(bare)
            if bare not in said_before:
                statements.append(statement.strip("\n"))
        for name, meaning in own_meanings.items():
            if meanings.setdefault(name, meaning) != meaning:
                raise Refusal(say("compose.given-twice", name=name))
    return _laid_out(_import_lines(imports), statements)


def _bare(statement: str) -> str:
    """A statement without its comments and its layout."""
    return ast.unparse(ast.parse(statement))


def _imported(nodes: Iterable[ast.stmt]) -> list[tuple[str, ast.alias]]:
    """Each name that these statements import, with the words before it, such as "from math import"."""
    names = []
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"from {node.module} import" if isinstance(node, ast.ImportFrom) else "import"
            names += [(start, alias) for alias in node.names]
    return names


def _import_lines(imports: dict[str, set[str]]) -> str:
    """The imports in their usual order: those of Python's own library, then the others."""
    lines = [f"import {module}" for module in sorted(imports.get("import", ()))]
    lines += [
        f"{start} {', '.join(sorted(imports[start]))}" for start in sorted(imports) if start != "import"
    ]
    standard = [line for line in lines if line.split()[1].partition(".")[0] in sys.stdlib_module_names]
    others = [line for line in lines if line not in standard]
    return "\n\n".join("\n".join(group) for group in (standard, others) if group)


def _laid_out(imports: str, statements: Sequence[str]) -> str:
    """The code of the cell, with a blank line under the imports, and two around each function or class."""
    code, gap = imports, "\n\n"
    for statement in statements:
        is_a_definition = _bare(statement).startswith(("def ", "class ", "@"))
        code += ("\n\n\n" if is_a_definition else gap) + statement
        gap = "\n\n\n" if is_a_definition else "\n"
    return code.strip()
