"""Estimate how likely a version is to be on the way to a mended answer. The search shares its effort by that.

One more point of promise doubles a version's share.
"""

import keyword
import re

from autograder.mending.answer import WORD
from autograder.mending.edit import Edit
from autograder.mending.version import Attempt, Version
from autograder.model import FaultKind

# What adds to a promise: closing the whole gap to a right answer, helping every case while harming none,
# and getting every case past its crash.
PROMISE_OF_GAIN, PROMISE_OF_BREADTH, PROMISE_PAST_A_CRASH = 6, 4, 5
# What takes from a promise: one more edit, no progress, a variable left unused, and lines that never run.
EDIT_PENALTY, DETOUR_PENALTY, UNUSED_PENALTY, DEAD_CODE_PENALTY = 2, 0.5, 2, 6
# What takes from it if the version does better only by no longer running some line, and if it gives the very
# results of another version.
AVOIDANCE_PENALTY, REPEAT_PENALTY = 2, 2
# What each point of an edit's rarity takes from it.
RARITY_PENALTY = 0.7
# No gain is trusted beyond this, so that the other versions keep a chance.
MOST_PROMISE = 4


def promise_of_a_root(root: Version) -> float:
    """The promise of the student's code, or of one way to make it compile."""
    return PROMISE_OF_GAIN * root.progress - len(root.edits)


def promise_of_progress(parent: Version, child: Version, attempt: Attempt, avoids_lines: bool) -> float:
    """The promise of a child that has run on all the cases, and does better than any version above it."""
    gains = child.gains_over(parent)
    breadth = sum(gain > 0 for gain in gains) / len(parent.failing)
    if parent.has_crashed:
        # Nonsense gets past a crash as well as the true edit does, so trust the edit's kind, not its gain.
        newly_passed = 1 - len(child.failing) / len(parent.failing)
        promise = PROMISE_PAST_A_CRASH * breadth + PROMISE_OF_GAIN * newly_passed - attempt.own_rarity
        avoids_lines |= attempt.edit.kind is FaultKind.EXTRA_STATEMENT
    else:
        gap_closed = (child.progress - parent.record) / (1 - parent.record)
        promise = PROMISE_OF_GAIN * gap_closed**0.5 + (PROMISE_OF_BREADTH * breadth if min(gains) >= 0 else 0)
    promise = min(MOST_PROMISE, promise - _cost(attempt))
    return promise - (AVOIDANCE_PENALTY if avoids_lines else 0) - _loss_of_a_name(parent, child)


def promise_of_a_detour(parent: Version, child: Version, attempt: Attempt) -> float:
    """The promise of a child that does no better than its parent."""
    # A gain on the few cases that it ran is as likely to be luck, so it adds nothing.
    return -DETOUR_PENALTY - _cost(attempt) - _loss_of_a_name(parent, child)


def _cost(attempt: Attempt) -> float:
    return EDIT_PENALTY + RARITY_PENALTY * max(0, attempt.rarity)


def _loss_of_a_name(parent: Version, child: Version) -> float:
    is_lost = _leaves_a_name_unused(child.edits[-1], parent.compiled.text, child.compiled.text)
    return UNUSED_PENALTY if is_lost else 0


def _leaves_a_name_unused(edit: Edit, before: str, after: str) -> bool:
    """Whether an edit removes the last use of a variable or of a function that the student defined."""
    if edit.kind in (FaultKind.SPELLING, FaultKind.OUTPUT, FaultKind.RETURN):
        return False
    for word in {word for start, end, _ in edit.splices for word in WORD.findall(before, start, end)}:
        is_ours = re.search(rf"(?<![.\w]){word}\b(?!\()|def {word}", after) and not keyword.iskeyword(word)
        if is_ours and len(re.findall(rf"\b{word}\b", after)) == 1:
            return True
    return False
