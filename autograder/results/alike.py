"""Find pairs of copies that are more alike than honest work would be. The result changes no mark.

Answers are compared by several features: their words, the shape of their code, the names chosen in it. Each
feature cuts an answer into tokens, and only the n-grams of tokens that are rare in the class and absent from
the handouts count. An index of those n-grams finds the few pairs that are worth comparing, so that the time
grows with the number of copies and not with that of their pairs.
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

# An n-gram is rare if at most a fifth of the answers have it, a number that is kept between these bounds.
# What more students share is the natural way to put it.
SMALLEST_GROUP, LARGEST_GROUP = 3, 6
# Only this much of an answer is compared, since the time grows with the square of its length.
MOST_CHARACTERS = 20_000
# Two answers with a lower similarity than this are not counted as alike.
LOWEST_ANSWER_SIMILARITY = 0.15
# A pair of students is shown once the similarities of their answers add up to this.
LOWEST_PAIR_SIMILARITY = 0.85
# Among fewer answers than this, a commonplace can pass for rare, so what two of them share counts for less.
FEW_ANSWERS, FEW_ANSWERS_FACTOR = 12, 0.7
# Past this many tokens, what two answers share is taken in proportion, since chance grows with length.
LONG_ANSWER = 100
# What two failing answers share counts for more, as there are many more ways to be wrong than to be right.
MISTAKE_FACTOR = 1.5

PYTHON_WORDS = {*keyword.kwlist, *dir(builtins)}
TOKEN = re.compile(r""""[^"\n]*"|'[^'\n]*'|\.?[^\W\d]\w*|\d+|[-+*/<>=!]+|[^\s:,]""")
PARAMETERS = re.compile(r"^def \w+\(([^)]*)\)", re.MULTILINE)
# A written answer starts with its closed answers, indented. Few are possible, so honest ones are often equal.
CLOSED_LINES = re.compile(r"\A(?: {4}.*(?:\n|\Z))+")

Ngram = tuple[str, ...]
TwoStudents = tuple[str, str]


@dataclass(frozen=True)
class Pair:
    """Two students whose copies are alike, with the ids of their alike cells in the master's order."""

    students: TwoStudents
    questions: list[str]


@dataclass(frozen=True)
class Feature:
    """One way in which two answers can be alike, once `tokens` has cut them up.

    Their similarity is the product of two measures: how many rare n-grams they share, and what part of the
    shorter answer the other one holds. Each measure has a range, from what honest answers reach, which
    counts for 0, to what counts for 1.
    """

    tokens: Callable[[str], list[str]]
    ngram_size: int
    shared_range: tuple[float, float]
    overlap_range: tuple[float, float]


def _words(text: str) -> list[str]:
    """The words of a text, without case, accents or punctuation."""
    return re.findall(r"\w+", unaccented(text.casefold()))


def _comment_words(code: str) -> list[str]:
    return _words(" ".join(comments_in(code)))


def _code_tokens(code: str) -> list[str]:
    return TOKEN.findall(without_comments(code))


def _shape(code: str) -> list[str]:
    """The tokens of some code with its chosen names blanked out, so that renaming changes nothing.

    A parameter keeps its position, since using the wrong parameter is a mistake that copies share.
    """
    placeholders = {}
    for parameters in PARAMETERS.findall(code):
        for position, name in enumerate(re.findall(r"(?:^|,)\s*(\w+)", parameters)):
            placeholders[name] = f"#{position}"
    shape = []
    for token in _code_tokens(code):
        shape.append(placeholders.get(token, "_") if _is_chosen_name(token) else token.replace("'", '"'))
    return shape


def _chosen_names(code: str) -> list[str]:
    """The names of three characters or more that the student chose, each once and in alphabetical order."""
    return sorted({token for token in _code_tokens(code) if _is_chosen_name(token) and len(token) > 2})


def _is_chosen_name(token: str) -> bool:
    return token.isidentifier() and token not in PYTHON_WORDS


PROSE_FEATURES = [Feature(_words, ngram_size=3, shared_range=(5, 18), overlap_range=(0.35, 0.7))]
CODE_FEATURES = [
    Feature(_comment_words, ngram_size=3, shared_range=(2, 18), overlap_range=(0.35, 0.7)),
    # Two students often give a short function the same shape, so it takes several, or a long one.
    Feature(_shape, ngram_size=8, shared_range=(8, 75), overlap_range=(0.75, 0.92)),
    Feature(_chosen_names, ngram_size=1, shared_range=(1, 9), overlap_range=(0.6, 0.9)),
]


def similar_pairs(
    answers_by_student: Mapping[str, Mapping[str, str]], wrong: Mapping[str, set[str]], assignment: Assignment
) -> list[Pair]:
    """The pairs of students whose copies are alike, starting with the most alike.

    `answers_by_student` holds the text of each answer cell by its id, and `wrong` the ids of those that fail.
    """
    similarities = _similarities_by_cell(answers_by_student, wrong, assignment)
    totals = {students: sum(by_cell.values()) for students, by_cell in similarities.items()}
    shown = [students for students, total in totals.items() if total >= LOWEST_PAIR_SIMILARITY]
    shown.sort(key=lambda students: (-totals[students], students))
    return [Pair(students, list(similarities[students])) for students in shown]


def _similarities_by_cell(
    answers_by_student: Mapping[str, Mapping[str, str]], wrong: Mapping[str, set[str]], assignment: Assignment
) -> dict[TwoStudents, dict[str, float]]:
    """For each two students who have alike answers, the similarity of each such answer, by its cell's id."""
    public_text = _public_text(assignment)
    public_ngrams = {}
    for feature in (*PROSE_FEATURES, *CODE_FEATURES):
        public_ngrams[feature] = _ngrams(feature.tokens(public_text), feature.ngram_size)
    similarities: dict[TwoStudents, dict[str, float]] = defaultdict(dict)
    for slot in assignment.having(Role.CODE, Role.PROGRAM, Role.WRITTEN):
        texts = {}
        for student, answers in sorted(answers_by_student.items()):
            if text := _text_to_compare(slot, answers.get(slot.name, "")):
                texts[student] = text
        failing = {student for student in texts if slot.name in wrong.get(student, ())}
        in_this_cell: dict[TwoStudents, float] = defaultdict(float)
        for feature in PROSE_FEATURES if slot.role is Role.WRITTEN else CODE_FEATURES:
            for students, similarity in _similarities(feature, texts, failing, public_ngrams[feature]):
                in_this_cell[students] += similarity
        for students, similarity in in_this_cell.items():
            if similarity >= LOWEST_ANSWER_SIMILARITY:
                similarities[students][slot.name] = similarity
    return similarities


def _public_text(assignment: Assignment) -> str:
    """The text that any student may quote or find: the statement, the stubs, the solutions and the lesson."""
    texts = [slot.released for slot in assignment.slots]
    texts += [slot.solution for slot in assignment.answers.values()]
    with contextlib.suppress(CannotGrade):
        texts += [cell.source for cell in Course(assignment.root).lesson(assignment.stage).cells]
    return "\n".join(texts)


def _text_to_compare(slot: Slot, text: str) -> str:
    """An answer without its closed answers, or "" for a stub that was not filled in."""
    text = text[:MOST_CHARACTERS]
    if slot.role is Role.WRITTEN:
        return CLOSED_LINES.sub("", text).strip()
    return "" if slot.is_stub(text) else text


def _ngrams(tokens: Sequence[str], size: int) -> set[Ngram]:
    """Each run of `size` tokens in a row."""
    return set(zip(*(tokens[start:] for start in range(size)), strict=False))


def _similarities(
    feature: Feature, texts: Mapping[str, str], failing: set[str], public_ngrams: set[Ngram]
) -> Iterator[tuple[TwoStudents, float]]:
    """The students whose answers to one question are alike by a feature, with a similarity from 0 to 1."""
    tokens = {student: feature.tokens(text) for student, text in texts.items()}
    for students, shared in _shared_rare_ngrams(tokens, feature.ngram_size, public_ngrams).items():
        first, second = (tokens[student] for student in students)
        shorter_length = min(len(first), len(second))
        weighted = shared / max(1, shorter_length / LONG_ANSWER)
        if failing.issuperset(students):
            weighted *= MISTAKE_FACTOR
        if len(texts) < FEW_ANSWERS:
            weighted *= FEW_ANSWERS_FACTOR
        if shared_score := _rescaled(weighted, *feature.shared_range):
            # The longest common subsequence withstands changed words, and n-grams withstand moved sentences.
            overlap = max(LCSseq.similarity(first, second), shared) / shorter_length
            yield students, shared_score * _rescaled(overlap, *feature.overlap_range)


def _shared_rare_ngrams(
    tokens: Mapping[str, list[str]], ngram_size: int, public_ngrams: set[Ngram]
) -> dict[TwoStudents, float]:
    """How many rare n-grams each two students share. One that others have too counts for less than 1."""
    students_by_ngram = defaultdict(list)
    for student, own_tokens in tokens.items():
        for ngram in _ngrams(own_tokens, ngram_size) - public_ngrams:
            students_by_ngram[ngram].append(student)
    ngram_counts_by_group = Counter(tuple(group) for group in students_by_ngram.values())
    largest_group = min(LARGEST_GROUP, max(SMALLEST_GROUP, len(tokens) // 5))
    shared: dict[TwoStudents, float] = defaultdict(float)
    for group, count in sorted(ngram_counts_by_group.items()):
        if len(group) <= largest_group:
            for students in combinations(group, 2):
                shared[students] += count / math.sqrt(len(group) - 1)
    return shared


def _rescaled(value: float, low: float, high: float) -> float:
    """0 for a value up to `low`, 1 from `high` on, and in proportion between the two."""
    return min(1, max(0, (value - low) / (high - low)))
