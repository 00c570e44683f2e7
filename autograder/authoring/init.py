"""`autograder init`: a new course, with one small assignment to copy from."""

import argparse
import contextlib
import re
import shlex
from pathlib import Path
from typing import Any

import nbformat

from autograder.authoring import build
from autograder.disk import write_atomically
from autograder.messages import SETTINGS_FILE, language, say, unaccented
from autograder.model import CannotGrade

CONFIG = '''\
"""nbgrader's settings for this course."""

from pathlib import Path

from autograder.authoring.release import configure_release
from autograder.grade.plugin import configure_grading

c = get_config()  # noqa: F821 - nbgrader provides it
root = Path(__file__).absolute().parent

c.CourseDirectory.course_id = "{course}"
c.Exchange.root = str(root / "exchange")
configure_release(c, root)
configure_grading(c)
'''
IGNORED = """\
__pycache__/
.ipynb_checkpoints/
/.released.json

# Students' work and marks.
/classes/
/gradebooks/
/versions/
/submitted/
/autograded/
/feedback/
/exchange/
/results/
/export/
/gradebook.*
"""
FUNCTION = """\
def {function}({items}, {target}):
    ### BEGIN SOLUTION
    total = 0
    for {item} in {items}:
        if {item} == {target}:
            total += 1
    return total
    ### END SOLUTION"""
FUNCTION_MODULE = """\
from autograder.authoring import Exercise


def draw(rng, size):
    \"\"\"Any valid arguments, as a tuple. `size` goes from 1 (tiny) to 10 (realistic).\"\"\"
    {items} = [rng.randint(-5, 9) for _ in range(rng.randint(0, 3 * size))]
    return {items}, rng.randint(-5, 9)


EXERCISE = Exercise(name="{function}", draw=draw)
"""
PROGRAM = """\
%%writefile {program}.py
### BEGIN SOLUTION
{items} = [int({item}) for {item} in input().split()]
print(max({items}) - min({items}))
### END SOLUTION"""
PROGRAM_MODULE = """\
from autograder.authoring import Exercise


def draw(rng, size):
    \"\"\"Any valid input of the program, as text.\"\"\"
    return " ".join(str(rng.randint(-20, 40)) for _ in range(rng.randint(1, 3 * size)))


EXERCISE = Exercise(name="{program}", draw=draw)
"""
NEXT_STEPS = """
The course is ready. In it (cd {folder}):
  voisins --teacher        opens the desk, and JupyterLab to edit source/{stage}/{stage}.ipynb
  autograder build         makes the cases and the students' folder, release/{stage}/: hand that one out
  autograder audit         proves the cases
  autograder grade {stage} COPIES      grades a zip or a folder of copies"""


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="autograder init", description="Make a new course. Nothing is overwritten."
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="made if it does not exist")
    folder: Path = parser.parse_args(argv).folder
    files = _files(folder)
    try:
        # casos/ and release/ must be free too, since the first build writes there.
        for name in ("source", "exercises", *files, "casos", "release"):
            if (folder / name).exists():
                raise CannotGrade(f"{folder / name} exists, so nothing was written. Name a new folder.")
        for name, text in files.items():
            write_atomically(folder / name, text.encode())
            print("wrote", name)
        _extend_gitignore(folder / ".gitignore")
    except OSError as error:
        raise CannotGrade(f"cannot write in {folder}: {error.strerror}") from None
    with contextlib.chdir(folder):
        build.main([])
    print(NEXT_STEPS.format(folder=shlex.quote(str(folder)), stage=say("init.stage")))
    return 0


def _extend_gitignore(path: Path) -> None:
    """Keep students' work out of Git. A new repository often has a .gitignore already, whose lines stay."""
    existing = path.read_bytes() if path.exists() else b""
    write_atomically(path, existing + (b"\n" if existing else b"") + IGNORED.encode())
    print("added to" if existing else "wrote", path.name)


def _files(folder: Path) -> dict[str, str]:
    """The text of each file of a new course, in today's language, by its path within the folder."""
    names = {key: say("init." + key) for key in ("stage", "function", "program", "items", "item", "target")}
    stage, function, program = names["stage"], names["function"], names["program"]
    cells = [
        _cell("title", say("init.title"), "markdown"),
        _cell("setup", "from autograder import Summary, TestSuite"),
        _cell("statement_1", say("init.function-statement", **names), "markdown"),
        _cell(function, FUNCTION.format_map(names), solution=True),
        _cell(f"test_{function}", f"TestSuite({function}).run()", grade=True, points=4),
        _cell("statement_2", say("init.program-statement", **names), "markdown"),
        _cell(program, PROGRAM.format_map(names), solution=True),
        _cell(f"test_{program}", f'TestSuite("{program}.py").run()', grade=True, points=4),
        _cell("statement_3", say("init.question", **names), "markdown"),
        _cell("question_3", say("init.model-answer"), "markdown", solution=True, grade=True, points=2),
        nbformat.v4.new_code_cell("Summary()", id="summary", metadata={"tags": ["illustration"]}),
    ]
    kernel = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
    master = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    course = "-".join(re.findall(r"[a-z0-9]+", unaccented(folder.resolve().name).lower())) or "course"
    return {
        SETTINGS_FILE: f'language = "{language()}"\n',
        "nbgrader_config.py": CONFIG.format(course=course),
        f"source/{stage}/{stage}.ipynb": nbformat.writes(master) + "\n",
        f"exercises/{function}.py": FUNCTION_MODULE.format_map(names),
        f"exercises/{program}.py": PROGRAM_MODULE.format_map(names),
    }


def _cell(name: str, source: str, kind: str = "code", **roles: Any) -> Any:
    """A cell with nbgrader's metadata. `roles` are its fields, such as `solution=True` or `points=4`."""
    marks = {"grade": False, "solution": False, "task": False, "locked": "solution" not in roles, **roles}
    new_cell: Any = nbformat.v4.new_code_cell if kind == "code" else nbformat.v4.new_markdown_cell
    return new_cell(source, id=name, metadata={"nbgrader": {**marks, "grade_id": name, "schema_version": 3}})
