"""Find a copy's written answers, also where they were typed outside their cells, and their pictures."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote

from autograder.course.assignment import Assignment
from autograder.course.slots import Role, Slot, code_lines
from autograder.intake.handouts import SHORTEST_LINE
from autograder.messages import in_every_language, listed, say
from autograder.notebook import Cell, as_python
from autograder.recovery.alignment import Placed, Remarks, filled_lines, line_owners
from autograder.recovery.blocks import LOOKS_LIKE_CODE
from autograder.run.inspection import parse

# The lines of prose that a student typed outside any answer's cell, by the index of the master's cell that
# they follow.
LooseText = dict[int, list[str]]
# The index of the loose text that follows no cell.
TOP = -1
# Around the title, a text up to this length is taken for the student's name or an editor's header.
LONGEST_HEADER = 200
LONGEST_EXCERPT = 60
# A picture is shown to the teacher, so only formats that can hold no script are taken.
PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
# A link never runs past the next `![`. Otherwise each of many unclosed ones would read the rest of the line.
PICTURE_LINK = re.compile(r"!\[(?:(?!!\[)[^\]\n])*+\]\((?:(?!!\[)[^)\n])*+\)|<img\b[^<>]*>")


def written_answers(placed: Sequence[Placed], assignment: Assignment, remarks: Remarks) -> dict[str, str]:
    """The written answers that are not blank, by their cell's grade_id.

    An answer is the text of its own cell, then whatever was typed between its statement and the next cell.
    """
    # Skip the closed cells, which stand between a statement and its answer, and which older copies lack.
    placed = [item for item in _without_work_on_tasks(placed) if item.role is not Role.CLOSED]
    closed_indexes = {slot.index for slot in assignment.having(Role.CLOSED)}
    cut = _cells_of_cut_questions(placed, assignment)
    loose = _loose_text([item for item in placed if item not in cut], assignment)
    present_indexes = {TOP, *loose, *(item.slot.index for item in placed if item.slot)}
    unplaced = dict(loose)
    answers = {}
    for slot in assignment.having(Role.WRITTEN):
        cells = [item for item in placed if item.slot == slot]
        texts = [_without_stub(item.cell.source, slot) for item in cells if not item.is_untouched]
        texts = [text for text in texts if text]

        above = max(index for index in present_indexes if index < slot.index)
        statement = slot.index - (2 if slot.index - 1 in closed_indexes else 1)
        # Where the statement is gone, the text above may answer an earlier question. It is then taken only
        # if this answer would be blank without it.
        indexes = [above, slot.index] if above == statement or not texts else [slot.index]
        nearby_lines = []
        for index in indexes:
            nearby_lines += loose.get(index, [])
            unplaced.pop(index, None)

        if nearby := "\n".join(nearby_lines).strip():
            texts.append(nearby)
            if cells:
                remarks.repair(say("repair.text-elsewhere", name=assignment.label_of(slot)))
            if _has_shuffled_statements(placed):
                remarks.repair(say("look.text-moved"), is_concern=True)
        if texts:
            answers[slot.name] = "\n\n".join(dict.fromkeys(texts))
    blank = [slot for slot in assignment.having(Role.WRITTEN) if slot.name not in answers]
    if blank:
        cut_answers = [
            item for item in cut if item.cell.nbgrader.get("solution") and item.cell.kind != "code"
        ]
        unplaced[len(assignment.slots)] = [
            item.cell.source for item in cut_answers if not item.cell.is_as_released
        ]
        _note_unplaced(unplaced, [assignment.label_of(slot) for slot in blank], remarks)
    return answers


def take_pictures(
    answers: dict[str, str], placed: Sequence[Placed], assignment: Assignment, remarks: Remarks
) -> dict[str, list[str]]:
    """The pictures that each written answer shows, as `data:` addresses, by its cell's grade_id.

    A picture whose data is written out in the text is also cut from `answers`, which stays readable.
    """
    cells_by_heading: dict[str, list[Cell]] = defaultdict(list)
    heading = ""
    for item in placed:
        heading = item.slot.heading if item.slot else heading
        cells_by_heading[heading].append(item.cell)
    answer_texts = {item.cell.source for item in placed if item.role is Role.WRITTEN}
    pictures = {}
    for slot in assignment.having(Role.WRITTEN):
        text = answers.get(slot.name, "")
        links = set(PICTURE_LINK.findall(text))
        if not links:
            continue
        # Jupyter calls every pasted picture image.png, so another answer's attachments must be left alone.
        cells = [item.cell for item in placed if item.slot == slot]
        cells += [cell for cell in cells_by_heading[slot.heading] if cell.source not in answer_texts]
        found = PICTURE.findall(text)
        for cell in cells:
            found += _attached_pictures(cell, text)
        if found:
            pictures[slot.name] = list(dict.fromkeys(found))
            answers[slot.name] = PICTURE.sub("data:", text)
        if len(found) < len(links):
            remarks.note(say("look.picture-lost", name=assignment.label_of(slot)), is_concern=True)
    return pictures


def has_grown(item: Placed, statement: Slot) -> bool:
    """Whether a statement that differs from the release holds text of the student's.

    It does if it is much longer, or has lost no line. Otherwise the teacher may have reworded it since.
    """
    source, released = item.cell.source, statement.released
    is_much_longer = len(source) > len(released) + 2 * SHORTEST_LINE
    return is_much_longer or all(line in source for line in released.split("\n"))


def _attached_pictures(cell: Cell, answer: str) -> Iterator[str]:
    """The attachments of a cell that an answer links to, as `data:` addresses."""
    for name, content_by_type in cell.attachments.items():
        if not isinstance(content_by_type, dict) or f"attachment:{name}" not in unquote(answer):
            continue
        for media_type, content in content_by_type.items():
            text = "".join(map(str, content)) if isinstance(content, list) else str(content)
            address = f"data:{media_type};base64," + "".join(text.split())
            if PICTURE.fullmatch(address):
                yield address


def _has_shuffled_statements(placed: Sequence[Placed]) -> bool:
    indexes = [item.slot.index for item in placed if item.slot and item.role is Role.TEXT]
    return list(dict.fromkeys(indexes)) != sorted(set(indexes))


def _cells_of_cut_questions(placed: Sequence[Placed], assignment: Assignment) -> list[Placed]:
    """The cells that came with the copy's release, and that the master has since lost.

    Their text is no part of another question's answer. But if one of today's written cells is missing from
    the copy, the teacher may have given that question a new id, and such a cell may well be its answer.
    """
    if not {item.slot for item in placed}.issuperset(assignment.having(Role.WRITTEN)):
        return []
    return [item for item in placed if item.cell.grade_id and item.slot is None]


def _note_unplaced(unplaced: LooseText, blank: list[str], remarks: Remarks) -> None:
    """Point out text that lies under no question, since it may be meant for one of the `blank` answers."""
    for index, lines in unplaced.items():
        text = " ".join(" ".join(lines).split())
        is_header = index <= 0 and len(text) <= LONGEST_HEADER
        if text and not is_header:
            excerpt = text if len(text) <= LONGEST_EXCERPT else text[:LONGEST_EXCERPT] + "…"
            remarks.note(say("look.unplaced-text", names=listed(blank), text=excerpt), is_concern=True)
            return


def _without_work_on_tasks(placed: Sequence[Placed]) -> Iterator[Placed]:
    """The cells, less what was typed in a task or just below it: that is the task's own answer."""
    is_in_a_task = False
    for item in placed:
        if item.slot:
            is_in_a_task = bool(item.slot.master.nbgrader.get("task"))
        if not is_in_a_task:
            yield item
        elif item.slot:
            yield replace(item, cell=replace(item.cell, source=item.slot.released))


def _loose_text(placed: Sequence[Placed], assignment: Assignment) -> LooseText:
    """Gather the prose that the student typed in added cells and inside statements."""
    owners = line_owners(assignment)
    loose: LooseText = defaultdict(list)
    current_index = TOP
    seen: set[Slot | None] = set()
    for item in placed:
        if _may_hold_prose(item, is_repeated=item.slot in seen):
            for line in item.cell.source.split("\n"):
                owner = owners.get(line.strip())
                if line.strip() not in owners:
                    loose[current_index].append(line)
                elif owner and owner.role is Role.TEXT and len(line) >= SHORTEST_LINE:
                    # Merging or exporting runs several cells together, so a line of a statement is what
                    # tells which question the next lines stand under.
                    current_index = owner.index
        elif item.slot:
            current_index = item.slot.index
        seen.add(item.slot)
    return loose


def _may_hold_prose(item: Placed, is_repeated: bool) -> bool:
    """Whether a cell, other than an answer's own, may hold the student's prose.

    `is_repeated` says that the copy had this cell of the master already, as when a student quotes a question.
    """
    if item.is_untouched:
        return False
    if item.slot:
        return item.role is Role.TEXT and (is_repeated or has_grown(item, item.slot))
    source = item.cell.source
    if LOOKS_LIKE_CODE.search(source):
        return False
    # In a code cell, prose is either comments alone or text that is no Python.
    return item.cell.kind != "code" or not code_lines(source) or parse(as_python(source)) is None


def _without_stub(text: str, slot: Slot) -> str:
    """A written answer without the lines that came with its cell."""
    # A copy may come from the first release, which had another stub, or from before the course's language
    # was set, and may have lost the checksum that would show it.
    stubs = [slot.released, *in_every_language("stub.first-text"), *in_every_language("stub.text")]
    stub_lines = set(filled_lines(unicodedata.normalize("NFC", "\n".join(stubs))))
    lines = unicodedata.normalize("NFC", text).split("\n")
    return "\n".join(line for line in lines if line.strip() not in stub_lines).strip()
