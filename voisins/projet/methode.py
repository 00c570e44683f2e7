"""A project's trials, its one look at the test set, and the checks on its method.

These guard against slips, not against fraud: the student owns the CSV file and the journal.
"""

from collections import Counter
from collections.abc import Sequence
from numbers import Integral, Real
from pathlib import Path
from types import EllipsisType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voisins import style, svg
from voisins.knn import Bilan
from voisins.projet.affichage import Fiche, Refus, percent
from voisins.projet.donnees import Donnees, Rows, is_table
from voisins.projet.journal import JOURNAL, Opening, Reglages, read_journal, record
from voisins.validation import scores_z

FEWEST_K = 3
FEWEST_CHOICES = 2
_ERRORS_SHOWN = 12


class _Outcome(NamedTuple):
    """`rows` are those that have every descriptor; `votes` has a line for each, and a column per class."""

    rows: Rows
    votes: NDArray[np.int64]
    bilan: Bilan
    baseline: float

    @property
    def right(self) -> int:
        return int(np.trace(self.bilan.matrice))

    @property
    def accuracy(self) -> float:
        return self.right / len(self.rows)

    def __str__(self) -> str:
        return f"{self.right} sur {len(self.rows)}, soit {percent(self.accuracy)}"


class Projet:
    """Partage une table en apprentissage (la moitié), validation (un quart) et test (un quart, sous clé)."""

    def __init__(self, table: Rows, etiquette: str) -> None:
        self._data = Donnees(table, etiquette)
        self._unlabelled = len(table) - len(self._data.rows)
        parts = self._data.split()
        self._training, self._validation, self._test = (
            parts["apprentissage"],
            parts["validation"],
            parts["test"],
        )
        self._journal = Path(JOURNAL).absolute()
        self._trials: dict[Reglages, _Outcome] = {}
        self._knows_baseline = False

    @property
    def apprentissage(self) -> list[dict[str, Any]]:
        return [dict(row) for row in self._training]

    @property
    def validation(self) -> list[dict[str, Any]]:
        return [dict(row) for row in self._validation]

    def resume(self) -> Fiche:
        """La taille des trois parties, et ce que vaut chaque colonne."""
        columns = [["Colonne", "Dans l'apprentissage", "Cases vides"]]
        for name in self._data.columns:
            values = [row[name] for row in self._training if row[name] is not None]
            objection = self._data.objection(name)
            if objection or not values:
                verdict = f"pas un descripteur : {objection or 'elle est vide'}"
            else:
                verdict = f"de {_shown(min(values))} à {_shown(max(values))}"
            columns.append([name, verdict, str(len(self._training) - len(values))])
        sizes = (
            f"{len(self._training)} exemples d'apprentissage, {len(self._validation)} de validation, "
            f"{len(self._test)} de test. Classes : {', '.join(self._data.classes)}."
        )
        if self._unlabelled:
            sizes += f" Lignes sans étiquette, laissées de côté : {self._unlabelled}."
        return Fiche(sizes, columns)

    def nuage(self, horizontal: str, vertical: str) -> style.Image:
        """Dessine les exemples d'apprentissage."""
        self._data.check_descriptors([horizontal, vertical])
        rows = _complete(self._training, [horizontal, vertical])
        across, up = ([row[name] for row in rows] for name in (horizontal, vertical))
        plot = svg.Plot(svg.Scale.around(across, 440), svg.Scale.around(up, 300), horizontal, vertical)
        looks = style.apparences(self._data.classes)
        marks = [
            svg.mark(plot.at((x, y)), looks[name].forme, looks[name].couleur, 3.6)
            for x, y, name in zip(across, up, self._data.labels(rows), strict=True)
        ]
        return plot.image(marks, looks, "Les exemples d'apprentissage, placés selon deux descripteurs")

    def verifier_le_repere(self, classe: object, exactitude: object) -> Fiche:
        """Vérifie la classe majoritaire de l'apprentissage, et son exactitude sur la validation."""
        self._knows_baseline = False
        if classe is ... or exactitude is ...:
            return Fiche("⚠️ À faire : remplacez les ... par votre code.")
        sizes = Counter(self._data.labels(self._training))
        if sizes[str(classe)] != max(sizes.values()):
            return Fiche(
                f"❌ {classe!r} n'est pas la classe la plus fréquente de l'apprentissage. "
                "Affichez vos effectifs."
            )
        share = self._data.labels(self._validation).count(str(classe)) / len(self._validation)
        if not isinstance(exactitude, Real) or not abs(float(exactitude) - share) < 1e-4:
            return Fiche(
                "❌ La classe est juste, mais pas le repère. "
                "Quelle part des exemples de validation est de cette "
                "classe ? Donnez un nombre entre 0 et 1, sans l'arrondir."
            )
        self._knows_baseline = True
        return Fiche(
            f"✅ Répondre toujours « {classe} » donne {percent(share)} en validation. À vous de faire mieux."
        )

    def essayer(
        self, connus: Rows, a_classer: Rows, descripteurs: Sequence[str], k: int, normaliser: bool = True
    ) -> float:
        """L'exactitude de k-NN sur `a_classer`, d'après `connus`. L'essai est noté dans le carnet."""
        settings = self._settings(descripteurs, k, normaliser)
        if not (is_table(connus) and is_table(a_classer)):
            raise Refus("essayer attend d'abord deux listes d'exemples, comme apprentissage et validation.")
        known, asked = ({self._data.key(row) for row in rows} for rows in (connus, a_classer))
        if leaked := (known | asked) & set(map(self._data.key, self._test)):
            raise Refus(
                f"Essai refusé : il utilise des lignes du test ({len(leaked)}). "
                "Le test ne doit pas aider à choisir "
                "les réglages. N'utilisez que apprentissage et validation, jamais la table entière."
            )
        if not known | asked <= set(map(self._data.key, self._data.rows)):
            raise Refus(
                "Ces lignes ne sont pas celles du projet. Si vous avez changé la table, exécutez de nouveau "
                "la cellule qui crée le projet."
            )
        outcome = self._classify(connus, a_classer, settings)
        if known & asked:
            print(
                "⚠️ Des exemples à classer sont leurs propres voisins : "
                "ce score flatte, et n'entre pas dans le carnet."
            )
        else:
            self._trials[settings] = outcome
        return outcome.accuracy

    def carnet(self) -> Fiche:
        """Tous les essais, du meilleur au moins bon."""
        if not self._trials:
            return Fiche("⚠️ À faire : le carnet est vide. Appelez projet.essayer.")
        ranked = sorted(self._trials.items(), key=lambda trial: -trial[1].accuracy)
        rows = [
            [
                ", ".join(one.descripteurs),
                str(one.k),
                "oui" if one.normaliser else "non",
                str(outcome),
                percent(outcome.baseline),
            ]
            for one, outcome in ranked
        ]
        return Fiche([["Descripteurs", "k", "Normalisés", "Exactitude", "Repère"], *rows])

    def ouvrir_le_test(
        self, descripteurs: Sequence[str] | EllipsisType, k: int | EllipsisType, normaliser: bool = True
    ) -> Fiche:
        """Le score final. Une fois le test ouvert, seuls les mêmes réglages sont acceptés."""
        if isinstance(descripteurs, EllipsisType) or isinstance(k, EllipsisType):
            return Fiche("⚠️ À faire : remplacez les ... par vos réglages, quand votre choix sera définitif.")
        settings, opened = self._settings(descripteurs, k, normaliser), self._opened()
        if opened is None:
            if missing := [advice for done, _, advice in self._preparation(settings) if not done]:
                raise Refus(" ".join(["Le test reste fermé.", *missing]))
        elif opened != settings:
            raise Refus(
                f"Le test a déjà été ouvert, avec {opened}. "
                "Essayer d'autres réglages reviendrait à choisir sur le "
                "test. Remettez ceux-là, et parlez de votre nouvelle idée dans la conclusion."
            )
        outcome = self._classify(self._training, self._test, settings)
        record(self._journal, Opening.of(self._data, settings))
        bilan = outcome.bilan
        matrix = [["Classe réelle", *(f"prédite {name}" for name in bilan.classes), "Rappel", "Précision"]]
        for name, counts, *shares in zip(
            bilan.classes, bilan.matrice, bilan.rappels, bilan.precisions, strict=True
        ):
            matrix.append([name, *map(str, counts), *map(percent, shares)])
        return Fiche(
            f"Sur le test : {outcome}. Le classifieur majoritaire y obtient {percent(outcome.baseline)}.",
            matrix,
        )

    def erreurs(self) -> Fiche:
        """Les exemples mal classés avec les réglages définitifs, et le vote de leurs voisins."""
        settings = self._opened()
        if settings is None:
            return Fiche("⚠️ À faire : ouvrez d'abord le test.")
        self._data.check_descriptors(settings.descripteurs)
        # A column of names says more about an example than its measures do.
        texts = [
            name
            for name, value in self._test[0].items()
            if isinstance(value, str) and name != self._data.label
        ]
        columns = [*texts[:1], *settings.descripteurs]
        lines = []
        for part, rows in [("test", self._test), ("validation", self._validation)]:
            outcome = self._classify(self._training, rows, settings)
            bilan = outcome.bilan
            for row, votes, truth, predicted in zip(
                outcome.rows, outcome.votes, bilan.reelles, bilan.predictions, strict=True
            ):
                if truth != predicted:
                    share = f"{votes.max()} sur {settings.k}"
                    share += " (égalité)" if (votes == votes.max()).sum() > 1 else ""
                    lines.append([part, truth, predicted, share, *(_shown(row[name]) for name in columns)])
        if not lines:
            return Fiche("Aucune erreur, ni en test ni en validation. Est-ce trop beau ? Cherchez une fuite.")
        heading = ["Partie", "Classe réelle", "Classe prédite", "Voix pour la classe prédite", *columns]
        count = f"Exemples mal classés : {len(lines)}."
        if len(lines) > _ERRORS_SHOWN:
            count += f" Voici les {_ERRORS_SHOWN} premiers."
        return Fiche(count, [heading, *lines[:_ERRORS_SHOWN]])

    def verifier(self) -> Fiche:
        """Ce qui est fait, et ce qui manque. Seule la méthode est vérifiée, pas la hauteur du score."""
        settings = self._opened()
        checks = self._preparation(settings)
        openings = self._openings()
        if len(openings) > 1:
            advice = (
                f"Le test a été ouvert {len(openings)} fois, sur une table qui a changé entre-temps. "
                "Seul le premier score est honnête : dites-le dans la conclusion."
            )
        else:
            advice = "Ouvrez le test."
        checks.append(
            (len(openings) == 1, f"Le test n'a été ouvert qu'avec ces réglages : {settings}.", advice)
        )
        lines = [f"✅ {praise}" if done else f"⚠️ {advice}" for done, praise, advice in checks]
        lines += self._other_looks()
        if settings is not None and (trial := self._trials.get(settings)):
            scores = f"{percent(trial.accuracy)} en validation, contre {percent(trial.baseline)}"
            if trial.accuracy > trial.baseline:
                lines.append(f"✅ Vos réglages battent le repère : {scores}.")
            else:
                lines.append(
                    f"💡 Vos réglages ne battent pas le repère : {scores}. Expliquez-le dans la conclusion."
                )
        return Fiche(*lines)

    def _preparation(self, settings: Reglages | None) -> list[tuple[bool, str, str]]:
        """What must come before the test: whether it is done, and what to say if it is and if it is not."""
        choices = len({one.descripteurs for one in self._trials})
        ks = len({one.k for one in self._trials})
        return [
            (self._knows_baseline, "Le repère est calculé.", "Calculez le repère."),
            (
                choices >= FEWEST_CHOICES,
                f"{choices} listes de descripteurs ont été comparées.",
                f"Essayez au moins {FEWEST_CHOICES} listes de descripteurs.",
            ),
            (
                ks >= FEWEST_K,
                f"{ks} valeurs de k ont été comparées.",
                f"Essayez au moins {FEWEST_K} valeurs de k.",
            ),
            (
                settings in self._trials,
                "Vos réglages viennent du carnet, dont aucun essai n'utilise une ligne du test.",
                "Choisissez des réglages qui figurent dans le carnet.",
            ),
        ]

    def _settings(self, descriptors: Sequence[str], k: object, scaled: object) -> Reglages:
        self._data.check_descriptors(descriptors)
        if not isinstance(k, Integral) or int(k) < 1:
            raise Refus(f"k doit être un entier, au moins 1. Vous avez donné {k!r}.")
        if not isinstance(scaled, bool):
            raise Refus("normaliser doit valoir True ou False, sans guillemets.")
        return Reglages(tuple(name for name in self._data.columns if name in descriptors), int(k), scaled)

    def _classify(self, known: Rows, asked: Rows, settings: Reglages) -> _Outcome:
        names, classes = settings.descripteurs, self._data.classes
        known, asked = _complete(known, names), _complete(asked, names)
        if not known or not asked:
            raise Refus("Ces descripteurs ont trop de cases vides : il ne reste aucun exemple complet.")
        if settings.k > len(known):
            raise Refus(
                f"k vaut {settings.k}, mais il n'y a que {len(known)} exemples d'apprentissage complets."
            )
        examples, points = (
            np.array([[row[name] for name in names] for row in rows], float) for rows in (known, asked)
        )
        if settings.normaliser:
            examples, points = scores_z(examples, examples), scores_z(points, examples)
        labels = np.array([classes.index(name) for name in self._data.labels(known)])
        rankings = (np.linalg.norm(examples - point, axis=1).argsort(kind="stable") for point in points)
        votes = np.array(
            [np.bincount(labels[ranking[: settings.k]], minlength=len(classes)) for ranking in rankings]
        )
        truths = self._data.labels(asked)
        baseline = truths.count(classes[np.bincount(labels).argmax()]) / len(truths)
        return _Outcome(
            asked, votes, Bilan(classes, truths, [classes[i] for i in votes.argmax(axis=1)]), baseline
        )

    def _openings(self) -> list[Opening]:
        """Each opening of this table's test set, in this version of the table or an earlier one."""
        return [opening for opening in read_journal(self._journal) if opening.is_of(self._data)]

    def _opened(self) -> Reglages | None:
        """The settings with which the test set was first opened, or None if it is still shut."""
        openings = self._openings()
        # The first release may have recorded several tables that cannot be told apart but by their labels.
        openings.sort(key=lambda opening: not opening.has_the_labels_of(self._data))
        return openings[0].settings if openings else None

    def _other_looks(self) -> list[str]:
        """A sentence for each test set that was opened for the same question, on other examples."""
        return [
            f"💡 Un test a aussi été ouvert sur d'autres exemples, avec {opening.settings}."
            for opening in read_journal(self._journal)
            if opening.asks_the_question_of(self._data) and not opening.is_of(self._data)
        ]


def _complete(rows: Rows, descriptors: Sequence[str]) -> Rows:
    return [row for row in rows if all(row[name] is not None for name in descriptors)]


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:g}".replace(".", ",")
    return "" if value is None else str(value)
