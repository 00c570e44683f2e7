"""Hints for the slips that can happen in any exercise, such as a missing `return` or a missing import."""

import math
import re
import sys
from collections import Counter
from collections.abc import Sequence

from autograder import values
from autograder.evidence.outputs import expected_of
from autograder.evidence.presentation import (
    has_extra_lines,
    has_right_content,
    has_same_items,
    has_same_words,
    in_place_values,
)
from autograder.judge import Judged
from autograder.messages import concatenated, joined, say
from autograder.model import FORMAT, Crash, Finding, FunctionCase, Outcome, ProgramCase

# The id of a finding about a crash that belongs to no step starts with this.
CRASH = "crash:"
USUAL_IMPORTS = {
    "np": "import numpy as np",
    "numpy": "import numpy",
    "Counter": "from collections import Counter",
}


def format_finding() -> Finding:
    """The hint for a program whose values are right, and whose output has the wrong form."""
    return Finding(FORMAT, FORMAT, say("hint.format"))


def stub_finding(judged: Judged) -> Finding | None:
    """The hint for a function that still reaches the stub's `raise NotImplementedError`."""
    # A blank function is never run, so a `raise` that was reached has the student's code around it.
    is_reached = any(outcome.status == "not-attempted" and outcome.crash for outcome in judged.outcomes)
    if is_reached and not judged.casebook.is_program:
        return Finding("raise-left", "", say("hint.raise-in-function"))
    return None


def crash_finding(judged: Judged) -> Finding | None:
    """The hint for an answer's commonest error. It names a step if only that step raises such errors."""
    crashes = [run.crash for run in judged.outcomes if run.status == "crashed" and run.crash]
    if not crashes:
        return None
    kind, count = Counter(crash.kind for crash in crashes).most_common(1)[0]
    crash = next(crash for crash in crashes if crash.kind == kind)
    hint = say("hint.crash-at", kind=kind, line=crash.line) if crash.line else say("hint.crash", kind=kind)
    if count < len(judged.cases):
        hint = say("hint.crash-sometimes", count=count, crash=hint)
    if advice := _advice_on_missing_name(crash, judged.casebook.is_program):
        return Finding(CRASH + kind, "", concatenated([hint, advice]))
    for step in judged.guide.steps:
        if step.crashes and re.search(step.crashes, f"{crash.kind}: {crash.message}"):
            return Finding(f"step:{step.id}", step.id, concatenated([hint, step.hint]))
    return Finding(CRASH + kind, "", concatenated([hint, say("hint.crash-first")]))


def _advice_on_missing_name(crash: Crash, is_program: bool) -> str:
    """Say which import or definition would cure a NameError, or "" if that cannot be told."""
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
    """The hint for a failing program that passes a prompt to `input()`."""
    for _, outcome in judged.failures:
        if prompt := next(filter(str.strip, outcome.prompts), None):
            return Finding("prompt", FORMAT, say("hint.prompt", prompt=prompt.strip()))
    return None


def program_finding(judged: Judged) -> Finding | None:
    """The hint for a program that prints nothing, prints extra lines, or gets only the form wrong."""
    outputs = []
    for case, outcome in judged.failures:
        assert isinstance(case, ProgramCase)
        if outcome.status != "finished" or outcome.exit_code != (case.exit_code or 0):
            return None
        outputs.append((expected_of(case), outcome.stdout))
    if not any(outcome.stdout.strip() for outcome in judged.outcomes):
        return Finding("no-output", FORMAT, say("hint.no-output"))
    fails_most_cases = len(outputs) > len(judged.cases) / 2
    if fails_most_cases and all(has_extra_lines(expected, obtained) for expected, obtained in outputs):
        return Finding("extra-output", FORMAT, say("hint.extra-output"))
    if all(has_same_words(expected, obtained) for expected, obtained in outputs):
        return format_finding()
    return None


def function_finding(judged: Judged) -> Finding | None:
    """The hint for a function that returns nothing, changes its data, or gets only the form wrong."""
    failures = []
    for case, outcome in judged.failures:
        if isinstance(case, FunctionCase) and outcome.status == "finished":
            failures.append((case, outcome))
    if not failures:
        return None
    if judged.casebook.in_place and (finding := _in_place_finding(failures)):
        return finding
    if all(outcome.value is None and None not in case.answers for case, outcome in failures):
        has_printed = any(outcome.stdout.strip() for _, outcome in failures)
        hint = say("hint.print-for-return" if has_printed else "hint.no-return")
        return Finding("missing-return", "", hint)
    if changed := next((outcome.changed for _, outcome in failures if outcome.changed), None):
        return Finding("changes-data", "", say("hint.changes-data", names=joined(changed)))
    for case, outcome in failures:
        if not any(has_same_items(answer, outcome.value) for answer in case.answers):
            return None
    return Finding(FORMAT, FORMAT, say("hint.value-form"))


def _in_place_finding(failures: Sequence[tuple[FunctionCase, Outcome]]) -> Finding | None:
    """The hint for a function that should change its arguments, and only returns, or only changes them."""
    in_place = failures[0][0].in_place
    arguments = {name: position for name, position in in_place.items() if position >= 0}
    are_arguments_unchanged = True
    for case, outcome in failures:
        for position, left in zip(arguments.values(), in_place_values(case, outcome.value), strict=False):
            if not values.same(case.arguments[position], left):
                are_arguments_unchanged = False
    if are_arguments_unchanged and all(has_right_content(case, outcome) for case, outcome in failures):
        return Finding("not-in-place", "", say("hint.not-in-place", names=joined(arguments)))
    must_also_return = len(arguments) < len(in_place)
    if must_also_return and all(outcome.returned is None for _, outcome in failures):
        return Finding("missing-return", "", say("hint.no-return"))
    return None
