"""Find and read an exercise's cases.

A program has `NAME.cases`, a plain VPL file, and may have `NAME.json` beside it. A function has
`NAME.json` alone. The JSON is described in docs/cases.md.
"""

import json
import os
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.fetching import address_of_file, fetched, is_address
from autograder.messages import concatenated, from_data, say
from autograder.model import (
    CannotGrade,
    Case,
    Casebook,
    CaseNote,
    FunctionCase,
    Guide,
    ListedMistake,
    Part,
    ProgramCase,
    Step,
)
from autograder.run.languages import HELPER_SUFFIXES
from autograder.subject import current_subject
from autograder.values import incomparable, is_encoded
from autograder.vpl.casefile import read_cases
from autograder.vpl.matching import as_expected

# The version of the JSON that a build writes. Formats 1 and 2 are still read: their sentences are all text.
JSON_FORMAT = 3
FOLDER = "casos"
# Where an exported judge keeps the helpers and the data files, within casos/.
HELPERS, DATA = "helpers", "data"
MAX_DATA_MB = 64


def installed_cases() -> Path:
    """The course's own cases: inside the package once installed, beside it in a clone."""
    package = Path(__file__).parent
    return package / FOLDER if (package / FOLDER).is_dir() else package.parent / FOLDER


def canonical_name(name: str) -> str:
    """An exercise's name as its files spell it: the book lets `EP7_6` stand for `EP07_06`."""
    numbers = re.fullmatch(r"EP(\d{1,2})_(\d{1,2})", name, re.IGNORECASE)
    return f"EP{int(numbers[1]):02}_{int(numbers[2]):02}" if numbers else name


def find_cases(name: str, *starts: Path, suffixes: Sequence[str] = (".cases", ".json")) -> Path | None:
    """Find an exercise's file in a `casos/` in or above each start folder, or else in the installed one.

    In a subject, only the cases that it carries count.
    """
    files = [stem + suffix for suffix in suffixes for stem in (name, canonical_name(name))]
    if subject := current_subject():
        return next(filter(None, map(subject.cases_file, files)), None)
    folders = []
    for start in starts:
        folders += [folder / FOLDER for folder in (start.absolute(), *start.absolute().parents)]
    for folder in [*folders, installed_cases()]:
        for file in files:
            try:
                if (folder / file).is_file():
                    return folder / file
            except OSError:
                # A folder that may not be read is passed over.
                break
    return None


def find_casebook(
    name: str, *starts: Path, suffixes: Sequence[str] = (".cases", ".json"), compare: str = "strict"
) -> Casebook:
    """Find and read an exercise's cases. Their `origin` tells a reader which file that was."""
    path = find_cases(name, *starts, suffixes=suffixes)
    if path is None:
        raise CannotGrade(say("cases.not-found", name=name, file=f"{FOLDER}/{name}{suffixes[0]}"))
    return replace(read_casebook(path, compare), origin=_origin(path, starts))


def _origin(path: Path, starts: Sequence[Path]) -> str:
    """Say where a cases file was found: among the installed ones, or at a path from the current folder."""
    if current_subject():
        return say("subject.origin")
    if not any(start.absolute().is_relative_to(path.parent.parent) for start in starts):
        return say("cases.installed", file=path.name)
    try:
        return Path(os.path.relpath(path)).as_posix()
    except ValueError:
        # On Windows, no relative path leads to another drive.
        return str(path)


def casebook_at(place: str | os.PathLike[str], file: str, compare: str = "strict") -> Casebook:
    """Read the cases at a path or a web address. If that is a folder, they are its `file`.

    `{number}` in the place stands for the first number of the file's name, such as a book's chapter.
    """
    if number := re.search(r"\d+", file):
        place = os.fspath(place).replace("{number}", number[0])
    if is_address(place):
        address = address_of_file(str(place), file)
        copy = fetched(address)
        origin = say("cases.fetched", address=address, copy=copy.as_posix())
        return replace(read_casebook(copy, compare), origin=origin)
    path = Path(place)
    return read_casebook(path / file if path.is_dir() else path, compare)


def casebook_of_mapping(name: str, cases: object, compare: str = "strict") -> Casebook:
    """Make a program's cases from `{title: {"input": ..., "output": ...}}`. An output is plain text."""
    if not isinstance(cases, Mapping):
        raise CannotGrade(say("cases.bad-mapping"))
    program_cases = []
    for title, case in cases.items():
        if not (isinstance(case, Mapping) and case.keys() <= {"input", "output"}):
            raise CannotGrade(say("cases.bad-mapping"))
        typed, output = case.get("input", ""), case.get("output")
        if not (isinstance(typed, str) and isinstance(output, str)):
            raise CannotGrade(say("cases.bad-mapping"))
        lines = typed.removesuffix("\n") + "\n" if typed else ""
        program_cases.append(ProgramCase(str(title), lines, (as_expected(output.rstrip()),)))
    return Casebook(name, program_cases, say("cases.given-directly"), compare)


def with_tolerance(casebook: Casebook, tolerance: float | None) -> Casebook:
    """A program's casebook in which printed numbers may be off by `tolerance`, unless that is None."""
    if tolerance is None:
        return casebook
    if type(tolerance) is bool or not (isinstance(tolerance, int | float) and 0 <= tolerance < 1e15):
        raise CannotGrade(say("suite.bad-tolerance", value=repr(tolerance)))
    cases = [replace(case, tolerance=float(tolerance)) for case in casebook.program_cases]
    return replace(casebook, cases=cases)


def read_casebook(path: Path, compare: str = "strict", variation: str | None = None) -> Casebook:
    """Read a function's JSON, or a program's cases file with the JSON beside it if there is one.

    The grader's own titles, traits and reasons come back as messages, in today's language.
    """
    if path.suffix == ".json":
        return _with_json(Casebook(path.stem, (), str(path)), path)
    casebook = Casebook(path.stem, read_cases(path, compare, variation), str(path), compare)
    json_path = path.with_suffix(".json")
    return _with_json(casebook, json_path) if json_path.is_file() else casebook


def read_helpers(paths: Iterable[Path]) -> dict[str, bytes]:
    """The content of a teacher's helper modules, by file name."""
    helpers = {}
    for path in paths:
        if path.suffix.lower() not in HELPER_SUFFIXES:
            raise CannotGrade(say("helper.not-a-module", path=path, suffixes=", ".join(HELPER_SUFFIXES)))
        try:
            helpers[path.name] = path.read_bytes()
        except OSError as error:
            raise CannotGrade(say("helper.unreadable", path=path, cause=error.strerror)) from None
    return helpers


def read_data(paths: Iterable[Path], home: Path = Path()) -> dict[str, bytes]:
    """The content of a teacher's data files and folders, by each path with which a program may open it.

    `tables/a.csv` can be opened as `a.csv`, and also as `tables/a.csv` unless that leads out of `home`, the
    folder that the paths start from.
    """
    data: dict[str, bytes] = {}
    size = 0
    for path in paths:
        source = home / path
        is_within_home = not path.is_absolute() and ".." not in path.parts
        for file in filter(Path.is_file, sorted(source.rglob("*"))) if source.is_dir() else [source]:
            if file.suffix == ".cases":
                raise CannotGrade(say("data.holds-cases", path=file))
            inside = file.relative_to(source)
            try:
                if (size := size + file.stat().st_size) > MAX_DATA_MB * 2**20:
                    raise CannotGrade(say("data.too-large", path=path, megabytes=MAX_DATA_MB))
                content = file.read_bytes()
            except OSError as error:
                raise CannotGrade(say("data.unreadable", path=file, cause=error.strerror)) from None
            names = [Path(path.name if path.name != ".." else "", inside)]
            names += [path / inside] if is_within_home else []
            for name in map(Path.as_posix, names):
                if data.setdefault(name, content) != content:
                    raise CannotGrade(say("data.same-name", name=name))
    return data


def case_files(root: Path, name: str) -> list[Path]:
    """The files that an exercise has in a course's casos/."""
    files = [root / FOLDER / f"{name}{suffix}" for suffix in (".cases", ".json")]
    return [file for file in files if file.is_file()]


def digest(text: str) -> str:
    return f"{zlib.crc32(text.encode('utf-8', 'backslashreplace')):08x}"


def case_key(case: Case) -> str:
    """A digest of a case's input and answers, by which it is recognised in a file that was edited."""
    if isinstance(case, ProgramCase):
        return digest(" ".join([case.input, *case.outputs]).replace("\n", " ").replace(" ", ""))
    return digest(repr((case.arguments, case.answers)))


def _with_json(casebook: Casebook, path: Path) -> Casebook:
    """Complete a casebook from its JSON: a function's cases, the guide, the bans and the points."""
    try:
        data = json.loads(path.read_bytes())
        if data["format"] == 1:
            data = _from_format_1(data)
        elif data["format"] not in (2, JSON_FORMAT):
            raise CannotGrade(say("cases.other-version", path=path))
        data = from_data(data)
        if casebook.cases:
            cases = _with_stored_titles(casebook.cases, data["cases"])
        else:
            cases = [_function_case(case, data.get("in_place", {})) for case in data["cases"]]
        _check_comparable(cases, path)
        if not cases:
            cause = say("cases.at-line", line=1, cause=say("cases.none"))
            raise CannotGrade(concatenated([f"{path}, ", cause, "."], ""))
        return replace(
            casebook,
            cases=cases,
            guide=_guide(data, cases),
            given=dict(data["given"]),
            forbidden=dict(data["forbidden"]),
            points=data["points"],
            may_change=data.get("may_change") is True,
        )
    except OSError as error:
        raise CannotGrade(say("cases.unreadable", path=path, cause=error.strerror)) from None
    except json.JSONDecodeError as error:
        raise CannotGrade(say("cases.damaged", path=path, line=error.lineno, cause=error.msg)) from None
    except (KeyError, TypeError, ValueError, IndexError, AttributeError, RecursionError):
        raise CannotGrade(say("cases.not-cases", path=path)) from None


def _check_comparable(cases: Sequence[Case], path: Path) -> None:
    """Refuse cases that hold only the type of a value, as earlier releases wrote for a date or an object."""
    for case in cases:
        if isinstance(case, FunctionCase) and (kind := incomparable([*case.arguments, *case.answers])):
            raise CannotGrade(say("cases.incomparable", path=path, kind=kind))


def _with_stored_titles(cases: Sequence[Case], stored_cases: Sequence[Mapping[str, Any]]) -> list[Case]:
    """Replace the titles that the build wrote in a `.cases` file, as text for VPL, by their messages.

    A title that the teacher has edited no longer has the stored digest, and stays as it was typed.
    """
    messages = {stored["name_digest"]: stored["name"] for stored in stored_cases if "name_digest" in stored}
    if not all(isinstance(message, str) for message in messages.values()):
        raise ValueError
    return [replace(case, name=messages.get(digest(case.name), case.name)) for case in cases]


def _from_format_1(data: dict[str, Any]) -> dict[str, Any]:
    """Give the cases and rules of format 1 the ids that it lacks. A rule's title serves as its id."""
    for case in data["cases"]:
        case["note"] |= {
            "id": case["key"],
            "rule": case["source"],
            "source": case["source"],
            "size": case["size"],
        }
    return {**data, "rules": {case["source"]: case["source"] for case in data["cases"]}}


def _guide(data: Mapping[str, Any], cases: Sequence[Case]) -> Guide:
    """The guide for these cases. A teacher may have added, removed or moved some since the JSON was built."""
    place_by_key = {case["key"]: index for index, case in enumerate(data["cases"])}
    # Where each case is in the JSON. None for a case that the build did not know.
    places = [place_by_key.get(case_key(case)) for case in cases]
    notes = [CaseNote() if place is None else CaseNote(**data["cases"][place]["note"]) for place in places]
    mistakes = []
    for mistake in data["mistakes"]:
        prints = mistake["prints"].split()
        aligned = [None if place is None else prints[place] for place in places]
        mistakes.append(ListedMistake(**{**mistake, "prints": aligned}))
    steps, parts = [Step(**step) for step in data["steps"]], [Part(**part) for part in data["parts"]]
    rules, scale, stub = dict(data["rules"]), dict(data.get("scale", {})), str(data.get("stub", ""))
    return Guide(steps, parts, mistakes, notes, rules, scale, stub)


def _function_case(data: Mapping[str, Any], in_place: Mapping[str, int]) -> FunctionCase:
    """A function's case from its JSON. Raises ValueError if the data cannot be one."""
    if not (data["answers"] and is_encoded(data["arguments"]) and is_encoded(data["answers"])):
        raise ValueError
    if any(at not in range(-1, len(data["arguments"])) for at in dict(in_place).values()):
        raise ValueError
    name = data["name"] if isinstance(data["name"], str) else str(data["name"])
    return FunctionCase(name, tuple(data["arguments"]), tuple(data["answers"]), dict(in_place))
