"""Read the tables of an earlier release's gradebook, and its file of marks for questions that were cut."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, inspect, text

# When a question left the master, its marks and comments were moved to this file, one to a line.
CUT_MARKS_FILE = "gradebook.removed.jsonl"
JSON_COLUMNS = ("names", "keys", "remarks", "look", "settled", "items", "value")

# Earlier releases only ever graded the notebook that bears its assignment's name.
SUBMITTED_NOTEBOOKS = """
    SELECT copy.id, copy.late_submission_penalty, submission.student_id, submission.timestamp, assignment.name
    FROM submitted_notebook copy
    JOIN submitted_assignment submission ON submission.id = copy.assignment_id
    JOIN assignment ON assignment.id = submission.assignment_id
    JOIN notebook ON notebook.id = copy.notebook_id AND notebook.name = assignment.name
"""
GRADES = """
    SELECT grade.*, cell.name, COALESCE(grade_cells.max_score, task_cells.max_score, 0) AS max_score
    FROM grade
    JOIN base_cell cell ON cell.id = grade.cell_id
    LEFT JOIN grade_cells ON grade_cells.id = cell.id
    LEFT JOIN task_cells ON task_cells.id = cell.id
"""
COMMENTS = """
    SELECT comment.*, cell.name FROM comment JOIN base_cell cell ON cell.id = comment.cell_id
    WHERE manual_comment != ''
"""

OldRow = dict[str, Any]


@dataclass
class OldGrade:
    """One question of one copy: nbgrader's `grade` row, with the teacher's ticks and marks set aside.

    `is_flagged` is nbgrader's `needs_manual_grade`. Under a manual mark, it asks for a new look.
    """

    maximum: float
    automatic_points: float | None
    points: float | None
    extra_credit: float | None
    is_flagged: bool
    items: dict[str, bool] | None
    asides: list[OldRow]


@dataclass
class OldCopy:
    """What an earlier release held for one student at one stage. An absent student has no `grades`.

    A merge exchanged the rows and the folders of two students, so that the better copy came under the student
    who remained. `holder_id` is the student under whom the copy was left, and `author_id` the one who had it
    before any merge. `comments` and `cut_comments` are by the cell under which they were typed.
    """

    stage: str
    holder_id: str
    author_id: str
    is_submitted: bool = False
    timestamp: str = ""
    penalty: float = 0.0
    grades: dict[str, OldGrade] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    cut_grades: dict[str, OldGrade] = field(default_factory=dict)
    cut_comments: dict[str, str] = field(default_factory=dict)
    was_exchanged: bool = False
    # The student's row of `autograder_hand_in`: their number in Moodle, and what was said of their files.
    hand_in: OldRow = field(default_factory=dict)


class OldTables:
    """The rows of an earlier release's gradebook. A table that the release did not have reads as empty.

    `copies` are by stage and holder. `versions` are oldest first. `people` are by student id.
    """

    def __init__(self, connection: Connection, folder: Path) -> None:
        self._connection = connection
        self.students = {row["id"]: row for row in self._table("student")}
        self.people = {row["student_id"]: row for row in self._table("autograder_person")}
        self.settings = {row["key"]: row["value"] for row in self._table("autograder_setting")}
        # nbgrader's own commands can delete a student, and leave our rows about them behind.
        self.versions = [
            row for row in self._table("autograder_version") if row["student_id"] in self.students
        ]
        self.versions.sort(key=lambda row: row["id"])
        self._ticks = {row["grade_id"]: row for row in self._table("autograder_ticks")}
        self._asides: dict[str, list[OldRow]] = defaultdict(list)
        for row in sorted(self._table("autograder_aside"), key=lambda row: row["id"]):
            self._asides[row["grade_id"]].append(row)
        self.copies: dict[tuple[str, str], OldCopy] = {}
        self._read_submissions()
        self._read_hand_ins()
        self._read_cut_marks(folder / CUT_MARKS_FILE)

    @property
    def stages(self) -> list[str]:
        return sorted({stage for stage, _ in self.copies} | {row["stage"] for row in self.versions})

    @property
    def has_marks(self) -> bool:
        """Whether nbgrader holds a grade, for a notebook of any name."""
        return any(self._query("SELECT id FROM grade LIMIT 1"))

    def _read_submissions(self) -> None:
        by_notebook = {}
        for row in self._query(SUBMITTED_NOTEBOOKS):
            if row["student_id"] in self.students:
                copy = by_notebook[row["id"]] = self._copy_of(row["name"], row["student_id"])
                copy.is_submitted, copy.penalty = True, row["late_submission_penalty"] or 0.0
                copy.timestamp = f"{row['timestamp']} UTC" if row["timestamp"] else ""
        for row in self._query(GRADES):
            if row["notebook_id"] in by_notebook:
                by_notebook[row["notebook_id"]].grades[row["name"]] = self._grade(row)
        for row in self._query(COMMENTS):
            if row["notebook_id"] in by_notebook:
                by_notebook[row["notebook_id"]].comments[row["name"]] = row["manual_comment"]

    def _read_hand_ins(self) -> None:
        for row in self._table("autograder_hand_in"):
            if row["student_id"] in self.students:
                self._copy_of(row["stage"], row["student_id"]).hand_in = row

    def _read_cut_marks(self, path: Path) -> None:
        """A question may have been cut more than once. Its last marks then replace the earlier ones."""
        for line in path.read_bytes().splitlines() if path.is_file() else ():
            # A run that was killed may have left half a line.
            with suppress(ValueError, KeyError, TypeError):
                row = json.loads(line)
                copy = self.copies[row["assignment"], row["student"]]
                if "manual_comment" in row:
                    copy.cut_comments[row["name"]] = row["manual_comment"]
                else:
                    copy.cut_grades[row["name"]] = self._grade(row)

    def _copy_of(self, stage: str, student_id: str) -> OldCopy:
        return self.copies.setdefault((stage, student_id), OldCopy(stage, student_id, student_id))

    def _grade(self, row: OldRow) -> OldGrade:
        ticks = self._ticks.get(row["id"])
        # Ticks were void once another mark had been typed over them in Formgrader.
        items = ticks["items"] if ticks and ticks["points"] == row["manual_score"] else None
        return OldGrade(
            maximum=row["max_score"],
            automatic_points=row["auto_score"],
            points=row["manual_score"],
            extra_credit=row["extra_credit"],
            is_flagged=bool(row["needs_manual_grade"]),
            items=items,
            asides=self._asides[row["id"]],
        )

    def _table(self, name: str) -> list[OldRow]:
        has_table = inspect(self._connection).has_table(name)
        return list(self._query(f"SELECT * FROM {name}")) if has_table else []

    def _query(self, statement: str) -> Iterator[OldRow]:
        for found in self._connection.execute(text(statement)).mappings().all():
            row = dict(found)
            for column in JSON_COLUMNS:
                if isinstance(row.get(column), str):
                    row[column] = json.loads(row[column])
            yield row
