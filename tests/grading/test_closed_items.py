"""Closed items, from the master to the feedback page."""

import json
import unicodedata
import zipfile
from pathlib import Path

import pytest

from autograder import check_form
from autograder.authoring.release import release_files
from autograder.cli import main
from autograder.closed_cell import translate_in_kernel
from autograder.course import Course
from autograder.course.scales import items_of, model_answer
from autograder.forms import read
from autograder.grade.grading import grade_class
from autograder.grade.request import Request
from autograder.notebook import read_notebook
from tests.course.stages import STAGES
from tests.grading.copies import (
    WRITTEN,
    Copy,
    code,
    grade,
    new_course,
    read_results,
    recorded,
    text,
    write_folder,
)
from tests.grading.courses import STAGE, answer, cell, check, filled, mark_by_hand, write_master

STUB = """\
total = ...  # Combien ?
part = ...
arbre = ...
notes = [..., ...]
pair = ...
"""
FORM = 'check_form(globals(), total=int, part=float, arbre="le chêne|saule", notes=[float] * 2, pair=int)'
SOLUTION = """\
total = double(39595)
part = 6 / 7
arbre = "le chêne"
notes = [0.5, 0.25]
pair = 4242
def accept_pair(pair):
    return 100 // pair >= 0 and pair % 2 == 0
"""
SCALE = """\
Le corrigé secret.

=== BEGIN MARK SCHEME ===
- 1 `total` : Il vaut 79190.
- 0,5 `part` : La part.
- 0.5 `arbre`: L'arbre,
  sur deux lignes.
- 0,5 `notes` : Les notes.
- 0,5 `pair` : Un nombre pair.
- 1 `raison` : La raison.
=== END MARK SCHEME ===
"""
CLOSED = ["total", "part", "arbre", "notes", "pair"]


def master(solution=SOLUTION, scale=SCALE, outside=""):
    blanks = "".join(f"#> {line}\n" for line in STUB.splitlines())
    return [
        cell("preparation", "from autograder import check_form", locked=True),
        answer("double", "return 2 * x"),
        check("test_double", "assert double(2) == 4", 1),
        cell("enonce", "## Une question de cours, avec des réponses courtes", "markdown", locked=True),
        cell(
            "reponses",
            f"### BEGIN SOLUTION\n{blanks}{solution}### END SOLUTION\n{outside}{FORM}",
            solution=True,
        ),
        cell("redaction", scale, "markdown", 4, solution=True),
    ]


# What is typed in place of the stub's lines, and the ticks: True, False or None for the teacher.
TYPED = [
    ("total = 79190\npart = 0.857\narbre = 'le chêne'\nnotes = [0.5, 0.25]\npair = 2", [True] * 5),
    ("total = 79 190\npart = 0,86\narbre = CHENE\nnotes = [0,5, 0,25]\npair = ...8", [True] * 5),
    ("total = 79.190\npart = 85,7 %\narbre = « Chênes »\nnotes = (1/2, '0,25')\npair = 2.0", [True] * 5),
    (
        "total = double(39595)\nn = 7\npart, pair = 6 / n, n + 1\narbre = ['chêne']\n"
        "notes = [0.5]\nnotes.append(0.25)",
        [True] * 5,
    ),
    ("total = 79191\npart = 0,05\narbre = 'saule'\nnotes = [0.25, 0.5]\npair = 3", [False] * 5),
    ("total = 'beaucoup'\npart = 0.85\narbre = 'hêtre'\nnotes = [0.5, ...]\npair = 0", [None] * 5),
    (
        "total = 1 / 0\npart = 86\narbre = 'saule\nnotes = [0.5, 0.25]\npair = (",
        [None, None, False, True, None],
    ),
    ("total = 1\ntotal = 79190\npart = 6 / 7\npart = six\npair = x", [True, None, None, None, None]),
    (
        'total = 79190\npart = 0.8571428\narbre = "C\'est un chêne."\nnotes = [50 %,\n25 %]\npair = 2.000',
        [True] * 5,
    ),
    (
        "total = 79 * 1.000 + 190\npart = 0,86 %\narbre = 'pas le saule'\nnotes = [50, 25]\npair = 200 %",
        [True, None, None, None, None],
    ),
    (
        "total = 1.000\npart = 0.858\nsaule = 'chêne'\narbre = saule\nnotes = [.5, .25]\n"
        "for n in [2]:\n    pair = n",
        [False, None, True, True, True],
    ),
]


def copy(typed="", prose="", change=lambda cells: None):
    closed = f"{typed}\n{FORM}" if typed else STUB + FORM
    notebook = json.loads(
        filled(master(), double="def double(x): return 2 * x", reponses=closed, redaction=prose)
    )
    change(notebook["cells"])
    return json.dumps(notebook)


def without_metadata(cells):
    for each in cells:
        each["metadata"] = {}
        del each["id"]
    cells[-1:] = [text(WRITTEN)]


def decomposed(cells):
    for each in cells:
        each["source"] = unicodedata.normalize("NFD", "".join(each["source"]))


def of_another_release(cells):
    cells[4]["source"] = "total = 79190\ncheck_form(\n    globals(),\n    total=float,\n)"


RIGHT = TYPED[0][0]
COPIES = {f"typed {number}": copy(typed, WRITTEN) for number, (typed, _) in enumerate(TYPED)} | {
    "blank": copy(),
    "prose": copy(prose=WRITTEN),
    "decomposed": copy("total = 79190\narbre = 'chêne'", change=decomposed),
    "other form": copy(change=of_another_release),
    "half": copy("total = 79190\npart = 0.1"),
    "wrong": copy("total = 1"),
    "half and prose": copy("total = 79190", WRITTEN),
    "reason in a comment": copy(RIGHT + "  # Parce que."),
    "answer in a comment": copy("total = ...  # 79190"),
    "added cell": copy(change=lambda cells: cells.insert(5, code("total = 79190"))),
    "pasted": copy(
        RIGHT, change=lambda cells: cells.insert(5, cells[4] | {"id": "b", "source": "total = 1"})
    ),
    "no metadata": copy(RIGHT, change=without_metadata),
    "text above": copy(RIGHT, WRITTEN, lambda cells: cells.insert(4, text("Le début de ma réponse."))),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("cours")
    write_master(root, master())
    write_folder(root, release_files(root, STAGE))
    return root


@pytest.fixture(scope="module")
def rows(course):
    copies = write_folder(course / "rendus", {f"{name}/devoir.ipynb": each for name, each in COPIES.items()})
    assert grade(course, STAGE, copies, "--out", course / "results").returncode == 0
    return recorded(course, STAGE)


def stored(course, row):
    path = course / "autograded" / row.student.id / STAGE / f"{STAGE}.ipynb"
    return {each["id"]: each for each in json.loads(path.read_bytes())["cells"]}


@pytest.mark.parametrize("number", range(len(TYPED)))
def test_answers_count_as_students_type_them_and_doubts_go_to_the_teacher(rows, number):
    row = rows[f"typed {number}"]
    assert [row.marks["redaction"].ticked.get(name) for name in CLOSED] == TYPED[number][1]
    assert (row.copy.status, row.marks["redaction"].points, tuple(row.concerns)) == ("graded", None, ())


@pytest.mark.parametrize(
    ("student", "points", "progress", "ticked"),
    [
        ("blank", 0, "blank", dict.fromkeys(CLOSED, False)),
        ("wrong", 0, "failed", dict.fromkeys(CLOSED, False)),
        ("half", 1, "partial", dict.fromkeys(CLOSED, False) | {"total": True}),
        ("decomposed", 1.5, "partial", dict.fromkeys(CLOSED, False) | {"total": True, "arbre": True}),
        ("other form", 1, "partial", dict.fromkeys(CLOSED, False) | {"total": True}),
        ("prose", None, "waiting", {}),
        ("half and prose", None, "waiting", {"total": True}),
        ("reason in a comment", None, "waiting", dict.fromkeys(CLOSED, True)),
        ("answer in a comment", None, "waiting", {}),
        ("added cell", None, "waiting", {}),
        ("pasted", None, "waiting", dict.fromkeys(CLOSED[1:], True)),
        ("no metadata", None, "waiting", dict.fromkeys(CLOSED, True)),
    ],
)
def test_a_question_waits_as_long_as_there_is_something_to_read(rows, student, points, progress, ticked):
    mark = rows[student].marks["redaction"]
    assert (mark.points, mark.progress, mark.ticked) == (points, progress, ticked)


def test_the_teacher_reads_the_closed_answers_with_the_prose_and_sees_the_ticks(course, rows):
    cells = stored(course, rows["half and prose"])
    assert cells["redaction"]["source"] == f"~~~text\n    total = 79190\n\n{WRITTEN}\n~~~"
    assert "juste" in cells["reponses"]["outputs"][0]["text"]
    assert "total = 79190" in stored(course, rows["added cell"])["redaction"]["source"]
    assert "Le début de ma réponse." in stored(course, rows["text above"])["redaction"]["source"]


def test_the_feedback_says_what_was_ticked(course, rows):
    page = " ".join((course / "results" / "feedback/half.html").read_text("utf-8").split())
    assert "automatique : total." in page.partition("Réponse courte juste")[2]
    assert "automatique : part." in page.partition("Réponse courte fausse")[2]
    assert "sans réponse : arbre, notes et pair." in page
    assert "La partie à rédiger est restée vide." in page


def test_a_comment_typed_under_the_closed_cell_goes_with_its_question(course, rows):
    mark_by_hand(course, rows["wrong"].student.id, "reponses", comment="Recomptez.")
    again = write_folder(course / "encore", {"wrong/devoir.ipynb": COPIES["wrong"]})
    [row] = grade_class(Course(course), Request(STAGE, copies=again), jobs=1).copies.values()
    assert row.marks["redaction"].comment == "Recomptez."


def test_no_key_reaches_a_student(course, rows):
    row = rows["typed 4"]
    seen = [*course.glob("release/*/*"), *course.glob(f"autograded/{row.student.id}/*/*")]
    seen.append(course / "results" / "feedback/typed 4.html")
    assert len(seen) == 3
    for path in seen:
        content = path.read_text("utf-8")
        assert [
            key for key in ("79190", "39595", "4242", "0.857", "accept_", "secret") if key in content
        ] == []


def test_the_scale_and_the_model_answer_are_read_apart(course):
    assignment = Course(course).assignment(STAGE)
    items = items_of(assignment, "redaction")
    assert [(item.id, item.is_closed) for item in items] == [(name, True) for name in CLOSED] + [
        ("raison", False)
    ]
    assert (items[2].text, items[2].points) == ("L'arbre, sur deux lignes.", 0.5)
    assert model_answer(assignment, "redaction") == "Le corrigé secret."


@pytest.mark.parametrize(
    ("cells", "fault"),
    [
        (master(scale=SCALE.replace("- 1 `raison`", "- 2 `raison`")), "add up to 5"),
        (master(scale=SCALE.replace("- 1 `raison`", "- raison")), "in the form"),
        (master(scale=SCALE.replace("`part`", "`pat`")), "one item `part`, and has 0"),
        (master(scale=SCALE.replace("`raison`", "`part`")), "one item `part`, and has 2"),
        (master(SOLUTION.replace('"le chêne"', '"hêtre"')), "`arbre` does not have the form"),
        (master(SOLUTION.replace("4242", "3")), "refuses the solution's own answer"),
        (master(SOLUTION.replace("(pair)", "(pair, autre)")), "only answers of this cell"),
        (master(outside="total = 79190\n"), "students would see `total`"),
        (master()[:-1], "just above"),
    ],
)
def test_the_build_refuses_a_faulty_scale_or_key(tmp_path, monkeypatch, capsys, cells, fault):
    write_master(tmp_path, cells)
    monkeypatch.chdir(tmp_path)
    assert main(["build"]) == 2
    assert fault in capsys.readouterr().err
    assert not (tmp_path / "release").exists()


@pytest.mark.parametrize(
    ("value", "form", "said"),
    [
        ("ROCHE ", "Feu|Roche", "bonne forme"),
        (("a", "B"), {"a|b|c"}, "bonne forme"),
        ([..., ...], [int] * 2, "Il reste à compléter : x."),
        ("Eau", "Feu|Roche", 'x : écrivez "Feu" ou "Roche".'),
        (2.5, int, "x : écrivez un nombre entier."),
        (float("nan"), float, "x : écrivez un nombre."),
        (print, [int] * 3, "une liste de 3 éléments"),
        ((0, 5), float, "1.5, et non 1,5"),
        ([0, 5, 0, 25], [float] * 2, "1.5, et non 1,5"),
    ],
)
def test_the_notebook_checks_the_form(capsys, value, form, said):
    check_form({"x": value}, x=form)
    assert said in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("typed", "form", "value", "said"),
    [
        ("67 %", "0..1", 0.67, "le signe %"),
        ("[95%, 60 %]  # Voilà", ["0..1"] * 2, [0.95, 0.6], "le signe %"),
        ("0,5", float, 0.5, "prend un point"),
        ("50 000", int, 50000, "s'écrit 50000"),
        ("l'exactitude", "exactitude|rappel", "exactitude", 'guillemets : "exactitude"'),
        ('"le rappel"', "exactitude|rappel", "rappel", ""),
        ('"Application B"', "A|B", "B", ""),
        ('"l\'appli A"', "A|B", "A", ""),
        ('"de type Feu"', "Feu|Roche", "Feu", ""),
        ('"score z"', "pixels bruts|scores z", "scores z", ""),
        ('"la texture striée"', "granular~granulaire|listrada~striée", "listrada", ""),
        ('"strié"', "granular~granulaire|listrada~striée", "listrada", ""),
        ('"co\u0302te"', "côte|côté", "côte", ""),
        ("67", "0..1", None, "et non un pourcentage"),
        ("[0.95, 60]", ["0..1"] * 2, None, "et non un pourcentage"),
        ("1.000", int, None, "1 ou 1000"),
        ("[1,000, 2]", [int] * 2, None, "écrivez"),
        ("100 %", int, None, "un nombre entier"),
        ("3 cm", float, None, "un nombre"),
        ("Eau", "Feu|Roche", None, '"Feu" ou "Roche"'),
        ('"A B"', "A|B", None, '"A" ou "B"'),
        ('"pas B"', "A|B", None, '"A" ou "B"'),
        ('"A ou B"', "A|B", None, '"A" ou "B"'),
        ('"une des deux"', "les données|les deux", None, "écrivez"),
        ('"lisse"', "granular~granulaire|listrada~striée", None, '"granular" ou "listrada"'),
        ("", int, None, "Il reste à compléter"),
    ],
)
def test_the_notebook_reads_an_answer_as_typed_or_says_why_not_and_never_stops(
    capsys, typed, form, value, said
):
    variables = {"check_form": check_form, "form": form}
    lines = f"x = {typed}\ncheck_form(globals(), x=form)\n".splitlines(keepends=True)
    exec("".join(translate_in_kernel(lines, variables)), variables)
    printed = " ".join(capsys.readouterr().out.split())
    assert said in printed
    assert ("bonne forme" in printed) == (value is not None)
    assert value is None or read(variables["x"], form) == value


def test_an_untouched_copy_with_decomposed_accents_is_blank(root):
    assignment = Course(root).assignment("04_confusion")
    notebook = json.loads((root / "release/04_confusion/04_confusion.ipynb").read_bytes())
    decomposed(notebook["cells"])
    cells = read_notebook(json.dumps(notebook).encode(), "copie").cells[1:]  # Past the student's name.
    assert all(
        slot.is_untouched(each) for slot, each in zip(assignment.slots, cells, strict=True) if slot.name
    )


def test_every_written_question_of_the_course_has_a_scale_and_half_the_points_are_closed(root):
    scales = {
        stage: [items_of(assignment, question.id) for question in assignment.questions if question.manual]
        for stage, assignment in Course(root).assignments.items()
    }
    assert all(all(each) for each in scales.values())
    items = [item for stage in STAGES for scale in scales[stage] for item in scale]
    assert sum(item.points for item in items if item.is_closed) == pytest.approx(22)


def test_stage_3_takes_any_right_example_and_a_copy_of_the_first_release_loses_nothing(tmp_path):
    def example(votes, winner, order):
        lines = {
            "sept_voix = [..., ..., ...]": votes,
            "classe_elue = ...": winner,
            "autre_liste = [..., ..., ...]": order,
        }
        each = Copy("03_vote")
        for blank, value in lines.items():
            each.edit("reponses_egalite", blank, f"{blank.split()[0]} = {value}")
        return each

    with zipfile.ZipFile(Path(__file__).parents[1] / "released/student.zip") as archive:
        old = json.loads(archive.read("03_vote_devoir.ipynb"))
    next(each for each in old["cells"] if each["id"] == "redaction_egalite")["source"] = WRITTEN
    copies = {
        "tie/a.ipynb": example("3, 1, 3", "Ours", "['morse', 'ours', 'phoque']"),
        "no tie/a.ipynb": example("[3, 2, 2]", "'ours'", "['morse', 'ours', 'phoque']"),
        "old/a.ipynb": json.dumps(old),
    }
    # Drawing the hidden cases of its functions would take most of the time.
    path = new_course(tmp_path) / "source/03_vote/03_vote.ipynb"
    notebook = json.loads(path.read_bytes())
    notebook["cells"] = [each for each in notebook["cells"] if not each["id"].startswith("test_")]
    path.write_text(json.dumps(notebook))
    done = grade(tmp_path, "03_vote", write_folder(tmp_path / "rendus", copies))
    assert done.returncode == 0, done.stderr
    results = read_results(tmp_path / "results/03_vote")
    marks = {name: (row["status"], row["questions"]["redaction_egalite"]) for name, row in results.items()}
    assert marks == {"tie": ("graded", 1.5), "no tie": ("graded", 0.5), "old": ("graded", None)}
