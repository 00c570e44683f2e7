"""Each student's account on the link: the code on their slip, their sessions, and when they were seen."""

import hashlib
import re
import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.classroom.saved_work import students_with_work
from autograder.classroom.store import Database, Store
from autograder.gradebook.book import Gradebook
from autograder.gradebook.students import Roster

# No two of these look alike on paper. Ten of them make 2 ** 49 codes.
CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
CODE_LENGTH = 10
SESSION_SECONDS = 12 * 3600
MOST_SESSIONS = 20
# A page asks for news every few seconds, but a browser slows a hidden tab down to once a minute.
PRESENT_SECONDS = 75
# A student who comes back after this long starts a new sitting.
NEW_SITTING_SECONDS = 15 * 60


@dataclass(frozen=True)
class Account:
    """A student of the class, as the link knows them. `id` is their id in the record.

    `key` names their storage in a browser, and is no secret. `arrived_at` is when their last sitting began,
    and `seen_at` when their page last called. Both are 0 if it never has.
    """

    id: str
    name: str
    code: str
    key: str
    arrived_at: float
    seen_at: float
    has_left: bool

    @property
    def printed_code(self) -> str:
        half = CODE_LENGTH // 2
        return f"{self.code[:half]}-{self.code[half:]}"

    @property
    def is_present(self) -> bool:
        return not self.has_left and time.time() - self.seen_at < PRESENT_SECONDS


def accounts_of(gradebook: Gradebook, store: Store) -> list[Account]:
    """The accounts of the class's students, in its order. A student who has none gets one.

    When the teacher merges two students, each account that holds work stays, under the name that remains.
    """
    with gradebook.reading() as record:
        roster = Roster(record)
    with store.reading() as database:
        rows, with_work = _rows(database), students_with_work(database)
    names = {
        each.id: roster.shown_name(student)
        for student in roster.present
        for each in roster.with_merged(student)
        if each == student or each.id in with_work
    }
    if new := names.keys() - rows.keys():
        with store.writing() as database:
            values = [(student, _new_code(), secrets.token_hex(8)) for student in new]
            database.executemany("INSERT OR IGNORE INTO accounts VALUES (?, ?, ?, 0, 0, 0)", values)
            rows = _rows(database)
    return [Account(student, name, *rows[student]) for student, name in names.items()]


def _rows(database: Database) -> dict[str, tuple[str, str, float, float, bool]]:
    rows = database.execute("SELECT student, code, key, arrived_at, seen_at, has_left FROM accounts")
    return {row[0]: row[1:] for row in rows}


def _new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))


def renew_code(database: Database, student: str) -> None:
    """Give a student another code, and end the sessions that the old one opened. Their work stays."""
    database.execute("UPDATE accounts SET code = ? WHERE student = ?", (_new_code(), student))
    database.execute("DELETE FROM sessions WHERE student = ?", (student,))


def student_with_code(database: Database, typed: str) -> str | None:
    """The id of the student who has this code, whatever its letter case, its spaces and its hyphens."""
    code = re.sub(r"[^A-Z0-9]", "", typed.upper())
    row = database.execute("SELECT student FROM accounts WHERE code = ?", (code,)).fetchone()
    return row[0] if row else None


def start_session(database: Database, student: str) -> str:
    """Open a session, and return the token that the browser must show. Only its digest is kept."""
    token = secrets.token_urlsafe(32)
    database.execute(
        "INSERT INTO sessions VALUES (?, ?, ?)", (_digest(token), student, time.time() + SESSION_SECONDS)
    )
    latest = "SELECT token_digest FROM sessions WHERE student = :student ORDER BY ends_at DESC LIMIT :most"
    database.execute(
        f"DELETE FROM sessions WHERE student = :student AND token_digest NOT IN ({latest})",
        {"student": student, "most": MOST_SESSIONS},
    )
    return token


def student_in_session(database: Database, token: str) -> str | None:
    query = "SELECT student FROM sessions WHERE token_digest = ? AND ends_at > ?"
    row = database.execute(query, (_digest(token), time.time())).fetchone()
    return row[0] if row else None


def end_session(database: Database, token: str) -> None:
    database.execute("DELETE FROM sessions WHERE token_digest = ?", (_digest(token),))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def set_present(database: Database, students: Iterable[str]) -> None:
    """Store that these students' pages have just called."""
    update = """UPDATE accounts SET seen_at = :now, has_left = 0,
        arrived_at = CASE WHEN seen_at < :now - :pause THEN :now ELSE arrived_at END
        WHERE student = :student"""
    now = time.time()
    database.executemany(
        update, [{"now": now, "pause": NEW_SITTING_SECONDS, "student": student} for student in students]
    )


def is_at_work(database: Database, student: str) -> bool:
    """Whether a page of this student's has called a moment ago."""
    query = "SELECT 1 FROM accounts WHERE student = ? AND seen_at > ?"
    return bool(database.execute(query, (student, time.time() - PRESENT_SECONDS)).fetchone())


def set_gone(database: Database, student: str) -> None:
    database.execute("UPDATE accounts SET has_left = 1 WHERE student = ?", (student,))
