"""Tell which of a class's students handed in a copy. In doubt it is a new student, never a guess."""

import re
from collections import Counter
from collections.abc import Sequence

from autograder.gradebook import people
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.people import PLATFORM_ID, Member, bare_name, key_of
from autograder.intake.names import COPY_NUMBER, name_words, named
from autograder.intake.submission import Sender, Submission
from autograder.messages import say
from autograder.model import Refusal

# What Moodle calls everybody when marking is blind.
BLIND = re.compile(r"participante?( ?\(?\d+\)?)?", re.IGNORECASE)
# Capytale numbers namesakes in the order in which it meets them.
NUMBERED_NAMESAKE = re.compile(r"(?<=\S)\(\d+\)$")


class Roster:
    """For the `submissions` of one run. Those of one archive are never taken for one another."""

    def __init__(self, ledger: Ledger, submissions: Sequence[Submission]) -> None:
        self._ledger = ledger
        self.is_lone = sum(bool(submission.entries) for submission in submissions) == 1
        self._known = list(ledger.members.values())
        self._words = {member.id: set(map(name_words, member.names)) for member in self._known}
        self._families = {_family(name) for member in self._known for name in member.names}
        names = [_name(submission.sender) for submission in submissions if not submission.has_key]
        self._same_name = Counter(names)
        self._same_words = Counter(name_words(NUMBERED_NAMESAKE.sub("", name)) for name in names)
        self._numbered = {NUMBERED_NAMESAKE.sub("", name) for name in names if NUMBERED_NAMESAKE.search(name)}

    def find(self, submission: Submission, version: str) -> Member | None:
        student, name = submission.sender, _name(submission.sender)
        if submission.has_key:
            return next(
                (member for member in self._ledger.members.values() if student.id in member.ids), None
            )
        if submission.is_chosen:
            for member in self._known:
                if name == member.id or (name == member.name and self._is_unique(member)):
                    return member
        namesakes = self._namesakes(name)
        if self.is_lone and len(namesakes) > 1 and not PLATFORM_ID.fullmatch(student.id):
            choices = ", ".join(f"{member.name} (--student {member.id})" for member in namesakes)
            raise Refusal(
                f"Several students are named {name}. Say which: {choices}.",
                say("refusal.which-namesake", name=name),
            )
        key = self._key(submission, version)
        for member in self._known:
            if key in member.keys and self._may_be(member, name):
                return member
        if submission.is_nameless or BLIND.fullmatch(name) or not self._is_alone_of_its_name(name):
            return None
        if len(namesakes) == 1 and not _has_another_key(namesakes[0], key):
            return namesakes[0]
        return None

    def is_doubtful(self, submission: Submission) -> bool:
        """Whether a student who was not found may be one of the class all the same."""
        name = _name(submission.sender)
        if submission.has_key or BLIND.fullmatch(name):
            return False
        return submission.is_nameless or _family(name) in self._families

    def enrol(self, submission: Submission, version: str, member: Member | None) -> Member:
        """Remember how this student came, after adding them to the class if they were not found."""
        book, members = self._ledger.book, self._ledger.members
        student, name = submission.sender, _name(submission.sender)
        if member is None:
            keeps_its_id = submission.has_key or BLIND.fullmatch(name)
            student_id = student.id if keeps_its_id else named(name).id
            if not submission.has_key:
                student_id = _unused(student_id, "{}-{}", [i for each in members.values() for i in each.ids])
            member = Member(student_id, self._new_name(student), [student_id])
            member.doubted = self._ledger.stage if self.is_doubtful(submission) else ""
            members[member.id] = member
            people.add(book, member)
        elif submission.has_key or submission.is_chosen:
            return member
        elif BLIND.fullmatch(member.name) and not BLIND.fullmatch(name):
            member.name = self._new_name(student)
            people.set_name(book, member.id, member.name)
        people.remember(book, member, name, self._key(submission, version))
        return member

    def _key(self, submission: Submission, version: str) -> str:
        return key_of(version if submission.is_nameless else submission.sender.id, self._ledger.stage)

    def _namesakes(self, name: str) -> list[Member]:
        """Those of this very name or, if none, of the same words in any order, case and accents."""
        exact = [member for member in self._known if name in member.names]
        if exact and self._same_words[name_words(name)] > 1:
            return exact
        alike = [member for member in self._known if name_words(name) in self._words[member.id]]
        return exact if len(exact) == 1 and name != name.lower() else alike

    def _is_alone_of_its_name(self, name: str) -> bool:
        if self._same_name[name] > 1 or NUMBERED_NAMESAKE.sub("", name) in self._numbered:
            return False
        return self._same_words[name_words(name)] == 1 or any(name in member.names for member in self._known)

    def _may_be(self, member: Member, name: str) -> bool:
        """Two Moodle sites, or two classes, can give one number to two people."""
        is_blind = any(BLIND.fullmatch(each) for each in (name, *member.names))
        return is_blind or name_words(name) in self._words[member.id]

    def _is_unique(self, member: Member) -> bool:
        return sum(other.name == member.name for other in self._known) == 1

    def _new_name(self, student: Sender) -> str:
        taken = [member.name for member in self._ledger.members.values()]
        number = PLATFORM_ID.fullmatch(student.id)
        if number and student.name.casefold() in map(str.casefold, taken):
            return _unused(f"{_name(student)} ({number[2]})", "{} ({})", taken)
        return _unused(student.name, "{} ({})", taken)


def _name(student: Sender) -> str:
    return bare_name(student.id, student.name)


def _family(name: str) -> tuple[str, ...]:
    return name_words(COPY_NUMBER.sub("", name))


def _has_another_key(member: Member, key: str) -> bool:
    """A platform that gave this student another number takes the two for different people."""
    found = re.fullmatch(r"(.*/moodle-|vpl-)\d+", key)
    return bool(found) and any(found and other.startswith(found[1]) and other != key for other in member.keys)


def _unused(wanted: str, pattern: str, taken: Sequence[str]) -> str:
    """Some disks ignore letter case."""
    folded, text, rank = {each.casefold() for each in taken}, wanted, 1
    while text.casefold() in folded:
        rank += 1
        text = pattern.format(wanted, rank)
    return text
