"""Write the files of casos/, and know them again: any other file there is a teacher's own."""

import json
from pathlib import Path
from typing import Any

from autograder.casebook import case_key, digest, read_casebook
from autograder.model import CannotGrade, ProgramCase
from autograder.vpl.casefile import format_cases, read_cases


def signed_files(path: Path, data: dict[str, Any], cases_text: str = "") -> dict[Path, bytes]:
    """The JSON at `path`, with digests of itself and of the cases file that is written beside it, if any."""
    texts = {".json": _to_text(data), **({".cases": cases_text} if cases_text else {})}
    texts[".json"] = _to_text({**data, "digests": {suffix: digest(text) for suffix, text in texts.items()}})
    return {path.with_suffix(suffix): text.encode() for suffix, text in texts.items()}


def is_hand_written(path: Path) -> bool:
    """Whether it exists, and is not as a build left it. Git may have changed its line ends."""
    if not path.exists():
        return False
    try:
        data = json.loads(path.with_suffix(".json").read_bytes())
        digests = data.pop("digests", None)
        if digests is None:
            return not _is_as_first_built(path, data)
        text = _to_text(data) if path.suffix == ".json" else path.read_text("utf-8-sig")
        return bool(digests.get(path.suffix) != digest(text))
    except (OSError, ValueError, LookupError, TypeError, AttributeError, CannotGrade):
        return True


def _is_as_first_built(path: Path, data: dict[str, Any]) -> bool:
    """The first builds left no digest of a file, but one of each case, and had one way to lay things out."""
    text, keys = path.read_text("utf-8-sig"), [case["key"] for case in data["cases"]]
    if path.suffix == ".cases":
        listed = zip(data["cases"], read_cases(path), strict=True)
        cases = [ProgramCase(entry["name"], case.input, case.outputs) for entry, case in listed]
        return text == format_cases(cases) and keys == list(map(case_key, cases))
    is_function = "arguments" in data["cases"][0]
    has_its_cases = not is_function or keys == list(map(case_key, read_casebook(path).cases))
    has_all = all(len(mistake["prints"].split()) == len(keys) for mistake in data["mistakes"])
    return text == _to_text(data) and has_its_cases and has_all


def _to_text(data: dict[str, Any]) -> str:
    """JSON with a line for each case and mistake, so that a change reads well in a diff."""

    def written(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n" + ",\n".join(f"  {json.dumps(item, ensure_ascii=False)}" for item in value) + "\n ]"
        return json.dumps(value, ensure_ascii=False)

    return "{\n" + ",\n".join(f' "{key}": {written(value)}' for key, value in data.items()) + "\n}\n"
