"""Open what the teacher downloaded, and list its students with those of Moodle's worksheet."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from autograder.intake.archives import (
    Entry,
    Ungradable,
    class_allowance,
    file_entry,
    list_folder,
    list_zip,
    open_zip,
    stem_of,
    why_unreadable,
)
from autograder.intake.handouts import Handouts
from autograder.intake.names import COPY_NUMBER, named
from autograder.intake.participants import Participant, absent
from autograder.intake.plain_folders import is_notebook
from autograder.intake.platforms import holds_a_class, sort_by_student
from autograder.intake.submission import Submission
from autograder.messages import say
from autograder.model import Refusal


@contextmanager
def open_class(
    source: Path, stage: str, handouts: Handouts, participants: Sequence[Participant] = (), student: str = ""
) -> Iterator[tuple[list[Submission], list[str]]]:
    """Open a zip, a folder or a lone copy, and give its submissions and the files that are nobody's.

    The submissions' files can be read until the block ends. The `participants` of Moodle's worksheet who
    have no copy get an empty submission. With `student`, all the files are that student's.
    """
    with ExitStack() as stack:
        try:
            entries = _list_deposit(source, stack)
        except Ungradable as refusal:
            raise Refusal(say("labelled", label=source, text=refusal), refusal.cause) from refusal
        except OSError as error:
            raise Refusal(why_unreadable(say("quoted", text=source), error)) from error
        origin = stem_of(source.resolve().name) if source.is_file() else source.resolve().name
        submissions, strays = sort_by_student(entries, origin, stage, handouts)
        if not any(entry.name for submission in submissions for entry in submission.entries):
            raise Refusal(say("refusal.no-copy", file=source.name))
        if student:
            submissions, strays = [_submission_of(student, submissions, strays, entries)], []
        else:
            submissions += absent(participants, [submission.sender for submission in submissions])
        _tell_namesakes_apart(submissions)
        yield submissions, ["/".join(entry.path) for entry in strays]


def _list_deposit(source: Path, stack: ExitStack) -> list[Entry]:
    """The files of a folder, of a zip or of a lone file. A zip stays open for as long as `stack`."""
    if source.is_dir():
        # Open the folder now, so that a failure refuses the whole deposit. `list_folder` would only report it
        # as one student's unreadable file.
        next(source.iterdir(), None)
        return list(list_folder(source, class_allowance()))
    entry = file_entry(source)
    if entry.suffix != ".zip":
        return [entry]
    archive = stack.enter_context(open_zip(source, say("archive.this-file")))
    return list(list_zip(archive, class_allowance()))


def _submission_of(
    name: str, found: list[Submission], strays: list[Entry], entries: list[Entry]
) -> Submission:
    """All the files as the submission of the student whom the teacher named, unless they are a class."""
    notebook_authors = set()
    for submission in found:
        if not submission.is_nameless and any(map(is_notebook, submission.entries)):
            notebook_authors.add(COPY_NUMBER.sub("", submission.sender.name))
    if len(notebook_authors) > 1 or holds_a_class(entry.path for entry in entries):
        raise Refusal("--student is for one copy, and there are several.", say("refusal.several-copies"))
    on_platform = found[0].sender
    sender = replace(
        named(name), participant=on_platform.participant, moodle_prefix=on_platform.moodle_prefix
    )
    files = found[0].entries if len(found) == 1 and not strays else entries
    return Submission(sender, files, is_chosen=True)


def _tell_namesakes_apart(submissions: list[Submission]) -> None:
    """Add the platform's number to the names that several students bear, and make the ids distinct."""
    name_counts = Counter(submission.sender.name.casefold() for submission in submissions)
    id_counts: Counter[str] = Counter()
    for submission in submissions:
        sender = submission.sender
        id_counts[sender.id.casefold()] += 1
        rank = id_counts[sender.id.casefold()]
        # Moodle numbers groups and participants apart, so an absent student may have a group's number.
        if rank > 1 and not submission.entries:
            sender = replace(sender, id=f"{sender.id}-{rank}")
        number = sender.id.removeprefix("moodle-").removeprefix("vpl-")
        if name_counts[sender.name.casefold()] > 1 and number != sender.id:
            sender = replace(sender, name=f"{sender.name} ({number})")
        submission.sender = sender
