"""What each notebook and program of the course looks like, so that a file is known by its content."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from autograder.course import Course
from autograder.course.assignment import Assignment, Role
from autograder.messages import in_every_language
from autograder.model import CannotGrade
from autograder.notebook import Cell

STRING_OR_COMMENT = re.compile(r'"""(?s:.*?)"""|#.*|(["\'])(.*?)\1')
SHORTEST_LINE = 20
FEWEST_CLUES = 3


@dataclass(frozen=True)
class Handout:
    """A notebook that students receive."""

    stage: str
    lesson: bool = False


@dataclass
class Handouts:
    """`keywords` are, for each program, the words that its solution reads or prints."""

    stages: set[str] = field(default_factory=set)
    keywords: dict[str, set[str]] = field(default_factory=dict)
    lesson_cells: set[str] = field(default_factory=set)
    owners: dict[str, Handout | None] = field(default_factory=dict)

    @classmethod
    def of(cls, course: Course) -> "Handouts":
        """A notebook of another stage that cannot be read holds up nothing."""
        handouts = cls(set(course.assignments))
        for stage, assignment in course.assignments.items():
            with contextlib.suppress(CannotGrade):
                handouts._learn(Handout(stage), assignment.master.cells)
                handouts._learn_programs(assignment)
        for name in course.lessons:
            with contextlib.suppress(CannotGrade):
                handouts._learn(Handout(name, lesson=True), course.lesson(name).cells)
        return handouts

    def has_file(self, stem: str) -> bool:
        """Whether a student's folder has a file of this very name."""
        kinds = ("site.contents-file", "site.lesson-file", "site.assignment-file")
        names = [
            "{name}",
            *(name.removesuffix(".ipynb") for kind in kinds for name in in_every_language(kind)),
        ]
        notebooks = {name.format(name=stage) for stage in self.stages for name in names}
        return stem in notebooks or _name_words(stem) in map(_name_words, self.keywords)

    def program(self, stem: str) -> str:
        """The program that a file's name stands for: `ep7_6 (1)` and `Dupont_EP07_06` are EP07_06."""
        words = _name_words(stem)
        return next((name for name in self.keywords if _name_words(name) in words), "")

    def likeness(self, cells: Sequence[Cell]) -> dict[Handout, int]:
        """How many clues point to each handout, for those with enough of them."""
        found = Counter(self.owners.get(clue) for clue in set(_clues(cells)))
        return {owner: count for owner, count in found.most_common() if owner and count >= FEWEST_CLUES}

    def clues_of(self, handout: Handout) -> int:
        return sum(owner == handout for owner in self.owners.values())

    def closest_programs(self, code: str) -> set[str]:
        """The programs whose keywords this code shares most. Empty if it has none."""
        words = _quoted_words(code)
        scores = {
            name: (len(keywords & words), -len(keywords - words))
            for name, keywords in self.keywords.items()
            if keywords & words
        }
        return {name for name, score in scores.items() if score == max(scores.values())}

    def _learn(self, handout: Handout, cells: Sequence[Cell]) -> None:
        for clue in _clues(cells):
            self.owners[clue] = handout if self.owners.get(clue, handout) == handout else None
        if handout.lesson:
            self.lesson_cells |= {cell.source for cell in cells}

    def _learn_programs(self, assignment: Assignment) -> None:
        """A checkpoint with no points prints the words of the program that it leads to, and is not it."""
        programs = assignment.having(Role.PROGRAM)
        graded = [slot for slot in programs if assignment.points(slot.name)] or programs
        for slot in programs:
            self.keywords[slot.name] = _quoted_words(slot.master.source) if slot in graded else set()


def is_sibling(stem: str, name: str) -> bool:
    """Whether a file is named after another exercise of the same series: `EP01_04` beside `EP01_05`."""
    series = re.sub(r"(?<= )\d*(?= )", r"\\d*", _name_words(name))
    return bool(
        re.search(r"\d", name) and re.search("[A-Za-z]", name) and re.search(series, _name_words(stem))
    )


def _clues(cells: Sequence[Cell]) -> Iterator[str]:
    for cell in cells:
        if cell.grade_id:
            yield cell.grade_id
        if not cell.nbgrader.get("solution"):
            yield from (
                line for line in map(str.strip, cell.source.split("\n")) if len(line) >= SHORTEST_LINE
            )


def _quoted_words(code: str) -> set[str]:
    """The words inside a program's strings, in any language. Comments and docstrings do not count."""
    strings = " ".join(text for _, text in STRING_OR_COMMENT.findall(code))
    return set(re.findall(r"\b[^\W\d_]{4,}\b", re.sub(r"\{[^{}]*\}", " ", strings).lower()))


def _name_words(name: str) -> str:
    return " ".join(["", *(word.lstrip("0") for word in re.findall(r"[a-z]+|\d+", name.lower())), ""])
