"""A course that was written for nbgrader alone is graded as it is, and gets nbgrader's marks."""

import json
import shutil
from random import Random
from zipfile import ZipFile

import pytest

from autograder.course import Course
from autograder.desk.cards import answer_card, question_card
from autograder.gradebook.book import Gradebook
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.stage import StageRecord
from autograder.model import CannotGrade
from benchmarks.other_courses import automatic_marks, command
from tests.grading.courses import cell, check, mark_by_hand, notebook, query, write_master, written
from voisins import cli

STAGE = "ps1"
CONFIG = """
c = get_config()
c.CourseDirectory.course_id = "theirs"
c.CourseDirectory.source_directory = "masters"
c.CourseDirectory.submitted_directory = "handed_in"
c.IncludeHeaderFooter.header = "masters/header.ipynb"
c.ClearHiddenTests.begin_test_delimeter = "SECRET FROM HERE"
c.ClearHiddenTests.end_test_delimeter = "SECRET TO HERE"
c.Execute.timeout = 20
c.Autograde.exclude_overwriting = {"ps1": ["mine.py"]}
"""
AUTOTESTS = """
python3:
    setup: "from hashlib import sha1"
    hash: 'sha1({{snippet}}.encode("utf-8")+b"{{salt}}").hexdigest()'
    dispatch: "type({{snippet}})"
    normalize: "str({{snippet}})"
    check: 'assert {{snippet}} == \"\"\"{{value}}\"\"\", \"\"\"{{message}}\"\"\"'
    success: "print('Success!')"
    templates:
        default:
            - test: "{{snippet}}"
              fail: "value of {{snippet}} is not correct"
"""
# For each kind of test cell, the code that tests a function F, which doubles a number.
TESTS = {
    "assert": "assert F(2) == 4\n### SECRET FROM HERE\nassert F(31) == 62\n### SECRET TO HERE",
    "only-hidden": "### SECRET FROM HERE\nassert F(3) == 6\n### SECRET TO HERE",
    "partial": (
        "score = 0.5 * (F(2) == 4)\n"
        "### SECRET FROM HERE\nscore += 1.5 * (F(5) == 10)\n### SECRET TO HERE\nscore"
    ),
    "autotest": "### AUTOTEST F(2)\n### HASHED AUTOTEST F(7)",
    "unittest": (
        "import unittest\nclass T(unittest.TestCase):\n"
        "    def test(self):\n        self.assertEqual(F(4), 8)\n"
        "if F(4) != 8:\n    unittest.TextTestRunner().run(T('test'))"
    ),
    "own-names": "import autograder, unittest\nunittest.TestSuite()\nassert F(autograder.ONE) == 2",
    "data": "assert F(int(open('data/x.csv').read())) == 42",
    "module": "import helper\nassert F(helper.THREE) == 6",
    "capture": "%%capture said\nprint(F(2))\nassert F(6) == 12",
    "await": "import asyncio\nawait asyncio.sleep(0)\nassert F(1) == 2",
    "magic": "%timeit -n1 -r1 F(1)\nvalue = %time F(2)\nassert value == 4",
    "history": "assert len(In) > 1 and F(8) == 16",
    "plot": (
        "import matplotlib.pyplot as plt\nplt.plot([0, F(3)])\n"
        "assert len(plt.gca().lines) == 1 and plt.gca().lines[0].get_ydata()[1] == 6"
    ),
    "last-value": "import logging\nif F(2) != 4:\n    logging.error('wrong')\n[F(1), F(2)]",
}
BODIES = ["return x + x", "return x + x", "return 4", "return x * x", "return x +", "return y", None]


def plain(source, kind="code"):
    return {**cell("", source, kind), "id": f"c{abs(hash(source)) % 10**8}", "metadata": {}}


def function(name, body="return 2 * x", **roles):
    return cell(
        name,
        f"def {name}(x):\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION",
        solution=True,
        **roles,
    )


def question(name, test, points=2):
    return [function(name), check(f"test_{name}", test.replace("F(", f"{name}("), points)]


class TheirCourse:
    """A course whose one assignment has these notebooks, released by nbgrader."""

    def __init__(self, root, **notebooks):
        self.root, self.folder = root, root / "masters" / STAGE
        (self.folder / "data").mkdir(parents=True)
        (root / "nbgrader_config.py").write_text(CONFIG)
        (root / "autotests.yml").write_text(AUTOTESTS)
        (root / "masters/header.ipynb").write_text(
            notebook([plain("Read this first.", "markdown"), plain('NAME = ""')])
        )
        files = {
            "data/x.csv": "21",
            "helper.py": "THREE = 3",
            "autograder.py": "ONE = 1",
            "mine.py": "def double(x): pass",
        }
        for name, text in (
            files | {f"{name}.ipynb": notebook(cells) for name, cells in notebooks.items()}
        ).items():
            (self.folder / name).write_text(text)
        self.nbgrader("generate_assignment", STAGE)

    def nbgrader(self, *arguments, root=None):
        done = command(root or self.root, "nbgrader", *arguments)
        assert done.returncode == 0, done.stderr

    def hand_in(self, student, change=lambda cells: cells, **sources):
        """Submit the release with these cells' text. A name may start with its notebook's, as in `b.f`."""
        folder = shutil.copytree(self.root / "release" / STAGE, self.root / "handed_in" / student / STAGE)
        for path in folder.glob("*.ipynb"):
            content = json.loads(path.read_bytes())
            for each in content["cells"]:
                name = each["metadata"].get("nbgrader", {}).get("grade_id")
                each["source"] = sources.get(f"{path.stem}.{name}", sources.get(name, each["source"]))
            content["cells"] = change(content["cells"])
            path.write_text(json.dumps(content))
        return folder

    def grade(self, *options):
        done = command(self.root, "autograder", "grade", STAGE, "--lang", "en", *options)
        assert done.returncode == 0, done.stderr
        self.printed = done.stdout
        results = json.loads((self.root / "results" / STAGE / "results.json").read_bytes())
        self.students = {student["id"]: student for student in results["students"]}
        return automatic_marks(self.root, STAGE)

    def marks_of_nbgrader(self):
        twin = shutil.copytree(self.root, self.root.with_name("twin"))
        self.nbgrader("autograde", STAGE, root=twin)
        return automatic_marks(twin, STAGE)

    def look(self, student):
        return " ".join(self.students[student]["look"])

    def cards(self, student, question):
        course = Course(self.root)
        assignment = course.assignment(STAGE)
        with Gradebook(course, Classroom(self.root)).reading() as record:
            stage = StageRecord(record, assignment)
            final = stage.copy(stage.roster.students[student])
            answer = answer_card(final, final.marks[question], assignment)
            return question_card(assignment, stage.scales[question]), answer


@pytest.fixture
def course_of(tmp_path):
    return lambda **notebooks: TheirCourse(tmp_path / "course", **notebooks)


def defined(name, body="return x + x"):
    return f"def {name}(x):\n    {body}"


@pytest.mark.parametrize("seed", range(2))
def test_generated_assignments_get_nbgraders_marks(course_of, seed):
    chance = Random(seed)
    kinds = chance.sample(list(TESTS), len(TESTS))
    # Both notebooks number their cells from 0, as nbgrader allows.
    notebooks = {
        name: [
            plain("ls"),
            *(each for rank, kind in enumerate(own) for each in question(f"f{rank}", TESTS[kind])),
        ]
        for name, own in {"first part": kinds[:7], "second": kinds[7:]}.items()
    }
    course = course_of(**notebooks)
    names = [(name, f"f{rank}") for name in notebooks for rank in range(7)]
    course.hand_in("blank")
    course.hand_in("solved", **{f"{part}.{name}": defined(name) for part, name in names})
    for student in ("ana", "bob"):
        bodies = {key: chance.choice(BODIES) for key in names}
        course.hand_in(
            student,
            **{f"{part}.{name}": defined(name, body) for (part, name), body in bodies.items() if body},
        )
    wanted = course.marks_of_nbgrader()
    assert course.grade() == wanted
    assert len(wanted) == 56 and {0, 2} <= set(wanted.values())
    assert course.students["solved"]["look"] == [] and course.students["solved"]["status"] == "graded"
    pages = "".join(path.read_text("utf-8") for path in course.root.glob("results/*/feedback/*.html"))
    assert "(31)" not in pages and "SECRET" not in pages


def test_a_damaged_copy_gets_nbgraders_marks_and_is_listed_where_they_are_harsh(course_of):
    given = cell("given", "TWO = 2", locked=True)
    course = course_of(
        hw=[
            given,
            *question("f", "assert F(TWO) == 4"),
            *question("g", "import mine\nassert mine.double(2) == 4"),
        ]
    )
    course.hand_in("cheat", f=defined("f", "return 4 * x"), given="TWO = 1", test_f="pass", test_g="pass")
    course.hand_in("below", lambda cells: [*cells, plain(defined("f"))])
    (course.hand_in("module", g=defined("g")) / "mine.py").write_text(defined("double"))
    (course.hand_in("helper", f="from own.tools import f") / "own").mkdir()
    (course.root / "handed_in/helper" / STAGE / "own/tools.py").write_text(defined("f"))
    wanted = course.marks_of_nbgrader()
    assert course.grade() == wanted
    assert [key[::2] for key, points in sorted(wanted.items()) if points] == [
        ("helper", "test_f"),
        ("module", "test_g"),
    ]
    assert "Moved, it would earn 2" in course.look("below")


def test_nbgraders_traps_are_avoided_and_listed(course_of):
    score = "import numpy as np\nnp.float64(2.0) * (F(2) == 4)"
    shown = "import numpy as np\nassert F(2) == 4\nnp.float64(0.25)"
    course = course_of(hw=[*question("f", "assert F(2) == 4"), *question("g", score), *question("h", shown)])
    warns = defined("f", "import warnings; warnings.warn('old'); return x + x")
    course.hand_in("ana", f=warns, g=defined("g", "return 0"), h=defined("h"))
    assert [points for _, points in sorted(course.marks_of_nbgrader().items())] == [0, 2, 2]
    assert [points for _, points in sorted(course.grade().items())] == [2, 0, 2]
    assert "nbgrader would give 0" in course.look("ana") and "would give 2" in course.look("ana")


def test_a_slow_cell_has_the_time_that_the_settings_give(course_of):
    course = course_of(hw=[*question("f", "assert F(2) == 4"), *question("g", "assert F(2) == 4")])
    slow = "import time\nstart = time.process_time()\nwhile time.process_time() < start + 6: pass\n"
    course.hand_in("ana", f=slow + defined("f"), g=defined("g"))
    assert set(course.grade().values()) == {2}


def test_a_question_that_the_master_cannot_pass_here_waits_and_the_others_are_marked(course_of):
    given = cell("given", "import no_such_library\nimport math", locked=True)
    cells = [
        given,
        *question("f", "assert F(2) == math.sqrt(16)"),
        *question("g", "assert no_such_library.ok(F(2))"),
    ]
    course = course_of(hw=[*cells, *question("h", "assert F(len(open('/no/such/file').read()))")])
    course.hand_in("ana", f=defined("f"), g=defined("g"), h=defined("h"))
    course.hand_in("blank")
    marks = course.grade()
    assert [marks["ana", "hw", f"test_{name}"] for name in "fgh"] == [2, None, None]
    assert [marks["blank", "hw", f"test_{name}"] for name in "fgh"] == [0, 0, 0]
    assert "named 'no_such_library'" in course.look("ana") and "own solution" in course.look("ana")


def test_notebooks_are_told_apart_and_none_is_dropped_in_silence(course_of):
    course = course_of(a=question("f", "assert F(2) == 4", 1), b=question("g", "assert F(3) == 6", 9))
    answers = {"f": defined("f"), "g": defined("g")}
    renamed, lost, damaged = (course.hand_in(name, **answers) for name in ("renamed", "lost", "damaged"))
    (renamed / "b.ipynb").rename(renamed / "my work.ipynb")
    (lost / "b.ipynb").unlink()
    (damaged / "b.ipynb").write_text("{")
    (course.folder / "draft.ipynb").write_text(notebook(question("h", "assert F(1)")))
    marks = course.grade()
    assert [marks[name, "b", "test_g"] for name in ("renamed", "lost", "damaged")] == [9, 0, None]
    assert {marks[name, "a", "test_f"] for name in ("renamed", "lost", "damaged")} == {1}
    assert "b.ipynb: This notebook was not submitted" in course.look("lost") and course.look("damaged")
    assert "not in the release: draft.ipynb" in course.printed
    assert {path.name for path in course.root.glob("autograded/lost/*/*")} == {"a.ipynb", "b.ipynb"}
    assert "was renamed" in course.look("renamed") and course.students["lost"]["status"] == "graded"

    # The forgotten notebook comes by itself, and the first one still counts, also when graded again.
    for options in [(str(renamed / "my work.ipynb"), "--student", "lost"), ()]:
        course.grade(*options)
        assert course.students["lost"]["score"] == 10
        assert "a.ipynb: This notebook comes from an earlier" in course.look("lost")


def test_a_zip_that_came_with_the_assignment_is_no_work_of_the_students(course_of):
    course = course_of(hw=question("f", "assert F(len(open('old.zip', 'rb').read(2))) == 4"))
    with ZipFile(course.folder / "old.zip", "w") as archive:
        archive.writestr("hw.ipynb", notebook(question("f", "assert F(2) == 4")))
    for student, answers in {"blank": {}, "ana": {"f": defined("f")}}.items():
        folder = course.hand_in(student, **answers)
        shutil.copy(course.folder / "old.zip", folder)
        shutil.rmtree(folder / "data")
        (folder / "data").write_text("A file, where the teacher has a folder.")
    assert sorted(course.grade().items()) == [(("ana", "hw", "test_f"), 2), (("blank", "hw", "test_f"), 0)]


def test_a_given_cell_with_no_id_is_not_taken_for_an_answer(course_of):
    course = course_of(hw=[function("draw", points=4), plain("x = 1"), plain("x = 1\n")])
    course.hand_in("blank", lambda cells: [{**each, "id": ""} for each in cells])
    assert set(course.grade().values()) == {0}


def test_work_in_added_cells_goes_with_the_question_above_it(course_of):
    task = cell("task", "Explore the data.", "markdown", 3, task=True, grade=False, locked=True)
    course = course_of(hw=[function("draw", points=4), written("why", 2), task, written("how", 2)])

    def with_added_cells(cells):
        *header, draw, why, own_task, how = cells
        return [*header, draw, plain("print('plot')"), why, own_task, plain("Explored.", "markdown"), how]

    course.hand_in("ana", with_added_cells, why="So.", how="Thus.")
    assert set(course.grade().values()) == {None}
    cards = [course.cards("ana", name)[1] for name in ("draw", "why", "task", "how")]
    assert [card["texts"][0]["text"] for card in cards] == ["print('plot')", "So.", "Explored.", "Thus."]
    assert [card["output"] for card in cards] == ["plot\n", "", "", ""]


def test_the_marker_sees_plots_tasks_and_free_schemes(course_of):
    scheme = "Because.\n=== BEGIN MARK SCHEME ===\nOne point for effort.\n=== END MARK SCHEME ==="
    task = cell("task", "Explore the data.", "markdown", 3, task=True, grade=False, locked=True)
    why = {**written("why", 2), "source": scheme}
    course = course_of(hw=[function("draw", points=4), task, why])
    drawing = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nprint('drawn')"
    course.hand_in(
        "ana", lambda cells: [*cells[:-1], plain("print(6 * 7)"), cells[-1]], draw=drawing, why="So."
    )
    assert set(course.grade().values()) == {None}
    _, answer = course.cards("ana", "draw")
    assert answer["output"] == "drawn\n" and answer["figures"][0].startswith("data:image/png;base64,")
    _, answer = course.cards("ana", "task")
    assert (answer["texts"][0]["text"], answer["output"]) == ("print(6 * 7)", "42\n")
    assert "One point for effort" in course.cards("ana", "why")[0]["model_html"]
    assert "data:image/png" in (course.root / "autograded/ana" / STAGE / "hw.ipynb").read_text("utf-8")
    assert "effort" not in next(course.root.glob("results/*/feedback/*.html")).read_text("utf-8")


def test_marks_given_in_formgrader_are_kept_before_and_after(course_of):
    course = course_of(a=[*question("f", "assert F(2) == 4"), written("why", 3)], b=[written("how", 3)])
    for student in ("ana", "bob"):
        course.hand_in(student, f=defined("f"), why="So.", how="Thus.")
    course.nbgrader("autograde", STAGE)
    for student in ("ana", "bob"):
        mark_by_hand(course.root, student, "how", 2.5, "Good.")
    of_bob = (course.root / "autograded/bob" / STAGE / "a.ipynb").read_bytes()
    by_hand = "SELECT manual_score FROM grade WHERE manual_score IS NOT NULL ORDER BY 1"

    course.grade(str(course.root / "handed_in/ana"), "--student", "ana")
    assert course.students["ana"]["score"] == 4.5
    assert query(course.root, by_hand) == [(2.5,), (2.5,)]
    assert (course.root / "autograded/bob" / STAGE / "a.ipynb").read_bytes() == of_bob

    mark_by_hand(course.root, "ana", "why", 1)
    course.grade()
    assert [course.students[name]["score"] for name in ("ana", "bob")] == [5.5, 4.5]
    assert course.cards("bob", "how")[1]["given"]["comment"] == "Good."
    # nbgrader's own command still works on what we wrote, and keeps the teacher's marks.
    course.nbgrader("autograde", STAGE, "--force")
    assert query(course.root, by_hand) == [(1,), (2.5,), (2.5,)]


def test_a_solution_beside_one_of_our_masters_is_kept_from_the_copies(tmp_path):
    write_master(tmp_path, question("f", "assert F(2) == 4"), STAGE)
    for name, text in {"solved.py": "### BEGIN SOLUTION", "x.csv": "21"}.items():
        (tmp_path / "source" / STAGE / name).write_text(text)
    assert Course(tmp_path).assignment(STAGE).files == {"x.csv": b"21"}


def test_another_kernel_is_refused_before_any_mark(course_of):
    course = course_of(hw=question("f", "assert F(2) == 4"))
    master = course.folder / "hw.ipynb"
    master.write_text(master.read_text().replace('"language": "python"', '"language": "R"'))
    course.hand_in("ana")
    done = command(course.root, "autograder", "grade", STAGE)
    assert done.returncode == 2 and "masters/ps1/hw.ipynb is in R" in done.stderr


@pytest.mark.parametrize(
    ("code", "is_plain"),
    [
        ("import unittest as ut\nut.TestSuite()", True),
        ("from unittest import (\n    TestCase,\n    TestSuite,\n)\nTestSuite()", True),
        ("import unittest\nclass TestSuite(unittest.TestCase): pass", True),
        ("from unittest import *\nfrom autograder import TestSuite\nTestSuite(f).run()", False),
        ("import autograder\nautograder.TestSuite(f).run()", False),
    ],
)
def test_our_test_suite_is_told_from_any_other(tmp_path, code, is_plain):
    write_master(tmp_path, question("f", code), STAGE)
    assert Course(tmp_path).assignment(STAGE).is_plain is is_plain


def test_a_suite_that_grading_would_skip_is_refused(tmp_path):
    write_master(tmp_path, question("f", "import autograder\nautograder.TestSuite(f).run()"), STAGE)
    with pytest.raises(CannotGrade, match="on a line of its own"):
        _ = Course(tmp_path).assignment(STAGE).tests


def test_a_module_in_the_courses_folder_does_not_stop_autotests(course_of):
    course = course_of(hw=question("f", TESTS["autotest"]))
    (course.root / "autograder.py").write_text("ONE = 1")
    [test] = Course(course.root).assignment(STAGE).tests
    assert "assert str(f(2))" in test.full_check


def test_an_answer_waits_even_if_a_blank_one_lies_between_it_and_its_test(course_of):
    test = check("test_f", "import no_such_library\nassert f(2) == 4", 2)
    course = course_of(hw=[function("f"), function("g"), test])
    course.hand_in("ana", f=defined("f"))
    course.hand_in("blank")
    assert course.grade() == {("ana", "hw", "test_f"): None, ("blank", "hw", "test_f"): 0}


def test_a_possible_score_is_listed_where_the_master_has_no_solution(course_of):
    test = check("test_f", "import numpy as np\nnp.float64(2.0) * (f(2) == 4)", 2)
    course = course_of(hw=[function("f", "raise NotImplementedError()"), test])
    course.hand_in("right", f=defined("f"))
    course.hand_in("wrong", f=defined("f", "return 0"))
    assert set(course.grade().values()) == {2}
    assert "the answer earns 0" in course.look("wrong") and not course.look("right")


def test_the_desk_opens_where_the_masters_are_not_in_source(tmp_path, monkeypatch):
    (tmp_path / "nbgrader_config.py").write_text(CONFIG)
    opened = []
    monkeypatch.setattr(cli, "open_lab", lambda folder, *_, **__: opened.append(folder))
    assert cli.main(["--teacher", str(tmp_path)]) == 0
    assert opened == [tmp_path]


def test_a_test_that_passes_without_its_shell_line_is_listed(course_of):
    course = course_of(hw=question("f", "complaints = !grep 'pass' mine.py\nassert not complaints"))
    course.hand_in("ana", f=defined("f"))
    course.grade()
    assert "!grep 'pass' mine.py” is not run" in course.look("ana")
