"""Tick the closed items of a written question: the short answers that a student gives in variables.

A value that is written out is read from the cell's text, as the student's notebook reads it, and one faulty
line spoils no other. The copy runs again only for a value that is computed. An item that cannot be read for
sure gets no tick.
"""

import ast
import contextlib
import math
import textwrap
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from autograder.closed_cell import ASSIGNMENT, BLANK, FORM_CHECK, as_python_answers, statements_of
from autograder.course.capytale import MODULE_IMPORT
from autograder.course.scales import Item, Key, closed_cell, items_of, keys_of
from autograder.course.slots import Slot
from autograder.forms import ONE_OR_A_THOUSAND, WrongForm, read, read_encoded
from autograder.marking.runs import CopyRunner
from autograder.marking.scenarios import CodeCell, as_run
from autograder.recovery.answers import Answers
from autograder.recovery.blocks import Block
from autograder.run.comments import comments_in, without_comments
from autograder.run.inspection import names_read

# A number that is badly rounded, but this near to the key, gets no tick.
NEAR = 0.01
# A number may be rounded to this many decimals or more. It may also be cut short, with one more decimal.
FEWEST_DECIMALS = 2
# One wrong answer may be another variant's key by chance. It takes this many to tell the teacher.
FEWEST_BORROWED = 2


@dataclass(frozen=True)
class ClosedItems:
    """What a student answered to the closed items of one written question.

    `items` is the question's whole scale. `ticked` says whether each closed item is right, and leaves
    out any that the teacher must judge. `blank` names the items that are ticked wrong for want of an answer.
    `has_prose` is true if there is anything else to read. `typed_lines` are the student's own lines, and
    `texts` is what the teacher reads, by cell id. `right_for_variants` are the other variants of a test for
    which every one of these answers is right, although several are not for their own.
    """

    items: Sequence[Item]
    ticked: Mapping[str, bool]
    blank: Sequence[str]
    has_prose: bool
    typed_lines: Sequence[str]
    texts: Mapping[str, str]
    right_for_variants: Sequence[str] = ()


@dataclass(frozen=True)
class Typed:
    """What a student wrote for one closed cell, of which the copy may hold several versions (`cells`).

    `lines` are the student's own lines, and `assigned` the variables to which the cell gives a value.
    `has_remark` is true if the lines hold anything else, which may be an answer in the wrong place.
    """

    cells: Sequence[str]
    lines: Sequence[str]
    assigned: set[str]
    has_remark: bool


def read_closed_items(question: str, answers: Answers, runner: CopyRunner) -> ClosedItems | None:
    """Read and tick the closed items of a written question. Return None if the question has none."""
    if not (cell := closed_cell(answers.assignment, question)):
        return None
    items = items_of(answers.assignment, question)
    names = [item.id for item in items if item.is_closed]
    typed = _typed(cell, names, answers)
    prose = answers.work.written.get(question, "")
    has_prose = bool(prose) or typed.has_remark
    ticked = _ticks(cell, keys_of(answers.assignment)[cell], typed, answers, runner) if typed.lines else {}
    others = []
    if sum(not ticked.get(name) for name in typed.assigned) >= FEWEST_BORROWED:
        for variant in answers.assignment.other_variants:
            theirs = _ticks(cell, keys_of(variant)[cell], typed, answers, runner)
            others += [variant.variant] if all(map(theirs.get, typed.assigned)) else []
    # A missing answer may have been given in the prose, so it counts as blank only if there is no prose.
    blank = [] if has_prose else [name for name in names if name not in typed.assigned and name not in ticked]
    ticked |= dict.fromkeys(blank, False)
    texts = {}
    if typed.lines:
        # The question's text starts with its closed answers, because the teacher marks both together.
        shown = textwrap.indent("\n".join(typed.lines), "    ")
        texts = {cell.name: "\n\n".join(typed.cells), question: f"{shown}\n\n{prose}".rstrip()}
    return ClosedItems(items, ticked, blank, has_prose, typed.lines, texts, others)


# Reading the copy


def _typed(cell: Slot, names: Sequence[str], answers: Answers) -> Typed:
    touched = [item for item in answers.work.placed if not item.is_untouched]
    cells = [*dict.fromkeys(MODULE_IMPORT.sub("", item.cell.source) for item in touched if item.slot == cell)]
    lines = _own_lines(cells, cell)
    assigned = {name for line in lines if (name := _answered(line, names))}
    has_remark = any(comments_in(line) or not _answered(line, names) for line in lines)
    others = _own_lines((item.cell.source for item in touched if item.slot != cell), cell)
    # An answer that is missing from its cell may have been typed in another.
    strays = [line for line in others if _answered(line, [name for name in names if name not in assigned])]
    return Typed(cells, [*lines, *strays], assigned, has_remark or bool(strays))


def _own_lines(sources: Iterable[str], cell: Slot) -> list[str]:
    """The lines that the student wrote in these sources, without the stub's comments and unfilled blanks."""
    released = unicodedata.normalize("NFC", cell.released)
    stub_comments = {comment.strip() for comment in comments_in(released)}
    stub = {"".join(line.split()) for line in without_comments(released).split("\n")} | {""}
    # The lines that check the form may come from another release, so they are known by what they assign.
    given_names = [found["name"] for found in map(ASSIGNMENT.fullmatch, cell.given_code.split("\n")) if found]
    lines = []
    for statement in statements_of(unicodedata.normalize("NFC", "\n".join(sources))):
        is_given = statement.startswith(FORM_CHECK) or bool(_answered(statement, given_names))
        for line in statement.split("\n"):
            code = "" if is_given else without_comments(line)
            has_own_comment = any(comment.strip() not in stub_comments for comment in comments_in(line))
            found = ASSIGNMENT.fullmatch(code)
            is_blank = found is not None and BLANK.fullmatch(found["value"].strip())
            if has_own_comment:
                lines.append(line.rstrip())
            elif "".join(code.split()) not in stub and not is_blank:
                lines.append(code.rstrip())
    return lines


def _answered(line: str, names: Sequence[str]) -> str:
    """The variable, among `names`, to which this line gives a value, or "" if there is none."""
    found = ASSIGNMENT.fullmatch(line)
    return found["name"] if found and found["name"] in names else ""


def _values(
    source: str, cell: Slot, keys: Mapping[str, Key], answers: Answers, runner: CopyRunner
) -> dict[str, Any]:
    """The value of each variable in one version of the cell, if that value has the form asked for."""
    values: dict[str, Any] = {}
    code, must_run = [], False
    # A lone word may be a variable of another cell, which only running the copy can tell.
    translation = as_python_answers(source, {name: key.form for name, key in keys.items()}, defined=None)
    for statement in Block(translation.code, 0, "").statements:
        text = without_comments(statement.source).strip()
        name, written = _answered(text, list(keys)), text.partition("=")[2].strip()
        if text.startswith(FORM_CHECK) or (name and BLANK.fullmatch(written)):
            continue
        # If this line fails, the variable must not keep the value that an earlier line gave it.
        values.pop(name, None)
        if name and name not in names_read(written):
            code.append(f"del {name}")
        if not statement.node:
            continue
        code.append(statement.source)
        if not (ASSIGNMENT.fullmatch(text) and _is_a_literal(written)):
            must_run = must_run or statement.source not in cell.released.split("\n")
        elif name:
            with contextlib.suppress(WrongForm):
                values[name] = read(ast.literal_eval(written), keys[name].form)
    return _computed_values(code, cell, keys, answers, runner) if must_run else values


def _computed_values(
    code: Sequence[str], cell: Slot, keys: Mapping[str, Key], answers: Answers, runner: CopyRunner
) -> dict[str, Any]:
    """Run the copy down to the closed cell, then this code in its place, and read the variables."""
    cells = (step for step in as_run(answers).steps if isinstance(step, CodeCell))
    above = takewhile(lambda step: step.slot != cell, cells)
    # Another cell may have left a value under the name of a blank answer.
    forgetting = [f"del {name}" for name in keys]
    own = CodeCell("\n".join([*forgetting, *code]), cell, keeps_going=True)
    computed = {}
    for name, value in runner.variables([*above, own], list(keys)).items():
        with contextlib.suppress(WrongForm):
            computed[name] = read_encoded(value, keys[name].form)
    return computed


def _is_a_literal(expression: str) -> bool:
    """Whether an expression holds only constants, so that running it would tell no more than reading it."""
    try:
        ast.literal_eval(expression)
    except (ValueError, TypeError, SyntaxError, OverflowError, RecursionError, MemoryError):
        return False
    return True


# Judging


def _ticks(
    cell: Slot, keys: Mapping[str, Key], typed: Typed, answers: Answers, runner: CopyRunner
) -> dict[str, bool]:
    """Whether each closed item is right. An item that cannot be judged is left out."""
    as_units = [ONE_OR_A_THOUSAND.sub(r"\g<units>", source) for source in typed.cells]
    as_thousands = [ONE_OR_A_THOUSAND.sub(r"\g<units>000", source) for source in typed.cells]
    ticks = _ticks_of_one_reading(as_units, cell, keys, answers, runner)
    if as_thousands != as_units:
        # `1.000` is one or a thousand. Neither is a likely mistake for the other, so a right one counts.
        other_ticks = _ticks_of_one_reading(as_thousands, cell, keys, answers, runner)
        ticks |= {name: True for name, is_right in other_ticks.items() if is_right}
    return ticks


def _ticks_of_one_reading(
    sources: Sequence[str], cell: Slot, keys: Mapping[str, Key], answers: Answers, runner: CopyRunner
) -> dict[str, bool]:
    """Whether each closed item is right in these versions of the cell, if that can be judged."""
    versions = [_values(source, cell, keys, answers, runner) for source in sources]
    given = {}
    for name in keys:
        found = [values[name] for values in versions if name in values]
        # A cell that was pasted twice may hold two answers, and nothing tells which one is meant.
        if found and all(value == found[0] for value in found):
            given[name] = found[0]
    verdicts = {name: _verdict(name, key, given) for name, key in keys.items()}
    return {name: verdict for name, verdict in verdicts.items() if verdict is not None}


def _verdict(name: str, key: Key, given: Mapping[str, Any]) -> bool | None:
    """Whether one item is right, by the master's value or `accept` function. None if that is unsure."""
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
    """Whether a value is the expected one. None for a number that is nearly right, or has another scale."""
    if isinstance(expected, list):
        verdicts = set(map(_matches, expected, given))
        return next((verdict for verdict in (False, None) if verdict in verdicts), True)
    if not isinstance(expected, float):
        return bool(expected == given)
    if _is_an_approximation(given, expected):
        return True
    is_near = abs(given - expected) < NEAR or given == round(expected, 1)
    # For 0.86, a student may write `86` or `0.86 %`. For 1500, they may write `1,500`.
    is_percent_slip = (
        0 < expected <= 1 and min(abs(given / 100 - expected), abs(given * 100 - expected)) < NEAR
    )
    is_thousands_slip = given >= 1 and math.isclose(given * 1000, expected)
    return None if is_near or (is_percent_slip and given > 0) or is_thousands_slip else False


def _is_an_approximation(given: float, expected: float) -> bool:
    """Whether a number is the expected one, rounded or cut short with enough decimals."""
    if math.isclose(given, expected, abs_tol=1e-12):
        return True
    if given == 0:
        return False
    for decimals in range(FEWEST_DECIMALS, 13):
        if not math.isclose(given, round(given, decimals), rel_tol=0, abs_tol=1e-13):
            continue
        # The gap is counted in units of the last decimal. Rounding it hides the errors of binary fractions.
        gap = round((expected - given) * 10**decimals, 6)
        is_cut_short = decimals > FEWEST_DECIMALS and 0 <= gap * math.copysign(1, expected) < 1
        if abs(gap) <= 0.5 or is_cut_short:
            return True
    return False
