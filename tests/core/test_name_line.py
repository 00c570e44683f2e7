"""The name at the top of a copy, as students type it. The samples are model-written."""

import json
import random
import time
import unicodedata
from pathlib import Path

import pytest

from autograder import Summary
from autograder.messages import LANGUAGES, speaking
from autograder.name_line import LONGEST_NAME, NAME_CELL_ID, name_line, typed_name, without_name
from autograder.notebook import Cell, as_text, read_notebook

ROOT = Path(__file__).parents[2]
JEAN = "DUPONT Jean"


def name_cell(source):
    return Cell("raw", source, NAME_CELL_ID)


@pytest.mark.parametrize(
    "text",
    [
        "Nom : DUPONT Jean",
        "NOM Prénom: DUPONT Jean",
        "**Nom** : DUPONT Jean",
        "**Nom, prénom :** *DUPONT, Jean*",
        "# nom: DUPONT Jean",
        "Nom : DUPONT\nPrénom : Jean\nClasse : 1G3",
        "- Nom de famille : DUPONT\n- Prénom(s) : Jean",
        "Nom : DUPONT   Prénom : Jean   Classe : 1G3",
        "<b>Nom</b>&nbsp;: DUPONT<br>Prénom : Jean",
        "Classe : 1G3, nom : DUPONT Jean",
        "Nom : DUPONT Jean - 1G3",
        "Nom : DUPONT Jean (1G3)",
        "Nom : DUPONT Jean Option : NSI",
        "Nom : ____DUPONT Jean......",
        "Nom de l’élève : « DUPONT Jean »",
        "Nom et prénom : DUPONT Jean\nPrénom : Jean",
        "Name: DUPONT Jean",
        "Last name: DUPONT\nFirst name: Jean",
        "Nome do aluno: DUPONT Jean\nTurma: 3B",
        "# Devoir 3\n\nÀ rendre lundi.\n\nNom : DUPONT Jean",
    ],
)
def test_a_labelled_line_is_read_in_any_text_cell_at_the_top(text):
    for kind in ("markdown", "raw"):
        assert typed_name([name_cell(name_line()), Cell(kind, text)]) == JEAN
    assert typed_name([name_cell(text)]) == JEAN


@pytest.mark.parametrize(
    "text",
    [
        "DUPONT Jean",
        "DUPONT Jean\nClasse : 1G3",
        "Nom et prénom DUPONT Jean",
        ": DUPONT Jean",
        "Nom et prénom : \nDUPONT Jean",
        "DUPONT JeanNom et prénom : ",
    ],
)
def test_the_name_cell_needs_no_label(text):
    assert typed_name([name_cell(text)]) == JEAN
    assert without_name(name_cell(text)).source == ""


@pytest.mark.parametrize(
    "code",
    [
        "# Nom : DUPONT Jean\nprint(1)",
        "%%writefile a.py\nimport math\n\n# NOM: DUPONT\n# Prénom: Jean\nprint(1)",
        '#!/usr/bin/env python\n"""Devoir 5.\n\nNom : DUPONT Jean\n"""',
        '"""Nom : DUPONT Jean"""',
        "#include <stdio.h>\n// Nome: DUPONT Jean",
        "/*\n * Name: DUPONT Jean\n */",
        "Nom : DUPONT Jean",
    ],
)
def test_a_name_is_read_above_code(code):
    assert typed_name([Cell("code", code)]) == JEAN


@pytest.mark.parametrize(
    "cell",
    [
        *(name_cell(text) for text in ("", "Nom et prénom : ", "Nom et pré", "Nom : …", "Classe : 1G3")),
        *(Cell("markdown", f"Nom : {blank}") for blank in ("…", "___", "xxx", "NOM Prénom", "votre nom ici")),
        Cell("markdown", "Nom : ______ Prénom : ______ Classe : 1G3"),
        Cell("markdown", "Nom : [à compléter]"),
        Cell("markdown", "| Nom | Type |\n|:--|:--|\n| Nom : Pikachu | électrik |"),
        Cell("markdown", "Nom du fichier : devoir"),
        Cell("markdown", "```text\nNom : Pikachu\n```"),
        Cell("markdown", "Nom : " + "très " * 20 + "long"),
        Cell("markdown", "Nom : =SOMME(A1)"),
        Cell("markdown", "Nom : Pikachu", metadata={"nbgrader": {"grade": True, "solution": True}}),
        Cell("markdown", "DUPONT Jean"),
        Cell("code", as_text("# Nom : MARTIN Zoé".encode("cp1252"))),
        *(Cell("code", code) for code in ("nom: str", "nom: Joueur", "Nom: list[Joueur]", "Nom: Joueur = j")),
        Cell("code", 'def saluer(nom):\n    """Salue.\n\n    nom : Jean Dupont\n    """'),
        Cell("code", "class Pokemon:\n    # Nom : Pikachu\n    nom: str"),
        Cell("code", '"""Lit un Pokémon.\n\nnom : le nom du Pokémon\nname: str\n"""'),
        Cell("code", 'print("Nom : Pikachu")'),
    ],
    ids=lambda cell: cell.source[:30],
)
def test_what_is_no_name_is_not_read(cell):
    assert typed_name([cell]) == ""


def test_no_notebook_of_the_course_gives_a_name():
    for folder in ("notebooks", "source/*", "release/*"):
        for path in ROOT.glob(f"{folder}/*.ipynb"):
            cells = read_notebook(path.read_bytes(), path.name).cells
            assert typed_name(cells) == ""
            assert (cells[0].id == NAME_CELL_ID) == folder.startswith("release")


def test_any_name_comes_back_however_it_is_saved():
    chance = random.Random(1)
    words = ["DUPONT", "N'DIAYE", "d’Arc", "de la Tour", "Jean-Noël", "Zoé", "João", "LŒB", "Nomura", "李明"]
    savings = [
        str,
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace(" ", chance.choice(["\xa0", "\u202f", "\t", "  "])),
        lambda text: f"\ufeff{text}\u200b",
        lambda text: f"\r\n{text}\r\n",
    ]
    for _ in range(500):
        name = " ".join(chance.sample(words, chance.randint(1, 3))) + chance.choice(["", " (2)"])
        with speaking(chance.choice(LANGUAGES)):
            line = name_line(name)
        cell = chance.choice([name_cell(line), name_cell(name), Cell("raw", line), Cell("code", f"# {line}")])
        cell = Cell(cell.kind, chance.choice(savings)(cell.source), cell.id)
        assert typed_name([cell]) == name, cell
        assert not without_name(cell).source.strip(), cell


def test_any_text_gives_a_short_plain_name_or_none():
    chance = random.Random(2)
    pieces = ["Nom", "Prénom", "Classe", ":", " ", " ", "\n", "#", "**", "<b>", "<", "=", '"""', "(2)", "Zoé"]
    pieces += ["-", "_", "\0", "\u202e", "&#0;", "1G3", "a" * 70, "/*", "|"]
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=chance.randint(0, 14)))
        cell = Cell(chance.choice(["code", "raw"]), text, chance.choice(["", NAME_CELL_ID]))
        name = typed_name([cell])
        assert len(name) <= LONGEST_NAME and name.isprintable() and not set(name) & set('<>="/:|'), cell
        assert typed_name([name_cell(name_line(name))]) == name, cell


@pytest.mark.parametrize("piece", ["nom ", "nom, et ", "Nom : a", "<a", "1", "e ", "\n"])
def test_a_huge_cell_is_read_at_once(piece):
    started = time.process_time()
    for text in (piece * 300_000, ((piece * 300)[:299] + "\n") * 100):
        typed_name([name_cell(text), Cell("code", text)])
    assert time.process_time() - started < 2


def test_the_summary_asks_for_a_name_only_where_its_cell_is_blank(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("autograder.show.history.running_cell", lambda: "Summary()")

    def asks(*sources):
        cells = [{"cell_type": "raw", "id": NAME_CELL_ID, "source": source} for source in sources]
        cells.append({"cell_type": "code", "source": "Summary()"})
        (tmp_path / "devoir.ipynb").write_text(json.dumps({"cells": cells}))
        return "Écrivez votre nom" in Summary()._repr_html_()

    assert (asks(name_line()), asks(name_line(JEAN)), asks()) == (True, False, False)
