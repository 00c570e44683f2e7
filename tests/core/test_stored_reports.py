"""A stored report holds data and no wording, so that it can be read later and in any language."""

import json

import pytest

from autograder import TestSuite
from autograder.diagnosis import diagnose
from autograder.judge import judge
from autograder.messages import from_data, say, speaking, to_data
from autograder.model import Casebook, CaseNote, FunctionCase, Guide, Outcome, Report
from autograder.show.text import render_text
from tests.grading.copies import ROOT, program

CASES = "case=\ninput=2\noutput=4\n\ncase=\ninput=5\noutput=10\n"
PIPELINE = program("05_pipeline", "EP07_06")


def stored(report):
    return json.dumps(to_data(report.to_stored()))


def assert_french_reads_as_english(suite_in):
    """`suite_in(lang)` gives the test of one wrong answer."""
    french, english = suite_in("fr").evaluate(), suite_in("en").evaluate()
    assert not english and str(french) != str(english)
    with speaking("en"):
        restored = Report.from_stored(from_data(json.loads(stored(french))))
        assert render_text(restored) == render_text(english)
    assert (restored.diagnosis, restored.score.doubt) == (list(english.diagnosis), english.score.doubt)
    assert list(restored.score.lines) == list(english.score.lines)


def stops_sometimes(votes, classes):
    return max(classes, key=votes.count) if len(votes) > 1 else votes[1]


def misses_an_import(votes, classes):
    return Counter(votes).most_common(1)[0][0]  # noqa: F821


def unfinished(votes, classes):
    max(classes, key=votes.count)
    raise NotImplementedError


@pytest.mark.parametrize(
    "function",
    [
        lambda votes, classes: max(votes, key=votes.count),
        lambda votes, classes: print(max(classes, key=votes.count)),
        lambda votes, classes: votes[0],
        lambda votes, classes: "a",
        stops_sometimes,
        misses_an_import,
        unfinished,
    ],
)
def test_a_functions_report_reads_in_another_language(function):
    assert_french_reads_as_english(lambda lang: TestSuite(function, ROOT / "casos/vote.json", lang=lang))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("table[:k]", "table[:k] if k < 3 else table[1 : k + 2]"),
        ("int(reglages[2])", "reglages[2]"),
        ("reglages = input()", "reglages = input('k ? ')"),
    ],
)
def test_a_programs_report_reads_in_another_language(tmp_path, old, new):
    assert old in PIPELINE
    file = tmp_path / "EP07_06.py"
    file.write_text(PIPELINE.replace(old, new), "utf-8")
    assert_french_reads_as_english(lambda lang: TestSuite(file, ROOT / "casos", lang=lang))


def test_a_report_on_several_programs_reads_in_another_language(check, tmp_path):
    check("print(2 * int(input()) + x)", CASES)
    (tmp_path / "double.js").write_text("// rien encore")
    assert_french_reads_as_english(lambda lang: TestSuite("double", lang=lang))


def test_a_report_with_an_error_reads_in_another_language(tmp_path):
    assert_french_reads_as_english(lambda lang: TestSuite(tmp_path / "absent.py", lang=lang))


def test_a_hint_about_a_trait_has_the_same_id_in_every_language():
    def finding(lang):
        with speaking(lang):
            empty = CaseNote(id="empty", traits=[say("trait.empty", a="xs")])
            cases = [FunctionCase("", (list(range(size)),), (size,)) for size in range(4)]
            casebook = Casebook("length", cases, guide=Guide(notes=[empty, *[CaseNote(id="other")] * 3]))
            [found] = diagnose(judge(casebook, [Outcome(value=value) for value in (7, 1, 2, 3)]))
        return found

    french, english = finding("fr"), finding("en")
    assert french.id == english.id == "pattern:trait.empty(a=xs)"
    assert french.hint != english.hint and to_data(french.hint) == to_data(english.hint)


def test_grading_twice_stores_the_same_data(check):
    first, second = (check("print(int(input()) + 2)", CASES) for _ in range(2))
    assert first.cases[1].outcome.seconds > 0
    assert stored(first) == stored(second)


@pytest.mark.parametrize(
    "score",
    [{"share": 0.5}, {"score": {"share": 0.5, "lines": [{"title": "le vote", "worth": 1, "lost": 0.5}]}}],
)
def test_a_report_of_an_earlier_release_opens(score):
    outcome = {
        "status": "finished",
        "stdout": "7\n",
        "crash": None,
        "prompts": [],
        "changed": [],
        "seconds": 0.1,
    }
    cases = [
        {"name": "deux", "verdict": "passed", "case": None, "outcome": None},
        {"name": "cinq", "verdict": "wrong", "case": {"name": "cinq", "outputs": ["10"]}, "outcome": outcome},
    ]
    report = Report.from_stored({"name": "double.py", "cases": cases, "diagnosis": [], **score})
    assert (report.passed, report.total, report.share) == (1, 2, 0.5)
    assert "cinq" in render_text(report)
