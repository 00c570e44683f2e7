"""A class's students, and the teacher's changes to them. None of these changes deletes anything."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import replace

from autograder.gradebook.record import Record
from autograder.gradebook.tables import Student
from autograder.intake.names import alphabetical, named
from autograder.messages import say
from autograder.model import Refusal

LONGEST_NAME = 128


class Roster:
    """The students of a class, with each merge followed to the student who remains.

    `students` are the remaining ones by id, removed ones included. Those on the class list come first, in its
    order, and the others follow by name.
    """

    def __init__(self, record: Record) -> None:
        self._record = record
        self._load()

    def _load(self) -> None:
        self.rows = {student.id: student for student in self._record.rows(Student)}
        self._merged: dict[str, list[Student]] = defaultdict(list)
        for student in self.rows.values():
            self._merged[self.owner(student.id).id].append(student)
        remaining = sorted((each for each in self.rows.values() if not each.merged_into), key=_order)
        self.students = {student.id: student for student in remaining}
        self._bearers: dict[str, list[str]] = defaultdict(list)
        for student in self.present:
            self._bearers[student.name.casefold()].append(student.id)

    @property
    def present(self) -> list[Student]:
        """The students who have not been removed from the class."""
        return [student for student in self.students.values() if not student.is_removed]

    @property
    def has_list(self) -> bool:
        return any(student.place is not None for student in self.students.values())

    def owner(self, student_id: str) -> Student:
        """The student who stands for this one, after any merges."""
        student = self.rows[student_id]
        while student.merged_into:
            student = self.rows[student.merged_into]
        return student

    def with_merged(self, student: Student) -> list[Student]:
        """A student, then all those who were merged into them."""
        return sorted(self._merged[student.id], key=lambda each: each.id != student.id)

    def shown_name(self, student: Student, among: Container[str] | None = None) -> str:
        """A student's name, with a number if a classmate has the same. `among` limits that to some ids."""
        bearers = self._bearers.get(student.name.casefold(), [])
        namesakes = [each for each in bearers if each != student.id and (among is None or each in among)]
        if namesakes and student.id in bearers:
            return f"{student.name} ({bearers.index(student.id) + 1})"
        return student.name

    def unused_id(self, name: str) -> str:
        """An id for a new student, made from their name."""
        return unused(named(name).id, "{}-{}", self.rows)

    def enter(self, student: Student) -> None:
        """Record a student without sorting the class again, as a deposit or a list may bring hundreds."""
        self._record.put(student)
        self.rows[student.id] = self.students[student.id] = student
        self._merged.setdefault(student.id, [student])

    def update(self, *students: Student) -> None:
        for student in students:
            self._record.put(student)
        self._load()

    def add(self, surname: str, given_name: str) -> Student:
        """Add a student by hand, or restore the removed one of that name.

        If there is a class list, a new student goes at its end. A column that is pasted into the school's own
        list then still fits all the others.
        """
        name = " ".join(f"{surname} {given_name}".split()).casefold()
        for known in self.students.values():
            if known.is_removed and known.name.casefold() == name:
                self.update(student := restored(known))
                return student
        student = self._named_anew(Student("", ""), surname, given_name)
        self.update(student := replace(student, id=self.unused_id(student.name), place=self._last_place()))
        return student

    def rename(self, student: Student, surname: str, given_name: str) -> Student:
        self.update(student := self._named_anew(student, surname, given_name))
        return student

    def merge(self, student: Student, into: Student) -> Student:
        """Take two students for one person.

        Returns the one who remains: the one on the class list, if any.
        """
        if student.place is not None and into.place is None:
            student, into = into, student
        self.update(replace(student, merged_into=into.id))
        return into

    def _named_anew(self, student: Student, surname: str, given_name: str) -> Student:
        student = with_name(student, " ".join(surname.split()), " ".join(given_name.split()))
        others = [other.name.casefold() for other in self.students.values() if other.id != student.id]
        if not student.surname or len(student.name) > LONGEST_NAME or student.name.casefold() in others:
            raise Refusal(say("refusal.student-name"))
        return student

    def _last_place(self) -> int | None:
        """The place after the last of the class list, or None if there is no list."""
        places = [each.place for each in self.students.values() if each.place is not None]
        return max(places) + 1 if places else None


def restored(student: Student) -> Student:
    """The student, back in the class if they had been removed."""
    return replace(student, is_removed=False, left_with_copies=False)


def with_name(student: Student, surname: str, given_name: str) -> Student:
    """The student under a new name. The old one is remembered, as platforms will go on using it."""
    renamed = replace(student, surname=surname, given_name=given_name)
    former_names = {*student.former_names, student.name} - {renamed.name, ""}
    return replace(renamed, former_names=sorted(former_names))


def unused(wanted: str, pattern: str, taken: Iterable[str]) -> str:
    """`wanted`, with a number added by `pattern` if it is taken. Letter case is ignored, as some disks do."""
    folded, text, rank = {each.casefold() for each in taken}, wanted, 1
    while text.casefold() in folded:
        rank += 1
        text = pattern.format(wanted, rank)
    return text


def _order(student: Student) -> tuple[object, ...]:
    return student.place is None, student.place or 0, alphabetical(student.name), student.id
