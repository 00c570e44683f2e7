"""Which variant of a test each student of a class was given, for the test itself and for its make-up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from autograder.course.assignment import Assignment
from autograder.gradebook.record import Record
from autograder.gradebook.students import Roster
from autograder.gradebook.tables import Setting, Student, short_digest
from autograder.subject import Shows

# The names of a stage's settings: a student's `AssignedVariants`, the teacher's word on which variant that
# student really had, and what the reports of the subjects show.
GIVEN_SETTING, SAT_SETTING, SHOWS_SETTING = "subject/{student}", "subject-sat/{student}", "subjects-show"
SETTINGS_PREFIX = "subject"


@dataclass(frozen=True)
class AssignedVariants:
    """The variants that one student was given. Each is empty until its subjects are handed out."""

    first: str = ""
    make_up: str = ""


class VariantRecord:
    """Who has which variant of one stage in one class, and what their reports show."""

    def __init__(self, record: Record, roster: Roster, assignment: Assignment) -> None:
        self._record, self._roster, self._assignment = record, roster, assignment
        settings = record.rows(Setting, stage=assignment.stage) if assignment.declares_variants else []
        self._settings = {setting.name: setting.value for setting in settings}

    def given(self, student: Student) -> AssignedVariants:
        return AssignedVariants(**self._get(GIVEN_SETTING, student) or {})

    def sat(self, student: Student) -> str:
        """The variant that the teacher says this student really had, or "". It overrules what was given."""
        return self._get(SAT_SETTING, student) or ""

    def variants_of(self, student: Student) -> list[str]:
        """The variants on which a student's copy may be marked, that of the test itself first."""
        given, sat = self.given(student), self.sat(student)
        names = [sat] if sat else [given.first, given.make_up]
        return [name for name in names if name in self._assignment.variants]

    def note_sat(self, student: Student, variant: str) -> None:
        self._put(SAT_SETTING, student, variant)

    def _get(self, setting: str, student: Student) -> Any:
        """A student's setting, perhaps stored under a name that has since been merged with theirs."""
        names = (
            setting.format(student=each.id)
            for each in self._roster.with_merged(self._roster.owner(student.id))
        )
        return next(filter(None, map(self._settings.get, names)), None)

    def _put(self, setting: str, student: Student, value: object) -> None:
        name = setting.format(student=self._roster.owner(student.id).id)
        self._settings[name] = value
        self._record.put(Setting(self._assignment.stage, name, value))

    @property
    def shows(self) -> Shows:
        """What the subjects' reports show. Unless the teacher chose, a test's show the examples alone."""
        default = Shows.EXAMPLES if self._assignment.declares_variants else Shows.ALL
        return Shows(self._record.setting(SHOWS_SETTING, self._assignment.stage) or default)

    def choose_shows(self, shows: Shows) -> None:
        if shows != self.shows:
            self._record.put(Setting(self._assignment.stage, SHOWS_SETTING, str(shows)))

    def share_out(self, secret: str, with_make_up: bool) -> None:
        """Give a variant to each student who has none yet. What was given before never changes.

        Neighbours in the class's list get consecutive variants, from one that the `secret` chooses. A make-up
        is half-way round from the student's first variant.
        """
        names, students = list(self._assignment.variants), self._roster.present
        following = int(short_digest(secret, self._assignment.stage), 16)
        for place, student in enumerate(students if names else ()):
            given = self.given(student)
            if given.first not in names:
                neighbours = students[max(0, place - 1) : place + 2]
                given = replace(given, first=self._least_used(names, following, neighbours))
            rank = names.index(given.first)
            if with_make_up and (given.make_up not in names or given.make_up == given.first):
                given = replace(given, make_up=names[(rank + len(names) // 2) % len(names)])
            self._put(GIVEN_SETTING, student, asdict(given))
            following = rank + 1

    def _least_used(self, names: Sequence[str], start: int, neighbours: Sequence[Student]) -> str:
        """The variant that no neighbour has and that fewest students have: the first such, from `start`."""
        counts = Counter(self.given(student).first for student in self._roster.present)
        taken = {self.given(student).first for student in neighbours}
        in_turn = [names[(start + step) % len(names)] for step in range(len(names))]
        return min(in_turn, key=lambda name: (name in taken, counts[name]))
