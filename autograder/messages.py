"""Every sentence that the grader says, by id. The sentences are in `locale/`, as a gettext catalogue."""

import gettext
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

LOCALES = Path(__file__).with_name("locale")
MOST_NAMES = 5


def say(message_id: str, /, **values: object) -> str:
    """`say("report.loaded", count=3, origin=path)`. A `count` chooses between singular and plural."""
    count = values.get("count")
    if isinstance(count, int | float):
        template = _catalogue().ngettext(message_id, message_id, int(round(count, 2)))
        values["count"] = number(count)
    else:
        template = _catalogue().gettext(message_id)
    if template == message_id:
        raise LookupError(f"the catalogue has no sentence {message_id}")
    return template.format_map(values)


def wordings(message_id: str) -> tuple[str, str]:
    """The singular and the plural, with their blanks, for a page that fills them in itself."""
    one, many = (_catalogue().ngettext(message_id, message_id, count) for count in (1, 2))
    return (one, many) if one != message_id else (_catalogue().gettext(message_id),) * 2


def knows(message_id: str) -> bool:
    return _catalogue().gettext(message_id) != message_id


def plain_number(value: float) -> str:
    """For files that programs read: at most two decimals, with a point."""
    return f"{value:.2f}".rstrip("0").rstrip(".")


def number(value: float) -> str:
    """For people: the same, with the language's decimal mark."""
    return plain_number(value).replace(".", say("decimal-mark"))


def listed(names: Iterable[str]) -> str:
    """The first few names, and how many more there are."""
    distinct = list(dict.fromkeys(names))
    first = ", ".join(distinct[:MOST_NAMES])
    if len(distinct) > MOST_NAMES:
        return say("list.and-more", first=first, more=len(distinct) - MOST_NAMES)
    return first


def joined(names: Iterable[str]) -> str:
    *first, last = names
    return say("list.and", first=", ".join(first), last=last) if first else last


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


@cache
def _catalogue() -> gettext.NullTranslations:
    return gettext.translation("autograder", LOCALES, ["fr"])
