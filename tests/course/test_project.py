"""The project notebook: reading a spreadsheet's CSV, and the checks on method."""

import contextlib
import hashlib
import json
import re
from collections import Counter

import pytest
from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from voisins.projet import Projet, charger, copier_l_exemple
from voisins.projet.affichage import Refus
from voisins.projet.journal import JOURNAL

FRENCH = "espèce;longueur (cm);prix\r\nchêne;11,5;1 200,50 €\r\nhêtre;-7;3 €\r\n"
LEAVES = [
    {"espèce": "chêne", "longueur (cm)": 11.5, "prix": 1200.5},
    {"espèce": "hêtre", "longueur (cm)": -7, "prix": 3},
]
WEAK, GOOD = ["alcool", "magnésium"], ["alcool", "flavonoïdes", "proline"]


@pytest.fixture(autouse=True)
def folder(tmp_path):
    with contextlib.chdir(tmp_path):
        yield tmp_path


@pytest.fixture
def load(folder):
    def load(content, **options):
        (folder / "a.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return charger("a.csv", **options)

    return load


@pytest.fixture
def wines():
    copier_l_exemple()
    return charger("vins.csv")


def prepared(table):
    project = Projet(table, "vin")
    [(commonest, _)] = Counter(row["vin"] for row in project.apprentissage).most_common(1)
    labels = [row["vin"] for row in project.validation]
    project.verifier_le_repere(commonest, labels.count(commonest) / len(labels))
    for descriptors in (WEAK, GOOD):
        for k in (1, 5, 9):
            project.essayer(project.apprentissage, project.validation, descriptors, k)
    return project


@pytest.mark.parametrize(
    "content",
    [
        *(FRENCH.encode(encoding) for encoding in ("cp1252", "utf-8", "utf-8-sig", "utf-16")),
        FRENCH.replace("1 200", "1\u00a0200").encode("cp1252"),
        FRENCH.replace("1 200", "1\u202f200").replace("-7", "−7").replace("è", "e\u0300"),
        FRENCH.replace(";", "\t").replace("\r\n", "\r"),
        FRENCH.replace(";", " ; "),
        "sep=;\n" + FRENCH,
        "Mes feuilles;;;\n;;;\n"
        + FRENCH.replace("\r", ";\r")
        + ";;;\nTotal;4,5;1 203,50 €;\nSource : moi;;;\n",
        FRENCH.replace("\r\nchêne", "\r\n;cm;euros\r\nchêne"),
        'espèce,longueur (cm),prix\nchêne,"11,5","1200,5"\nhêtre,-7,3\n',
        'espèce,longueur (cm),prix\nchêne,11.5,"1,200.50"\nhêtre,-7,3\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(load, content):
    assert load(content) == LEAVES


def test_gaps_are_none_and_lines_left_out_are_named(load, capsys):
    table = load("Relevés;;\nnom;x;y\na;;1\n-;NA;2\nc;n/a;3\n;4;5\ne;6\n")
    assert [list(row.values()) for row in table] == [
        ["a", None, 1],
        ["-", None, 2],
        ["c", None, 3],
        [None, 4, 5],
        ["e", 6, None],
    ]
    assert "Ligne 1 laissée de côté : Relevés" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "options", "value"),
    [
        ("n;x\na;1,234\n", {}, 1.234),
        ("n,x\na,1.234\n", {}, 1.234),
        ("n;x\na;1.234\nb;0.5\n", {}, 1.234),
        ("n;x;y\na;1.234;0,5\n", {}, 1234),
        ("n;x\na;1.234\n", {"decimale": "."}, 1.234),
        ("n;x\na;1.234\n", {"decimale": ","}, 1234),
    ],
)
def test_three_digits_after_a_mark_follow_the_rest_of_the_file(load, content, options, value):
    assert load(content, **options)[0]["x"] == value


def test_years_may_name_the_columns(load):
    table = load("Région;2019;2020\nCorse;340,4;2001\nBretagne;3354;3373\n")
    assert table[0] == {"Région": "Corse", "2019": 340.4, "2020": 2001} and len(table) == 2


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("n;x\na;1.234\n", "Ligne 2 : 1.234 peut se lire de deux façons"),
        ("n;x;y\na;735;0,5\nb;1,065;0,5\n", "Ligne 3 : 1,065 peut se lire de deux façons"),
        ("n,x,y\na,1,2\nb,1,2\nc,1,5,2\n", "La ligne 4 a plus de cases"),
        ("a;1;2\nb;3;4\n", "La ligne 1 contient déjà des nombres"),
        ("Hugo;1802;1885\nSand;1804;1876\n", "La ligne 1 contient déjà des nombres"),
        ("x;x\n1;2\n", "Deux colonnes"),
        ("n;x\n", "pas de table"),
        ("", "pas de table"),
        (b"PK\x03\x04", "au format CSV"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(load, content, words):
    with pytest.raises(Refus, match=words):
        load(content)


def test_a_mistyped_file_name_gets_the_folders_files(wines):
    with pytest.raises(Refus, match='de ce dossier : "vins.csv"'):
        charger("vin.csv")


def test_the_supplied_file_is_the_uci_table_and_never_replaces_the_students(wines, folder, lesson):
    measures, classes = load_wine(return_X_y=True)
    assert [list(row.values())[1:] for row in wines] == measures.tolist()
    assert [["Nebbiolo", "Grignolino", "Barbera"].index(row["vin"]) for row in wines] == classes.tolist()
    lesson("projet").says("donnees", f"{len(wines)} vins")
    (folder / "vins.csv").write_text("à moi", "utf-8")
    copier_l_exemple()
    assert (folder / "vins.csv").read_text("utf-8") == "à moi"


def test_the_split_keeps_proportions_and_keeps_copies_together(wines):
    project = Projet(wines * 2, "vin")
    training, validation = project.apprentissage, project.validation
    assert not [row for row in validation if row in training]
    for name, total in Counter(row["vin"] for row in wines).items():
        assert sum(row["vin"] == name for row in training) == pytest.approx(total, abs=1)
        assert sum(row["vin"] == name for row in validation) == pytest.approx(total / 2, abs=1)


@pytest.mark.parametrize("scaled", [True, False])
def test_a_trial_agrees_with_scikit_learn(wines, scaled):
    project = Projet(wines, "vin")
    known, asked = (
        ([[row[name] for name in GOOD] for row in rows], [row["vin"] for row in rows])
        for rows in (project.apprentissage, project.validation)
    )
    oracle = make_pipeline(StandardScaler(with_std=scaled), KNeighborsClassifier(1)).fit(*known)
    assert project.essayer(project.apprentissage, project.validation, GOOD, 1, scaled) == oracle.score(*asked)


def test_no_trial_may_use_a_test_row_and_reciting_does_not_count(wines, capsys):
    project = Projet(wines, "vin")
    for rows in [(wines, project.validation), (project.apprentissage, charger("vins.csv"))]:
        with pytest.raises(Refus, match=r"lignes du test \(43\)"):
            project.essayer(*rows, GOOD, 3)
    assert project.essayer(project.apprentissage, project.apprentissage, GOOD, 1) == 1
    assert "ce score flatte" in capsys.readouterr().out
    assert "le carnet est vide" in repr(project.carnet())


@pytest.mark.parametrize(
    ("descriptors", "k", "words"),
    [
        (["vin"], 1, "c'est l'étiquette"),
        (["code"], 1, "l'étiquette sous un autre nom"),
        (["numéro"], 1, "numérote les lignes"),
        (["note"], 1, 'du texte, comme "environ 3"'),
        (["magnesium"], 1, 'Vouliez-vous dire "magnésium"'),
        ("alcool", 1, "entre crochets"),
        (GOOD, 0, "k doit être un entier"),
        (GOOD, [1, 3], "k doit être un entier"),
        (GOOD, 500, "k vaut 500"),
    ],
)
def test_a_wrong_setting_is_explained(wines, descriptors, k, words):
    table = [
        row | {"numéro": i, "code": len(row["vin"]), "note": i or "environ 3"} for i, row in enumerate(wines)
    ]
    project = Projet(table, "vin")
    with pytest.raises(Refus, match=words):
        project.essayer(project.apprentissage, project.validation, descriptors, k)


@pytest.mark.parametrize(
    ("label", "first", "words"),
    [
        ("alcool", "Nebbiolo", "de 2 à 10 classes"),
        ("vin", "nebbiolo", "la même classe"),
        ("vin", "Barollo", 'manque pour "Barollo"'),
    ],
)
def test_an_unusable_label_is_explained(wines, label, first, words):
    wines[0]["vin"] = first
    with pytest.raises(Refus, match=words):
        Projet(wines, label)


def test_rows_with_gaps_are_left_out_of_a_trial(wines):
    for row in wines[::2]:
        row["proline"] = None
    project = prepared(wines)
    complete = sum(row["proline"] is not None for row in project.validation)
    assert f" sur {complete}, soit" in repr(project.carnet())


@pytest.mark.parametrize(
    ("name", "share", "words"),
    [
        (..., ..., "À faire"),
        ("Nebbiolo", 0.4, "pas la classe"),
        ("Grignolino", 40, "pas le repère"),
        ("Grignolino", 0.4, "✅"),
    ],
)
def test_the_baseline_is_checked(wines, name, share, words):
    assert words in repr(Projet(wines, "vin").verifier_le_repere(name, share))


def test_the_test_stays_shut_until_the_settings_were_compared(wines, folder):
    with pytest.raises(Refus, match="repère.*2 listes.*3 valeurs de k"):
        Projet(wines, "vin").ouvrir_le_test(GOOD, 5)
    with pytest.raises(Refus, match="figurent dans le carnet"):
        prepared(wines).ouvrir_le_test(GOOD, 7)
    assert not (folder / JOURNAL).exists()


def test_the_test_opens_for_one_setting_even_after_a_restart_or_a_new_column(wines):
    first = repr(prepared(wines).ouvrir_le_test(GOOD, 5))
    restarted = prepared([row | {"carré": row["alcool"] ** 2} for row in wines])
    assert repr(restarted.ouvrir_le_test(GOOD[::-1], 5)) == first
    with pytest.raises(Refus, match="déjà été ouvert.*k = 5"):
        restarted.ouvrir_le_test(GOOD, 9)


def with_a_new_row(table):
    return [*table, table[0] | {"alcool": 12.345}]


@pytest.mark.parametrize(
    "edit",
    [
        with_a_new_row,
        lambda table: table[1:],
        lambda table: table[::3],
        lambda table: sorted(table, key=lambda row: row["alcool"]),
        lambda table: [row for row in table if row["vin"] != "Barbera"],
        lambda table: [table[0] | {"vin": "Barbera"}, *table[1:]],
        lambda table: [row | {"vin": row["vin"].upper()} for row in table],
        lambda table: [row | {"proline": row["proline"] / 1000} for row in table],
        lambda table: [row | {"alcool": row["alcool"] / 100, "n": 1} for row in with_a_new_row(table)],
        lambda table: [{name: row[name] for name in ["vin", "magnésium", *GOOD]} for row in table[1:]],
    ],
)
def test_an_edited_table_gives_no_fresh_test_and_the_last_check_counts_the_openings(wines, edit):
    prepared(wines).ouvrir_le_test(GOOD, 5)
    edited = prepared(edit(wines))
    with pytest.raises(Refus, match="déjà été ouvert.*k = 5"):
        edited.ouvrir_le_test(GOOD, 9)
    assert "✅ Le test n'a été ouvert qu'avec" in repr(edited.verifier())
    edited.ouvrir_le_test(GOOD, 5)
    edited.ouvrir_le_test(GOOD, 5)
    assert "⚠️ Le test a été ouvert 2 fois" in repr(edited.verifier())


def test_renamed_columns_give_no_fresh_test(wines):
    prepared(wines).ouvrir_le_test(GOOD, 5)
    renamed = [{name.upper(): value for name, value in row.items()} for row in with_a_new_row(wines)]
    with pytest.raises(Refus, match="déjà été ouvert"):
        Projet(renamed, "VIN").ouvrir_le_test(["ALCOOL"], 9)


def test_new_examples_get_a_test_of_their_own(wines):
    prepared(wines[::2]).ouvrir_le_test(GOOD, 5)
    other_half = prepared(wines[1::2])
    assert "Sur le test" in repr(other_half.ouvrir_le_test(GOOD, 9))
    assert re.search("qu'avec.*k = 9.*\n.*d'autres exemples.*k = 5", repr(other_half.verifier()))


def test_a_journal_of_the_first_release_still_holds(wines, folder):
    digest = hashlib.sha256(json.dumps([row["vin"] for row in wines]).encode()).hexdigest()[:16]
    (folder / JOURNAL).write_text(json.dumps({digest: [GOOD, 5, True]}))
    project = prepared(wines)
    project.ouvrir_le_test(GOOD, 5)
    assert "⚠️" not in repr(project.verifier())
    with pytest.raises(Refus, match="déjà été ouvert.*k = 5"):
        prepared(with_a_new_row(wines)).ouvrir_le_test(GOOD, 9)


def test_a_damaged_journal_is_named(wines, folder):
    (folder / JOURNAL).write_text("[")
    with pytest.raises(Refus, match="est abîmé"):
        Projet(wines, "vin").verifier()


def test_a_files_text_is_never_html(wines):
    assert "<b>" not in Projet([row | {"<b>": 1} for row in wines], "vin").resume()._repr_html_()


def test_the_notebook_filled_in_passes_every_check(lesson, root):
    page, namespace = lesson("projet"), {}
    answers = {
        "]\n    ...": "]\n    effectifs[classe] = effectifs.get(classe, 0) + 1",
        "majoritaire = ...": "majoritaire = max(effectifs, key=effectifs.get)",
        "repere = ...": "repere = sum(l[etiquette] == classe_majoritaire for l in validation) / 45",
        "],\n]": f"], {GOOD}]",
        "= [1]": "= [1, 5, 9]",
        "...  # Deux": "for d in listes_de_descripteurs:\n  for k in valeurs_de_k:\n"
        "    projet.essayer(apprentissage, validation, d, k)  #",
        "retenus = ...": f"retenus = {GOOD}",
        "retenu = ...": "retenu = 5",
    }
    code = "\n".join(
        page.cells[cell] for cell in ["charger", "partage", "calcul-du-repere", "essais", "test-final"]
    )
    for blank, answer in answers.items():
        code = code.replace(blank, answer)
    exec(code, namespace)
    assert [line[0] for line in repr(namespace["projet"].verifier()).splitlines()] == ["✅"] * 6
    scores = (repr(namespace["projet"].carnet()), repr(namespace["projet"].ouvrir_le_test(GOOD, 5)))
    validated = re.search(r"proline \| 5 \| oui \| (\d+) sur (\d+)", scores[0])
    tested = re.search(r"(\d+) sur (\d+)", scores[1])
    guide = " ".join((root / "docs/teacher.md").read_text("utf-8").split())
    assert f"the baseline is {100 * namespace['repere']:.0f} %" in guide
    assert "{} of {} in validation and {} of {} on".format(*validated.groups(), *tested.groups()) in guide
    assert "test | " in repr(namespace["projet"].erreurs())
