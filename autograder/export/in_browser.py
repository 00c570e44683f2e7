"""What a notebook needs on Capytale in place of `%%writefile`."""

from pathlib import Path

from autograder.messages import say


def write_file(name: str, text: str) -> None:
    """Students call it by its name in their language."""
    Path(name).write_text(text.removeprefix("\n"), encoding="utf-8")
    print(say("capytale.saved", file=name))
