"""Compare outcomes with what the cases expect. No student code runs here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from autograder import values
from autograder.messages import say
from autograder.model import (
    LOOPS,
    UNFINISHED,
    Case,
    Casebook,
    CaseResult,
    Guide,
    Outcome,
    ProgramCase,
    Verdict,
)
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
        return any(outcome.status == status for outcome in self.outcomes)


def passes(case: Case, outcome: Outcome, compare: str = "strict") -> bool:
    if isinstance(case, ProgramCase):
        # VPL looks at what a program printed even if it then raised an error.
        has_ended = outcome.status == "finished" or (outcome.status == "crashed" and compare == "vpl")
        return has_ended and case_passes(
            case, stdout=outcome.stdout, exit_code=outcome.exit_code, compare=compare
        )
    is_right = any(values.same(answer, outcome.value) for answer in case.answers)
    return outcome.status == "finished" and is_right and not outcome.changed


def judge(casebook: Casebook, outcomes: Iterable[Outcome]) -> Judged:
    """An answer that is refused, or still has blanks, passes none of the cases that it gets by luck."""
    runs = list(outcomes)
    passed = [passes(case, run, casebook.compare) for case, run in zip(casebook.cases, runs, strict=True)]
    if refused := next((run for run in runs if run.status == "refused"), None):
        for_all = replace(refused, detail=refusal(refused.detail, casebook))
    elif not all(passed) and any(run.detail == UNFINISHED for run in runs):
        for_all = Outcome("not-attempted", detail=UNFINISHED)
    else:
        return Judged(casebook, runs, passed)
    return Judged(casebook, [for_all] * len(runs), [False] * len(runs))


def refusal(ban: str, casebook: Casebook) -> str:
    """Why an answer that broke this key of `forbidden` is refused."""
    reason = casebook.forbidden.get(ban, "")
    return reason if ban == LOOPS else say("refused.name", name=ban, reason=reason)


def case_results(judged: Judged) -> list[CaseResult]:
    results = []
    for index, (case, outcome) in enumerate(zip(judged.cases, judged.outcomes, strict=True)):
        note, has_passed = judged.guide.note(index), judged.passed[index]
        results.append(
            CaseResult(
                name=case.name or say("case.unnamed", number=index + 1),
                verdict="passed" if has_passed else _failure(case, outcome),
                case=case,
                outcome=outcome,
                step="" if note.isolates else note.step,
                figure=note.figure,
                # Generated cases reach Moodle with our own judge.
                vpl_would_pass=not (has_passed or note.id)
                and _vpl_would_pass(case, outcome, judged.casebook.compare),
                rule=judged.guide.rules.get(note.rule, ""),
            )
        )
    return results


def _failure(case: Case, outcome: Outcome) -> Verdict:
    if outcome.status == "finished":
        expects_code = isinstance(case, ProgramCase) and case.exit_code is not None
        return "crashed" if outcome.exit_code and not expects_code else "wrong"
    return "wrong" if outcome.status == "refused" else outcome.status


def _vpl_would_pass(case: Case, outcome: Outcome, compare: str) -> bool:
    if compare == "vpl" or not isinstance(case, ProgramCase):
        return False
    return passes(case, replace(outcome, stdout=outcome.stdout + outcome.stderr), "vpl")
