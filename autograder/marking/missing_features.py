"""Find out what a copy needs and its sandbox does not have, such as a library in WebAssembly."""

import re
from collections.abc import Iterable

from autograder.evidence.overflow import may_have_overflowed
from autograder.judge import Judged
from autograder.messages import say
from autograder.model import Outcome
from autograder.run.lacking import lacking_library
from autograder.run.plan import Event, Files, Plan, Runner

NUMPY = re.compile(r"\b(?:np|numpy)\b")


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

    def missing_for(self, judged: Judged | None, checks: Iterable[Outcome | None], code: str) -> list[str]:
        """The missing features that may have harmed one answer.

        They are the libraries of the master's that its cases or its `checks` stopped on, whatever else any
        run of the copy asked for, and wide integers if the answer seems to have overflowed.
        """
        missing = list(self._missing)
        if self._sandbox.has_few_libraries:
            libraries = map(lacking_library, [*(judged.outcomes if judged else ()), *checks])
            missing += [say("lack.library", name=name) for name in libraries if name]
        if (
            self._sandbox.has_narrow_integers
            and NUMPY.search(code)
            and judged
            and may_have_overflowed(judged)
        ):
            missing.append(say("lack.integers"))
        return list(dict.fromkeys(missing))
