"""Find out whether a program holds the expected outputs instead of computing them.

This is needed only for a lone exercise, which has no hidden cases to expose such a program.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

from autograder.authoring.cases.shapes import input_lines, shapes_of
from autograder.authoring.cases.variations import Variations
from autograder.evidence.outputs import expected_of
from autograder.judge import Judged
from autograder.messages import say
from autograder.model import Outcome, ProgramCase
from autograder.run.comments import without_comments

# On how many new inputs a suspect program is run.
OTHER_INPUTS = 24
NUMBER = re.compile(r"\d+(?:\.\d+)?")
# Code is unlikely to hold a case's numbers by chance if they have this many digits in all.
TELLING_DIGITS = 3
# With this many digits in all, chance is ruled out.
SURE_DIGITS = 6
# This many numbers in a row are unlikely to be in the code by chance, however short each is.
TELLING_NUMBERS = 3


@dataclass(frozen=True)
class HardCoding:
    """The signs that a program is hard-coded.

    `is_likely` is true if it holds the cases that it passes, and computes nothing new on other inputs.
    `pasted_cases` names the passed cases whose numbers are in its code, which honest code may also have.
    """

    is_likely: bool
    pasted_cases: Sequence[str]


# Runs the program on these inputs.
RunProgram = Callable[[Sequence[ProgramCase]], Sequence[Outcome]]


def look_for_hard_coding(judged: Judged, code: str, run: RunProgram) -> HardCoding:
    """Compare a program's code with the cases that it passes and, if they match, run it on other inputs."""
    numbers_in_code = _numbers(without_comments(code))
    return HardCoding(_is_hard_coded(judged, numbers_in_code, run), _pasted_cases(judged, numbers_in_code))


def _is_hard_coded(judged: Judged, numbers_in_code: str, run: RunProgram) -> bool:
    cases = judged.casebook.program_cases
    passed = [case for case, has_passed in zip(cases, judged.passed, strict=True) if has_passed]
    in_code = [case for case in passed if _is_in_code(case, numbers_in_code)]
    answers = {_words(expected_of(case)) for case in passed}
    has_long_answers = sum(_count_digits(" ".join(answer)) >= TELLING_DIGITS for answer in answers) >= 2
    # Long numbers may be stored in a form that this search misses, so a program that prints them is tried
    # in any case. Any other program is tried only if its code holds half of the cases that it passes.
    if len(answers) < 2 or (len(in_code) < max(2, len(passed) / 2) and not has_long_answers):
        return False
    outcomes = run(_other_inputs(tuple(cases)))
    if not outcomes or any(outcome.status in ("timeout", "limit") for outcome in outcomes):
        return False
    new_outputs = {_words(outcome.stdout) for outcome in outcomes if outcome.status == "finished"} - {()}
    if 2 * len(in_code) < len(passed):
        # An honest program may crash on invented inputs, or have few possible answers. With so little in
        # the code, only a program that finishes and prints nothing every time is suspect.
        return not new_outputs and all(outcome.status == "finished" for outcome in outcomes)
    if has_long_answers:
        new_outputs -= {_words(outcome.stdout) for outcome in judged.outcomes}
    return len(new_outputs) <= 1


def _pasted_cases(judged: Judged, numbers_in_code: str) -> list[str]:
    cases = judged.casebook.program_cases
    # Numbers that every expected output shares are part of the exercise, and any program may hold them.
    if len({_numbers(expected_of(case)) for case in cases}) < 2:
        return []
    names = []
    for number, (case, has_passed) in enumerate(zip(cases, judged.passed, strict=True), 1):
        output = expected_of(case)
        has_output = _contains(numbers_in_code, output, SURE_DIGITS)
        has_both = _contains(numbers_in_code, case.input, SURE_DIGITS) and _contains(
            numbers_in_code, output, 0
        )
        if has_passed and (has_output or has_both):
            names.append(case.name or say("case.unnamed", number=number))
    return names


@lru_cache(1)
def _other_inputs(cases: tuple[ProgramCase, ...]) -> list[ProgramCase]:
    """Invent inputs of the same shape as those of the cases. There are none if no shape can be found."""
    for shape in shapes_of([input_lines(case.input) for case in cases]):
        model = Variations(shape, cases)
        return list(islice(chain(model.draws("other"), model.draws("other", beyond=True)), OTHER_INPUTS))
    return []


def _words(output: str) -> tuple[str, ...]:
    return tuple(output.split())


def _numbers(text: str) -> str:
    """The numbers of a text, without trailing zeros, and with a space on both sides of each.

    In this form, `in` tells whether one text's numbers come in a row among another's.
    """
    plain = (number.rstrip("0").rstrip(".") if "." in number else number for number in NUMBER.findall(text))
    return " ".join(["", *plain, ""])


def _count_digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def _is_in_code(case: ProgramCase, numbers_in_code: str) -> bool:
    """Whether the code holds the numbers of a case's input, or those of its expected output."""
    output = expected_of(case)
    least_digits = 0 if len(_numbers(output).split()) >= TELLING_NUMBERS else 2
    return _contains(numbers_in_code, case.input, 2) or _contains(numbers_in_code, output, least_digits)


def _contains(numbers_in_code: str, text: str, least_digits: int) -> bool:
    """Whether the code holds the numbers of `text` in a row, and they have at least so many digits in all.

    The numbers 0 and 1 are in every program, so their digits are not counted. A repeated number counts once.
    """
    numbers = _numbers(text)
    distinct = {*numbers.split()} - {"0", "1"}
    return numbers in numbers_in_code and _count_digits(" ".join(distinct)) >= least_digits
