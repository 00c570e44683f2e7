"""What the project shows to a student: a card of sentences and tables, or a refusal."""

import html
import textwrap
from collections.abc import Iterable, Sequence

from voisins.style import COULEURS, nombre

Rows = Sequence[Sequence[str]]

_CARD = (
    "margin:8px 0;padding:4px 16px;line-height:1.5;border-radius:10px;overflow-x:auto;"
    f"border:1px solid rgba(128,128,128,0.35);border-left:4px solid {COULEURS[0]}"
)
_NAMES_SHOWN = 20


class Refus(ValueError):
    """A slip of the student's, whose message says what to do."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback through the course's files."""
        return wrapped(f"❌ {self}").splitlines()


class Fiche:
    """Each block is a sentence, or a table whose first row is its heading."""

    def __init__(self, *blocks: str | Rows) -> None:
        self.blocks = blocks

    def _repr_html_(self) -> str:
        body = "".join(_paragraph(one) if isinstance(one, str) else _table(one) for one in self.blocks)
        return f'<div class="voisins-projet mathjax_ignore" lang="fr" style="{_CARD}">{body}</div>'

    def __repr__(self) -> str:
        texts = (one if isinstance(one, str) else "\n".join(map(" | ".join, one)) for one in self.blocks)
        return "\n".join(texts)


def _paragraph(text: str) -> str:
    return f'<p style="margin:8px 0">{html.escape(text)}</p>'


def _table(rows: Rows) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return (
            "<tr>"
            + "".join(f'<{tag} style="text-align:left">{html.escape(c)}</{tag}>' for c in cells)
            + "</tr>"
        )

    body = "".join(line("td", cells) for cells in rows[1:])
    head = line("th", rows[0])
    return f'<table style="margin:8px 0;table-layout:auto"><thead>{head}</thead><tbody>{body}</tbody></table>'


def wrapped(text: str) -> str:
    """JupyterLab cuts a long line of output in the middle of a word."""
    return textwrap.fill(text, 76, break_on_hyphens=False)


def percent(share: float | None) -> str:
    return "non défini" if share is None else f"{nombre(100 * share, 1)}\u00a0%"


def quoted(names: Iterable[object]) -> str:
    """Names as they are typed in Python, ready to be copied."""
    shown = [f'"{name}"' for name in names]
    return ", ".join(shown[:_NAMES_SHOWN]) + ("…" if len(shown) > _NAMES_SHOWN else "")
