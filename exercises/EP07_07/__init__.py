"""EP07_07: the blocks of a mosaic, described by LBP histograms and classified as in EP07_06.

Its solution ends with the text of EP07_06's, so the commonest mistakes of that exercise apply as they are.
"""

from dataclasses import replace
from pathlib import Path

from autograder.authoring import Exercise, Mistake, Rule, Sample, Step
from exercises import EP07_06
from exercises.EP07_07 import draws
from exercises.EP07_07.mosaic import fair
from exercises.shared import TRUNCATED, alike
from exercises.textures import blocks, patterns
from exercises.votes.record import record_rules


def borrowed(*labels: str) -> list[Mistake]:
    return [EP07_06.EXERCISE.mistakes[label][1] for label in labels]


_STEPS = {step.id: step for step in EP07_06.STEPS}
STEPS = [
    replace(
        _STEPS["input"],
        hint="Affichez ce que vous avez lu (L, C, l'image, G, S, les classes…) : est-ce bien ce que dit l'entrée ?",
    ),
    Step("histogram", "les histogrammes",
         "Affichez l'histogramme de chaque bloc : est-ce celui de la question 3, blocs pris ligne par ligne ?"),
    *(_STEPS[name] for name in ("distance", "neighbours", "vote", "matrix", "accuracy", "format")),
]  # fmt: skip
_PREDICTIONS, *_SCORES = EP07_06.PARTS

READING = Rule(
    "L et C sont sur deux lignes, et les niveaux de gris sont des nombres",
    "input",
    [
        Mistake("sizes-on-one-line",
                "Une ligne a moins de mots que vous n'en attendez. Combien en ont celles de L, de C et de la métrique ?",
                {"nb_lignes = int(input())": "nb_lignes, nb_colonnes = map(int, input().split())"}),
        Mistake("text-levels", patterns.TEXT_HINT, {"int(gris)": "gris"}),
        patterns.ONE_SPACE,
    ],
    draws.describing([(1, 3)], turn=3),
)  # fmt: skip


def _through_predictions(turn: int, rule: Rule) -> Rule:
    shapes = [(1, 3), (2, 2), (2, 3)] if rule.step == "block" else [(1, 3)]
    draw = draws.normalising if rule.step == "shares" else draws.describing(shapes, turn)
    # Here it raises IndexError on every case, as many slips in reading do: naming it would be a guess.
    mistakes = [mistake for mistake in rule.mistakes if mistake.id != "past-the-end"]
    return Rule(rule.title, "histogram", mistakes, draw, slip=rule.slip)


DESCRIBING = [_through_predictions(turn, rule) for turn, rule in enumerate(blocks.RULES)]
FRESH_COUNTS = Rule(
    "chaque bloc a son propre histogramme",
    "histogram",
    [
        Mistake("counts-kept",
                "Chaque bloc subit l'effet des précédents. Vos 10 compteurs repartent-ils de zéro ?",
                {"j, cote):": "j, cote, comptes=[0] * 10):", "    comptes = [0] * 10\n": ""})
    ],
    draws.scoring,
    minor=True,
)  # fmt: skip


def _in_program(rule: Rule) -> Rule:
    """Defines each wrong `vote` after the right one. The samples of elections are their cases."""
    after = "def lire_exemples"
    mistakes = [replace(mistake, code={after: f"{mistake.code}\n{after}"}) for mistake in rule.mistakes]
    return replace(rule, mistakes=mistakes, minor=True)


_ELECTION = draws.election([1, 2, 4, 2, 3])
RECORD = [
    _in_program(rule)
    for rule in record_rules(
        "vote(etiquettes, classes)", "etiquettes", {"classes": "classes"}, "vote", _ELECTION
    )
]

COUNTING = Rule(
    "la classe qui a le plus de voix gagne, quelle que soit sa place dans la liste",
    "vote",
    [
        Mistake("three-classes", "Il peut y avoir plus de trois classes. Chacune peut-elle gagner votre vote ?",
                {"max(classes, key": "max(classes[:3], key"})
    ],
    _ELECTION,
    minor=True,
)  # fmt: skip

# Of these two examples, the first is nearer by Manhattan and the second as the crow flies.
_ONE_GAP, _SMALL_GAPS = [0.5, 0.5], [0.375] + [0.125] * 5
CLASSIFYING = [
    Rule("euclidiana : on additionne les carrés des écarts", "distance", borrowed("always-manhattan"),
         draws.duel("euclidiana", _ONE_GAP, _SMALL_GAPS), slip=True),
    Rule("manhattan : on additionne les écarts, sans leur signe", "distance",
         borrowed("always-euclidean", "swaps-metrics", "signed-gaps"), draws.duel("manhattan", _SMALL_GAPS, _ONE_GAP),
         slip=True),
    Rule("les exemples s'utilisent tels quels, et les distances ne sont pas arrondies", "distance",
         borrowed("sums-to-one", "distance-to-2-decimals"), draws.duel("manhattan", [0.4999], [0.75, 0.25]), slip=True),
    Rule("avec k = 1, seul l'exemple le plus proche vote", "neighbours",
         borrowed("farthest", "unsorted", "everyone", "one-more", "one-fewer", "always-three", "skips-nearest"),
         draws.line_up(1, [1, 0, 0], truth=2)),
    Rule("avec k = 3, les trois exemples les plus proches votent", "neighbours", borrowed("always-one"),
         draws.line_up(3, [0, 2, 2, 0, 0], truth=1)),
    Rule("à distance égale, le premier exemple lu passe devant", "neighbours",
         borrowed("ties-by-name", "ties-by-class", "ties-to-last", "keeps-all-tied"), draws.equal_distances, slip=True),
    Rule("à égalité de voix, la classe en tête déclarée en premier gagne", "vote",
         borrowed("tie-to-nearest", "tie-alphabetical", "tie-to-last-declared", "tie-to-first-class", "weighs-by-distance"),
         draws.line_up(2, [2, 1], truth=1), slip=True),
    Rule("la matrice a une ligne par classe réelle, dans l'ordre des classes déclarées", "matrix",
         borrowed("transposed", "shared-rows", "alphabetical-matrix", "seen-classes"), draws.scoring),
    Rule("l'exactitude est la part des G × G blocs qui sont bien classés", "accuracy", [
        *borrowed("over-examples", "percentage"),
        Mistake("over-one-side", "Combien de blocs y a-t-il en tout ?", {"/ len(test)": "/ grille"}),
    ], draws.scoring),
    Rule("les proportions et les distances gardent leurs décimales", "distance", [
        *alike(TRUNCATED, truncates_shares={"[x - y for": "[int(x) - int(y) for"}),
        *borrowed("truncates-gaps", "whole-distances"),
    ], minor=True),
    Rule("deux exemples à la même distance restent deux voisins", "neighbours",
         borrowed("first-of-each-distance", "pairs-once"), draws.repeated_example, slip=True),
    Rule("les classes sont celles de l'entrée, dans leur ordre", "input",
         borrowed("sorts-classes", "classes-as-set", "classes-of-training-sorted"), draws.scoring, minor=True),
    Rule("la matrice a autant de lignes et de colonnes que de classes", "matrix",
         borrowed("always-2-by-2", "always-3-by-3"), draws.ninths, minor=True),
    Rule("la sortie suit le format demandé", "format",
         borrowed("no-trailing-zeros", "shows-2-decimals", "other-word", "rows-as-lists", "on-one-line"), draws.scoring,
         minor=True),
]  # fmt: skip

EXAMPLE = """\
4
4
5 5 9 1
5 5 9 1
5 5 5 5
5 5 5 5
2 2
2 lisa listrada
manhattan 1
2
lisa 0 0 0 0 0 0 0 0 1 0
listrada 0 0.5 0 0 0 0.5 0 0 0 0
lisa listrada lisa listrada
"""

EXERCISE = Exercise(
    name="EP07_07",
    default_cases=False,
    draw=draws.any_input,
    fair=fair,
    steps=STEPS,
    scale={
        "input": 0.5,
        "histogram": 2,
        "distance": 0.5,
        "neighbours": 1,
        "vote": 0.5,
        "matrix": 0.5,
        "accuracy": 0.5,
        "format": 0.5,
    },
    skips=EP07_06.EXERCISE.skips,
    no_attempt=EP07_06.EXERCISE.no_attempt,
    parts=[replace(_PREDICTIONS, steps=["histogram", *_PREDICTIONS.steps]), *_SCORES],
    forbidden=patterns.FORBIDDEN,
    examples={"l'exemple de l'énoncé": EXAMPLE},
    rules=[READING, *DESCRIBING, FRESH_COUNTS, *CLASSIFYING, COUNTING, *RECORD],
    right={path.stem: path for path in sorted(Path(__file__).parent.glob("right/*.py"))},
    samples=[
        Sample("quatre histogrammes, au pixel près", draw=draws.histograms_alone(2, 5), step="histogram"),
        Sample("neuf histogrammes, au pixel près", 3, draws.histograms_alone(3, 4), step="histogram"),
        *[Sample("vingt exemples à la même distance", 1, draws.order_alone, step="neighbours")] * 3,
        Sample("un vote entre cinq classes", 1, _ELECTION, step="vote"),
        Sample("un vote gagné par la quatrième classe", 1, draws.election([1, 3, 2, 4]), step="vote"),
        Sample("un vote gagné par la deuxième classe", 1, draws.election([1, 4, 2, 3]), step="vote"),
        Sample("les deux premières classes à égalité", 1, draws.election([2, 2, 1]), step="vote"),
        Sample("l'exactitude est arrondie, pas tronquée", 1, draws.ninths),
        Sample("une mosaïque de neuf blocs, avec k = 10", draw=draws.realistic("euclidiana", 10, 3, 6)),
        Sample("une mosaïque de vingt-cinq blocs", draw=draws.realistic("manhattan", 3, 5, 4)),
    ],
)
