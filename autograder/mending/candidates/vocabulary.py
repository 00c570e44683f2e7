"""The words and the kinds of values that the visible cases hold, from which edits may take their text."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from autograder.evidence.outputs import expected_of
from autograder.mending.answer import WORD
from autograder.mending.task import Task
from autograder.model import FunctionCase, ProgramCase

# How many of the commonest words and labels are kept.
MOST_WORDS, MOST_LABELS = 40, 6
# What stands before a number on a line of output, such as "Total: " or " FP=".
LABEL = re.compile(r"(?<![^\s\d])[^\W\d][^\d\n]*[:=] ?(?=-?\d)")


class Vocabulary:
    """What edits may know of a task. No edit takes a whole result from the cases."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._outputs = [expected_of(case) for case in task.cases if isinstance(case, ProgramCase)]

    @cached_property
    def words(self) -> list[str]:
        """The commonest words of the inputs and of the results, such as keywords and dictionary keys."""
        counts = Counter(set(_texts(list(self.task.given.values()))))
        for case in self.task.cases:
            if isinstance(case, FunctionCase):
                counts.update(sorted(set(_texts([*case.arguments, *case.answers]))))
            else:
                counts.update(sorted(set(WORD.findall(f"{case.input} {expected_of(case)}"))))
        return sorted(counts, key=lambda word: (-counts[word], word))[:MOST_WORDS]

    def is_expected(self, text: str) -> bool:
        """Whether some case expects an output that holds this text."""
        return any(text in output for output in self._outputs)

    @cached_property
    def labels(self) -> list[str]:
        """The labels that at least half of the expected outputs print before a number."""
        counts = Counter(label for output in self._outputs for label in sorted(set(LABEL.findall(output))))
        common = counts.most_common(MOST_LABELS)
        return [label for label, count in common if 2 * count >= len(self._outputs)]

    @cached_property
    def decimals(self) -> int | None:
        """How many decimals the expected outputs most often give to a number, if any number has some."""
        counts = Counter(
            len(digits) for output in self._outputs for digits in re.findall(r"\d\.(\d+)", output)
        )
        return counts.most_common(1)[0][0] if counts else None

    @cached_property
    def plain_results(self) -> list[str]:
        """The results that a function gives where there is nothing to compute, written as Python."""
        answers = [repr(case.answers[0]) for case in self.task.cases if isinstance(case, FunctionCase)]
        return [result for result in ("0", "-1", "[]", "''", "False", "True", "None") if result in answers]


def _texts(data: Any) -> Iterator[str]:
    """The texts that an encoded value holds, at any depth."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, list):
        for item in data:
            yield from _texts(item)
    elif isinstance(data, dict) and "array" not in data:
        yield from _texts(list(data.values()))
