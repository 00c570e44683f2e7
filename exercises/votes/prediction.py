"""The three steps of k-NN, chained."""

from collections.abc import Mapping
from random import Random

from autograder.authoring import Draw, Exercise, Mistake, Rule, Sample, Step
from exercises.shared import only_given, unshrunk
from exercises.votes.ballots import leaders
from voisins.donnees.pokemons import table_pokemons


def drawing(ks: range, speeds: range = range(5, 75), defences: range = range(30, 150)) -> Draw:
    def draw(rng: Random, size: int) -> tuple[dict[str, int], int]:
        return {"vitesse": rng.choice(speeds), "defense": rng.choice(defences)}, rng.choice(ks[: 3 * size])

    return draw


def ranking(pokemon: Mapping[str, int]) -> list[tuple[int, str]]:
    return sorted(
        (
            (known["vitesse"] - pokemon["vitesse"]) ** 2 + (known["defense"] - pokemon["defense"]) ** 2,
            known["type"],
        )
        for known in table_pokemons
    )


def close_vote(winner: str, k: int, *, nearest_wins: bool) -> Sample:
    """Won by one voice, the k-th: a neighbour lost, added or miscounted can change the prediction."""

    def draw(rng: Random, size: int) -> tuple[dict[str, int], int]:
        rng = unshrunk(rng)
        while True:
            pokemon = {"vitesse": rng.randint(5, 120), "defense": rng.randint(20, 210)}
            votes = [label == winner for _, label in ranking(pokemon)]
            if sum(votes[:k]) == k // 2 + 1 and votes[k - 1] and not votes[k] and votes[0] == nearest_wins:
                return pokemon, k

    return Sample(f"{winner} gagne d'une voix, avec k = {k}", draw=draw)


def on_an_exception(rng: Random, size: int) -> tuple[dict[str, int], int]:
    """The place of a Pokémon whose nearest neighbour is of the other type."""
    places = [{"vitesse": known["vitesse"], "defense": known["defense"]} for known in table_pokemons]
    return rng.choice([place for place in places if len({label for _, label in ranking(place)[:2]}) == 2]), 1


def fair(pokemon: Mapping[str, int], k: int) -> bool:
    """Neither equal distances nor a tied vote decide: `element_majoritaire` has no tie rule."""
    ranked = ranking(pokemon)
    clear_cut = k == len(ranked) or ranked[k - 1][0] < ranked[k][0]
    return clear_cut and len(leaders([label for _, label in ranked[:k]])) == 1


NEIGHBOURS = "kpp_voisins(tab_distance, k)"
VOTE = "element_majoritaire(k_voisins)"
FIXED_K = "Votre prédiction ne change pas avec k. Utilisez-vous le paramètre k, ou un nombre fixé ?"
CLOSE_VOTES = [
    close_vote(winner, k, nearest_wins=nearest_wins)
    for winner, k, nearest_wins in [
        ("Feu", 3, True),
        ("Roche", 3, False),
        ("Feu", 5, False),
        ("Feu", 5, True),
        ("Roche", 5, True),
        ("Feu", 9, False),
        ("Roche", 9, True),
        ("Feu", 13, False),
        ("Roche", 15, True),
    ]
]

EXERCISE = Exercise(
    name="prediction_kpp",
    default_cases=False,
    draw=drawing(range(1, 20, 2)),
    steps=[
        Step("distances", "les distances", "Calculez-vous les distances au Pokémon reçu ? Affichez-les."),
        Step("neighbours", "les voisins", "Affichez la liste qui vote. Contient-elle bien k types ?"),
        Step("vote", "le vote", "Renvoyez-vous un seul type, celui qui a le plus de voix parmi les k voisins ?"),
    ],
    scale={"distances": 0.5, "neighbours": 1.5, "vote": 2},
    skips={"nearest-only": ["neighbours", "vote"]},
    rules=[
        Rule("on part des distances au nouveau Pokémon", "distances", [
            Mistake("coordinates", "table_distance attend le Pokémon lui-même, un dictionnaire. Que lui donnez-vous ?",
                    {"table_distance(nouveau_pok)": "table_distance(tuple(nouveau_pok.values()))"}),
            Mistake("no-distances", "kpp_voisins attend des couples (distance, type). Quelle fonction les calcule ?",
                    {"table_distance(nouveau_pok)": "table_pokemons"}),
        ]),
        Rule("le nombre de voisins est k", "neighbours", [
            Mistake("nearest-only", "Seul le plus proche voisin décide. Vos k voisins votent-ils tous ?",
                    {VOTE: "k_voisins[0]"}),
            Mistake("one-more", "Un voisin de trop vote. Combien en demandez-vous à kpp_voisins ?",
                    {NEIGHBOURS: "kpp_voisins(tab_distance, k + 1)"}),
            Mistake("always-three", FIXED_K, {NEIGHBOURS: "kpp_voisins(tab_distance, 3)"}),
            Mistake("always-five", FIXED_K, {NEIGHBOURS: "kpp_voisins(tab_distance, 5)"}),
        ], minor=True),
        Rule("seuls les plus proches votent", "neighbours", [
            Mistake("everyone", "Vous prédisez toujours Feu, le type le plus courant de la table. "
                    "Qui vote, dans votre fonction ?", {NEIGHBOURS: "[couple[1] for couple in tab_distance]"}),
        ]),
        Rule("le résultat est le type majoritaire", "vote", [
            Mistake("no-vote", "Vous renvoyez la liste des voisins. Quelle étape manque pour obtenir un seul type ?",
                    {VOTE: "k_voisins"}),
            Mistake("alphabet", "Roche gagne dès qu'il a une voix. Comparez-vous les mots, ou leurs nombres de voix ?",
                    {VOTE: "max(k_voisins)"}),
            Mistake("kth", "Seul le dernier des k voisins décide. Vos k voisins votent-ils tous ?", {VOTE: "k_voisins[-1]"}),
            Mistake("couples", "Vous faites voter des couples (distance, type). "
                    "Quelle fonction ne garde que les k types ?", {VOTE: "element_majoritaire(tab_distance)"}),
        ]),
    ],
    right={
        "one line": """
def prediction_kpp(nouveau_pok, k):
    return element_majoritaire(kpp_voisins(table_distance(nouveau_pok), k))
""",
        "on its own": """
def prediction_kpp(nouveau_pok, k):
    def carre(pok):
        return sum((pok[cle] - nouveau_pok[cle]) ** 2 for cle in ("vitesse", "defense"))
    types = [pok["type"] for pok in sorted(table_pokemons, key=carre)[:k]]
    return "Feu" if 2 * types.count("Feu") > k else "Roche"
""",
    },
    examples={
        "(58, 41) avec k = 1, l'exemple de l'énoncé": ({"vitesse": 58, "defense": 41}, 1),
        "(58, 41) avec k = 3, l'exemple de l'énoncé": ({"vitesse": 58, "defense": 41}, 3),
    },
    samples=[
        Sample("un Feu isolé est mis en minorité", size=1, draw=drawing(range(3, 8, 2), range(5, 21), range(139, 160))),
        Sample("un Roche isolé est mis en minorité", size=1, draw=drawing(range(3, 8, 2), range(52, 61), range(56, 65))),
        Sample("k est pair", size=1, draw=drawing(range(4, 9, 2), range(5, 45), range(90, 200))),
        Sample("un voisin à distance 0 vote aussi", draw=on_an_exception),
        *CLOSE_VOTES,
        Sample("k est grand", draw=drawing(range(19, 38, 2), range(5, 35), range(90, 200))),
    ],
    fair=fair,
    given=["table_pokemons"],
    forbidden=only_given("distances", "voisinage")
    | {"sklearn": "L'énoncé interdit scikit-learn : enchaînez les trois étapes vous-même."},
)  # fmt: skip
