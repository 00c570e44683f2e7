"""Say in today's language what was stored in another: the generic hints of casos/, a gradebook's remarks.

Sentences are stored as text, so that the files stay readable and those of any release open. A text is read
back against the catalogue that wrote it. What is not from there, such as a teacher's own hint, stays.
"""

import re
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from string import Formatter
from typing import Any

from autograder.messages import LANGUAGES, language, say, sentences_of

# These label pages, and are never stored. Many are one word, which could as well name a student's function.
NEVER_STORED = (
    *("class.", "desk.", "feedback.", "language", "panel."),
    *("progress.", "sheet.", "status.", "terminal."),
)
# These are the titles of cases. They are short, but their blanks hold a parameter's name or another of them.
TRAIT = "trait."
# Blanks that quote people or their programs.
QUOTING = {"check", "command", "expected", "name", "obtained", "prompt", "source", "text"}
# Keys under which stored data is a student's, or a case's own.
NOT_SENTENCES = ("answers", "arguments", "given", "student", "value")
# With fewer words, as in "{first} and {last}", a sentence could match a teacher's own by chance.
TELLING_WORDS = 3
# Blanks that hold the grader's own words, in which a short sentence is no chance.
OURS = {"cause", "cells", "doubt", "names", "where"}
NUMBER = re.compile(r"\d+([.,]\d+)?")
RANK = re.compile(r"(.+)( \(\d+\))")
BETWEEN_SENTENCES = re.compile(r"(?<=[.?!]) | · ")
# Past these, a text is somebody's long message, and reading it would take long.
LONGEST, MOST_SENTENCES = 800, 8

# How many characters the catalogue accounts for, and the text in today's language.
Reading = tuple[int, str]


def retold(text: str, written_in: str = "") -> str:
    """With no `written_in`, the text is known to be the grader's own, in any language."""
    target = language()
    sources = [written_in] if written_in else [target, *LANGUAGES]
    if written_in == target or len(text) > LONGEST or not set(sources) <= set(LANGUAGES):
        return text
    return max((_read(text, source, target, False) for source in sources), key=lambda each: each[0])[1]


def retold_data(data: Any, written_in: str, keys: Collection[str], is_under_key: bool = False) -> Any:
    """JSON data, with every text that lies under one of these keys retold."""
    if written_in == language():
        return data
    if isinstance(data, list):
        return [retold_data(item, written_in, keys, is_under_key) for item in data]
    if isinstance(data, dict):
        return {
            key: item
            if key in NOT_SENTENCES and not is_under_key
            else retold_data(item, written_in, keys, is_under_key or key in keys)
            for key, item in data.items()
        }
    return retold(data, written_in) if is_under_key and isinstance(data, str) else data


@lru_cache(4096)
def _read(text: str, source: str, target: str, is_ours: bool) -> Reading:
    """The reading that accounts for most of the text: as one sentence, or as several in a row."""
    readings = [(0, text), *_as_one_sentence(text, source, target, is_ours)]
    if namesake := RANK.fullmatch(text):
        known, title = _read(namesake[1], source, target, is_ours)
        readings.append((known, title + namesake[2]))
    gaps = list(BETWEEN_SENTENCES.finditer(text))
    for gap in gaps if len(gaps) < MOST_SENTENCES else ():
        first, rest = (
            _read(part, source, target, is_ours) for part in (text[: gap.start()], text[gap.end() :])
        )
        readings.append((first[0] + rest[0], first[1] + gap[0] + rest[1]))
    return max(readings, key=lambda each: each[0])


def _as_one_sentence(text: str, source: str, target: str, is_ours: bool) -> Iterator[Reading]:
    for message_id, form, template, pieces in _templates(source):
        if not (all(piece in text for piece in pieces) and (found := _pattern(template).fullmatch(text))):
            continue
        known, values = sum(map(len, pieces)), found.groupdict()
        is_telling = len(re.findall(r"\w+", " ".join(pieces))) >= TELLING_WORDS
        if message_id.startswith(TRAIT):
            parts = (value for value in values.values() if not value.isidentifier())
            is_telling = all(" " not in part or _read(part, source, target, False)[0] for part in parts)
            if not (is_telling or message_id == "trait.answer"):
                continue
        elif not (is_telling or is_ours or all(map(NUMBER.fullmatch, values.values()))):
            continue
        for blank in values.keys() - QUOTING - {"count"}:
            if NUMBER.fullmatch(values[blank]):
                values[blank] = re.sub("[.,]", say("decimal-mark"), values[blank])
            else:
                more, values[blank] = _read(values[blank], source, target, blank in OURS)
                known += more
            if blank in ("file", "files"):
                values[blank] = _requoted(values[blank], source)
        if "count" in values:
            values["count"] = float(values["count"].replace(",", "."))
        elif form is not None:
            values["count"] = form + 1
        yield known, say(message_id, **values)


def _requoted(names: str, source: str) -> str:
    quoted = next(template for message_id, _, template, _ in _templates(source) if message_id == "quoted")
    return _pattern(quoted).sub(lambda found: say("quoted", **found.groupdict()), names)


@cache
def _templates(source: str) -> list[tuple[str, int | None, str, list[str]]]:
    """Each sentence's id, its form if it has a plural, its text, and what lies between its blanks."""
    return [
        (message_id, form, template, [piece for piece, *_ in Formatter().parse(template)])
        for message_id, form, template in sentences_of(source)
        if not message_id.startswith(NEVER_STORED) and message_id != "decimal-mark"
    ]


@cache
def _pattern(template: str) -> re.Pattern[str]:
    pattern = ""
    for piece, blank, _, _ in Formatter().parse(template):
        pattern += re.escape(piece)
        if f"(?P<{blank}>" in pattern:
            pattern += f"(?P={blank})"
        elif blank:
            pattern += f"(?P<{blank}>{NUMBER.pattern if blank in ('count', 'more') else '.*?'})"
    return re.compile(pattern, re.DOTALL)
