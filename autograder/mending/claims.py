"""Check the edits that a search claims. The student's code shares its process, and could forge them."""

import json
from typing import Any

from autograder.mending.candidates import candidate_edits
from autograder.mending.candidates.vocabulary import Vocabulary
from autograder.mending.edit import Edit, Splice, after_edits
from autograder.mending.parsed import ParsedCode
from autograder.mending.search import MOST_EDITS
from autograder.mending.syntax import syntax_repairs
from autograder.mending.task import Task
from autograder.model import FaultKind
from autograder.run.inspection import compiles


def checked_edits(claim: str, task: Task) -> list[Edit]:
    """Read the edits that a search sent back. Return [] if any is not among the grader's own candidates."""
    try:
        claimed = [_edit(*fields) for fields in json.loads(claim)]
    except (ValueError, TypeError, OverflowError, RecursionError):
        return []
    code = task.code
    checked: list[Edit] = []
    if claimed and not compiles(code):
        repairs = (repair for repair in syntax_repairs(code) if list(repair) == claimed[: len(repair)])
        checked += next(repairs, ())
        code = after_edits(code, checked)
    if len(claimed) - len(checked) > MOST_EDITS:
        return []
    vocabulary = Vocabulary(task)
    for edit in claimed[len(checked) :]:
        if not compiles(code):
            return []
        parsed = ParsedCode(code, task.function)
        lines = {parsed.line_at(position) for position in (edit.at, *edit.also_at)}
        if not any(candidate.edit == edit for candidate in candidate_edits(parsed, vocabulary, lines)):
            return []
        checked.append(edit)
        code = edit.apply(code)
    return checked if compiles(code) else []


def _edit(kind: Any, at: Any, splices: Any, also_at: Any) -> Edit:
    read = tuple(Splice(int(start), int(end), str(text)) for start, end, text in splices)
    return Edit(FaultKind(kind), int(at), read, tuple(map(int, also_at)))
