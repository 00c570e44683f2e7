"""One-line answers that leave a function's work to a built-in, and the bans that would refuse them."""

import json
from collections.abc import Iterator, Mapping
from itertools import permutations

from autograder.authoring.cases.harness import LIMITS, Bench
from autograder.judge import passes
from autograder.messages import say
from autograder.model import Casebook, FunctionCase
from autograder.run.functions import call_once

# What is banned, and an expression of one or two of the function's parameters.
SHORTCUTS = [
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
# Who is refused the one turns to the other.
SIBLINGS = [("sorted", "list.sort")]


def advice(bench: Bench, casebook: Casebook) -> list[str]:
    """Nothing for a built-in that `forbidden` names, or that the solution or a right solution calls."""
    if bench.is_program or not bench.exercise.default_cases:
        return []
    cases = [case for case in casebook.cases if isinstance(case, FunctionCase)]

    def passes_under(code: str, forbidden: Mapping[str, str]) -> bool:
        function, places = bench.function(code, "shortcut"), [*bench.in_place.values()]
        return all(
            passes(case, call_once(function, case.arguments, bench.given, forbidden, LIMITS, places))
            for case in cases
        )

    def can_ban(name: str) -> bool:
        right = (bench.solution, *bench.right.values())
        return name not in forbidden and all(passes_under(each.code, {name: "no"}) for each in right)

    forbidden, found = bench.exercise.forbidden, dict[str, str]()
    for name, line in _lines(bench):
        # The first case is the smallest, and nearly all stop there: factorial() never meets a huge number.
        code = (
            f"import bisect, math, statistics\ndef {bench.name}({', '.join(bench.parameters)}):\n    {line}"
        )
        if name not in found and passes_under(code, forbidden) and not passes_under(code, {name: "no"}):
            found[name] = line
    found = {name: line for name, line in found.items() if can_ban(name)}
    if not found:
        return []
    siblings = (name for group in SIBLINGS if found.keys() & group for name in group if can_ban(name))
    bans = {**forbidden, **{name: say("ban.own-work", name=name) for name in (*found, *siblings)}}
    return [
        *(f"`{line}` passes every case." for line in found.values()),
        f"to refuse that, put in its Exercise, then build: forbidden={json.dumps(bans, ensure_ascii=False)}",
    ]


def _lines(bench: Bench) -> Iterator[tuple[str, str]]:
    targets = [f"{name}[:] = " for name in bench.in_place if name in bench.parameters]
    for name, template in SHORTCUTS:
        for chosen in permutations(bench.parameters, 2 if "{b}" in template else 1):
            expression = template.format(a=chosen[0], b=chosen[-1])
            yield from ((name, start + expression) for start in (["", *targets] if targets else ["return "]))
