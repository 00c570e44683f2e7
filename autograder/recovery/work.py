"""From the files that one student handed in to their work: recognise the assignment, choose the version."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from autograder.course.assignment import Assignment
from autograder.course.slots import Role
from autograder.intake.archives import Entry, Ungradable, latest, stem_of
from autograder.intake.handouts import Handout, Handouts
from autograder.intake.status import Status
from autograder.intake.submission import Submission
from autograder.messages import listed, say
from autograder.name_line import typed_name
from autograder.notebook import Cell, Notebook
from autograder.recovery.alignment import Remarks, filled_lines, lay_out, line_owners
from autograder.recovery.answers import Answers, Script, Work
from autograder.recovery.contents import Contents, read_contents
from autograder.recovery.copy import Copy
from autograder.recovery.earlier_release import was_released_as
from autograder.recovery.parts import contents_by_part, is_named_after
from autograder.recovery.unused_files import unused_programs
from autograder.recovery.variant import stated_variant, variant_to_mark, without_packed_cases
from autograder.recovery.written import has_grown, take_pictures, written_answers
from autograder.run.inspection import READS_INPUT
from autograder.run.languages import PROGRAM_SUFFIXES
from autograder.run.plan import is_simple_name

# Where a clone of the course keeps its own notebooks, solved or blank.
COURSE_FOLDERS = {"source", "release"}
MOST_FAILURES_SHOWN = 3

# What was read for one notebook of an assignment. A copy that cannot be graded has no work.
Reading = tuple[Copy, Work | None]


def read_submission(
    submission: Submission, assignment: Assignment, handouts: Handouts, variants: Sequence[str] = ()
) -> list[Reading]:
    """Read what a student handed in for each of an assignment's parts, without running it.

    `variants` are those that the student was given, where the assignment has some.
    Whatever the copy holds, no error is raised: its remarks say why it cannot be graded.
    """
    parts = assignment.parts
    try:
        if submission.refusal:
            raise submission.refusal
        # A zip that came with the assignment holds nothing of the student's, though it may hold a notebook.
        given = {name.rpartition("/")[2] for part in parts for name in part.files if name.endswith(".zip")}
        entries = [entry for entry in submission.entries if entry.name not in given]
        by_part = contents_by_part(read_contents(entries or submission.entries), parts)
    except Exception as error:
        return [_not_read(error, submission)] * len(parts)
    has_a_notebook = any(contents.notebooks for contents in by_part)
    readings: list[Reading] = []
    for part, contents in zip(parts, by_part, strict=True):
        if has_a_notebook and not (contents.notebooks or contents.failures):
            readings.append((Copy(Status.MISSING), None))
        else:
            readings.append(_read_part(contents, submission, part, handouts, variants))
    return readings


def _read_part(
    contents: Contents,
    submission: Submission,
    assignment: Assignment,
    handouts: Handouts,
    variants: Sequence[str],
) -> Reading:
    try:
        answers = _AnswerFinder(
            contents, assignment, handouts, submission.is_collected, variants
        ).best_answers()
        if assignment.declares_variants and not answers.work.variant:
            raise Ungradable(say("copy.unknown-variant"))
        work, is_untouched = answers.work, _is_untouched(answers)
        pictures = take_pictures(work.written, work.placed, assignment, work.remarks)
        if assignment.is_alone and work.variant:
            work.remarks.note(say("copy.variation", name=work.variant))
        if is_untouched:
            work.remarks.note(say("look.untouched"), is_concern=True)
    except Exception as error:
        return _not_read(error, submission)
    copy = Copy(
        Status.GRADED,
        submission.notes,
        pictures=pictures,
        is_untouched=is_untouched,
        variant=work.variant,
        stated_variant=work.stated_variant,
        typed_name=work.typed_name,
    )
    return copy, work


def _not_read(error: Exception, submission: Submission) -> Reading:
    if isinstance(error, Ungradable):
        return Copy(error.status, (*submission.notes, error.cause)), None
    # A fault of the grader on one copy must neither stop the class nor give that copy 0.
    remark = say("copy.not-read", cause=type(error).__name__)
    return Copy(Status.UNREADABLE, (*submission.notes, remark)), None


class _AnswerFinder:
    """Finds, among the files of one copy, the version of the assignment to grade."""

    def __init__(
        self,
        contents: Contents,
        assignment: Assignment,
        handouts: Handouts,
        is_collected: bool,
        variants: Sequence[str],
    ) -> None:
        self._variants = variants
        self._contents, self._assignment, self._handouts = contents, assignment, handouts
        # Whether the copy lies in nbgrader's own folders, where a notebook must keep its name.
        self._is_collected = is_collected

    def best_answers(self) -> Answers:
        """The answers of the version that counts. Raises Ungradable where the copy has none."""
        versions: list[tuple[Entry, Answers]] = []
        refusals: list[Ungradable] = []
        for entry, notebook in self._contents.notebooks:
            try:
                versions.append((entry, self._answers_if_ours(entry, notebook)))
            except Ungradable as refusal:
                refusals.append(refusal)
        answers = _choose_version(versions) if versions else self._answers_without_notebook(refusals)
        # Where all that could be read is blank, the work is in the file that could not.
        failures = self._contents.failures
        if failures and not _has_answers(answers):
            raise failures[0]
        for failure in failures[:MOST_FAILURES_SHOWN]:
            answers.work.remarks.note(say("copy.partly-read", cause=failure.cause), is_concern=True)
        self._note_unused_files(answers, [entry for entry, _ in versions])
        for entry, version in versions:
            if version is answers and self._assignment.is_plain:
                answers.work.attached = self._files_around(entry)
                if self._is_collected and stem_of(entry.name) != self._assignment.notebook:
                    answers.work.remarks.note(say("copy.renamed", file=entry.label), is_concern=True)
        return answers

    def _files_around(self, notebook: Entry) -> dict[str, bytes]:
        """The files in a notebook's folder and below it, but for notebooks, by their path from there."""
        folder, files = notebook.path[:-1], {}
        for entry in self._contents.files:
            inside = entry.path[len(folder) :]
            if (
                entry.path[: len(folder)] == folder
                and entry.suffix != ".ipynb"
                and all(map(is_simple_name, inside))
                and not any(name.lower().endswith(".zip") for name in inside)
            ):
                # Code that needs a file which cannot be read stops on it, and its copy is then listed.
                with suppress(Ungradable):
                    files["/".join(inside)] = entry.read()
        return files

    def _answers(self, notebook: Notebook, scripts: Sequence[Script]) -> Answers:
        remarks, stated = Remarks(), stated_variant(notebook, self._assignment)
        variant = variant_to_mark(notebook, stated, self._variants)
        assignment = self._assignment.in_variant(variant)
        placed = lay_out(without_packed_cases(notebook), assignment, remarks)
        students_cells = [item for item in placed if item.number]
        written = written_answers(students_cells, assignment, remarks)
        work = Work(
            placed, scripts, written, remarks, variant, stated, typed_name=_name_typed_in(notebook, scripts)
        )
        return Answers(work, assignment, self._handouts)

    def _answers_if_ours(self, entry: Entry, notebook: Notebook) -> Answers:
        """The answers of a notebook. Raises Ungradable if it is empty, or is not this assignment."""
        handouts, stage = self._handouts, self._assignment.stage
        if not any(cell.source.strip() for cell in notebook.cells):
            raise Ungradable(say("copy.nothing-saved", file=entry.label), Status.MISSING)
        files_beside = []
        for script in (*self._contents.scripts, *self._contents.data):
            if script.entry.path[:-1] == entry.path[:-1] or handouts.program(script.stem):
                files_beside.append(script)

        ours = Handout(stage)
        clue_counts = handouts.likeness(notebook.cells)
        likeliest = next(iter(clue_counts), None)
        has_half_of_ours = ours in clue_counts and 2 * clue_counts[ours] >= handouts.clues_of(ours)
        # A master that was copied from another shares most of its clues with it.
        is_named = self._assignment.is_plain and is_named_after(entry, notebook, self._assignment)
        if likeliest == ours or has_half_of_ours or is_named:
            return self._answers(notebook, files_beside)

        # The student may have answered in a new notebook, or in this stage's lesson.
        if likeliest is None or likeliest.stage == stage:
            own_cells = [cell for cell in notebook.cells if cell.source not in handouts.lesson_cells]
            own = replace(notebook, cells=own_cells)
            answer_ids = {slot.name for slot in self._assignment.slots if slot.is_answer}
            if any(cell.grade_id in answer_ids for cell in own_cells) or self._answers(own, []).attempted:
                answers = self._answers(own, files_beside)
                if likeliest:
                    answers.work.remarks.repair(say("repair.in-lesson", file=entry.label))
                return answers

        if likeliest is None:
            cause = say("copy.unrelated", file=entry.label, stage=stage)
        else:
            message_id = "copy.other-lesson" if likeliest.lesson else "copy.other-assignment"
            cause = say(message_id, file=entry.label, other=likeliest.stage, stage=stage)
        raise Ungradable(cause, Status.WRONG_ASSIGNMENT)

    def _answers_without_notebook(self, refusals: list[Ungradable]) -> Answers:
        """The answers of a copy's bare programs. `refusals` say why each of its notebooks was turned down."""
        contents, assignment = self._contents, self._assignment
        answers = self._answers(Notebook([]), contents.scripts)
        programs = {slot.name for slot in assignment.having(Role.PROGRAM) if answers.program_files(slot)}
        handed_in = answers.attempted | programs
        graded = {test.answer.name for test in assignment.tests if test.answer and test.points}
        # Where a notebook is damaged or is the wrong one, grading the programs alone would give 0 for the
        # answers that the right notebook holds. So they are graded only if they answer every question.
        has_lost_notebook = bool(contents.failures or refusals)
        if not handed_in or (has_lost_notebook and not graded <= handed_in):
            raise self._why_no_answers(refusals)
        if assignment.having(Role.WRITTEN):
            # A homework's code is often handed in alone. A test's is so only by mistake.
            answers.work.remarks.note(say("copy.no-notebook"), is_concern=assignment.declares_variants)
        return answers

    def _why_no_answers(self, refusals: list[Ungradable]) -> Ungradable:
        """The most telling reason why nothing in a copy can be graded."""
        contents, stage = self._contents, self._assignment.stage
        if contents.failures:
            return contents.failures[0]
        if refusals:
            # A wrong notebook says more than an empty one.
            first = min(refusals, key=lambda refusal: refusal.status is Status.MISSING)
            if len(refusals) == 1:
                return first
            names = listed(entry.label for entry, _ in contents.notebooks)
            return Ungradable(say("copy.none-of-these", stage=stage, files=names), first.status)
        if contents.scripts:
            names = listed(script.entry.label for script in contents.scripts)
            return Ungradable(say("copy.no-answer-in", stage=stage, files=names), Status.WRONG_ASSIGNMENT)
        if contents.others:
            return Ungradable(say("copy.no-code", files=listed(entry.label for entry in contents.others)))
        return Ungradable(say("copy.no-file"), Status.MISSING)

    def _note_unused_files(self, answers: Answers, versions: list[Entry]) -> None:
        """Name the programs and the notebooks that are neither graded nor the course's own."""
        contents, handouts = self._contents, self._handouts
        if any(_is_in_a_clone(entry) for entry in versions):
            # A clone of the course holds hundreds of programs that are not the student's.
            return
        programs = unused_programs(contents, answers, handouts)
        unused = [script.entry for script in programs]
        for entry, notebook in contents.notebooks:
            if entry in versions or handouts.has_file(stem_of(entry.name)):
                continue
            if any(cell.source.strip() for cell in notebook.cells) and not handouts.likeness(notebook.cells):
                unused.append(entry)
        if unused:
            # A whole program may be the version that was meant, or a classmate's copy.
            may_be_an_answer = any(
                self._assignment.is_alone or READS_INPUT.search(script.text) for script in programs
            )
            remark = say("copy.unused-files", files=listed(entry.label for entry in unused))
            answers.work.remarks.note(remark, is_concern=may_be_an_answer)


def _name_typed_in(notebook: Notebook, scripts: Sequence[Script]) -> str:
    """The name that the student typed at the top of their notebook, or else of a program. Or ""."""
    programs = (script for script in scripts if script.entry.suffix in PROGRAM_SUFFIXES)
    in_programs = (typed_name([Cell("code", program.text)]) for program in programs)
    return typed_name(notebook.cells) or next(filter(None, in_programs), "")


def _is_in_a_clone(entry: Entry) -> bool:
    return not COURSE_FOLDERS.isdisjoint(entry.path)


def _choose_version(versions: list[tuple[Entry, Answers]]) -> Answers:
    """The version that answers most questions and, among equals, the latest. A remark names it."""
    versions = [(entry, answers) for entry, answers in versions if not _is_in_a_clone(entry)] or versions
    if len(versions) == 1:
        return versions[0][1]
    most = max(_answer_counts(answers) for _, answers in versions)
    fullest = [(entry, answers) for entry, answers in versions if _answer_counts(answers) == most]
    chosen_entry = latest([entry for entry, _ in fullest])
    chosen = next(answers for entry, answers in fullest if entry is chosen_entry)
    others_differ = any(_has_answers(other) and not _are_the_same(other, chosen) for _, other in versions)
    message_id = "version.fullest" if len(fullest) == 1 else "version.latest"
    remark = say(message_id, number=len(versions), file=chosen_entry.label)
    chosen.work.remarks.note(remark, is_concern=others_differ)
    return chosen


def _answer_counts(answers: Answers) -> tuple[int, int]:
    """How many questions of code a version attempts, then how many written and closed cells it fills in."""
    closed = {item.slot for item in answers.work.placed if item.role is Role.CLOSED and not item.is_untouched}
    return len(answers.attempted), len(answers.work.written) + len(closed)


def _has_answers(answers: Answers) -> bool:
    return any(_answer_counts(answers))


def _are_the_same(first: Answers, second: Answers) -> bool:
    """Whether two versions have the same code and the same written answers."""
    has_same_code = [block.source for block in first.blocks] == [block.source for block in second.blocks]
    return has_same_code and first.work.written == second.work.written


def _is_untouched(answers: Answers) -> bool:
    """Whether a notebook holds nothing of the student's own, not even in a cell that answers no question."""
    if not answers.work.has_notebook or _has_answers(answers):
        return False
    return not any(_has_typed_in(place, answers) for place in range(len(answers.work.placed)))


def _has_typed_in(place: int, answers: Answers) -> bool:
    """Whether the student wrote something in the cell at this place."""
    item, assignment = answers.work.placed[place], answers.assignment
    released_lines = line_owners(assignment)
    if item.is_untouched or all(line in released_lines for line in filled_lines(item.cell.source)):
        return False
    if item.slot and was_released_as(item.cell, item.slot.released):
        return True
    # No checksum ties the cell to today's release, so the new lines may be the teacher's earlier wording.
    if item.slot and item.role is Role.TEXT:
        return has_grown(item, item.slot)
    blocks = [block for block in answers.blocks if block.place == place]
    if not (blocks or item.slot):
        return True
    slots = [item.slot] if item.slot else [slot for slot in assignment.slots if slot.master.kind == "code"]
    return not any(all(slot.is_stub(block.source) for block in blocks) for slot in slots)
