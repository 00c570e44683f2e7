"""Tell which of a class's students handed in a copy. In doubt it is a new student, never a guess."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from autograder.gradebook.record import Record
from autograder.gradebook.students import Roster, restored, unused, with_name
from autograder.gradebook.tables import Student, Version
from autograder.gradebook.typed_names import ClassNames
from autograder.intake.names import may_be_one_person, name_words, words_without_number
from autograder.intake.submission import Sender, Submission
from autograder.messages import Message, listed, say
from autograder.model import Refusal

PLATFORM_ID = re.compile(r"(moodle|vpl)-(\d+)")
# What Moodle calls everybody when marking is blind.
BLIND = re.compile(r"participante?( ?\(?\d+\)?)?", re.IGNORECASE)
# Capytale numbers namesakes in the order in which it meets them.
NUMBERED_NAMESAKE = re.compile(r"(?<=\S)\(\d+\)$")
# This many new students in a known class are worth a question, however many others were recognised.
MANY_NEWCOMERS = 5


@dataclass
class Aliases:
    """What one student is known by: their `names`, the `keys` that platforms gave them, and their `files`.

    Each of the `files` is the stage and the digest of one of their versions.
    """

    student: Student
    names: set[str] = field(default_factory=set)
    keys: set[str] = field(default_factory=set)
    files: set[tuple[str, str]] = field(default_factory=set)

    def has_words_of(self, name: str) -> bool:
        return name_words(name) in map(name_words, self.names)


@dataclass(frozen=True)
class Newcomers:
    """The `names` of a deposit that are no known student's for sure.

    `strangers` is how many of them resemble no name of the class. Of the class's students, the deposit names
    `recognised`, and leaves out `absent`.
    """

    names: Sequence[str]
    strangers: int
    recognised: int
    absent: int
    has_list: bool

    @property
    def are_many(self) -> bool:
        """Whether to ask the teacher before adding them. A class's first copies are no surprise."""
        is_known_class = self.has_list or self.recognised + self.absent >= 2
        return is_known_class and (
            len(self.names) >= MANY_NEWCOMERS or self._exceeds_recognised(len(self.names))
        )

    @property
    def question(self) -> Message:
        """What the teacher is asked before these students are added."""
        return say("desk.told.many-new", count=len(self.names), names=listed(self.names))

    @property
    def suggest_another_class(self) -> bool:
        """Whether most of the deposit is new to the class, and most of the class is not in the deposit."""
        return self._exceeds_recognised(self.strangers) and self._exceeds_recognised(self.absent)

    def _exceeds_recognised(self, count: int) -> bool:
        return count >= 2 and count > self.recognised


def aliases_of_students(record: Record, roster: Roster) -> dict[str, Aliases]:
    """Each student's own aliases, by id. They are those of the versions that are filed under the student."""
    aliases = {each.id: Aliases(each, {each.name, *each.former_names}) for each in roster.rows.values()}
    for version in record.rows(Version):
        if version.digest:
            aliases[version.student_id].files.add((version.stage, version.digest))
        if version.sender_name:
            aliases[version.student_id].names.add(version.sender_name)
        if version.sender_id:
            aliases[version.student_id].keys.add(key_of(version.sender_id, version.stage))
    return aliases


def key_of(sender_id: str, stage: str) -> str:
    """A sender's id, with its scope. VPL's and nbgrader's follow a user; any other holds for one stage."""
    return sender_id if sender_id.startswith(("vpl-", "nbgrader/")) else f"{stage}/{sender_id}"


def _own_sender(submission: Submission, digest: str) -> Sender:
    """Whoever handed in these files, as the platform or the files' names tell, in the record's form."""
    sender = submission.sender
    if submission.has_key:
        return replace(sender, id=f"nbgrader/{sender.id}", name="")
    if submission.is_chosen:
        return replace(sender, id="", name="")
    if submission.is_nameless:
        # A file called `devoir.ipynb` could be anyone's, and only its content can be recognised.
        sender = replace(sender, id=digest or submission.digest)
    return replace(sender, name=bare_name(sender))


def _is_known_by_file_name(submission: Submission) -> bool:
    """Whether only the files' names say whose they are. A name typed inside may then be used too."""
    sender = submission.sender
    is_from_platform = submission.has_key or sender.moodle_prefix or PLATFORM_ID.fullmatch(sender.id)
    return bool(submission.entries) and not (is_from_platform or submission.is_chosen)


def _as_newcomer(submission: Submission) -> Sender:
    """The sender as a new student would be called: by their typed name if the files' names say nothing."""
    if submission.is_nameless and submission.typed_name:
        return replace(submission.sender, name=submission.typed_name)
    return submission.sender


def bare_name(sender: Sender) -> str:
    """A sender's name without the platform's number, which was added to tell namesakes apart."""
    found = PLATFORM_ID.fullmatch(sender.id)
    return sender.name.removesuffix(f" ({found[2]})") if found else sender.name


class Matcher:
    """Finds the students of one deposit. Two `submissions` of one archive are never taken for one person.

    `present` are the ids of students whom the deposit also names, and who were recognised by other means.
    """

    def __init__(
        self, record: Record, stage: str, submissions: Sequence[Submission], present: Collection[str] = ()
    ) -> None:
        self._stage, self._roster = stage, Roster(record)
        self._own = aliases_of_students(record, self._roster)
        self._known = [self._with_merged(student) for student in self._roster.students.values()]
        self._known_by_id = {known.student.id: known for known in self._known}
        self._by_words: dict[tuple[str, ...], list[Aliases]] = {}
        for known in self._known:
            for words in set(map(name_words, known.names)):
                self._by_words.setdefault(words, []).append(known)
        self._known_words = {words_without_number(name) for known in self._known for name in known.names}
        self.is_lone = sum(bool(submission.entries) for submission in submissions) == 1
        names = [bare_name(submission.sender) for submission in submissions if not submission.has_key]
        self._same_name = Counter(names)
        self._same_words = Counter(name_words(NUMBERED_NAMESAKE.sub("", name)) for name in names)
        self._numbered = {NUMBERED_NAMESAKE.sub("", name) for name in names if NUMBERED_NAMESAKE.search(name)}
        self._submissions, self._class_names = submissions, ClassNames(self._roster)
        self._trusts_names = True
        self._claimants = self._claimants_by_student()
        self.newcomers = self._count_newcomers(submissions, present)
        # In what seems to be another class's archive, a known name is more likely a namesake's.
        self._trusts_names = self.newcomers.has_list or not self.newcomers.suggest_another_class

    def find(self, submission: Submission, digest: str = "") -> Student | None:
        """The student to file these files under, or None if no student is theirs for sure.

        If two students were merged, it is the one whose name or number the files bear: should the merge be
        undone, the files then stay with the right one.

        The answer is the same before the copies are marked and while they are filed. The files' `digest` may
        be left out: they are then read if it is needed.
        """
        sender, name = submission.sender, bare_name(submission.sender)
        key = key_of(_own_sender(submission, digest).id, self._stage)
        if submission.has_key and sender.id in self._roster.rows:
            return self._roster.rows[sender.id]
        known = self._by_sender(submission, digest) or self._by_content(submission, digest)
        if known is None:
            self._refuse_lone_namesake(submission)
            return None
        merged = [self._own[each.id] for each in self._roster.with_merged(known.student)]
        return max(merged, key=lambda own: (key in own.keys, own.has_words_of(name))).student

    def sender_to_record(self, submission: Submission, digest: str) -> Sender:
        """What to remember of whoever handed in these files, so as to recognise them next time."""
        if not self._by_sender(submission, digest):
            is_enrolled_as_typed = submission.is_nameless and submission.typed_name
            if is_enrolled_as_typed or self._by_content(submission, digest):
                # A name such as `my homework` must not become this student's: a classmate may use it next.
                return Sender(digest, "")
        return _own_sender(submission, digest)

    def enrol(self, submission: Submission) -> Student:
        """Add a student for files that `find` could give to nobody."""
        sender = _as_newcomer(submission)
        name = bare_name(sender)
        if submission.has_key:
            student_id = sender.id
        elif BLIND.fullmatch(name):
            student_id = unused(sender.id, "{}-{}", self._roster.rows)
        else:
            student_id = self._roster.unused_id(name)
        doubted_stage = self._stage if self.is_doubtful(submission) else ""
        self._roster.enter(
            student := Student(student_id, self._new_name(sender), doubted_stage=doubted_stage)
        )
        return student

    def update(self, student: Student, submission: Submission, digest: str) -> None:
        """Change a known student as their new submission requires.

        One who had left with their copies is back, unless these are those same files. One who was known only
        from an archive of blind marking gets their true name.
        """
        owner = self._roster.owner(student.id)
        if owner.left_with_copies and digest and (self._stage, digest) not in self._own[student.id].files:
            self._roster.enter(restored(owner))
            student = self._roster.rows[student.id]
        is_named = not (
            submission.has_key or submission.is_chosen or BLIND.fullmatch(bare_name(submission.sender))
        )
        if is_named and BLIND.fullmatch(student.name):
            self._roster.enter(with_name(student, self._new_name(submission.sender), ""))

    def is_doubtful(self, submission: Submission) -> bool:
        """Whether files that `find` gave to nobody may be a known student's all the same."""
        name = bare_name(submission.sender)
        if BLIND.fullmatch(name):
            return False
        if self.newcomers.has_list or submission.has_key:
            return self.newcomers.has_list
        if submission.is_nameless and submission.typed_name:
            names = [name for known in self._known for name in known.names]
            names += [_as_newcomer(each).name for each in self._others(submission)]
            return any(may_be_one_person(submission.typed_name, name) for name in names)
        return submission.is_nameless or self.bears_a_known_name(submission)

    def bears_a_known_name(self, submission: Submission) -> bool:
        return words_without_number(bare_name(_as_newcomer(submission))) in self._known_words

    def _count_newcomers(self, submissions: Sequence[Submission], present: Collection[str]) -> Newcomers:
        found = [self.find(submission) for submission in submissions]
        # Students who left with their copies were another class's: to drop those again is the same slip.
        found = [
            each if each and not self._roster.owner(each.id).left_with_copies else None for each in found
        ]
        new = [each for each, student in zip(submissions, found, strict=True) if not student]
        recognised = {self._roster.owner(student.id).id for student in found if student} | set(present)
        # Namesakes are never matched, and yet they are no sign of another class.
        new_words = {words_without_number(bare_name(_as_newcomer(each))) for each in new}
        recognised |= {
            each.student.id
            for each in self._known
            if not each.student.is_removed and new_words & set(map(words_without_number, each.names))
        }
        strangers = sum(not self.bears_a_known_name(each) for each in new)
        absent = sum(student.id not in recognised for student in self._roster.present)
        names = [_as_newcomer(each).name for each in new]
        return Newcomers(names, strangers, len(recognised), absent, self._roster.has_list)

    def _with_merged(self, student: Student) -> Aliases:
        aliases = Aliases(student)
        for each in self._roster.with_merged(student):
            aliases.names |= self._own[each.id].names
            aliases.keys |= self._own[each.id].keys
            aliases.files |= self._own[each.id].files
        return aliases

    def _by_sender(self, submission: Submission, digest: str) -> Aliases | None:
        """Find a submission's student by what the platform, the teacher or the files' names say."""
        key = key_of(_own_sender(submission, digest).id, self._stage)
        if not submission.has_key:
            return self._by_prefixed_name(submission, digest) or self._recognised(submission, key, digest)
        if submission.sender.id in self._own:
            return self._known_by_id[self._roster.owner(submission.sender.id).id]
        return self._by_login(submission.sender.id, key)

    def _by_prefixed_name(self, submission: Submission, digest: str) -> Aliases | None:
        """Find the student of files such as `DUPONT Jean (2) - test`, where the prefix alone would not."""
        if not submission.prefixed_names:
            return None
        # An earlier release took the whole name for the student's, or else that of the folder around the
        # file. The files stay with that student, so that the class does not have their work twice.
        for known in self._known:
            if not known.names.isdisjoint(submission.prefixed_names):
                return known
        # A browser's "(2)" ends a file's name, so a number within the prefix is the class's own.
        if namesake := self._class_names.numbered_namesake(submission.sender.name):
            return self._known_by_id[namesake.id]
        # The digest covers the files' paths. Where those hold the name, no classmate's copy can have it.
        if any(entry.name.startswith(submission.prefixed_names) for entry in submission.entries):
            files = (self._stage, digest or submission.digest)
            holders = [known for known in self._known if files in known.files]
            return holders[0] if len(holders) == 1 else None
        return None

    def _by_content(self, submission: Submission, digest: str) -> Aliases | None:
        """Find the student of files whose own names identify nobody, by the name that is typed in them."""
        if not (self._known and _is_known_by_file_name(submission) and _typed_names(submission)):
            return None
        if known := self._filed_by_typed_name(submission, digest):
            return known
        known = self._by_typed_name(submission) if self._trusts_names else None
        return known if known and self._claimants[known.student.id] <= {submission.sender.id} else None

    def _filed_by_typed_name(self, submission: Submission, digest: str) -> Aliases | None:
        """The student under whom these same files were filed earlier, because of the name typed in them."""
        key = key_of(digest or submission.digest, self._stage)
        holders = [known for known in self._known if key in known.keys]
        if len(holders) != 1 or not submission.typed_name:
            return None
        # Two folders may hold the very same file, and only one of them is that student's.
        others = filter(_is_known_by_file_name, self._others(submission))
        return None if any(each.digest == submission.digest for each in others) else holders[0]

    def _others(self, submission: Submission) -> list[Submission]:
        return [each for each in self._submissions if each.sender.id != submission.sender.id]

    def _by_typed_name(self, submission: Submission) -> Aliases | None:
        """The only student who may have typed the name in these files, whoever else claims them."""
        # A file that is named after two namesakes is one of theirs, whatever a third student typed in it.
        namesakes = [] if submission.is_nameless else self._namesakes(bare_name(submission.sender))
        for name in _typed_names(submission):
            if len(bearers := self._class_names.bearers(name)) == 1:
                known = self._known_by_id[bearers[0].id]
                return known if not namesakes or known in namesakes else None
        return None

    def _claimants_by_student(self) -> dict[str, set[str]]:
        """By student id, the ids of the deposit's senders whose files may be that student's."""
        claimants: dict[str, set[str]] = defaultdict(set)
        for submission in self._submissions if self._known else ():
            if not any(entry.name for entry in submission.entries):
                continue
            known = self._by_sender(submission, "")
            if not known and _is_known_by_file_name(submission):
                known = self._filed_by_typed_name(submission, "") or self._by_typed_name(submission)
            namesakes = [] if submission.is_nameless else self._namesakes(bare_name(submission.sender))
            for each in [known] if known else namesakes:
                claimants[each.student.id].add(submission.sender.id)
        return claimants

    def _is_a_lone_namesake(self, submission: Submission) -> bool:
        """Whether the deposit is one copy, and is named after several students."""
        if submission.has_key or submission.is_nameless or PLATFORM_ID.fullmatch(submission.sender.id):
            return False
        return self.is_lone and len(self._namesakes(bare_name(submission.sender))) > 1

    def _refuse_lone_namesake(self, submission: Submission) -> None:
        """Refuse a lone copy that is named after several students. The teacher can say which is meant."""
        if self._is_a_lone_namesake(submission):
            name = bare_name(submission.sender)
            students = [each.student for each in self._namesakes(name)]
            choices = ", ".join(f"{student.name} (--student {student.id})" for student in students)
            raise Refusal(
                f"Several students are named {name}. Say which: {choices}.",
                say("refusal.which-namesake", name=name),
            )

    def _by_login(self, login: str, key: str) -> Aliases | None:
        """Find the student behind a login of nbgrader's. `dupont_jean` is Jean Dupont of the class list."""
        seen_before = [known for known in self._known if key in known.keys]
        listed = [
            each for each in self._by_words.get(name_words(login), ()) if each.student.place is not None
        ]
        candidates = seen_before or listed
        return candidates[0] if len(candidates) == 1 else None

    def _recognised(self, submission: Submission, key: str, digest: str) -> Aliases | None:
        """Find a submission's student.

        The teacher's word comes first, then the platform's key, then a unique name.
        """
        name = bare_name(submission.sender)
        if submission.is_chosen:
            for known in self._known:
                if name in (known.student.id, self._roster.shown_name(known.student)):
                    return known
        namesakes = self._namesakes(name)
        if self._is_a_lone_namesake(submission):
            return None
        holders = [known for known in self._known if key in known.keys and _may_be(known, name)]
        # A key that was made from a file's name is no surer than that name, unless the files are the same.
        if len(holders) == 1 and (self._trusts_names or PLATFORM_ID.fullmatch(submission.sender.id)):
            return holders[0]
        for known in holders:
            if (self._stage, digest or submission.digest) in known.files:
                return known
        if submission.is_nameless or BLIND.fullmatch(name) or not self._is_alone_of_its_name(name):
            return None
        if self._trusts_names and len(namesakes) == 1 and not _has_another_key(namesakes[0], key):
            return namesakes[0]
        return None

    def _namesakes(self, name: str) -> list[Aliases]:
        """The students of this very name or, failing that, of its words in any order, case and accents."""
        alike = self._by_words.get(name_words(name), [])
        exact = [known for known in alike if name in known.names]
        if exact and self._same_words[name_words(name)] > 1:
            return exact
        # A name in small letters, as Capytale writes them, has lost what could tell two students apart.
        return exact if len(exact) == 1 and name != name.lower() else alike

    def _is_alone_of_its_name(self, name: str) -> bool:
        """Whether no other submission of this deposit could be taken for this one."""
        if self._same_name[name] > 1 or NUMBERED_NAMESAKE.sub("", name) in self._numbered:
            return False
        return self._same_words[name_words(name)] == 1 or any(name in known.names for known in self._known)

    def _new_name(self, sender: Sender) -> str:
        """A name that no student has yet. A namesake gets the platform's number, or else a rank."""
        taken = [student.name for student in self._roster.students.values()]
        # The namesakes of the class list are shown with a rank, and their subjects bear it.
        taken += map(self._roster.shown_name, self._roster.students.values())
        number = PLATFORM_ID.fullmatch(sender.id)
        if number and sender.name.casefold() in map(str.casefold, taken):
            return unused(f"{bare_name(sender)} ({number[2]})", "{} ({})", taken)
        return unused(sender.name, "{} ({})", taken)


def _typed_names(submission: Submission) -> list[str]:
    """The names that a student typed: the one that the site put before a file's name, then the one inside."""
    prefix = submission.sender.name if submission.prefixed_names else ""
    return [name for name in (prefix, submission.typed_name) if name]


def _may_be(known: Aliases, name: str) -> bool:
    """Whether a known key can be trusted. Two Moodle sites, or two classes, can give one to two people."""
    is_blind = any(BLIND.fullmatch(each) for each in (name, *known.names))
    return is_blind or known.has_words_of(name)


def _has_another_key(known: Aliases, key: str) -> bool:
    """Whether the platform gave this student another number, and so takes the two for different people."""
    found = re.fullmatch(r"(.*/moodle-|vpl-)\d+", key)
    return found is not None and any(other.startswith(found[1]) and other != key for other in known.keys)
