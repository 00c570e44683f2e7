"""The precondition, the tree and the stack of docs/exercises.md, as a course, with some students' answers."""

import json
import re

from tests.english_course import answered, succeeding
from tests.grading.copies import ROOT
from tests.grading.courses import cell, check, notebook, text

SECTION = (ROOT / "docs/exercises.md").read_text("utf-8").partition("## Errors, objects and classes")[2]
MEAN, MEAN_MODULE, NODE, HEIGHT, HEIGHT_MODULE, STACK, STACK_MODULE = re.findall(
    r"```python\n(.*?)```", SECTION, re.S
)
SOLUTIONS = {"moyenne": MEAN, "hauteur": HEIGHT, "Pile": STACK}
MODULES = {"moyenne": MEAN_MODULE, "hauteur": HEIGHT_MODULE, "Pile": STACK_MODULE}

LINKED_STACK = """class Pile:
    def __init__(self):
        self.__haut = None

    def empiler(self, x):
        self.__haut = Noeud(x, self.__haut)
        return self

    def depiler(self):
        if self.est_vide():
            raise IndexError("pile vide")
        x, self.__haut = self.__haut.valeur, self.__haut.gauche
        return x

    def est_vide(self):
        return self.__haut is None
"""
OWN_ERROR = """class SansNote(ValueError):
    pass

def moyenne(notes):
    if len(notes) == 0:
        raise SansNote
    return sum(note / len(notes) for note in notes)
"""
BY_LEVELS = """def hauteur(arbre):
    niveau, n = [arbre] if isinstance(arbre, Noeud) else [], 0
    while niveau:
        niveau, n = [f for a in niveau for f in (a.gauche, a.droite) if f], n + 1
    return n
"""


def edited(name, old, new):
    code = re.sub(r".*SOLUTION\n", "", SOLUTIONS[name])
    assert old in code
    return code.replace(old, new)


ANSWERS = {
    "Right": {"moyenne": OWN_ERROR, "hauteur": BY_LEVELS, "Pile": LINKED_STACK},
    "Slips": {
        "moyenne": edited("moyenne", " / ", " // "),
        "hauteur": edited("hauteur", "max(", "min("),
        "Pile": edited("Pile", "== []", "!= []"),
    },
    "Nothing": {
        "moyenne": "def moyenne(notes):\n    raise ValueError",
        "hauteur": "def hauteur(arbre):\n    return 2",
        "Pile": "class Pile: pass",
    },
}


def build_course(folder):
    cells = [cell("setup", "from autograder import TestSuite", locked=True), cell("node", NODE, locked=True)]
    (folder / "exercises").mkdir()
    for name, solution in SOLUTIONS.items():
        cells += [
            text(f"about_{name}", f"## {name}"),
            cell(name, solution, solution=True),
            check(f"test_{name}", f"TestSuite({name}).run()", 4),
        ]
        (folder / f"exercises/{name}.py").write_text(MODULES[name], "utf-8")
    (folder / "source/algo").mkdir(parents=True)
    (folder / "source/algo/algo.ipynb").write_text(notebook(cells))
    succeeding(folder, "build")
    return folder


def graded(course, copies, *options, answers=ANSWERS):
    """Each student's part of results.json, by name."""
    for name, own in answers.items():
        (copies / name).mkdir(parents=True)
        (copies / name / "algo.ipynb").write_text(answered(course / "release/algo/algo.ipynb", own))
    succeeding(course, "grade", "algo", copies, *options)
    students = json.loads((course / "results/algo/results.json").read_bytes())["students"]
    return {student["student"]: student for student in students}
