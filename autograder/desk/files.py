"""The files that the teacher opens or downloads, each drawn from the record at that moment."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from autograder.course import Course
from autograder.desk.courses import OpenCourse
from autograder.desk.link_files import saved_folder, slips
from autograder.desk.views import student_of
from autograder.disk import zipped
from autograder.export.command import capytale_files
from autograder.export.documents import Document, documents_of, feedback_of, paper_file
from autograder.export.site.build import site_files
from autograder.export.site.material import Material
from autograder.export.subjects import assigned_subjects, subject_files
from autograder.gradebook.book import Gradebook
from autograder.gradebook.scaling import scaling_of
from autograder.gradebook.students import Roster
from autograder.gradebook.tables import Version
from autograder.messages import say
from autograder.results.spreadsheet import term_sheet

ALL_PAGES, TERM = "feedback-pages.zip", "term.xlsx"


def read_file(desk: OpenCourse, class_name: str, stage: str, path: str) -> tuple[bytes, str]:
    """A file's content, and the name to save it under. A page of ours has no such name: it is shown."""
    saved_as = " ".join(filter(None, [class_name, "" if path == TERM else stage, path]))
    if path == TERM:
        return _term(desk.gradebook(class_name)), saved_as
    match path.split("/"):
        case ["student", student_id]:
            return _page(desk, class_name, stage, student_id), ""
        case ["link", "slips", *student_ids]:
            return slips(desk, class_name, student_ids), ""
        case ["link", "work", student_id]:
            return saved_folder(desk, class_name, student_id)
        case ["export", "site" | "capytale" as platform, *stages]:
            return _exported(desk.course, platform, sorted(stages)), f"{platform}.zip"
        case ["version", version_id]:
            return _version(desk.gradebook(class_name), version_id)
        case ["notebooks", Document.SUBJECTS | Document.MAKE_UP as kind]:
            return _subjects(desk.gradebook(class_name), stage, kind)
        case ["paper", kind, size] if kind in (*Document, *documents_of(desk.course, stage)):
            name, page = paper_file(desk.course, stage, kind, size == "large", desk.gradebook(class_name))
            return page, name
    # These come from memory, so a download works even while the file of that name is open in a spreadsheet.
    results = desk.publish(class_name, stage)
    if path == ALL_PAGES:
        return zipped(
            {PurePosixPath(page).name: results.files[page] for page in results.pages.values()}
        ), saved_as
    if path not in results.files:
        raise FileNotFoundError(2, "No such file", path)
    return results.files[path], "" if path.endswith(".html") else saved_as


def _subjects(gradebook: Gradebook, stage: str, kind: str) -> tuple[bytes, str]:
    is_make_up = kind == Document.MAKE_UP
    files = subject_files(*assigned_subjects(gradebook, stage, is_make_up), is_make_up)
    return zipped(files), f"{gradebook.classroom.name} {say(f'document.{kind}', name=stage)}.zip".strip()


def _exported(course: Course, platform: str, stages: Sequence[str]) -> bytes:
    """A zip of the static site of these stages, or of their files for Capytale."""
    for stage in stages:
        course.check_releasable(stage)
    if platform == "site":
        return zipped(site_files(Material(course, stages)))
    files: dict[str, bytes] = {}
    for stage in stages:
        files |= {f"{stage}/{name}": text.encode() for name, text in capytale_files(course, stage).items()}
    return zipped(files)


def _term(gradebook: Gradebook) -> bytes:
    with gradebook.reading() as record:
        stages = {
            each.assignment: (each.copies(), scaling_of(record, each.stage))
            for each in gradebook.stages(record)
        }
        return term_sheet(Roster(record), stages)


def _page(desk: OpenCourse, class_name: str, stage: str, student_id: str) -> bytes:
    with desk.reading({"class": class_name, "stage": stage}) as view:
        return feedback_of(view, student_of(view, student_id))


def _version(gradebook: Gradebook, version_id: str) -> tuple[bytes, str]:
    """A version's files. They are always saved, never shown: a student's page would run as the teacher."""
    with gradebook.reading() as record:
        if (version := record.get(Version, version_id)) is None:
            raise FileNotFoundError(2, "No such version", version_id)
        name = Roster(record).owner(version.student_id).name
    files = gradebook.classroom.kept_files(version.digest)
    if len(files.contents) == 1:
        [(entry, content)] = files.contents.items()
        return content, f"{name} {entry.name}"
    return files.zipped(), f"{name} {version.stage}.zip"
