"""Bring over the teacher's marks on a copy: those that count, those set aside, and those of cut questions."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from autograder.gradebook.migration.old_tables import OldGrade
from autograder.gradebook.migration.people import OldAction
from autograder.gradebook.migration.versions import MigratedCopy
from autograder.gradebook.stage import files_key
from autograder.gradebook.tables import ANSWER_KEY_LENGTH, ManualMark


def manual_marks(
    copy: MigratedCopy,
    masters_questions: Mapping[str, str],
    actions: Sequence[OldAction],
    clock: Iterator[int],
) -> list[ManualMark]:
    """The marks of a copy. Those that a merge carried to it are left out, and added to that merge's action.

    `masters_questions` gives the question of each answer cell, and is empty if the master is gone.
    """
    questions = {**(copy.notebook.questions if copy.notebook else {}), **masters_questions}
    set_aside = _set_aside(copy, actions, clock)
    given_at = next(clock)
    marks = _cut_marks(copy, given_at)
    comments = _by_question(copy.old.comments, questions, copy.old.grades)
    for question, grade in copy.old.grades.items():
        mark = _mark(copy, question, grade, comments.get(question, ""), given_at)
        if not mark.is_empty:
            marks[question] = mark
    _hand_over_to_merges(copy, marks, actions, given_at)
    return [*set_aside, *marks.values()]


def _mark(copy: MigratedCopy, question: str, grade: OldGrade, comment: str, given_at: int) -> ManualMark:
    version = copy.version
    mark = ManualMark(version.id, version.stage, question, grade.maximum, grade.points, grade.extra_credit)
    mark = replace(mark, comment=comment, items=grade.items, given_at=given_at)
    if grade.points is None or grade.items is not None or not grade.is_flagged:
        return mark
    # A mark that was cut down to a lower maximum left its first points in a row with no answer.
    before_cuts = [aside["points"] for aside in grade.asides if not aside["answer_key"]]
    if before_cuts and grade.points == grade.maximum < before_cuts[-1]:
        return replace(mark, points=before_cuts[-1], maximum=before_cuts[-1])
    return replace(mark, is_to_check=True, items=None)


def _by_question(
    comments: Mapping[str, str], questions: Mapping[str, str], grades: Mapping[str, OldGrade]
) -> dict[str, str]:
    """Each question's comment. Formgrader takes comments under answers, so a test has those above it."""
    texts = defaultdict(list)
    for cell in dict.fromkeys([*questions, *comments]):
        if cell in comments:
            usual_question = f"test_{cell}" if f"test_{cell}" in grades else cell
            texts[questions.get(cell, usual_question)].append(comments[cell])
    return {question: "\n\n".join(parts) for question, parts in texts.items()}


def _cut_marks(copy: MigratedCopy, given_at: int) -> dict[str, ManualMark]:
    """The marks of questions that left the master, by question. They show again when their question does."""
    old = copy.old
    questions = copy.notebook.questions if copy.notebook else {}
    comments = _by_question(old.cut_comments, questions, old.cut_grades)
    marks = {}
    for question, comment in comments.items():
        marks[question] = ManualMark(
            copy.version.id, old.stage, question, 0, comment=comment, given_at=given_at
        )
    for question, grade in old.cut_grades.items():
        mark = _mark(copy, question, grade, comments.get(question, ""), given_at)
        # The old file names the student, and not the version. Nor has the teacher seen this mark since its
        # question came back, if it has.
        is_doubtful = old.was_exchanged or copy.was_ever_replaced or question in old.grades
        marks[question] = replace(mark, is_to_check=True, items=None) if is_doubtful else mark
    return marks


def _set_aside(copy: MigratedCopy, actions: Sequence[OldAction], clock: Iterator[int]) -> list[ManualMark]:
    """The marks given for answers that were since replaced, oldest first. Each returns with its answer."""
    # Those that a merge set aside are still on the copy that gave way, where the record finds them.
    notes = [note for action in actions for receiver, note in action.carried if receiver is copy.old]
    from_merges = {(note["grade"], note["aside"]) for note in notes if "aside" in note}
    # Where a copy had no text to compare, the key was made from its files or, on paper, from its student.
    keys = {_old_key(old): files_key(new) for old, new in copy.file_digests.items()}
    keys |= {_old_key(student_id): files_key("") for student_id in (copy.old.author_id, copy.old.holder_id)}
    marks = []
    for question, grade in [*copy.old.cut_grades.items(), *copy.old.grades.items()]:
        for aside in grade.asides:
            if aside["answer_key"] and (aside["grade_id"], aside["id"]) not in from_merges:
                marks.append(
                    ManualMark(
                        copy.authors_version.id,
                        copy.old.stage,
                        question,
                        # The maximum of that day was not stored, and may have been higher.
                        maximum=max(grade.maximum, aside["points"] or 0),
                        points=aside["points"],
                        extra_credit=aside["extra_credit"],
                        comment=aside["comment"],
                        items=aside["items"],
                        given_at=next(clock),
                        answer_key=keys.get(aside["answer_key"]) or aside["answer_key"],
                        answer=aside["answer"],
                    )
                )
    return marks


def _old_key(name: str) -> str:
    return hashlib.sha256(json.dumps(name).encode()).hexdigest()[:ANSWER_KEY_LENGTH]


def _hand_over_to_merges(
    copy: MigratedCopy, marks: dict[str, ManualMark], actions: Sequence[OldAction], given_at: int
) -> None:
    """Move from `marks` to each merge those that it carried here, so that undoing it takes them back.

    A mark that the teacher has changed since was given for this copy, and stays.
    """
    handed_over = set()
    for action in reversed(actions):
        for receiver, note in action.carried:
            question = note.get("question")
            if receiver is not copy.old or question is None or question in handed_over:
                continue
            # If the teacher has erased the mark since, an empty one keeps the other copy's from counting.
            erased = ManualMark(copy.version.id, copy.old.stage, question, 0, given_at=given_at)
            mark = marks.get(question, erased)
            if mark is erased or all(getattr(mark, name) == value for name, value in note["given"].items()):
                marks.pop(question, None)
                action.marks.append(mark)
                handed_over.add(question)
