"""The stub that casos/ stores: the answer's cell as students receive it."""

import json

from autograder.casebook import find_casebook
from autograder.course import Course
from tests.authoring.courses import run, write_course
from tests.english_course import answered, succeeding

SOLUTION = "def double(x):\n    #> return ...  # twice x\n    return x + x"


def test_each_stored_stub_is_the_released_cell(root):
    checked = 0
    for assignment in Course(root).assignments.values():
        for name, slot in assignment.answers.items():
            if (root / f"casos/{name}.json").is_file() and name not in assignment.taken_ids:
                assert find_casebook(name, root).guide.stub == slot.released
                checked += 1
    assert checked == len(list(root.glob("casos/*.json")))


def test_rewording_a_stub_keeps_the_marks_with_or_without_a_build(tmp_path, in_this_process):
    course = write_course(tmp_path / "course", "double", SOLUTION, "rng.randint(-99, 99),")
    master = course / "source/algo/algo.ipynb"
    assert run(course, "build") == 0
    assert find_casebook("double", course).guide.stub == "def double(x):\n    return ...  # twice x"
    (tmp_path / "copies/Ada").mkdir(parents=True)
    copy = answered(master, {"double": "def double(x):\n    return 2 * x"})
    (tmp_path / "copies/Ada/algo.ipynb").write_text(copy)

    def marks():
        succeeding(course, "grade", "algo", tmp_path / "copies")
        students = json.loads((course / "results/algo/results.json").read_bytes())["students"]
        return [(student["score"], student["look"]) for student in students]

    assert marks() == [(4, [])]
    master.write_text(master.read_text().replace("twice x", "the double"))
    assert marks() == [(4, [])]
    assert run(course, "build") == 0
    assert find_casebook("double", course).guide.stub.endswith("# the double")
    assert marks() == [(4, [])]
