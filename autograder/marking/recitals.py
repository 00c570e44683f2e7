"""What a teacher should know of a program that is marked on their own cases alone, with no hidden ones."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain, islice

from autograder.authoring.cases.shapes import lines_of, shapes_of
from autograder.authoring.cases.variations import Variations
from autograder.diagnosis.fingerprint import expected_of
from autograder.diagnosis.habits import has_right_content
from autograder.judge import Judged, case_results
from autograder.messages import listed, say
from autograder.model import Outcome, ProgramCase
from autograder.run.comments import without_comments

OTHER_INPUTS = 24
NUMBER = re.compile(r"\d+(?:\.\d+)?")
# With this many digits, numbers are not in a program, or among its outputs, by chance.
TELLING_DIGITS = 3
SURE_DIGITS = 6


def recites(judged: Judged, code: str, run: Callable[[Sequence[ProgramCase]], Sequence[Outcome]]) -> bool:
    """Whether the program holds the cases that it passes, and has nothing new to say on other inputs."""
    passed, written = _passed(judged), _numbers(without_comments(code))
    held = [case for case in passed if _is_held(case, written)]
    answers = {_words(expected_of(case)) for case in passed}
    is_telling = sum(_digits(" ".join(answer)) >= TELLING_DIGITS for answer in answers) >= 2
    # Words are few, and any program holds them. The numbers of an answer may be kept in any form.
    if len(answers) < 2 or (len(held) < max(2, len(passed) / 2) and not is_telling):
        return False
    outcomes = run(_other_inputs(tuple(judged.casebook.program_cases)))
    said = {_words(each.stdout) for each in outcomes if each.status == "finished"} - {()}
    if not outcomes or any(each.status in ("timeout", "limit") for each in outcomes):
        return False
    if 2 * len(held) < len(passed):
        # An honest program would stop on inputs that are not valid, or keep to a few answers.
        return not said and all(each.status == "finished" for each in outcomes)
    known = {_words(each.stdout) for each in judged.outcomes}
    return len(said - known if is_telling else said) <= 1


def reason_to_look(judged: Judged, code: str) -> str:
    """Why the share of cases that pass may not be the mark that the teacher would give, or ""."""
    passed, written = _passed(judged), _numbers(without_comments(code))
    pasted = [
        case.name or say("case.unnamed", number=judged.cases.index(case) + 1)
        for case in passed
        if _holds(written, expected_of(case), SURE_DIGITS)
        or (_holds(written, case.input, SURE_DIGITS) and _holds(written, expected_of(case), 0))
    ]
    # A text that all the outputs have is the exercise's own.
    if pasted and len({_numbers(expected_of(case)) for case in judged.casebook.program_cases}) > 1:
        return say("look.holds-outputs", cases=listed(pasted))
    if judged.has("timeout"):
        return say("look.out-of-time")
    failed = [result for result in case_results(judged) if result.verdict != "passed"]
    if passed and len(failed) > 1 and len({each.stdout for each in judged.outcomes}) == 1:
        return say("look.one-output")
    if failed and all(each.vpl_would_pass for each in failed):
        return say("look.vpl-would-pass")
    if failed and all(has_right_content(each.case, each.outcome) for each in failed):
        return say("look.other-form")
    return ""


def _passed(judged: Judged) -> list[ProgramCase]:
    return [case for case, has in zip(judged.casebook.program_cases, judged.passed, strict=True) if has]


@lru_cache(1)
def _other_inputs(cases: tuple[ProgramCase, ...]) -> list[ProgramCase]:
    for shape in shapes_of([lines_of(case.input) for case in cases]):
        model = Variations(shape, cases)
        return list(islice(chain(model.draws("other"), model.draws("other", beyond=True)), OTHER_INPUTS))
    return []


def _words(output: str) -> tuple[str, ...]:
    return tuple(output.split())


def _numbers(text: str) -> str:
    """Each between spaces, and without the zeros that end its decimals."""
    plain = (number.rstrip("0").rstrip(".") if "." in number else number for number in NUMBER.findall(text))
    return " ".join(["", *plain, ""])


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def _is_held(case: ProgramCase, written: str) -> bool:
    output = expected_of(case)
    digits = 0 if len(_numbers(output).split()) >= TELLING_DIGITS else 2
    return _holds(written, case.input, 2) or _holds(written, output, digits)


def _holds(written: str, text: str, digits: int) -> bool:
    """Zeros, ones and a number that comes again are in every program, and do not count among the `digits`."""
    numbers = _numbers(text)
    return numbers in written and _digits(" ".join({*numbers.split()} - {"0", "1"})) >= digits
