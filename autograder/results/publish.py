"""Draw a stage's results from the record, and write them. No student's code runs for it."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.disk import explain_os_error, unique_file_names, write_if_changed, zipped
from autograder.gradebook.book import Gradebook
from autograder.gradebook.final import FinalCopy
from autograder.gradebook.scaling import Scaling, scaling_of
from autograder.gradebook.stage import StageRecord
from autograder.gradebook.students import Roster
from autograder.gradebook.worksheets import kept_worksheet
from autograder.intake.participants import moodle_prefixes
from autograder.intake.worksheet import Worksheet
from autograder.messages import say
from autograder.model import Refusal
from autograder.recovery.copy import Copy
from autograder.results.alike import Group, alike_groups
from autograder.results.alike.links import text_to_compare
from autograder.results.data_files import grades_csv, results_json
from autograder.results.pages import class_report, feedback_page
from autograder.results.spreadsheet import stage_sheet
from autograder.results.worksheet import FILLED_DATE, FilledWorksheet, fill_worksheet

OUR_PAGE = b'<meta name="generator" content="autograder grade">'
MOODLE_ARCHIVE, WORKSHEET_FILE = "feedback-moodle.zip", "worksheet.csv"


@dataclass
class Results:
    """A stage's results. `files` are by their path in the results' folder.

    `pages` gives the path of each student's feedback, by their id. `teams` have no page in Moodle's archive,
    as their members are not known. `faults` say which files could not be written, and why.
    """

    copies: Sequence[FinalCopy]
    pages: Mapping[str, str]
    files: dict[str, bytes] = field(default_factory=dict)
    worksheet: FilledWorksheet | None = None
    teams: Sequence[str] = ()
    faults: list[str] = field(default_factory=list)


def publish(gradebook: Gradebook, stage: str, folder: Path | None = None) -> Results:
    """Draw everything of a stage that comes from the record.

    A file that cannot be written holds up no other.
    """
    classroom, assignment = gradebook.classroom, gradebook.course.assignment(stage)
    gradebook.catch_up()
    faults: list[str] = [*gradebook.draw([stage])]
    with classroom.drawing():
        with gradebook.as_stored() as record:
            view, scaling, worksheet = StageRecord(record, assignment), scaling_of(record, stage), None
            copies = view.copies()
            try:
                worksheet = kept_worksheet(record, classroom, stage)
            except Refusal as lost:
                faults.append(lost.sentence)
        results = draw_results(classroom.name, view.roster, copies, assignment, scaling, worksheet)
        results.faults = [*faults, *write_results(results, folder or classroom.results(stage))]
    return results


def draw_results(
    class_name: str,
    roster: Roster,
    copies: Sequence[FinalCopy],
    assignment: Assignment,
    scaling: Scaling,
    worksheet: Worksheet | None,
) -> Results:
    """Make every file of a stage's results, in memory."""
    factor, groups = scaling.factor(assignment), alike_copies(copies, assignment)
    handed_in = [final for final in copies if final.is_handed_in]
    results = Results(copies, _page_paths(handed_in))
    files = results.files
    for final in handed_in:
        files[results.pages[final.student.id]] = feedback_page(final, assignment, factor).encode(
            errors="replace"
        )
    report = class_report(class_name, copies, results.pages, assignment, factor, groups)
    files["report.html"] = report.encode(errors="replace")
    files["grades.csv"] = grades_csv(copies, assignment, factor)
    files["results.json"] = results_json(copies, assignment, factor, groups)
    files["marks.xlsx"] = stage_sheet(roster, copies, assignment, scaling)
    if worksheet:
        results.worksheet = fill_worksheet(worksheet, copies, assignment.maximum)
        files[WORKSHEET_FILE] = results.worksheet.content
    other_names = {final.student.id: final.other_names for final in handed_in}
    senders, participants = [final.sender for final in handed_in], worksheet.participants if worksheet else []
    prefixes, results.teams = moodle_prefixes(senders, participants, other_names)
    if prefixes:
        name = say("feedback.file", stage=assignment.stage)
        pages = {sender: files[results.pages[sender.id]] for sender in prefixes}
        files[MOODLE_ARCHIVE] = zipped(
            {start + name: pages[each] for each in prefixes for start in prefixes[each]}
        )
    return results


def write_results(results: Results, folder: Path) -> list[str]:
    """Write the files, and remove those of ours that are out of date. Returns what could not be done."""
    faults: list[str] = []
    for name, content in results.files.items():
        try:
            write_if_changed(folder / name, content)
        except OSError as error:
            faults.append(explain_os_error(error))
    try:
        for name in {MOODLE_ARCHIVE, WORKSHEET_FILE} - results.files.keys():
            if name == MOODLE_ARCHIVE or _is_our_worksheet(folder / name):
                (folder / name).unlink(missing_ok=True)
        _remove_other_pages(folder, {folder / page for page in results.pages.values()})
    except OSError as error:
        faults.append(explain_os_error(error))
    return faults


def alike_copies(copies: Sequence[FinalCopy], assignment: Assignment) -> list[Group]:
    """The groups of copies that are alike.

    Manual marks play no part, so they do not start the search again.
    """
    answers = {
        final.student.id: _to_compare(final.copy, assignment) for final in copies if final.copy.answers
    }
    cells = {test.id: test.answer.name for test in assignment.tests if test.answer}
    wrong = {
        final.student.id: sorted(cell for test_id, cell in cells.items() if final.marks[test_id].has_a_fault)
        for final in copies
    }
    return _groups(json.dumps([answers, wrong], sort_keys=True), assignment)


def _to_compare(copy: Copy, assignment: Assignment) -> dict[str, str]:
    """A copy's answers in the cells that the master still has, less the stubs of its own variant."""
    slots = {slot.name: slot for slot in assignment.in_variant(copy.variant).slots}
    return {
        cell: text
        for cell, text in copy.answers.items()
        if cell in slots and text_to_compare(slots[cell], text)
    }


@lru_cache(8)
def _groups(copies: str, assignment: Assignment) -> list[Group]:
    answers: Mapping[str, Mapping[str, str]]
    answers, wrong = json.loads(copies)
    return alike_groups(answers, {student: set(cells) for student, cells in wrong.items()}, assignment)


def _page_paths(copies: Sequence[FinalCopy]) -> dict[str, str]:
    """The path of each student's page, by their id."""
    names = unique_file_names(final.name for final in copies)
    return {final.student.id: f"feedback/{name}.html" for final, name in zip(copies, names, strict=True)}


def _is_our_worksheet(path: Path) -> bool:
    """Whether we filled this file in. Once its worksheet is undone, it must not be uploaded by mistake."""
    text = path.read_text("utf-8", "replace") if path.is_file() else ""
    return bool(FILLED_DATE.search(text))


def _remove_other_pages(folder: Path, pages: set[Path]) -> None:
    """Remove the pages that we wrote for students who are no longer in these results.

    The teacher's files stay.
    """
    written = [page.stat() for page in pages if page.exists()]
    for path in set((folder / "feedback").glob("*.html")) - pages:
        if path.is_file() and OUR_PAGE in path.read_bytes():
            # Some disks list a new page under another letter case, or with other accents.
            found = path.stat()
            if not any(os.path.samestat(found, page) for page in written):
                path.unlink()
