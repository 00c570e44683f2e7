"""What a student is told of the scale on which the teacher ticked their written answer.

An item's text is written for the teacher, and is often the answer itself. The student may hand in again, and
other classes get the same question. So a text is shown only to a student who has already given that answer.
"""

from dataclasses import dataclass

from autograder.gradebook.final import FinalMark


@dataclass(frozen=True)
class ShownItem:
    """An item of the scale on a student's page. `number` is the one that the teacher sees at the desk.

    A closed item is named by its `variable`, an open one by its `text` if it is ticked, and else by neither.
    """

    number: int
    points: float
    is_ticked: bool
    variable: str = ""
    text: str = ""


def shown_items(mark: FinalMark) -> list[ShownItem]:
    """The items of a mark that the teacher made by ticking. Points that they typed overrule the scale."""
    if mark.items is None:
        return []
    ticks = {**mark.ticked, **mark.items}
    shown = []
    for number, item in enumerate(mark.scale.in_marking_order, 1):
        is_ticked = ticks.get(item.id, False)
        if item.points <= 0 and not is_ticked:
            # An item that takes points off is a reproach, which this answer did not get.
            continue
        if item.is_closed:
            shown.append(ShownItem(number, item.points, is_ticked, variable=item.id))
        else:
            shown.append(ShownItem(number, item.points, is_ticked, text=item.text if is_ticked else ""))
    return shown
