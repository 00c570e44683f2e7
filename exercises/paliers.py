"""The three checkpoints that lead to EP07_06: read, predict, print. They carry no points."""

from fractions import Fraction
from random import Random

from autograder.authoring import Draw, Exercise, Mistake, Part, Rule, Sample, Step
from exercises.shared import OWN_WORK

# Not in alphabetical order, which would hide code that sorts them.
NAMES = ["listrada", "granular", "manchada", "lisa"]
METRICS = ["euclidiana", "manhattan"]

Example = tuple[str, list[float]]


def draw_classes(rng: Random, size: int) -> list[str]:
    return rng.sample(NAMES, rng.randint(2, min(4, 2 + size // 2)))


def draw_input(rng: Random, size: int, gap: str = " ") -> str:
    classes, dimension = draw_classes(rng, size), rng.randint(1, 2 + size // 2)
    known, tested = rng.randint(1, 1 + size + size // 4), rng.randint(1, 1 + size // 2)
    lines: list[list[object]] = [
        [len(classes), *classes],
        [dimension, rng.choice(METRICS), rng.randint(1, known)],
    ]
    for count in (known, tested):
        lines.append([count])
        for _ in range(count):
            point = [f"{rng.randint(-size, 6 * size) / 2:g}" for _ in range(dimension)]
            lines.append([rng.choice(classes), *point])
    return "".join(gap.join(map(str, line)) + "\n" for line in lines)


def draw_padded(rng: Random, size: int) -> str:
    return draw_input(rng, size, gap="  ")


def draw_large_k(rng: Random, size: int) -> str:
    """N and k take two digits."""
    classes, count = draw_classes(rng, size), rng.randint(10, 12)
    examples = [f"{rng.choice(classes)} {rng.randint(0, 9)}" for _ in range(count + 1)]
    heading = [f"{len(classes)} {' '.join(classes)}", f"1 {rng.choice(METRICS)} {count}"]
    return "\n".join([*heading, str(count), *examples[1:], "1", examples[0]]) + "\n"


READING = Exercise(
    name="palier_lire",
    draw=draw_input,
    steps=[
        Step("settings", "les deux premières lignes", "Écrivez la liste des mots de chacune des deux premières lignes. Quel est l'indice de chaque mot ?"),
        Step("examples", "les exemples", "Chaque input() lit une ligne. Lisez-vous chaque ligne une fois, et une seule ? Quels mots sont des nombres ?",
             crashes="EOFError|could not convert string"),
    ],
    parts=[
        Part("les deux premières lignes", r"(?m)^\[[^(\n]*\]$", ["settings"]),
        Part("les exemples", r"\(.*\)", ["examples"]),
    ],
    rules=[
        Rule("C n'est pas un nom de classe", "settings", [
            Mistake("count-kept", "Votre liste des classes commence par un nombre. Quelle tranche laisse le premier mot de côté ?",
                    {"input().split()[1:]": "input().split()"}),
            Mistake("unsplit", "Vos classes forment un seul texte. Quelle méthode le découpe en mots ?",
                    {"input().split()[1:]": "input()[1:]"}),
        ]),
        Rule("la deuxième ligne donne H, la métrique, puis k", "settings", [
            Mistake("metric-first", "Vous prenez H pour la métrique. Quel est l'indice du deuxième mot ?", {"reglages[1]": "reglages[0]"}),
            Mistake("k-first", "Vous prenez H pour k. Quel est l'indice du troisième mot ?", {"reglages[2]": "reglages[0]"}),
        ]),
        Rule("k est un entier", "settings", [
            Mistake("k-text", "Votre k s'affiche entre apostrophes : c'est encore un texte. Quelle fonction en fait un entier ?",
                    {"int(reglages[2])": "reglages[2]"}),
            Mistake("k-float", "Votre k est un flottant. Peut-on garder 3.0 voisins ?", {"int(reglages[2])": "float(reglages[2])"}),
        ]),
        Rule("les coordonnées sont des flottants", "examples", [
            Mistake("text", "Vos coordonnées s'affichent entre apostrophes : ce sont encore des textes. Quelle fonction en fait des flottants ?",
                    {"float(mot)": "mot"}),
            Mistake("int", "Une coordonnée peut être décimale. int sait-il lire 0.5 ?", {"float(mot)": "int(mot)"}),
        ]),
        Rule("une étiquette, puis H nombres", "examples", [
            Mistake("label-converted", "Le premier mot d'un exemple est-il un nombre ?", {"in mots[1:]": "in mots"}),
            Mistake("two-numbers", "Un point a-t-il toujours deux coordonnées ?", {"in mots[1:]": "in mots[1:3]"}),
        ]),
        Rule("les exemples de test se lisent à leur tour", "examples", [
            Mistake("not-read", "Après les exemples d'apprentissage, que reste-t-il à lire ?", {"test = lire_exemples()": "test = apprentissage"}),
        ]),
        Rule("plusieurs espaces peuvent séparer les mots", "settings", [
            Mistake("one-space", "Que donne split(\" \") quand deux espaces se suivent ? Et split() ?", {"split()": "split(' ')"}),
        ], draw=draw_padded),
    ],
    right={
        "unpacking": {"mots = input().split()": "nom, *nombres = mots = input().split()", "in mots[1:]": "in nombres"},
        "from the end": {"reglages[1]": "reglages[-2]", "reglages[2]": "reglages[-1]"},
    },
    examples={
        "l'exemple de l'énoncé": "2 granular listrada\n2 euclidiana 1\n"
        "4\ngranular 0.9 0.1\ngranular 0.8 0.2\nlistrada 0.1 0.9\nlistrada 0.2 0.8\n"
        "2\ngranular 0.85 0.15\nlistrada 0.15 0.85\n",
    },
    samples=[Sample("k s'écrit avec deux chiffres", size=2, draw=draw_large_k)],
    forbidden=OWN_WORK,
)  # fmt: skip


def draw_query(
    rng: Random, size: int, *, k: int = 0, dimension: int = 0
) -> tuple[list[Example], list[float], str, int, list[str]]:
    """Coordinates are halves, so that equal distances are equal as floats too."""
    classes, dimension = draw_classes(rng, size + 1), dimension or rng.randint(1, 2 + size // 2)

    def point() -> list[float]:
        return [rng.randint(-size, 4 + 3 * size) / 2 for _ in range(dimension)]

    examples = [(rng.choice(classes), point()) for _ in range(max(k, 2) + rng.randint(0, 2 * size))]
    return examples, point(), rng.choice(METRICS), k or rng.randint(1, min(len(examples), 7)), classes


def queries(*, k: int = 0, dimension: int = 0) -> Draw:
    return lambda rng, size: draw_query(rng, size, k=k, dimension=dimension)


SORT = "table.sort(key=lambda couple: couple[0])"
VOTE = "max(classes, key=etiquettes.count)"
IS_MANHATTAN = 'metrique == "manhattan"'
TWO_EXAMPLES = [("listrada", [3.0, 3.0]), ("granular", [5.0, 0.0])]

PREDICTING = Exercise(
    name="predire_classe",
    default_cases=False,
    draw=draw_query,
    steps=[
        Step("distance", "les distances", "Calculez à la main les distances du premier cas raté, puis affichez votre table : sont-elles les mêmes ?"),
        Step("neighbours", "les voisins", "Affichez vos étiquettes : y en a-t-il exactement k, et sont-elles celles des plus proches ?"),
        Step("vote", "le vote", "Chaque voisin a-t-il une voix ? Qui gagne en cas d'égalité ?"),
    ],
    rules=[
        Rule("la métrique décide du plus proche", "distance", [
            Mistake("always-euclidean", "Quand la métrique est manhattan, quelle distance calculez-vous ?", {IS_MANHATTAN: "False"}),
            Mistake("always-manhattan", "Quand la métrique est euclidiana, quelle distance calculez-vous ?", {IS_MANHATTAN: "True"}),
        ], draw=queries(k=1, dimension=2)),
        Rule("un écart négatif éloigne aussi", "distance", [
            Mistake("signed", "Dans votre distance de Manhattan, un écart négatif compense-t-il un écart positif ?", {"abs(ecart)": "ecart"}),
        ], draw=queries(k=1)),
        Rule("toutes les coordonnées comptent", "distance", [
            Mistake("plane", "Un point peut avoir plus de deux coordonnées. Avez-vous repris les distances _nd ?", {"zip(point,": "zip(point[:2],"}),
        ], draw=queries(k=1, dimension=3)),
        Rule("on garde les k plus proches", "neighbours", [
            Mistake("unsorted", "Les k premiers exemples de la liste sont-ils les k plus proches ?", {SORT: "pass"}),
            Mistake("farthest", "Votre tri commence-t-il par la plus petite distance ?", {"couple[0])": "couple[0], reverse=True)"}),
            Mistake("everyone", "Tous les exemples votent. Combien l'énoncé en garde-t-il ?", {"table[:k]": "table"}),
            Mistake("one-more", "Un voisin de trop vote. Combien d'éléments votre tranche contient-elle ?", {"[:k]": "[:k + 1]"}),
            Mistake("nearest-only", "Seul le plus proche voisin décide. Où utilisez-vous k ?", {"[:k]": "[:1]"}),
        ]),
        Rule("à distance égale, l'exemple lu en premier passe devant", "neighbours", [
            Mistake("whole-pairs", "À distance égale, votre tri compare les étiquettes. Sur quoi seul doit-il porter ?", {SORT: "table.sort()"}),
            Mistake("last-read", "À distance égale, vous gardez le dernier exemple lu. Lequel l'énoncé garde-t-il ?", {SORT: f"table.reverse(); {SORT}"}),
        ], draw=queries(k=1, dimension=1)),
        Rule("à égalité de voix, la classe déclarée en premier gagne", "vote", [
            Mistake("nearest-wins", "En cas d'égalité, votre choix dépend de l'ordre des voisins. Quel ordre l'énoncé demande-t-il de suivre ?",
                    {"max(classes,": "max(etiquettes,"}),
            Mistake("alphabet", "En cas d'égalité, vous suivez l'alphabet. Quel ordre l'énoncé demande-t-il de suivre ?", {"max(classes,": "max(sorted(classes),"}),
            Mistake("last-declared", "En cas d'égalité, la dernière classe l'emporte. Une classe doit-elle égaler le record, ou le battre ?",
                    {"max(classes,": "max(classes[::-1],"}),
        ], draw=queries(k=2)),
        Rule("la fonction renvoie une classe", "vote", [
            Mistake("no-vote", "Vous renvoyez les étiquettes des voisins. Que reste-t-il à en faire ?", {VOTE: "etiquettes"}),
        ], minor=True),
    ],
    right={
        "squares": {" ** 0.5": ""},
        "counts": {VOTE: "sorted(classes, key=lambda classe: -etiquettes.count(classe))[0]"},
        "hypot": {"sum(ecart**2 for ecart in ecarts) ** 0.5": "__import__('math').hypot(*ecarts)"},
    },
    examples={
        f"l'exemple de l'énoncé, avec {metric}": (TWO_EXAMPLES, [0.0, 0.0], metric, 1, ["granular", "listrada"])
        for metric in METRICS
    },
    samples=[Sample("davantage d'exemples", size=6), Sample("beaucoup d'exemples")],
    forbidden=OWN_WORK,
)  # fmt: skip


def draw_results(rng: Random, size: int) -> str:
    classes, count = draw_classes(rng, size), rng.randint(1, 2 + 2 * size)
    lines = [classes, rng.choices(classes, k=count), rng.choices(classes, k=count)]
    return "".join(" ".join(line) + "\n" for line in lines)


def is_not_halfway(text: str) -> bool:
    _, truths, predictions = (line.split() for line in text.splitlines())
    right = sum(truth == predicted for truth, predicted in zip(truths, predictions, strict=True))
    return Fraction(right * 10**4, len(truths)).denominator != 2


ACCURACY = "{justes / len(reelles):.4f}"
ACCURACY_LINE = r"(?:acc?ura|exact|precis)"

PRINTING = Exercise(
    name="palier_afficher",
    draw=draw_results,
    fair=is_not_halfway,
    steps=[
        Step("predictions", "les prédictions", "La sortie commence par les classes prédites, une par ligne. Qu'affichez-vous en premier ?"),
        Step("matrix", "la matrice", "Quelle case de la matrice chaque exemple augmente-t-il ?"),
        Step("accuracy", "l'exactitude", "Pour l'exactitude, que comptez-vous, et par quoi divisez-vous ?"),
        Step("format", "l'affichage", "Comparez votre affichage à la sortie attendue, signe par signe."),
    ],
    parts=[
        Part("les prédictions", rf"\b(?:{'|'.join(NAMES)})\b", ["predictions"]),
        Part("la matrice", rf"{ACCURACY_LINE}.*|(?<![\w.])(\d+(?:\.\d*)?)(?!\w)", ["matrix"]),
        Part("l'exactitude", rf"{ACCURACY_LINE}[^\d\n-]*(-?\d+(?:[.,]\d+)?)", ["accuracy"]),
    ],
    rules=[
        Rule("les classes prédites viennent d'abord, une par ligne", "predictions", [
            Mistake("truths", "Affichez-vous les classes prédites, ou les classes réelles ?", {"for predite in predites": "for predite in reelles"}),
            Mistake("one-line", "Vos prédictions sont sur la même ligne. Combien de print faut-il ?",
                    {"for predite in predites:\n        print(predite)": "print(*predites)"}),
        ]),
        Rule("la ligne est la classe réelle, la colonne la classe prédite", "matrix", [
            Mistake("transposed", "Vos lignes et vos colonnes sont échangées. Quelle classe choisit la ligne ?", {"zip(reelles, predites)": "zip(predites, reelles)"}),
            Mistake("shared-rows", "Toutes vos lignes sont identiques. Créez-vous une nouvelle liste pour chacune ?",
                    {"[[0] * len(classes) for _ in classes]": "[[0] * len(classes)] * len(classes)"}),
        ]),
        Rule("l'exactitude est la part des prédictions justes", "accuracy", [
            Mistake("by-classes", "Divisez-vous par le nombre de classes, ou par le nombre d'exemples ?", {"/ len(reelles)": "/ len(classes)"}),
            Mistake("percent", "L'exactitude est-elle un pourcentage, ou un nombre entre 0 et 1 ?", {"{justes /": "{100 * justes /"}),
        ]),
        Rule("une ligne de la matrice s'affiche sans crochets", "format", [
            Mistake("brackets", "Vous affichez des crochets et des virgules. Que fait l'étoile, dans le tableau de l'énoncé ?", {"*ligne": "ligne"}),
        ]),
        Rule("quatre décimales, même si ce sont des zéros", "format", [
            Mistake("round", "Il manque les zéros de la fin. Quel format du tableau de l'énoncé les écrit ?", {ACCURACY: "{round(justes / len(reelles), 4)}"}),
            Mistake("two-decimals", "Combien de décimales l'énoncé demande-t-il ?", {":.4f": ":.2f"}),
        ]),
    ],
    right={
        "join": {"print(*ligne)": "print(' '.join(str(nombre) for nombre in ligne))"},
        "percent format": {f'f"Acuracia: {ACCURACY}"': "'Acuracia: %.4f' % (justes / len(predites))"},
    },
    examples={"l'exemple de l'énoncé": "granular listrada\ngranular granular listrada\ngranular listrada listrada\n"},
    forbidden=OWN_WORK,
)  # fmt: skip

EXERCISES = [READING, PREDICTING, PRINTING]
