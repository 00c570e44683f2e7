"""`nbgrader export`, in which a copy that nobody could mark has no score rather than 0."""

import csv
from pathlib import Path
from typing import Any

from nbgrader.plugins import ExportPlugin

from autograder.course import Course
from autograder.gradebook.book import Gradebook
from autograder.gradebook.nbgrader_settings import classroom_of
from autograder.results.data_files import as_text_cell

# nbgrader's own columns.
COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
)


class ExportFinalMarks(ExportPlugin):  # type: ignore[misc]
    """Writes nbgrader's own table. A student who handed in nothing has 0, as with nbgrader."""

    def export(self, gradebook: Any) -> None:
        unmarked = self._unmarked_copies()
        path = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", path)
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(COLUMNS)
            for assignment in _chosen(gradebook.assignments, "name", self.assignment):
                submissions = {each.student_id: each for each in assignment.submissions}
                for student in _chosen(gradebook.students, "id", self.student):
                    is_unmarked = (assignment.name, student.id) in unmarked
                    row = _row(assignment, student, submissions.get(student.id), is_unmarked)
                    writer.writerow("" if cell is None else as_text_cell(str(cell)) for cell in row)

    def _unmarked_copies(self) -> set[tuple[str, str]]:
        """The stage and the student's id of each copy that was handed in and has no mark."""
        settings = self.parent.coursedir
        ours = Gradebook(Course(Path(settings.root)), classroom_of(settings), settings)
        with ours.reading() as record:
            copies = [(stage.stage, final) for stage in ours.stages(record) for final in stage.copies()]
        return {
            (stage, final.student.id) for stage, final in copies if final.is_handed_in and not final.is_marked
        }


def _chosen(rows: list[Any], field: str, wanted: list[Any]) -> list[Any]:
    """The rows that `--assignment` or `--student` selects. With no such option, all of them."""
    return [row for row in rows if not wanted or getattr(row, field) in map(str, wanted)]


def _row(assignment: Any, student: Any, submission: Any, is_unmarked: bool) -> list[object]:
    timestamp = submission.timestamp if submission else None
    raw_score, penalty = (submission.score, submission.late_submission_penalty) if submission else (0.0, 0.0)
    scores = [None] * 3 if is_unmarked else [raw_score, penalty, max(0.0, raw_score - penalty)]
    about = [student.id, student.last_name, student.first_name, student.email]
    return [assignment.name, assignment.duedate, timestamp, *about, *scores, assignment.max_score]
