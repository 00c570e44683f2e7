"""Read a notebook of `autograded/`, in which earlier releases kept a copy's answers and its reports."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.gradebook.autograded import KEY, WORD_JOINER
from autograder.intake.status import Status
from autograder.marking.mark import Mark
from autograder.model import Report
from autograder.recovery.copy import Copy

# The keys of a cell's metadata for a written answer shown as a block of code, and for its pictures.
IS_FENCED, PICTURES_OF = "autograder_fenced", "pictures_of"


@dataclass(frozen=True)
class OldNotebook:
    """A copy as it was graded. Its sentences are plain text, in the language of that day.

    `marks` are by question. `questions` gives the question that each answer cell belongs to.
    `old_digest` names the files that were graded, and is empty in format 1.
    `sender` has the student's "participant" and "moodle_prefix", which format 1 kept nowhere else.
    """

    copy: Copy
    marks: Mapping[str, Mark] = field(default_factory=dict)
    questions: Mapping[str, str] = field(default_factory=dict)
    old_digest: str = ""
    sender: Mapping[str, str] = field(default_factory=dict)


def read_old_notebook(path: Path) -> OldNotebook | None:
    """Read a notebook, or give None if it is lost or damaged.

    One that is only held open by another program raises `OSError`, so that the upgrade can be tried again.
    """
    if not path.is_file():
        return None
    content = path.read_bytes()
    try:
        return _parsed(json.loads(content))
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def questions_by_cell(cells: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """The question that each answer or graded cell belongs to. `cells` are nbgrader's metadata, in order."""
    questions: dict[str, str] = {}
    since_last_question = []
    for cell in cells:
        is_question = cell.get("grade") or cell.get("task")
        if is_question or cell.get("solution"):
            since_last_question.append(cell["grade_id"])
        if is_question:
            questions |= dict.fromkeys(since_last_question, cell["grade_id"])
            since_last_question = []
    return questions


def _parsed(notebook: Mapping[str, Any]) -> OldNotebook:
    cells = notebook["cells"]
    questions = questions_by_cell(cell["metadata"].get("nbgrader", {}) for cell in cells)
    answers, pictures = _answers_and_pictures(cells)
    if KEY not in notebook["metadata"]:
        # nbgrader alone wrote this notebook, and the marks are in its tables.
        return OldNotebook(Copy(Status.GRADED, answers=answers), questions=questions)
    stored = notebook["metadata"][KEY]
    copy = Copy(
        status=Status(stored["status"]),
        remarks=tuple(stored["remarks"]),
        concerns=tuple(stored.get("look", ())),
        answers=answers,
        pictures=pictures,
        is_untouched=stored.get("is_untouched", False),
    )
    marks = {mark["question"]: _mark(mark) for mark in stored["marks"]}
    return OldNotebook(copy, marks, questions, stored.get("version", ""), stored["student"])


def _answers_and_pictures(cells: Iterable[Any]) -> tuple[dict[str, str], dict[str, list[str]]]:
    answers, pictures = {}, {}
    for cell in cells:
        metadata, source = cell["metadata"], "".join(cell["source"])
        if IS_FENCED in metadata:
            source = "\n".join(source.split("\n")[1:-1])
        if source and metadata.get("nbgrader", {}).get("solution"):
            answers[metadata["nbgrader"]["grade_id"]] = source.replace(WORD_JOINER, "")
        elif PICTURES_OF in metadata:
            pictures[metadata[PICTURES_OF]] = re.findall(r"data:[^)]+", source)
    return answers, pictures


def _mark(stored: Mapping[str, Any]) -> Mark:
    return Mark(
        question=stored["question"],
        points=stored["points"],
        maximum=stored["maximum"],
        report=Report.from_stored(stored["report"]) if stored["report"] else None,
        notes=tuple(stored.get("notes", ())),
        concerns=(stored["flag"],) if stored.get("flag") else (),
        ticked=stored.get("ticked", {}),
        proposed=stored.get("proposed"),
    )
