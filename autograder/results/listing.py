"""An answer as people read it: the student's own text, with the faults that were found on its lines.

Students see this too, so it holds nothing of the edits that mend an answer.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from autograder.course.assignment import Assignment
from autograder.course.slots import Role
from autograder.gradebook.answers import answer_of
from autograder.gradebook.final import FinalMark
from autograder.messages import listed, say
from autograder.model import Fault, Report
from autograder.recovery.copy import Copy


@dataclass(frozen=True)
class Listing:
    """A piece of an answer. `faults` names the kind of fault on each faulty line, the first line being 1."""

    text: str
    is_code: bool
    faults: Mapping[int, str] = field(default_factory=dict)


def listings_of(copy: Copy, mark: FinalMark, assignment: Assignment) -> list[Listing]:
    """All that a student wrote for a question. The cell that failed its test is a listing of its own."""
    tested = tested_listing(mark.report)
    listings: list[Listing] = []
    for slot, text in answer_of(copy, mark.question.id, assignment):
        if tested is None or slot.role is Role.WRITTEN:
            listings.append(Listing(text, slot.role is not Role.WRITTEN))
            continue
        # The text of an answer joins the student's cells. Lines are numbered within the one that was tested.
        before, cell, after = text.partition(tested.text.strip())
        listings += _other_code(before, tested)
        if cell and tested not in listings:
            listings.append(tested)
        listings += _other_code(after, tested)
    return listings if tested is None or tested in listings else [*listings, tested]


def tested_listing(report: Report | None) -> Listing | None:
    """The cell that failed its test, with its faulty lines. None if the report does not keep that cell."""
    if report is None or not report.code:
        return None
    kinds = {}
    for line, faults in faults_by_line(report.faults).items():
        kinds[line] = listed(map(kind_in_words, dict.fromkeys(fault.kind for fault in faults)))
    return Listing(report.code.rstrip(), is_code=True, faults=kinds)


def faults_by_line(faults: Iterable[Fault]) -> dict[int, list[Fault]]:
    """The faults of each faulty line, in the order of the lines."""
    by_line = defaultdict(list)
    for fault in faults:
        for line in fault.lines:
            by_line[line].append(fault)
    return dict(sorted(by_line.items()))


def kind_in_words(kind: str) -> str:
    """The phrase for a kind of fault, such as "a condition"."""
    return say(f"fault.{kind}")


def _other_code(text: str, tested: Listing) -> Sequence[Listing]:
    """A listing of some code around the tested cell, or none if that cell shows all its lines already."""
    shown = {line.strip() for line in tested.text.split("\n")}
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    # The grader itself puts `%%writefile` above a program that was handed in as a file.
    if all(line in shown or line.startswith("%%writefile") for line in lines):
        return []
    return [Listing(text.strip("\n"), is_code=True)]
