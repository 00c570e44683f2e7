"""Remember what each edit did to one version of the code, since it tends to do the same to the others."""

from collections.abc import Hashable, Sequence

from autograder.mending.edit import Edit
from autograder.mending.version import Version

# What is added to the rarity of an edit that was tried before, by what it did then.
HELPED_AND_HARMED_NOTHING, HELPED, HARMED, BROKE_THE_CODE = -4.0, -1.0, 1.0, 4.0


class Experience:
    """The edits that a search has tried. An edit is known again as long as its line keeps the same text."""

    def __init__(self) -> None:
        self._added_rarities: dict[Hashable, float] = {}
        self._helped_lines: set[str] = set()

    def note(self, parent: Version, child: Version, is_better: bool) -> None:
        """Note what the last edit of a child did. Of all that an edit has done, the best is remembered."""
        is_harmless = min(child.gains_over(parent)) >= 0
        if is_better:
            # Many edits get past a crash, and most of them are nonsense.
            added = HELPED_AND_HARMED_NOTHING if is_harmless and not parent.has_crashed else HELPED
        elif any(result.stop and not parent.results[case].stop for case, result in child.results.items()):
            added = BROKE_THE_CODE
        else:
            added = 0.0 if is_harmless else HARMED
        line, _ = key = _key(child.edits[-1], parent.compiled.text)
        self._added_rarities[key] = min(added, self._added_rarities.get(key, added))
        if added == HELPED_AND_HARMED_NOTHING:
            self._helped_lines.add(line)

    def added_rarity(self, edit: Edit, code: str) -> float:
        """What to add to the rarity of an edit of this code. It is negative if the edit has helped before."""
        return self._added_rarities.get(_key(edit, code), 0.0)

    def helped_lines(self, lines: Sequence[str]) -> set[int]:
        """The numbers of those of these lines on which an edit has helped, and harmed no case."""
        return {number for number, line in enumerate(lines, 1) if line in self._helped_lines}


def _key(edit: Edit, code: str) -> tuple[str, Hashable]:
    """The text of an edit's line, and its splices with their positions counted from that line's start."""
    line_start = code.rfind("\n", 0, edit.at) + 1
    splices = tuple((start - line_start, end - line_start, text) for start, end, text in edit.splices)
    return code[line_start : code.find("\n", edit.at)], splices
