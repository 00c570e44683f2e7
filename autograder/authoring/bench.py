"""Try an exercise's solution and its variants on inputs, thousands of times a second.

This is the instructor's own code, so it runs in process, under a time limit alone.
"""

import ast
import contextlib
import gc
import importlib
import inspect
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from random import Random
from typing import Any

from autograder import values
from autograder.authoring import Draw, Variant
from autograder.authoring.exercises import Exercises
from autograder.authoring.shrinking import Choices, Leaning, Overrun
from autograder.authoring.traits import (
    KINDS,
    Reader,
    function_reader,
    program_reader,
    traits_of,
    wider_traits,
)
from autograder.judge import passes
from autograder.model import RETURNED, CannotGrade, Case, FunctionCase, Limits, Outcome, ProgramCase
from autograder.notebook import as_python
from autograder.run.execute import Streams, run_trusted
from autograder.run.functions import call_once
from autograder.run.inspection import imported_modules
from autograder.run.limits import TimeUp, call_within
from autograder.run.programs import preloadable
from autograder.run.scripts import PythonScript
from autograder.vpl.matching import as_expected

LIMITS = Limits(seconds=2, memory_mb=256, output_kb=256)
STORED_DIGITS = 12
# Code that runs out of time is given this many times as long, as the machine may have been at fault.
PATIENCE = 10
# The turns after which a listed mistake's `while` loop is taken for endless. Counts are the same everywhere.
MISTAKE_TURNS = 10**5
_GUARD = """
{turns} = 0
{turns} += 1
if {turns} > {most}:
    raise __import__("importlib").import_module("autograder.run.limits").TimeUp
"""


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
        self.parameters = [] if self.is_program else self._parameters()
        self.in_place: dict[str, int] = {}
        self.solution = self.load({}, "the solution")
        self._find_in_place()

    def _parameters(self) -> list[str]:
        if not callable(function := self._namespace.get(self.name)):
            raise self.fault(
                f"its cell defines no function of that name, and has no `%%writefile {self.name}.py`"
            )
        return list(inspect.signature(function).parameters)

    def _find_in_place(self) -> None:
        declared = self.exercise.in_place
        names = [declared] if isinstance(declared, str) else declared
        if not isinstance(names, list | tuple) or not set(names) <= set(self.parameters):
            raise self.fault(
                f"in_place takes the name of a function's parameter: {', '.join(self.parameters)}"
            )
        self.in_place |= {name: self.parameters.index(name) for name in names}
        if names and any(outcome.returned is not None for _, outcome in self._probes):
            self.in_place |= RETURNED
        vars(self).pop("_probes", None)

    def _check_definition(self) -> None:
        exercise = self.exercise
        priced = {rule.step for rule in exercise.rules} | set(exercise.scale)
        priced |= {step for part in exercise.parts for step in part.steps}
        priced |= {step for steps in exercise.skips.values() for step in steps}
        used = priced | {sample.step for sample in exercise.samples if sample.step}
        if unknown := used - ({step.id for step in exercise.steps} or {""}):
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
            label: self.load(mistake.code, label, turns=max(MISTAKE_TURNS, self.enough_turns))
            for label, (_, mistake) in self.exercise.mistakes.items()
        }

    def load(self, variant: Variant, label: str, limits: Limits = LIMITS, turns: int = 0) -> Candidate:
        """Wrong code comes with `turns`, after which its `while` loops are stopped.

        What a build writes must not depend on the machine's speed. So libraries are imported off the clock,
        a first time-out is tried again, and right code that is still too slow is a fault.
        """
        code = self._exercises.code(self.name, variant, label)
        for module in preloadable(imported_modules(code)):
            with contextlib.suppress(ImportError):
                importlib.import_module(module)
        patient = replace(limits, seconds=PATIENCE * limits.seconds)
        try:
            with warnings.catch_warnings(action="ignore"):
                guarded = _guarded(code, turns) if turns else code
                run_within = call_within(patient.seconds, lambda: self._runner(guarded, label))
        except CannotGrade:
            raise
        except (Exception, TimeUp) as error:
            raise self.fault(f"{label} cannot be loaded: {error!r}") from None
        is_endless = False

        def run(case: Case) -> Outcome:
            nonlocal is_endless
            outcome = run_within(case, limits)
            if outcome.status == "timeout" and outcome.seconds >= limits.seconds and not is_endless:
                outcome = run_within(case, patient)
                is_endless = outcome.status == "timeout"
                if is_endless and not turns:
                    raise self.fault(
                        f"{label} takes over {patient.seconds:g} s on {input_text(case)[:200]!r}"
                    )
            return outcome

        return Candidate(code, run)

    def _runner(self, code: str, label: str) -> Callable[[Any, Limits], Outcome]:
        if self.is_program:
            compile(code, "program.py", "exec", dont_inherit=True)
            # As if it lay beside the master, where its helpers are.
            script = PythonScript(code.encode(), str(self.master.folder / "program.py"))

            def run(case: ProgramCase, limits: Limits) -> Outcome:
                outcome = script.run(case.input, case.arguments, limits, Streams())
                # A run collects young objects only, so older garbage would pile up and stall a later one.
                gc.collect(1)
                return outcome

            return run
        function = self.function(code, label)
        if function is self._namespace.get(self.name):
            raise self.fault(f"{label} does not define {self.name}")
        positions = self.in_place.values()
        return lambda case, limits: call_once(function, case.arguments, self.given, {}, limits, [*positions])

    @cached_property
    def enough_turns(self) -> int:
        """Ten times as many as a `while` loop of the solution takes, and ten thousand at least."""
        turns = 1000
        while "while" in self.solution.code and turns < 10**7:
            guarded = self.load({}, "the solution", turns=turns)
            if all(guarded.run(case).status != "timeout" for case, _ in self._probes):
                break
            turns *= 10
        return 10 * turns

    @cached_property
    def cell_lines(self) -> list[int]:
        """For each line of the solution, its number in the master's cell, which has markers too."""
        cell = enumerate(self.master.answers[self.name].master.source.split("\n"), 1)
        return [
            next((number for number, text in cell if text.rstrip() == line.rstrip()), 0)
            for line in self.solution.code.split("\n")
        ]

    @cached_property
    def notable_numbers(self) -> list[int]:
        """The solution's own, where its thresholds lie."""
        constants = (
            node.value for node in ast.walk(ast.parse(self.solution.code)) if isinstance(node, ast.Constant)
        )
        return sorted(
            {0, *(int(value) for value in constants if isinstance(value, int | float) and value < 1e9)}
        )

    @cached_property
    def _probes(self) -> list[tuple[Case, Outcome]]:
        """How the solution behaves on some inputs, which are the same for visible and for hidden cases."""
        chance = Random(f"{self.name}/probes")
        choices = [
            Leaning(chance, [0]) if self.exercise.default_cases else Choices(chance) for _ in range(200)
        ]
        inputs = [self.drawn(self.exercise.draw, each, 1 + rank % 10) for rank, each in enumerate(choices)]
        return [self._solved(drawn) for drawn in inputs if drawn is not None]

    def drawn(self, draw: Draw, choices: Choices, size: int) -> Any:
        """A fair input, or None."""
        try:
            drawn = draw(choices, size)
            if not isinstance(drawn, str if self.is_program else tuple):
                raise self._not_an_input(drawn)
            return drawn if self.allows(drawn) else None
        except Overrun:
            return None
        except CannotGrade:
            raise
        except Exception as error:
            raise self.fault(f"drawing an input of size {size} raises {error!r}") from None

    def _not_an_input(self, drawn: Any) -> CannotGrade:
        wanted = (
            "the text that the program reads" if self.is_program else "a tuple of arguments, such as (items,)"
        )
        return self.fault(f"an input is {wanted}, not {drawn!r:.200}")

    def traits(self, case: Case, kinds: Sequence[str] = KINDS) -> list[str]:
        return traits_of(self._reader(case), kinds)

    def wider_traits(self, case: Case) -> list[str]:
        return wider_traits(self._reader(case))

    @cached_property
    def _reader(self) -> Reader:
        if self.is_program:
            return program_reader([input_text(case) for case, _ in self._probes])
        return function_reader(self.parameters)

    def function(self, code: str, label: str) -> Callable[..., Any]:
        """The exercise's function, as this code defines it after the master's cells."""
        namespace = dict(self._namespace)
        run_trusted(as_python(code), f"<{self.name}:{label}>", namespace)
        function: Callable[..., Any] = namespace[self.name]
        return function

    def arguments(self, drawn: Any) -> tuple[Any, ...]:
        """What `fair`, `answers` and `figure` are called with."""
        return (drawn,) if self.is_program else tuple(values.decode(values.encode(list(drawn))))

    def _solved(self, drawn: Any) -> tuple[Case, Outcome]:
        if not isinstance(drawn, str if self.is_program else tuple):
            raise self._not_an_input(drawn)
        case: Case
        if isinstance(drawn, str):
            case = ProgramCase("", drawn.removesuffix("\n") + "\n")
        else:
            case = FunctionCase("", tuple(values.encode(list(drawn))), (), self.in_place)
        outcome = self.solution.run(case)
        if outcome.changed:
            name = outcome.changed[0]
            advice = f'. If it is meant to, add in_place="{name}"' if name in self.parameters else ""
            raise self.fault(f"the solution changes {name}, on {drawn!r:.200}{advice}")
        if outcome.status != "finished" or outcome.exit_code:
            cause = f"{outcome.crash.kind}: {outcome.crash.message}" if outcome.crash else outcome.status
            raise self.fault(
                f"the solution fails on {drawn!r:.200} ({cause}). Mend it, or do not draw that input."
            )
        return case, outcome

    def case(self, drawn: Any, title: str = "") -> Case:
        """The case for an input, with the solution's answer."""
        case, outcome = self._solved(drawn)
        accepted = self.exercise.answers(*self.arguments(drawn)) if self.exercise.answers else None
        if isinstance(case, ProgramCase):
            outputs = [output.removesuffix("\n") for output in accepted or [outcome.stdout]]
            return replace(case, name=title, outputs=tuple(map(as_expected, outputs)))
        if accepted is None and not self.in_place:
            accepted = self._equally_good_places(case, outcome.value)
        answers = [outcome.value] if accepted is None else values.encode(list(accepted))
        return replace(case, name=title, answers=tuple(values.rounded(answers, STORED_DIGITS)))

    def _equally_good_places(self, case: FunctionCase, place: Any) -> list[int] | None:
        """A binary search for a repeated value lands where no statement can ask for: any place is right."""
        if not (searched := _searched(case, place)):
            return None
        items, value = (case.arguments[at] for at in searched)
        if items.count(value) == 1:
            return None
        all_equal = tuple(
            [value] * 5 if at == searched[0] else each for at, each in enumerate(case.arguments)
        )
        if self.solution.run(replace(case, arguments=all_equal)).value not in (1, 2, 3):
            return None
        found = (
            (probe, run.value) for probe, run in self._probes if type(run.value) is int and run.value >= 0
        )
        if not all(_searched(*each) for each in found):
            return None
        return [place, *(at for at, item in enumerate(items) if item == value and at != place)]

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


def input_text(case: Case) -> str:
    return case.input if isinstance(case, ProgramCase) else values.show(list(case.arguments), 10**9)


def _searched(case: Any, place: Any) -> tuple[int, int] | None:
    """The positions of two arguments, a list and a value, if the one holds the other at this place."""
    if type(place) is int and place >= 0:
        for (a, items), (b, value) in permutations(enumerate(case.arguments), 2):
            if type(items) is list and items[place : place + 1] == [value]:
                return a, b
    return None


def _guarded(code: str, most: int) -> str:
    """The same code, which times out once a `while` loop has turned so many times."""

    class Guard(ast.NodeTransformer):
        def visit_While(self, loop: ast.While) -> list[ast.stmt]:
            self.generic_visit(loop)
            start, *check = ast.parse(_GUARD.format(turns=f"_turns_{loop.lineno}", most=most)).body
            loop.body[:0] = check
            return [start, loop]

    return ast.unparse(Guard().visit(ast.parse(code))) if "while" in code else code
