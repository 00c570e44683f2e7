"""What one person handed in, before the gradebook says which of its students they are."""

from dataclasses import dataclass, field
from functools import cached_property

from autograder.intake.archives import Entry, Ungradable
from autograder.intake.files import Files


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

    `notes` are remarks for the copy, such as which of several submissions was taken.
    `has_key` is true if the sender's id is already a student's id in the gradebook, as in nbgrader's folders.
    `is_collected` is true if the files came from the course's `submitted/`, where nbgrader would grade them.
    `is_chosen` is true if the teacher said whose files these are, as with `--student`.
    `is_nameless` is true if the files have a name such as `Untitled`, which does not say whose they are.
    `earlier` holds the files of the student's older submissions in the same archive, oldest first.
    `prefixed_names` are the whole names of files such as "Ada - homework", whose sender is then "Ada".
    """

    sender: Sender
    entries: list[Entry] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    refusal: Ungradable | None = None
    has_key: bool = False
    is_collected: bool = False
    is_chosen: bool = False
    is_nameless: bool = False
    earlier: list[list[Entry]] = field(default_factory=list)
    prefixed_names: tuple[str, ...] = ()

    @cached_property
    def typed_name(self) -> str:
        """The name that the student typed in their files, or "". They are read on first use."""
        # Imported late: that module compares names with `names.py`, which imports this one.
        from autograder.intake.name_in_files import name_in_files

        return name_in_files(self.entries)

    @cached_property
    def digest(self) -> str:
        """The digest under which the record keeps these files. They are read on first use."""
        return Files.read(self.entries).digest
