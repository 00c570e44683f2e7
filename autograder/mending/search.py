"""Search for the few edits after which an answer passes its visible cases. This runs the student's code.

The search is best first. It tries the likeliest edits of a version on a few failing cases. An edit that
makes progress gives a new version, whose own edits are tried in turn. Its budget is a count of the work
done, never a time, so it finds the same edits on every machine.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice, zip_longest
from statistics import fmean
from typing import Any

from autograder.mending.candidates import candidate_edits
from autograder.mending.candidates.editor import Candidate
from autograder.mending.candidates.vocabulary import Vocabulary
from autograder.mending.edit import Edit
from autograder.mending.parsed import ParsedCode, names_in
from autograder.mending.syntax import syntax_repairs
from autograder.mending.task import Task
from autograder.mending.trials import Compiled, Trial, Trials
from autograder.run.inspection import compiles

# The effort, as `Trials` counts it, after which the search gives up.
BUDGET = {"function": 1_500_000, "program": 3_500_000}
# The most edits that are made once the code compiles.
MOST_EDITS = 5
# How many of a version's edits are tried before the search looks again for the best version.
BATCH = 25
# On how many failing cases an edit gets a chance to show progress.
PROBES = 3
# The search uses this many of the smallest cases. The others only confirm what passes those.
SMALL_CASES = 28
# A version's turn comes sooner by this much if it has closed the whole gap to a right answer.
PROGRESS_WEIGHT = 12
EDIT_WEIGHT = 1.0
TRIED_WEIGHT = 1.0
RARITY_WEIGHT = 0.5


@dataclass
class Version:
    """The student's code after some `edits`, with its `trials` by case.

    `rarity` adds up those of its edits, and `depth` counts those made since the code first compiled.
    """

    text: str
    edits: tuple[Edit, ...]
    trials: dict[int, Trial]
    rarity: float = 0
    depth: int = 0
    tried: int = 0
    untried: Iterator[Candidate] | None = None
    compiled: Compiled | None = None
    probes: list[int] = field(default_factory=list)

    @property
    def progress(self) -> float:
        return fmean(trial.progress for trial in self.trials.values())

    @property
    def failing(self) -> list[int]:
        return [case for case, trial in self.trials.items() if not trial.passes]


class Search:
    """The search for the edits of one task. `namespace` holds the globals that a function finds."""

    def __init__(self, task: Task, namespace: dict[str, Any]) -> None:
        self._task, self._trials, self._vocabulary = task, Trials(task, namespace), Vocabulary(task)
        self._budget = BUDGET["function" if task.function else "program"]
        by_size = sorted(range(len(task.cases)), key=self._trials.sizes.__getitem__)
        self._small, self._large = by_size[:SMALL_CASES], by_size[SMALL_CASES:]
        self._queue: list[tuple[float, int, Version]] = []
        self._arrivals = count()
        self._seen: set[object] = set()
        self._least_progress = 0.0

    def edits(self) -> tuple[Edit, ...]:
        """The edits that make the answer pass, in the order in which to apply them, or () if none is found."""
        roots = self._roots()
        for root in roots:
            if self._passes_all(root):
                return root.edits
        self._least_progress = max((root.progress for root in roots), default=0.0)
        for root in roots:
            self._enqueue(root)
        while self._queue and self._trials.effort < self._budget:
            version = heapq.heappop(self._queue)[2]
            if mended := self._try_batch(version):
                return self._shortest(mended, roots).edits
        return ()

    def _roots(self) -> list[Version]:
        """The student's code or, if it does not compile, the ways to make it compile."""
        code, roots = self._task.code, []
        for rank, edits in enumerate([()] if compiles(code) else syntax_repairs(code)):
            text = code
            for edit in edits:
                text = edit.apply(text)
            compiled = self._trials.compile(ParsedCode(text, self._task.function))
            if not roots:
                for case in self._small:
                    self._trials.allow_turns_of(compiled, case)
            root = Version(text, edits, {case: self._trial(compiled, case) for case in self._small})
            root.rarity, root.compiled = math.log2(1 + rank) * 2, compiled
            if self._is_new(root):
                roots.append(root)
            if not root.failing or self._trials.effort > self._budget / 3:
                break
        return roots

    def _shortest(self, mended: Version, roots: Sequence[Version]) -> Version:
        """A version that needs one edit, if one is left to be found. Several edits may only work round it."""
        root = next(root for root in roots if mended.edits[: len(root.edits)] == root.edits)
        budget = min(self._budget, self._trials.effort + self._budget / 10)
        while mended.depth > 1 and root.untried and self._trials.effort < budget:
            if single := self._try_batch(root):
                return single
        return mended

    # The queue

    def _enqueue(self, version: Version) -> None:
        gained = (version.progress - self._least_progress) / (1 - self._least_progress or 1)
        cost = EDIT_WEIGHT * version.depth + RARITY_WEIGHT * version.rarity
        cost += TRIED_WEIGHT * math.log2(1 + version.tried / BATCH)
        heapq.heappush(self._queue, (cost - PROGRESS_WEIGHT * gained, next(self._arrivals), version))

    def _is_new(self, version: Version) -> bool:
        """Whether no version so far behaves as this one does, after an edit of the same line."""
        last = version.edits[-1].at if version.edits else 0
        behaviour = (version.text.count("\n", 0, last), *version.trials.values())
        is_new = behaviour not in self._seen
        self._seen.add(behaviour)
        return is_new

    # Trying the edits of one version

    def _try_batch(self, version: Version) -> Version | None:
        """Try a version's next edits. Queue those that make progress, and return one that passes, if any."""
        if version.untried is None:
            version.untried = self._prepare(version)
        batch = list(islice(version.untried, BATCH))
        for candidate in batch:
            if self._trials.effort > self._budget:
                return None
            if child := self._improved(version, candidate):
                if self._passes_all(child):
                    return child
                if child.depth < MOST_EDITS and self._is_new(child):
                    self._enqueue(child)
        version.tried += len(batch)
        if len(batch) == BATCH:
            self._enqueue(version)
        else:
            version.untried = None
        return None

    def _prepare(self, version: Version) -> Iterator[Candidate]:
        """Choose a version's probes, and order its edits by their rarity and by how suspect their line is."""
        code = ParsedCode(version.text, self._task.function)
        version.compiled = compiled = self._trials.compile(code)
        for case in self._small:
            if case not in version.trials:
                version.trials[case] = self._trial(compiled, case)
        version.probes = _varied(version)[:PROBES]
        candidates = candidate_edits(code, self._vocabulary)
        self._trials.effort += 20 * len(candidates)
        lines_run = set().union(*(self._trials.lines_run(compiled, case) for case in version.probes))
        crash = self._trials.run(compiled, version.probes[0])
        suspects = _lines_feeding(code, crash.line)

        def order(candidate: Candidate) -> float:
            line = code.line_at(candidate.edit.at)
            if line == crash.line:
                return candidate.rarity - 2
            if line in suspects:
                return candidate.rarity - 1
            return candidate.rarity + (0 if line in lines_run else 2)

        return iter(sorted(candidates, key=order))

    def _improved(self, version: Version, candidate: Candidate) -> Version | None:
        """The version that an edit gives, or None unless it does better on the small cases."""
        assert version.compiled
        compiled = self._trials.compile_edited(version.compiled, candidate.edit)
        if compiled is None:
            return None
        trials: dict[int, Trial] = {}
        gain = 0.0
        for case in version.probes:
            trials[case] = self._trial(compiled, case, version.trials[case])
            change = trials[case].progress - version.trials[case].progress
            gain += change
            if change > 0:
                break
            if trials[case].stop and change < 0:
                return None
        else:
            return None
        # Failing and passing cases come by turns, so that an edit that breaks what worked is soon dropped.
        failing = version.failing
        passing = [case for case in version.trials if case not in failing]
        for pair in zip_longest(passing, failing):
            for case in pair:
                if case is not None and case not in trials:
                    trials[case] = self._trial(compiled, case, version.trials[case])
                    gain += trials[case].progress - version.trials[case].progress
            if gain < -0.3:
                return None
        if gain <= 1e-9:
            return None
        trials = {case: trials[case] for case in version.trials}
        edits, rarity = (*version.edits, candidate.edit), version.rarity + candidate.rarity
        return Version(compiled.text, edits, trials, rarity, version.depth + 1, compiled=compiled)

    def _trial(self, compiled: Compiled, case: int, before: Trial | None = None) -> Trial:
        """Run some code on a case. If it stops, find out how far it gets, unless `before` tells already."""
        trial = self._trials.run(compiled, case)
        if not trial.stop or (before and not before.stop):
            return trial
        if before and (before.stop, before.line) == (trial.stop, trial.line):
            return before
        progress = self._trials.reach(compiled, case)
        # A line may hold two errors. A name that does not exist is the first to be raised.
        return trial._replace(progress=progress - (0.001 if trial.stop == "NameError" else 0))

    def _passes_all(self, version: Version) -> bool:
        """Whether a version passes the large cases too. The first that it fails joins the small ones."""
        if version.failing:
            return False
        assert version.compiled
        for case in [*self._small, *self._large]:
            if case not in version.trials:
                trial = self._trial(version.compiled, case)
                if not trial.passes:
                    version.trials[case] = trial
                    if case in self._large:
                        self._large.remove(case)
                        self._small.append(case)
                    return False
        return True


def _varied(version: Version) -> list[int]:
    """A version's failing cases: first the smallest that fails in each way, then others of every size."""
    failing = version.failing
    by_way = {}
    for case in failing:
        by_way.setdefault(version.trials[case][1:], case)
    spread = failing[len(failing) // 2 :][:1] + failing[len(failing) // 4 :]
    return list(dict.fromkeys([*by_way.values(), *spread]))


def _lines_feeding(code: ParsedCode, line: int) -> set[int]:
    """The lines that set or change a variable which this line reads."""
    import ast

    names = [node for node in code.parents if isinstance(node, ast.Name)]
    read = {name.id for name in names if name.lineno == line}
    feeding = set()
    for name in names:
        is_set = isinstance(name.ctx, ast.Store) or isinstance(code.parents[name], ast.Attribute)
        if name.id in read and is_set:
            feeding.add(name.lineno)
    return feeding
