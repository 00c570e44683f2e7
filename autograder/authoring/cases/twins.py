"""Draw hidden cases. Each is the twin of a visible case: it tests the same thing, with other values."""

from functools import cache
from itertools import chain, islice
from typing import Any

from autograder.authoring.cases.harness import Harness, MistakeCounter
from autograder.authoring.cases.search import DEFAULT_RULE, DRAWS_BY_SIZE, CaseSearch, DrawnCase
from autograder.authoring.cases.traits import Trait
from autograder.evidence.mistakes import exposing_cases
from autograder.model import Case, Casebook, CaseNote, ProgramCase

# How many inputs are tried in search of a perfect twin, before the closest of them is taken.
TRIES = 20


def draw_twins(harness: Harness, visible: Casebook, seed: str) -> list[DrawnCase | None]:
    """A twin for each visible case. None for a case that was added by hand, or that no new input matches."""
    if failed := next(filter(harness.solution.fails, visible.cases), None):
        raise harness.fault(f"the solution fails the case “{failed.name}”. Run `autograder build`.")
    search = CaseSearch(harness, f"hidden/{seed}")
    search.chosen = [DrawnCase(None, case) for case in visible.cases]

    @cache
    def described_inputs(size: int) -> list[tuple[DrawnCase, bool, set[Trait]]]:
        """Inputs of one size, each with whether it is easy, and with its traits."""
        inputs = [*search.draws("", size, TRIES, "twins"), *search.biased_draws(size)]
        return [(drawn, search.is_easy(drawn.case), set(harness.traits(drawn.case))) for drawn in inputs]

    def twin_by_traits(case: Case, size: int) -> DrawnCase | None:
        """The input whose traits are closest to a default case's, so that the same answers pass both."""
        is_easy, traits = search.is_easy(case), set(harness.traits(case))

        def distance(described: tuple[DrawnCase, bool, set[Trait]]) -> tuple[bool, int]:
            _, other_is_easy, other_traits = described
            return other_is_easy != is_easy, len(other_traits ^ traits)

        closest_first = [drawn for drawn, _, _ in sorted(described_inputs(size), key=distance)]
        return next(filter(search.is_usable, closest_first), None)

    twins: list[DrawnCase | None] = []
    for index, case in enumerate(visible.cases):
        note, twin = visible.guide.note(index), None
        if note.rule == DEFAULT_RULE and not note.source:
            twin = twin_by_traits(case, note.size)
        elif note.id:
            exposed = {each.id for each in visible.guide.mistakes if exposing_cases(each, cases=[index])}
            twin = _twin_by_mistakes(search, case, note, exposed & set(harness.wrong))
        if twin:
            search.chosen.append(twin)
        twins.append(twin)
    return twins


def _twin_by_mistakes(search: CaseSearch, case: Case, note: CaseNote, exposed: set[str]) -> DrawnCase | None:
    """An input from the same draw as a case, that exposes the same mistakes of its rule.

    A perfect twin also has another answer than the case, so that reciting the visible answer fails it.
    """
    mistakes = search.exercise.mistakes
    wanted = [label for label in sorted(exposed) if mistakes[label][0].id == note.source]
    counts = {note.size: 600} | {size: count for size, count in DRAWS_BY_SIZE.items() if size > note.size}
    inputs = chain.from_iterable(
        search.draws(note.source, size, count, note.id) for size, count in counts.items()
    )
    counter = MistakeCounter(search.harness, dict.fromkeys(wanted, 1), counts_failures=False)
    imperfect, fewest_missed = [], len(wanted)
    for drawn in islice(inputs, TRIES):
        missed = counter.count(drawn.case, fewest_missed)
        has_same_answer = _answers(drawn.case) == _answers(case)
        if not (missed or has_same_answer) and search.is_usable(drawn):
            return drawn
        imperfect.append(((missed, has_same_answer), drawn))
        fewest_missed = min(fewest_missed, missed)
    closest_first = [drawn for _, drawn in sorted(imperfect, key=lambda pair: pair[0])]
    return next(filter(search.is_usable, chain(closest_first, inputs)), None)


def _answers(case: Case) -> tuple[Any, ...]:
    return case.outputs if isinstance(case, ProgramCase) else case.answers
