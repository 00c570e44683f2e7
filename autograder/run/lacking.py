"""Let a notebook go on without a library that the sandbox lacks, so that only what needs it is held back."""

import ast
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from autograder.model import LACKING, Crash, Outcome
from autograder.run.inspection import global_names

UNDEFINED_NAME = re.compile(r"name '(\w+)' is not defined")
MISSING_MODULE = re.compile(r"(?:No module named|The module) '(\w+)")


class LackingLibraries:
    """Follows what a notebook's `namespace` is left without, for want of one of the `expected` modules.

    A statement that fails for that reason is skipped. The names that it would have set or filled are removed,
    so that whatever uses them fails for the same reason, rather than with a wrong result.
    """

    def __init__(self, namespace: dict[str, Any], expected: Iterable[str]) -> None:
        self._namespace = namespace
        self._expected = {module.partition(".")[0] for module in expected}
        self._library_behind: dict[str, str] = {}

    def excuses(self, statement: ast.stmt, error: BaseException) -> bool:
        """Whether a statement failed for lack of a library. If so, its names are removed."""
        library = self._library(type(error).__name__, str(error))
        if library:
            for name in global_names(ast.unparse(statement)) | self._containers_filled(statement):
                self._library_behind[name] = library
                self._namespace.pop(name, None)
        return bool(library)

    def explained(self, outcome: Outcome) -> Outcome:
        """The outcome, with the detail LACKING and the library's name if that library is its cause."""
        if outcome.crash and (library := self._library(outcome.crash.kind, outcome.crash.message)):
            crash = Crash("ModuleNotFoundError", f"No module named {library!r}", bases="ImportError")
            return replace(outcome, crash=crash, detail=LACKING)
        return outcome

    def _library(self, kind: str, message: str) -> str:
        """The missing library that an error comes from, or ""."""
        if kind == "NameError" and (name := UNDEFINED_NAME.match(message)):
            return self._library_behind.get(name[1], "")
        if kind == "ModuleNotFoundError" and (module := MISSING_MODULE.match(message)):
            return module[1] if module[1] in self._expected else ""
        return ""

    def _containers_filled(self, statement: ast.stmt) -> set[str]:
        """The variables that a statement changes in place, as in `table[0] = ...` or `found.append(...)`."""
        names = set()
        for node in ast.walk(statement):
            match node:
                case ast.Subscript(ast.Name(name), ctx=ast.Store()):
                    names.add(name)
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
                    if isinstance(self._namespace.get(name), list | dict | set):
                        names.add(name)
        return names


def lacking_library(outcome: Outcome | None) -> str:
    """The library for lack of which some code stopped, or ""."""
    if outcome and outcome.crash and outcome.detail == LACKING:
        found = MISSING_MODULE.match(outcome.crash.message)
        return found[1] if found else ""
    return ""
