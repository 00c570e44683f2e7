"""Run the case of a class: a few lines of Python that make objects and call their methods.

Such a case is a `FunctionCase` with one argument, the encoded `ClassLines`. Its answer is a list, with the
result of each line.
"""

import ast
import builtins
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import Any, Self

from autograder import objects, values


@dataclass(frozen=True)
class ClassLines:
    """The `lines` that test the class `name`.

    `ignored` are the positions of the lines whose value does not count, such as a call that only changes the
    object. `errors` name the errors that are results in this exercise, and not crashes. They are the same in
    all its cases, and so tell nothing of what one case expects.
    """

    name: str
    lines: Sequence[str]
    ignored: Sequence[int] = ()
    errors: Sequence[str] = ()

    def to_argument(self) -> dict[str, Any]:
        """The one encoded argument of the case."""
        lists = {"lines": list(self.lines), "ignored": list(self.ignored), "errors": list(self.errors)}
        return {"class": self.name, **lists}

    @classmethod
    def among(cls, arguments: Sequence[Any]) -> Self | None:
        """The lines that a case's encoded arguments hold, or None if it is the case of a function."""
        match arguments:
            case [{"class": name, "lines": lines, "ignored": ignored, "errors": errors}]:
                return cls(name, lines, ignored, errors)
        return None

    def run(self, answer: object, results: list[Any]) -> list[Any]:
        """Run the lines on a student's class, and return their encoded results.

        They are added to `results` one by one, so that the caller knows which line crashed or never ended.
        """
        # The lines get variables of their own. A student's variable named `list` must not hide Python's.
        namespace = objects.namespace_of(answer)
        scope = {name: value for name, value in namespace.items() if name not in vars(builtins)}
        scope[self.name] = answer
        for position, line in enumerate(self.lines):
            code, defines_a_name = _compiled(line)
            try:
                value = eval(code, scope)
            except (NotImplementedError, MemoryError):
                raise
            except Exception as error:
                kinds = [kind.__name__ for kind in type(error).__mro__]
                if not (name := first_error_among(kinds, self.errors)):
                    raise
                results.append({"raises": name})
                if defines_a_name:
                    # The next lines would need the object that could not be made.
                    break
            else:
                results.append(None if position in self.ignored else values.encode(value))
        return results


def first_error_among(kinds: Sequence[str], errors: Sequence[str]) -> str:
    """The first of an error's classes, from its own to the most general, that is among `errors`, or ""."""
    return next((kind for kind in kinds if kind in errors), "")


@lru_cache(maxsize=1024)
def _compiled(line: str) -> tuple[CodeType, bool]:
    """A line's code, which gives None unless the line is an expression, and whether it defines a variable."""
    match ast.parse(line).body:
        case [ast.Expr()]:
            return compile(line, "<case>", "eval", dont_inherit=True), False
        case [ast.Assign([ast.Name() | ast.Tuple()])]:
            return compile(line, "<case>", "exec", dont_inherit=True), True
    return compile(line, "<case>", "exec", dont_inherit=True), False
