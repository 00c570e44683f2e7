"""Keep Moodle's grading worksheet for a stage, after making sure that it is this stage's."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.gradebook.classroom import Classroom
from autograder.gradebook.record import Record
from autograder.gradebook.stage import StageRecord
from autograder.gradebook.tables import Setting, Version
from autograder.intake.archives import Entry
from autograder.intake.files import Files
from autograder.intake.participants import Participant, absent, match_participants
from autograder.intake.status import Status
from autograder.intake.submission import Sender, Submission
from autograder.intake.worksheet import Worksheet
from autograder.messages import say
from autograder.model import Refusal

# The name of a stage's setting that holds the digest of its worksheet, which is kept in versions/.
WORKSHEET = "worksheet"


def kept_worksheet(record: Record, classroom: Classroom, stage: str) -> Worksheet | None:
    """The last worksheet that the teacher gave for a stage. It raises a `Refusal` if its file is lost."""
    if digest := record.setting(WORKSHEET, stage):
        [(entry, data)] = classroom.kept_files(digest).contents.items()
        return Worksheet.read(data, entry.name)
    return None


def keep_worksheet(record: Record, classroom: Classroom, stage: str, data: bytes) -> None:
    files = Files({Entry(("worksheet.csv",), len(data)): data})
    classroom.keep(files)
    record.put(Setting(stage, WORKSHEET, files.digest))


def refuse_another_worksheet(
    stage: StageRecord, participants: Sequence[Participant], deposited: Sequence[Sender]
) -> None:
    """Refuse a worksheet whose numbers are not this stage's.

    Moodle draws its numbers anew for each assignment. Those of its archives can be trusted, and `deposited`
    are the senders of the archive that comes with the worksheet, if any.
    """
    from_archives = [each for each in stage.record.rows(Version) if each.moodle_prefix]
    from_archives = [each for each in from_archives if each.status != Status.WRONG_ASSIGNMENT]
    here = [final.sender for final in stage.copies() if final.sender.moodle_prefix]
    here += [sender for sender in deposited if sender.moodle_prefix]
    numbers = {participant.participant for participant in participants}
    if here:
        is_another = not any(match_participants(participants, here).values())
    else:
        elsewhere = {version.participant for version in from_archives if version.stage != stage.stage}
        is_another = 2 * len(numbers & elsewhere) > len(numbers)
    if is_another:
        raise Refusal(say("refusal.other-worksheet"))


def forget_other_numbers(record: Record, stage: str, participants: Sequence[Participant]) -> None:
    """Forget the numbers that an earlier worksheet gave, and that the new one lacks."""
    numbers = {participant.participant for participant in participants}
    for version in record.rows(Version, stage=stage, moodle_prefix="", digest=""):
        if version.participant and version.participant not in numbers:
            record.put(replace(version, participant="", sender_id=""))


def absent_participants(
    stage: StageRecord, participants: Sequence[Participant]
) -> tuple[list[Submission], list[str]]:
    """An empty submission for each row that has nothing at this stage, and the ids of those who have."""
    seen = [final for final in stage.copies() if final.version]
    other_names = {final.student.id: final.other_names for final in seen}
    return absent(participants, [final.sender for final in seen], other_names), list(other_names)
