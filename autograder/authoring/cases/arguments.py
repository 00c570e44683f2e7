"""Turn the arguments that a `draw` gives into encoded ones, of which every call gets its own copy."""

from collections.abc import Mapping, Sequence
from typing import Any

from autograder import objects, values
from autograder.authoring import New


class BadArguments(Exception):
    """Drawn arguments cannot be given to a student's function. The message says why."""


def encode_arguments(drawn: Sequence[Any], namespace: Mapping[str, Any]) -> list[Any]:
    """Encode a function's arguments. Each `New` becomes an object of the master's class in `namespace`."""
    encoded = values.encode(list(drawn))
    if isinstance(encoded, list) and not (values.incomparable(encoded) or values.tagged(encoded, "class")):
        return encoded
    try:
        arguments = _with_objects(list(drawn), namespace, {})
    except RecursionError:
        raise BadArguments(why_incomparable("[…]")) from None
    encoded = values.encode(arguments)
    if kind := values.incomparable(encoded):
        raise BadArguments(why_incomparable(kind))
    if kind := _shared_object(arguments, (), set()):
        raise BadArguments(
            f"holds the same {kind} in two places, and a student's function would get two separate copies"
        )
    return list(encoded)


def why_incomparable(kind: str) -> str:
    """The end of a sentence about a value that `values.incomparable` found."""
    if kind.endswith("[…]"):
        return f"is too large to be compared: over {values.MAX_ITEMS:,} items or {values.MAX_DEPTH} levels"
    return f"holds a value of type {kind}, which cannot be compared"


def _with_objects(value: Any, namespace: Mapping[str, Any], made: dict[int, object]) -> Any:
    """A value with an object in place of each `New`. `made` has those built so far, by their `New`'s id."""
    if isinstance(value, New):
        if id(value) not in made:
            arguments, keywords = _with_objects((value.arguments, value.keywords), namespace, made)
            if not (kind := objects.find_class(value.name, namespace)):
                raise BadArguments(f"needs the class {value.name}, which no cell of the master defines")
            try:
                made[id(value)] = kind(*arguments, **keywords)
            except Exception as error:
                raise BadArguments(f"cannot be made: {value.name}(…) raises {error!r}") from None
        return made[id(value)]
    if type(value) in (list, tuple, set, frozenset):
        return type(value)([_with_objects(item, namespace, made) for item in value])
    if type(value) is dict:
        return dict([_with_objects(pair, namespace, made) for pair in value.items()])
    return value


def _shared_object(value: Any, holders: tuple[int, ...], seen: set[int]) -> str:
    """The class of an object that can change and is met twice, other than as a node's parent. Else ""."""
    if isinstance(value, list | tuple | set | frozenset | dict):
        parts = list(value.items() if isinstance(value, dict) else value)
    elif objects.is_plain_class(type(value)) and id(value) not in holders:
        is_frozen = getattr(getattr(value, "__dataclass_params__", None), "frozen", False)
        if id(value) in seen and not is_frozen:
            return type(value).__name__
        seen.add(id(value))
        parts, holders = list(objects.attributes_of(value).values()), (*holders, id(value))
    else:
        return ""
    for part in parts:
        if kind := _shared_object(part, holders, seen):
            return kind
    return ""
