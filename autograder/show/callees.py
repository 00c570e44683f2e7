"""Sort the functions that an answer calls in a notebook: other answers, given code, and its own helpers."""

import builtins
import inspect
import linecache
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType
from typing import Any

from autograder.casebook import find_cases
from autograder.mending.answer import Answer
from autograder.notebook import Cell
from autograder.objects import functions_of, namespace_of
from autograder.run.functions import functions_used
from autograder.run.inspection import imported_modules, nested_code
from autograder.show import history


@dataclass(frozen=True)
class Helper:
    """A function that the student wrote in another cell. Its `definition` starts on that cell's `line`."""

    name: str
    definition: str
    line: int


class Callees:
    """What a tested function or class calls, directly or not."""

    def __init__(self, function: Callable[..., Any]) -> None:
        # A class stands for its methods.
        self._functions = [inspect.unwrap(each) for each in functions_of(function)]
        self._namespace = namespace_of(function)
        self.defined = functions_used(function)
        _, self._cells = next(history.notebooks_with(history.running_cell()), (None, list[Cell]()))

    def cases_of(self, name: str) -> Path | None:
        """The cases of the function with this name, if it answers another question of the assignment."""
        is_tested = any(re.search(rf"TestSuite\({re.escape(name)}\b", cell.source) for cell in self._cells)
        # If the notebook cannot be read, any function that has cases is taken for an answer.
        return find_cases(name, Path(), suffixes=[".json"]) if is_tested or not self._cells else None

    def missing_answer(self) -> str:
        """The name of another answer that is called and does not exist, as when its cell failed. Or ""."""
        called = [each for callee in self.defined for each in functions_of(callee)]
        for function in [*self._functions, *called]:
            codes = nested_code(function.__code__) if isinstance(function, FunctionType) else []
            for name in (name for code in codes for name in code.co_names):
                is_missing = name not in function.__globals__ and not hasattr(builtins, name)
                if self._cells and is_missing and self.cases_of(name):
                    return name
        return ""

    def helpers(self) -> list[Helper]:
        """The student's own functions from other cells that answer no question, sorted by name."""
        typed_cells = [typed for typed, _ in history.executed_cells()]
        own_cell = self._functions[0].__code__.co_filename
        helpers = {}
        for function in self.defined:
            if isinstance(function, type):
                continue
            label = function.__code__.co_filename
            cell = "".join(linecache.getlines(label))
            if function.__globals__ is not self._namespace or label == own_cell or not cell:
                continue
            lines, line = inspect.getsourcelines(function)
            definition = "".join(lines).rstrip()
            named = re.search(r"^def +(\w+)|^(\w+) *= *lambda\b", definition, re.MULTILINE)
            if named and not self.cases_of(name := named[1] or named[2]) and not self._is_given(cell):
                dropped_lines = len(cell) - len(cell.lstrip("\n"))
                line += Answer.among(cell, typed_cells).lines_above - dropped_lines
                helpers[name] = Helper(name, definition, line)
        return [helpers[name] for name in sorted(helpers)]

    def _is_given(self, code: str) -> bool:
        """Whether this is the code of one of the teacher's cells."""
        for cell in self._cells:
            if cell.source.strip() == code.strip():
                return cell.is_as_released or "illustration" in cell.metadata.get("tags", ())
        # Where the notebook cannot be read, its first cell is still known by its import of the grader.
        return "autograder" in imported_modules(code)
