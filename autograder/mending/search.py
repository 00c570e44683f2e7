"""Search for the few edits after which an answer passes its visible cases. This runs the student's code.

The search tries the likeliest edits on a few failing cases. An edit that makes progress gives a new version
of the code, whose own edits are tried in turn: the versions form a tree. The budget is a count of the work
done, never a time, so the search finds the same edits on every machine.

    progress  how near a run comes to passing a case, from 0 to 1 (`trials.py`)
    rarity    how seldom an edit is the right one; the lowest is tried first
    probe     one of the few failing cases on which an edit is tried first
    promise   a version's claim on the budget: one more point doubles its share (`promise.py`)
    root      the student's code, or one of the ways to make it compile
    detour    a version that does no better than its parent, kept in case a second edit completes it
"""

from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from autograder.mending.answer import allowed_edits, own_words
from autograder.mending.candidates import candidate_edits, change_made_by
from autograder.mending.candidates.editor import Rarity
from autograder.mending.candidates.vocabulary import Vocabulary
from autograder.mending.edit import Edit, after_edits
from autograder.mending.experience import Experience
from autograder.mending.parsed import ParsedCode
from autograder.mending.promise import (
    DEAD_CODE_PENALTY,
    MOST_PROMISE,
    REPEAT_PENALTY,
    promise_of_a_detour,
    promise_of_a_root,
    promise_of_progress,
)
from autograder.mending.suspects import Suspects
from autograder.mending.syntax import syntax_repairs
from autograder.mending.task import Task
from autograder.mending.trials import Compiled, Result, Trials
from autograder.mending.version import Attempt, Version
from autograder.model import FaultKind
from autograder.run.inspection import compiles

# The effort, as `Trials` counts it, after which the search gives up.
FUNCTION_BUDGET, PROGRAM_BUDGET = 2_500_000, 3_600_000
# The most edits that are made once the code compiles.
MOST_EDITS = 8
# How many edits of a version are tried before the search chooses a version again.
BATCH = 15
# On how many failing cases an edit gets a chance to show progress.
PROBES = 3
# The search uses this many of the smallest cases. The others only confirm a version that passes those.
SMALL_CASES = 28
# An edit is dropped once it has lost this much progress, on one probe or on all its cases together.
SETBACK = 0.3
# Edits up to this rarity are tried first near a crash, and are followed even if they show no progress.
LIKELY = 1.5
# What is taken from the rarity of an obvious slip, so that it comes first wherever it is.
SOONER_IF_OBVIOUS = 10


class Search:
    """The search for the edits of one task. `namespace` holds the globals that a function finds."""

    def __init__(self, task: Task, namespace: dict[str, Any]) -> None:
        self._task, self._trials, self._vocabulary = task, Trials(task, namespace), Vocabulary(task)
        self._budget: float = FUNCTION_BUDGET if task.function else PROGRAM_BUDGET
        by_size = sorted(range(len(task.cases)), key=self._trials.sizes.__getitem__)
        self._small, self._large = by_size[:SMALL_CASES], by_size[SMALL_CASES:]
        self._allowed_edits = allowed_edits(own_words(task.code, task.stub))
        self._most_depth, self._experience = MOST_EDITS, Experience()
        # The text of each version, and the results of those that finish, so that none is followed twice.
        self._texts: set[str] = set()
        self._behaviours: set[tuple[Result, ...]] = set()

    def edits(self) -> tuple[Edit, ...]:
        """The edits that make the answer pass, in order. Failing that, those that mend its sure slips."""
        roots = self._roots()
        for root in roots:
            if self._passes_all(root):
                return root.edits
        # This empty version is only there to be the parent of the roots.
        trunk = Version(Compiled("", (), ()), is_exhausted=True, children=list(roots))
        if mended := self._first_mended(trunk):
            return self._with_fewer_edits_if_any(mended, trunk).edits
        return self._with_slips_mended(roots[0]).edits if roots else ()

    def _first_mended(self, trunk: Version) -> Version | None:
        """Search the tree until a version passes, or until nothing is left of the budget or to try."""
        while trunk.children and self._trials.effort < self._budget:
            if mended := self._advance(trunk):
                return mended
        return None

    def _roots(self) -> list[Version]:
        """The student's code or, if it does not compile, the ways to make it compile, the best first."""
        code = self._task.code
        roots: list[Version] = []
        for edits in [()] if compiles(code) else syntax_repairs(code):
            needed = ParsedCode(after_edits(code, edits), self._task.function).needed_text
            root = Version(self._trials.compile(ParsedCode(needed)), edits)
            if not roots:
                self._trials.allow_turns_of(root.compiled, self._small)
            self._complete(root)
            self._texts.add(needed)
            root.record = root.progress
            root.promise = promise_of_a_root(root)
            if not any(root.repeats(other) for other in roots):
                roots.append(root)
            if not root.failing or self._trials.effort > self._budget / 3:
                break
        return sorted(roots, key=lambda root: -root.promise)

    def _advance(self, version: Version) -> Version | None:
        """Try one batch of edits somewhere below a version. Return a version that passes, if one comes."""
        before, chosen = self._trials.effort, version.next_to_work_on()
        if chosen is version:
            mended = self._try_batch(version)
            version.own_effort += self._trials.effort - before
        else:
            mended = self._advance(chosen)
            if chosen.is_exhausted and not chosen.children:
                version.children = [child for child in version.children if child is not chosen]
        version.lower_promise()
        version.total_effort += self._trials.effort - before
        return mended

    def _with_fewer_edits_if_any(self, mended: Version, trunk: Version) -> Version:
        """Search a little longer for fewer edits, since several may only work their way round a fault."""
        self._budget = min(self._budget, 2 * self._trials.effort, self._trials.effort + self._budget / 10)
        self._most_depth = mended.depth - 1
        return (self._most_depth > 0 and self._first_mended(trunk)) or mended

    def _with_slips_mended(self, version: Version) -> Version:
        """Mend the names that stop a version, as long as each has an obvious spelling or import."""
        self._texts.clear()
        while version.depth < MOST_EDITS:
            lines = {result.line for result in version.results.values() if result.stop == "NameError"}
            if not lines:
                break
            code = ParsedCode(version.compiled.text, self._task.function)
            self._prepare(version, code)
            children = []
            for rarity, edit in candidate_edits(code, self._vocabulary):
                is_there = any(code.line_at(position) in lines for position in (edit.at, *edit.also_at))
                if is_there and rarity == Rarity.OBVIOUS and edit.kind is FaultKind.SPELLING:
                    children.append(
                        self._child(version, Attempt(rarity, rarity, edit, code.line_at(edit.at)))
                    )
            better = [child for child in children if child and child.record > version.record]
            if not better:
                break
            version = max(better, key=lambda child: child.progress)
        return version

    # Trying the edits of one version

    def _try_batch(self, version: Version) -> Version | None:
        """Try a version's next edits, and keep the children that they give. Return any that passes."""
        if version.depth >= self._most_depth:
            version.is_exhausted = True
            return None
        if version.untried is None:
            version.untried = self._attempts(version)
        batch = list(islice(version.untried, BATCH))
        version.is_exhausted = len(batch) < BATCH
        for attempt in batch:
            version.latest_rarity = attempt.rarity
            if self._trials.effort > self._budget:
                break
            if attempt.is_obvious and version.obvious_line not in (0, attempt.line):
                continue
            if child := self._child(version, attempt):
                if not child.is_a_detour and self._passes_all(child):
                    return child
                if not any(map(child.repeats, version.children)):
                    self._adopt(version, child, attempt)
        return None

    def _adopt(self, parent: Version, child: Version, attempt: Attempt) -> None:
        """Keep a child, to try its own edits later."""
        parent.children.append(child)
        self._texts.add(child.compiled.text)
        if attempt.is_obvious:
            parent.obvious_line = attempt.line
        elif not (child.is_a_detour or any(result.stop for result in child.results.values())):
            behaviour = tuple(child.results.values())
            child.promise -= REPEAT_PENALTY if behaviour in self._behaviours else 0
            self._behaviours.add(behaviour)

    def _prepare(self, version: Version, code: ParsedCode) -> Suspects:
        """Make a version ready for edits: choose its probes, and follow them to find the suspect lines."""
        version.compiled = self._trials.compile(code)
        self._complete(version)
        traces = {case: self._trials.trace(version.compiled, case) for case in _probes(version)}
        version.lines_run = {case: trace.lines for case, trace in traces.items()}
        passing = [case for case in version.results if case not in version.failing]
        spread = passing[:: max(1, len(passing) // PROBES)]
        passes = [self._trials.trace(version.compiled, case) for case in spread]
        return Suspects(code, list(traces.values()), passes)

    def _attempts(self, version: Version) -> Iterator[Attempt]:
        """The edits of a version, the likeliest first."""
        code = ParsedCode(version.compiled.text, self._task.function)
        suspects = self._prepare(version, code)
        if not version.failing:
            return
        if version.depth and not suspects.has_crashed:
            version.promise -= DEAD_CODE_PENALTY * suspects.share_never_run
        # Listing every edit of a program takes as long as trying a hundred, so start with a few lines.
        first_lines = suspects.nearest if suspects.has_crashed else self._experience.helped_lines(code.lines)
        # Each round has the lines to edit, or None for all, and the rarity up to which edits are tried.
        rounds: list[tuple[set[int] | None, float]] = []
        if first_lines:
            rounds.append((first_lines, LIKELY if suspects.has_crashed else Rarity.OBVIOUS))
        tried: set[Edit] = set()
        for lines, most_rarity in [*rounds, (None, float("inf"))]:
            candidates = candidate_edits(code, self._vocabulary, lines)
            self._trials.count_listing(len(candidates), code)
            attempts = []
            for rarity, edit in candidates:
                added = suspects.added_rarity(edit) + self._experience.added_rarity(edit, code.text)
                added -= SOONER_IF_OBVIOUS if rarity == Rarity.OBVIOUS else 0
                attempts.append(Attempt(rarity + added, rarity, edit, code.line_at(edit.at)))
            for attempt in sorted(attempts, key=lambda attempt: attempt.rarity):
                if attempt.rarity <= most_rarity and attempt.edit not in tried:
                    tried.add(attempt.edit)
                    yield attempt

    def _child(self, parent: Version, attempt: Attempt) -> Version | None:
        """The version that an edit gives, or None if it is not worth following."""
        child = self._edited(parent, attempt.edit)
        if child is None:
            return None
        if attempt.is_obvious:
            # Another fault may make the results worse for now, so progress is measured afresh from here.
            self._complete(child)
            child.record, child.promise = child.progress, MOST_PROMISE
            return child
        gains = self._compare(parent, child)
        if not gains:
            return None
        is_better = len(child.results) == len(parent.results) and child.progress > parent.record + 1e-9
        self._experience.note(parent, child, is_better)
        if is_better:
            avoided = self._cases_with_lines_avoided(parent, child)
            if any(parent.results[case].stop and not child.results[case].passes for case in avoided):
                return None
            child.results = {case: child.results[case] for case in parent.results}
            child.record = child.progress
            child.promise = promise_of_progress(parent, child, attempt, avoids_lines=bool(avoided))
            return child
        has_changed = any(result != parent.results[case] for case, result in child.results.items())
        is_harmless = attempt.rarity <= LIKELY and min(gains) > -SETBACK
        if parent.is_a_detour or not has_changed or not (is_harmless or max(gains) > 0):
            return None
        child.is_a_detour, child.promise = True, promise_of_a_detour(parent, child, attempt)
        return child

    def _edited(self, parent: Version, edit: Edit) -> Version | None:
        """A version with one more edit, not yet run. None if it is known, invalid or one edit too many."""
        text, changes = parent.compiled.text, parent.changes
        if edit.changes_what_is_computed:
            changes |= {change_made_by(edit, text)}
        if len(changes) > self._allowed_edits or edit.apply(text) in self._texts:
            return None
        compiled = self._trials.compile_edited(parent.compiled, edit)
        if compiled is None:
            return None
        return Version(
            compiled, (*parent.edits, edit), parent.depth + 1, record=parent.record, changes=changes
        )

    def _compare(self, parent: Version, child: Version) -> list[float]:
        """Run a child on as few cases as show that it is no better than its parent, or else on all of them.

        Return its gain in progress on each. Return none if it still meets the crash that it was to mend.
        """
        gains: list[float] = []
        crash = parent.results[next(iter(parent.lines_run))]

        def run(case: int) -> bool:
            before = parent.results[case]
            child.results[case] = result = self._trials.result(child.compiled, case, before)
            gains.append(result.progress - before.progress)
            is_same_crash = bool(crash.stop) and crash.ending == before.ending == result.ending
            return not is_same_crash or child.edits[-1].kind is FaultKind.MISSING_CASE

        for case in parent.lines_run:
            if not run(case):
                return []
            if gains[-1] > 0 or gains[-1] < -SETBACK:
                break
        if gains[-1] <= 0:
            return gains
        # Passing and failing cases come by turns, so that an edit that breaks what worked is soon dropped.
        failing = parent.failing
        for pair in zip_longest([case for case in parent.results if case not in failing], failing):
            for other in pair:
                if other is not None and other not in child.results and not run(other):
                    return []
            if sum(gains) < -SETBACK:
                break
        return gains

    def _cases_with_lines_avoided(self, parent: Version, child: Version) -> list[int]:
        """The probes on which a child does better, and no longer runs some line, as with an empty loop.

        Such an edit most often goes round the faulty line, and does not mend it.
        """
        added_lines = child.compiled.text.count("\n") - parent.compiled.text.count("\n")
        cases = []
        for case, lines in parent.lines_run.items():
            if child.failing and child.results[case].progress > parent.results[case].progress:
                own = self._trials.trace(child.compiled, case).lines
                if len(own) - added_lines < len(lines) or (not added_lines and lines - own):
                    cases.append(case)
        return cases

    # The results of a version

    def _complete(self, version: Version) -> None:
        """Run a version on the small cases that it has not met yet."""
        for case in self._small:
            if case not in version.results:
                version.results[case] = self._trials.result(version.compiled, case)

    def _passes_all(self, version: Version) -> bool:
        """Whether a version passes the large cases too. The first that it fails joins the small ones."""
        if not version.failing:
            self._complete(version)
        for case in list(self._large):
            if version.failing:
                break
            result = self._trials.result(version.compiled, case)
            if not result.passes:
                self._large.remove(case)
                self._small.append(case)
                version.results[case] = result
        version.record = version.progress
        return not version.failing


def _probes(version: Version) -> list[int]:
    """A few failing cases: the smallest that fails in each way, then larger ones."""
    failing = version.failing
    smallest: dict[tuple[str, int], int] = {}
    for case in failing:
        result: Result = version.results[case]
        smallest.setdefault((result.stop, result.line), case)
    # Cases go from the smallest up: take the median one, then those from the first quartile on.
    larger = failing[len(failing) // 2 :][:1] + failing[len(failing) // 4 :]
    return list(dict.fromkeys([*smallest.values(), *larger]))[:PROBES]
