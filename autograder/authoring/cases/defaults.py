"""Choose the cases that an exercise gets from its `draw` alone.

They are edge cases, inputs on which a mutant fails ("witnesses"), and broad cases: ordinary inputs of every
size, aimed at no mistake in particular.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations, islice
from statistics import fmean

from autograder.authoring.cases.idle_traits import idle_traits
from autograder.authoring.cases.search import DEFAULT_RULE, CaseSearch, DrawnCase
from autograder.authoring.cases.traits import (
    ACCIDENTAL_KINDS,
    EXPLANATORY_KINDS,
    STRUCTURAL_KINDS,
    Trait,
    answer_trait,
)
from autograder.messages import joined, say

# The sizes of the broad cases that are chosen for their mix of traits, and of those kept as they are drawn.
MIXED_SIZES = (2, 2, 3, 3, 4, 5, 6, 8, 10, 10)
PLAIN_SIZES = (2, 3, 4, 5, 6, 8, 10, 10)
FEWEST_CASES = 36
# An exercise with up to this many different answers, such as true and false, gets cases for each answer.
FEW_ANSWERS = 8
# A trait that less than this share of the inputs have is rare enough to give a case its title.
RARE_SHARE = 0.1
# A trait that this share of the inputs have, such as being sorted in a binary search, makes no edge case.
USUAL_SHARE = 0.7
# Each mutant must fail this many cases: a student's version of the same slip may fail only some of them.
CASES_PER_MUTANT = 3
# Where no input has this many characters, inputs are a number or two, and none is "small" or "large".
SHORTEST_SIZED_INPUT = 15


class DefaultCases:
    """Adds the default cases to those that a search has already chosen."""

    def __init__(self, search: CaseSearch) -> None:
        self._search, self._harness = search, search.harness
        # The inputs of the exercise's own draw, from the shortest to the longest.
        self._pool = sorted((drawn for drawn in search.pool if not drawn.source), key=lambda x: x.effort)
        answer_counts = Counter(answer_trait(drawn.case) for drawn in self._pool)
        self._has_few_answers = len(answer_counts) <= FEW_ANSWERS and None not in answer_counts
        # A frequent answer, such as -1 for "not found", counts as a trait.
        least = 0 if self._has_few_answers else RARE_SHARE * len(self._pool)
        self._answer_traits = [answer for answer, count in answer_counts.items() if answer and count >= least]
        self._traits_by_input: dict[str, list[Trait]] = {}
        trait_counts = Counter(trait for drawn in self._pool for trait in self._all_traits(drawn))
        self._shares = {trait: count / len(self._pool) for trait, count in trait_counts.items()}
        sample = [drawn.case for drawn in self._pool[::10] + self._pool[-10:]]
        # A non-answer that never fails is what the exercise asks for.
        self._non_answers = [each for each in search.non_answers.values() if any(map(each.fails, sample))]

    def add(self) -> None:
        self._add_edges()
        # Witnesses come before the broad cases, so that each mutant gets a small case to fail first.
        for witness in self._search.witnesses():
            self._choose_first([witness])
        self._add_extremes()
        self._add_mixed()
        self._add_plain()
        self._add_near_misses()
        self._add_further_witnesses()
        self._sort_and_name()

    def _all_traits(self, drawn: DrawnCase) -> list[Trait]:
        if drawn.text not in self._traits_by_input:
            traits, answer = self._harness.traits(drawn.case), answer_trait(drawn.case)
            if answer and answer in self._answer_traits and answer not in traits:
                traits.append(answer)
            self._traits_by_input[drawn.text] = traits
        return self._traits_by_input[drawn.text]

    def _edge_traits(self, drawn: DrawnCase) -> list[Trait]:
        """The traits of an input, without those that most inputs have."""
        return [trait for trait in self._all_traits(drawn) if self._shares.get(trait, 0) < USUAL_SHARE]

    def _explanatory_traits(self, drawn: DrawnCase) -> list[Trait]:
        """The edge traits of an input that are worth telling a student about."""
        return [trait for trait in self._edge_traits(drawn) if trait.kind in (*EXPLANATORY_KINDS, "answer")]

    def _choose_first(self, candidates: Iterable[DrawnCase], title_trait: Trait | None = None) -> None:
        """Make a case of the first usable candidate. By default it will be named after a rare trait."""
        if drawn := next(filter(self._search.is_usable, candidates), None):
            title_trait = title_trait or self._unused_rare_trait(drawn)
            self._search.chosen.append(replace(drawn, rule=DEFAULT_RULE, title_trait=title_trait))

    def _unused_rare_trait(self, drawn: DrawnCase) -> Trait | None:
        """A rare trait of this input after which no case is named yet."""
        used = {other.title_trait for other in self._search.chosen}
        for trait in self._explanatory_traits(drawn):
            if trait not in used and self._shares.get(trait, 0) < RARE_SHARE:
                return trait
        return None

    def _add_edges(self) -> None:
        """Add the shortest input, then cases for each edge trait, the rarest first.

        An edge trait is something special about an input, such as an empty list, that most inputs lack.
        A case is "easy" if a constant answer, or the input given back unchanged, passes it. Each trait gets
        a case that is not easy. It gets an easy one too if it has no other, or if easy inputs are common.
        For example, a search must be tested on absent targets, although always answering -1 passes those.
        """
        search, shortest = self._search, self._pool[0]
        self._choose_first([shortest], next(iter(self._edge_traits(shortest)), None))
        is_easy = {drawn.text: search.is_easy(drawn.case) for drawn in self._pool + search.chosen}
        are_easy_inputs_common = fmean(is_easy.values()) > 3 * RARE_SHARE
        edge_traits = [trait for trait, share in self._shares.items() if share < USUAL_SHARE]
        for trait in sorted(edge_traits, key=lambda trait: self._shares[trait]):
            for wants_easy in (False, True):
                covered = {is_easy[drawn.text] for drawn in search.chosen if self._tests(drawn, trait)}
                if wants_easy in covered or (wants_easy and covered and not are_easy_inputs_common):
                    continue
                fitting = (x for x in self._pool if self._tests(x, trait) and is_easy[x.text] == wants_easy)
                # An input that is special in one way only makes the clearest failure.
                plainest_first = sorted(islice(fitting, 10), key=lambda x: len(self._edge_traits(x)))
                self._choose_first(plainest_first, trait)

    def _tests(self, drawn: DrawnCase, trait: Trait) -> bool:
        """Whether an input puts a trait to the test. An input with an empty list tests nothing but that."""
        if trait not in self._edge_traits(drawn):
            return False
        return self._harness.traits(drawn.case, ["empty"]) in ([], [trait])

    def _add_extremes(self) -> None:
        """Add the inputs with the lowest and the highest numbers, the longest one, and three large ones."""

        def mean_of_last_numbers(drawn: DrawnCase) -> float:
            numbers = re.findall(r"-?\d+(?:\.\d+)?", drawn.text)[-20:]
            # A very large integer fits no float.
            return fmean([float(number[:100]) for number in numbers] or [0])

        lowest_first = sorted(self._pool, key=mean_of_last_numbers)
        for drawn in (lowest_first[0], lowest_first[-1], self._pool[-1]):
            self._choose_first([drawn])
        # Code that stops its work too early is best exposed by a large input that no non-answer passes.
        largest = self._of_size(max(drawn.size for drawn in self._pool))
        for _ in range(3):
            self._choose_first(x for x in largest if all(each.fails(x.case) for each in self._non_answers))

    def _add_mixed(self) -> None:
        """For each size, add the input with the most combinations of traits that no case as large has."""
        for size in MIXED_SIZES:
            covered: set[tuple[Trait | None, Trait | None]] = set()
            for drawn in self._search.chosen:
                if drawn.size >= size:
                    covered |= self._trait_pairs(drawn)
            ranked = sorted(self._of_size(size), key=lambda drawn: -len(self._trait_pairs(drawn) - covered))
            self._choose_first(self._hardest_to_guess_first(ranked, size))

    def _add_plain(self) -> None:
        """Add an unbiased input of each size, and go round the sizes again while cases are too few."""
        for rank, size in enumerate(4 * PLAIN_SIZES):
            if rank < len(PLAIN_SIZES) or len(self._search.chosen) < FEWEST_CASES:
                draws = list(self._search.draws("", size, 30, f"plain/{rank}"))
                # Prefer the longer of the first two, since the edge cases are short already.
                draws[:2] = sorted(draws[:2], key=lambda drawn: drawn.effort, reverse=True)
                self._choose_first(self._hardest_to_guess_first([*draws, *self._of_size(size)], size))

    def _of_size(self, size: int) -> list[DrawnCase]:
        """The pool's inputs of one size, starting with those that have the most distinct values."""
        inputs = (drawn for drawn in reversed(self._pool) if drawn.size == size)
        return sorted(inputs, key=lambda drawn: -len(set(drawn.text.split())))

    def _trait_pairs(self, drawn: DrawnCase) -> set[tuple[Trait | None, Trait | None]]:
        """Each two edge traits of an input. A trait also counts by itself, paired with None."""
        return set(combinations([None, *self._edge_traits(drawn)], 2))

    def _hardest_to_guess_first(self, candidates: list[DrawnCase], size: int) -> Iterator[DrawnCase]:
        """Put first the candidates that fail the non-answers which pass too many cases of about this size."""
        cases = [drawn.case for drawn in self._search.chosen if abs(drawn.size - size) <= size // 3]
        least_failures = (0.5 if self._has_few_answers else 0.7) * len(cases)
        lucky = [each for each in self._non_answers if sum(map(each.fails, cases)) <= least_failures]
        yield from (drawn for drawn in candidates if all(each.fails(drawn.case) for each in lucky))
        yield from candidates

    def _add_near_misses(self) -> None:
        """Where answers are few, add inputs that are one small change away from having another answer."""
        if not self._has_few_answers:
            return
        for answer in self._answer_traits:
            having = [drawn for drawn in self._pool if answer_trait(drawn.case) == answer]
            for long_input in (having[len(having) * 3 // 4], having[-1], having[len(having) * 9 // 10]):
                neighbours = self._search.neighbours(long_input, 40)
                self._choose_first(other for other in neighbours if answer_trait(other.case) != answer)

    def _add_further_witnesses(self) -> None:
        """Add long inputs until each mutant or non-answer that fails a case fails `CASES_PER_MUTANT`."""
        for wrong in self._search.mutants_and_non_answers():
            failed = (drawn for drawn in self._search.chosen if wrong.fails(drawn.case))
            failures = len(list(islice(failed, CASES_PER_MUTANT)))
            if not failures:
                continue
            # A second empty or one-item list would test nothing new.
            witnesses = (
                drawn
                for drawn in reversed(self._pool)
                if wrong.fails(drawn.case) and not self._harness.traits(drawn.case, ["empty", "single"])
            )
            for _ in range(CASES_PER_MUTANT - failures):
                self._choose_first(witnesses)

    def _sort_and_name(self) -> None:
        """Put the examples and the rules' cases first, and the rest from short to long. Note their traits."""
        search = self._search
        samples = {sample.id for sample in search.exercise.samples}

        def position(drawn: DrawnCase) -> tuple[int, ...]:
            return drawn.effort if drawn.rule == DEFAULT_RULE or drawn.source in samples else ()

        ordered = sorted(search.chosen, key=position)
        idle = idle_traits(self._harness, [drawn.case for drawn in self._pool])
        unsaid = idle | self._guaranteed_order()
        search.chosen = []
        for drawn in ordered:
            traits = dict.fromkeys(
                [*self._harness.loose_traits(drawn.case), *self._explanatory_traits(drawn)]
            )
            drawn = replace(drawn, traits=tuple(trait for trait in traits if trait not in unsaid))
            if drawn.rule == DEFAULT_RULE:
                drawn = search.named(drawn, DEFAULT_RULE, self._title(drawn, idle))
            search.chosen.append(drawn)

    def _title(self, drawn: DrawnCase, idle: set[Trait]) -> str:
        """A default case's title: its title trait unless that is `idle`, and else the length of its input."""
        if (trait := drawn.title_trait) and trait not in idle:
            structure = [x for x in self._harness.traits(drawn.case, STRUCTURAL_KINDS) if x not in idle]
            if structure and trait.kind in ACCIDENTAL_KINDS and not self._harness.is_program:
                return joined([structure[0].message(), trait.message()])
            return trait.message()
        longest = len(self._pool[-1].text)
        if longest < SHORTEST_SIZED_INPUT:
            return say("case.other")
        length = len(drawn.text) / longest
        return say("case.small" if length < 0.3 else "case.medium" if length < 0.7 else "case.large")

    def _guaranteed_order(self) -> set[Trait]:
        """The traits "ascending" and "descending" of lists that `draw` always sorts. They explain nothing."""
        orders = []
        for drawn in self._pool[-100:]:
            if not self._harness.traits(drawn.case, ["all-equal"]):
                orders.append(set(self._harness.traits(drawn.case, ["ascending", "descending"])))
        return set.intersection(*orders) if orders else set()
