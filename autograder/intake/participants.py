"""Match the rows of Moodle's grading worksheet with the copies."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from autograder.intake.names import COPY_NUMBER, name_words
from autograder.intake.submission import Sender, Submission
from autograder.messages import say
from autograder.model import Refusal

Words = tuple[str, ...]
# Without the worksheet, only its name tells a team from a student.
TEAM = re.compile(r"(default )?(groupe?|grupo|team|.quipe|bin.me|trin.me)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Participant:
    """A row of Moodle's worksheet. `group` is filled for team work."""

    participant: str
    name: str
    group: str = ""


def match_roster(roster: Sequence[Participant], students: Iterable[Sender]) -> dict[str, list[Sender]]:
    """For each participant number, the students whose copy it may be. Only a lone one is certain.

    Moodle's archive is matched by number, or by group name for team work, where the number is the
    group's. Other archives have names alone.
    """
    groups = {name_words(row.group) for row in roster if row.group}
    by_number: dict[str, list[Sender]] = defaultdict(list)
    by_group: dict[Words, list[Sender]] = defaultdict(list)
    by_name: dict[Words, list[Sender]] = defaultdict(list)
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
    students: Sequence[Sender], roster: Sequence[Participant]
) -> tuple[dict[Sender, list[str]], list[str]]:
    """How the names of each student's feedback files must begin, and the teams that can have none.

    Moodle reads the number in a team's folder as a participant's, so that name would reach a stranger.
    A team's page goes to each member instead, which takes the worksheet.
    """
    groups = {name_words(row.group) for row in roster if row.group}
    matches = match_roster(roster, students)
    prefixes: dict[Sender, list[str]] = {}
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


def absent(roster: Sequence[Participant], students: list[Sender]) -> list[Submission]:
    matches = match_roster(roster, students)
    if roster and not any(matches.values()):
        raise Refusal(say("refusal.other-worksheet"))
    return [
        Submission(Sender(f"moodle-{row.participant}", row.name, row.participant))
        for row in roster
        if not matches[row.participant]
    ]
