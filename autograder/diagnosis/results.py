"""How right an answer's main results are, presentation aside, and how right mere luck would be.

They are a function's values, a program's output or, if that has parts, the first part.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import zip_longest
from statistics import fmean
from typing import Any

from autograder import values
from autograder.diagnosis import habits
from autograder.diagnosis.fingerprint import (
    BROKE,
    PASSED,
    Evidence,
    Values,
    broken_print,
    expected_of,
    part_digest,
    part_print,
)
from autograder.diagnosis.parts import Output
from autograder.judge import Judged
from autograder.model import Case, FunctionCase, KnownMistake

# The items that one may pick out of an argument without looking at it.
BLIND_PICKS = (0, 1, -1)


def echoes(case: Case) -> dict[str, Any]:
    """What one can answer by copying the input, by a description for the teacher."""
    if not isinstance(case, FunctionCase):
        return {
            "the input unchanged": case.input.strip(),
            "the last line": case.input.strip().split("\n")[-1],
        }
    call = values.canonical(list(case.arguments))
    found = {"the arguments unchanged": call}
    for rank, argument in enumerate(call, 1):
        found[f"argument {rank} unchanged"] = argument
        found[f"argument {rank} reversed"] = argument[::-1] if isinstance(argument, list | str) else None
        found |= {f"item {at} of argument {rank}": _item(argument, at) for at in BLIND_PICKS}
    return found


class Results:
    """Results that are right or wrong as a whole.

    `own` is the answer's result for each case, or None where it gave none, and `right` is its verdict.
    """

    def __init__(self, judged: Judged) -> None:
        self.judged = judged

    @cached_property
    def own(self) -> list[Any]:
        results: list[Any] = []
        for outcome in self.judged.outcomes:
            if outcome.status != "finished":
                results.append(None)
            elif outcome.value is None:
                results.append(outcome.stdout.strip() or None)
            else:
                results.append(outcome.value)
        return results

    @cached_property
    def right(self) -> list[bool]:
        runs = zip(self.judged.cases, self.judged.outcomes, self.judged.passed, strict=True)
        return [has_passed or habits.has_right_content(case, outcome) for case, outcome, has_passed in runs]

    @cached_property
    def wanted(self) -> list[Any]:
        return [
            case.answers[0] if isinstance(case, FunctionCase) else expected_of(case).strip()
            for case in self.judged.cases
        ]

    @property
    def steps(self) -> Sequence[str]:
        """Those that make these results."""
        return [step.id for step in self.judged.guide.steps if step.id != habits.FORMAT]

    @property
    def is_constant(self) -> bool:
        """Whether the same result comes for most cases, and no other for any, where several are wanted."""
        given = [repr(result) for result in self.own if result is not None]
        is_varied = len(set(map(repr, self.wanted))) > 1
        return is_varied and len(set(given)) == 1 and 2 * len(given) > len(self.own)

    @property
    def is_echo(self) -> bool:
        """Whether its results are copied from a fixed place of the input."""
        if all(result is None for result in self.own):
            return False
        return any(all(map(values.same, echo, self.own)) for echo in self._echoes)

    @property
    def agreement(self) -> float:
        return fmean(self.right)

    @property
    def luck(self) -> float:
        """The agreement of the best constant or echo."""
        return max(
            fmean(map(self._likeness, self.wanted, guess)) for guess in [self._constant, *self._echoes]
        )

    def _likeness(self, wanted: Any, guess: Any) -> float:
        return float(values.same(wanted, guess))

    @property
    def _constant(self) -> list[Any]:
        counts = Counter(map(repr, self.wanted))
        return [max(self.wanted, key=lambda result: counts[repr(result)])] * len(self.wanted)

    @cached_property
    def _echoes(self) -> list[list[Any]]:
        by_case = list(map(echoes, self.judged.cases))
        guesses = [[each.get(label) for each in by_case] for label in by_case[0]]
        # The exercise may be to reverse a list.
        return [guess for guess in guesses if not all(map(values.same, self.wanted, guess))]

    @cached_property
    def alike(self) -> list[KnownMistake]:
        """The listed mistakes that give these very results."""
        evidence = Evidence.of(self.judged)
        alike = [mistake for mistake in self.judged.guide.mistakes if evidence.behaves_like(mistake)]
        # Errors of the same kind are enough for a hint. A mark needs the very same ones.
        return [mistake for mistake in alike if mistake.errors == evidence.errors]

    def failed_by(self, mistake: KnownMistake) -> list[int]:
        return [case for case, print_ in enumerate(mistake.prints) if print_ not in (None, PASSED)]


class FirstPart(Results):
    """The values of an output's first part, each of which is right or wrong."""

    def __init__(self, judged: Judged) -> None:
        super().__init__(judged)
        self.output = Output(judged)

    @cached_property
    def own(self) -> list[Any]:
        return [found or None for found in self.output.own[0]]

    @cached_property
    def wanted(self) -> list[Any]:
        return self.output.wanted[0]

    @cached_property
    def right(self) -> list[bool]:
        cases = range(len(self.own))
        # A table that is always right proves what it counts, whatever was printed before it.
        if self.output.is_counted and all(self.output.is_right(1, case) for case in cases):
            return [True] * len(cases)
        return [self.output.is_right(0, case) for case in cases]

    @property
    def is_constant(self) -> bool:
        # The way of reading may cut one fixed text to the length that each case wants.
        return Results(self.judged).is_constant or super().is_constant

    @property
    def steps(self) -> Sequence[str]:
        return self.output.parts[0].steps

    @property
    def agreement(self) -> float:
        return fmean(map(self._likeness, self.wanted, self.output.own[0]))

    def _likeness(self, wanted: Values, guess: Values) -> float:
        return fmean([a == b for a, b in zip_longest(wanted, guess)] or [1])

    @property
    def _constant(self) -> list[Any]:
        counts = Counter(value for wanted in self.wanted for value in set(wanted))
        commonest = max(sorted(counts, key=str), key=counts.__getitem__, default="")
        return [(commonest,) * len(wanted) for wanted in self.wanted]

    @cached_property
    def _echoes(self) -> list[list[Any]]:
        if not self.output.is_counted:
            return []
        cases = range(len(self.wanted))
        picks = [
            [(_item(self.output.names(case), at),) * len(self.wanted[case]) for case in cases]
            for at in BLIND_PICKS
        ]
        return [[self.output.rows(case) for case in cases], *picks]

    @cached_property
    def alike(self) -> list[KnownMistake]:
        mistakes = self.judged.guide.mistakes
        return [mistake for mistake in mistakes if self.prints_like(mistake, 0) and self.failed_by(mistake)]

    def prints_like(self, mistake: KnownMistake, part: int) -> bool:
        """Whether this part has, on every case, the values that it has with this mistake."""
        for print_, own, outcome in zip(
            mistake.prints, self._digests[part], self.judged.outcomes, strict=True
        ):
            if print_ is None:
                continue
            if print_.startswith(BROKE):
                if outcome.status == "finished" or not print_.startswith(broken_print(outcome)):
                    return False
            elif part_print(print_, part) != own:
                return False
        return True

    @cached_property
    def _digests(self) -> list[list[str]]:
        parts = zip(self.output.parts, self.output.wanted, self.output.own, strict=True)
        return [
            [part_digest(part, *pair) for pair in zip(wanted, own, strict=True)]
            for part, wanted, own in parts
        ]

    def failed_by(self, mistake: KnownMistake) -> list[int]:
        failed = super().failed_by(mistake)
        return [case for case in failed if part_print(mistake.prints[case] or PASSED, 0) != PASSED]


# Marking asks several times about the same few runs.
@lru_cache(maxsize=4)
def results_of(judged: Judged) -> Results:
    return FirstPart(judged) if judged.guide.parts else Results(judged)


def _item(sequence: Any, at: int) -> Any:
    """None where there is no such item."""
    has_it = isinstance(sequence, list) and -len(sequence) <= at < len(sequence)
    return sequence[at] if has_it else None
