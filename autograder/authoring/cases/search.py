"""Find an exercise's cases: its examples, its samples, and the smallest inputs that expose its mistakes.

An input *exposes* wrong code if that code fails on it. It is then a *witness* that the code is wrong.
"""

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice
from random import Random
from typing import Any

from autograder.authoring import Draw, Rule
from autograder.authoring.cases.choices import BiasedChoices, Choices
from autograder.authoring.cases.classes import checks_nothing
from autograder.authoring.cases.harness import Candidate, Harness, MistakeCounter, input_text
from autograder.authoring.cases.mutants import Mutant, mutants_of
from autograder.authoring.cases.traits import Trait
from autograder.evidence.class_results import MethodResults
from autograder.evidence.fingerprints import Behaviour, behaviour_of
from autograder.evidence.results import NonAnswer, echoes
from autograder.judge import Judged, passes, worst_outcome
from autograder.messages import Message, concatenated, identity, say
from autograder.model import EXAMPLE, CannotGrade, Case, Casebook, Guide, Limits, Outcome

# How many inputs of each size are drawn to expose a rule's mistakes. The small sizes are tried first.
DRAWS_BY_SIZE = {1: 300, 2: 400, 3: 500, 4: 300, 6: 150, 10: 60}
# The largest size of input that a student can work out by hand.
HAND_SIZE = 3
# How many equally good inputs are compared before one is chosen for a rule.
SHORTLIST_LENGTH = 16
MAX_SHRINK_TRIES = 1500
# The pool of inputs has this many plain draws, shared out between the sizes.
POOL_DRAWS = 400
POOL_SHARE_BY_SIZE = {1: 0.2, 2: 0.25, 3: 0.25, 5: 0.2, 10: 0.1}
# For an exercise with default cases, the pool also has this many biased draws of each size.
BIASED_DRAWS_BY_SIZE = {1: 250, 2: 250, 3: 200, 4: 100, 5: 100, 6: 80, 7: 40, 8: 60, 9: 40, 10: 80}
# What the note of a default case has in place of a rule's id.
DEFAULT_RULE = "default"
# The non-answer that always gives the commonest result.
CONSTANT = NonAnswer("one constant", takes_no_work=True)
CONSTANT_METHODS = NonAnswer("one constant for each method", takes_no_work=True)
MUTANT_LIMITS = Limits(seconds=0.5, memory_mb=256, output_kb=256)


@dataclass(frozen=True)
class DrawnCase:
    """A case, with the input as `draw` gave it and all that its `CaseNote` will say.

    `source` is the id of the rule or sample whose draw made the input. It is empty for the exercise's draw.
    `rule` is the id of the rule or sample that the case checks. `choices` can draw the input again.
    `title_trait` is the trait after which a default case is named, if any.
    """

    drawn: Any
    case: Case
    source: str = ""
    size: int = 2
    choices: Choices | None = None
    step: str = ""
    isolates: bool = False
    id: str = ""
    rule: str = ""
    traits: tuple[Trait, ...] = ()
    title_trait: Trait | None = None

    @cached_property
    def text(self) -> str:
        return input_text(self.case)

    @cached_property
    def effort(self) -> tuple[int, int]:
        """How hard the input is to work out by hand: its length, then the sum of its digits."""
        return len(self.text), sum(map(int, re.findall(r"\d", self.text)))


class CaseSearch:
    """Draws an exercise's inputs, and gathers in `chosen` the ones that become its cases.

    Visible cases are drawn with no `seed`, and hidden ones with the course's.
    """

    def __init__(self, harness: Harness, seed: str = "") -> None:
        self.harness = harness
        self.exercise = harness.exercise
        self.seed = seed
        self.chosen: list[DrawnCase] = []
        self._title_counts: Counter[str] = Counter()
        # The outcomes of the listed mistakes, by the mistake's id and the input's text.
        self._outcomes: dict[tuple[str, str], Outcome] = {}

    # Drawing inputs

    def draws(self, source: str, size: int, count: int, purpose: str = "") -> Iterator[DrawnCase]:
        """Draw `count` inputs, and yield the fair ones.

        Each source, size and purpose has its own seed, so that a change to one rule leaves the others' cases.
        The words that go into a seed, here and elsewhere, must never change: they decide the cases.
        """
        chance = Random(f"{self.seed}/{self.harness.name}/{source}/{size}/{purpose}")
        for _ in range(count):
            if drawn := self._draw_one(source, size, Choices(chance)):
                yield drawn

    def biased_draws(self, size: int) -> list[DrawnCase]:
        """Distinct inputs that the exercise's `draw` can give, drawn with a bias towards edge cases."""
        chance = Random(f"{self.seed}/{self.harness.name}/leaning/{size}")
        by_text = {}
        for _ in range(BIASED_DRAWS_BY_SIZE[size]):
            if drawn := self._draw_one("", size, BiasedChoices(chance, self.harness.notable_numbers)):
                by_text[drawn.text] = drawn
        return list(by_text.values())

    def neighbours(self, original: DrawnCase, count: int) -> Iterator[DrawnCase]:
        """Up to `count` inputs that differ from the original by a single random choice."""
        choices = original.choices
        if not (choices and choices.made):
            return
        chance = Random(original.text)
        for _ in range(count):
            made = list(choices.made)
            at = chance.randrange(len(made))
            made[at] = chance.choice(
                [max(0, made[at] - 1), made[at] + 1, chance.randrange(choices.options[at])]
            )
            if neighbour := self._draw_one(original.source, original.size, Choices(replay=made)):
                yield neighbour

    @cached_property
    def pool(self) -> list[DrawnCase]:
        """The candidates for cases: several hundred random inputs of every size, small ones first."""
        sources = [rule.id for rule in self.exercise.rules if rule.draw]
        pool: list[DrawnCase] = []
        for size, share in POOL_SHARE_BY_SIZE.items():
            pool += self.draws("", size, int(POOL_DRAWS * share), "wide")
            for source in sources:
                pool += self.draws(source, size, 1 + int(POOL_DRAWS * share / len(sources)), "wide")
        if self.exercise.default_cases:
            for size in BIASED_DRAWS_BY_SIZE:
                pool += self.biased_draws(size)
            # An input that several sizes give is kept once, with the smallest of them.
            largest_first = sorted(pool, key=lambda drawn: -drawn.size)
            by_text = {drawn.text: drawn for drawn in largest_first}
            pool = sorted(by_text.values(), key=lambda drawn: (drawn.size, drawn.effort))
        if all(drawn.source for drawn in pool):
            raise self.harness.fault("`fair` refuses every input that `draw` gives")
        return pool

    def _draw_one(self, source: str, size: int, choices: Choices) -> DrawnCase | None:
        drawn = self.harness.fair_input(self._draw_of(source), choices, size)
        return None if drawn is None else DrawnCase(drawn, self.harness.case(drawn), source, size, choices)

    def _draw_of(self, source: str) -> Draw:
        draws = {rule.id: rule.draw for rule in self.exercise.rules}
        draws |= {sample.id: sample.draw for sample in self.exercise.samples}
        return draws.get(source) or self.exercise.draw

    def is_usable(self, drawn: DrawnCase) -> bool:
        """Whether an input is not among the chosen ones yet, and every right solution passes it.

        The lines of a class must also look at something, or any class would pass them.
        """
        is_new = all(drawn.text != other.text for other in self.chosen)
        return is_new and not checks_nothing(drawn.case) and self.harness.all_right_pass(drawn.case)

    def witness(self, shows: Callable[[Case], bool]) -> DrawnCase | None:
        """A usable input of the pool for which `shows` is true, made as small as it can be."""
        for drawn in self.pool:
            if shows(drawn.case) and self.is_usable(drawn):
                return self._shrink(drawn, shows)
        return None

    def _shrink(self, smallest: DrawnCase, still_serves: Callable[[Case], bool]) -> DrawnCase:
        """Replace an input by a smaller one that still serves, until none is found or the tries run out."""
        tries, seen = 0, {smallest.text}
        while smallest.choices:
            for simpler in islice(smallest.choices.simpler(), MAX_SHRINK_TRIES - tries):
                tries += 1
                drawn = self._draw_one(smallest.source, smallest.size, Choices(replay=simpler))
                if drawn and drawn.effort < smallest.effort and drawn.text not in seen:
                    seen.add(drawn.text)
                    if still_serves(drawn.case) and self.is_usable(drawn):
                        smallest = drawn
                        break
            else:
                break
        return smallest

    # Choosing the cases that the exercise's module declares

    def add_declared(self) -> None:
        """Choose the cases that the module's examples, rules and samples call for."""
        for rank, (title, example) in enumerate(self.exercise.examples.items(), 1):
            case = self.harness.case(example, title)
            if not (self.harness.is_fair(example) and self.harness.all_right_pass(case)):
                raise self.harness.fault(f"the example “{title}” is unfair, or fails a right solution")
            self.chosen.append(DrawnCase(example, case, id=f"{EXAMPLE}{rank}"))
        for rule in self.exercise.rules:
            if not rule.minor:
                self._cover(rule)
        for sample in self.exercise.samples:
            drawn = next(filter(self.is_usable, self.draws(sample.id, sample.size, 300)), None)
            if drawn is None:
                raise self.harness.fault(
                    f"no input drawn for “{sample.title}” is fair to every right solution"
                )
            self._choose(replace(drawn, isolates=bool(sample.step)), sample.id, sample.title, sample.step)
        for rule in self.exercise.rules:
            if rule.minor:
                self._cover(rule)
        self._tell_mistakes_apart()

    def named(self, drawn: DrawnCase, rule: str, title: str) -> DrawnCase:
        """Give a case an id and a title that no other has. A repeated title gets a rank, as in "ties (2)"."""
        self._title_counts[identity(title)] += 1
        rank = self._title_counts[identity(title)]
        if rank > 1:
            title = concatenated([title, f"({rank})"]) if isinstance(title, Message) else f"{title} ({rank})"
        earlier = sum(other.rule == rule for other in self.chosen)
        return replace(drawn, case=replace(drawn.case, name=title), id=f"{rule}/{earlier + 1}", rule=rule)

    def _choose(self, drawn: DrawnCase, rule: str, title: str, step: str = "") -> None:
        place = len(self.chosen)
        if drawn.size <= HAND_SIZE and not drawn.isolates:
            # The first failure is the one that a student sees, so small cases come before the samples.
            samples = {sample.id for sample in self.exercise.samples}
            place = next((at for at, other in enumerate(self.chosen) if other.source in samples), place)
        self.chosen.insert(place, self.named(replace(drawn, step=step), rule, title))

    def _cover(self, rule: Rule) -> None:
        """Choose cases until each of a rule's mistakes is exposed."""
        unexposed = {mistake.id for mistake in rule.mistakes}
        if rule.minor:
            for other in self.chosen:
                unexposed -= self.harness.exposed(other.case, unexposed)
        while unexposed:
            best, exposed = self._best_input(rule, unexposed)
            self._choose(best, rule.id, rule.title, rule.step)
            unexposed -= exposed
            for other in self.chosen:
                if other.step == rule.step:
                    unexposed -= self.harness.exposed(other.case, unexposed)

    def _best_input(self, rule: Rule, mistakes: set[str]) -> tuple[DrawnCase, set[str]]:
        """The best input for some mistakes of a rule, and which of them it exposes.

        The best exposes the most of these mistakes, then the fewest of other rules, then is the smallest.
        """
        shortlist = self._shortlist(rule, mistakes)
        # A case that fails for a reason from another step misleads more than for one from its own step.
        weights = {}
        for label, (other_rule, _) in self.exercise.mistakes.items():
            if other_rule is not rule:
                weights[label] = 1 if other_rule.step == rule.step else 3
        noise = MistakeCounter(self.harness, weights, counts_failures=True)
        best, least_noise = shortlist[0], sum(weights.values()) + 1
        for drawn in sorted(shortlist, key=lambda drawn: drawn.effort):
            level = noise.count(drawn.case, least_noise - 1)
            if level < least_noise:
                best, least_noise = drawn, level
        exposed = self.harness.exposed(best.case, mistakes)
        missed = MistakeCounter(self.harness, dict.fromkeys(sorted(exposed), 1), counts_failures=False)

        def is_as_good(case: Case) -> bool:
            return missed.count(case, 0) == 0 and noise.count(case, least_noise) <= least_noise

        return self._shrink(best, is_as_good), exposed

    def _shortlist(self, rule: Rule, mistakes: set[str]) -> list[DrawnCase]:
        """A few inputs that expose the most of these mistakes. Small ones are preferred."""
        counter = MistakeCounter(self.harness, dict.fromkeys(sorted(mistakes), 1), counts_failures=False)
        shortlist: list[DrawnCase] = []
        fewest_missed = len(mistakes) - 1
        for size, count in DRAWS_BY_SIZE.items():
            if shortlist and size > HAND_SIZE:
                break
            for drawn in self.draws(rule.id, size, count, min(mistakes)):
                # Once the list is full, only a better input is of use.
                ceiling = fewest_missed - 1 if len(shortlist) == SHORTLIST_LENGTH else fewest_missed
                if ceiling < 0:
                    break
                missed = counter.count(drawn.case, ceiling)
                if missed <= ceiling and self.is_usable(drawn):
                    if missed < fewest_missed:
                        shortlist, fewest_missed = [], missed
                    shortlist.append(drawn)
        if not shortlist:
            raise self.harness.fault(
                f"no fair input exposes the mistake {min(mistakes)}. Is it really wrong, and are the right "
                f"solutions right? If such inputs are rare, give the rule “{rule.title}” its own draw."
            )
        return shortlist

    def _tell_mistakes_apart(self) -> None:
        """Choose a case for each two mistakes that have different hints, but the same results so far."""
        cases = [drawn.case for drawn in self.chosen]
        fingerprints = {label: self.behaviour(label, cases).prints for label in self.harness.wrong}
        added: list[Case] = []
        for pair in combinations(fingerprints, 2):
            (first_rule, first), (second_rule, second) = (self.exercise.mistakes[label] for label in pair)
            if identity(first.hint) == identity(second.hint):
                continue
            if fingerprints[first.id] != fingerprints[second.id]:
                continue

            def differ(case: Case, pair: tuple[str, str] = pair) -> bool:
                return self.behaviour(pair[0], [case]).prints != self.behaviour(pair[1], [case]).prints

            if not any(map(differ, added)) and (witness := self.witness(differ)):
                rule = first_rule if self.harness.wrong[first.id].fails(witness.case) else second_rule
                self._choose(witness, rule.id, rule.title, rule.step)
                added.append(witness.case)

    # Wrong answers that nobody listed

    @cached_property
    def mutants(self) -> list[tuple[Mutant, Candidate]]:
        """The solution's mutants, ready to run, with their lines numbered as in the master's cell."""
        harness, loaded = self.harness, []
        for mutant in mutants_of(harness.solution.code, slips=self.exercise.default_cases):
            # A mutant that cannot even be loaded says nothing about the cases.
            with contextlib.suppress(CannotGrade):
                candidate = harness.load(mutant.code, "mutant", MUTANT_LIMITS, harness.loop_limit)
                loaded.append((replace(mutant, line=harness.cell_lines[mutant.line - 1]), candidate))
        return loaded

    @cached_property
    def non_answers(self) -> dict[NonAnswer, Candidate]:
        """The non-answers, ready to run: the commonest result, and copies of the input.

        One of them may happen to be right, as when the exercise is to reverse a list.
        """
        # These draws ignore the seed, so that visible and hidden cases face the same non-answers.
        unseeded = CaseSearch(self.harness)
        cases = [drawn.case for size in (2, 5) for drawn in unseeded.draws("", size, 15, "non-answers")]
        if not cases:
            return {}
        outcomes = list(map(self.harness.solution.run, cases))
        if self.harness.is_class:
            methods = MethodResults(cases, [outcome.value for outcome in outcomes])
            return {CONSTANT_METHODS: Candidate("", lambda case: Outcome(value=methods.constant_guess(case)))}
        counts = Counter(repr((run.value, run.stdout)) for run in outcomes)
        commonest = max(outcomes, key=lambda run: counts[repr((run.value, run.stdout))])

        def echoing(non_answer: NonAnswer) -> Candidate:
            def run(case: Case) -> Outcome:
                echo = echoes(case).get(non_answer)
                return Outcome(stdout=f"{echo}\n") if self.harness.is_program else Outcome(value=echo)

            return Candidate("", run)

        non_answers = {CONSTANT: Candidate("", lambda case: commonest)}
        return non_answers | {echo: echoing(echo) for echo in echoes(cases[0])}

    def is_easy(self, case: Case) -> bool:
        """Whether the commonest result, or the input given back unchanged, passes a case."""
        guesses = (guess for non_answer, guess in self.non_answers.items() if non_answer.takes_no_work)
        return not all(guess.fails(case) for guess in guesses)

    def mutants_and_non_answers(self) -> list[Candidate]:
        return [*(mutant for _, mutant in self.mutants), *self.non_answers.values()]

    def witnesses(self) -> Iterator[DrawnCase]:
        """A small input for each mutant or non-answer that passes the chosen cases, if one exposes it."""
        for wrong in self.mutants_and_non_answers():
            survives = not any(wrong.fails(drawn.case) for drawn in self.chosen)
            if survives and (witness := self.witness(wrong.fails)):
                yield witness

    def add_witnesses(self) -> None:
        for witness in self.witnesses():
            self._choose(witness, "mutant", say("case.special"))

    def behaviour(self, mistake: str, cases: Sequence[Case]) -> Behaviour:
        """What a listed mistake does on these cases, in the form that the diagnosis matches."""
        keys = [(mistake, input_text(case)) for case in cases]
        for key, case in zip(keys, cases, strict=True):
            if key not in self._outcomes:
                self._outcomes[key] = self.harness.wrong[mistake].run(case)
        outcomes = list(map(worst_outcome, cases, [self._outcomes[key] for key in keys]))
        passed = list(map(passes, cases, outcomes))
        casebook = Casebook(self.harness.name, cases, guide=Guide(parts=self.exercise.parts))
        return behaviour_of(Judged(casebook, outcomes, passed))
