"""Encode Python values as plain JSON data, so that they can be stored, sent between processes and compared.

Numbers, text, None and lists stand for themselves. Any other value becomes a dictionary whose key is its
kind: `tuple`, `set`, `dict` (a list of pairs), `array` (with `dtype` and `shape`) or `object` (only the name
of its type). For example, `(1, 2)` is encoded as `{"tuple": [1, 2]}`.
"""

import math
import numbers
import sys
from collections import deque
from collections.abc import Iterator
from typing import Any

MAX_ITEMS = 200_000
MAX_DEPTH = 20
RELATIVE_TOLERANCE = 1e-9
# This accepts a proportion computed in float32, and still refuses a result rounded to six decimals.
ABSOLUTE_TOLERANCE = 1e-7
# Where 0 is expected, more is allowed. A distance computed with matrix products gives the square root of a
# rounding error, and not an exact 0.
TOLERANCE_AT_ZERO = 1e-6


class _TooLarge(Exception):
    """A value has too many items, digits or levels of nesting to be encoded."""


def encode(value: object) -> Any:
    """Copy a value into JSON data. A value that is too large is reduced to the name of its type.

    Only the copies are ever compared, so a student's object cannot pass a test by defining `__eq__`.
    """
    try:
        return _encode(value, 0, iter(range(MAX_ITEMS)))
    except _TooLarge:
        return {"object": f"{type(value).__name__}[…]"}


def _encode(value: Any, depth: int, budget: Iterator[int]) -> Any:
    if next(budget, None) is None or depth > MAX_DEPTH:
        raise _TooLarge
    kind = type(value)
    if value is None or kind is bool or kind is float or (kind is str and len(value) <= MAX_ITEMS):
        return value
    if isinstance(value, float):
        return float.__float__(value)
    if isinstance(value, int):
        if value.bit_length() > 1000:
            raise _TooLarge
        return int.__int__(value)
    if isinstance(value, str):
        if len(value) > MAX_ITEMS:
            raise _TooLarge
        return str.__str__(value)
    depth += 1
    if isinstance(value, (list, range, deque)):
        return [_encode(item, depth, budget) for item in value]
    if isinstance(value, tuple):
        return {"tuple": [_encode(item, depth, budget) for item in value]}
    if isinstance(value, dict):
        return {"dict": [[_encode(k, depth, budget), _encode(v, depth, budget)] for k, v in value.items()]}
    if isinstance(value, set | frozenset):
        return {"set": sorted((_encode(item, depth, budget) for item in value), key=repr)}
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.ndarray | numpy.generic):
        if value.size > MAX_ITEMS:
            raise _TooLarge
        items = _encode(value.tolist(), depth, budget)
        return {"array": items, "dtype": value.dtype.str, "shape": list(value.shape)} if value.ndim else items
    if isinstance(value, numbers.Number) and hasattr(value, "__float__"):
        return float(value)
    return {"object": type(value).__name__}


def decode(data: Any) -> Any:
    """Rebuild a Python value from encoded data.

    It is a new object each time, so code may change it freely.
    """
    if isinstance(data, list):
        return [decode(item) if isinstance(item, (list, dict)) else item for item in data]
    if not isinstance(data, dict):
        return data
    if "tuple" in data:
        return tuple(decode(data["tuple"]))
    if "set" in data:
        return set(decode(data["set"]))
    if "dict" in data:
        return {
            decode(key) if type(key) is dict else key: decode(item) if type(item) in (list, dict) else item
            for key, item in data["dict"]
        }
    import numpy

    return numpy.array(data["array"], dtype=data["dtype"]).reshape(data["shape"])


def is_encoded(data: Any, depth: int = 0) -> bool:
    """Whether JSON from an untrusted process has the form that `encode` gives."""
    match data:
        case None | bool() | float() | str() | {"object": str()} if not _has_other_tag(data):
            return True
        case int():
            return data.bit_length() <= 1000
        case list(items) | {"tuple": list(items)} | {"set": list(items)} | {"array": list(items)}:
            pass
        case {"dict": list(items)} if all(isinstance(pair, list) and len(pair) == 2 for pair in items):
            pass
        case _:
            return False
    if _has_other_tag(data) or depth > 2 * MAX_DEPTH:
        return False
    return all(is_encoded(item, depth + 1) for item in items)


def _has_other_tag(data: Any) -> bool:
    return isinstance(data, dict) and len(data.keys() - {"dtype", "shape"}) > 1


def canonical(data: Any) -> Any:
    """Normalise encoded data for comparison: tuples and arrays become lists, and dictionaries are sorted."""
    match data:
        case list(items) | {"tuple": items} | {"array": items}:
            return [canonical(item) for item in items]
        case {"dict": pairs}:
            return {"dict": sorted(canonical(pairs), key=lambda pair: repr(rounded(pair[0], 6)))}
    return data


def rounded(data: Any, digits: int) -> Any:
    """Round every float in encoded data to `digits` digits, since the last ones differ between machines."""
    if isinstance(data, list):
        return [rounded(item, digits) for item in data]
    if isinstance(data, dict):
        return {tag: rounded(item, digits) for tag, item in data.items()}
    if isinstance(data, float):
        return float(f"{round(data, digits):.{digits}g}") + 0.0
    return data


def same(expected: Any, obtained: Any) -> bool:
    """Whether two encoded values are equal, apart from rounding errors and the kind of their sequences."""
    return expected == obtained or _close(canonical(expected), canonical(obtained))


def _close(a: Any, b: Any) -> bool:
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_close, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_close(a[tag], b[tag]) for tag in a)
    if isinstance(a, int | float) and isinstance(b, int | float) and float in (type(a), type(b)):
        both_nan = math.isnan(a) and math.isnan(b)
        tolerance = TOLERANCE_AT_ZERO if a == 0 else ABSOLUTE_TOLERANCE
        return both_nan or math.isclose(a, b, rel_tol=RELATIVE_TOLERANCE, abs_tol=tolerance)
    return bool(a == b)


def show(data: Any, width: int = 48, indent: str = "") -> str:
    """Write an encoded value as Python would.

    A nested list wider than `width` gets one line for each item.
    """
    match data:
        case {"object": name}:
            return f"<{name}>"
        case list(items):
            opening, closing = "[", "]"
        case {"tuple": items}:
            opening, closing = "(", ",)" if len(items) == 1 else ")"
        case {"set": items}:
            opening, closing = ("{", "}") if items else ("set(", ")")
        case {"array": items}:
            opening, closing = "array([", "])"
        case {"dict": pairs}:
            return "{" + ", ".join(f"{show(k, sys.maxsize)}: {show(v, sys.maxsize)}" for k, v in pairs) + "}"
        case _:
            return repr(rounded(data, 12) if isinstance(data, float) and abs(data) > 1e-3 else data)
    indent += " " * len(opening)
    shown = [show(item, width, indent) for item in items]
    is_table = any(isinstance(item, list | dict) for item in items) and sum(map(len, shown)) > width
    return opening + (",\n" + indent if is_table else ", ").join(shown) + closing
