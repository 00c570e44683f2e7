"""Tick the closed items of a written question. Whatever cannot be read for sure is left to the teacher.

An answer that is written out is read from the text, so that `0,05` or a word with no quotes counts, and one
faulty line spoils no other. The copy runs again only for an answer that is computed.
"""

import ast
import contextlib
import math
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from autograder.course.assignment import Slot
from autograder.course.capytale import MODULE_IMPORT
from autograder.course.scales import Key, closed_cell, items_of, keys_of
from autograder.forms import WrongForm, read, read_encoded
from autograder.marking.attempts import CopyRunner
from autograder.marking.mark import Mark
from autograder.marking.readings import Code, as_run
from autograder.messages import joined, say
from autograder.recovery.answers import Answers
from autograder.recovery.blocks import Block, Statement
from autograder.run.comments import comments_in, without_comments
from autograder.run.inspection import names_read
from autograder.score import scale_points

ASSIGNMENT = re.compile(r"(?P<name>\w+) *=(?!=)(?P<value>.*)", re.DOTALL)
BLANK = re.compile(r"""[\s.…,?\[\]()"']*|None""")
# A number may be rounded to two decimals or more. Short of that, one this near is the teacher's to judge.
NEAR = 0.01


@dataclass(frozen=True)
class Typed:
    """What a student wrote for one closed cell.

    `lines` are those that are not the stub's, and `tried` the variables that they give a value to.
    `has_remark` is true if they hold anything else, which may be an answer in the wrong place.
    """

    cells: Sequence[str]
    lines: Sequence[str]
    tried: set[str]
    has_remark: bool


def tick_closed_items(mark: Mark, answers: Answers, runner: CopyRunner) -> tuple[Mark, dict[str, str]]:
    """A written question's mark with its ticks, and the texts to put in `Copy.answers`.

    The question's own text starts with its closed answers: the teacher reads them with the prose, and a
    manual mark belongs to both.
    """
    assignment, question = answers.assignment, mark.question
    if not (cell := closed_cell(assignment, question)):
        return mark, {}
    items = items_of(assignment, question)
    names = [item.id for item in items if item.is_closed]
    typed = _typed(cell, names, answers)
    prose = answers.work.written.get(question, "")
    ticked = _ticks(cell, typed, answers, runner) if typed.lines else {}
    blank = []
    has_prose = bool(prose) or typed.has_remark
    if not has_prose:
        blank = [name for name in names if name not in typed.tried and name not in ticked]
        ticked |= dict.fromkeys(blank, False)
    # With nothing to read, the open items are missed.
    judged = ticked if has_prose else {item.id: False for item in items if not item.is_closed} | ticked
    mark = replace(mark, points=scale_points({item.id: item.points for item in items}, judged), ticked=ticked)
    if not typed.lines:
        return mark, {}
    shown = textwrap.indent("\n".join(typed.lines), "    ")
    texts = {cell.name: "\n\n".join(typed.cells), question: f"{shown}\n\n{prose}".rstrip()}
    notes = _notes(ticked, blank)
    if not has_prose and len(names) < len(items):
        notes += (say("closed.no-prose"),)
    return replace(mark, notes=notes), texts


# Reading the copy


def _typed(cell: Slot, names: Sequence[str], answers: Answers) -> Typed:
    touched = [item for item in answers.work.placed if not item.is_untouched]
    cells = [*dict.fromkeys(MODULE_IMPORT.sub("", item.cell.source) for item in touched if item.slot == cell)]
    lines = _own_lines(cells, cell)
    tried = {name for line in lines if (name := _answered(line, names))}
    has_remark = any("#" in line or not _answered(line, names) for line in lines)
    others = _own_lines((item.cell.source for item in touched if item.slot != cell), cell)
    strays = [line for line in others if _answered(line, [name for name in names if name not in tried])]
    return Typed(cells, [*lines, *strays], tried, has_remark or bool(strays))


def _own_lines(sources: Iterable[str], cell: Slot) -> list[str]:
    """Without the comments and the blanks that came with the cell."""
    stub_comments = {comment.strip() for comment in comments_in(cell.released)}
    stub = {"".join(line.split()) for line in without_comments(cell.released).split("\n")} | {""}
    lines = []
    for line in "\n".join(sources).split("\n"):
        code, sign, comment = line.partition("#")
        line = code if (sign + comment).strip() in stub_comments else line
        found = ASSIGNMENT.fullmatch(line)
        is_blank = found is not None and BLANK.fullmatch(found["value"].strip())
        if "".join(line.split()) not in stub and not is_blank:
            lines.append(line.rstrip())
    return lines


def _answered(line: str, names: Sequence[str]) -> str:
    """The variable, among `names`, that this line gives a value to, or ""."""
    found = ASSIGNMENT.fullmatch(line)
    return found["name"] if found and found["name"] in names else ""


def _values(
    source: str, cell: Slot, keys: Mapping[str, Key], answers: Answers, runner: CopyRunner
) -> dict[str, Any]:
    """The answers of one version of the cell that have the right form."""
    values: dict[str, Any] = {}
    code, must_run = [], False
    for statement in Block(source, 0, "").statements:
        text = without_comments(statement.source).strip()
        name, written = _answered(text, list(keys)), text.partition("=")[2].strip()
        if text.startswith("check_form(") or (name and BLANK.fullmatch(written)):
            continue
        if name:
            values.pop(name, None)
            values |= _written_out(name, written, statement, keys[name])
        if name in values:
            code.append(f"{name} = {values[name]!r}")
            continue
        # If this line fails, the value of an earlier one must not stand for it.
        if name and name not in names_read(written):
            code.append(f"del {name}")
        if statement.node:
            code.append(statement.source)
            is_given = statement.source in cell.released.split("\n")
            must_run = must_run or not (is_given or (name and _sets_a_literal(statement.node)))
    if not must_run:
        return values
    cells = (step for step in as_run(answers).steps if isinstance(step, Code))
    above = takewhile(lambda step: step.slot != cell, cells)
    # Another cell may have left a value under the name of a blank answer.
    forgetting = [f"del {name}" for name in keys]
    own = Code("\n".join([*forgetting, *code]), cell, keeps_going=True)
    computed = {}
    for name, value in runner.variables([*above, own], list(keys)).items():
        with contextlib.suppress(WrongForm):
            computed[name] = read_encoded(value, keys[name].form)
    return computed


def _sets_a_literal(node: ast.stmt) -> bool:
    """Running it would give nothing that reading it did not."""
    plain = (ast.Constant, ast.List, ast.Tuple, ast.Load)
    return isinstance(node, ast.Assign) and all(isinstance(part, plain) for part in ast.walk(node.value))


def _written_out(name: str, written: str, statement: Statement, key: Key) -> dict[str, Any]:
    """The answer by its name, if it can be read with nothing run. The dots of the stub may still be there."""
    with contextlib.suppress(WrongForm):
        return {name: read(written.replace("...", ""), key.form)}
    if isinstance(statement.node, ast.Assign) and len(statement.node.targets) == 1:
        with contextlib.suppress(ValueError, TypeError, OverflowError, RecursionError):
            return {name: read(ast.literal_eval(statement.node.value), key.form)}
    return {}


# Judging


def _ticks(cell: Slot, typed: Typed, answers: Answers, runner: CopyRunner) -> dict[str, bool]:
    keys = keys_of(answers.assignment)[cell]
    versions = [_values(source, cell, keys, answers, runner) for source in typed.cells]
    given = {}
    for name in keys:
        found = [values[name] for values in versions if name in values]
        # A cell that was pasted twice may hold two answers, and nothing tells which one is meant.
        if found and all(value == found[0] for value in found):
            given[name] = found[0]
    verdicts = {name: _verdict(name, key, given) for name, key in keys.items()}
    return {name: verdict for name, verdict in verdicts.items() if verdict is not None}


def _verdict(name: str, key: Key, given: Mapping[str, Any]) -> bool | None:
    if not all(each in given for each in key.needs):
        return None
    if not key.accept:
        return _matches(key.value, given[name])
    try:
        verdict = key.accept(*(deepcopy(given[each]) for each in key.needs))
    except Exception:  # The master's function met an answer that its author had not foreseen.
        return None
    return None if verdict is None else bool(verdict)


def _matches(expected: Any, given: Any) -> bool | None:
    if isinstance(expected, list):
        verdicts = set(map(_matches, expected, given))
        return next((verdict for verdict in (False, None) if verdict in verdicts), True)
    if not isinstance(expected, float):
        return bool(expected == given)
    roundings = [expected, *filter(None, (round(expected, decimals) for decimals in range(2, 10)))]
    if any(math.isclose(given, rounding, abs_tol=1e-12) for rounding in roundings):
        return True
    is_near = abs(given - expected) < NEAR or given == round(expected, 1)
    may_be_a_percentage = 0 < expected <= 1 < given and abs(given / 100 - expected) < NEAR
    return None if is_near or may_be_a_percentage else False


def _notes(ticked: Mapping[str, bool], blank: Sequence[str]) -> tuple[str, ...]:
    """They name the variables alone, since an item's text may give its answer away."""
    groups = {
        "closed.right": [name for name, is_right in ticked.items() if is_right],
        "closed.wrong": [name for name, is_right in ticked.items() if not is_right and name not in blank],
        "closed.blank": blank,
    }
    return tuple(say(key, count=len(names), names=joined(names)) for key, names in groups.items() if names)
