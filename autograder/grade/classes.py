"""Open what the teacher downloaded, and list its students with those of Moodle's worksheet."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.grade.archives import (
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
from autograder.grade.handouts import Handouts
from autograder.grade.students import (
    COPY_NUMBER,
    Submission,
    holds_a_class,
    name_words,
    named,
    sort_by_student,
)
from autograder.gradebook.records import Refusal, Student
from autograder.messages import say
from autograder.model import CannotGrade

Words = tuple[str, ...]
# Without the worksheet, only its name tells a team from a student.
TEAM = re.compile(r"(default )?(groupe?|grupo|team|.quipe|bin.me|trin.me)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Enrolled:
    """A row of Moodle's worksheet. `group` is filled for team work."""

    participant: str
    name: str
    group: str = ""


@contextmanager
def open_class(
    source: Path, stage: str, handouts: Handouts, roster: Sequence[Enrolled] = (), student: str = ""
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
        submissions, strays = sort_by_student(entries, origin, stage, handouts)
        if not any(entry.name for submission in submissions for entry in submission.entries):
            raise Refusal(say("refusal.no-copy", file=source.name))
        if student:
            submissions, strays = [_chosen(student, submissions, strays, entries)], []
        else:
            submissions += absent(roster, [submission.student for submission in submissions])
        _tell_apart(submissions)
        yield submissions, ["/".join(entry.path) for entry in strays]


def match_roster(roster: Sequence[Enrolled], students: Iterable[Student]) -> dict[str, list[Student]]:
    """For each participant number, the students whose copy it may be. Only a lone one is certain.

    Moodle's archive is matched by number, or by group name for team work, where the number is the
    group's. Other archives have names alone.
    """
    groups = {name_words(row.group) for row in roster if row.group}
    by_number: dict[str, list[Student]] = defaultdict(list)
    by_group: dict[Words, list[Student]] = defaultdict(list)
    by_name: dict[Words, list[Student]] = defaultdict(list)
    for student in students:
        words = name_words(COPY_NUMBER.sub("", student.name))
        if student.moodle_prefix and words in groups:
            by_group[words].append(student)
        elif student.participant:
            by_number[student.participant].append(student)
        else:
            by_name[words].append(student)
    namesakes: dict[Words, int] = defaultdict(int)
    for row in roster:
        namesakes[name_words(row.name)] += row.participant not in by_number
    return {
        row.participant: by_number.get(row.participant)
        or by_group.get(name_words(row.group))
        # One copy for two namesakes is as uncertain as two copies for one row.
        or by_name.get(name_words(row.name), []) * namesakes[name_words(row.name)]
        for row in roster
    }


def moodle_prefixes(
    students: Sequence[Student], roster: Sequence[Enrolled]
) -> tuple[dict[Student, list[str]], list[str]]:
    """How the names of each student's feedback files must begin, and the teams that can have none.

    Moodle reads the number in a team's folder as a participant's, so that name would reach a stranger.
    A team's page goes to each member instead, which takes the worksheet.
    """
    groups = {name_words(row.group) for row in roster if row.group}
    matches = match_roster(roster, students)
    prefixes: dict[Student, list[str]] = {}
    teams = []
    for student in students:
        rows = [row for row in roster if matches[row.participant] == [student]]
        if groups:
            is_team = not rows or name_words(COPY_NUMBER.sub("", student.name)) in groups
        else:
            is_team = not rows and bool(TEAM.match(student.name))
        if student.moodle_prefix and not is_team:
            prefixes[student] = [student.moodle_prefix]
        elif rows:
            prefixes[student] = [
                f"{re.sub(r'[_/]', ' ', row.name)}_{row.participant}_assignsubmission_file/" for row in rows
            ]
        elif student.moodle_prefix:
            teams.append(student.name)
    return prefixes, teams


def _list(source: Path, stack: ExitStack) -> list[Entry]:
    if source.is_dir():
        return list(list_folder(source, class_allowance()))
    if (entry := file_entry(source)).suffix != ".zip":
        return [entry]
    return list(list_zip(stack.enter_context(open_zip(source, say("archive.this-file"))), class_allowance()))


def _chosen(name: str, found: list[Submission], strays: list[Entry], entries: list[Entry]) -> Submission:
    authors = {
        COPY_NUMBER.sub("", submission.student.name)
        for submission in found
        if not submission.is_nameless and any(NOTEBOOK_NAME.search(each.name) for each in submission.entries)
    }
    if len(authors) > 1 or holds_a_class(entry.path for entry in entries):
        raise Refusal("--student is for one copy, and there are several.", say("refusal.several-copies"))
    platform = found[0].student
    student = replace(named(name), participant=platform.participant, moodle_prefix=platform.moodle_prefix)
    return Submission(
        student, found[0].entries if len(found) == 1 and not strays else entries, is_chosen=True
    )


def absent(roster: Sequence[Enrolled], students: list[Student]) -> list[Submission]:
    matches = match_roster(roster, students)
    if roster and not any(matches.values()):
        raise Refusal(say("refusal.other-worksheet"))
    return [
        Submission(Student(f"moodle-{row.participant}", row.name, row.participant))
        for row in roster
        if not matches[row.participant]
    ]


def _tell_apart(submissions: list[Submission]) -> None:
    """Give namesakes their number. An absent student may also share theirs with a Moodle group."""
    names = Counter(submission.student.name.casefold() for submission in submissions)
    taken: Counter[str] = Counter()
    for submission in submissions:
        student = submission.student
        taken[student.id.casefold()] += 1
        if (rank := taken[student.id.casefold()]) > 1 and not submission.entries:
            student = replace(student, id=f"{student.id}-{rank}")
        if names[student.name.casefold()] > 1:
            number = student.id.removeprefix("moodle-").removeprefix("vpl-")
            student = replace(student, name=f"{student.name} ({number})") if number != student.id else student
        submission.student = student
