"""Cut prose and code into tokens, to tell which wording two texts share. Any programming language will do."""

import contextlib
import re
from collections.abc import Sequence
from functools import lru_cache

from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.messages import unaccented
from autograder.model import CannotGrade
from autograder.run.comments import comments_in, without_comments

TOKEN = re.compile(r""""[^"\n]*"|'[^'\n]*'|\.?[^\W\d]\w*|\d+|[-+*/<>=!]+|[^\s:,]""")

Ngram = tuple[str, ...]


def words(text: str) -> list[str]:
    """The words of a text, without case, accents or punctuation."""
    return re.findall(r"\w+", unaccented(text.casefold()))


def comment_words(code: str) -> list[str]:
    """The words of the comments and of the docstrings of some code."""
    return words(" ".join(comments_in(code)))


def code_tokens(code: str) -> list[str]:
    """The names, literals and signs of some code, whatever its layout and its comments."""
    return TOKEN.findall(without_comments(code))


def code_wording(code: str) -> list[str]:
    """All that the author of some code wrote: its tokens, then the words of its comments."""
    return code_tokens(code) + comment_words(code)


def ngrams(tokens: Sequence[str], size: int) -> set[Ngram]:
    """Each run of `size` tokens in a row."""
    return set(zip(*(tokens[start:] for start in range(size)), strict=False))


@lru_cache(8)
def handouts(assignment: Assignment) -> list[str]:
    """The texts that any student may quote: each cell of the released assignment, and of its lesson."""
    texts = [slot.released for variant in assignment.every_variant for slot in variant.slots]
    with contextlib.suppress(CannotGrade):
        texts += [cell.source for cell in Course(assignment.root).lesson(assignment.stage).cells]
    return texts


def handed_out_code(assignment: Assignment, size: int) -> set[Ngram]:
    """The n-grams of `code_wording` that the handouts hold."""
    return {ngram for text in handouts(assignment) for ngram in ngrams(code_wording(text), size)}
