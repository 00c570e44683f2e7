"""Make the teacher's list the class's: its names, its order, and a student for each of its rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from autograder.gradebook import journal
from autograder.gradebook.book import Gradebook
from autograder.gradebook.matching import aliases_of_students
from autograder.gradebook.record import Record
from autograder.gradebook.students import Roster, restored, with_name
from autograder.gradebook.tables import Student
from autograder.intake.class_list import ListedName, read_class_list
from autograder.intake.names import name_words
from autograder.messages import say


def match_class_list(record: Record, names: Sequence[ListedName]) -> list[Student | None]:
    """For each row of the list, the known student that it is for sure, or None."""
    roster = Roster(record)
    aliases = aliases_of_students(record, roster)
    rows: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for index, name in enumerate(names):
        rows[name_words(f"{name.surname} {name.given_name}")].append(index)
    bearers: dict[tuple[str, ...], list[Student]] = defaultdict(list)
    for student in roster.students.values():
        own = {name_words(name) for each in roster.with_merged(student) for name in aliases[each.id].names}
        # A student who has gone by the names of two rows is the one whose name they have now.
        matching = own & rows.keys()
        for words in matching if len(matching) == 1 else matching & {name_words(student.name)}:
            bearers[words].append(student)
    found: list[Student | None] = [None] * len(names)
    for words, indexes in rows.items():
        for index, student in _paired(indexes, names, bearers[words]):
            found[index] = student
    return found


def _paired(
    indexes: list[int], names: Sequence[ListedName], students: list[Student]
) -> list[tuple[int, Student]]:
    """Pair the rows that have the same words with the students who bear them. Namesakes are not guessed."""
    if len(indexes) == len(students) == 1:
        return [(indexes[0], students[0])]
    # Those who were on an earlier list under this very name keep their rows, in the same order.
    listed = [student for student in students if student.place is not None]
    pairs = []
    for index in indexes:
        same = [each for each in listed if ListedName(each.surname, each.given_name) == names[index]]
        if same:
            listed.remove(same[0])
            pairs.append((index, same[0]))
    return pairs


def give_class_list(gradebook: Gradebook, file: Path) -> None:
    """Make the list in a file the class's. A file that cannot be read changes nothing."""
    names = read_class_list(file.read_bytes(), file.name)
    with gradebook.writing() as record:
        set_class_list(record, names)


def set_class_list(record: Record, names: Sequence[ListedName]) -> None:
    """Replace the class list. A student whom the new one lacks stays in the class, after those on it."""
    roster, found = Roster(record), match_class_list(record, names)
    kept = {student.id for student in found if student}
    for student in roster.students.values():
        if student.id not in kept:
            record.put(replace(student, place=None))
    for place, (name, known) in enumerate(zip(names, found, strict=True), 1):
        student = known or Student(roster.unused_id(f"{name.surname} {name.given_name}".strip()), "")
        student = with_name(student, name.surname, name.given_name)
        roster.enter(replace(restored(student), place=place))
    journal.log(record, say("history.class-list", count=len(names)))
