"""The verdict shows before the search, the points after it, and the faulty lines only on request."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.preprocessors import Execute
from nbgrader.utils import determine_grade

from autograder import TestSuite, suite
from autograder.cli import main
from tests.core.test_notebook_points import graded
from tests.mending.weak_answers import LAST_WINS_TIES, MISSING_COLON, MISSPELT_VOTE, PROGRAM, TWO_BUGS

FILE = f"{PROGRAM}.py"
IMPORT = "from autograder import TestSuite"


@pytest.fixture(autouse=True)
def folder(root, tmp_path, monkeypatch):
    shutil.copytree(root / "casos", tmp_path / "casos")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def defined(code):
    """The globals of a file that holds this code."""
    Path("answer.py").write_text(code, "utf-8")
    namespace = {"__name__": "answer"}
    exec(compile(code, str(Path("answer.py").absolute()), "exec"), namespace)
    return namespace


def executed(*cells):
    """These cells as nbgrader runs and saves them, after the import."""
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in (IMPORT, *cells)]
    notebook = new_notebook(cells=cells, metadata={"kernelspec": {"name": "python3", "display_name": ""}})
    nbformat.write(notebook, "devoir.ipynb")
    Execute(timeout=300).preprocess(notebook, {"metadata": {"path": "."}})
    nbformat.validate(notebook)
    return notebook.cells[1:]


def pages(cell):
    return [output.data["text/html"] for output in cell.outputs if "text/html" in output.get("data", {})]


def test_a_terminal_gets_the_cases_before_the_search_and_each_part_once(capsys, monkeypatch):
    Path(FILE).write_text(MISSING_COLON.code, "utf-8")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    mend, early = suite.mend, []
    monkeypatch.setattr(suite, "mend", lambda *given: early.append(capsys.readouterr().out) or mend(*given))
    assert main(["test", FILE]) == 1
    [before], after = early, capsys.readouterr().out
    assert "❌ 0/" in before and "Attendu" in before and before.endswith("Calcul des points en cours…")
    assert "Points" not in before and "💡" not in before
    assert "💡" in after and "Points : 13 / 14" in after and "ajoutez --where" in after
    assert "❌" not in after and "Attendu" not in after and "de votre code, à revoir" not in after


def test_a_candidate_that_reaches_exit_leaves_the_kernel_running():
    # The cases never reach `exit()`. The candidates that change the condition do.
    answer = (
        "def distance_manhattan_nd(coord1, coord2):\n"
        "    if len(coord1) != len(coord2):\n"
        "        exit()\n"
        "    somme = 0\n"
        "    for i in range(1, len(coord1) - 1):\n"
        "        somme = somme + abs(coord1[i] + coord2[i])\n"
        "    return somme"
    )
    test = "TestSuite(distance_manhattan_nd).evaluate()\nprint(get_ipython().exit_now)"
    *_, tested = executed(answer, test)
    assert [output.text for output in tested.outputs] == ["False\n"]


def test_the_command_shows_the_faulty_line_on_request(capsys):
    Path(FILE).write_text(MISSING_COLON.code, "utf-8")
    line = MISSING_COLON.lines[0] - 1
    main(["test", FILE, "--where"])
    shown = capsys.readouterr().out
    assert f"Ligne {line} de votre code, à revoir : une erreur de syntaxe." in shown
    assert f"{line} | for ligne in matrice\n" in shown and "in matrice:" not in shown
    assert "Calcul des points" not in shown
    main(["test", FILE, "--json"])
    assert json.loads(capsys.readouterr().out)["faults"] == [
        {"line": line, "lines": [line], "kind": "syntax"}
    ]


def test_a_listed_mistake_is_searched_only_on_request_and_keeps_its_points(capsys):
    vote = defined(LAST_WINS_TIES.code)["vote"]
    unasked = TestSuite(vote).run()
    assert not unasked.faults and "exécutez : TestSuite(vote).where()" in capsys.readouterr().out
    asked = TestSuite(vote).where()
    assert [fault.lines for fault in asked.faults] == [LAST_WINS_TIES.lines]
    assert asked.share == unasked.share
    everything = capsys.readouterr().out + asked._repr_html_() + repr(vars(asked))
    assert "voix >= meilleur" in everything
    assert not re.search(r"voix (>|&gt;) meilleur", everything)


def test_a_search_that_finds_nothing_says_so(capsys):
    TestSuite(defined("def vote(etiquettes, classes):\n    return 'Feu'\n")["vote"]).where()
    assert "n'a pas trouvé de ligne" in capsys.readouterr().out


def test_the_python_version_of_several_is_mended(root):
    if not shutil.which("gcc"):
        pytest.skip("gcc is not installed")
    Path(FILE).write_text(MISSING_COLON.code, "utf-8")
    shutil.copy(root / "tests" / "languages" / f"{PROGRAM}.c", ".")
    report = TestSuite(PROGRAM).where()
    assert report.share == pytest.approx((1 + 13 / 14) / 2)
    assert f"{FILE} · Ligne {MISSING_COLON.lines[0] - 1} de votre code" in str(report)


def test_a_saved_notebook_holds_one_report_for_each_test_and_its_final_points():
    test = MISSING_COLON.test
    _, lone, last, asserted, several = executed(
        MISSING_COLON.cell,
        graded(f"# Le test\n{test}", "lone", 14),
        graded(f"print('avant')\n{test}", "last", 14),
        f"assert {test}",
        f"TestSuite('absent.py').run()\nfirst = {test}\nprint('entre')\nsecond = {test}",
    )
    assert [output.output_type for output in lone.outputs] == ["execute_result"]
    assert [determine_grade(cell)[0] for cell in (lone, last)] == [13, 13]
    assert last.outputs[0].text == "avant\n" and asserted.outputs[1].ename == "AssertionError"
    assert [output.output_type == "stream" for output in several.outputs] == [False, False, True, False]
    for cell, count in ((lone, 1), (last, 1), (asserted, 1), (several, 2)):
        assert sum("Points : 13 / 14" in page for page in pages(cell)) == count
        assert not any("Calcul des points" in page or "in matrice:" in page for page in pages(cell))


def test_every_line_number_of_a_report_is_that_of_the_cell():
    unindented = MISSING_COLON.cell.replace("in matrice\n    print", "in matrice:\nprint")
    spaced = unindented.replace(".py\n", ".py\n\n\n", 1)
    _, program, _, function = executed(
        spaced, MISSING_COLON.test, f"\n\n{MISSPELT_VOTE.code}", MISSPELT_VOTE.test
    )
    loop = MISSING_COLON.lines[0] + 2
    [page] = pages(program)
    assert f"on line {loop}" in page
    assert set(re.findall(r"(?i)ligne (\d+)", page)) == {str(loop + 1)}
    condition, returned = (line + 2 for line in MISSPELT_VOTE.lines)
    assert set(re.findall(r"(?i)ligne (\d+)", pages(function)[0])) == {str(condition), str(returned)}


def test_stopping_the_search_leaves_the_verdict_with_no_points_and_no_traceback(folder):
    Path(FILE).write_text(TWO_BUGS.code, "utf-8")
    manager, client = start_new_kernel(cwd=str(folder))
    outputs = []

    def stop_at_the_verdict(message):
        if message["msg_type"] not in ("status", "execute_input"):
            outputs.append((message["msg_type"], message["content"]))
        if message["msg_type"] == "display_data":
            manager.interrupt_kernel()

    try:
        client.execute_interactive(f"{IMPORT}\n{TWO_BUGS.test}", output_hook=stop_at_the_verdict, timeout=200)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert [kind for kind, _ in outputs] == ["display_data", "update_display_data", "error"]
    verdict, stopped, error = (content for _, content in outputs)
    assert "Calcul des points" in verdict["data"]["text/html"]
    assert "Test interrompu" in stopped["data"]["text/html"]
    for shown in (verdict, stopped):
        assert "❌" in shown["data"]["text/html"] and "Points" not in shown["data"]["text/html"]
    assert error["traceback"] == ["KeyboardInterrupt"]


def test_candidates_leave_the_students_variables_alone():
    noting = MISSPELT_VOTE.code.replace("    meilleur = 0\n", "    meilleur = 0\n    appels.append(1)\n")
    namespace = defined(f"appels = []\n{noting}")
    vote, calls, lengths = namespace["vote"], namespace["appels"], []

    class Noting(suite.Screen):
        def show_verdict(self, report):
            lengths.append(len(calls))

    assert len(TestSuite(vote).run_on(Noting()).faults) == 2
    assert lengths == [len(calls)] and namespace["vote"] is vote and namespace["appels"] is calls


def test_candidates_leave_the_students_files_alone(every_runner, folder):
    Path("notes.txt").write_text("à moi", "utf-8")
    writing = "with open('notes.txt', 'w') as notes:\n    notes.write('perdu')\n"
    Path(FILE).write_text(writing + MISSING_COLON.code, "utf-8")
    before = {path: path.read_bytes() for path in folder.glob("*.*")}
    # The answer does not compile, so only a candidate can reach its first lines.
    assert [fault.kind for fault in TestSuite(FILE).evaluate().faults] == ["syntax"]
    assert {path: path.read_bytes() for path in folder.glob("*.*")} == before


def test_a_right_answer_does_not_load_the_search():
    right = LAST_WINS_TIES.code.replace(">=", ">")
    script = f"import sys\n{IMPORT}\n{right}\nassert TestSuite(vote).run()\nprint(*sys.modules)"
    Path("right.py").write_text(script, "utf-8")
    loaded = subprocess.run([sys.executable, "right.py"], capture_output=True, check=True).stdout.split()
    assert b"autograder.suite" in loaded
    assert not {b"autograder.mending.search", b"autograder.mending.candidates"} & set(loaded)
