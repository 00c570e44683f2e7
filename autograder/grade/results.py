"""Write the teacher's files, a copy at a time."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.course.assignment import Assignment
from autograder.grade.pages import class_report, feedback_page, scale_of
from autograder.grade.rows import Row, grades_csv, results_json
from autograder.grade.worksheet import Worksheet
from autograder.gradebook.records import MarkedCopy, Status, Student
from autograder.messages import say
from autograder.model import CannotGrade

NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^[. ]+|[. ]+$')
OUR_PAGE = b'<meta name="generator" content="autograder grade">'
MOODLE_ARCHIVE = "feedback-moodle.zip"


class Results:
    def __init__(
        self,
        folder: Path,
        assignment: Assignment,
        out_of: float | None = None,
        worksheet: Worksheet | None = None,
    ) -> None:
        self._folder, self._assignment, self._out_of, self._worksheet = folder, assignment, out_of, worksheet
        self._page_names: set[str] = set()
        try:
            (folder / "feedback").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CannotGrade(f"Cannot write in {folder}: {error.strerror}.") from error

    def add(self, marked: MarkedCopy) -> str:
        """Write this copy's feedback page, if it has one, and return its path in the folder."""
        page = ""
        if marked.copy.status is not Status.MISSING:
            page = f"feedback/{self._page_name(marked.copy.student)}.html"
            html = feedback_page(marked, self._assignment, self._out_of)
            self._write(page, html.encode(errors="replace"))
        return page

    def finish(self, rows: Sequence[Row]) -> list[str]:
        """Write the class's files. Returns what the teacher should know about the worksheet."""
        assignment, scale = self._assignment, scale_of(self._assignment, self._out_of)
        self._write("report.html", class_report(rows, assignment, scale).encode(errors="replace"))
        self._write("grades.csv", grades_csv(rows, assignment, scale))
        self._write("results.json", results_json(rows, assignment, scale))
        if for_moodle := [row for row in rows if row.student.moodle_prefix and row.page]:
            self._moodle_archive(for_moodle)
        else:
            (self._folder / MOODLE_ARCHIVE).unlink(missing_ok=True)
        self._remove_earlier_pages({self._folder / row.page for row in rows if row.page})
        if not self._worksheet:
            return []
        data, notes = self._worksheet.filled(rows, assignment.maximum)
        self._write("worksheet.csv", data)
        return notes

    def _remove_earlier_pages(self, pages: set[Path]) -> None:
        """Another class's pages must not pass for this one's. The teacher's own files stay."""
        written = [page.stat() for page in pages]
        for path in set((self._folder / "feedback").glob("*.html")) - pages:
            if path.is_file() and OUR_PAGE in path.read_bytes():
                # Some disks list a new page under another letter case, or with other accents.
                found = path.stat()
                if not any(os.path.samestat(found, page) for page in written):
                    path.unlink()

    def _page_name(self, student: Student) -> str:
        name = NOT_IN_FILE_NAMES.sub("_", student.name).encode()[:150].decode(errors="ignore")
        # Some disks ignore letter case.
        while name.casefold() in self._page_names:
            name += "_"
        self._page_names.add(name.casefold())
        return name

    def _moodle_archive(self, rows: list[Row]) -> None:
        with (
            _replacing(self._folder / MOODLE_ARCHIVE) as draft,
            ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for row in rows:
                name = row.student.moodle_prefix + say("feedback.file", stage=self._assignment.stage)
                archive.write(self._folder / row.page, name)

    def _write(self, name: str, data: bytes) -> None:
        with _replacing(self._folder / name) as draft:
            draft.write_bytes(data)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A run that is killed leaves the old file whole."""
    draft = path.with_name(f".{path.name}.part")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise CannotGrade(f"Cannot write {path}: {error.strerror}. Is it open in another program?") from error
