"""One stage of a class's record: which version counts for each student, and which of the teacher's marks."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace
from functools import cache, cached_property

from sqlalchemy import select

from autograder.casebook import case_key
from autograder.course.assignment import Assignment, Question
from autograder.gradebook.answers import answer_key, answer_of
from autograder.gradebook.final import FinalCopy, FinalMark, SetAside
from autograder.gradebook.record import Record
from autograder.gradebook.result_store import load_result, save_result
from autograder.gradebook.scale import Scale
from autograder.gradebook.students import Roster
from autograder.gradebook.subjects import VariantRecord
from autograder.gradebook.tables import TABLES, ManualMark, Settlement, Student, Version, short_digest
from autograder.gradebook.typed_names import ClassNames
from autograder.intake.status import Status
from autograder.intake.submission import Sender
from autograder.marking.joining import with_earlier_notebooks
from autograder.marking.mark import MarkedCopy
from autograder.messages import concatenated, from_data, identity, say, to_data
from autograder.model import CannotGrade
from autograder.recovery.copy import Copy

# What a version is worth. A later one never takes the place of one that is worth more.
# Work that the class link collected may be a mere start, which its student then finished in a file.
NOTHING, WRONG_FILE, UNTOUCHED, COLLECTED_WORK, WORK = range(5)
# The notes on a version that the link collected: its student had handed in nothing there, or something else.
COLLECTED_AT_CLOSING = "copy.link-collected"
CHANGED_SINCE_HANDED_IN = "look.link-changed"


def begun_stages(record: Record) -> set[str]:
    """The stages for which the record has a version."""
    return set(record.connection.scalars(select(TABLES[Version].c.stage).distinct()))


@cache
def tests_digest(assignment: Assignment) -> str:
    """A digest of what decides automatic marks: the master's code and the cases. Its prose plays no part."""
    variants = assignment.every_variant if assignment.declares_variants else [assignment]
    try:
        code = [slot.master.source for each in variants for slot in each.slots if slot.master.kind == "code"]
        suites = [test.suite for each in variants for test in each.tests if test.suite]
    except CannotGrade:
        return ""
    cases = [case_key(case) for suite in suites for case in suite.casebook.cases]
    return short_digest(*code, *cases)


def no_copy() -> MarkedCopy:
    """The result for a student who handed in no file."""
    return MarkedCopy(Copy(Status.MISSING, (say("copy.no-file"),)))


def with_result(record: Record, version: Version, marked: MarkedCopy) -> Version:
    """Store a result, and return the version that refers to it."""
    copy = marked.copy
    result_id = save_result(record, marked)
    return replace(version, result_id=result_id, status=str(copy.status), is_untouched=copy.is_untouched)


def files_key(digest: str) -> str:
    """The key for an answer that has no text to compare.

    It is made from the digest of the version's files.
    """
    return f"files {digest}"


def sender_of(version: Version) -> Sender:
    return Sender(version.sender_id, version.sender_name, version.participant, version.moodle_prefix)


def with_sender(version: Version, sender: Sender) -> Version:
    return replace(
        version,
        sender_id=sender.id,
        sender_name=sender.name,
        participant=sender.participant,
        moodle_prefix=sender.moodle_prefix,
    )


class StageRecord:
    """The record of one stage, as it was when this object was made. Make another after a change."""

    def __init__(self, record: Record, assignment: Assignment) -> None:
        self.record, self.assignment, self.stage = record, assignment, assignment.stage
        self.roster = Roster(record)
        self._versions: dict[str, list[Version]] = defaultdict(list)
        for version in sorted(record.rows(Version, stage=self.stage), key=_arrival):
            self._versions[self.roster.owner(version.student_id).id].append(version)
        self._manual_marks: dict[str, dict[str, ManualMark]] = defaultdict(dict)
        self._marks_with_own_key: dict[str, list[ManualMark]] = defaultdict(list)
        for mark in record.rows(ManualMark, stage=self.stage):
            if mark.answer_key:
                self._marks_with_own_key[mark.version_id].append(mark)
            else:
                self._manual_marks[mark.version_id][mark.question] = mark
        self._settled = {row.version_id: row.concerns for row in record.rows(Settlement, stage=self.stage)}
        self._results: dict[str, MarkedCopy] = {}

    # Versions

    def versions(self, student: Student) -> list[Version]:
        """All of a student's versions, withdrawn ones included, oldest first."""
        return self._versions[student.id]

    def owners(self, version_ids: Container[str]) -> set[str]:
        """The ids of the students who have these versions."""
        versions = self._versions.items()
        return {student_id for student_id, own in versions if any(each.id in version_ids for each in own)}

    def counting(self, student: Student) -> Version | None:
        """The version that counts: of those that are worth most, the last to be handed in or chosen."""
        candidates = [each for each in self.versions(student) if each.result_id and not each.is_withdrawn]
        return max(candidates, key=lambda each: (self._worth(each), recency(each)), default=None)

    def passed_over(self, student: Student) -> list[Version]:
        """The files that came after the version that counts, and were not worth enough to replace it."""
        counting = self.counting(student)
        return [
            version
            for version in self.versions(student)
            if counting and recency(version) > recency(counting)
            if (version.digest or version.status != Status.MISSING)
            and version.result_id
            and not version.is_withdrawn
        ]

    def result(self, version: Version) -> MarkedCopy:
        """What the grader made of a version. A notebook that it lacks comes from an earlier one."""
        marked = self._stored(version)
        for earlier in self.completing(version):
            marked = with_earlier_notebooks(marked, self._stored(earlier), self.assignment)
        return marked

    def completing(self, version: Version) -> list[Version]:
        """The earlier versions that may hold a notebook which this one lacks, the latest first."""
        if not self._stored(version).copy.missing_notebooks:
            return []
        own = self._versions[self.roster.owner(version.student_id).id]
        earlier = [each for each in own if recency(each) < recency(version) and not each.is_withdrawn]
        graded = [each for each in earlier if each.result_id and Status(each.status).gradable]
        return sorted(graded, key=recency, reverse=True)

    def _stored(self, version: Version) -> MarkedCopy:
        if version.result_id not in self._results:
            stored = load_result(self.record, version.result_id) if version.result_id else no_copy()
            self._results[version.result_id] = stored
        return self._results[version.result_id]

    def ungraded(self, student: Student) -> Version | None:
        """For a student with no files that count, their latest version that was kept and never graded."""
        counting = self.counting(student)
        if counting and (counting.digest or self._worth(counting) > NOTHING):
            return None
        kept = [each for each in self.versions(student) if not (each.result_id or each.is_withdrawn)]
        return kept[-1] if kept else None

    def is_up_to_date(self, version: Version) -> bool:
        """Whether a version was graded with the master's code and cases as they are today."""
        return version.graded_with == tests_digest(self.assignment)

    def is_marked_on_paper(self, version: Version) -> bool:
        return not version.digest and any(
            not mark.is_empty for mark in self._manual_marks[version.id].values()
        )

    def _worth(self, version: Version) -> int:
        marks = self._manual_marks[version.id].values()
        if version.chosen_at or any(mark.points is not None for mark in marks):
            return WORK
        if not Status(version.status).gradable:
            return NOTHING if version.status == Status.MISSING else WRONG_FILE
        if version.is_untouched:
            return UNTOUCHED
        return COLLECTED_WORK if _notes_with_id(version, COLLECTED_AT_CLOSING) else WORK

    # Copies

    def copies(self, student_ids: Container[str] | None = None) -> list[FinalCopy]:
        """In the class's order, the copy of each student who is on its list or was seen at this stage.

        `student_ids` limits that to some of them.
        """
        return [
            self.copy(each) for each in self._seen.values() if student_ids is None or each.id in student_ids
        ]

    @cached_property
    def _seen(self) -> dict[str, Student]:
        return {
            each.id: each for each in self.roster.present if each.place is not None or self.versions(each)
        }

    def copy(self, student: Student) -> FinalCopy:
        version = self.counting(student)
        marked = self.result(version) if version else no_copy()
        marks = {each.id: self._final_mark(student, version, each) for each in self.assignment.questions}
        name = self.roster.shown_name(student, among=self._seen)
        stamped = [each for each in self.versions(student) if each.timestamp]
        return FinalCopy(
            student,
            name,
            self._on_moodle(student, version, name),
            marked.copy,
            marks,
            version,
            self._other_names(student),
            self._filing_concerns(student),
            self._settled.get(version.id, ()) if version else (),
            has_an_ungraded_version=self.ungraded(student) is not None,
            timestamp=stamped[-1].timestamp if stamped else "",
            secret=stamped[-1].secret if stamped else "",
        )

    def _on_moodle(self, student: Student, counting: Version | None, name: str) -> Sender:
        """The student's number in Moodle. A late file has none, and another stage's archive a wrong one."""

        def trust(version: Version) -> tuple[bool, ...]:
            is_this_stages = version.status != Status.WRONG_ASSIGNMENT
            return is_this_stages, bool(version.moodle_prefix), version == counting, not version.is_withdrawn

        numbered = [
            each for each in reversed(self.versions(student)) if each.participant or each.moodle_prefix
        ]
        if best := max(numbered, key=trust, default=None):
            return Sender(student.id, name, best.participant, best.moodle_prefix)
        return Sender(student.id, name)

    def _other_names(self, student: Student) -> frozenset[str]:
        names = {version.sender_name for version in self.versions(student)}
        for each in self.roster.with_merged(student):
            names |= {each.name, *each.former_names}
        return frozenset(names - {""})

    def _filing_concerns(self, student: Student) -> list[str]:
        concerns: list[str] = []
        if passed_over := self.passed_over(student):
            copy = self.result(passed_over[-1]).copy
            if copy.remarks:
                concerns.append(say("look.not-used", cause=concatenated(copy.remarks)))
            else:
                # Format 2 did not keep the remarks on such a file, only the finished concern.
                concerns += copy.concerns
        concerns += self._variant_concerns(student)
        if counting := self.counting(student):
            concerns += _notes_with_id(counting, CHANGED_SINCE_HANDED_IN)
        if self._is_behind_its_siblings(student):
            concerns.append(say("look.graded-before-change"))
        if self.ungraded(student):
            concerns.append(say("look.version-not-graded"))
        # A merge, or a place on the class list, has told who this student is.
        is_identified = student.place is not None or len(self.roster.with_merged(student)) > 1
        if student.doubted_stage == self.stage and not is_identified:
            concerns.append(say("look.namesake"))
        if name := self._classmates_name(student):
            concerns.append(say("look.other-name", name=name))
        return concerns

    @cached_property
    def subjects(self) -> VariantRecord:
        return VariantRecord(self.record, self.roster, self.assignment)

    def _variant_concerns(self, student: Student) -> list[str]:
        """Report a copy that may not be the subject which its student should be marked on."""
        counting = self.counting(student) if self.assignment.declares_variants else None
        if counting is None or not (copy := self.result(counting).copy).variant:
            return []
        if (given := self.subjects.variants_of(student)) and copy.variant not in given:
            return [say("look.marked-on-another-variant", marked=copy.variant, given=given[0])]
        if copy.stated_variant not in ("", copy.variant):
            return [say("look.swapped-subject", stated=copy.stated_variant, given=copy.variant)]
        if len(given) > 1 and not copy.stated_variant:
            return [say("look.test-or-make-up", marked=copy.variant)]
        worked = [
            each for each in self.versions(student) if self._worth(each) > UNTOUCHED and not each.is_withdrawn
        ]
        if len(given) > 1 and {self.result(each).copy.stated_variant for each in worked} >= set(given):
            return [say("look.test-and-make-up", marked=copy.variant, make_up=given[1])]
        return []

    def _classmates_name(self, student: Student) -> str:
        """The name that is typed in a student's copy, if it is not theirs and is a classmate's. Else ""."""
        counting = self.counting(student)
        name = self.result(counting).copy.typed_name if counting else ""
        bearers = self._class_names.bearers(name) if name else []
        is_a_classmates = any(not each.is_removed for each in bearers)
        return name if is_a_classmates and all(each.id != student.id for each in bearers) else ""

    @cached_property
    def _class_names(self) -> ClassNames:
        return ClassNames(self.roster)

    def _is_behind_its_siblings(self, student: Student) -> bool:
        """Whether the version that counts was graded on an older master than another of the student's."""
        counting = self.counting(student)
        if counting is None or not Status(counting.status).gradable or len(self.versions(student)) < 2:
            return False
        graded = [each for each in self.versions(student) if each.result_id and Status(each.status).gradable]
        return any(each.graded_with != counting.graded_with for each in graded) and not self.is_up_to_date(
            counting
        )

    # Marks

    @cached_property
    def scales(self) -> dict[str, Scale]:
        """Each question's scale.

        One that is mistyped in the master has no item, so its marks stay readable.
        """
        scales = {}
        for question in self.assignment.questions:
            try:
                scales[question.id] = Scale.of(self.record, self.assignment, question.id)
            except CannotGrade:
                scales[question.id] = Scale(question.id, question.maximum, [], set())
        return scales

    def _final_mark(self, student: Student, counting: Version | None, question: Question) -> FinalMark:
        """The teacher's mark that counts is the last one that they gave for this same answer."""
        scale = self.scales[question.id]
        if counting is None:
            return FinalMark(question, scale)
        manual, others, own_key = None, {}, self._answer_key(counting, question.id)
        for version, mark in self._given(student, question.id):
            key = mark.answer_key or self._answer_key(version, question.id)
            if key == own_key:
                manual = None if mark.is_empty else replace(mark, answer_key="", answer="")
            elif mark.answer_key or not version.is_withdrawn:
                others[key] = version, mark
        set_aside = [self._set_aside(version, mark) for version, mark in others.values() if not mark.is_empty]
        graded = next((mark for mark in self.result(counting).marks if mark.question == question.id), None)
        return FinalMark(
            question, scale, graded, manual, set_aside, own_key if own_key != files_key("") else ""
        )

    def _given(self, student: Student, question: str) -> list[tuple[Version, ManualMark]]:
        """Each mark that the teacher gave a student for a question, with its version, oldest first."""
        given = []
        for version in self.versions(student):
            marks = [*self._marks_with_own_key[version.id], *self._manual_marks[version.id].values()]
            given += [(version, mark) for mark in marks if mark.question == question]
        return sorted(given, key=lambda pair: pair[1].given_at)

    def _answer_key(self, version: Version, question: str) -> str:
        """A key that is equal for the versions that have the same answer to a question."""
        marked, assignment = self.result(version), self.assignment
        # A copy that was graded while the question was not in the master only seems to leave it blank.
        is_graded = any(mark.question == question for mark in marked.marks)
        if is_graded or answer_of(marked.copy, question, assignment):
            return answer_key(marked.copy, question, assignment) or files_key(version.digest)
        return files_key(version.digest)

    def _set_aside(self, version: Version, mark: ManualMark) -> SetAside:
        if mark.answer_key:
            return SetAside(mark.answer, mark.points, mark.comment)
        texts = [text for _, text in answer_of(self.result(version).copy, mark.question, self.assignment)]
        return SetAside("\n\n".join(texts), mark.points, mark.comment)

    def manual_marks(self, version: Version) -> list[ManualMark]:
        """The teacher's marks that hold for a version, those given on an equal answer of another included."""
        student = self.roster.owner(version.student_id)
        marks = dict(self._manual_marks[version.id])
        for question in self.assignment.questions if version.result_id else ():
            if manual := self._final_mark(student, version, question).manual:
                marks[question.id] = replace(manual, version_id=version.id)
            else:
                marks.pop(question.id, None)
        return list(marks.values())

    # The teacher's decisions

    def give(
        self,
        student: Student,
        question: str,
        points: float | None,
        comment: str = "",
        items: dict[str, bool] | None = None,
    ) -> None:
        """Mark an answer by hand: by `points`, or by ticking `items`.

        With neither, the grader's mark counts.
        """
        version = self.counting(student)
        final = self._final_mark(student, version, self.assignment.question(question))
        if items is not None:
            points = final.scale.total({**final.ticked, **items})
        is_unchanged = (points, comment, items) == (final.manual_points, final.comment, final.items)
        if is_unchanged and not final.needs_a_new_look:
            return
        if version is None:
            # The copy is on paper, and its marks need a version to belong to.
            paper = Version(student.id, self.stage, "", handed_in_at=self.record.now)
            paper = replace(self.record.get(Version, paper.id) or paper, is_withdrawn=False)
            self.record.put(version := with_result(self.record, paper, no_copy()))
        mark = ManualMark(version.id, self.stage, question, final.maximum, points, final.extra_credit)
        self.record.put(replace(mark, comment=comment, items=items, given_at=self.record.now))

    def settle(self, student: Student, is_settled: bool) -> None:
        """Note that the teacher has dealt with today's concerns about a copy, or take that back."""
        final = self.copy(student)
        if final.version:
            concerns: Sequence[str] = final.all_concerns if is_settled else []
            self.record.put(Settlement(final.version.id, self.stage, to_data(concerns)))


def _notes_with_id(version: Version, message_id: str) -> list[str]:
    return [note for note in from_data(version.notes) if identity(note).startswith(f"{message_id}(")]


def _arrival(version: Version) -> tuple[int, bool, str]:
    """The key that sorts versions by arrival. Within one archive of VPL's, the graded one comes last."""
    return version.handed_in_at, bool(version.result_id), version.date


def recency(version: Version) -> int:
    """When a version was last handed in or chosen. One that was never chosen has 0 for `chosen_at`."""
    return max(version.handed_in_at, version.chosen_at or version.handed_in_at)
