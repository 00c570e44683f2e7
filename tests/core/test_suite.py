"""TestSuite and `autograder test`: finding things, and saying what went wrong."""

import json
import subprocess
import sys

import pytest

from autograder import TestSuite
from autograder.cli import main

RIGHT = "n = int(input())\nprint(2 * n)"


def test_it_says_what_it_loaded(check, capsys):
    check(RIGHT)
    report = TestSuite("double.py").run()
    assert (report.passed, report.total, report.diagnosis) == (2, 2, [])
    assert capsys.readouterr().out == (
        "📋 2 cas chargé(s) depuis casos/double.cases\n🔍 Test de Python : double.py\n✅ 2/2 cas réussis. Bravo !\n"
    )


@pytest.mark.parametrize(
    "code", ["", " \n\n", "# à faire\n", '"""Doc."""\npass', "raise NotImplementedError()"]
)
def test_a_file_with_no_code_is_not_tested(check, code):
    report = check(code, 'case=silent\noutput=""\n')
    assert (report.passed, report.share) == (0, 0)
    assert "⚠️ double.py : fichier vide (pas encore de code). Tests ignorés." in str(report)


def test_cases_are_found_above_then_in_the_course(tmp_path, monkeypatch, master):
    (tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a/b")
    (tmp_path / "a/b/EP07_06.py").write_text(master("05_pipeline").solution("EP07_06"))
    installed = TestSuite("EP07_06.py").evaluate()
    assert installed
    assert installed.total > 30
    (tmp_path / "casos").mkdir()
    (tmp_path / "casos/EP07_06.cases").write_text("case=mine\noutput=x\n")
    for name in ("EP07_06.py", "EP07_06", "EP7_6", "EP7_6.py"):
        assert [case.name for case in TestSuite(name).evaluate().cases] == ["mine"]


def test_every_language_present_is_tested(check, tmp_path):
    check(RIGHT)
    (tmp_path / "double.js").write_text("// rien encore")
    report = TestSuite("double").evaluate()
    assert (report.passed, report.total, report.share) == (2, 4, 0.5)


def test_grade_reductions_weigh_the_share(check):
    cases = "case=a\ngrade reduction=90%\ninput=2\noutput=4\ncase=b\ninput=1\noutput=2\n"
    assert check("input()\nprint(2)", cases).share == pytest.approx(0.1)


def test_strict_says_when_vpl_would_pass(check):
    cases = "case=a\noutput=premier\n"
    assert "Moodle VPL" in str(check("print('pas premier')", cases))
    assert check("print('pas premier')", cases, compare="vpl")
    assert "Moodle VPL" not in str(check("print('autre')", cases))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "absent.py"}, "absent.py : fichier introuvable"),
        ({"target": 3.5}, "sans ses parenthèses"),
        ({"target": len}, "casos/len.json est introuvable"),
        ({"target": "casos/double.cases"}, "extension inconnue"),
        ({"target": "double.py", "cases": "absent.cases"}, "absent.cases"),
        ({"target": "double.py", "compare": "loose"}, "compare vaut"),
        ({"target": "double.py", "timeout": 0}, "timeout"),
        ({"target": len, "cases": "casos/double.cases"}, "faits pour tester un programme"),
    ],
)
def test_bad_input_is_a_message_and_never_a_pass(check, arguments, message):
    check(RIGHT)
    report = TestSuite(**arguments).evaluate()
    assert message in report.error
    assert not report
    assert report.share == 0


@pytest.mark.parametrize("content", ["{", "[]", '{"format": 1}', '{"format": 99}'])
def test_a_damaged_hints_file_is_named(check, tmp_path, content):
    check(RIGHT)
    (tmp_path / "casos/double.json").write_text(content)
    assert "double.json" in TestSuite("double.py").evaluate().error


@pytest.mark.parametrize(
    ("code", "cases", "exit_code"), [(RIGHT, None, 0), ("print(4)", None, 1), (RIGHT, "", 2)]
)
def test_exit_codes(check, code, cases, exit_code):
    check(code) if cases is None else check(code, cases)
    assert main(["test", "double.py"]) == exit_code


def test_the_command_prints_one_json_object_with_the_standard_library_alone(check, root):
    check("print(4)")
    code = f"import sys; sys.path.append({str(root)!r}); from autograder.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-S", "-c", code, "test", "double.py", "--json"], capture_output=True
    )
    assert json.loads(done.stdout) == {
        "passed": 1,
        "total": 2,
        "share": 0.5,
        "cases": [{"name": "two", "verdict": "passed"}, {"name": "five", "verdict": "wrong"}],
        "diagnosis": [],
        "faults": [],
    }


def test_one_import_of_an_own_module_is_a_program(check, tmp_path):
    (tmp_path / "tout.py").write_text(RIGHT)
    assert check("import tout")


def test_cases_may_be_named_by_their_folder(check, tmp_path):
    check(RIGHT)
    assert TestSuite("double.py", (tmp_path / "casos").rename(tmp_path / "ailleurs")).evaluate()
