"""Link the students whose answers share what is rare in the class.

Answers are compared by several features: their words, the shape of their code, the names chosen in it. Each
feature cuts an answer into tokens, and only the n-grams of tokens that are rare in the class and absent from
the handouts count. An index of those n-grams finds the few pairs that are worth comparing.

Answers that are almost the same text make a *family*, which counts once. Otherwise a text would become
commonplace as soon as enough students had copied it.
"""

import builtins
import keyword
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement, product

from rapidfuzz import process
from rapidfuzz.distance import LCSseq

from autograder.course.assignment import Assignment
from autograder.course.wording import Ngram, code_tokens, code_wording, comment_words, handouts, ngrams, words
from autograder.results.alike.links import CellAnswers, Link, master_text

# An answer joins a family if it has this share of its tokens in common with the family's first answer.
# Honest code is often almost the same, so for code it takes them all.
SAME_PROSE, SAME_CODE = 0.75, 1.0
# An n-gram is rare if at most a fifth of the families have it, a number that is kept between these bounds.
# What more students share is the natural way to put it.
SMALLEST_GROUP, LARGEST_GROUP = 3, 6
# Two answers with a lower similarity than this are not counted as alike.
LOWEST_ANSWER_SIMILARITY = 0.15
# A pair of students is linked once the similarities of their answers add up to this.
LOWEST_PAIR_SIMILARITY = 0.85
# Among fewer answers than this, a commonplace can pass for rare, so what two of them share counts for less.
FEW_ANSWERS, FEW_ANSWERS_FACTOR = 12, 0.7
# Past this many tokens, what two answers share is taken in proportion, since chance grows with length.
LONG_ANSWER = 100
# What two failing answers share counts for more, as there are many more ways to be wrong than to be right.
MISTAKE_FACTOR = 1.5

PYTHON_WORDS = {*keyword.kwlist, *dir(builtins)}
PARAMETERS = re.compile(r"^def \w+\(([^)]*)\)", re.MULTILINE)

TwoStudents = tuple[str, str]
Family = tuple[str, ...]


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


def _shape(code: str) -> list[str]:
    """The tokens of some code with its chosen names blanked out, so that renaming changes nothing.

    A parameter keeps its position, since using the wrong parameter is a mistake that copies share.
    """
    placeholders = {}
    for parameters in PARAMETERS.findall(code):
        for position, name in enumerate(re.findall(r"(?:^|,)\s*(\w+)", parameters)):
            placeholders[name] = f"#{position}"
    shape = []
    for token in code_tokens(code):
        shape.append(placeholders.get(token, "_") if _is_chosen_name(token) else token.replace("'", '"'))
    return shape


def _chosen_names(code: str) -> list[str]:
    """The names of three characters or more that the student chose, each once and in alphabetical order."""
    return sorted({token for token in code_tokens(code) if _is_chosen_name(token) and len(token) > 2})


def _is_chosen_name(token: str) -> bool:
    return token.isidentifier() and token not in PYTHON_WORDS


PROSE_FEATURES = [Feature(words, ngram_size=3, shared_range=(5, 18), overlap_range=(0.35, 0.7))]
CODE_FEATURES = [
    Feature(comment_words, ngram_size=3, shared_range=(2, 18), overlap_range=(0.35, 0.7)),
    # Two students often give a short function the same shape, so it takes several, or a long one.
    Feature(_shape, ngram_size=8, shared_range=(8, 75), overlap_range=(0.75, 0.92)),
    Feature(_chosen_names, ngram_size=1, shared_range=(1, 9), overlap_range=(0.6, 0.9)),
]


def links_by_wording(questions: Sequence[CellAnswers], assignment: Assignment) -> Iterator[Link]:
    """Link each two students whose answers are alike enough in all, in each cell where they are."""
    # What students share with the master says nothing about each other: `like_master.py` looks at that.
    public_text = "\n".join([*handouts(assignment), *(master_text(each.slot) for each in questions)])
    public = {}
    for feature in (*PROSE_FEATURES, *CODE_FEATURES):
        public[feature] = ngrams(feature.tokens(public_text), feature.ngram_size)

    similarities: dict[TwoStudents, dict[str, float]] = defaultdict(dict)
    for question in questions:
        families = _families(question)
        in_this_cell: dict[tuple[Family, Family], float] = defaultdict(float)
        for feature in PROSE_FEATURES if question.is_prose else CODE_FEATURES:
            for two_families, similarity in _similarities(feature, question, families, public[feature]):
                in_this_cell[two_families] += similarity
        for (first, second), similarity in in_this_cell.items():
            if similarity >= LOWEST_ANSWER_SIMILARITY:
                for pair in combinations(first, 2) if first == second else product(first, second):
                    similarities[min(pair), max(pair)][question.slot.name] = similarity

    for students, by_cell in similarities.items():
        if sum(by_cell.values()) >= LOWEST_PAIR_SIMILARITY:
            yield from (Link(cell, students) for cell in by_cell)


def _families(question: CellAnswers) -> list[Family]:
    """Share out the students who answered a question, so that almost equal answers are together."""
    tokens_of, cutoff = (words, SAME_PROSE) if question.is_prose else (code_wording, SAME_CODE)
    # RapidFuzz is far quicker on strings than on lists, so each token is written as one character.
    letters: dict[str, str] = {}
    first_answers: list[str] = []
    families: list[list[str]] = []
    for student, text in question.texts.items():
        answer = "".join(letters.setdefault(token, chr(len(letters) % 0x110000)) for token in tokens_of(text))
        found = process.extractOne(
            answer, first_answers, scorer=LCSseq.normalized_similarity, score_cutoff=cutoff
        )
        if found:
            families[found[2]].append(student)
        else:
            first_answers.append(answer)
            families.append([student])
    return [tuple(family) for family in families]


def _similarities(
    feature: Feature, question: CellAnswers, families: Sequence[Family], public: set[Ngram]
) -> Iterator[tuple[tuple[Family, Family], float]]:
    """The families that are alike by a feature, with a similarity from 0 to 1.

    A family of several students is compared with itself too.
    """
    tokens = {student: feature.tokens(text) for student, text in question.texts.items()}
    own_ngrams = {student: ngrams(each, feature.ngram_size) - public for student, each in tokens.items()}
    for (one, other), shared in _shared_rare_ngrams(families, own_ngrams).items():
        first, second = tokens[one[0]], tokens[other[-1]]
        shorter_length = max(1, min(len(first), len(second)))
        weighted = shared / max(1, shorter_length / LONG_ANSWER)
        if question.failing.issuperset((*one, *other)):
            weighted *= MISTAKE_FACTOR
        if len(tokens) < FEW_ANSWERS:
            weighted *= FEW_ANSWERS_FACTOR
        if shared_score := _rescaled(weighted, *feature.shared_range):
            # The longest common subsequence withstands changed words, and n-grams withstand moved sentences.
            overlap = max(LCSseq.similarity(first, second), shared) / shorter_length
            yield (one, other), shared_score * _rescaled(overlap, *feature.overlap_range)


def _shared_rare_ngrams(
    families: Sequence[Family], own_ngrams: dict[str, set[Ngram]]
) -> dict[tuple[Family, Family], float]:
    """How many rare n-grams each two families share. One that others have too counts for less than 1."""
    # An n-gram is less rare for each family that it occurs in, but is a family's own only if most members
    # have it.
    occurrences: Counter[Ngram] = Counter()
    owners: dict[Ngram, list[int]] = defaultdict(list)
    for index, family in enumerate(families):
        counts = Counter(ngram for student in family for ngram in own_ngrams[student])
        occurrences.update(counts.keys())
        for ngram, count in counts.items():
            if 2 * count > len(family):
                owners[ngram].append(index)

    largest_group = min(LARGEST_GROUP, max(SMALLEST_GROUP, len(families) // 5))
    ngram_counts = Counter((tuple(indices), occurrences[ngram]) for ngram, indices in owners.items())
    shared: dict[tuple[Family, Family], float] = defaultdict(float)
    for (indices, spread), count in sorted(ngram_counts.items()):
        if spread > largest_group:
            continue
        for one, other in combinations_with_replacement([families[index] for index in indices], 2):
            if one is not other:
                shared[one, other] += count / math.sqrt(spread - 1)
            elif len(one) > 1:
                shared[one, one] += count / math.sqrt(spread)
    return shared


def _rescaled(value: float, low: float, high: float) -> float:
    """0 for a value up to `low`, 1 from `high` on, and in proportion between the two."""
    return min(1, max(0, (value - low) / (high - low)))
