"""Recover the answers that the teacher marks by reading."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from autograder.course.assignment import Assignment, Role, Slot, code_lines
from autograder.intake.handouts import SHORTEST_LINE
from autograder.messages import in_every_language, listed, say
from autograder.notebook import Cell, as_python
from autograder.recovery.alignment import Placed, Remarks, line_owners
from autograder.recovery.blocks import LOOKS_LIKE_CODE
from autograder.run.inspection import parse

TOP = -1
# Around the title, a short text is a name or an editor's header.
LONGEST_HEADER = 200
EXCERPT = 60
# Only formats that can hold no script.
PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
PICTURE_LINK = re.compile(r"!\[[^\]\n]*\]\([^)\n]*\)|<img\b[^<>]*>")


def written_answers(placed: Sequence[Placed], assignment: Assignment, remarks: Remarks) -> dict[str, str]:
    """The text of each question's own cell, then what was typed between its statement and the next cell."""
    # A closed cell stands between a statement and its written cell, and older copies lack it.
    placed = [item for item in placed if item.role is not Role.CLOSED]
    closed = {slot.index for slot in assignment.having(Role.CLOSED)}
    loose = _loose_text(placed, assignment)
    present = {item.slot.index for item in placed if item.slot} | set(loose)
    answers = {}
    unplaced = dict(loose)
    statements = [item.slot.index for item in placed if item.slot and item.role is Role.TEXT]
    is_shuffled = [*dict.fromkeys(statements)] != sorted(set(statements))
    for slot in assignment.having(Role.WRITTEN):
        cells = [item for item in placed if item.slot == slot]
        own = [
            text
            for item in cells
            if not item.is_untouched and (text := _without_stub(item.cell.source, slot))
        ]
        above = max(index for index in present | {TOP} if index < slot.index)
        # With its statement gone, the text above may be an earlier question's.
        statement = slot.index - (2 if slot.index - 1 in closed else 1)
        places = [above, slot.index] if above == statement or not own else [slot.index]
        near = [line for index in places for line in loose.get(index, [])]
        unplaced = {index: lines for index, lines in unplaced.items() if index not in places}
        if extra := "\n".join(near).strip():
            own.append(extra)
            if cells:
                remarks.repair(say("repair.text-elsewhere", name=slot.name))
            if is_shuffled:
                remarks.repair(
                    say("look.text-moved"),
                    look=True,
                )
        if own:
            answers[slot.name] = "\n\n".join(dict.fromkeys(own))
    if blank := [slot.name for slot in assignment.having(Role.WRITTEN) if slot.name not in answers]:
        _note_unplaced(unplaced, blank, remarks)
    return answers


def take_pictures(
    answers: dict[str, str], placed: Sequence[Placed], assignment: Assignment, remarks: Remarks
) -> dict[str, list[str]]:
    """By question, the pictures that its answer shows. Those written out in `answers` are taken out."""
    cells: dict[str, list[Cell]] = defaultdict(list)
    heading = ""
    for item in placed:
        heading = item.slot.heading if item.slot else heading
        cells[heading].append(item.cell)
    pictures = {}
    for slot in assignment.having(Role.WRITTEN):
        text = answers.get(slot.name, "")
        if not (links := PICTURE_LINK.findall(text)):
            continue
        own = [item.cell for item in placed if item.slot == slot]
        others = {item.cell.source for item in placed if item.role is Role.WRITTEN}
        near = [cell for cell in cells[slot.heading] if cell.source not in others]
        found = PICTURE.findall(text) + [each for cell in (*own, *near) for each in _attached(cell, text)]
        if found:
            pictures[slot.name] = list(dict.fromkeys(found))
            answers[slot.name] = PICTURE.sub("data:", text)
        if len(found) < len(set(links)):
            remarks.note(say("look.picture-lost", name=slot.name), look=True)
    return pictures


def _attached(cell: Cell, answer: str) -> Iterator[str]:
    for name, forms in cell.attachments.items():
        if isinstance(forms, dict) and f"attachment:{name}" in unquote(answer):
            for kind, content in forms.items():
                lines = content if isinstance(content, list) else [content]
                address = f"data:{kind};base64," + "".join("".join(map(str, lines)).split())
                if PICTURE.fullmatch(address):
                    yield address


def _note_unplaced(unplaced: dict[int, list[str]], blank: list[str], remarks: Remarks) -> None:
    """A blank answer earns 0 at once, so the teacher must hear of any text that could be it."""
    for index, lines in unplaced.items():
        text = " ".join(" ".join(lines).split())
        if len(text) > (0 if index > 0 else LONGEST_HEADER):
            excerpt = text if len(text) <= EXCERPT else text[:EXCERPT] + "…"
            remarks.note(
                say("look.unplaced-text", names=listed(blank), text=excerpt),
                look=True,
            )
            return


def _loose_text(placed: Sequence[Placed], assignment: Assignment) -> dict[int, list[str]]:
    """The student's own lines of prose, by the index of the master's cell that they follow."""
    loose: dict[int, list[str]] = defaultdict(list)
    current = TOP
    seen: set[Slot | None] = set()
    for item in placed:
        if not _may_hold_prose(item, is_quoted=item.slot in seen):
            current = item.slot.index if item.slot else current
        else:
            current = _gather(item.cell.source, current, loose, assignment)
        seen.add(item.slot)
    return loose


def _gather(text: str, current: int, loose: dict[int, list[str]], assignment: Assignment) -> int:
    """Merging and exporting both run text cells together, so each line tells where the next ones stand."""
    owners = line_owners(assignment)
    for line in text.split("\n"):
        owner = owners.get(line.strip())
        if line.strip() not in owners:
            loose[current].append(line)
        elif owner and owner.role is Role.TEXT and len(line) >= SHORTEST_LINE:
            current = owner.index
    return current


def _may_hold_prose(item: Placed, is_quoted: bool) -> bool:
    if item.slot:
        return item.role is Role.TEXT and not item.is_untouched and (is_quoted or _has_grown(item, item.slot))
    source = item.cell.source
    if LOOKS_LIKE_CODE.search(source):
        return False
    return item.cell.kind != "code" or not code_lines(source) or parse(as_python(source)) is None


def _has_grown(item: Placed, statement: Slot) -> bool:
    """Whether the student typed in a statement, as opposed to the teacher having mended it since."""
    source, released = item.cell.source, statement.released
    return len(source) > len(released) + 2 * SHORTEST_LINE or all(
        line in source for line in released.split("\n")
    )


def _without_stub(text: str, slot: Slot) -> str:
    # Copies of the first release have another stub, and may have lost the checksum that tells it.
    # Others were handed out before the course's language was set.
    stubs = [slot.released, *in_every_language("stub.first-text"), *in_every_language("stub.text")]
    stub = {line.strip() for each in stubs for line in each.split("\n") if line.strip()}
    return "\n".join(line for line in text.split("\n") if line.strip() not in stub).strip()
