"""Every sentence that the grader says, by id. `locale/` has a gettext catalogue for each language."""

import contextlib
import gettext
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from autograder.model import CannotGrade

LOCALES = Path(__file__).with_name("locale")
# The first is spoken where nothing names another.
LANGUAGES = ("fr", "en", "pt")
# The language that was asked for is kept in the environment, where every process that we start finds it.
LANGUAGE_VARIABLE = "AUTOGRADER_LANG"
SETTINGS_FILE = "course.toml"
MOST_NAMES = 5


def language() -> str:
    """The one that was asked for, else that of the course around the current folder."""
    try:
        return language_code(os.environ.get(LANGUAGE_VARIABLE) or _language_around(Path.cwd()))
    except (CannotGrade, OSError):
        # A mistyped setting is refused when a command starts, and the refusal needs a language too.
        return LANGUAGES[0]


def use_language(code: str) -> None:
    """Speak `fr`, `en` or `pt` from now on."""
    os.environ[LANGUAGE_VARIABLE] = language_code(code)


@contextlib.contextmanager
def speaking(code: str | None) -> Iterator[None]:
    """The same, for a while, and in every thread. None changes nothing."""
    if code is None:
        yield
        return
    before = os.environ.get(LANGUAGE_VARIABLE)
    use_language(code)
    try:
        yield
    finally:
        if before is None:
            del os.environ[LANGUAGE_VARIABLE]
        else:
            os.environ[LANGUAGE_VARIABLE] = before


def language_code(name: object) -> str:
    """`pt` for `pt-BR`, `PT_br` or `pt_BR.UTF-8`."""
    code = re.split("[-_.]", str(name).strip().lower())[0]
    if code not in LANGUAGES:
        raise CannotGrade(f"The language is one of {', '.join(LANGUAGES)}, not {name!r}.")
    return code


def course_language(folder: Path) -> str:
    """What the nearest `course.toml` says, in this folder or above."""
    files = (each / SETTINGS_FILE for each in (folder.absolute(), *folder.absolute().parents))
    if not (file := next(filter(os.path.isfile, files), None)):
        return LANGUAGES[0]
    import tomllib

    try:
        settings = tomllib.loads(file.read_text("utf-8-sig", "replace"))
        if unknown := settings.keys() - {"language"}:
            raise CannotGrade(f"No setting is named {min(unknown)}.")
        return language_code(settings.get("language", LANGUAGES[0]))
    except (CannotGrade, OSError, ValueError) as error:
        cause = str(error).rstrip(".")
        raise CannotGrade(f'{file}: {cause}. Write a line such as: language = "en"') from None


def language_for(folder: Path) -> str:
    """The language in which to work on the course in this folder. A mistyped one is refused."""
    return language_code(os.environ.get(LANGUAGE_VARIABLE) or course_language(folder))


_language_around = cache(course_language)


def say(message_id: str, /, **values: object) -> str:
    """`say("report.loaded", count=3, origin=path)`. A `count` chooses between singular and plural."""
    count, template = values.get("count"), message_id
    if isinstance(count, int | float):
        size = abs(round(count, 2))
        # Catalogues know whole numbers only. 1.5 agrees as 0 does: a plural in English alone.
        whole = 0 if 1 < size < 2 else int(size)
        template = _catalogue().ngettext(message_id, message_id, whole)
        values["count"] = number(count)
    if template == message_id:
        template = _catalogue().gettext(message_id)
    if template == message_id:
        raise LookupError(f"the catalogue has no sentence {message_id}")
    return template.format_map(values)


def wordings(message_id: str) -> tuple[str, str]:
    """The singular and the plural, with their blanks, for a page that fills them in itself."""
    one, many = (_catalogue().ngettext(message_id, message_id, count) for count in (1, 2))
    return (one, many) if one != message_id else (_catalogue().gettext(message_id),) * 2


def in_every_language(message_id: str) -> list[str]:
    """For text that is read back, and may have been written in another language than today's."""
    return [_catalogue_of(code).gettext(message_id) for code in LANGUAGES]


def sentences_of(code: str) -> Iterator[tuple[str, int | None, str]]:
    """A whole catalogue: each id, which of its forms this is if it has a plural, and the text."""
    for key, text in vars(_catalogue_of(code))["_catalog"].items():
        if key:
            yield (*key, text) if isinstance(key, tuple) else (key, None, text)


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


def _catalogue() -> gettext.NullTranslations:
    return _catalogue_of(language())


@cache
def _catalogue_of(code: str) -> gettext.NullTranslations:
    return gettext.translation("autograder", LOCALES, [code])
