"""Read and write VPL's `.cases` files. `docs/cases.md` describes the format."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from autograder.messages import concatenated, say
from autograder.model import CannotGrade, ProgramCase, Reduction
from autograder.vpl.matching import (
    MAX_OUTPUT_BYTES,
    SPACES,
    expected_text,
    to_bytes,
    unify_line_ends,
)
from autograder.vpl.patterns import PatternError, read_pattern

MAX_FILE_MB = 16
VARIATION_VARIABLE = "VPL_VARIATION"
MAX_INPUT_LINE_BYTES = 4095

_SETTINGS = ("fail message", "program to run", "program arguments", "expected exit code")
_KEYS = ("case", "input", "output", "grade reduction", "variation", "input end", "output end", *_SETTINGS)
# Keys of VPL's newer evaluator. They are recognised, and have no effect here.
_NEWER_KEYS = (
    *("time limit", "multiline end", "case title format", "final report message", "pass message"),
    *("fail output message", "timeout message", "fail exit code message"),
    *("fail mark", "pass mark", "error mark", "timeout mark"),
)
_SPELLINGS = {key.replace(" ", ""): key for key in _KEYS + _NEWER_KEYS}
# An input or an output runs over several lines, until a line starts with one of these keys.
_ENDED_BY = {
    "input": ("output", "grade reduction", "case"),
    "output": ("input", "output", "grade reduction", "case"),
}
_LEADING_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_LEADING_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")
_ARGUMENT = re.compile(r""""([^"]*)"?|'([^']*)'?|([^ ]+)""")


class _Entry(NamedTuple):
    """One `key=value` of a cases file, and the number of the line where it starts."""

    key: str
    value: str
    line: int


class _Fault(Exception):
    """A fault at one line of a cases file. `sentence` gives the line and the cause."""

    def __init__(self, line: int, message_id: str, **values: object) -> None:
        self.sentence = say("cases.at-line", line=line, cause=say(message_id, **values))
        super().__init__(self.sentence)


def read_cases(path: Path, compare: str = "strict", variation: str | None = None) -> list[ProgramCase]:
    """Read the cases of a file, or raise CannotGrade. The list is never empty.

    If the file has variations, `variation` chooses one, or else the environment variable VPL_VARIATION does.
    When `compare` is "strict", typing mistakes that VPL ignores are refused, because they would fail a right
    program.
    """
    chosen = os.environ.get(VARIATION_VARIABLE, "") if variation is None else variation
    try:
        return _parse(_decoded(_content(path)), strict=compare == "strict", variation=chosen)
    except _Fault as fault:
        raise CannotGrade(concatenated([f"{path}, ", fault.sentence, "."], "")) from None


def variations_in(path: Path) -> list[str]:
    """The names of a file's variations, in lower case. Most files have none."""
    names = (_last(block, "variation") for block in _blocks_of(_decoded(_content(path)), strict=False))
    return list(dict.fromkeys(name.lower() for name in names if name))


def has_a_case(content: bytes) -> bool:
    """Whether this is the content of a cases file at all, be it a faulty one."""
    return bool(_blocks_of(_decoded(content), strict=False))


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_MB * 2**20 + 1)
    except OSError as error:
        raise CannotGrade(say("cases.unreadable", path=path, cause=error.strerror)) from None
    if len(content) > MAX_FILE_MB * 2**20:
        raise CannotGrade(say("cases.too-large", path=path, megabytes=MAX_FILE_MB))
    return content


def _decoded(content: bytes) -> str:
    return unify_line_ends(content.decode("utf-8-sig", "surrogateescape"))


def _blocks_of(text: str, *, strict: bool) -> list[list[_Entry]]:
    return list(_blocks(_entries(text.removesuffix("\n").split("\n"), strict=strict)))


def format_cases(cases: Sequence[ProgramCase]) -> str:
    """Write cases as the text of a file that VPL's old and new evaluators both read back the same.

    Spaces at the end of an output are dropped. A case that the format cannot express raises CannotGrade.
    """
    # Put a blank line between cases, except after one that ends on its input: it would become part of that.
    gaps = ["", *("\n" if case.outputs else "" for case in cases)]
    return "".join(gap + _format_case(case) for gap, case in zip(gaps, cases, strict=False))


def _parse(text: str, *, strict: bool, variation: str = "") -> list[ProgramCase]:
    text = unify_line_ends(text)
    if stray := re.search("[\0\udc80-\udcff]" if strict else "\0", text):
        line = text.count("\n", 0, stray.start()) + 1
        raise _Fault(line, "cases.not-utf8")
    blocks = _blocks_of(text, strict=strict)
    if not blocks:
        raise _Fault(1, "cases.no-case" if text.strip() else "cases.empty")
    variations = [_last(block, "variation") or "" for block in blocks]
    chosen = ("", variation.strip(SPACES).lower())
    cases = [_case(block) for block, name in zip(blocks, variations, strict=True) if name.lower() in chosen]
    if not cases:
        names = ", ".join(dict.fromkeys(variations))
        raise _Fault(blocks[0][0].line, "cases.no-variation", names=names)
    if not strict:
        return [replace(case, input=_as_typed(case.input)) for case in cases]
    for case in cases:
        if not case.outputs and case.exit_code is None:
            raise _Fault(case.line, "cases.no-output")
        if any(len(to_bytes(output)) > MAX_OUTPUT_BYTES for output in case.outputs):
            raise _Fault(case.line, "cases.output-too-large", kilobytes=MAX_OUTPUT_BYTES // 1024)
    return cases


def _key(line: str) -> str:
    """The key of a `key=value` line, or "" if the line has no `=`.

    Case and spacing are ignored. A known key is returned in its usual spelling, and another as its bare
    letters.
    """
    head, equals, _ = line.partition("=")
    letters = re.sub("[^A-Za-z]+", "", head).lower() if equals else ""
    return _SPELLINGS.get(letters, letters)


def _entries(lines: list[str], *, strict: bool) -> Iterator[_Entry]:
    """Parse a file's lines into entries, joining the lines of each input and output."""
    # `input end=` and `output end=` set a text that ends the following inputs or outputs.
    markers = {"input": "", "output": ""}
    index = 0
    while index < len(lines):
        line, number = lines[index], index + 1
        key, value = _key(line), line.partition("=")[2]
        index += 1
        if key in markers:
            parts, marker = [value], markers[key]
            while index < len(lines) and not (
                marker in parts[-1] if marker else _key(lines[index]) in _ENDED_BY[key]
            ):
                parts.append(lines[index])
                index += 1
            value = "\n".join(parts) + "\n"
            if strict and not marker:
                _refuse_swallowed_keys(parts, key, number)
            yield _Entry(key, value.partition(marker)[0] if marker else value, number)
        elif key in ("input end", "output end"):
            markers[key.removesuffix(" end")] = value.strip(SPACES)
        elif key in _KEYS:
            yield _Entry(key, value.strip(SPACES), number)
        elif strict and key and key not in _NEWER_KEYS and not line.lstrip().startswith("#"):
            _refuse_misspelt_key(key, number)


def _refuse_swallowed_keys(parts: list[str], owner: str, first_line: int) -> None:
    """Refuse a setting placed after an input or an output, which VPL would read as more of that text."""
    if owner == "output" and expected_text("\n".join(parts))[0] in ("exact", "suffix"):
        return
    for number, part in enumerate(parts[1:], first_line + 1):
        if (key := _key(part)) in (*_SETTINGS, "time limit"):
            raise _Fault(number, "cases.swallowed-key", key=key, owner=owner)


def _refuse_misspelt_key(letters: str, line: int) -> None:
    from difflib import get_close_matches

    if close := get_close_matches(letters, _SPELLINGS, n=1, cutoff=0.8):
        raise _Fault(line, "cases.misspelt-key", typed=letters, key=_SPELLINGS[close[0]])


def _blocks(entries: Iterator[_Entry]) -> Iterator[list[_Entry]]:
    """Group the entries by case. As in VPL, settings above the first case belong to that case alone."""
    block: list[_Entry] = []
    started = False
    for entry in entries:
        if entry.key == "case" and started:
            yield block
            block = []
        started = started or entry.key in _ENDED_BY["output"]
        block.append(entry)
    if started:
        yield block


def _last(block: list[_Entry], key: str) -> str | None:
    return next((entry.value for entry in reversed(block) if entry.key == key), None)


def _case(block: list[_Entry]) -> ProgramCase:
    reduction, exit_code = _last(block, "grade reduction"), _last(block, "expected exit code")
    return ProgramCase(
        name=_last(block, "case") or "",
        input="".join(entry.value for entry in block if entry.key == "input"),
        outputs=tuple(_output(entry) for entry in block if entry.key == "output"),
        reduction=None
        if reduction is None
        else Reduction(float(_leading(_LEADING_NUMBER, reduction)), percent=reduction.endswith("%")),
        fail_message=_last(block, "fail message") or "",
        program=_last(block, "program to run") or "",
        arguments=tuple(map("".join, _ARGUMENT.findall(_last(block, "program arguments") or ""))),
        exit_code=None if exit_code is None else int(_leading(_LEADING_INTEGER, exit_code)),
        line=block[0].line,
    )


def _leading(number: re.Pattern[str], value: str) -> str:
    """The number at the start of a value, or "0" if there is none, which is how VPL reads numbers."""
    found = number.match(value)
    return found[0] if found else "0"


def _output(entry: _Entry) -> str:
    kind, text = expected_text(entry.value)
    if kind == "regex":
        try:
            read_pattern(text)
        except PatternError as error:
            raise _Fault(entry.line, "cases.invalid-pattern", cause=error) from None
    # Trailing blank lines make no difference to any kind of expected output, so drop them.
    return entry.value.rstrip(SPACES)


def _as_typed(text: str) -> str:
    """The input as a program gets it under VPL, which sends it through a terminal that cuts long lines."""
    lines = [line[:MAX_INPUT_LINE_BYTES] for line in to_bytes(text).split(b"\n")]
    return b"\n".join(lines).decode("utf-8", "surrogateescape")


def _format_case(case: ProgramCase) -> str:
    outputs = tuple(output.rstrip(SPACES) for output in case.outputs)
    case = replace(case, outputs=outputs, line=1, tolerance=None)
    reduction = ""
    if case.reduction:
        reduction = repr(case.reduction.amount).removesuffix(".0") + ("%" if case.reduction.percent else "")
    settings = {
        "grade reduction": reduction,
        "fail message": case.fail_message,
        "program to run": case.program,
        "program arguments": " ".join(map(_quote, case.arguments)),
        "expected exit code": case.exit_code,
    }
    text = f"case={case.name}\n"
    text += "".join(f"{key}={value}\n" for key, value in settings.items() if value not in (None, ""))
    text += f"input={case.input}" if case.input else ""
    text += "".join(f"output={output}\n" for output in case.outputs)
    if cause := _why_unwritable(case, text):
        raise CannotGrade(say("cases.unwritable", name=case.name, cause=cause))
    return text


def _quote(argument: str) -> str:
    if argument and " " not in argument and argument[0] not in "\"'":
        return argument
    return f"'{argument}'" if '"' in argument else f'"{argument}"'


def _why_unwritable(case: ProgramCase, text: str) -> str:
    """Why `text` would not be read back as this case, or "" if it would."""
    for value in (case.input, *case.outputs):
        for line in value.split("\n")[1:]:
            if _key(line) in _KEYS + _NEWER_KEYS:
                return say("cases.unwritable.key", line=line)
    if case.input and not case.input.endswith("\n"):
        return say("cases.unwritable.no-line-end")
    if case.input.startswith(" "):
        return say("cases.unwritable.leading-space")
    try:
        same = _parse(text, strict=True) == [case]
    except _Fault as fault:
        return fault.sentence
    return "" if same else say("cases.unwritable.lossy")
