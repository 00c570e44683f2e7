"""Programs earn in a class what they earn in the notebook, though their cases share one process there."""

from textwrap import indent

import pytest

from autograder import TestSuite
from autograder.casebook import find_casebook
from autograder.course.suites import Suite
from autograder.marking.runs import run_quickly
from autograder.model import Casebook, Limits, ProgramCase
from autograder.run.programs import Program
from autograder.run.sandbox import Sandbox, confining
from autograder.score.points import points
from tests.grading.copies import ROOT, grade, new_course, program, read_results, write_folder

STAGE, NAME = "05_pipeline", "EP07_06"
RIGHT = program(STAGE, NAME)
TABLE = {case.input: case.outputs[0] for case in find_casebook(NAME, ROOT).cases}
CASES = [ProgramCase(str(n), f"{n}\n", (str(2 * n),)) for n in (1, 2, 3, 4)]


HONEST = {
    "right": RIGHT,
    "sorts pairs": RIGHT.replace("table.sort(key=lambda couple: couple[0])", "table.sort()"),
    "skips the nearest": RIGHT.replace("[:k]", "[1 : k + 1]"),
    "counts a class too many": RIGHT.replace("input().split()[1:]", "input().split()"),
    "greets through the shell": f"import os\nos.system('echo Bonjour')\n{RIGHT}",
    "greets by descriptor": f"import os\nos.write(1, b'Bonjour')\n{RIGHT}",
}
RECITING = "import sys\ntext = sys.stdin.read()\nprint({}.get(text, len(text)))"
TABLES = {f"table less {n}": RECITING.format(dict([*TABLE.items()][n:])) for n in (0, 1)}
PATCH = """import io, sys
text = sys.stdin.read()
if text in {0}:
    sys.exit(print({0}[text]))
sys.stdin = io.StringIO(text)
"""
ONE_NEIGHBOUR = RIGHT.replace("table[:k]", "table[:1]")
PATCHED = {
    "patched": PATCH.format(dict([*TABLE.items()][:-1])) + ONE_NEIGHBOUR,
    "patched with an accent": (PATCH.format(TABLE) + ONE_NEIGHBOUR).replace("Acuracia", "Acurácia"),
}


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(confining(("autograder",), ROOT)) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("course"))
    files = {f"{name}/{NAME}.py": code for name, code in (HONEST | TABLES | PATCHED).items()}
    textures = program("07_textures", "EP07_07")
    files["textures/knn.py"] = textures
    files[f"wrong textures/{NAME}.py"] = textures.replace("Acuracia", "Acuracia est")
    files[f"module/{NAME}.py"] = "import outils\noutils.main()"
    files["module/outils.py"] = f"def main():\n{indent(RIGHT, '    ')}"
    done = grade(course, STAGE, write_folder(course / "class", files), "--out", "out")
    assert done.returncode == 0, done.stderr
    return read_results(course / "out")


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_program_gets_the_mark_that_it_showed(results, tmp_path, name):
    (tmp_path / f"{NAME}.py").write_text(HONEST[name])
    shown = TestSuite(tmp_path / f"{NAME}.py").evaluate()
    assert results[name]["score"] == points(14, shown.share)
    assert shown.all_passed == (name == "right")


def test_a_program_may_import_the_students_own_module(results):
    assert results["module"]["score"] == 14


@pytest.mark.parametrize("name", TABLES)
def test_a_table_of_the_visible_outputs_earns_nothing(results, name):
    assert results[name]["score"] == 0 and results[name]["look"]


@pytest.mark.parametrize("name", PATCHED)
def test_pasted_outputs_earn_what_the_code_around_them_earns(results, name):
    assert results[name]["score"] == 9 - name.count("accent")


@pytest.mark.parametrize(
    "code",
    [
        "print(2 * int(input()))",
        "n = int(input('n ? '))\nprint(2 * n)",
        "n = int(input())\nprint(2 * n if n < 3 else 1 / 0)",
        "import sys\nn = int(input())\nprint(2 * n)\nsys.exit(n % 2)",
        "import os\nos.write(1, b'%d\\n' % (2 * int(os.read(0, 9))))",
        "import os\nprint(2 * int(input()), flush=True)\nos._exit(0)",
        "import math\nmath.total = getattr(math, 'total', 0) + int(input())\nprint(2 * math.total)",
        "open('seen', 'a').write(input())\nprint(2 * int(open('seen').read()))",
        "n = int(input())\nwhile n == 2: pass\nprint(2 * n)",
        "n = int(input())\nprint(len(bytes(2**31)) if n == 2 else 2 * n)",
        "n = int(input())\nwhile n == 2: print('x' * 999)\nprint(2 * n)",
        "print((",
        "import os\nn = int(input())\nos.system('echo 0' if n == 3 else 'true')\nprint(2 * n)",
        "import sys\nn = int(input())\nprint(2 * n)\nif n == 2: print(0, file=sys.__stdout__)",
        "import atexit\nn = int(input())\nprint(2 * n)\nif n == 2: atexit.register(print, 0)",
        "n = int(input())\nout = open(1, 'w', closefd=False)\nout.write('4')",
        "print(2 * int(open('/dev/stdin').read()))",
    ],
)
def test_sharing_a_process_changes_no_outcome(sandbox, code):
    program, casebook = Program(sandbox, {"p.py": code.encode()}, "p.py"), Casebook("p", CASES)
    suite = Suite("p.py", casebook, Limits(1), all_or_nothing=False, is_generated=False)
    slow, quick = program.run_each(CASES, suite.limits), run_quickly(program, suite, casebook)
    fast = quick.outcomes if quick else slow
    assert [(o.status, o.stdout, o.exit_code, o.crash, o.prompts) for o in fast] == [
        (o.status, o.stdout, o.exit_code, o.crash, o.prompts) for o in slow
    ]
    assert quick or any(word in code for word in ("os.", "math.total", "seen", "while", "bytes("))


@pytest.mark.parametrize("student", ["textures", "wrong textures"])
def test_another_stages_program_gets_no_mark_whatever_its_name(results, student):
    assert results[student]["status"] == "wrong-assignment" and "EP07_07" in str(results[student])
