"""Read a program's outputs into their parts as a teacher would, past all that is only presentation."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

from autograder.diagnosis.fingerprint import MAX_READ, Values, expected_of, value_of, values_of
from autograder.diagnosis.habits import without_prompts
from autograder.judge import Judged
from autograder.model import Part

# The most by which a number with all its decimals differs from the same one rounded to four.
HAIR = 0.000051

# Picks a part's values out of an output, given how many are wanted.
Reader = Callable[[Part, str, int], Values]


class Output:
    """`wanted` and `own` hold the expected values and the student's, by part and then by case."""

    def __init__(self, judged: Judged) -> None:
        self.judged, self.parts = judged, judged.guide.parts
        self._held: dict[int, bool] = {}
        self._cases = judged.casebook.program_cases
        self._texts = [without_prompts(outcome).stdout[:MAX_READ] for outcome in judged.outcomes]
        self.wanted = [[values_of(part, expected_of(case)) for case in self._cases] for part in self.parts]
        self.own = [self._read(part, wanted) for part, wanted in zip(self.parts, self.wanted, strict=True)]

    def _read(self, part: Part, wanted: Sequence[Values]) -> list[Values]:
        """One way of reading serves all the cases, so that printing many guesses gains nothing."""
        readers: list[Reader] = [_all, self._well_formed, _last, _first, _line_ends, _line_starts]
        readings = []
        for reader in readers:
            own = [reader(part, text, len(values)) for text, values in zip(self._texts, wanted, strict=True)]
            if reader is _all and all(len(a) <= len(b) for a, b in zip(own, wanted, strict=True)):
                return own
            readings.append(own)
        return max(readings, key=lambda own: sum(a == b for a, b in zip(own, wanted, strict=True)))

    def _well_formed(self, part: Part, text: str, count: int) -> Values:
        return values_of(part, "\n".join(filter(self._is_well_formed, text.splitlines())))

    def _is_well_formed(self, line: str) -> bool:
        return self._shape(line) in self._shapes

    def _shape(self, line: str) -> str:
        return _shape(line, tuple(part.pattern for part in self.parts))

    @cached_property
    def _shapes(self) -> set[str]:
        return {self._shape(line) for case in self._cases for line in set(expected_of(case).splitlines())}

    def is_right(self, part: int, case: int) -> bool:
        return self.judged.passed[case] or self._agrees(part, self.wanted[part][case], self.own[part][case])

    def _agrees(self, part: int, wanted: Values, own: Values) -> bool:
        return wanted == own or (self.parts[part].follows == "diagonal" and is_near(wanted, own))

    def holds(self, part: int) -> bool:
        """Whether a later part is right, or follows from the student's own, wherever that can be told."""
        if part not in self._held:
            self._held[part] = self._holds(part)
        return self._held[part]

    def _holds(self, part: int) -> bool:
        verdicts = []
        for case, own in enumerate(self.own[part]):
            # A program that stops early pays for the first part that it leaves out, and for no other.
            if not own and not self.own[part - 1][case]:
                continue
            if self.judged.passed[case]:
                verdicts.append(True)
                continue
            followed = self._followed(part, case)
            if followed or all(self.is_right(earlier, case) for earlier in range(part)):
                follows = any(self._agrees(part, values, own) for values in followed)
                verdicts.append(follows or self.is_right(part, case))
        # Fixed values that follow from fixed values show no work.
        is_fixed = self._is_fixed(part) and self._is_fixed(part - 1)
        return bool(verdicts) and all(verdicts) and not is_fixed

    def _is_fixed(self, part: int) -> bool:
        own, wanted = (
            {value for values in side[part] for value in values} for side in (self.own, self.wanted)
        )
        return len(own) < min(2, len(wanted))

    def _followed(self, part: int, case: int) -> list[Values]:
        """What this part is, given the student's own values of the parts before it."""
        if part == 0:
            return []
        sources = [self.own[part - 1][case], *self._followed(part - 1, case)]
        return [values for source in sources if source for values in self._from(source, part, case)]

    def _from(self, source: Values, part: int, case: int) -> list[Values]:
        follows, count = self.parts[part].follows, len(self.wanted[part - 1][case])
        if follows == "counts" and len(source) == count:
            names, pairs = self.names(case), list(zip(self.rows(case), source, strict=True))
            return [tuple(float(pairs.count((row, column))) for row in names for column in names)]
        if follows == "diagonal":
            cells = [cell for cell in source if isinstance(cell, float)]
            side = math.isqrt(len(cells))
            # A wrong table may not add up to the number of items, and dividing by either is sound.
            totals = (sum(cells), sum(map(float, self.wanted[part - 1][case])))
            if side * side == len(source):
                return [(sum(cells[:: side + 1]) / total,) for total in totals if total]
        if follows == "lookup" and len(source) == count:
            keys = [f"{value:g}" if isinstance(value, float) else value for value in source]
            lookup = self.parts[part].lookup
            if all(key in lookup for key in keys):
                return [tuple(value_of(lookup[key]) for key in keys)]
        return []

    @property
    def is_counted(self) -> bool:
        """Whether the second part is a table that counts the first."""
        return len(self.parts) > 1 and self.parts[1].follows == "counts"

    def names(self, case: int) -> list[str | float]:
        return list(dict.fromkeys(self._named(case)))

    def rows(self, case: int) -> Values:
        return self._named(case)[-len(self.wanted[0][case]) :]

    def _named(self, case: int) -> Values:
        # An input may be longer than any output that is worth reading.
        text = self._cases[case].input
        chunks = re.findall(rf"(?s).{{1,{MAX_READ // 2}}}\S*", text)
        return tuple(value for chunk in chunks for value in values_of(self.parts[0], chunk))

    @property
    def is_well_shown(self) -> bool:
        """Whether it has all its parts, in the form asked for, be their values right or wrong."""
        finished = [case for case, run in enumerate(self.judged.outcomes) if run.status == "finished"]
        if not (finished and all(map(any, self.own))):
            return False
        # Where a part is wrong, being nearly right on some case is no fault of form.
        has_sound_parts = all(map(self.holds, range(1, len(self.parts))))
        for case in finished:
            if self.judged.passed[case]:
                continue
            lines = set(self.judged.outcomes[case].stdout[:MAX_READ].strip().splitlines())
            parts = range(len(self.parts))
            has_right_values = all(self.own[part][case] == self.wanted[part][case] for part in parts)
            if has_sound_parts and all(self.is_right(part, case) for part in parts):
                has_right_values = True
            if has_right_values or not all(map(self._is_well_formed, lines)):
                return False
        return True


def _all(part: Part, text: str, count: int) -> Values:
    return values_of(part, text)


def _first(part: Part, text: str, count: int) -> Values:
    return values_of(part, text)[:count]


def _last(part: Part, text: str, count: int) -> Values:
    return values_of(part, text)[-count:]


def _line_starts(part: Part, text: str, count: int) -> Values:
    return tuple(value for line in text.splitlines() for value in values_of(part, line)[:1])


def _line_ends(part: Part, text: str, count: int) -> Values:
    return tuple(value for line in text.splitlines() for value in values_of(part, line)[-1:])


@lru_cache(maxsize=4096)
def _shape(line: str, patterns: tuple[str, ...]) -> str:
    """The line without its values: `_` for a word, `0` for a row of whole numbers, and for each decimal."""

    def masked(found: re.Match[str]) -> str:
        value = found[1] if found.re.groups else found[0]
        if not value or isinstance(value_of(value), float):
            return found[0]
        return found[0].replace(value, "_", 1)

    for pattern in patterns:
        line = re.sub(pattern, masked, line, flags=re.IGNORECASE)
    line = re.sub(r"\d", "0", re.sub(r"(?<![.\d])\d+", "0", line))
    return re.sub(r"\b0( 0)+(?!\S)", "0", " ".join(line.split()))


def is_near(wanted: Sequence[object], obtained: Sequence[object]) -> bool:
    """Whether the numbers are those wanted, but for how many decimals they have."""
    return len(wanted) == len(obtained) and all(
        isinstance(a, float) and isinstance(b, float) and (abs(a - b) < HAIR or _is_rounding(a, b))
        for a, b in zip(wanted, obtained, strict=True)
    )


def _is_rounding(exact: float, shown: float) -> bool:
    return any(shown == round(shown, n) and abs(exact - shown) < 0.51 * 10**-n for n in (1, 2, 3))
