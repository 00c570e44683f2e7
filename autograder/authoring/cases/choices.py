"""Steer and shrink a drawn input through the random choices that make it, so that it stays valid.

Shrinking is Hypothesis's idea. The library itself is not used, since a build must give the same bytes
whatever its version, which it does not promise.
"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

# A draw that asks for this many more choices than it replays is looping on the zeros that it gets.
MAX_OVERRUN = 200
# Past this many, leaning choices are left to chance: a draw may be waiting for one that they never make.
MAX_LEANING = 1000
FLOATS = 2**53
HABITS = ("chance", "chance", "low", "high", "ends", "same", "few", "up", "down", "earlier", "notable")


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
            choice = self._choose(self._source, options)
        elif position < len(self._replay) + MAX_OVERRUN:
            choice = min(self._replay[position], options - 1) if position < len(self._replay) else 0
        else:
            raise Overrun
        self.made.append(choice)
        self.options.append(options)
        return choice

    def _choose(self, source: Random, options: int) -> int:
        return source.randrange(options)

    def getrandbits(self, bits: int) -> int:
        return self._randbelow(1 << bits)

    def random(self) -> float:
        return self._randbelow(FLOATS) / FLOATS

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


class Leaning(Choices):
    """Choices that chance seldom makes: the ends of a range, repeats, runs, numbers next to `notable` ones.

    Choices with as many options are taken for the same line of the draw, and share a habit.
    """

    def __init__(self, source: Random, notable: Sequence[int]) -> None:
        super().__init__(source)
        self._notable = notable
        self._fidelity = source.choice((0.6, 0.9, 1.0))
        self._habits: dict[int, str] = {}
        self._history: dict[int, list[int]] = {}
        # The integers that were drawn, and the first of the range that is being drawn from.
        self._numbers: list[int] = []
        self._start = 0

    def randint(self, a: int, b: int) -> int:
        return self.randrange(a, b + 1)

    def randrange(self, start: int, stop: int | None = None, step: Any = 1) -> int:
        self._start = 0 if stop is None else start
        self._numbers.append(super().randrange(start, stop, step))
        self._start = 0
        return self._numbers[-1]

    def _choose(self, source: Random, options: int) -> int:
        if options == FLOATS:
            # Authors count on floats never to tie.
            return source.randrange(options)
        # A sample or a shuffle has one option fewer at each choice.
        goes_on = self.options[-1:] == [options + 1] and options not in self._habits
        habit = self._habits.setdefault(
            options, self._habits[options + 1] if goes_on else source.choice(HABITS)
        )
        history = self._history.setdefault(options, self._history[options + 1] if goes_on else [])
        free, step = source.randrange(options), source.randrange(1 + options // 8 + 1)
        last = history[-1] if history else free
        near = source.choice((-1, 0, 0, 1)) - self._start
        choice = {
            "chance": free,
            "low": min(free, step) if source.randrange(2) else 0,
            "high": options - 1 - (min(free, step) if source.randrange(2) else 0),
            "ends": source.choice((0, 1, options - 2, options - 1)),
            "same": last,
            "few": source.choice(history[:3]) if len(history) > 1 else free,
            "up": last + step if history else step,
            "down": last - step if history else options - 1 - step,
            "earlier": source.choice(self._numbers or [free]) + near,
            "notable": source.choice(self._notable) * source.choice((1, 1, 1, source.randint(2, 25))) + near,
        }[habit]
        if not 0 <= choice < options or source.random() > self._fidelity or len(self.made) > MAX_LEANING:
            choice = free
        history.append(choice)
        return choice
