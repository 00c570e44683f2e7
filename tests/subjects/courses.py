"""A small course with two homeworks to take questions from, and a test in four variants."""

from tests.grading.courses import cell, check, notebook, text

CONFIG = """\
from pathlib import Path
from autograder.authoring.release import configure_release
from autograder.grade.plugin import configure_grading
c = get_config()
c.CourseDirectory.course_id = "essai"
configure_release(c, Path(__file__).absolute().parent)
configure_grading(c)
"""


def solved(name, head, body):
    indented = body.replace("\n", "\n    ")
    return cell(name, f"{head}\n    ### BEGIN SOLUTION\n    {indented}\n    ### END SOLUTION", solution=True)


def closed(name, solution, blanks, forms):
    stub = "".join(f"# > {blank} = ...\n" for blank in blanks)
    source = f"### BEGIN SOLUTION\n{stub}{solution}\n### END SOLUTION\ncheck_form(globals(), {forms})"
    return cell(name, source, solution=True)


def scaled(name, answer, points, *items):
    scale = "\n".join(["=== BEGIN MARK SCHEME ===", *items, "=== END MARK SCHEME ==="])
    return cell(name, f"{answer}\n\n{scale}", "markdown", points, solution=True)


def tagged(source, tag):
    return {"cell_type": "code", "id": tag, "metadata": {"tags": [tag]}, "source": source} | {
        "outputs": [],
        "execution_count": None,
    }


SUMS = [
    text("titre", "# Devoir 1 · Sommes\n\nComptez 40 minutes."),
    cell("preparation", 'from autograder import TestSuite, check_form\n\nprint("Prêt.")', locked=True),
    text("enonce", "## Question 1 · La somme (4 points)\n\nÉcrivez `somme`."),
    solved("somme", "def somme(notes):", "total = 0\nfor note in notes:\n    total += note\nreturn total"),
    check("test_somme", "TestSuite(somme).run()", 4),
    text("enonce_moyenne", "## Question 2 · La moyenne (2 points)\n\nServez-vous de la question 1."),
    solved("moyenne", "def moyenne(notes):", "return somme(notes) / len(notes)"),
    check("test_moyenne", "TestSuite(moyenne).run()", 2),
    text("enonce_main", "## Question 3 · À la main (2 points)\n\nLa moyenne de la question 2, pour 4 et 8 ?"),
    closed("reponses_main", "resultat = moyenne([4, 8])", ["resultat"], "resultat=float"),
    scaled(
        "redaction_main", "On trouve 6.", 2, "- 0,5 `resultat` : Le résultat.", "- 1,5 `calcul` : Le calcul."
    ),
]
RANGE = """\
from outil import plus_grand

notes = [int(mot) for mot in input().split()]
print(plus_grand(notes) - min(notes))
"""
GAPS = [
    text("titre", "# Devoir 2 · Écarts\n\n**Durée :** 1 heure."),
    cell("preparation", "from autograder import TestSuite", locked=True),
    text("enonce", "## Question 1 · L'étendue (3 points)\n\nÉcrivez `etendue`."),
    cell("etendue", f"%%writefile etendue.py\n### BEGIN SOLUTION\n{RANGE}### END SOLUTION", solution=True),
    check("test_etendue", 'TestSuite("etendue.py", helpers=["outil.py"]).run()', 3),
]
DECLARATION = """\
from autograder.authoring import which_variant

numero = which_variant(4)
SEUIL = 7 + 2 * numero
STRICT = numero % 2 == 0
NOTES = [SEUIL, 20 - numero, numero, 19]
"""
TEST = [
    tagged(DECLARATION, "variants"),
    text("titre", "# Interrogation\n\nElle est notée sur {{ TOTAL }}."),
    cell("preparation", "from autograder import TestSuite, check_form", locked=True),
    text(
        "enonce_admis",
        "## Question 1 · Les admis (6 points)\n\n"
        'Comptez les notes {{ "au-dessus de" if STRICT else "d\'au moins" }} {{ SEUIL }} points sur vingt.',
    ),
    solved(
        "admis",
        "def admis(notes):",
        "if STRICT:\n    return sum(note > SEUIL for note in notes)\n"
        "else:\n    return sum(note >= SEUIL for note in notes)",
    ),
    check("test_admis", "TestSuite(admis).run()", 6),
    text(
        "enonce_liste", "## Question 2 · Une liste (4 points)\n\nVoici les notes d'un groupe : {{ NOTES }}."
    ),
    closed(
        "reponses_liste",
        "total = sum(NOTES)\npetite = min(NOTES)",
        ["total", "petite"],
        "total=int, petite=int",
    ),
    scaled(
        "redaction_liste",
        "Le total vaut {{ sum(NOTES) }}.",
        4,
        "- 1 `total` : Le total.",
        "- 1 `petite` : La plus petite note.",
        "- 2 `methode` : La méthode.",
    ),
]
EXERCISES = """\
from autograder.authoring import Exercise, ForEachVariant, Mistake, Rule, Step


def draw(rng, size):
    return ([rng.randint(0, 20) for _ in range(rng.randint(1, 3 * size))],)


def admis(variant):
    edit = {" > ": " >= "} if variant.STRICT else {" >= ": " > "}
    mistake = Mistake("borne", f"Que faites-vous d'un {variant.SEUIL} ?", edit)
    return Exercise(
        name="admis",
        draw=draw,
        steps=[Step("borne", "la borne", "Relisez la borne."), Step("compte", "le compte", "Recomptez.")],
        rules=[Rule("une note égale au seuil", "borne", [mistake])],
        examples={"l'exemple": ([0, 20, 20],)},
    )


first = Mistake("premiere", "Où commence votre boucle ?", {"in notes": "in notes[1:]"})
EXERCISES = [
    Exercise(
        name="somme",
        draw=draw,
        steps=[Step("boucle", "la boucle", "Relisez."), Step("total", "le total", "Recomptez.")],
        rules=[Rule("toutes les notes comptent", "boucle", [first])],
    ),
    Exercise(name="moyenne", draw=draw),
    Exercise(name="etendue", draw=lambda rng, size: " ".join(map(str, *draw(rng, size)))),
    ForEachVariant("admis", admis),
]
"""


def write_master(course, stage, cells):
    (course / "source" / stage).mkdir(parents=True, exist_ok=True)
    (course / "source" / stage / f"{stage}.ipynb").write_text(notebook(cells))


def write_course(course):
    for stage, cells in {"sommes": SUMS, "ecarts": GAPS, "interro": TEST}.items():
        write_master(course, stage, cells)
    (course / "source/ecarts/outil.py").write_text("def plus_grand(notes):\n    return max(notes)\n")
    (course / "exercises").mkdir()
    (course / "exercises/notes.py").write_text(EXERCISES)
    (course / "nbgrader_config.py").write_text(CONFIG)
    return course


def edited(cells, old, new):
    assert any(old in each["source"] for each in cells)
    return [{**each, "source": each["source"].replace(old, new)} for each in cells]
