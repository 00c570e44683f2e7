"""Run an exercise's solution and its variants on inputs, thousands of times a second.

All this code is the teacher's own, so it runs in this process, with a time limit and no sandbox.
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
from random import Random
from typing import Any

from autograder import values
from autograder.authoring import Draw, Variant
from autograder.authoring.cases import classes
from autograder.authoring.cases.arguments import BadArguments, encode_arguments, why_incomparable
from autograder.authoring.cases.choices import BiasedChoices, Choices, Overrun
from autograder.authoring.cases.traits import (
    KINDS,
    InputReader,
    InputValues,
    Trait,
    call_traits,
    function_reader,
    loose_traits,
    program_reader,
    traits_of,
)
from autograder.authoring.exercises import Exercises
from autograder.evidence.class_results import statement_of
from autograder.judge import passes, with_error_as_result, without_allowed_changes
from autograder.model import RETURNED, CannotGrade, Case, Casebook, FunctionCase, Limits, Outcome, ProgramCase
from autograder.notebook import as_python
from autograder.run.class_lines import ClassLines
from autograder.run.execute import Streams, run_trusted
from autograder.run.functions import call_once
from autograder.run.inspection import imported_modules
from autograder.run.limits import TimeUp, call_within
from autograder.run.programs import preloadable
from autograder.run.scripts import PythonScript
from autograder.vpl.matching import as_expected

LIMITS = Limits(seconds=2, memory_mb=256, output_kb=256)
STORED_DIGITS = 12
# Code that runs out of time gets a second try this many times as long, since the machine may have stalled.
PATIENCE = 10
# A listed mistake's `while` loop is stopped after this many turns. A count is the same on every machine.
MISTAKE_LOOP_LIMIT = 10**5
_LOOP_GUARD = """
{turns} = 0
{turns} += 1
if {turns} > {most}:
    raise __import__("importlib").import_module("autograder.run.limits").TimeUp
"""

ARBITRARY: dict[str | None, str] = {
    "chance": "a random draw",
    "sort": "the order in which an unstable sort leaves ties",
    "set": "the order of a set",
}


@dataclass(frozen=True)
class Candidate:
    """Code for the solution's cell, ready to run on a case."""

    code: str
    run: Callable[[Case], Outcome]

    def fails(self, case: Case) -> bool:
        return not passes_quickly(case, self.run(case))


class Harness:
    """One exercise, loaded: its `solution`, its other `right` solutions and its `wrong` ones, ready to run.

    The harness also turns an input into a case, by running the solution on it.
    """

    def __init__(self, exercises: Exercises, name: str) -> None:
        self.name, self._exercises = name, exercises
        self.exercise = exercises.by_name[name]
        self.master = exercises.assignment_of(name)
        self.is_program = bool(self.master.answers[name].master.written_file)
        self._namespace = {} if self.is_program else self.master.namespace()
        self._check_definition()
        self.is_class = isinstance(self._namespace.get(name), type)
        self.given = self._given()
        self.errors = self._errors()
        self.parameters = [] if self.is_program or self.is_class else self._parameters()
        self.in_place: dict[str, int] = {}
        self.may_change = bool(self.exercise.may_change)
        self.solution = self.load({}, "the solution")
        self._find_in_place()
        if self.is_class:
            self._check_repeatable()

    def _check_repeatable(self) -> None:
        """Refuse a class that gives other results when the same lines run again."""
        for drawn in self._sample_inputs[:20]:
            if self.solution.fails(self.case(drawn)):
                raise self.fault(
                    f"the solution gives other results each time that it runs {drawn!r:.200}. If it keeps "
                    "something in a class attribute, have the first line reset it."
                )

    def _given(self) -> dict[str, Any]:
        given = {name: values.encode(self._namespace[name]) for name in self.exercise.given}
        for name, data in given.items():
            if kind := values.incomparable(data):
                raise self.fault(f"the given {name} {why_incomparable(kind)}")
        return given

    def _errors(self) -> list[str]:
        """The names of the errors that the exercise `raises`."""
        declared = self.exercise.raises
        names = []
        for error in declared if isinstance(declared, list | tuple) else [declared]:
            is_a_class = isinstance(error, type) and issubclass(error, Exception)
            if self.is_program or not (is_a_class or isinstance(error, str)):
                raise self.fault("raises takes the errors of a function or a class, as in raises=ValueError")
            names.append(error.__name__ if isinstance(error, type) else str(error))
        return names

    def _parameters(self) -> list[str]:
        if not callable(function := self._namespace.get(self.name)):
            raise self.fault(
                f"its cell defines no function of that name, and has no `%%writefile {self.name}.py`"
            )
        return list(inspect.signature(function).parameters)

    def _find_in_place(self) -> None:
        """Note which arguments the function must change, which it may, and whether its result counts."""
        declared = self.exercise.in_place
        names = [declared] if isinstance(declared, str) else declared
        if not isinstance(names, list | tuple) or not set(names) <= set(self.parameters):
            raise self.fault(
                f"in_place takes the name of a function's parameter: {', '.join(self.parameters)}"
            )
        self.in_place |= {name: self.parameters.index(name) for name in names}
        if self.exercise.may_change is None and (changed := self._argument_changed_by_solution()):
            self.may_change = True
            results = [outcome.value for _, outcome in self._sample_runs]
            if not names and all(result is None or values.raised(result) for result in results):
                raise self.fault(
                    f'the solution changes {changed} and returns nothing to judge: add in_place="{changed}"'
                )
        if names and any(outcome.returned is not None for _, outcome in self._sample_runs):
            self.in_place |= RETURNED
        # The cached runs were made before `in_place` was complete.
        vars(self).pop("_sample_runs", None)

    def _argument_changed_by_solution(self) -> str:
        """A parameter outside `in_place` whose value the solution changes on some sample input, or ""."""
        if not self.parameters:
            return ""
        for drawn in self._sample_inputs:
            outcome = with_error_as_result(self.solution.run(self._unsolved(drawn)), self.errors)
            for name in outcome.changed:
                if name in self.parameters:
                    return name
            if outcome.status != "finished":
                # The build will report this input. Trying the others could take as many time-outs.
                break
        return ""

    def _check_definition(self) -> None:
        """Refuse an exercise that names an unknown step, mistake or variable, or that repeats an id."""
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
        """The error to raise when the exercise itself is at fault."""
        variant = f", variant {self.master.variant}" if self.master.variant else ""
        return CannotGrade(f"{self.name}{variant}: {cause}")

    @cached_property
    def right(self) -> dict[str, Candidate]:
        """The module's other right solutions, by label."""
        return {label: self.load(code, label) for label, code in self.exercise.right.items()}

    @cached_property
    def wrong(self) -> dict[str, Candidate]:
        """The module's listed mistakes, by id."""
        return {
            label: self.load(mistake.code, label, turns=max(MISTAKE_LOOP_LIMIT, self.loop_limit))
            for label, (_, mistake) in self.exercise.mistakes.items()
        }

    def load(self, variant: Variant, label: str, limits: Limits = LIMITS, turns: int = 0) -> Candidate:
        """Make a variant ready to run. For wrong code, give `turns`: its `while` loops stop after that many.

        What a build writes must not depend on the machine's speed. So libraries are imported before the
        clock starts, a first time-out gets a second try, and right code that is still too slow is a fault.
        """
        code = self._exercises.code(self.name, variant, label)
        for module in preloadable(imported_modules(code)):
            with contextlib.suppress(ImportError):
                importlib.import_module(module)
        patient = replace(limits, seconds=PATIENCE * limits.seconds)
        try:
            with warnings.catch_warnings(action="ignore"):
                guarded = _with_loop_limit(code, turns) if turns else code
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
            # The program runs as if it lay beside the master, so that it finds the helper modules.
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
        return lambda case, limits: self.call(function, case, limits)

    def call(
        self,
        function: Callable[..., Any],
        case: FunctionCase,
        limits: Limits = LIMITS,
        bans: Mapping[str, str] | None = None,
    ) -> Outcome:
        """Call a function on a case, under the exercise's rules on changing arguments."""
        in_place = list(self.in_place.values())
        outcome = call_once(function, case.arguments, self.given, bans or {}, limits, in_place)
        if not outcome.changed:
            return outcome
        rules = Casebook(self.name, (), given=self.given, may_change=self.may_change)
        return without_allowed_changes(outcome, rules)

    @cached_property
    def loop_limit(self) -> int:
        """The number of turns after which a mutant's `while` loop is stopped: ten times the solution's."""
        turns = 1000
        while "while" in self.solution.code and turns < 10**7:
            guarded = self.load({}, "the solution", turns=turns)
            if all(guarded.run(case).status != "timeout" for case, _ in self._sample_runs):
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
        """Zero and the numbers written in the solution. Its behaviour is likely to change near them."""
        constants = (
            node.value for node in ast.walk(ast.parse(self.solution.code)) if isinstance(node, ast.Constant)
        )
        return sorted(
            {0, *(int(value) for value in constants if isinstance(value, int | float) and value < 1e9)}
        )

    @cached_property
    def _sample_runs(self) -> list[tuple[Case, Outcome]]:
        """The solution's outcomes on the sample inputs."""
        return [self._solved(drawn) for drawn in self._sample_inputs]

    @cached_property
    def _sample_inputs(self) -> list[Any]:
        """Some inputs of every size. They use no seed, and so serve hidden cases too."""
        chance = Random(f"{self.name}/probes")
        generators = [
            BiasedChoices(chance, [0]) if self.exercise.default_cases else Choices(chance) for _ in range(200)
        ]
        inputs = []
        for rank, choices in enumerate(generators):
            inputs.append(self.fair_input(self.exercise.draw, choices, size=1 + rank % 10))
        return [drawn for drawn in inputs if drawn is not None]

    def fair_input(self, draw: Draw, choices: Choices, size: int) -> Any:
        """Call a draw once. None if `fair` refuses the input, or if the draw overruns its replay."""
        try:
            drawn = draw(choices, size)
            self._check_input(drawn)
            return drawn if self.is_fair(drawn) else None
        except Overrun:
            return None
        except CannotGrade:
            raise
        except Exception as error:
            raise self.fault(f"drawing an input of size {size} raises {error!r}") from None

    def _check_input(self, drawn: Any) -> None:
        """Refuse an input that has not the form that this kind of exercise takes."""
        if self.is_program:
            wanted, fits = "the text that the program reads", isinstance(drawn, str)
        elif self.is_class:
            wanted = f'a list of lines of Python that use the class, such as ["x = {self.name}()", "len(x)"]'
            fits = isinstance(drawn, list) and all(
                isinstance(line, str) and statement_of(line) for line in drawn
            )
        else:
            wanted, fits = "a tuple of arguments, such as (items,)", isinstance(drawn, tuple)
        if not fits:
            raise self.fault(f"an input is {wanted}, not {drawn!r:.200}")

    def input_values(self, case: Case) -> InputValues:
        """The values that make up a case's input, by parameter or by place."""
        return self._reader(case)

    def traits(self, case: Case, kinds: Sequence[str] = KINDS) -> list[Trait]:
        return [*call_traits(case, kinds), *traits_of(self._reader(case), kinds)]

    def loose_traits(self, case: Case) -> list[Trait]:
        return loose_traits(self._reader(case))

    @cached_property
    def _reader(self) -> InputReader:
        if self.is_program:
            return program_reader([input_text(case) for case, _ in self._sample_runs])
        return function_reader(self.parameters)

    def function(self, code: str, label: str) -> Callable[..., Any]:
        """The exercise's function, as this code defines it after the master's cells."""
        namespace = dict(self._namespace)
        run_trusted(as_python(code), f"<{self.name}:{label}>", namespace)
        function: Callable[..., Any] = namespace[self.name]
        return function

    def arguments(self, drawn: Any) -> tuple[Any, ...]:
        """A fresh copy of an input, as the arguments for the exercise's `fair`, `answers` and `figure`."""
        if self.is_program or self.is_class:
            return (drawn[:],)
        return tuple(values.decode(list(self._unsolved(drawn).arguments), self._namespace))

    @cached_property
    def _commands(self) -> set[str]:
        return classes.commands_of(self.solution.code)

    def _unsolved(self, drawn: Any) -> Case:
        """A case with this input, and no answer yet."""
        self._check_input(drawn)
        if self.is_program:
            return ProgramCase("", drawn.removesuffix("\n") + "\n")
        if self.is_class:
            ignored = [at for at, line in enumerate(drawn) if not classes.has_a_result(line, self._commands)]
            return FunctionCase("", (ClassLines(self.name, drawn, ignored, self.errors).to_argument(),), ())
        try:
            return FunctionCase("", tuple(encode_arguments(drawn, self._namespace)), (), self.in_place)
        except BadArguments as cause:
            raise self.fault(f"an input {cause}.") from None

    def _solved(self, drawn: Any) -> tuple[Case, Outcome]:
        """A case with this input and no answer yet, and the solution's outcome on it."""
        case = self._unsolved(drawn)
        outcome = self.solution.run(case)
        # The lines of a class catch their own errors.
        if not self.is_class:
            outcome = with_error_as_result(outcome, self.errors)
        if outcome.changed:
            name = outcome.changed[0]
            fault = f"the solution changes {name}, on {drawn!r:.200}"
            if name in self.parameters:
                fault += f'. If it is meant to, add in_place="{name}". To allow it, set may_change=True'
            raise self.fault(fault)
        if outcome.status != "finished" or outcome.exit_code:
            cause = f"{outcome.crash.kind}: {outcome.crash.message}" if outcome.crash else outcome.status
            advice = "Mend it, or do not draw that input."
            if outcome.crash and outcome.status == "crashed" and not self.is_program:
                advice += f' If it must raise that error, add raises="{outcome.crash.kind}".'
            raise self.fault(f"the solution fails on {drawn!r:.200} ({cause}). {advice}")
        return case, outcome

    def case(self, drawn: Any, title: str = "") -> Case:
        """The case for an input, with the solution's answer."""
        case, outcome = self._solved(drawn)
        case = self._with_answers(case, drawn, outcome)
        if outcome.alternatives and not passes(case, outcome):
            raise self.fault(
                f"the solution's result on {drawn!r:.200} depends on {ARBITRARY[outcome.depends_on]}. "
                "Make it follow a rule, list every right result in `answers`, or refuse that input in `fair`."
            )
        return replace(case, name=title)

    def _with_answers(self, case: Case, drawn: Any, outcome: Outcome) -> Case:
        """Give a case its accepted results: the exercise's `answers`, or else the solution's outcome."""
        accepted = None
        if self.exercise.answers and not values.raised(outcome.value):
            accepted = self.exercise.answers(*self.arguments(drawn))
        if isinstance(case, ProgramCase):
            outputs = [output.removesuffix("\n") for output in accepted or [outcome.stdout]]
            return replace(case, outputs=tuple(map(as_expected, outputs)))
        answers = [outcome.value] if accepted is None else values.encode(list(accepted))
        if kind := values.incomparable(answers):
            raise self.fault(
                f"the result on {drawn!r:.200} {why_incomparable(kind)}. "
                "See “How answers are compared” in docs/exercises.md."
            )
        return replace(case, answers=tuple(values.rounded(answers, STORED_DIGITS)))

    def is_fair(self, drawn: Any) -> bool:
        return not self.exercise.fair or self.exercise.fair(*self.arguments(drawn))

    def all_right_pass(self, case: Case) -> bool:
        return not any(candidate.fails(case) for candidate in (self.solution, *self.right.values()))

    def exposed(self, case: Case, among: Iterable[str] | None = None) -> set[str]:
        """The ids of the listed mistakes that fail this case: of all of them, or of those `among` these."""
        return {label for label in (self.wrong if among is None else among) if self.wrong[label].fails(case)}


class MistakeCounter:
    """Adds up the weights of the mistakes that fail a case or, without `counts_failures`, that pass it."""

    def __init__(self, harness: Harness, weights: Mapping[str, int], *, counts_failures: bool) -> None:
        self._order = [(harness.wrong[label], weight) for label, weight in weights.items()]
        self._counts_failures = counts_failures

    def count(self, case: Case, ceiling: int) -> int:
        """The total for one case. Counting stops as soon as the total exceeds the ceiling.

        A mistake that counted is tried first on the next case, where it will probably count again.
        """
        total = 0
        for at, (mistake, weight) in enumerate(self._order):
            if mistake.fails(case) == self._counts_failures:
                self._order.insert(0, self._order.pop(at))
                total += weight
                if total > ceiling:
                    break
        return total


def passes_quickly(case: Case, outcome: Outcome, compare: str = "strict") -> bool:
    """Whether an outcome `passes` a case. An output that is exactly the expected text skips the comparison.

    A search runs thousands of variants, and most of their runs print just that text.
    """
    if isinstance(case, ProgramCase):
        has_ended_well = outcome.status == "finished" and not (outcome.exit_code or case.exit_code)
        if has_ended_well and case.outputs == (outcome.stdout[:-1],) and not outcome.alternatives:
            return True
    return passes(case, outcome, compare)


def input_text(case: Case) -> str:
    return case.input if isinstance(case, ProgramCase) else values.show(list(case.arguments), 10**9)


def _with_loop_limit(code: str, most: int) -> str:
    """Rewrite code so that it times out once a `while` loop has turned `most` times."""

    class Guard(ast.NodeTransformer):
        def visit_While(self, loop: ast.While) -> list[ast.stmt]:
            self.generic_visit(loop)
            start, *check = ast.parse(_LOOP_GUARD.format(turns=f"_turns_{loop.lineno}", most=most)).body
            loop.body[:0] = check
            return [start, loop]

    return ast.unparse(Guard().visit(ast.parse(code))) if "while" in code else code
