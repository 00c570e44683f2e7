"""What a search is given: a failing answer and the visible cases. It is plain data, for a sandbox to read."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from autograder.model import Case, Casebook, case_from_json, case_to_json


@dataclass(frozen=True)
class Task:
    """The `code` to mend, which is a program unless `function` names the function that it must define.

    `known_names` are the notebook's other variables and functions, which the student may have misspelt.
    `stub` is the code that the student was given. The other fields are those of the `Casebook`.
    """

    code: str
    function: str
    cases: Sequence[Case]
    compare: str = "strict"
    given: Mapping[str, Any] = field(default_factory=dict)
    forbidden: Mapping[str, str] = field(default_factory=dict)
    may_change: bool = False
    stub: str = ""
    known_names: Sequence[str] = ()

    @classmethod
    def of(cls, code: str, casebook: Casebook, known_names: Iterable[str] = ()) -> Self:
        """Make the input of a search from the student's `code` and the exercise's visible cases."""
        return cls(
            code=code,
            function="" if casebook.is_program else casebook.name,
            cases=casebook.cases,
            compare=casebook.compare,
            given=casebook.given,
            forbidden=casebook.forbidden,
            may_change=casebook.may_change,
            stub=casebook.guide.stub,
            known_names=sorted(name for name in known_names if not name.startswith("_")),
        )

    def to_json(self) -> str:
        return json.dumps({**vars(self), "cases": list(map(case_to_json, self.cases))})

    @classmethod
    def from_json(cls, text: str) -> Self:
        data = json.loads(text)
        return cls(**{**data, "cases": list(map(case_from_json, data["cases"]))})
