"""The supervised test: its eight variants are equally hard, and neither homework nor copying pays."""

import ast
import re
from collections import Counter
from dataclasses import replace
from itertools import combinations, permutations

import nbformat
import pytest
from nbclient import NotebookClient
from nbgrader.utils import determine_grade, is_grade, is_solution

from autograder import TestSuite as Suite
from autograder.authoring.exercises import Exercises
from autograder.course import Course
from autograder.course.scales import keys_of
from autograder.course.slots import Role

NUMBERS = range(1, 9)
# Students who sit side by side, then a subject and its make-up.
NEIGHBOURS = [(number, number % 8 + 1) for number in NUMBERS]
MAKE_UPS = [(number, number + 4) for number in range(1, 5)]
# For each function of the test, the homework's answers that look like it.
HOMEWORK = {
    "distance_ponderee": ["distance_manhattan", "distance_manhattan_nd", "distance_euclidienne"],
    "etiquettes_proches": ["kpp_voisins", "table_distance"],
    "vote_pondere": ["element_majoritaire", "vote"],
}


@pytest.fixture(scope="module")
def course(root):
    return Course(root)


@pytest.fixture(scope="module")
def variants(course):
    found = {int(name): variant for name, variant in course.assignment("controle").variants.items()}
    assert list(found) == list(NUMBERS)
    return found


def cases_of(variant, name):
    return variant.cases_home / "casos" / f"{name}.json"


def text_of(variant, name):
    return next(slot.released for slot in variant.slots if slot.name == name)


def keys(variant):
    return {name: key for cell in keys_of(variant).values() for name, key in cell.items()}


def hand_table(variant):
    """The gaps to the new point and the class of each row of question 1, read from what the student gets."""
    statement = text_of(variant, "enonce_vote_a_la_main")
    x0, y0 = map(int, re.search(r"\*\*\((\d+), (\d+)\)\*\*", statement).groups())
    rows = re.findall(r"\| \((\d+), (\d+)\) \| (\w+) \|", statement)
    return [((int(x) - x0, int(y) - y0), label) for x, y, label in rows]


def test_the_master_runs_as_it_is_and_earns_its_points(root):
    master = nbformat.read(root / "source/controle/controle.ipynb", 4)
    NotebookClient(
        master, timeout=300, resources={"metadata": {"path": str(root / "source/controle")}}
    ).execute()
    graded = [cell for cell in master.cells if is_grade(cell)]
    assert [determine_grade(cell)[0] for cell in graded if not is_solution(cell)] == [3, 4, 4]
    assert sum(cell.metadata.nbgrader.points for cell in graded) == 20


@pytest.mark.parametrize("number", NUMBERS)
def test_a_subject_stands_alone_on_screen_and_on_paper(variants, number):
    variant = variants[number]
    released = "\n".join(slot.released for slot in variant.slots)
    assert set(re.findall(r"(?m)^(?:from|import) (\w+)", released)) == {"autograder"}
    assert not re.search(r"\.ipynb|\{\{|\{%|\b[A-Z]+_[A-Z0-9]+\b", released)
    on_paper = replace(variant, is_on_paper=True)
    printed = "\n".join(slot.master.source for slot in on_paper.having(Role.TEXT))
    assert not re.search(r"(?i)cellule|exécut|cliqu|noyau|enregistr", printed)


@pytest.mark.parametrize("number", NUMBERS)
def test_the_statements_examples_are_true_and_are_the_exercises(course, variants, number):
    variant, exercises = variants[number], Exercises(course, str(number)).by_name
    for name in HOMEWORK:
        session = re.search(r"```python\n(.*?)```", text_of(variant, f"enonce_{name}"), re.DOTALL)[1]
        namespace, calls = variant.namespace(), []
        for entry in session.split(">>> ")[1:]:
            if not entry.startswith(name):
                exec(entry, namespace)
                continue
            call, shown = entry.splitlines()
            assert eval(call, namespace) == ast.literal_eval(shown)
            calls.append(eval(call.removeprefix(name), namespace))
        examples = exercises[name].examples.values()
        assert calls == [example if len(example) > 1 else example[0] for example in examples]
        if name == "etiquettes_proches":
            distances = [namespace["distance_ponderee"](row, calls[0][1]) for row in calls[0][0]]
            assert "{}, {}, {} et {}".format(*distances) in text_of(variant, f"enonce_{name}")


@pytest.mark.parametrize("number", NUMBERS)
def test_the_homeworks_answers_prove_nothing_even_renamed(course, variants, number, tmp_path):
    variant = variants[number]
    for name, sources in HOMEWORK.items():
        for source in sources:
            [homework] = course.assignments_with(source)
            code = homework.solution(source).replace(f"def {source}(", f"def {name}(")
            path, namespace = tmp_path / f"{source}.py", homework.namespace()
            # The grader only tries to mend code whose file it finds. That is slow, so one variant does it.
            if number == 1:
                path.write_text(code, "utf-8")
            exec(compile(code, path, "exec"), namespace)
            report = Suite(namespace[name], cases=cases_of(variant, name)).evaluate()
            assert (report.passed, report.score.share) == (0, 0), source
            assert report.total > 0 and report.score.guess < 0.5, source


def test_no_closed_item_has_the_name_of_one_of_the_homeworks(course, variants):
    for stage in ("01_distances", "02_voisins", "03_vote"):
        assert not keys(course.assignment(stage)).keys() & keys(variants[1]).keys()


@pytest.mark.parametrize("name", HOMEWORK)
def test_a_right_answer_fails_most_cases_of_every_other_variant(variants, name):
    # The copier's other functions are taken to be right, which is the best that copying can give.
    for source, target in permutations(variants.values(), 2):
        namespace = target.namespace()
        exec(source.solution(name), namespace)
        function = namespace[name]
        report = Suite(function, cases=cases_of(target, name)).evaluate()
        assert report.passed < report.total / 4, (source.variant, target.variant)


def test_close_variants_differ_in_their_rules(variants):
    def changes(first, second):
        one, other = variants[first].varying_values, variants[second].varying_values
        return [one[name] != other[name] for name in ("COEF_1", "COEF_2", "BORD_COMPRIS", "PREMIERE_GAGNE")]

    assert all(sum(changes(*pair)) >= 3 for pair in NEIGHBOURS)
    assert all(all(changes(*pair)) for pair in MAKE_UPS)


def test_no_closed_answer_copied_from_a_close_variant_is_right(variants):
    for pair in NEIGHBOURS + MAKE_UPS:
        for source, target in permutations(pair):
            copied = {name: key.value for name, key in keys(variants[source]).items()}
            for name, key in keys(variants[target]).items():
                assert copied[name] != key.value, (name, pair)
                assert not (key.accept and key.accept(*map(copied.get, key.needs))), (name, pair)


def test_no_two_variants_have_the_same_key_to_a_question(variants):
    for one, other in combinations(variants.values(), 2):
        for first, second in zip(keys_of(one).values(), keys_of(other).values(), strict=True):
            assert [key.value for key in first.values()] != [key.value for key in second.values()]


@pytest.mark.parametrize("number", NUMBERS)
def test_the_vote_by_hand_takes_the_same_sums_and_meets_the_same_two_ties(variants, number):
    variant = variants[number]
    table, key = hand_table(variant), {name: each.value for name, each in keys(variant).items()}
    assert sorted(gap for gap, _ in table) == sorted(gap for gap, _ in hand_table(variants[1]))
    distances = [abs(dx) + abs(dy) for (dx, dy), _ in table]
    assert sorted(distances) == [3, 5, 6, 8, 8, 11]
    assert distances == [key[f"distance{row}"] for row in range(1, 7)]
    order = sorted(range(6), key=distances.__getitem__)
    assert key["quatre_lignes"] == [row + 1 for row in order[:4]]

    labels = [table[row][1] for row in order]
    assert list(Counter(labels[:4]).values()) == [2, 2]
    pick = min if "la première dans" in text_of(variant, "enonce_vote_a_la_main") else max
    assert (key["classe_k1"], key["classe_k4"]) == (labels[0], pick(labels[:4]))
    # Following the nearest, the alphabet alone or the wrong fourth neighbour each gives another class.
    wrong_fourth = Counter([*labels[:3], labels[4]]).most_common(1)[0][0]
    assert key["classe_k4"] not in (labels[0], pick(labels), wrong_fourth)


def test_one_wrong_distance_is_paid_for_once(variants):
    key = keys(variants[1])
    # Row 2 is 11 away. Taken for the nearest, it changes the neighbours and both votes.
    assert key["quatre_lignes"].accept(8, 1, 5, 6, 3, 8, [2, 5, 3, 4])
    assert key["classe_k1"].accept([2, 5, 3, 4], "bouleau")
    assert key["classe_k4"].accept([2, 5, 3, 4], "tilleul")
    assert not key["classe_k4"].accept([5, 3, 4, 1], "tilleul")


@pytest.mark.parametrize("number", NUMBERS)
def test_the_bug_is_on_one_line_and_takes_the_same_steps_to_trace(variants, number):
    variant = variants[number]
    statement, key = text_of(variant, "enonce_bogue"), keys(variant)
    lines = re.findall(r"(?m)^\d  (.*)", statement)
    distances = ast.literal_eval(re.search(r"proche\((\[.*\])\)", statement)[1])
    assert len(lines) == len(set(distances)) == len(distances) == 6

    def run(lines):
        namespace = {"steps": []}
        exec("\n".join(lines), namespace)
        return namespace["indice_du_plus_proche"](distances), Counter(namespace["steps"])

    traced = [*lines[:3], "        steps.append('test')", *lines[3:5], "            steps.append('update')"]
    assert run([*traced, lines[5]]) == (key["indice_obtenu"].value, {"test": 5, "update": 2})
    at = key["ligne_fausse"].value - 1
    lines[at] = lines[at].replace(lines[at].strip(), variant.varying_values["LIGNE_CORRIGEE"])
    assert run(lines)[0] == key["indice_attendu"].value == distances.index(min(distances))
    assert key["indice_attendu"].value != key["indice_obtenu"].value


@pytest.mark.parametrize("number", NUMBERS)
def test_labels_sort_in_python_as_in_the_alphabet(variants, number):
    labels = variants[number].varying_values["ETIQUETTES"]
    assert all(re.fullmatch("[a-z]+", label) for label in labels)
    assert len({label[0] for label in labels[:3]}) == 3
