"""The functions that a student wrote to help an answer. They are part of it, in whichever cell they stand."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from autograder.judge import Judged
from autograder.mending.answer import Answer
from autograder.model import UNFINISHED
from autograder.run.inspection import is_blank, names_bound, parse


def with_helpers(answer: Answer, definitions: Sequence[str]) -> Answer:
    """An answer followed by the `definitions` of its helpers from other cells, so that all is mended as one.

    They go below it, so the lines of its own cell keep their numbers.
    """
    if not definitions:
        return answer
    code = "\n".join([answer.code, *(definition.rstrip() + "\n" for definition in definitions)])
    above = answer.cell.split("\n")[: answer.lines_above]
    return replace(answer, code=code, cell="\n".join([*above, code]))


def defines_a_helper(code: str, stub: str) -> bool:
    """Whether some code holds a function with work in it, other than those that its `stub` gives."""
    tree, given = parse(code), names_bound(stub)
    functions = [each for each in tree.body if isinstance(each, ast.FunctionDef)] if tree else []
    return any(each.name not in given and not is_blank([each]) for each in functions)


def counting_helpers(judged: Judged, code: str | None) -> Judged:
    """The verdicts to score. A blank function whose helper is written is unfinished, not untouched."""
    if not (judged.is_blank and code and defines_a_helper(code, judged.guide.stub)):
        return judged
    return replace(judged, outcomes=[replace(outcome, detail=UNFINISHED) for outcome in judged.outcomes])
