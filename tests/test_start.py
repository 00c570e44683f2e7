"""The `voisins` command, in the clone and from a wheel."""

import os
import subprocess
import sys
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from voisins.cli import main


def test_the_folder_reads_in_order_and_work_is_never_overwritten(tmp_path):
    folder = tmp_path / "Mon travail d'été"
    assert main([str(folder), "--no-lab"]) == 0
    names = sorted(path.name for path in folder.iterdir())
    assert names[:4] == [
        "00_sommaire.ipynb",
        *(f"01_distances_{kind}.ipynb" for kind in ("cours", "devoir")),
        "02_voisins_cours.ipynb",
    ]
    assert len(names) == 19
    (folder / "05_pipeline_devoir.ipynb").write_text("mon travail")
    (folder / "casos/EP07_06.cases").unlink()
    assert main([str(folder), "--no-lab"]) == 0
    assert (folder / "05_pipeline_devoir.ipynb").read_text() == "mon travail"
    assert (folder / "casos/EP07_06.cases").is_file()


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
    assert {name.split("/")[0] for name in names if not name.startswith("voisins-")} == {"autograder", "voisins"}
    assert not [name for name in names if "/course/" in name and not name.endswith(".ipynb")]

    def python(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
        return subprocess.run([sys.executable, "-S", *arguments], cwd=tmp_path, env=environment).returncode

    assert python("-m", "voisins", "--no-lab") == 0
    assert len(list(tmp_path.glob("travail/*.ipynb"))) == 18
    (tmp_path / "EP07_06.py").write_text(master("05_pipeline").solution("EP07_06"), "utf-8")
    assert python("-m", "autograder", "test", "EP07_06.py") == 0
