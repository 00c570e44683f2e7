"""A student's table: which columns can serve, and its one split into three parts."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from random import Random
from typing import Any

from voisins.projet.affichage import Refus, quoted

Rows = Sequence[Mapping[str, Any]]

MOST_ROWS = 5000
MOST_CLASSES = 10
FEWEST_PER_CLASS = 8
# Each class is dealt like cards, so that every part has the table's proportions.
_DEAL = ("apprentissage", "validation", "apprentissage", "test")


def is_table(rows: object) -> bool:
    return isinstance(rows, list | tuple) and len(rows) > 0 and all(isinstance(row, Mapping) for row in rows)


class Donnees:
    """The labelled rows of a table. Classes are texts, in their order of appearance."""

    def __init__(self, table: Rows, label: str) -> None:
        if not is_table(table):
            raise Refus("Il faut une table : la liste de dictionnaires que renvoie charger.")
        if len(table) > MOST_ROWS:
            raise Refus(
                f"Cette table a {len(table)} lignes : k-NN serait trop lent. Gardez-en un échantillon, avec "
                f"from random import Random, puis table = Random(0).sample(table, {MOST_ROWS})."
            )
        self.columns = list(table[0])
        self.label = label
        self._check_name(label)
        self.rows = [
            {name: row.get(name) for name in self.columns} for row in table if row.get(label) is not None
        ]
        self.classes = list(dict.fromkeys(self.labels(self.rows)))
        self._check_classes()

    def labels(self, rows: Rows) -> list[str]:
        return [str(row[self.label]) for row in rows]

    def key(self, row: Mapping[str, Any]) -> tuple[str, ...]:
        """The same for a row and for its copies."""
        return tuple(repr(row.get(name)) for name in self.columns)

    def split(self) -> dict[str, list[dict[str, Any]]]:
        """Always the same for a table, and identical rows stay together: apart, they would be a leak."""
        groups = defaultdict(list)
        for row in self.rows:
            groups[self.key(row)].append(row)
        # Only random() is promised to give the same draws in every version of Python.
        rng = Random(0)
        parts: dict[str, list[dict[str, Any]]] = {name: [] for name in _DEAL}
        dealt: Counter[str] = Counter()
        for group in sorted(groups.values(), key=lambda _: rng.random()):
            name = str(group[0][self.label])
            parts[_DEAL[dealt[name] % len(_DEAL)]] += map(dict, group)
            dealt[name] += 1
        return parts

    def objection(self, column: str) -> str:
        """Why this column cannot be a descriptor, or "" if it can."""
        if column == self.label:
            return "c'est l'étiquette, que le classifieur doit deviner"
        rows = [row for row in self.rows if row[column] is not None]
        values: list[Any] = [row[column] for row in rows]
        if words := [value for value in values if not isinstance(value, int | float)]:
            return f"elle contient du texte, comme {quoted(words[:1])}"
        if len(set(values)) < 2:
            return "elle ne varie pas"
        if all(after - before == 1 for before, after in pairwise(values)):
            return "elle numérote les lignes, et ne décrit pas les exemples"
        if len(set(zip(values, self.labels(rows), strict=True))) == len(set(values)) == len(self.classes):
            return "elle a une valeur par classe : c'est l'étiquette sous un autre nom"
        return ""

    def check_descriptors(self, descriptors: object) -> None:
        if not isinstance(descriptors, list | tuple) or not descriptors:
            raise Refus(
                "Les descripteurs s'écrivent dans une liste, entre crochets, même s'il n'y en a qu'un."
            )
        for name in descriptors:
            self._check_name(name)
            if objection := self.objection(name):
                raise Refus(
                    f'La colonne "{name}" ne peut pas servir de descripteur : {objection}. '
                    "Si vous corrigez le fichier, reprenez à la cellule qui le charge."
                )

    def _check_name(self, name: object) -> None:
        if name not in self.columns:
            close = difflib.get_close_matches(str(name).lower(), self.columns, 1)
            guess = f" Vouliez-vous dire {quoted(close)} ?" if close else ""
            raise Refus(
                f'Aucune colonne ne s\'appelle "{name}".{guess} Les colonnes sont : {quoted(self.columns)}.'
            )

    def _check_classes(self) -> None:
        spellings: dict[str, str] = {}
        for name in self.classes:
            if (other := spellings.setdefault(name.casefold(), name)) != name:
                raise Refus(
                    f'"{other}" et "{name}" sont-elles la même classe ? Écrivez-les de la même façon '
                    "dans le fichier, puis exécutez de nouveau la cellule qui le charge."
                )
        keep = f'table = [ligne for ligne in table if ligne["{self.label}"] in [les classes à garder]]'
        if not 2 <= len(self.classes) <= MOST_CLASSES:
            raise Refus(
                f'Il faut de 2 à {MOST_CLASSES} classes, et "{self.label}" en a {len(self.classes)}. '
                f"Choisissez une autre étiquette, ou ne gardez que quelques classes : {keep}"
            )
        sizes = Counter(self.labels(list({self.key(row): row for row in self.rows}.values())))
        if rare := [name for name in self.classes if sizes[name] < FEWEST_PER_CLASS]:
            raise Refus(
                f"Il faut au moins {FEWEST_PER_CLASS} exemples différents par classe. "
                f"Il en manque pour {quoted(rare)}. "
                f"Est-ce une faute de frappe ? Sinon, ajoutez des exemples, ou écartez ces lignes : {keep}"
            )
