"""The record of one run under fixed conditions, which the stand-ins for draws, sorts and sets consult."""

from typing import ClassVar, Self

from autograder.model import Arbitrary


class Trial:
    """One run of student code, for the length of a `with` block.

    `number` decides every random draw, and the order of ties and sets. `met` gathers the arbitrary things
    that the code came across. If it stays empty, every other trial would give the same result.
    """

    # The trial that is running, if there is one. Outside a trial, the stand-ins behave as the originals do.
    current: ClassVar["Trial | None"] = None

    def __init__(self, number: int) -> None:
        self.number = number
        self.met: set[Arbitrary] = set()
        self.set_items_ordered = 0

    @property
    def is_reversed(self) -> bool:
        """Whether ties and sets come in the opposite order to that of trial 0."""
        return self.number % 2 == 1

    def __enter__(self) -> Self:
        self._outer, Trial.current = Trial.current, self
        return self

    def __exit__(self, *exception: object) -> None:
        Trial.current = self._outer
