"""A version of the student's code within a search, and how the search shares its effort among versions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from statistics import fmean
from typing import NamedTuple

from autograder.mending.candidates.editor import Rarity
from autograder.mending.edit import Edit
from autograder.mending.trials import Compiled, Result

# The effort that every option is charged at the start, so that a new one does not come before all others.
FIRST_EFFORT = 20_000
# How much a version's own edits count beside its children, and how fast that falls as they get rarer.
OWN_PROMISE, PROMISE_PER_RARITY = 3.0, 1.1
# What is left of the weight of a version that is far behind one of its siblings.
LEAST_WEIGHT = 0.25


class Attempt(NamedTuple):
    """An edit to try. Its `rarity` is its candidate's `own_rarity`, lowered if its `line` is suspect."""

    rarity: float
    own_rarity: float
    edit: Edit
    line: int

    @property
    def is_obvious(self) -> bool:
        return self.own_rarity == Rarity.OBVIOUS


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
    # The distinct changes among the edits that change what is computed.
    changes: frozenset[object] = frozenset()

    # The state of the search below this version. `lines_run` is by probe: a failing case to try edits on.
    lines_run: dict[int, set[int]] = field(default_factory=dict)
    untried: Iterator[Attempt] | None = None
    is_exhausted: bool = False
    latest_rarity: float = 0.0
    # The line of the first obvious edit that gave a child. The other obvious edits are left to that child.
    obvious_line: int = 0
    children: list["Version"] = field(default_factory=list)
    own_effort: float = 0.0
    total_effort: float = 0.0

    @property
    def progress(self) -> float:
        return fmean(result.progress for result in self.results.values())

    @property
    def failing(self) -> list[int]:
        return [case for case, result in self.results.items() if not result.passes]

    @property
    def has_crashed(self) -> bool:
        """Whether the code stops on most of the cases that it fails."""
        return 2 * sum(bool(result.stop) for result in self.results.values()) > len(self.failing)

    def gains_over(self, parent: "Version") -> list[float]:
        """The progress that this version makes on each case that it has run."""
        return [result.progress - parent.results[case].progress for case, result in self.results.items()]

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

    @property
    def _promise_of_own_edits(self) -> float:
        return -inf if self.is_exhausted else OWN_PROMISE - PROMISE_PER_RARITY * max(0, self.latest_rarity)

    def lower_promise(self) -> None:
        """Promise little more than the best of what is left: the edits not yet tried, and the children."""
        left = [self._promise_of_own_edits, *(child.promise for child in self.children)]
        margin = 1 if self.is_exhausted else 2
        self.promise = min(self.promise, max(left) + margin)

    def next_to_work_on(self) -> "Version":
        """This version or one of its children: whichever has had the least effort for its promise.

        Many edits make progress by luck, so no child ever takes all the effort from its parent.
        """
        best, best_claim = self, 2**self._promise_of_own_edits / (FIRST_EFFORT + self.own_effort)
        # A true fix most often goes further than its siblings, which only work their way round the fault.
        least_gap = min((1 - child.record for child in self.children), default=1.0)

        def weight(child: Version) -> float:
            return 2**child.promise * max(LEAST_WEIGHT, (least_gap / (1 - child.record or 1)) ** 2)

        for rank, child in enumerate(sorted(self.children, key=weight, reverse=True), 1):
            claim = weight(child) / rank / (FIRST_EFFORT + child.total_effort)
            if claim > best_claim:
                best, best_claim = child, claim
        return best
