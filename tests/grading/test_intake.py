"""Archives, folders, who is who, versions and limits."""

import io
import json
import unicodedata
import zipfile
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course import Course
from autograder.intake.deposit import open_class
from autograder.intake.handouts import Handouts
from autograder.model import CannotGrade
from autograder.recovery.answers import Answers
from autograder.recovery.work import read_submission
from tests.course.stages import STAGES
from tests.grading.copies import (
    ROOT,
    WRITTEN,
    Copy,
    code,
    grade,
    lesson,
    moodle,
    new_course,
    program,
    read_csv,
    write_folder,
    write_zip,
    zipped,
)

STAGE = "05_pipeline"
RIGHT = program(STAGE, "EP07_06")
HANDOUTS = Handouts.of(Course(ROOT))
SOLVED = bytes(Copy(STAGE).solved())


@pytest.fixture(scope="module")
def assignment():
    return Course(ROOT).assignment(STAGE)


@pytest.fixture
def course(tmp_path_factory):
    return new_course(tmp_path_factory.mktemp("course"), brief=True)


def copies_of(source, assignment):
    """Each copy as it is read, before any of it runs."""
    copies = {}
    with open_class(source, assignment.stage, HANDOUTS) as (submissions, _):
        for submission in submissions:
            [(copy, work)] = read_submission(submission, assignment, HANDOUTS)
            found = copies[submission.sender.name] = SimpleNamespace(**vars(copy), student=submission.sender)
            if work:
                found.answers, found.written = Answers(work, assignment, HANDOUTS), work.written
                found.remarks, found.look = work.remarks.lines, work.remarks.concerns
    return copies


def programs_of(copy):
    """The handed-in files that are taken for the stage's programs."""
    answers = copy.answers
    slots = answers.assignment.answers.values()
    return {slot.name: [script.entry.name for script in answers.program_files(slot)] for slot in slots}


def marks(run, out):
    assert run.returncode == 0, run.stderr
    return {row["student"]: (row["status"], row["score"]) for row in read_csv(out / "grades.csv")}


def test_the_archives_of_moodle_and_vpl(course, tmp_path):
    blank = Copy(STAGE)
    files = {
        **moodle({"Élève 01": SOLVED}, "/", 11),
        **moodle({"Élève 01": blank}, "_/", 12),
        **moodle({unicodedata.normalize("NFD", "Élève 02"): {"mon_devoir (1).ipynb": SOLVED}}, "_", 13),
        **moodle({"Participant": {"EP07_06.c": "int main(void) { return 0; }"}}, "/", 14),
        "Élève 03_15_assignsubmission_onlinetext/onlinetext.html": "<p>J'ai oublié.</p>",
        "__MACOSX/Élève 01_11_assignsubmission_file/._devoir.ipynb": b"\0",
        "Élève 04 77 eleve04/2025-03-09-10-00-00/EP07_06.py": "print(0)",
        "Élève 04 77 eleve04/2025-03-10-09-30-00/EP07_06.py": RIGHT,
        "Élève 04 77 eleve04/2025-03-10-09-30-00.ceg/execution.txt": "",
        "Report.txt": "",
        "notes.csv": "",
    }
    run = grade(course, STAGE, write_zip(tmp_path / "copies.zip", files), "--out", tmp_path / "out")

    assert marks(run, tmp_path / "out") == {
        "Élève 01 (11)": ("graded", "14"),
        "Élève 01 (12)": ("graded", "0"),
        "Élève 02": ("graded", "14"),
        "Élève 03": ("unreadable", ""),
        "Élève 04": ("graded", "14"),
        "Participant": ("graded", "0"),
    }
    assert "notes.csv" in run.stdout and "Report.txt" not in run.stdout
    assert "10/03/2025 à 09 h 30" in (tmp_path / "out" / "grades.csv").read_text(encoding="utf-8")
    with zipfile.ZipFile(tmp_path / "out" / "feedback-moodle.zip") as feedback:
        assert {name.removesuffix("retour-05_pipeline.html") for name in feedback.namelist()} == {
            "Élève 01_11_assignsubmission_file/",
            "Élève 01_12_assignsubmission_file_/",
            "Élève 02_13_assignsubmission_file_",
            "Élève 03_15_assignsubmission_file/",
            "Participant_14_assignsubmission_file/",
        }
        assert "14 / 20" in feedback.read(feedback.namelist()[1]).decode()


def test_the_archive_of_capytale(course, tmp_path):
    files = {
        "eleve_a.ipynb": Copy(STAGE).solved().strip_metadata(),
        "eleve_a(1).ipynb": Copy(STAGE).strip_metadata(),
        "eleve_b.ipynb": json.dumps({"cells": [code("")], "nbformat": 4, "nbformat_minor": 2}),
        "voisins_capytale.py": "",
        "rapport.txt": "",
    }
    run = grade(course, STAGE, write_zip(tmp_path / "export.zip", files), "--out", tmp_path / "out")

    assert marks(run, tmp_path / "out") == {
        "eleve_a": ("repaired", "14"),
        "eleve_a(1)": ("repaired", "0"),
        "eleve_b": ("missing", ""),
    }
    assert not (tmp_path / "out" / "feedback-moodle.zip").exists()


def test_the_submitted_folder_of_nbgrader(course, tmp_path):
    files = {
        f"e.01/{STAGE}/{STAGE} (1).ipynb": SOLVED,
        f"e.01/{STAGE}/timestamp.txt": "2025-03-10 08:00:00.000000 UTC",
        f"e.01/{STAGE}/e.02_7_assignsubmission_file_x.ipynb": Copy(STAGE),
        "e.01/03_vote/03_vote.ipynb": Copy("03_vote"),
        "e.02/03_vote/03_vote.ipynb": Copy("03_vote"),
    }
    write_folder(course / "submitted", files)

    run = grade(course, STAGE, "--out", tmp_path)

    assert marks(run, tmp_path) == {"e.01": ("graded", "14"), "e.02": ("missing", "")}
    assert (course / "autograded" / "e.01" / STAGE / f"{STAGE}.ipynb").exists()


@pytest.mark.parametrize(
    ("paths", "students"),
    [
        ("a.ipynb b.ipynb", "a b"),
        ("classe/copies/a.ipynb classe/copies/b.ipynb classe/lisez-moi.txt", "a b"),
        ("05_pipeline/a.ipynb 05_pipeline/b.ipynb", "a b"),
        ("05_pipeline_a.ipynb 05_pipeline_b.ipynb", "05_pipeline_a 05_pipeline_b"),
        ("a.ipynb a.py b.py", "a b"),
        ("a/x.ipynb b/travail/x.ipynb c.ipynb", "a b c"),
        ("a/x.ipynb", "a"),
        ("a/05_pipeline.ipynb a/05_pipeline(1).ipynb", "a"),
        ("submitted/a/05_pipeline/05_pipeline.ipynb submitted/a/03_vote/x.ipynb", "a"),
        ("a/05_pipeline/05_pipeline.ipynb a/05_pipeline/brouillon.ipynb", "a"),
        ("05_pipeline.ipynb 05_pipeline(1).ipynb", "05_pipeline 05_pipeline(1)"),
        ("05_pipeline_devoir.ipynb EP07_06.py outils.py", "rendu"),
        ("EP07_06.py outils.py", "rendu"),
        ("a_EP07_06.py b_EP07_06.py", "a_EP07_06 b_EP07_06"),
        ("x/A_1_assignsubmission_file/x.ipynb x/tard.ipynb", "A tard"),
        ("A_1_assignsubmission_file/x.ipynb tard/x.ipynb", "A tard"),
        ("Groupe_assignsubmission_file/x.ipynb", "Groupe"),
        (r"a\x.ipynb b\x.ipynb", "a b"),
        ("./a/x.ipynb ./b/x.ipynb", "a b"),
    ],
)
def test_who_is_who(tmp_path, assignment, paths, students):
    files = {path: RIGHT if path.endswith(".py") else SOLVED for path in paths.split()}
    copies = copies_of(write_zip(tmp_path / "rendu.zip", files), assignment)
    assert {name: copy.status for name, copy in copies.items()} == dict.fromkeys(students.split(), "graded")


def site_download(folder=""):
    """The files of a student's zip from the site, some with names that could be other students'."""
    files = {
        "05_pipeline_devoir.ipynb": SOLVED,
        "Mes essais.ipynb": bytes(Copy("03_vote")),
        "Tri/rapide.py": "",
        "exposé.docx": "",
    }
    files["autograder-site.json"] = json.dumps({"files": list(files)})
    return {folder + name: content for name, content in files.items()}


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize(("folder", "student"), [("", "rendu"), ("Zoé/", "Zoé"), ("classe/Zoé/", "Zoé")])
def test_a_download_from_the_site_is_one_copy(tmp_path, assignment, is_zipped, folder, student):
    source = tmp_path / ("rendu.zip" if is_zipped else "rendu")
    (write_zip if is_zipped else write_folder)(source, site_download(folder))
    copies = copies_of(source, assignment)
    assert {name: copy.status for name, copy in copies.items()} == {student: "graded"}


@pytest.mark.parametrize("index", [site_download()["autograder-site.json"], "", "[]", '{"files": [1]}'])
def test_a_download_unpacked_among_other_copies_hides_none_of_them(tmp_path, assignment, index):
    others = {"Ana.ipynb": SOLVED, "Léo/x.ipynb": SOLVED, "autograder-site.json": index}
    copies = copies_of(write_zip(tmp_path / "rendu.zip", site_download() | others), assignment)
    assert copies["Ana"].status == copies["Léo"].status == "graded"


def test_a_lone_file_and_an_empty_folder(tmp_path, assignment):
    write_folder(tmp_path, {"a/EP07_06.py": RIGHT})
    (tmp_path / "b").mkdir()
    assert [copy.status for copy in copies_of(tmp_path, assignment).values()] == ["graded", "missing"]
    (copy,) = copies_of(tmp_path / "a" / "EP07_06.py", assignment).values()
    assert programs_of(copy)["EP07_06"] == ["EP07_06.py"]


def test_ids_are_distinct_and_do_not_depend_on_the_rest_of_the_class(tmp_path, assignment):
    names = ["Élève é", "Eleve e", "Eleve-e", "学生", "学员", "a*[b]"]
    everyone = copies_of(
        write_folder(tmp_path / "all", {f"{name}.ipynb": SOLVED for name in names}), assignment
    )
    assert len({copy.student.id for copy in everyone.values()}) == len(names)
    for name, copy in everyone.items():
        assert copy.student.id.replace("-", "").isalnum() and copy.student.id.isascii()
        assert copies_of(tmp_path / "all" / f"{name}.ipynb", assignment)[name].student == copy.student


@pytest.mark.parametrize("encoding", ["utf-8", "cp850"])
def test_accents_in_a_zip_that_names_no_encoding(tmp_path, assignment, encoding):
    name = "ÉLÈVE ë".encode(encoding)
    (tmp_path / "c.zip").write_bytes(
        zipped({"Z" * len(name) + ".ipynb": SOLVED}).replace(b"Z" * len(name), name)
    )
    assert list(copies_of(tmp_path / "c.zip", assignment)) == ["ÉLÈVE ë"]


@pytest.mark.parametrize(("seconds_later", "used"), [((8, 0, 2), "x (10).ipynb"), ((9, 0, 0), "x (2).ipynb")])
def test_the_latest_version_counts(tmp_path, assignment, seconds_later, used):
    names = ["x.ipynb", "x (2).ipynb", "x (10).ipynb"]
    files = {f"a/{name}": Copy(STAGE).solved(name) for name in names} | {"b/x.ipynb": SOLVED}
    archive = write_zip(tmp_path / "c.zip", files, {"a/x (2).ipynb": (2025, 3, 10, *seconds_later)})
    copy = copies_of(archive, assignment)["a"]
    assert set(copy.written.values()) == {used}
    assert f"« {used} »" in copy.remarks[0] and copy.look


def test_a_program_in_another_language_comes_with_what_it_includes(course, tmp_path):
    source = (ROOT / "tests/languages/EP07_06.c").read_bytes()
    files = {"a/ep7_6.C": '#include "knn.h"', "a/knn.h": source, "b/x.ipynb": SOLVED}
    run = grade(course, STAGE, write_folder(tmp_path / "copies", files), "--out", tmp_path / "out")
    assert marks(run, tmp_path / "out")["a"] == ("graded", "14")


def test_a_link_is_never_followed(tmp_path, assignment):
    write_folder(tmp_path, {"a/x.ipynb": SOLVED})
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "x.ipynb").symlink_to(tmp_path / "a" / "x.ipynb")
    (tmp_path / "c").symlink_to(tmp_path / "a")
    copies = copies_of(tmp_path, assignment)
    assert [copy.status for copy in copies.values()] == ["graded", "unreadable"]
    assert "lien" in copies["b"].remarks[0]


def declaring(size, count=1):
    """A zip whose members claim this size."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for number in range(count):
            archive.writestr(f"{number}.ipynb", "")
            archive.filelist[-1].file_size = size
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zipped({"../x.ipynb": SOLVED}), "sort du dossier"),
        (lambda: zipped({"/x.ipynb": SOLVED}), "sort du dossier"),
        (lambda: zipped({"a\\..\\..\\x.ipynb": SOLVED}), "sort du dossier"),
        (lambda: declaring(2**30, 4), "4000 Mo"),
        (lambda: SOLVED, "pas une archive"),
        (lambda: zipped({"notes.txt": ""}), "ne contient aucune copie"),
    ],
)
def test_a_bad_archive_is_refused(tmp_path, assignment, make, cause):
    (tmp_path / "c.zip").write_bytes(make())
    with pytest.raises(CannotGrade, match=cause):
        copies_of(tmp_path / "c.zip", assignment)


def test_a_refusal_is_a_message_and_writes_nothing(course, tmp_path):
    run = grade(
        course, STAGE, write_zip(tmp_path / "c.zip", {"../x.ipynb": SOLVED}), "--out", tmp_path / "out"
    )
    assert run.returncode == 2 and "sort du dossier" in run.stderr and "Traceback" not in run.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["c.zip"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zipped({"../x.ipynb": SOLVED}), "sort du dossier"),
        (lambda: declaring(51 * 2**20), "50 Mo"),
        (lambda: declaring(49 * 2**20, 5), "200 Mo"),
        (lambda: declaring(0, 5001), "5000 fichiers"),
        (lambda: zipped({"a.zip": zipped({"b.zip": zipped({"x.ipynb": SOLVED})})}), "emboîtées"),
        (lambda: zipped({"x.ipynb": Copy(STAGE).at_the_end(*[code("1")] * 2000)}), "2000 cellules"),
        (lambda: zipped({"x.ipynb": Copy(STAGE).at_the_end(code("1\n" * 250_001))}), "caractères de code"),
        (lambda: zipped({"x.ipynb": "[" * 100_000}), "abîmé"),
        (lambda: zipped(moodle({"a": SOLVED, "b": SOLVED})), "plusieurs élèves"),
    ],
)
def test_a_copy_past_a_limit_costs_that_copy_alone(tmp_path, assignment, make, cause):
    copies = copies_of(write_zip(tmp_path / "c.zip", {"a.zip": make(), "b.ipynb": SOLVED}), assignment)
    assert (copies["a"].status, copies["b"].status) == ("unreadable", "graded")
    assert cause in copies["a"].remarks[0]


@pytest.mark.parametrize("stage", STAGES)
def test_each_assignment_is_known_by_its_content_alone(tmp_path, stage):
    files = {f"{other}/x.ipynb": Copy(other).solved(WRITTEN).strip_metadata() for other in STAGES}
    files["exported/x.py"] = Copy(stage).solved(WRITTEN).as_colab_script().replace('\n"""\n\n"""', "\n\n")
    files |= {"intact/x.ipynb": Copy(stage).solved(WRITTEN), "blank/x.ipynb": Copy(stage).strip_metadata()}
    files |= {
        "lesson/x.ipynb": lesson(stage),
        "master/x.ipynb": (ROOT / "source" / stage / f"{stage}.ipynb").read_bytes(),
    }
    copies = copies_of(
        write_folder(tmp_path, {f"_{name}": files[name] for name in files}), Course(ROOT).assignment(stage)
    )

    intact, bare, blank, master = (copies.pop(f"_{name}") for name in ("intact", stage, "blank", "master"))
    assert (intact.status, intact.remarks, master.status) == ("graded", [], "graded")
    assert (bare.written, len(bare.remarks)) == (intact.written, 1)
    exported = copies.pop("_exported")
    assert exported.answers.attempted == bare.answers.attempted == set(intact.answers.assignment.answers)
    assert exported.written == intact.written
    assert (blank.answers.attempted, blank.written, blank.is_untouched) == (set(), {}, True)
    assert {copy.status for copy in copies.values()} == {"wrong-assignment"}


@pytest.mark.parametrize("form", ["py:light", "py:percent", "md", "nbconvert"])
def test_an_export_keeps_its_written_answers_and_its_code(tmp_path, form):
    import jupytext
    import nbformat
    from nbconvert import PythonExporter

    assignment, solved = Course(ROOT).assignment("03_vote"), Copy("03_vote").solved(WRITTEN)
    files = {"intact/x.ipynb": bytes(solved)}
    for name, copy in {"whole": bytes(solved), "bare": bytes(solved.strip_metadata())}.items():
        notebook = nbformat.reads(copy.decode(), 4)
        if form == "nbconvert":
            files[f"{name}/x.py"] = PythonExporter().from_notebook_node(notebook)[0]
        else:
            files[f"{name}/x.{form[:2]}"] = jupytext.writes(notebook, form)
    copies = copies_of(write_folder(tmp_path, files), assignment)
    for name in ("whole", "bare"):
        assert copies[name].written == copies["intact"].written != {}
        assert copies[name].answers.attempted == set(assignment.answers)


@pytest.mark.parametrize("stage", ["05_pipeline", "07_textures"])
@pytest.mark.parametrize("export", [Copy.as_percent_script, Copy.as_colab_script])
def test_the_comments_of_a_blank_program_are_not_taken_for_code(tmp_path, stage, export):
    folder = write_folder(tmp_path, {"blank/x.py": export(Copy(stage))})
    assert copies_of(folder, Course(ROOT).assignment(stage))["blank"].answers.attempted == set()


@pytest.fixture(scope="module")
def recovered(tmp_path_factory):
    assignment, file = Course(ROOT).assignment("03_vote"), tmp_path_factory.mktemp("copy") / "a.ipynb"

    def recover(content):
        file.write_bytes(bytes(content))
        return copies_of(file, assignment)["a"]

    return recover


JUNK = st.recursive(
    st.none()
    | st.integers()
    | st.text()
    | st.sampled_from(["code", "vote", "%%writefile", "def vote(", "\0"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["nbgrader", "grade_id"]), inner)
    ),
    max_leaves=4,
)


@given(changes=st.lists(st.tuples(st.integers(0, 20), st.sampled_from(list(code(""))), JUNK), max_size=6))
@settings(max_examples=30)
def test_no_field_of_a_cell_makes_a_copy_unreadable(recovered, changes):
    copy = Copy("03_vote").solved()
    for index, field, value in changes:
        copy.cells[index][field] = value
    assert recovered(copy).status.gradable


def test_a_renamed_program_is_taken_for_its_lookalike_in_the_stage_that_is_graded(tmp_path):
    textures = program("07_textures", "EP07_07")
    folder = write_folder(tmp_path, {"renamed/main.py": textures, "named/EP07_06.py": RIGHT})
    copies = copies_of(folder, Course(ROOT).assignment("07_textures"))
    assert programs_of(copies["renamed"])["EP07_07"] == ["main.py"]
    assert copies["named"].status == "wrong-assignment"
