"""Call a student's function on the arguments of some cases, inside this process."""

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
from types import CodeType, FrameType, FunctionType
from typing import Any

from autograder import values
from autograder.model import LOOPS, UNFINISHED, Limits, Outcome
from autograder.run import inspection
from autograder.run.execute import OwnCode, execute, replaced
from autograder.run.limits import paced

LOOPS_IN_DISGUISE = ("map", "starmap", "vectorize", "frompyfunc", "apply_along_axis")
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
    """One outcome for each list of encoded arguments. `given` is the encoded data that the function reads.

    `in_place` gives the positions of the arguments that it must change, then -1 if its result counts too.
    An outcome's `detail` is UNFINISHED when a `...` is left in the function.
    """
    tree = _definition(function)
    if tree and inspection.is_blank([tree]):
        yield from [Outcome("not-attempted")] * len(calls)
        return
    if LOOPS in forbidden and (_has_loop(function) or any(map(_has_loop, functions_used(function)))):
        yield from [Outcome("refused", detail=LOOPS)] * len(calls)
        return
    is_unfinished = tree is not None and inspection.has_gaps(tree)

    def run(arguments: Sequence[Any], limits: Limits) -> Outcome:
        before_each(limits)
        outcome = call_once(function, arguments, given, forbidden, limits, in_place)
        return replace(outcome, detail=UNFINISHED) if is_unfinished and not outcome.detail else outcome

    yield from paced(calls, limits, run, hurried=hurried)


def functions_used(function: Callable[..., Any]) -> list[FunctionType]:
    """The student's other functions that this one calls, directly or not, deepest first."""
    own = _own_code(function)
    found: list[FunctionType] = []
    seen: set[object] = {function}

    def visit(caller: Callable[..., Any]) -> None:
        names = [name for code in _codes(caller) for name in code.co_names]
        scopes = [_namespace(caller)]
        # In `aide.distance(a, b)`, the function is found through one of the student's modules.
        for name in names:
            module = scopes[0].get(name)
            if inspect.ismodule(module) and own.has_file(vars(module).get("__file__") or ""):
                scopes.append(vars(module))
        for callee in (scope.get(name) for name in names for scope in scopes):
            if not isinstance(callee, FunctionType) or callee in seen:
                continue
            if callee.__globals__ is own.namespace or own.has_file(callee.__code__.co_filename):
                seen.add(callee)
                visit(callee)
                found.append(callee)

    visit(function)
    return found


def _own_code(function: Callable[..., Any]) -> OwnCode:
    return OwnCode(_namespace(function), os.getcwd())  # noqa: PTH109 - a plain string, at every call


def _namespace(function: Callable[..., Any]) -> dict[str, Any]:
    namespace: dict[str, Any] = getattr(inspect.unwrap(function), "__globals__", {})
    return namespace


def _codes(function: Callable[..., Any]) -> list[CodeType]:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return inspection.nested_code(code) if code else []


def _has_loop(function: Callable[..., Any]) -> bool:
    return any(
        "BACKWARD" in step.opname or ("LOAD" in step.opname and step.argval in LOOPS_IN_DISGUISE)
        for code in _codes(function)
        for step in dis.get_instructions(code)
    )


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
) -> Outcome:
    own = _own_code(function)
    namespace = own.namespace
    arguments = values.decode(list(encoded))
    called = _LibraryCalls(own, function)

    def call() -> Any:
        previous = sys.getprofile()
        sys.setprofile(called.record if forbidden else previous)
        try:
            result = function(*arguments)
        finally:
            sys.setprofile(previous)
        return values.encode(result)

    # A notebook's own `exit` would stop the kernel.
    exits = {name: sys.exit for name in ("exit", "quit") if name in namespace}
    with _fresh_data(namespace, given), replaced(namespace, **exits):
        before = [_snapshot(value) for value in (*arguments, *map(namespace.get, given))]
        outcome = execute(call, own, limits)
        names = [*_parameters(function, len(encoded)), *given]
        after = [*arguments, *map(namespace.get, given)]
        changed = tuple(
            name
            for at, (name, was, snapshot, now) in enumerate(
                zip(names, [*encoded, *given.values()], before, after, strict=True)
            )
            if at not in in_place
            and not (snapshot and snapshot == _snapshot(now))
            and not values.same(was, values.encode(now))
        )
    if in_place and outcome.status == "finished":
        left = [outcome.value if at < 0 else values.encode(arguments[at]) for at in in_place]
        outcome = replace(outcome, value={"tuple": left} if left[1:] else left[0], returned=outcome.value)
    if ban := inspection.broken_ban(called.names, forbidden) if forbidden else "":
        outcome = Outcome("refused", detail=ban)
    stdout, stderr = outcome.stdout[:SHOWN_OUTPUT], outcome.stderr[:SHOWN_OUTPUT]
    return replace(outcome, changed=changed, stdout=stdout, stderr=stderr)


def _snapshot(value: object) -> bytes:
    """The bytes of a list of built-in values, or none. Comparing these is much faster than encoding it."""
    with contextlib.suppress(ValueError):
        # Later versions of the format also depend on how objects are shared.
        return marshal.dumps(value, 2) if type(value) is list else b""
    return b""


@contextlib.contextmanager
def _fresh_data(namespace: dict[str, Any], given: Mapping[str, Any]) -> Iterator[None]:
    """The given data as the master has it, for one call. What the student had put there comes back after."""
    fresh = {name: values.decode(encoded) for name, encoded in given.items()}
    # A list is refilled in place, so that the course's helpers and other names for it see the same rows.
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
    names = [name for code in _codes(function)[:1] for name in code.co_varnames[: code.co_argcount]]
    return (names + [f"argument {number + 1}" for number in range(len(names), count)])[:count]


class _LibraryCalls:
    """The dotted names of the library functions that the student's own code calls."""

    def __init__(self, own: OwnCode, function: Callable[..., Any]) -> None:
        self._own = own
        # The answer may be a library function under another name.
        self._seen = {(getattr(function, "__module__", ""), getattr(function, "__qualname__", ""))}

    def record(self, frame: FrameType, event: str, callee: Any) -> None:
        if event == "c_call":
            if self._own.has(frame):
                self._seen.add((callee.__module__, callee.__qualname__))
        elif event == "call" and frame.f_back and self._own.has(frame.f_back):
            self._seen.add((frame.f_globals.get("__name__", ""), frame.f_code.co_qualname))

    @property
    def names(self) -> set[str]:
        # NumPy defines `numpy.linalg.norm` in `numpy.linalg._linalg`: keep the public parts.
        # Python defines `bisect.insort` in `_bisect`.
        parts = (f"{module or 'builtins'}.{name}".removeprefix("_").split(".") for module, name in self._seen)
        names = {".".join(part for part in path if not part.startswith("_")) for path in parts}
        # It also defines `numpy.median` in `numpy.lib`, and people write `sorted` with no module.
        return names | {name.replace("numpy.lib.", "numpy.").removeprefix("builtins.") for name in names}
