"""Write the teacher's files from the gradebook. No student's code runs for it."""

import io
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.course.assignment import Assignment
from autograder.disk import DEVICE_NAME, NOT_IN_FILE_NAMES, write_atomically
from autograder.intake.names import alphabetical
from autograder.intake.participants import moodle_prefixes
from autograder.intake.status import Status
from autograder.intake.submission import Sender
from autograder.intake.worksheet import Worksheet
from autograder.marking.mark import MarkedCopy
from autograder.messages import say
from autograder.model import CannotGrade, Refusal
from autograder.results.alike import Pair, similar_pairs
from autograder.results.pages import class_report, feedback_page
from autograder.results.rows import Row, grades_csv, results_json
from autograder.results.spreadsheet import Scaling, stage_sheet
from autograder.results.worksheet import Filled, fill_worksheet

if TYPE_CHECKING:
    from autograder.gradebook.ledger import Ledger

OUR_PAGE = b'<meta name="generator" content="autograder grade">'
MOODLE_ARCHIVE = "feedback-moodle.zip"


@dataclass(frozen=True)
class Published:
    """`rows` are by name. `teams` have no page in Moodle's archive, as their members are not known."""

    rows: Sequence[Row]
    worksheet: Filled | None
    teams: Sequence[str]


def publish(ledger: "Ledger", folder: Path, scaling: Scaling) -> Published:
    """All of a stage's results, as the gradebook now has them."""
    classroom, assignment = ledger.book.classroom, ledger.assignment
    kept = classroom.worksheet(ledger.stage)
    with classroom.locked("results"):
        results = Results(
            folder,
            assignment,
            scaling,
            Worksheet.read(kept.read_bytes(), kept.name) if kept.is_file() else None,
        )
        rows = [Row.of(marked, assignment, results.add(marked)) for marked in ledger.copies()]
        seen = {row.student.id for row in rows}
        others = [member for member in ledger.members.values() if not member.is_removed]
        names = {row.student.name for row in rows}
        # An earlier release made a record for each of a student's stages.
        absent = {member.name for member in others if member.id not in seen} - names
        return results.finish(rows, absent)


def rows_of(ledger: "Ledger") -> list[Row]:
    return _by_name(Row.of(marked, ledger.assignment) for marked in ledger.copies())


def alike(rows: Sequence[Row], assignment: Assignment) -> list[Pair]:
    """It rests on the grader's verdicts alone, so that a manual mark does not start the search again."""
    answers = {row.student.id: row.answers for row in rows if row.answers}
    cells = {test.id: test.answer.name for test in assignment.tests if test.answer}
    wrong = {row.student.id: sorted(cells[each] for each in row.failing if each in cells) for row in rows}
    return _pairs(json.dumps([answers, wrong], sort_keys=True), assignment)


@lru_cache(8)
def _pairs(copies: str, assignment: Assignment) -> list[Pair]:
    answers: Mapping[str, Mapping[str, str]]
    answers, wrong = json.loads(copies)
    return similar_pairs(answers, {student: set(cells) for student, cells in wrong.items()}, assignment)


def _by_name(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: alphabetical(row.student.name))


class Results:
    def __init__(
        self, folder: Path, assignment: Assignment, scaling: Scaling, worksheet: Worksheet | None = None
    ) -> None:
        self._folder, self._assignment, self._worksheet = folder, assignment, worksheet
        self._scaling, self._scale = scaling, scaling.factor(assignment)
        self._page_names: set[str] = set()
        try:
            (folder / "feedback").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CannotGrade(f"Cannot write in {folder}: {error.strerror}.") from error

    def add(self, marked: MarkedCopy) -> str:
        """Write this copy's feedback page, if it has one, and return its path in the folder."""
        page = ""
        if marked.marks or marked.copy.status is not Status.MISSING:
            page = f"feedback/{self._page_name(marked.copy.student)}.html"
            html = feedback_page(marked, self._assignment, self._scale)
            self._write(page, html.encode(errors="replace"))
        return page

    def finish(self, rows: Sequence[Row], absent: Iterable[str] = ()) -> Published:
        """Write the class's files. `absent` are the class's students who were not seen at this stage."""
        assignment, scale, rows = self._assignment, self._scale, _by_name(rows)
        pairs = alike(rows, assignment)
        self._write("report.html", class_report(rows, assignment, scale, pairs).encode(errors="replace"))
        self._write("grades.csv", grades_csv(rows, assignment, scale))
        self._write("results.json", results_json(rows, assignment, scale, pairs))
        teams = self._moodle_archive(rows)
        self._remove_earlier_pages({self._folder / row.page for row in rows if row.page})
        filled = fill_worksheet(self._worksheet, rows, assignment.maximum) if self._worksheet else None
        if filled:
            self._write("worksheet.csv", filled.content)
        # Last, since Windows refuses to replace it while a spreadsheet has it open.
        self._write("marks.xlsx", stage_sheet(rows, absent, assignment, self._scaling))
        return Published(rows, filled, teams)

    def _remove_earlier_pages(self, pages: set[Path]) -> None:
        """Another class's pages must not pass for this one's. The teacher's own files stay."""
        written = [page.stat() for page in pages]
        for path in set((self._folder / "feedback").glob("*.html")) - pages:
            if path.is_file() and OUR_PAGE in path.read_bytes():
                # Some disks list a new page under another letter case, or with other accents.
                found = path.stat()
                if not any(os.path.samestat(found, page) for page in written):
                    path.unlink()

    def _page_name(self, student: Sender) -> str:
        name = NOT_IN_FILE_NAMES.sub("_", student.name).encode()[:150].decode(errors="ignore")
        if DEVICE_NAME.fullmatch(name):
            name = f"_{name}"
        # Some disks ignore letter case.
        while name.casefold() in self._page_names:
            name += "_"
        self._page_names.add(name.casefold())
        return name

    def _moodle_archive(self, rows: Sequence[Row]) -> list[str]:
        """Returns the teams that it leaves out."""
        pages = [row for row in rows if row.page]
        roster = self._worksheet.participants if self._worksheet else []
        prefixes, teams = moodle_prefixes([row.student for row in pages], roster)
        if not prefixes:
            (self._folder / MOODLE_ARCHIVE).unlink(missing_ok=True)
            return teams
        content = io.BytesIO()
        with ZipFile(content, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for row in pages:
                for prefix in prefixes.get(row.student, ()):
                    name = prefix + say("feedback.file", stage=self._assignment.stage)
                    archive.write(self._folder / row.page, name)
        self._write(MOODLE_ARCHIVE, content.getvalue())
        return teams

    def _write(self, name: str, data: bytes) -> None:
        try:
            write_atomically(self._folder / name, data)
        except OSError as error:
            raise Refusal(say("refusal.cannot-write", file=name)) from error
