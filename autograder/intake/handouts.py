"""What each notebook and program of the course looks like, so that a file is known by its content."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.slots import Role
from autograder.messages import in_every_language
from autograder.model import CannotGrade
from autograder.notebook import Cell
from autograder.run.comments import strings_in

# A line shorter than this could be in any notebook.
SHORTEST_LINE = 20
# A copy must share this many clues with a handout to be taken for it.
FEWEST_CLUES = 3


@dataclass(frozen=True)
class Handout:
    """A notebook that students receive: the assignment of a stage, or its lesson."""

    stage: str
    lesson: bool = False


@dataclass
class Handouts:
    """An index of all that the course hands out, with which to recognise what students hand in.

    `keywords` holds, for each program, the words that its solution reads or prints.
    A clue is a cell's grade_id, or a long line outside the answers. `owners` gives the handout that has each
    clue, or None where several have it.
    `notebooks` are the names of the assignments' notebooks.
    `is_exam` is true for a lone exercise of several programs, which come in a file each.
    """

    stages: set[str] = field(default_factory=set)
    notebooks: set[str] = field(default_factory=set)
    keywords: dict[str, set[str]] = field(default_factory=dict)
    lesson_cells: set[str] = field(default_factory=set)
    owners: dict[str, Handout | None] = field(default_factory=dict)
    is_exam: bool = False

    @classmethod
    def of(cls, course: Course) -> "Handouts":
        """Index a course. A notebook that cannot be read is left out, so that other stages can be graded."""
        parts = [part for assignment in course.assignments.values() for part in assignment.parts]
        handouts = cls(set(course.assignments), {part.notebook for part in parts})
        for stage, assignment in course.assignments.items():
            with contextlib.suppress(CannotGrade):
                handouts._add_notebook(Handout(stage), assignment.master.cells)
                handouts._add_programs(assignment)
                handouts.is_exam = assignment.is_alone and len(assignment.answers) > 1
        for name in course.lessons:
            with contextlib.suppress(CannotGrade):
                handouts._add_notebook(Handout(name, lesson=True), course.lesson(name).cells)
        return handouts

    def has_file(self, stem: str) -> bool:
        """Whether the course gives every student a notebook or a program of this name, in any language."""
        patterns = ["{name}"]
        for message_id in ("site.contents-file", "site.lesson-file", "site.assignment-file"):
            patterns += [name.removesuffix(".ipynb") for name in in_every_language(message_id)]
        notebooks = {pattern.format(name=stage) for stage in self.stages for pattern in patterns}
        notebooks |= self.notebooks
        return stem in notebooks or _spaced_words(stem) in map(_spaced_words, self.keywords)

    def program(self, stem: str) -> str:
        """The program that a file's name stands for, or "": `ep7_6 (1)` and `Dupont_EP07_06` are EP07_06."""
        words = _spaced_words(stem)
        # `Q1_b` has the words of both `Q1` and `Q1b`, and stands for the longer.
        return max((name for name in self.keywords if _spaced_words(name) in words), key=len, default="")

    def without_exam_program(self, stem: str) -> str:
        """A file's name less that of an exam's program, so that `Ana_Q1` and `Q2-Ana` are both Ana's."""
        if not (self.is_exam and (program := re.escape(self.program(stem)))):
            return stem
        return re.sub(rf"(?i)^{program}[ _.-]+|[ _.-]+{program}$", "", stem)

    def likeness(self, cells: Sequence[Cell]) -> dict[Handout, int]:
        """The handouts that these cells may come from, the likeliest first, with their number of clues."""
        counts = Counter(self.owners.get(clue) for clue in set(clues_in(cells)))
        return {owner: count for owner, count in counts.most_common() if owner and count >= FEWEST_CLUES}

    def clues_of(self, handout: Handout) -> int:
        """How many clues a whole handout has."""
        return sum(owner == handout for owner in self.owners.values())

    def closest_programs(self, code: str) -> set[str]:
        """The programs, if any, of whose keywords this code has the most and lacks the fewest."""
        words = _quoted_words(code)
        scores = {}
        for name, keywords in self.keywords.items():
            if shared := keywords & words:
                scores[name] = (len(shared), -len(keywords - words))
        return {name for name, score in scores.items() if score == max(scores.values())}

    def _add_notebook(self, handout: Handout, cells: Sequence[Cell]) -> None:
        for clue in clues_in(cells):
            is_its_alone = self.owners.get(clue, handout) == handout
            self.owners[clue] = handout if is_its_alone else None
        if handout.lesson:
            self.lesson_cells |= {cell.source for cell in cells}

    def _add_programs(self, assignment: Assignment) -> None:
        """Note the keywords of an assignment's programs.

        A practice program with no points gets none: it prints the same words as the graded program that it
        leads to, and would be mistaken for it.
        """
        programs = assignment.having(Role.PROGRAM)
        graded = [slot for slot in programs if assignment.points(slot.name)] or programs
        for slot in programs:
            self.keywords[slot.name] = _quoted_words(slot.master.source) if slot in graded else set()


def is_sibling(stem: str, name: str) -> bool:
    """Whether a file is named after an exercise of the same series as `name`: `EP01_04` beside `EP01_05`."""
    if not (re.search(r"\d", name) and re.search("[A-Za-z]", name)):
        return False
    with_any_numbers = re.sub(r"(?<= )\d*(?= )", r"\\d*", _spaced_words(name))
    return bool(re.search(with_any_numbers, _spaced_words(stem)))


def clues_in(cells: Sequence[Cell]) -> Iterator[str]:
    """What tells a notebook from the others: its grade_ids, and its long lines outside the answers."""
    for cell in cells:
        if cell.grade_id:
            yield cell.grade_id
        if cell.nbgrader.get("solution"):
            continue
        for line in map(str.strip, cell.source.split("\n")):
            if len(line) >= SHORTEST_LINE:
                yield line


def _quoted_words(code: str) -> set[str]:
    """The words of four letters or more inside a program's strings. Comments and docstrings do not count."""
    strings = " ".join(strings_in(code))
    without_fields = re.sub(r"\{[^{}]*\}", " ", strings)
    return set(re.findall(r"\b[^\W\d_]{4,}\b", without_fields.lower()))


def _spaced_words(name: str) -> str:
    """A name's words and numbers, between spaces and with no leading zero: `EP07_06` gives ` ep 7 6 `."""
    words = [word.lstrip("0") for word in re.findall(r"[a-z]+|\d+", name.lower())]
    return " ".join(["", *words, ""])
