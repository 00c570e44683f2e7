"""Tell, before it is marked, which variants of a test each copy's student was given."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from autograder.course.assignment import Assignment
from autograder.grade.sources import Source
from autograder.grade.variations import variation_of

if TYPE_CHECKING:
    from autograder.gradebook.book import Gradebook
    from autograder.gradebook.record import Record


def with_given_variants(
    sources: Sequence[Source], assignment: Assignment, gradebook: "Gradebook", table: Mapping[str, str]
) -> list[Source]:
    """Give each copy the variants that the record has for its student.

    The teacher's `table` of students and variants overrules the record, as when two subjects were swapped.
    """
    from autograder.gradebook.matching import Matcher
    from autograder.gradebook.students import Roster
    from autograder.gradebook.subjects import Subjects

    if not gradebook.exists:
        return [_with(source, variation_of(source.submission.sender, table), []) for source in sources]
    found = []
    with gradebook.reading() as record:
        roster = Roster(record)
        subjects = Subjects(record, roster, assignment)
        matcher = Matcher(
            record, assignment.stage, [each.submission for each in sources if not each.version_id]
        )
        for source in sources:
            submission = source.submission
            student = roster.rows.get(submission.sender.id) if source.version_id else matcher.find(submission)
            told = variation_of(roster.owner(student.id) if student else submission.sender, table)
            found.append(_with(source, told, subjects.variants_of(student) if student else []))
    return found


def _with(source: Source, told: str, recorded: Sequence[str]) -> Source:
    """The source with its variants. One that the teacher `told` takes the place of the first subject."""
    return replace(source, variants=(told, *recorded[1:]) if told else tuple(recorded))


def record_variants(record: "Record", assignment: Assignment, table: Mapping[str, str]) -> None:
    """Keep the teacher's word on which variant some students had."""
    from autograder.gradebook.students import Roster
    from autograder.gradebook.subjects import Subjects

    roster = Roster(record)
    subjects = Subjects(record, roster, assignment)
    for student in roster.present:
        if told := variation_of(student, table):
            subjects.give(student, replace(subjects.given(student), first=told))
