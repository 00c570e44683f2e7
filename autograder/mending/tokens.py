"""Cut code that does not compile into tokens and statements, and find the places that look wrong.

Python's own tokenizer stops at the first error, and changed in 3.12. This one accepts any text, and reads it
alike in every version.
"""

import ast
import keyword
import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from autograder.run.inspection import NOT_PYTHON

CLOSER_OF = {"(": ")", "[": "]", "{": "}"}
OPENER_OF = {")": "(", "]": "[", "}": "{"}
KEYWORDS = frozenset(keyword.kwlist) - {"True", "False", "None"}
# A header is a statement that ends with a colon, and opens a block.
HEADER_KEYWORDS = frozenset(
    {"if", "elif", "else", "for", "while", "def", "class", "try", "except", "finally", "with"}
)
# These keywords never stand inside an expression.
STATEMENT_KEYWORDS = KEYWORDS - {"and", "or", "not", "in", "is", "if", "else", "for", "lambda", "await"}


class Kind(Enum):
    """The kinds of token. Each value names a group of the pattern that finds the tokens."""

    COMMENT = "comment"
    NEWLINE = "newline"
    STRING = "string"
    # A string with no closing quote, which runs to the end of its line.
    OPEN_STRING = "open_string"
    NUMBER = "number"
    NAME = "name"
    BRACKET = "bracket"
    OPERATOR = "operator"
    # A character that has no meaning in Python.
    FOREIGN = "foreign"


_KIND_OF_GROUP = {kind.value: kind for kind in Kind}
_TOKEN = re.compile(
    r"""
      (?P<comment> \#[^\n]* )
    | (?P<newline> \n )
    | (?P<string> [rRbBfFuU]{0,2} (?:
        # Three quotes just before a word open the next docstring: this one was left open.
        (?> \"{3} (?:\\.|[^\\])*? \"{3} | '{3} (?:\\.|[^\\])*? '{3} ) (?!\w)
        | (?!\"{3}) " (?:\\.|[^\\"\n])*+ "
        | (?!'{3}) ' (?:\\.|[^\\'\n])*+ ' ) )
    | (?P<open_string> [rRbBfFuU]{0,2} ["'] [^\n]* )
    | (?P<number> 0[xob][0-9a-fA-F_]+ | (?: [0-9][0-9_]*\.?[0-9_]* | \.[0-9]+ ) (?:[eE][-+]?[0-9]+)? j?
        | \.\.\. )
    | (?P<name> [^\W\d²³][^\W²³]* )
    | (?P<bracket> [][(){}] )
    | (?P<operator> -> | (?: \*\* | // | << | >> | [-+*/%@&|^<>=:] ) =? | != | [~,.;] )
    | \\\n
    | (?P<foreign> [^ \t\f] )
    """,
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    """A name, a number, a string or a sign, with its place in the text."""

    kind: Kind
    text: str
    start: int
    end: int

    @property
    def is_value(self) -> bool:
        """Whether the token is a whole operand: a name that is no keyword, a number or a string."""
        return self.kind in (Kind.NAME, Kind.NUMBER, Kind.STRING) and self.text not in KEYWORDS

    @property
    def ends_value(self) -> bool:
        """Whether an operator may follow the token."""
        return self.is_value or self.text in OPENER_OF

    @property
    def is_f_string(self) -> bool:
        """Whether the token is a closed string with the prefix `f`."""
        return self.kind is Kind.STRING and re.match("[rR]?[fF]", self.text) is not None


class Statement(NamedTuple):
    """A simple statement or a header. `text` begins at `start` in the code, just after `indent`."""

    start: int
    indent: str
    text: str


def scan(text: str) -> Iterator[Token]:
    """All the tokens of a text, with its comments and line ends."""
    for match in _TOKEN.finditer(text):
        if match.lastgroup:
            yield Token(_KIND_OF_GROUP[match.lastgroup], match.group(), match.start(), match.end())


def tokens_of(text: str) -> list[Token]:
    """The tokens of a text, without its comments and line ends."""
    return [token for token in scan(text) if token.kind not in (Kind.COMMENT, Kind.NEWLINE)]


def unmatched_brackets(tokens: list[Token]) -> list[Token]:
    """The brackets that have no partner of their own shape."""
    opened: list[Token] = []
    unmatched = []
    for token in tokens:
        if token.text in CLOSER_OF:
            opened.append(token)
        elif token.text in OPENER_OF:
            if opened and opened[-1].text == OPENER_OF[token.text]:
                opened.pop()
            else:
                unmatched.append(token)
    return unmatched + opened


def depth_change(tokens: list[Token]) -> int:
    """The number of brackets that the tokens open, less the number that they close."""
    return sum((token.text in CLOSER_OF) - (token.text in OPENER_OF) for token in tokens)


def has_broken_braces(token: Token) -> bool:
    """Whether the token is an f-string whose braces Python 3.11 refuses, though 3.12 may accept them."""
    if not token.is_f_string:
        return False
    depth = 0
    for run in re.findall(r"\{+|\}+|\\", token.text):
        if run[0] == "{":
            # Outside a field, a doubled brace stands for itself.
            depth += len(run) if depth else len(run) % 2
        elif run[0] == "}":
            if len(run) > depth and (len(run) - depth) % 2:
                return True
            depth = max(0, depth - len(run))
        elif depth:
            return True
    return depth > 0


def suspect_places(tokens: list[Token]) -> list[int]:
    """The positions at which a statement breaks a simple rule of Python. Fewer places mean progress."""
    if not tokens:
        return []
    places = [token.start for token in unmatched_brackets(tokens)]
    first, last = tokens[0], tokens[-1]
    depth = 0
    for before, token in zip([None, *tokens], tokens, strict=False):
        depth += (token.text in CLOSER_OF) - (token.text in OPENER_OF)
        is_unreadable = token.kind in (Kind.FOREIGN, Kind.OPEN_STRING) or has_broken_braces(token)
        assigns_in_test = token.text == "=" and depth == 0 and first.text in ("if", "elif", "while")
        if is_unreadable or assigns_in_test or (before and _cannot_follow(before, token)):
            places.append(token.start)
    texts = {token.text for token in tokens}
    if "for" in texts and "in" not in texts:
        places.append(first.end)
    if first.text in HEADER_KEYWORDS:
        if ":" not in texts or (last.text != ":" and texts.isdisjoint(STATEMENT_KEYWORDS - HEADER_KEYWORDS)):
            places.append(last.end)
    elif last.text == ":":
        places.append(first.start)
    return places


def _cannot_follow(before: Token, token: Token) -> bool:
    """Whether two tokens side by side are two operands, or two operators."""
    if before.ends_value:
        return token.is_value and not (before.kind is token.kind is Kind.STRING)
    if before.text == "else":
        return token.text == "if"
    if before.kind is Kind.OPERATOR and before.text != ":":
        if token.text in OPENER_OF:
            return before.text != ","
        return token.kind is Kind.OPERATOR and token.text not in ("-", "+", "~", "*", "**", ":")
    return False


def parsed(text: str, tokens: list[Token] | None = None) -> ast.Module | None:
    """The tree of one statement, parsed apart from its program, or None if the statement is not valid.

    A caller that already has the statement's tokens may give them, which saves time.
    """
    tokens = tokens or tokens_of(text)
    if not tokens:
        return ast.Module([], [])
    texts = [token.text for token in tokens]
    # Type parameters and `type` statements parse only since Python 3.12.
    if texts[0] in ("def", "class") and texts[2:3] == ["["]:
        return None
    if texts[0] == "type" and len(tokens) > 1 and tokens[1].is_value:
        return None
    if any(token.kind is Kind.OPEN_STRING or has_broken_braces(token) for token in tokens):
        return None

    source = text.lstrip(" \t")
    if texts[-1] == ":":
        source += "\n  case _: pass" if texts[0] == "match" else "\n  pass"
    if texts[0] in ("elif", "else"):
        source = "if 1: pass\n" + source
    elif texts[0] in ("except", "finally"):
        source = "try: pass\n" + source
    elif texts[0] == "try":
        source += "\nfinally: pass"
    elif texts[0] == "@":
        source += "\ndef f(): pass"
    elif texts[0] == "case" and texts[-1] == ":":
        source = "match 1:\n " + source
    try:
        return ast.parse(source)
    except NOT_PYTHON:
        return None


def statements_of(code: str) -> list[Statement]:
    """The statements of some code. Where brackets do not match, the layout tells where a statement ends."""
    lines: list[list[Token]] = [[]]
    for token in scan(code):
        if token.kind is Kind.NEWLINE:
            lines.append([])
        elif token.kind is not Kind.COMMENT:
            lines[-1].append(token)
    lines = [line for line in lines if line]
    indents = [code[code.rfind("\n", 0, line[0].start) + 1 : line[0].start] for line in lines]
    changes = [depth_change(line) for line in lines]

    statements = []
    first = 0
    while first < len(lines):
        start = lines[first][0].start
        last = first
        depth = changes[first]
        while last + 1 < len(lines) and depth > 0:
            last += 1
            depth += changes[last]
        is_valid = depth == 0 and parsed(code[start : lines[last][-1].end]) is not None
        # `x = 1,` is valid, but may be the first line of a list that lacks its opening bracket.
        if not is_valid or (last == first and lines[last][-1].text == ","):
            last = first + _continuation_count(lines[first:], indents[first:], changes[first:])
        # The rest of the last line is kept, since what looks like a comment may lie in a broken string.
        end = code.find("\n", lines[last][-1].end)
        statements.append(Statement(start, indents[first], code[start:end] if end >= 0 else code[start:]))
        first = last + 1
    return statements


def _continuation_count(lines: list[list[Token]], indents: list[str], changes: list[int]) -> int:
    """How many of the next lines seem to belong to the statement that starts on the first line."""
    is_header = lines[0][0].text in HEADER_KEYWORDS
    depth = changes[0]
    count = 0
    for index in range(1, len(lines)):
        line, last_token = lines[index], lines[index - 1][-1]
        is_deeper = len(indents[index]) > len(indents[0])
        starts_statement = line[0].text in STATEMENT_KEYWORDS or (
            line[0].text in HEADER_KEYWORDS and line[-1].text == ":" and changes[index] >= 0
        )
        awaits_more = last_token.kind is Kind.OPERATOR or last_token.text in ("and", "or", *CLOSER_OF)
        if depth <= 0 and is_header and last_token.text in (",", "."):
            awaits_more = False
        has_ended = last_token.text in (":", "{", ";") and (is_header or depth <= 0)
        if starts_statement or has_ended:
            belongs = False
        elif line[0].text in OPENER_OF:
            belongs = depth > 0 or count > 0
        elif is_header:
            belongs = awaits_more or line[0].text in ("and", "or") or (depth > 0 and changes[index] < 0)
        elif depth > 0:
            belongs = is_deeper or last_token.text == "," or changes[index] < 0
        else:
            belongs = is_deeper and (awaits_more or count > 0 or line[-1].text == "," or changes[index] < 0)
        if not belongs:
            break
        depth += changes[index]
        count += 1
    return count
