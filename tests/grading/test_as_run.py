"""`grade` gives the marks that a copy shows in a real kernel, and lists the copies where it cannot."""

from copy import deepcopy
from random import Random

import pytest

from tests.grading.copies import Copy, code, grade, new_course, read_results, solution, write_folder
from tests.grading.kernel import real_kernel

STAGE = "03_vote"
VOTE = solution(STAGE, "vote")
HELPED = "def vote(etiquettes, classes):\n    return choisir(classes, etiquettes.count)"
RIGHT_HELPER = "def choisir(choix, note):\n    return max(choix, key=note)"
WRONG_HELPER = "def choisir(choix, note):\n    return max(reversed(choix), key=note)"

# Ways to answer: the cells above the answer's cell, that cell, and the cells between it and its test.
VOTES = [
    ([], VOTE, []),
    ([], "def vote(e, c):\n    return max(set(e), key=e.count)", []),
    ([], f"{WRONG_HELPER}\n{HELPED}", [RIGHT_HELPER]),
    ([RIGHT_HELPER], HELPED, [WRONG_HELPER]),
    ([RIGHT_HELPER], HELPED, [f"vote(['a'], ['a'])\n1 / 0\n{WRONG_HELPER}"]),
    (
        ["OUTILS = []", "def remplir():\n    OUTILS.append(max)", "remplir()"],
        "vote = lambda e, c: OUTILS[0](c, key=e.count)",
        [],
    ),
    ([f"%%writefile aide.py\n{RIGHT_HELPER}", "from aide import *"], HELPED, []),
    ([f"%%writefile aide.py\n{WRONG_HELPER}", "%run aide.py"], HELPED, []),
    ([RIGHT_HELPER, f"%%timeit -n1 -r1\n{WRONG_HELPER}"], HELPED, []),
    (["max", "choix = _"], "def vote(e, c):\n    return choix(c, key=e.count)", []),
    ([f"%%capture\n{RIGHT_HELPER}"], f"%%time\n{HELPED}", []),
    (["max = min", "del max"], "def vote(e, c):\n    return max(c, key=e.count)", []),
    (["max = min"], "def vote(e, c):\n    return max(c, key=e.count)", ["%who"]),
    (
        ["%time signe = -1"],
        "def vote(e, c):\n    return min(c, key=lambda x: signe * e.count(x))",
        ["signe = 1"],
    ),
    (["from numpy import *"], "def vote(e, c):\n    return c[argmax(sum(equal.outer(c, e), axis=1))]", []),
]
MAJORITIES = [
    ([], solution(STAGE, "element_majoritaire"), []),
    ([], "def vote(v):\n    return max(v, key=v.count)\ndef element_majoritaire(v):\n    return vote(v)", []),
    (
        ["from collections import Counter"],
        "element_majoritaire = lambda v: Counter(v).most_common(1)[0][0]",
        [],
    ),
    (
        [],
        "def element_majoritaire(v):\n    return sorted(v)[len(v) // 2]",
        ["print(element_majoritaire([]))"],
    ),
]
TRIALS = [
    "k = 3",
    "print(inconnu)",
    "!echo essai",
    "def (",
    "%matplotlib inline",
    "for classe in range(3):\n    print(classe)",
    "TestSuite(element_majoritaire).run()",
    "table_pokemons = table_pokemons[:]",
]


def habitual_copy(rng):
    copy = Copy(STAGE).solved().set("EP07_01", "%%writefile EP07_01.py\n")
    for name, ways in {"element_majoritaire": MAJORITIES, "vote": VOTES}.items():
        above, own, below = rng.choice(ways)
        copy.set(name, own).before(name, *map(code, above)).before(f"test_{name}", *map(code, below))
    for trial in rng.sample(TRIALS, rng.randint(0, 3)):
        copy.cells.insert(rng.randint(copy.index("preparation") + 1, len(copy.cells)), code(trial))
    return copy


def saved(copy, test, points):
    value = {"output_type": "execute_result", "data": {"text/plain": [str(points)]}, "metadata": {}}
    return copy.set(test, outputs=[value])


def graded(course, stage, copies):
    folder = write_folder(
        course / f"copies-{stage}", {f"{name}.ipynb": copy for name, copy in copies.items()}
    )
    done = grade(course, stage, folder)
    assert done.returncode == 0, done.stderr
    return read_results(course / "results" / stage)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return new_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def in_kernel(course, tmp_path_factory):
    with real_kernel(course, tmp_path_factory.mktemp("kernel")) as marks:
        yield marks


def test_ordinary_habits_get_the_marks_of_a_real_kernel(course, in_kernel):
    copies = {f"copy-{seed}": habitual_copy(Random(seed)) for seed in range(24)}
    results = graded(course, STAGE, copies)
    shown = {name: in_kernel(copy) for name, copy in copies.items()}
    # A kernel can ask no teacher: an answer that would wait for one shows 0 there.
    assert {
        name: {key: results[name]["questions"][key] or 0 for key in marks} for name, marks in shown.items()
    } == shown
    assert len({tuple(marks.values()) for marks in shown.values()}) > 5


def test_state_that_only_running_can_follow(course):
    manhattan = "def distance_manhattan(a, b):\n    return ecart(a[0], b[0]) + ecart(a[1], b[1])"
    with_fabs = "def distance_manhattan(a, b):\n    return fabs(a[0] - b[0]) + fabs(a[1] - b[1])"
    copies = {
        "mended helper": Copy("01_distances")
        .solved()
        .set("distance_manhattan", f"def ecart(a, b):\n    return a - b\n{manhattan}")
        .after("distance_manhattan", code("def ecart(a, b):\n    return abs(a - b)")),
        "edited import": Copy("01_distances")
        .solved()
        .edit("preparation", "import isclose,", "import fabs, isclose,")
        .set("distance_manhattan", with_fabs),
    }
    results = graded(course, "01_distances", copies)
    assert {(row["status"], row["score"], *row["look"]) for row in results.values()} == {("graded", 14)}


def test_a_copy_that_may_have_lost_points_to_something_else_is_listed(course):
    stage, name = "02_voisins", "kpp_voisins"
    right = solution(stage, name)

    def copy(source):
        return saved(Copy(stage).solved().set(name, source), f"test_{name}", 6.0)

    wrong = f"def {name}(table, k):\n    return [kind for _, kind in sorted(table)[:k]]"
    copies = {
        "as saved": copy(right),
        "open bracket below": copy(f"{right}\nprint({name}([], 1)"),
        "open bracket inside": copy(f"{right}\n    print(("),
        "newer Python": copy(f'{right}\nprint(f"{{table_pokemons[0]["nom"]}}" t"")'),
        "import deleted since": copy(
            f"def {name}(t, k):\n    return [c[1] for c in heapq.nsmallest(k, t, clef_tri)]"
        ),
        "changed after its test": copy(wrong),
        "wrong as saved": saved(Copy(stage).solved().set(name, wrong), f"test_{name}", 0.0),
    }
    results = graded(course, stage, copies)
    marks = {student: row["questions"][name] for student, row in results.items()}
    looks = {student: " ".join(row["look"]) for student, row in results.items()}
    assert marks["as saved"] == marks["open bracket below"] == marks["newer Python"] == 6
    assert marks["changed after its test"] == marks["wrong as saved"] < 6
    assert looks["as saved"] == looks["wrong as saved"] == ""
    assert marks["open bracket inside"] == marks["import deleted since"] == 5.1
    for student in ("open bracket below", "newer Python"):
        assert "erreur de syntaxe" in looks[student]
    for student in ("open bracket inside", "import deleted since", "changed after its test"):
        assert "le test enregistré dans la copie donne 6" in looks[student]
    assert "heapq" in looks["import deleted since"]


def test_a_shell_line_that_may_have_mended_the_program_is_listed(course):
    misspelt = Copy("05_pipeline").solved().edit("EP07_06", "Acuracia", "Accuracia")
    lines = {"mends": "!sed -i s/Accuracia/Acuracia/ EP07_06.py", "runs": "!echo 1 | python EP07_06.py"}
    copies = {name: deepcopy(misspelt).after("EP07_06", code(line)) for name, line in lines.items()}
    results = graded(course, "05_pipeline", copies)
    assert "!sed" in " ".join(results["mends"]["look"])
    assert (results["runs"]["score"], results["runs"]["look"]) == (13, [])


def test_damage_never_changes_a_mark(course):
    def damaged(rng):
        copy = Copy(STAGE).solved()
        name = rng.choice(["element_majoritaire", "prediction_kpp", "vote"])
        if rng.random() < 0.5:
            copy.split(name, rng.randint(1, copy[name]["source"].count("\n")), rng.random() < 0.5)
        else:
            copy.paste(name, rng.choice([None, Copy(STAGE)[name]["source"]]))
            if rng.random() < 0.5:
                rng.shuffle(copy.cells)
        copy.delete(*rng.sample(["titre", "preparation", "test_vote", "enonce_vote"], rng.randint(0, 4)))
        copy.at_the_end(*map(code, rng.sample(["k = input()", "def (", "exit()"], rng.randint(0, 2))))
        return copy.strip_metadata() if rng.random() < 0.5 else copy

    folder = write_folder(course / "damaged", {f"{seed}.ipynb": damaged(Random(seed)) for seed in range(24)})
    assert grade(course, STAGE, folder, "--out", "damaged-out").returncode == 0
    results = read_results(course / "damaged-out")
    assert {seed: row["score"] for seed, row in results.items() if seed.isdigit()} == {
        str(n): 13 for n in range(24)
    }
