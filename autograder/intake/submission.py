"""What one person handed in, before the gradebook says which of its students they are."""

from dataclasses import dataclass, field

from autograder.intake.archives import Entry, Ungradable


@dataclass(frozen=True)
class Sender:
    """Whoever handed in some files, as the platform or the file's name calls them.

    `id` is the platform's own, such as `moodle-123`, or else is made from the `name`.
    `participant` is Moodle's number for a stage, and `moodle_prefix` how a feedback file's name must begin.
    """

    id: str
    name: str
    participant: str = ""
    moodle_prefix: str = ""


@dataclass
class Submission:
    """A student's files, with paths that start inside their own folder, or why they could not be listed.

    `has_key` says that the student's id is the gradebook's already, and `is_chosen` that the teacher named
    them. `is_nameless` is true where the files bear a name that anyone's could. `earlier` are older deposits.
    """

    sender: Sender
    entries: list[Entry] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    refusal: Ungradable | None = None
    has_key: bool = False
    is_chosen: bool = False
    is_nameless: bool = False
    earlier: list[list[Entry]] = field(default_factory=list)
