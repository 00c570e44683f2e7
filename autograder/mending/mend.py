"""Mend a failing answer, and sort the edits into faults. Nothing that the search claims is taken on trust."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import TYPE_CHECKING

from autograder.evidence.results import results_of
from autograder.judge import Judged
from autograder.mending.answer import (
    MOST_CHARACTERS,
    Answer,
    allowed_edits,
    own_words,
    recites_cases,
    without_own_tests,
)
from autograder.mending.edit import SLIPS, Edit
from autograder.mending.revisions import Revisions
from autograder.mending.sure_faults import blanks_left, line_of, sure_faults
from autograder.mending.task import Task
from autograder.model import FaultKind
from autograder.run.comments import without_comments
from autograder.run.inspection import compiles

# Scoring imports this module, even for a right answer. So the search itself is imported when it first runs.
if TYPE_CHECKING:
    from autograder.mending.workbenches import Workbench

# With fewer cases, all written by hand, edits of logic can fit them by chance.
LEAST_CASES = 10
# Candidates of code that plots would open thousands of figures.
PLOTS = re.compile(r"\b(?:plt|pyplot)\.\w+\(|\b(?:turtle|tkinter|pygame)\b")


@dataclass(frozen=True)
class FoundFault:
    """A fault at these `lines` of the answer's cell.

    `alone` is how the answer does once all its other faults are mended, or None if that is not known.
    """

    lines: Sequence[int]
    kind: FaultKind
    alone: Judged | None = None


@dataclass(frozen=True)
class Mending:
    """The result of mending an answer: its corrected `code`, and that code's verdicts in `judged`.

    `faults` are the mistakes that were corrected. If the corrected code still fails, they are all errors of
    syntax or spelling, and `unmended` lists the lines that are surely still wrong, such as a `...` left.
    """

    code: str
    judged: Judged
    faults: Sequence[FoundFault] = ()
    unmended: Sequence[FoundFault] = ()


def mend(answer: Answer, own: Judged, workbench: "Workbench") -> Mending:
    """Look for the faults of a Python answer, which did as `own` says on the visible cases."""
    task = Task.of(answer.code, own.casebook, workbench.known_names)
    if _is_worth_a_search(answer, own):
        from autograder.mending.claims import checked_edits

        edits = checked_edits(workbench.search(task), task)
        # If the edits of logic do not hold, try the slips before them, then those of syntax alone.
        slips = list(takewhile(lambda edit: edit.kind in SLIPS, edits))
        of_syntax = list(takewhile(lambda edit: edit.kind is not FaultKind.SPELLING, slips))
        for attempt in dict.fromkeys([tuple(edits), tuple(slips), tuple(of_syntax)]):
            if attempt and (mending := _Mender(answer, task, own, workbench, attempt).mending()):
                return mending
    unmended = [FoundFault([line + answer.lines_above], kind) for line, kind in sure_faults(task, own)]
    return Mending(answer.code, own, unmended=unmended)


def _is_worth_a_search(answer: Answer, own: Judged) -> bool:
    if len(answer.code) > MOST_CHARACTERS or own.has("refused"):
        return False
    code = without_own_tests(answer.code, own.casebook)
    if PLOTS.search(without_comments(code)) or blanks_left(answer.code, own.casebook):
        return False
    # A repair turns a sentence into a comment. Its words still count: once mended, it is seen to be no work.
    words = own_words(code if compiles(answer.code) else answer.code, own.guide.stub)
    return allowed_edits(words) > 0 and not recites_cases(code, own.casebook)


class _Mender:
    """Tests an answer with some checked edits, then with each fault left in by turns."""

    def __init__(
        self, answer: Answer, task: Task, own: Judged, workbench: "Workbench", edits: Sequence[Edit]
    ) -> None:
        from autograder.mending.candidates import change_made_by

        self._answer, self._task, self._own, self._workbench = answer, task, own, workbench
        self._tested = {answer.code: own}
        self._revisions = Revisions(answer.code)
        # What each edit changes into what. Edits that make the same change are one fault.
        self._changes = []
        for edit in edits:
            self._changes.append(change_made_by(edit, self._revisions.text()))
            self._revisions.add(edit)

    def mending(self) -> Mending | None:
        """The mended answer, or None if these edits must not count.

        Edits of logic count only if the code then passes, and if the student did most of the work.
        """
        judged = self._test(without=set())
        if judged is None or judged.has("refused"):
            return None
        groups, dropped = self._groups(), set[int]()
        if all(judged.passed):
            # The search may have taken a step that a later edit made needless.
            for group in list(groups):
                trial = self._test(without=dropped | group)
                if len(groups) > 1 and trial and all(trial.passed):
                    judged, dropped = trial, dropped | group
                    groups.remove(group)
        of_logic = {edit for edit in set().union(*groups) if self._revisions.edits[edit].kind not in SLIPS}
        if of_logic and not (all(judged.passed) and self._is_own_work(of_logic)):
            return None
        is_respelt = any(edit.kind is FaultKind.SPELLING for edit in self._revisions.edits)
        if is_respelt and not judged.has("finished"):
            # Nothing shows that these are the names that the student meant.
            return None
        faults = [self._fault(group, dropped) for group in groups]
        if judged.is_blank:
            # The edits only took out prose. What is wrong is that no code stands in its place.
            faults = [
                FoundFault([max(line for fault in faults for line in fault.lines)], FaultKind.UNFINISHED)
            ]
        code = self._revisions.text(without=dropped)
        unmended = []
        for line, kind in sure_faults(replace(self._task, code=code), judged):
            in_cell = self._revisions.original_line(line, dropped) + self._answer.lines_above
            if not any(in_cell in fault.lines for fault in faults):
                unmended.append(FoundFault([in_cell], kind))
        return Mending(code, judged, sorted(faults, key=lambda fault: fault.lines[0]), unmended)

    def _is_own_work(self, of_logic: set[int]) -> bool:
        """Whether the student did the work, and these edits of logic only correct it."""
        own = self._own
        has_few_cases = not own.guide.notes and len(own.cases) < LEAST_CASES
        own_code = self._revisions.text(without=of_logic)
        if has_few_cases or blanks_left(own_code, own.casebook):
            return False
        words = own_words(without_own_tests(own_code, own.casebook), own.guide.stub)
        if results_of(own).is_constant or results_of(own).is_echo:
            # One edit turns a few idle lines into `items[::-1]`, so such code must show twice the work.
            words //= 2
        edits = self._revisions.edits
        changes = {self._changes[edit] for edit in of_logic if edits[edit].changes_what_is_computed}
        return len(changes) <= allowed_edits(words)

    def _test(self, without: set[int]) -> Judged | None:
        """Judge the code without these edits. Return None if it does not compile."""
        code = self._revisions.text(without)
        if code not in self._tested:
            if not compiles(code):
                return None
            self._tested[code] = self._workbench.test(
                without_own_tests(code, self._own.casebook), is_hurried=bool(without)
            )
        return self._tested[code]

    def _groups(self) -> list[set[int]]:
        """The edits of each fault. Edits are one fault if they share a line, or make the same change."""
        lines, groups = self._revisions.lines, list[set[int]]()
        for edit, change in enumerate(self._changes):
            joined = {edit}
            for group in list(groups):
                if any(lines[other] & lines[edit] or self._changes[other] == change for other in group):
                    joined |= group
                    groups.remove(group)
            groups.append(joined)
        return groups

    def _fault(self, group: set[int], dropped: set[int]) -> FoundFault:
        """The fault that a `group` of edits mends. `dropped` are the edits that proved needless."""
        revisions, without = self._revisions, group | dropped
        kinds = [revisions.edits[edit].kind for edit in sorted(group)]
        kind = next((kind for kind in kinds if kind not in SLIPS), kinds[0])
        lines = set().union(*(revisions.lines[edit] for edit in group))
        alone = self._test(without)
        if alone and kinds == [FaultKind.MISSING_CASE]:
            # A missing line has no place of its own. If the code crashes for lack of it, name that line.
            crash = next((outcome.crash for outcome in alone.outcomes if outcome.crash), None)
            if crash and (line := line_of(crash, revisions.text(without))):
                lines = {revisions.original_line(line, without)}
        return FoundFault([line + self._answer.lines_above for line in sorted(lines)], kind, alone)
