"""From the files that one student handed in to their work: recognise the assignment, choose the version."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from autograder.course.assignment import Assignment, Role
from autograder.intake.archives import MEGABYTE, NOTEBOOK_NAME, Entry, Ungradable, latest, with_zips_opened
from autograder.intake.handouts import Handout, Handouts
from autograder.intake.platforms import holds_a_class
from autograder.intake.status import Status
from autograder.intake.submission import Submission
from autograder.messages import listed, say
from autograder.notebook import (
    MOST_CODE,
    NotANotebook,
    Notebook,
    as_text,
    read_notebook,
    read_text_notebook,
)
from autograder.recovery.alignment import Remarks, lay_out, line_owners
from autograder.recovery.answers import Answers, Script, Work
from autograder.recovery.copy import Copy
from autograder.recovery.written import take_pictures, written_answers
from autograder.run.inspection import parse
from autograder.run.languages import CODE_SUFFIXES

# Where a clone of the course keeps its own notebooks, solved or blank.
COURSE_FOLDERS = {"source", "release"}
MOST_NOTEBOOKS = 100
# What a student's cells may read beside their notebook.
DATA_SUFFIXES = (".csv", ".json", ".txt")
# A line that a notebook has, and that no program has.
NOTEBOOK_LINE = re.compile(r"^(TestSuite\(|%%writefile )", re.MULTILINE)


@dataclass
class Contents:
    notebooks: list[tuple[Entry, Notebook]] = field(default_factory=list)
    scripts: list[Script] = field(default_factory=list)
    failures: list[Ungradable] = field(default_factory=list)
    data: list[Script] = field(default_factory=list)
    others: list[Entry] = field(default_factory=list)


def read_submission(
    submission: Submission, assignment: Assignment, handouts: Handouts
) -> tuple[Copy, Work | None]:
    """There is no work in a copy that cannot be graded, and its remarks say why."""
    try:
        if submission.refusal:
            raise submission.refusal
        contents = _read(submission.entries)
        answers = _Reader(contents, assignment, handouts).best_answers()
        work, is_untouched = answers.work, _is_untouched(answers)
        pictures = take_pictures(work.written, work.placed, assignment, work.remarks)
        if is_untouched:
            work.remarks.note(say("look.untouched"), look=True)
    except Ungradable as cause:
        return Copy(cause.status, (*submission.notes, str(cause))), None
    except Exception as error:  # Whatever one copy does to the grader, the class goes on and it is no 0.
        return Copy(
            Status.UNREADABLE, (say("copy.not-read", cause=type(error).__name__),)
        ), None
    copy = Copy(Status.GRADED, submission.notes)
    return replace(copy, pictures=pictures, is_untouched=is_untouched), work


def _read(entries: list[Entry]) -> Contents:
    files, failures = with_zips_opened(entries)
    if holds_a_class(file.path for file in files):
        raise Ungradable(say("copy.holds-a-class"))
    contents = Contents(failures=failures)
    for entry in files:
        try:
            _sort_file(entry, contents)
        except NotANotebook as failure:
            contents.failures.append(Ungradable(str(failure)))
        except Ungradable as failure:
            contents.failures.append(failure)
        if len(contents.notebooks) > MOST_NOTEBOOKS:
            raise Ungradable(say("copy.too-many-notebooks", most=MOST_NOTEBOOKS))
    return contents


def _sort_file(entry: Entry, contents: Contents) -> None:
    is_named_notebook = bool(NOTEBOOK_NAME.search(entry.name))
    if not is_named_notebook and entry.suffix not in (*CODE_SUFFIXES, *DATA_SUFFIXES, ".md", ""):
        contents.others.append(entry)
        return
    if entry.suffix == ".csv" and entry.size > MEGABYTE:
        contents.others.append(entry)
        return
    data = entry.read()
    has_cells = as_text(data[:200]).lstrip().startswith("{") and b'"cells"' in data and b'"cell_type"' in data
    if has_cells or (is_named_notebook and not _is_renamed_script(data)):
        contents.notebooks.append((entry, read_notebook(data, entry.label)))
        return
    # A worker process gets the work, and cannot be sent the means to read an archive.
    entry = Entry(entry.path, entry.size, entry.modified)
    if is_named_notebook or entry.name.lower().endswith(".py.txt"):
        entry = replace(entry, path=(*entry.path[:-1], entry.name.partition(".")[0] + ".py"))
    if entry.suffix in (".py", ".md") and NOTEBOOK_LINE.search(text := as_text(data)):
        contents.notebooks.append((entry, read_text_notebook(text, entry.suffix, entry.label)))
    elif entry.suffix not in CODE_SUFFIXES:
        contents.others.append(entry)
        if len(data) <= MEGABYTE:
            contents.data.append(Script(entry, data))
    elif len(data) > MOST_CODE:
        raise Ungradable(say("notebook.too-much-code", file=entry.label, most=MOST_CODE))
    else:
        contents.scripts.append(Script(entry, data))


def _is_renamed_script(data: bytes) -> bool:
    starts_as_code = re.match(r"[#\w\"']", as_text(data[:200]).lstrip())
    return (
        bool(starts_as_code) and len(data) <= MOST_CODE and b"(" in data and parse(as_text(data)) is not None
    )


class _Reader:
    def __init__(self, contents: Contents, assignment: Assignment, handouts: Handouts) -> None:
        self._contents, self._assignment, self._handouts = contents, assignment, handouts

    def best_answers(self) -> Answers:
        versions: list[tuple[Entry, Answers]] = []
        refusals, failures = [], self._contents.failures
        for entry, notebook in self._contents.notebooks:
            try:
                versions.append((entry, self._recognised(entry, notebook)))
            except Ungradable as refusal:
                refusals.append(refusal)
        answers = _choose(versions) if versions else self._without_notebook(refusals)
        if failures and not any(_answered(answers)):
            raise failures[0]
        for failure in failures[:3]:
            answers.work.remarks.note(say("copy.partly-read", cause=failure), look=True)
        return answers

    def _answers(self, notebook: Notebook, scripts: Sequence[Script]) -> Answers:
        remarks = Remarks()
        placed = lay_out(notebook, self._assignment, remarks)
        written = written_answers([item for item in placed if item.number], self._assignment, remarks)
        return Answers(Work(placed, scripts, written, remarks), self._assignment, self._handouts)

    def _recognised(self, entry: Entry, notebook: Notebook) -> Answers:
        handouts, stage = self._handouts, self._assignment.stage
        if not any(cell.source.strip() for cell in notebook.cells):
            raise Ungradable(say("copy.nothing-saved", file=entry.label), Status.MISSING)
        beside = [
            script
            for script in (*self._contents.scripts, *self._contents.data)
            if script.entry.path[:-1] == entry.path[:-1] or handouts.program(script.stem)
        ]
        likeness, ours = handouts.likeness(notebook.cells), Handout(stage)
        owner = next(iter(likeness), None)
        if owner == ours or (ours in likeness and 2 * likeness[ours] >= handouts.clues_of(ours)):
            return self._answers(notebook, beside)
        if owner is None or owner.stage == stage:
            own = replace(
                notebook, cells=[cell for cell in notebook.cells if cell.source not in handouts.lesson_cells]
            )
            answer_ids = {slot.name for slot in self._assignment.slots if slot.is_answer}
            if any(cell.grade_id in answer_ids for cell in own.cells) or self._answers(own, []).attempted:
                answers = self._answers(own, beside)
                if owner:
                    answers.work.remarks.repair(say("repair.in-lesson", file=entry.label))
                return answers
        if owner is None:
            raise Ungradable(say("copy.unrelated", file=entry.label, stage=stage), Status.WRONG_ASSIGNMENT)
        message_id = "copy.other-lesson" if owner.lesson else "copy.other-assignment"
        raise Ungradable(
            say(message_id, file=entry.label, other=owner.stage, stage=stage), Status.WRONG_ASSIGNMENT
        )

    def _without_notebook(self, refusals: list[Ungradable]) -> Answers:
        contents, assignment = self._contents, self._assignment
        answers = self._answers(Notebook([]), contents.scripts)
        programs = {slot.name for slot in assignment.having(Role.PROGRAM) if answers.program_files(slot)}
        handed_in = answers.attempted | programs
        graded = {test.answer.name for test in assignment.tests if test.answer and test.points}
        causes = contents.failures or sorted(refusals, key=lambda refusal: refusal.status is Status.MISSING)
        # A program beside a lost or mistaken notebook is no reason to give 0 for the rest.
        if handed_in and (not causes or graded <= handed_in):
            if assignment.having(Role.WRITTEN):
                answers.work.remarks.note(say("copy.no-notebook"))
            return answers
        if len(causes) > 1 and not contents.failures:
            names = listed(entry.label for entry, _ in contents.notebooks)
            raise Ungradable(say("copy.none-of-these", stage=assignment.stage, files=names), causes[0].status)
        if causes:
            raise causes[0]
        if contents.scripts:
            names = listed(script.entry.label for script in contents.scripts)
            raise Ungradable(
                say("copy.no-answer-in", stage=assignment.stage, files=names), Status.WRONG_ASSIGNMENT
            )
        if contents.others:
            raise Ungradable(say("copy.no-code", files=listed(entry.label for entry in contents.others)))
        raise Ungradable(say("copy.no-file"), Status.MISSING)


def _choose(versions: list[tuple[Entry, Answers]]) -> Answers:
    """The version that answers most questions and, among equals, the latest."""
    versions = [version for version in versions if not COURSE_FOLDERS & set(version[0].path)] or versions
    if len(versions) == 1:
        return versions[0][1]
    most = max(_answered(answers) for _, answers in versions)
    fullest = [(entry, answers) for entry, answers in versions if _answered(answers) == most]
    last = latest([entry for entry, _ in fullest])
    chosen = next(answers for entry, answers in fullest if entry is last)
    differ = any(any(_answered(other)) and _content(other) != _content(chosen) for _, other in versions)
    message_id = "version.fullest" if len(fullest) == 1 else "version.latest"
    chosen.work.remarks.note(say(message_id, number=len(versions), file=last.label), look=differ)
    return chosen


def _answered(answers: Answers) -> tuple[int, int]:
    closed = {item.slot for item in answers.work.placed if item.role is Role.CLOSED and not item.is_untouched}
    return len(answers.attempted), len(answers.work.written) + len(closed)


def _is_untouched(answers: Answers) -> bool:
    """Nothing of the student's own, not even in a cell that answers no question."""
    work, released = answers.work, line_owners(answers.assignment)
    touched = "\n".join(item.cell.source for item in work.placed if item.number and not item.is_untouched)
    has_typed = any(line.strip() and line.strip() not in released for line in touched.split("\n"))
    return work.has_notebook and not (has_typed or any(_answered(answers)))


def _content(answers: Answers) -> tuple[object, ...]:
    return [block.source for block in answers.blocks], answers.work.written
