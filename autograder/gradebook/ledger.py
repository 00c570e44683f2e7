"""One stage of a class's gradebook, read back: every result and every page of the desk is drawn from here."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from nbgrader import api

from autograder.course.assignment import Assignment, Question
from autograder.gradebook import autograded, people
from autograder.gradebook.book import Book
from autograder.gradebook.cells import empty_rows, master_cells, register
from autograder.gradebook.entries import Entry
from autograder.gradebook.tables import Aside, HandIn, Ticks, Version
from autograder.intake.status import Status
from autograder.intake.submission import Sender
from autograder.marking.mark import Mark, MarkedCopy
from autograder.messages import language, number, say
from autograder.recovery.copy import Copy
from autograder.score import points

# A term of several classes, so that the desk reads no notebook twice.
NOTEBOOKS_IN_MEMORY = 2000


class Ledger:
    """It lasts for one session of the book. Call `follow_master` first if the master may have changed."""

    def __init__(self, book: Book, assignment: Assignment) -> None:
        self.book, self.assignment, self.stage = book, assignment, assignment.stage

    def follow_master(self) -> list[str]:
        """Returns the marked questions that have left the master."""
        cells, folder = master_cells(self.assignment), self.book.classroom.folder
        return register(self.book.nbgrader, folder, self.stage, self.stage, cells, autograded.KERNELSPEC)

    @cached_property
    def members(self) -> dict[str, people.Member]:
        return people.members(self.book)

    @cached_property
    def notebook(self) -> Any:
        return self.book.nbgrader.find_notebook(self.stage, self.stage)

    @cached_property
    def hand_ins(self) -> dict[str, HandIn]:
        return {row.student_id: row for row in self.book.db.query(HandIn).filter_by(stage=self.stage)}

    def hand_in(self, student_id: str) -> HandIn:
        """Made if there is none."""
        if student_id not in self.hand_ins:
            row = HandIn(student_id=student_id, stage=self.stage, participant="", moodle_prefix="")
            row.remarks, row.look, row.settled = [], [], []
            self.hand_ins[student_id] = row
            self.book.db.add(row)
        return self.hand_ins[student_id]

    def versions(self, student_ids: Collection[str]) -> list[Version]:
        """Oldest first."""
        rows = self.book.db.query(Version).filter(Version.stage == self.stage)
        return list(rows.filter(Version.student_id.in_(student_ids)).order_by(Version.id))

    def entries(self, student_ids: Collection[str] | None = None) -> dict[str, Entry]:
        """Of these students, or of all. One who has no copy has none."""
        db = self.book.db
        submitted = (
            db.query(api.SubmittedAssignment.student_id, api.SubmittedNotebook)
            .join(api.SubmittedNotebook.assignment)
            .filter(api.SubmittedNotebook.notebook_id == self.notebook.id)
        )
        if student_ids is not None:
            submitted = submitted.filter(api.SubmittedAssignment.student_id.in_(student_ids))
        entries = {student_id: Entry(db, self.assignment, notebook) for student_id, notebook in submitted}
        if not entries:
            return {}
        owners = {entry.notebook.id: entry for entry in entries.values()}
        names = {cell.id: cell.name for cell in self._cells}
        for row in db.query(api.Comment).filter(api.Comment.notebook_id.in_(owners)):
            if row.cell_id in names:
                owners[row.notebook_id].comments[names[row.cell_id]] = row
        for grade, ticks, aside in (
            db.query(api.Grade, Ticks, Aside)
            .outerjoin(Ticks, Ticks.grade_id == api.Grade.id)
            .outerjoin(Aside, Aside.grade_id == api.Grade.id)
            .filter(api.Grade.notebook_id.in_(owners))
            .order_by(Aside.id)
        ):
            entry, name = owners[grade.notebook_id], names[grade.cell_id]
            entry.grades[name] = grade
            if ticks:
                entry.ticks[name] = ticks
            if aside:
                entry.asides.setdefault(name, []).append(aside)
        return entries

    def new_entries(self, student_ids: Collection[str]) -> dict[str, Entry]:
        db, assignment_id = self.book.db, self.notebook.assignment_id
        submissions = db.query(api.SubmittedAssignment).filter(
            api.SubmittedAssignment.assignment_id == assignment_id,
            api.SubmittedAssignment.student_id.in_(student_ids),
        )
        begun = {submission.student_id: submission for submission in submissions}
        entries = {}
        for student_id in student_ids:
            notebook = api.SubmittedNotebook(id=api.new_uuid(), notebook_id=self.notebook.id)
            notebook.assignment = begun.get(student_id) or api.SubmittedAssignment(
                assignment_id=assignment_id, student_id=student_id
            )
            db.add(notebook)
            entry = entries[student_id] = Entry(db, self.assignment, notebook)
            for cell in self._cells:
                for row in empty_rows(cell, notebook.id):
                    row.id = api.new_uuid()
                    db.add(row)
                    (entry.grades if isinstance(row, api.Grade) else entry.comments)[cell.name] = row
        return entries

    def path(self, student_id: str) -> Path:
        return self.book.place("autograded", student_id, self.stage) / f"{self.stage}.ipynb"

    def as_graded(self, student_id: str) -> MarkedCopy:
        """The grader's own marks and reports, for a student who has an entry."""
        path = self.path(student_id)
        facts = path.stat() if path.is_file() else None
        marked = facts and _read_marked(path, language(), facts.st_mtime_ns, facts.st_ino, facts.st_size)
        if marked:
            return marked
        student = Sender(student_id, student_id)
        return MarkedCopy(
            Copy(student, Status.GRADED, concerns=(say("look.notebook-lost"),), version=student_id)
        )

    def copies(self, entries: dict[str, Entry] | None = None) -> Iterator[MarkedCopy]:
        """Of each student who was seen at this stage, with the teacher's marks and comments."""
        entries = self.entries() if entries is None else entries
        seen = [
            member
            for member in self.members.values()
            if not member.is_removed and (member.id in entries or member.id in self.hand_ins)
        ]
        # Earlier releases let namesakes into one gradebook.
        names = Counter(member.name.casefold() for member in seen)
        for member in seen:
            name = member.name if names[member.name.casefold()] == 1 else f"{member.name} ({member.id})"
            yield self.copy(replace(member, name=name), entries.get(member.id))

    def copy(self, member: people.Member, entry: Entry | None) -> MarkedCopy:
        hand_in = self.hand_ins.get(member.id)
        if entry:
            marked = self.as_graded(member.id)
        else:
            remarks = tuple(hand_in.remarks) if hand_in else (say("copy.no-file"),)
            marked = MarkedCopy(Copy(Sender(member.id, member.name), Status.MISSING, remarks))
        look = [*marked.copy.concerns, *(hand_in.look if hand_in else ())]
        if member.doubted == self.stage:
            look.append(say("look.namesake"))
        copy = replace(marked.copy, student=self._student(member, marked.copy.student), concerns=tuple(look))
        settled = tuple(hand_in.settled) if hand_in else ()
        if entry is None:
            return MarkedCopy(copy, settled=settled)
        graded = {mark.question: mark for mark in marked.marks}
        marks = [_mark(question, graded.get(question.id), entry) for question in self.assignment.questions]
        if not (copy.status.gradable or any(mark.manual for mark in marks)):
            marks = []
        return MarkedCopy(copy, tuple(marks), entry.notebook.late_submission_penalty or 0, settled)

    def _student(self, member: people.Member, as_graded: Sender) -> Sender:
        """Moodle's number for this stage may have come with any of the student's records."""
        rows = [self.hand_ins[each] for each in (member.id, *member.ids) if each in self.hand_ins]
        known: HandIn | Sender = next(
            (row for row in rows if row.participant or row.moodle_prefix), as_graded
        )
        return Sender(member.id, member.name, known.participant, known.moodle_prefix)

    @cached_property
    def _cells(self) -> list[Any]:
        return [*self.notebook.grade_cells, *self.notebook.solution_cells, *self.notebook.task_cells]


@lru_cache(NOTEBOOKS_IN_MEMORY)
def _read_marked(path: Path, *_state: object) -> MarkedCopy | None:
    return autograded.read_marked(path)


def _mark(question: Question, graded: Mark | None, entry: Entry) -> Mark:
    """Its points are the gradebook's. The rest says how the grader came to its own."""
    grade, given = entry.grades[question.id], entry.given(question.id)
    mark = graded or Mark(question.id, None, question.maximum)
    if mark.proposed and mark.maximum not in (0, question.maximum):
        mark = replace(mark, proposed=points(question.maximum, mark.proposed / mark.maximum))
    # A question with no points, added since this copy was graded, has nothing to wait for.
    automatic = grade.auto_score if graded or question.maximum else 0.0
    mark = replace(mark, points=automatic, maximum=question.maximum, comment=given.comment)
    if any(mark.ticked.get(item, is_on) != is_on for item, is_on in (given.items or {}).items()):
        # They would tell the student of a verdict that the teacher has overruled.
        mark = replace(mark, notes=())
    asides = [aside for aside in entry.asides.get(question.id, ()) if aside.answer_key]
    if given.points is not None:
        flag = say("look.changed-since-marked", name=question.name) if grade.needs_manual_grade else ""
        mark = replace(mark, points=given.points, manual=True, concerns=(flag,) if flag else ())
    elif asides:
        before = asides[-1].points
        if before is None:
            told = say("look.comment-set-aside", name=question.name)
        else:
            told = say("look.mark-set-aside", name=question.name, points=number(before))
        mark = replace(mark, concerns=(*mark.concerns, told))
    if given.extra_credit and mark.points is not None:
        mark = replace(mark, points=mark.points + given.extra_credit, manual=True)
    return mark
