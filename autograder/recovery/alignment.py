"""Match a copy's cells with the master's: which is which, and what happened to them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from autograder.course.assignment import Assignment
from autograder.course.capytale import MODULE_IMPORT
from autograder.course.slots import FORM_CHECK, Role, Slot
from autograder.messages import listed, say
from autograder.name_line import is_name_cell, without_name
from autograder.notebook import Cell, Notebook
from autograder.recovery.earlier_release import with_todays_wording


@dataclass
class Remarks:
    """The messages that say how a copy was read.

    `lines` holds them all. `concerns` repeats those for which the teacher should open the copy.
    """

    lines: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)
    is_repaired: bool = False

    def note(self, line: str, *, is_concern: bool = False) -> None:
        """Add a remark, unless it is there already."""
        if line not in self.lines:
            self.lines.append(line)
        if is_concern and line not in self.concerns:
            self.concerns.append(line)

    def repair(self, line: str, *, is_concern: bool = False) -> None:
        """Add a remark that gives the copy the status `repaired`."""
        self.is_repaired = True
        self.note(line, is_concern=is_concern)

    def include(self, others: "Remarks") -> None:
        """Add all the remarks of `others`."""
        self.is_repaired = self.is_repaired or others.is_repaired
        for line in others.lines:
            self.note(line, is_concern=line in others.concerns)


@dataclass(frozen=True, eq=False)
class Placed:
    """A cell of the copy, with the master's cell that it comes from. `slot` is None for an added cell.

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
        """Whether the cell is as it was handed out, even if the teacher has since cut it from the master."""
        return self.slot.is_untouched(self.cell) if self.slot else self.cell.is_as_released


def lay_out(notebook: Notebook, assignment: Assignment, remarks: Remarks) -> list[Placed]:
    """The copy's cells in its own order, with the given cells and the tests that it lacks put back.

    The student's name is left out. Any damage is added to `remarks`.
    """
    placed = []
    for number, cell in enumerate(notebook.cells, 1):
        slot = _slot_of(cell, assignment)
        placed.append(Placed(with_todays_wording(cell, slot) if slot else cell, slot, number))
    placed = _without_the_name(placed, assignment)
    if any(cell.grade_id for cell in notebook.cells):
        is_our_export = any(MODULE_IMPORT.search(cell.source) for cell in notebook.cells)
        if not is_our_export and (notebook.is_foreign or notebook.kernel != assignment.master.kernel):
            remarks.repair(say("damage.other-editor"))
        _note_damage(placed, assignment, remarks)
    elif placed:
        remarks.repair(say("damage.no-metadata"))
    for slot in assignment.having(Role.GIVEN, Role.TEST):
        if not any(item.slot == slot and _can_replace(item, slot) for item in placed):
            placed.insert(_place_for_lost_cell(slot, placed), Placed(slot.master, slot, 0))
    return placed


def place_of(slot: Slot, placed: Sequence[Placed]) -> int:
    """The position in `placed` at which a test runs.

    Where the copy has the test several times, that is the last cell that kept its grade_id, or else the last.
    """
    places = [place for place, item in enumerate(placed) if item.slot == slot]
    with_grade_id = [place for place in places if placed[place].cell.grade_id == slot.name]
    return max(with_grade_id or places)


@cache
def line_owners(assignment: Assignment) -> dict[str, Slot | None]:
    """The cell that each line of the release comes from, or None for a line that several cells have."""
    owners: dict[str, Slot | None] = {}
    for slot in assignment.slots:
        for line in filled_lines("\n".join(slot.texts)):
            is_its_alone = owners.get(line, slot) == slot
            owners[line] = slot if is_its_alone else None
    return owners


def filled_lines(text: str) -> list[str]:
    """The lines that are not blank, without their margins."""
    return [line for line in map(str.strip, text.split("\n")) if line]


def _without_the_name(placed: Sequence[Placed], assignment: Assignment) -> list[Placed]:
    """The cells less the student's name, which is neither work nor damage. Each keeps its number.

    Under a question, a line such as "Name: Pikachu" may be an answer, and stays.
    """
    kept, is_at_top = [], True
    for item in placed:
        if item.slot and (item.slot.is_answer or item.slot.heading != assignment.slots[0].heading):
            is_at_top = False
        may_hold_the_name = is_at_top or (item.slot is None and is_name_cell(item.cell))
        if not may_hold_the_name or item.is_untouched or item.role not in (None, Role.TEXT):
            kept.append(item)
            continue
        rest = without_name(item.cell)
        if item.slot is None and rest != item.cell and not rest.source.strip():
            continue
        # Code stays whole, so that its lines keep their numbers.
        kept.append(item if item.cell.kind == "code" else replace(item, cell=rest))
    return kept


def _slot_of(cell: Cell, assignment: Assignment) -> Slot | None:
    """The master's cell that a cell comes from, known by its grade_id, its cell id or its text."""
    by_name = next((slot for slot in assignment.slots if cell.grade_id and slot.name == cell.grade_id), None)
    if by_name:
        return by_name
    by_id = next((slot for slot in assignment.slots if cell.id and slot.master.id == cell.id), None)
    if by_id and (cell.grade_id or by_id.is_untouched(cell)):
        return by_id

    lines = filled_lines(cell.source)
    line_counts = Counter(filter(None, map(line_owners(assignment).get, lines)))
    if not line_counts:
        return by_id
    by_text, shared_lines = line_counts.most_common(1)[0]
    # Some editors just number their cells, so a cell id counts only where the text agrees with it.
    if by_text == by_id:
        return by_id
    # Filling in a closed cell changes most of its lines, but no other cell has those that are left.
    if by_text.role is Role.CLOSED and len(line_counts) == 1 and FORM_CHECK.search(cell.source):
        return by_text
    if not by_text.is_answer and 2 * shared_lines > len(lines):
        return by_text
    return None


def _can_replace(item: Placed, slot: Slot) -> bool:
    """Whether a cell of the copy does the job of a given cell or a test, so that it need not be put back.

    An added cell that only repeats some lines of a given cell does not.
    """
    has_its_grade_id = bool(slot.name) and item.cell.grade_id == slot.name
    return slot.role is Role.TEST or has_its_grade_id or item.is_untouched


def _place_for_lost_cell(lost: Slot, placed: Sequence[Placed]) -> int:
    """Where to put back a cell of the master.

    A given cell goes right after the code that comes before it in the master, since later cells need it.
    A test goes right before what follows it in the master, so that it sees the cells that the student added.
    """
    after_earlier_code = 0
    for place, item in enumerate(placed):
        if item.slot and item.slot.index < lost.index and item.slot.master.kind == "code":
            after_earlier_code = place + 1
    if lost.role is Role.GIVEN:
        return after_earlier_code
    for place in range(after_earlier_code, len(placed)):
        slot = placed[place].slot
        if slot and slot.index > lost.index:
            return place
    return len(placed)


def _note_damage(placed: Sequence[Placed], assignment: Assignment, remarks: Remarks) -> None:
    """Add a remark for each kind of damage that the master's named cells have suffered in the copy."""
    grade_ids = {item.cell.grade_id for item in placed}
    named_cells = []
    for item in placed:
        # Students often type a test's line again in a cell of their own. That is no duplicate.
        if item.slot and item.slot.name and (item.cell.grade_id or item.slot.name not in grade_ids):
            named_cells.append((item, item.slot))
    counts = Counter(slot for _, slot in named_cells)

    duplicated = [slot for slot, count in counts.items() if count > 1]
    absent = [slot for slot in _needed_cells(assignment) if slot not in counts]
    without_id, retyped, edited_tests = [], [], []
    for item, slot in named_cells:
        if item.cell.grade_id != slot.name and counts[slot] == 1:
            without_id.append(slot)
        if item.cell.kind != slot.master.kind:
            retyped.append(slot)
        if slot.role is Role.TEST and not item.is_untouched:
            edited_tests.append(slot)
    damaged = {
        "damage.twice": duplicated,
        "damage.absent": absent,
        "damage.no-id": without_id,
        "damage.retyped": retyped,
        "damage.test-edited": edited_tests,
    }
    for message_id, slots in damaged.items():
        if slots:
            remarks.repair(say(message_id, cells=listed(slot.name for slot in slots)))
    order = [slot.index for slot in counts]
    if order != sorted(order):
        remarks.repair(say("damage.moved"))


def _needed_cells(assignment: Assignment) -> list[Slot]:
    """The named cells that bear on a mark. Any other may have joined the master after the copy was made."""
    needed = {test.answer for test in assignment.tests if test.points}
    needed.update(assignment.having(Role.GIVEN)[:1])
    needed.update(slot for slot in assignment.slots if slot.master.nbgrader.get("points"))
    return [slot for slot in assignment.slots if slot.name and slot in needed]
