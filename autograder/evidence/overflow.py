"""Tell whether an answer's failures may come from NumPy's 32-bit integers in WebAssembly."""

import re

from autograder.judge import Judged
from autograder.model import Case, Outcome, ProgramCase

WHOLE_NUMBER = re.compile(r"(?<![\w.])\d+(?![\w.])")
# The largest number whose square fits in a signed integer of 32 bits.
LARGEST_SAFE_NUMBER = 46_340
# NumPy warns when a single integer overflows. When an array does, it says nothing.
OVERFLOW_WARNING = "overflow encountered in scalar"


def may_have_overflowed(judged: Judged) -> bool:
    """Whether an answer fails only on cases that hold a large number, or on which NumPy saw an overflow."""
    failures = judged.failures
    return bool(failures) and all(_may_overflow(case, outcome) for case, outcome in failures)


def _may_overflow(case: Case, outcome: Outcome) -> bool:
    # Under VPL's comparison, warnings are part of the output.
    if OVERFLOW_WARNING in outcome.stderr or OVERFLOW_WARNING in outcome.stdout:
        return True
    if isinstance(case, ProgramCase):
        text = " ".join([case.input, *case.arguments, *case.outputs])
    else:
        text = repr((case.arguments, case.answers)).replace("\\n", " ")
    return any(float(number) > LARGEST_SAFE_NUMBER for number in WHOLE_NUMBER.findall(text))
