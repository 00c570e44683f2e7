"""A question's scale for one class: the master's items, with the teacher's own points and added items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.course.assignment import Assignment
from autograder.course.scales import Item, items_of
from autograder.gradebook.record import Record
from autograder.gradebook.tables import Setting
from autograder.messages import number, say
from autograder.model import Refusal
from autograder.score.points import scale_points

# The name of a stage's setting {"maximum", "points": by item id, "added": items, "deleted": their ids}.
SCALE_SETTING = "scale/{question}"
# How the id of an item that the teacher added at the desk begins.
ADDED_ITEM = "added-"


@dataclass(frozen=True)
class Scale:
    """The items that a question is marked on. `added` are the ids of those that are not in the master.

    `deleted` are the ids of the items that the teacher once added, and then deleted.
    """

    question: str
    maximum: float
    items: list[Item]
    added: set[str]
    deleted: frozenset[str] = frozenset()

    @classmethod
    def of(cls, record: Record, assignment: Assignment, question: str) -> "Scale":
        maximum, items = assignment.question(question).maximum, _master_items(assignment, question)
        own = record.setting(SCALE_SETTING.format(question=question), assignment.stage)
        if own is None:
            return cls(question, maximum, items, set())
        # If the question's points have changed in the master since, the teacher's items keep their share.
        factor = maximum / own["maximum"] if own["maximum"] else 1
        points = {item_id: points * factor for item_id, points in own["points"].items()}
        items = [replace(item, points=points.get(item.id, item.points)) for item in items]
        added = [Item(**{**item, "points": item["points"] * factor}) for item in own["added"]]
        return cls(
            question,
            maximum,
            [*items, *added],
            {item.id for item in added},
            frozenset(own.get("deleted", ())),
        )

    @property
    def in_marking_order(self) -> list[Item]:
        """The items as the desk numbers them. The first digits go to those that need a reader."""
        return sorted(self.items, key=lambda item: item.is_closed)

    def total(self, ticked: Mapping[str, bool]) -> float:
        """The points that these ticks earn, between 0 and the question's maximum."""
        points = {item.id: item.points for item in self.items}
        earned = scale_points(points, {item: ticked.get(item, False) for item in points}) or 0.0
        return round(min(self.maximum, max(0.0, earned)), 2)


def change_scale(record: Record, assignment: Assignment, question: str, items: Sequence[Item]) -> None:
    """Give the class its own scale for a question.

    The master stays as it is, since other classes share it.
    """
    maximum = assignment.question(question).maximum
    master = {item.id: item.points for item in _master_items(assignment, question)}
    points = master | {item.id: item.points for item in items}
    best = round(sum(each for each in points.values() if each > 0), 2)
    if master and best < maximum:
        raise Refusal(say("refusal.scale-too-low", total=number(best), maximum=number(maximum)))
    added = [vars(item) for item in items if item.id not in master]
    own = {"maximum": maximum, "points": {item_id: points[item_id] for item_id in master}, "added": added}
    before = Scale.of(record, assignment, question)
    own["deleted"] = sorted((before.added | before.deleted) - points.keys())
    setting = Setting(assignment.stage, SCALE_SETTING.format(question=question), own)
    if points == master and not own["deleted"]:
        record.delete(setting)
    else:
        record.put(setting)


def _master_items(assignment: Assignment, question: str) -> list[Item]:
    return items_of(assignment, question) if assignment.question(question).manual else []
