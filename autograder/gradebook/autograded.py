"""The notebooks of `autograded/`, which Formgrader shows: the released text, the answers and their reports.

They hold no solution and no hidden test. They are drawn from the record, and never read back.
"""

import html
import json
import re
from pathlib import Path
from typing import Any

from autograder.course.assignment import Assignment
from autograder.course.scales import closed_cell
from autograder.course.slots import Role, Slot
from autograder.gradebook.final import FinalCopy, report_html, report_to_show
from autograder.marking.mark import Mark

# The key of a notebook's metadata that tells ours from one that nbgrader alone wrote.
KEY = "autograder"
KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}
# Formgrader shows Markdown with its HTML, links and images, in the teacher's own session.
ACTIVE_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|\](?=[(:])|\\(?=href|url|require)")
WORD_JOINER = "\u2060"


def notebook_of(final: FinalCopy, assignment: Assignment, part: Assignment) -> bytes:
    """One notebook of a copy, with the grader's work alone: Formgrader adds the teacher's marks itself."""
    copy = final.copy
    graded = {question: mark.graded for question, mark in final.marks.items() if mark.graded}
    # Formgrader shows what was ticked under the closed cell, just above the box for the question's mark.
    marks = graded | {cell.name: graded[each] for each in graded if (cell := closed_cell(assignment, each))}
    cells = []
    if remarks := [*copy.remarks, *(concern for mark in graded.values() for concern in mark.concerns)]:
        text = inert("\n".join(f"- {remark}" for remark in remarks))
        cells.append({"cell_type": "markdown", "id": "grader-remarks", "metadata": {}, "source": text})
    for slot in part.in_variant(copy.variant).slots:
        name = assignment.name_of(part, slot.name)
        cells.append(_cell(slot, copy.answers.get(name, ""), marks.get(name)))
        texts = ["" if slot.is_answer else copy.answers.get(name, ""), copy.outputs.get(name, "")]
        pictures = [*copy.pictures.get(name, ()), *copy.figures.get(name, ())]
        if any(texts) or pictures:
            cells.append(_cell_below(slot, texts, pictures))
    drawn_from = {"drawn_from": final.version.id if final.version else ""}
    metadata = {"kernelspec": KERNELSPEC, "language_info": {"name": "python"}, KEY: drawn_from}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, ensure_ascii=False).encode(errors="replace")


def is_our_notebook(path: Path) -> bool:
    """Whether this grader wrote the file, which may then be deleted."""
    try:
        return KEY in json.loads(path.read_bytes())["metadata"]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return False


def inert(markdown: str) -> str:
    """Markdown that reads the same, but in which an invisible character breaks each tag, link and image."""
    return ACTIVE_MARKUP.sub(lambda found: found[0] + WORD_JOINER, markdown)


def _cell(slot: Slot, answer: str, mark: Mark | None) -> dict[str, Any]:
    source = answer if slot.is_answer else slot.released
    cell: dict[str, Any] = {
        "cell_type": slot.master.kind,
        "id": slot.master.id or f"cell-{slot.index}",
        "metadata": slot.master.metadata,
        "source": source,
    }
    if slot.role is Role.WRITTEN and source:
        cell["source"] = _as_typed(source)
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


def _as_typed(text: str) -> str:
    """Text as a block of code. Markdown would read `6**2 + 8**2` as bold type, and join the lines."""
    fence = "~" * max([3, *(len(run) + 1 for run in re.findall("~+", text))])
    return f"{fence}text\n{inert(text)}\n{fence}"


def _cell_below(slot: Slot, texts: list[str], pictures: list[str]) -> dict[str, Any]:
    """What goes under a question's own cell: the work on a task, outputs, pictures and figures."""
    blocks = [*map(_as_typed, filter(None, texts)), *(f"![]({picture})" for picture in pictures)]
    return {
        "cell_type": "markdown",
        "id": f"grader-pictures-{slot.index}",
        "metadata": {},
        "source": "\n\n".join(blocks),
    }


def _output(mark: Mark) -> dict[str, Any]:
    """The output of a test cell. Its plain text is the points, which is how nbgrader reads a test cell."""
    shown = "".join(f"<p>{html.escape(note)}</p>" for note in mark.notes)
    if (report := report_to_show(mark.report, mark.points, mark.maximum, mark.notes)) is not None:
        shown += report_html(report)
    data = {"text/plain": repr(mark.points)}
    if shown:
        data["text/html"] = shown
    return {"output_type": "execute_result", "execution_count": None, "metadata": {}, "data": data}
