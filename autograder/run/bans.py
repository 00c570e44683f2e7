"""Notice, while a student's code runs, that it reaches a banned library, by whatever road.

A ban is on what the student's own code uses. What a permitted library or the teacher's helper uses in turn
does not count. A function is watched by a `CallWatch`. That slows every call down, so a program is watched by
an `ImportWatch`, which costs nothing until the program imports a package that is only partly banned.
"""

import builtins
import contextlib
import dis
import functools
import importlib
import importlib.util
import io
import os
import re
import sys
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from autograder.run import repeatable
from autograder.run.execute import OwnCode, replaced
from autograder.run.inspection import broken_ban, nested_code

IsOwn = Callable[[FrameType], bool]


class CallWatch:
    """Records which functions the student's code calls. `is_own` says whether a frame runs that code."""

    def __init__(self, forbidden: Mapping[str, str], is_own: IsOwn) -> None:
        self._forbidden, self._is_own = forbidden, is_own
        # Each function is recorded as the name of its module, its own name, and its file if it is known.
        self._seen: set[tuple[str, str, str]] = set()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """Record the calls made in a `with` block, and in the threads that it starts."""
        if not self._forbidden:
            yield
            return
        previous, previous_in_threads = sys.getprofile(), threading.getprofile()
        threading.setprofile(self._record)
        sys.setprofile(self._record)
        try:
            yield
        finally:
            sys.setprofile(previous)
            threading.setprofile(previous_in_threads)

    def note_what_is_named(self, functions: Iterable[Callable[..., Any]]) -> None:
        """Record these functions, and each function or class that their code names.

        Python reports no call that is made from C. Without this, `map(math.dist, a, b)` would go unseen, and
        so would `distance = math.dist`. Call it after the run, once their own imports have been made.
        """
        for function in functions:
            self._note(function)
            if isinstance(function, FunctionType):
                for holder, name, value in _named_values(function.__code__, function.__globals__):
                    self._note(value, holder, name)

    def broken_ban(self) -> str:
        """The key of the ban that one of the recorded functions breaks, or ""."""
        names: set[str] = set()
        for module, function, file in tuple(self._seen):
            # The student's own `max` is not Python's.
            if module != "__main__":
                names |= _spellings(module, function)
            # A module can be loaded from its file under any name.
            if true_module := _banned_module_at(file, self._forbidden):
                names |= _spellings(true_module, function)
        return broken_ban(names, self._forbidden)

    def _note(self, value: object, holder: object = None, name: str = "") -> None:
        """Record a function or a class, which the code may have read as the attribute `name` of `holder`."""
        while isinstance(value, functools.partial):
            value = value.func
        # An object of the student's may raise anything when it is asked for its name.
        with contextlib.suppress(Exception):
            module = _home_module(value)
            if not module.startswith(repeatable.__name__):
                own_name = getattr(value, "__qualname__", None) or getattr(value, "__name__", "")
                self._seen.add((module, str(own_name), ""))
            # A library's function often has another name inside than the one that people write.
            if isinstance(holder, ModuleType) and _top(module).removeprefix("_") == _top(holder.__name__):
                self._seen.add((holder.__name__, name, ""))

    def _record(self, frame: FrameType, event: str, callee: Any) -> None:
        """Note one call, if the student's code made it. This is the callback for `sys.setprofile`."""
        if event == "c_call":
            if self._is_students(frame):
                self._seen.add((callee.__module__, callee.__qualname__, ""))
        elif event == "call" and self._is_students(frame.f_back):
            module, code = str(frame.f_globals.get("__name__", "")), frame.f_code
            if not module.startswith(repeatable.__name__):
                self._seen.add((module, code.co_qualname, code.co_filename))
            elif original := frame.f_locals.get("original"):
                # The student called a built-in method, for which the grader has put a stand-in.
                self._seen.add(("builtins", original.__qualname__, ""))

    def _is_students(self, frame: FrameType | None) -> bool:
        while frame is not None:
            if self._is_own(frame):
                return True
            if _is_in_a_module(frame):
                return False
            frame = frame.f_back
        return False


class ImportWatch:
    """Records the modules that a program imports, and those whose file it opens to run or to copy it.

    `helpers` are the names of the teacher's files beside the program, and `own_modules` those of all the
    modules there.
    """

    def __init__(
        self,
        forbidden: Mapping[str, str],
        own: OwnCode,
        own_modules: Collection[str],
        helpers: Collection[str],
    ) -> None:
        # In a program, a ban is on libraries. A module of the student's is none, even if it has one's name.
        not_libraries = {*vars(builtins), *(name for name in own_modules if f"{name}.py" not in helpers)}
        self._forbidden = {key: why for key, why in forbidden.items() if _top(key) not in not_libraries}
        self._own, self._helper_files = own, {own.folder + os.sep + name for name in helpers}
        self._names: set[str] = set()
        self._calls = CallWatch(self._forbidden, self._is_own)
        self._exits = contextlib.ExitStack()
        self._watches_calls = False

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """Watch the code of a `with` block, by standing in for the functions that import and that open."""
        with self._exits as exits:
            if self._forbidden:
                imports = {"__import__": self._watched_import(builtins.__import__)}
                by_name = self._watched_import_module(importlib.import_module)
                exits.enter_context(replaced(vars(builtins), **imports, open=self._watched(builtins.open)))
                exits.enter_context(replaced(vars(importlib), **imports, import_module=by_name))
                # Python's own loaders open a module's file through `_io`.
                for module in (io, sys.modules["_io"]):
                    exits.enter_context(replaced(vars(module), open=self._watched(module.open)))
            yield

    def watch_calls_too(self) -> None:
        """Also record the functions that the program calls, until the end of `watching`."""
        if not self._watches_calls:
            self._watches_calls = True
            self._exits.enter_context(self._calls.watching())

    def broken_ban(self) -> str:
        """The key of the ban that the program broke, or ""."""
        return broken_ban(self._names, self._forbidden) or self._calls.broken_ban()

    def _watched_import(self, original: Callable[..., ModuleType]) -> Callable[..., ModuleType]:
        # The parameters bear the names of `__import__`'s own, since a caller may pass them by name.
        def watched(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> ModuleType:
            # A library written in C imports with no frame of its own, and always passes an empty list.
            caller = sys._getframe(1)
            is_from_c = fromlist == [] and "__import__" not in caller.f_code.co_names
            with self._importing("" if is_from_c or level else name, fromlist or (), caller):
                return original(name, globals, locals, fromlist, level)

        return watched

    def _watched_import_module(self, original: Callable[..., ModuleType]) -> Callable[..., ModuleType]:
        def watched(name: str, package: str | None = None) -> ModuleType:
            full_name = importlib.util.resolve_name(name, package) if package else name
            with self._importing(full_name, (), sys._getframe(1)):
                return original(name, package)

        return watched

    @contextlib.contextmanager
    def _importing(self, module: str, items: Iterable[str], caller: FrameType) -> Iterator[None]:
        """Record the import that a `with` block makes, if it is the student's. It counts even if it fails."""
        is_students = bool(module) and self._acts_for_student(caller, module)
        if is_students:
            self._names.update([f"{module}.{item}" for item in items] or [module])
        yield
        if is_students:
            # With the library's folder in `sys.path`, its modules can be imported under shorter names.
            true_name = _banned_module_at(getattr(sys.modules.get(module), "__file__", ""), self._forbidden)
            if true_name and _top(true_name) != _top(module):
                self._names.add(true_name)
            if _top(module) in map(_top, self._forbidden) and not broken_ban(self._names, self._forbidden):
                self.watch_calls_too()

    def _watched(self, original_open: Callable[..., Any]) -> Callable[..., Any]:
        def watched_open(file: Any, *arguments: Any, **options: Any) -> Any:
            if isinstance(file, str | bytes | os.PathLike):
                module = _banned_module_at(os.fsdecode(file), self._forbidden)
                if module and self._acts_for_student(sys._getframe(1), module):
                    self._names.add(module)
            return original_open(file, *arguments, **options)

        return watched_open

    def _acts_for_student(self, frame: FrameType | None, module: str) -> bool:
        """Whether the code that asks for a module is the student's, or only passes their request on.

        The standard library needs no other library, so it only asks for one when it is told to, as `runpy`
        and `shutil` are.
        """
        while frame is not None:
            if self._is_own(frame):
                return True
            if _is_in_a_module(frame):
                is_standard = _top(str(frame.f_globals.get("__name__"))) in sys.stdlib_module_names
                if not is_standard or _top(module) in sys.stdlib_module_names:
                    return False
            frame = frame.f_back
        return False

    def _is_own(self, frame: FrameType) -> bool:
        return self._own.has(frame) and frame.f_code.co_filename not in self._helper_files


def _is_in_a_module(frame: FrameType) -> bool:
    """Whether a frame runs an imported module's code. What `exec` or `eval` runs belongs to their caller."""
    return frame.f_globals.get("__spec__") is not None


def _top(dotted_name: str) -> str:
    return dotted_name.partition(".")[0]


def _home_module(value: object) -> str:
    """The module that defines a function or a class. NumPy's functions may only say so through their type."""
    return str(getattr(value, "__module__", None) or type(value).__module__)


def _spellings(module: str | None, function: str) -> set[str]:
    """The dotted names by which a teacher may ban a function."""
    # Python defines `bisect.insort` in `_bisect`: drop the leading underscore.
    path = f"{module or 'builtins'}.{function}".removeprefix("_").split(".")
    # NumPy defines `numpy.linalg.norm` in `numpy.linalg._linalg`: keep the public parts.
    name = ".".join(part for part in path if not part.startswith("_"))
    # NumPy defines `numpy.median` and `numpy.argsort` in modules that no teacher would name.
    usual_name = re.sub(r"^numpy\.(lib|fromnumeric|numeric|multiarray|shape_base)\.", "numpy.", name)
    # People write `sorted` with no module.
    return {name, usual_name.removeprefix("builtins.")}


def _named_values(code: CodeType, namespace: Mapping[str, Any]) -> Iterator[tuple[object, str, object]]:
    """The functions and classes that some code names: each with what holds it, if anything, and its name.

    They are found through global variables, imports, and the attributes of modules and of classes.
    """
    imported: dict[str, ModuleType] = {}
    last_import = value = None
    for operation, name in _instructions(code):
        holder, value = value, None
        if operation == "LOAD_GLOBAL":
            holder, value = None, namespace.get(name, vars(builtins).get(name))
        elif operation == "IMPORT_NAME":
            last_import, value = sys.modules.get(name), sys.modules.get(_top(name))
        elif operation in ("IMPORT_FROM", "LOAD_ATTR", "LOAD_METHOD"):
            holder = last_import if operation == "IMPORT_FROM" else holder
            value = vars(holder).get(name) if isinstance(holder, ModuleType | type) else None
        elif operation in ("STORE_FAST", "STORE_DEREF") and isinstance(holder, ModuleType):
            imported[name] = holder
        elif operation.startswith(("LOAD_FAST", "LOAD_DEREF")):
            value = imported.get(name)
        if callable(value):
            yield holder, name, value


@functools.lru_cache(maxsize=256)
def _instructions(code: CodeType) -> list[tuple[str, str]]:
    """Each instruction of some code and of the functions inside it, with the name that it concerns, or ""."""
    found = []
    for each in nested_code(code):
        for instruction in dis.get_instructions(each):
            argument = instruction.argval
            # Since Python 3.13, one instruction may load two local variables.
            name = argument[-1] if instruction.opname.count("LOAD_FAST") == 2 else argument
            if instruction.opname != "EXTENDED_ARG":
                found.append((instruction.opname, name if isinstance(name, str) else ""))
    return found


def _banned_module_at(file: str | None, forbidden: Mapping[str, str]) -> str:
    """The name of the module whose code is in this file, if a ban concerns its package. Else ""."""
    if not (file and file.endswith((".py", ".pyc"))):
        return ""
    for package in {_top(key) for key in forbidden}:
        if module := _module_at(file, package):
            return module
    return ""


@functools.lru_cache(maxsize=1024)
def _module_at(file: str, package: str) -> str:
    """The dotted name of the module of a package that this file holds, or "" if it holds none."""
    if package not in file and os.pardir not in file:
        return ""
    try:
        spec = importlib.util.find_spec(package)
    except (ImportError, ValueError):
        return ""
    path = Path(file).resolve()
    if spec is None:
        return ""
    for folder in (Path(each).resolve() for each in spec.submodule_search_locations or ()):
        if path.is_relative_to(folder):
            # This drops the extensions, `__pycache__` and `__init__`.
            parts = [_top(part) for part in path.relative_to(folder).parts if not part.startswith("__")]
            return ".".join([package, *parts])
    return package if spec.origin and Path(spec.origin).resolve() == path else ""
