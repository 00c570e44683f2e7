"""The rules and mistakes of the confusion matrix, the accuracy and the output's format."""

from autograder.authoring import Rule
from exercises.EP07_06 import draws
from exercises.EP07_06.edits import (
    ACCURACY,
    COUNT,
    LAST_LINE,
    MATRIX,
    PREDICTION,
    RIGHT,
    ROW,
    ROWS,
    after_reading,
    last_line,
    shown_as,
    shown_for,
)
from exercises.shared import alike

SEEN = "{nom for paire in paires for nom in paire}"
COLLECT = {**after_reading("predites = []"), PREDICTION: "predites.append(predite)"}

MATRICES = [
    Rule("dans la matrice, la ligne est la classe réelle et la colonne la classe prédite", "matrix", [
        *alike("Votre matrice est retournée. Quelle classe choisit la ligne, et laquelle la colonne ?",
               transposed=shown_as("matrice[j][i]")),
        *alike("Toutes les lignes de votre matrice sont identiques. Sont-elles des listes distinctes, ou la même ?",
               shared_rows={MATRIX: "matrice = [[0] * len(classes)] * len(classes)"}),
        *alike("Vos cases ne dépassent jamais 1. Ajoutez-vous 1 à la case, ou la remplacez-vous ?",
               sets_to_one={"+= 1": "= 1"}),
        *alike("Chaque exemple de test, bien ou mal classé, ajoute 1 à une seule case. Laquelle, dans votre code ?",
               right_only=shown_as("matrice[i][j] * (i == j)"), errors_only=shown_as("matrice[i][j] * (i != j)"),
               truth_twice=shown_as("sum(matrice[i]) * (i == j)"),
               prediction_twice=shown_as("sum(ligne[j] for ligne in matrice) * (i == j)"),
               both_ways=shown_as("matrice[i][j] + matrice[j][i] * (i != j)")),
        *alike("Votre matrice ne compte qu'un exemple de test. Est-elle créée avant la boucle, et remplie dedans ?",
               matrix_reset={COUNT: f"{MATRIX}; {COUNT}"}),
        *alike("Vos lignes ou vos colonnes sont décalées. Quel est l'indice de la première classe ?",
               shifted_cells=shown_as("matrice[(i + 1) % len(classes)][(j + 1) % len(classes)]")),
        *alike("La matrice contient des nombres d'exemples. La divisez-vous par quelque chose ?",
               row_shares=shown_as("round(matrice[i][j] / (sum(matrice[i]) or 1), 2)")),
    ], draws.scoring),
    Rule("la matrice suit l'ordre des classes déclarées, même celles qui ne servent pas", "matrix", [
        *alike("Vos lignes et vos colonnes ne sont pas dans le bon ordre. D'où vient votre liste de classes ?",
               alphabetical_matrix=shown_for("sorted(classes)"),
               in_training_order=shown_for("list(dict.fromkeys([n for n, _ in apprentissage] + classes))"),
               in_test_order=shown_for("list(dict.fromkeys([n for n, _ in test] + classes))")),
        *alike("Une classe qui ne sert jamais garde sa ligne et sa colonne. D'où vient votre liste de classes ?",
               seen_classes=shown_for(f"[c for c in classes if c in {SEEN}]"),
               seen_classes_sorted=shown_for(f"sorted({SEEN})"),
               true_classes=shown_for("[c for c in classes if c in dict(test)]"),
               trained_classes=shown_for("[c for c in classes if c in dict(apprentissage)]"),
               up_to_last_seen=shown_for(f"classes[: 1 + max(map(classes.index, {SEEN}))]"),
               no_empty_rows={ROW: f"any(ligne) and {ROW}"}),
    ], draws.scoring),
    Rule(
        "la matrice a autant de lignes et de colonnes que de classes",
        "matrix",
        alike(
            "Votre matrice a toujours la même taille. De quel nombre de l'entrée doit-elle dépendre ?",
            **{
                f"always_{n}_by_{n}": {
                    MATRIX: f"matrice = [[0] * {n} for _ in range({n})]",
                    RIGHT: RIGHT.replace("classes", "matrice"),
                }
                for n in (2, 3)
            },
        ),
        minor=True,
    ),
]  # fmt: skip

ACCURACIES = [
    Rule("l'exactitude est la part des Q prédictions qui sont justes", "accuracy", [
        *alike("Votre exactitude ne correspond pas toujours à votre matrice. Par quel nombre divisez-vous ?",
               over_examples={ACCURACY: "justes / len(apprentissage)"}, over_classes={ACCURACY: "justes / len(classes)"},
               over_all={ACCURACY: "justes / (len(test) + len(apprentissage))"},
               over_one_more={ACCURACY: "justes / (len(test) + 1)"},
               over_one_fewer={ACCURACY: "justes / max(1, len(test) - 1)"}, not_divided={ACCURACY: "justes"}),
        *alike("2/3 doit s'afficher 0.6667. Votre exactitude est-elle coupée, ou arrondie trop tôt ?",
               cuts_decimals={ACCURACY: f"int(10000 * {ACCURACY}) / 10000"},
               rounds_early={ACCURACY: f"round({ACCURACY}, 2)"}),
        *alike("Vous obtenez la part des erreurs. Quelles prédictions comptez-vous ?",
               error_rate={ACCURACY: f"1 - {ACCURACY}"}),
        *alike("Votre exactitude vaut toujours 0 ou 1. Quelle division utilisez-vous ?",
               floor_division={ACCURACY: "justes // len(test)"}),
        *alike("L'exactitude est un nombre entre 0 et 1. La convertissez-vous en pourcentage ?",
               percentage={ACCURACY: f"100 * {ACCURACY}"}),
        *alike("Chaque exemple de test pèse autant que les autres. Faites-vous une moyenne classe par classe ?",
               mean_recall={
                               ACCURACY: "sum(m[i] / sum(m) for i, m in enumerate(matrice) if any(m)) / sum(map(any, matrice))"
                           },
               mean_over_classes={
                                     ACCURACY: "sum(m[i] / sum(m) for i, m in enumerate(matrice) if any(m)) / len(classes)"
                                 }),
        *alike("Votre nombre de prédictions justes est faux. Quelles cases de la matrice les contiennent ?",
               first_cell={RIGHT: "matrice[0][0]"},
               two_cells={RIGHT: RIGHT.replace("len(classes)", "min(2, len(classes))")},
               skips_last_cell={RIGHT: RIGHT.replace("len(classes)", "len(classes) - 1")},
               largest_cells={RIGHT: "sum(map(max, matrice))"}, last_test={RIGHT: "int(reelle == predite)"}),
    ], draws.scoring),
]  # fmt: skip

FORMATS = [
    Rule("la sortie suit le format demandé, avec quatre décimales", "format", [
        *alike("L'exactitude doit avoir exactement quatre décimales, zéros compris. Combien en affichez-vous ?",
               **{f"shows_{n}_decimals": {":.4f": f":.{n}f"} for n in (2, 3, 6)},
               no_trailing_zeros=last_line('"Acuracia:", round(exactitude, 4)'),
               all_decimals=last_line('"Acuracia:", exactitude'), significant_digits={":.4f": ":.4"}),
        *alike("La ligne de l'exactitude ne s'écrit pas comme dans l'énoncé. Comparez-la, signe par signe.",
               other_word={"Acuracia": "Accuracy"}, accent={"Acuracia": "Acurácia"}, no_space={"Acuracia: ": "Acuracia:"},
               decimal_comma={':.4f}"': ':.4f}".replace(".", ",")'}, as_percent={":.4f": ":.2%"}),
        *alike("Revoyez l'affichage de la matrice : des entiers séparés par une espace, ligne par ligne.",
               rows_as_lists={ROW: "print(ligne)"}, matrix_as_list={ROWS: "print(matrice)"},
               float_cells={ROW: "print(*map(float, ligne))"}, glued_cells={ROW: 'print(*ligne, sep="")'},
               named_rows={ROWS: "for nom, ligne in zip(classes, matrice):\n    print(nom, *ligne)"}),
        *alike("Revoyez l'affichage des prédictions : un nom de classe par ligne, et rien d'autre.",
               class_numbers={PREDICTION: "print(classes.index(predite))"},
               on_one_line={**COLLECT, ROWS: f"print(*predites)\n{ROWS}"},
               with_truth={PREDICTION: "print(reelle, predite)"},
               last_prediction={PREDICTION: "pass", ROWS: f"{PREDICTION}\n{ROWS}"}),
        *alike("Les noms affichés avant la matrice sont les classes réelles. Que faut-il afficher ?",
               prints_truth={PREDICTION: "print(reelle)"}),
        *alike("La sortie a trois parties, une fois chacune : les prédictions, la matrice, l'exactitude. Et la vôtre ?",
               no_predictions={PREDICTION: "pass"}, no_matrix={ROW: "pass"}, no_accuracy={LAST_LINE: "pass"},
               matrix_first={**COLLECT, ROWS: f'{ROWS}\nprint(*predites, sep="\\n")'}),
    ], draws.scoring),
]  # fmt: skip
