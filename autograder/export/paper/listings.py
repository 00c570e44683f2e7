"""Show code and printed text on a page: coloured, and cut into lines that may wrap."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from markupsafe import Markup
from pygments.lexers import TextLexer, get_lexer_by_name
from pygments.token import Token
from pygments.util import ClassNotFound

from autograder.export.paper.rendering import block

GAP = "..."
# Pygments' many kinds of token, as the few that can be told apart once photocopied.
CLASSES = {Token.Comment: "comment", Token.Keyword: "keyword", Token.String: "string"}


@dataclass
class Line:
    """A line of a listing: its `text`, and the same in `pieces`, each with its CSS class or "".

    `room` is the number of empty lines to rule under it.
    """

    text: str = ""
    pieces: list[tuple[str, str]] = field(default_factory=list)
    room: int = 0

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip(" "))

    @property
    def has_a_gap(self) -> bool:
        return any(kind == "gap" for kind, _ in self.pieces)


def lines_of(code: str, language: str, *, with_gaps: Collection[str] = ()) -> list[Line]:
    """Cut code into coloured lines. In the lines `with_gaps`, each `...` is a piece of the class "gap"."""
    try:
        lexer = get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        lexer = TextLexer(stripnl=False)
    code = code.expandtabs(4).strip("\n")
    lines = [Line(text) for text in code.split("\n")]
    at = 0
    for token, text in lexer.get_tokens(code):
        kind = next((name for parent, name in CLASSES.items() if token in parent), "")
        for rank, piece in enumerate(text.split("\n")):
            at += rank > 0
            if piece and at < len(lines):
                _add(lines[at], kind, piece)
    for line in lines:
        if line.text in with_gaps:
            line.pieces = [each for piece in line.pieces for each in _split_at_gaps(*piece)]
    return lines


def _add(line: Line, kind: str, text: str) -> None:
    """Add a token to a line. The indentation is left to the style sheet, so that a wrapped line keeps it."""
    if line.pieces and line.pieces[-1][0] == kind:
        line.pieces[-1] = (kind, line.pieces[-1][1] + text)
    elif text := text if line.pieces else text.lstrip(" "):
        line.pieces.append((kind, text))


def _split_at_gaps(kind: str, text: str) -> list[tuple[str, str]]:
    if kind:
        return [(kind, text)]
    return [("gap" if part == GAP else "", part) for part in re.split(r"(\.\.\.)", text) if part]


def listing(code: str, language: str, caption: str = "") -> Markup:
    """Code to read."""
    return block("listing", lines_of(code, language), caption)


def printed_text(text: str) -> Markup:
    """What a program reads or prints. If it is laid out in columns, it shrinks a little rather than wrap."""
    text = text.strip("\n").rstrip()
    has_columns = re.search(r"\S {2,}\S| \| ", text)
    return block("printed_text", text, max(map(len, text.split("\n"))) if has_columns else 0)
