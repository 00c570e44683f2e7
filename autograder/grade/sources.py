"""Where the copies of a run come from: a deposit, the folders collected in `submitted/`, or the record."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.grade.request import Regrade, Request
from autograder.gradebook.classroom import Classroom
from autograder.intake.archives import Ungradable, copy_allowance, list_folder
from autograder.intake.deposit import open_class
from autograder.intake.files import STAMP_PATHS, Files, UnreadFile
from autograder.intake.handouts import Handouts
from autograder.intake.submission import Sender, Submission
from autograder.messages import from_data, say
from autograder.model import Refusal

if TYPE_CHECKING:
    from autograder.gradebook.book import Gradebook


@dataclass(frozen=True)
class Source:
    """A submission to grade, with the `origin`, `version_id` and `amends` that its `Delivery` will have.

    The submission of a recorded version lists only what could not be read: its other files are `kept_as` this
    digest. `variants` are those that this student was given: a test's, or one of VPL's variations.
    """

    submission: Submission
    origin: str = ""
    version_id: str = ""
    kept_as: str = ""
    amends: str = ""
    variants: tuple[str, ...] = ()

    def loaded(self, classroom: Classroom) -> tuple[Submission, Files]:
        """The submission with its files in memory, so that what is graded is what is kept."""
        if self.kept_as:
            try:
                files = classroom.kept_files(self.kept_as)
            except Refusal as lost:
                return replace(self.submission, refusal=Ungradable(lost.sentence)), Files({})
            entries = [*files.contents, *self.submission.entries]
        else:
            files = Files.read(self.submission.entries)
            entries = [entry for entry in self.submission.entries if entry.path not in STAMP_PATHS]
        # A file that could not be read stays as it is, and will give its cause when it is tried again.
        in_memory = files.in_memory
        return replace(self.submission, entries=[in_memory.get(each, each) for each in entries]), files


def deposited(request: Request, handouts: Handouts, stack: ExitStack) -> tuple[list[Source], list[str]]:
    """The request's new copies, and the files of its zip or folder that are nobody's.

    `stack` keeps the zip open.
    """
    if (path := request.copies) is None:
        return [Source(each, f"link/{each.sender.id}") for each in request.handed_in], []
    opened = open_class(path, request.stage, handouts, request.participants, request.student)
    submissions, ignored = stack.enter_context(opened)
    handed_in = [submission for submission in submissions if submission.entries]
    if len(handed_in) == 1 and handed_in[0].is_nameless and not handed_in[0].typed_name:
        raise Refusal(
            f"The name of {path.name} does not say whose copy it is. Add --student NAME.",
            say("refusal.whose-file"),
        )
    if request.is_temporary:
        return [Source(submission) for submission in submissions], ignored
    return [Source(each, f"{path.resolve()}/{each.sender.id}") for each in submissions], ignored


def already_in_class(gradebook: "Gradebook", request: Request, handouts: Handouts) -> list[Source]:
    """The copies that `request.regrade` asks for."""
    regrade = request.regrade
    assert regrade
    sources = [] if regrade.only_collected else _recorded(gradebook, request, regrade)
    if not (regrade.version_id or request.only_finds_faults):
        new = collected(gradebook, request.stage, handouts)
        sources += [source for source in new if regrade.includes(source.submission.sender.id)]
    return sources


def collected(gradebook: "Gradebook", stage: str, handouts: Handouts) -> list[Source]:
    """The copies in `submitted/` that the record does not have yet. An absent student gets an empty one."""
    from autograder.gradebook.filing import COLLECTED, last_delivery
    from autograder.gradebook.folders import collected_folders, collected_for_other_stages, digest_drawn_in

    folders = collected_folders(gradebook.settings, stage)
    submissions = [_in_folder(student_id, folder) for student_id, folder in folders.items()]
    absent = sorted(collected_for_other_stages(gradebook.settings, stage, handouts.stages))
    submissions += [Submission(Sender(student_id, student_id), has_key=True) for student_id in absent]
    submissions += _in_other_layouts(gradebook, stage, handouts)
    drawn = {student_id: digest_drawn_in(folder) for student_id, folder in folders.items()}
    sources = [
        Source(each, COLLECTED + each.sender.id, amends=drawn.get(each.sender.id, "")) for each in submissions
    ]
    if not (sources and gradebook.exists):
        return sources
    with gradebook.reading() as record:
        delivered = [last_delivery(record, stage, source.origin) for source in sources]
    contents = (Files.read(submission.entries) for submission in submissions)
    return [
        source
        for source, before, files in zip(sources, delivered, contents, strict=True)
        if before != [files.digest, files.timestamp]
    ]


def _recorded(gradebook: "Gradebook", request: Request, regrade: Regrade) -> list[Source]:
    """The record's versions to grade again. Those that were passed over may be readable by now."""
    from autograder.gradebook.filing import COLLECTED, last_delivery
    from autograder.gradebook.result_store import may_find_faults
    from autograder.gradebook.stage import StageRecord

    if not gradebook.exists:
        return []
    sources = []
    with gradebook.reading() as record:
        view = StageRecord(record, gradebook.course.assignment(request.stage))
        for student in view.roster.present:
            counting = view.counting(student)
            if regrade.version_id:
                versions = [each for each in view.versions(student) if each.id == regrade.version_id]
            elif not any(regrade.includes(each.id) for each in view.roster.with_merged(student)):
                versions = []
            elif request.only_finds_faults:
                versions = [counting] if counting and may_find_faults(view.result(counting)) else []
            else:
                versions = [*filter(None, [counting, view.ungraded(student)]), *view.passed_over(student)]
                versions += view.completing(counting) if counting else []
            sender = Sender(student.id, student.name)
            collected_digest, _ = last_delivery(record, request.stage, COLLECTED + student.id) or ("", "")
            for version in (version for version in versions if version.digest):
                unread = [UnreadFile(**file).entry for file in from_data(version.unread)]
                # A version that an earlier release recorded has a negative `handed_in_at`. Those releases put
                # every copy in `submitted/`, so its being there does not show that nbgrader collected it.
                is_collected = version.digest == collected_digest and version.handed_in_at > 0
                notes = tuple(from_data(version.notes))
                submission = Submission(sender, unread, notes, is_collected=is_collected)
                sources.append(Source(submission, version_id=version.id, kept_as=version.digest))
    return sources


def _in_folder(student_id: str, folder: Path) -> Submission:
    submission = Submission(Sender(student_id, student_id), has_key=True, is_collected=True)
    try:
        return replace(submission, entries=list(list_folder(folder, copy_allowance())))
    except Ungradable as refusal:
        return replace(submission, refusal=refusal)


def _in_other_layouts(gradebook: "Gradebook", stage: str, handouts: Handouts) -> Iterator[Submission]:
    """The copies that the teacher put in `submitted/` by hand, as `Name.ipynb` or in a platform's layout."""
    folder = gradebook.classroom.root / gradebook.settings.submitted_directory
    paths = (path for path in (*folder.glob("*"), *folder.glob("*/*")) if not path.name.startswith("."))
    if any(path.is_file() or (path.parent != folder and path.name not in handouts.stages) for path in paths):
        with suppress(Refusal), open_class(folder, stage, handouts) as (submissions, _):
            yield from (each for each in submissions if each.entries and not each.has_key)
