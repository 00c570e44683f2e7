"""Hints for the slips that can happen in any exercise, such as a missing `return` or a missing import."""

import builtins
import math
import re
import sys
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches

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

# The id of a finding about a crash starts with this, and ends with the kind of error.
CRASH = "crash:"
# The id of the finding about code that does not end.
ENDLESS = "endless"
# The id of the finding about a program that prints nothing.
NO_OUTPUT = "no-output"
USUAL_IMPORTS = {
    "np": "import numpy as np",
    "numpy": "import numpy",
    "Counter": "from collections import Counter",
}


def format_finding(*, are_all_values_right: bool) -> Finding:
    """The hint for a program whose output has the wrong form, on cases where its values are right."""
    return Finding(FORMAT, FORMAT, say("hint.format" if are_all_values_right else "hint.format-too"))


def stub_finding(judged: Judged) -> Finding | None:
    """The hint for a function that still reaches the stub's `raise NotImplementedError`."""
    # A blank function is never run, so a `raise` that was reached has the student's code around it.
    is_reached = any(outcome.status == "not-attempted" and outcome.crash for outcome in judged.outcomes)
    if is_reached and not judged.casebook.is_program:
        return Finding("raise-left", "", say("hint.raise-in-function"))
    return None


def kept_state_finding(judged: Judged) -> Finding | None:
    """The hint for a function whose result depends on what its earlier calls left in a variable."""
    for outcome in judged.outcomes:
        if outcome.kept_state:
            return Finding("kept-state", "", say("hint.kept-state", name=outcome.kept_state))
    return None


def is_endless(outcome: Outcome) -> bool:
    """Whether a run had to be stopped, for its time, its memory or the length of its output."""
    return outcome.status in ("timeout", "limit")


def endless_finding(judged: Judged) -> Finding | None:
    """The hint for code that had to be stopped on some cases."""
    count = sum(map(is_endless, judged.outcomes))
    return Finding(ENDLESS, "", say("hint.endless", count=count)) if count else None


def commonest_crash(outcomes: Sequence[Outcome], kind: str = "") -> Crash | None:
    """The first crash among those of the error and line that occur most, optionally of one `kind` only."""
    crashes = [run.crash for run in outcomes if run.status == "crashed" and run.crash]
    crashes = [crash for crash in crashes if kind in ("", crash.kind)]
    counts = Counter((crash.kind, crash.line) for crash in crashes)
    return max(crashes, key=lambda crash: counts[crash.kind, crash.line], default=None)


def crash_finding(judged: Judged, *, is_first_hint: bool) -> Finding | None:
    """The hint for an answer's commonest error. It names a step if only that step raises such errors."""
    outcomes = [outcome for _, outcome in judged.failures]
    crash = commonest_crash(outcomes)
    if crash is None:
        return None
    kind = crash.kind
    count = sum(1 for run in outcomes if run.crash and (run.crash.kind, run.crash.line) == (kind, crash.line))
    hint = say("hint.crash-at", kind=kind, line=crash.line) if crash.line else say("hint.crash", kind=kind)
    if count < len(judged.cases):
        hint = say("hint.crash-sometimes", count=count, crash=hint)
    if advice := _advice_on_missing_name(crash, judged.casebook.is_program):
        return Finding(CRASH + kind, "", concatenated([hint, advice]))
    for step in judged.guide.steps:
        if step.crashes and re.search(step.crashes, f"{crash.kind}: {crash.message}"):
            return Finding(CRASH + kind, step.id, concatenated([hint, step.hint]))
    return Finding(CRASH + kind, "", concatenated([hint, say("hint.crash-first")]) if is_first_hint else hint)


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
    if close := get_close_matches(name, dir(builtins), n=1, cutoff=0.8):
        return say("explain.misspelt", name=name, close=close[0])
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
        return Finding(NO_OUTPUT, FORMAT, say("hint.no-output"))
    fails_most_cases = len(outputs) > len(judged.cases) / 2
    # Where nothing is expected, whatever is printed is extra, so only the other cases can tell.
    telling = [(expected, obtained) for expected, obtained in outputs if expected.strip()]
    if fails_most_cases and telling and all(has_extra_lines(*pair) for pair in telling):
        return Finding("extra-output", FORMAT, say("hint.extra-output"))
    if all(has_same_words(expected, obtained) for expected, obtained in outputs):
        return format_finding(are_all_values_right=True)
    return None


def function_finding(judged: Judged) -> Finding | None:
    """The hint for a function that returns nothing, changes its data, or gets only the form wrong."""
    failures = []
    for case, outcome in judged.failures:
        if isinstance(case, FunctionCase) and outcome.status == "finished":
            failures.append((case, outcome))
    if not failures:
        return None
    errors = [values.raised(case.answers[0]) for case, _ in failures]
    if all(errors) and not any(values.raised(outcome.value) for _, outcome in failures):
        return Finding("missing-error", "", say("hint.missing-error", name=errors[0]))
    if judged.casebook.in_place and (finding := _in_place_finding(failures, len(judged.cases))):
        return finding
    if all(outcome.value is None and None not in case.answers for case, outcome in failures):
        return Finding("missing-return", "", _missing_return_hint(judged))
    if changed := next((outcome.changed for _, outcome in failures if outcome.changed), None):
        return Finding("changes-data", "", say("hint.changes-data", names=joined(changed)))
    if len(failures) < len(judged.failures):
        # Some cases gave no value at all, so the values cannot be called right.
        return None
    for case, outcome in failures:
        if not any(has_same_items(answer, outcome.value) for answer in case.answers):
            return None
    return Finding(FORMAT, FORMAT, say("hint.value-form"))


def _missing_return_hint(judged: Judged) -> str:
    """The hint for a function that returns None where a value is expected."""
    if any(outcome.value is None and has_right_content(case, outcome) for case, outcome in judged.failures):
        return say("hint.print-for-return")
    if any(outcome.value is not None for outcome in judged.outcomes):
        return say("hint.no-return")
    has_printed = any(outcome.stdout.strip() for outcome in judged.outcomes)
    return say("hint.print-for-return" if has_printed else "hint.never-returns")


def _in_place_finding(failures: Sequence[tuple[FunctionCase, Outcome]], case_count: int) -> Finding | None:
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
        has_ever_returned = len(failures) < case_count
        return Finding(
            "missing-return", "", say("hint.no-return" if has_ever_returned else "hint.never-returns")
        )
    return None
