"""The form of a closed answer. The notebook checks it, and knows nothing of the right answer.

A form is `int`, `float`, a choice such as `"yes|no"`, a list of forms for that many values in order, or a
choice in braces, such as `{"a|b|c"}`, for any number of its words in any order.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from autograder import values
from autograder.messages import concatenated, joined, say, unaccented

Form = type | str | set[str] | Sequence["Form"]

NUMBER = re.compile(
    r"(?P<digits>[+-]?(?:\d{1,3}(?:\s\d{3})+|\d+)(?:[.,]\d+)?)(?:\s*/\s*(?P<over>[1-9]\d*)|\s*(?P<percent>%))?"
)
THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")
QUOTES = " \t\n\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\"'«»“”‘’`"
# A teacher's function may repeat a value that many times.
LARGEST = 10**15
LONGEST_TEXT = 1000
# An assignment's summary looks for this sign in the cell's output.
WARNING = "⚠️"


class WrongForm(ValueError):
    """The value cannot be read as what was asked."""


def check_form(answers: Mapping[str, object], /, **forms: Form) -> None:
    """Say which of these variables are blank or cannot be read. It never says whether one is right.

    check_form(globals(), total=int, winner="cat|dog", scores=[float] * 3)
    """
    lines, blank = [], []
    for name, form in forms.items():
        value = answers.get(name)
        if is_blank(value):
            blank.append(name)
            continue
        try:
            read(value, form)
        except WrongForm:
            message_id = "form.decimal-point" if _is_cut_at_commas(value, form) else "form.wrong"
            lines.append(say(message_id, name=name, expected=described(form)))
    if blank:
        lines.append(say("form.blank", names=joined(blank)))
    print("\n".join(f"{WARNING} {line}" for line in lines) or say("form.fine", count=len(forms)))


def is_blank(value: object) -> bool:
    """Whether it is still `...`, or a list of them."""
    if isinstance(value, list | tuple):
        return all(map(is_blank, value))
    return value is None or value is ... or (isinstance(value, str) and not value.strip(QUOTES + ".…"))


def read(value: object, form: Form) -> Any:
    """The value in its one spelling: a number, a word as the form writes it, a list or a set."""
    return read_encoded(values.encode(value), form)


def read_encoded(encoded: Any, form: Form) -> Any:
    data = values.canonical(encoded)
    if isinstance(data, str) and len(data) > LONGEST_TEXT:
        raise WrongForm
    if isinstance(form, set):
        words = data["set"] if isinstance(data, dict) and "set" in data else _items(data)
        return {read_encoded(word, "|".join(form)) for word in words}
    if not isinstance(form, type | str):
        items = _items(data, len(form))
        if len(items) != len(form):
            raise WrongForm
        return [read_encoded(item, each) for item, each in zip(items, form, strict=True)]
    if isinstance(data, list) and len(data) == 1:
        return read_encoded(data[0], form)
    return _choice(data, form) if isinstance(form, str) else _number(data, form)


def described(form: Form) -> str:
    if isinstance(form, type):
        return say("form.integer" if form is int else "form.number")
    if isinstance(form, str):
        *first, last = (f'"{word}"' for word in form.split("|"))
        return say("form.choice", first=", ".join(first), last=last)
    if isinstance(form, set):
        return say("form.several", words=joined(f'"{word}"' for word in "|".join(form).split("|")))
    if all(each == form[0] for each in form):
        return say("form.list", size=len(form), each=described(form[0]))
    return say("form.record", parts=concatenated(map(described, form), say("form.then")))


def _is_cut_at_commas(value: object, form: Form) -> bool:
    """Python reads `0,5` as two numbers."""
    forms = form if isinstance(form, list | tuple) else [form]
    return float in forms and isinstance(value, list | tuple) and len(forms) < len(value) <= 2 * len(forms)


def _items(data: Any, wanted: int | None = None) -> list[Any]:
    if isinstance(data, str):
        text = data.strip(QUOTES + "[](){}")
        items = re.split(";" if ";" in text else ",", text)
        # In `0,5, 0,25`, only the comma before a space parts two items.
        return items if wanted in (None, len(items)) else re.split(r",\s", text)
    if isinstance(data, list):
        return data
    raise WrongForm


def _number(data: Any, form: type) -> float:
    if form is int and isinstance(data, str) and THOUSANDS.fullmatch(data):
        data = re.sub(r"[.,]", "", data)
    if isinstance(data, str) and (found := NUMBER.fullmatch(data.strip(QUOTES).replace("−", "-"))):
        digits = float(re.sub(r"\s", "", found["digits"]).replace(",", "."))
        data = digits / (100 if found["percent"] else float(found["over"] or 1))
    if type(data) not in (int, float) or not -LARGEST < data < LARGEST:
        raise WrongForm
    if form is float:
        return float(data)
    if data != int(data):
        raise WrongForm
    return int(data)


def _choice(data: Any, form: str) -> str:
    if not isinstance(data, str):
        raise WrongForm
    typed, words = data.strip(QUOTES + "."), form.split("|")
    # From the strictest to the loosest, since two words of a choice may differ by an accent.
    for matches in (
        [word for word in words if word == typed],
        [word for word in words if _folded(word) == _folded(typed)],
        # With or without its article or its plural.
        [word for word in words if _singular(typed) in (_singular(word), _singular(word.split()[-1]))],
    ):
        if len(matches) == 1:
            return matches[0]
    raise WrongForm


def _singular(word: str) -> str:
    return _folded(word).removesuffix("s")


def _folded(word: str) -> str:
    """Without case or accents, and with single spaces."""
    return unaccented(" ".join(word.casefold().split()))
