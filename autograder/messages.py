"""Every sentence that the grader says, by id. `locale/` has the gettext catalogues of each language.

A `Message` remembers its id and its values. Those are what is stored and compared, never its words.
"""

import contextlib
import gettext
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Self

from autograder.model import CannotGrade

LOCALES = Path(__file__).with_name("locale")
# The first is spoken where nothing names another.
LANGUAGES = ("fr", "en", "pt")
# The language that was asked for is kept in the environment, where every process that we start finds it.
LANGUAGE_VARIABLE = "AUTOGRADER_LANG"
SETTINGS_FILE = "course.toml"
MOST_NAMES = 5
# In stored data, a message is {"$message": its id, "values": its values}.
MESSAGE_KEY = "$message"


class Message(str):
    """A sentence in today's language, which remembers the `id` and the `values` that it was made from.

    String operations give plain text, which can no longer be translated. To put messages together, pass
    them as values to `say`, or use `concatenated`, `listed` or `joined`.
    """

    id: str
    values: Mapping[str, object]

    def __new__(cls, text: str, message_id: str, values: Mapping[str, object]) -> Self:
        message = super().__new__(cls, text)
        message.id, message.values = message_id, values
        return message

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (str(self), self.id, self.values)


def language() -> str:
    """The language that was asked for, else that of the course around the current folder."""
    try:
        # Each sentence asks for the language, and a Path would take longer to make than the sentence.
        return language_code(os.environ.get(LANGUAGE_VARIABLE) or _language_around(os.getcwd()))  # noqa: PTH109
    except (CannotGrade, OSError):
        # A mistyped setting is refused when a command starts, and the refusal needs a language too.
        return LANGUAGES[0]


def use_language(code: str) -> None:
    """Speak `fr`, `en` or `pt` from now on."""
    os.environ[LANGUAGE_VARIABLE] = language_code(code)


@contextlib.contextmanager
def speaking(code: str | None) -> Iterator[None]:
    """Speak this language, in every thread, until the block ends. None changes nothing."""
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


@cache
def _language_around(folder: str) -> str:
    return course_language(Path(folder))


def say(message_id: str, /, **values: object) -> Message:
    """`say("report.loaded", count=3, origin=path)`. A `count` chooses between singular and plural."""
    values = {name: _storable(value) for name, value in values.items()}
    count, template, blanks = values.get("count"), message_id, dict(values)
    if isinstance(count, int | float):
        size = abs(round(count, 2))
        # Catalogues know whole numbers only. 1.5 agrees as 0 does: a plural in English alone.
        whole = 0 if 1 < size < 2 else int(size)
        template = _catalogue().ngettext(message_id, message_id, whole)
        blanks["count"] = number(count)
    if template == message_id:
        template = _catalogue().gettext(message_id)
    if template == message_id:
        raise LookupError(f"the catalogue has no sentence {message_id}")
    return Message(template.format_map(blanks), message_id, values)


def _storable(value: object) -> object:
    """A blank's value as JSON can hold it. An error that was raised with a message stands for the message."""
    if isinstance(value, Exception) and len(value.args) == 1 and isinstance(value.args[0], Message):
        return value.args[0]
    return value if isinstance(value, str | int | float) else str(value)


def to_data(value: Any) -> Any:
    """JSON data in which each message is replaced by its id and its values. Other text stays as it is."""
    if isinstance(value, Message):
        return {MESSAGE_KEY: value.id, "values": to_data(value.values)}
    if isinstance(value, dict):
        return {key: to_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_data(item) for item in value]
    return value


def from_data(data: Any) -> Any:
    """The reverse of `to_data`: each stored message is put into words, in today's language."""
    if isinstance(data, list):
        return [from_data(item) for item in data]
    if not isinstance(data, dict):
        return data
    if MESSAGE_KEY not in data:
        return {key: from_data(item) for key, item in data.items()}
    message_id, values = data[MESSAGE_KEY], from_data(data["values"])
    if message_id == "number":
        return number(**values)
    if message_id == "concatenated":
        return concatenated(**values)
    try:
        return say(message_id, **values)
    except LookupError:
        # Another release stored it. Its values still say something, and the rest of the data must open.
        return Message(" ".join([f"[{message_id}]", *map(str, values.values())]), message_id, values)


def wordings(message_id: str) -> tuple[str, str]:
    """The singular and the plural, with their blanks, for a page that fills them in itself."""
    one, many = (_catalogue().ngettext(message_id, message_id, count) for count in (1, 2))
    return (one, many) if one != message_id else (_catalogue().gettext(message_id),) * 2


def in_every_language(message_id: str) -> list[str]:
    """For text that is read back, and may have been written in another language than today's."""
    return [_catalogue_of(code).gettext(message_id) for code in LANGUAGES]


def identity(text: str) -> str:
    """A key that tells messages apart in any language, as in `trait.empty(a=notes)`. Text is its own key."""
    if not isinstance(text, Message):
        return text
    values = []
    for name, value in text.values.items():
        items = value if isinstance(value, list) else [value]
        values.append(f"{name}=" + "|".join(identity(x) if isinstance(x, str) else str(x) for x in items))
    return f"{text.id}({', '.join(values)})"


def knows(message_id: str) -> bool:
    return _catalogue().gettext(message_id) != message_id


def plain_number(value: float) -> str:
    """A number for programs to read: at most two decimals, with a point."""
    return f"{value:.2f}".rstrip("0").rstrip(".")


def number(value: float) -> Message:
    """A number for people to read: at most two decimals, with the language's decimal mark."""
    return Message(plain_number(value).replace(".", say("decimal-mark")), "number", {"value": value})


def concatenated(parts: Iterable[str], separator: str = " ") -> Message:
    """`separator.join(parts)`, in which the parts that are messages stay messages."""
    parts = list(parts)
    return Message(separator.join(parts), "concatenated", {"parts": parts, "separator": separator})


def listed(names: Iterable[str]) -> Message:
    """The first few names, and how many more there are."""
    distinct = list(dict.fromkeys(names))
    first = concatenated(distinct[:MOST_NAMES], ", ")
    if len(distinct) > MOST_NAMES:
        return say("list.and-more", first=first, more=len(distinct) - MOST_NAMES)
    return first


def joined(names: Iterable[str]) -> str:
    """All the names, as in "a, b and c"."""
    *first, last = names
    return say("list.and", first=concatenated(first, ", "), last=last) if first else last


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def _catalogue() -> gettext.NullTranslations:
    return _catalogue_of(language())


@cache
def _catalogue_of(code: str) -> gettext.NullTranslations:
    whole = gettext.NullTranslations()
    for catalogue in _catalogues_of(code):
        whole.add_fallback(catalogue)
    return whole


def _catalogues_of(code: str) -> list[gettext.NullTranslations]:
    # The largest come first, as most look-ups end there.
    files = sorted((LOCALES / code / "LC_MESSAGES").glob("*.mo"), key=lambda file: -file.stat().st_size)
    return [gettext.translation(file.stem, LOCALES, [code]) for file in files]
