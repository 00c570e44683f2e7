"""Trace a failure that is no single known mistake back to the first step that goes wrong."""

import re
from collections.abc import Sequence

from autograder.diagnosis.fingerprint import BROKE, PASSED, Evidence, expected_of, part_print, values_of
from autograder.diagnosis.habits import FORMAT, wrong_format
from autograder.diagnosis.likeness import (
    CLOSE,
    CLOSE_FOR_TWO,
    RELATED,
    SAME,
    Errors,
    clear_winner,
    rank_pairs,
    rank_singles,
)
from autograder.messages import say
from autograder.model import Finding, KnownMistake, Part, ProgramCase

# The most by which a number with all its decimals differs from the same one rounded to four.
HAIR = 0.000051


def trace(evidence: Evidence) -> list[Finding]:
    """Findings in the order of the steps."""
    if step := _step_of_error(evidence):
        return _about(evidence, step)
    if evidence.guide.parts:
        found = _trace_parts(evidence)
    else:
        found = _locate(evidence, None, evidence.finished, [step.id for step in evidence.guide.steps])
    if len(evidence.finished) == len(evidence.cases):
        return found
    crashing = _step_that_stops(evidence)
    # A fault of format is no guess at why the code crashes.
    found = [finding for finding in found if crashing or finding.step != FORMAT]
    found += [] if crashing in {finding.step for finding in found} else _about(evidence, crashing)
    order = [step.id for step in evidence.guide.steps] + [FORMAT]
    return sorted(found, key=lambda finding: order.index(finding.step))


def _about(evidence: Evidence, step_id: str | None) -> list[Finding]:
    return [
        Finding(f"step:{step.id}", step.id, step.hint) for step in evidence.guide.steps if step.id == step_id
    ]


def _step_of_error(evidence: Evidence) -> str | None:
    errors = {f"{crash.kind}: {crash.message}" for run in evidence.outcomes if (crash := run.crash)}
    steps = (step for step in evidence.guide.steps if step.crashes)
    return next((step.id for step in steps if any(re.search(step.crashes, error) for error in errors)), None)


def _step_that_stops(evidence: Evidence) -> str | None:
    """Where code crashes on some cases only: on those that one step's mistakes get wrong, if any do."""
    stopped = set(range(len(evidence.cases))) - set(evidence.finished)
    if len(evidence.finished) < len(evidence.cases) / 10:
        return None
    known = [
        (
            mistake,
            {(case, 0): BROKE for case, print_ in enumerate(mistake.prints) if print_ not in (PASSED, None)},
        )
        for mistake in evidence.guide.mistakes
    ]
    best = clear_winner(rank_singles({(case, 0): BROKE for case in stopped}, known), SAME)
    return best.mistakes[0].step if best and len(stopped) > 2 else None


def _trace_parts(evidence: Evidence) -> list[Finding]:
    findings: list[Finding] = []
    # A part can be judged only on the cases where the parts before it are right.
    comparable = evidence.finished
    for index in range(len(evidence.guide.parts)):
        right = [case for case in comparable if part_print(evidence.prints[case], index) == PASSED]
        if right != comparable:
            explained = _explain_part(evidence, index, comparable)
            if not explained:
                return findings
            findings += explained
        comparable = right
    if any(case in evidence.failed for case in comparable):
        findings.append(wrong_format())
    return findings


def _explain_part(evidence: Evidence, index: int, comparable: list[int]) -> list[Finding]:
    part = evidence.guide.parts[index]
    alike = [each for each in evidence.guide.mistakes if _behaves_alike(each, evidence, index, comparable)]
    if len({mistake.hint for mistake in alike}) == 1 and alike[0].step != FORMAT:
        return [Finding(alike[0].id, alike[0].step, alike[0].hint)]
    if {mistake.step for mistake in alike} == {FORMAT} or _is_badly_shown(evidence, part, comparable):
        return [Finding(f"format:{index}", FORMAT, say("hint.part-format", part=part.title))]
    if len(part.steps) == 1:
        return _about(evidence, part.steps[0])
    return _locate(evidence, index, comparable, part.steps)


def _behaves_alike(mistake: KnownMistake, evidence: Evidence, index: int, comparable: list[int]) -> bool:
    known = [(print_, evidence.prints[case]) for case in comparable if (print_ := mistake.prints[case])]
    agrees = all(part_print(a, part) == part_print(b, part) for a, b in known for part in range(index + 1))
    return agrees and any(part_print(print_, index) != PASSED for print_, _ in known)


def _is_badly_shown(evidence: Evidence, part: Part, comparable: list[int]) -> bool:
    """Whether the part is always absent, always there among other values, or right but for its decimals."""
    pairs = [
        (values_of(part, expected_of(case)), values_of(part, evidence.outcomes[index].stdout))
        for index in comparable
        if isinstance(case := evidence.cases[index], ProgramCase)
    ]
    is_absent = not any(got for _, got in pairs)
    return is_absent or all(_is_among(*pair) for pair in pairs) or all(_is_near(*pair) for pair in pairs)


def _is_among(wanted: Sequence[object], obtained: Sequence[object]) -> bool:
    remaining = iter(obtained)
    return len(wanted) < len(obtained) and all(value in remaining for value in wanted)


def _is_near(wanted: Sequence[object], obtained: Sequence[object]) -> bool:
    """Whether the numbers are those wanted, but for how many decimals they have."""
    return len(wanted) == len(obtained) and all(
        isinstance(a, float) and isinstance(b, float) and (abs(a - b) < HAIR or _is_rounding(a, b))
        for a, b in zip(wanted, obtained, strict=True)
    )


def _is_rounding(exact: float, shown: float) -> bool:
    return any(shown == round(shown, n) and abs(exact - shown) < 0.51 * 10**-n for n in (1, 2, 3))


def _errors(prints: Sequence[str | None], part: int | None, cases: Sequence[int]) -> Errors:
    """The wrong values of one part; without parts, the wrong results."""
    errors: dict[tuple[int, int], str] = {}
    for case in cases:
        print_ = prints[case] or PASSED
        if part is None or print_.startswith(BROKE):
            errors[case, 0] = print_
        else:
            errors |= {(case, at): value for at, value in enumerate(part_print(print_, part))}
    return {where: value for where, value in errors.items() if value != PASSED}


def _locate(evidence: Evidence, part: int | None, cases: list[int], suspects: Sequence[str]) -> list[Finding]:
    """Among several steps, go by likeness to one known mistake, then to two, then by the cases that fail."""
    errors = _errors(evidence.prints, part, cases)
    if not errors:
        return []
    mistakes = [each for step in suspects for each in evidence.guide.mistakes if each.step == step]
    known = [(mistake, _errors(mistake.prints, part, cases)) for mistake in mistakes]
    singles, pairs = rank_singles(errors, known), rank_pairs(errors, known)
    one, two = clear_winner(singles, CLOSE), clear_winner(pairs, CLOSE_FOR_TWO)
    is_exact = two and two.score == 1 > singles[0].score and all(rival.score < 1 for rival in pairs[1:])
    if two and is_exact and two.mistakes[0].step != two.mistakes[1].step:
        return [Finding(mistake.id, mistake.step, mistake.hint) for mistake in two.mistakes]
    failed = _cases_of(errors)
    notes = [evidence.guide.note(case) for case in failed]
    isolated = [step for step in suspects if any(note.isolates and note.step == step for note in notes)]
    best = two if two and two.score > (1 + singles[0].score) / 2 else one
    if nearest := best or clear_winner(singles, RELATED):
        # A case that isolates an earlier step, and that this mistake passes, shows a second mistake.
        left = failed - {
            case for each, theirs in known if each in nearest.mistakes for case in _cases_of(theirs)
        }
        unexplained = {note.step for note in map(evidence.guide.note, left) if note.isolates}
        step = nearest.mistakes[0].step
        earlier = next((each for each in suspects[: suspects.index(step)] if each in unexplained), None)
        if earlier or best:
            return _about(evidence, earlier or step)
    checked = {note.step for note in notes if note.step}
    if len(checked) == 1 and checked <= set(suspects) and len(suspects) > 1:
        return _about(evidence, checked.pop())
    likeliest = max([*singles[:1], *pairs[:1]], key=lambda each: each.score, default=None)
    agrees = likeliest and likeliest.score and isolated[:1] == [likeliest.mistakes[0].step]
    return _about(evidence, isolated[0]) if agrees else []


def _cases_of(errors: Errors) -> set[int]:
    return {case for case, _ in errors}
