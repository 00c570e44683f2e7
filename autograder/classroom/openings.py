"""Which assignments a class can open on the link, until when, and whose feedback has been released."""

import json
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace

from autograder.classroom.store import Database

# How long after its closing an assignment still takes saves: the last keystrokes are on their way.
GRACE_SECONDS = 15


@dataclass(frozen=True)
class Opening:
    """What the teacher has decided for one stage. By default it is hidden, and has never been open.

    A stage that `is_shown` has its lessons on the link, and its assignment too until `closes_at`, which is
    None if no closing is set. `own_closings` are the later times of some students, by id. Once the stage
    `is_released`, students read their feedback and the model answers.
    """

    is_shown: bool = False
    closes_at: float | None = 0
    own_closings: Mapping[str, float] = field(default_factory=dict)
    is_released: bool = False

    def closing_for(self, student: str) -> float | None:
        """When the assignment closes, or closed, for a student. None if no closing is set."""
        return None if self.closes_at is None else max(self.closes_at, self.own_closings.get(student, 0))

    def is_open_for(self, student: str) -> bool:
        return _is_ahead(self.closing_for(student))

    def takes_saves_from(self, student: str) -> bool:
        return _is_ahead(self.closing_for(student), GRACE_SECONDS)

    @property
    def is_open_for_all(self) -> bool:
        return _is_ahead(self.closes_at)

    @property
    def is_open_for_anyone(self) -> bool:
        return self.is_open_for_all or any(map(self.is_open_for, self.own_closings))

    @property
    def takes_saves_from_anyone(self) -> bool:
        return _is_ahead(self.closes_at, GRACE_SECONDS) or any(map(self.takes_saves_from, self.own_closings))

    @property
    def is_closing(self) -> bool:
        """Whether it has just closed on its last student, and still waits for the last saves."""
        return self.takes_saves_from_anyone and not self.is_open_for_anyone

    def opened(self, closes_at: float | None, extra_minutes: Mapping[str, float]) -> "Opening":
        """Open for the whole class. Some students have `extra_minutes` after `closes_at`."""
        if closes_at is None:
            return Opening(is_shown=True, closes_at=None)
        own_closings = {student: closes_at + 60 * minutes for student, minutes in extra_minutes.items()}
        return Opening(True, closes_at, own_closings)

    def reopened(self, minutes: Mapping[str, float]) -> "Opening":
        """Open again for some students alone, each for so many minutes from now."""
        own_closings = {student: time.time() + 60 * own for student, own in minutes.items()}
        return Opening(True, self.closes_at, {**self.own_closings, **own_closings})

    def closed(self) -> "Opening":
        """Closed from now on, for everyone. A closing that has passed stays as it was."""
        now = time.time()
        own_closings = {student: min(own, now) for student, own in self.own_closings.items()}
        closes_at = now if self.closes_at is None else min(self.closes_at, now)
        return replace(self, closes_at=closes_at, own_closings=own_closings)

    def hidden(self) -> "Opening":
        return replace(self.closed(), is_shown=False)


def _is_ahead(closing: float | None, grace: float = 0) -> bool:
    return closing is None or time.time() < closing + grace


class Openings(dict[str, Opening]):
    """The opening of each stage. One that the teacher has not touched is hidden."""

    def __missing__(self, stage: str) -> Opening:
        return Opening()


def read_openings(database: Database) -> Openings:
    """The openings, the one that the teacher changed last coming last."""
    rows = database.execute("SELECT stage, fields FROM openings ORDER BY rowid")
    return Openings({stage: Opening(**json.loads(fields)) for stage, fields in rows})


def set_opening(database: Database, stage: str, opening: Opening) -> None:
    database.execute("REPLACE INTO openings VALUES (?, ?)", (stage, json.dumps(asdict(opening))))
