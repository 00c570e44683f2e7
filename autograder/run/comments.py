"""Tell comments from code by the text alone, in every supported language, even where it does not compile."""

import re

# Strings are matched too, so that a `#` inside one is not taken for a comment.
_COMMENT_OR_STRING = re.compile(
    r"""
    (?P<comment>
        ^[ \t]* (?P<docstring>"{3}|'{3}) (?s:.*?) (?:(?P=docstring)|\Z)
      | /\* (?s:.*?) (?:\*/|\Z)
      | \# (?!include[ ]*[<"] | define[ ]+[A-Z_]) .*     # C's directives are code
      | (?:^ | (?<=[;{}]) | (?<=\*/)) [ \t]* //.*        # after a value, `//` is Python's division
    )
    | (?P<long_quotes>"{3}|'{3}) (?s:.*?) (?:(?P=long_quotes)|\Z)
    | (?<![\w\\]) [rbfRBF]{0,2}                          # after a word, a quote is an apostrophe
      (?P<quote>["']) (?:\\. | (?!(?P=quote)) [^\\\n])+ (?P=quote)
    | "" | ''
    """,
    re.MULTILINE | re.VERBOSE,
)


def without_comments(code: str) -> str:
    """The code, less its comments and its docstrings."""
    return _COMMENT_OR_STRING.sub(lambda found: "" if found["comment"] else found[0], code)


def comments_in(code: str) -> list[str]:
    """The comments and the docstrings of the code, in order, each with its `#` or other delimiters."""
    return [found["comment"] for found in _COMMENT_OR_STRING.finditer(code) if found["comment"]]


def strings_in(code: str) -> list[str]:
    """The text between the quotes of each one-line string of the code. Comments hold no strings."""
    strings = (found for found in _COMMENT_OR_STRING.finditer(code) if found["quote"])
    return [code[found.end("quote") : found.end() - 1] for found in strings]
