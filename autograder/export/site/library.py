"""The course's own modules and their data, less those that only the stages left out use."""

import ast
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePosixPath

from autograder.export import bundle
from autograder.run.inspection import parse


def library_for(code: Sequence[str], whole: Sequence[str], root: Path) -> dict[str, bytes]:
    """What the cells in `code` need, by path in site-packages. `whole` has the cells of every stage."""
    files = bundle.library(root, _imports(code))
    everything = bundle.library(root, _imports(whole)) | files
    own = {name: data for name, data in everything.items() if not name.startswith("autograder/")}
    # A file that no code names may still be read, so it stays.
    left_out = _reached(whole, own) - _reached(code, own)
    return {name: _without(name, data, left_out) for name, data in files.items() if name not in left_out}


def libraries_of(code: Sequence[str], root: Path) -> set[str]:
    """What these cells import, themselves or through the course's modules, that Python does not come with."""
    found = bundle.closure(root, _imports(code), lazy=False)
    return {name for name, file in found.items() if "." not in name and not file} - sys.stdlib_module_names


def leading_to(library: str, files: Mapping[str, bytes]) -> list[str]:
    """Words of which any code that may load this library has one: its name, and those of modules that do."""
    imports = {
        _module(name): _imports([data.decode(errors="replace")])
        for name, data in files.items()
        if name.endswith(".py") and not name.startswith("autograder/")
    }
    leading = {library}
    while more := {module for module, used in imports.items() if used & leading} - leading:
        leading |= more
    return sorted({module.rpartition(".")[2] for module in leading})


def _nodes(code: str) -> list[ast.AST]:
    """A cell with blanks may not be Python yet, while its imports are."""
    trees = [parse(code)] if parse(code) else [parse(line.strip()) for line in code.split("\n")]
    return [node for tree in trees if tree for node in ast.walk(tree)]


def _imports(code: Sequence[str]) -> set[str]:
    return {module for text in code for module in bundle.imported_by(_nodes(text))}


def _module(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _passed_on(file: str, data: bytes) -> list[ast.ImportFrom]:
    """The imports of a package that does nothing but pass its modules' names on."""
    body = ast.parse(data).body if file.endswith("/__init__.py") else []
    others = [ast.unparse(node) for node in body if not isinstance(node, ast.ImportFrom)]
    is_plain = all(text.startswith(("__all__", "'", '"')) for text in others)
    return [node for node in body if isinstance(node, ast.ImportFrom)] if is_plain else []


def _reached(code: Sequence[str], files: Mapping[str, bytes]) -> set[str]:
    """The modules that this code imports and the data that it names in quotes, then theirs, and so on."""
    modules = {_module(name): name for name in files if name.endswith(".py")}
    reached: set[str] = set()
    pending = [(text, True) for text in code]
    while pending:
        text, is_python = pending.pop()
        # A docstring's examples do not count.
        plain = re.sub(r'(?s)""".*?"""', "", text)
        quoted = set(re.findall(r"[\"'/]([\w-]+)(?:\.\w+)?[\"']", plain))
        found = {name for name in files if not name.endswith(".py") and PurePosixPath(name).stem in quoted}
        for module in _imports([text]) if is_python else ():
            parts = module.split(".")
            found |= {
                modules[name] for n in range(len(parts)) if (name := ".".join(parts[: n + 1])) in modules
            }
            package = modules.get(".".join(parts[:-1]), "")
            found |= _offering(package, parts[-1], files, modules)
            # A package that is taken whole may be asked for any of its names.
            if re.search(rf"import\s[^\n]*\b{re.escape(parts[-1])}\b", text):
                found |= _offering(modules.get(module, ""), "*", files, modules)
        for name in found - reached:
            reached.add(name)
            if not _passed_on(name, files[name]):
                pending.append((files[name].decode(errors="replace"), name.endswith(".py")))
    return reached


def _offering(package: str, name: str, files: Mapping[str, bytes], modules: Mapping[str, str]) -> set[str]:
    """The modules from which this package takes that name."""
    return {
        modules[module]
        for statement in _passed_on(package, files.get(package, b""))
        if name == "*" or any(name in (alias.asname, alias.name) for alias in statement.names)
        for module in bundle.imported_by([statement])
        if module in modules and modules[module] != package
    }


def _without(file: str, data: bytes, left_out: Collection[str]) -> bytes:
    gone = {_module(name) for name in left_out if name.endswith(".py")}
    statements = _passed_on(file, data)
    kept = [each for each in statements if gone.isdisjoint(bundle.imported_by([each]))]
    return data if kept == statements else "\n".join(map(ast.unparse, kept)).encode()
