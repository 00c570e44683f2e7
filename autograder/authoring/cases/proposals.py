"""Write proposed cases in the teacher's style and in a file of their own, and add the accepted ones."""

import itertools
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from autograder.casebook import case_key
from autograder.disk import write_atomically
from autograder.messages import say
from autograder.model import CannotGrade, Outcome, ProgramCase
from autograder.vpl.casefile import format_cases, read_cases
from autograder.vpl.matching import as_expected, expected_text

# The title of a proposed case starts with a number such as "+3", which marks it in any language.
PROPOSAL_MARK = re.compile(r"\+(\d+) ")
# The features of an input that a title may name, the most informative first.
TITLE_FEATURES = ("negative", "limit", "equal", "ties", "tall", "wide", "lowest", "highest")
MOST_FEATURES_IN_TITLE = 2


def _only_numbers(output: str) -> str:
    return " ".join(re.findall(r"-?\d+(?:\.\d+)?", output))


# How teachers write what a program prints: as it is, in quotes, or without its prompts and labels.
OUTPUT_STYLES: Sequence[Callable[[str], str]] = (
    lambda output: as_expected(output.rstrip()),
    lambda output: '"{}"'.format(output.removesuffix("\n")),
    lambda output: f'"{output}"',
    _only_numbers,
    lambda output: as_expected(output.rstrip().rpartition("\n")[2]),
)


def output_writer(
    own: Sequence[ProgramCase], outcomes: Sequence[Outcome]
) -> Callable[[ProgramCase, str], ProgramCase | None]:
    """Make a function that gives a case its expected output, in the style of the teacher's own cases.

    `outcomes` are the solution's on those cases. The function gives None for a case that no file can hold.
    """

    def fits(style: Callable[[str], str]) -> int:
        return sum(
            style(outcome.stdout).split() in [output.split() for output in case.outputs]
            for case, outcome in zip(own, outcomes, strict=True)
        )

    style = max(OUTPUT_STYLES, key=fits)
    [(reduction, _)] = Counter(case.reduction for case in own).most_common(1)

    def written(case: ProgramCase, stdout: str) -> ProgramCase | None:
        case = replace(case, outputs=(style(stdout),), reduction=reduction)
        try:
            format_cases([case])
        except CannotGrade:
            return None
        # VPL lets nearly anything match an empty output.
        return case if case.outputs[0] else None

    return written


def accept_several_outputs(own: Sequence[ProgramCase]) -> bool:
    """Whether the teacher's cases accept several outputs. A proposed case only has the solution's."""
    kinds = {expected_text(output)[0] for case in own for output in case.outputs}
    return any(len({*case.outputs}) > 1 for case in own) or bool(kinds & {"regex", "suffix"})


def is_proposal(case: ProgramCase) -> bool:
    """Whether an earlier audit proposed this case."""
    return bool(PROPOSAL_MARK.match(case.name))


def next_number(cases: Sequence[ProgramCase]) -> int:
    """The number for a new proposal: one more than the highest among these cases."""
    marks = filter(None, (PROPOSAL_MARK.match(case.name) for case in cases))
    return 1 + max((int(mark[1][:6]) for mark in marks), default=0)


def titled(cases: Sequence[tuple[ProgramCase, Sequence[str]]], first: int) -> list[ProgramCase]:
    """Number cases from `first`, and name each after the features that come with it.

    Students read these titles, so they describe the input and never the solution's lines.
    """
    titled_cases = []
    for number, (case, features) in enumerate(cases, first):
        named = [feature for feature in TITLE_FEATURES if feature in features][:MOST_FEATURES_IN_TITLE]
        title = ", ".join(say("audit.trait." + feature) for feature in named or ["other"])
        titled_cases.append(replace(case, name=f"+{number} {title[0].upper()}{title[1:]}"))
    return titled_cases


def write_proposals(cases: Sequence[ProgramCase], stem: Path) -> Path:
    """Write cases to `STEM.cases`, and return the file's path.

    If that file holds something else, the teacher may have edited it: `STEM-2.cases` is used, and so on.
    """
    # With a line end first, the text can be pasted after a file that lacks its final one.
    content = ("\n" + format_cases(cases)).encode()
    for rank in itertools.count(1):
        path = stem.with_name(f"{stem.name}{f'-{rank}' if rank > 1 else ''}.cases")
        if not path.exists():
            write_atomically(path, content)
        if path.is_file() and path.read_bytes() == content:
            break
    return path


def not_among(accepted: Sequence[ProgramCase], cases: Sequence[ProgramCase]) -> list[ProgramCase]:
    """The accepted cases that `cases` does not have already."""
    known = {(case_key(case), tuple(case.input.split())) for case in cases}
    return [case for case in accepted if (case_key(case), tuple(case.input.split())) not in known]


def append(cases: Sequence[ProgramCase], path: Path, compare: str) -> None:
    """Add cases at the end of a file, and change none of its bytes. Refuse if a case would be misread."""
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
    write_atomically(path.resolve(), content + addition)
