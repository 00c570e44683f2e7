"""Find and read an exercise's cases.

A program has `NAME.cases`, a plain VPL file, and may have `NAME.json` beside it. A function has
`NAME.json` alone. The JSON is described in docs/cases.md.
"""

import json
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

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
from autograder.values import incomparable, is_encoded
from autograder.vpl.casefile import read_cases

# The version of the JSON that a build writes. Formats 1 and 2 are still read: their sentences are all text.
JSON_FORMAT = 3
FOLDER = "casos"
# Where an exported judge keeps the helpers, within casos/.
HELPERS = "helpers"


def installed_cases() -> Path:
    """The course's own cases: inside the package once installed, beside it in a clone."""
    package = Path(__file__).parent
    return package / FOLDER if (package / FOLDER).is_dir() else package.parent / FOLDER


def canonical_name(name: str) -> str:
    """An exercise's name as its files spell it: the book lets `EP7_6` stand for `EP07_06`."""
    numbers = re.fullmatch(r"EP(\d{1,2})_(\d{1,2})", name, re.IGNORECASE)
    return f"EP{int(numbers[1]):02}_{int(numbers[2]):02}" if numbers else name


def find_cases(name: str, *starts: Path, suffixes: Sequence[str] = (".cases", ".json")) -> Path | None:
    """Find an exercise's file in a `casos/` in or above each start folder, or else in the installed one."""
    folders = []
    for start in starts:
        folders += [folder / FOLDER for folder in (start.absolute(), *start.absolute().parents)]
    files = [stem + suffix for suffix in suffixes for stem in (name, canonical_name(name))]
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
    path = find_cases(name, *starts, suffixes=suffixes)
    if path is None:
        raise CannotGrade(say("cases.not-found", name=name, file=f"{FOLDER}/{name}{suffixes[0]}"))
    return replace(read_casebook(path, compare), origin=f"{FOLDER}/{path.name}")


def read_casebook(path: Path, compare: str = "strict") -> Casebook:
    """Read a function's JSON, or a program's cases file with the JSON beside it if there is one.

    The grader's own titles, traits and reasons come back as messages, in today's language.
    """
    if path.suffix == ".json":
        return _with_json(Casebook(path.stem, (), str(path)), path)
    casebook = Casebook(path.stem, read_cases(path, compare), str(path), compare)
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
