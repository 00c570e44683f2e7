"""Alike copies, on the model-written answers of alike.txt."""

import textwrap
from pathlib import Path

import pytest

from autograder.results.alike import alike_groups
from autograder.results.alike.same_code import undisguised

PROSE = "redaction_paresseux"


@pytest.fixture(scope="module")
def stage(master):
    return master("03_vote")


@pytest.fixture(scope="module")
def written(stage):
    """The answers by student, and the cells that fail."""
    answers, wrong = {}, {}
    for copy in Path(__file__).with_name("alike.txt").read_text("utf-8").split("\n== ")[1:]:
        student, *cells = copy.split("\n-- ")
        answers[student], wrong[student] = {}, set()
        for cell in cells:
            heading, _, text = cell.partition("\n")
            name = heading.removesuffix(" !")
            if name != heading:
                wrong[student].add(name)
            if name in stage.answers:
                start = stage.answers[name].released.split("\n")[:2]
                text = "\n".join([*start, textwrap.indent(text, "    ")])
            answers[student][name] = text
    return answers, wrong


@pytest.fixture
def honest(written):
    return {student: dict(answers) for student, answers in written[0].items() if "+" not in student}


def found(answers, stage, wrong=None):
    return {
        group.students: list(group.authors_by_cell) for group in alike_groups(answers, wrong or {}, stage)
    }


def test_disguised_copies_are_found_and_no_honest_one(written, stage):
    answers, wrong = written
    pairs = found(answers, stage, wrong)
    assert set(pairs) == {(student.partition("+")[0], student) for student in answers if "+" in student}
    assert pairs["c13", "c13+mistakes"] == ["prediction_kpp", "vote"]
    assert pairs["c18", "c18+one-answer"] == [PROSE]


def test_the_same_code_tells_more_when_it_fails(written, stage):
    assert ("c13", "c13+mistakes") not in found(written[0], stage)


def test_a_handful_of_copies_raises_no_false_alarm(honest, stage):
    assert found({student: honest[student] for student in ("c01", "c06", "c12", "c15")}, stage) == {}
    assert found({}, stage) == {}


def test_moving_the_sentences_hides_nothing(honest, stage):
    sentences = honest["c18"]["redaction_egalite"].split(". ")
    honest["c02"]["redaction_egalite"] = ". ".join(reversed(sentences))
    assert found(honest, stage) == {("c02", "c18"): ["redaction_egalite"]}


@pytest.mark.parametrize("writers", [3, 4, 7, 12])
def test_equal_prose_makes_one_group_however_many_share_it(honest, stage, writers):
    students = tuple(honest)[-writers:]
    for number, student in enumerate(students):
        honest[student][PROSE] = f"{honest['c18'][PROSE]} Voilà, réponse {number}."
    groups = found(honest, stage)
    assert list(groups) == [students] and PROSE in groups[students]


@pytest.mark.parametrize("writers", [2, 7, 12, 18])
def test_whole_copies_make_one_group(honest, stage, writers):
    students = tuple(honest)[-writers:]
    honest |= dict.fromkeys(students, honest["c18"])
    assert list(found(honest, stage)) == [students]


def test_the_statement_the_stubs_and_closed_answers_tell_nothing(honest, stage):
    statement = next(slot.released for slot in stage.slots if slot.name == "enonce_paresseux")
    closed = "".join(f"    answer_{number} = [3, 1, {number}]\n" for number in range(9))
    for student in ("c01", "c18"):
        honest[student] = {name: slot.released for name, slot in stage.answers.items()}
        honest[student] |= {PROSE: statement, "redaction_egalite": f"{closed}\nNon."}
    assert found(honest, stage) == {}


def test_only_the_copies_with_the_masters_wording_are_like_it(honest, stage):
    prose = next(slot for slot in stage.slots if slot.name == PROSE).master.source.partition("===")[0]
    honest["c02"][PROSE] = f"À mon avis : {prose}"
    honest["c03"]["vote"] = stage.answers["vote"].master.source
    honest["c04"]["EP07_01"] = stage.solution("EP07_01").replace("etiquette", "nom").replace("table", "t")
    (group,) = alike_groups(honest, {}, stage)
    assert group.like_master == set(group.students) == {"c02", "c03", "c04"}


@pytest.mark.parametrize("name", ["01_distances", "02_voisins"])
def test_filling_in_guided_functions_as_the_master_does_tells_nothing(master, name):
    assignment = master(name)
    natural = {cell: slot.solution for cell, slot in assignment.answers.items()}
    assert found(dict.fromkeys("abcde", natural), assignment) == {}


JAVA = """%%writefile Main.java
import java.util.Scanner;
public class Main {
    public static void main(String[] args) {
        Scanner input = new Scanner(System.in);
        int count = input.nextInt();
        double total = 0, best = -1;
        for (int i = 0; i < count; i++) {
            double mark = input.nextDouble();
            total += mark;
            if (mark > best) best = mark;
        }
        System.out.println("The mean is " + total / count + " and the best is " + best);
    }
}
"""


def test_comments_names_and_moved_declarations_hide_nothing(stage):
    disguised = (
        JAVA.replace("util.Scanner", "util.*")
        .replace("public class Main {", "// Mine\nclass Marks {")
        .replace("int count =", "int count;\n double mark = 0;\n count =")
        .replace("double mark = input", "mark = input")
        .replace("best = mark;", "{ best = mark; }")
        .replace("input", "sc")
        .replace("total", "sum")
    )
    other = JAVA.replace("total += mark", "total = mark + total").replace("mark > best", "best < mark")
    assert undisguised(disguised) == undisguised(JAVA) != undisguised(other)
    answers = {f"s{number}": {"EP07_01": JAVA.replace("mark", f"m{number}")} for number in range(9)}
    assert list(found(answers | {"z": {"EP07_01": disguised}}, stage)) == [(*answers, "z")]
