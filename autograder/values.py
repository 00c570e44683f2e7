"""Encode Python values as plain JSON data, so that they can be stored, sent between processes and compared.

Numbers, text, None and lists stand for themselves. Any other value becomes a dictionary, with a tag that
says its kind:

    {"tuple": [1, 2]}                   also `set`, `deque` and `complex`. A named tuple has a `class` too.
    {"dict": [["a", 1]]}                a list of pairs
    {"array": [1, 2], "dtype": "<i8", "shape": [2]}
    {"date": "2024-02-29"}              also the other kinds of TEXT_KINDS
    {"attributes": {"x": 1}, "class": "Point"}      a dataclass or a plain object
    {"holder": 2}                       the object that holds the object that holds this, as a node's parent
    {"member": "RED", "class": "Colour"}            a member of an Enum
    {"object": "generator"}             anything else. Only its type is known, so it is equal to nothing.

Two more tags stand for no Python value:

    {"raises": "ValueError"}            the result of a call that raised an error
    {"lines": [...], ...}               the input of a class's case: see `run/class_lines.py`
"""

import math
import numbers
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any, NamedTuple

from autograder import objects

MAX_ITEMS = 200_000
MAX_DEPTH = 64
# A larger integer is stored as text: it fits no float, and Python refuses to read it from JSON if it is huge.
MAX_PLAIN_BITS = 1000
# Python refuses to write an integer of over 4,300 digits in base ten.
MAX_DECIMAL_BITS = 14_000
RELATIVE_TOLERANCE = 1e-9
# This accepts a proportion computed in float32, and still refuses a result rounded to six decimals.
ABSOLUTE_TOLERANCE = 1e-7
# Where 0 is expected, more is allowed. A distance computed with matrix products gives the square root of a
# rounding error, and not an exact 0.
TOLERANCE_AT_ZERO = 1e-6
MICROSECOND = timedelta(microseconds=1)


class TextKind(NamedTuple):
    """A type of Python's whose values are encoded as text, with the functions that write and read it."""

    type: type
    write: Callable[[Any], str]
    read: Callable[[str], Any]


def _write_fraction(value: Fraction) -> str:
    return f"{value.numerator:x}/{value.denominator:x}"


def _read_fraction(text: str) -> Fraction:
    numerator, denominator = text.split("/")
    return Fraction(int(numerator, 16), int(denominator, 16))


# By tag. A datetime is a date too, so it comes first.
TEXT_KINDS = {
    "int": TextKind(int, hex, lambda text: int(text, 16)),
    "bytes": TextKind(bytes, bytes.hex, bytes.fromhex),
    "bytearray": TextKind(bytearray, bytearray.hex, bytearray.fromhex),
    "datetime": TextKind(datetime, datetime.isoformat, datetime.fromisoformat),
    "date": TextKind(date, date.isoformat, date.fromisoformat),
    "time": TextKind(time, time.isoformat, time.fromisoformat),
    "timedelta": TextKind(timedelta, lambda span: str(span // MICROSECOND), lambda n: int(n) * MICROSECOND),
    "decimal": TextKind(Decimal, Decimal.__str__, Decimal),
    "fraction": TextKind(Fraction, _write_fraction, _read_fraction),
}


# Encoding


class _TooLarge(Exception):
    """A value has too many items, digits or levels of nesting to be encoded."""


def encode(value: object) -> Any:
    """Copy a value into JSON data. A value that is too large is reduced to the name of its type.

    Only the copies are ever compared, so a student's object cannot pass a test by defining `__eq__`.
    """
    try:
        return _encode(value, 0, iter(range(MAX_ITEMS)), ())
    except _TooLarge:
        return {"object": f"{type(value).__name__}[…]"}


def _encode(value: Any, depth: int, budget: Iterator[int], holders: tuple[int, ...]) -> Any:
    """Encode a value that lies within the objects whose ids are `holders`, the innermost first."""
    if next(budget, None) is None or depth > MAX_DEPTH:
        raise _TooLarge
    kind = type(value)
    if value is None or kind is bool or kind is float or (kind is str and len(value) <= MAX_ITEMS):
        return value
    if isinstance(value, float):
        return float.__float__(value)
    if isinstance(value, int) and value.bit_length() <= MAX_PLAIN_BITS:
        return int.__int__(value)
    if isinstance(value, str):
        if len(value) > MAX_ITEMS:
            raise _TooLarge
        return str.__str__(value)
    depth += 1
    if isinstance(value, (list, range)):
        return [_encode(item, depth, budget, holders) for item in value]
    if isinstance(value, tuple):
        named = {"class": kind.__name__} if hasattr(kind, "_fields") and objects.is_own_class(kind) else {}
        return {"tuple": [_encode(item, depth, budget, holders) for item in value], **named}
    if isinstance(value, dict):
        return {"dict": [[_encode(each, depth, budget, holders) for each in pair] for pair in value.items()]}
    if isinstance(value, set | frozenset):
        return {"set": sorted((_encode(item, depth, budget, holders) for item in value), key=repr)}
    if isinstance(value, deque):
        return {"deque": [_encode(item, depth, budget, holders) for item in value]}
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.ndarray | numpy.generic):
        if value.size > MAX_ITEMS:
            raise _TooLarge
        items = _encode(value.tolist(), depth, budget, holders)
        return {"array": items, "dtype": value.dtype.str, "shape": list(value.shape)} if value.ndim else items
    if id(value) in holders:
        return {"holder": 1 + holders.index(id(value))}
    if objects.is_plain_class(kind):
        attributes = {}
        for name, item in objects.attributes_of(value).items():
            attributes[name] = _encode(item, depth, budget, (id(value), *holders))
        return {"attributes": attributes, "class": kind.__name__}
    return _encode_single(value)


def _encode_single(value: Any) -> Any:
    """Encode a value that holds no other: a date, some bytes, a rare kind of number."""
    for tag, kind in TEXT_KINDS.items():
        if isinstance(value, kind.type):
            if len(text := kind.write(value)) > MAX_ITEMS:
                raise _TooLarge
            return {tag: text}
    if isinstance(value, complex):
        return {"complex": [float(value.real), float(value.imag)]}
    if isinstance(value, Enum) and isinstance(value.name, str):
        return {"member": value.name, "class": type(value).__name__}
    if isinstance(value, numbers.Number) and hasattr(value, "__float__"):
        return float(value)
    return {"object": type(value).__name__}


# Decoding


def decode(data: Any, namespace: Mapping[str, Any] | None = None) -> Any:
    """Rebuild a Python value from encoded data. Objects get the classes of their name in `namespace`.

    It is a new object each time, so code may change it freely.
    """
    return _decode(data, namespace or {}, ())


def _decode(data: Any, namespace: Mapping[str, Any], holders: tuple[object, ...]) -> Any:
    if isinstance(data, list):
        return [_decode(item, namespace, holders) if type(item) in (list, dict) else item for item in data]
    if not isinstance(data, dict):
        return data
    if "tuple" in data:
        kind = objects.find_class(data["class"], namespace) if "class" in data else None
        items = _decode(data["tuple"], namespace, holders)
        return tuple.__new__(kind, items) if kind and issubclass(kind, tuple) else tuple(items)
    if "dict" in data:
        pairs = _decode(data["dict"], namespace, holders)
        return {key if type(key) is str else _hashable(key): item for key, item in pairs}
    match data:
        case {"set": items}:
            return set(map(_hashable, _decode(items, namespace, holders)))
        case {"deque": items}:
            return deque(_decode(items, namespace, holders))
        case {"complex": parts}:
            return complex(*parts)
        case {"array": items, "dtype": dtype, "shape": shape}:
            import numpy

            if numpy.dtype(dtype).kind not in "biuf":
                items = _decode(items, namespace, holders)
            return numpy.array(items, dtype=dtype).reshape(shape)
        case {"attributes": attributes, "class": name}:
            value = objects.empty_object(name, namespace)
            for attribute, item in attributes.items():
                objects.set_attribute(value, attribute, _decode(item, namespace, (value, *holders)))
            return value
        case {"holder": levels}:
            return holders[levels - 1]
        case {"member": member, "class": name}:
            if not (kind := objects.find_class(name, namespace)):
                raise NameError(f"name {name!r} is not defined")
            return getattr(kind, member)
    [(tag, text)] = data.items()
    if tag not in TEXT_KINDS:
        raise TypeError(f"{show(data)} cannot be copied")
    return TEXT_KINDS[tag].read(text)


def _hashable(value: Any) -> Any:
    """A key or a set's member, with its sets frozen again: the encoding does not tell the two apart."""
    if type(value) is tuple:
        return tuple(map(_hashable, value))
    return frozenset(value) if type(value) is set else value


# Looking at encoded data


def is_encoded(data: Any, depth: int = 0) -> bool:
    """Whether JSON from an untrusted process has the form that `encode` gives."""
    if isinstance(data, int):
        return data.bit_length() <= MAX_PLAIN_BITS
    if data is None or isinstance(data, float | str):
        return True
    if depth > MAX_DEPTH + 2 or not (isinstance(data, list) or _is_well_tagged(data)):
        return False
    return all(is_encoded(part, depth + 1) for part in _parts(data))


def _is_well_tagged(data: Any) -> bool:
    """Whether a dictionary has one of the forms of an encoded value, whatever the values within it."""
    match data:
        case {"array": list(), **others}:
            return others.keys() <= {"dtype", "shape"}
        case {"lines": list(lines), "class": str(), "ignored": list(), "errors": list(), **others}:
            return not others and all(isinstance(line, str) for line in lines)
        case {"class": str()} if len(data) == 2:
            kinds = {"tuple": list, "attributes": dict, "member": str}
            return any(isinstance(data.get(tag), kind) for tag, kind in kinds.items())
        case dict() if len(data) != 1:
            return False
        case {"tuple": list()} | {"set": list()} | {"deque": list()} | {"complex": [float(), float()]}:
            return True
        case {"object": str()} | {"raises": str()} | {"holder": int()}:
            return data.get("holder", 1) in range(1, MAX_DEPTH + 1)
        case {"dict": list(pairs)}:
            return all(isinstance(pair, list) and len(pair) == 2 for pair in pairs)
        case dict():
            [(tag, text)] = data.items()
            return tag in TEXT_KINDS and isinstance(text, str) and _is_readable(TEXT_KINDS[tag], text)
    return False


def _is_readable(kind: TextKind, text: str) -> bool:
    try:
        return len(text) <= MAX_ITEMS and kind.read(text) is not None
    except (ValueError, ArithmeticError):
        return False


def _parts(data: Any) -> list[Any]:
    """The encoded values that lie directly within a list or a tagged value."""
    if isinstance(data, list):
        return data
    if "dict" in data:
        return [part for pair in data["dict"] for part in pair]
    if "attributes" in data:
        return list(data["attributes"].values())
    parts: list[Any] = data.get("tuple") or data.get("array") or data.get("set") or data.get("deque") or []
    return parts


def tagged(data: Any, tag: str) -> list[dict[str, Any]]:
    """The values that have this tag, at any depth of some encoded data."""
    found = []
    waiting = [data] if isinstance(data, list | dict) else []
    for value in waiting:
        if type(value) is dict and tag in value:
            found.append(value)
        waiting += [part for part in _parts(value) if type(part) is list or type(part) is dict]
    return found


def incomparable(data: Any) -> str:
    """The type of a value within this data that could not be encoded, or "" if there is none."""
    return next((str(value["object"]) for value in tagged(data, "object")), "")


def raised(data: Any) -> str:
    """The name of the error, if this result says that one was raised. Otherwise ""."""
    return str(data.get("raises", "")) if isinstance(data, dict) else ""


def is_mutable(data: Any) -> bool:
    """Whether code could change this encoded value, or something inside it."""
    if not isinstance(data, dict):
        return isinstance(data, list)
    if "tuple" in data:
        return any(map(is_mutable, data["tuple"]))
    return not data.keys().isdisjoint(["dict", "set", "deque", "array", "attributes", "bytearray"])


# Comparing


def canonical(data: Any) -> Any:
    """Normalise encoded data for comparison.

    All sequences become lists, dictionaries and attributes are sorted, and exact numbers become floats.
    """
    if isinstance(data, list):
        return [canonical(item) for item in data]
    if not isinstance(data, dict):
        return data
    match data:
        case {"tuple": items} | {"array": items} | {"deque": items}:
            return [canonical(item) for item in items]
        case {"dict": pairs}:
            return {"dict": sorted(canonical(pairs), key=lambda pair: _sort_key(pair[0]))}
        case {"attributes": attributes, "class": name}:
            # A class may give None as a default, so that some of its objects lack the attribute.
            kept = {key: canonical(item) for key, item in sorted(attributes.items()) if item is not None}
            return {"attributes": kept, "class": name}
        case {"bytearray": text}:
            return {"bytes": text}
        case {"decimal": _} | {"fraction": _} | {"datetime": _}:
            return _in_common_form(data)
    return data


def _sort_key(data: Any) -> str:
    """Order the keys of a dictionary, or the members of a set, whatever their rounding errors."""
    return repr(rounded(data, 6))


def _in_common_form(data: Any) -> Any:
    """An exact number as an int or a float, or a moment in universal time if it has a time zone."""
    value = decode(data)
    try:
        if isinstance(value, datetime):
            return encode(value.astimezone(UTC)) if value.tzinfo else data
        nearest = float(value)
        if not math.isfinite(nearest):
            return data
        return encode(int(value)) if value == int(value) else nearest
    except (ValueError, ArithmeticError):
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
    """Whether two encoded values are equal, apart from rounding errors and the kind of their sequences.

    A value that could not be encoded is equal to nothing, not even to another of its type.
    """
    is_alike = expected == obtained or _close(canonical(expected), canonical(obtained))
    return is_alike and not incomparable(expected)


def _close(a: Any, b: Any) -> bool:
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_close, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        if a.keys() == b.keys() == {"set"}:
            # `canonical` leaves sets as they are, since built cases hold digests of what it gives.
            return _close(*(sorted(canonical(each["set"]), key=_sort_key) for each in (a, b)))
        return a.keys() == b.keys() and all(_close(a[tag], b[tag]) for tag in a)
    if isinstance(a, int | float) and isinstance(b, int | float) and float in (type(a), type(b)):
        if type(a) is int and math.isfinite(b) and round(b) != a:
            # However large an expected integer is, its last digits count.
            return False
        both_nan = math.isnan(a) and math.isnan(b)
        tolerance = TOLERANCE_AT_ZERO if a == 0 else ABSOLUTE_TOLERANCE
        return both_nan or math.isclose(a, b, rel_tol=RELATIVE_TOLERANCE, abs_tol=tolerance)
    return bool(a == b)


# Showing


def show(data: Any, width: int = 48, indent: str = "") -> str:
    """Write an encoded value as Python would.

    A nested list or object wider than `width` gets one line for each item.
    """
    match data:
        case list(items):
            opening, closing = "[", "]"
        case {"tuple": items, "class": name}:
            opening, closing = f"{name}(", ")"
        case {"tuple": items}:
            opening, closing = "(", ",)" if len(items) == 1 else ")"
        case {"set": items}:
            opening, closing = ("{", "}") if items else ("set(", ")")
        case {"array": items}:
            opening, closing = "array([", "])"
        case {"deque": items}:
            opening, closing = "deque([", "])"
        case {"dict": pairs}:
            return "{" + ", ".join(f"{show(k, sys.maxsize)}: {show(v, sys.maxsize)}" for k, v in pairs) + "}"
        case {"attributes": attributes, "class": name}:
            return _show_object(name, attributes, width, indent)
        case dict():
            return _show_single(data)
        case _:
            return repr(rounded(data, 12) if isinstance(data, float) and abs(data) > 1e-3 else data)
    indent += " " * len(opening)
    shown = [show(item, width, indent) for item in items]
    is_table = any(isinstance(item, list | dict) for item in items) and sum(map(len, shown)) > width
    return opening + (",\n" + indent if is_table else ", ").join(shown) + closing


def _show_object(name: str, attributes: Mapping[str, Any], width: int, indent: str) -> str:
    """Write an object as a dataclass does. Lines are indented little, since a tree may be deep."""
    indent += "  "
    shown = [f"{key}={show(item, width, indent)}" for key, item in attributes.items()]
    is_nested = any(isinstance(item, list | dict) for item in attributes.values())
    separator = ",\n" + indent if is_nested and sum(map(len, shown)) > width else ", "
    return f"{name}({separator.join(shown)})"


def _show_single(data: dict[str, Any]) -> str:
    match data:
        case {"object": name}:
            return f"<{name}>"
        case {"holder": _}:
            return "..."
        case {"member": member, "class": name}:
            return f"{name}.{member}"
        case {"raises": name}:
            return f"raise {name}"
        case {"lines": lines}:
            return "; ".join(lines)
    value = decode(data)
    if isinstance(value, Fraction):
        return f"Fraction({_show_integer(value.numerator)}, {_show_integer(value.denominator)})"
    return _show_integer(value) if isinstance(value, int) else repr(value)


def _show_integer(value: int) -> str:
    return str(value) if value.bit_length() <= MAX_DECIMAL_BITS else hex(value)
