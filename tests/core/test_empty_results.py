"""A right `[]`, `0` or `""` is a result like any other."""

import pytest

from autograder import values
from autograder.evidence.presentation import has_right_content
from autograder.evidence.results import results_of
from autograder.judge import judge
from autograder.model import Casebook, CaseNote, FunctionCase, Guide, Outcome, ProgramCase
from autograder.report import report_of

EMPTY = [[], (), "", 0, 0.0, False, {}, set(), [[], []], None]


def expecting(answer):
    return FunctionCase("", ([1],), (values.encode(answer),))


@pytest.mark.parametrize("answer", EMPTY, ids=repr)
def test_an_empty_result_is_right_in_any_form(answer):
    encoded = values.encode(answer)
    assert has_right_content(expecting(answer), Outcome(value=encoded, changed=("tab",), stdout="debug\n"))
    assert has_right_content(expecting(answer), Outcome(value=[encoded]))
    assert has_right_content(expecting(answer), Outcome(stdout=f"{answer}\n"))


@pytest.mark.parametrize("answer", [each for each in EMPTY if each is not None], ids=repr)
@pytest.mark.parametrize("outcome", [Outcome(), Outcome(value=[7]), Outcome(stdout="[7]\n")])
def test_silence_or_another_value_is_not_an_empty_result(answer, outcome):
    assert not has_right_content(expecting(answer), outcome)


def test_a_printed_empty_text_is_a_result_and_silence_is_none():
    judged = judge(Casebook("f", [expecting("")] * 2), [Outcome(stdout="\n"), Outcome()])
    assert results_of(judged).own == ["", None]


def test_an_empty_list_is_not_two_empty_lists():
    assert not has_right_content(expecting([[], []]), Outcome(value=[]))


@pytest.mark.parametrize("expected", ["", "[]", "* *\n*"])
def test_an_output_with_no_word_is_right_behind_a_prompt(expected):
    case = ProgramCase("", "1\n", (expected,))
    assert has_right_content(case, Outcome(stdout=f"n ? {expected}\n", prompts=("n ? ",)))
    assert not has_right_content(case, Outcome(stdout="?\n"))


@pytest.mark.parametrize("slip", ["changes", "prints"])
def test_a_slip_of_form_costs_the_same_where_some_cases_expect_an_empty_list(slip):
    def share(results):
        cases = [FunctionCase("", ([9, rank], rank), (result,)) for rank, result in enumerate(results)]
        if slip == "changes":
            outcomes = [Outcome(value=result, changed=("tab",)) for result in results]
        else:
            outcomes = [Outcome(stdout=f"{result}\n") for result in results]
        generated = Guide(notes=[CaseNote(id=str(rank)) for rank in range(len(cases))])
        return report_of(judge(Casebook("f", cases, guide=generated), outcomes)).share

    full = [[100 + rank, 200 + rank] for rank in range(12)]
    assert share([[], [], [], *full]) == share(full) == pytest.approx(0.7)
