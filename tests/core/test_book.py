"""What the PDI+VC book's notebooks ask of `TestSuite`: their own cases, `run_code`, data and a tolerance."""

import random
import shutil
import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from autograder import TestSuite, use_cases
from autograder.cli import main
from autograder.vpl.matching import output_matches

DOUBLE = "print(2 * int(input()))\n"
THEIRS = b"#### case=dois\ninput=2\noutput=4\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    use_cases(None)


@pytest.fixture
def site(monkeypatch):
    """A server of `files`, which notes what it is `asked`. It announces `missing` bytes more than it sends."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            content = server.files.get(self.path, b"")
            self.send_response(200 if content else 404)
            self.send_header("Content-Length", str(len(content) + server.missing))
            self.end_headers()
            self.wfile.write(content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked, server.missing = {}, [], 0
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_cases_at_an_address_are_fetched_once_and_come_before_any_other(site):
    site.files["/cap07/casos/EP07_06.cases"] = THEIRS
    Path("EP07_06.py").write_text(DOUBLE)
    Path("casos").mkdir()
    Path("casos/EP07_06.cases").write_text("case=mine\noutput=x\n")
    use_cases(site.address + "/cap{number}/casos")
    for name in ("EP07_06.py", "EP7_6"):
        report = TestSuite(name).evaluate()
        assert report and report.total == 1
        assert f"{site.address}/cap07/casos/EP07_06.cases" in report.header[0]
    assert site.asked == ["/cap07/casos/EP07_06.cases"]
    assert Path("casos/EP07_06.cases").read_text() == "case=mine\noutput=x\n"
    assert TestSuite("EP07_06.py", "casos").evaluate().cases[0].name == "mine"


def test_each_address_has_its_own_copy_also_for_the_command(site):
    site.files |= {"/a/x.cases": THEIRS, "/b%20%C3%A9/x.cases?v=2": THEIRS.replace(b"4", b"5")}
    Path("x.py").write_text(DOUBLE)
    assert main(["test", "x.py", "--cases", f"{site.address}/a/x.cases"]) == 0
    assert main(["test", "x.py", "--cases", f"{site.address}/b é/?v=2"]) == 1


@pytest.mark.parametrize(("content", "missing"), [(b"", 0), (b"<html>Log in</html>", 0), (THEIRS, 20)])
def test_a_failed_download_is_neither_kept_nor_replaced_by_the_courses_cases(site, content, missing):
    Path("EP07_06.py").write_text(DOUBLE)
    site.files["/EP07_06.cases"], site.missing = content, missing
    use_cases(site.address)
    report = TestSuite("EP07_06.py").evaluate()
    assert site.address in report.error and not report.cases
    site.files["/EP07_06.cases"], site.missing = THEIRS, 0
    assert TestSuite("EP07_06.py").evaluate()


def test_a_report_says_where_it_found_its_cases(monkeypatch):
    Path("work").mkdir()
    monkeypatch.chdir("work")
    Path("EP07_06.py").write_text("# rien")
    installed = TestSuite("EP07_06.py").evaluate().header[0]
    assert "Voisins" in installed and "casos/" not in installed
    Path("../casos").mkdir()
    Path("../casos/EP07_06.cases").write_bytes(THEIRS)
    assert TestSuite("EP07_06.py").evaluate().header[0].endswith(" ../casos/EP07_06.cases")


def test_run_code_tests_text_and_leaves_the_students_file_alone(check, every_runner):
    check("print('mon travail')")
    Path("outils.py").write_text("def deux():\n    return 2\n")
    assert TestSuite("double").run_code("import outils\nprint(outils.deux() * int(input()))").passed == 2
    assert Path("double.py").read_text() == "print('mon travail')"


def test_run_code_takes_cases_whose_outputs_are_plain_text():
    cases = {"path": {"input": "/a/b", "output": "/a/b\n"}, "quotes": {"input": '"a"\n', "output": '"a"'}}
    report = TestSuite("EP07_06").run_code("print(input())", cases)
    assert [case.name for case in report.cases] == ["path", "quotes"] and report
    assert "run_code" in report.header[0]
    assert TestSuite("EP07_06").run_code("print(input().strip('/\"'))", cases).passed == 0
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("code", "cases"),
    [
        (None, None),
        ("1", ["a"]),
        ("1", {"a": "b"}),
        ("1", {"a": {"input": "1"}}),
        ("1", {"a": {"output": 4}}),
    ],
)
def test_run_code_refuses_what_it_cannot_read(code, cases):
    assert TestSuite("EP07_06").run_code(code, cases).error


def test_a_program_reads_its_data_and_cannot_change_it(check, every_runner):
    Path("tables").mkdir()
    Path("tables/facteur.txt").write_text("2")
    code = """
        from pathlib import Path
        [factor] = {Path(at, "facteur.txt").read_text() for at in ("", "tables", Path(__file__).parent)}
        print(int(factor) * int(input()))
        Path("facteur.txt").write_text("9")
    """
    assert check(code, data=["tables/facteur.txt"])
    assert check("print(int(open('tables/facteur.txt').read()) * int(input()))", data="tables")
    assert "absent.txt" in check(code, data=["absent.txt"]).error
    assert "sorties attendues" in check(code, data=".").error and "3" in check(code, data=3).error


@pytest.mark.skipif(not shutil.which("gcc"), reason="it takes gcc")
def test_a_compiled_program_reads_its_data_too(check):
    check(DOUBLE)
    Path("f.txt").write_text("2")
    read = 'int f, n; fscanf(fopen("f.txt", "r"), "%d", &f); scanf("%d", &n); printf("%d", f * n);'
    Path("double.c").write_text(f"#include <stdio.h>\nint main() {{ {read} }}")
    assert main(["test", "double.c", "--data", "f.txt"]) == 0


@pytest.mark.parametrize("compare", ["strict", "vpl"])
@pytest.mark.parametrize(
    ("expected", "obtained", "matches"),
    [
        ("0.30", "0.31", True),
        ("0.30", "0.311", False),
        ("4", "4.0", True),
        ("1000.0", "1000.05", False),
        ("Acuracia: 0.5000", "Acuracia: 0.5", True),
        ("p=(0.33, -0.00)", "p=(0.333, 0)", True),
        ("lisse 0.5", "banana 0.5", False),
        ("classe01 0.5", "classe1 0.5", False),
        ('"0.50"', "0.5", False),
        ("1 2", "1", False),
        ("1", "nan", False),
        ("1", "1e9999", False),
    ],
)
def test_a_tolerance_is_on_numbers_alone(expected, obtained, matches, compare):
    assert output_matches(expected, obtained + "\n", compare, 0.01) is matches


def test_a_tolerance_is_absolute_at_any_size():
    draw = random.Random(20)
    for _ in range(300):
        exact = Decimal(draw.randint(-(10**9), 10**9)).scaleb(-draw.randint(0, 6))
        gap = Decimal(draw.randint(-22, 22)).scaleb(-3)
        for layout in ("{:f}", "x: {:f} m"):
            matches = output_matches(layout.format(exact), layout.format(exact + gap), "strict", 0.011)
            assert matches is (abs(gap) <= Decimal("0.011"))


def test_mending_has_the_tolerance_and_the_data(check):
    cases = "".join(f"case={n}\ninput={n}\noutput={n / 3 + (-1) ** n * 0.008:.3f}\n" for n in range(1, 13))
    Path("d.txt").write_text("3")
    code = "n = int(input())\nd = int(open('d.txt').read())\nprint(n {} d)\n"
    options = {"data": ["d.txt"], "tolerance": 0.011}
    assert not check(code.format("/"), cases, data=["d.txt"])
    assert check(code.format("/"), cases, **options)
    assert not TestSuite("double", data="d.txt").run_code(code.format("//"), where=True).faults
    report = TestSuite("double", **options).run_code(code.format("//"), where=True)
    assert [list(fault.lines) for fault in report.faults] == [[3]]


def test_a_report_points_past_the_numbers_that_are_close_enough(check):
    report = check("print(0.333)\nprint(8)", "case=a\noutput=0.33\n7\n", tolerance=0.011)
    assert "Ligne 2" in str(report) and "0.011" in report.header[1]


@pytest.mark.parametrize("tolerance", [-1, "0.1", float("nan"), True])
def test_a_bad_tolerance_is_refused(check, tolerance):
    assert "tolerance" in check(DOUBLE, tolerance=tolerance).error


def test_a_slow_pattern_is_no_wrong_answer(check, monkeypatch):
    monkeypatch.setattr("autograder.vpl.patterns.SEARCH_SECONDS", 0.2)
    code, slow = "print('a' * 60 + 'b')", "case=lent\noutput=/(a|aa)*c|b/\n"
    report = check(code, slow)
    assert "(a|aa)*c" in report.error and not report.cases
    assert check(code, slow + "output=/b/\n")
    assert check("print('a' * 100_000)", "case=long\noutput=/.*OK/\n").cases[0].verdict == "wrong"


def test_only_grading_takes_several_cases_files(capsys):
    for command in (["test", "a.py"], ["audit", "a.py"], ["export", "vpl"]):
        with pytest.raises(SystemExit):
            main([*command, "--cases", "a.cases", "--cases", "b.cases"])
        assert "--cases once" in capsys.readouterr().err
