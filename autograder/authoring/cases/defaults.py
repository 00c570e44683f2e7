"""The cases that an exercise gets from its `draw` alone: edge cases, mutants' cases, and broad ones."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations, islice
from statistics import fmean

from autograder.authoring.cases.search import DEFAULT, Found, Search
from autograder.authoring.cases.traits import CHANCE, SHAPES, TELLING, answer_trait
from autograder.messages import joined, say

# The sizes of the cases that are chosen for their mix of traits, and of those that are kept as they come.
MIXED_SIZES = (2, 2, 3, 3, 4, 5, 6, 8, 10, 10)
PLAIN_SIZES = (2, 3, 4, 5, 6, 8, 10, 10)
FEWEST_CASES = 36
# Where there are no more answers than this, each is a kind of case: true and false, the names of grades.
FEW_ANSWERS = 8
# Shares of the inputs. A rare trait names a case, and a usual one, such as being sorted, is no edge.
RARE, USUAL = 0.1, 0.7
# A mutant that few inputs expose stands for many mistakes, which may each fail on only some of those.
CASES_PER_MUTANT = 3


class Defaults:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._pool = sorted((found for found in search.wide() if not found.source), key=lambda x: x.weight)
        answers = Counter(answer_trait(found.case) for found in self._pool)
        self._has_few_answers = len(answers) <= FEW_ANSWERS and "" not in answers
        # An answer that is not rare, such as -1 for "not found", is a trait too.
        least = 0 if self._has_few_answers else RARE * len(self._pool)
        self._answers = [answer for answer, count in answers.items() if answer and count >= least]
        self._known: dict[str, list[str]] = {}
        counts = Counter(trait for found in self._pool for trait in self._all_traits(found))
        self._shares = {trait: count / len(self._pool) for trait, count in counts.items()}
        sample = [found.case for found in self._pool[::10] + self._pool[-10:]]
        self._guesses = [guess for guess in search.non_answers.values() if any(map(guess.fails, sample))]

    def add(self) -> None:
        self._add_edges()
        # Before the broad cases, so that the first failure that a student sees is a small one.
        for found in self._search.witnesses():
            self._keep_first([found])
        self._add_extremes()
        self._add_broad()
        self._add_near_misses()
        self._add_further_witnesses()
        self._put_in_order()

    def _all_traits(self, found: Found) -> list[str]:
        if found.text not in self._known:
            answer = [answer_trait(found.case)]
            self._known[found.text] = self._search.bench.traits(found.case) + [
                x for x in answer if x in self._answers
            ]
        return self._known[found.text]

    def _traits(self, found: Found) -> list[str]:
        return [trait for trait in self._all_traits(found) if self._shares.get(trait, 0) < USUAL]

    def _telling_traits(self, found: Found) -> list[str]:
        telling = [*self._search.bench.traits(found.case, TELLING), *self._answers]
        return [trait for trait in self._traits(found) if trait in telling]

    def _keep_first(self, candidates: Iterable[Found], title: str = "") -> Found | None:
        """With no title, the case is named after a rare trait, or else after its length."""
        if found := next(filter(self._search.is_usable, candidates), None):
            titles = {other.case.name for other in self._search.found}
            unused = (trait for trait in self._telling_traits(found) if trait not in titles)
            rare = (trait for trait in unused if self._shares.get(trait, 0) < RARE)
            length = found.weight[0] / self._pool[-1].weight[0]
            by_length = "case.small" if length < 0.3 else "case.medium" if length < 0.7 else "case.large"
            # Where the input is a number or two, its length says nothing.
            is_brief = self._pool[-1].weight[0] < 15
            case = replace(found.case, name=title or next(rare, say("case.other" if is_brief else by_length)))
            self._search.found.append(replace(found, case=case, rule=DEFAULT))
        return found

    def _add_edges(self) -> None:
        """Each trait gets a case whose answer takes work, and one with the usual answer, if any is."""
        self._keep_first(self._pool[:1], next(iter(self._traits(self._pool[0])), ""))
        is_easy = {found.text: self._search.is_easy(found.case) for found in self._pool + self._search.found}
        has_usual_answer = fmean(is_easy.values()) > 3 * RARE
        for trait in sorted(
            (x for x in self._shares if self._shares[x] < USUAL), key=self._shares.__getitem__
        ):
            for easy in (False, True):
                met = [is_easy[found.text] for found in self._search.found if self._shows(found, trait)]
                if easy not in met and not (easy and met and not has_usual_answer):
                    having = (x for x in self._pool if self._shows(x, trait) and is_easy[x.text] == easy)
                    # An input that is special in one way only makes the plainest failure.
                    self._keep_first(sorted(islice(having, 10), key=lambda x: len(self._traits(x))), trait)

    def _shows(self, found: Found, trait: str) -> bool:
        """Beside an empty list, nothing else is put to the test."""
        return trait in self._traits(found) and self._search.bench.traits(found.case, ["empty"]) in (
            [],
            [trait],
        )

    def _add_extremes(self) -> None:
        def level(found: Found) -> float:
            return fmean(list(map(float, re.findall(r"-?\d+(?:\.\d+)?", found.text)[-20:])) or [0])

        by_level = sorted(self._pool, key=level)
        for found in (by_level[0], by_level[-1], self._pool[-1]):
            self._keep_first([found])
        # Work that grows with the input is most likely to be cut short on the largest one that takes any.
        largest = self._of_size(max(found.size for found in self._pool))
        for _ in range(3):
            self._keep_first(x for x in largest if all(guess.fails(x.case) for guess in self._guesses))

    def _add_broad(self) -> None:
        search = self._search
        for size in MIXED_SIZES:
            met = {pair for found in search.found if found.size >= size for pair in self._pairs(found)}
            ranked = sorted(self._of_size(size), key=lambda found: -len(self._pairs(found) - met))
            self._keep_first(self._unguessed_first(ranked, size))
        for rank, size in enumerate(4 * PLAIN_SIZES):
            if rank < len(PLAIN_SIZES) or len(search.found) < FEWEST_CASES:
                drawn = list(search.draws("", size, 30, f"plain/{rank}"))
                # The edges have the shortest inputs already.
                drawn[:2] = sorted(drawn[:2], key=lambda found: found.weight, reverse=True)
                self._keep_first(self._unguessed_first([*drawn, *self._of_size(size)], size))

    def _of_size(self, size: int) -> list[Found]:
        """Those with the most distinct values come first."""
        drawn = (found for found in reversed(self._pool) if found.size == size)
        return sorted(drawn, key=lambda found: -len(set(found.text.split())))

    def _pairs(self, found: Found) -> set[tuple[str, str]]:
        return set(combinations(["", *self._traits(found)], 2))

    def _unguessed_first(self, candidates: list[Found], size: int) -> Iterator[Found]:
        """A non-answer must not get much more than its share of the cases of about this size."""
        cases = [found.case for found in self._search.found if abs(found.size - size) <= size // 3]
        failing = 0.5 if self._has_few_answers else 0.7
        lucky = [x for x in self._guesses if sum(map(x.fails, cases)) <= failing * len(cases)]
        yield from (found for found in candidates if all(guess.fails(found.case) for guess in lucky))
        yield from candidates

    def _add_near_misses(self) -> None:
        """Where the answer is a verdict, one small change to the input must be able to turn it."""
        for answer in self._answers if self._has_few_answers else ():
            having = [found for found in self._pool if answer_trait(found.case) == answer]
            for found in (having[len(having) * 3 // 4], having[-1], having[len(having) * 9 // 10]):
                others = self._search.neighbours(found, 40)
                self._keep_first(other for other in others if answer_trait(other.case) != answer)

    def _add_further_witnesses(self) -> None:
        search = self._search
        for wrong in search.wrong_variants():
            exposing = list(islice((x for x in search.found if wrong.fails(x.case)), CASES_PER_MUTANT))
            others = (found for found in self._pool[::-1] if wrong.fails(found.case))
            for _ in range(CASES_PER_MUTANT - len(exposing) if exposing else 0):
                # One empty or one-item list is like another.
                self._keep_first(
                    found for found in others if not search.bench.traits(found.case, ["empty", "single"])
                )

    def _put_in_order(self) -> None:
        """The examples and the rules' cases keep the lead. The rest go from short to long."""
        search = self._search
        samples = {sample.id for sample in search.exercise.samples}
        ordered = sorted(
            search.found, key=lambda x: x.weight if x.rule == DEFAULT or x.source in samples else ()
        )
        search.found, promised = [], self._promised_order()
        for found in ordered:
            traits = dict.fromkeys([*search.bench.wider_traits(found.case), *self._telling_traits(found)])
            found = replace(found, traits=tuple(trait for trait in traits if trait not in promised))
            search.found.append(
                search.named(found, DEFAULT, self._title(found)) if found.rule == DEFAULT else found
            )

    def _title(self, found: Found) -> str:
        bench, title = self._search.bench, found.case.name
        shapes = bench.traits(found.case, SHAPES)
        is_chance = not bench.is_program and title in bench.traits(found.case, CHANCE)
        return joined([shapes[0], title]) if shapes and is_chance else title

    def _promised_order(self) -> set[str]:
        """A list that `draw` always sorts explains no failure by being sorted."""
        bench = self._search.bench
        longest = [x.case for x in self._pool[-100:] if not bench.traits(x.case, ["all-equal"])]
        orders = [set(bench.traits(case, ["ascending", "descending"])) for case in longest]
        return set.intersection(*orders) if orders else set()
