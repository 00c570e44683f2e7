"""The record of each time that a project's test set was opened. It outlives the kernel.

A student goes on editing their table after that. So an opening keeps the table, and is recognised in any
later table that asks the same question of largely the same examples.
"""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from autograder import write_atomically
from voisins.projet.affichage import Refus
from voisins.projet.donnees import Donnees

JOURNAL = "projet_test_ouvert.json"
# Two tables hold the same examples if they share at least this part of the smaller one's rows.
SHARED_PART = 0.25


class Reglages(NamedTuple):
    descripteurs: tuple[str, ...]
    k: int
    normaliser: bool

    def __str__(self) -> str:
        names = json.dumps(self.descripteurs, ensure_ascii=False)
        return f"descripteurs = {names}, k = {self.k}, normaliser = {self.normaliser}"


class Opening(NamedTuple):
    """One look at a test set.

    `labels_digest` stands for the table's labels, in order. `columns` holds its other values, as text, by
    column. An opening that the first release recorded has no `label`, `classes` or `columns`.
    """

    settings: Reglages
    labels_digest: str
    label: str
    classes: list[str]
    columns: dict[str, list[str]]

    @classmethod
    def of(cls, data: Donnees, settings: Reglages) -> "Opening":
        """The opening of this table's test set with these settings."""
        return cls(settings, _labels_digest(data), data.label, data.classes, _columns(data))

    def asks_the_question_of(self, data: Donnees) -> bool:
        """Whether this opening predicted the same thing as the table does, on whatever examples."""
        return self.label == data.label or len(set(self.classes) & set(data.classes)) >= 2

    def has_the_labels_of(self, data: Donnees) -> bool:
        """Whether the table still has the labels that it had at this opening, in the same order."""
        return self.labels_digest == _labels_digest(data)

    def is_of(self, data: Donnees) -> bool:
        """Whether this opening was of the same table, even if rows or columns have changed since."""
        if self.has_the_labels_of(data):
            return True
        if not self.columns:
            return set(self.settings.descripteurs) <= set(data.columns)
        return self.asks_the_question_of(data) and _share_examples(self.columns, _columns(data))

    def repeats(self, earlier: "Opening") -> bool:
        """Whether this opening has the settings, the labels and the values of an earlier one."""
        if (self.settings, self.labels_digest) != (earlier.settings, earlier.labels_digest):
            return False
        used = self.settings.descripteurs if earlier.columns else ()
        return all(self.columns.get(name) == earlier.columns.get(name) for name in used)


def read_journal(path: Path) -> list[Opening]:
    """The openings that a journal records, the oldest first."""
    try:
        entries = json.loads(path.read_bytes())
        if isinstance(entries, dict):
            # The first release kept only the settings, by the digest of the labels.
            entries = [[settings, digest, "", [], {}] for digest, settings in entries.items()]
        openings = []
        for (descriptors, k, scaled), digest, label, classes, columns in entries:
            settings = Reglages(tuple(map(str, descriptors)), k, scaled)
            texts = {name: list(map(str, values)) for name, values in columns.items()}
            openings.append(Opening(settings, digest, label, list(map(str, classes)), texts))
    except FileNotFoundError:
        return []
    except (ValueError, TypeError, AttributeError) as error:
        raise Refus(
            f"Le fichier {JOURNAL} est abîmé. Supprimez-le, puis remettez vos réglages définitifs."
        ) from error
    return openings


def record(path: Path, opening: Opening) -> None:
    """Add an opening to a journal, unless it only repeats one."""
    openings = read_journal(path)
    if not any(opening.repeats(earlier) for earlier in openings):
        write_atomically(path, json.dumps([*openings, opening]).encode())


def _labels_digest(data: Donnees) -> str:
    return hashlib.sha256(json.dumps(data.labels(data.rows)).encode()).hexdigest()[:16]


def _columns(data: Donnees) -> dict[str, list[str]]:
    """The values of each column but the label, as text."""
    names = [name for name in data.columns if name != data.label]
    return {str(name): [_as_text(row[name]) for row in data.rows] for name in names}


def _as_text(value: Any) -> str:
    """A value as text. A spreadsheet may save 2.0 as 2, so both give the same."""
    return f"{value:.12g}" if isinstance(value, int | float) else str(value)


def _share_examples(before: dict[str, list[str]], after: dict[str, list[str]]) -> bool:
    """Whether two tables have many rows in common, in any order, in the columns that they both have."""
    before = _with_todays_names(before, after)
    common = [name for name in before if name in after]
    comparisons = [common]
    if len(common) > 2:
        # One column may have been mended or renumbered.
        comparisons += [[name for name in common if name != left_out] for left_out in common]
    for names in comparisons:
        old_rows = set(zip(*(before[name] for name in names), strict=False))
        new_rows = set(zip(*(after[name] for name in names), strict=False))
        shared = len(old_rows & new_rows)
        if shared and shared >= SHARED_PART * min(len(old_rows), len(new_rows)):
            return True
    return False


def _with_todays_names(before: dict[str, list[str]], after: dict[str, list[str]]) -> dict[str, list[str]]:
    """An earlier table, in which each renamed column has its new name.

    A column was renamed if it is gone, and a new column has most of its values.
    """
    renamed = {}
    for name, values in before.items():
        todays_name = name
        if name not in after:
            for candidate in after:
                is_free = candidate not in before and candidate not in renamed
                if is_free and len(set(values) & set(after[candidate])) > len(set(values)) / 2:
                    todays_name = candidate
                    break
        renamed[todays_name] = values
    return renamed
