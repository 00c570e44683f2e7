"""Make the sets that student code builds give their items in the trial's order, and not in their hashes'.

The hash of a string changes each time that Python starts, unless PYTHONHASHSEED is set, and those of tuples
and floats differ in WebAssembly. Python's own `set` cannot be altered. So the student's code is compiled
again, with each `set(...)`, `{a, b}` and `{x for ...}` passed through `_ordered`.
"""

import __future__

import ast
import builtins
import contextlib
import dis
import functools
import inspect
import linecache
import numbers
import warnings
from collections.abc import Callable, Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any

from autograder.run import inspection
from autograder.run.repeatable.trial import Trial

# The built-in name under which rewritten code finds `_ordered`.
ORDERED = "__ordered_set__"
SET_CLASSES = ("set", "frozenset")
# Putting a set in order takes a sort. Past this many items in one trial, sets keep Python's own order, so
# that right code which goes through large sets does not run out of time.
MOST_ITEMS_ORDERED = 20_000
# A whole number below this is its own hash on every machine.
LARGEST_PLAIN_HASH = 2**31 - 1
METHODS_THAT_MAKE_SETS = (
    *("copy", "difference", "intersection", "symmetric_difference", "union"),
    *("__and__", "__or__", "__sub__", "__xor__", "__rand__", "__ror__", "__rsub__", "__rxor__"),
)


# Rewriting code


def with_ordered_sets(tree: ast.Module) -> ast.Module:
    """Rewrite a syntax tree in place, so that the sets which it builds follow the current trial."""
    for node in ast.walk(tree):
        # A test such as `type(x) is set` would be false of our sets, so such code is left as it is.
        if isinstance(node, ast.Compare) and any(map(_names_a_set_class, [node.left, *node.comparators])):
            return tree
    vars(builtins)[ORDERED] = _ordered
    _SetWrapper().visit(tree)
    return ast.fix_missing_locations(tree)


def builds_sets(code: CodeType) -> bool:
    """Whether compiled code may build a set. This spares most code the cost of being compiled again."""
    for each in inspection.nested_code(code):
        has_display = dis.opmap["BUILD_SET"] in each.co_code[::2] or frozenset in map(type, each.co_consts)
        if has_display or any(name in each.co_names for name in SET_CLASSES):
            return True
    return False


@contextlib.contextmanager
def ordering_sets_of(functions: Iterable[Callable[..., Any]]) -> Iterator[None]:
    """Give these functions their rewritten code, for the length of a `with` block."""
    originals: dict[FunctionType, CodeType] = {}
    for function in map(inspect.unwrap, functions):
        if isinstance(function, FunctionType) and function not in originals:
            code = originals[function] = function.__code__
            function.__code__ = _rewritten(code, code.co_filename) or code
    try:
        yield
    finally:
        for function, code in originals.items():
            function.__code__ = code


@functools.lru_cache(maxsize=256)
def _rewritten(code: CodeType, file: str) -> CodeType | None:
    """A function's code with ordered sets. None if it builds none, or if its source is lost or changed."""
    tree = inspection.parse("".join(linecache.getlines(file))) if builds_sets(code) else None
    if tree is None:
        return None
    # Python compiles a file as a whole and IPython a statement at a time, which gives other bytecode.
    statements = [each for each in tree.body if (each.end_lineno or 0) >= code.co_firstlineno]
    for module in (ast.Module(statements[:1], []), tree):
        with contextlib.suppress(SyntaxError, ValueError, RecursionError):
            position = _compiled_functions(module, code).index(code)
            return _compiled_functions(with_ordered_sets(module), code)[position]
    return None


def _compiled_functions(module: ast.Module, like: CodeType) -> list[CodeType]:
    """Compile a module as the function `like` was, and return the code of those that bear its name."""
    flags = like.co_flags & __future__.annotations.compiler_flag
    with warnings.catch_warnings(action="ignore"):
        compiled = compile(module, like.co_filename, "exec", flags, dont_inherit=True)
    return [each for each in inspection.nested_code(compiled) if each.co_qualname == like.co_qualname]


def _names_a_set_class(node: ast.expr) -> bool:
    """Whether an expression is the bare name `set` or `frozenset`, or a tuple or a list that holds it."""
    if isinstance(node, ast.Tuple | ast.List):
        return any(map(_names_a_set_class, node.elts))
    return isinstance(node, ast.Name) and node.id in SET_CLASSES


class _SetWrapper(ast.NodeTransformer):
    """Wraps each expression that builds a set in a call to ORDERED."""

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        calls_a_set_class = isinstance(node, ast.Call) and _names_a_set_class(node.func)
        if isinstance(node, ast.expr) and (calls_a_set_class or isinstance(node, ast.Set | ast.SetComp)):
            return ast.copy_location(ast.Call(ast.Name(ORDERED, ast.Load()), [node], []), node)
        return node


# The sets of rewritten code


def _ordered(value: Any) -> Any:
    """Turn a set into one that follows the trial. Any other value is returned as it is."""
    kind = _ORDERED_CLASSES.get(type(value))
    # A set of whole numbers is not copied, since a copy may have another order than the student saw.
    if kind is None or (value and all(map(_has_plain_hash, value))):
        return value
    return kind(value)


def _has_plain_hash(item: Any) -> bool:
    if type(item) is int:
        return abs(item) < LARGEST_PLAIN_HASH
    return isinstance(item, numbers.Real) and abs(float(item)) < LARGEST_PLAIN_HASH and item % 1 == 0


def _in_trial_order(items: Any, native: Callable[[Any], Iterator[Any]]) -> list[Any] | None:
    """The items of a set in the trial's order, or None where Python's own order stands."""
    trial = Trial.current
    if trial is None or len(items) < 2 or trial.set_items_ordered + len(items) > MOST_ITEMS_ORDERED:
        return None
    trial.set_items_ordered += len(items)
    if all(map(_has_plain_hash, native(items))):
        return None
    trial.met.add("set")
    # Items of different types cannot be compared, but their texts can.
    return sorted(native(items), key=repr, reverse=trial.is_reversed)


def _ordered_class(base: Any) -> Any:
    """Make a subclass of `set` or `frozenset` that differs from it in the order of its items alone."""

    def iterate(items: Any) -> Iterator[Any]:
        ordered = _in_trial_order(items, base.__iter__)
        native: Iterator[Any] = base.__iter__(items)
        if ordered is None:
            return native
        # Python's own iterator goes along, to raise its error if the set changes size during the loop.
        return (item for _, item in zip(native, ordered, strict=False))

    def pop(items: Any, original: Callable[[Any], Any] = set.pop) -> Any:
        ordered = _in_trial_order(items, base.__iter__)
        if ordered is None:
            return original(items)
        items.remove(ordered[0])
        return ordered[0]

    def show(items: Any) -> str:
        if not items:
            return f"{base.__name__}()"
        braces = "{" + ", ".join(map(repr, items)) + "}"
        return braces if base is set else f"frozenset({braces})"

    def keeping_order(original: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *arguments: _ordered(original(*arguments))

    methods = {name: keeping_order(getattr(base, name)) for name in METHODS_THAT_MAKE_SETS}
    methods |= {"__iter__": iterate, "__repr__": show}
    if base is set:
        methods["pop"] = pop
    # The subclass bears its base's name, which error messages quote. It is pickled and copied as its base.
    methods["__reduce__"] = lambda items: (_ordered, (base(items),))
    return type(base.__name__, (base,), {**methods, "__module__": "builtins", "__slots__": ()})


_ORDERED_CLASSES = {base: _ordered_class(base) for base in (set, frozenset)}
