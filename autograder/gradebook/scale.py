"""A question's scale for one class: the master's items, with the teacher's own points and added items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.course.scales import Item, items_of
from autograder.gradebook.entries import Entry
from autograder.gradebook.ledger import Ledger
from autograder.marking.mark import Mark
from autograder.model import CannotGrade
from autograder.score import scale_points


@dataclass(frozen=True)
class Scale:
    question: str
    maximum: float
    items: list[Item]
    added: set[str]

    @classmethod
    def of(cls, ledger: Ledger, question_id: str) -> "Scale":
        question = ledger.assignment.question(question_id)
        own = ledger.book.setting(f"scale/{ledger.stage}/{question_id}", {"points": {}, "added": []})
        items = [
            replace(item, points=own["points"].get(item.id, item.points))
            for item in _master_items(ledger, question_id)
        ]
        added = [Item(**item) for item in own["added"]]
        return cls(question_id, question.maximum, [*items, *added], {item.id for item in added})

    def total(self, ticked: Mapping[str, bool]) -> float:
        points = {item.id: item.points for item in self.items}
        earned = scale_points(points, {item: ticked.get(item, False) for item in points}) or 0.0
        return round(min(self.maximum, max(0.0, earned)), 2)

    def apply(self, entry: Entry, graded: Mark | None) -> None:
        """Add up again the marks that were made of ticks, the grader's or the teacher's."""
        ticked, given = graded.ticked if graded else {}, entry.given(self.question)
        if graded and ticked and graded.points is not None:
            entry.grades[self.question].auto_score = self.total(ticked)
        if given.items is not None:
            entry.give(self.question, replace(given, points=self.total({**ticked, **given.items})))


def change_scale(ledger: Ledger, question_id: str, items: Sequence[Item]) -> None:
    """The master is left as it is, since other classes share it."""
    master = {item.id: item.points for item in _master_items(ledger, question_id)}
    own = {
        "points": {item.id: item.points for item in items if master.get(item.id, item.points) != item.points},
        "added": [vars(item) for item in items if item.id not in master],
    }
    ledger.book.change_setting(f"scale/{ledger.stage}/{question_id}", own)
    follow_scales(ledger)


def follow_scales(ledger: Ledger) -> None:
    """Mark everyone again wherever an item's points have changed, at the desk or in the master."""
    for question in ledger.assignment.questions:
        try:
            scale = Scale.of(ledger, question.id)
        except CannotGrade:
            # The marks can still be read. Whatever needs this scale will say what is wrong with it.
            continue
        key = f"applied/{ledger.stage}/{question.id}"
        state = [scale.maximum, {item.id: item.points for item in scale.items}]
        applied = ledger.book.setting(key)
        if (scale.items or applied) and applied != state:
            for student_id, entry in ledger.entries().items():
                graded = {mark.question: mark for mark in ledger.as_graded(student_id).marks}
                scale.apply(entry, graded.get(question.id))
            ledger.book.change_setting(key, state)
    ledger.book.db.commit()


def _master_items(ledger: Ledger, question_id: str) -> list[Item]:
    return items_of(ledger.assignment, question_id) if ledger.assignment.question(question_id).manual else []
