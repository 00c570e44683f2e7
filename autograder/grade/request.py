"""What a run of the grader is asked to do, by the command, the desk or nbgrader."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from autograder.intake.participants import Participant
from autograder.intake.submission import Submission
from autograder.intake.worksheet import Worksheet


@dataclass(frozen=True)
class Regrade:
    """Which of the copies that a class already has are to be graded.

    By default, those newly collected in `submitted/`, and every version that counts. `includes` chooses among
    student ids. `version_id` names a single version instead, which then counts.
    """

    includes: Callable[[str], bool] = lambda student_id: True
    only_collected: bool = False
    version_id: str = ""


@dataclass(frozen=True)
class Request:
    """What to grade for a stage and a class, and what to record with it."""

    stage: str
    class_name: str = ""
    # A zip, a folder or one file. It `is_temporary` if no later copy will come from the same path.
    copies: Path | None = None
    is_temporary: bool = False
    # Whose a lone copy is: a name or an id.
    student: str = ""
    # Copies that came by the class link, at most one for each student.
    handed_in: Sequence[Submission] = ()
    regrade: Regrade | None = None
    # Moodle's grading worksheet.
    worksheet: Path | None = None
    # The fields of the stage's `Scaling` to change, and other settings of the stage, by name.
    scaling: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    # By a student's name or id, the variation of a lone exercise that they had, or the variant of a test.
    variations: Mapping[str, str] | None = None
    # Where the results will be written.
    out: Path | None = None
    # More paths to keep from students' code, such as the archive that an earlier run read.
    also_private: Sequence[Path] = ()
    # Whether to record a run in which no copy can be read. By default it is taken for a slip, and refused.
    accepts_no_gradable_copy: bool = False
    # Whether to look for the faulty lines of listed mistakes too. That takes time, and changes no mark.
    finds_faults: bool = False

    @classmethod
    def for_faults(
        cls, stage: str, class_name: str, includes: Callable[[str], bool] = lambda student_id: True
    ) -> Self:
        """The request to find the faulty lines in a class. `includes` chooses among student ids."""
        return cls(stage, class_name, regrade=Regrade(includes), finds_faults=True)

    @property
    def only_finds_faults(self) -> bool:
        """Whether the run is a mere search for faulty lines, which records no mark and no action."""
        return self.finds_faults and self.regrade is not None and self.copies is None

    @property
    def private(self) -> list[Path]:
        """The paths outside the course that students' code must not read."""
        return [path for path in (self.copies, self.out, *self.also_private) if path]

    @cached_property
    def worksheet_content(self) -> bytes:
        return self.worksheet.read_bytes() if self.worksheet else b""

    @cached_property
    def participants(self) -> list[Participant]:
        """The rows of the worksheet, if there is one."""
        return (
            Worksheet.read(self.worksheet_content, self.worksheet.name).participants if self.worksheet else []
        )
