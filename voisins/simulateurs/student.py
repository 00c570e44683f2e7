"""Run a student's function for a simulator. Whatever it does, the result is a value or one short sentence."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograder import Outcome, try_function, values
from voisins.simulateurs.simulator import Json

Function = Callable[..., Any]

SECONDS = 1.0
_SHOWN_CHARACTERS = 90


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def is_list_of(accepts: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and all(map(accepts, value))


def shortened(text: str) -> str:
    printable = text.encode(errors="replace").decode()
    return printable if len(printable) <= _SHOWN_CHARACTERS else printable[: _SHOWN_CHARACTERS - 1] + "…"


def failure(outcome: Outcome) -> str | None:
    """What went wrong in a run, as the end of a sentence about the student's code."""
    if outcome.status == "not-attempted" or (outcome.detail == "unfinished" and outcome.status != "finished"):
        return "reste à compléter."
    if outcome.status == "refused":
        return f"ne sera pas accepté par le test : {outcome.detail}"
    if outcome.status == "timeout":
        return "met trop de temps : cherchez une boucle sans fin."
    if outcome.status == "limit":
        return "affiche trop de texte." if outcome.detail == "output" else "demande trop de mémoire."
    if crash := outcome.crash:
        line = f" sur « {shortened(crash.source)} »" if crash.source else ""
        return f"s'arrête{line} avec l'erreur {shortened(f'{crash.kind} : {crash.message}')}"
    if outcome.status != "finished":
        return "s'arrête avant la fin."
    if outcome.changed:
        return f"modifie {outcome.changed[0]}, qui doit rester tel quel."
    return None


@dataclass(frozen=True)
class StudentFunction:
    """`wanted` says in French what `accepts` lets through. `given` is the notebook's data that it reads."""

    name: str
    function: Function
    wanted: str
    accepts: Callable[[Any], bool]
    given: Mapping[str, Any] = field(default_factory=dict)

    def attempt(self, *arguments: object) -> Json:
        """{"name", "value", "shown"}, with tuples and arrays as lists, or {"name", "message"}."""
        # A simulator's own wrapper of the answer is not held to the exercise's bans.
        is_ours = str(getattr(self.function, "__module__", "")).startswith("voisins.simulateurs")
        name = "" if is_ours else self.name
        outcome = try_function(self.function, arguments, name=name, given=self.given, timeout=SECONDS)
        value = values.canonical(outcome.value)
        if message := failure(outcome):
            return self._says(message)
        if outcome.detail == "unfinished":
            return self._says("reste à compléter.")
        if self.accepts(value):
            return {"name": self.name, "value": value, "shown": _shown(outcome.value)}
        if value is None:
            return self._says("ne renvoie rien : manque-t-il un return ?")
        return self._says(f"renvoie {_shown(outcome.value)}, au lieu de renvoyer {self.wanted}.")

    def check(self, arguments: Sequence[object], *answers: object) -> Json:
        """An attempt, with "right" (it is one of `answers`) and "expected", for the page's `verdict`."""
        result = self.attempt(*arguments)
        if "message" in result:
            return result
        value, encoded = result.pop("value"), [values.encode(answer) for answer in answers]
        result["right"] = any(values.same(answer, value) for answer in encoded)
        result["expected"] = " ou ".join(map(_shown, encoded))
        if not result["right"] and result["shown"].endswith("…") and isinstance(encoded[0], list):
            result |= _first_difference(encoded[0], value)
        return result

    def attempt_all(self, calls: Sequence[Sequence[object]]) -> Json:
        """{"values"} for many calls under one guard, or the message of the first call that fails."""
        results: list[Any] = []

        def call_all() -> None:
            for arguments in calls:
                value = values.canonical(
                    values.encode(self.function(*values.decode(values.encode(arguments))))
                )
                if not self.accepts(value):
                    return
                results.append(value)

        outcome = try_function(call_all, [], timeout=SECONDS)
        if len(results) == len(calls):
            return {"values": results}
        alone = self.attempt(*calls[len(results)])
        message = alone.get("message") or failure(outcome) or "change de réponse d'un appel à l'autre."
        return self._says(f"(ailleurs sur la carte) {message}")

    def _says(self, message: str) -> Json:
        return {"name": self.name, "message": message}


def _shown(encoded: Any) -> str:
    return shortened(values.show(values.rounded(encoded, 6), width=10**9))


def _first_difference(expected: list[Any], obtained: list[Any]) -> Json:
    """Long lists are cut short on the page, so name the place where they part."""
    if len(expected) != len(obtained):
        return {"shown": f"{len(obtained)} éléments", "expected": f"{len(expected)} éléments"}
    index = next(i for i, item in enumerate(expected) if not values.same(item, obtained[i]))
    item = {"tuple": obtained[index]} if isinstance(expected[index], dict) else obtained[index]
    return {"shown": f"{_shown(item)} à l'indice {index}", "expected": _shown(expected[index])}
