"""Match VPL's `/pattern/` outputs exactly as VPL does.

VPL uses glibc's POSIX extended regular expressions, on bytes. They differ from Python's in many details, so
each pattern is translated into one for `re`.
"""

import re
import string
from functools import lru_cache

from autograder.messages import say
from autograder.run.limits import TimeUp, call_within

# The time limit of one search. `re` backtracks, so even `a.*b.*c` can take minutes on a long output.
SEARCH_SECONDS = 1.0
MAX_REPEAT = 32767

_BYTES = frozenset(range(256))
_GRAPHIC = frozenset(range(0x21, 0x7F))
_CLASSES = {
    b"alpha": frozenset(string.ascii_letters.encode()),
    b"alnum": frozenset((string.ascii_letters + string.digits).encode()),
    b"blank": frozenset(b" \t"),
    b"cntrl": frozenset([*range(0x20), 0x7F]),
    b"digit": frozenset(string.digits.encode()),
    b"graph": _GRAPHIC,
    b"lower": frozenset(string.ascii_lowercase.encode()),
    b"print": _GRAPHIC | {ord(" ")},
    b"punct": frozenset(string.punctuation.encode()),
    b"space": frozenset(string.whitespace.encode()),
    b"upper": frozenset(string.ascii_uppercase.encode()),
    b"xdigit": frozenset(string.hexdigits.encode()),
}
_ANCHORS = {
    b"`": r"\A",
    b"'": r"\Z",
    b"<": r"\b(?=\w)",
    b">": r"\b(?<=\w)",
    b"b": r"\b",
    b"B": r"(?!\b)",
}
_INTERVAL = re.compile(rb"(?=[\d,])(\d{0,9})(,?)(\d{0,9})\}")
_NAMED = re.compile(rb"\[([:.=])(.*?)\1\]", re.DOTALL)


class PatternError(ValueError):
    """A pattern is invalid. The message tells the teacher who wrote it why."""


class SlowPattern(Exception):
    """A search ran out of time, so nobody knows whether the output matches."""


class Pattern:
    """A compiled POSIX pattern: `Pattern(b"k=[0-9]+").search(output)`. An invalid one raises PatternError."""

    def __init__(self, pattern: bytes, *, ignore_case: bool = False, multiline: bool = False) -> None:
        self._ignore_case = ignore_case
        try:
            translated = _Translator(pattern, ignore_case, multiline).translate()
            self._compiled = re.compile(translated.encode(), re.DOTALL)
        except RecursionError:
            raise PatternError(say("pattern.too-deep")) from None

    def search(self, text: bytes) -> bool:
        """Whether the pattern matches anywhere in the text. Raises SlowPattern if time runs out."""
        # As glibc does: stop at the first NUL byte, and ignore case by converting the text to upper case.
        text = text.partition(b"\0")[0]
        text = text.upper() if self._ignore_case else text
        try:
            return call_within(SEARCH_SECONDS, lambda: self._compiled.match(text) is not None)
        except TimeUp:
            raise SlowPattern from None


@lru_cache(maxsize=64)
def read_pattern(written: str) -> Pattern:
    """Compile a pattern written as in a cases file, `/pattern/flags`. The flags are `i` and `m`."""
    pattern, _, flags = written[1:].rpartition("/")
    if set(flags) - set("im "):
        raise PatternError(say("pattern.flags"))
    return Pattern(
        pattern.encode("utf-8", "surrogateescape"), ignore_case="i" in flags, multiline="m" in flags
    )


class _Translator:
    """A recursive descent parser that turns one POSIX pattern into the source of a Python pattern."""

    def __init__(self, pattern: bytes, ignore_case: bool, multiline: bool) -> None:
        self._pattern, self._ignore_case, self._multiline = pattern, ignore_case, multiline
        self._anything = _BYTES - {ord("\n")} if multiline else _BYTES
        self._position = 0
        self._opened = 0
        self._closed: set[int] = set()
        self._line_ends = 0

    def translate(self) -> str:
        """The Python pattern, to be used with `match` and the DOTALL flag."""
        body = self._branches(is_in_group=False)
        # A search tries every start anyway, so a leading `.*` adds only time, unless a ^ asks where it began.
        if "(?P=start)" not in body:
            body = body.removeprefix(r"[^\n]*" if self._multiline else ".*")
        # Without the m flag, glibc lets ^ and $ match at a line break inside the match, but not at one just
        # before or after it. To tell those apart, the groups `start` and `endN` capture the rest of the text
        # at the start of the match and at each $, and are compared with the rest at another position.
        start = "(?=(?P<start>.*))" if "(?P=start)" in body else ""
        ends = "".join(rf"(?(end{n})(?!(?P=end{n})\Z))" for n in range(1, self._line_ends + 1))
        # Start with `.*?` and use `match`, because a time-out cannot interrupt `re.search` between two
        # starts.
        return f".*?{start}(?:{body}){ends}"

    def _peek(self, ahead: int = 0) -> bytes:
        return self._pattern[self._position + ahead : self._position + ahead + 1]

    def _take(self, if_missing: str = "pattern.open-bracket") -> bytes:
        """Consume the next byte.

        At the end of the pattern, raise PatternError with the message `if_missing`.
        """
        if not (byte := self._peek()):
            raise PatternError(say(if_missing))
        self._position += 1
        return byte

    def _skip(self, byte: bytes) -> bool:
        if self._peek() != byte:
            return False
        self._position += 1
        return True

    def _folded(self, byte: bytes) -> int:
        return ord(byte.upper() if self._ignore_case else byte)

    def _branches(self, is_in_group: bool) -> str:
        """Translate alternatives separated by `|`, up to the end of the pattern or of the current group."""
        # A back-reference may only name a group that was closed in its own alternative, or before them all.
        closed_before, closed_in_any = set(self._closed), set(self._closed)
        text = ""
        # A closing parenthesis that closes nothing is an ordinary character.
        while self._peek() and not (is_in_group and self._peek() == b")"):
            if self._skip(b"|"):
                text += "|"
                closed_in_any |= self._closed
                self._closed = set(closed_before)
            else:
                text += self._anchor() or self._repeated()
        self._closed |= closed_in_any
        return text

    def _anchor(self) -> str:
        """Translate the anchor that comes next, such as `^` or `$`. Return "" if there is none."""
        if self._skip(b"^"):
            return r"(?:\A|(?<=\n))" if self._multiline else r"(?:\A|(?<=\n)(?!(?P=start)\Z))"
        if self._skip(b"$"):
            if self._multiline:
                return r"(?=\n|\Z)"
            self._line_ends += 1
            return rf"(?:\Z|(?=(?P<end{self._line_ends}>\n.*)))"
        if self._peek() == b"\\" and self._peek(1) in _ANCHORS:
            self._position += 1
            return _ANCHORS[self._take()]
        return ""

    def _repeated(self) -> str:
        """Translate one character, class or group, with the repetition operators that follow it."""
        text, is_atom = self._atom(), True
        while self._peek() in (b"*", b"+", b"?", b"{"):
            operator = self._take()
            # In POSIX, `a+?` means `(a+)?`. Add the group, or Python would read a lazy repetition.
            text = text if is_atom else f"(?:{text})"
            text, is_atom = text + (self._interval() if operator == b"{" else operator.decode()), False
        return text

    def _interval(self) -> str:
        if not (found := _INTERVAL.match(self._pattern, self._position)):
            raise PatternError(say("pattern.interval"))
        self._position = found.end()
        least = int(found[1] or 0)
        if not least <= int(found[3] or least) <= MAX_REPEAT:
            raise PatternError(say("pattern.bounds"))
        return f"{{{least}{found[2].decode()}{found[3].decode()}}}"

    def _atom(self) -> str:
        byte = self._take()
        if byte in b"*+?{":
            raise PatternError(say("pattern.nothing-to-repeat", operator=byte.decode()))
        if byte == b".":
            return r"[^\n]" if self._multiline else "."
        if byte == b"[":
            return self._bracket()
        if byte == b"(":
            return self._group()
        if byte == b"\\":
            return self._escape()
        return _one_of({self._folded(byte)})

    def _group(self) -> str:
        self._opened += 1
        number = self._opened
        body = self._branches(is_in_group=True)
        self._take("pattern.open-parenthesis")
        self._closed.add(number)
        return f"(?P<group{number}>{body})"

    def _escape(self) -> str:
        byte = self._take("pattern.final-backslash")
        if byte in b"wWsS":
            return "\\" + byte.decode()
        if byte in b"123456789":
            if int(byte) not in self._closed:
                raise PatternError(say("pattern.no-such-group", number=int(byte)))
            return f"(?P=group{int(byte)})"
        # glibc leaves an escaped letter as it is while it upper-cases the text, so /\d/i matches neither "d"
        # nor "D".
        return _one_of(set(byte))

    def _bracket(self) -> str:
        """Translate a bracket expression such as `[^a-z[:digit:]]`, whose `[` has been consumed."""
        is_negated = self._skip(b"^")
        start = self._position
        members: set[int] = set()
        while self._position == start or not self._skip(b"]"):
            if self._position > start and self._peek() == b"-" and self._peek(1) != b"]":
                raise PatternError(say("pattern.dash"))
            low = self._bracket_item()
            if isinstance(low, frozenset):
                members |= low
            elif self._peek() == b"-" and self._peek(1) != b"]":
                self._position += 1
                high = self._bracket_item()
                if isinstance(high, frozenset) or high < low:
                    raise PatternError(say("pattern.range"))
                members.update(range(low, high + 1))
            else:
                members.add(low)
        return _one_of(set(self._anything - members) if is_negated else members)

    def _bracket_item(self) -> int | frozenset[int]:
        """Read one item between brackets: a byte, which may bound a range, or a set like `[:digit:]`."""
        if self._peek() != b"[" or self._peek(1) not in (b":", b".", b"="):
            return self._folded(self._take())
        if not (found := _NAMED.match(self._pattern, self._position)):
            raise PatternError(say("pattern.open-bracket"))
        self._position = found.end()
        kind, name = found.groups()
        if kind == b":" and name in _CLASSES:
            return _CLASSES[b"alpha" if self._ignore_case and name in (b"lower", b"upper") else name]
        if kind == b":" or len(name) != 1:
            raise PatternError(say("pattern.no-such-class", name=found[0].decode(errors="replace")))
        return self._folded(name) if kind == b"." else frozenset([self._folded(name)])


def _one_of(members: set[int]) -> str:
    """A Python pattern that matches any one of these bytes."""
    listed = "".join(f"\\x{byte:02x}" for byte in sorted(members))
    return f"[{listed}]" if members else r"[^\x00-\xff]"
