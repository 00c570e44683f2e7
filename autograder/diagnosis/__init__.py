"""Name the likely mistake from what code does on the cases, never from its text. No fit, no guess."""

from autograder.diagnosis import habits, patterns
from autograder.diagnosis.fingerprint import Evidence
from autograder.diagnosis.tracing import trace
from autograder.judge import Judged, passes
from autograder.messages import say
from autograder.model import Finding

# How the id begins of a finding that sends the student back to an earlier function.
EARLIER = "earlier:"


def diagnose(judged: Judged, wrong_callee: str = "") -> list[Finding]:
    """Likeliest first. `wrong_callee` is a function that the answer calls, and that fails its own test."""
    if all(judged.passed) or judged.has("refused"):
        return []
    if wrong_callee:
        return [Finding(EARLIER + wrong_callee, "", say("hint.earlier", name=wrong_callee))]
    if stub := habits.stub_finding(judged):
        return [stub]
    if prompt := habits.prompt_finding(judged):
        # A prompt that changes with each call is still in the output, and explains any fault of format.
        others = _explain(_without_prompts(judged))
        return [prompt, *(finding for finding in others if finding.step != habits.FORMAT)]
    found = _explain(Evidence.of(judged))
    if habits.is_constant(judged):
        found.append(Finding("constant", "", say("hint.constant")))
    # An exercise with steps has its author's word on what to look at.
    return found if found or judged.guide.steps else patterns.findings(judged)


def _explain(evidence: Evidence) -> list[Finding]:
    if not evidence.failed or evidence.has("not-attempted"):
        return []
    alike = [mistake for mistake in evidence.guide.mistakes if evidence.behaves_like(mistake)]
    if len({mistake.hint for mistake in alike}) == 1:
        return [Finding(alike[0].id, alike[0].step, alike[0].hint)]
    if evidence.has("crashed"):
        return trace(evidence)
    habit = (
        habits.program_habit(evidence) if evidence.casebook.is_program else habits.function_habit(evidence)
    )
    return [habit] if habit else trace(evidence)


def _without_prompts(judged: Judged) -> Evidence:
    outcomes = [habits.without_prompts(outcome) for outcome in judged.outcomes]
    passed = [
        has_passed or passes(case, outcome, judged.casebook.compare)
        for case, outcome, has_passed in zip(judged.cases, outcomes, judged.passed, strict=True)
    ]
    return Evidence(judged.casebook, outcomes, passed)
