"""Shrink a drawn input by editing the random choices that made it, so that it stays valid.

This is Hypothesis's idea. The library itself is not used, since a build must give the same bytes
whatever its version, which it does not promise.
"""

from collections.abc import Iterator, Sequence
from random import Random

# A draw that asks for this many more choices than it replays is looping on the zeros that it gets.
MAX_OVERRUN = 200


class Overrun(Exception):
    pass


class Choices(Random):
    """Makes choices from `source`, or replays given ones, and records each with its number of options."""

    def __init__(self, source: Random | None = None, replay: Sequence[int] = ()) -> None:
        self._source = source
        self._replay = replay
        self.made: list[int] = []
        self.options: list[int] = []
        self.gauss_next = None

    def _randbelow(self, options: int) -> int:
        position = len(self.made)
        if self._source:
            choice = self._source.randrange(options)
        elif position < len(self._replay) + MAX_OVERRUN:
            choice = min(self._replay[position], options - 1) if position < len(self._replay) else 0
        else:
            raise Overrun
        self.made.append(choice)
        self.options.append(options)
        return choice

    def getrandbits(self, bits: int) -> int:
        return self._randbelow(1 << bits)

    def random(self) -> float:
        return self._randbelow(2**53) / 2**53

    def simpler(self) -> Iterator[list[int]]:
        """Choices that may draw a smaller input: one item fewer first, then smaller values."""
        choices = self.made
        counts = [at for at, choice in enumerate(choices) if choice and self.options[at] <= 12][:6]
        for at in counts:
            lowered = [*choices[:at], choices[at] - 1, *choices[at + 1 :]]
            yield lowered
            for length in (1, 2, 3, 4):
                for start in range(at + 1, len(choices) - length + 1):
                    yield lowered[:start] + lowered[start + length :]
        for at, choice in enumerate(choices):
            middle = self.options[at] // 2
            for other in dict.fromkeys([0, middle, middle + 1, choice // 2, choice - 1]):
                if other != choice and other >= 0:
                    yield [*choices[:at], other, *choices[at + 1 :]]
