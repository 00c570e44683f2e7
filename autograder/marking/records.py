"""All that is known about one question of a copy, once the copy has been run.

These records hold facts, and no points. A new source of evidence becomes one more field: `gathering.py`
fills it in, and `earned.py`, `referral.py` or `concerns.py` reads it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.course.assignment import Question
from autograder.judge import Judged
from autograder.marking.closed_items import ClosedItems
from autograder.marking.hard_coding import HardCoding
from autograder.mending.answer import Answer
from autograder.mending.mend import Mending
from autograder.model import Outcome


@dataclass(frozen=True)
class SuiteEvidence:
    """How an answer did on the cases of its `TestSuite`."""

    # The student's own code on the visible cases. This is the only run that feedback may quote.
    own: Judged
    # The run that makes the mark. It is `own`, unless some functions were replaced.
    visible: Judged
    # The cell or the file that was tested, or None if it is the stub.
    answer: Answer | None
    # What came of mending it, or None if that was not tried.
    mending: Mending | None
    # All that the student wrote for the question, with any cells that they added for it.
    own_code: str
    # The run of the answer, as mended, on the hidden cases. It is None unless it may lower the mark.
    hidden: Judged | None
    # The earlier functions that the answer calls, that are wrong, and that the master's versions replaced.
    replaced_functions: Sequence[str]
    # Whether the test cell gives points only if every case passes.
    all_or_nothing: bool
    # How the cell of a function stopped before its end, if the outcomes do not show that already.
    cell_failure: Outcome | None
    # Whether a program holds the expected outputs. It is checked only in a lone exercise, with no course.
    hard_coding: HardCoding | None


@dataclass(frozen=True)
class QuestionEvidence:
    """The evidence on one question. A field that does not apply to its kind of question keeps its default."""

    question: Question
    # Whether the student wrote anything for it. It is always true of a question that has no answer cell.
    is_attempted: bool

    # What the test cell gave: its suite, its other code, and that code with the teacher's hidden tests.
    suite: SuiteEvidence | None = None
    check: Outcome | None = None
    hidden_check: Outcome | None = None

    # In a plain assignment: what stops the master itself on this test, and why a loss may not be deserved.
    masters_obstacle: str = ""
    doubts: Sequence[str] = ()

    # The short answers of a written question.
    closed_items: ClosedItems | None = None

    # What the copy needed and the sandbox does not have, in words for the teacher.
    missing_features: Sequence[str] = ()
    # The outputs that the test cell showed when the student saved the notebook.
    saved_outputs: Sequence[str] = ()
    # Whether the copy holds several different versions of the answer.
    has_several_versions: bool = False
    # Whether the answer is a program, and other cells hold code that may be part of it.
    may_be_in_pieces: bool = False
    # The module of a banned library whose code the answer seems to hold, or "".
    pasted_module: str = ""
    # The other variants of a test for which the answer is right, although it is wrong for its own.
    right_for_variants: Sequence[str] = ()

    @property
    def label(self) -> str:
        """What messages call the question."""
        return self.question.label
