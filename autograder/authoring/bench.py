"""Try an exercise's solution and its variants on inputs, thousands of times a second.

This is the instructor's own code, so it runs in process, under a time limit alone.
"""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder import values
from autograder.authoring import Variant
from autograder.authoring.exercises import Exercises
from autograder.judge import passes
from autograder.model import CannotGrade, Case, FunctionCase, Limits, Outcome, ProgramCase
from autograder.notebook import as_python
from autograder.run.execute import Streams, run_trusted
from autograder.run.functions import call_once
from autograder.run.limits import TimeUp, call_within
from autograder.run.scripts import Script
from autograder.vpl.matching import expected_text

LIMITS = Limits(seconds=2, memory_mb=256, output_kb=256)
STORED_DIGITS = 12


@dataclass(frozen=True)
class Candidate:
    """Code for the solution's cell, ready to run on a case."""

    code: str
    run: Callable[[Case], Outcome]

    def fails(self, case: Case) -> bool:
        outcome = self.run(case)
        # The very same text needs no comparing, and most runs give it.
        if isinstance(case, ProgramCase) and case.outputs == (outcome.stdout[:-1],) and not case.exit_code:
            return outcome.status != "finished" or outcome.exit_code != 0
        return not passes(case, outcome)


class Bench:
    def __init__(self, exercises: Exercises, name: str) -> None:
        self.name, self._exercises = name, exercises
        self.exercise = exercises.by_name[name]
        self.master = exercises.assignment_of(name)
        self.is_program = bool(self.master.answers[name].master.written_file)
        self._namespace = {} if self.is_program else self.master.namespace()
        self._check_definition()
        self.given = {data: values.encode(self._namespace[data]) for data in self.exercise.given}
        self.solution = self.load({}, "the solution")

    def _check_definition(self) -> None:
        exercise = self.exercise
        priced = {rule.step for rule in exercise.rules} | set(exercise.scale)
        priced |= {step for part in exercise.parts for step in part.steps}
        priced |= {step for steps in exercise.skips.values() for step in steps}
        used = priced | {sample.step for sample in exercise.samples if sample.step}
        if unknown := used - {step.id for step in exercise.steps}:
            raise self.fault(f"the step {min(unknown)!r} is not among its steps")
        if exercise.scale and (free := {step for step in priced if exercise.scale.get(step, 0) <= 0}):
            raise self.fault(f"its scale gives no points to the step {min(free)!r}")
        if unknown := {*exercise.skips, *exercise.no_attempt} - set(exercise.mistakes):
            raise self.fault(f"{min(unknown)!r} is not among its mistakes")
        if len(exercise.mistakes) < sum(len(rule.mistakes) for rule in exercise.rules):
            raise self.fault("two of its mistakes have the same id")
        ids = [*(rule.id for rule in exercise.rules), *(sample.id for sample in exercise.samples)]
        if len(set(ids)) < len(ids):
            raise self.fault("two of its rules or samples have the same id")
        if missing := set(exercise.given) - set(self._namespace):
            raise self.fault(f"no read-only cell defines {min(missing)}")

    def fault(self, cause: str) -> CannotGrade:
        return CannotGrade(f"{self.name}: {cause}")

    @cached_property
    def right(self) -> dict[str, Candidate]:
        return {label: self.load(code, label) for label, code in self.exercise.right.items()}

    @cached_property
    def wrong(self) -> dict[str, Candidate]:
        return {
            label: self.load(mistake.code, label) for label, (_, mistake) in self.exercise.mistakes.items()
        }

    def load(self, variant: Variant, label: str, limits: Limits = LIMITS) -> Candidate:
        code = self._exercises.code(self.name, variant, label)
        try:
            with warnings.catch_warnings(action="ignore"):
                if self.is_program:
                    return Candidate(code, _program(code, limits))
                function = call_within(limits.seconds, lambda: self.function(code, label))
        except (Exception, TimeUp) as error:
            raise self.fault(f"{label} cannot be loaded: {error!r}") from None
        if function is self._namespace.get(self.name):
            raise self.fault(f"{label} does not define {self.name}")

        def run(case: Case) -> Outcome:
            assert isinstance(case, FunctionCase)
            return call_once(function, case.arguments, self.given, {}, limits)

        return Candidate(code, run)

    def function(self, code: str, label: str) -> Callable[..., Any]:
        """The exercise's function, as this code defines it after the master's cells."""
        namespace = dict(self._namespace)
        run_trusted(as_python(code), f"<{self.name}:{label}>", namespace)
        function: Callable[..., Any] = namespace[self.name]
        return function

    def arguments(self, drawn: Any) -> tuple[Any, ...]:
        """What `fair`, `answers` and `figure` are called with."""
        return (drawn,) if self.is_program else tuple(values.decode(values.encode(list(drawn))))

    def case(self, drawn: Any, title: str = "") -> Case:
        """The case for an input, with the solution's answer."""
        if not isinstance(drawn, str if self.is_program else tuple):
            raise self.fault(f"an input is a program's text or a tuple of arguments, not {drawn!r}")
        text = drawn.removesuffix("\n") + "\n" if isinstance(drawn, str) else ""
        arguments = () if self.is_program else tuple(values.encode(list(drawn)))
        outcome = self.solution.run(
            ProgramCase("", text) if self.is_program else FunctionCase("", arguments, ())
        )
        if outcome.status != "finished" or outcome.exit_code or outcome.changed:
            problem = outcome.crash or (
                f"it changes {outcome.changed[0]}" if outcome.changed else outcome.status
            )
            raise self.fault(f"the solution fails on {drawn!r}: {problem}")
        accepted = self.exercise.answers(*self.arguments(drawn)) if self.exercise.answers else None
        if self.is_program:
            outputs = [output.removesuffix("\n") for output in accepted or [outcome.stdout]]
            return ProgramCase(title, text, tuple(map(_as_expected, outputs)))
        answers = [outcome.value] if accepted is None else values.encode(list(accepted))
        return FunctionCase(title, arguments, tuple(values.rounded(answers, STORED_DIGITS)))

    def allows(self, drawn: Any) -> bool:
        return not self.exercise.fair or self.exercise.fair(*self.arguments(drawn))

    def all_right_pass(self, case: Case) -> bool:
        return not any(candidate.fails(case) for candidate in (self.solution, *self.right.values()))

    def exposed(self, case: Case, among: Iterable[str] | None = None) -> set[str]:
        """The known mistakes that fail this case."""
        return {label for label in (self.wrong if among is None else among) if self.wrong[label].fails(case)}


class Tally:
    """The total weight of the mistakes that fail a case, or of those that pass it."""

    def __init__(self, bench: Bench, weights: Mapping[str, int], *, counts_failures: bool) -> None:
        self._order = [(bench.wrong[label], weight) for label, weight in weights.items()]
        self._counts_failures = counts_failures

    def count(self, case: Case, ceiling: int) -> int:
        """Stop once past the ceiling. Those that counted are tried first next time, to get there sooner."""
        total = 0
        for at, (mistake, weight) in enumerate(self._order):
            if mistake.fails(case) == self._counts_failures:
                self._order.insert(0, self._order.pop(at))
                total += weight
                if total > ceiling:
                    break
        return total


def _as_expected(output: str) -> str:
    """Quote an output that a cases file would otherwise read as a pattern."""
    is_plain = expected_text(output)[0] in ("text", "numbers") and not output.lstrip().startswith("*")
    return output if is_plain else f'"{output}"'


def _program(code: str, limits: Limits) -> Callable[[Case], Outcome]:
    compile(code, "program.py", "exec", dont_inherit=True)
    script = Script(code.encode(), "program.py")

    def run(case: Case) -> Outcome:
        assert isinstance(case, ProgramCase)
        return script.run(case.input, case.arguments, limits, Streams())

    return run
