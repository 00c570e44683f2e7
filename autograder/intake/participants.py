"""Match the rows of Moodle's grading worksheet with the copies."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from autograder.intake.names import name_words, words_without_number
from autograder.intake.submission import Sender, Submission
from autograder.messages import say
from autograder.model import Refusal

Words = tuple[str, ...]
# By a sender's id, the names that they go by besides their own.
OtherNames = Mapping[str, Iterable[str]]
# Without the worksheet, only its name tells a team from a student.
TEAM = re.compile(r"(default )?(groupe?|grupo|team|.quipe|bin.me|trin.me)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Participant:
    """A row of Moodle's worksheet. `participant` is its number, and `group` is filled for team work."""

    participant: str
    name: str
    group: str = ""


def match_participants(
    participants: Sequence[Participant], senders: Iterable[Sender], other_names: OtherNames | None = None
) -> dict[str, list[Sender]]:
    """For each participant's number, the senders whose copy may be theirs. Only a lone one is certain.

    Moodle's archive is matched by number, or by group name for team work, where the number is the
    group's. Other archives have names alone.
    """
    groups = {name_words(row.group) for row in participants if row.group}
    by_number: dict[str, list[Sender]] = defaultdict(list)
    by_group: dict[Words, list[Sender]] = defaultdict(list)
    by_name: dict[Words, list[Sender]] = defaultdict(list)
    for sender in senders:
        names = _words_of(sender, other_names)
        if sender.moodle_prefix and names & groups:
            by_group[min(names & groups)].append(sender)
        elif sender.participant:
            by_number[sender.participant].append(sender)
        else:
            for words in names:
                by_name[words].append(sender)
    unnumbered = [row for row in participants if row.participant not in by_number]
    claims = Counter(sender for row in unnumbered for sender in by_name.get(name_words(row.name), ()))
    matches = {}
    for row in participants:
        # One copy for two rows is as uncertain as two copies for one row, so it is listed twice.
        named = [each for each in by_name.get(name_words(row.name), ()) for _ in range(claims[each])]
        matches[row.participant] = (
            by_number.get(row.participant) or by_group.get(name_words(row.group)) or named
        )
    return matches


def moodle_prefixes(
    senders: Sequence[Sender], participants: Sequence[Participant], other_names: OtherNames
) -> tuple[dict[Sender, list[str]], list[str]]:
    """How the names of each sender's feedback files must begin, and the teams that can have none.

    Moodle reads the number in a team's folder as a participant's, so that name would reach a stranger.
    A team's page goes to each member instead, which takes the worksheet.
    """
    groups = {name_words(row.group) for row in participants if row.group}
    matches = match_participants(participants, senders, other_names)
    prefixes: dict[Sender, list[str]] = {}
    teams = []
    for sender in senders:
        rows = [row for row in participants if matches[row.participant] == [sender]]
        if groups:
            is_team = not rows or bool(_words_of(sender, other_names) & groups)
        else:
            is_team = not rows and bool(TEAM.match(sender.moodle_prefix))
        if sender.moodle_prefix and not is_team:
            prefixes[sender] = [sender.moodle_prefix]
        elif rows:
            prefixes[sender] = [
                f"{re.sub(r'[_/]', ' ', row.name)}_{row.participant}_assignsubmission_file/" for row in rows
            ]
        elif sender.moodle_prefix:
            teams.append(sender.name)
    return prefixes, teams


def absent(
    participants: Sequence[Participant], senders: Sequence[Sender], other_names: OtherNames | None = None
) -> list[Submission]:
    """An empty submission for each participant who is none of these senders."""
    matches = match_participants(participants, senders, other_names)
    if participants and not any(matches.values()):
        raise Refusal(say("refusal.other-worksheet"))
    return [
        Submission(Sender(f"moodle-{row.participant}", row.name, row.participant))
        for row in participants
        if not matches[row.participant]
    ]


def _words_of(sender: Sender, other_names: OtherNames | None) -> set[Words]:
    names = [sender.name, *(other_names or {}).get(sender.id, ())]
    return {words_without_number(name) for name in names}
