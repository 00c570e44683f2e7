"""The function that replaces `%%writefile` in a notebook exported to Capytale."""

from pathlib import Path

from autograder.messages import say
from autograder.show import history


def write_file(name: str, text: str) -> None:
    """Save a student's program to a file. The exported notebook calls this under a translated name."""
    Path(name).write_text(text.removeprefix("\n"), encoding="utf-8")
    history.written_texts[Path(name).name] = text
    print(say("capytale.saved", file=name))
