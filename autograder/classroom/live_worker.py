"""What runs in a worker process of the live grader: the marking of a copy of any stage."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import psutil

from autograder.classroom.progress import RunResult, result_of
from autograder.course.watching import WatchedCourse
from autograder.intake.archives import Entry
from autograder.intake.handouts import Handouts
from autograder.intake.submission import Sender, Submission
from autograder.marking.further_runs import WhenToMend
from autograder.marking.marker import Marker
from autograder.marking.workers import become_a_worker, close_at_exit
from autograder.recovery.work import read_submission

# Each marker keeps a sandbox running. A class works on one or two stages at a time.
MOST_MARKERS = 3

_watched: WatchedCourse
_sandbox: str
# By stage, the last used coming last: a marker, and the function that closes its sandbox.
_markers: dict[str, tuple[Marker, Callable[[], object]]] = {}


def start(root: Path, sandbox: str) -> None:
    global _watched, _sandbox
    _watched, _sandbox = WatchedCourse(root), sandbox
    become_a_worker()
    # Saves, and the teacher's own work, come before the board.
    psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else 10)


def warm_up(stage: str) -> None:
    _marker_of(stage).warm_up()


def run_copy(
    stage: str, entries: Sequence[Entry], variants: Sequence[str], when_to_mend: WhenToMend
) -> RunResult:
    marker = _marker_of(stage)
    submission = Submission(Sender("", ""), list(entries))
    readings = read_submission(submission, marker.assignment, marker.handouts, variants)
    return result_of(marker.mark(readings, when_to_mend), marker.assignment)


def _marker_of(stage: str) -> Marker:
    course = _watched.course
    for name, (marker, close) in list(_markers.items()):
        needs_room = stage not in _markers and len(_markers) >= MOST_MARKERS
        if needs_room or marker.course is not course:
            close()
            del _markers[name]
    if stage not in _markers:
        marker = Marker.confined(
            course, course.assignment(stage).with_checkpoints, Handouts.of(course), _sandbox
        )
        _markers[stage] = marker, close_at_exit(marker)
    _markers[stage] = _markers.pop(stage)
    return _markers[stage][0]
