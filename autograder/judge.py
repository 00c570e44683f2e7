"""Compare outcomes with what the cases expect. No student code runs here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from autograder import values
from autograder.messages import say
from autograder.model import (
    LOOPS,
    UNFINISHED,
    Arbitrary,
    Case,
    Casebook,
    CaseResult,
    Guide,
    Outcome,
    ProgramCase,
    Verdict,
)
from autograder.run.class_lines import first_error_among
from autograder.vpl.matching import case_passes


@dataclass(frozen=True, eq=False)
class Judged:
    """An answer's outcome on each case of a casebook, and whether it passes."""

    casebook: Casebook
    outcomes: Sequence[Outcome]
    passed: Sequence[bool]

    @property
    def cases(self) -> Sequence[Case]:
        return self.casebook.cases

    @property
    def guide(self) -> Guide:
        return self.casebook.guide

    def has(self, status: str) -> bool:
        """Whether the outcome of at least one case has this status."""
        return any(outcome.status == status for outcome in self.outcomes)

    @property
    def is_blank(self) -> bool:
        return all(outcome.status == "not-attempted" for outcome in self.outcomes)

    @property
    def depends_on(self) -> Arbitrary | None:
        """What made the result vary on the first failed case where it did, or None if it varied on none."""
        return next((outcome.depends_on for _, outcome in self.failures if outcome.depends_on), None)

    @property
    def failures(self) -> list[tuple[Case, Outcome]]:
        """The cases that fail, each with its outcome."""
        runs = zip(self.cases, self.outcomes, self.passed, strict=True)
        return [(case, outcome) for case, outcome, has_passed in runs if not has_passed]


def passes(case: Case, outcome: Outcome, compare: str = "strict") -> bool:
    """Whether an outcome is what a case expects. If the result varies, its alternatives must be too."""
    if not all(passes(case, alternative, compare) for alternative in outcome.alternatives):
        return False
    if isinstance(case, ProgramCase):
        # VPL looks at what a program printed even if it then raised an error.
        has_ended = outcome.status == "finished" or (outcome.status == "crashed" and compare == "vpl")
        return has_ended and case_passes(
            case, stdout=outcome.stdout, exit_code=outcome.exit_code, compare=compare
        )
    outcome = with_expected_error(case, outcome)
    is_right = any(values.same(answer, outcome.value) for answer in case.answers)
    return outcome.status == "finished" and is_right and not outcome.changed


def with_expected_error(case: Case, outcome: Outcome) -> Outcome:
    """Turn a crash into a result, if the case expects that error or a more general one."""
    if isinstance(case, ProgramCase) or outcome.crash is None:
        return outcome
    return with_error_as_result(outcome, list(map(values.raised, case.answers)))


def with_error_as_result(outcome: Outcome, errors: Sequence[str]) -> Outcome:
    """Turn a crash into a result, if its error is of one of these kinds."""
    if outcome.status != "crashed" or outcome.crash is None:
        return outcome
    name = first_error_among(outcome.crash.kinds, errors)
    return replace(outcome, status="finished", crash=None, value={"raises": name}) if name else outcome


def judge(casebook: Casebook, outcomes: Iterable[Outcome]) -> Judged:
    """Judge an answer's outcome on each case.

    An answer that is refused, or that fails with a `...` left in it, fails every case: it may only have
    passed the others by luck.
    """
    runs = []
    for case, outcome in zip(casebook.cases, outcomes, strict=True):
        runs.append(worst_outcome(case, without_allowed_changes(outcome, casebook), casebook.compare))
    passed = [passes(case, run, casebook.compare) for case, run in zip(casebook.cases, runs, strict=True)]
    if refused := next((run for run in runs if run.status == "refused"), None):
        for_all = with_refusal_explained(refused, casebook)
    elif not all(passed) and any(run.detail == UNFINISHED for run in runs):
        for_all = Outcome("not-attempted", detail=UNFINISHED)
    else:
        return Judged(casebook, runs, passed)
    return Judged(casebook, [for_all] * len(runs), [False] * len(runs))


def without_allowed_changes(outcome: Outcome, casebook: Casebook) -> Outcome:
    """Forget that a function changed its arguments, if the exercise allows that. Given data still counts."""
    if not casebook.may_change:
        return outcome
    changed = tuple(name for name in outcome.changed if name in casebook.given)
    alternatives = tuple(without_allowed_changes(each, casebook) for each in outcome.alternatives)
    return replace(outcome, changed=changed, alternatives=alternatives)


def worst_outcome(case: Case, outcome: Outcome, compare: str = "strict") -> Outcome:
    """Among an outcome and its alternatives, the one that counts: the first that fails, if any does."""
    if not outcome.alternatives:
        return with_expected_error(case, outcome)
    candidates = [replace(outcome, alternatives=()), *outcome.alternatives]
    worst = next((each for each in candidates if not passes(case, each, compare)), candidates[0])
    return replace(with_expected_error(case, worst), depends_on=outcome.depends_on)


def with_refusal_explained(outcome: Outcome, casebook: Casebook) -> Outcome:
    """Give a refused outcome a sentence for the student in `detail`, in place of the name of the ban."""
    if outcome.status != "refused":
        return outcome
    ban = outcome.detail
    reason = casebook.forbidden.get(ban, "")
    return replace(outcome, detail=reason if ban == LOOPS else say("refused.name", name=ban, reason=reason))


def case_results(judged: Judged) -> list[CaseResult]:
    """The verdict on each case."""
    results = []
    for index, (case, outcome) in enumerate(zip(judged.cases, judged.outcomes, strict=True)):
        note, has_passed = judged.guide.note(index), judged.passed[index]
        name = case.name or say("case.unnamed", number=index + 1)
        # Generated cases go to Moodle with our own judge, so what VPL would say of them does not matter.
        may_meet_vpl = not has_passed and not note.id
        results.append(
            CaseResult(
                name=name,
                verdict="passed" if has_passed else _failing_verdict(case, outcome),
                case=case,
                outcome=outcome,
                step="" if note.isolates else note.step,
                figure=note.figure,
                vpl_would_pass=may_meet_vpl and _vpl_would_pass(case, outcome, judged.casebook.compare),
                rule=judged.guide.rules.get(note.rule, ""),
            )
        )
    return results


def _failing_verdict(case: Case, outcome: Outcome) -> Verdict:
    if outcome.status == "finished":
        expects_code = isinstance(case, ProgramCase) and case.exit_code is not None
        return "crashed" if outcome.exit_code and not expects_code else "wrong"
    return "wrong" if outcome.status == "refused" else outcome.status


def _vpl_would_pass(case: Case, outcome: Outcome, compare: str) -> bool:
    """Whether VPL's lenient comparison would accept an output that our strict one refuses."""
    if compare == "vpl" or not isinstance(case, ProgramCase):
        return False
    merged = replace(outcome, stdout=outcome.stdout + outcome.stderr)
    return passes(replace(case, tolerance=None), merged, "vpl")
