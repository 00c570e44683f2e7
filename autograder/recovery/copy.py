"""What was read in a student's files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.intake.status import Status


@dataclass(frozen=True)
class Copy:
    """A student's answers, and how their files were read.

    `concerns` are those of the `remarks` for which the teacher should open the copy.
    `answers` is the text of each answer cell, by its id. A blank written answer has none.
    `pictures` are those pasted in a written answer, as `data:` addresses.
    `outputs` and `figures` are what the cells of a question that the teacher marks printed and drew.
    `missing_notebooks` names those that were not handed in, of an assignment that has several.
    A test's copy was marked on its `variant`, and holds the statement of its `stated_variant`.
    `typed_name` is the name at the top of the version that was graded, whoever handed it in.
    """

    status: Status
    remarks: tuple[str, ...] = ()
    concerns: tuple[str, ...] = ()
    answers: Mapping[str, str] = field(default_factory=dict)
    pictures: Mapping[str, list[str]] = field(default_factory=dict)
    is_untouched: bool = False
    outputs: Mapping[str, str] = field(default_factory=dict)
    figures: Mapping[str, list[str]] = field(default_factory=dict)
    missing_notebooks: Sequence[str] = ()
    variant: str = ""
    stated_variant: str = ""
    typed_name: str = ""
