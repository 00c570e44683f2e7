"""The text of an answer: where it lies in its cell, and how much of it is the student's own work."""

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from autograder.mending.edit import after_edits
from autograder.mending.parsed import ParsedCode
from autograder.model import Case, Casebook, ProgramCase
from autograder.run.comments import strings_in, without_comments
from autograder.run.inspection import compiles, is_blank, names_bound, parse

WORD = re.compile(r"[^\W\d]\w*")
NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")
# Code that writes out this many words and numbers of the cases may be reciting them. Honest answers need a
# few keywords and labels.
RECITED_VALUES = 12
# Longer code is not searched: no beginner's answer comes near, and the budget would be gone at once.
MOST_CHARACTERS = 20_000
# Each edit of logic must rest on this many words of the student's own, or the search did the work.
WORDS_PER_EDIT = 4
MOST_EDITS_OF_LOGIC = 4


@dataclass(frozen=True)
class Answer:
    """The `code` that was tested, and the `cell` that shows it, in which `lines_above` come before it."""

    code: str
    cell: str
    lines_above: int = 0
    is_python: bool = True

    @classmethod
    def among(cls, code: str, cells: Iterable[str] = (), is_python: bool = True) -> Self:
        """The answer with this code, in the first of these cells that holds it, or else on its own."""
        whole = _with_line_feeds(code)
        # Jupyter drops the blank lines around a cell's code, so they must count for nothing anywhere.
        code = re.sub(r"\A(?:[ \t]*\n)+", "", whole).rstrip()
        cell = next((cell for cell in map(_with_line_feeds, cells) if f"\n{code}" in f"\n{cell}"), whole)
        return cls(code + "\n", cell, cell.count("\n", 0, max(0, f"\n{cell}".find(f"\n{code}"))), is_python)

    def with_helpers(self, definitions: Sequence[str]) -> Self:
        """This answer followed by the `definitions` of its helpers from other cells, to be mended as one.

        They go below it, so the lines of its own cell keep their numbers.
        """
        if not definitions:
            return self
        code = "\n".join([self.code, *(definition.rstrip() + "\n" for definition in definitions)])
        above = self.cell.split("\n")[: self.lines_above]
        return replace(self, code=code, cell="\n".join([*above, code]))


def without_own_tests(code: str, casebook: Casebook) -> str:
    """An answer less the calls with which the student tries their function. A program is left whole.

    Code that does not compile is read as its likeliest repair has it, and is left whole if it has none.
    """
    if casebook.is_program:
        return code
    if not compiles(code):
        # A right answer never needs the repairs, which are slow to import.
        from autograder.mending.syntax import syntax_repairs

        repairs = syntax_repairs(code)
        if not repairs:
            return code
        code = after_edits(code, repairs[0])
    return ParsedCode(code, casebook.name).needed_text


def own_words(code: str, stub: str) -> int:
    """How many names and keywords the student wrote. Given lines, comments and texts do not count."""
    given = {line.strip() for line in without_comments(stub).split("\n")}
    count = 0
    for line in map(str.strip, without_comments(code).split("\n")):
        if line not in given and not line.startswith(("def ", "import ", "from ", "raise NotImplemented")):
            count += len(WORD.findall(line)) - sum(len(WORD.findall(text)) for text in strings_in(line))
    return count


def allowed_edits(words: int) -> int:
    """How many edits of logic may be made to an answer that has so many words of its own."""
    return min(MOST_EDITS_OF_LOGIC, words // WORDS_PER_EDIT)


def defines_a_helper(code: str, stub: str) -> bool:
    """Whether some code holds a function with work in it, other than those that its `stub` gives."""
    tree, given = parse(code), names_bound(stub)
    functions = [each for each in tree.body if isinstance(each, ast.FunctionDef)] if tree else []
    return any(each.name not in given and not is_blank([each]) for each in functions)


def ignores_an_argument(code: str, function: str) -> bool:
    """Whether some code defines this function, and never reads one of its parameters."""
    for node in ast.walk(parse(code) or ast.Pass()):
        if isinstance(node, ast.FunctionDef) and node.name == function:
            read = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            return any(parameter.arg not in read for parameter in node.args.args)
    return False


def recites_cases(code: str, casebook: Casebook) -> bool:
    """Whether an answer writes out many values of the visible cases, as a table of pasted outputs does.

    The student's own tests do not count: they often copy the cases that failed.
    """
    code = without_own_tests(code, casebook)
    cases = repr(list(map(_input_and_results, casebook.cases))).replace("\\n", " ")
    in_cases = {*WORD.findall(cases), *NUMBER.findall(cases)}
    given = set(casebook.guide.stub.split("\n"))
    own = "\n".join(line for line in without_comments(code).split("\n") if line not in given)
    # Any program has small numbers, and may name one label or key several times.
    numbers = [number for number in NUMBER.findall(own.replace("\\n", " ")) if number not in ("0", "1", "2")]
    texts = {text.replace("\\n", " ") for text in strings_in(own)}
    words = [word for text in texts for word in WORD.findall(text)]
    return sum(value in in_cases for value in (*numbers, *words)) >= RECITED_VALUES


def _input_and_results(case: Case) -> tuple[object, object]:
    return (case.input, case.outputs) if isinstance(case, ProgramCase) else (case.arguments, case.answers)


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
