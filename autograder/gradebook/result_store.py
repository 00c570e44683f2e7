"""Keep what the grader made of a version, whole, so that its feedback can be drawn again in any language."""

import hashlib
import json
import zlib
from dataclasses import asdict, replace
from functools import lru_cache

from autograder.gradebook.record import Record
from autograder.gradebook.tables import Result
from autograder.intake.status import Status
from autograder.marking.mark import Mark, MarkedCopy
from autograder.messages import from_data, language, to_data
from autograder.model import Fault, Report
from autograder.recovery.copy import Copy

# Enough for a term of several classes, so that the desk decodes no result twice.
RESULTS_IN_MEMORY = 2500
# The id of the row that holds the faults which were found later, on request, in the answers of a result.
FOUND_FAULTS = "{result_id}/faults"


def save_result(record: Record, marked: MarkedCopy) -> str:
    """Store a result and return its id. Equal results share one row."""
    marks = [
        {**vars(mark), "report": None if mark.report is None else mark.report.to_stored()}
        for mark in marked.marks
    ]
    text = json.dumps(to_data({"copy": vars(marked.copy), "marks": marks})).encode()
    result_id = hashlib.sha256(text).hexdigest()[:32]
    record.put(Result(result_id, zlib.compress(text, 1)))
    return result_id


def load_result(record: Record, result_id: str) -> MarkedCopy:
    """A stored result, with any faults that were found since, and its messages in today's language."""
    [result] = record.rows(Result, id=result_id)
    marked = _decoded(result.content, language())
    found = record.get(Result, FOUND_FAULTS.format(result_id=result_id)) if may_find_faults(marked) else None
    return _with_found_faults(result.content, found.content, language()) if found else marked


def may_find_faults(marked: MarkedCopy) -> bool:
    """Whether a copy has a wrong answer whose faulty lines have not been looked for."""
    return any(mark.report is not None and mark.report.may_find_faults for mark in marked.marks)


def save_found_faults(record: Record, result_id: str, searched: MarkedCopy) -> None:
    """Store beside a result the faults that a later run found in its answers, and nothing else of that run.

    The result and its version stay as they are. So no mark moves, even if the tests have changed since, and
    the journal has nothing to undo.
    """
    row_id = FOUND_FAULTS.format(result_id=result_id)
    earlier = record.get(Result, row_id)
    found = json.loads(zlib.decompress(earlier.content)) if earlier else {}
    reports = {mark.question: mark.report for mark in load_result(record, result_id).marks}
    for mark in searched.marks:
        before, after = reports.get(mark.question), mark.report
        if before is None or after is None or after.code != before.code:
            continue
        if before.may_find_faults and not after.may_find_faults:
            found[mark.question] = {"faults": list(map(asdict, after.faults)), "mended": mark.mended}
    if found:
        record.put(Result(row_id, zlib.compress(json.dumps(found).encode(), 1)))


@lru_cache(RESULTS_IN_MEMORY)
def _with_found_faults(content: bytes, found_content: bytes, spoken: str) -> MarkedCopy:
    marked, found = _decoded(content, spoken), json.loads(zlib.decompress(found_content))
    marks = []
    for mark in marked.marks:
        if mark.report is not None and mark.question in found:
            faults = [Fault(**fault) for fault in found[mark.question]["faults"]]
            report = replace(mark.report, faults=faults, may_find_faults=False)
            mark = replace(mark, report=report, mended=found[mark.question]["mended"])
        marks.append(mark)
    return MarkedCopy(marked.copy, tuple(marks))


@lru_cache(RESULTS_IN_MEMORY)
def _decoded(content: bytes, _language: str) -> MarkedCopy:
    data = from_data(json.loads(zlib.decompress(content)))
    copy = data["copy"]
    copy |= {"status": Status(copy["status"])} | {name: tuple(copy[name]) for name in ("remarks", "concerns")}
    marks = []
    for mark in data["marks"]:
        mark |= {name: tuple(mark[name]) for name in ("notes", "concerns")}
        mark["report"] = mark["report"] and Report.from_stored(mark["report"])
        marks.append(Mark(**mark))
    return MarkedCopy(Copy(**copy), tuple(marks))
