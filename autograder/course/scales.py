"""The scale of a written question, and the keys of its closed items. Both are read from the master.

The scale is a list under the model answer:

    === BEGIN MARK SCHEME ===
    - 0.5 `total`: The number of distances.
    - 1.5 `reason`: Why k changes nothing.
    === END MARK SCHEME ===

An item is closed if the code cell just above asks for a variable of that name: `check_form(..., total=int)`.
"""

import ast
import inspect
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from autograder.course.assignment import Assignment, Role, Slot
from autograder.forms import Form, WrongForm, read
from autograder.model import CannotGrade
from autograder.run.inspection import parse

# nbgrader's own markers, which it also removes from a task.
SCALE = re.compile(r"^[^\n]*BEGIN MARK SCHEME[^\n]*\n(.*?)^[^\n]*END MARK SCHEME[^\n]*", re.M | re.S)
ITEM = re.compile(r"[-*] +(?P<points>\d+(?:[.,]\d+)?) +`(?P<id>\w+)`\s*:\s*(?P<text>.+)")
# Where several answers are right, the master defines `accept_NAME(NAME, ...)`.
ACCEPT = "accept_"


@dataclass(frozen=True)
class Item:
    """A closed item is answered by the variable `id`, and the grader ticks it.

    `text` is for the teacher: it may give the answer away.
    """

    id: str
    text: str
    points: float
    is_closed: bool


@dataclass(frozen=True)
class Key:
    """`value` is the master's answer. `accept`, if any, decides in its place, from the answers in `needs`."""

    form: Form
    value: Any
    accept: Callable[..., object] | None
    needs: tuple[str, ...]


def items_of(assignment: Assignment, question_id: str) -> list[Item]:
    """Empty if the master lists none."""
    return list(_scale(assignment, question_id))


def model_answer(assignment: Assignment, question_id: str) -> str:
    """Markdown, without the scale."""
    return SCALE.sub("", _slot(assignment, question_id).master.source).strip()


def closed_cell(assignment: Assignment, question_id: str) -> Slot | None:
    """The code cell in which this question's closed items are answered."""
    slot = _slot(assignment, question_id)
    above = assignment.slots[slot.index - 1]
    return above if slot.role is Role.WRITTEN and slot.index > 0 and above.role is Role.CLOSED else None


def check_scales(assignment: Assignment) -> None:
    """Raise CannotGrade for the first fault in a scale or a key."""
    written = [question.id for question in assignment.questions if question.manual]
    for question_id in written:
        items_of(assignment, question_id)
    used = [closed_cell(assignment, question_id) for question_id in written]
    for slot in assignment.having(Role.CLOSED):
        if slot not in used:
            raise CannotGrade(f"{assignment.place(slot)}: put it just above its question's written cell.")
    keys_of(assignment)


@cache
def keys_of(assignment: Assignment) -> dict[Slot, dict[str, Key]]:
    """By cell, then by variable. They come from running the master down to its last closed cell."""
    last = max((slot.index for slot in assignment.having(Role.CLOSED)), default=-1)
    namespace = assignment.empty_namespace()
    keys = {}
    for slot in assignment.having(Role.GIVEN, Role.CODE, Role.CLOSED):
        if slot.role is Role.CLOSED:
            keys[slot] = _keys(assignment, slot, namespace)
        elif slot.index < last:
            assignment.run(slot, namespace)
    return keys


@cache
def _scale(assignment: Assignment, question_id: str) -> tuple[Item, ...]:
    slot = _slot(assignment, question_id)
    place, cell = assignment.place(slot), closed_cell(assignment, question_id)
    closed = _asked(cell) if cell else []
    scale = SCALE.search(slot.master.source)
    items = []
    # An item may go on over indented lines.
    for line in filter(str.strip, re.split(r"\n(?![ \t]+\S)", scale[1] if scale else "")):
        found = ITEM.fullmatch(" ".join(line.split()))
        if not found:
            raise CannotGrade(f'{place}: write "{line}" in the form "- 0.5 `id`: text".')
        points = float(found["points"].replace(",", "."))
        items.append(Item(found["id"], found["text"], points, found["id"] in closed))
    ids = [item.id for item in items]
    for name in (*ids, *closed):
        if ids.count(name) != 1:
            raise CannotGrade(f"{place}: the scale needs one item `{name}`, and has {ids.count(name)}.")
    total, maximum = sum(item.points for item in items), assignment.question(question_id).maximum
    if scale and not math.isclose(total, maximum):
        raise CannotGrade(f"{place}: the items add up to {total:g}, and the question is worth {maximum:g}.")
    return tuple(items)


def _slot(assignment: Assignment, question_id: str) -> Slot:
    return next(slot for slot in assignment.slots if slot.name == question_id)


def _asked(cell: Slot) -> list[str]:
    """The variables that the cell gives to `check_form`."""
    return [
        keyword.arg
        for node in ast.walk(parse(cell.master.source) or ast.Pass())
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "check_form"
        for keyword in node.keywords
        if keyword.arg
    ]


def _keys(assignment: Assignment, cell: Slot, namespace: dict[str, Any]) -> dict[str, Key]:
    place = assignment.place(cell)
    forms: dict[str, Form] = {}
    # An earlier question may have used the same names.
    for name in _asked(cell):
        namespace.pop(ACCEPT + name, None)
    namespace["check_form"] = lambda _, /, **asked: forms.update(asked)
    assignment.run(cell, namespace)
    _refuse_a_leak(place, cell, forms)
    keys = {}
    for name, form in forms.items():
        try:
            value = read(namespace.get(name), form)
        except WrongForm:
            raise CannotGrade(f"{place}: the solution's `{name}` does not have the form asked for.") from None
        accept = namespace.get(ACCEPT + name)
        needs = tuple(inspect.signature(accept).parameters) if accept else (name,)
        keys[name] = Key(form, value, accept, needs)
    for name, key in keys.items():
        if name not in key.needs or not set(key.needs) <= set(keys):
            raise CannotGrade(f"{place}: {ACCEPT}{name} must take `{name}`, and only answers of this cell.")
        if key.accept and not key.accept(*(keys[each].value for each in key.needs)):
            raise CannotGrade(f"{place}: {ACCEPT}{name} refuses the solution's own answer.")
    return keys


def _refuse_a_leak(place: str, cell: Slot, forms: Mapping[str, Form]) -> None:
    """Students receive all that lies outside the solution region."""
    for name in forms:
        if re.search(rf"^({name} *=|def {ACCEPT}{name}\b)", cell.given_code, re.M):
            raise CannotGrade(f"{place}: students would see `{name}`. Move it into the solution region.")
