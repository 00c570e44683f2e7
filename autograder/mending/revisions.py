"""Some code with a series of edits, any of which can be left out again."""

from collections.abc import Collection
from dataclasses import dataclass

from autograder.mending.edit import Edit


@dataclass
class _Character:
    """A character of some version, with the student's `line` behind it, and the edits that touched it."""

    text: str
    line: int
    added_by: int | None = None
    removed_by: int | None = None


class Revisions:
    """Keeps every character that some code ever had, as a word processor does when it tracks changes.

    Edits are named by their position in `edits`. `lines` gives the faulty lines of each, numbered as in the
    student's original code.
    """

    def __init__(self, code: str) -> None:
        self.edits: list[Edit] = []
        self.lines: list[set[int]] = []
        self._characters: list[_Character] = []
        for number, line in enumerate(code.split("\n")[:-1], 1):
            self._characters += [_Character(character, number) for character in line + "\n"]

    def add(self, edit: Edit) -> None:
        """Apply an edit to the latest version."""
        number, characters = len(self.edits), self._characters
        present = [index for index, character in enumerate(characters) if character.removed_by is None]

        def line_at(position: int) -> int:
            return characters[present[min(position, len(present) - 1)]].line

        self.edits.append(edit)
        self.lines.append({line_at(position) for position in (edit.at, *edit.also_at)})
        # Whole lines that are inserted stand for the faulty line, and other text for the line that it joins.
        lines = [line_at(edit.at if "\n" in text else start) for start, _, text in edit.splices]
        for (start, end, text), line in reversed(list(zip(edit.splices, lines, strict=True))):
            for index in present[start:end]:
                characters[index].removed_by = number
            place = present[start] if start < len(present) else len(characters)
            characters[place:place] = [_Character(character, line, added_by=number) for character in text]

    def text(self, without: Collection[int] = ()) -> str:
        """The code with every edit applied, except those whose positions are in `without`."""
        return "".join(character.text for character in self._kept(without))

    def original_line(self, line: int, without: Collection[int] = ()) -> int:
        """The number, in the student's original code, of a `line` of `text(without)`."""
        ends = [character for character in self._kept(without) if character.text == "\n"]
        return ends[min(line, len(ends)) - 1].line

    def _kept(self, without: Collection[int]) -> list[_Character]:
        return [
            character
            for character in self._characters
            if character.added_by not in without
            and (character.removed_by is None or character.removed_by in without)
        ]
