"""Read from the master the scale of a written question, and the answer keys of its closed items.

The scale, or mark scheme, is a list of items under the model answer:

    === BEGIN MARK SCHEME ===
    - 0.5 `total`: The number of distances.
    - 1.5 `reason`: Why k changes nothing.
    === END MARK SCHEME ===

An item is closed if the code cell just above asks for a variable of that name: `check_form(..., total=int)`.
The grader marks closed items, and the teacher the others.
"""

import ast
import inspect
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from autograder.course.assignment import Assignment
from autograder.course.slots import Role, Slot
from autograder.forms import Form, WrongForm, read
from autograder.model import CannotGrade
from autograder.run.inspection import parse

# The scale lies between nbgrader's own markers, so nbgrader also removes it from a task cell on release.
SCALE = re.compile(r"^[^\n]*BEGIN MARK SCHEME[^\n]*\n(.*?)^[^\n]*END MARK SCHEME[^\n]*", re.M | re.S)
ITEM = re.compile(r"[-*] +(?P<points>\d+(?:[.,]\d+)?) +`(?P<id>\w+)`\s*:\s*(?P<text>.+)")
# When a closed item NAME has several right answers, the master defines a function `accept_NAME` to judge it.
ACCEPT = "accept_"


@dataclass(frozen=True)
class Item:
    """One line of a scale: something that a written answer must have, and its points.

    If `is_closed`, the student answers in the variable named `id`, and the grader marks it. `text` is meant
    for the teacher, and may give the answer away.
    """

    id: str
    text: str
    points: float
    is_closed: bool


@dataclass(frozen=True)
class Key:
    """The answer key of a closed item. A student's answer is read in this `form`, and must equal `value`.

    If the master defines an `accept` function, that function decides instead. It is called with the student's
    answers to the items named in `needs`.
    """

    form: Form
    value: Any
    accept: Callable[..., object] | None
    needs: tuple[str, ...]


def items_of(assignment: Assignment, question_id: str) -> list[Item]:
    """The items of a written question's scale, in order. The list is empty if the master gives no scale."""
    return list(_scale(assignment, question_id))


def model_answer(assignment: Assignment, question_id: str) -> str:
    """The teacher's answer to a written question, as Markdown, without the scale under it."""
    source = _slot(assignment, question_id).master.source
    return (source if _has_free_scheme(source, assignment) else SCALE.sub("", source)).strip()


def closed_cell(assignment: Assignment, question_id: str) -> Slot | None:
    """The code cell in which students answer this question's closed items, or None if it has none."""
    slot = _slot(assignment, question_id)
    above = assignment.slots[slot.index - 1]
    return above if slot.role is Role.WRITTEN and slot.index > 0 and above.role is Role.CLOSED else None


def check_scales(assignment: Assignment) -> None:
    """Check all the scales and answer keys of an assignment, and raise CannotGrade for the first fault."""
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
    """The answer keys of an assignment, by closed cell and then by variable name.

    They are computed by running the master's solutions, down to its last closed cell.
    """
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
    """Parse a question's scale, and check it against the question's points and its closed cell."""
    slot = _slot(assignment, question_id)
    place, cell = assignment.place(slot), closed_cell(assignment, question_id)
    closed = _asked(cell) if cell else []
    scale = None if _has_free_scheme(slot.master.source, assignment) else SCALE.search(slot.master.source)
    items = []
    # Split into items. An indented line continues the item above it.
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


def _has_free_scheme(source: str, assignment: Assignment) -> bool:
    """Whether a cell's mark scheme is mere text, as nbgrader's are. The teacher reads it with the answer."""
    scale = SCALE.search(source)
    return bool(assignment.is_plain and scale and not re.search(r"(?m)^[-*] .*`\w+`\s*:", scale[1]))


def _slot(assignment: Assignment, question_id: str) -> Slot:
    return next(slot for slot in assignment.slots if slot.name == question_id)


def _asked(cell: Slot) -> list[str]:
    """The names of the variables that a closed cell passes to `check_form`."""
    names = []
    for node in ast.walk(parse(cell.master.source) or ast.Pass()):
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "check_form":
            names += [keyword.arg for keyword in node.keywords if keyword.arg]
    return names


def _keys(assignment: Assignment, cell: Slot, namespace: dict[str, Any]) -> dict[str, Key]:
    """Run a closed cell of the master, and make a Key for each variable that it asks for."""
    place = assignment.place(cell)
    forms: dict[str, Form] = {}
    # Forget any `accept_` function that an earlier question defined for a variable of the same name.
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
    """Raise CannotGrade if an answer or its `accept_` function lies outside the solution region.

    Students receive everything outside that region, so they would see it.
    """
    for name in forms:
        if re.search(rf"^({name} *=|def {ACCEPT}{name}\b)", cell.given_code, re.M):
            raise CannotGrade(f"{place}: students would see `{name}`. Move it into the solution region.")
