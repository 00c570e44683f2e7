"""Picks the course's modules and data for the site, leaving out those that only unpublished stages use."""

import ast
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePosixPath

from autograder.export import bundle
from autograder.run.inspection import parse


def library_for(code: Sequence[str], whole: Sequence[str], root: Path) -> dict[str, bytes]:
    """The modules and data that the cells in `code` need, by path in site-packages.

    `whole` has the cells of every stage, published or not.
    """
    files = bundle.library(root, _imports(code))
    everything = bundle.library(root, _imports(whole)) | files
    own = {name: data for name, data in everything.items() if not name.startswith("autograder/")}
    # Only files that another stage is seen to use are left out: code may read a file without naming it.
    left_out = _reached(whole, own) - _reached(code, own)
    return {
        name: _without_imports_of(name, data, left_out)
        for name, data in files.items()
        if name not in left_out
    }


def libraries_of(code: Sequence[str], root: Path) -> set[str]:
    """The third-party libraries that these cells import, directly or through the course's modules."""
    found = bundle.closure(root, _imports(code), lazy=False)
    return {name for name, file in found.items() if "." not in name and not file} - sys.stdlib_module_names


def leading_to(library: str, files: Mapping[str, bytes]) -> list[str]:
    """The name of a library, and those of the course's modules that import it, directly or not.

    The page fetches the library only for a cell that contains one of these names.
    """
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
    """The syntax nodes of a cell. One with blanks may not parse, and is then read line by line."""
    trees = [parse(code)] if parse(code) else [parse(line.strip()) for line in code.split("\n")]
    return [node for tree in trees if tree for node in ast.walk(tree)]


def _imports(code: Sequence[str]) -> set[str]:
    return {module for text in code for module in bundle.imported_by(_nodes(text))}


def _module(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _reexports(file: str, data: bytes) -> list[ast.ImportFrom]:
    """The `from … import` statements of an `__init__.py` that only re-exports names, or else none."""
    body = ast.parse(data).body if file.endswith("/__init__.py") else []
    others = [ast.unparse(node) for node in body if not isinstance(node, ast.ImportFrom)]
    is_plain = all(text.startswith(("__all__", "'", '"')) for text in others)
    return [node for node in body if isinstance(node, ast.ImportFrom)] if is_plain else []


def _reached(code: Sequence[str], files: Mapping[str, bytes]) -> set[str]:
    """The files that this code uses, directly or not: modules that it imports, data named in quotes."""
    modules = {_module(name): name for name in files if name.endswith(".py")}
    reached: set[str] = set()
    pending = [(text, True) for text in code]
    while pending:
        text, is_python = pending.pop()
        # A file that is named only in a docstring's example is not used.
        plain = re.sub(r'(?s)""".*?"""', "", text)
        quoted = set(re.findall(r"[\"'/]([\w-]+)(?:\.\w+)?[\"']", plain))
        found = {name for name in files if not name.endswith(".py") and PurePosixPath(name).stem in quoted}
        for module in _imports([text]) if is_python else ():
            parts = module.split(".")
            found |= {
                modules[name] for n in range(len(parts)) if (name := ".".join(parts[: n + 1])) in modules
            }
            package = modules.get(".".join(parts[:-1]), "")
            found |= _modules_behind(package, parts[-1], files, modules)
            # After `import package`, the code may use any name that the package re-exports.
            if re.search(rf"import\s[^\n]*\b{re.escape(parts[-1])}\b", text):
                found |= _modules_behind(modules.get(module, ""), "*", files, modules)
        for name in found - reached:
            reached.add(name)
            if not _reexports(name, files[name]):
                pending.append((files[name].decode(errors="replace"), name.endswith(".py")))
    return reached


def _modules_behind(
    package: str, name: str, files: Mapping[str, bytes], modules: Mapping[str, str]
) -> set[str]:
    """The files of the modules from which a package re-exports `name`, or any name if that is "*"."""
    found = set()
    for statement in _reexports(package, files.get(package, b"")):
        if name == "*" or any(name in (alias.asname, alias.name) for alias in statement.names):
            found |= {modules[module] for module in bundle.imported_by([statement]) if module in modules}
    return found - {package}


def _without_imports_of(file: str, data: bytes, left_out: Collection[str]) -> bytes:
    """A file's content, less its re-exports from modules that are left out, which would fail to import."""
    gone = {_module(name) for name in left_out if name.endswith(".py")}
    statements = _reexports(file, data)
    kept = [each for each in statements if gone.isdisjoint(bundle.imported_by([each]))]
    return data if kept == statements else "\n".join(map(ast.unparse, kept)).encode()
