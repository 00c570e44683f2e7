"""nbgrader's exchange, fitted to this course through its own settings."""

import fnmatch
import re
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import utils
from nbgrader.exchange import default
from traitlets.config import Config

from autograder.authoring.release import solved_files
from autograder.gradebook.nbgrader_settings import student_folders
from autograder.intake.files import SECRET_FILE

# A link to a notebook of the same folder.
NOTEBOOK_LINK = re.compile(r"\]\((?P<file>[\w-]+\.ipynb)(?=[)#])")


def configure_exchange(c: Config) -> None:
    c.ExchangeFactory.release_assignment = ReleaseAssignment
    c.ExchangeFactory.submit = Submit
    c.ExchangeFactory.collect = Collect
    c.ExchangeFactory.release_feedback = ReleaseFeedback


class ReleaseAssignment(default.ExchangeReleaseAssignment):  # type: ignore[misc]
    """Releases an assignment with its links to the lessons mended: it is fetched into a folder below them."""

    def do_copy(self, src: str, dest: str, log: Any = None) -> None:
        super().do_copy(src, dest, log)
        for path in Path(dest).glob("*.ipynb"):
            notebook = nbformat.read(path, nbformat.NO_CONVERT)
            for cell in notebook.cells:
                if cell.cell_type == "markdown":
                    cell.source = NOTEBOOK_LINK.sub(r"](../\g<file>", cell.source)
                    if "checksum" in cell.metadata.get("nbgrader", {}):
                        cell.metadata.nbgrader.checksum = utils.compute_checksum(cell)
            path.unlink()
            nbformat.write(notebook, path)


class _KeepsPrograms(default.Exchange):  # type: ignore[misc]
    """Lets a student's programs through the exchange.

    Their names are ignored elsewhere, to hide solutions.
    """

    def do_copy(self, src: str, dest: str, log: Any = None) -> None:
        solved = solved_files(Path(self.coursedir.root))
        with utils.temp_attrs(
            self.coursedir, ignore=[each for each in self.coursedir.ignore if each not in solved]
        ):
            super().do_copy(src, dest, log)


class Submit(_KeepsPrograms, default.ExchangeSubmit):  # type: ignore[misc]
    pass


class Collect(_KeepsPrograms, default.ExchangeCollect):  # type: ignore[misc]
    pass


class ReleaseFeedback(default.ExchangeReleaseFeedback):  # type: ignore[misc]
    """Releases feedback.

    It skips the copies that did not come through the exchange, which has no address for them.
    """

    def copy_files(self) -> None:
        course = self.coursedir
        folders = student_folders(course, "feedback", course.assignment_id)
        chosen = fnmatch.filter(folders, course.student_id or "*")
        elsewhere = [student_id for student_id in chosen if not (folders[student_id] / SECRET_FILE).exists()]
        if elsewhere:
            self.log.warning(f"Not submitted here, so send their feedback yourself: {', '.join(elsewhere)}.")
        with utils.temp_attrs(course, student_id_exclude=",".join([course.student_id_exclude, *elsewhere])):
            super().copy_files()
