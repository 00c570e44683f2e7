"""Keep what the grader made of a version, whole, so that its feedback can be drawn again in any language."""

import hashlib
import json
import zlib
from functools import lru_cache

from autograder.gradebook.record import Record
from autograder.gradebook.tables import Result
from autograder.intake.status import Status
from autograder.marking.mark import Mark, MarkedCopy
from autograder.messages import from_data, language, to_data
from autograder.model import Report
from autograder.recovery.copy import Copy

# Enough for a term of several classes, so that the desk decodes no result twice.
RESULTS_IN_MEMORY = 2500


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
    """A stored result, with its messages in today's language."""
    [result] = record.rows(Result, id=result_id)
    return _decoded(result.content, language())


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
