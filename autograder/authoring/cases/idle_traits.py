"""Find the traits that are true of an input but mean nothing in its exercise.

"k is at the end of lst" is an accident where k is a count, and a list of people has no "more rows than
columns". Such traits still serve to vary the cases, but no title or hint may mention them.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from autograder import values
from autograder.authoring.cases.harness import Harness
from autograder.authoring.cases.traits import InputPlace, Subject, Trait
from autograder.evidence.outputs import value_of
from autograder.model import Case, FunctionCase, Outcome, ProgramCase

# The kinds of trait that compare a value with the items of a list.
SEARCH_KINDS = ("first", "last", "absent", "present", "often", "below", "above")
# The kinds of trait that take a list of rows for a grid.
GRID_KINDS = ("one-column", "wide", "tall")
# What is added to a number and to the items of a list, to see whether they are measured on the same scale.
SHIFT = 3
# About how many inputs it is tried on.
SHIFTED_INPUTS = 30


def idle_traits(harness: Harness, cases: Sequence[Case]) -> set[Trait]:
    """The traits that mean nothing for this exercise, judging by these cases of its draw."""
    tables = set()
    cases_by_pair: dict[tuple[Subject, Subject], list[Case]] = defaultdict(list)
    for case in cases:
        traits = [*harness.traits(case), *harness.loose_traits(case)]
        tables |= {trait.subject for trait in traits if trait.kind in GRID_KINDS}
        for pair in {(trait.subject, trait.other) for trait in traits if trait.kind in SEARCH_KINDS}:
            cases_by_pair[pair].append(case)
    idle = set()
    for subject in tables:
        if _has_rows_of_one_width(harness, cases, subject):
            idle |= {Trait(kind, subject) for kind in GRID_KINDS}
    for (subject, other), having in cases_by_pair.items():
        spread_out = having[:: max(1, len(having) // SHIFTED_INPUTS)]
        if not _is_compared_with_items(harness, spread_out, subject, other):
            idle |= {Trait(kind, subject, other) for kind in SEARCH_KINDS}
    return idle


def _has_rows_of_one_width(harness: Harness, cases: Iterable[Case], subject: Subject) -> bool:
    """Whether the rows of a table are as long in every case. They are then records, such as (name, age)."""
    widths = set()
    for case in cases:
        table = harness.input_values(case).get(subject)
        if isinstance(table, dict):
            table = [value for _, value in table.get("dict", ())]
        if isinstance(table, list):
            widths |= {len(row) for row in table if isinstance(row, list)}
    return len(widths) == 1


def _is_compared_with_items(harness: Harness, cases: Iterable[Case], value: Subject, items: Subject) -> bool:
    """Whether a value plays the part of an item of a list, as a target does, and not of a count or an index.

    When a target and the items all grow by the same amount, the result stays or grows with them. A count
    that grows gives another result.
    """
    # A shifted input may be one that the statement rules out, so the solution's loops get a limit.
    solution = harness.load({}, "the solution", turns=harness.loop_limit)
    for case in cases:
        if type(harness.input_values(case)[value]) not in (int, float):
            continue
        shifted_outcome = solution.run(_shifted_case(harness, case, [value, items]))
        if shifted_outcome.status != "finished":
            return False
        if not _is_same_or_shifted(_result(case, solution.run(case)), _result(case, shifted_outcome)):
            return False
    return True


def _shifted_case(harness: Harness, case: Case, subjects: Sequence[Subject]) -> Case:
    """The case with SHIFT added to every number of these subjects."""
    if isinstance(case, FunctionCase):
        arguments = []
        for name, argument in zip(harness.parameters, case.arguments, strict=False):
            arguments.append(_shifted(argument) if name in subjects else argument)
        return replace(case, arguments=tuple(arguments))
    lines = [line.split() for line in case.input.splitlines()]
    for place in subjects:
        assert isinstance(place, InputPlace)
        if place.line:
            own_lines = [lines[place.line - 1]]
        else:
            own_lines = lines[len(lines) - len(harness.input_values(case)[place]) :]
        for words in own_lines:
            for column, word in enumerate(words, 1):
                if place.column in (0, column):
                    words[column - 1] = _shifted_word(word)
    return replace(case, input="".join(" ".join(words) + "\n" for words in lines))


def _shifted(data: Any) -> Any:
    """Encoded data with SHIFT added to its numbers. A dictionary's keys stay as they are."""
    if isinstance(data, list):
        return [_shifted(item) for item in data]
    if isinstance(data, dict) and "dict" in data:
        return {"dict": [[key, _shifted(item)] for key, item in data["dict"]]}
    if isinstance(data, dict):
        return {tag: item if tag == "shape" else _shifted(item) for tag, item in data.items()}
    return data + SHIFT if type(data) in (int, float) else data


def _shifted_word(word: str) -> str:
    number = value_of(word)
    if isinstance(number, str):
        return word
    return str(int(word) + SHIFT) if word.lstrip("-").isdigit() else str(number + SHIFT)


def _result(case: Case, outcome: Outcome) -> Any:
    """A function's value, or the words and numbers that a program printed."""
    if isinstance(case, ProgramCase):
        return [value_of(word) for word in outcome.stdout.split()]
    return values.canonical(outcome.value)


def _is_same_or_shifted(before: Any, after: Any) -> bool:
    """Whether each item of a result has either stayed the same or grown by SHIFT."""
    if isinstance(before, list) and isinstance(after, list):
        return len(before) == len(after) and all(map(_is_same_or_shifted, before, after))
    return values.same(before, after) or values.same(_shifted(before), after)
