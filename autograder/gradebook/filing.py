"""File each marked copy under its student: keep its files, and decide whether it is the one that counts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from autograder.gradebook.entries import Entry
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.people import Member
from autograder.gradebook.recorder import Recorder
from autograder.gradebook.roster import Roster
from autograder.gradebook.tables import Version
from autograder.intake.files import Files
from autograder.intake.platforms import TIMESTAMP
from autograder.intake.status import Status
from autograder.intake.submission import Sender, Submission
from autograder.marking.mark import MarkedCopy
from autograder.messages import say
from autograder.notebook import as_text
from autograder.recovery.copy import Copy


def worth(marked: MarkedCopy) -> int:
    """A copy never takes the place of one that is worth more: nothing, a wrong file, a blank, some work."""
    if any(mark.manual for mark in marked.marks):
        return 3
    if not marked.copy.status.gradable:
        return 0 if marked.copy.status is Status.MISSING else 1
    # Release 0.1.0 did not say which copies were untouched.
    is_blank = marked.copy.is_untouched if marked.copy.version else not (marked.score or marked.waiting)
    return 2 if is_blank else 3


def _on_moodle(copy: Copy, current: Copy) -> Sender:
    """Whose number to keep. A late file has none, and another stage's archive has the wrong ones."""
    is_from_moodle = copy.student.participant or copy.student.moodle_prefix
    is_doubtful = copy.status is Status.WRONG_ASSIGNMENT and current.student.participant
    is_only_listed = current.student.moodle_prefix and not copy.student.moodle_prefix
    return copy.student if is_from_moodle and not (is_doubtful or is_only_listed) else current.student


class Filing:
    """It gathers what the teacher should know, by student's name.

    `filed` are the students of this run, by id, each with how their files were read. `new` joined the class.
    `replaced` have a new version that counts. `kept` handed in something that does not replace their copy,
    and `outdated` a version that a later one had replaced. `strays` are another stage's copies.
    `hidden` were removed from the class, and so stay out of the results.
    """

    def __init__(self, ledger: Ledger, submissions: Sequence[Submission], source: Path | None) -> None:
        self._ledger, self._source = ledger, source
        self._submissions = {submission.sender: submission for submission in submissions}
        self._roster = Roster(ledger, submissions)
        self.recorder = Recorder(ledger)
        self.filed: dict[str, Status] = {}
        self.new: list[str] = []
        self.replaced: list[str] = []
        self.kept: list[str] = []
        self.outdated: list[str] = []
        self.strays: list[str] = []
        self.hidden: list[str] = []

    def file(self, batch: Iterable[MarkedCopy]) -> None:
        pending: dict[str, tuple[MarkedCopy, Submission, Files]] = {}
        for marked in batch:
            submission = self._submissions[marked.copy.student]
            files = Files.read(submission.entries)
            member = self._roster.find(submission, files.digest)
            if member is None:
                if marked.copy.status is Status.WRONG_ASSIGNMENT and self._has_a_namesake(submission):
                    self.strays.append(submission.sender.name)
                    continue
                self.new.append(submission.sender.name)
            member = self._roster.enrol(submission, files.digest, member)
            if member.id in pending:
                self._record(pending)
                pending = {}
            pending[member.id] = marked, submission, files
        self._record(pending)

    def _has_a_namesake(self, submission: Submission) -> bool:
        """Another stage's archive has other numbers, and must not double the class."""
        return bool(submission.sender.participant) and self._roster.is_doubtful(submission)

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
        copy, current = marked.copy, self._ledger.copy(member, entry)
        hand_in = self._ledger.hand_in(member.id)
        self.filed[member.id] = copy.status
        if member.is_removed and files.digest:
            self.hidden.append(member.name)
        on_moodle = _on_moodle(copy, current.copy)
        hand_in.participant, hand_in.moodle_prefix = on_moodle.participant, on_moodle.moodle_prefix
        is_news = files.digest not in versions
        for earlier in submission.earlier:
            self._keep(member, Files.read(earlier), versions)
        version = self._keep(member, files, versions)
        is_current = version is not None and version.digest == current.copy.version

        if entry is None and copy.status is Status.MISSING:
            hand_in.remarks = list(copy.remarks)
            return None
        # Files that were graded once and fail now show a fault of the grader's.
        is_worse = (
            current.copy.status.gradable > copy.status.gradable
            if is_current
            else worth(marked) < worth(current)
        )
        if is_worse:
            if version:
                self.kept.append(member.name)
            if version and is_news:
                hand_in.look = [say("look.not-used", cause=" ".join(copy.remarks))]
            return None
        origin = f"{self._source}/{submission.sender.id}"
        if version and not is_current:
            is_merged = submission.has_key and submission.sender.id != member.id
            if self._is_outdated(version, versions.get(current.copy.version), origin, is_merged):
                self.outdated.append(member.name)
                return None
            version.has_counted, version.origin = True, origin
            hand_in.look, hand_in.settled = [], []
            if current.copy.version and current.copy.status.gradable:
                self.replaced.append(member.name)
        student = Sender(member.id, member.name, hand_in.participant, hand_in.moodle_prefix)
        timestamp = self._submit(member, submission, files, versions) or copy.timestamp
        return replace(marked, copy=replace(copy, student=student, version=files.digest, timestamp=timestamp))

    def _is_outdated(self, version: Version, counting: Version | None, origin: str, is_merged: bool) -> bool:
        """A class's archive that is graded again must not undo a copy that came after it from elsewhere.

        Nor must the folder of a record that `is_merged` into another, which holds the copy that gave way.
        """
        if not version.has_counted or self._roster.is_lone or counting is None:
            return False
        return is_merged or counting.origin != origin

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
        if not files.digest or (is_there and submission.sender.id == member.id):
            return ""
        if is_there and not submission.has_key:
            return ""
        present = Files.in_folder(folder)
        stamps = files.stamps or present.stamps
        if present.digest != files.digest:
            self._keep(member, present, versions)
            Files([*files.contents, *([] if files.stamps else stamps)]).lay_in(folder)
        return next((as_text(data).strip()[:100] for entry, data in stamps if entry.name == TIMESTAMP), "")
