"""The rules and mistakes of reading the input and of measuring distances."""

from autograder.authoring import Rule
from exercises.EP07_06 import draws
from exercises.EP07_06.edits import (
    EUCLIDEAN,
    GAPS,
    MANHATTAN,
    MEASURE,
    METRIC,
    NUMBER,
    after_reading,
)
from exercises.shared import EXACT_SUMS, TRUNCATED, alike

RESCALE = """
colonnes = list(zip(*[p for _, p in apprentissage]))
def remettre(p):
    return [{} for x, c in zip(p, colonnes)]
apprentissage, test = [[(nom, remettre(p)) for nom, p in serie] for serie in (apprentissage, test)]
"""
DEVIATION = "(sum((v - sum(c) / len(c)) ** 2 for v in c) / len(c)) ** 0.5"


def normalised(norm: str) -> dict[str, str]:
    return {GAPS: f"a, b = [[x / (({norm}) or 1) for x in p] for p in (a, b)]\n    {GAPS}"}


INPUT = [
    Rule("les nombres peuvent être décimaux ou négatifs, et séparés par plusieurs espaces", "input", [
        *alike("Les descripteurs ne sont pas toujours des entiers. En quel type les convertissez-vous ?",
               reads_integers={NUMBER: "int(mot)"}, truncates_values={NUMBER: "int(float(mot))"},
               rounds_values={NUMBER: "round(float(mot))"}),
        *alike("Un descripteur peut être négatif. Que devient son signe quand vous le lisez ?",
               drops_sign={NUMBER: "abs(float(mot))"}, clamps_negatives={NUMBER: "max(0.0, float(mot))"}),
        *alike("Deux mots peuvent être séparés par plusieurs espaces. Que donne alors votre découpage ?",
               splits_on_one_space={"mots = input().split()": 'mots = input().split(" ")'}),
    ], draws.small(classes=[2], dimensions=[1], k=[1], spare=[1], value=lambda rng, _: rng.randint(-7, 7) / 4, gap="  ")),
    Rule("chaque exemple lu compte, du premier au dernier", "input", [
        *alike("Un exemple d'apprentissage n'est jamais pris en compte. Combien en gardez-vous, sur les N ?",
               loses_last_example=after_reading("apprentissage = apprentissage[:-1]"),
               loses_first_example=after_reading("apprentissage = apprentissage[1:]")),
        *alike("Une classe peut avoir plusieurs exemples. Un nouvel exemple écrase-t-il le précédent ?",
               one_example_per_class=after_reading("apprentissage = list(dict(apprentissage).items())")),
        *alike("Il manque une prédiction. Combien d'exemples de test traitez-vous, sur les Q ?",
               loses_last_test=after_reading("test = test[:-1] or test"),
               loses_first_test=after_reading("test = test[1:] or test")),
        *alike("La deuxième ligne donne H, la métrique, puis k. Lequel de ses nombres prenez-vous pour k ?",
               takes_h_for_k={"int(reglages[2])": "int(reglages[0])"}),
    ], draws.small(dimensions=[1, 2], k=[1], spare=[1, 2, 3], tests=[2, 3])),
    Rule("les noms et les nombres se lisent en entier, tels qu'ils sont écrits", "input", [
        *alike("k peut s'écrire avec plusieurs chiffres. Le lisez-vous en entier ?",
               last_digit_of_k={"int(reglages[2])": "int(reglages[2][-1])"},
               first_digit_of_k={"int(reglages[2])": "int(reglages[2][0])"}),
        *alike("Les noms de classes sont ceux de la première ligne, tels qu'ils sont écrits. Les modifiez-vous ?",
               lowers_names={"input().split()": "input().lower().split()"}),
        *alike("Vos égalités de voix et votre matrice suivent un autre ordre que celui de la première ligne. "
               "D'où vient votre liste de classes, et la triez-vous ?", sorts_classes=after_reading("classes.sort()"),
               classes_as_set=after_reading("classes = list(set(classes))"),
               classes_as_met=after_reading("classes = list(dict(apprentissage + test))"),
               classes_met_sorted=after_reading("classes = sorted(dict(apprentissage + test))"),
               classes_of_training=after_reading("classes = list(dict(apprentissage))"),
               classes_of_training_sorted=after_reading("classes = sorted(dict(apprentissage))")),
        *alike("Deux exemples peuvent avoir le même descripteur. Gardez-vous bien les deux ?",
               keyed_by_point=after_reading(
                                  "apprentissage = [(nom, p) for p, nom in {tuple(p): nom for nom, p in apprentissage}.items()]"
                              ),
               drops_repeats=after_reading("apprentissage = [e for i, e in enumerate(apprentissage) if e not in apprentissage[:i]]")),
        *alike("Sur la première ligne, le premier mot est un nombre. Le comptez-vous parmi les classes ?",
               count_among_classes={"input().split()[1:]": "input().split()"}),
        *alike("Les descripteurs s'utilisent tels quels. Les arrondissez-vous en les lisant ?",
               values_to_1_decimal={NUMBER: "round(float(mot), 1)"}),
        *alike("Des nombres proches deviennent égaux à la lecture. Les stockez-vous avec assez de précision ?",
               single_precision={NUMBER: "__import__('array').array('f', [float(mot)])[0]"}),
    ], minor=True),
]  # fmt: skip

DISTANCE = [
    Rule("euclidiana : on additionne les carrés des écarts", "distance", [
        *alike("Vous obtenez la distance de Manhattan quand l'entrée dit « euclidiana ». "
               "Reconnaissez-vous ce mot ? Chaque écart est-il au carré, et la racine sur toute la somme ?",
               always_manhattan={METRIC: "True"}),
        *alike("Votre distance euclidienne est fausse. Calculez-la de (1 ; 2) à (4 ; 6) : trouvez-vous 5 ?",
               square_of_sum={EUCLIDEAN: "abs(sum(ecarts))", **EXACT_SUMS},
               doubles_gaps={EUCLIDEAN: "sum(e * 2 for e in ecarts)", **EXACT_SUMS},
               root_of_doubles={EUCLIDEAN: "__import__('math').sqrt(sum(e * 2 for e in ecarts))"},
               gap_of_squares={EUCLIDEAN: "abs(sum(x**2 - y**2 for x, y in zip(a, b))) ** 0.5"},
               gaps_of_squares={EUCLIDEAN: "sum(abs(x**2 - y**2) for x, y in zip(a, b)) ** 0.5"},
               adds_coordinates={EUCLIDEAN: "sum((x + y) ** 2 for x, y in zip(a, b)) ** 0.5"},
               gap_of_norms={EUCLIDEAN: "abs(sum(x * x for x in a) ** 0.5 - sum(y * y for y in b) ** 0.5)"},
               cubes_gaps={EUCLIDEAN: "sum(abs(e) ** 3 for e in ecarts)"},
               largest_gap_for_euclidean={EUCLIDEAN: "max(map(abs, ecarts))"}),
    ], draws.small(classes=[3], metrics=["euclidiana"], k=[1], spare=[1, 2]), slip=True),
    Rule("manhattan : on additionne les écarts, sans leur signe", "distance", [
        *alike("Vous obtenez la distance euclidienne quand l'entrée dit « manhattan ». "
               "La métrique lue arrive-t-elle jusqu'à votre calcul, et que fait-il des écarts ?",
               always_euclidean={METRIC: "False"}),
        *alike("Vos deux métriques sont échangées. Quel mot de l'entrée mène à quelle formule ?",
               swaps_metrics={METRIC: 'metrique != "manhattan"'}),
        *alike("Dans votre distance de Manhattan, un écart négatif peut-il en compenser un positif ?",
               signed_gaps={MANHATTAN: "sum(ecarts)"}, signed_gaps_reversed={MANHATTAN: "-sum(ecarts)"},
               absolute_sum={MANHATTAN: "abs(sum(ecarts))"}),
        *alike("Votre distance de Manhattan est fausse. Calculez-la de (1 ; 6) à (4 ; 2) : trouvez-vous 7 ?",
               largest_gap={MANHATTAN: "max(map(abs, ecarts))"}, last_gap={MANHATTAN: "abs(ecarts[-1])"},
               manhattan_adds={MANHATTAN: "sum(abs(x + y) for x, y in zip(a, b))"},
               gap_of_absolutes={MANHATTAN: "sum(abs(x) - abs(y) for x, y in zip(a, b))"}),
    ], draws.small(classes=[3], metrics=["manhattan"], k=[1], spare=[1, 2]), slip=True),
    Rule("les H coordonnées comptent toutes, telles quelles", "distance", [
        *alike("Certaines coordonnées ne comptent pas. Les H sont-elles toutes lues, et entrent-elles toutes dans la distance ?",
               first_coordinate={"zip(a, b)]": "zip(a, b)][:1]"}, two_coordinates={"zip(a, b)]": "zip(a, b)][:2]"},
               three_coordinates={"zip(a, b)]": "zip(a, b)][:3]"}, skips_last_coordinate={"zip(a, b)]": "zip(a, b)][:-1]"},
               skips_first_coordinate={"zip(a, b)]": "zip(a, b)][1:]"}),
        *alike("Seule la dernière coordonnée compte. Votre boucle ajoute-t-elle chaque écart, ou le remplace-t-elle ?",
               last_coordinate={"zip(a, b)]": "zip(a, b)][-1:]"}, last_square={EUCLIDEAN: "abs(ecarts[-1])"}),
        *alike("Les descripteurs s'utilisent tels quels. Les remettez-vous à l'échelle avant de mesurer ?",
               sums_to_one=normalised("sum(p)"), unit_length=normalised("sum(x * x for x in p) ** 0.5"),
               z_scores=after_reading(RESCALE.format(f"(x - sum(c) / len(c)) / ({DEVIATION} or 1)"))
                        | EXACT_SUMS, min_max=after_reading(RESCALE.format("(x - min(c)) / ((max(c) - min(c)) or 1)"))),
    ], draws.small(classes=[3], dimensions=[4], metrics=["euclidiana"], k=[1], spare=[1, 2])),
    Rule("les distances se comparent sans arrondi", "distance",
         alike("Deux distances proches deviennent égales dans votre programme. Arrondissez-vous les distances, ou les nombres lus ?",
               whole_distances={MEASURE: f"int({MEASURE})"},
               **{f"distance_to_{n}_decimals": {MEASURE: f"round({MEASURE}, {n})"} for n in (0, 1, 2, 3, 4, 6)}),
         draws.close_call, slip=True),
    Rule("les écarts gardent leurs décimales", "distance",
         alike(TRUNCATED, truncates_gaps={"[x - y for": "[int(x - y) for"}), draws.close_call, minor=True, slip=True),
    Rule("un écart est une différence, même entre nombres négatifs", "distance",
         alike("L'écart entre -1 et 1 vaut 2. Prenez-vous la valeur absolue avant la soustraction, ou après ?",
               absolutes_first={MANHATTAN: "sum(abs(abs(x) - abs(y)) for x, y in zip(a, b))"}), minor=True, slip=True),
]  # fmt: skip
