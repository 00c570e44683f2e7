"""Find copies that share what honest work would not. It is for the teacher's eyes, and changes no mark.

Each answer is read in several ways: its words, the shape of its code, the names chosen in it. Only what is
rare in the class and absent from the handouts counts. An index of those rare pieces finds the few pairs
worth comparing, so that the time grows with the number of copies and not with that of their pairs.
"""

import builtins
import contextlib
import keyword
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from rapidfuzz.distance import LCSseq

from autograder.course import Course
from autograder.course.assignment import Assignment, Role, Slot
from autograder.messages import unaccented
from autograder.model import CannotGrade
from autograder.run.comments import comments_in, without_comments

# What more copies than this share is the course's, or the natural way to put it.
SMALLEST_GROUP, LARGEST_GROUP = 3, 6
# Comparing two answers takes the square of their length.
MOST_CHARACTERS = 20_000
# An answer counts from the first strength, and a pair is shown once its answers add up to the second.
WEAKEST_SIGN, ENOUGH = 0.15, 0.85
# Among fewer answers than this, a commonplace can pass for rare, so what they share counts for less.
FEW_ANSWERS, FEW_FACTOR = 12, 0.7
# Past this many tokens, what two answers share is taken in proportion, since chance grows with length.
LONG_ANSWER = 100
# There are many more ways to be wrong than to be right.
MISTAKE_FACTOR = 1.5

PYTHON_WORDS = {*keyword.kwlist, *dir(builtins)}
TOKEN = re.compile(r""""[^"\n]*"|'[^'\n]*'|\.?[^\W\d]\w*|\d+|[-+*/<>=!]+|[^\s:,]""")
PARAMETERS = re.compile(r"^def \w+\(([^)]*)\)", re.MULTILINE)
# The closed answers that a written answer starts with: few are possible, so honest ones are equal.
CLOSED_LINES = re.compile(r"\A(?: {4}.*(?:\n|\Z))+")


@dataclass(frozen=True)
class Pair:
    """`questions` are the ids of the answer cells that are alike, in the master's order."""

    students: tuple[str, str]
    questions: list[str]


@dataclass(frozen=True)
class Sign:
    """One way in which two answers can be alike, once `tokens` has cut them up.

    Its strength is the product of two measures: how many rare runs of `run` tokens they share, and how much
    of the shorter one the other holds. Each range goes from what honest answers reach,
    which counts for 0, to what counts for 1.
    """

    tokens: Callable[[str], list[str]]
    run: int
    shared: tuple[float, float]
    likeness: tuple[float, float]


def _words(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    return re.findall(r"\w+", unaccented(text.casefold()))


def _comments(code: str) -> list[str]:
    return _words(" ".join(comments_in(code)))


def _code(code: str) -> list[str]:
    return TOKEN.findall(without_comments(code))


def _shape(code: str) -> list[str]:
    """What renaming leaves. A parameter is known by its rank, since using the wrong one is a mistake."""
    ranks = {
        name: f"#{rank}"
        for parameters in PARAMETERS.findall(code)
        for rank, name in enumerate(re.findall(r"(?:^|,)\s*(\w+)", parameters))
    }
    return [ranks.get(token, "_") if _is_a_name(token) else token.replace("'", '"') for token in _code(code)]


def _names(code: str) -> list[str]:
    return sorted({token for token in _code(code) if _is_a_name(token) and len(token) > 2})


def _is_a_name(token: str) -> bool:
    return token.isidentifier() and token not in PYTHON_WORDS


PROSE = [Sign(_words, run=3, shared=(5, 18), likeness=(0.35, 0.7))]
CODE = [
    Sign(_comments, run=3, shared=(2, 18), likeness=(0.35, 0.7)),
    # Two students often give a short function the same shape, so it takes several, or a long one.
    Sign(_shape, run=8, shared=(8, 75), likeness=(0.75, 0.92)),
    Sign(_names, run=1, shared=(1, 9), likeness=(0.6, 0.9)),
]


def similar_pairs(
    answers_by_student: Mapping[str, Mapping[str, str]], wrong: Mapping[str, set[str]], assignment: Assignment
) -> list[Pair]:
    """The most alike first. `wrong` holds the ids of each student's failing answer cells."""
    evidence = _evidence(answers_by_student, wrong, assignment)
    totals = {students: sum(by_cell.values()) for students, by_cell in evidence.items()}
    shown = sorted(
        (pair for pair in totals if totals[pair] >= ENOUGH), key=lambda pair: (-totals[pair], pair)
    )
    return [Pair(students, list(evidence[students])) for students in shown]


def _evidence(
    answers_by_student: Mapping[str, Mapping[str, str]], wrong: Mapping[str, set[str]], assignment: Assignment
) -> dict[tuple[str, str], dict[str, float]]:
    common = _common_text(assignment)
    known = {sign: set(_runs(sign.tokens(common), sign.run)) for sign in (*PROSE, *CODE)}
    evidence: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for slot in assignment.having(Role.CODE, Role.PROGRAM, Role.WRITTEN):
        texts = {
            student: text
            for student, answers in sorted(answers_by_student.items())
            if (text := _own_text(slot, answers.get(slot.name, "")))
        }
        failing = {student for student in texts if slot.name in wrong.get(student, ())}
        in_cell: dict[tuple[str, str], float] = defaultdict(float)
        for sign in PROSE if slot.role is Role.WRITTEN else CODE:
            for students, strength in _strengths(sign, texts, failing, known[sign]):
                in_cell[students] += strength
        for students, strength in in_cell.items():
            if strength >= WEAKEST_SIGN:
                evidence[students][slot.name] = strength
    return evidence


def _common_text(assignment: Assignment) -> str:
    """Anyone may quote the statement, the stubs and the lesson, or find the master's own code."""
    texts = [slot.released for slot in assignment.slots]
    texts += [slot.solution for slot in assignment.answers.values()]
    with contextlib.suppress(CannotGrade):
        texts += [cell.source for cell in Course(assignment.root).lesson(assignment.stage).cells]
    return "\n".join(texts)


def _own_text(slot: Slot, text: str) -> str:
    text = text[:MOST_CHARACTERS]
    if slot.role is Role.WRITTEN:
        return CLOSED_LINES.sub("", text).strip()
    return "" if slot.is_stub(text) else text


def _runs(tokens: Sequence[str], size: int) -> Iterator[tuple[str, ...]]:
    return zip(*(tokens[start:] for start in range(size)), strict=False)


def _strengths(
    sign: Sign, texts: Mapping[str, str], failing: set[str], known: set[tuple[str, ...]]
) -> Iterator[tuple[tuple[str, str], float]]:
    """For the pairs of students who show this sign, how strongly, from 0 to 1."""
    tokens = {student: sign.tokens(text) for student, text in texts.items()}
    writers = defaultdict(list)
    for student, own in tokens.items():
        for run in set(_runs(own, sign.run)) - known:
            writers[run].append(student)
    largest = min(LARGEST_GROUP, max(SMALLEST_GROUP, len(texts) // 5))
    shared: dict[tuple[str, str], float] = defaultdict(float)
    for group, runs in sorted(Counter(map(tuple, writers.values())).items()):
        if len(group) <= largest:
            for pair in combinations(group, 2):
                # The more students have a run, the likelier it is to come naturally.
                shared[pair] += runs / math.sqrt(len(group) - 1)
    for pair, count in shared.items():
        first, second = (tokens[student] for student in pair)
        shorter = min(len(first), len(second))
        weighed = count / max(1, shorter / LONG_ANSWER)
        if failing.issuperset(pair):
            weighed *= MISTAKE_FACTOR
        if len(texts) < FEW_ANSWERS:
            weighed *= FEW_FACTOR
        if amount := _between(weighed, *sign.shared):
            # The common subsequence survives changed words, and the count of runs survives moved sentences.
            likeness = max(LCSseq.similarity(first, second), count) / shorter
            yield pair, amount * _between(likeness, *sign.likeness)


def _between(value: float, low: float, high: float) -> float:
    return min(1, max(0, (value - low) / (high - low)))
