"""What `autograder grade` and `nbgrader autograde` print about a run."""

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from autograder.grade.summary import RunSummary
from autograder.gradebook.scaling import Scaling
from autograder.intake.status import Status
from autograder.messages import listed, number, say
from autograder.results.publish import MOODLE_ARCHIVE, WORKSHEET_FILE, Results


def remembered_scaling(scaling: Scaling, given: Collection[str]) -> Iterator[str]:
    """The options of an earlier run that still hold. `given` are the fields that this run has set."""
    if scaling.out_of and "out_of" not in given:
        yield say("terminal.as-last-time", option=f"--out-of {scaling.out_of:g}")
    if scaling.step != Scaling.step and "step" not in given:
        option = "--round-up" if scaling.rounds_up else "--round"
        yield say("terminal.as-last-time", option=f"{option} {scaling.step:g}")


def notices(summary: RunSummary) -> Iterator[str]:
    """What the teacher should know that no file of the results says."""
    if summary.sandbox_fault:
        yield say("terminal.in-webassembly", cause=summary.sandbox_fault)
    for change in sorted(summary.changes, key=lambda change: change.name):
        before, after = (
            say("terminal.no-mark") if points is None else number(points)
            for points in (change.before, change.after)
        )
        yield say("terminal.changed", name=f"{change.name}, {change.question}", before=before, after=after)
    if summary.removed_questions:
        yield say("terminal.removed", names=", ".join(sorted(summary.removed_questions)))
    for message_id, concerned in summary.by_notice.items():
        yield say(message_id, count=len(concerned), names=", ".join(concerned))
    if summary.may_be_another_class:
        yield say("terminal.another-class")


def concerns(results: Results) -> Iterator[str]:
    """Each copy to look at, with why. A lone exercise has no desk to show them."""
    for final in results.copies:
        if final.concerns:
            yield say("terminal.look", name=final.name, reasons=" ".join(final.concerns))


def overview(summary: RunSummary, results: Results, out: Path, how_to_mark: str) -> Iterator[str]:
    """How many copies were graded, what is left to do, and where the files are."""
    statuses, copies = Counter(summary.statuses.values()), results.copies
    if statuses:
        yield (
            ", ".join(
                say("terminal.status." + each, count=statuses[each]) for each in Status if statuses[each]
            )
            + "."
        )
    if len(copies) != len(summary.statuses):
        yield say("terminal.students", count=len(copies))
    unlisted = [final.name for final in copies if final.student.place is None]
    if 0 < len(unlisted) < len(copies):
        yield say("terminal.not-listed", names=", ".join(unlisted))
    if to_look_at := sum(final.needs_a_look and final.copy.status.gradable for final in copies):
        yield say("terminal.to-check", count=to_look_at)
    if waiting := sum(bool(final.waiting) for final in copies):
        yield f"{say('terminal.provisional', count=waiting)} {how_to_mark}"
    yield say(
        "terminal.files", report=out / "report.html", marks=out / "marks.xlsx", feedback=out / "feedback"
    )
    yield from _for_moodle(results, out)


def _for_moodle(results: Results, out: Path) -> Iterator[str]:
    has_archive = MOODLE_ARCHIVE in results.files
    if has_archive:
        yield say("terminal.for-moodle", file=out / MOODLE_ARCHIVE)
    if results.teams:
        yield say("desk.files.teams-left-out", names=listed(results.teams))
        yield "  " + say("terminal.teams-need-sheet")
    elif has_archive and not results.worksheet:
        yield "  " + say("terminal.if-teams")
    if filled := results.worksheet:
        yield say("terminal.worksheet", file=out / WORKSHEET_FILE)
        yield "  " + say("desk.sheet-filled", count=filled.done, total=filled.total)
        for reason, names in filled.notes.items():
            yield "  " + say("desk.sheet." + reason, names=listed(names))
