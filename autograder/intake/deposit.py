"""Open what the teacher downloaded, and list its students with those of Moodle's worksheet."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from autograder.intake.archives import (
    NOTEBOOK_NAME,
    Entry,
    Ungradable,
    class_allowance,
    file_entry,
    list_folder,
    list_zip,
    open_zip,
    stem_of,
)
from autograder.intake.handouts import Handouts
from autograder.intake.names import COPY_NUMBER, named
from autograder.intake.participants import Participant, absent
from autograder.intake.platforms import holds_a_class, sort_by_student
from autograder.intake.submission import Submission
from autograder.messages import say
from autograder.model import CannotGrade, Refusal


@contextmanager
def open_class(
    source: Path, stage: str, handouts: Handouts, roster: Sequence[Participant] = (), student: str = ""
) -> Iterator[tuple[list[Submission], list[str]]]:
    """The submissions of a zip, a folder or a lone copy, and the files that are nobody's.

    No file is read yet. Students of `roster` who have no copy get an empty submission.
    With `student`, all the files are that student's.
    """
    with ExitStack() as stack:
        try:
            entries = _list(source, stack)
        except Ungradable as refusal:
            raise Refusal(say("labelled", label=source, text=refusal), str(refusal)) from refusal
        except OSError as error:
            raise CannotGrade(f"{error.filename or source}: {error.strerror}.") from error
        origin = stem_of(source.resolve().name) if source.is_file() else source.resolve().name
        # The site's zip of a student's work is one copy, whatever its notebooks are called.
        if source.is_file() and any(entry.path == ("autograder-site.json",) for entry in entries):
            entries = [file_entry(source)]
        submissions, strays = sort_by_student(entries, origin, stage, handouts)
        if not any(entry.name for submission in submissions for entry in submission.entries):
            raise Refusal(say("refusal.no-copy", file=source.name))
        if student:
            submissions, strays = [_chosen(student, submissions, strays, entries)], []
        else:
            submissions += absent(roster, [submission.sender for submission in submissions])
        _tell_apart(submissions)
        yield submissions, ["/".join(entry.path) for entry in strays]


def _list(source: Path, stack: ExitStack) -> list[Entry]:
    if source.is_dir():
        return list(list_folder(source, class_allowance()))
    if (entry := file_entry(source)).suffix != ".zip":
        return [entry]
    return list(list_zip(stack.enter_context(open_zip(source, say("archive.this-file"))), class_allowance()))


def _chosen(name: str, found: list[Submission], strays: list[Entry], entries: list[Entry]) -> Submission:
    authors = {
        COPY_NUMBER.sub("", submission.sender.name)
        for submission in found
        if not submission.is_nameless and any(NOTEBOOK_NAME.search(each.name) for each in submission.entries)
    }
    if len(authors) > 1 or holds_a_class(entry.path for entry in entries):
        raise Refusal("--student is for one copy, and there are several.", say("refusal.several-copies"))
    platform = found[0].sender
    student = replace(named(name), participant=platform.participant, moodle_prefix=platform.moodle_prefix)
    return Submission(
        student, found[0].entries if len(found) == 1 and not strays else entries, is_chosen=True
    )


def _tell_apart(submissions: list[Submission]) -> None:
    """Give namesakes their number. An absent student may also share theirs with a Moodle group."""
    names = Counter(submission.sender.name.casefold() for submission in submissions)
    taken: Counter[str] = Counter()
    for submission in submissions:
        student = submission.sender
        taken[student.id.casefold()] += 1
        if (rank := taken[student.id.casefold()]) > 1 and not submission.entries:
            student = replace(student, id=f"{student.id}-{rank}")
        if names[student.name.casefold()] > 1:
            number = student.id.removeprefix("moodle-").removeprefix("vpl-")
            student = replace(student, name=f"{student.name} ({number})") if number != student.id else student
        submission.sender = student
