"""Find what a teacher's own cases let through, and the few inputs that would stop it."""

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

from autograder.authoring import probes
from autograder.authoring.mutants import Mutant, mutants_of
from autograder.authoring.proposals import output_writer
from autograder.authoring.shapes import lines_of, shapes_of
from autograder.authoring.variations import Variations
from autograder.judge import passes
from autograder.model import Casebook, Limits, Outcome, ProgramCase
from autograder.run.inspection import compiles
from autograder.run.limits import usable_cores
from autograder.run.plan import Files, Runner
from autograder.run.programs import Program
from autograder.run.runners import ProcessRunner

T = TypeVar("T")
U = TypeVar("U")
# What an input has, and where.
Trait = tuple[str, object]

# How many inputs are tried, in rounds: a mutant that one round tells apart is spared the next.
ROUNDS = (80, 220)
BEYOND = 100
MOST_CASES, MOST_BEYOND = 12, 4
# More than this many are proposed only if the mutants demand it. Some are kept for broad inputs.
FEW_CASES, RICH_CASES = 7, 2
# So many inputs are sifted for rare ones, and so many are kept of each kind.
SIFTED, OF_EACH = 2500, 6
LONGEST_INPUT = 1500
# A mutant that takes this many times as long as the solution is looping.
SLOWER, LEAST_SECONDS = 20, 0.1
# The search gives up after this long, and a slow solution gets as many inputs as it can read in that long.
MOST_SECONDS, SECONDS_FOR_INPUTS = 240, 2.0
# What an output shows of the machine's floats, and that other right programs would not.
ACCIDENT = re.compile(r"(?<![\w.])(-0\.0+|nan|inf|\d+\.\d{13,})(?![\w.])")


@dataclass
class Holes:
    """What became of the mutants that pass the cases.

    Those that are `wrong` fail on a valid-looking input, and the `doubtful` only on one beyond the cases'
    ranges. Each has the rank of the case that stops it, in `cases` or in `beyond`, or None if none was kept.
    """

    mutants: int = 0
    inputs: int = 0
    untried: int = 0
    wrong: dict[Mutant, int | None] = field(default_factory=dict)
    doubtful: dict[Mutant, int | None] = field(default_factory=dict)
    alike: list[Mutant] = field(default_factory=list)
    # Each with what it has that the teacher's own cases lack.
    cases: list[tuple[ProgramCase, list[str]]] = field(default_factory=list)
    beyond: list[tuple[ProgramCase, list[str]]] = field(default_factory=list)


class Trials:
    """Runs a Python solution and its variants, each in a process of its own, on every core."""

    def __init__(self, casebook: Casebook, files: Files, name: str, limits: Limits) -> None:
        self._casebook = replace(casebook, helpers={**casebook.helpers, **_compiled(casebook.helpers)})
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

    def each(self, work: Callable[[T], U], items: Iterable[T]) -> list[U]:
        pool = ThreadPoolExecutor(self._cores)
        try:
            return list(pool.map(work, items))
        finally:
            pool.shutdown(cancel_futures=True)

    def run(self, code: str, cases: Sequence[ProgramCase], *, loops: int) -> list[Outcome]:
        """An outcome for each case, or for those up to where it has looped this many times."""
        program = self._idle.get()
        try:
            variant, outcomes = program.with_source(code.encode()), list[Outcome]()
            while len(outcomes) < len(cases) and loops:
                left = cases[len(outcomes) :]
                together = variant.run_in_a_row(left, self.limits)
                outcomes += together or variant.run_each(left[:1], self.limits)
                loops -= outcomes[-1].status in ("timeout", "limit")
            return outcomes
        finally:
            self._idle.put(program)

    def failures(self, code: str, cases: Sequence[ProgramCase], *, loops: int = 1) -> set[int]:
        """The ranks of the cases that this code fails."""
        outcomes = zip(cases, self.run(code, cases, loops=loops), strict=False)
        return {rank for rank, (case, outcome) in enumerate(outcomes) if not self._passes(case, outcome)}

    def _passes(self, case: ProgramCase, outcome: Outcome) -> bool:
        # The very same text needs no comparing, and most runs give it.
        is_same = case.outputs == (outcome.stdout[:-1],) and outcome.status == "finished"
        is_plain = not (outcome.exit_code or case.exit_code)
        return (is_same and is_plain) or passes(case, outcome, self._casebook.compare)


class Search:
    """`own` are the teacher's cases, as opposed to accepted proposals: inputs are drawn after them alone."""

    def __init__(self, trials: Trials, code: str, casebook: Casebook, own: Sequence[ProgramCase]) -> None:
        self._trials, self._code, self._own, self._casebook = trials, code, own, casebook
        self._cases = casebook.program_cases
        self._deadline = time.monotonic() + MOST_SECONDS
        outcomes = trials.run(code, own, loops=len(own))
        self._written = output_writer(own, outcomes)
        self._shows_accidents = any(ACCIDENT.search(each.stdout) or each.stderr for each in outcomes)
        # The first run also imports what the solution needs.
        slowest = max(outcome.seconds for outcome in outcomes)
        usual = sorted(outcome.seconds for outcome in outcomes)[len(outcomes) // 2]
        trials.limits = replace(trials.limits, seconds=max(LEAST_SECONDS, SLOWER * usual, 3 * slowest))
        self._most_inputs = max(20, int(SECONDS_FOR_INPUTS / max(usual, 1e-4)))
        self._reads_all = len(self._read_to_the_end(own)) == len(own)

    def run(self) -> Holes:
        mutants = _mutants(self._code)
        holes = Holes(mutants=len(mutants))
        tried = self._failures(mutants, self._cases, holes)
        passing = [mutant for mutant, failed in tried.items() if not failed]
        if not (model := self._variations()):
            holes.alike = passing
            return holes
        pool = self._valid(self._sifted(model.draws("valid")), sum(ROUNDS))
        stopped = self._stopped(passing, pool, holes)
        wishes: list[set[int]] = []
        # Once the teacher has accepted some, a case is proposed only to stop a mutant.
        if len(self._own) == len(self._cases):
            barely = [mutant for mutant, failed in tried.items() if len(failed) == 1]
            wishes = [*self._stopped(barely, pool[: ROUNDS[0]], holes).values(), *self._lacking(pool, model)]
            # A handful of cases lacks variety, whatever else it has.
            wishes += [set(range(len(pool)))] if pool and len(self._cases) <= FEW_CASES else []
        chosen = _chosen(pool, list(stopped.values()), wishes)
        holes.wrong = self._first_failures(stopped, chosen)
        left = [mutant for mutant in passing if mutant not in stopped]
        wild = self._valid(model.draws("beyond", beyond=True), BEYOND) if left else []
        doubtful = self._stopped(left, wild, holes)
        beyond = [wild[rank] for rank in _cover(list(doubtful.values()), wild, MOST_BEYOND)]
        holes.doubtful = self._first_failures(doubtful, beyond)
        holes.alike = [mutant for mutant in left if mutant not in doubtful]
        holes.inputs = len(pool) + len(wild)
        holes.cases, holes.beyond = (self._described(cases, model) for cases in (chosen, beyond))
        return holes

    def _limits_met(self, cases: Sequence[ProgramCase]) -> list[set[Trait]]:
        outcomes = self._trials.run(probes.watched(self._code), cases, loops=10)
        met = [
            {(f"side {side}", place) for place, side in probes.limits_met(each.stdout)} for each in outcomes
        ]
        return [*map(set[Trait], met), *(set() for _ in cases[len(met) :])]

    def _traits(self, cases: Sequence[ProgramCase], model: Variations) -> list[set[Trait]]:
        return [
            met.union(model.traits(case)) for case, met in zip(cases, self._limits_met(cases), strict=True)
        ]

    def _sifted(self, draws: Iterator[ProgramCase]) -> Iterator[ProgramCase]:
        """The same, but early on those that meet one of the solution's limits as few others do."""
        many = list(islice(draws, min(SIFTED, self._most_inputs)))
        met = self._limits_met(many)
        counts = Counter(trait for traits in met for trait in traits)
        taken: Counter[Trait] = Counter()
        rare, others = list[ProgramCase](), list[ProgramCase]()
        for case, traits in zip(many, met, strict=True):
            wanted = [trait for trait in traits if counts[trait] < len(many) / 20 and taken[trait] < OF_EACH]
            (rare if wanted else others).append(case)
            taken.update(wanted)
        return chain(others[: ROUNDS[0] // 2], rare, others[ROUNDS[0] // 2 :], draws)

    def _lacking(self, pool: Sequence[ProgramCase], model: Variations) -> list[set[int]]:
        """For each trait that no case has, the ranks of the inputs that have it."""
        shown = set[Trait]().union(*self._traits(self._cases, model))
        having = defaultdict(set)
        for rank, traits in enumerate(self._traits(pool, model)):
            for trait in traits - shown:
                having[trait].add(rank)
        return list(having.values())

    def _described(
        self, cases: Sequence[ProgramCase], model: Variations
    ) -> list[tuple[ProgramCase, list[str]]]:
        shown = set[Trait]().union(*self._traits(self._own, model))
        described = []
        for case, traits in zip(cases, self._traits(cases, model), strict=True):
            names = {"limit" if name == "side 0" else name for name, _ in traits - shown}
            names |= {name for name, _ in traits if name in ("tall", "wide")}
            described.append((case, sorted(names)))
        return described

    def _variations(self) -> Variations | None:
        """After the likeliest shape, unless the solution accepts far more inputs of another."""
        constants = (node.value for node in ast.walk(ast.parse(self._code)) if isinstance(node, ast.Constant))
        landmarks = sorted(
            {float(value) for value in constants if isinstance(value, int | float) and abs(value) < 1e15}
        )
        best, best_share = None, 0.0
        for shape in shapes_of([lines_of(case.input) for case in self._own]):
            model = Variations(shape, self._own, landmarks)
            sample = list(islice(model.draws("shape"), 30)) or list(islice(model.draws("", beyond=True), 30))
            share = len(self._answered(sample)) / (len(sample) or 1)
            if share > 1.3 * best_share:
                best, best_share = model, share
            if 1.3 * best_share >= 1:
                break
        return best

    def _answered(self, inputs: Sequence[ProgramCase]) -> list[ProgramCase]:
        """The inputs that the solution takes in its stride, each with its output."""
        cases = []
        for case, outcome in zip(inputs, self._trials.run(self._code, inputs, loops=10), strict=False):
            is_sound = outcome.status == "finished" and outcome.exit_code == abs(case.exit_code or 0)
            has_accident = ACCIDENT.search(outcome.stdout) or outcome.stderr
            if is_sound and (self._shows_accidents or not has_accident):
                written = self._written(case, outcome.stdout)
                cases += [written] if written and passes(written, outcome, self._casebook.compare) else []
        return self._read_to_the_end(cases) if self._reads_all else cases

    def _read_to_the_end(self, cases: Sequence[ProgramCase]) -> list[ProgramCase]:
        """Those that the solution no longer passes without their last word."""
        cut = [replace(case, input=re.sub(r"\s*\S+\s*\Z", "\n", case.input)) for case in cases]
        return [cases[rank] for rank in sorted(self._trials.failures(self._code, cut, loops=10))]

    def _valid(self, draws: Iterator[ProgramCase], count: int) -> list[ProgramCase]:
        """Cases on which any right program should agree with the solution, whatever its rounding errors."""
        longest = max(LONGEST_INPUT, 2 * min(len(case.input) for case in self._own))
        count = min(count, self._most_inputs)
        cases: list[ProgramCase] = []
        for _ in range(4):
            if len(cases) < count * 0.8:
                cases += self._answered([case for case in islice(draws, count) if len(case.input) <= longest])
        cases = cases[:count]
        fragile: set[int] = set()
        for code in probes.shaken(self._code):
            failed = self._trials.failures(code, cases, loops=10)
            # A solution that prints its floats in full fails them all, and its teacher wants it so.
            if 2 * len(failed) < len(cases):
                fragile |= failed
        return [case for rank, case in enumerate(cases) if rank not in fragile]

    def _failures(
        self, mutants: Sequence[Mutant], cases: Sequence[ProgramCase], holes: Holes
    ) -> dict[Mutant, set[int]]:
        """For those that there is time for."""

        def failures(mutant: Mutant) -> set[int] | None:
            return self._trials.failures(mutant.code, cases) if time.monotonic() < self._deadline else None

        found = dict(zip(mutants, self._trials.each(failures, mutants), strict=True))
        holes.untried = max(holes.untried, sum(failed is None for failed in found.values()))
        return {mutant: failed for mutant, failed in found.items() if failed is not None}

    def _stopped(
        self, mutants: Sequence[Mutant], pool: Sequence[ProgramCase], holes: Holes
    ) -> dict[Mutant, set[int]]:
        """The mutants that fail on some of these cases, with the ranks of those."""
        stopped: dict[Mutant, set[int]] = {}
        for start, end in ((0, ROUNDS[0]), (ROUNDS[0], len(pool))):
            left = [mutant for mutant in mutants if mutant not in stopped and pool[start:end]]
            for mutant, failed in self._failures(left, pool[start:end], holes).items():
                if failed:
                    stopped[mutant] = {start + rank for rank in failed}
        return {mutant: stopped[mutant] for mutant in mutants if mutant in stopped}

    def _first_failures(
        self, mutants: Iterable[Mutant], cases: Sequence[ProgramCase]
    ) -> dict[Mutant, int | None]:
        def first(mutant: Mutant) -> int | None:
            return min(self._trials.failures(mutant.code, cases), default=None)

        return dict(zip(mutants, self._trials.each(first, mutants), strict=True))


def _chosen(pool: Sequence[ProgramCase], needs: list[set[int]], wishes: list[set[int]]) -> list[ProgramCase]:
    """Few cases that meet every need, as many wishes as they can, and then the needs a second time.

    People write other programs than the solution, with slips that none of its mutants can have. So the room
    that is left goes to the inputs with most different values, on which most slips show.
    """
    if not (needs or wishes):
        return []
    ranks = _cover([*needs, *wishes], pool, FEW_CASES - RICH_CASES)
    ranks += _cover([need for need in needs if need.isdisjoint(ranks)], pool, MOST_CASES - len(ranks))
    by_richness = sorted(
        range(len(pool)), key=lambda rank: -len({*" ".join([pool[rank].input, *pool[rank].outputs]).split()})
    )
    richest = [rank for rank in by_richness if rank not in ranks][: ROUNDS[0] // 2]
    once = [need - {*ranks} for need in needs if len(need & {*ranks}) == 1]
    for _ in range(min(FEW_CASES - len(ranks), len(richest))):
        left = [each for each in (*once, *wishes) if each.isdisjoint(ranks)]
        ranks.append(max(richest, key=lambda rank: sum(rank in each for each in left)))
        richest.remove(ranks[-1])
        if len(ranks) >= FEW_CASES // 2 + 1 and not left:
            break
    return sorted((pool[rank] for rank in ranks), key=lambda case: len(case.input))


def _cover(needs: Sequence[set[int]], pool: Sequence[ProgramCase], most: int) -> list[int]:
    """Each time, the shortest case that meets most needs. A need is the ranks of those that meet it."""
    ranks: list[int] = []
    while len(ranks) < most and (needs := [need for need in needs if need and need.isdisjoint(ranks)]):
        ranks.append(
            min(
                set().union(*needs),
                key=lambda rank: (-sum(rank in need for need in needs), len(pool[rank].input), rank),
            )
        )
    return ranks


def _mutants(code: str) -> list[Mutant]:
    """An `assert` says which inputs are valid, so a change to it is no slip."""
    asserts = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Assert))
    spared = {line for node in asserts for line in range(node.lineno, (node.end_lineno or 0) + 1)}
    mutants = (mutant for mutant in mutants_of(code, slips=True) if mutant.line not in spared)
    return sorted((mutant for mutant in mutants if compiles(mutant.code)), key=lambda mutant: mutant.line)


def _compiled(helpers: Files) -> dict[str, bytes]:
    """Their bytecode. A helper is imported anew for each input, and may be far longer than the solution."""
    files = {}
    for name, source in helpers.items():
        with contextlib.suppress(SyntaxError, ValueError):
            code = marshal.dumps(compile(source, name, "exec", dont_inherit=True))
            # The header of a file that is taken without a look at its source (PEP 552).
            header = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
            files[f"__pycache__/{name.removesuffix('.py')}.{sys.implementation.cache_tag}.pyc"] = (
                header + code
            )
    return files
