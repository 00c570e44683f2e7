"""The records with which a module of `exercises/` declares an exercise. See docs/exercises.md.

The modules of this package build an exercise's cases from them, and audit those.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

from autograder.model import LOOPS, Part, Step

__all__ = ["LOOPS", "Draw", "Exercise", "Mistake", "Part", "Rule", "Sample", "Step", "Variant"]

# Draws one valid input, of a size from 1 (tiny) to 10 (realistic): the text that a program
# reads, or the tuple of a function's arguments.
Draw = Callable[[Random, int], Any]

# Other code for the solution's cell: edits {old: new} of the solution, whole code, or a file of it.
Variant = Mapping[str, str] | str | Path


@dataclass(frozen=True)
class Mistake:
    """A wrong variant of the solution, and the hint for a student whose code behaves like it."""

    id: str
    hint: str
    code: Variant


@dataclass(frozen=True)
class Rule:
    """A rule of the statement and the ways to break it. Its cases bear its title.

    `draw` replaces the exercise's own where inputs that put the rule to work are rare.
    A `minor` rule gets a case only for the mistakes that no other case exposes.
    Breaking it costs the points of its step, or half of them if that is a mere `slip`.
    `id` seeds its draws, so that rewording a title changes no case. By default it is its first mistake's.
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
    """A case that is drawn and kept as it comes, to catch what nobody listed.

    `step` says that, by the way it is drawn, only this step can go wrong on it.
    `id` seeds its draw. By default it is its rank among the samples.
    """

    title: str
    size: int = 10
    draw: Draw | None = None
    step: str = ""
    id: str = ""


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """An exercise. `name` is the `grade_id` of its solution cell, and its function's or program's name.

    `fair`, `answers` and `figure` are called with a program's input, or with a function's arguments.
    `scale` gives each step's points. `skips` gives, by a mistake's id, the steps that it does without, and
    `no_attempt` lists the mistakes that one can make by doing none of the work.
    `in_place` names the parameter, or the parameters, that the function must change.
    Without `default_cases`, the build adds only those that a mutant or a non-answer would get through.
    """

    name: str
    draw: Draw
    in_place: str | Sequence[str] = ()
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
    forbidden: Mapping[str, str] = field(default_factory=dict)
    default_cases: bool = True

    def __post_init__(self) -> None:
        rules = [replace(rule, id=rule.id or _default_id(rule, n)) for n, rule in enumerate(self.rules, 1)]
        samples = [replace(sample, id=sample.id or f"sample-{n}") for n, sample in enumerate(self.samples, 1)]
        object.__setattr__(self, "rules", rules)
        object.__setattr__(self, "samples", samples)

    @cached_property
    def mistakes(self) -> dict[str, tuple[Rule, Mistake]]:
        return {mistake.id: (rule, mistake) for rule in self.rules for mistake in rule.mistakes}


def _default_id(rule: Rule, rank: int) -> str:
    return rule.mistakes[0].id if rule.mistakes else f"rule-{rank}"
