"""The contents page's table of where the student stands, from the assignments as they were last saved."""

from datetime import datetime
from html import escape
from pathlib import Path

from autograder import saved_progress

_CELL = "padding:4px 10px;text-align:left;white-space:nowrap"
_BAR = "height:8px;border-radius:4px"


class Progression:
    def __init__(self, rows: list[str]) -> None:
        self._rows = rows
        self._read_at = datetime.now()

    def __repr__(self) -> str:
        return "Votre progression"

    def _repr_html_(self) -> str:
        if not self._rows:
            return "<p>Aucun devoir n'est dans ce dossier.</p>"
        titles = ("Devoir", "Questions de code", "Points", "Questions rédigées")
        header = "".join(f'<th style="{_CELL}">{title}</th>' for title in titles)
        return (
            '<table class="voisins-progression" style="font-size:inherit">'
            f"<tr>{header}</tr>{''.join(self._rows)}</table>"
            "<p>D'après les tests de vos devoirs, tels qu'ils étaient enregistrés "
            f"le {self._read_at:%d/%m/%Y} à {self._read_at:%H h %M}. "
            "Exécutez de nouveau cette cellule pour mettre le tableau à jour.</p>"
        )


def progression() -> Progression:
    """Affiche où vous en êtes dans chaque devoir de ce dossier."""
    return Progression(
        [row for path in sorted(Path().glob("[0-9][0-9]_*_devoir.ipynb")) if (row := _row(path))]
    )


def _row(path: Path) -> str:
    questions = saved_progress(path)
    coded = [question for question in questions if not question.is_written]
    written = [question for question in questions if question.is_written]
    if not coded:
        return ""
    earned, maximum = sum(each.points or 0 for each in coded), sum(each.maximum for each in coded)
    right, filled = (
        sum(each.state == "right" for each in coded),
        sum(each.state == "written" for each in written),
    )
    changed = sum(each.state == "changed" for each in coded)
    to_retest = f"<br>⚠️ {changed} à tester de nouveau,<br>car le code a changé" if changed else ""
    pending = sum(each.state == "pending" for each in coded)
    not_counted = (
        f"<br>sans compter {pending} question{'s' if pending > 1 else ''} en attente" if pending else ""
    )
    sign = "✅" if (right, filled) == (len(coded), len(written)) else "◐"
    if not (earned or filled or changed or pending):
        sign = "○"
    bar = (
        f'<span style="{_BAR};display:inline-block;width:90px;background:rgba(128,128,128,0.25)">'
        f'<span style="{_BAR};display:block;width:{100 * earned / maximum:.0f}%;background:#009e73">'
        "</span></span>"
    )
    cells = [
        f'{sign} <a href="{escape(path.name)}">Devoir {int(path.name[:2])}</a>',
        f"{right} réussie{'s' if right > 1 else ''} sur {len(coded)}{to_retest}",
        bar + f" {earned:g} / {maximum:g}".replace(".", ",") + not_counted,
        f"{filled} remplie{'s' if filled > 1 else ''} sur {len(written)}",
    ]
    return "<tr>" + "".join(f'<td style="{_CELL}">{cell}</td>' for cell in cells) + "</tr>"
