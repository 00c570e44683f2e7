"""Read the results of a class's cases method by method, to tell work from methods that give constants."""

import ast
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from autograder.model import Case, FunctionCase
from autograder.run.class_lines import ClassLines
from autograder.run.inspection import parse


def class_lines(case: Case) -> ClassLines | None:
    """The lines of a class's case. None for the case of a function or of a program."""
    return ClassLines.among(case.arguments) if isinstance(case, FunctionCase) else None


@lru_cache(maxsize=4096)
def statement_of(line: str) -> ast.stmt | None:
    """The statement on a line, or None if the line is not exactly one."""
    tree = None if "\n" in line else parse(line)
    return tree.body[0] if tree and len(tree.body) == 1 else None


@lru_cache(maxsize=4096)
def members_in(line: str) -> tuple[str, ...]:
    """The methods and attributes that a line names."""
    nodes = ast.walk(statement_of(line) or ast.Pass())
    return tuple(node.attr for node in nodes if isinstance(node, ast.Attribute))


class MethodResults:
    """The `results` of some cases of a class, one list for each case, grouped by what their lines ask."""

    def __init__(self, cases: Sequence[Case], results: Sequence[Any]) -> None:
        by_question: dict[tuple[str, ...], list[Any]] = defaultdict(list)
        for case, of_case in zip(cases, results, strict=True):
            if isinstance(of_case, list):
                for question, result in zip(_questions(case), of_case, strict=False):
                    by_question[question].append(result)
        self._commonest = {}
        # Whether each method always gives the same result.
        self.are_constant = True
        for question, found in by_question.items():
            counts = Counter(map(repr, found))
            self._commonest[question] = max(found, key=lambda result: counts[repr(result)])
            self.are_constant &= len(counts) == 1

    def constant_guess(self, case: Case) -> list[Any]:
        """What a class would give on a case, if each of its methods always gave its commonest result."""
        return [self._commonest.get(question) for question in _questions(case)]


def _questions(case: Case) -> list[tuple[str, ...]]:
    lines = class_lines(case)
    return list(map(_question, lines.lines)) if lines else []


@lru_cache(maxsize=4096)
def _question(line: str) -> tuple[str, ...]:
    """What a line asks: the names in it, whatever its numbers and texts."""
    nodes = ast.walk(statement_of(line) or ast.Pass())
    return (*members_in(line), *(node.id for node in nodes if isinstance(node, ast.Name)))
