"""The rows of a class's record, and the SQL tables that hold them in `gradebook.db`, beside nbgrader's.

The rows state facts and decisions only. What follows from them, such as the version that counts or the sum of
some ticks, is worked out each time that it is read. So undoing a decision never leaves a stale consequence.

A field whose name ends in `_at` holds the id of a journal entry: the greater, the later. It is
negative for what an earlier release recorded.
"""

import hashlib
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any, get_type_hints

from sqlalchemy import JSON, Boolean, Column, Float, Integer, LargeBinary, MetaData, Table, Text

# Formats 1 and 2 had no number, and kept part of a mark in the notebooks of autograded/.
FORMAT = 3
# How much of an answer's digest tells it from other answers. Format 2 stored no more of it.
ANSWER_KEY_LENGTH = 24


@dataclass(frozen=True)
class Student:
    """A student of the class. `id` is also nbgrader's id for them, and the name of their folders.

    Where a platform does not tell the surname from the given name, `surname` holds both.
    `place` is their rank in the teacher's class list, or None if they are not on it.
    A student who was `merged_into` another keeps their versions, which then count as that other's.
    `doubted_stage` is the stage whose copy made this student, if it may be a known student's after all.
    A student who `left_with_copies` was removed only because those went to another class. A new one restores
    them.
    """

    id: str
    surname: str
    given_name: str = ""
    former_names: list[str] = field(default_factory=list)
    place: int | None = None
    merged_into: str = ""
    is_removed: bool = False
    doubted_stage: str = ""
    left_with_copies: bool = False

    @property
    def name(self) -> str:
        return f"{self.surname} {self.given_name}".strip()


@dataclass(frozen=True)
class Version:
    """What a student handed in for a stage, at one time. Its files are `versions/DIGEST.zip`.

    A version with no `digest` has no file: an empty folder, a row of Moodle's worksheet, or a copy on paper.
    """

    student_id: str
    stage: str
    digest: str
    # What the grader made of it. All three are empty for a version that was kept and never graded.
    result_id: str = ""
    status: str = ""
    is_untouched: bool = False
    # A digest of the master's code and cases when it was graded.
    graded_with: str = ""
    # The fields of the `Sender`: who handed it in, as the platform calls them.
    sender_id: str = ""
    sender_name: str = ""
    participant: str = ""
    moodle_prefix: str = ""
    # The stored messages that the platform's layout gave, such as which of VPL's submissions this is.
    notes: list[Any] = field(default_factory=list)
    # The fields of each `UnreadFile`: those that came with it and are not in its zip.
    unread: list[Any] = field(default_factory=list)
    # The day and time at which it first came, for people to read.
    date: str = ""
    handed_in_at: int = 0
    chosen_at: int = 0
    is_withdrawn: bool = False
    # What nbgrader's exchange adds to a copy, and the points that nbgrader takes off if it is late.
    timestamp: str = ""
    secret: str = ""
    penalty: float = 0.0

    @property
    def id(self) -> str:
        """An id made from the student, the stage and the files, so that those are never recorded twice."""
        return short_digest(self.student_id, self.stage, self.digest)


@dataclass(frozen=True)
class ManualMark:
    """What the teacher gave for one question of one version, when the question was worth `maximum`.

    It also holds for the student's other versions that have the same answer. If the teacher ticked or
    unticked `items` of the scale, the mark is their sum on today's scale, and `points` is not used.

    Format 2 set marks aside without noting their version. Such a mark has the `answer` that it was given for,
    with its `answer_key`, and its `version_id` only tells whose it is. So does a mark whose copy was then
    graded on another variant.
    """

    version_id: str
    stage: str
    question: str
    maximum: float
    points: float | None = None
    extra_credit: float | None = None
    comment: str = ""
    items: dict[str, bool] | None = None
    given_at: int = 0
    # Whether the teacher must give it again, because an upgrade could not tell which answer it was for.
    is_to_check: bool = False
    answer_key: str = ""
    answer: str = ""

    @property
    def id(self) -> str:
        return f"{self.version_id}/{self.question}/{self.answer_key}".removesuffix("/")

    @property
    def is_empty(self) -> bool:
        """Whether it gives nothing. Such a mark cancels an earlier one on the same answer."""
        return self.points is None and self.items is None and not (self.extra_credit or self.comment)


@dataclass(frozen=True)
class Settlement:
    """The concerns about a version that the teacher has dealt with, as stored messages."""

    version_id: str
    stage: str
    concerns: list[Any]

    @property
    def id(self) -> str:
        return self.version_id


@dataclass(frozen=True)
class Setting:
    """A choice of the teacher's, for one stage or, where `stage` is empty, for the whole class."""

    stage: str
    name: str
    value: Any

    @property
    def id(self) -> str:
        return f"{self.stage}/{self.name}"


@dataclass(frozen=True)
class Result:
    """What the grader made of a version, as compressed JSON. `id` is its digest, and it never changes.

    Faults that are found later, on request, go in a second row: see `result_store.save_found_faults`.
    """

    id: str
    content: bytes


@dataclass(frozen=True)
class JournalEntry:
    """One action of the teacher's. `description` is a stored message.

    Each of the `changes` is {"table", "id", "before", "after"}, with None for a row that is absent.
    `place` may name the "stage", "student" and "question" concerned, so that the desk can show them.
    `undo_rank` is 0 while the action stands. Otherwise it says in which order actions were undone.
    `undone_at` is the journal's next id at the time of the undo: Ctrl+Y works only while the teacher
    has made no entry since.
    A move between two classes has an entry in each. Their `move` holds a shared "token", and "is_arrival".
    """

    id: int
    date: str
    description: Any
    changes: list[dict[str, Any]]
    place: dict[str, str] = field(default_factory=dict)
    undo_rank: int = 0
    undone_at: int = 0
    move: dict[str, Any] | None = None


@dataclass(frozen=True)
class MirrorNote:
    """What was last written into one of nbgrader's rows. A row that now differs was edited in Formgrader."""

    kind: str
    key: str
    stage: str
    value: Any

    @property
    def id(self) -> str:
        return f"{self.kind}/{self.key}"


# The rows whose changes go into the journal, and can be undone.
Decision = Student | Version | ManualMark | Settlement | Setting
Row = Decision | Result | JournalEntry | MirrorNote

METADATA = MetaData()
COLUMN_TYPES: dict[object, Any] = {
    str: Text,
    bytes: LargeBinary,
    bool: Boolean,
    int: Integer,
    int | None: Integer,
    float: Float,
    float | None: Float,
}


def _table(name: str, row_class: type[Row]) -> Table:
    """The table that has a column for each field of a class of rows. Lists and mappings are kept as JSON."""
    types = {"id": str, **get_type_hints(row_class)}
    columns = []
    for column in dict.fromkeys(["id", *(each.name for each in fields(row_class))]):
        column_type = COLUMN_TYPES.get(types[column], JSON)
        columns.append(Column(column, column_type, primary_key=column == "id", index=column == "stage"))
    return Table(name, METADATA, *columns)


TABLES: dict[type, Table] = {
    Student: _table("record_student", Student),
    Version: _table("record_version", Version),
    ManualMark: _table("record_manual_mark", ManualMark),
    Settlement: _table("record_settlement", Settlement),
    Setting: _table("record_setting", Setting),
    Result: _table("record_result", Result),
    JournalEntry: _table("record_journal", JournalEntry),
    MirrorNote: _table("record_mirror", MirrorNote),
}
FORMAT_TABLE = Table("record_format", METADATA, Column("number", Integer, nullable=False))


@lru_cache(20_000)
def short_digest(*texts: str) -> str:
    """An id of 32 characters, which is the length of nbgrader's, made from these texts alone."""
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:32]
