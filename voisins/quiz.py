"""Multiple-choice questions that explain each choice.

The questions are in `questions/STAGE.toml`, so that a cell's source does not show the answer. They are drawn
with <details> and inline styles alone, which work with no kernel and in an untrusted notebook.
"""

import html
import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from string import ascii_uppercase
from typing import Any

from voisins.style import COULEURS, FAUX, JUSTE

_CARD = (
    "max-width:720px;margin:8px 0;padding:12px 16px;line-height:1.5;border-radius:10px;"
    f"border:1px solid rgba(128,128,128,0.35);border-left:4px solid {COULEURS[0]}"
)
_CHOICE = "margin:6px 0;border-radius:8px;background-color:rgba(128,128,128,0.12)"
# JupyterLab would take a letter as a command on the cells: « b » inserts one. Here it opens that choice.
_ON_KEY = (
    "if (event.ctrlKey || event.metaKey || event.altKey) return;"
    "if (event.key.length > 1 && (event.key !== 'Enter' || event.shiftKey)) return;"
    "event.stopPropagation();"
    "const choice = [...this.querySelectorAll('summary')]"
    ".find((summary) => summary.textContent[0] === event.key.toUpperCase());"
    "choice?.focus(); choice?.click();"
)


@dataclass(frozen=True)
class Quiz:
    questions: list[dict[str, Any]]

    def _repr_html_(self) -> str:
        return "".join(_card(question) for question in self.questions)

    def __repr__(self) -> str:
        lines = []
        for question in self.questions:
            lines.append(question["question"])
            lines += [f"  {letter}. {choice['texte']}" for letter, choice in _lettered(question)]
        return "\n".join(lines)


def quiz(etape: str, *noms: str) -> Quiz:
    """The named questions of a stage: `quiz("05_pipeline", "k_pair")`."""
    bank = tomllib.loads((files("voisins") / "questions" / f"{etape}.toml").read_text(encoding="utf-8"))
    for name in noms:
        if name not in bank:
            raise ValueError(f"L'étape {etape} n'a pas de quiz nommé {name}.")
    return Quiz([bank[name] for name in noms or bank])


def _lettered(question: dict[str, Any]) -> list[tuple[str, dict[str, str]]]:
    return list(zip(ascii_uppercase, question["choix"], strict=False))


def _card(question: dict[str, Any]) -> str:
    choices = "".join(_choice(letter, choice) for letter, choice in _lettered(question))
    return (
        f'<div class="voisins-quiz mathjax_ignore" lang="fr" style="{_CARD}" '
        f'tabindex="-1" onkeydown="{html.escape(_ON_KEY)}">'
        f'<div style="margin-bottom:8px"><strong>Quiz ·</strong> {_inline(question["question"])}</div>'
        f'{choices}<div class="screen-only" style="font-size:12px">'
        "Choisissez une réponse, puis cliquez dessus.</div></div>"
    )


def _choice(letter: str, choice: dict[str, str]) -> str:
    if "juste" in choice:
        colour, verdict, reason = JUSTE, "✓ Oui.", choice["juste"]
    else:
        colour, verdict, reason = FAUX, "✗ Non.", choice["faux"]
    return (
        f'<details style="{_CHOICE}"><summary style="padding:7px 12px;cursor:pointer">'
        f"<strong>{letter}.</strong> {_inline(choice['texte'])}</summary>"
        '<div style="padding:2px 12px 8px">'
        f'<div style="padding:2px 10px;border-left:4px solid {colour}">'
        f"<strong>{verdict}</strong> {_inline(reason)}</div></div></details>"
    )


def _inline(text: str) -> str:
    """Escape text, then apply `code`, **bold** and French non-breaking spaces."""
    pieces = html.escape(text, quote=False).split("`")
    pieces[::2] = [re.sub(r" (?=[?!:;»%])|(?<=«) ", "\u00a0", prose) for prose in pieces[::2]]
    pieces[1::2] = [f"<code>{code.replace('*', '&#42;')}</code>" for code in pieces[1::2]]
    return re.sub(r"\*\*(.+?)\*\*", r"<strong>\1</strong>", "".join(pieces))
