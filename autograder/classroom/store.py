"""The database of a class's link, `link/link.db`, which the link's server and the desk both open.

It is apart from `gradebook.db`: a save must not wait for the teacher's marking, and none of it is undone.
Times are in seconds since 1970, by the clock of the teacher's machine.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from autograder.gradebook.classroom import Classroom
from autograder.messages import say
from autograder.model import Refusal

FORMAT = 1
PATIENCE_SECONDS = 20
# A file's content comes last, so that SQLite reads the other columns without going through it.
FILE_COLUMNS = """student TEXT, path TEXT, revision INTEGER, based_on INTEGER, typed_digest TEXT,
    size INTEGER, content BLOB"""
TABLES = (
    """accounts (student TEXT PRIMARY KEY, code TEXT UNIQUE, key TEXT, arrived_at REAL, seen_at REAL,
        has_left INTEGER)""",
    "sessions (token_digest TEXT PRIMARY KEY, student TEXT, ends_at REAL)",
    "openings (stage TEXT PRIMARY KEY, fields TEXT)",
    f"files ({FILE_COLUMNS}, PRIMARY KEY (student, path))",
    f"late_files ({FILE_COLUMNS}, PRIMARY KEY (student, path))",
    f"earlier_files ({FILE_COLUMNS}, PRIMARY KEY (student, path, revision))",
    "collections (student TEXT, stage TEXT, closing REAL, PRIMARY KEY (student, stage))",
    """hand_ins (id INTEGER PRIMARY KEY, student TEXT, stage TEXT, digest TEXT, typed_digests TEXT,
        time REAL, manner TEXT, is_filed INTEGER)""",
    """progress (student TEXT, stage TEXT, work_key TEXT, wants_faults INTEGER, questions TEXT,
        listings TEXT, searched TEXT, PRIMARY KEY (student, stage))""",
    "status (fields TEXT)",
)
Database = sqlite3.Connection


class Store:
    """Opens a class's `link.db` for one transaction at a time. Any thread or process may use it.

    with store.writing() as database:
        saved_work.save(database, ...)
    """

    def __init__(self, classroom: Classroom) -> None:
        self.classroom = classroom
        self.folder = classroom.folder / "link"
        self.file = self.folder / "link.db"

    def reading(self) -> AbstractContextManager[Database]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Database]:
        """A transaction that is on the disk once its block has ended, and changes nothing if that raises."""
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Database]:
        # The folder holds the students' codes. If the class's own folder is gone, it must not come back.
        self.folder.mkdir(mode=0o700, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.file, PATIENCE_SECONDS, isolation_level=None)) as database:
                self._set_up(database)
                database.execute(begin)
                yield database
                database.execute("COMMIT")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
                raise StoreFailure(say("disk.full", file=self.file)) from error
            raise StoreFailure(say("link.error.store", file=self.file, cause=error)) from error

    def _set_up(self, database: Database) -> None:
        [number] = database.execute("PRAGMA user_version").fetchone()
        if number > FORMAT:
            raise Refusal(say("refusal.newer-format", file=self.file))
        if number == 0:
            tables = "".join(f"CREATE TABLE IF NOT EXISTS {table};" for table in TABLES)
            index = "CREATE INDEX IF NOT EXISTS hand_ins_by_student ON hand_ins (student, stage);"
            database.executescript(f"BEGIN IMMEDIATE;{tables}{index}PRAGMA user_version = {FORMAT};COMMIT;")


class StoreFailure(Refusal):
    """The database cannot be read or written. The message is for the teacher, and names the file."""
