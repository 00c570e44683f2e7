"""Start a search in the process that runs the student's code. A task goes in and edits come out, as JSON."""

import gc
import io
import json
import sys
from dataclasses import astuple
from typing import Any

from autograder.mending.answer import WORD
from autograder.mending.guard import changing_nothing, copy_of
from autograder.mending.search import Search
from autograder.mending.task import Task
from autograder.run.execute import replaced
from autograder.run.repeatable import repeatable

# Syntax trees are made by the million, and collecting garbage less often saves a fifth of the time.
OBJECTS_PER_COLLECTION = 50_000


def search(task_json: str, namespace: dict[str, Any]) -> str:
    """Search for the edits of a task. `namespace` holds the globals of a function, and is left as it is."""
    task = Task.from_json(task_json)
    thresholds, tracer = gc.get_threshold(), sys.gettrace()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    # Where a trace function enforces time limits, it makes all code ten times slower. Counts replace it.
    sys.settrace(None)
    try:
        with (
            changing_nothing() as refused,
            replaced(vars(sys), stdin=io.StringIO(), stdout=None, stderr=None),
        ):
            copied = copy_of(namespace, WORD.findall(task.code))
            # Trial 1 reverses the order of ties and of sets, so a candidate that relies on it fails.
            with repeatable(copied, number=1):
                edits = Search(task, copied).edits()
    finally:
        gc.set_threshold(*thresholds)
        sys.settrace(tracer)
    # Mended code is run again as any answer is, with no guard. So code that writes files stays unmended.
    return json.dumps([] if refused else [astuple(edit) for edit in edits])


def main() -> None:
    """Read the task of a program on standard input, and print its edits as the last line."""
    edits = search(sys.stdin.read(), {})
    print(f"\n{edits}")
