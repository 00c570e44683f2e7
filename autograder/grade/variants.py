"""Look up which variant of a test each student was given, so that their copy is marked on that one.

The teacher may overrule the record with a table of students and variants, as when two subjects were swapped.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from autograder.course.assignment import Assignment
from autograder.grade.sources import Source
from autograder.gradebook.book import Gradebook
from autograder.gradebook.matching import Matcher
from autograder.gradebook.record import Record
from autograder.gradebook.students import Roster
from autograder.gradebook.subjects import VariantRecord
from autograder.gradebook.typed_names import ClassNames
from autograder.model import CannotGrade


def with_given_variants(
    sources: Sequence[Source], assignment: Assignment, gradebook: Gradebook, table: Mapping[str, str]
) -> list[Source]:
    """Give each copy the variants that the teacher's `table`, or else the record, has for its student."""
    if not (gradebook.exists or table):
        return list(sources)
    found = []
    with gradebook.reading() as record:
        roster = Roster(record)
        recorded, chosen = VariantRecord(record, roster, assignment), _by_student_id(table, roster)
        new = [source.submission for source in sources if not source.version_id]
        matcher = Matcher(record, assignment.stage, new)
        for source in sources:
            submission = source.submission
            student = roster.rows.get(submission.sender.id) if source.version_id else matcher.find(submission)
            if student and (variant := chosen.get(roster.owner(student.id).id)):
                found.append(replace(source, variants=(variant,)))
            else:
                found.append(
                    replace(source, variants=tuple(recorded.variants_of(student) if student else ()))
                )
    return found


def record_variants(record: Record, assignment: Assignment, table: Mapping[str, str]) -> None:
    """Keep the teacher's word on which variant some students sat."""
    roster = Roster(record)
    recorded = VariantRecord(record, roster, assignment)
    for student_id, variant in _by_student_id(table, roster).items():
        recorded.note_sat(roster.students[student_id], variant)


def _by_student_id(table: Mapping[str, str], roster: Roster) -> dict[str, str]:
    """The teacher's table, whose rows start with a name or an id. Each must be one student's."""
    class_names, by_id = ClassNames(roster), {}
    for name, variant in table.items():
        students = [roster.students[name]] if name in roster.students else class_names.bearers(name)
        if len(students) != 1:
            choices = " or ".join(map(roster.shown_name, students))
            advice = f"Write {choices}." if students else "Check its spelling, or grade that copy first."
            raise CannotGrade(
                f"Nothing was graded: {name}, in --variations, is not one student of the class. {advice}"
            )
        by_id[students[0].id] = variant
    return by_id
