"""Every kind of damaged copy, graded by the real command: one run for functions, one for a program."""

import json
from dataclasses import dataclass

import pytest

from tests.grading.copies import (
    ROOT,
    WRITTEN,
    Copy,
    code,
    grade,
    lesson,
    new_course,
    program,
    read_csv,
    solution,
    text,
    write_folder,
    zipped,
)


@dataclass
class Kind:
    """What is handed in, and what it must get. `score` is "full", a number, or a kind to equal."""

    files: object
    status: str
    remark: str = ""
    score: object = "full"
    waits: bool | None = None
    flagged: bool | None = None


def function_kinds():
    def solved(written=None):
        return Copy("03_vote").solved(written).set("EP07_01", "%%writefile EP07_01.py")

    vote, majority = solution("03_vote", "vote"), solution("03_vote", "element_majoritaire")
    stub = Copy("03_vote")["vote"]["source"]
    wrong = "def vote(etiquettes, classes):\n    return max(reversed(classes), key=etiquettes.count)"
    helped = "def vote(etiquettes, classes):\n    return meilleure(classes, etiquettes.count)"
    helper = "def meilleure(choix, note):\n    return max(choix, key=note)"
    counting = "def vote(etiquettes, classes):\n    return max(classes, key=Counter(etiquettes).__getitem__)"
    draft = Copy("03_vote")["element_majoritaire"]["source"].replace("...", "print(1)", 1)
    question = "enonce_egalite"
    short = "lambda etiquettes, classes: max(classes, key=etiquettes.count)"
    general = "from functools import partial\ndef choisir(e, c, choix):\n    return choix(c, key=e.count)"
    partial = f"{general}\nvote = partial(choisir, choix=max)"
    future = "from __future__ import annotations"
    annotated = vote.replace("(etiquettes,", "(etiquettes: Sequence[str],", 1)
    own_given = "def kpp_voisins(table, k):\n    return ['Eau']"
    with_namesakes = f"def vote(voix):\n    return 1\n{own_given}\n{program('03_vote', 'EP07_01')}"
    return {
        "intact": Kind(solved(), "graded", waits=False),
        "intact with written answers": Kind(solved(WRITTEN), "graded", waits=True),
        "blank": Kind(Copy("03_vote"), "graded", score=0, waits=False),
        "one wrong": Kind(solved().set("vote", wrong), "graded", score="partial"),
        "scratch cells": Kind(
            solved().after(
                "vote", code("while True:\n    max = input()"), code("exit()"), code("vote = vote([1], [1])")
            ),
            "repaired",
            "de haut en bas",
        ),
        "magics in the answer": Kind(
            solved().set("vote", f"%%time\n!echo a\n{vote}\n%timeit vote([1], [1])"), "graded"
        ),
        "magics assigned": Kind(
            solved().set("vote", f"{vote}\nt = %timeit -o vote([1], [1])\nfichiers = !ls"), "graded"
        ),
        "timed assignment": Kind(
            solved().set("vote", f"%time meilleure = lambda c, note: max(c, key=note)\n{helped}"), "graded"
        ),
        "pasted prompts": Kind(
            solved().set("vote", ">>> " + helped.replace("\n", "\n... ")).before("vote", code(helper)),
            "graded",
        ),
        "future import": Kind(solved().set("vote", f"{future}\n{annotated}"), "graded"),
        "future import in an added cell": Kind(
            solved().set("vote", annotated).after("preparation", code(future)), "graded"
        ),
        "lambda": Kind(solved().set("vote", f"vote = {short}"), "graded"),
        "alias": Kind(solved().set("vote", f"choisir = {short}\nvote = choisir"), "graded"),
        "partial": Kind(solved().set("vote", partial), "graded"),
        "partial, no metadata": Kind(solved().set("vote", partial).strip_metadata(), "repaired"),
        "partial of itself": Kind(solved().set("vote", partial.replace("choisir", "vote")), "graded"),
        "lambda after two crashes": Kind(
            solved().set("vote", f"import os\nos._exit(1)\nx = os._exit(1)\nvote = {short}"),
            "repaired",
            "de haut en bas",
        ),
        "partial after a crash": Kind(
            solved().set("vote", f"import os\nos._exit(1)\n{partial}"), "repaired", "de haut en bas"
        ),
        "given function redefined after the test": Kind(solved().at_the_end(code(own_given)), "graded"),
        "given function redefined in a later answer": Kind(
            solved().set("vote", f"{own_given}\n{vote}"), "graded"
        ),
        "given function redefined above the preparation": Kind(
            solved().before("preparation", code(own_given)), "graded"
        ),
        "given function redefined, then imported again": Kind(
            solved().before(
                "prediction_kpp", code(own_given), code("from voisins.outils.voisinage import kpp_voisins")
            ),
            "graded",
        ),
        "given function redefined for the test": Kind(
            solved().before("prediction_kpp", code("def kpp_voisins(table, k):\n    return None")),
            "graded",
            "TypeError",
            9,
        ),
        "built-in redefined after the test": Kind(
            solved().set("vote", f"vote = {short}").at_the_end(code("def max(a):\n    return a")), "graded"
        ),
        "namesakes in the optional program": Kind(
            solved().set("EP07_01", with_namesakes).strip_metadata(), "repaired", "manquait"
        ),
        "namesakes in the optional program, reversed": Kind(
            solved().set("EP07_01", with_namesakes).strip_metadata().reverse(), "repaired", "manquait"
        ),
        "another letter case": Kind(
            solved()
            .edit("vote", "def vote", "def Vote")
            .edit("element_majoritaire", "def element_majoritaire", "def élément_majoritaire"),
            "repaired",
            "« Vote »",
        ),
        "another name in its own cell": Kind(
            solved().edit("vote", "def vote", "def voter"), "graded", "aucune question", 8, flagged=True
        ),
        "written, no metadata, reversed": Kind(
            solved(WRITTEN).strip_metadata().reverse(), "repaired", "autre question", flagged=True
        ),
        "written under no question": Kind(
            solved().at_the_end(text(WRITTEN)), "graded", WRITTEN, waits=False, flagged=True
        ),
        "a name under the title": Kind(solved().after("titre", text("Élève 01")), "graded", flagged=False),
        "pasted": Kind(solved().paste("vote").paste("test_vote"), "repaired", "double"),
        "stub pasted below": Kind(solved().paste("vote", stub), "repaired", "ébauche"),
        "answer pasted below the stub": Kind(
            solved().set("vote", stub).paste("vote", vote), "repaired", "double"
        ),
        "stub left in the same cell": Kind(solved().set("vote", f"{vote}\n\n{stub}"), "repaired", "ébauche"),
        "mended below": Kind(solved().set("vote", wrong).paste("vote", vote), "repaired", "double"),
        "spoiled below": Kind(
            solved().after("vote", code(wrong)), "graded", "plusieurs façons", "one wrong", flagged=True
        ),
        "variant after the test": Kind(solved().at_the_end(code(wrong)), "graded"),
        "mended at the end and tested again": Kind(
            solved()
            .set("vote", wrong, execution_count=3)
            .set("test_vote", execution_count=9)
            .at_the_end(code(vote, execution_count=8)),
            "repaired",
            "plusieurs façons",
        ),
        "broken draft beside the answer": Kind(
            solved().after("vote", code("def vote(e, c:\n    return")), "graded"
        ),
        "half-filled stub, then the answer at the end": Kind(
            solved().set("element_majoritaire", draft).at_the_end(code(majority)),
            "repaired",
            "plusieurs façons",
        ),
        "split in a loop": Kind(solved().split("vote", 4), "repaired", "coupée"),
        "split in three": Kind(
            solved().split("vote", 5, False).split("vote", 2, False), "repaired", "coupée"
        ),
        "split after the margin": Kind(
            solved().edit("vote", "return gagnante", "").after("vote", code("return gagnante")),
            "repaired",
            "coupée",
        ),
        "merged answers": Kind(
            solved()
            .set("vote", f"{majority}\n{vote}\nTestSuite(vote).run()")
            .delete("element_majoritaire", "test_vote"),
            "repaired",
            "absente",
        ),
        "merged with a syntax error": Kind(
            solved().set("element_majoritaire", f"{majority}\ndef vote(e, c)\n    return e").delete("vote"),
            "repaired",
            score=8,
        ),
        "tests and preparation deleted": Kind(
            solved().delete("preparation", "test_vote"), "repaired", "absente"
        ),
        "answer deleted": Kind(solved().delete("vote"), "repaired", "absente", 8),
        "answer under another name": Kind(
            solved().set("vote", stub).at_the_end(code(vote.replace("def vote", "def voter"))),
            "graded",
            "aucune question",
            8,
        ),
        "reversed": Kind(solved().reverse(), "repaired", "déplacées"),
        "retyped as text": Kind(solved().set("vote", cell_type="markdown"), "repaired", "Type de cellule"),
        "retyped as raw, no metadata": Kind(
            solved().set("vote", cell_type="raw").strip_metadata(), "repaired", "texte"
        ),
        "test retyped": Kind(solved().set("test_vote", cell_type="markdown"), "repaired", "Type de cellule"),
        "changed grade_id": Kind(
            bytes(solved()).replace(b'"grade_id": "vote"', b'"grade_id": "v2"'), "repaired", "identifiant"
        ),
        "no metadata": Kind(solved().strip_metadata(), "repaired", "Métadonnées", waits=False),
        "no metadata, written": Kind(solved(WRITTEN).strip_metadata(), "repaired", "Métadonnées", waits=True),
        "no metadata, wrong": Kind(
            solved().set("vote", wrong).strip_metadata(), "repaired", score="one wrong"
        ),
        "no metadata, blank": Kind(Copy("03_vote").strip_metadata(), "repaired", score=0, waits=False),
        "colab": Kind(solved().from_colab(), "repaired", "éditeur"),
        "another kernel": Kind(solved().with_kernel("conda-base-py"), "repaired", "noyau"),
        "BOM and CRLF": Kind(
            b"\xef\xbb\xbf" + bytes(solved()).replace(b"\n", b"\r\n").replace(b"\\n", b"\\r\\n"), "graded"
        ),
        "exported by VS Code": Kind(
            {"devoir.py": solved(WRITTEN).as_percent_script()}, "repaired", waits=True
        ),
        "exported by Colab": Kind({"devoir.py": solved().as_colab_script()}, "repaired", waits=False),
        "answer in an added cell": Kind(
            solved().set("vote", stub).at_the_end(code(vote)), "repaired", "hors de sa cellule"
        ),
        "helper above": Kind(solved().set("vote", helped).before("vote", code(helper)), "graded"),
        "helper at the end, among trials": Kind(
            solved().set("vote", helped).at_the_end(code(f"input()\n{helper}\nexit()")),
            "repaired",
            "de haut en bas",
        ),
        "import added to the preparation": Kind(
            solved()
            .set("vote", counting)
            .edit("preparation", "\nprint(", "\nfrom collections import Counter\nprint("),
            "graded",
        ),
        "table filled in an added cell": Kind(
            solved()
            .set(
                "vote",
                "def vote(etiquettes, classes):\n    return OUTILS['choix'](classes, key=etiquettes.count)",
            )
            .before("vote", code("OUTILS = {}"), code("OUTILS['choix'] = max")),
            "graded",
        ),
        "calls a later answer": Kind(
            solved().set("element_majoritaire", "def element_majoritaire(v):\n    return vote(v, v)"),
            "repaired",
            "de haut en bas",
        ),
        "given data changed": Kind(
            solved()
            .edit("preparation", "\nprint(", "\ntable_distance = None\nprint(")
            .after("preparation", code("table_pokemons.clear()")),
            "repaired",
            "de haut en bas",
        ),
        "test rewritten": Kind(
            solved().set("vote", wrong).set("test_vote", "5"), "repaired", "test différente", "one wrong"
        ),
        "own module": Kind(
            {"d.ipynb": solved().set("vote", f"from outils import meilleure\n{helped}"), "outils.py": helper},
            "graded",
        ),
        "answer in a script beside": Kind(
            {"d.ipynb": solved().set("vote", stub), "v.py": vote}, "repaired", "v.py"
        ),
        "functions alone": Kind({"reponses.py": f"{majority}\n{vote}"}, "repaired", "sans le notebook", 9),
        "written in an added cell": Kind(
            solved().after("redaction_egalite", text(WRITTEN)), "repaired", "Question 5", waits=True
        ),
        "written in the statement": Kind(
            solved().set(question, f"{solved()[question]['source']}\n\n{WRITTEN}"),
            "repaired",
            "Question 5",
            waits=True,
        ),
        "written between the lines": Kind(
            solved().edit(question, "**b.**", "Oui.\n\n**b.**").strip_metadata(), "repaired", waits=True
        ),
        "written as code": Kind(
            solved().set("redaction_egalite", WRITTEN, cell_type="code"), "repaired", waits=True
        ),
        "statement mended since": Kind(solved().edit(question, "?", "donc ?"), "graded", waits=False),
        "another assignment": Kind(Copy("02_voisins").solved(), "wrong-assignment", "02_voisins", None),
        "another assignment, no metadata": Kind(
            Copy("04_confusion").solved().strip_metadata(), "wrong-assignment", "04_confusion", None
        ),
        "broken beside the optional program": Kind(
            {"d.ipynb": bytes(solved())[:900], "EP07_01.py": program("03_vote", "EP07_01")},
            "unreadable",
            "tronqué",
            None,
        ),
    }


def program_kinds():
    name = "EP07_06"

    def solved():
        return Copy("05_pipeline").solved()

    right, cell = program("05_pipeline", name), solution("05_pipeline", name)
    wrong = right.replace("max(classes,", "max(reversed(classes),")
    wrong_cell, stub = f"%%writefile {name}.py\n{wrong}", Copy("05_pipeline")[name]["source"]
    lines = cell.split("\n")
    reading = next(n for n, line in enumerate(lines) if line.startswith("classes = "))
    functions, rest = "\n".join(lines[1:reading]), "\n".join(lines[reading:])
    trial = code("for ligne in [[1, 0], [0, 1]]:\n    print(*ligne)")
    in_lesson = json.loads(lesson("05_pipeline"))
    in_lesson["cells"].append(code(cell))
    capytale = f"# Votre programme\necrire_fichier(\"{name}.py\", r'''\n{right}''')"
    return {
        "intact": Kind({"05_pipeline.ipynb": solved()}, "graded"),
        "intact, from the student's folder": Kind({"05_pipeline_devoir.ipynb": solved()}, "graded"),
        "renamed": Kind({"mon devoir (1).ipynb.json": solved()}, "graded"),
        "no extension": Kind({"devoir": solved()}, "graded"),
        "blank": Kind(Copy("05_pipeline"), "graded", score=0),
        "one wrong": Kind(solved().set(name, wrong_cell), "graded", score="partial"),
        "trials below": Kind(
            solved().after(
                name,
                code("print(distance([0], [1], 'manhattan'))"),
                code("print(matrice)"),
                code("!python EP07_06.py"),
            ),
            "graded",
        ),
        "trial that looks like the rest": Kind(solved().after(name, trial), "graded", flagged=False),
        "trial below a wrong program": Kind(
            solved().set(name, wrong_cell).after(name, trial), "graded", score="one wrong"
        ),
        "trial with a margin": Kind(
            solved()
            .set(name, "\n".join([*lines[:-1], f"if test:\n    {lines[-1]}"]))
            .after(name, code("    print(1)")),
            "graded",
        ),
        "split, then a trial": Kind(
            solved().set(name, f"{lines[0]}\n{functions}").after(name, code(rest), trial),
            "repaired",
            "réunies",
        ),
        "split around a trial": Kind(
            solved().split(name, len(lines) - 1, False).after(name, trial), "repaired", "réunies"
        ),
        "split around the test": Kind(
            solved().set(name, f"{lines[0]}\n{functions}").after(f"test_{name}", code(rest)),
            "repaired",
            "de part et d'autre",
            flagged=True,
        ),
        "wrong with or without the next cell": Kind(
            solved().edit(name, "Acuracia", "Exactitude").after(name, trial),
            "graded",
            "avec ou sans",
            0,
            flagged=True,
        ),
        "trial in a pasted cell": Kind(
            solved().paste(name, "print(vote(['a'], ['a']))"), "repaired", "double"
        ),
        "comment above": Kind(solved().set(name, f"# Mon programme\n\n{cell}"), "repaired", "%%writefile"),
        "header deleted": Kind(solved().set(name, right), "repaired", "manquait"),
        "header commented": Kind(solved().set(name, f"# {cell}"), "repaired", "manquait"),
        "header deleted, no metadata": Kind(
            solved().set(name, right).strip_metadata(), "repaired", "manquait"
        ),
        "other file name": Kind(solved().edit(name, f"{name}.py", "mon knn.py"), "repaired", "mon knn.py"),
        "test in the program": Kind(
            solved().set(name, f'{cell}\nTestSuite("{name}.py").run()'), "repaired", "retiré"
        ),
        "pasted": Kind(solved().paste(name), "repaired", "double"),
        "stub pasted below": Kind(solved().paste(name, stub), "repaired", "double"),
        "mended below": Kind(solved().set(name, wrong_cell).paste(name, cell), "repaired", "double"),
        "in an added cell": Kind(
            solved().set(name, stub).at_the_end(code(cell)), "repaired", "hors de sa cellule"
        ),
        "retyped as text": Kind(solved().set(name, cell_type="markdown"), "repaired", "Type de cellule"),
        "split under the header": Kind(solved().split(name, 1, False), "repaired"),
        "split in a function": Kind(solved().split(name, 3), "repaired", "coupée"),
        "split before the reading": Kind(solved().split(name, reading, False), "repaired", "réunies"),
        "split before the last line": Kind(
            solved().split(name, len(lines) - 1, False), "repaired", "réunies"
        ),
        "appended": Kind(
            solved()
            .set(name, f"{lines[0]}\n{functions}")
            .after(name, code(f"%%writefile -a {name}.py\n{rest}")),
            "graded",
        ),
        "functions in an added cell": Kind(
            solved()
            .set(name, f"{lines[0]}\n{rest}")
            .before(name, code(f"{functions}\nprint(vote(['a'], ['a']))")),
            "repaired",
            "autres cellules",
        ),
        "own module in a cell": Kind(
            solved()
            .set(name, f"{lines[0]}\nfrom outils import *\n{rest}")
            .before(name, code(f"%%writefile outils.py\n{functions}")),
            "graded",
        ),
        "capytale": Kind(solved().set(name, capytale).strip_metadata(), "repaired"),
        "capytale, closing line lost": Kind(solved().set(name, capytale[:-4]).strip_metadata(), "repaired"),
        "exported by Colab": Kind({"devoir.py": solved().as_colab_script()}, "repaired"),
        "stale file beside": Kind({"d.ipynb": solved(), f"{name}.py": wrong}, "graded", "diffère"),
        "better file beside": Kind(
            {"d.ipynb": solved().set(name, wrong_cell), f"{name}.py": right}, "graded", "diffère", "one wrong"
        ),
        "file beside a blank notebook": Kind(
            {"d.ipynb": Copy("05_pipeline"), f"{name}.py": right}, "repaired", "manquait"
        ),
        "bare": Kind({f"{name}.py": right}, "graded"),
        "bare, renamed": Kind({"knn.py": right}, "graded", "knn.py"),
        "bare, in JavaScript": Kind(
            {"knn.js": (ROOT / "tests/languages/EP07_06.js").read_bytes()}, "graded", "knn.js"
        ),
        "bare, with a module": Kind(
            {"main.py": f"from outils import *\n{rest}", "outils.py": functions}, "graded", "main.py"
        ),
        "bare, with the cell's header": Kind({f"{name}.py": cell}, "repaired"),
        "bare, with the header as a comment": Kind(
            {f"{name}.py": f"# {lines[0]}\n# TestSuite()\n{right}"}, "graded"
        ),
        "bare, named as a notebook": Kind({"devoir.ipynb": right}, "graded"),
        "own zip": Kind(
            {"rendu.zip": zipped({"travail/d.ipynb": solved(), "__MACOSX/travail/._d.ipynb": b"\0"})},
            "graded",
        ),
        "whole folder": Kind(
            {
                "travail/03_vote_devoir.ipynb": Copy("03_vote").solved(),
                "travail/05_pipeline_cours.ipynb": lesson("05_pipeline"),
                "travail/05_pipeline_devoir.ipynb": solved(),
                "travail/.ipynb_checkpoints/05_pipeline_devoir-checkpoint.ipynb": solved().set(
                    name, wrong_cell
                ),
                "travail/EP07_01.py": program("03_vote", "EP07_01"),
                f"travail/{name}.py": right,
            },
            "graded",
        ),
        "two versions": Kind(
            {"d.ipynb": solved().set(name, wrong_cell), "d (1).ipynb": solved()}, "graded", "« d (1).ipynb »"
        ),
        "blank downloaded again": Kind(
            {"d.ipynb": solved(), "d (1).ipynb": Copy("05_pipeline")}, "graded", "« d.ipynb »"
        ),
        "answered in the lesson": Kind(json.dumps(in_lesson), "repaired", "dans le cours"),
        "the lesson": Kind(
            {"05_pipeline.ipynb": lesson("05_pipeline")}, "wrong-assignment", "le cours", None
        ),
        "another assignment, renamed": Kind(
            {"05_pipeline.ipynb": Copy("07_textures").solved()}, "wrong-assignment", "07_textures", None
        ),
        "another program": Kind(
            {"EP07_01.py": program("03_vote", "EP07_01")}, "wrong-assignment", "EP07_01.py", None
        ),
        "another program, renamed": Kind(
            {"main.py": program("04_confusion", "EP07_03")}, "wrong-assignment", "main.py", None
        ),
        "unrelated notebook": Kind(
            json.dumps({"cells": [code("print('Bonjour')")]}), "wrong-assignment", "", None
        ),
        "truncated": Kind(bytes(solved())[:2000], "unreadable", "tronqué", None),
        "truncated beside a blank": Kind(
            {"a.ipynb": b"{", "b.ipynb": Copy("05_pipeline")}, "unreadable", "a.ipynb", None
        ),
        "empty file": Kind(b"", "unreadable", "vide", None),
        "web page": Kind(b"<!doctype html><html></html>", "unreadable", "page web", None),
        "pdf": Kind({"devoir.pdf": b"%PDF-1.7"}, "unreadable", "devoir.pdf", None),
        "broken zip": Kind(
            {"rendu.zip": zipped({"d.ipynb": solved()})[:500]}, "unreadable", "rendu.zip", None
        ),
        "nothing saved": Kind(
            json.dumps({"cells": [code("")], "nbformat": 4, "nbformat_minor": 2}), "missing", "vide", None
        ),
    }


@pytest.mark.parametrize(
    ("stage", "make_kinds", "full"), [("03_vote", function_kinds, 13), ("05_pipeline", program_kinds, 14)]
)
def test_each_kind_of_copy_gets_its_right_mark(tmp_path, stage, make_kinds, full):
    kinds = make_kinds()
    files = {
        f"{name}/{file}": content
        for name, kind in kinds.items()
        for file, content in (kind.files if isinstance(kind.files, dict) else {"d.ipynb": kind.files}).items()
    }
    copies = write_folder(tmp_path / "copies", files)
    before = {path: path.is_file() and path.read_bytes() for path in copies.rglob("*")}

    run = grade(new_course(tmp_path / "course", brief=True), stage, copies, "--out", tmp_path / "out")

    assert run.returncode == 0, run.stderr
    assert before == {path: path.is_file() and path.read_bytes() for path in copies.rglob("*")}
    rows = {row["student"]: row for row in read_csv(tmp_path / "out" / "grades.csv")}
    assert rows.keys() == kinds.keys()
    partial = float(rows["one wrong"]["score"])
    assert 0 < partial < full
    scores = {"full": full, "partial": partial, "one wrong": partial}
    report = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    to_look_at = report.partition('<section id="to-look-at">')[2].partition("</section>")[0]
    surprises = {}
    for name, kind in kinds.items():
        row = rows[name]
        score = float(row["score"]) if row["score"] else None
        if (
            (row["status"], score) != (kind.status, scores.get(kind.score, kind.score))
            or kind.remark not in row["remarks"]
            or (kind.status != "graded" and not row["remarks"])
            or kind.waits not in (None, "provisoire" in row["remarks"])
            or kind.flagged not in (None, f">{name}<" in to_look_at)
        ):
            surprises[name] = (row["status"], score, row["remarks"])
    assert not surprises, "\n".join(map(str, surprises.items()))
    assert rows["intact"]["remarks"] == ""
