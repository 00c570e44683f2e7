"""What one variant of the test asks of the program, and which inputs its statement allows."""

from collections.abc import Sequence
from dataclasses import dataclass

# A class, then x and y.
Example = tuple[str, int, int]


@dataclass(frozen=True)
class Subject:
    """The names and the rules of one variant.

    `classes` are in the statement's order. With `first_wins`, a tied vote goes to the class that comes first
    in the alphabet, and otherwise to the last. `keyword` opens the last line of the output.
    """

    classes: Sequence[str]
    is_manhattan: bool
    first_wins: bool
    is_recall: bool
    keyword: str

    def is_fair(self, text: str) -> bool:
        """Whether an input keeps the statement's promise: no two examples are equally far from a test."""
        rows = [line.split() for line in text.splitlines()]
        examples = [(row[0], int(row[1]), int(row[2])) for row in rows if len(row) == 3]
        count = int(rows[1][0])
        return all(
            has_distinct_distances(examples[:count], test, self.is_manhattan) for test in examples[count:]
        )


def has_distinct_distances(training: Sequence[Example], test: Example, is_manhattan: bool) -> bool:
    """Whether each example is at its own distance. Whole numbers are compared, so rounding plays no part."""
    _, x, y = test
    power = 1 if is_manhattan else 2
    distances = {abs(x - xe) ** power + abs(y - ye) ** power for _, xe, ye in training}
    return len(distances) == len(training)


def input_text(k: int, target: str, training: Sequence[Example], tests: Sequence[Example]) -> str:
    """The text that the program reads."""
    lines = [f"{k} {target}"]
    for examples in (training, tests):
        lines.append(str(len(examples)))
        lines += [f"{name} {x} {y}" for name, x, y in examples]
    return "\n".join(lines) + "\n"
