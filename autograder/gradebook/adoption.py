"""Take into the record the marks that the teacher gave on copies which nbgrader alone had graded.

Such a copy has rows in nbgrader's tables, and no version. When this grader first grades the student at that
stage, those rows give way to ours, and would take the teacher's marks with them.
"""

from collections.abc import Iterator
from dataclasses import replace

from autograder.course import Course
from autograder.gradebook import journal
from autograder.gradebook.formgrader import comment_on, typed_in
from autograder.gradebook.mirror import layout_of, nbgraders_own_notebooks
from autograder.gradebook.record import Record
from autograder.gradebook.stage import StageRecord, begun_stages
from autograder.gradebook.tables import ManualMark
from autograder.messages import listed, say


def adopt_marks(record: Record, course: Course, course_id: str) -> None:
    """Record those marks, as one action of the teacher's, for the stages that have just changed."""
    adopted: list[tuple[str, ManualMark]] = []
    for name in sorted(begun_stages(record) & course.assignments.keys()):
        is_touched = not record.touched_stages.isdisjoint({name, ""})
        if is_touched and nbgraders_own_notebooks(record, name) and not course.assignment(name).fault:
            adopted += _marks_to_adopt(StageRecord(record, course.assignment(name)), course_id)
    for _, mark in adopted:
        record.put(replace(mark, given_at=record.now))
    journal.log(record, say("history.formgrader", names=listed(dict.fromkeys(name for name, _ in adopted))))


def _marks_to_adopt(stage: StageRecord, course_id: str) -> Iterator[tuple[str, ManualMark]]:
    """Each mark with its student's name. A question that the record has a mark for keeps that one."""
    record, layout = stage.record, layout_of(stage, course_id)
    grades, comments = typed_in(record)
    marked = {(mark.version_id, mark.question) for mark in record.rows(ManualMark, stage=stage.stage)}
    for row_id, student_id in nbgraders_own_notebooks(record, stage.stage).items():
        student = stage.roster.students.get(student_id)
        if student is None or (version := stage.counting(student)) is None:
            continue
        for cell_id, question in layout["grades"].items():
            points, extra_credit, _ = grades[row_id].get(cell_id, (None, None, False))
            comment = comment_on(question, comments[row_id], layout)
            mark = ManualMark(
                version.id, stage.stage, question, layout["maxima"][question], points, extra_credit, comment
            )
            if not (mark.is_empty or any((each.id, question) in marked for each in stage.versions(student))):
                yield student.name, mark
