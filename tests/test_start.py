"""The `voisins` command, in the clone and from a wheel."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from hatchling.builders.wheel import WheelBuilder

from voisins import folder as course_folder
from voisins.cli import main


def test_the_folder_reads_in_order_and_work_is_never_overwritten(tmp_path):
    folder = tmp_path / "Mon travail d'été"
    assert main([str(folder), "--no-lab"]) == 0
    names = sorted(path.name for path in folder.glob("[!.]*"))
    assert names[:4] == [
        "00_sommaire.ipynb",
        *(f"01_distances_{kind}.ipynb" for kind in ("cours", "devoir")),
        "02_voisins_cours.ipynb",
    ]
    (folder / "05_pipeline_devoir.ipynb").write_text("mon travail")
    (folder / "casos/EP07_06.cases").unlink()
    assert main([str(folder), "--no-lab"]) == 0
    assert (folder / "05_pipeline_devoir.ipynb").read_text() == "mon travail"
    assert (folder / "casos/EP07_06.cases").is_file()


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Install a small course, whose every file holds this text, and start it."""
    course = tmp_path / "course"
    monkeypatch.setattr(course_folder, "material", lambda: course)
    monkeypatch.setattr(course_folder, "installed_cases", lambda: course / "casos")

    def publish(text, pages=("01_a", "02_b", "03_c", "04_d", "projet")):
        shutil.rmtree(course, ignore_errors=True)
        for name in ("notebooks", "casos"):
            (course / name).mkdir(parents=True)
        for page in pages:
            notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(text)])
            nbformat.write(notebook, course / "notebooks" / f"{page}.ipynb")
        (course / "casos/vote.json").write_text(text)
        assert main([str(tmp_path / "travail"), "--no-lab"]) == 0
        return tmp_path / "travail"

    return publish


def save(path, *, typed="", printed=None):
    """As JupyterLab does."""
    notebook = nbformat.read(path, 4)
    notebook.metadata.language_info = {"name": "python", "version": "3.13"}
    notebook.cells.append(nbformat.v4.new_code_cell(typed))
    if printed:
        notebook.cells[0].outputs = [nbformat.v4.new_output("stream", text=printed)]
    nbformat.write(notebook, path)
    return path.read_bytes()


@pytest.mark.parametrize("by_first_release", [False, True])
def test_an_upgrade_refreshes_all_but_the_students_work(publish, by_first_release, monkeypatch, capsys):
    folder = publish("ancien")
    if by_first_release:
        record = (folder / course_folder.RECORD).rename(folder.parent / "first.json")
        monkeypatch.setattr(course_folder, "FIRST_RECORD", record)
    save(folder / "01_a_cours.ipynb")
    run = save(folder / "02_b_cours.ipynb", printed="Votre nom ? Zoé")
    work = save(folder / "03_c_cours.ipynb", typed="# à revoir")
    (folder / "04_d_cours.ipynb").write_text('{"cells": [')

    publish("nouveau")
    for name in ("01_a_cours.ipynb", "02_b_cours.ipynb", "projet.ipynb", "casos/vote.json"):
        assert "nouveau" in (folder / name).read_text()
    assert [copy.read_bytes() for copy in folder.glob("anciennes_versions/*")] == [run]
    assert (folder / "03_c_cours.ipynb").read_bytes() == work
    assert (folder / "04_d_cours.ipynb").read_text() == '{"cells": ['
    assert "tels quels :\n  03_c_cours.ipynb\n" in capsys.readouterr().out

    publish("dernier", pages=["01_a"])
    left = sorted(path.name for path in folder.glob("*.ipynb"))
    assert left == ["01_a_cours.ipynb", "03_c_cours.ipynb", "04_d_cours.ipynb"]
    assert (folder / "casos/vote.json").read_text() == "dernier"


@pytest.mark.parametrize("damage", ["", "[]", '{"casos/vote.json": 3}'])
def test_a_damaged_record_replaces_nothing(publish, damage):
    folder = publish("ancien")
    (folder / course_folder.RECORD).write_text(damage)
    publish("nouveau")
    assert (folder / "casos/vote.json").read_text() == "ancien"


def test_the_first_releases_record_matches_todays_fingerprints():
    """Changing `fingerprint` would make every folder that is out there look like the student's work."""
    cell = {"cell_type": "code", "source": ["é = 1\n", "é"], "metadata": {"tags": ["illustration"]}}
    notebook = json.dumps({"cells": [cell]}).encode()
    assert course_folder.fingerprint(Path("a.ipynb"), notebook) == "513c76133aa62aefbc50"
    assert "01_distances_devoir.ipynb" in json.loads(course_folder.FIRST_RECORD.read_text())


def test_a_folder_that_cannot_be_made_is_a_message(tmp_path, capsys):
    (tmp_path / "fichier").write_text("")
    assert main([str(tmp_path / "fichier"), "--no-lab"]) == 2
    assert "Impossible d'écrire" in capsys.readouterr().err


def test_the_clone_is_refused_as_a_students_folder(root, capsys):
    with pytest.raises(SystemExit):
        main([str(root), "--no-lab"])
    assert "holds the solutions" in capsys.readouterr().err


def test_the_wheel_works_alone_and_holds_no_solution(root, tmp_path, master):
    (wheel,) = WheelBuilder(str(root)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        names = archive.namelist()
        assert not [
            name for name in names if name.startswith("voisins/") and b"SOLUTION" in archive.read(name)
        ]
    assert {name.split("/")[0] for name in names if not name.startswith("voisins-")} == {
        "autograder",
        "voisins",
    }
    assert not [name for name in names if "voisins/course/" in name and not name.endswith(".ipynb")]

    def python(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
        return subprocess.run([sys.executable, "-S", *arguments], cwd=tmp_path, env=environment).returncode

    assert python("-m", "voisins", "--no-lab") == 0
    notebooks = [*root.glob("notebooks/*.ipynb"), *root.glob("release/*/*.ipynb")]
    assert len(list(tmp_path.glob("travail/*.ipynb"))) == len(notebooks)
    (tmp_path / "EP07_06.py").write_text(master("05_pipeline").solution("EP07_06"), "utf-8")
    assert python("-m", "autograder", "test", "EP07_06.py") == 0
