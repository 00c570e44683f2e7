"""The records with which a module of `exercises/` declares an exercise. See docs/exercises.md.

This package holds the teacher's commands `init`, `build` and `audit`, and the release of a master.
Its subpackage `cases` searches for the cases.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

from autograder.course.variants import which_variant
from autograder.messages import say
from autograder.model import LOOPS, Part, Step

__all__ = [
    "LOOPS",
    "Draw",
    "Exercise",
    "ForEachVariant",
    "Mistake",
    "New",
    "Part",
    "Rule",
    "Sample",
    "Step",
    "Variant",
    "which_variant",
]

# Draws one valid input, of a size from 1 (tiny) to 10 (realistic): the text that a program
# reads, the tuple of a function's arguments, or the list of the lines of Python that use a class.
Draw = Callable[[Random, int], Any]

# Other code for the solution's cell: edits {old: new} of the solution, whole code, or a file of it.
Variant = Mapping[str, str] | str | Path


class New:
    """In drawn arguments, an object of one of the master's classes, which a module cannot import.

    `New("Node", 3, None, None)` stands for `Node(3, None, None)`.
    """

    def __init__(self, name: str, /, *arguments: Any, **keywords: Any) -> None:
        self.name, self.arguments, self.keywords = name, arguments, keywords

    def __repr__(self) -> str:
        keywords = [f"{key}={value!r}" for key, value in self.keywords.items()]
        return f"New({', '.join([*map(repr, (self.name, *self.arguments)), *keywords])})"


@dataclass(frozen=True)
class Mistake:
    """A wrong variant of the solution, and the hint for a student whose code behaves like it."""

    id: str
    hint: str
    code: Variant


@dataclass(frozen=True)
class Rule:
    """A rule of the statement, and the mistakes that break it. The rule's cases bear its title.

    `draw` replaces the exercise's draw, for a rule that few inputs put to the test.
    A `minor` rule gets a case only for the mistakes that no other case exposes.
    Breaking a rule costs the points of its `step`, or half of them if the rule is a `slip`.
    `id` seeds the rule's draws, so that rewording the title changes no case. It defaults to the first
    mistake's id.
    """

    title: str
    step: str
    mistakes: Sequence[Mistake]
    draw: Draw | None = None
    minor: bool = False
    slip: bool = False
    id: str = ""


@dataclass(frozen=True)
class Sample:
    """A case that is kept as it is drawn, to catch the mistakes that nobody listed.

    Give a `step` if the draw is such that only this step can go wrong on the case.
    `id` seeds the draw. It defaults to the sample's rank.
    """

    title: str
    size: int = 10
    draw: Draw | None = None
    step: str = ""
    id: str = ""


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """An exercise. `name` is the `grade_id` of its solution cell, and its function's, class's or program's.

    `fair`, `answers` and `figure` are called with a program's input, a function's arguments, or the list of
    the lines that use a class.
    `raises` gives the error, or the errors, that the solution raises on purpose, by their class or its name.
    `scale` gives each step's points. `skips` gives, by a mistake's id, the steps that it does without, and
    `no_attempt` lists the mistakes that one can make by doing none of the work.
    `in_place` names the parameter, or the parameters, that the function must change.
    With `may_change`, the function may do what it likes to its other arguments. By default it may if the
    solution changes one of them.
    `forbidden` gives the reason for each banned name. True stands for "Write it yourself", in any language.
    Without `default_cases`, the build adds a case only where a mutant or a non-answer would pass.
    """

    name: str
    draw: Draw
    in_place: str | Sequence[str] = ()
    may_change: bool | None = None
    raises: type[Exception] | str | Sequence[type[Exception] | str] = ()
    steps: Sequence[Step] = ()
    rules: Sequence[Rule] = ()
    right: Mapping[str, Variant] = field(default_factory=dict)
    examples: Mapping[str, Any] = field(default_factory=dict)
    samples: Sequence[Sample] = ()
    fair: Callable[..., bool] | None = None
    answers: Callable[..., Sequence[Any]] | None = None
    figure: Callable[..., str | None] | None = None
    parts: Sequence[Part] = ()
    scale: Mapping[str, float] = field(default_factory=dict)
    skips: Mapping[str, Sequence[str]] = field(default_factory=dict)
    no_attempt: Sequence[str] = ()
    given: Sequence[str] = ()
    forbidden: Mapping[str, str | bool] = field(default_factory=dict)
    default_cases: bool = True

    def __post_init__(self) -> None:
        rules = [replace(rule, id=rule.id or _default_id(rule, n)) for n, rule in enumerate(self.rules, 1)]
        samples = [replace(sample, id=sample.id or f"sample-{n}") for n, sample in enumerate(self.samples, 1)]
        object.__setattr__(self, "rules", rules)
        object.__setattr__(self, "samples", samples)

    @cached_property
    def mistakes(self) -> dict[str, tuple[Rule, Mistake]]:
        """Every mistake with its rule, by the mistake's id."""
        return {mistake.id: (rule, mistake) for rule in self.rules for mistake in rule.mistakes}

    def ban_reasons(self) -> dict[str, str]:
        """`forbidden` with a reason in place of each True. An empty reason allows the name."""
        reasons = {}
        for name, reason in self.forbidden.items():
            if reason is True:
                reason = say("ban.loops") if name == LOOPS else say("ban.own-work", name=name)
            reasons[name] = reason or ""
        return reasons


@dataclass(frozen=True)
class ForEachVariant:
    """An exercise whose draw, mistakes or hints depend on its master's variant. See docs/subjects.md.

    `make` is given what the master's `variants` cell sets, as attributes, and returns the `Exercise`.
    """

    name: str
    make: Callable[[Any], Exercise]


def _default_id(rule: Rule, rank: int) -> str:
    return rule.mistakes[0].id if rule.mistakes else f"rule-{rank}"
