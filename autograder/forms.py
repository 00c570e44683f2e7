"""Read a closed answer: a number, a word or a list that a student assigns to a variable.

The answer's form is the kind of value that the question asks for. The student's notebook checks the form
alone, and does not hold the right answer. A form is one of:

int, float      a number
"yes|no"        one of these words
[int, "a|b"]    one value for each form of the list, in order
{"a|b|c"}       any number of these words, in any order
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
# Larger numbers are refused: a teacher's `accept_` function may use an answer as a count or a size.
LARGEST = 10**15
LONGEST_TEXT = 1000
# Starts each complaint of `check_form`. The summary looks for it in a cell's output to spot unfinished work.
WARNING = "⚠️"


class WrongForm(ValueError):
    """A value cannot be read in the form that the question asks for."""


def check_form(answers: Mapping[str, object], /, **forms: Form) -> None:
    """Print which of these variables are blank or have the wrong form. It never says whether one is right.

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
    """Whether the student has not answered yet: the value is `...`, None, empty text, or a list of those."""
    if isinstance(value, list | tuple):
        return all(map(is_blank, value))
    return value is None or value is ... or (isinstance(value, str) and not value.strip(QUOTES + ".…"))


def read(value: object, form: Form) -> Any:
    """Normalise an answer so that it can be compared, or raise WrongForm.

    The result is a number, a word spelt as in the form, a list or a set: `read("50 %", float)` gives 0.5.
    """
    return read_encoded(values.encode(value), form)


def read_encoded(encoded: Any, form: Form) -> Any:
    """Like `read`, for a value that `values.encode` has already turned into JSON data."""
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
    """Put a form into words for the student, such as "a whole number"."""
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
    """Whether the student probably typed decimal commas: Python reads `0,5` as the tuple `(0, 5)`."""
    forms = form if isinstance(form, list | tuple) else [form]
    return float in forms and isinstance(value, list | tuple) and len(forms) < len(value) <= 2 * len(forms)


def _items(data: Any, wanted: int | None = None) -> list[Any]:
    """The items of an answer that is a list, or a text such as "1, 2, 3".

    `wanted` is how many are expected.
    """
    if isinstance(data, str):
        text = data.strip(QUOTES + "[](){}")
        items = re.split(";" if ";" in text else ",", text)
        # If the count is wrong, some commas may be decimal ones, as in `0,5, 0,25`: split at ", " only.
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
    # Try the exact spelling first and looser ones after, since two choices may differ only by an accent.
    for matches in (
        [word for word in words if word == typed],
        [word for word in words if _folded(word) == _folded(typed)],
        # Accept a plural, or the last word alone: "recall" for the choice "the recall".
        [word for word in words if _singular(typed) in (_singular(word), _singular(word.split()[-1]))],
    ):
        if len(matches) == 1:
            return matches[0]
    raise WrongForm


def _singular(word: str) -> str:
    return _folded(word).removesuffix("s")


def _folded(word: str) -> str:
    """A word or a phrase in lower case, without accents, and with single spaces."""
    return unaccented(" ".join(word.casefold().split()))
