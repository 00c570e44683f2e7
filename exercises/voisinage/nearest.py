"""The types of the k nearest."""

from collections.abc import Mapping
from random import Random

from autograder.authoring import Exercise, Mistake, Rule, Sample, Step
from exercises.shared import ALREADY_TAKEN, OWN_WORK, alike

Table = list[tuple[float, str]]

TYPES = ["Eau", "Feu", "Plante", "Roche"]


def table_of(rng: Random, distances: list[float]) -> tuple[Table, int]:
    return [(distance, rng.choice(TYPES)) for distance in distances], rng.randint(1, len(distances))


def draw(rng: Random, size: int) -> tuple[Table, int]:
    """No two distances are equal, so that a wrong tie rule fails only the cases that are about ties."""
    return table_of(
        rng, [float(n) for n in rng.sample(range(12 * size), rng.randint(size + 1, 2 * size + 2))]
    )


def tied(rng: Random, size: int) -> tuple[Table, int]:
    values = [float(n) for n in rng.sample(range(1, 10 * size), size + 1)]
    table, k = table_of(rng, rng.choices(values, k=rng.randint(size + 2, 2 * size + 2)))
    return table, max(k, size)


def close(rng: Random, size: int) -> tuple[Table, int]:
    start = 10_000 * rng.randint(1, 9)
    table, _ = table_of(rng, [n / 10_000 for n in rng.sample(range(start, start + 40), size + 4)])
    return table, size + 2


def far(rng: Random, size: int) -> tuple[Table, int]:
    """Beyond any number that a search for the minimum might start from."""
    table, _ = table_of(rng, [float(rng.randint(1, 99) * 10**power) for power in rng.sample(range(10), 10)])
    return table, 9


def crowded(rng: Random, size: int) -> tuple[Table, int]:
    """Long enough, and with enough ties, for any unstable sort to show."""
    table, _ = table_of(rng, rng.choices([float(n) for n in rng.sample(range(30), 4)], k=40))
    return table, rng.randint(12, 20)


def everyone(rng: Random, size: int) -> tuple[Table, int]:
    table, _ = draw(rng, size)
    return table, len(table)


def nearest_only(rng: Random, size: int) -> tuple[Table, int]:
    return draw(rng, size)[0], 1


SORT = "sorted(tab_distance, key=clef_tri)"
WHOLE_COUPLES = "Vous renvoyez des couples entiers. Quelle partie de chacun faut-il garder ?"
SELECTION_SORT = """tab_trie = list(tab_distance)
    for i in range(len(tab_trie)):
        j = min(range(i, len(tab_trie)), key=lambda j: tab_trie[j][0])
        tab_trie[i], tab_trie[j] = tab_trie[j], tab_trie[i]"""
# The nearest of those not yet taken, k times. Pupils' versions differ in what they do when none is left.
SEARCH = """
def kpp_voisins(tab_distance, k):
    pris = []
    for _ in range(k):
        restants = [c for c in tab_distance if {is_new}]
        pris.append(min(restants{fallback}, key=clef_tri))
    return [c[1] for c in pris]
"""
NONE_LEFT = {
    "raises": "",
    "none": " or [None]",
    "repeats": " or pris[-1:]",
    "blank": " or [(0, '')]",
    "no-type": " or [(0, None)]",
}
NOT_YET_TAKEN = [
    Mistake(f"taken-{kept}-{ending}", ALREADY_TAKEN, SEARCH.format(is_new=is_new, fallback=fallback))
    for kept, is_new in {"couples": "c not in pris", "distances": "c[0] not in dict(pris)"}.items()
    for ending, fallback in NONE_LEFT.items()
]


def sorting(expression: str) -> Mapping[str, str]:
    return {SORT: expression}


EXERCISE = Exercise(
    name="kpp_voisins",
    default_cases=False,
    draw=draw,
    steps=[
        Step("sort", "le tri", "Affichez les couples dans l'ordre où vous les prenez. Les distances sont-elles croissantes ?"),
        Step("keep", "les k premiers", "Votre résultat contient-il exactement k types, et rien que des types ?"),
        Step("ties", "les distances égales",
             "Affichez les couples que vous gardez. Sont-ils les k plus proches et, à distance égale, "
             "dans l'ordre de la liste reçue ?"),
    ],
    scale={"sort": 2.5, "keep": 2, "ties": 1.5},
    rules=[
        Rule("les voisins vont du plus proche au plus lointain", "sort", [
            Mistake("unsorted", "Vous prenez les k premiers couples de la liste reçue. "
                    "Utilisez-vous bien une liste triée ?", sorting("tab_distance")),
            Mistake("farthest", "Vous gardez les plus lointains. Dans quel sens triez-vous ?",
                    sorting("sorted(tab_distance, key=clef_tri, reverse=True)")),
            Mistake("by-type", "Vos couples sont rangés par ordre alphabétique du type. Sur quoi faut-il trier ?",
                    sorting("sorted(tab_distance, key=lambda couple: couple[1])")),
            Mistake("last-of-sorted",
                    "Vous gardez les plus lointains. À quel bout de la liste triée sont les plus proches ?",
                    {"[:k]": "[-k:]"}),
            Mistake("same-minimum",
                    "Vous reprenez k fois le plus proche voisin. Comment l'écarter une fois qu'il est choisi ?",
                    sorting("[min(tab_distance, key=clef_tri)] * k")),
            Mistake("cut-first", "Les plus proches sont peut-être en fin de liste. "
                    "Faut-il couper avant de trier, ou après ?", sorting("sorted(tab_distance[:k], key=clef_tri)")),
            Mistake("minimum-not-updated", "Vous prenez les couples en partant de la fin. Si vous cherchez un minimum, "
                    "que devient la distance à battre quand vous en trouvez une plus petite ?",
                    sorting("tab_distance[::-1]")),
            Mistake("key-unnamed", "sorted ne reconnaît une clé de tri que si l'on nomme ce paramètre. "
                    "Comment le cours l'écrit-il ?", {"key=": ""}),
            Mistake("key-called", "Python appelle comme une fonction ce qui n'en est pas une. "
                    "Avez-vous mis des parenthèses après la clé de tri, ou à la place de crochets ?",
                    sorting("sorted(tab_distance, key=clef_tri(tab_distance))")),
            Mistake("key-called-empty",
                    "Avec des parenthèses, vous appelez vous-même la clé de tri, sans lui donner de couple. "
                    "Qui doit l'appeler, vous ou sorted ?", sorting("sorted(tab_distance, key=clef_tri())")),
        ]),
        Rule("la liste reçue n'est pas modifiée", "sort", [
            Mistake("in-place", "Votre tri dérange la liste reçue. Quelle façon de trier fabrique une nouvelle liste ?",
                    {f"tab_trie = {SORT}": "tab_distance.sort(key=clef_tri)\n    tab_trie = tab_distance"}),
            Mistake("sort-returns-none", "Vos crochets s'appliquent à une valeur qui n'est pas une liste. D'où vient-elle ? "
                    "Rappel : la méthode sort renvoie None.", sorting("tab_distance.sort(key=clef_tri)")),
        ]),
        Rule("on garde exactement k voisins", "keep", [
            Mistake("one-short", "Il manque le dernier voisin. Où s'arrête votre sélection ?", {"[:k]": "[: k - 1]"}),
            Mistake("one-more", "Il y a un voisin de trop. Où s'arrête votre sélection ?", {"[:k]": "[: k + 1]"}),
            Mistake("from-one", "Le plus proche voisin manque. Quel est son indice ?", {"[:k]": "[1 : k + 1]"}),
            Mistake("the-rest", "Vous gardez tout, sauf les k premiers. De quel côté des deux-points va k ?",
                    {"[:k]": "[k:]"}),
            Mistake("radius", "k est-il une distance à ne pas dépasser, ou un nombre de voisins ?",
                    {"tab_trie[:k]": "[c for c in tab_trie if c[0] <= k]"}),
            Mistake("types-once",
                    "Chaque type n'apparaît qu'une fois. Deux voisins du même type comptent-ils pour un, ou pour deux ?",
                    {"return types": "return list(dict.fromkeys(types))"}),
            *alike("Votre nombre de voisins ne change pas avec k. Utilisez-vous ce paramètre ?",
                   always_three={"[:k]": "[:3]"}, always_five={"[:k]": "[:5]"}),
            *alike("Vous renvoyez un seul type. Combien l'énoncé en demande-t-il, et sous quelle forme ?",
                   kth_only={"return types": "return types[-1]"}, first_only={"return types": "return types[0]"}),
            Mistake("all", "Vous renvoyez tous les types. Où utilisez-vous k ?", {"[:k]": ""}),
            Mistake("early-return", "Vous ne renvoyez qu'un voisin. Votre return est-il dans la boucle ou après elle ?",
                    {"    return types": "        return types"}),
        ]),
        Rule("le résultat ne contient que les types", "keep", [
            Mistake("couples", WHOLE_COUPLES, {"append(couple[1])": "append(couple)"}),
            Mistake("couples-unkeyed", WHOLE_COUPLES, {"append(couple[1])": "append(couple)", ", key=clef_tri": ""}),
            Mistake("letters", "Vos types sont découpés en lettres. Comment ajoute-t-on un seul élément à une liste ?",
                    {"types.append(couple[1])": "types += couple[1]"}),
            Mistake("as-dictionary", "Un couple n'est pas un dictionnaire. À quel indice se trouve son type ?",
                    {"couple[1]": 'couple["type"]'}),
            Mistake("distances", "Vous renvoyez les distances. À quel indice du couple se trouve le type ?",
                    {"append(couple[1])": "append(couple[0])"}),
        ]),
        Rule("à distance égale, le premier couple de la liste passe devant", "ties", [
            Mistake("whole-couple", "À distance égale, votre tri suit l'ordre alphabétique des types. "
                    "Que doit-il comparer, et rien d'autre ?", sorting("sorted(tab_distance)")),
            Mistake("last-first", "À distance égale, vous placez en tête le dernier couple lu. "
                    "Lequel l'énoncé demande-t-il ?", sorting("sorted(tab_distance[::-1], key=clef_tri)")),
            Mistake("selection-sort", "Votre tri n'est pas stable. Quand il échange deux couples, "
                    "que devient l'ordre de ceux qui sont à la même distance ?", {f"tab_trie = {SORT}": SELECTION_SORT}),
            Mistake("dictionary", "Deux couples à la même distance n'en font plus qu'un. "
                    "La distance vous sert-elle de clé de dictionnaire ?", sorting("sorted(dict(tab_distance).items())")),
        ], draw=tied),
        Rule("deux couples à la même distance restent deux voisins", "ties", [
            *NOT_YET_TAKEN,
            *alike(ALREADY_TAKEN, couples_once=sorting(f"list(dict.fromkeys({SORT}))"),
                   distances_once=sorting("sorted(dict(tab_distance[::-1]).items())")),
            Mistake("index-of", "Quand deux distances sont égales, laquelle retrouvez-vous ? Chercher par valeur donne toujours la première.",
                    sorting("[next(c for c in tab_distance if c[0] == d) for d, _ in sorted(tab_distance)]")),
        ], draw=tied),
    ],
    right={
        "comprehension": """
def kpp_voisins(tab_distance, k):
    return [etiquette for _, etiquette in sorted(tab_distance, key=lambda c: c[0])][:k]
""",
        "k minima": """
def kpp_voisins(tab_distance, k):
    restants = list(tab_distance)
    types = []
    while len(types) < k:
        meilleur = 0
        for i in range(len(restants)):
            if restants[i][0] < restants[meilleur][0]:
                meilleur = i
        types.append(restants.pop(meilleur)[1])
    return types
""",
    },
    examples={"l'exemple de l'énoncé": ([(7.5, "Feu"), (2.0, "Roche"), (9.0, "Eau"), (4.5, "Feu")], 2)},
    samples=[
        Sample("k vaut 1", size=2, draw=nearest_only),
        *[Sample("k vaut la longueur de la liste", size=5, draw=everyone, step="sort")] * 2,
        *[Sample("des distances très proches", size=3, draw=close)] * 2,
        *[Sample("de très grandes distances", draw=far)] * 2,
        Sample("plusieurs distances égales", size=4, draw=tied),
        Sample("une longue liste"),
        *[Sample("une longue liste, avec beaucoup de distances égales", draw=crowded, step="ties")] * 3,
    ],
    forbidden=OWN_WORK,
)  # fmt: skip
