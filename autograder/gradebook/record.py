"""Read and write the rows of a class's record, within one transaction."""

from collections import defaultdict
from dataclasses import fields
from functools import cached_property
from typing import Any, TypeVar

from sqlalchemy import Connection, func, select

from autograder.gradebook.tables import TABLES, Decision, JournalEntry, ManualMark, Row, Setting, Settlement

R = TypeVar("R", bound=Row)


class Record:
    """The rows of one class, as one transaction sees them.

    It notes each decision that `put` or `delete` changes, so that the journal can undo the whole action.
    """

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._changes: dict[tuple[str, object], dict[str, Any]] = {}
        # The stages whose marks may have changed. An empty name stands for all of them.
        self.touched_stages: set[str] = set()
        # Where only manual marks or settled concerns have changed: by stage, the ids of their versions.
        self.marked_versions: dict[str, set[str]] = defaultdict(set)

    @cached_property
    def now(self) -> int:
        """The id that the journal gives to the action under way. It is greater than any before it."""
        last = self.connection.scalar(select(func.max(TABLES[JournalEntry].c.id)))
        return int(last or 0) + 1

    def rows(self, row_class: type[R], **equal: object) -> list[R]:
        """The rows of a kind whose fields have these values: `record.rows(Version, stage="03_vote")`."""
        table = TABLES[row_class]
        columns = [table.c[each.name] for each in fields(row_class)]
        query = select(*columns).where(*(table.c[name] == value for name, value in equal.items()))
        make: Any = row_class
        return [make(*values) for values in self.connection.execute(query.order_by(table.c.id))]

    def get(self, row_class: type[R], row_id: object) -> R | None:
        return next(iter(self.rows(row_class, id=row_id)), None)

    def put(self, row: Row) -> None:
        """Add a row, or replace the one that has its id."""
        before, table = self.get(type(row), row.id), TABLES[type(row)]
        if before is None:
            self.connection.execute(table.insert(), {"id": row.id, **vars(row)})
        elif before != row:
            self.connection.execute(table.update().where(table.c.id == row.id), vars(row))
        self._note(row, before, row)

    def delete(self, row: Row) -> None:
        before, table = self.get(type(row), row.id), TABLES[type(row)]
        self.connection.execute(table.delete().where(table.c.id == row.id))
        self._note(row, before, None)

    def setting(self, name: str, stage: str = "") -> Any:
        """The value of a setting, or None if the teacher has not chosen one."""
        row = self.get(Setting, Setting(stage, name, None).id)
        return row.value if row else None

    def take_changes(self) -> list[dict[str, Any]]:
        """The decisions that have changed since the last call, in the journal's form."""
        changes = [change for change in self._changes.values() if change["before"] != change["after"]]
        self._changes = {}
        self.__dict__.pop("now", None)
        return changes

    def _note(self, row: Row, before: Row | None, after: Row | None) -> None:
        if before == after or not isinstance(row, Decision):
            return
        table = TABLES[type(row)].name
        first = {"table": table, "id": row.id, "before": before and vars(before)}
        self._changes.setdefault((table, row.id), first)["after"] = after and vars(after)
        if isinstance(row, ManualMark | Settlement):
            self.marked_versions[row.stage].add(row.version_id)
        else:
            self.touched_stages.add(getattr(row, "stage", ""))
