"""Find an exercise's cases: its examples, the smallest inputs that expose its mistakes, and broad ones."""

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
from autograder.authoring.bench import Bench, Candidate, Tally, input_text
from autograder.authoring.mutants import Mutant, mutants_of
from autograder.authoring.shrinking import Choices, Leaning
from autograder.evidence.fingerprints import Behaviour, behaviour_of
from autograder.evidence.results import echoes
from autograder.judge import Judged, passes
from autograder.messages import say
from autograder.model import CannotGrade, Case, Casebook, Guide, Limits, Outcome

# Sizes to try and how many draws of each: small ones first, large ones only for what they alone expose.
LADDER = ((1, 300), (2, 400), (3, 500), (4, 300), (6, 150), (10, 60))
HAND_SIZE = 3
CONTENDERS = 16
MAX_SHRINK_TRIES = 1500
WIDE_DRAWS = 400
# For default cases: how many leaning draws of each size, and what their notes have for a rule.
LEANING_DRAWS = {1: 250, 2: 250, 3: 200, 4: 100, 5: 100, 6: 80, 7: 40, 8: 60, 9: 40, 10: 80}
DEFAULT = "default"
CONSTANT = "one constant"
MUTANT_LIMITS = Limits(seconds=0.5, memory_mb=256, output_kb=256)


@dataclass(frozen=True)
class Found:
    """A case and where it comes from.

    `source` is the id of the rule or sample whose draw made it, and `rule` that of the one that it checks.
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
    traits: tuple[str, ...] = ()

    @cached_property
    def text(self) -> str:
        return input_text(self.case)

    @cached_property
    def weight(self) -> tuple[int, int]:
        """How hard the input is to work by hand: its length, then the size of its numbers."""
        return len(self.text), sum(map(int, re.findall(r"\d", self.text)))


def takes_no_work(non_answer: str) -> bool:
    """The others, such as an argument reversed, may be what an exercise asks for."""
    return non_answer == CONSTANT or non_answer.endswith("unchanged")


class Search:
    def __init__(self, bench: Bench, seed: str = "") -> None:
        self.bench = bench
        self.exercise = bench.exercise
        self.seed = seed
        self.found: list[Found] = []
        self._titles: dict[str, int] = {}
        self._wide: list[Found] = []
        self._outcomes: dict[tuple[str, str], Outcome] = {}

    def draw_of(self, source: str) -> Draw:
        own = {item.id: item.draw for item in self.exercise.rules}
        own |= {item.id: item.draw for item in self.exercise.samples}
        return own.get(source) or self.exercise.draw

    def draws(self, source: str, size: int, count: int, purpose: str = "") -> Iterator[Found]:
        """Each purpose has its own seed, so that a change to one rule leaves the other cases as they are."""
        chance = Random(f"{self.seed}/{self.bench.name}/{source}/{size}/{purpose}")
        for _ in range(count):
            if found := self._play(source, size, Choices(chance)):
                yield found

    def leaning_draws(self, size: int) -> list[Found]:
        """Distinct inputs that `draw` can give, most of which it seldom does."""
        chance = Random(f"{self.seed}/{self.bench.name}/leaning/{size}")
        choices = (Leaning(chance, self.bench.notable_numbers) for _ in range(LEANING_DRAWS[size]))
        drawn = filter(None, (self._play("", size, each) for each in choices))
        return list({found.text: found for found in drawn}.values())

    def neighbours(self, found: Found, count: int) -> Iterator[Found]:
        """Inputs that differ from this one by a single choice."""
        chance, choices = Random(found.text), found.choices
        for _ in range(count if choices and choices.made else 0):
            assert choices
            made, at = list(choices.made), chance.randrange(len(choices.made))
            made[at] = chance.choice(
                [max(0, made[at] - 1), made[at] + 1, chance.randrange(choices.options[at])]
            )
            if other := self._play(found.source, found.size, Choices(replay=made)):
                yield other

    def _play(self, source: str, size: int, choices: Choices) -> Found | None:
        drawn = self.bench.drawn(self.draw_of(source), choices, size)
        return None if drawn is None else Found(drawn, self.bench.case(drawn), source, size, choices)

    def is_usable(self, found: Found) -> bool:
        is_new = all(found.text != other.text for other in self.found)
        return is_new and self.bench.all_right_pass(found.case)

    def add_declared(self) -> None:
        """The cases that the module's examples, rules and samples call for."""
        for rank, (title, drawn) in enumerate(self.exercise.examples.items(), 1):
            case = self.bench.case(drawn, title)
            if not (self.bench.allows(drawn) and self.bench.all_right_pass(case)):
                raise self.bench.fault(f"the example “{title}” is unfair, or fails a right solution")
            self.found.append(Found(drawn, case, id=f"example-{rank}"))
        for rule in self.exercise.rules:
            if not rule.minor:
                self._cover(rule)
        for sample in self.exercise.samples:
            found = next(filter(self.is_usable, self.draws(sample.id, sample.size, 300)), None)
            if found is None:
                raise self.bench.fault(f"no input drawn for “{sample.title}” is fair to every right solution")
            self._keep(replace(found, isolates=bool(sample.step)), sample.id, sample.title, sample.step)
        for rule in self.exercise.rules:
            if rule.minor:
                self._cover(rule)
        self._tell_mistakes_apart()

    def named(self, found: Found, rule: str, title: str) -> Found:
        """With an id and a title that no case has yet."""
        earlier = sum(other.rule == rule for other in self.found)
        namesakes = self._titles[title] = self._titles.get(title, 0) + 1
        case = replace(found.case, name=f"{title} ({namesakes})" if namesakes > 1 else title)
        return replace(found, case=case, id=f"{rule}/{earlier + 1}", rule=rule)

    def _keep(self, found: Found, rule: str, title: str, step: str = "") -> None:
        place = len(self.found)
        if found.size <= HAND_SIZE and not found.isolates:
            # The first failure is the one that a student sees, so small cases come before broad ones.
            samples = {sample.id for sample in self.exercise.samples}
            place = next((at for at, other in enumerate(self.found) if other.source in samples), place)
        self.found.insert(place, self.named(replace(found, step=step), rule, title))

    def _cover(self, rule: Rule) -> None:
        left = {mistake.id for mistake in rule.mistakes}
        for other in self.found if rule.minor else ():
            left -= self.bench.exposed(other.case, left)
        while left:
            best, targets = self._best_for(rule, left)
            self._keep(best, rule.id, rule.title, rule.step)
            left -= targets
            for other in self.found:
                left -= self.bench.exposed(other.case, left) if other.step == rule.step else set()

    def _best_for(self, rule: Rule, left: set[str]) -> tuple[Found, set[str]]:
        """The input that exposes most of these mistakes, fewest others, and is smallest, in that order."""
        wanted = Tally(self.bench, dict.fromkeys(sorted(left), 1), counts_failures=False)
        contenders: list[Found] = []
        fewest_missed = len(left) - 1
        for size, count in LADDER:
            if contenders and size > HAND_SIZE:
                break
            for found in self.draws(rule.id, size, count, min(left)):
                # With enough contenders, only a better one is of use.
                ceiling = fewest_missed - 1 if len(contenders) == CONTENDERS else fewest_missed
                if ceiling < 0:
                    break
                missed = wanted.count(found.case, ceiling)
                if missed <= ceiling and self.is_usable(found):
                    contenders = [*(contenders if missed == fewest_missed else ()), found]
                    fewest_missed = missed
        if not contenders:
            raise self.bench.fault(
                f"no fair input exposes the mistake {min(left)}. Is it really wrong, and are the right "
                f"solutions right? If such inputs are rare, give the rule “{rule.title}” its own draw."
            )
        # A case that also fails for a reason from another step misleads more than for one from its own.
        weights = {
            label: 1 if other.step == rule.step else 3
            for label, (other, _) in self.exercise.mistakes.items()
            if other is not rule
        }
        noise = Tally(self.bench, weights, counts_failures=True)
        best, least = contenders[0], sum(weights.values()) + 1
        for found in sorted(contenders, key=lambda found: found.weight):
            if (level := noise.count(found.case, least - 1)) < least:
                best, least = found, level
        targets = self.bench.exposed(best.case, left)
        kept = Tally(self.bench, dict.fromkeys(sorted(targets), 1), counts_failures=False)
        return self.shrink(
            best, lambda case: not kept.count(case, 0) and noise.count(case, least) <= least
        ), targets

    def shrink(self, best: Found, still_serves: Callable[[Case], bool]) -> Found:
        tries, seen = 0, {best.text}
        while best.choices:
            for simpler in islice(best.choices.simpler(), MAX_SHRINK_TRIES - tries):
                tries += 1
                found = self._play(best.source, best.size, Choices(replay=simpler))
                if found and found.weight < best.weight and found.text not in seen:
                    seen.add(found.text)
                    if still_serves(found.case) and self.is_usable(found):
                        best = found
                        break
            else:
                break
        return best

    def wide(self) -> list[Found]:
        """Fair inputs of every size from every draw, the small ones first."""
        if not self._wide:
            items = [item.id for item in self.exercise.rules if item.draw]
            for size, share in ((1, 0.2), (2, 0.25), (3, 0.25), (5, 0.2), (10, 0.1)):
                self._wide += self.draws("", size, int(WIDE_DRAWS * share), "wide")
                for source in items:
                    self._wide += self.draws(source, size, 1 + int(WIDE_DRAWS * share / len(items)), "wide")
            if self.exercise.default_cases:
                self._wide += [found for size in LEANING_DRAWS for found in self.leaning_draws(size)]
                # An input counts for the smallest size that gives it.
                self._wide.sort(key=lambda found: -found.size)
                self._wide = sorted(
                    {x.text: x for x in self._wide}.values(), key=lambda x: (x.size, x.weight)
                )
            if not any(not found.source for found in self._wide):
                raise self.bench.fault("`fair` refuses every input that `draw` gives")
        return self._wide

    def witness(self, shows: Callable[[Case], bool]) -> Found | None:
        """A small fair input that shows something, from a wide search."""
        found = next((found for found in self.wide() if shows(found.case) and self.is_usable(found)), None)
        return found and self.shrink(found, shows)

    def _tell_mistakes_apart(self) -> None:
        cases = [found.case for found in self.found]
        prints = {label: self.prints(label, cases) for label in self.bench.wrong}
        added: list[Case] = []
        for pair in combinations(prints, 2):
            (rule, first), (_, second) = (self.exercise.mistakes[label] for label in pair)
            if first.hint == second.hint or prints[first.id] != prints[second.id]:
                continue

            def differ(case: Case, pair: tuple[str, str] = pair) -> bool:
                return self.prints(pair[0], [case]) != self.prints(pair[1], [case])

            if not any(map(differ, added)) and (found := self.witness(differ)):
                failing = rule if self.bench.wrong[first.id].fails(found.case) else None
                failing = failing or self.exercise.mistakes[second.id][0]
                self._keep(found, failing.id, failing.title, failing.step)
                added.append(found.case)

    @cached_property
    def mutants(self) -> list[tuple[Mutant, Candidate]]:
        """Their lines are numbered as in the master's cell."""
        bench, loaded = self.bench, []
        for mutant in mutants_of(bench.solution.code, slips=self.exercise.default_cases):
            # One that cannot even be loaded is no test of the cases.
            with contextlib.suppress(CannotGrade):
                candidate = bench.load(mutant.code, "mutant", MUTANT_LIMITS, bench.enough_turns)
                loaded.append((replace(mutant, line=bench.cell_lines[mutant.line - 1]), candidate))
        return loaded

    @cached_property
    def non_answers(self) -> dict[str, Candidate]:
        """What takes no work: the commonest answer, and copies of the input. Some may be the solution."""
        # With no seed, hidden cases are measured against the same ones.
        cases = [x.case for size in (2, 5) for x in Search(self.bench).draws("", size, 15, "non-answers")]
        if not cases:
            return {}
        outcomes = list(map(self.bench.solution.run, cases))
        counts = Counter(repr((run.value, run.stdout)) for run in outcomes)
        commonest = max(outcomes, key=lambda run: counts[repr((run.value, run.stdout))])

        def echoing(label: str) -> Candidate:
            def run(case: Case) -> Outcome:
                echo = echoes(case).get(label)
                return Outcome(stdout=f"{echo}\n") if self.bench.is_program else Outcome(value=echo)

            return Candidate("", run)

        return {CONSTANT: Candidate("", lambda case: commonest), **{x: echoing(x) for x in echoes(cases[0])}}

    def is_easy(self, case: Case) -> bool:
        """Whether the usual answer, or an input given back unchanged, is right."""
        return not all(guess.fails(case) for label, guess in self.non_answers.items() if takes_no_work(label))

    def wrong_variants(self) -> list[Candidate]:
        return [*(mutant for _, mutant in self.mutants), *self.non_answers.values()]

    def witnesses(self) -> Iterator[Found]:
        """A small input for each mutant or non-answer that passes the cases found so far, if there is one."""
        for wrong in self.wrong_variants():
            survives = not any(wrong.fails(found.case) for found in self.found)
            if survives and (found := self.witness(wrong.fails)):
                yield found

    def add_witnesses(self) -> None:
        for found in self.witnesses():
            self._keep(found, "mutant", say("case.special"))

    def prints(self, mistake: str, cases: Sequence[Case]) -> list[str]:
        return self.evidence(mistake, cases).prints

    def evidence(self, mistake: str, cases: Sequence[Case]) -> Behaviour:
        """A known mistake's results, as the diagnosis reads them."""
        keys = [(mistake, input_text(case)) for case in cases]
        for key, case in zip(keys, cases, strict=True):
            if key not in self._outcomes:
                self._outcomes[key] = self.bench.wrong[mistake].run(case)
        outcomes = [self._outcomes[key] for key in keys]
        passed = list(map(passes, cases, outcomes))
        casebook = Casebook(self.bench.name, cases, guide=Guide(parts=self.exercise.parts))
        return behaviour_of(Judged(casebook, outcomes, passed))
