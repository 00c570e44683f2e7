"""What a notebook needs on Capytale in place of `%%writefile` and of a recent matplotlib."""

import hashlib
import importlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from autograder.messages import say

FIGURES = "figures"
ORIGINAL = "_original"


def ecrire_fichier(nom: str, texte: str) -> None:
    """Enregistre `texte` dans le fichier `nom`, comme le fait %%writefile dans Jupyter."""
    Path(nom).write_text(texte.removeprefix("\n"), encoding="utf-8")
    print(say("capytale.saved", file=nom))


@dataclass(frozen=True, repr=False)
class Drawn:
    html: str

    def __repr__(self) -> str:
        return "Figure"

    def _repr_html_(self) -> str:
        return self.html


def figure_file(module: str, function: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> str:
    """Where the figure of this call is kept. The last digits of a float vary between Pythons."""
    call = repr((module, function, arguments, sorted(options.items())))
    call = re.sub(r"\d+\.\d{10,}", lambda number: repr(round(float(number[0]), 9)), call)
    return f"{FIGURES}/{hashlib.sha256(call.encode()).hexdigest()[:16]}.html"


def stand_in(module: str, functions: list[str]) -> Callable[[str], Any]:
    """The `__getattr__` of a module that draws. The notebooks' own calls were drawn at export."""

    def original(name: str) -> Any:
        return getattr(importlib.import_module(module + ORIGINAL), name)

    def attribute(name: str) -> Any:
        def draw(*arguments: Any, **options: Any) -> Any:
            file = Path(__file__).parents[2] / figure_file(module, name, arguments, options)
            if file.is_file():
                return Drawn(file.read_text(encoding="utf-8"))
            # Capytale downloads a package when a cell imports it, and only then.
            if find_spec("matplotlib") is None:
                return Drawn(f"<p>{say('capytale.load-matplotlib')}</p>")
            return original(name)(*arguments, **options)

        if name.startswith("__"):
            raise AttributeError(name)
        return draw if name in functions else original(name)

    return attribute
