"""Find out what a copy needs and its sandbox does not have, such as a library in WebAssembly."""

import re

from autograder.judge import Judged
from autograder.messages import say
from autograder.model import Case, ProgramCase
from autograder.run.plan import Event, Files, Plan, Runner

NUMPY = re.compile(r"\b(?:np|numpy)\b")
WHOLE_NUMBER = re.compile(r"(?<![\w.])\d+(?![\w.])")
# The largest number whose square fits in a signed integer of 32 bits.
LARGEST_SAFE_NUMBER = 46_340


class MissingFeatureRecorder(Runner):
    """A runner for one copy. It passes each plan on to the sandbox, and records what the sandbox lacked."""

    def __init__(self, sandbox: Runner) -> None:
        self._sandbox = sandbox
        self._missing: list[str] = []

    def run(self, files: Files, plan: Plan) -> list[Event]:
        events = self._sandbox.run(files, plan)
        for event in events:
            if event.kind == "missing":
                self._missing += event.names
        return events

    def missing_for(self, judged: Judged | None, code: str) -> list[str]:
        """The missing features that may have harmed one answer.

        They are all those that any run of the copy asked for, and wide integers if the answer seems to have
        overflowed.
        """
        missing = list(self._missing)
        if self._sandbox.has_narrow_integers and judged and _may_have_overflowed(judged, code):
            missing.append(say("lack.integers"))
        return list(dict.fromkeys(missing))


def _may_have_overflowed(judged: Judged, code: str) -> bool:
    """Whether an answer uses NumPy and fails only on large numbers. An overflow raises no error there."""
    failed = [case for case, _ in judged.failures]
    return bool(failed) and all(map(_has_large_number, failed)) and NUMPY.search(code) is not None


def _has_large_number(case: Case) -> bool:
    if isinstance(case, ProgramCase):
        text = " ".join([case.input, *case.arguments, *case.outputs])
    else:
        text = repr((case.arguments, case.answers)).replace("\\n", " ")
    return any(float(number) > LARGEST_SAFE_NUMBER for number in WHOLE_NUMBER.findall(text))
