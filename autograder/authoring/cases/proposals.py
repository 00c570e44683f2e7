"""Proposed cases: written as the teacher writes theirs, kept in a file apart, and added once accepted."""

import itertools
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from autograder.casebook import case_key
from autograder.messages import say
from autograder.model import CannotGrade, Outcome, ProgramCase
from autograder.vpl.casefile import format_cases, read_cases
from autograder.vpl.matching import as_expected, expected_text

# How a proposed case is known among the teacher's, in any language.
TITLE = re.compile(r"\+(\d+) ")
# Those that a title names, the most telling first.
TRAITS = ("negative", "limit", "equal", "ties", "tall", "wide", "lowest", "highest")
MOST_TRAITS = 2


def _numbers_alone(output: str) -> str:
    return " ".join(re.findall(r"-?\d+(?:\.\d+)?", output))


# How teachers write what a program prints: as it is, in quotes, or without its prompts and labels.
FORMS: Sequence[Callable[[str], str]] = (
    lambda output: as_expected(output.rstrip()),
    lambda output: '"{}"'.format(output.removesuffix("\n")),
    lambda output: f'"{output}"',
    _numbers_alone,
    lambda output: as_expected(output.rstrip().rpartition("\n")[2]),
)


def output_writer(
    own: Sequence[ProgramCase], outcomes: Sequence[Outcome]
) -> Callable[[ProgramCase, str], ProgramCase | None]:
    """Gives a case its output in the form of the teacher's, or None if no cases file could hold it."""

    def fits(form: Callable[[str], str]) -> int:
        return sum(
            form(outcome.stdout).split() in [output.split() for output in case.outputs]
            for case, outcome in zip(own, outcomes, strict=True)
        )

    form = max(FORMS, key=fits)
    [(reduction, _)] = Counter(case.reduction for case in own).most_common(1)

    def written(case: ProgramCase, stdout: str) -> ProgramCase | None:
        case = replace(case, outputs=(form(stdout),), reduction=reduction)
        try:
            format_cases([case])
        except CannotGrade:
            return None
        # VPL lets nearly anything match an empty output.
        return case if case.outputs[0] else None

    return written


def accepts_more(own: Sequence[ProgramCase]) -> bool:
    """Whether the teacher's cases allow several outputs, where a proposed one has the solution's alone."""
    kinds = {expected_text(output)[0] for case in own for output in case.outputs}
    return any(len({*case.outputs}) > 1 for case in own) or bool(kinds & {"regex", "suffix"})


def next_number(cases: Sequence[ProgramCase]) -> int:
    return 1 + max((int(found[1][:6]) for case in cases if (found := TITLE.match(case.name))), default=0)


def titled(cases: Sequence[tuple[ProgramCase, Sequence[str]]], first: int) -> list[ProgramCase]:
    """Students read these titles, so they tell of the input, and never of the solution's lines."""
    told = ([trait for trait in TRAITS if trait in traits][:MOST_TRAITS] for _, traits in cases)
    titles = (", ".join(say("audit.trait." + trait) for trait in traits or ["other"]) for traits in told)
    return [
        replace(case, name=f"+{number} {title[0].upper()}{title[1:]}")
        for number, (case, _), title in zip(itertools.count(first), cases, titles)
    ]


def write_apart(cases: Sequence[ProgramCase], stem: Path) -> Path:
    """In `stem.cases`, or in `stem-2.cases` if that holds something else: the teacher may have edited it."""
    # The first line end lets the file be pasted after one that has no last.
    content = ("\n" + format_cases(cases)).encode()
    for rank in itertools.count(1):
        path = stem.with_name(f"{stem.name}{f'-{rank}' if rank > 1 else ''}.cases")
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        if path.is_file() and path.read_bytes() == content:
            break
    return path


def not_among(accepted: Sequence[ProgramCase], cases: Sequence[ProgramCase]) -> list[ProgramCase]:
    known = {(case_key(case), tuple(case.input.split())) for case in cases}
    return [case for case in accepted if (case_key(case), tuple(case.input.split())) not in known]


def append(cases: Sequence[ProgramCase], path: Path, compare: str) -> None:
    """Every byte that the file holds stays, and nothing is added unless all its cases then read as before."""
    before, content = read_cases(path, compare), path.read_bytes()
    gap = "" if content.endswith((b"\n", b"\r")) else "\n"
    addition = (gap + ("\n" if before[-1].outputs else "") + format_cases(cases)).encode()
    if line_end := re.search(b"\r\n?", content):
        addition = addition.replace(b"\n", line_end[0])
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, path.name).write_bytes(content + addition)
        after = read_cases(Path(scratch, path.name), compare)
    if list(map(case_key, after)) != list(map(case_key, [*before, *cases])):
        raise CannotGrade(say("audit.cannot-append", file=path))
    with path.open("ab") as file:
        file.write(addition)
