"""A student's name, wherever they typed it, is no work and no damage."""

import re

import nbformat
import pytest
from nbconvert import PythonExporter

from autograder.course import Course
from autograder.name_line import name_line
from autograder.results.alike.links import text_to_compare
from tests.grading.copies import (
    Copy,
    code,
    grade,
    new_course,
    read_results,
    recorded,
    solution,
    text,
    write_zip,
)

STAGE = "03_vote"


def signed(name):
    copy = Copy(STAGE)
    copy.cells[0]["source"] = name_line(name)
    return copy


def of_an_earlier_release():
    copy = Copy(STAGE)
    del copy.cells[0]
    return copy


def as_jupyters_script(copy):
    return PythonExporter().from_notebook_node(nbformat.reads(bytes(copy).decode(), 4))[0]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return new_course(tmp_path_factory.mktemp("course"), brief=True)


@pytest.fixture(scope="module")
def results(course):
    in_title = of_an_earlier_release()
    in_title.set("titre", in_title["titre"]["source"] + "\n\n**Nom** : Dans Titre")
    erased = Copy(STAGE)
    erased.cells[0]["source"] = "Sans Étiquette"
    copies = [
        signed("Dans Cellule"),
        erased,
        in_title,
        of_an_earlier_release().before("titre", text("Nom : Texte\nPrénom : Ajouté\nClasse : 1G3")),
        Copy(STAGE).after("titre", code("Nom : Code Ajouté")),
        signed("Par Colab").from_colab(),
        signed("Sans Métadonnées").strip_metadata(),
        signed("Tout Juste").solved(),
    ]
    files = {f"{STAGE}_devoir ({number}).ipynb": copy for number, copy in enumerate(copies)}
    files |= {"Vierge.ipynb": Copy(STAGE), "Ancien.ipynb": of_an_earlier_release().solved()}
    files["devoir.py"] = as_jupyters_script(signed("Par Script").solved())
    done = grade(course, STAGE, write_zip(course / "copies.zip", files))
    assert done.returncode == 0, done.stderr
    return read_results(course / "results" / STAGE)


@pytest.mark.parametrize(
    "name", ["Dans Cellule", "Sans Étiquette", "Dans Titre", "Texte Ajouté", "Code Ajouté"]
)
def test_a_copy_with_only_a_name_is_untouched(results, name):
    blank = results["Vierge"]
    assert len(blank["look"]) == 1
    assert (results[name]["status"], results[name]["look"]) == ("graded", blank["look"])


@pytest.mark.parametrize("name", ["Par Colab", "Sans Métadonnées"])
def test_a_name_cell_that_lost_its_id_is_no_work(results, name):
    assert results[name]["look"] == results["Vierge"]["look"]


def test_the_name_cell_changes_no_mark(results):
    named, earlier, script = (results[name] for name in ("Tout Juste", "Ancien", "Par Script"))
    assert [(row["status"], row["look"]) for row in (named, earlier)] == [("graded", [])] * 2
    assert named["score"] == earlier["score"] == script["score"] > 0
    assert script["look"] == []


def test_remarks_count_the_name_cell_as_the_student_sees_it(course):
    copy = signed("Mal Rangé").solved().at_the_end(code(solution(STAGE, "vote"))).delete("vote")
    grade(course, STAGE, write_zip(course / "late.zip", {"devoir.ipynb": copy}), "--class", "late")
    [final] = recorded(course, STAGE, "late").values()
    assert re.search(rf"cellule\D*{len(copy.cells)}\b", " ".join(final.copy.remarks))


def test_a_name_above_an_answer_is_not_compared(course):
    slot = Course(course).assignment(STAGE).answers["element_majoritaire"]
    answer = solution(STAGE, slot.name)
    assert text_to_compare(slot, f"# Nom : DUPONT Jean\n{answer}") == text_to_compare(slot, answer)
