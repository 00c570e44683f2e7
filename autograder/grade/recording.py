"""The end of a run: keep the files that were graded, and enter everything in the record at once."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.grade.request import Request
from autograder.grade.sources import Source
from autograder.grade.summary import RunSummary, summarise
from autograder.grade.variants import record_variants
from autograder.gradebook import journal
from autograder.gradebook.book import Gradebook
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.filing import Delivery, file_deliveries
from autograder.gradebook.matching import Matcher, Newcomers
from autograder.gradebook.moving import choose
from autograder.gradebook.record import Record
from autograder.gradebook.result_store import save_found_faults
from autograder.gradebook.scaling import scaling_of, set_scaling
from autograder.gradebook.stage import StageRecord, no_copy
from autograder.gradebook.tables import Setting, Version
from autograder.gradebook.worksheets import (
    absent_participants,
    forget_other_numbers,
    keep_worksheet,
    refuse_another_worksheet,
)
from autograder.intake.files import Files
from autograder.intake.status import Status
from autograder.marking.concerns import is_plain_zero
from autograder.marking.mark import MarkedCopy
from autograder.messages import Message, concatenated, say
from autograder.model import CannotGrade, Refusal


def newcomers_of(gradebook: Gradebook, request: Request, sources: Sequence[Source]) -> Newcomers | None:
    """The students that a run would add to a class, found without changing anything. None for a new class."""
    if not gradebook.exists:
        return None
    submissions, present = [source.submission for source in sources if not source.version_id], list[str]()
    with gradebook.reading() as record:
        if request.worksheet:
            stage = StageRecord(record, gradebook.course.assignment(request.stage))
            refuse_another_worksheet(stage, request.participants, [each.sender for each in submissions])
            if not submissions:
                submissions, present = absent_participants(stage, request.participants)
        return Matcher(record, request.stage, submissions, present).newcomers


def record_run(
    gradebook: Gradebook,
    request: Request,
    sources: Sequence[Source],
    results: Sequence[tuple[str, MarkedCopy]],
) -> RunSummary:
    """Record a run in one transaction. `results` are the digest and the marks of each source's files."""
    if request.only_finds_faults:
        return _record_faults(gradebook, sources, [marked for _, marked in results])
    assignment, config = gradebook.course.assignment(request.stage), gradebook.settings.config
    _refuse_wrong_deposit(
        gradebook, request, list(zip(sources, (marked for _, marked in results), strict=True))
    )
    deliveries = [
        _delivery(gradebook.classroom, source, digest, marked)
        for source, (digest, marked) in zip(sources, results, strict=True)
    ]
    with gradebook.writing() as record:
        before = StageRecord(record, assignment)
        if request.worksheet:
            forget_other_numbers(record, request.stage, request.participants)
        filed = file_deliveries(record, assignment, deliveries, config)
        if request.worksheet:
            submissions, present = absent_participants(StageRecord(record, assignment), request.participants)
            nothing = [Delivery(submission, no_copy()) for submission in submissions]
            filed.new_students += file_deliveries(record, assignment, nothing, config, present).new_students
            keep_worksheet(record, gradebook.classroom, request.stage, request.worksheet_content)
        _record_choices(record, request)
        if assignment.declares_variants and request.variations:
            record_variants(record, assignment, request.variations)
        place = {"stage": request.stage, **(journal.BY_STUDENTS if request.handed_in else {})}
        entry = journal.log(record, _description(request, len(filed.versions)), None, **place)
        return summarise(before, StageRecord(record, assignment), filed, entry)


def _record_faults(
    gradebook: Gradebook, sources: Sequence[Source], searched: Sequence[MarkedCopy]
) -> RunSummary:
    """Record the faults that a search found. The teacher decides nothing, so the journal has no entry."""
    summary = RunSummary(entry_id=None)
    if not sources:
        return summary
    with gradebook.writing() as record:
        for source, marked in zip(sources, searched, strict=True):
            sender = source.submission.sender
            summary.statuses[sender.id] = marked.copy.status
            if not marked.copy.status.gradable:
                cause = concatenated(marked.copy.remarks)
                summary.not_searched.append(say("desk.told.not-searched", name=sender.name, cause=cause))
            # The teacher may have undone the version during the search.
            elif version := record.get(Version, source.version_id):
                save_found_faults(record, version.result_id, marked)
    return summary


def _refuse_wrong_deposit(
    gradebook: Gradebook, request: Request, graded: Sequence[tuple[Source, MarkedCopy]]
) -> None:
    """Refuse a run whose copies all seem to be for something else. Nothing has been written yet."""
    deposit = [each for each in graded if not each[0].version_id] if request.copies else graded
    if not deposit or request.accepts_no_gradable_copy:
        return
    if not any(marked.copy.status.gradable for _, marked in deposit):
        deposit = sorted(deposit, key=lambda each: each[1].copy.status is Status.MISSING)
        causes = [
            (source.submission.sender.name, concatenated(marked.copy.remarks)) for source, marked in deposit
        ]
        raise Refusal(
            say("refusal.nothing-graded", cause="".join(f"\n{name}: {cause}" for name, cause in causes[:3])),
            say("refusal.nothing-graded", cause=causes[0][1]),
        )
    # Only its cases tell a lone exercise's programs from another's, which must not replace the class's.
    is_lone_exercise = gradebook.course.assignment(request.stage).is_alone
    all_fail = all(is_plain_zero(mark) for _, marked in deposit for mark in marked.marks)
    if is_lone_exercise and request.copies and gradebook.exists and len(deposit) > 2 and all_fail:
        with gradebook.reading() as record:
            if record.rows(Version, stage=request.stage):
                raise CannotGrade(
                    "No copy passes a single case, so nothing was changed. Are they another exercise's, "
                    "or is a --helper missing? If not, grade them one by one."
                )


def _delivery(classroom: Classroom, source: Source, digest: str, marked: MarkedCopy) -> Delivery:
    """Keep a source's files in `versions/`.

    They are read again, since a whole class may not fit in memory.
    """
    submission = source.submission
    if source.version_id:
        return Delivery(submission, marked, version_id=source.version_id)
    files = Files.read(submission.entries)
    if files.digest != digest:
        raise Refusal(say("refusal.files-changed", name=submission.sender.name))
    classroom.keep(files)
    earlier = []
    for entries in submission.earlier:
        classroom.keep(older := Files.read(entries))
        earlier += [older.digest] if older.digest else []
    return Delivery(
        submission,
        marked,
        digest,
        files.timestamp,
        files.secret,
        source.origin,
        earlier=earlier,
        unread=files.unread,
        amends=source.amends,
    )


def _record_choices(record: Record, request: Request) -> None:
    """Record the request's settings, and the version that it makes count."""
    if request.scaling:
        set_scaling(record, replace(scaling_of(record, request.stage), **request.scaling), request.stage)
    for name, value in request.settings.items():
        record.put(Setting(request.stage, name, value))
    if request.regrade and (version := record.get(Version, request.regrade.version_id)):
        choose(record, version)


def _description(request: Request, count: int) -> Message:
    if request.copies:
        return say("history.deposit", file=request.copies.resolve().name, count=count, stage=request.stage)
    if request.handed_in:
        return say("history.link", count=count, stage=request.stage)
    if request.worksheet:
        return say("history.worksheet", file=request.worksheet.name, stage=request.stage)
    return say("history.regrade", count=count, stage=request.stage)
