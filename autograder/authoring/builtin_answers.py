"""Find the one-line answers that leave a function's work to a built-in, and the bans that refuse them."""

import json
from collections.abc import Iterator, Mapping
from itertools import permutations

from autograder.authoring.cases.harness import Harness
from autograder.judge import passes
from autograder.model import Casebook, FunctionCase

# Each is the name to ban, and an expression that uses it on one or two of the function's parameters.
ONE_LINERS = [
    *((name, f"{name}({{a}})") for name in ("sorted", "max", "min", "sum", "abs", "all", "any")),
    *((name, f"{name}({{a}}, {{b}})") for name in ("max", "min", "pow", "divmod")),
    *((name, f"{name}({{a}}, default=None)") for name in ("max", "min")),
    *(("list.index", f"{{a}}.index({name}({{a}}))") for name in ("max", "min")),
    *(("list.index", f"{{a}}.index({{b}}) if {{b}} in {{a}} else {absent}") for absent in (-1, None)),
    *(("bisect", f"bisect.{name}({{a}}, {{b}})") for name in ("bisect_left", "bisect_right", "insort")),
    *(("statistics", f"statistics.{name}({{a}})") for name in ("mean", "median", "mode", "pstdev")),
    *((f"math.{name}", f"math.{name}({{a}})") for name in ("factorial", "isqrt", "prod")),
    *((f"math.{name}", f"math.{name}({{a}}, {{b}})") for name in ("gcd", "lcm", "comb", "dist")),
    *((f"{kind}.count", "{a}.count({b})") for kind in ("list", "str")),
    ("sorted", "sorted({a}, reverse=True)"),
    ("list.sort", "{a}.sort()"),
    ("list.sort", "{a}.sort(reverse=True)"),
    ("reversed", "list(reversed({a}))"),
    ("list.reverse", "{a}.reverse()"),
]  # fmt: skip
# Ban both or neither: a student who may not call one of these will try the other.
SORTING_BUILTINS = ("sorted", "list.sort")


def advice(harness: Harness, casebook: Casebook) -> list[str]:
    """The audit's lines on the built-ins that pass every case, ending with the `forbidden` that bans them.

    A built-in is left out if `forbidden` already names it, or if a right solution calls it.
    """
    if harness.is_program or harness.is_class or not harness.exercise.default_cases:
        return []
    cases = [case for case in casebook.cases if isinstance(case, FunctionCase)]
    current_bans = harness.exercise.ban_reasons()

    def passes_under(code: str, bans: Mapping[str, str]) -> bool:
        function = harness.function(code, "one-liner")
        # Nearly all one-liners stop at the first case, the smallest: factorial() never meets a huge number.
        return all(passes(case, harness.call(function, case, bans=bans)) for case in cases)

    def can_ban(name: str) -> bool:
        right = (harness.solution, *harness.right.values())
        return name not in current_bans and all(passes_under(each.code, {name: "no"}) for each in right)

    header = f"import bisect, math, statistics\ndef {harness.name}({', '.join(harness.parameters)}):"
    passing: dict[str, str] = {}
    for name, line in _function_bodies(harness):
        code = f"{header}\n    {line}"
        if name not in passing and passes_under(code, current_bans) and not passes_under(code, {name: "no"}):
            passing[name] = line
    passing = {name: line for name, line in passing.items() if can_ban(name)}
    if not passing:
        return []
    bans = {**harness.exercise.forbidden, **dict.fromkeys(passing, True)}
    if passing.keys() & SORTING_BUILTINS:
        bans |= dict.fromkeys(filter(can_ban, SORTING_BUILTINS), True)
    return [
        *(f"`{line}` passes every case." for line in passing.values()),
        f"to refuse that, put in its Exercise, then build: forbidden={_as_python(bans)}",
    ]


def _function_bodies(harness: Harness) -> Iterator[tuple[str, str]]:
    """Yield each name to ban with its one-liner, applied to the function's parameters in every order."""
    assignments = [f"{name}[:] = " for name in harness.in_place if name in harness.parameters]
    starts = ["", *assignments] if assignments else ["return "]
    for name, template in ONE_LINERS:
        for parameters in permutations(harness.parameters, 2 if "{b}" in template else 1):
            expression = template.format(a=parameters[0], b=parameters[-1])
            for start in starts:
                yield name, start + expression


def _as_python(bans: Mapping[str, str | bool]) -> str:
    """The bans as a teacher would type them, with double quotes."""
    items = []
    for name, reason in bans.items():
        written = json.dumps(reason, ensure_ascii=False) if isinstance(reason, str) else reason
        items.append(f'"{name}": {written}')
    return "{" + ", ".join(items) + "}"
