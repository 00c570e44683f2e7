"""Record, replay and bias the random choices from which `draw` makes an input.

An input is made smaller by replaying simpler choices, so it is always one that `draw` can give. The idea
comes from Hypothesis. That library is not used, since it does not promise the same results from one
version to the next, and a build must always write the same bytes.
"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

# Once a replay runs out, every choice is 0. A draw that asks for this many of those is taken to be looping.
MAX_OVERRUN = 200
# The bias stops after this many choices: a draw may be waiting for a value that the bias never gives.
MAX_BIASED_CHOICES = 1000
# A random float is a choice among this many options.
FLOAT_OPTIONS = 2**53
# The ways to bias a choice. "chance", which has no bias, is listed twice to be picked more often.
STRATEGIES = ("chance", "chance", "low", "high", "ends", "same", "few", "up", "down", "earlier", "notable")


class Overrun(Exception):
    """A draw went on asking for choices long after the end of its replay."""


class Choices(Random):
    """A random generator that takes its choices from `source`, or else replays given ones.

    A choice is a whole number from 0. `made` records each choice, and `options` how many it had.
    """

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
        return self._randbelow(FLOAT_OPTIONS) / FLOAT_OPTIONS

    def simpler(self) -> Iterator[list[int]]:
        """Yield lists of choices that may draw a smaller input: with one item fewer, then smaller values."""
        choices = self.made
        # An early choice among few options is probably a length. When it is lowered, the one to four
        # choices that made one of the items are removed too.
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


class BiasedChoices(Choices):
    """Choices that favour edge cases: the ends of a range, repeats, runs, numbers next to `notable` ones.

    Choices with the same number of options probably come from the same line of `draw`, such as the items
    of one list. So they follow the same strategy.
    """

    def __init__(self, source: Random, notable: Sequence[int]) -> None:
        super().__init__(source)
        self._notable = notable
        self._bias = source.choice((0.6, 0.9, 1.0))
        self._strategies: dict[int, str] = {}
        self._history: dict[int, list[int]] = {}
        # The integers drawn so far.
        self._numbers: list[int] = []
        # The start of the range being drawn from, to turn a wanted integer into a choice.
        self._start = 0

    def randint(self, a: int, b: int) -> int:
        return self.randrange(a, b + 1)

    def randrange(self, start: int, stop: int | None = None, step: Any = 1) -> int:
        self._start = 0 if stop is None else start
        self._numbers.append(super().randrange(start, stop, step))
        self._start = 0
        return self._numbers[-1]

    def _choose(self, source: Random, options: int) -> int:
        if options == FLOAT_OPTIONS:
            # Floats are not biased: the author of a draw counts on two of them never being equal.
            return source.randrange(options)
        if self.options[-1:] == [options + 1] and options not in self._strategies:
            # A sample or a shuffle has one option fewer at each choice, and keeps its strategy throughout.
            self._strategies[options] = self._strategies[options + 1]
            self._history[options] = self._history[options + 1]
        else:
            self._strategies.setdefault(options, source.choice(STRATEGIES))
        history = self._history.setdefault(options, [])
        free = source.randrange(options)
        step = source.randrange(1 + options // 8 + 1)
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
        }[self._strategies[options]]
        if not 0 <= choice < options or source.random() > self._bias or len(self.made) > MAX_BIASED_CHOICES:
            choice = free
        history.append(choice)
        return choice
