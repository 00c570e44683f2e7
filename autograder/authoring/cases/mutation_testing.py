"""Test a teacher's own cases with mutants of the solution, and find a few inputs to add to them.

A case *kills* a mutant that fails it. For the mutants that survive the teacher's cases, the search draws a
pool of similar inputs, and proposes a few that kill them. Cases are referred to by their rank in a list.
"""

import ast
import contextlib
import importlib.util
import marshal
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from queue import SimpleQueue
from typing import Self, TypeVar

from autograder.authoring.cases import instrumentation
from autograder.authoring.cases.harness import passes_quickly
from autograder.authoring.cases.mutants import Mutant, mutants_of
from autograder.authoring.cases.proposals import output_writer
from autograder.authoring.cases.shapes import input_lines, shapes_of
from autograder.authoring.cases.variations import Variations
from autograder.judge import passes
from autograder.model import Casebook, Limits, Outcome, ProgramCase
from autograder.run.inspection import compiles
from autograder.run.limits import usable_cores
from autograder.run.plan import Files, Runner
from autograder.run.programs import Program
from autograder.run.runners import ProcessRunner

T = TypeVar("T")
U = TypeVar("U")
# A feature of an input, such as ties or a comparison that comes out equal, and the place that has it.
Feature = tuple[str, object]

# How many inputs of the pool are tried in each round. A mutant killed in the first skips the second.
ROUNDS = (80, 220)
# How many inputs beyond the cases' ranges are tried on the mutants that survive the pool.
BEYOND_INPUTS = 100
# The most cases that are proposed within the cases' ranges, and beyond them.
MOST_CASES, MOST_BEYOND = 12, 4
# How many cases are proposed unless the mutants need more, and how many of them are chosen for variety.
USUAL_CASES, VARIED_CASES = 7, 2
# How many inputs are scanned for rare features, and how many are put forward for each of those.
SCANNED_INPUTS, INPUTS_PER_RARE_FEATURE = 2500, 6
LONGEST_INPUT = 1500
# A mutant that takes this many times as long as the solution is looping.
SLOWER, LEAST_SECONDS = 20, 0.1
# The search gives up after MOST_SECONDS. A slow solution gets only the inputs that fit in SECONDS_FOR_INPUTS.
MOST_SECONDS, SECONDS_FOR_INPUTS = 240, 2.0
# Output that betrays floating-point arithmetic, and that another right program might print differently.
FLOAT_ARTEFACT = re.compile(r"(?<![\w.])(-0\.0+|nan|inf|\d+\.\d{13,})(?![\w.])")


@dataclass
class MutationResult:
    """What the search found out about the mutants that survive the teacher's cases.

    A `wrong` mutant fails on an input like the teacher's, and a `doubtful` one only on an input beyond their
    ranges. Each maps to the rank of the proposed case that kills it, in `cases` or in `beyond`, or to None
    if no such case was kept. An `alike` mutant passes every input that was tried.
    """

    mutants: int = 0
    inputs: int = 0
    untried: int = 0
    wrong: dict[Mutant, int | None] = field(default_factory=dict)
    doubtful: dict[Mutant, int | None] = field(default_factory=dict)
    alike: list[Mutant] = field(default_factory=list)
    # The proposed cases, each with the names of its features that the teacher's own cases lack.
    cases: list[tuple[ProgramCase, list[str]]] = field(default_factory=list)
    beyond: list[tuple[ProgramCase, list[str]]] = field(default_factory=list)


class VariantRunner:
    """Runs a Python solution and its variants, each in a process of its own, on every core."""

    def __init__(self, casebook: Casebook, files: Files, name: str, limits: Limits) -> None:
        self._casebook = replace(casebook, helpers={**casebook.helpers, **_bytecode_files(casebook.helpers)})
        self._files, self._name, self.limits = files, name, limits
        self._cores = min(8, usable_cores())
        self._runners: list[Runner] = [ProcessRunner() for _ in range(self._cores)]
        self._idle: SimpleQueue[Program] = SimpleQueue()
        for runner in self._runners:
            self._idle.put(Program.under(self._casebook, runner, files, name))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for runner in self._runners:
            runner.close()

    def in_parallel(self, work: Callable[[T], U], items: Iterable[T]) -> list[U]:
        pool = ThreadPoolExecutor(self._cores)
        try:
            return list(pool.map(work, items))
        finally:
            pool.shutdown(cancel_futures=True)

    def run(self, code: str, cases: Sequence[ProgramCase], *, most_timeouts: int) -> list[Outcome]:
        """Run code on the cases in order, and stop once it has hit a limit `most_timeouts` times."""
        program = self._idle.get()
        try:
            variant, outcomes = program.with_source(code.encode()), list[Outcome]()
            while len(outcomes) < len(cases) and most_timeouts:
                left = cases[len(outcomes) :]
                together = variant.run_in_a_row(left, self.limits)
                outcomes += together or variant.run_each(left[:1], self.limits)
                most_timeouts -= outcomes[-1].status in ("timeout", "limit")
            return outcomes
        finally:
            self._idle.put(program)

    def failures(self, code: str, cases: Sequence[ProgramCase], *, most_timeouts: int = 1) -> set[int]:
        """The ranks of the cases that this code fails."""
        outcomes = zip(cases, self.run(code, cases, most_timeouts=most_timeouts), strict=False)
        passed = [passes_quickly(case, outcome, self._casebook.compare) for case, outcome in outcomes]
        return {rank for rank, has_passed in enumerate(passed) if not has_passed}


class MutationSearch:
    """The search for the mutants of `code` that a casebook lets through, and for cases that kill them.

    `own` are the cases that the teacher wrote. New inputs are modelled on these, never on accepted proposals.
    """

    def __init__(
        self, runner: VariantRunner, code: str, casebook: Casebook, own: Sequence[ProgramCase]
    ) -> None:
        self._runner, self._code, self._own, self._casebook = runner, code, own, casebook
        self._cases = casebook.program_cases
        self._deadline = time.monotonic() + MOST_SECONDS
        outcomes = runner.run(code, own, most_timeouts=len(own))
        self._output_writer = output_writer(own, outcomes)
        self._accepts_artefacts = any(FLOAT_ARTEFACT.search(each.stdout) or each.stderr for each in outcomes)
        # The first run also imports what the solution needs.
        slowest = max(outcome.seconds for outcome in outcomes)
        usual = sorted(outcome.seconds for outcome in outcomes)[len(outcomes) // 2]
        runner.limits = replace(runner.limits, seconds=max(LEAST_SECONDS, SLOWER * usual, 3 * slowest))
        self._most_inputs = max(20, int(SECONDS_FOR_INPUTS / max(usual, 1e-4)))
        self._reads_all = len(self._read_to_the_end(own)) == len(own)

    def run(self) -> MutationResult:
        mutants = _mutants(self._code)
        result = MutationResult(mutants=len(mutants))
        failures = self._failures(mutants, self._cases, result)
        survivors = [mutant for mutant, failed in failures.items() if not failed]
        if not (variations := self._best_variations()):
            result.alike = survivors
            return result

        pool = self._valid_cases(self._rare_first(variations.draws("valid")), sum(ROUNDS))
        killed = self._killed(survivors, pool, result)
        wishes: list[set[int]] = []
        # Once the teacher has accepted proposals, a further case is proposed only to kill a mutant.
        if len(self._own) == len(self._cases):
            killed_once = [mutant for mutant, failed in failures.items() if len(failed) == 1]
            wishes += self._killed(killed_once, pool[: ROUNDS[0]], result).values()
            wishes += self._missing_features(pool, variations)
            if pool and len(self._cases) <= USUAL_CASES:
                # So few cases lack variety, whatever the mutants say: any input is welcome.
                wishes.append(set(range(len(pool))))
        chosen = _choose_cases(pool, list(killed.values()), wishes)
        result.wrong = self._first_failures(killed, chosen)

        survivors = [mutant for mutant in survivors if mutant not in killed]
        beyond_pool = []
        if survivors:
            beyond_pool = self._valid_cases(variations.draws("beyond", beyond=True), BEYOND_INPUTS)
        doubtful = self._killed(survivors, beyond_pool, result)
        beyond = [beyond_pool[rank] for rank in _cover(list(doubtful.values()), beyond_pool, MOST_BEYOND)]
        result.doubtful = self._first_failures(doubtful, beyond)

        result.alike = [mutant for mutant in survivors if mutant not in doubtful]
        result.inputs = len(pool) + len(beyond_pool)
        result.cases = self._described(chosen, variations)
        result.beyond = self._described(beyond, variations)
        return result

    def _comparisons(self, cases: Sequence[ProgramCase]) -> list[set[Feature]]:
        """For each case, how the solution's comparisons come out on it. "side 0" means equal operands."""
        traced = instrumentation.with_traced_comparisons(self._code)
        # A case that is not run, after too many time-outs, keeps an empty set.
        features: list[set[Feature]] = [set() for _ in cases]
        for rank, outcome in enumerate(self._runner.run(traced, cases, most_timeouts=10)):
            for place, side in instrumentation.comparisons_in(outcome.stdout):
                features[rank].add((f"side {side}", place))
        return features

    def _features(self, cases: Sequence[ProgramCase], variations: Variations) -> list[set[Feature]]:
        """For each case, the features of its input and how the solution's comparisons come out on it."""
        return [
            met.union(variations.features(case))
            for case, met in zip(cases, self._comparisons(cases), strict=True)
        ]

    def _rare_first(self, draws: Iterator[ProgramCase]) -> Iterator[ProgramCase]:
        """Move forward the drawn inputs on which a comparison of the solution comes out in a rare way."""
        many = list(islice(draws, min(SCANNED_INPUTS, self._most_inputs)))
        met = self._comparisons(many)
        counts = Counter(feature for features in met for feature in features)
        taken: Counter[Feature] = Counter()
        rare, others = list[ProgramCase](), list[ProgramCase]()
        for case, features in zip(many, met, strict=True):
            wanted = [
                feature
                for feature in features
                if counts[feature] < len(many) / 20 and taken[feature] < INPUTS_PER_RARE_FEATURE
            ]
            (rare if wanted else others).append(case)
            taken.update(wanted)
        return chain(others[: ROUNDS[0] // 2], rare, others[ROUNDS[0] // 2 :], draws)

    def _missing_features(self, pool: Sequence[ProgramCase], variations: Variations) -> list[set[int]]:
        """For each feature that the teacher's cases lack, the ranks of the pool's inputs that have it."""
        shown = set[Feature]().union(*self._features(self._cases, variations))
        having = defaultdict(set)
        for rank, features in enumerate(self._features(pool, variations)):
            for feature in features - shown:
                having[feature].add(rank)
        return list(having.values())

    def _described(
        self, cases: Sequence[ProgramCase], variations: Variations
    ) -> list[tuple[ProgramCase, list[str]]]:
        """Pair each proposed case with the names of its features that the teacher's own cases lack."""
        shown = set[Feature]().union(*self._features(self._own, variations))
        described = []
        for case, features in zip(cases, self._features(cases, variations), strict=True):
            names = {"limit" if name == "side 0" else name for name, _ in features - shown}
            names |= {name for name, _ in features if name in ("tall", "wide")}
            described.append((case, sorted(names)))
        return described

    def _best_variations(self) -> Variations | None:
        """Variations on the likeliest shape, unless the solution accepts far more inputs of another shape."""
        constants = (node.value for node in ast.walk(ast.parse(self._code)) if isinstance(node, ast.Constant))
        landmarks = sorted(
            {float(value) for value in constants if isinstance(value, int | float) and abs(value) < 1e15}
        )
        best, best_share = None, 0.0
        for shape in shapes_of([input_lines(case.input) for case in self._own]):
            variations = Variations(shape, self._own, landmarks)
            sample = list(islice(variations.draws("shape"), 30)) or list(
                islice(variations.draws("", beyond=True), 30)
            )
            share = len(self._with_outputs(sample)) / (len(sample) or 1)
            if share > 1.3 * best_share:
                best, best_share = variations, share
            if 1.3 * best_share >= 1:
                break
        return best

    def _with_outputs(self, inputs: Sequence[ProgramCase]) -> list[ProgramCase]:
        """Give each input the solution's output. Drop it if the solution crashes or prints an artefact."""
        cases = []
        for case, outcome in zip(
            inputs, self._runner.run(self._code, inputs, most_timeouts=10), strict=False
        ):
            is_sound = outcome.status == "finished" and outcome.exit_code == abs(case.exit_code or 0)
            has_artefact = FLOAT_ARTEFACT.search(outcome.stdout) or outcome.stderr
            if is_sound and (self._accepts_artefacts or not has_artefact):
                written = self._output_writer(case, outcome.stdout)
                if written and passes(written, outcome, self._casebook.compare):
                    cases.append(written)
        return self._read_to_the_end(cases) if self._reads_all else cases

    def _read_to_the_end(self, cases: Sequence[ProgramCase]) -> list[ProgramCase]:
        """The cases whose whole input the solution reads: it fails them once their last word is removed."""
        cut = [replace(case, input=re.sub(r"\s*\S+\s*\Z", "\n", case.input)) for case in cases]
        return [cases[rank] for rank in sorted(self._runner.failures(self._code, cut, most_timeouts=10))]

    def _valid_cases(self, draws: Iterator[ProgramCase], count: int) -> list[ProgramCase]:
        """Make up to `count` cases from drawn inputs, leaving out those whose output depends on rounding."""
        longest = max(LONGEST_INPUT, 2 * min(len(case.input) for case in self._own))
        count = min(count, self._most_inputs)
        cases: list[ProgramCase] = []
        for _ in range(4):
            if len(cases) < count * 0.8:
                cases += self._with_outputs(
                    [case for case in islice(draws, count) if len(case.input) <= longest]
                )
        cases = cases[:count]
        fragile: set[int] = set()
        for code in instrumentation.with_perturbed_floats(self._code):
            failed = self._runner.failures(code, cases, most_timeouts=10)
            # If most cases fail, the solution prints its floats in full, and the teacher wants it so.
            if 2 * len(failed) < len(cases):
                fragile |= failed
        return [case for rank, case in enumerate(cases) if rank not in fragile]

    def _failures(
        self, mutants: Sequence[Mutant], cases: Sequence[ProgramCase], result: MutationResult
    ) -> dict[Mutant, set[int]]:
        """The ranks of the cases that each mutant fails. Mutants left at the deadline count as `untried`."""

        def failures(mutant: Mutant) -> set[int] | None:
            return self._runner.failures(mutant.code, cases) if time.monotonic() < self._deadline else None

        found = dict(zip(mutants, self._runner.in_parallel(failures, mutants), strict=True))
        result.untried = max(result.untried, sum(failed is None for failed in found.values()))
        return {mutant: failed for mutant, failed in found.items() if failed is not None}

    def _killed(
        self, mutants: Sequence[Mutant], pool: Sequence[ProgramCase], result: MutationResult
    ) -> dict[Mutant, set[int]]:
        """The mutants that the pool kills, each with the ranks of the inputs that it was seen to fail."""
        killed: dict[Mutant, set[int]] = {}
        for start, end in ((0, ROUNDS[0]), (ROUNDS[0], len(pool))):
            left = [mutant for mutant in mutants if mutant not in killed and pool[start:end]]
            for mutant, failed in self._failures(left, pool[start:end], result).items():
                if failed:
                    killed[mutant] = {start + rank for rank in failed}
        return {mutant: killed[mutant] for mutant in mutants if mutant in killed}

    def _first_failures(
        self, mutants: Iterable[Mutant], cases: Sequence[ProgramCase]
    ) -> dict[Mutant, int | None]:
        """For each mutant, the rank of the first of these cases that it fails, or None."""

        def first(mutant: Mutant) -> int | None:
            return min(self._runner.failures(mutant.code, cases), default=None)

        return dict(zip(mutants, self._runner.in_parallel(first, mutants), strict=True))


def _choose_cases(
    pool: Sequence[ProgramCase], needs: list[set[int]], wishes: list[set[int]]
) -> list[ProgramCase]:
    """Choose a few cases of the pool that meet every need, and as many wishes as they can.

    A need or a wish is the set of the ranks of the cases that meet it.
    """
    if not (needs or wishes):
        return []
    ranks = _cover([*needs, *wishes], pool, USUAL_CASES - VARIED_CASES)
    ranks += _cover([need for need in needs if need.isdisjoint(ranks)], pool, MOST_CASES - len(ranks))

    def distinct_words(rank: int) -> int:
        return len(set(" ".join([pool[rank].input, *pool[rank].outputs]).split()))

    # Students write other programs than the solution, with slips that none of its mutants has. Most slips
    # show on inputs with many different values, so those get the places that are left.
    unchosen = [rank for rank in range(len(pool)) if rank not in ranks]
    most_varied = sorted(unchosen, key=distinct_words, reverse=True)[: ROUNDS[0] // 2]
    # Among them, prefer one that grants a wish, or meets a second time a need that is met only once.
    met_once = [need.difference(ranks) for need in needs if len(need.intersection(ranks)) == 1]
    for _ in range(min(USUAL_CASES - len(ranks), len(most_varied))):
        unmet = [wish for wish in (*met_once, *wishes) if wish.isdisjoint(ranks)]
        best = max(most_varied, key=lambda rank: sum(rank in wish for wish in unmet))
        ranks.append(best)
        most_varied.remove(best)
        if len(ranks) > USUAL_CASES // 2 and not unmet:
            break
    return sorted((pool[rank] for rank in ranks), key=lambda case: len(case.input))


def _cover(needs: Sequence[set[int]], pool: Sequence[ProgramCase], most: int) -> list[int]:
    """Greedy set cover: up to `most` ranks, each of the shortest case that meets the most unmet needs."""
    ranks: list[int] = []
    while len(ranks) < most:
        needs_met = Counter(rank for need in needs if need.isdisjoint(ranks) for rank in need)
        if not needs_met:
            break
        _, _, best = min((-count, len(pool[rank].input), rank) for rank, count in needs_met.items())
        ranks.append(best)
    return ranks


def _mutants(code: str) -> list[Mutant]:
    """The mutants to try, by line. An `assert` only says which inputs are valid, so it is never mutated."""
    asserts = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Assert))
    spared = {line for node in asserts for line in range(node.lineno, (node.end_lineno or 0) + 1)}
    mutants = (mutant for mutant in mutants_of(code, slips=True) if mutant.line not in spared)
    return sorted((mutant for mutant in mutants if compiles(mutant.code)), key=lambda mutant: mutant.line)


def _bytecode_files(helpers: Files) -> dict[str, bytes]:
    """The helper modules' `.pyc` files. Without them, each run would compile the helpers again."""
    files = {}
    for name, source in helpers.items():
        with contextlib.suppress(SyntaxError, ValueError):
            code = marshal.dumps(compile(source, name, "exec", dont_inherit=True))
            # This header tells Python to use the file without checking it against its source (PEP 552).
            header = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
            files[f"__pycache__/{name.removesuffix('.py')}.{sys.implementation.cache_tag}.pyc"] = (
                header + code
            )
    return files
