"""The book's EP07_03: binary confusion counts, accuracy, precision and recall."""

from fractions import Fraction
from random import Random

from autograder.authoring import Exercise, Mistake, Part, Rule, Step
from exercises.confusion.shared import BY_HAND
from exercises.shared import alike

PAIRS = ["1 1", "0 1", "1 0", "0 0"]
HALF_UP = "int(numerateur * 10000 / denominateur + 0.5)"
PRECISION = "rapport(vp, vp + fp)"
RECALL = "rapport(vp, vp + fn)"
SWAPPED = {"vp + fp)": "fn + vp)", "vp + fn)": "fp + vp)"}
UNGUARDED = {"denominateur == 0": "False"}
RATIO = r"(\d[\d.,]*|indefinida)"


def text(pairs: list[str]) -> str:
    return "\n".join([str(len(pairs)), *pairs]) + "\n"


def draw(rng: Random, size: int) -> str:
    return text(rng.choices(PAIRS, k=rng.randint(1 + size * size // 2, 3 + size * size)))


def draw_half(rng: Random, size: int) -> str:
    """32 is the smallest denominator that puts a ratio halfway between two results."""
    return text(rng.choices(PAIRS, k=32))


def fair(stdin: str) -> bool:
    """The statement rounds halves up, but a float only holds those whose denominator is a power of two."""
    vp, fp, fn, vn = map(stdin.splitlines().count, PAIRS)
    ratios = [Fraction(a, b) for a, b in [(vp + vn, vp + fp + fn + vn), (vp, vp + fp), (vp, vp + fn)] if b]
    return all(ratio.denominator == 32 for ratio in ratios if (ratio * 10000).denominator == 2)


EXERCISE = Exercise(
    name="EP07_03",
    draw=draw,
    fair=fair,
    steps=[
        Step("input", "la lecture", "Que contient la première ligne ? Et chacune des suivantes ?",
             crashes="EOFError|ValueError"),
        Step("counts", "les effectifs", "Pour chacun des quatre couples possibles, quel compteur augmente ?"),
        Step("ratios", "les trois rapports", "Pour chaque mesure, que divisez-vous, et par quoi ?",
             crashes="ZeroDivisionError"),
        Step("format", "l'affichage", "Comparez votre sortie à l'exemple, caractère par caractère."),
    ],
    parts=[
        Part("les effectifs", r"(?:VP|FP|FN|VN)\s*=\s*(\d+)", ["input", "counts"]),
        Part("les trois rapports", rf"(?:Acuracia|Precisao|Revocacao)\s*:\s*{RATIO}", ["ratios"]),
    ],
    rules=[
        Rule("les N lignes sont lues, comme des entiers", "input", [
            Mistake("last-lost", "Combien de lignes lisez-vous après N ?", {"range(n)": "range(n - 1)"}),
            Mistake("text", "Tous vos effectifs sont nuls. Ce que vous lisez est-il un nombre, ou un texte ?",
                    {"(int(reelle), int(predite))": "(reelle, predite)"}),
        ]),
        Rule("un faux positif est un 0 prédit 1", "counts", [
            Mistake("fp-fn", "Vos FP et vos FN sont échangés. Quel nombre de la ligne est la classe réelle ?",
                    {"reelle, predite =": "predite, reelle ="}),
            Mistake("fn-vn", "Vos FN et vos VN sont échangés. Dans un faux négatif, quelle est la classe réelle ?",
                    {"fn = couples.count((1, 0))": "fn = couples.count((0, 0))",
                     "vn = couples.count((0, 0))": "vn = couples.count((1, 0))"}),
            Mistake("positive-zero", "Quelle classe est dite positive ?",
                    {"(int(reelle), int(predite))": "(1 - int(reelle), 1 - int(predite))"}),
        ]),
        Rule("l'exactitude compte les deux sortes de bonnes réponses", "ratios", [
            Mistake("no-negatives", "Un vrai négatif est-il une bonne réponse ?", {"vp + vn, n": "vp, n"}),
        ]),
        Rule("la précision part des prédictions, le rappel de la réalité", "ratios", [
            *alike("Votre précision et votre rappel sont échangés. Lequel juge les 1 prédits ?",
                   swapped=SWAPPED, swapped_unguarded=SWAPPED | UNGUARDED),
            *alike("Votre rappel est égal à votre précision. Part-il des 1 prédits, ou des 1 réels ?",
                   precision_twice={RECALL: PRECISION}, precision_twice_unguarded={RECALL: PRECISION} | UNGUARDED),
            Mistake("precision-by-n", "Parmi quels exemples la précision se calcule-t-elle ?",
                    {PRECISION: "rapport(vp, n)"}),
            Mistake("recall-by-n", "Parmi quels exemples le rappel se calcule-t-il ?", {RECALL: "rapport(vp, n)"}),
        ]),
        Rule("un dénominateur nul donne indefinida", "ratios", [
            Mistake("unguarded", "Que se passe-t-il si aucun exemple n'est positif, ou prédit positif ?", UNGUARDED),
            Mistake("zero", "Que demande l'énoncé quand le dénominateur est nul ?", {'"indefinida"': '"0.0000"'}),
        ]),
        Rule("un numérateur nul donne 0.0000", "ratios", [
            Mistake("undefined-zero", "Zéro sur trois, est-ce indéfini ?", {"denominateur == 0": "numerateur == 0"}),
        ]),
        Rule("quatre décimales, arrondies", "format", [
            Mistake("no-zeros", "Combien de décimales faut-il écrire, même quand ce sont des zéros ?",
                    {"10000:.4f}": "10000}"}),
            Mistake("truncated", "Arrondissez-vous, ou coupez-vous après la quatrième décimale ?", {" + 0.5": ""}),
        ]),
        Rule("à mi-chemin, on arrondit vers le haut", "format", [
            Mistake("half-even", "Ce rapport tombe juste entre deux arrondis. Lequel Python choisit-il, et "
                    "lequel l'énoncé demande-t-il ?", {HALF_UP: "round(numerateur * 10000 / denominateur)"}),
        ], draw=draw_half),
    ],
    right={
        "decimal": """
import sys
from collections import Counter
from decimal import ROUND_HALF_UP, Decimal
mots = sys.stdin.read().split()[1:]
c = Counter(a + b for a, b in zip(mots[::2], mots[1::2]))
print(f"VP={c['11']} FP={c['01']} FN={c['10']} VN={c['00']}")
for nom, a, b in [("Acuracia", c["11"] + c["00"], c.total()), ("Precisao", c["11"], c["11"] + c["01"]),
                  ("Revocacao", c["11"], c["11"] + c["10"])]:
    print(nom + ":", (Decimal(a) / b).quantize(Decimal("0.0001"), ROUND_HALF_UP) if b else "indefinida")
""",
        "integers": {HALF_UP: "(20000 * numerateur + denominateur) // (2 * denominateur)"},
        "nudge": {"{dix_milliemes / 10000:": "{numerateur / denominateur + 1e-9:"},
    },
    examples={"l'exemple de l'énoncé": text(["1 1", "0 1", "0 1", "1 0", "0 0"])},
    forbidden=BY_HAND,
)  # fmt: skip
