"""What a notebook needs on Capytale in place of `%%writefile`."""

from pathlib import Path

from autograder.messages import say


def ecrire_fichier(nom: str, texte: str) -> None:
    """Enregistre `texte` dans le fichier `nom`, comme le fait %%writefile dans Jupyter."""
    Path(nom).write_text(texte.removeprefix("\n"), encoding="utf-8")
    print(say("capytale.saved", file=nom))
