"""Look inside the classes that a teacher or a student wrote, and inside their objects.

A library's objects are left alone: what they hold is the library's own business, and changes with its
version.
"""

import contextlib
import inspect
import sys
from abc import ABC
from collections.abc import Mapping
from functools import cached_property
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any, Generic

# The flag of the classes that a `class` statement made.
HEAP_TYPE = 1 << 9
# The bases that add no data to an object.
EMPTY_BASES = (object, ABC, Generic)


def is_own_class(kind: object) -> bool:
    """Whether this is a class of a notebook or of a course's module, and not of Python or of a library."""
    if not (isinstance(kind, type) and kind.__flags__ & HEAP_TYPE):
        return False
    # A class says that it is of `builtins` when its code ran among variables that have no `__name__`.
    if kind.__module__ in ("__main__", "builtins"):
        return True
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    is_installed = "site-packages" in file or "dist-packages" in file
    return not (is_installed or str(kind.__module__).partition(".")[0] in sys.stdlib_module_names)


def is_plain_class(kind: type) -> bool:
    """Whether the objects of a class hold nothing but their attributes."""
    return kind is not object and all(base in EMPTY_BASES or is_own_class(base) for base in kind.__mro__)


def attributes_of(value: object) -> dict[str, Any]:
    """The attributes of a plain object, in the order in which they were set. None of its code is run."""
    kind, attributes = type(value), {}
    for base in reversed(kind.__mro__):
        for name, slot in vars(base).items():
            if isinstance(slot, MemberDescriptorType):
                with contextlib.suppress(AttributeError):
                    attributes[name] = slot.__get__(value)
    with contextlib.suppress(AttributeError):
        attributes.update(object.__getattribute__(value, "__dict__"))
    data = {}
    for name, item in attributes.items():
        is_a_name = type(name) is str and name.isidentifier() and not name.endswith("__")
        # A cached property is there only if some code happened to read it.
        if is_a_name and not isinstance(getattr(kind, name, None), cached_property):
            data[name] = item
    return data


def find_class(name: str, namespace: Mapping[str, Any]) -> type | None:
    """The class of this name among a notebook's variables, or in a module that it imported."""
    kind = namespace.get(name)
    if isinstance(kind, type):
        return kind
    for module in list(namespace.values()):
        if isinstance(module, ModuleType) and is_own_class(kind := vars(module).get(name)):
            return kind
    return None


def empty_object(name: str, namespace: Mapping[str, Any]) -> object:
    """An object of the notebook's class `name`, with no attribute yet. `__init__` is not called.

    If the notebook has no such class, the object has one of that name, with no method.
    """
    kind = find_class(name, namespace)
    if kind is None or not is_plain_class(kind):
        kind = type(name, (), {"__module__": "__main__"})
    return object.__new__(kind)


def set_attribute(value: object, name: str, item: object) -> None:
    """Give an object an attribute, even if its class is frozen or has a property of that name."""
    if isinstance(getattr(type(value), name, None), MemberDescriptorType):
        object.__setattr__(value, name, item)
    else:
        vars(value)[name] = item


def functions_of(answer: object) -> list[Any]:
    """The functions that make up an answer: the methods of a class, or else the answer itself."""
    if not isinstance(answer, type):
        return [answer]
    methods, overridden = [], set[str]()
    for base in filter(is_own_class, answer.__mro__):
        for name, member in vars(base).items():
            if name in overridden:
                continue
            overridden.add(name)
            parts = [member.fget, member.fset] if isinstance(member, property) else [member]
            for part in parts:
                method = inspect.unwrap(part.func if isinstance(part, cached_property) else part)  # type: ignore[arg-type]
                if isinstance(method, FunctionType) and _is_written_for(base, method):
                    methods.append(method)
    return methods


def _is_written_for(kind: type, method: FunctionType) -> bool:
    """Whether a method is in a class's own code, or beside it, and not one that a decorator added."""
    code = method.__code__
    # `dataclass` compiles its methods from text, among the variables of the class's module.
    is_beside = method.__globals__.get(kind.__name__) is kind and code.co_filename != "<string>"
    return is_beside or code.co_qualname.startswith(f"{kind.__qualname__}.")


def namespace_of(answer: object) -> dict[str, Any]:
    """The global variables of a function, or of a class's methods."""
    for function in functions_of(answer):
        namespace: dict[str, Any] = getattr(inspect.unwrap(function), "__globals__", {})
        return namespace
    return {}
