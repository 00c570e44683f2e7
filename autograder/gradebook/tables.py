"""What nbgrader has no column for. These tables lie in its gradebook, beside its own, which it alone knows.

The points and comments that count are never here: they are in nbgrader's `grade` and `comment`.
"""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, String, Text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class Table(DeclarativeBase):
    pass


class Person(Table):
    """How a student is recognised: the `names` that they had on platforms, and the platforms' `keys`.

    `doubted` is the stage at which they were made anew, because a namesake could not be told from them.
    """

    __tablename__ = "autograder_person"
    student_id: Mapped[str] = mapped_column(String(128), primary_key=True)
    names: Mapped[list[str]] = mapped_column(JSON)
    keys: Mapped[list[str]] = mapped_column(JSON)
    doubted: Mapped[str] = mapped_column(String(128), default="")
    merged_into: Mapped[str] = mapped_column(String(128), default="")
    is_removed: Mapped[bool] = mapped_column(default=False)


class HandIn(Table):
    """A student at a stage, with or without a copy. `remarks` say why there is none.

    `look` is for the teacher alone, and `settled` holds the reasons for a look that they have seen to.
    """

    __tablename__ = "autograder_hand_in"
    id: Mapped[int] = mapped_column(primary_key=True)
    student_id: Mapped[str] = mapped_column(String(128), index=True)
    stage: Mapped[str] = mapped_column(String(128))
    participant: Mapped[str] = mapped_column(Text, default="")
    moodle_prefix: Mapped[str] = mapped_column(Text, default="")
    remarks: Mapped[list[str]] = mapped_column(JSON, default=list)
    look: Mapped[list[str]] = mapped_column(JSON, default=list)
    settled: Mapped[list[str]] = mapped_column(JSON, default=list)


class Version(Table):
    """Files that were handed in. `file` is their zip, from the class's folder, and `origin` their source."""

    __tablename__ = "autograder_version"
    id: Mapped[int] = mapped_column(primary_key=True)
    student_id: Mapped[str] = mapped_column(String(128), index=True)
    stage: Mapped[str] = mapped_column(String(128))
    digest: Mapped[str] = mapped_column(String(64))
    file: Mapped[str] = mapped_column(Text)
    origin: Mapped[str] = mapped_column(Text, default="")
    has_counted: Mapped[bool] = mapped_column(default=False)
    date: Mapped[datetime] = mapped_column(default=datetime.now)


class Ticks(Table):
    """The items that explain a manual mark. They are void once it is no longer `points`."""

    __tablename__ = "autograder_ticks"
    grade_id: Mapped[str] = mapped_column(String(32), primary_key=True)
    items: Mapped[dict[str, bool]] = mapped_column(JSON)
    points: Mapped[float]


class Aside(Table):
    """What the teacher gave for an answer that was then replaced. It returns with that answer.

    With no `answer_key`, it is a mark that was cut down to a question's new maximum.
    """

    __tablename__ = "autograder_aside"
    id: Mapped[int] = mapped_column(primary_key=True)
    grade_id: Mapped[str] = mapped_column(String(32), index=True)
    answer_key: Mapped[str] = mapped_column(String(64), default="")
    answer: Mapped[str] = mapped_column(Text, default="")
    points: Mapped[float | None]
    extra_credit: Mapped[float | None]
    comment: Mapped[str] = mapped_column(Text, default="")
    items: Mapped[dict[str, bool] | None] = mapped_column(JSON)


class Setting(Table):
    __tablename__ = "autograder_setting"
    key: Mapped[str] = mapped_column(String(300), primary_key=True)
    value: Mapped[Any] = mapped_column(JSON)
