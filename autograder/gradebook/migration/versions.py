"""Bring over one stage's versions: their files, their results, and which of them counts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.gradebook.filing import COLLECTED, LAST_DELIVERY
from autograder.gradebook.folders import mark_as_drawn
from autograder.gradebook.lateness import parse_timestamp
from autograder.gradebook.matching import PLATFORM_ID
from autograder.gradebook.migration.old_files import files_in_old_zip, holds_nothing_else, old_digest
from autograder.gradebook.migration.old_notebooks import OldNotebook, read_old_notebook
from autograder.gradebook.migration.old_tables import OldCopy, OldRow, OldTables
from autograder.gradebook.nbgrader_settings import classroom_of, student_folder
from autograder.gradebook.record import Record
from autograder.gradebook.stage import recency, with_result
from autograder.gradebook.tables import Setting, Student, Version
from autograder.intake.files import Files
from autograder.intake.status import Status
from autograder.marking.mark import Mark, MarkedCopy
from autograder.messages import say
from autograder.recovery.copy import Copy
from autograder.score.points import points


@dataclass(frozen=True)
class MigratedCopy:
    """An old copy, with its notebook if that is not lost, and the version that now stands for it.

    `authors_version` is a version of the student who had the copy before any merge. It is `version` itself,
    unless a file of the other student's replaced the copy after a merge.
    `file_digests` maps the old digest of each of the student's versions to its digest today.
    """

    old: OldCopy
    notebook: OldNotebook | None
    version: Version
    authors_version: Version
    file_digests: Mapping[str, str]
    was_ever_replaced: bool


def notebook_path(settings: Any, copy: OldCopy) -> Path:
    return student_folder(settings, "autograded", copy.holder_id, copy.stage) / f"{copy.stage}.ipynb"


class VersionMigration:
    """Writes the versions of one stage. `students` are as the earlier release left them.

    `clock` gives ever later moments, for the fields whose name ends in `_at`.
    """

    def __init__(
        self,
        record: Record,
        old: OldTables,
        students: Mapping[str, Student],
        stage: str,
        settings: Any,
        clock: Iterator[int],
    ) -> None:
        self._record, self._old, self._students = record, old, students
        self._stage, self._settings, self._clock = stage, settings, clock
        self._classroom = classroom_of(settings)
        self._start = next(clock)
        # The old rows of `autograder_version`, oldest first, by the student who remains after the merges.
        self._rows: dict[str, list[OldRow]] = defaultdict(list)
        # Today's id of the version that each of those rows became, by the row's id.
        self._version_ids: dict[int, str] = {}

    def run(self) -> list[MigratedCopy]:
        for row in self._old.versions:
            if row["stage"] == self._stage:
                self._add_version(row)
        copies = [copy for copy in self._old.copies.values() if copy.stage == self._stage]
        # The copy of a student who remains comes last, since it must count rather than a merged student's.
        copies.sort(key=lambda copy: (not self._students[copy.holder_id].merged_into, copy.holder_id))
        return [self._add_copy(copy) for copy in copies]

    # Files

    def _add_version(self, row: OldRow) -> None:
        """Keep the files of an old version under today's digest. It has no result until a copy gives one."""
        files = self._files_of(row)
        self._classroom.keep(files)
        version = Version(
            row["student_id"],
            self._stage,
            # If the files are lost, their old digest still tells this version from the others.
            files.digest or row["digest"],
            sender_id=self._sender_id(row["student_id"], row["origin"].rpartition("/")[2]),
            date=datetime.fromisoformat(str(row["date"])).astimezone().isoformat(timespec="seconds"),
            handed_in_at=next(self._clock),
        )
        self._record.put(version)
        self._rows[self._owner_id(row["student_id"])].append(row)
        self._version_ids[row["id"]] = version.id

    def _files_of(self, row: OldRow) -> Files:
        """A version's files, from its zip or else from `submitted/`, where a merge may have moved them."""
        files = files_in_old_zip(self._classroom.folder / row["file"])
        if files.digest:
            return files
        owner_id = self._owner_id(row["student_id"])
        for student_id in self._students:
            if self._owner_id(student_id) == owner_id:
                submitted = Files.in_folder(self._submitted_folder(student_id))
                if old_digest(submitted) == row["digest"]:
                    return submitted
        return files

    def _sender_id(self, student_id: str, last_sender_id: str = "") -> str:
        """The id under which a student's files will come again at this stage. A platform's is the surest."""
        keys = self._old.people[student_id]["keys"] if student_id in self._old.people else [student_id]
        sender_ids = [key.removeprefix(f"{self._stage}/") for key in keys]
        sender_ids = [each for each in sender_ids if "/" not in each]
        return max(
            sender_ids,
            key=lambda each: (bool(PLATFORM_ID.fullmatch(each)), each == last_sender_id),
            default="",
        )

    # Copies

    def _add_copy(self, copy: OldCopy) -> MigratedCopy:
        """Give its result to the version that an old copy was graded from, and make that version count."""
        notebook = read_old_notebook(notebook_path(self._settings, copy)) if copy.is_submitted else None
        if notebook and self._is_a_classmates(notebook.old_digest, copy):
            notebook = None
        submitted = Files.in_folder(self._submitted_folder(copy.holder_id))
        # nbgrader's own rule: a collected folder has been graded if its timestamp is the gradebook's.
        has_same_timestamp = parse_timestamp(submitted.timestamp) == parse_timestamp(copy.timestamp)
        row = self._graded_row(copy, notebook, submitted)
        if row:
            version = self._version_of(row)
        else:
            is_collected = bool(copy.timestamp) and has_same_timestamp
            version = self._version_with_no_row(copy, submitted if is_collected else Files({}))
        moodle = _moodle_number(copy, notebook)
        version = replace(
            with_result(self._record, version, _result(copy, notebook)),
            participant=moodle.get("participant", ""),
            moodle_prefix=moodle.get("moodle_prefix", ""),
            timestamp=submitted.timestamp if copy.timestamp and has_same_timestamp else copy.timestamp,
            secret=submitted.secret if has_same_timestamp else "",
            penalty=copy.penalty,
        )
        if copy.is_submitted and self._has_a_later_rival(copy, version):
            version = replace(version, chosen_at=next(self._clock))
        self._record.put(version)
        self._add_passed_over(copy)
        is_the_graded_copy = has_same_timestamp and submitted.digest and submitted.digest == version.digest
        is_misplaced = not submitted.timestamp and self._is_a_classmates(old_digest(submitted), copy)
        if is_the_graded_copy or is_misplaced:
            self._claim_submitted_folder(copy.holder_id, submitted)
        if row and row["origin"]:
            self._note_delivery(row["origin"], version.digest, version.timestamp)
        rows = self._rows[self._owner_id(copy.holder_id)]
        return MigratedCopy(
            copy,
            notebook,
            version,
            authors_version=self._authors_version(copy, version),
            file_digests={each["digest"]: self._version_of(each).digest for each in rows},
            was_ever_replaced=len(self._counted_rows(copy.author_id)) > 1,
        )

    def _is_a_classmates(self, digest: str, copy: OldCopy) -> bool:
        """Whether the files of this old digest were handed in by another student, and not by this copy's.

        A merge that was killed could leave two students with each other's folders.
        """
        owner_ids = {
            owner_id for owner_id, rows in self._rows.items() for row in rows if row["digest"] == digest
        }
        return bool(owner_ids) and self._owner_id(copy.holder_id) not in owner_ids

    def _graded_row(self, copy: OldCopy, notebook: OldNotebook | None, submitted: Files) -> OldRow | None:
        """The old version that a copy was graded from. Format 1 and copies on paper have none."""
        if not copy.is_submitted:
            return None
        digest = notebook.old_digest if notebook else old_digest(submitted)
        rows = [row for row in self._rows[self._owner_id(copy.holder_id)] if row["digest"] == digest]
        if notebook is None and not rows:
            # With neither the notebook nor submitted/, the last version to have counted is the likeliest.
            rows = self._counted_rows(copy.author_id)[-1:]
        # Two students who were merged may each have handed in these same files.
        return max(rows, key=lambda row: row["student_id"] == copy.author_id, default=None)

    def _version_with_no_row(self, copy: OldCopy, files: Files) -> Version:
        self._classroom.keep(files)
        sender_id = self._sender_id(copy.author_id)
        return Version(
            copy.author_id, self._stage, files.digest, sender_id=sender_id, handed_in_at=self._start
        )

    def _has_a_later_rival(self, copy: OldCopy, version: Version) -> bool:
        """Whether a later version would count in this one's place, as when the teacher went back to it."""
        has_counted = {self._version_ids[row["id"]] for row in self._counted_rows(version.student_id)}
        for student_id in self._students:
            is_merged_here = self._owner_id(student_id) == copy.holder_id
            if not (is_merged_here or student_id == version.student_id):
                continue
            for other in self._record.rows(Version, student_id=student_id, stage=self._stage):
                is_rival = other.id in has_counted or bool(other.result_id)
                is_later = recency(other) >= version.handed_in_at
                if other.id != version.id and is_rival and is_later:
                    return True
        return False

    def _add_passed_over(self, copy: OldCopy) -> None:
        """Record the last file that did not replace the copy, with what the teacher was told of it."""
        rows = [row for row in self._rows[self._owner_id(copy.holder_id)] if not row["has_counted"]]
        if rows and copy.hand_in.get("look"):
            row = max(
                rows, key=lambda row: (row["student_id"] in (copy.author_id, copy.holder_id), row["id"])
            )
            # Its status was not stored. This one is worth least, and grading again will find the true one.
            result = MarkedCopy(Copy(Status.MISSING, concerns=tuple(copy.hand_in["look"])))
            version = with_result(self._record, self._version_of(row), result)
            self._record.put(replace(version, handed_in_at=next(self._clock)))

    def _authors_version(self, copy: OldCopy, version: Version) -> Version:
        """A version of the student who first had this copy, for them to get back if their merge is undone."""
        rows = self._counted_rows(copy.author_id)
        if version.student_id == copy.author_id or not rows:
            return version
        own = self._version_of(rows[-1])
        if not own.result_id:
            # The other student's later file took the place of this version's notebook.
            self._record.put(own := with_result(self._record, own, MarkedCopy(_lost_copy())))
        return own

    # submitted/

    def _claim_submitted_folder(self, student_id: str, files: Files) -> None:
        """Note that a folder of `submitted/` holds a known version, so that it is not taken for a new one."""
        self._note_delivery(COLLECTED + student_id, files.digest, files.timestamp)
        folder = self._submitted_folder(student_id)
        # A drawing can be deleted, so only a folder that versions/ holds in full may become one.
        if holds_nothing_else(folder, files):
            mark_as_drawn(folder, files.digest, "")

    def _note_delivery(self, origin: str, digest: str, timestamp: str) -> None:
        self._record.put(Setting(self._stage, LAST_DELIVERY.format(origin=origin), [digest, timestamp]))

    def _submitted_folder(self, student_id: str) -> Path:
        return student_folder(self._settings, "submitted", student_id, self._stage)

    # Look-ups

    def _owner_id(self, student_id: str) -> str:
        """The student who stands for this one, after any merges."""
        while self._students[student_id].merged_into:
            student_id = self._students[student_id].merged_into
        return student_id

    def _counted_rows(self, student_id: str) -> list[OldRow]:
        """The old versions that were filed under this very student, and that have counted at some time."""
        rows = self._rows[self._owner_id(student_id)]
        return [row for row in rows if row["student_id"] == student_id and row["has_counted"]]

    def _version_of(self, row: OldRow) -> Version:
        [version] = self._record.rows(Version, id=self._version_ids[row["id"]])
        return version


def _moodle_number(copy: OldCopy, notebook: OldNotebook | None) -> Mapping[str, str]:
    """Whichever of the old row and the old notebook has the student's "participant" and "moodle_prefix"."""
    is_in_the_row = copy.hand_in.get("participant") or copy.hand_in.get("moodle_prefix")
    return copy.hand_in if is_in_the_row or notebook is None else notebook.sender


def _result(copy: OldCopy, notebook: OldNotebook | None) -> MarkedCopy:
    """What the grader made of a copy. The points are the gradebook's, and the rest is the notebook's."""
    if not copy.is_submitted:
        return MarkedCopy(Copy(Status.MISSING, tuple(copy.hand_in["remarks"])))
    marks = dict(notebook.marks) if notebook else {}
    for question, grade in copy.grades.items():
        if question in marks or grade.automatic_points is not None:
            mark = marks.get(question, Mark(question, None, grade.maximum))
            if mark.proposed and mark.maximum not in (0, grade.maximum):
                mark = replace(mark, proposed=points(grade.maximum, mark.proposed / mark.maximum))
            marks[question] = replace(mark, points=grade.automatic_points, maximum=grade.maximum)
    return MarkedCopy(notebook.copy if notebook else _lost_copy(), tuple(marks.values()))


def _lost_copy() -> Copy:
    return Copy(Status.GRADED, concerns=(say("look.notebook-lost"),))
