"""Compare and sort people's names, however a platform spells them."""

import hashlib
import re

from autograder.disk import DEVICE_NAME
from autograder.intake.submission import Sender
from autograder.messages import unaccented

COPY_NUMBER = re.compile(r" ?\((\d+)\)$")


def named(name: str) -> Sender:
    """A student known by name alone. A digest keeps apart the names that have the same ASCII form."""
    slug = re.sub(r"[^A-Za-z0-9_-]+", "-", unaccented(name)).strip("-")[:60]
    if slug != name or DEVICE_NAME.fullmatch(slug):
        slug = f"{slug or 'student'}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    return Sender(slug, name)


def name_words(name: str) -> tuple[str, ...]:
    """A name whatever the order of its words, their case and their accents. Numbers keep their order."""
    words = re.findall(r"[^\W_]+", unaccented(name).casefold())
    return tuple(sorted(words, key=lambda word: "" if word.isdecimal() else word))


def alphabetical(name: str) -> tuple[str, str]:
    return unaccented(name).casefold(), name
