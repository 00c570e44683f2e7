"""Measure how right an answer's main results are, whatever their form, and how right a guess would be.

The main results are a function's values or a program's outputs. If an output has parts, they are its first.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import zip_longest
from statistics import fmean
from typing import Any, NamedTuple

from autograder import values
from autograder.evidence.class_results import MethodResults, class_lines
from autograder.evidence.fingerprints import Behaviour, behaviour_of, part_digest
from autograder.evidence.mistakes import exact_mistakes, exposing_cases, matching_mistakes
from autograder.evidence.outputs import Values, expected_of
from autograder.evidence.parts import OutputParts
from autograder.evidence.presentation import has_right_content
from autograder.judge import Judged
from autograder.model import FORMAT, Case, FunctionCase, ListedMistake

# The positions that a guess would pick in a list without looking at it: first, second and last.
BLIND_PICKS = (0, 1, -1)


class NonAnswer(NamedTuple):
    """A way to answer without solving the exercise, with the `description` that the audit prints.

    One that `takes_no_work` is a constant, or the input given back unchanged. Any other, such as an argument
    reversed, may be just what an exercise asks for.
    """

    description: str
    takes_no_work: bool = False

    def __str__(self) -> str:
        return self.description


def echoes(case: Case) -> dict[NonAnswer, Any]:
    """The non-answers that merely copy a piece of the input, each with its result on this case."""
    if not isinstance(case, FunctionCase):
        return {
            NonAnswer("the input unchanged", takes_no_work=True): case.input.strip(),
            NonAnswer("the last line"): case.input.strip().split("\n")[-1],
        }
    if lines := class_lines(case):
        return {NonAnswer("methods that do nothing", takes_no_work=True): [None] * len(lines.lines)}
    call = values.canonical(list(case.arguments))
    found = {NonAnswer("the arguments unchanged", takes_no_work=True): call}
    for rank, argument in enumerate(call, 1):
        found[NonAnswer(f"argument {rank} unchanged", takes_no_work=True)] = argument
        found[NonAnswer(f"argument {rank} reversed")] = (
            argument[::-1] if isinstance(argument, list | str) else None
        )
        for position in BLIND_PICKS:
            found[NonAnswer(f"item {position} of argument {rank}")] = _item(argument, position)
    return found


def always_returns_one_value(judged: Judged) -> bool:
    """Whether a function returns the same value on every case, although the right answers differ."""
    answers = {repr(case.answers) for case in judged.cases if isinstance(case, FunctionCase)}
    first = judged.outcomes[0].value
    if len(answers) < 2 or first is None or all(judged.passed):
        return False
    return all(outcome.status == "finished" and outcome.value == first for outcome in judged.outcomes)


class MainResults:
    """An answer's main results, when each is right or wrong as a whole. Every list has one item per case."""

    def __init__(self, judged: Judged) -> None:
        self.judged = judged

    @cached_property
    def own(self) -> list[Any]:
        """The student's results: what was returned, or else printed, and None where there is nothing."""
        results: list[Any] = []
        for outcome in self.judged.outcomes:
            if outcome.status != "finished":
                results.append(None)
            elif outcome.value is None:
                # An empty line is what `print("")` writes, so it is a result.
                results.append(outcome.stdout.strip() if outcome.stdout else None)
            else:
                results.append(outcome.value)
        return results

    @cached_property
    def wanted(self) -> list[Any]:
        """The expected results."""
        return [
            case.answers[0] if isinstance(case, FunctionCase) else expected_of(case).strip()
            for case in self.judged.cases
        ]

    @cached_property
    def right(self) -> list[bool]:
        """Whether each of the student's results is right, in any form."""
        runs = zip(self.judged.cases, self.judged.outcomes, self.judged.passed, strict=True)
        return [has_passed or has_right_content(case, outcome) for case, outcome, has_passed in runs]

    @property
    def steps(self) -> Sequence[str]:
        """The ids of the steps that compute these results."""
        return [step.id for step in self.judged.guide.steps if step.id != FORMAT]

    @cached_property
    def mistakes(self) -> list[ListedMistake]:
        """The listed mistakes that give exactly these results."""
        return exact_mistakes(self.judged)

    def cases_exposing(self, mistake: ListedMistake) -> list[int]:
        """The positions of the cases on which a listed mistake gets the main result wrong."""
        return exposing_cases(mistake)

    @property
    def is_empty(self) -> bool:
        """Whether the answer gives no result on any case."""
        return all(result is None for result in self.own)

    @property
    def is_constant(self) -> bool:
        """Whether the answer gives only one result, on most cases, although the expected results differ."""
        given = [repr(result) for result in self.own if result is not None]
        is_varied = len(set(map(repr, self.wanted))) > 1
        is_always_the_same = len(set(given)) == 1 and 2 * len(given) > len(self.own)
        return is_varied and (is_always_the_same or self._always_raises)

    @property
    def _always_raises(self) -> bool:
        """Whether a function raises on every case the error that only some of them expect."""
        errors = set(filter(None, map(values.raised, self.own)))
        for outcome in self.judged.outcomes:
            kinds = outcome.crash.kinds if outcome.crash else [values.raised(outcome.value)]
            if errors.isdisjoint(kinds):
                return False
        return True

    @property
    def is_echo(self) -> bool:
        """Whether the answer always copies its result from the same place of the input."""
        return not self.is_empty and any(all(map(values.same, echo, self.own)) for echo in self._echo_guesses)

    @property
    def agreement(self) -> float:
        """The share of the results that are right, from 0 to 1."""
        return fmean(self.right)

    @property
    def luck(self) -> float:
        """The agreement that the best guess reaches: always the commonest result, or an echo of the input."""
        guesses = [self._constant_guess, *self._echo_guesses]
        return max(fmean(map(self._similarity, self.wanted, guess)) for guess in guesses)

    def _similarity(self, wanted: Any, guess: Any) -> float:
        return float(values.same(wanted, guess))

    @property
    def _constant_guess(self) -> list[Any]:
        counts = Counter(map(repr, self.wanted))
        return [max(self.wanted, key=lambda result: counts[repr(result)])] * len(self.wanted)

    @cached_property
    def _echo_guesses(self) -> list[list[Any]]:
        by_case = list(map(echoes, self.judged.cases))
        guesses = []
        for echo in by_case[0]:
            guess = [of_case.get(echo) for of_case in by_case]
            # An echo that is always right is the solution, as when the exercise is to reverse a list.
            if not all(map(values.same, self.wanted, guess)):
                guesses.append(guess)
        return guesses


class ClassResults(MainResults):
    """The main results of a class. It is constant if each method is, although its cases differ in length."""

    @property
    def is_constant(self) -> bool:
        finishes_mostly = 2 * sum(result is not None for result in self.own) > len(self.own)
        return finishes_mostly and MethodResults(self.judged.cases, self.own).are_constant

    @property
    def _constant_guess(self) -> list[Any]:
        return list(map(MethodResults(self.judged.cases, self.wanted).constant_guess, self.judged.cases))


class FirstPartResults(MainResults):
    """The main results of a program whose output has parts. Each value of the first part counts by itself."""

    def __init__(self, judged: Judged) -> None:
        super().__init__(judged)
        self.output = OutputParts(judged)

    @cached_property
    def own(self) -> list[Any]:
        return [found or None for found in self.output.own[0]]

    @cached_property
    def wanted(self) -> list[Any]:
        return self.output.wanted[0]

    @cached_property
    def right(self) -> list[bool]:
        cases = range(len(self.own))
        # If the table of counts is always right, so are the values that it counts, however they were printed.
        if self.output.has_table_of_counts and all(self.output.is_right(1, case) for case in cases):
            return [True] * len(cases)
        return [self.output.is_right(0, case) for case in cases]

    @property
    def steps(self) -> Sequence[str]:
        return self.output.parts[0].steps

    @cached_property
    def behaviour(self) -> Behaviour:
        """The answer's fingerprints, with each part as `OutputParts` reads it: whatever its form."""
        output, exact = self.output, behaviour_of(self.judged)
        fingerprints = []
        for case, fingerprint in enumerate(exact.fingerprints):
            digests = []
            for index, part in enumerate(output.parts):
                digests.append(part_digest(part, output.wanted[index][case], output.own[index][case]))
            fingerprints.append(replace(fingerprint, parts=digests))
        return Behaviour(fingerprints, exact.errors)

    @cached_property
    def mistakes(self) -> list[ListedMistake]:
        matching = matching_mistakes(self.judged.guide.mistakes, self.behaviour, up_to_part=0)
        # Values that are missing from the output of a program that crashes are no matter of format.
        return [each for each in matching if each.step != FORMAT or not self.judged.has("crashed")]

    def cases_exposing(self, mistake: ListedMistake) -> list[int]:
        return exposing_cases(mistake, part=0)

    @property
    def is_constant(self) -> bool:
        # The whole output is checked too: a constant text may be cut to another length for each case.
        return MainResults(self.judged).is_constant or super().is_constant

    @property
    def agreement(self) -> float:
        return fmean(map(self._similarity, self.wanted, self.output.own[0]))

    def _similarity(self, wanted: Values, guess: Values) -> float:
        return fmean([right == guessed for right, guessed in zip_longest(wanted, guess)] or [1])

    @property
    def _constant_guess(self) -> list[Any]:
        counts = Counter(value for wanted in self.wanted for value in set(wanted))
        commonest = max(sorted(counts, key=str), key=counts.__getitem__, default="")
        return [(commonest,) * len(wanted) for wanted in self.wanted]

    @cached_property
    def _echo_guesses(self) -> list[list[Any]]:
        if not self.output.has_table_of_counts:
            return []
        cases = range(len(self.wanted))
        guesses = [[self.output.true_labels(case) for case in cases]]
        for position in BLIND_PICKS:
            labels = [_item(self.output.labels(case), position) for case in cases]
            guesses.append([(labels[case],) * len(self.wanted[case]) for case in cases])
        return guesses


# Cached, because marking asks several times about the same few runs.
@lru_cache(maxsize=4)
def results_of(judged: Judged) -> MainResults:
    """The main results of an answer."""
    if class_lines(judged.cases[0]):
        return ClassResults(judged)
    return FirstPartResults(judged) if judged.guide.parts else MainResults(judged)


def _item(sequence: Any, position: int) -> Any:
    """The item of a list at this position, or None if there is no such item."""
    has_it = isinstance(sequence, list) and -len(sequence) <= position < len(sequence)
    return sequence[position] if has_it else None
