"""Trace a failure that is no single known mistake back to the first step that goes wrong."""

from collections.abc import Sequence

from autograder.diagnosis.fingerprint import PASSED, Evidence, expected_of, part_print, values_of
from autograder.diagnosis.habits import FORMAT, crash_finding, wrong_format
from autograder.diagnosis.parts import is_near
from autograder.messages import say
from autograder.model import Finding, KnownMistake, Part, ProgramCase


def trace(evidence: Evidence) -> list[Finding]:
    """A crash first, then findings in the order of the steps."""
    if evidence.guide.parts:
        found = _trace_parts(evidence)
    else:
        wrong = [case for case in evidence.finished if not evidence.passed[case]]
        found = _locate(evidence, wrong, [step.id for step in evidence.guide.steps])
    crash = crash_finding(evidence)
    if crash is None:
        return found
    return [crash, *(finding for finding in found if finding.step != crash.step)]


def _about(evidence: Evidence, step_id: str) -> list[Finding]:
    return [
        Finding(f"step:{step.id}", step.id, step.hint) for step in evidence.guide.steps if step.id == step_id
    ]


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
    wrong = [case for case in comparable if part_print(evidence.prints[case], index) != PASSED]
    return _locate(evidence, wrong, part.steps)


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
    return is_absent or all(_is_among(*pair) for pair in pairs) or all(is_near(*pair) for pair in pairs)


def _is_among(wanted: Sequence[object], obtained: Sequence[object]) -> bool:
    remaining = iter(obtained)
    return len(wanted) < len(obtained) and all(value in remaining for value in wanted)


def _locate(evidence: Evidence, wrong: Sequence[int], suspects: Sequence[str]) -> list[Finding]:
    """Among several steps, name one only if the wrong cases point to it alone.

    Failing that, those that isolate a step are asked by themselves.
    """
    notes = [evidence.guide.note(case) for case in wrong]
    for witnesses in (notes, [note for note in notes if note.isolates]):
        checked = {note.step for note in witnesses} - {""}
        if len(checked) == 1 and checked <= set(suspects) and len(suspects) > 1:
            return _about(evidence, checked.pop())
    return []
