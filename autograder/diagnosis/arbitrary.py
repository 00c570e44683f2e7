"""Hints for results that are not the answer's own: they come from chance, or from the machine."""

import sys

from autograder.evidence.overflow import may_have_overflowed
from autograder.judge import Judged
from autograder.messages import say
from autograder.model import Finding


def with_arbitrary_causes(judged: Judged, findings: list[Finding]) -> list[Finding]:
    """Add to an answer's other `findings` what made its results vary, or may have made them overflow."""
    if _has_narrow_integers() and may_have_overflowed(judged):
        findings = [*findings, Finding("narrow-integers", "", say("hint.narrow-integers"))]
    cause = judged.depends_on
    if cause is None:
        return findings
    varies = Finding(f"depends-on:{cause}", "", say("hint.depends-on." + cause))
    listed_alike = {mistake.id for mistake in judged.guide.mistakes if mistake.depends_on == cause}
    if findings and findings[0].id in listed_alike:
        return [*findings, varies]
    # The other hints describe the run that happened to fail, such as "on a tie, you keep the last class".
    # They are true of the code only if it also fails where nothing varies.
    if all(outcome.depends_on for _, outcome in judged.failures):
        return [varies]
    return [*findings, varies]


def _has_narrow_integers() -> bool:
    """Whether NumPy is in use here with integers of 32 bits, as it is in a browser."""
    numpy = sys.modules.get("numpy")
    return numpy is not None and numpy.dtype(int).itemsize < 8
