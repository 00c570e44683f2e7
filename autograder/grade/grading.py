"""`grade_class()`: from a class's copies to its record. It prints nothing."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from autograder.course import Course
from autograder.course.scales import items_of
from autograder.grade.request import Request
from autograder.grade.sources import Source, already_in_class, deposited
from autograder.grade.variations import with_variations
from autograder.gradebook.classroom import Classroom
from autograder.intake.handouts import Handouts
from autograder.marking.further_runs import WhenToMend
from autograder.marking.mark import MarkedCopy
from autograder.marking.marker import Marker
from autograder.marking.workers import Workers
from autograder.messages import say
from autograder.model import Refusal
from autograder.recovery.work import Reading, read_submission
from autograder.run.limits import usable_cores
from autograder.run.sandbox import UNCONFINED

# What needs nbgrader is imported late. It takes as long to load as dozens of copies to mark, so it loads
# while the workers run.
if TYPE_CHECKING:
    from autograder.grade.summary import RunSummary
    from autograder.gradebook.book import Gradebook
    from autograder.gradebook.matching import Newcomers

Progress = Callable[[int, int], object]


def grade_class(
    course: Course,
    request: Request,
    *,
    jobs: int | None = None,
    sandbox: str = "",
    nbgrader_settings: Any = None,
    confirm: "Callable[[Newcomers], None]" = lambda newcomers: None,
    progress: Progress = lambda done, total: None,
) -> "RunSummary":
    """Mark the copies, then add them all to the class's record in one transaction.

    `sandbox` is a kind of `confining()`. `nbgrader_settings` is a `CourseDirectory`; by default, the class's.
    `confirm` is called if many students would be created, and raises to prevent it.
    `progress` is told how many copies are done, and out of how many.
    """
    assignment, handouts = course.assignment(request.stage), Handouts.of(course)
    classroom = Classroom.named(course.root, request.class_name)
    had_a_folder = classroom.folder.is_dir()
    # A faulty test cell or scale is refused before any copy is read.
    _ = [variant.tests for variant in (assignment, *assignment.variants.values())]
    _ = [items_of(assignment, question.id) for question in assignment.questions]

    @cache
    def gradebook() -> "Gradebook":
        from autograder.gradebook.book import Gradebook

        return Gradebook(course, classroom, nbgrader_settings)

    def ask_about_newcomers() -> None:
        from autograder.grade.recording import newcomers_of

        if (newcomers := newcomers_of(gradebook(), request, sources)) and newcomers.are_many:
            confirm(newcomers)

    with ExitStack() as open_archives:
        sources = already_in_class(gradebook(), request, handouts) if request.regrade else []
        new_sources, ignored = deposited(request, handouts, open_archives)
        sources += new_sources
        if assignment.declares_variants:
            from autograder.grade.variants import with_given_variants

            sources = with_given_variants(sources, assignment, gradebook(), request.variations or {})
        else:
            sources = with_variations(sources, request.variations)
        results, sandbox_fault = list[tuple[str, MarkedCopy]](), ""
        if sources:
            marker = Marker.confined(course, assignment, handouts, sandbox, request.private)
            results = _mark_all(marker, request, sources, jobs, ask_about_newcomers, progress)
            sandbox_fault = marker.policy.fault
        else:
            ask_about_newcomers()
        from autograder.grade.recording import record_run

        if had_a_folder and not classroom.folder.is_dir():
            # The class was renamed or deleted meanwhile. To record the run would make a second one.
            raise Refusal(say("desk.error.no-class", name=classroom.name))
        summary = record_run(gradebook(), request, sources, results)
    return replace(
        summary,
        ignored=[*ignored, *summary.ignored],
        sandbox_fault=sandbox_fault,
        unreleased=[f"{name}.ipynb" for name in course.settings.unreleased_notebooks(request.stage)],
    )


def configured_sandbox(config: Any) -> str:
    """The sandbox that `c.GradeCopies` names in nbgrader's configuration, or "" for the default."""
    return UNCONFINED if config.GradeCopies.get("unconfined") else str(config.GradeCopies.get("sandbox", ""))


def _mark_all(
    marker: Marker,
    request: Request,
    sources: Sequence[Source],
    jobs: int | None,
    meanwhile: Callable[[], None],
    progress: Progress,
) -> list[tuple[str, MarkedCopy]]:
    """For each source, the digest of the files that were graded and their marks.

    `meanwhile` is called once the workers have started.
    """
    classroom = Classroom.named(marker.course.root, request.class_name)
    when_to_mend = WhenToMend.ALWAYS if request.finds_faults else WhenToMend.FOR_THE_MARK
    digests: list[str] = []

    def read() -> Iterator[list[Reading]]:
        for source in sources:
            submission, files = source.loaded(classroom)
            digests.append(files.digest)
            yield read_submission(submission, marker.assignment, marker.handouts, source.variants)

    marked: dict[int, MarkedCopy] = {}
    with Workers(marker, read(), min(jobs or usable_cores(), len(sources)), when_to_mend) as workers:
        meanwhile()
        progress(0, len(sources))
        for index, result in workers:
            marked[index] = result
            progress(len(marked), len(sources))
    return [(digest, marked[index]) for index, digest in enumerate(digests)]
