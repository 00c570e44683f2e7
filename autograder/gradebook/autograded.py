"""The notebooks of `autograded/`: the released text, the student's answers, and each test's report.

They hold no solution and no hidden test. Their metadata keeps the marks, from which feedback is made.
"""

import html
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.course.assignment import Assignment, Role, Slot
from autograder.course.scales import closed_cell
from autograder.intake.status import Status
from autograder.intake.submission import Sender
from autograder.marking.mark import Mark, MarkedCopy
from autograder.messages import language
from autograder.model import Report
from autograder.recovery.copy import Copy
from autograder.show.html import render_html

KEY = "autograder"
IS_FENCED = "autograder_fenced"
PICTURES_OF = "pictures_of"
KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}
# Formgrader shows Markdown with its HTML, links and images, in the teacher's own session.
ACTIVE_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|\](?=[(:])|\\(?=href|url|require)")
WORD_JOINER = "\u2060"


def notebook_of(marked: MarkedCopy, assignment: Assignment) -> dict[str, Any]:
    copy, marks = marked.copy, {mark.question: mark for mark in marked.marks}
    # Formgrader shows what was ticked under the closed cell, just above the box for the question's mark.
    marks |= {cell.name: mark for mark in marked.marks if (cell := closed_cell(assignment, mark.question))}
    cells = []
    if remarks := [*copy.remarks, *(each for mark in marked.marks for each in mark.concerns)]:
        text = inert("\n".join(f"- {remark}" for remark in remarks))
        cells.append({"cell_type": "markdown", "id": "grader-remarks", "metadata": {}, "source": text})
    for slot in assignment.slots:
        cells.append(_cell(slot, copy, marks.get(slot.name)))
        if slot.name in copy.pictures:
            cells.append(_pictures_cell(slot, copy.pictures[slot.name]))
    metadata = {"kernelspec": KERNELSPEC, "language_info": {"name": "python"}, KEY: _stored_marks(marked)}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def read_marked(path: Path) -> MarkedCopy | None:
    """The copy as it was graded, even if the cases have changed since. None if the notebook is lost.

    A notebook that nbgrader alone wrote has its answers, and no marks.
    """
    try:
        notebook = json.loads(path.read_bytes())
        kept = notebook["metadata"].get(KEY)
        marked = _restored_marks(kept) if kept else MarkedCopy(Copy(Sender("", ""), Status.GRADED))
        answers, pictures = {}, {}
        for cell in notebook["cells"]:
            roles, source = cell["metadata"].get("nbgrader", {}), "".join(cell["source"])
            if IS_FENCED in cell["metadata"]:
                source = source.partition("\n")[2].rpartition("\n")[0]
            if roles.get("solution") and source:
                answers[roles["grade_id"]] = source.replace(WORD_JOINER, "")
            elif PICTURES_OF in cell["metadata"]:
                pictures[cell["metadata"][PICTURES_OF]] = re.findall(r"data:[^)]+", source)
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return replace(marked, copy=replace(marked.copy, answers=answers, pictures=pictures))


def _restored_marks(kept: dict[str, Any]) -> MarkedCopy:
    copy = Copy(
        Sender(**kept["student"]),
        Status(kept["status"]),
        tuple(kept["remarks"]),
        tuple(kept.get("look", ())),
        version=kept.get("version", ""),
        is_untouched=kept.get("is_untouched", False),
    )
    for mark in kept["marks"]:
        if flag := mark.pop("flag", ""):
            mark["concerns"] = [flag]
    reports = [mark["report"] and Report.from_stored(mark["report"]) for mark in kept["marks"]]
    marks = (Mark(**{**mark, "report": report}) for mark, report in zip(kept["marks"], reports, strict=True))
    return MarkedCopy(copy, tuple(marks))


def _stored_marks(marked: MarkedCopy) -> dict[str, Any]:
    copy = marked.copy
    marks = [
        {**vars(mark), "report": None if mark.report is None else mark.report.to_stored()}
        for mark in marked.marks
    ]
    return {
        "language": language(),
        "student": vars(copy.student),
        "status": copy.status,
        "remarks": copy.remarks,
        "look": copy.concerns,
        "version": copy.version,
        "is_untouched": copy.is_untouched,
        "marks": marks,
    }


def inert(markdown: str) -> str:
    """It reads the same, but an invisible character breaks each tag, link and image."""
    return ACTIVE_MARKUP.sub(lambda found: found[0] + WORD_JOINER, markdown)


def _cell(slot: Slot, copy: Copy, mark: Mark | None) -> dict[str, Any]:
    source = copy.answers.get(slot.name, "") if slot.is_answer else slot.released
    cell: dict[str, Any] = {
        "cell_type": slot.master.kind,
        "id": slot.master.id or f"cell-{slot.index}",
        "metadata": slot.master.metadata,
        "source": source,
    }
    if slot.role is Role.WRITTEN and source:
        # Markdown would read `6**2 + 8**2` as bold type, and join the lines.
        fence = "~" * max([3, *(len(run) + 1 for run in re.findall("~+", source))])
        cell["source"] = f"{fence}text\n{inert(source)}\n{fence}"
        cell["metadata"] = {**slot.master.metadata, IS_FENCED: True}
    if slot.master.kind == "code":
        cell |= {
            "execution_count": None,
            "outputs": [_output(mark)] if mark and slot.role is Role.TEST else [],
        }
        if mark and mark.notes and slot.role is Role.CLOSED:
            cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "\n".join(mark.notes)}]
    elif slot.role is Role.TEXT and slot.master.attachments:
        cell["attachments"] = slot.master.attachments
    return cell


def _pictures_cell(slot: Slot, pictures: list[str]) -> dict[str, Any]:
    return {
        "cell_type": "markdown",
        "id": f"grader-pictures-{slot.index}",
        "metadata": {PICTURES_OF: slot.name},
        "source": "\n\n".join(f"![]({picture})" for picture in pictures),
    }


def _output(mark: Mark) -> dict[str, Any]:
    """Its plain text is the score, which is how nbgrader reads a test cell."""
    shown = "".join(f"<p>{html.escape(note)}</p>" for note in mark.notes)
    shown += render_html(mark.shown_report) if mark.shown_report is not None else ""
    data = {"text/plain": repr(mark.points)}
    if shown:
        data["text/html"] = shown
    return {"output_type": "execute_result", "execution_count": None, "metadata": {}, "data": data}
