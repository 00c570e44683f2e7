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

from autograder.messages import LANGUAGES, say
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
from autograder.retelling import retold, retold_data
from autograder.run.languages import HELPER_SUFFIXES
from autograder.values import is_encoded
from autograder.vpl.casefile import read_cases

FORMAT = 2
FOLDER = "casos"
# Where an exported judge keeps the helpers, within that folder.
HELPERS = "helpers"


def installed_cases() -> Path:
    """The course's own cases: inside the package once installed, beside it in a clone."""
    package = Path(__file__).parent
    return package / FOLDER if (package / FOLDER).is_dir() else package.parent / FOLDER


def canonical_name(name: str) -> str:
    """The book lets `EP7_6` stand for `EP07_06`."""
    numbers = re.fullmatch(r"EP(\d{1,2})_(\d{1,2})", name, re.IGNORECASE)
    return f"EP{int(numbers[1]):02}_{int(numbers[2]):02}" if numbers else name


def find_cases(name: str, *starts: Path, suffixes: Sequence[str] = (".cases", ".json")) -> Path | None:
    """Look in `casos/` in each start folder and above it, then among the installed cases."""
    above = [folder / FOLDER for start in starts for folder in (start.absolute(), *start.absolute().parents)]
    files = [stem + suffix for suffix in suffixes for stem in (name, canonical_name(name))]
    for folder in [*above, installed_cases()]:
        for file in files:
            try:
                if (folder / file).is_file():
                    return folder / file
            except OSError:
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
    if path.suffix == ".json":
        return _with_data(Casebook(path.stem, (), str(path)), path)
    casebook = Casebook(path.stem, read_cases(path, compare), str(path), compare)
    hints = path.with_suffix(".json")
    return _with_data(casebook, hints) if hints.is_file() else casebook


def read_helpers(paths: Iterable[Path]) -> dict[str, bytes]:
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
    files = [root / FOLDER / f"{name}{suffix}" for suffix in (".cases", ".json")]
    return [file for file in files if file.is_file()]


def digest(text: str) -> str:
    return f"{zlib.crc32(text.encode('utf-8', 'backslashreplace')):08x}"


def case_key(case: Case) -> str:
    """What finds a case again in a cases file that a teacher has edited."""
    if isinstance(case, ProgramCase):
        return digest(" ".join([case.input, *case.outputs]).replace("\n", " ").replace(" ", ""))
    return digest(repr((case.arguments, case.answers)))


def _with_data(casebook: Casebook, path: Path) -> Casebook:
    try:
        data = json.loads(path.read_bytes())
        if data["format"] == 1:
            data = _from_format_1(data)
        elif data["format"] != FORMAT:
            raise CannotGrade(say("cases.other-version", path=path))
        written_in = data.get("language", LANGUAGES[0])
        data = retold_data(data, written_in, ("title", "hint", "crashes", "rules", "forbidden", "traits"))
        cases = casebook.cases or [_function_case(case, data.get("in_place", {})) for case in data["cases"]]
        cases = [replace(case, name=retold(case.name, written_in)) for case in cases]
        if not cases:
            raise CannotGrade(f"{path}, {say('cases.at-line', line=1, cause=say('cases.none'))}.")
        given, forbidden = dict(data["given"]), dict(data["forbidden"])
        guide = _guide(data, cases)
        return replace(
            casebook, cases=cases, guide=guide, given=given, forbidden=forbidden, points=data["points"]
        )
    except OSError as error:
        raise CannotGrade(say("cases.unreadable", path=path, cause=error.strerror)) from None
    except json.JSONDecodeError as error:
        raise CannotGrade(say("cases.damaged", path=path, line=error.lineno, cause=error.msg)) from None
    except (KeyError, TypeError, ValueError, IndexError):
        raise CannotGrade(say("cases.not-cases", path=path)) from None


def _from_format_1(data: dict[str, Any]) -> dict[str, Any]:
    """It had no ids: a rule was known by its title."""
    for case in data["cases"]:
        case["note"] |= {
            "id": case["key"],
            "rule": case["source"],
            "source": case["source"],
            "size": case["size"],
        }
    return {**data, "rules": {case["source"]: case["source"] for case in data["cases"]}}


def _guide(data: Mapping[str, Any], cases: Sequence[Case]) -> Guide:
    """Line the data up with these cases, since a teacher may have edited the cases file."""
    built = {case["key"]: index for index, case in enumerate(data["cases"])}
    places = [built.get(case_key(case)) for case in cases]
    notes = [CaseNote() if place is None else CaseNote(**data["cases"][place]["note"]) for place in places]
    mistakes = []
    for mistake in data["mistakes"]:
        prints = mistake["prints"].split()
        aligned = [None if place is None else prints[place] for place in places]
        mistakes.append(ListedMistake(**{**mistake, "prints": aligned}))
    steps, parts = [Step(**step) for step in data["steps"]], [Part(**part) for part in data["parts"]]
    return Guide(steps, parts, mistakes, notes, dict(data["rules"]), dict(data.get("scale", {})))


def _function_case(data: Mapping[str, Any], in_place: Mapping[str, int]) -> FunctionCase:
    if not (data["answers"] and is_encoded(data["arguments"]) and is_encoded(data["answers"])):
        raise ValueError
    if any(at not in range(-1, len(data["arguments"])) for at in dict(in_place).values()):
        raise ValueError
    return FunctionCase(str(data["name"]), tuple(data["arguments"]), tuple(data["answers"]), dict(in_place))
