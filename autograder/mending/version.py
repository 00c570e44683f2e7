"""A version of the student's code within a search, and how the search shares its effort among versions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from autograder.mending.edit import Edit
from autograder.mending.trials import Compiled, Result

# The effort that every option is charged at the start, so that a new one does not come before all others.
FIRST_EFFORT = 20_000
# How much a version's own edits count beside its children, and how fast that falls as they get rarer.
OWN_PROMISE, PROMISE_PER_RARITY = 3.0, 0.8
# What is left of the weight of a version that is far behind one of its siblings.
LEAST_WEIGHT = 0.25


class Attempt(NamedTuple):
    """An edit to try. Its `rarity` is that of its candidate, lowered if its line is suspect."""

    rarity: float
    edit: Edit
    # Whether the code is surely wrong without this edit, as with `count + 1` alone on its line.
    is_obvious: bool = False


@dataclass
class Version:
    """The student's code after some `edits`, of which `depth` were made once it compiled.

    `results` are by case. A version that `is_a_detour` does no better than its parent, and has only run on a
    few cases: it may still be the first of two edits that work together. `record` is the best progress on the
    way to this version, which its children must beat.
    One more point of `promise` doubles the version's share of the effort.
    """

    compiled: Compiled
    edits: tuple[Edit, ...] = ()
    depth: int = 0
    results: dict[int, Result] = field(default_factory=dict)
    is_a_detour: bool = False
    record: float = 0.0
    promise: float = 0.0

    # The state of the search below this version. `lines_run` is by probe: a failing case to try edits on.
    lines_run: dict[int, set[int]] = field(default_factory=dict)
    untried: Iterator[Attempt] | None = None
    is_exhausted: bool = False
    latest_rarity: float = 0.0
    children: list["Version"] = field(default_factory=list)
    own_effort: float = 0.0
    total_effort: float = 0.0

    @property
    def progress(self) -> float:
        return fmean(result.progress for result in self.results.values())

    @property
    def failing(self) -> list[int]:
        return [case for case, result in self.results.items() if not result.passes]

    @cached_property
    def edited_line(self) -> int:
        return self.compiled.text.count("\n", 0, self.edits[-1].at) if self.edits else 0

    def repeats(self, sibling: "Version") -> bool:
        """Whether this version gives the same results as a sibling, after an edit of the same line.

        Two versions that crash alike may still differ in all that comes after the crash.
        """
        if self.edited_line != sibling.edited_line or self.results != sibling.results:
            return False
        return (
            self.is_a_detour
            or self.promise <= sibling.promise - 1
            or not all(result.stop for result in self.results.values())
        )

    def next_to_work_on(self) -> "Version":
        """This version or one of its children: whichever has had the least effort for its promise.

        Many edits make progress by luck, so no child ever takes all the effort from its parent.
        """
        best, best_claim = self, 0.0
        if not self.is_exhausted:
            promise = OWN_PROMISE - PROMISE_PER_RARITY * self.latest_rarity
            best_claim = 2**promise / (FIRST_EFFORT + self.own_effort)
        # A true fix most often goes further than its siblings, which only work their way round the fault.
        least_gap = min((1 - child.record for child in self.children), default=1.0)

        def weight(child: Version) -> float:
            return 2**child.promise * max(LEAST_WEIGHT, (least_gap / (1 - child.record or 1)) ** 2)

        for rank, child in enumerate(sorted(self.children, key=weight, reverse=True), 1):
            claim = weight(child) / rank / (FIRST_EFFORT + child.total_effort)
            if claim > best_claim:
                best, best_claim = child, claim
        return best
