"""Choose the hints for a failing answer, from what its code does on the cases and never from its text.

When nothing fits the evidence, no hint is given.
"""

from autograder.diagnosis import common_slips, patterns
from autograder.diagnosis.arbitrary import with_arbitrary_causes
from autograder.diagnosis.tracing import STEP, mistake_finding, trace
from autograder.evidence.fingerprints import behaviour_of
from autograder.evidence.mistakes import matching_mistakes
from autograder.evidence.outputs import without_prompts
from autograder.evidence.results import always_returns_one_value
from autograder.judge import Judged, passes
from autograder.messages import say
from autograder.model import FORMAT, Finding

# The id of a finding that sends the student back to an earlier function starts with this.
EARLIER = "earlier:"


def diagnose(judged: Judged, wrong_callee: str = "") -> list[Finding]:
    """The likely mistakes of an answer, the likeliest first.

    `wrong_callee` names a function that the answer calls, and that fails its own test.
    """
    if all(judged.passed) or judged.has("refused"):
        return []
    if wrong_callee:
        return [Finding(EARLIER + wrong_callee, "", say("hint.earlier", name=wrong_callee))]
    if stub := common_slips.stub_finding(judged):
        return [stub]
    return with_arbitrary_causes(judged, _own_mistakes(judged))


def _own_mistakes(judged: Judged) -> list[Finding]:
    """The likely mistakes of an answer that is neither right, refused nor a stub."""
    if prompt := common_slips.prompt_finding(judged):
        # A prompt that changes at each call cannot be removed, so any other fault of format may be its doing.
        others = _explain(_without_prompts(judged))
        return [prompt, *(finding for finding in others if finding.step != FORMAT)]
    found = _explain(judged)
    if always_returns_one_value(judged):
        # The cases that a constant happens to pass say nothing about the steps.
        found = [finding for finding in found if not finding.id.startswith(STEP)]
        found.append(Finding("constant", "", say("hint.constant")))
    # General patterns are a last resort, for an exercise whose author wrote no steps and so no hints.
    return found if found or judged.guide.steps else patterns.findings(judged)


def _explain(judged: Judged) -> list[Finding]:
    """Try kept state, then a listed mistake, then a hint for each way in which the cases fail."""
    if all(judged.passed) or judged.has("not-attempted"):
        return []
    if kept_state := common_slips.kept_state_finding(judged):
        return [kept_state]
    if listed := mistake_finding(matching_mistakes(judged.guide.mistakes, behaviour_of(judged))):
        return [listed]
    return _explain_each_kind_of_failure(judged)


def _explain_each_kind_of_failure(judged: Judged) -> list[Finding]:
    """The hints on crashes, on runs that had to be stopped and on wrong results, the commonest kind first."""
    outcomes = [outcome for _, outcome in judged.failures]
    crash_count = sum(outcome.status == "crashed" for outcome in outcomes)
    endless_count = sum(map(common_slips.is_endless, outcomes))
    wrong_results = _explain_wrong_results(judged)
    wrong_count = len(outcomes) - crash_count - endless_count if wrong_results else 0
    crash = common_slips.crash_finding(judged, is_first_hint=crash_count >= max(endless_count, wrong_count))
    endless = common_slips.endless_finding(judged)
    if crash and crash.step:
        # The hint on the crash already speaks of this step.
        wrong_results = [finding for finding in wrong_results if finding.step != crash.step]
    groups = [
        (crash_count, [crash] if crash else []),
        (endless_count, [endless] if endless else []),
        (wrong_count, wrong_results),
    ]
    findings = []
    for _, group in sorted(groups, key=lambda counted: -counted[0]):
        findings += group
    return findings


def _explain_wrong_results(judged: Judged) -> list[Finding]:
    """Explain the cases that ran to their end: by a slip common to all exercises, or else by a step."""
    if judged.casebook.is_program:
        slip = common_slips.program_finding(judged)
    else:
        slip = common_slips.function_finding(judged)
    return [slip] if slip else trace(judged)


def _without_prompts(judged: Judged) -> Judged:
    """Judge a program again, as if its calls to `input()` had printed no prompt."""
    outcomes = [without_prompts(outcome) for outcome in judged.outcomes]
    passed = []
    for case, outcome, has_passed in zip(judged.cases, outcomes, judged.passed, strict=True):
        passed.append(has_passed or passes(case, outcome, judged.casebook.compare))
    return Judged(judged.casebook, outcomes, passed)
