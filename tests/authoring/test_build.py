"""What a build leaves alone, and what it refuses."""

import json
import shutil
import zipfile

import pytest

from autograder.authoring.generated import is_hand_written
from autograder.course import Course
from autograder.course.statements import check_stated_points
from autograder.model import CannotGrade
from tests.authoring.courses import run, write_course
from tests.english_course import autograder
from tests.grading.courses import answer, check, text, write_master

pytestmark = pytest.mark.usefixtures("in_this_process")
TWICE = "print(2 * int(input()))"
DRAW = "str(rng.randint(0, 9))"
FEW = "default_cases=False, samples=[Sample('one')] * 2"
OWN = "case=three\ninput=3\noutput=6\n\ncase=zero\ninput=0\noutput=0\n"


def test_hand_written_cases_are_kept_and_get_the_modules_points(tmp_path, capsys):
    cases = write_course(tmp_path, "twice", TWICE, DRAW) / "casos/twice.cases"
    cases.write_text(OWN)
    assert (run(tmp_path, "build"), run(tmp_path, "build", "--check")) == (0, 0)
    assert "kept casos/twice.cases" in capsys.readouterr().out
    assert cases.read_text() == (tmp_path / "release/algo/casos/twice.cases").read_text() == OWN
    assert json.loads(cases.with_suffix(".json").read_bytes())["points"] == 4


@pytest.mark.parametrize(
    ("name", "old", "new"), [("twice.cases", "one (2)", "mine"), ("twice.json", "4.0", "5")]
)
def test_an_edited_file_outlives_builds_and_its_exercise(tmp_path, name, old, new):
    file = write_course(tmp_path, "twice", TWICE, DRAW, FEW) / "casos" / name
    assert run(tmp_path, "build") == 0
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert not is_hand_written(file)
    file.write_text(edited := file.read_text().replace(old, new))
    assert run(tmp_path, "build") == 0
    (tmp_path / "exercises/twice.py").unlink()
    assert run(tmp_path, "build") == 0
    assert file.read_text() == edited


def test_the_first_releases_cases_are_known_as_built_until_edited(root, tmp_path):
    with zipfile.ZipFile(root / "tests/released/student.zip") as archive:
        archive.extractall(tmp_path)
    files = sorted(tmp_path.rglob("casos/*"))
    assert {file.suffix for file in files} == {".cases", ".json"}
    assert not any(map(is_hand_written, files))
    for file in files:
        edited = file.read_text("utf-8").replace("\ninput=", "\ngrade reduction=1\ninput=", 1)
        edited = edited.replace('"answers": [', '"answers": [0, ', 1)
        is_edited = edited != file.read_text("utf-8")
        file.write_text(edited, "utf-8")
        assert is_hand_written(file) == is_edited


def test_no_command_is_silent_on_a_solution_that_fails_its_cases(tmp_path, capsys):
    write_course(tmp_path, "twice", "print(2 + int(input()))")
    (tmp_path / "casos/twice.cases").write_text(OWN)
    message = "the solution fails 2 of the 2 cases of twice.cases: “three”, “zero”"
    for code, *command in [
        (2, "build"),
        (1, "audit"),
        (2, "export", "vpl", "twice"),
        (2, "export", "capytale", "algo"),
    ]:
        assert run(tmp_path, *command) == code
        assert message in "".join(capsys.readouterr())
    done = autograder(tmp_path, "grade", "algo", "source/algo/algo.ipynb", "--student", "Ada")
    assert done.returncode == 2 and message in done.stderr
    assert not (tmp_path / "results").exists()


def test_one_exercise_is_built_before_its_neighbour_has_a_module(tmp_path, capsys):
    neighbour = [answer("half", "return x / 2"), check("test_half", "TestSuite(half).run()", 1)]
    write_course(tmp_path, "twice", TWICE, DRAW, FEW, above=neighbour)
    assert (run(tmp_path, "build", "twice"), run(tmp_path, "build")) == (0, 2)
    assert "casos/half.json is missing" in capsys.readouterr().err


def stating(folder, statement, opening="# Devoir"):
    cells = [text("title", opening), text("q1", statement), check("a", "1", 1.5), check("b", "1", 2.5)]
    write_master(folder, [*cells, text("q2", "## Suite (2 points)"), check("c", "1", 2)], "s")
    return Course(folder).assignment("s")


@pytest.mark.parametrize(
    "statement",
    [
        "## Tri ({} points)",
        "## Tri [{} pts]",
        "### Sorting — {} marks",
        "## Ordenação ({},0 pontos)",
        "## Tri (sur {}\xa0points)",
        "**Question 1** ({} points) Triez.",
        "## Tri\n\nTriez la liste. ({} points)",
        "Cette question vaut {} points.",
        "This question is worth {} points.",
        "Esta questão vale {} pontos.",
        "**Barème :** {} points",
    ],
)
def test_stated_points_must_be_those_of_the_cells(tmp_path, statement):
    check_stated_points(stating(tmp_path, statement.format(4)))
    with pytest.raises(CannotGrade, match=r"cell q1: the text says .*5.*, but its cells give 4\."):
        check_stated_points(stating(tmp_path, statement.format(5)))


@pytest.mark.parametrize(
    "statement",
    [
        "## La distance entre 2 points\n\nUn triangle (3 points) gagne 8 points d'exactitude.",
        "## Tri (4 points)\n\na. Triez. (1,5 point)\nb. Comptez. (2,5 points)",
        "## Moyenne (4 points)\n\nChaque copie est notée sur 20. Une victoire vaut 3 points.",
        "## Scrabble (4 points)\n\nSi la lettre est un K, elle vaut 10 points.",
    ],
)
def test_other_points_are_no_claim(tmp_path, statement):
    check_stated_points(stating(tmp_path, statement, "# Devoir\n\nLe devoir est noté sur 6."))


def test_a_build_refuses_a_wrong_total_before_it_writes(tmp_path, capsys):
    write_course(
        tmp_path, "twice", TWICE, DRAW, above=[text("title", "# Devoir\n\nCe devoir est noté sur 20.")]
    )
    assert run(tmp_path, "build") == 2
    assert "sur 20" in capsys.readouterr().err and not list((tmp_path / "casos").iterdir())


@pytest.mark.parametrize("touched", ["", "algo.ipynb", "notes.txt"])
def test_the_release_of_a_renamed_master_goes_unless_it_was_touched(tmp_path, capsys, touched):
    def write(stage):
        write_master(tmp_path, [text("title", "# Devoir")], stage)

    write("algo")
    assert run(tmp_path, "build") == 0
    shutil.rmtree(tmp_path / "source/algo")
    write("tris")
    if touched:
        (tmp_path / "release/algo" / touched).write_text("mine")
    assert run(tmp_path, "build", "tris") == 0
    assert run(tmp_path, "build", "--check") == (0 if touched else 1)
    assert (tmp_path / "release/algo").exists()
    assert run(tmp_path, "build") == 0
    assert (tmp_path / "release/algo").exists() == bool(touched)
    assert ("kept release/algo/" in capsys.readouterr().out) == bool(touched)


def test_a_build_deletes_from_a_release_only_what_it_wrote(tmp_path, capsys):
    write_master(tmp_path, [text("title", "# Devoir")], "algo")
    source, release = tmp_path / "source/algo", tmp_path / "release/algo"
    (source / "data").mkdir()
    for name in ("dropped.csv", "data/dropped.csv", "edited.csv"):
        (source / name).write_text("1,2")
    assert run(tmp_path, "build") == 0
    for path in source.rglob("*.csv"):
        path.unlink()
    (release / "casos").mkdir()
    teachers = [release / name for name in ("edited.csv", "notes.pdf", "casos/extra.json", "data/mine.csv")]
    for path in teachers:
        path.write_text("mine")
    assert [run(tmp_path, "build", *options) for options in (["--check"], [], ["--check"])] == [1, 0, 0]
    assert {path for path in release.rglob("*") if path.is_file()} == {release / "algo.ipynb", *teachers}
    assert "kept release/algo/notes.pdf" in capsys.readouterr().out
    (tmp_path / ".released.json").write_text("[damaged")
    assert run(tmp_path, "build") == 0
    assert [path.read_text() for path in teachers] == ["mine"] * 4


def test_the_cases_of_a_removed_exercise_go_but_a_copy_of_them_stays(tmp_path):
    casos = write_course(tmp_path, "twice", TWICE, DRAW, FEW) / "casos"
    assert run(tmp_path, "build") == 0
    for suffix in (".cases", ".json"):
        shutil.copy(casos / f"twice{suffix}", casos / f"backup{suffix}")
    (tmp_path / "exercises/twice.py").unlink()
    write_master(tmp_path, [text("title", "# Devoir")], "algo")
    assert run(tmp_path, "build") == 0
    assert sorted(path.name for path in casos.iterdir()) == ["backup.cases", "backup.json"]
    assert not list((tmp_path / "release/algo").rglob("twice.*"))


def test_a_file_that_cannot_be_written_is_named(tmp_path, capsys):
    write_master(tmp_path, [text("title", "# Devoir")], "algo")
    (tmp_path / "release/algo/algo.ipynb").mkdir(parents=True)
    assert run(tmp_path, "build") == 2
    assert "algo.ipynb: " in capsys.readouterr().err
