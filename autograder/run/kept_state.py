"""Find out whether a function's result depends on what its earlier calls left in a variable.

A counter in a global variable and a list as a default argument are the usual causes. That such a variable
changes proves nothing: it may be a cache, or be reset at each call. So the call is made again with other
contents in the variable, which is blamed only if the result is then different.
"""

import contextlib
import copy
import dis
import inspect
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from types import FunctionType
from typing import Any

from autograder import values
from autograder.model import Limits, Outcome
from autograder.run.inspection import nested_code

# Makes one call of the student's function, on these encoded arguments.
Call = Callable[[Sequence[Any], Limits], Outcome]

# An extra call gets this share of a case's time limit, so that a case never takes much longer for it.
EXTRA_CALL_TIME_SHARE = 0.05
# The grader stops looking for kept state after this many extra calls.
MOST_EXTRA_CALLS = 40


@dataclass(frozen=True)
class _Variable:
    """A global variable that a function uses or, with a `default_position`, one of its default arguments.

    If `function` is a class, the variable is an attribute that all its objects share.
    """

    name: str
    function: Any
    default_position: int | None = None

    @property
    def is_assigned_number(self) -> bool:
        """Whether this is a global number to which the function may assign another."""
        is_global = self.default_position is None and not isinstance(self.function, type)
        if not is_global or type(self.get()) not in (int, float):
            return False
        instructions = dis.get_instructions(self.function)
        return any(each.opname == "STORE_GLOBAL" and each.argval == self.name for each in instructions)

    def get(self) -> Any:
        if isinstance(self.function, type):
            return getattr(self.function, self.name)
        if self.default_position is None:
            return self.function.__globals__.get(self.name)
        return (self.function.__defaults__ or ())[self.default_position]

    def set(self, value: object) -> None:
        if isinstance(self.function, type):
            setattr(self.function, self.name, value)
        elif self.default_position is None:
            self.function.__globals__[self.name] = value
        else:
            defaults = list(self.function.__defaults__ or ())
            defaults[self.default_position] = value
            self.function.__defaults__ = tuple(defaults)


class KeptStateWatch:
    """Makes the calls of one test, and sets `kept_state` on the first outcome that proves kept state.

    `functions` are the tested function and those that it calls. The `given` variables are not watched, since
    each call gets a fresh copy of them.
    """

    def __init__(self, call: Call, functions: Sequence[Callable[..., Any]], given: Collection[str]) -> None:
        self._call = call
        self._extra_calls_left = MOST_EXTRA_CALLS
        # Each watched variable with a copy of its value before the test, and with its latest encoded value.
        self._first_values: dict[_Variable, Any] = {}
        self._latest: dict[_Variable, Any] = {}
        self._already_changed: set[_Variable] = set()
        for variable in _variables(functions, given):
            encoded = values.encode(variable.get())
            # Modules, functions and other objects that are not plain data are left alone.
            if not (isinstance(encoded, dict) and "object" in encoded):
                with contextlib.suppress(Exception):
                    self._first_values[variable] = copy.deepcopy(variable.get())
                    self._latest[variable] = encoded

    def call(self, arguments: Sequence[Any], limits: Limits) -> Outcome:
        """Make one call, and return its outcome."""
        outcome = self._call(arguments, limits)
        if self._extra_calls_left <= 0 or outcome.status not in ("finished", "crashed"):
            return outcome
        for variable in self._changed_again():
            if self._result_depends_on(variable, outcome, arguments, limits):
                self._extra_calls_left = 0
                return replace(outcome, kept_state=variable.name)
        return outcome

    def _changed_again(self) -> list[_Variable]:
        """The variables that the last call changed, as an earlier one had.

        One change alone is no build-up: the function may have sorted a table, or filled it on first use.
        """
        changed = []
        for variable, before in list(self._latest.items()):
            self._latest[variable] = values.encode(variable.get())
            # A record that earlier runs of the test left high is never beaten, and so no longer changes.
            if self._latest[variable] != before or variable.is_assigned_number:
                changed.append(variable)
        again = [variable for variable in changed if variable in self._already_changed]
        self._already_changed.update(changed)
        return again

    def _result_depends_on(
        self, variable: _Variable, outcome: Outcome, arguments: Sequence[Any], limits: Limits
    ) -> bool:
        """Whether the same call gives another result when the variable starts afresh."""
        short_limits = replace(limits, seconds=EXTRA_CALL_TIME_SHARE * limits.seconds)
        for fresh_value in _fresh_values(self._first_values[variable]):
            self._extra_calls_left -= 1
            with self._on_copies():
                variable.set(fresh_value)
                other = self._call(arguments, short_limits)
            if other.status in ("timeout", "limit"):
                self._extra_calls_left = 0
                return False
            # Two values that cannot be compared prove no difference.
            has_same_value = outcome.value == other.value or values.same(outcome.value, other.value)
            is_same = outcome.status == other.status and has_same_value
            if other.status == "finished" and not is_same:
                return True
        return False

    @contextlib.contextmanager
    def _on_copies(self) -> Iterator[None]:
        """Put copies in the variables that calls change, so that an extra call leaves no trace in them."""
        originals = {variable: variable.get() for variable in self._already_changed}
        try:
            for variable, value in originals.items():
                with contextlib.suppress(Exception):
                    variable.set(copy.deepcopy(value))
            yield
        finally:
            for variable, value in originals.items():
                variable.set(value)


def _variables(functions: Sequence[Callable[..., Any]], given: Collection[str]) -> Iterator[_Variable]:
    """The variables that outlive a call of these functions: default arguments, globals, class attributes."""
    seen_globals = set(given)
    for function in map(inspect.unwrap, functions):
        if isinstance(function, type):
            shared = [
                name for name, member in vars(function).items() if isinstance(member, list | dict | set)
            ]
            yield from (_Variable(name, function) for name in shared if not name.startswith("__"))
        if not isinstance(function, FunctionType):
            continue
        code = function.__code__
        default_count = len(function.__defaults__ or ())
        for position, name in enumerate(
            code.co_varnames[code.co_argcount - default_count : code.co_argcount]
        ):
            yield _Variable(name, function, position)
        for block in nested_code(code):
            for name in block.co_names:
                if name in function.__globals__ and name not in seen_globals:
                    seen_globals.add(name)
                    yield _Variable(name, function)


def _fresh_values(first_value: Any) -> list[Any]:
    """The values from which a variable could start afresh: the one it had before the test, and a blank one.

    The blank one is needed in a notebook, where earlier runs of the test have already filled the variable.
    """
    fresh = [copy.deepcopy(first_value)]
    if isinstance(first_value, list | dict | set) and first_value:
        emptied = copy.copy(first_value)
        emptied.clear()
        fresh.append(emptied)
    elif type(first_value) in (int, float) and first_value:
        fresh.append(0)
    return fresh
