"""From the evidence on a question to its mark. No student code runs: the outcomes are written here."""

import json

import pytest

from autograder.casebook import find_casebook
from autograder.course.assignment import Question
from autograder.judge import judge
from autograder.marking.concerns import is_plain_zero
from autograder.marking.decision import make_mark
from autograder.marking.hard_coding import HardCoding
from autograder.marking.records import QuestionEvidence, SuiteEvidence
from autograder.mending.answer import Answer
from autograder.messages import from_data, say, speaking, to_data
from autograder.model import Casebook, Crash, Outcome, ProgramCase
from tests.grading.copies import ROOT

VOTE = find_casebook("vote", ROOT)
RIGHT = judge(VOTE, [Outcome(value=case.answers[0]) for case in VOTE.cases])
PRINTED = judge(VOTE, [Outcome(stdout=f"{case.answers[0]}\n") for case in VOTE.cases])
CONSTANT = judge(VOTE, [Outcome(value="z")] * len(VOTE.cases))
BLANK = judge(VOTE, [Outcome("not-attempted")] * len(VOTE.cases))
NAME_ERROR = Outcome("crashed", crash=Crash("NameError", "name 'x' is not defined", "", 2, "return\tx"))
CRASHING = judge(VOTE, [NAME_ERROR] * len(VOTE.cases))
LONG_CODE = "for label in labels:\n    if votes.count(label) > best:\n        best = label"

DOUBLE = Casebook("double", [ProgramCase("", f"{n}\n", (str(2 * n),)) for n in (21, 22)])
LONE_RIGHT = judge(DOUBLE, [Outcome(stdout="42\n"), Outcome(stdout="44\n")])
LONE_CRASHING = judge(DOUBLE, [NAME_ERROR] * 2)
LONE_LABELLED = judge(DOUBLE, [Outcome(stdout="= 42\n"), Outcome(stdout="= 44\n")])
HONEST = HardCoding(is_likely=False, pasted_cases=[])


def suite(own, code="return x", **fields):
    defaults = {"visible": own, "hidden": None, "replaced_functions": [], "all_or_nothing": False}
    defaults |= {"answer": Answer.among(code), "mending": None, "own_code": code}
    defaults |= {"cell_failure": None, "hard_coding": None}
    return SuiteEvidence(own, **defaults | fields)


def mark(tested=None, *, is_attempted=True, needs=(), **fields):
    question = Question(id="test_vote", name="vote", title="Vote", maximum=5, manual=False)
    missing = [say("lack.library", name=name) for name in needs]
    return make_mark(QuestionEvidence(question, is_attempted, tested, missing_features=missing, **fields))


# Each answer's mark, then its points, its proposal and the ids of its concerns.
ANSWERS = {
    "right": (lambda: mark(suite(RIGHT, hidden=RIGHT)), 5, None, []),
    "printed": (lambda: mark(suite(PRINTED)), 3.5, None, []),
    "short guess": (lambda: mark(suite(CONSTANT)), 0, None, []),
    "long and constant": (lambda: mark(suite(CONSTANT, LONG_CODE)), None, 1.5, ["concern.waits"]),
    "crashing": (lambda: mark(suite(CRASHING)), None, 0.25, ["concern.waits"]),
    "crashing, all or nothing": (
        lambda: mark(suite(CRASHING, all_or_nothing=True)),
        0,
        None,
        ["concern.not-working"],
    ),
    "crashing in a callee": (
        lambda: mark(suite(CRASHING, visible=RIGHT, replaced_functions=["count", "best"])),
        5,
        None,
        [],
    ),
    "lower on hidden cases": (
        lambda: mark(suite(RIGHT, hidden=PRINTED)),
        3.5,
        None,
        ["concern.hidden-lower"],
    ),
    "crashing on hidden cases": (lambda: mark(suite(RIGHT, hidden=CRASHING)), None, 0, ["concern.waits"]),
    "capped by a check": (lambda: mark(suite(RIGHT), check=Outcome(value=1.5)), 1.5, None, []),
    "failing a hidden check": (lambda: mark(check=Outcome(), hidden_check=NAME_ERROR), 0, None, []),
    "stopped cell": (lambda: mark(suite(PRINTED, cell_failure=NAME_ERROR)), 3.5, None, []),
    "better when saved, in two versions": (
        lambda: mark(suite(PRINTED), saved_outputs=["5.0"], has_several_versions=True),
        3.5,
        None,
        ["concern.saved-points", "concern.versions"],
    ),
    "right without a library": (lambda: mark(suite(RIGHT), needs=["scipy"]), 5, None, []),
    "wrong without a library": (lambda: mark(suite(PRINTED), needs=["scipy"]), None, 3.5, ["concern.waits"]),
    "blank without a library": (lambda: mark(suite(BLANK), is_attempted=False, needs=["scipy"]), 0, None, []),
    "hard-coded": (
        lambda: mark(suite(LONE_RIGHT, hard_coding=HardCoding(is_likely=True, pasted_cases=[]))),
        None,
        0,
        ["concern.hard-coded"],
    ),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_the_evidence_gives_the_points_the_proposal_and_the_concerns(name):
    make, *expected = ANSWERS[name]
    made = make()
    assert [made.points, made.proposed, [concern.id for concern in made.concerns]] == expected
    if made.report is not None:
        assert bool(made.report.score.doubt) == (made.points is None)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_mark_made_in_french_reads_as_one_made_in_english(name):
    def sentences():
        made = ANSWERS[name][0]()
        report = made.report.to_stored() if made.report is not None else {}
        return [list(made.notes), list(made.concerns), report.get("score"), report.get("diagnosis")]

    stored = json.dumps(to_data(sentences()))
    with speaking("en"):
        assert json.dumps(from_data(json.loads(stored))) == json.dumps(sentences())


def test_a_program_that_only_crashes_is_a_plain_zero_and_one_in_another_form_is_not():
    crashing, labelled = (mark(suite(each, hard_coding=HONEST)) for each in (LONE_CRASHING, LONE_LABELLED))
    assert (crashing.points, labelled.points) == (0, 0) and crashing.concerns and labelled.concerns
    assert is_plain_zero(crashing) and not is_plain_zero(labelled)
