"""Let the teacher's decisions on a copy of an earlier release follow it when it is graded again."""

import re
from collections.abc import Collection
from dataclasses import replace

from autograder.course.assignment import Assignment
from autograder.course.slots import Role, code_lines
from autograder.gradebook.answers import answer_of
from autograder.gradebook.final import FinalCopy
from autograder.gradebook.stage import StageRecord
from autograder.gradebook.tables import Settlement
from autograder.messages import to_data

PICTURE_LINK = re.compile(r"!\[(?:(?!!\[)[^\]])*+\]\((?:(?!!\[)[^)])*+\)")


def follow_old_decisions(before: StageRecord, after: StageRecord, graded_ids: Collection[str]) -> None:
    """Carry marks and settled concerns over a run of the grader, which graded the versions `graded_ids`."""
    for student in before.roster.students.values():
        earlier, version = before.counting(student), after.counting(student)
        if earlier is None or version is None or version.id not in graded_ids:
            continue
        if earlier.id == version.id:
            _settle_again(after, before.copy(student), after.copy(student))
        elif not earlier.digest and before.result(earlier).copy.status.gradable:
            # Only a copy of format 1, or one that nbgrader graded, was read from files that were not kept.
            _carry_marks(after, before.copy(student), after.copy(student))


def _settle_again(stage: StageRecord, earlier: FinalCopy, final: FinalCopy) -> None:
    """Store as messages the concerns that were settled as plain text, now that the grader repeats them."""
    old_sentences = [each for each in earlier.settled if isinstance(each, str)]
    said_anew = [concern for concern in final.concerns if concern in old_sentences]
    if said_anew and final.version:
        stage.record.put(Settlement(final.version.id, stage.stage, [*final.settled, *to_data(said_anew)]))


def _carry_marks(stage: StageRecord, earlier: FinalCopy, final: FinalCopy) -> None:
    """Give to the first files that come for a copy with none the marks of the answers that they repeat."""
    assert final.version
    for question, mark in earlier.marks.items():
        if mark.manual is None or final.marks[question].manual:
            continue
        carried = replace(mark.manual, version_id=final.version.id, given_at=stage.record.now)
        if not earlier.copy.answers:
            # The old notebook is lost, so only the teacher can tell whether the answer is the same.
            stage.record.put(replace(carried, is_to_check=True, items=None))
        elif _is_same_answer(earlier, final, question, stage.assignment):
            stage.record.put(carried)


def _is_same_answer(earlier: FinalCopy, final: FinalCopy, question: str, assignment: Assignment) -> bool:
    """Whether two answers are equal, but for what format 1 left out: pictures, and cells around some code."""
    earns_the_same = earlier.marks[question].automatic_points == final.marks[question].automatic_points
    old_texts = dict(answer_of(earlier.copy, question, assignment))
    new_texts = dict(answer_of(final.copy, question, assignment))
    for slot in {*old_texts, *new_texts}:
        old, new = old_texts.get(slot, ""), new_texts.get(slot, "")
        if slot.role is Role.WRITTEN:
            is_same = PICTURE_LINK.sub("", old).split() == PICTURE_LINK.sub("", new).split()
        else:
            is_same = code_lines(old) == code_lines(new) or (
                earns_the_same and code_lines(old) < code_lines(new)
            )
        if not is_same:
            return False
    return True
