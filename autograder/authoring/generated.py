"""Lay out the generated files of casos/, and tell them from the ones that a teacher wrote or edited."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from autograder.casebook import case_key, digest, read_casebook
from autograder.model import CannotGrade, ProgramCase
from autograder.vpl.casefile import format_cases, read_cases


def generated_files(json_path: Path, data: dict[str, Any], cases_text: str = "") -> dict[Path, bytes]:
    """The content of an exercise's JSON and, given `cases_text`, of the `.cases` file beside it.

    The JSON holds a digest of each of the two, by which a later build sees that one was edited.
    """
    texts = {".json": _to_text(data)}
    if cases_text:
        texts[".cases"] = cases_text
    digests = {suffix: digest(text) for suffix, text in texts.items()}
    texts[".json"] = _to_text({**data, "digests": digests})
    return {json_path.with_suffix(suffix): text.encode() for suffix, text in texts.items()}


def is_hand_written(path: Path) -> bool:
    """Whether a file of casos/ exists and differs from what a build wrote, by more than its line ends."""
    if not path.exists():
        return False
    try:
        data = json.loads(path.with_suffix(".json").read_bytes())
        digests = data.pop("digests", None)
        if digests is None:
            return not _is_unedited_without_digests(path, data)
        text = _to_text(data) if path.suffix == ".json" else path.read_text("utf-8-sig")
        return bool(digests.get(path.suffix) != digest(text))
    except (OSError, ValueError, LookupError, TypeError, AttributeError, CannotGrade):
        return True


def obsolete_files(folder: Path, exercises: Collection[str]) -> list[Path]:
    """The files of casos/ that were generated for an exercise that is gone, and never edited since."""
    obsolete = []
    for json_path in sorted(folder.glob("*.json")):
        pair = [json_path, json_path.with_suffix(".cases")]
        if json_path.stem in exercises or any(map(is_hand_written, pair)):
            continue
        # A copy that the teacher keeps under another name has the right digests too.
        if json.loads(json_path.read_bytes()).get("exercise", json_path.stem) == json_path.stem:
            obsolete += pair
    return obsolete


def _is_unedited_without_digests(path: Path, data: dict[str, Any]) -> bool:
    """Whether a file from a release that stored no digests of files is still as it was generated.

    Such a file is laid out exactly as a build does it, and each of its cases matches the key stored for it.
    """
    text = path.read_text("utf-8-sig")
    keys = [case["key"] for case in data["cases"]]
    if path.suffix == ".cases":
        cases = []
        for stored, case in zip(data["cases"], read_cases(path), strict=True):
            cases.append(ProgramCase(stored["name"], case.input, case.outputs))
        return text == format_cases(cases) and keys == list(map(case_key, cases))
    is_function = "arguments" in data["cases"][0]
    if is_function and keys != list(map(case_key, read_casebook(path).cases)):
        return False
    has_every_case = all(len(mistake["prints"].split()) == len(keys) for mistake in data["mistakes"])
    return has_every_case and text == _to_text(data)


def _to_text(data: dict[str, Any]) -> str:
    """JSON with a line for each case and each mistake, so that a change reads well in a diff."""
    fields = []
    for key, value in data.items():
        if isinstance(value, list) and value:
            lines = ",\n".join(f"  {json.dumps(item, ensure_ascii=False)}" for item in value)
            fields.append(f' "{key}": [\n{lines}\n ]')
        else:
            fields.append(f' "{key}": {json.dumps(value, ensure_ascii=False)}')
    return "{\n" + ",\n".join(fields) + "\n}\n"
