"""Slips that can happen in any exercise, and so need no catalogue."""

from dataclasses import replace
from typing import Any

from autograder import values
from autograder.diagnosis.fingerprint import Evidence, expected_of, lines_of, values_of
from autograder.judge import Judged
from autograder.messages import joined, say
from autograder.model import Finding, FunctionCase, Outcome, Part, ProgramCase

FORMAT = "format"
WORDS_AND_NUMBERS = Part("", r"-?\d+(?:\.\d+)?|[a-z]\w*", ())


def wrong_format() -> Finding:
    return Finding(FORMAT, FORMAT, say("hint.format"))


def is_constant(judged: Judged) -> bool:
    """Whether a function gives one answer whatever it is asked, where the right answers differ."""
    answers = {repr(case.answers) for case in judged.cases if isinstance(case, FunctionCase)}
    first = judged.outcomes[0].value
    if len(answers) < 2 or first is None or all(judged.passed):
        return False
    return all(outcome.status == "finished" and outcome.value == first for outcome in judged.outcomes)


def prompt_finding(judged: Judged) -> Finding | None:
    for outcome, has_passed in zip(judged.outcomes, judged.passed, strict=True):
        if not has_passed and (prompt := next(filter(str.strip, outcome.prompts), None)):
            return Finding("prompt", FORMAT, say("hint.prompt", prompt=prompt.strip()))
    return None


def without_prompts(outcome: Outcome) -> Outcome:
    stdout = outcome.stdout
    for prompt in sorted(filter(str.strip, outcome.prompts), key=len, reverse=True):
        stdout = stdout.replace(prompt, "")
    return replace(outcome, stdout=stdout)


def program_habit(evidence: Evidence) -> Finding | None:
    pairs = [
        (expected_of(case), outcome.stdout)
        for index in evidence.failed
        if isinstance(case := evidence.cases[index], ProgramCase)
        and (outcome := evidence.outcomes[index]).status == "finished"
        and outcome.exit_code == (case.exit_code or 0)
    ]
    if len(pairs) < len(evidence.failed):
        return None
    if not any(outcome.stdout.strip() for outcome in evidence.outcomes):
        return Finding("no-output", FORMAT, say("hint.no-output"))
    if all(_has_extra_lines(*pair) for pair in pairs) and len(pairs) > len(evidence.cases) / 2:
        return Finding("extra-output", FORMAT, say("hint.extra-output"))
    if all(values_of(WORDS_AND_NUMBERS, a) == values_of(WORDS_AND_NUMBERS, b) != [] for a, b in pairs):
        return wrong_format()
    return None


def _has_extra_lines(expected: str, obtained: str) -> bool:
    wanted, lines = lines_of(expected), lines_of(obtained)
    remaining = iter(lines)
    return 0 < len(wanted) < len(lines) and all(line in remaining for line in wanted)


def function_habit(evidence: Evidence) -> Finding | None:
    failed = [
        (case, outcome)
        for index in evidence.failed
        if isinstance(case := evidence.cases[index], FunctionCase)
        and (outcome := evidence.outcomes[index]).status == "finished"
    ]
    if not failed:
        return None
    if all(outcome.value is None and None not in case.answers for case, outcome in failed):
        has_printed = any(outcome.stdout.strip() for _, outcome in failed)
        return Finding(
            "missing-return", "", say("hint.print-for-return" if has_printed else "hint.no-return")
        )
    if changed := next((outcome.changed for _, outcome in failed if outcome.changed), None):
        return Finding("changes-data", "", say("hint.changes-data", names=joined(changed)))
    if all(any(_same_content(answer, outcome.value) for answer in case.answers) for case, outcome in failed):
        return Finding(FORMAT, FORMAT, say("hint.value-form"))
    return None


def _same_content(expected: Any, obtained: Any) -> bool:
    """Whether the values are right, though wrapped in other lists or written as text."""
    wanted, got = _leaves(values.canonical(expected)), _leaves(values.canonical(obtained))
    return bool(wanted) and (values.same(wanted, got) or list(map(str, wanted)) == got)


def _leaves(data: Any) -> list[Any]:
    return [leaf for item in data for leaf in _leaves(item)] if isinstance(data, list) else [data]
