"""A student's copy as the record has it: the grader's marks, with the teacher's decisions laid over them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from autograder.course.assignment import Question
from autograder.gradebook.scale import Scale
from autograder.gradebook.tables import ManualMark, Student, Version
from autograder.intake.status import Status
from autograder.intake.submission import Sender
from autograder.marking.mark import Mark
from autograder.messages import number, say, to_data
from autograder.model import Fault, Report, Score
from autograder.recovery.copy import Copy
from autograder.score.points import points
from autograder.show.html import render_html

REPORTS_IN_MEMORY = 5000


@dataclass(frozen=True)
class SetAside:
    """A manual mark that does not count, because it was given for another answer than today's."""

    answer: str
    points: float | None
    comment: str


@dataclass(frozen=True)
class FinalMark:
    """The mark that counts for one question, worked out from what the grader and the teacher each gave.

    `graded` is the grader's mark, or None if the copy was not graded on this question.
    `answer_key` is equal for equal answers. It is empty if the student handed in no file.
    """

    question: Question
    scale: Scale
    graded: Mark | None = None
    manual: ManualMark | None = None
    set_aside: Sequence[SetAside] = ()
    answer_key: str = ""

    @property
    def maximum(self) -> float:
        return self.question.maximum

    @cached_property
    def points(self) -> float | None:
        """The points that count, or None while the answer waits for the teacher."""
        earned = self.automatic_points if self.manual_points is None else self.manual_points
        return None if earned is None else earned + (self.extra_credit or 0)

    @cached_property
    def automatic_points(self) -> float | None:
        """The grader's points on today's scale, or None if it left the answer to the teacher."""
        if self.graded is None:
            # A question with no points, added since this copy was graded, has nothing to wait for.
            return None if self.maximum else 0.0
        if self.graded.points is not None and self.ticked and self.scale.items:
            return self.scale.total(self.ticked)
        return self._on_todays_maximum(self.graded.points)

    @cached_property
    def manual_points(self) -> float | None:
        """The teacher's points on today's scale, or None if they gave none."""
        if self.manual and self.items is not None:
            return self.scale.total({**self.ticked, **self.items})
        if self.manual is None or self.manual.points is None:
            return None
        is_lowered = self.maximum < self.manual.maximum
        return min(self.manual.points, self.maximum) if is_lowered else self.manual.points

    @cached_property
    def items(self) -> dict[str, bool] | None:
        """The teacher's ticks, as long as they make the mark.

        They stop making it if they lose points with an item that has left the scale, unless the teacher
        deleted that item at the desk. The points that they once gave then stand, and the copy is listed.
        """
        if self.manual is None or (items := self.manual.items) is None:
            return None
        known = {item.id for item in self.scale.items} | self.scale.deleted
        has_lost_one = any(is_ticked and item_id not in known for item_id, is_ticked in items.items())
        is_changed = self.scale.total({**self.ticked, **items}) != self.manual.points
        return None if has_lost_one and is_changed else items

    @property
    def is_manual(self) -> bool:
        return self.manual_points is not None or bool(self.extra_credit and self.points is not None)

    @property
    def extra_credit(self) -> float | None:
        return self.manual.extra_credit if self.manual else None

    @property
    def comment(self) -> str:
        return self.manual.comment if self.manual else ""

    @property
    def ticked(self) -> Mapping[str, bool]:
        """The grader's verdict on each closed item that it could judge."""
        return self.graded.ticked if self.graded else {}

    @property
    def proposed(self) -> float | None:
        """The grader's guess at the points of some code that it could not judge."""
        return self._on_todays_maximum(self.graded.proposed) if self.graded else None

    @property
    def report(self) -> Report | None:
        return self.graded.report if self.graded else None

    @property
    def faults(self) -> Sequence[Fault]:
        """The faults that the grader found in the answer's code, whatever the teacher then gave."""
        return () if self.report is None else self.report.faults

    @property
    def notes(self) -> Sequence[str]:
        """The grader's notes for the student, unless they tell of a verdict that the teacher overruled."""
        items = self.items or {}
        is_overruled = any(self.ticked.get(item_id, is_on) != is_on for item_id, is_on in items.items())
        return self.graded.notes if self.graded and not is_overruled else ()

    @property
    def has_a_fault(self) -> bool:
        """Whether the grader found a fault in the answer, whatever the teacher then gave."""
        has_notes = self.graded is not None and bool(self.graded.notes)
        return has_notes or (self.report is not None and not self.report.all_passed)

    @property
    def needs_a_new_look(self) -> bool:
        """Whether the question's points or items have changed since the teacher gave a mark that stands."""
        if self.manual is None or self.manual_points is None or self.items is not None:
            return False
        return self.manual.is_to_check or self.manual.maximum != self.maximum or self.manual.items is not None

    @cached_property
    def concerns(self) -> Sequence[str]:
        """Why the teacher should look at this answer. Their own mark settles the grader's concerns."""
        name = self.question.label
        if self.manual_points is not None:
            return [say("look.changed-since-marked", name=name)] if self.needs_a_new_look else []
        concerns = list(self.graded.concerns if self.graded else ())
        if self.set_aside and (earlier := self.set_aside[-1].points) is not None:
            concerns.append(say("look.mark-set-aside", name=name, points=number(earlier)))
        elif self.set_aside:
            concerns.append(say("look.comment-set-aside", name=name))
        return concerns

    @cached_property
    def progress(self) -> str:
        """How far the answer got: "waiting", "full", "partial", "failed" or "blank"."""
        if self.points is None:
            return "waiting"
        if self.maximum:
            share = self.points / self.maximum
        else:
            # An optional question has no points to compare, so the share that its tests earn is used.
            share = self.report.score.share if self.report is not None else 0
        if share > 0:
            return "full" if share >= 1 - 1e-9 else "partial"
        if self.report is not None:
            return "blank" if self.report.is_blank else "failed"
        is_unanswered = self.question.manual and not (self.is_manual or self.notes)
        return "blank" if is_unanswered else "failed"

    @property
    def shown_report(self) -> Report | None:
        """The report for the student's page. It has no checklist if the mark does not come from that."""
        return report_to_show(self.report, None if self.is_manual else self.points, self.maximum, self.notes)

    def _on_todays_maximum(self, earned: float | None) -> float | None:
        """If the question's points have changed since the copy was graded, the grader's share holds."""
        before = self.graded.maximum if self.graded else 0
        return points(self.maximum, earned / before) if earned and before not in (0, self.maximum) else earned


@lru_cache(REPORTS_IN_MEMORY)
def report_html(report: Report) -> str:
    """A stored report as HTML. It is cached, since the desk makes all the pages again after each pause."""
    return render_html(report)


def report_to_show(
    report: Report | None, earned: float | None, maximum: float, notes: Sequence[str]
) -> Report | None:
    """A report, less whatever would contradict the points `earned`, which are None if not the grader's."""
    if report is None or not report.cases:
        return None
    if earned is not None and report.share is not None and abs(earned - report.share * maximum) < 0.01:
        return report
    if report.all_passed and notes:
        return None
    return replace(report, score=Score(report.score.share))


@dataclass(frozen=True)
class FinalCopy:
    """One student at one stage: the version that counts, and the marks that it ends with.

    `name` is the student's, told apart from their namesakes'. `other_names` are those that they also go by.
    `sender` gives their number in Moodle for this stage. `version` is None if they have handed in nothing.
    `filing_concerns` are about whose copy this is, or about another file that does not count.
    `settled` are the stored messages of the concerns that the teacher has dealt with.
    `timestamp` and `secret` are those of the student's last copy that came through nbgrader's exchange.
    """

    student: Student
    name: str
    sender: Sender
    copy: Copy
    marks: Mapping[str, FinalMark] = field(default_factory=dict)
    version: Version | None = None
    other_names: frozenset[str] = frozenset()
    filing_concerns: Sequence[str] = ()
    settled: Sequence[Any] = ()
    has_an_ungraded_version: bool = False
    timestamp: str = ""
    secret: str = ""

    @cached_property
    def is_marked(self) -> bool:
        """Whether the grader could read the copy, or the teacher has begun to mark it by hand."""
        return self.copy.status.gradable or any(mark.is_manual for mark in self.marks.values())

    @property
    def shown_marks(self) -> list[FinalMark]:
        """The marks to show, in the master's order. A copy that nobody has marked shows none."""
        return list(self.marks.values()) if self.is_marked else []

    @property
    def is_handed_in(self) -> bool:
        """Whether the student handed in something: files, or a copy on paper that has a mark."""
        return self.copy.status is not Status.MISSING or self.is_marked

    @property
    def remarks(self) -> list[str]:
        """The copy's remarks in the teacher's tables: how it was read, its concerns, and its lateness."""
        late = [say("copy.late", count=self.penalty)] if self.penalty else []
        return [*self.copy.remarks, *(each for mark in self.shown_marks for each in mark.concerns), *late]

    @property
    def needs_a_look(self) -> bool:
        return (self.is_handed_in or self.has_an_ungraded_version) and bool(self.concerns)

    @property
    def penalty(self) -> float:
        return self.version.penalty if self.version else 0

    @cached_property
    def score(self) -> float | None:
        """The points so far, or None for a copy that nobody has marked."""
        if not self.is_marked:
            return None
        return max(0, sum(mark.points or 0 for mark in self.marks.values()) - self.penalty)

    @cached_property
    def waiting(self) -> float:
        """The points that the teacher has yet to give or refuse."""
        return sum(mark.maximum for mark in self.shown_marks if mark.points is None)

    @cached_property
    def all_concerns(self) -> list[str]:
        """Every reason for the teacher to open this copy, settled or not."""
        concerns = [*self.copy.concerns, *self.filing_concerns]
        if not self.is_marked:
            return [*self.copy.remarks, *concerns]
        concerns += [concern for mark in self.marks.values() for concern in mark.concerns]
        has_failed = any(mark.progress == "failed" for mark in self.marks.values())
        if not concerns and self.copy.remarks and self.score == 0 and has_failed:
            concerns.append(say("look.maybe-misread"))
        return concerns

    @cached_property
    def concerns(self) -> list[str]:
        """The reasons to open this copy that remain. An answer that waits is settled by its mark alone."""
        undecided = [
            to_data(concern)
            for mark in self.marks.values()
            if mark.points is None and mark.proposed is not None
            for concern in mark.concerns
        ]
        settled = [concern for concern in self.settled if concern not in undecided]
        return [concern for concern in self.all_concerns if to_data(concern) not in settled]
