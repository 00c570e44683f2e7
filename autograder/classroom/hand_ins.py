"""What students hand in on the link, and what is collected from them when an assignment closes.

The files go to the class's `versions/` at once, so a receipt never depends on the grader. `filing.py` then
grades them and enters them in the record.
"""

import json
import re
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from autograder.classroom import saved_work
from autograder.classroom.saved_work import SavedFile
from autograder.classroom.store import Database, Store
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
    """One copy. Its files are `versions/DIGEST.zip`, and `typed` has their `SavedFile.typed` by path."""

    id: int
    student: str
    stage: str
    digest: str
    typed: Mapping[str, str]
    time: float
    manner: Manner
    is_filed: bool

    @property
    def receipt(self) -> str:
        """What the student and the teacher can compare, to know that they speak of the same files."""
        return self.digest[:RECEIPT_LENGTH].upper()

    def is_current(self, files: Mapping[str, SavedFile]) -> bool:
        """Whether the student has typed nothing since, in these saved files of theirs."""
        return all(path in files and files[path].typed == typed for path, typed in self.typed.items())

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


def note_filed(database: Database, hand_ins: Iterable[HandIn]) -> None:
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
    for path in _named_in(notebook, [path for path in saved if not path.endswith(".ipynb")]):
        contents[path] = saved_work.content_of(database, student, path) or b""
    entries = [
        Entry(tuple(path.split("/")), len(content), saved[path].saved_at, partial(bytes, content))
        for path, content in contents.items()
    ]
    return Files.read(entries)


def _named_in(notebook: bytes, paths: Collection[str]) -> list[str]:
    """Those of these files that a notebook's code names, or imports as modules."""
    words: set[str] = set()
    # What is no notebook is handed in as it is, and the grader says why it cannot be read.
    with suppress(CannotGrade):
        cells = read_notebook(notebook, "").cells if paths else ()
        words = {
            word for cell in cells if cell.kind == "code" for word in re.findall(r"[\w./-]+", cell.source)
        }
    return [path for path in paths if path in words or path.removesuffix(".py") in words]


def hand_in(store: Store, database: Database, student: str, stage: str, manner: Manner) -> HandIn:
    """Hand in a student's saved copy. To do so twice with nothing typed in between gives the same receipt."""
    files, saved = copy_of(store, database, student, stage), saved_work.listing(database, student)
    if not files.contents:
        raise Refusal(say("link.refusal.nothing-saved"))
    paths = ["/".join(entry.path) for entry in files.contents]
    typed = {path: saved[path].typed for path in paths}
    earlier = hand_ins_where(database, student=student, stage=stage)
    if earlier and earlier[-1].typed == typed:
        return earlier[-1]
    if manner is Manner.BY_STUDENT and len(earlier) >= MOST_HAND_INS:
        raise Refusal(say("link.refusal.too-many-hand-ins", most=MOST_HAND_INS))
    store.classroom.keep(files)
    values = (student, stage, files.digest, json.dumps(typed), time.time(), manner)
    database.execute("INSERT INTO hand_ins VALUES (NULL, ?, ?, ?, ?, ?, ?, 0)", values)
    return hand_ins_where(database, student=student, stage=stage)[-1]


def collect(store: Store, student: str, stage: str) -> None:
    """Hand in a student's saved work for an assignment that has closed, unless they have done so."""
    with store.writing() as database:
        if not copy_of(store, database, student, stage).contents:
            return
        earlier = hand_ins_where(database, student=student, stage=stage)
        had_handed_in = any(each.manner is Manner.BY_STUDENT for each in earlier)
        hand_in(store, database, student, stage, Manner.CHANGED if had_handed_in else Manner.COLLECTED)
