"""Tell which of a student's notebooks is which, in an assignment that has several."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.course.assignment import Assignment
from autograder.intake.archives import Entry, stem_of
from autograder.intake.handouts import clues_in
from autograder.notebook import Notebook
from autograder.recovery.contents import Contents


def contents_by_part(contents: Contents, parts: Sequence[Assignment]) -> list[Contents]:
    """For each part, the copy without the notebooks that are another part's."""
    if len(parts) == 1:
        return [contents]
    owners = {entry: _part_of(entry, notebook, parts) for entry, notebook in contents.notebooks}
    return [
        replace(contents, notebooks=[each for each in contents.notebooks if owners[each[0]] is part])
        for part in parts
    ]


def is_named_after(entry: Entry, notebook: Notebook, part: Assignment) -> bool:
    """Whether a notebook bears the name of a part, and holds at least half of its graded cells."""
    grade_ids = {cell.grade_id for cell in notebook.cells}
    kept = sum(question.id in grade_ids for question in part.questions)
    return stem_of(entry.name) == part.notebook and 2 * kept >= max(1, len(part.questions))


def _part_of(entry: Entry, notebook: Notebook, parts: Sequence[Assignment]) -> Assignment:
    """The part that a notebook is named after or, since students rename files, is most like."""
    own = set(clues_in(notebook.cells))

    def likeness(part: Assignment) -> tuple[bool, float, bool]:
        theirs = set(clues_in(part.master.cells))
        shared = len(own & theirs) / max(1, len(own | theirs))
        return is_named_after(entry, notebook, part), shared, stem_of(entry.name) == part.notebook

    return max(parts, key=likeness)
