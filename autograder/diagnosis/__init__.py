"""Choose the hints for a failing answer, from what its code does on the cases and never from its text.

When nothing fits the evidence, no hint is given.
"""

from autograder.diagnosis import common_slips, patterns
from autograder.diagnosis.arbitrary import with_arbitrary_causes
from autograder.diagnosis.tracing import mistake_finding, trace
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
        found.append(Finding("constant", "", say("hint.constant")))
    # General patterns are a last resort, for an exercise whose author wrote no steps and so no hints.
    return found if found or judged.guide.steps else patterns.findings(judged)


def _explain(judged: Judged) -> list[Finding]:
    """Try a listed mistake, then a slip common to all exercises, then the first step that goes wrong."""
    if all(judged.passed) or judged.has("not-attempted"):
        return []
    if listed := mistake_finding(matching_mistakes(judged.guide.mistakes, behaviour_of(judged))):
        return [listed]
    if judged.has("crashed"):
        return trace(judged)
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
