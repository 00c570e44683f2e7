"""Guess what was mistyped in one statement that does not parse.

A guess need not be right, nor even parse: syntax.py tries them. Its cost says how unlikely it is, from 1 for
a slip that every beginner makes to 5 for a rare one.
"""

import difflib
import re
from collections.abc import Iterator
from typing import NamedTuple

from autograder.mending.answer import WORD
from autograder.mending.edit import Splice
from autograder.mending.tokens import (
    CLOSER_OF,
    HEADER_KEYWORDS,
    KEYWORDS,
    OPENER_OF,
    STATEMENT_KEYWORDS,
    Kind,
    Token,
    parsed,
    scan,
    tokens_of,
    unmatched_brackets,
)


class Guess(NamedTuple):
    """A change to a statement. Guesses that mend the same slip in different places have the same `slip`."""

    cost: float
    slip: str
    splices: tuple[Splice, ...]


# Habits from mathematics, French and other languages: a pattern, and the Python that was meant.
_HABITS = [
    (re.compile(pattern), meant)
    for pattern, meant in [
        (r"=>|≥|⩾", ">="),
        (r"=<|≤|⩽", "<="),
        (r"<>|=!|≠|!==|=/=|\bnot ?==?", "!="),
        (r"===", "=="),
        (r"(?<=[-+*/<>=!]) +=", "="),
        (r":=|←", "="),
        (r" *&& *| +et +", " and "),
        (r" *\|\| *| +ou +", " or "),
        (r"!(?!=) *", "not "),
        (r"(?<=[\w\])]) *\+\+(?=[ ;]*$)", " += 1"),
        (r"(?<=[\w\])]) *--(?=[ ;]*$)", " -= 1"),
        (r"^\+\+(\w+)", r"\1 += 1"),
        (r"²", "**2"),
        (r"³", "**3"),
        (r"[×·]|(?<=[\w)] )x(?= [\w(])", "*"),
        (r"÷", "/"),
        (r"(?<!\|)\|([^|\n]+)\|(?!\|)", r"abs(\1)"),
        (r"[−–—]", "-"),
        (r" +mod +", " % "),
        (r"(?<![\w.])0+(?=[1-9])", ""),
        (r"^(?:else ?if|elsif|sinon si)\b|^else(?= *[^\s:])", "elif"),
        (r"^si\b", "if"),
        (r"^sinon\b", "else"),
        (r"^pour\b", "for"),
        (r"\bdans\b", "in"),
        (r"^tant ?que\b", "while"),
        (r"^(?:renvo[iy]er?|retourner?)\b", "return"),
        (r"^(?:function|fonction|define)\b", "def"),
        (r" *(?:\b(?:then|do|alors|faire) *:?|\{)(?= *$)", ":"),
        (r"^(?:var|let|int|float) +(?=\w+ *=)", ""),
        (r"^>>> *", ""),
        (r"\bis +(?=(?:not +)?in\b)", ""),
        # A keyword that serves as a variable's name.
        (r"(?<=.)\bclass\b|^class\b(?! +\w)", "class_"),
        (r"\blambda\b(?![\w ,]*:)", "lambda_"),
    ]
]
# The signs that may be missing between two operands, with the cost of each.
_MISSING_SIGNS = {
    ",": 2, "=": 2, "*": 2.4, "+": 2.4, "==": 2.5, ".": 2.6, "in": 2.6, "-": 2.7, ":": 2.8, "/": 3, "<": 3,
    ">": 3, "and": 3, "+=": 3, "or": 3.3, "!=": 3.3, "<=": 3.3, ">=": 3.3, "**": 3.5, "%": 3.5, "//": 3.6,
    "for": 3, "if": 3, "else": 3, "import": 3, "as": 3, ";": 3.8,
}  # fmt: skip
# The signs that each sign is typed in place of.
_MEANT_SIGNS = {
    "=": ("==", "in", ":"),
    "==": ("=",),
    ";": (":", ","),
    ",": (":", "."),
    ".": (",", ":"),
    ":": (",", "="),
}
_TYPOGRAPHIC_STRING = re.compile(r"""« ?(.*?) ?»|[“”„"](.*?)[“”"]|[‘’`´'](.*?)[‘’`´'](?!\w)""")


def guesses(text: str, names: frozenset[str]) -> list[Guess]:
    """The changes that may mend a statement, cheapest first. `names` are those that its program knows."""
    tokens = tokens_of(text)
    found = [
        *_habits(text),
        *_comments(text, tokens, names),
        *_quotes(text, tokens),
        *_f_string_braces(tokens),
        *_brackets(text, tokens, names),
        *_keywords(tokens, names),
        *_missing_signs(text, tokens, names),
        *_wrong_signs(tokens),
        *_assignments(text, tokens),
    ]
    return sorted(found, key=lambda guess: guess.cost)


def _insert(cost: float, slip: str, position: int, text: str) -> Guess:
    return Guess(cost, slip, (Splice(position, position, text),))


def _replace(cost: float, slip: str, token: Token, text: str) -> Guess:
    return Guess(cost, slip, (Splice(token.start, token.end, text),))


def _habits(text: str) -> Iterator[Guess]:
    """Translate each foreign habit, everywhere in the statement but in its strings and comments."""
    masked = text
    for token in scan(text):
        if token.kind in (Kind.STRING, Kind.COMMENT):
            filler = "_" if token.kind is Kind.STRING else " "
            masked = masked[: token.start] + filler * len(token.text) + masked[token.end :]
    for pattern, meant in _HABITS:
        splices = []
        for match in pattern.finditer(masked):
            # The part that a pattern keeps is copied from the text, where its strings are whole.
            kept = text[match.start(1) : match.end(1)] if pattern.groups else ""
            splices.append(Splice(match.start(), match.end(), meant.replace(r"\1", kept)))
        if splices:
            yield Guess(1, f"habit {meant}", tuple(splices))


def _is_prose(text: str, names: frozenset[str]) -> bool:
    """Whether a text is a sentence: mostly unknown words, with no assignment, call or index."""
    words = WORD.findall(text)
    unknown = [word for word in words if word not in names and word not in KEYWORDS]
    if (
        len(unknown) < 2
        or 2 * len(unknown) <= len(words)
        or re.search(r'[=<>+*\n]| / |\w[(\["]|\w[._]\w', text)
    ):
        return False
    first = words[0].lower()
    if first in ("print", "return", "def", "import", "from"):
        return False
    # `retrun total` and `form math import sqrt` are code with a misspelt keyword.
    may_be_code = len(words) < 4 or not KEYWORDS.isdisjoint(words[1:])
    return not (may_be_code and _keywords_like(first))


def _comments(text: str, tokens: list[Token], names: frozenset[str]) -> Iterator[Guess]:
    """Turn a sentence, or a comment in another language's style, into a comment."""
    if text.startswith(("//", "/*")):
        yield Guess(0.5, "comment", (Splice(0, 2, "#"),))
    elif _is_prose(text, names):
        yield _insert(1.5, "comment", 0, "# ")
        return
    for before, token in zip(tokens, tokens[1:], strict=False):
        if token.text == "//" and _is_prose(text[token.end :], names):
            yield _replace(1, "comment", token, "#")
        elif (before.ends_value or before.text == ":") and token.kind is Kind.NAME:
            is_apart = before.end < token.start and token.text not in names | KEYWORDS
            # After an unknown word, the sentence has already begun, and it stands for code.
            follows_code = before.kind is not Kind.NAME or before.text in names
            if is_apart and follows_code and tokens[-1].text != ":" and _is_prose(text[token.start :], names):
                yield _insert(2, "comment", token.start, "# ")


def _quotes(text: str, tokens: list[Token]) -> Iterator[Guess]:
    """Straighten, escape, add, remove or change a quote."""
    straightened = []
    for match in _TYPOGRAPHIC_STRING.finditer(text):
        if not {match[0][0], match[0][-1]} <= {'"', "'"}:
            content_start, content_end = match.span(match.lastindex or 0)
            straightened += [Splice(match.start(), content_start, '"'), Splice(content_end, match.end(), '"')]
    if straightened:
        yield Guess(0.5, "typographic quotes", tuple(straightened))

    apostrophes = re.finditer(r"(?<=[^\W\d])(?<!\b[fr])'(?=[^\W\d])", text)
    escapes = tuple(Splice(match.start(), match.start(), "\\") for match in apostrophes)
    if escapes:
        yield Guess(1, "apostrophe", escapes)

    # A quotation inside a string ends the string, and starts another.
    for before, after in zip(tokens, tokens[2:], strict=False):
        if before.kind is after.kind is Kind.STRING and text[before.end].isalnum():
            other = "'" if after.text[0] == '"' else '"'
            inner_quotes = (
                Splice(before.end - 1, before.end, other),
                Splice(after.start, after.start + 1, other),
            )
            yield Guess(2, "inner quotes", inner_quotes)

    for token in tokens:
        if token.kind is Kind.OPEN_STRING:
            yield from _unpaired_quote(text, token)


def _unpaired_quote(text: str, open_string: Token) -> Iterator[Guess]:
    """Pair the quotes of a line that ends inside a string. Any of them may be the faulty one."""
    quotes = open_string.text.lstrip("rRbBfFuU")[:3]
    if quotes in ('"""', "'''"):
        content_end = open_string.start + len(open_string.text.rstrip("\"' "))
        yield Guess(1, "quote", (Splice(max(content_end, open_string.start + 3), open_string.end, quotes),))
    quote = quotes[0]
    for position in range(text.rfind("\n", 0, open_string.start) + 1, open_string.end + 1):
        before, after = text[max(position - 1, 0) : position], text[position : position + 1]
        if before.isalnum() and after.isalnum():
            if before == "f" and not text[max(position - 2, 0)].isalnum():
                yield _insert(2.5, "quote", position, quote)
            continue
        ends_argument = after in ("", "\n", ")", "]", "}", ",", ":", ".")
        starts_argument = before in ("(", "[", "{") or text[:position].endswith((", ", "= ", ": ", "n "))
        yield _insert(2 if ends_argument or starts_argument else 3, "quote", position, quote)
        if after in ("'", '"'):
            yield Guess(1.5, "quote", (Splice(position, position + 1, "'" if after == '"' else '"'),))
            yield Guess(2.5, "quote", (Splice(position, position + 1, ""),))
            if before == "\\":
                yield _insert(2, "quote", position, "\\")


def _f_string_braces(tokens: list[Token]) -> Iterator[Guess]:
    """Add, remove or change a bracket in each f-string that does not parse."""
    for token in tokens:
        if not token.is_f_string or parsed(token.text):
            continue
        for offset in range(2, len(token.text)):
            before, after = token.text[offset - 1], token.text[offset]
            position = token.start + offset
            if before.isalnum() and after.isalnum():
                continue
            for bracket in "})]" if before.isalnum() or before in ")]}" else "":
                yield _insert(2.5 if after in ":.([_" else 2, "brace", position, bracket)
            if after.isalpha() and before != "{":
                yield _insert(2, "brace", position, "{")
            if after in "()[]{}":
                yield Guess(3, "brace", (Splice(position, position + 1, ""),))
                yield Guess(1.8, "brace", (Splice(position, position + 1, "{" if after in "([" else "}"),))


def _brackets(text: str, tokens: list[Token], names: frozenset[str]) -> Iterator[Guess]:
    """Add, remove or change a bracket, if some have no partner."""
    unmatched = {token.text for token in unmatched_brackets(tokens)}
    if not unmatched:
        return
    texts = [token.text for token in tokens]
    surplus = {opener: texts.count(opener) - texts.count(closer) for opener, closer in CLOSER_OF.items()}
    for index, token in enumerate(tokens):
        following = texts[index + 1] if index + 1 < len(tokens) else ""
        before = tokens[index - 1] if index else None
        for opener, closer in CLOSER_OF.items():
            if surplus[opener] > 0:
                if token.ends_value or token.text in (opener, ":", ","):
                    line_so_far = text[text.rfind("\n", 0, token.start) + 1 : token.end]
                    ends_line = text[token.end :].startswith(("\n", ",\n"))
                    opens_on_line = line_so_far.count(opener) > line_so_far.count(closer)
                    is_usual = not following or (
                        opens_on_line and (ends_line or following in (":", *OPENER_OF))
                    )
                    cost = 1.5 if is_usual else 3 if following in ("(", "[", ".") else 2
                    yield _insert(cost + (not token.ends_value), "bracket", token.end, closer)
                if token.text == opener:
                    yield _replace(2.4, "bracket", token, "")
                elif token.text in OPENER_OF and surplus[OPENER_OF[token.text]] < 0:
                    yield _replace(1.5, "bracket", token, closer)
            elif surplus[opener] < 0:
                if token.text == closer:
                    yield _replace(1.8, "bracket", token, "")
                elif token.text in CLOSER_OF and surplus[token.text] > 0:
                    yield _replace(1.8, "bracket", token, opener)
                yield _insert(1.5 if before and before.ends_value and token.is_value else 2.4, "bracket",
                              token.start, opener)  # fmt: skip
                # Without its bracket, `len(x)` reads as the one name `lenx`.
                if token.kind is Kind.NAME and token.text not in names:
                    for length in range(1, len(token.text)):
                        if token.text[:length] in names or token.text[length:] in names:
                            yield _insert(1.6, "bracket", token.start + length, opener)
        if token.text in OPENER_OF and following in OPENER_OF and following != token.text:
            swapped = Splice(token.start, tokens[index + 1].end, following + token.text)
            yield Guess(2, "bracket", (swapped,))


def _keywords_like(word: str) -> list[str]:
    """The keywords of which a word may be a misspelling."""
    word = word.lower()
    same_letters = [keyword for keyword in sorted(KEYWORDS) if sorted(keyword) == sorted(word)]
    return same_letters or difflib.get_close_matches(word, sorted(KEYWORDS), n=3, cutoff=0.66)


def _keywords(tokens: list[Token], names: frozenset[str]) -> Iterator[Guess]:
    """Respell a keyword, part it from the next word, or add the one that opens a header."""
    for index, token in enumerate(tokens):
        if token.kind is not Kind.NAME or token.text in KEYWORDS:
            continue
        is_beside_value = (index > 0 and tokens[index - 1].ends_value) or any(
            following.is_value for following in tokens[index + 1 : index + 2]
        )
        if index > 0 and not is_beside_value:
            continue
        for keyword in _keywords_like(token.text):
            cost = 1 if keyword == token.text.lower() else 3 if token.text in names else 1.5
            yield _replace(cost, f"keyword {keyword}", token, keyword)
        for length in range(2, len(token.text)):
            if token.text[:length] in KEYWORDS and token.text not in names:
                yield _insert(1.8, "space", token.start + length, " ")
    first, last = tokens[0], tokens[-1]
    if first.text in HEADER_KEYWORDS:
        if last.text != ":":
            yield _insert(1, "colon", last.end, ":")
        if first.text == "def" and len(tokens) == 3:
            yield _insert(1.5, "call", tokens[1].end, "()")
        if first.text == "for":
            yield _replace(3, "keyword while", first, "while")
        if first.text == "elif" and len(tokens) == 2:
            yield _replace(2, "keyword else", first, "else")
    elif first.text == ":":
        yield _insert(2, "keyword else", first.start, "else")
    elif any(token.text == "import" for token in tokens[1:]):
        yield _insert(2, "keyword from", first.start, "from ")
    elif last.text == ":":
        for keyword, cost in (("def", 2), ("for", 2), ("if", 2.2), ("elif", 2.6), ("while", 2.6)):
            yield _insert(cost, f"keyword {keyword}", first.start, keyword + " ")


def _missing_signs(text: str, tokens: list[Token], names: frozenset[str]) -> Iterator[Guess]:
    """Put something between two operands that stand side by side, or join two lines."""
    commas = []
    for index, (before, token) in enumerate(zip(tokens, tokens[1:], strict=False)):
        gap = text[before.end : token.start]
        if gap.strip(" \t") == "\n" and not before.ends_value:
            yield _insert(2, "line break", before.end, " \\")
        if token.text in STATEMENT_KEYWORDS or before.text == "else":
            yield _insert(1.5, "colon", before.end, ":")
        if before.text == "not" and index > 0 and tokens[index - 1].ends_value:
            yield _insert(1.5, "missing in", before.end, " in")
        is_empty_list = token.text == "[" and text.startswith("]", token.end)
        starts_value = token.is_value or token.text in ("{", "not", "lambda") or is_empty_list
        if not before.ends_value or not (starts_value or (gap and token.text in CLOSER_OF)):
            continue
        commas.append(Splice(before.end, before.end, ","))
        for sign, cost in _MISSING_SIGNS.items():
            is_product = sign == "*" and not gap and token.is_value
            spaced = sign if sign in ",.:;" else f" {sign} "
            splice = Splice(before.end, before.end if "\n" in gap else token.start, spaced)
            yield Guess(1.5 if is_product else cost, f"missing {sign}", (splice,))
        if before.kind is not Kind.NAME:
            continue
        for joint in ("_", "") if token.kind in (Kind.NAME, Kind.NUMBER) else ():
            cost = 1 if before.text + joint + token.text in names else 2.5
            yield Guess(cost, "space in a name", (Splice(before.end, token.start, joint),))
        # A call without its brackets, such as `print "x"` or `range n`.
        cost = 1 if before.text in ("print", "range", "len", "input") or tokens[0].text == "def" else 3.2
        for rank, last in enumerate([last for last in reversed(tokens[index + 1 :]) if last.ends_value][:8]):
            brackets = (Splice(before.end, token.start, "("), Splice(last.end, last.end, ")"))
            yield Guess(cost + min(rank, 1), "call", brackets)
    if len(commas) > 1:
        yield Guess(2.5, "missing ,", tuple(commas))


def _wrong_signs(tokens: list[Token]) -> Iterator[Guess]:
    """Remove a stray sign or a doubled word, or put the sign that was meant in a sign's place."""
    for index, token in enumerate(tokens):
        is_doubled = index > 0 and tokens[index - 1].text == token.text and token.kind is not Kind.BRACKET
        if is_doubled:
            yield Guess(1.5, "doubled", (Splice(tokens[index - 1].end, token.end, ""),))
        elif token.kind is Kind.FOREIGN or token.text in (":", ",", ";", "."):
            yield _replace(2, f"extra {token.text}", token, "")
        elif token.kind is Kind.OPERATOR and any(
            later.text != ":" for later in tokens[index + 1 : index + 3]
        ):
            # An operator that ends a statement is not stray: the student has not finished the line.
            yield _replace(3, "extra operator", token, "")
        for rank, meant in enumerate(_MEANT_SIGNS.get(token.text, ())):
            is_usual = rank == 0 and token.text in ("=", ";")
            spaced = f" {meant} " if meant == "in" else meant
            yield _replace(1.2 if is_usual else 2.5, f"{token.text} for {meant}", token, spaced)
    semicolons = tuple(Splice(token.start, token.end, ",") for token in tokens if token.text == ";")
    if len(semicolons) > 1:
        yield Guess(2.5, "; for ,", semicolons)


def _assignments(text: str, tokens: list[Token]) -> Iterator[Guess]:
    """Mend an assignment to what cannot be assigned: `a + b = total`, or `counts(i) = 0`."""
    for index, token in enumerate(tokens[1:-1], start=1):
        if token.text not in ("=", "+=", "-="):
            continue
        target_end, value_start, value_end = tokens[index - 1].end, tokens[index + 1].start, tokens[-1].end
        if token.text == "=" and tokens[0].text not in KEYWORDS:
            swap = (
                Splice(0, target_end, text[value_start:value_end]),
                Splice(value_start, value_end, text[:target_end]),
            )
            yield Guess(2, "reversed assignment", swap)
        if tokens[index - 1].text == ")":
            for opener in unmatched_brackets(tokens[: index - 1])[-1:]:
                square = (Splice(opener.start, opener.end, "["), Splice(target_end - 1, target_end, "]"))
                yield Guess(1.8, "round brackets", square)
