"""Helpers for the desk's requests: reading a typed number, and refusing a page that is out of date."""

import math
from collections.abc import Mapping

from autograder.messages import number, say
from autograder.model import Refusal

Query = Mapping[str, str]


class Stale(Refusal):
    """The page that asks for a change no longer shows what the gradebook or the course holds."""

    def __init__(self) -> None:
        super().__init__("The gradebook has changed since this page was drawn.", say("desk.error.stale"))


def typed_number(typed: object, lowest: float, highest: float) -> float:
    """A number as the teacher typed it, with a point or a comma. One out of range is refused."""
    try:
        value = float(str(typed).replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = math.nan
    if not lowest <= value <= highest:
        raise Refusal(say("desk.error.number", lowest=number(lowest), highest=number(highest)))
    return round(value, 2)
