"""Split a program's outputs into their parts, such as predictions, a matrix and an accuracy.

The parts are read as a teacher would read them, ignoring labels, brackets and debugging lines. A later part
can then be checked against the student's own earlier part, so that one mistake is not paid for twice.
"""

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

from autograder.evidence.outputs import (
    MAX_READ,
    Values,
    expected_of,
    is_near,
    value_of,
    values_of,
    without_prompts,
)
from autograder.judge import Judged
from autograder.model import Part

# A way to pick the values of a part out of an output, given how many values are expected.
Reader = Callable[[Part, str, int], Values]


class OutputParts:
    """The parts of a program's output on every case. Parts and cases are named by their positions.

    `wanted[part][case]` holds the expected values, and `own[part][case]` the student's.
    """

    def __init__(self, judged: Judged) -> None:
        self.judged, self.parts = judged, judged.guide.parts
        self._soundness: dict[int, bool] = {}
        self._cases = judged.casebook.program_cases
        self._texts = [without_prompts(outcome).stdout[:MAX_READ] for outcome in judged.outcomes]
        self.wanted = [[values_of(part, expected_of(case)) for case in self._cases] for part in self.parts]
        self.own = [self._read(part, wanted) for part, wanted in zip(self.parts, self.wanted, strict=True)]

    # Reading the student's values

    def _read(self, part: Part, wanted: Sequence[Values]) -> list[Values]:
        """Read one part on every case. If there are too many values, keep the reader that suits most cases.

        The same reader serves all the cases, so that a program gains nothing by printing many guesses.
        """

        def read_with(reader: Reader) -> list[Values]:
            return [reader(part, text, len(values)) for text, values in zip(self._texts, wanted, strict=True)]

        def right_cases(own: Sequence[Values]) -> int:
            return sum(values == right for values, right in zip(own, wanted, strict=True))

        everything = read_with(_all_values)
        if all(len(values) <= len(right) for values, right in zip(everything, wanted, strict=True)):
            return everything
        readers = [self._values_of_well_formed_lines, _last_values, _first_values, _line_ends, _line_starts]
        return max([everything, *map(read_with, readers)], key=right_cases)

    def _values_of_well_formed_lines(self, part: Part, text: str, count: int) -> Values:
        return values_of(part, "\n".join(filter(self._is_well_formed, text.splitlines())))

    def _is_well_formed(self, line: str) -> bool:
        """Whether a line looks like a line of some expected output, apart from its values."""
        return self._shape(line) in self._expected_shapes

    def _shape(self, line: str) -> str:
        return _shape(line, tuple(part.pattern for part in self.parts))

    @cached_property
    def _expected_shapes(self) -> set[str]:
        return {self._shape(line) for case in self._cases for line in set(expected_of(case).splitlines())}

    # Checking each part

    def is_right(self, part: int, case: int) -> bool:
        """Whether a part has its expected values on one case."""
        return self.judged.passed[case] or self._agrees(part, self.wanted[part][case], self.own[part][case])

    def _agrees(self, part: int, wanted: Values, own: Values) -> bool:
        return wanted == own or (self.parts[part].follows == "diagonal" and is_near(wanted, own))

    def is_sound(self, part: int) -> bool:
        """Whether a later part is always right, or follows from the student's own earlier parts."""
        if part not in self._soundness:
            self._soundness[part] = self._is_sound(part)
        return self._soundness[part]

    def _is_sound(self, part: int) -> bool:
        verdicts = []
        for case, own in enumerate(self.own[part]):
            # A program that stops early pays for the first part that it leaves out, and for no other.
            if not own and not self.own[part - 1][case]:
                continue
            if self.judged.passed[case]:
                verdicts.append(True)
                continue
            # A part that is missing after the one before it was printed has shown nothing.
            if not own and self.wanted[part][case]:
                verdicts.append(False)
                continue
            derived = self._derived_values(part, case)
            if derived or all(self.is_right(earlier, case) for earlier in range(part)):
                follows = any(self._agrees(part, values, own) for values in derived)
                verdicts.append(follows or self.is_right(part, case))
        # A constant part that follows from another constant part can be printed with no computing.
        is_constant = self._is_constant(part) and self._is_constant(part - 1)
        return bool(verdicts) and all(verdicts) and not is_constant

    def _is_constant(self, part: int) -> bool:
        """Whether the student prints fewer different values for this part than expected, and one at most."""
        own = {value for values in self.own[part] for value in values}
        wanted = {value for values in self.wanted[part] for value in values}
        return len(own) < min(2, len(wanted))

    def _derived_values(self, part: int, case: int) -> list[Values]:
        """The values that this part may rightly have, given the student's own values of the earlier parts."""
        if part == 0:
            return []
        derived = []
        for previous in [self.own[part - 1][case], *self._derived_values(part - 1, case)]:
            if previous:
                derived += self._derived_from(previous, part, case)
        return derived

    def _derived_from(self, previous: Values, part: int, case: int) -> list[Values]:
        """Compute a part from the values of the part before it, in the way that `Part.follows` names."""
        follows, count = self.parts[part].follows, len(self.wanted[part - 1][case])
        if follows == "counts" and len(previous) == count:
            labels, pairs = self.labels(case), list(zip(self.true_labels(case), previous, strict=True))
            return [tuple(float(pairs.count((row, column))) for row in labels for column in labels)]
        if follows == "diagonal":
            cells = [cell for cell in previous if isinstance(cell, float)]
            side = math.isqrt(len(cells))
            # A wrong table may not add up to the number of items. Dividing by either total is accepted.
            totals = (sum(cells), sum(map(float, self.wanted[part - 1][case])))
            if side * side == len(previous):
                return [(sum(cells[:: side + 1]) / total,) for total in totals if total]
        if follows == "lookup" and len(previous) == count:
            keys = [f"{value:g}" if isinstance(value, float) else value for value in previous]
            lookup = self.parts[part].lookup
            if all(key in lookup for key in keys):
                return [tuple(value_of(lookup[key]) for key in keys)]
        return []

    # Outputs whose second part is a table of counts

    @property
    def has_table_of_counts(self) -> bool:
        """Whether the second part is a table that counts the values of the first."""
        return len(self.parts) > 1 and self.parts[1].follows == "counts"

    def labels(self, case: int) -> list[str | float]:
        """The labels of the table's rows and columns, in the order in which the input first names them."""
        return list(dict.fromkeys(self._labels_in_input(case)))

    def true_labels(self, case: int) -> Values:
        """The row in which each value of the first part is counted: the last labels of the input."""
        return self._labels_in_input(case)[-len(self.wanted[0][case]) :]

    def _labels_in_input(self, case: int) -> Values:
        # `values_of` stops after MAX_READ characters, and an input may be longer, so it is read in chunks.
        text = self._cases[case].input
        chunks = re.findall(rf"(?s).{{1,{MAX_READ // 2}}}\S*", text)
        return tuple(value for chunk in chunks for value in values_of(self.parts[0], chunk))

    # Checking the format

    @property
    def has_right_format(self) -> bool:
        """Whether the program prints all the parts in the form asked for, with right or wrong values."""
        finished = [case for case, run in enumerate(self.judged.outcomes) if run.status == "finished"]
        prints_every_part = all(map(any, self.own))
        if not (finished and prints_every_part):
            return False
        for case in finished:
            if self.judged.passed[case]:
                continue
            # A case that fails with the right values can only fail because of their form.
            if self._has_right_values(case):
                return False
            lines = set(self.judged.outcomes[case].stdout[:MAX_READ].strip().splitlines())
            if not all(map(self._is_well_formed, lines)):
                return False
        return True

    def _has_right_values(self, case: int) -> bool:
        parts = range(len(self.parts))
        if all(self.own[part][case] == self.wanted[part][case] for part in parts):
            return True
        # A nearly right number counts as badly rounded only if its part is sound: else it is near by chance.
        return all(map(self.is_sound, parts[1:])) and all(self.is_right(part, case) for part in parts)


def _all_values(part: Part, text: str, count: int) -> Values:
    return values_of(part, text)


def _first_values(part: Part, text: str, count: int) -> Values:
    return values_of(part, text)[:count]


def _last_values(part: Part, text: str, count: int) -> Values:
    return values_of(part, text)[-count:]


def _line_starts(part: Part, text: str, count: int) -> Values:
    return tuple(value for line in text.splitlines() for value in values_of(part, line)[:1])


def _line_ends(part: Part, text: str, count: int) -> Values:
    return tuple(value for line in text.splitlines() for value in values_of(part, line)[-1:])


@lru_cache(maxsize=4096)
def _shape(line: str, patterns: tuple[str, ...]) -> str:
    """Mask the values of a line, and keep its layout.

    A word that is a value becomes `_`, a row of whole numbers becomes `0`, and so does each decimal digit.
    """

    def masked(found: re.Match[str]) -> str:
        value = found[1] if found.re.groups else found[0]
        if not value or isinstance(value_of(value), float):
            return found[0]
        return found[0].replace(value, "_", 1)

    for pattern in patterns:
        line = re.sub(pattern, masked, line, flags=re.IGNORECASE)
    line = re.sub(r"\d", "0", re.sub(r"(?<![.\d])\d+", "0", line))
    return re.sub(r"\b0( 0)+(?!\S)", "0", " ".join(line.split()))
