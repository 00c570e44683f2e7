"""Refuse the cases of an exercise if they would pass wrong work or fail right work."""

import re
from collections.abc import Sequence

from autograder import values
from autograder.authoring.cases.classes import untested_methods
from autograder.authoring.cases.harness import Harness, input_text
from autograder.authoring.cases.search import CaseSearch
from autograder.course.slots import Role
from autograder.model import Case, FunctionCase
from autograder.run.inspection import names_bound


def check_cases(search: CaseSearch, cases: Sequence[Case]) -> None:
    """Raise an error that gives the cause, if these cases cannot judge the exercise."""
    harness = search.harness
    if not cases and harness.is_class:
        raise harness.fault("no case looks at a result. Have `draw` give lines that ask the object something")
    if not cases:
        raise harness.fault("it has no example, rule or sample, and so no case")
    _check_non_answers(search, cases)
    calls = [case for case in cases if isinstance(case, FunctionCase)]
    _check_errors(harness, calls)
    _check_attributes(harness, calls)
    if harness.is_class:
        given_code = harness.master.answers[harness.name].given_code
        if untested := untested_methods(harness.name, harness.solution.code, given_code, cases):
            method = untested[0]
            raise harness.fault(
                f"no case calls {method}, so a class without it would pass. Call it in `draw` or, if "
                f"students need not write it, name it _{method}."
            )


def _check_non_answers(search: CaseSearch, cases: Sequence[Case]) -> None:
    # Where there is only one input, as for a program that prints a greeting, a constant is the answer.
    if len({input_text(drawn.case) for drawn in search.draws("", 5, 20, "refusals")}) < 2:
        return
    for non_answer, candidate in search.non_answers.items():
        if non_answer.takes_no_work and not any(map(candidate.fails, cases)):
            raise search.harness.fault(
                f"a non-answer passes every case ({non_answer}). Have `draw` give inputs that it gets wrong."
            )


def _check_errors(harness: Harness, cases: Sequence[FunctionCase]) -> None:
    answers = [list(case.answers) for case in cases]
    expected = set(map(values.raised, values.tagged(answers, "raises")))
    for name in harness.errors:
        if name not in expected:
            raise harness.fault(
                f"no case expects the {name} of `raises`. Have `draw` give inputs on which the solution "
                "raises it, or add one to `examples`."
            )


def _check_attributes(harness: Harness, cases: Sequence[FunctionCase]) -> None:
    """Refuse objects of a class that students write, unless they are told the names of its attributes."""
    master = harness.master
    written = {name for slot in master.having(Role.CODE) for name in names_bound(slot.solution)}
    shown = master.having(Role.TEXT, Role.GIVEN, Role.ILLUSTRATION, Role.CODE)
    told = set(re.findall(r"\w+", "\n".join(slot.given_code for slot in shown)))
    data = [[*case.arguments, *case.answers] for case in cases]
    for value in values.tagged(data, "attributes"):
        name = value["class"]
        if name not in written:
            continue
        if name not in told:
            raise harness.fault(f"its cases hold objects of {name}, a class that students are not told of")
        for attribute in value["attributes"]:
            # Python stores `self.__size` as `_Stack__size`.
            if attribute not in told and attribute.removeprefix(f"_{name}") not in told:
                raise harness.fault(
                    f"its cases hold objects of {name}, which students write, and nothing tells them of "
                    f"the attribute {attribute}. Name it in the statement, or give them the class."
                )
