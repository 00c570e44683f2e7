"""What students hand in on the link, and what is collected from them when an assignment closes.

The files go to the class's `versions/` at once, so a receipt never depends on the grader. `filing.py` then
grades them and enters them in the record.
"""

import json
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from autograder.classroom import saved_work
from autograder.classroom.openings import read_openings
from autograder.classroom.saved_work import SavedFile
from autograder.classroom.store import Database, Store
from autograder.export.named_files import named_files
from autograder.export.site.names import assignment_file
from autograder.intake.archives import Entry
from autograder.intake.files import Files
from autograder.messages import say
from autograder.model import CannotGrade, Refusal
from autograder.notebook import read_notebook

MOST_HAND_INS = 50
RECEIPT_LENGTH = 6


class Manner(StrEnum):
    """How a copy came to be handed in."""

    BY_STUDENT = "by-student"
    # The assignment closed on work that was saved and never handed in.
    COLLECTED = "collected"
    # The assignment closed on work that the student had changed since they handed it in.
    CHANGED = "changed"
    # The teacher accepted work that came after the closing.
    LATE = "late"


@dataclass(frozen=True)
class HandIn:
    """One handed-in copy, kept as `versions/DIGEST.zip`. `typed_digests` has each file's digest, by path."""

    id: int
    student: str
    stage: str
    digest: str
    typed_digests: Mapping[str, str]
    time: float
    manner: Manner
    is_filed: bool

    @property
    def receipt(self) -> str:
        """What the student and the teacher can compare, to know that they speak of the same files."""
        return self.digest[:RECEIPT_LENGTH].upper()

    def is_current(self, files: Mapping[str, SavedFile]) -> bool:
        """Whether the student has typed nothing since, in these saved files of theirs."""
        return all(
            path in files and files[path].typed_digest == digest
            for path, digest in self.typed_digests.items()
        )

    def described(self, files: Mapping[str, SavedFile]) -> dict[str, object]:
        """What the student's page and the board both show of it. `files` are the student's saved ones."""
        is_current = self.is_current(files)
        return {"receipt": self.receipt, "time": self.time, "manner": self.manner, "is_current": is_current}


def hand_ins_where(database: Database, **equal: object) -> list[HandIn]:
    """The hand-ins whose columns have these values, oldest first."""
    conditions = " AND ".join(f"{column} = :{column}" for column in equal)
    rows = database.execute(f"SELECT * FROM hand_ins WHERE {conditions} ORDER BY id", equal)
    return [
        HandIn(row_id, student, stage, digest, json.loads(typed), when, Manner(manner), bool(is_filed))
        for row_id, student, stage, digest, typed, when, manner, is_filed in rows
    ]


def set_filed(database: Database, hand_ins: Iterable[HandIn]) -> None:
    database.executemany("UPDATE hand_ins SET is_filed = 1 WHERE id = ?", [(each.id,) for each in hand_ins])


def copy_of(store: Store, database: Database, student: str, stage: str) -> Files:
    """A student's saved copy of a stage: its notebook, and their programs and data that it names."""
    notebook_path = assignment_file(store.classroom.root, stage)
    saved = {
        path: file for path, file in saved_work.listing(database, student).items() if not file.is_removed
    }
    if (notebook := saved_work.content_of(database, student, notebook_path)) is None:
        return Files({})
    contents = {notebook_path: notebook}
    # A file that is no notebook is handed in as it is, and the grader says why it cannot be read.
    with suppress(CannotGrade):
        if others := [path for path in saved if not path.endswith(".ipynb")]:
            code = [cell for cell in read_notebook(notebook, "").cells if cell.kind == "code"]
            contents |= named_files(
                code, others, lambda path: saved_work.content_of(database, student, path) or b""
            )
    entries = [
        Entry(tuple(path.split("/")), len(content), saved[path].saved_at, partial(bytes, content))
        for path, content in contents.items()
    ]
    return Files.read(entries)


def hand_in(store: Store, database: Database, student: str, stage: str, manner: Manner) -> HandIn:
    """Hand in a student's saved copy. To do so twice with nothing typed in between gives the same receipt."""
    files, saved = copy_of(store, database, student, stage), saved_work.listing(database, student)
    if not files.contents:
        raise Refusal(say("link.refusal.nothing-saved"))
    paths = ["/".join(entry.path) for entry in files.contents]
    typed = {path: saved[path].typed_digest for path in paths}
    earlier = hand_ins_where(database, student=student, stage=stage)
    if earlier and earlier[-1].typed_digests == typed:
        return earlier[-1]
    if manner is Manner.BY_STUDENT and len(earlier) >= MOST_HAND_INS:
        raise Refusal(say("link.refusal.too-many-hand-ins", most=MOST_HAND_INS))
    store.classroom.keep(files)
    values = (student, stage, files.digest, json.dumps(typed), time.time(), manner)
    database.execute("INSERT INTO hand_ins VALUES (NULL, ?, ?, ?, ?, ?, ?, 0)", values)
    return hand_ins_where(database, student=student, stage=stage)[-1]


def to_collect(database: Database) -> list[tuple[str, str, float]]:
    """The student, the stage and the closing time of each closing whose work has not been collected yet."""
    students = saved_work.students_with_work(database)
    closings = {
        (student, stage, opening.closing_for(student) or 0)
        for stage, opening in read_openings(database).items()
        for student in students
        if not opening.takes_saves_from(student)
    }
    return sorted(closings - set(database.execute("SELECT student, stage, closing FROM collections")))


def collect(store: Store, database: Database, student: str, stage: str, closing: float) -> None:
    """Hand in a student's saved work for an assignment that has closed, unless they have done so.

    That is done once for each closing. The student's modules and data stay theirs to change for later stages.
    """
    database.execute("REPLACE INTO collections VALUES (?, ?, ?)", (student, stage, closing))
    if copy_of(store, database, student, stage).contents:
        earlier = hand_ins_where(database, student=student, stage=stage)
        had_handed_in = any(each.manner is not Manner.COLLECTED for each in earlier)
        hand_in(store, database, student, stage, Manner.CHANGED if had_handed_in else Manner.COLLECTED)
