"""Trace a failure that no single listed mistake explains back to the first step that goes wrong."""

from collections.abc import Sequence

from autograder.diagnosis.common_slips import format_finding
from autograder.evidence.fingerprints import PASSED, behaviour_of
from autograder.evidence.mistakes import matching_mistakes
from autograder.evidence.outputs import expected_of, is_among, is_near, values_of
from autograder.judge import Judged
from autograder.messages import identity, say
from autograder.model import FORMAT, Finding, ListedMistake, Part

# The id of a finding that gives a step's general hint starts with this.
STEP = "step:"


def trace(judged: Judged) -> list[Finding]:
    """The hints for the steps that go wrong, in order, judging by the cases that ran to their end."""
    finished = [case for case, outcome in enumerate(judged.outcomes) if outcome.status == "finished"]
    if judged.guide.parts:
        return _trace_parts(judged, finished)
    wrong = [case for case in finished if not judged.passed[case]]
    return _locate_step(judged, finished, wrong, [step.id for step in judged.guide.steps])


def mistake_finding(mistakes: Sequence[ListedMistake]) -> Finding | None:
    """The hint of the listed mistakes that an answer matches, unless they give different hints."""
    if not mistakes:
        return None
    first = mistakes[0]
    if any(identity(mistake.hint) != identity(first.hint) for mistake in mistakes):
        return None
    return Finding(first.id, first.step, first.hint)


def _step_findings(judged: Judged, step_id: str) -> list[Finding]:
    """The general hint of a step, or nothing if the exercise has no such step."""
    return [Finding(STEP + step.id, step.id, step.hint) for step in judged.guide.steps if step.id == step_id]


def _trace_parts(judged: Judged, finished: Sequence[int]) -> list[Finding]:
    """Explain each wrong part of a program's output in turn, and stop at one that cannot be explained."""
    fingerprints = behaviour_of(judged).fingerprints
    findings: list[Finding] = []
    # A part can be judged only on the cases where the parts before it are right.
    comparable = finished
    for index in range(len(judged.guide.parts)):
        wrong = [case for case in comparable if fingerprints[case].parts[index] != PASSED]
        if wrong:
            explained = _explain_part(judged, index, comparable, wrong)
            if not explained:
                return findings
            findings += explained
        comparable = [case for case in comparable if case not in wrong]
    if any(not judged.passed[case] for case in comparable):
        findings.append(format_finding(are_all_values_right=len(comparable) == len(judged.cases)))
    return findings


def _explain_part(
    judged: Judged, index: int, comparable: Sequence[int], wrong: Sequence[int]
) -> list[Finding]:
    """The hint for the part at `index`, which is wrong on the `wrong` cases among the `comparable` ones."""
    part = judged.guide.parts[index]
    mistakes = matching_mistakes(
        judged.guide.mistakes, behaviour_of(judged), up_to_part=index, cases=comparable
    )
    listed = mistake_finding(mistakes)
    if listed and listed.step != FORMAT:
        return [listed]
    if {mistake.step for mistake in mistakes} == {FORMAT} or _has_wrong_format(judged, part, comparable):
        return [Finding(f"format:{index}", FORMAT, say("hint.part-format", part=part.title))]
    if len(part.steps) == 1:
        return _step_findings(judged, part.steps[0])
    return _locate_step(judged, comparable, wrong, part.steps)


def _has_wrong_format(judged: Judged, part: Part, comparable: Sequence[int]) -> bool:
    """Whether a part is always absent, always mixed with other values, or right but for its decimals."""
    cases = judged.casebook.program_cases
    wanted = [values_of(part, expected_of(cases[case])) for case in comparable]
    obtained = [values_of(part, judged.outcomes[case].stdout) for case in comparable]
    return not any(obtained) or all(map(is_among, wanted, obtained)) or all(map(is_near, wanted, obtained))


def _locate_step(
    judged: Judged, comparable: Sequence[int], wrong: Sequence[int], suspects: Sequence[str]
) -> list[Finding]:
    """Choose one of several suspect steps, if all the wrong cases were made to check that step.

    If they check several steps, try again with only the cases that isolate a step. Either way, code that is
    wrong throughout fails these cases too. So a step is blamed only if a case of the same sort, made for
    another step, is right. The first step needs no such proof: it is where to start looking in any event.
    """
    if len(suspects) < 2:
        return []
    isolating = [case for case in comparable if judged.guide.note(case).isolates]
    for witnesses in (comparable, isolating):
        failed = {judged.guide.note(case).step for case in witnesses if case in wrong} - {""}
        passed = {judged.guide.note(case).step for case in witnesses if case not in wrong} - {""}
        if len(failed) != 1:
            continue
        step = failed.pop()
        if step == suspects[0] or (step in suspects and passed - {step}):
            return _step_findings(judged, step)
    return []
