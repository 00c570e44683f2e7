"""Builders of students' copies and of the archives that platforms make of them."""

import csv
import io
import json
import re
import shutil
import subprocess
import sys
import zipfile
from copy import deepcopy
from pathlib import Path

from autograder.course import Course
from autograder.gradebook import journal
from autograder.gradebook.book import Gradebook
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.filing import Delivery, file_deliveries
from autograder.gradebook.stage import StageRecord
from autograder.intake.submission import Submission
from autograder.messages import say
from autograder.vpl.casefile import format_cases, read_cases

ROOT = Path(__file__).parents[2]
WRITTEN = "Ma réponse, en une phrase."


def _cells(folder, stage):
    notebook = json.loads((ROOT / folder / stage / f"{stage}.ipynb").read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def _grade_id(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def solution(stage, name):
    """The master's answer cell as a student would have typed it."""
    source = next(cell["source"] for cell in _cells("source", stage)["cells"] if _grade_id(cell) == name)
    return re.sub(r"(?m)^ *(### (BEGIN|END) SOLUTION|# ?>.*)\n?", "", source).rstrip("\n")


def program(stage, name):
    return solution(stage, name).partition("\n")[2] + "\n"


def lesson(stage):
    return (ROOT / "notebooks" / f"{stage}.ipynb").read_bytes()


def code(source, **fields):
    return {
        "cell_type": "code",
        "source": source,
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    } | fields


def text(source):
    return {"cell_type": "markdown", "source": source, "metadata": {}}


class Copy:
    """A released notebook. Each method damages or fills it, and returns it. Cells are named by grade_id."""

    def __init__(self, stage):
        self.stage = stage
        self.notebook = _cells("release", stage)
        self.cells = self.notebook["cells"]

    def solved(self, written=None):
        """The closed cells stay blank."""
        for cell in self.cells:
            if cell["metadata"].get("nbgrader", {}).get("solution") and "check_form(" not in cell["source"]:
                if cell["cell_type"] == "code":
                    cell["source"] = solution(self.stage, _grade_id(cell))
                elif written:
                    cell["source"] = written
        return self

    def index(self, name):
        return [_grade_id(cell) for cell in self.cells].index(name)

    def __getitem__(self, name):
        return self.cells[self.index(name)]

    def set(self, name, source=None, **fields):
        self[name].update(fields if source is None else {"source": source, **fields})
        return self

    def edit(self, name, old, new):
        assert old in self[name]["source"]
        return self.set(name, self[name]["source"].replace(old, new))

    def before(self, name, *cells):
        self.cells[self.index(name) : self.index(name)] = cells
        return self

    def after(self, name, *cells):
        self.cells[self.index(name) + 1 : self.index(name) + 1] = cells
        return self

    def at_the_end(self, *cells):
        self.cells += cells
        return self

    def paste(self, name, source=None, **fields):
        """Put a twin of the cell, with the same metadata, below it."""
        twin = deepcopy(self[name]) | {"id": f"pasted-{len(self.cells)}"} | fields
        return self.after(name, twin if source is None else twin | {"source": source})

    def split(self, name, line, keep_metadata=True):
        lines = self[name]["source"].split("\n")
        self.set(name, "\n".join(lines[:line]))
        rest = "\n".join(lines[line:])
        return self.paste(name, rest) if keep_metadata else self.after(name, code(rest))

    def delete(self, *names):
        for name in names:
            del self.cells[self.index(name)]
        return self

    def reverse(self):
        self.cells.reverse()
        return self

    def strip_metadata(self):
        for cell in self.cells:
            cell["metadata"] = {}
            cell.pop("id", None)
        self.notebook.update(metadata={}, nbformat_minor=2)
        return self

    def from_colab(self):
        for number, cell in enumerate(self.cells):
            cell.pop("id", None)
            cell["metadata"]["id"] = f"colab{number}"
        kernel = {"name": "python3", "display_name": "Python 3"}
        self.notebook.update(metadata={"colab": {"provenance": []}, "kernelspec": kernel}, nbformat_minor=0)
        return self

    def with_kernel(self, name):
        self.notebook["metadata"]["kernelspec"]["name"] = name
        return self

    def as_percent_script(self):
        """As VS Code exports a notebook."""
        return "\n\n".join(
            f"# %%\n{cell['source']}"
            if cell["cell_type"] == "code"
            else f"# %% [markdown]\n{_commented(cell)}"
            for cell in self.cells
        )

    def as_colab_script(self):
        parts = ['# -*- coding: utf-8 -*-\n"""devoir.ipynb\n\nAutomatically generated by Colab.\n"""']
        for cell in self.cells:
            if cell["cell_type"] != "code":
                parts.append(f'"""{cell["source"]}\n"""')
            else:
                parts.append(_commented(cell) if cell["source"].startswith("%%") else cell["source"])
        return "\n\n".join(parts)

    def __bytes__(self):
        return json.dumps(self.notebook, ensure_ascii=False, indent=1).encode()


def _commented(cell):
    return "\n".join(f"# {line}" for line in cell["source"].split("\n"))


def _bytes(content):
    return content.encode() if isinstance(content, str) else bytes(content)


def zipped(files, dates=None):
    """`files` maps paths to text, bytes or a Copy."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, (dates or {}).get(name, (2025, 3, 10, 8, 0, 0)))
            archive.writestr(member, _bytes(content), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def write_zip(path, files, dates=None):
    path.write_bytes(zipped(files, dates))
    return path


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(_bytes(content))
    return folder


def moodle(students, separator="/", first=101):
    """The paths of Moodle's archive. `separator` is "/", "_/" or "_", for its three layouts.

    `students` maps each name to one notebook, or to files by name.
    """
    return {
        f"{student}_{number}_assignsubmission_file{separator}{name}": content
        for number, (student, files) in enumerate(students.items(), first)
        for name, content in (files if isinstance(files, dict) else {"devoir.ipynb": files}).items()
    }


def new_course(folder, brief=False):
    """A course of its own, so that grading writes no gradebook in the checkout.

    A `brief` one is much faster: EP07_06 keeps the example and a tied vote, and has no hidden case.
    """
    for name in ("source", "release", "notebooks", "casos", "exercises"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "nbgrader_config.py", folder)
    # On some draws of the hidden cases, an answer close to luck gets another mark.
    (folder / "gradebook.seed").write_text("tests")
    if brief:
        path = folder / "casos" / "EP07_06.cases"
        example, *others = read_cases(path)
        tie = next(case for case in others if case.name.startswith("à égalité de voix"))
        path.write_text(format_cases([example, tie]), encoding="utf-8")
        path.with_suffix(".json").unlink()
    return folder


def grade(course, *arguments):
    command = [sys.executable, "-m", "autograder", "grade", *map(str, arguments)]
    return subprocess.run(command, cwd=course, capture_output=True, text=True, timeout=300)


def read_csv(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8"), newline="")))


def read_results(folder):
    """`results.json`, by student."""
    return {row["student"]: row for row in json.loads((folder / "results.json").read_bytes())["students"]}


def recorded(course, stage, class_name=""):
    """The copies that count in a class's record, by their student's name."""
    gradebook = Gradebook(Course(course), Classroom(course, class_name))
    with gradebook.reading() as record:
        return {
            final.name: final for final in StageRecord(record, gradebook.course.assignment(stage)).copies()
        }


def file_made_up(course, stage, marked_by_sender):
    """Enter in a new class's record the marks that a test made up. Returns its gradebook."""
    gradebook = Gradebook(Course(course), Classroom(course, f"class {len(Classroom.all_in(course))}"))
    deliveries = [Delivery(Submission(sender), marked) for sender, marked in marked_by_sender.items()]
    with gradebook.writing() as record:
        file_deliveries(record, gradebook.course.assignment(stage), deliveries, None)
        journal.log(record, say("history.regrade", count=len(deliveries), stage=stage))
    return gradebook
