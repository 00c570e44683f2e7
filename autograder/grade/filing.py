"""File each marked copy under its student: keep its files, and decide whether it is the one that counts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from autograder.grade.roster import Roster
from autograder.grade.students import TIMESTAMP, Submission
from autograder.grade.versions import Files
from autograder.gradebook.entries import Entry
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.people import Member
from autograder.gradebook.recorder import Recorder
from autograder.gradebook.records import MarkedCopy, Status, Student
from autograder.gradebook.tables import Version
from autograder.messages import say
from autograder.notebook import as_text


def worth(marked: MarkedCopy) -> int:
    """A copy never takes the place of one that is worth more: nothing, a wrong file, a blank, some work."""
    if any(mark.manual for mark in marked.marks):
        return 3
    if not marked.copy.status.gradable:
        return 0 if marked.copy.status is Status.MISSING else 1
    # Release 0.1.0 did not say which copies were untouched.
    is_blank = marked.copy.is_untouched if marked.copy.version else not (marked.score or marked.waiting)
    return 2 if is_blank else 3


class Filing:
    """It gathers what the teacher should know, by student's name.

    `filed` are the students of this run, by id, each with how their files were read. `new` joined the class.
    `replaced` have a new version that counts. `kept` handed in something that does not replace their copy,
    and `outdated` a version that a later one had replaced. `strays` are another stage's copies.
    """

    def __init__(self, ledger: Ledger, submissions: Sequence[Submission], source: Path | None) -> None:
        self._ledger, self._source = ledger, source
        self._submissions = {submission.student: submission for submission in submissions}
        self._roster = Roster(ledger, submissions)
        self.recorder = Recorder(ledger)
        self.filed: dict[str, Status] = {}
        self.new: list[str] = []
        self.replaced: list[str] = []
        self.kept: list[str] = []
        self.outdated: list[str] = []
        self.strays: list[str] = []

    def file(self, batch: Iterable[MarkedCopy]) -> None:
        pending: dict[str, tuple[MarkedCopy, Submission, Files]] = {}
        for marked in batch:
            submission = self._submissions[marked.copy.student]
            files = Files.read(submission.entries)
            member = self._roster.find(submission, files.digest)
            if member is None:
                if marked.copy.status is Status.WRONG_ASSIGNMENT and self._has_a_namesake(submission):
                    self.strays.append(submission.student.name)
                    continue
                self.new.append(submission.student.name)
            member = self._roster.enrol(submission, files.digest, member)
            if member.id in pending:
                self._record(pending)
                pending = {}
            pending[member.id] = marked, submission, files
        self._record(pending)

    def _has_a_namesake(self, submission: Submission) -> bool:
        """Another stage's archive has other numbers, and must not double the class."""
        return bool(submission.student.participant) and self._roster.is_doubtful(submission)

    def _record(self, pending: dict[str, tuple[MarkedCopy, Submission, Files]]) -> None:
        entries = self._ledger.entries(pending)
        members = [self._ledger.members[student_id] for student_id in pending]
        versions = self._ledger.versions([each for member in members for each in member.ids])
        counting = []
        for member in members:
            own = {version.digest: version for version in versions if version.student_id in member.ids}
            if marked := self._admitted(member, entries.get(member.id), own, *pending[member.id]):
                counting.append(marked)
        self.recorder.record(counting, entries)

    def _admitted(
        self,
        member: Member,
        entry: Entry | None,
        versions: dict[str, Version],
        marked: MarkedCopy,
        submission: Submission,
        files: Files,
    ) -> MarkedCopy | None:
        """The copy under its student's id, if it is to count."""
        ledger, copy = self._ledger, marked.copy
        current, hand_in = ledger.copy(member, entry), ledger.hand_in(member.id)
        was_known = files.digest in versions
        origin = f"{self._source}/{submission.student.id}"
        self.filed[member.id] = copy.status
        if copy.status is not Status.WRONG_ASSIGNMENT or not current.copy.student.participant:
            known = (
                copy.student
                if copy.student.participant or copy.student.moodle_prefix
                else current.copy.student
            )
            hand_in.participant, hand_in.moodle_prefix = known.participant, known.moodle_prefix
        for earlier in submission.earlier:
            self._keep(member, Files.read(earlier), versions)
        version = self._keep(member, files, versions)

        is_current = bool(files.digest) and files.digest == current.copy.version
        if entry is None and copy.status is Status.MISSING:
            hand_in.remarks = list(copy.remarks)
            return None
        is_a_fault = is_current and current.copy.status.gradable and not copy.status.gradable
        if is_a_fault or (not is_current and worth(marked) < worth(current)):
            if version:
                self.kept.append(member.name)
            if version and not (was_known or is_current):
                hand_in.look = [say("look.not-used", cause=" ".join(copy.remarks))]
            return None
        if version and version.has_counted and not (is_current or self._roster.is_lone):
            # A class's archive that is graded again must not undo a copy that came after it.
            counted = versions.get(current.copy.version)
            if counted and counted.origin != origin:
                self.outdated.append(member.name)
                return None
        if not is_current:
            hand_in.look, hand_in.settled = [], []
            if current.copy.version and current.copy.status.gradable:
                self.replaced.append(member.name)
        if version and not (is_current and version.origin):
            version.has_counted, version.origin = True, origin
        student = Student(member.id, member.name, hand_in.participant, hand_in.moodle_prefix)
        timestamp = self._submit(member, submission, files, versions) or copy.timestamp
        return replace(marked, copy=replace(copy, student=student, version=files.digest, timestamp=timestamp))

    def _keep(self, member: Member, files: Files, versions: dict[str, Version]) -> Version | None:
        if files.digest and files.digest not in versions:
            stage, book = self._ledger.stage, self._ledger.book
            file = f"versions/{member.id}/{stage}/{date.today()}-{files.digest}.zip"
            files.zip_into(book.classroom.folder / file)
            version = Version(student_id=member.id, stage=stage, digest=files.digest, file=file, origin="")
            versions[files.digest] = version
            book.db.add(version)
        return versions.get(files.digest)

    def _submit(
        self, member: Member, submission: Submission, files: Files, versions: dict[str, Version]
    ) -> str:
        """Put the copy where Formgrader and a later run look for it. Returns the exchange's date, if any."""
        folder = self._ledger.book.place("submitted", member.id, self._ledger.stage)
        is_there = self._source is not None and self._source.is_relative_to(folder.parents[1].resolve())
        if not files.digest or (is_there and submission.student.id == member.id):
            return ""
        if is_there and not submission.has_key:
            return ""
        present = Files.in_folder(folder)
        stamps = files.stamps or present.stamps
        if present.digest != files.digest:
            self._keep(member, present, versions)
            Files([*files.contents, *([] if files.stamps else stamps)]).lay_in(folder)
        return next((as_text(data).strip()[:100] for entry, data in stamps if entry.name == TIMESTAMP), "")
