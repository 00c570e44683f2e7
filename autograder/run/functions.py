"""Call a student's function on the arguments of some cases, inside this process.

A class takes the same path as a function. Its "arguments" are the lines that use it: see `class_lines.py`.
"""

import ast
import contextlib
import dis
import inspect
import marshal
import os
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from types import CodeType, FunctionType
from typing import Any

from autograder import values
from autograder.model import EMPTY, LOOPS, UNFINISHED, Crash, Limits, Outcome
from autograder.objects import functions_of, namespace_of
from autograder.run import inspection
from autograder.run.bans import CallWatch
from autograder.run.class_lines import ClassLines
from autograder.run.execute import OwnCode, execute, replaced
from autograder.run.kept_state import KeptStateWatch
from autograder.run.limits import paced
from autograder.run.repeatable.reruns import run_in_trials
from autograder.run.repeatable.sets import ordering_sets_of

# Where an exercise bans loops, these functions count as loops: they call Python code on each item.
LOOPING_FUNCTIONS = ("map", "starmap", "vectorize", "frompyfunc", "apply_along_axis")
SHOWN_OUTPUT = 2000


def call_function(
    function: Callable[..., Any],
    calls: Sequence[Sequence[Any]],
    given: Mapping[str, Any],
    forbidden: Mapping[str, str],
    limits: Limits,
    hurried: bool = False,
    before_each: Callable[[Limits], object] = lambda limits: None,
    in_place: Sequence[int] = (),
) -> Iterator[Outcome]:
    """Call the student's function on each list of encoded arguments in `calls`, and yield the outcomes.

    given        the global variables that the function reads, encoded; each call gets a fresh copy
    forbidden    the banned library names, or LOOPS; code that uses one is "refused"
    hurried      other code of this student has already looped, so cases get less time (`limits.paced`)
    before_each  called with the limits of each call, just before it is made
    in_place     the positions of the arguments that it must change, then -1 if its result counts too

    If a `...` is left in the function, each outcome's `detail` is UNFINISHED.
    """
    trees = list(map(_definition, functions_of(function)))
    if trees and all(tree and inspection.is_blank([tree]) for tree in trees):
        statements = [statement for tree in trees if tree for statement in tree.body]
        keeps_the_stub = any(isinstance(statement, ast.Raise) for statement in statements)
        yield from [Outcome("not-attempted", detail="" if keeps_the_stub else EMPTY)] * len(calls)
        return
    # The methods of another class are left out: it may be the teacher's, who is free to loop.
    callees: list[Callable[..., Any]] = [
        callee for callee in functions_used(function) if not isinstance(callee, type)
    ]
    if LOOPS in forbidden and any(map(_has_loop, [function, *callees])):
        yield from [Outcome("refused", detail=LOOPS)] * len(calls)
        return
    is_unfinished = any(tree and inspection.has_gaps(tree) for tree in trees)

    def run(arguments: Sequence[Any], limits: Limits) -> Outcome:
        outcome = call_once(function, arguments, given, forbidden, limits, in_place, before_each)
        return replace(outcome, detail=UNFINISHED) if is_unfinished and not outcome.detail else outcome

    watch = KeptStateWatch(run, list(dict.fromkeys([function, *_all_functions(function)])), given)
    yield from paced(calls, limits, watch.call, hurried=hurried)


def functions_used(function: Callable[..., Any]) -> list[FunctionType | type]:
    """The student's other functions and classes that this one calls, directly or not, deepest first."""
    own = _own_code(function)
    found: list[FunctionType | type] = []
    seen: set[object] = {function}

    def is_own(callee: FunctionType) -> bool:
        return callee.__globals__ is own.namespace or own.has_file(callee.__code__.co_filename)

    def visit(caller: Callable[..., Any]) -> None:
        names = [name for code in _codes(caller) for name in code.co_names]
        scopes = [namespace_of(caller)]
        # A call such as `tools.distance(a, b)` reaches a function in another of the student's modules.
        for name in names:
            module = scopes[0].get(name)
            if inspect.ismodule(module) and own.has_file(vars(module).get("__file__") or ""):
                scopes.append(vars(module))
        for callee in (scope.get(name) for name in names for scope in scopes):
            if not isinstance(callee, FunctionType | type) or callee in seen:
                continue
            if any(map(is_own, functions_of(callee))):
                seen.add(callee)
                visit(callee)
                found.append(callee)

    visit(function)
    return found


def _all_functions(function: Callable[..., Any]) -> list[Callable[..., Any]]:
    """Every function and method of the student's that a call of this function or class may run."""
    return [each for user in (function, *functions_used(function)) for each in functions_of(user)]


def _own_code(function: Callable[..., Any]) -> OwnCode:
    return OwnCode(namespace_of(function), os.getcwd())  # noqa: PTH109 - pathlib is too slow for each call


def _codes(function: Callable[..., Any]) -> list[CodeType]:
    codes = []
    for each in functions_of(function):
        if code := getattr(inspect.unwrap(each), "__code__", None):
            codes += inspection.nested_code(code)
    return codes


def _has_loop(function: Callable[..., Any]) -> bool:
    """Whether the function loops: by itself, or through one of LOOPING_FUNCTIONS."""
    for code in _codes(function):
        if inspection.has_loop(code):
            return True
        for instruction in dis.get_instructions(code):
            if "LOAD" in instruction.opname and instruction.argval in LOOPING_FUNCTIONS:
                return True
    return False


def _definition(function: Callable[..., Any]) -> ast.FunctionDef | None:
    try:
        tree = inspection.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, TypeError, SyntaxError):
        return None
    statement = tree.body[0] if tree and tree.body else None
    return statement if isinstance(statement, ast.FunctionDef) else None


def call_once(
    function: Callable[..., Any],
    encoded: Sequence[Any],
    given: Mapping[str, Any],
    forbidden: Mapping[str, str],
    limits: Limits,
    in_place: Sequence[int] = (),
    before_each: Callable[[Limits], object] = lambda limits: None,
) -> Outcome:
    """Get the function's outcome on one list of encoded arguments. See `call_function` for the parameters.

    The function is called again if its result may depend on something arbitrary: see `run_in_trials`.
    The outcome's `changed` names the arguments and given variables that the call altered and should not have.
    """

    def run() -> Outcome:
        before_each(limits)
        return _call(function, encoded, given, forbidden, limits, in_place)

    with ordering_sets_of(_all_functions(function)):
        return run_in_trials(run, namespace_of(function))


def _call(
    function: Callable[..., Any],
    encoded: Sequence[Any],
    given: Mapping[str, Any],
    forbidden: Mapping[str, str],
    limits: Limits,
    in_place: Sequence[int],
) -> Outcome:
    """Make a single call, on fresh copies of the arguments and of the given variables."""
    own = _own_code(function)
    namespace = own.namespace
    lines = ClassLines.among(encoded)
    line_results: list[Any] = []
    try:
        arguments = [] if lines else values.decode(list(encoded), namespace)
    except Exception as error:
        # The student's own class may not fit the arguments: it has other `__slots__`, or cannot be hashed.
        return Outcome("crashed", crash=Crash(type(error).__name__, str(error)))
    watch = CallWatch(forbidden, own.has)

    def call() -> Any:
        with watch.watching():
            if lines:
                return lines.run(function, line_results)
            result = function(*arguments)
        return values.encode(result)

    # IPython puts its own `exit` and `quit` in the notebook's namespace, and they would stop the kernel.
    exits = {name: sys.exit for name in ("exit", "quit") if name in namespace}
    with _fresh_data(namespace, given), replaced(namespace, **exits):
        before = [_snapshot(value) for value in (*arguments, *map(namespace.get, given))]
        outcome = execute(call, own, limits)
        names = [*_parameters(function, len(arguments)), *given]
        after = [*arguments, *map(namespace.get, given)]
        originals = [*encoded[: len(arguments)], *given.values()]
        changed = []
        for position, (name, value) in enumerate(zip(names, after, strict=True)):
            if position not in in_place and _has_changed(value, originals[position], before[position]):
                changed.append(name)
    if in_place and outcome.status == "finished":
        left = [outcome.value if at < 0 else values.encode(arguments[at]) for at in in_place]
        outcome = replace(outcome, value={"tuple": left} if left[1:] else left[0], returned=outcome.value)
    if lines and outcome.status != "finished":
        outcome = replace(outcome, returned=line_results)
    if forbidden:
        watch.note_what_is_named([function, *_all_functions(function)])
    if ban := watch.broken_ban():
        outcome = Outcome("refused", detail=ban)
    stdout, stderr = outcome.stdout[:SHOWN_OUTPUT], outcome.stderr[:SHOWN_OUTPUT]
    return replace(outcome, changed=tuple(changed), stdout=stdout, stderr=stderr)


def _has_changed(value: object, encoded_before: Any, snapshot_before: bytes) -> bool:
    if snapshot_before and snapshot_before == _snapshot(value):
        return False
    return not values.same(encoded_before, values.encode(value))


def _snapshot(value: object) -> bytes:
    """Serialise a list of built-in values, to check quickly that it did not change.

    Empty for other values.
    """
    with contextlib.suppress(ValueError):
        # Version 2 of the format gives equal bytes for equal lists. Later ones depend on object identity.
        return marshal.dumps(value, 2) if type(value) is list else b""
    return b""


@contextlib.contextmanager
def _fresh_data(namespace: dict[str, Any], given: Mapping[str, Any]) -> Iterator[None]:
    """Reset the `given` variables to the teacher's values for one call, then put the student's back."""
    fresh = {name: values.decode(encoded, namespace) for name, encoded in given.items()}
    # A list is refilled and not replaced, since a course module or another variable may hold the same list.
    lists = {
        name: namespace[name] for name in fresh if type(namespace.get(name)) is type(fresh[name]) is list
    }
    kept = {name: list(rows) for name, rows in lists.items()}
    for name, rows in lists.items():
        rows[:] = fresh[name]
    try:
        with replaced(namespace, **(fresh | lists)):
            yield
    finally:
        for name, rows in lists.items():
            rows[:] = kept[name]


def _parameters(function: Callable[..., Any], count: int) -> list[str]:
    """The names of the function's first `count` parameters, made up where it has none."""
    names = [name for code in _codes(function)[:1] for name in code.co_varnames[: code.co_argcount]]
    return (names + [f"argument {number + 1}" for number in range(len(names), count)])[:count]
