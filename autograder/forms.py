"""Read a closed answer: a number, a word or a list that a student assigns to a variable.

The answer's form is the kind of value that the question asks for. The student's notebook checks the form
alone, and does not hold the right answer. A form is one of:

int, float      a number
"0..1"          a number between these two, such as a share
"yes|no"        one of these words
"yes~true|no"   the same, and "true" is another name for "yes"
[int, "a|b"]    one value for each form of the list, in order
{"a|b|c"}       any number of these words, in any order
"""

import re
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from autograder import values
from autograder.messages import concatenated, in_every_language, joined, number, say, unaccented

Form = type | str | set[str] | Sequence["Form"]

NUMBER = re.compile(
    r"(?P<digits>[+-]?(?:\d{1,3}(?:\s\d{3})+|\d+)(?:[.,]\d+)?)(?:\s*/\s*(?P<over>[1-9]\d*)|\s*(?P<percent>%))?"
)
THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")
# A number such as `1.000`, which is one in Python and a thousand on paper.
ONE_OR_A_THOUSAND = re.compile(r"(?<![\w.,])(?P<units>[1-9]\d{0,2})[.,]000(?![.,]?\d)")
BOUNDS = re.compile(r"(?P<low>-?\d+(?:\.\d+)?)\.\.(?P<high>-?\d+(?:\.\d+)?)")
SHARE = "0..1"
QUOTES = " \t\n\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\"'«»“”‘’`"
# Larger numbers are refused: a teacher's `accept_` function may use an answer as a count or a size.
LARGEST = 10**15
LONGEST_TEXT = 1000
LINE_WIDTH = 88
# Starts each complaint of `check_form`. The summary looks for it in a cell's output to spot unfinished work.
WARNING = "⚠️"


class WrongForm(ValueError):
    """A value cannot be read in the form that the question asks for.

    `is_ambiguous` is true for a whole number such as `1.000`, which can be read in two ways.
    """

    def __init__(self, *, is_ambiguous: bool = False) -> None:
        super().__init__()
        self.is_ambiguous = is_ambiguous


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
        except WrongForm as fault:
            lines.append(say(_complaint(value, form, fault), name=name, expected=described(form)))
    if blank:
        lines.append(say("form.blank", names=joined(blank)))
    # JupyterLab would cut a long line in the middle of a word or a number.
    wrapped = [textwrap.fill(f"{WARNING} {line}", LINE_WIDTH, subsequent_indent="   ") for line in lines]
    print("\n".join(wrapped) or say("form.fine", count=len(forms)))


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
    if isinstance(form, type):
        return _number(data, form)
    if bounds := BOUNDS.fullmatch(form):
        value = _number(data, float)
        if not float(bounds["low"]) <= value <= float(bounds["high"]):
            raise WrongForm
        return value
    return _choice(data, form)


def described(form: Form) -> str:
    """Put a form into words for the student, such as "a whole number"."""
    if isinstance(form, type):
        return say("form.integer" if form is int else "form.number")
    if isinstance(form, str) and (bounds := BOUNDS.fullmatch(form)):
        return say("form.between", low=number(float(bounds["low"])), high=number(float(bounds["high"])))
    if isinstance(form, str):
        *first, last = (f'"{word}"' for word in _names_by_choice(form))
        return say("form.choice", first=", ".join(first), last=last)
    if isinstance(form, set):
        return say("form.several", words=joined(f'"{word}"' for word in _names_by_choice("|".join(form))))
    if all(each == form[0] for each in form):
        return say("form.list", size=len(form), each=described(form[0]))
    return say("form.record", parts=concatenated(map(described, form), say("form.then")))


def _complaint(value: object, form: Form, fault: WrongForm) -> str:
    """The id of the sentence that best names why a value has the wrong form."""
    if fault.is_ambiguous:
        return "form.two-readings"
    forms = form if isinstance(form, list | tuple) else [form]
    items = value if isinstance(value, list | tuple) else [value]
    # Python reads `0,5` as the tuple `(0, 5)`.
    if (float in forms or SHARE in forms) and len(forms) < len(items) <= 2 * len(forms):
        return "form.decimal-point"
    if SHARE in forms and any(isinstance(item, int | float) and 1 < item <= 100 for item in items):
        return "form.percentage"
    return "form.wrong"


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
    if isinstance(data, str):
        data = data.strip(QUOTES).replace("−", "-")
    if form is int and isinstance(data, str):
        if ONE_OR_A_THOUSAND.fullmatch(data):
            raise WrongForm(is_ambiguous=True)
        if "%" in data:
            raise WrongForm
        if THOUSANDS.fullmatch(data):
            data = re.sub(r"[.,]", "", data)
    if isinstance(data, str) and (found := NUMBER.fullmatch(data)):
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
    """The choice of the form that a text names, as the form spells it.

    The text may open on neutral words, as in "the recall" or "model B". Any other word could reverse its
    meaning, as in "not B", and makes it unreadable.
    """
    if not isinstance(data, str):
        raise WrongForm
    names_by_choice = _names_by_choice(form)
    words = _words(data)
    while words:
        matches = _choices_named(" ".join(words), names_by_choice)
        if len(matches) == 1:
            return matches[0]
        # In "A B", "A" is not an article if it is also a choice.
        if not _is_neutral(words[0]) or _choices_named(words[0], names_by_choice):
            break
        del words[0]
    raise WrongForm


def _names_by_choice(form: str) -> dict[str, list[str]]:
    """Each choice of a form such as "yes~true|no", with all the names that it goes by."""
    return {choice.split("~")[0]: choice.split("~") for choice in form.split("|")}


def _choices_named(phrase: str, names_by_choice: Mapping[str, Sequence[str]]) -> list[str]:
    """The choices that a phrase may stand for."""
    # Try the exact spelling first and looser ones after, since two choices may differ only by an accent.
    for simplified in (str, _folded, _stems):
        matches = []
        for choice, names in names_by_choice.items():
            if simplified(phrase) in [simplified(" ".join(_words(name))) for name in names]:
                matches.append(choice)
        if matches:
            return matches
    # Accept the end of a name alone: "recall" for the choice "the recall".
    matches = []
    for choice, names in names_by_choice.items():
        if any(_stems(" ".join(_words(name))).endswith(f" {_stems(phrase)}") for name in names):
            matches.append(choice)
    return matches


def _words(text: str) -> list[str]:
    """The words of a text, without the quotes and the full stop around it. An apostrophe ends a word."""
    bare = unicodedata.normalize("NFC", text).strip(QUOTES + ".")
    return re.sub(r"(?<=\w)['’](?=\w)", " ", bare).split()


def _is_neutral(word: str) -> bool:
    """Whether a word, such as an article, can stand before a choice and leave its meaning the same."""
    return _stems(word) in _stems(" ".join(in_every_language("form.neutral-words"))).split()


def _stems(phrase: str) -> str:
    """A folded phrase whose words have lost the endings of the plural and of the French feminine."""
    return re.sub(r"(?<=\w\w\w)e*[sx]?\b", "", _folded(phrase))


def _folded(word: str) -> str:
    """A word or a phrase in lower case, without accents, and with single spaces."""
    return unaccented(" ".join(word.casefold().split()))
