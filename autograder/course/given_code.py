"""Merge the given code of several masters into the one cell that a composed assignment starts with."""

import ast
import sys
from collections import defaultdict
from collections.abc import Collection, Sequence

from autograder.messages import say
from autograder.model import Refusal
from autograder.run.inspection import global_names, parse


def merged_code(own: str, taken: Sequence[str], answered: Collection[str]) -> str:
    """The code of the assignment's `own` cell, with the imports and the definitions of the `taken` cells.

    What one master gave ready-made, another may ask students to write: these `answered` names are left out.
    So is what the taken cells only print. The own cell's printing comes last.
    """
    imports: dict[str, set[str]] = defaultdict(set)
    statements: dict[str, set[str]] = {}
    for source in [*taken, own]:
        for node, text in _statements(source):
            names = global_names(text)
            if isinstance(node, ast.Import):
                for alias in node.names:
                    imports[f"import {ast.unparse(alias)}"] = set()
            elif isinstance(node, ast.ImportFrom):
                for alias in (each for each in node.names if (each.asname or each.name) not in answered):
                    imports[f"from {node.module} import"].add(ast.unparse(alias))
            elif not (names & set(answered) or (text.startswith("print(") and source is not own)):
                statements.setdefault(text, names)
    _refuse_two_meanings(imports, statements)
    code = _import_lines(imports)
    previous = ""
    for text in statements:
        has_a_definition = any(each.startswith(("def ", "class ", "@")) for each in (previous, text))
        code += ("\n\n\n" if has_a_definition else "\n" if previous else "\n\n") + text
        previous = text
    return code.strip()


def _statements(source: str) -> list[tuple[ast.stmt | None, str]]:
    """Each statement of a cell, with its text and the comments above it. A cell with a magic is one."""
    if not (tree := parse(source)):
        return [(None, source)]
    lines, start = source.split("\n"), 0
    statements: list[tuple[ast.stmt | None, str]] = []
    for node in tree.body:
        statements.append((node, "\n".join(lines[start : node.end_lineno]).strip("\n") or ast.unparse(node)))
        start = node.end_lineno or start
    return statements


def _import_lines(imports: dict[str, set[str]]) -> str:
    """The imports in their usual order: those of Python's own library, then the others."""
    groups: dict[bool, list[str]] = {True: [], False: []}
    for start in sorted(imports, key=lambda start: (start.startswith("from"), start)):
        is_standard = start.split()[1].partition(".")[0] in sys.stdlib_module_names
        groups[is_standard].append(f"{start} {', '.join(sorted(imports[start]))}".strip())
    return "\n\n".join("\n".join(lines) for lines in groups.values() if lines)


def _refuse_two_meanings(imports: dict[str, set[str]], statements: dict[str, set[str]]) -> None:
    """Refuse two masters that define one function, class or imported name in different ways."""
    defined = [name.split()[-1] for names in imports.values() for name in names]
    defined += [name for text, names in statements.items() if not text.startswith("#") for name in names]
    for name in defined:
        if defined.count(name) > 1:
            raise Refusal(say("compose.given-twice", name=name))
