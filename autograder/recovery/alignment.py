"""Lay a copy's cells against the master's: which is which, and what happened to them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from autograder.course.assignment import FORM_CHECK, Assignment, Role, Slot
from autograder.course.capytale import MODULE_IMPORT
from autograder.messages import listed, say
from autograder.notebook import Cell, Notebook


@dataclass
class Remarks:
    """How a copy was read. `look` holds those of the `lines` for which the teacher should open it."""

    lines: list[str] = field(default_factory=list)
    look: list[str] = field(default_factory=list)
    is_repaired: bool = False

    def note(self, line: str, *, look: bool = False) -> None:
        if line not in self.lines:
            self.lines.append(line)
        if look and line not in self.look:
            self.look.append(line)

    def repair(self, line: str, *, look: bool = False) -> None:
        self.is_repaired = True
        self.note(line, look=look)

    def include(self, others: "Remarks") -> None:
        self.is_repaired = self.is_repaired or others.is_repaired
        for line in others.lines:
            self.note(line, look=line in others.look)


@dataclass(frozen=True, eq=False)
class Placed:
    """A cell of the copy, and the master's cell that it once was, if any.

    `number` counts from 1 in the copy. It is 0 for a cell of the master that the copy had lost.
    """

    cell: Cell
    slot: Slot | None
    number: int

    @property
    def role(self) -> Role | None:
        return self.slot.role if self.slot else None

    @property
    def is_untouched(self) -> bool:
        return self.slot is not None and self.slot.is_untouched(self.cell)


def lay_out(notebook: Notebook, assignment: Assignment, remarks: Remarks) -> list[Placed]:
    """The copy's cells in its own order, with the given cells and the tests that it lacks put back."""
    placed = [Placed(cell, _slot_of(cell, assignment), n) for n, cell in enumerate(notebook.cells, 1)]
    if any(cell.grade_id for cell in notebook.cells):
        is_our_export = any(MODULE_IMPORT.search(cell.source) for cell in notebook.cells)
        if not is_our_export and (notebook.is_foreign or notebook.kernel != assignment.master.kernel):
            remarks.repair(say("damage.other-editor"))
        _note_damage(placed, assignment, remarks)
    elif placed:
        remarks.repair(say("damage.no-metadata"))
    for slot in assignment.having(Role.GIVEN, Role.TEST):
        if not any(item.slot == slot and _stands_for(item, slot) for item in placed):
            placed.insert(_place_for(slot, placed), Placed(slot.master, slot, 0))
    return placed


def place_of(slot: Slot, placed: Sequence[Placed]) -> int:
    """Where a test runs. If the copy has it several times, the last that has its metadata, else the last."""
    places = [place for place, item in enumerate(placed) if item.slot == slot]
    return max(places, key=lambda place: (placed[place].cell.grade_id == slot.name, place))


@cache
def line_owners(assignment: Assignment) -> dict[str, Slot | None]:
    """The cell that each released line comes from, or None for a line that several have."""
    owners: dict[str, Slot | None] = {}
    for slot in assignment.slots:
        for line in filter(None, map(str.strip, "\n".join(slot.texts).split("\n"))):
            owners[line] = slot if owners.get(line, slot) == slot else None
    return owners


def _slot_of(cell: Cell, assignment: Assignment) -> Slot | None:
    by_name = next((slot for slot in assignment.slots if cell.grade_id and slot.name == cell.grade_id), None)
    by_id = next((slot for slot in assignment.slots if cell.id and slot.master.id == cell.id), None)
    if by_name or (by_id and (cell.grade_id or by_id.is_untouched(cell))):
        return by_name or by_id
    lines = [line for line in map(str.strip, cell.source.split("\n")) if line]
    owners = Counter(filter(None, map(line_owners(assignment).get, lines)))
    likeliest, count = owners.most_common(1)[0] if owners else (None, 0)
    # Some editors number their cells, so a bare cell id proves nothing against the text.
    if by_id and likeliest in (by_id, None):
        return by_id
    # Filling a closed cell changes most of its lines, but no other cell has those that are left.
    if likeliest and likeliest.role is Role.CLOSED and len(owners) == 1 and FORM_CHECK.search(cell.source):
        return likeliest
    if likeliest and not likeliest.is_answer and 2 * count > len(lines):
        return likeliest
    return None


def _stands_for(item: Placed, slot: Slot) -> bool:
    """An added cell that repeats a line of a given cell does not take its place."""
    return slot.role is Role.TEST or item.cell.grade_id == slot.name != "" or item.is_untouched


def _place_for(lost: Slot, placed: Sequence[Placed]) -> int:
    """A given cell goes as high as it can, and a test as low as it can, short of the next question."""
    earlier = [
        place
        for place, item in enumerate(placed)
        if item.slot and item.slot.index < lost.index and item.slot.master.kind == "code"
    ]
    start = max(earlier, default=-1) + 1
    if lost.role is Role.GIVEN:
        return start
    later = (
        place
        for place in range(start, len(placed))
        if (slot := placed[place].slot) and slot.index > lost.index
    )
    return next(later, len(placed))


def _note_damage(placed: Sequence[Placed], assignment: Assignment, remarks: Remarks) -> None:
    marked = {item.cell.grade_id for item in placed}
    # A test line typed again in an added cell is a habit, not a damage.
    named = [
        (item, item.slot)
        for item in placed
        if item.slot and item.slot.name and (item.cell.grade_id or item.slot.name not in marked)
    ]
    counts = Counter(slot for _, slot in named)
    # A cell that bears on no mark may have joined the master since the copy was handed out.
    needed = {test.answer for test in assignment.tests if test.points} | {*assignment.having(Role.GIVEN)[:1]}
    needed |= {slot for slot in assignment.slots if slot.master.nbgrader.get("points")}
    damage = {
        "damage.twice": [slot for slot, count in counts.items() if count > 1],
        "damage.absent": [
            slot for slot in assignment.slots if slot.name and slot in needed and slot not in counts
        ],
        "damage.no-id": [
            slot for item, slot in named if item.cell.grade_id != slot.name and counts[slot] == 1
        ],
        "damage.retyped": [slot for item, slot in named if item.cell.kind != slot.master.kind],
        "damage.test-edited": [
            slot for item, slot in named if slot.role is Role.TEST and not item.is_untouched
        ],
    }
    for message_id, slots in damage.items():
        if slots:
            remarks.repair(say(message_id, cells=listed(slot.name for slot in slots)))
    order = [slot.index for slot in counts]
    if order != sorted(order):
        remarks.repair(say("damage.moved"))
