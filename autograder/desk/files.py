"""The files that the teacher opens or downloads, each as the gradebook has it at that moment."""

import io
import re
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.desk.courses import OpenCourse, scaling_of
from autograder.desk.views import member_of
from autograder.gradebook import people
from autograder.gradebook.tables import Version
from autograder.results.pages import feedback_page
from autograder.results.publish import MOODLE_ARCHIVE, rows_of
from autograder.results.spreadsheet import term_sheet

DOWNLOADS = ("marks.xlsx", "grades.csv", "worksheet.csv", MOODLE_ARCHIVE)
ALL_PAGES, TERM = "feedback-pages.zip", "term.xlsx"


def read_file(desk: OpenCourse, class_name: str, stage: str, path: str) -> tuple[bytes, str]:
    """The content, and the name to save it under. A page of ours has none: it is shown."""
    folder = desk.classroom(class_name).results(desk.course.assignment(stage).stage)
    saved_as = " ".join(filter(None, [class_name, "" if path == TERM else stage, path]))
    if path == "report.html" or path in DOWNLOADS:
        desk.publish(class_name, stage)
        return (folder / path).read_bytes(), saved_as if path in DOWNLOADS else ""
    if path == ALL_PAGES:
        content = io.BytesIO()
        with ZipFile(content, "w", ZIP_DEFLATED) as archive:
            for page in filter(None, (row.page for row in desk.publish(class_name, stage).rows)):
                archive.write(folder / page, PurePosixPath(page).name)
        return content.getvalue(), saved_as
    if path == TERM:
        return _term(desk, class_name), saved_as
    # The report links to these.
    if re.fullmatch(r"feedback/[^/\\:]+\.html", path):
        return (folder / path).read_bytes(), ""
    match path.split("/"):
        case ["student", student_id]:
            return _page(desk, class_name, stage, student_id), ""
        case ["version", version_id]:
            return _version(desk, class_name, version_id)
    raise FileNotFoundError(path)


def _term(desk: OpenCourse, class_name: str) -> bytes:
    with desk.book(class_name) as book:
        names = {member.id: member.name for member in people.members(book).values() if not member.is_removed}
        stages = {
            ledger.assignment: {row.student.id: row for row in rows_of(ledger)}
            for ledger in desk.ledgers(book)
        }
        return term_sheet(names, stages, scaling_of(book))


def _page(desk: OpenCourse, class_name: str, stage: str, student_id: str) -> bytes:
    with desk.book(class_name) as book:
        ledger = desk.ledger(book, stage)
        marked = ledger.copy(member_of(ledger, student_id), ledger.entries([student_id]).get(student_id))
        page = feedback_page(marked, ledger.assignment, scaling_of(book).factor(ledger.assignment))
    return page.encode(errors="replace")


def _version(desk: OpenCourse, class_name: str, version_id: str) -> tuple[bytes, str]:
    """A student's file is always saved, never shown: a page of theirs would run with the teacher's rights."""
    with desk.book(class_name) as book:
        version = book.db.query(Version).filter_by(id=version_id).one()
    path = book.classroom.folder / version.file
    with ZipFile(path) as archive:
        if len(names := archive.namelist()) == 1:
            return archive.read(names[0]), f"{version.student_id} {PurePosixPath(names[0]).name}"
    return path.read_bytes(), f"{version.student_id} {path.name}"
