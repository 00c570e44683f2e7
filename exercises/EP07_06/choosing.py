"""The rules and mistakes of choosing the neighbours and of their vote."""

from autograder.authoring import Rule
from exercises.EP07_06 import draws
from exercises.EP07_06.edits import (
    COUNT,
    NEAREST,
    SORT,
    TABLE,
    VOTE,
    Edit,
    after_reading,
    neighbours,
    vote,
)
from exercises.shared import ALREADY_TAKEN, alike

SELECTION_SORT = """for i in range(min(k, len(table))):
        j = min(range(i, len(table)), key=lambda j: table[j][0])
        table[i], table[j] = table[j], table[i]"""
EXCHANGE_SORT = """for i in range(min(k, len(table))):
        for j in range(i + 1, len(table)):
            if table[j][0] < table[i][0]:
                table[i], table[j] = table[j], table[i]"""
BY_INDEX = """distances = [d for d, _ in table]
    table = [table[distances.index(d)] for d in sorted(distances)]"""
SORT_IN_PLACE = "apprentissage.sort(key=lambda e: distance(point, e[1], metrique))"
CENTROIDS = """
groupes = {c: [p for nom, p in apprentissage if nom == c] for c in classes}
apprentissage = [(c, [sum(x) / len(x) for x in zip(*g)]) for c, g in groupes.items() if g]
k = 1
"""


def first(count: str) -> Edit:
    return {"table[:k]": f"table[: {count}]"}


def sorted_by(key: str) -> Edit:
    return {SORT: f"table.sort(key=lambda couple: {key})"}


def then(code: str) -> Edit:
    """Change the table once it is sorted."""
    return {SORT: f"{SORT}\n    {code}"}


def weighted(weight: str) -> Edit:
    voices = f"sum({weight} for rang, (d, nom) in enumerate(proches) if nom == c)"
    return vote(f"return max(classes, key=lambda c: {voices})")


def tie_goes_to(winner: str) -> Edit:
    return vote(f"return tete[0] if len(tete) == 1 else {winner}")


def first_to_reach(comparison: str) -> Edit:
    return vote(
        "record = 0",
        "for i, nom in enumerate(etiquettes):",
        f"    if etiquettes[: i + 1].count(nom) {comparison} record:",
        "        gagnante, record = nom, etiquettes[: i + 1].count(nom)",
        "return gagnante",
    )


WHICH_FIRST = "À distance égale, quel exemple votre tri garde-t-il ? "

NEIGHBOURS = [
    Rule("les voisins sont les exemples les plus proches, même à distance 0", "neighbours", [
        *alike("Vous gardez les exemples les plus lointains. Dans quel sens triez-vous, et quel bout prenez-vous ?",
               farthest=sorted_by("-couple[0]"), last_of_sorted={"table[:k]": "table[-k:]"}),
        *alike("Vos voisins sont toujours les premiers exemples lus. Les choisissez-vous par distance ? "
               "Chaque distance repart-elle de zéro ?", unsorted={SORT: "sorted(table)"}),
        *alike("Vos voisins dépendent du nom des classes, avant les distances. Sur quoi triez-vous ?",
               sorts_by_name=sorted_by("couple[1]"), sorts_by_name_first=sorted_by("couple[::-1]")),
        *alike("L'exemple le plus proche ne vote pas. À quel indice commence une liste ?",
               skips_nearest={"table[:k]": "table[1 : k + 1]"}, starts_at_one={"table[:k]": "table[1:k]"}),
        *alike("Un exemple à distance 0 est un voisin comme un autre. L'écartez-vous ?",
               skips_zero=then("table = [couple for couple in table if couple[0] > 0]")),
        *alike("Vos distances sont triées comme du texte, où 10 vient avant 9. Sont-elles restées des nombres ?",
               sorts_text=sorted_by("str(couple[0])")),
    ], draws.small(classes=[3], k=[1], spare=[2, 3], value=lambda rng, size: 3 * rng.randint(0, 1 + size))),
    Rule("exactement k voisins votent", "neighbours", [
        *alike("Votre prédiction est toujours celle du plus proche voisin. Où k intervient-il ?", always_one=first("1")),
        *alike("Votre nombre de voisins ne suit pas k. Utilisez-vous la valeur lue dans l'entrée ?",
               always_three=first("3"), always_five=first("5"), at_most_three=first("min(k, 3)"),
               at_most_classes=first("min(k, len(classes))"), at_most_dimension=first("min(k, len(point))"),
               half_of_k=first("k // 2 + 1")),
        *alike("Tous les exemples votent. Où ne gardez-vous que les k premiers ?", everyone=first("None")),
        *alike("Un voisin de trop vote. Avec k = 3, quels indices prenez-vous ?", one_more=first("k + 1"),
               one_more_strictly=neighbours("[table[i][1] for i in range(k + 1)]")),
        *alike("Il manque un voisin au vote. Avec k = 3, quels indices prenez-vous ?", one_fewer=first("k - 1"),
               one_fewer_but_one=first("max(1, k - 1)")),
        *alike("Ce sont les exemples qui sont voisins, et une classe peut en fournir plusieurs. Que comparez-vous ?",
               centroids=after_reading(CENTROIDS),
               one_per_class=neighbours("list(dict.fromkeys(nom for _, nom in table))[:k]")),
    ], draws.small(classes=[2], k=[3, 5, 7], spare=[1, 2], tests=[1])),
    Rule("k peut être pair, et valoir N", "neighbours", [
        *alike("k peut être pair. Le modifiez-vous dans ce cas ?", even_k_down=first("k - 1 + k % 2"),
               even_k_up=first("k + 1 - k % 2")),
        *alike("Quand k vaut N, tous les exemples votent. En laissez-vous un de côté ?",
               never_all=first("min(k, max(1, len(table) - 1))")),
    ], draws.small(k=[2], spare=[0, 1], tests=[1, 2]), slip=True),
    Rule("à distance égale, le premier exemple lu passe devant", "neighbours", [
        *alike(WHICH_FIRST + "Quand il trie des couples, Python compare aussi leur second élément.",
               ties_by_name=sorted_by("couple"), ties_by_class=sorted_by("(couple[0], classes.index(couple[1]))"),
               ties_by_point={
                                 TABLE: TABLE.replace("apprentissage", "sorted(apprentissage, key=lambda e: e[1])")
                             }),
        *alike(WHICH_FIRST + "Le vôtre préfère le dernier lu.", ties_to_last={SORT: f"table.reverse(); {SORT}"}),
        *alike("Même si d'autres exemples sont aussi proches que le k-ième, seuls k votent. Combien en gardez-vous ?",
               keeps_all_tied=neighbours("[nom for d, nom in table if d <= table[k - 1][0]]")),
    ], draws.small(classes=[2], k=[1], spare=[1, 2], tests=[1]), slip=True),
    Rule("deux exemples à la même distance restent deux voisins, dans l'ordre de lecture", "neighbours", [
        *alike("Deux exemples peuvent être à la même distance. Une distance suffit-elle à retrouver son exemple ?",
               keyed_by_distance={SORT: "table = sorted(dict(table).items())"},
               first_of_each_distance={SORT: "table = sorted(dict(table[::-1]).items())"}, found_by_index={SORT: BY_INDEX},
               set_of_pairs={SORT: "table = sorted(set(table))"}),
        *alike(ALREADY_TAKEN, pairs_once=then("table = list(dict.fromkeys(table))")),
        *alike(WHICH_FIRST
               + "Un tri qui n'est pas stable peut faire passer un exemple derrière un autre, lu après lui.",
               selection_sort={SORT: SELECTION_SORT}, exchange_sort={SORT: EXCHANGE_SORT}),
    ], draws.small(classes=[2], k=[3], spare=[1, 2], tests=[1], value=lambda rng, _: rng.randint(0, 3)), slip=True),
    Rule("chaque exemple de test repart des mêmes exemples d'apprentissage", "neighbours", [
        *alike("Chaque prédiction subit l'effet des précédentes. Votre table des distances repart-elle à vide ?",
               table_kept={"metrique, k):": "metrique, k, table=[]):", "table = [(": "table += [("}),
        *alike("Chaque prédiction subit l'effet des précédentes. La liste des exemples "
               "d'apprentissage est-elle la même, dans le même ordre, après chaque prédiction ?",
               sorts_examples={TABLE: f"{SORT_IN_PLACE}\n    {TABLE}"},
               uses_up_examples={
                                    NEAREST: "for e in sorted(apprentissage, key=lambda e: distance(point, e[1], metrique))[:k]:\n"
                                    f"        apprentissage.remove(e)\n    {NEAREST}"
                                }, learns_truth={COUNT: f"{COUNT}; apprentissage.append((reelle, point))"},
               learns_prediction={COUNT: f"{COUNT}; apprentissage.append((predite, point))"}),
        *alike("Les exemples de test ne sont pas des voisins. Les rangez-vous avec ceux d'apprentissage ?",
               tests_are_neighbours=after_reading("apprentissage = apprentissage + test")),
    ], draws.small(classes=[2], k=[1], spare=[1, 2], tests=[2, 3])),
    Rule(
        "les nombres et les distances peuvent être très grands",
        "neighbours",
        alike(
            "Une distance peut dépasser toute « grande valeur » choisie d'avance. D'où part votre minimum ?",
            **{
                f"ceiling_{ceiling}": then(
                    f"table = [c for c in table if c[0] < {ceiling}] or [(0, classes[0])]"
                )
                for ceiling in (100, 1000, 10**6)
            },
        ),
        draws.large_values,
        slip=True,
    ),
]  # fmt: skip

ON_A_TIE = "En cas d'égalité des voix, "
DECLARED = " Quel ordre l'énoncé demande-t-il de suivre ?"

VOTES = [
    Rule("chaque voisin a une voix, et la classe qui en a le plus gagne", "vote", [
        *alike("Vos voisins proches pèsent plus que les autres. Combien de voix l'énoncé donne-t-il à chacun ?",
               weighs_by_distance=weighted("1 / (d + 1e-9)"), weighs_by_distance_strictly=weighted("1 / d"),
               weighs_by_square=weighted("1 / (d * d + 1e-9)"), weighs_softly=weighted("1 / (1 + d)"),
               weighs_by_rank=weighted("len(proches) - rang")),
        *alike("Vous élisez une classe qui a peu de voix. Cherchez-vous un minimum ou un maximum ?",
               fewest_votes={VOTE: VOTE.replace("max", "min")},
               fewest_among_voted=vote("return min((c for c in classes if c in etiquettes), key=etiquettes.count)")),
        *alike("Votre gagnante ne dépend pas du nombre de voix. Comptez-vous les voix, et comparez-vous ces comptes ?",
               votes_not_added={VOTE: "return max(classes, key=lambda c: c in etiquettes)"},
               largest_name={VOTE: "return max(etiquettes)"},
               record_not_updated={VOTE: "return [c for c in classes if c in etiquettes][-1]"},
               last_neighbour={VOTE: "return etiquettes[-1]"}),
        *alike("Avec trois classes, on peut gagner sans dépasser la moitié des voix. L'exigez-vous ?",
               majority_or_nearest=vote("return tete[0] if 2 * etiquettes.count(tete[0]) > k else etiquettes[0]"),
               majority_or_first=vote("return tete[0] if 2 * etiquettes.count(tete[0]) > k else classes[0]")),
        *alike("Il peut y avoir plus de deux classes. Chacune peut-elle gagner votre vote ?",
               two_classes={VOTE: VOTE.replace("classes", "classes[:2]")},
               last_class_left_out={VOTE: VOTE.replace("classes", "classes[:-1] or classes")}),
    ], draws.ballot(classes=[4], k=[4, 5])),
    Rule("à égalité de voix, la classe déclarée en premier gagne", "vote", [
        *alike(ON_A_TIE + "votre choix dépend de l'ordre des voisins." + DECLARED,
               tie_to_nearest=vote("return max(etiquettes, key=etiquettes.count)"),
               tie_to_first_to_reach=first_to_reach(">"), tie_to_last_to_reach=first_to_reach(">="),
               tie_to_last_seen=tie_goes_to("[c for c in dict.fromkeys(etiquettes) if c in tete][-1]"),
               tie_to_nearest_of_all=tie_goes_to("etiquettes[0]")),
        *alike(ON_A_TIE + "vous départagez par les distances." + DECLARED,
               tie_to_closer_class=tie_goes_to("min(tete, key=lambda c: sum(d for d, n in proches if n == c))")),
        *alike(ON_A_TIE + "vous suivez l'alphabet." + DECLARED, tie_alphabetical=tie_goes_to("min(tete)"),
               tie_reverse_alphabetical=tie_goes_to("max(tete)")),
        *alike(ON_A_TIE + "vous gardez la dernière classe. Un score égal doit-il remplacer le meilleur ?",
               tie_to_last_declared=tie_goes_to("tete[-1]")),
        *alike(ON_A_TIE + "votre choix suit l'ordre d'un ensemble (set), qui est arbitraire." + DECLARED,
               tie_by_set={VOTE: "return max(set(etiquettes), key=etiquettes.count)"}),
        *alike(ON_A_TIE + "votre choix dépend des exemples, et non de la première ligne." + DECLARED,
               tie_to_first_trained=tie_goes_to("next(nom for nom, _ in apprentissage if nom in tete)"),
               tie_to_truth=tie_goes_to("reelle if reelle in tete else tete[0]")),
    ], draws.ballot(classes=[3], k=[2, 3]), slip=True),
    Rule("seules les classes en tête sont départagées", "vote",
         alike(ON_A_TIE
               + "votre gagnante peut avoir moins de voix que les autres. Parmi lesquelles choisissez-vous ?",
               tie_to_first_class=tie_goes_to("classes[0]"),
               tie_to_first_voted=tie_goes_to("next(c for c in classes if c in etiquettes)")),
         draws.ballot(classes=[3], k=[5]), slip=True),
    Rule("les voix repartent de zéro pour chaque exemple de test", "vote",
         alike("Chaque prédiction subit l'effet des précédentes. Où vos compteurs de voix repartent-ils de zéro ?",
               votes_kept={
                              "(etiquettes, classes):": "(etiquettes, classes, urne=[]):",
                              VOTE: "urne += etiquettes\n    return max(classes, key=urne.count)",
                          }), draws.small(classes=[2], k=[1], spare=[1], tests=[2])),
]  # fmt: skip
