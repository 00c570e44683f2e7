"""Find copies that share what honest work would not. It is for the teacher's eyes, and changes no mark."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

from autograder.course.assignment import Assignment


@dataclass(frozen=True)
class Pair:
    """`questions` are the ids of the answer cells that are alike, in the master's order."""

    students: tuple[str, str]
    questions: list[str]


def similar_pairs(
    answers_by_student: Mapping[str, Mapping[str, str]], wrong: Mapping[str, set[str]], assignment: Assignment
) -> list[Pair]:
    """`wrong` holds the ids of each student's failing answer cells."""
    shared = defaultdict(list)
    for slot in assignment.slots:
        writers = defaultdict(list)
        for student, answers in sorted(answers_by_student.items()):
            text = answers.get(slot.name, "")
            is_telling = slot.master.kind != "code" or slot.name in wrong.get(student, ())
            if is_telling and len(text) > 80 and not slot.is_stub(text):
                writers[" ".join(text.split())].append(student)
        for students in writers.values():
            for pair in combinations(students, 2) if len(students) <= 3 else ():
                shared[pair].append(slot.name)
    return [Pair(students, questions) for students, questions in sorted(shared.items())]
