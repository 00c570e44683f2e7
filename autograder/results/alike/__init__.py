"""Find the groups of copies that are more alike than honest work would be. The result changes no mark.

Three searches each link some answers to one question: `rare_wording.py`, `same_code.py` and `like_master.py`.
Students who are linked, directly or through others, make one group.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.course.assignment import Assignment
from autograder.course.slots import Role
from autograder.results.alike.like_master import links_to_master
from autograder.results.alike.links import MASTER, CellAnswers, Link, text_to_compare
from autograder.results.alike.rare_wording import links_by_wording
from autograder.results.alike.same_code import links_by_code


@dataclass(frozen=True)
class Group:
    """Copies that are alike. `students` are their authors' ids, in order.

    `authors_by_cell` gives, in the master's order, each cell in which answers are alike and whose they are.
    MASTER is among those if an answer is like the teacher's own, and `like_master` says whose is.
    `shares_a_fault` is true if some of the students have the same failing code.
    """

    students: tuple[str, ...]
    authors_by_cell: Mapping[str, Sequence[str]]
    like_master: frozenset[str]
    shares_a_fault: bool


def alike_groups(
    answers_by_student: Mapping[str, Mapping[str, str]], wrong: Mapping[str, set[str]], assignment: Assignment
) -> list[Group]:
    """The groups of alike copies, starting with those that share the most answers.

    `answers_by_student` holds the text of each answer cell by its id, and `wrong` the ids of those that fail.
    """
    questions = []
    for slot in assignment.having(Role.CODE, Role.PROGRAM, Role.WRITTEN):
        texts = {}
        for student, answers in sorted(answers_by_student.items()):
            if text := text_to_compare(slot, answers.get(slot.name, "")):
                texts[student] = text
        failing = {student for student in texts if slot.name in wrong.get(student, ())}
        questions.append(CellAnswers(slot, texts, failing))

    links = list(links_by_wording(questions, assignment))
    # The model answers of any variant may have got out.
    for variant in assignment.every_variant if assignment.declares_variants else [assignment]:
        in_variant = [replace(question, slot=variant.slots[question.slot.index]) for question in questions]
        links += links_to_master(in_variant, assignment)
    for question in questions:
        links += links_by_code(question)
    groups = [_group(joined, questions) for joined in _connected(links)]
    return sorted(groups, key=lambda group: (-len(group.authors_by_cell), group.students))


def _connected(links: Sequence[Link]) -> list[list[Link]]:
    """Share out the links, so that those which have an author in common are together."""
    circle_of: dict[str, set[str]] = {}
    for link in links:
        circles = [circle_of.setdefault(author, {author}) for author in link.authors]
        largest = max(circles, key=len)
        for circle in circles:
            if circle is not largest:
                largest |= circle
                circle_of.update(dict.fromkeys(circle, largest))
    together = defaultdict(list)
    for link in links:
        together[id(circle_of[link.authors[0]])].append(link)
    return list(together.values())


def _group(links: Sequence[Link], questions: Sequence[CellAnswers]) -> Group:
    authors: dict[str, set[str]] = {question.slot.name: set() for question in questions}
    like_master: set[str] = set()
    for link in links:
        authors[link.cell].update(link.authors)
        if MASTER in link.authors:
            like_master.update(link.authors)
    return Group(
        students=tuple(sorted(set().union(*authors.values()) - {MASTER})),
        authors_by_cell={cell: sorted(found) for cell, found in authors.items() if found},
        like_master=frozenset(like_master - {MASTER}),
        shares_a_fault=any(link.shares_a_fault for link in links),
    )
