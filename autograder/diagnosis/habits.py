"""Slips that can happen in any exercise, and so need no catalogue."""

import math
import re
import sys
from collections import Counter
from dataclasses import replace
from typing import Any

from autograder import values
from autograder.diagnosis.fingerprint import MAX_READ, Evidence, expected_of, lines_of, values_of
from autograder.judge import Judged
from autograder.messages import joined, say
from autograder.model import Case, Crash, Finding, FunctionCase, Outcome, Part, ProgramCase

FORMAT = "format"
# How the id begins of a finding about a crash that belongs to no step.
CRASH = "crash:"
WORDS_AND_NUMBERS = Part("", r"-?\d+(?:\.\d+)?|[a-z]\w*", ())
USUAL_IMPORTS = {
    "np": "import numpy as np",
    "numpy": "import numpy",
    "Counter": "from collections import Counter",
}


def wrong_format() -> Finding:
    return Finding(FORMAT, FORMAT, say("hint.format"))


def is_constant(judged: Judged) -> bool:
    """Whether a function gives one answer whatever it is asked, where the right answers differ."""
    answers = {repr(case.answers) for case in judged.cases if isinstance(case, FunctionCase)}
    first = judged.outcomes[0].value
    if len(answers) < 2 or first is None or all(judged.passed):
        return False
    return all(outcome.status == "finished" and outcome.value == first for outcome in judged.outcomes)


def stub_finding(judged: Judged) -> Finding | None:
    """A blank function is never run, so a `raise NotImplementedError` that it reaches lies among code."""
    is_reached = any(outcome.status == "not-attempted" and outcome.crash for outcome in judged.outcomes)
    if is_reached and not judged.casebook.is_program:
        return Finding("raise-left", "", say("hint.raise-in-function"))
    return None


def crash_finding(judged: Judged) -> Finding | None:
    """The commonest error, with the step that raises such errors, if the exercise knows of one."""
    crashes = [run.crash for run in judged.outcomes if run.status == "crashed" and run.crash]
    if not crashes:
        return None
    kind, count = Counter(crash.kind for crash in crashes).most_common(1)[0]
    crash = next(crash for crash in crashes if crash.kind == kind)
    hint = say("hint.crash-at", kind=kind, line=crash.line) if crash.line else say("hint.crash", kind=kind)
    if count < len(judged.cases):
        hint = say("hint.crash-sometimes", count=count, crash=hint)
    if advice := _about_missing_name(crash, judged.casebook.is_program):
        return Finding(CRASH + kind, "", f"{hint} {advice}")
    for step in judged.guide.steps:
        if step.crashes and re.search(step.crashes, f"{crash.kind}: {crash.message}"):
            return Finding(f"step:{step.id}", step.id, f"{hint} {step.hint}")
    return Finding(CRASH + kind, "", f"{hint} {say('hint.crash-first')}")


def _about_missing_name(crash: Crash, is_program: bool) -> str:
    missing = re.match(r"name '(\w+)' is not defined", crash.message)
    if crash.kind != "NameError" or missing is None:
        return ""
    name = missing[1]
    if name in USUAL_IMPORTS:
        return say("hint.import", name=name, line=USUAL_IMPORTS[name])
    if name in sys.stdlib_module_names and f"{name}." in crash.source:
        return say("hint.import", name=name, line=f"import {name}")
    if f"{name}(" not in crash.source:
        return ""
    if callable(getattr(math, name, None)):
        return say("hint.import", name=name, line=f"from math import {name}")
    return say("hint.function-elsewhere", name=name) if is_program else ""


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
    if all(values_of(WORDS_AND_NUMBERS, a) == values_of(WORDS_AND_NUMBERS, b) != () for a, b in pairs):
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
    if evidence.casebook.in_place and (habit := _in_place_habit(failed)):
        return habit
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


def _in_place_habit(failed: list[tuple[FunctionCase, Outcome]]) -> Finding | None:
    positions = {name: at for name, at in failed[0][0].in_place.items() if at >= 0}
    is_untouched = all(
        values.same(case.arguments[at], left)
        for case, outcome in failed
        for at, left in zip(positions.values(), _parts(case, outcome.value), strict=False)
    )
    if is_untouched and all(has_right_content(*pair) for pair in failed):
        return Finding("not-in-place", "", say("hint.not-in-place", names=joined(positions)))
    if len(positions) < len(failed[0][0].in_place) and all(run.returned is None for _, run in failed):
        return Finding("missing-return", "", say("hint.no-return"))
    return None


def _parts(case: FunctionCase, value: Any) -> list[Any]:
    """Each argument's share of what a function that works in place leaves, then its result."""
    parts = values.canonical(value)
    return parts if len(case.in_place) > 1 and isinstance(parts, list) else [parts]


def has_right_content(case: Case, outcome: Outcome) -> bool:
    """Whether the right result is there, though printed for returned, dressed otherwise, or done in place."""
    if outcome.status != "finished":
        return False
    if isinstance(case, ProgramCase):
        expected, output = expected_of(case), without_prompts(outcome).stdout
        if values_of(WORDS_AND_NUMBERS, expected) == values_of(WORDS_AND_NUMBERS, output) != ():
            return True
        # Any answer at all is among the lines of a program that prints enough of them.
        return _has_extra_lines(expected, output) and len(lines_of(output)) <= 2 * len(lines_of(expected)) + 1
    if case.in_place:
        own = [*_parts(case, outcome.value), outcome.returned]
        wanted = (_parts(case, answer) for answer in case.answers)
        # One value that is both left in place and returned may be found in either.
        return values.same(case.answers[0], outcome.value) or any(
            any(all(values.same(part, each) for part in parts) for each in own) for parts in wanted
        )
    if outcome.value is None and outcome.stdout.strip():
        return any(_is_printed_last(answer, outcome.stdout) for answer in case.answers)
    return any(_same_content(answer, outcome.value) for answer in case.answers)


def _is_printed_last(expected: Any, output: str) -> bool:
    # NumPy prints its scalars as `np.float64(1.5)`.
    output = re.sub(r"np\.\w+\(|array\(", "(", output[-MAX_READ:])
    wanted = values_of(WORDS_AND_NUMBERS, repr(_leaves(values.canonical(expected))))
    printed = values_of(WORDS_AND_NUMBERS, output)[-len(wanted) :]
    return bool(wanted) and values.same(list(wanted), list(printed))


def _same_content(expected: Any, obtained: Any) -> bool:
    """Whether the values are right, though wrapped in other lists or written as text."""
    wanted, got = _leaves(values.canonical(expected)), _leaves(values.canonical(obtained))
    return bool(wanted) and (values.same(wanted, got) or list(map(str, wanted)) == got)


def _leaves(data: Any) -> list[Any]:
    return [leaf for item in data for leaf in _leaves(item)] if isinstance(data, list) else [data]
