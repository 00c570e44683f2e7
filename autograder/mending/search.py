"""Search for the few edits after which an answer passes its visible cases. This runs the student's code.

The search tries the likeliest edits on a few failing cases. An edit that makes progress gives a new version
of the code, whose own edits are tried in turn: the versions form a tree. The budget is a count of the work
done, never a time, so the search finds the same edits on every machine.
"""

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from statistics import fmean
from typing import Any, NamedTuple

from autograder.mending.candidates import candidate_edits
from autograder.mending.candidates.editor import Candidate
from autograder.mending.candidates.vocabulary import WORD, Vocabulary
from autograder.mending.edit import Edit
from autograder.mending.parsed import ParsedCode
from autograder.mending.suspects import distances_to
from autograder.mending.syntax import syntax_repairs
from autograder.mending.task import Task
from autograder.mending.trials import Compiled, Trial, Trials
from autograder.run.inspection import compiles

FUNCTION_BUDGET, PROGRAM_BUDGET = 2_500_000, 4_000_000
MOST_EDITS = 6
BATCH = 15
PROBES = 3
SMALL_CASES = 28
GAIN = 6
ODDS = 0.8
SELF = 2.5
SIDE = -2
RANKP = 1.0
DIST = [-1.5, -0.5, 0, 0.3, 0.6]
FAR = 2
CLEAN = 1.0
UNIT = 20000
DEAD = 6
ORPHAN = 2
STRICT = 1


class Attempt(NamedTuple):
    unlikeliness: float
    edit: Edit


@dataclass
class Version:
    compiled: Compiled
    edits: tuple[Edit, ...] = ()
    trials: dict[int, Trial] = field(default_factory=dict)
    promise: float = 0
    depth: int = 0
    floor: float = 0
    children: list["Version"] = field(default_factory=list)
    untried: Iterator[Attempt] | None = None
    probes: list[int] = field(default_factory=list)
    next_unlikeliness: float = 0
    is_exhausted: bool = False
    own_effort: float = 0
    effort: float = 0
    is_sideways: bool = False
    lines_run: dict[int, set[int]] = field(default_factory=dict)

    @property
    def progress(self) -> float:
        return fmean(trial.progress for trial in self.trials.values())

    @property
    def failing(self) -> list[int]:
        return [case for case, trial in self.trials.items() if not trial.passes]


class Search:
    def __init__(self, task: Task, namespace: dict[str, Any]) -> None:
        self._task, self._trials, self._vocabulary = task, Trials(task, namespace), Vocabulary(task)
        self._budget = FUNCTION_BUDGET if task.function else PROGRAM_BUDGET
        by_size = sorted(range(len(task.cases)), key=self._trials.sizes.__getitem__)
        self._small, self._large = by_size[:SMALL_CASES], by_size[SMALL_CASES:]
        self._seen: set[object] = set()

    def edits(self) -> tuple[Edit, ...]:
        self.top = top = Version(Compiled("", (), ()), is_exhausted=True, children=self._roots())
        for root in top.children:
            if self._passes_all(root):
                return root.edits
        while top.children and self._trials.effort < self._budget:
            if mended := self._advance(top):
                return self._shortest(mended, top.children).edits
        return ()

    def _roots(self) -> list[Version]:
        code, roots = self._task.code, []
        for edits in [()] if compiles(code) else syntax_repairs(code):
            text = code
            for edit in edits:
                text = edit.apply(text)
            root = Version(self._trials.compile(ParsedCode(text, self._task.function)), edits)
            for case in self._small:
                if not roots:
                    self._trials.allow_turns_of(root.compiled, case)
                root.trials[case] = self._trial(root.compiled, case)
            root.floor = root.progress
            root.promise = GAIN * root.progress - len(edits)
            if self._is_new(root):
                roots.append(root)
            if not root.failing or self._trials.effort > self._budget / 3:
                break
        return sorted(roots, key=lambda root: -root.promise)

    def _shortest(self, mended: Version, roots: list[Version]) -> Version:
        root = next(root for root in roots if mended.edits[: len(root.edits)] == root.edits)
        budget = min(self._budget, self._trials.effort + self._budget / 10)
        while mended.depth > 1 and not root.is_exhausted and self._trials.effort < budget:
            if single := self._try_batch(root):
                return single
        return mended

    def _advance(self, version: Version) -> Version | None:
        before = self._trials.effort
        best, best_claim = None, 0.0
        if not version.is_exhausted:
            best_claim = 2 ** (SELF - ODDS * version.next_unlikeliness) / (UNIT + version.own_effort)
        for rank, child in enumerate(version.children, 1):
            claim = 2**child.promise / rank**RANKP / (UNIT + child.effort)
            if claim > best_claim:
                best, best_claim = child, claim
        if best is None:
            mended = self._try_batch(version)
            version.own_effort += self._trials.effort - before
        else:
            mended = self._advance(best)
            if best.is_exhausted and not best.children:
                version.children.remove(best)
        version.effort += self._trials.effort - before
        return mended

    def _is_new(self, version: Version) -> bool:
        last = version.edits[-1].at if version.edits else 0
        behaviour = (version.compiled.text.count("\n", 0, last), *sorted(version.trials.items()))
        is_new = behaviour not in self._seen
        self._seen.add(behaviour)
        return is_new

    def _try_batch(self, version: Version) -> Version | None:
        if version.untried is None:
            version.untried = self._attempts(version)
        batch = list(islice(version.untried, BATCH))
        version.is_exhausted = len(batch) < BATCH
        for attempt in batch:
            version.next_unlikeliness = attempt.unlikeliness
            if self._trials.effort > self._budget:
                break
            if child := self._child(version, attempt):
                if not child.is_sideways and self._passes_all(child):
                    return child
                if child.depth < MOST_EDITS and self._is_new(child):
                    version.children.append(child)
        version.children.sort(key=lambda child: -child.promise)
        return None

    def _attempts(self, version: Version) -> Iterator[Attempt]:
        code = ParsedCode(version.compiled.text, self._task.function)
        version.compiled = compiled = self._trials.compile(code)
        for case in self._small:
            if case not in version.trials:
                version.trials[case] = self._trial(compiled, case)
        version.probes = _varied(version)[:PROBES]
        if not version.probes:
            return
        traces = [self._trials.trace(compiled, case) for case in version.probes]
        version.lines_run = {case: trace.lines for case, trace in zip(version.probes, traces)}
        lines_run = set().union(*(trace.lines for trace in traces))
        distances = distances_to(traces[0].symptom, code)
        has_crashed = bool(version.trials[version.probes[0]].stop)
        if not has_crashed and version.depth:
            lines = {node.lineno for node in code.parents if isinstance(node, __import__("ast").stmt)}
            version.promise -= DEAD * len(lines - lines_run) / len(lines)

        def attempt(candidate: Candidate) -> Attempt:
            line = code.line_at(candidate.edit.at)
            distance = distances.get(line)
            weight = FAR if distance is None else DIST[min(distance, len(DIST) - 1)]
            if not has_crashed:
                weight /= 2
            return Attempt(candidate.rarity + weight + (line not in lines_run), candidate.edit)

        tried = set()
        near = {line for line, distance in distances.items() if distance <= 1}
        for lines, most in ((near, 1.5), (None, 99)) if has_crashed else ((None, 99),):
            candidates = candidate_edits(code, self._vocabulary, lines)
            self._trials.effort += 12 * len(candidates) + 4 * len(code.text)
            for each in sorted(map(attempt, candidates), key=lambda each: each.unlikeliness):
                if each.unlikeliness <= most and each.edit not in tried:
                    tried.add(each.edit)
                    yield each

    def _child(self, version: Version, attempt: Attempt) -> Version | None:
        compiled = self._trials.compile_edited(version.compiled, attempt.edit)
        if compiled is None:
            return None
        child = Version(compiled, (*version.edits, attempt.edit), depth=version.depth + 1)
        child.promise = -ODDS * attempt.unlikeliness
        changes = []
        for case in self._cases_to_try(version, changes):
            child.trials[case] = self._trial(compiled, case, version.trials[case])
            if (
                version.trials[case].stop
                and version.trials[case][1:]
                == version.trials[version.probes[0]][1:]
                == child.trials[case][1:]
                and attempt.edit.kind != "missing-case"
                and (STRICT or len(version.failing) == len(version.trials))
            ):
                return None
            changes.append(child.trials[case].progress - version.trials[case].progress)
        if _orphans(attempt.edit, version.compiled.text, compiled.text):
            child.promise -= ORPHAN
        if len(child.trials) == len(version.trials) and child.progress > version.floor + 1e-9:
            if child.failing and self._evades(version, child):
                return None
            child.trials = {case: child.trials[case] for case in version.trials}
            child.floor = child.progress
            gain = (child.progress - version.floor) / (1 - version.floor)
            child.promise += GAIN * gain**0.5 + (CLEAN if min(changes) >= 0 else 0) - 2
            return child
        is_changed = any(trial != version.trials[case] for case, trial in child.trials.items())
        if is_changed and not version.is_sideways and (attempt.unlikeliness <= 1.5 or max(changes) > 0):
            if min(changes) > -0.25 or max(changes) > 0:
                child.is_sideways, child.floor = True, version.floor
                child.promise += SIDE + 2 * fmean(changes) - 2
                return child
        return None

    def _evades(self, version: Version, child: Version) -> bool:
        for case, lines in version.lines_run.items():
            if not child.trials[case].passes and child.trials[case].progress > version.trials[case].progress:
                own = self._trials.trace(child.compiled, case).lines
                added = child.compiled.text.count("\n") - version.compiled.text.count("\n")
                if version.trials[case].stop and (
                    len(own) - added < len(lines) or (not added and lines - own)
                ):
                    return True
        return False

    def _cases_to_try(self, version: Version, changes: list[float]) -> Iterator[int]:
        tried = []
        for case in version.probes:
            tried.append(case)
            yield case
            if changes[-1] > 0:
                break
            if changes[-1] < -0.25 or (
                changes[-1] <= 0
                and len({t[1:3] for t in version.trials.values()}) == 1
                and version.trials[case].stop
            ):
                return
        else:
            return
        failing = version.failing
        passing = [case for case in version.trials if case not in failing]
        for pair in zip_longest(passing, failing):
            yield from (case for case in pair if case is not None and case not in tried)
            if sum(changes) < -0.3:
                return

    def _trial(self, compiled: Compiled, case: int, before: Trial | None = None) -> Trial:
        trial = self._trials.run(compiled, case)
        if not trial.stop or (before and not before.stop):
            return trial
        if before and (before.stop, before.line) == (trial.stop, trial.line):
            return trial._replace(progress=before.progress)
        known = compiled.reached
        if (trial.stop, trial.line) not in known:
            known[trial.stop, trial.line] = self._trials.reach(compiled, case) - (
                0.001 if trial.stop == "NameError" else 0
            )
        return trial._replace(progress=known[trial.stop, trial.line])

    def _passes_all(self, version: Version) -> bool:
        if version.failing:
            return False
        for case in [*self._small, *self._large]:
            if case not in version.trials:
                trial = self._trial(version.compiled, case)
                if not trial.passes:
                    version.trials[case] = trial
                    version.floor = version.progress
                    if case in self._large:
                        self._large.remove(case)
                        self._small.append(case)
                    return False
        return True


def _orphans(edit: Edit, before: str, after: str) -> bool:
    removed = {word for start, end, _ in edit.splices for word in WORD.findall(before, start, end)}
    words = WORD.findall(after) if removed else []
    return edit.kind not in ("spelling", "output", "return") and any(
        words.count(word) == 1
        and re.search(rf"(?<![.\w]){word}\b(?!\()|def {word}", after)
        and not keyword.iskeyword(word)
        for word in removed
    )


def _varied(version: Version) -> list[int]:
    failing = version.failing
    by_way = {}
    for case in failing:
        by_way.setdefault(version.trials[case][1:3], case)
    spread = failing[len(failing) // 2 :][:1] + failing[len(failing) // 4 :]
    return list(dict.fromkeys([*by_way.values(), *spread]))
