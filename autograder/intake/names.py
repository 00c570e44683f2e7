"""Compare and sort people's names, however a platform spells them."""

import hashlib
import re
from functools import lru_cache

from autograder.disk import DEVICE_NAME
from autograder.intake.submission import Sender
from autograder.messages import unaccented

# The number that a browser or a platform adds to a name that is taken, as in "devoir (2)".
COPY_NUMBER = re.compile(r" ?\((\d+)\)$")


def named(name: str) -> Sender:
    """Make a sender who is known by name alone. Their id is that name, in characters fit for a file name.

    If the name had to be changed for that, a digest of it is added, so that two names never get one id.
    """
    slug = re.sub(r"[^A-Za-z0-9_-]+", "-", unaccented(name)).strip("-")[:60]
    if slug != name or DEVICE_NAME.fullmatch(slug):
        slug = f"{slug or 'student'}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    return Sender(slug, name)


@lru_cache(10_000)
def name_words(name: str) -> tuple[str, ...]:
    """A name whatever the order of its words, their case and their accents. Numbers keep their order."""
    words = re.findall(r"[^\W_]+", unaccented(name).casefold())
    return tuple(sorted(words, key=lambda word: "" if word.isdecimal() else word))


def words_without_number(name: str) -> tuple[str, ...]:
    """The words of a name, without the number in brackets that tells namesakes apart."""
    return name_words(COPY_NUMBER.sub("", name))


def may_be_one_person(name: str, other: str) -> bool:
    """Whether all the words of one name are in the other, as with "Jean Dupont" and "DUPONT Jean Marie"."""
    words, other_words = (set(words_without_number(each)) for each in (name, other))
    return words <= other_words or other_words <= words


@lru_cache(10_000)
def alphabetical(name: str) -> tuple[str, str]:
    """The key that sorts names as a dictionary does, whatever their case and accents."""
    return unaccented(name).casefold(), name
