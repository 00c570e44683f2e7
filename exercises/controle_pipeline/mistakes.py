"""The rules of the statement, and the mistakes that break them. Each mistake is an edit of the solution.

Every variant has the same rules and the same mistakes. Following another variant's rule is one of them.
"""

from autograder.authoring import Rule
from exercises.controle_pipeline.draws import Draws
from exercises.controle_pipeline.subject import Subject
from exercises.shared import alike

# The passages of the solution that mistakes replace.
MANHATTAN = "abs(x - xe) + abs(y - ye)"
EUCLIDEAN = "((x - xe) ** 2 + (y - ye) ** 2) ** 0.5"
SORT = "table.sort()"
NEAREST = "table[:k]"
VOTE = "return max(candidates, key=etiquettes.count)"
PREDICTION = "print(predite)"
TRUE_IS_TARGET = "reelle == cible"
PREDICTED_IS_TARGET = "predite == cible"
COUNTS = 'justes, "sur", total'


def rules(subject: Subject, draws: Draws) -> list[Rule]:
    """All the rules of one variant, in the order of the steps."""
    return [
        *_reading(draws),
        *_distance(subject, draws),
        *_neighbours(draws),
        *_vote(subject, draws),
        *_measure(subject, draws),
        *_layout(subject, draws),
    ]


def _reading(draws: Draws) -> list[Rule]:
    return [
        Rule("chaque exemple a deux descripteurs, x et y", "input", [
            *alike("Un seul des deux descripteurs compte dans vos prédictions. Où lisez-vous l'autre, et où sert-il ?",
                   x_only={"int(y)": "0"}, y_only={"int(x)": "0"}),
        ], draws.scattered(k=1, examples=3, tests=2)),
    ]  # fmt: skip


def _distance(subject: Subject, draws: Draws) -> list[Rule]:
    asked, other = (MANHATTAN, EUCLIDEAN) if subject.is_manhattan else (EUCLIDEAN, MANHATTAN)
    return [
        Rule("la distance est celle de l'énoncé", "distance", [
            *alike("Vos voisins sont ceux de l'autre distance du cours. Laquelle l'énoncé demande-t-il ?",
                   other_distance={asked: other}),
            *alike("Un écart négatif diminue votre distance. Deux écarts de signes contraires peuvent-ils se compenser ?",
                   signed_gaps={asked: "(x - xe) + (y - ye)"}, gaps_added_first={asked: "abs(x - xe + y - ye)"}),
            *alike("Un écart compare le même descripteur de deux exemples. Quels nombres soustrayez-vous ?",
                   mixed={"x - xe": "x - y", "y - ye": "xe - ye"}),
        ], draws.scattered(k=1, examples=3, tests=2)),
    ]  # fmt: skip


def _neighbours(draws: Draws) -> list[Rule]:
    return [
        Rule("les voisins sont les exemples les plus proches", "neighbours", [
            *alike("Vos voisins sont toujours les premiers exemples lus. Les choisissez-vous par distance ?",
                   unsorted={SORT: "sorted(table)"}),
            *alike("Vous gardez les exemples les plus lointains. Dans quel sens triez-vous ?",
                   farthest={SORT: "table.sort(reverse=True)"}),
            *alike("L'exemple le plus proche ne vote pas. À quel indice commence une liste ?",
                   skips_nearest={NEAREST: "table[1 : k + 1]"}),
            *alike("Chaque prédiction subit l'effet des précédentes. Votre table des distances repart-elle à vide ?",
                   table_kept={"y, k):": "y, k, table=[]):", "    table = []\n": ""}),
        ], draws.scattered(k=1, examples=3, tests=2)),
        Rule("exactement k voisins votent", "neighbours", [
            *alike("Votre prédiction est toujours celle du plus proche voisin. Où k intervient-il ?",
                   always_one={NEAREST: "table[:1]"}),
            *alike("Votre nombre de voisins ne suit pas k. Utilisez-vous la valeur lue dans l'entrée ?",
                   always_three={NEAREST: "table[:3]"}),
            *alike("Tous les exemples votent. Où ne gardez-vous que les k premiers ?", everyone={NEAREST: "table"}),
            *alike("Un voisin de trop vote. Avec k = 3, quels indices prenez-vous ?", one_more={NEAREST: "table[: k + 1]"}),
            *alike("Il manque un voisin au vote. Avec k = 3, quels indices prenez-vous ?", one_fewer={NEAREST: "table[: k - 1]"}),
        ], draws.scattered(k=5, examples=7, tests=2)),
    ]  # fmt: skip


def _vote(subject: Subject, draws: Draws) -> list[Rule]:
    def among(classes: str) -> dict[str, str]:
        """The vote, where a tie goes to the leader that comes first in this expression."""
        return {"max(candidates,": f"max({classes},"}

    is_tied = "sum(etiquettes.count(c) == max(map(etiquettes.count, candidates)) for c in dict.fromkeys(candidates)) > 1"
    end = "premier" if subject.first_wins else "dernier"
    return [
        Rule("la classe qui a le plus de voix gagne", "vote", [
            *alike("Vous élisez une classe qui a peu de voix. Cherchez-vous un minimum ou un maximum ?",
                   fewest_votes={"return max(": "return min("}),
            *alike("Votre gagnante ne dépend pas du nombre de voix. Comptez-vous les voix, et comparez-vous ces comptes ?",
                   first_name={VOTE: "return min(etiquettes)"}, last_name={VOTE: "return max(etiquettes)"}),
        ], draws.ballot(5)),
        Rule("à égalité de voix, l'ordre alphabétique départage les classes en tête", "vote", [
            *alike(f"En cas d'égalité, l'énoncé fait gagner la classe qui vient en {end} dans l'ordre alphabétique. Et vous ?",
                   other_end=among("candidates[::-1]")),
            *alike("En cas d'égalité, votre choix dépend de l'ordre des voisins. Quel ordre l'énoncé demande-t-il de suivre ?",
                   tie_to_nearest=among("etiquettes"), tie_to_farthest=among("etiquettes[::-1]")),
            *alike("En cas d'égalité, vous suivez toujours le même ordre des classes. Est-ce celui de la règle du vote ?",
                   tie_to_first_listed=among(repr(subject.classes)), tie_to_last_listed=among(repr(subject.classes[::-1]))),
            *alike("En cas d'égalité, votre gagnante peut avoir moins de voix que les autres. Parmi lesquelles choisissez-vous ?",
                   tie_among_all={VOTE: f"if {is_tied}:\n        return candidates[0]\n    {VOTE}"}),
        ], draws.ballot(5), slip=True),
    ]  # fmt: skip


def _measure(subject: Subject, draws: Draws) -> list[Rule]:
    asked, other = TRUE_IS_TARGET, PREDICTED_IS_TARGET
    if not subject.is_recall:
        asked, other = other, asked
    return [
        Rule("A et B ne comptent que les exemples de test demandés", "measure", [
            *alike("Vous confondez le rappel et la précision. Pour compter B, faut-il regarder la classe réelle, ou la classe prédite ?",
                   other_measure={asked: other}),
            *alike("Vous mesurez l'exactitude, sur toutes les classes. Où la classe cible intervient-elle ?",
                   accuracy={asked: "True"}),
            *alike("Votre B compte tous les exemples de test. Lesquels l'énoncé demande-t-il de compter ?",
                   over_all_tests={COUNTS: 'justes, "sur", len(test)'}),
            *alike("Votre A compte aussi des exemples bien classés des autres classes. Parmi lesquels faut-il compter ?",
                   all_right_ones={"        if predite == reelle:\n            ": "    if predite == reelle:\n        "}),
            *alike("Votre B oublie les exemples bien classés. A est-il une partie de B ?",
                   errors_only={COUNTS: 'justes, "sur", total - justes'}),
            *alike("Seul le dernier exemple de test est compté. Où vos compteurs partent-ils de zéro ?",
                   counters_reset={PREDICTION: f"{PREDICTION}\n    justes, total = 0, 0"}),
        ], draws.plain_predictions),
    ]  # fmt: skip


def _layout(subject: Subject, draws: Draws) -> list[Rule]:
    keyword = f'"{subject.keyword}"'
    return [
        Rule("la sortie suit le format demandé", "format", [
            *alike("Votre dernière ligne ne s'écrit pas comme dans l'énoncé. Quels mots et quels signes diffèrent ?",
                   colon={keyword: f'"{subject.keyword}:"'}, no_keyword={f"{keyword}, ": ""}, slash={'"sur"': '"/"'}),
            *alike("Chaque prédiction doit être seule sur sa ligne. Qu'affichez-vous d'autre ?",
                   with_truth={PREDICTION: "print(reelle, predite)"}),
        ], draws.plain_predictions),
    ]  # fmt: skip
