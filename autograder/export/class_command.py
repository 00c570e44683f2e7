"""`autograder export subjects` and `autograder export paper`: what a teacher hands to a class."""

import argparse
import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from autograder.course import Course
from autograder.disk import explain_os_error, write_atomically
from autograder.export.documents import Document, documents_of, paper_file
from autograder.export.subjects import assign_variants, assigned_subjects, subject_files
from autograder.gradebook.book import Gradebook
from autograder.gradebook.class_list import give_class_list
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.students import Roster
from autograder.messages import listed
from autograder.model import CannotGrade
from autograder.subject import Shows

# In a folder of subjects, the digest of each file as it was written. Students may work in that very folder.
WRITTEN_FILE = ".subjects.json"


def main(options: argparse.Namespace) -> None:
    course = Course.around()
    stage = course.assignment(Path(options.stage).name).stage
    try:
        (_export_subjects if options.platform == "subjects" else _export_paper)(course, stage, options)
    except OSError as error:
        raise CannotGrade(explain_os_error(error)) from None


def _export_subjects(course: Course, stage: str, options: argparse.Namespace) -> None:
    gradebook = _gradebook(course, options)
    assign_variants(gradebook, stage, options.make_up, options.report and Shows(options.report))
    sheets, shows = assigned_subjects(gradebook, stage, options.make_up)
    name = f"{stage}-make-up" if options.make_up else stage
    folder = options.out or gradebook.classroom.folder / "export" / "subjects" / name
    kept = _write_unless_worked_on(subject_files(sheets, shows, options.make_up), folder)
    print(f"wrote the subjects of {len(sheets)} students in {folder}. Their reports show: {shows}.")
    if kept:
        print(f"kept, since they have changed and may hold a student's work: {listed(kept)}")


def _export_paper(course: Course, stage: str, options: argparse.Namespace) -> None:
    is_for_a_class = options.class_name is not None or options.roster or options.feedback or options.make_up
    gradebook = _gradebook(course, options) if is_for_a_class else None
    kinds: list[str]
    if options.answers or options.feedback:
        kinds = [Document.ANSWERS if options.answers else Document.FEEDBACK]
    elif gradebook:
        assign_variants(gradebook, stage, options.make_up)
        kinds = [Document.MAKE_UP if options.make_up else Document.SUBJECTS]
    else:
        kinds = documents_of(course, stage)
    folder = options.out or course.root / "export" / "paper" / stage
    for kind in kinds:
        name, content = paper_file(course, stage, kind, options.large, gradebook)
        write_atomically(folder / name, content)
        print("wrote", folder / name)
    print("Open a page in your browser to print it, or to save it as a PDF.")


def _gradebook(course: Course, options: argparse.Namespace) -> Gradebook:
    """The gradebook of the class that the options name. Only a class list can make a new class."""
    gradebook = Gradebook(course, Classroom.named(course.root, options.class_name or ""))
    if options.roster:
        give_class_list(gradebook, options.roster)
    elif not _has_students(gradebook):
        names = listed(each.name for each in Classroom.all_in(course.root)) or "none"
        raise CannotGrade(
            f"This class has no student yet. Add --roster FILE, its list, or --class NAME. Classes: {names}."
        )
    return gradebook


def _has_students(gradebook: Gradebook) -> bool:
    if not gradebook.exists:
        return False
    with gradebook.reading() as record:
        return bool(Roster(record).present)


def _write_unless_worked_on(files: Mapping[str, bytes], folder: Path) -> list[str]:
    """Write the files, but over none that has changed since we wrote it. Returns the names of those."""
    written: dict[str, str] = {}
    with suppress(OSError, ValueError, TypeError):
        written = dict(json.loads((folder / WRITTEN_FILE).read_bytes()))
    kept = []
    for name, content in files.items():
        path = folder / name
        if path.exists() and _digest(path.read_bytes()) not in (written.get(name), _digest(content)):
            kept.append(name)
        else:
            write_atomically(path, content)
            written[name] = _digest(content)
    write_atomically(folder / WRITTEN_FILE, json.dumps(written).encode())
    return kept


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
