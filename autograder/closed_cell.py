"""Turn a cell of closed answers, as a student types it, into Python.

Students write `67 %`, `0,5`, `50 000` or a word with no quotes, which Python refuses or misreads. The
notebook's kernel and the grading of a class both pass the cell through `as_python_answers` before they use
it, so they read every answer in the same way.
"""

import ast
import contextlib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.forms import Form, WrongForm, described, read
from autograder.messages import say
from autograder.run.comments import without_comments
from autograder.run.inspection import names_read, parse

ASSIGNMENT = re.compile(r"(?P<name>\w+)[^\S\n]*=(?!=)(?P<value>.*)", re.DOTALL)
BLANK = re.compile(r"""[\s.…,?\[\]()"']*|None""")
FORM_CHECK = "check_form("
# A statement whose brackets are still open after this many lines is taken to end with its first line.
MOST_LINES = 30


@dataclass(frozen=True)
class Translation:
    """A cell of closed answers as Python, and a tip for each answer that Python alone would not have read."""

    code: str
    tips: Sequence[str]


def as_python_answers(source: str, forms: Mapping[str, Form], defined: Collection[str] | None) -> Translation:
    """Rewrite each answer that is written out as a Python value. Computed answers are left as they are.

    An answer that can be neither read nor run becomes a string, which `check_form` then complains of. That
    includes a lone word, if the `defined` variables are given and it is none of them. No line changes number.
    """
    code, tips = [], []
    assigned: set[str] = set()
    for statement in statements_of(source):
        found = ASSIGNMENT.fullmatch(without_comments(statement))
        if found and found["name"] in forms:
            name, typed = found["name"], found["value"].strip()
            is_unknown_word = defined is not None and typed.isidentifier() and typed not in defined
            if names_read(typed) & assigned:
                value = typed
            else:
                value, tip = _python_value(name, typed, forms[name], is_unknown_word)
                tips += [tip] if tip else []
            if value != typed or not parse(statement):
                statement = f"{name} = {value}" + "\n" * (statement.count("\n") - value.count("\n"))
        assigned |= _variables_set(statement)
        code.append(statement)
    return Translation("\n".join(code), tips)


def statements_of(source: str) -> list[str]:
    """Split a cell into its lines, but keep together those that a bracket or a backslash joins."""
    lines = source.split("\n")
    statements = []
    start = 0
    while start < len(lines):
        end = _end_of_statement(lines, start)
        statements.append("\n".join(lines[start:end]))
        start = end
    return statements


def translate_in_kernel(lines: list[str], variables: Mapping[str, Any]) -> list[str]:
    """The lines that a kernel must run for a cell. Only a cell that calls `check_form` is changed."""
    source = "".join(lines)
    if f"\n{FORM_CHECK}" not in source or source.startswith("%%"):
        return lines
    translation = as_python_answers(source, _forms_asked(source, variables), variables)
    printing = "".join(f"print({f'💡 {tip}'!r}); " for tip in translation.tips)
    return translation.code.replace(f"\n{FORM_CHECK}", f"\n{printing}{FORM_CHECK}", 1).splitlines(
        keepends=True
    )


def _python_value(name: str, typed: str, form: Form, is_unknown_word: bool) -> tuple[str, str]:
    """The Python expression for the text that a student typed after `=`, and a tip on how to write it."""
    if BLANK.fullmatch(typed):
        return "...", ""
    try:
        # Students often type their answer beside the stub's `...`, and leave the dots.
        value = read(typed.replace("...", ""), form)
    except WrongForm as fault:
        can_run = parse(f"{name} = {typed}") is not None and not is_unknown_word
        return (typed if can_run and not fault.is_ambiguous else repr(typed)), ""
    if _is_a_literal_of(typed, form, value):
        return typed, ""
    is_a_fraction = "/" in typed and parse(typed) is not None
    return repr(value), "" if is_a_fraction else _tip(name, typed, value)


def _is_a_literal_of(typed: str, form: Form, value: object) -> bool:
    """Whether Python, with no help, finds this value in the text."""
    with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError):
        return bool(read(ast.literal_eval(typed), form) == value)
    return False


def _tip(name: str, typed: str, value: object) -> str:
    """Say how an answer was read, and which of Python's rules it breaks."""
    shown = repr(value).replace("'", '"')
    if "%" in typed:
        rule = "percent"
    elif isinstance(value, str):
        rule = "word"
    elif isinstance(value, float) and "," in typed:
        rule = "comma"
    else:
        rule = "value"
    return say(f"reading.{rule}", name=name, typed=" ".join(typed.split()), value=shown)


def _end_of_statement(lines: Sequence[str], start: int) -> int:
    """The index of the line after the statement that begins at `start`."""
    open_brackets = 0
    for index, line in enumerate(lines[start : start + MOST_LINES], start):
        if index > start and (ASSIGNMENT.fullmatch(line) or line.startswith(FORM_CHECK)):
            break
        code = without_comments(line)
        open_brackets += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        if open_brackets <= 0 and not code.endswith("\\"):
            return index + 1
    return start + 1


def _variables_set(statement: str) -> set[str]:
    """The variables to which a top-level statement gives a value."""
    nodes = ast.walk(parse(statement) or ast.Pass())
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def _forms_asked(source: str, variables: Mapping[str, Any]) -> dict[str, Form]:
    """The forms that a cell passes to `check_form`, found before the cell runs.

    A form may use a variable that the cell itself sets, such as `a_type = "cat|dog"`.
    """
    statements = statements_of(source)
    call = next((statement for statement in statements if statement.startswith(FORM_CHECK)), "")
    forms: dict[str, Form] = {}
    namespace = {**variables, "check_form": lambda _, /, **asked: forms.update(asked)}
    needed = names_read(call)
    # If the student damaged these lines, running the cell will show the error.
    with contextlib.suppress(Exception):
        for statement in statements:
            if _variables_set(statement) & needed:
                exec(statement, namespace)
        exec(call, namespace)
        for form in forms.values():
            described(form)  # Raises on anything that is not a form.
        return forms
    return {}
