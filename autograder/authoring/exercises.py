"""A course's `exercises/` folder: load its modules, and work on them on every core."""

import importlib
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cached_property
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import TypeVar

from autograder.authoring import Exercise, ForEachVariant, Variant
from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.model import CannotGrade
from autograder.run.execute import replaced
from autograder.run.runners import SETTINGS

T = TypeVar("T")
# The name of an exercise, and that of one of its master's variants or "".
Job = tuple[str, str]


class Exercises:
    """The exercises that a course's modules declare, and the masters that hold their solutions.

    Where a master has variants, the exercises are those of this `variant`; by default, of the first.
    """

    def __init__(self, course: Course, variant: str = "") -> None:
        self.variant = variant
        self.root, self._course, self._assignments = course.root, course, course.buildable
        self.faults: list[str] = []

    @cached_property
    def by_name(self) -> dict[str, Exercise]:
        """Every exercise. A module that cannot be imported is noted in `faults`, and holds up no other."""
        found: dict[str, Exercise | ForEachVariant] = {}
        for module in self._modules():
            single = [module.EXERCISE] if hasattr(module, "EXERCISE") else []
            for exercise in [*single, *getattr(module, "EXERCISES", ())]:
                if found.setdefault(exercise.name, exercise) is not exercise:
                    raise CannotGrade(f"two exercises are named {exercise.name}")
        exercises = {}
        for name, each in found.items():
            try:
                exercises[name] = self._for_this_variant(each) if isinstance(each, ForEachVariant) else each
            except CannotGrade as error:
                self.faults.append(str(error))
        return exercises

    def _for_this_variant(self, varying: ForEachVariant) -> Exercise:
        master = self.assignment_of(varying.name)
        try:
            exercise = varying.make(SimpleNamespace(**master.varying_values))
        except Exception as error:
            raise CannotGrade(f"{varying.name}, variant {master.variant or 1}: {error!r}") from None
        if not (isinstance(exercise, Exercise) and exercise.name == varying.name):
            raise CannotGrade(
                f"{varying.name}: ForEachVariant's function must return the Exercise of that name"
            )
        return exercise

    def _modules(self) -> Iterator[ModuleType]:
        """Import the course's modules as the package `exercises`, in place of any other course's."""
        folder = self.root / "exercises"
        if list(getattr(sys.modules.get("exercises"), "__path__", ())) != [str(folder)]:
            for name in [name for name in sys.modules if name.partition(".")[0] == "exercises"]:
                del sys.modules[name]
            sys.modules["exercises"] = ModuleType("exercises")
            sys.modules["exercises"].__path__ = [str(folder)]
        for path in sorted(folder.rglob("*.py")):
            parts = path.relative_to(self.root).with_suffix("").parts
            # A folder that is no package holds programs, such as right solutions, which must not be run.
            if path.parent == folder or (path.parent / "__init__.py").is_file():
                try:
                    yield importlib.import_module(".".join(parts).removesuffix(".__init__"))
                except Exception as error:
                    self.faults.append(f"{path}: {error!r}")

    def assignment_of(self, name: str) -> Assignment:
        """The one master that has an exercise's answer cell."""
        masters = self._course.assignments_with(name)
        if not masters:
            raise CannotGrade(
                f"no answer cell in source/ has the id {name}. Set that id, or take it out of exercises/."
            )
        if len(masters) > 1:
            stages = ", ".join(master.stage for master in masters)
            raise CannotGrade(
                f"{name} is the id of an answer cell in {stages}: each exercise needs its own name"
            )
        return masters[0].in_variant(self.variant)

    def code(self, name: str, variant: Variant, label: str) -> str:
        """The whole code of a variant of an exercise's solution. `label` names it in errors."""
        if isinstance(variant, Path):
            return variant.read_text("utf-8")
        if not isinstance(variant, Mapping):
            return variant
        code = self.assignment_of(name).solution(name)
        for old, new in variant.items():
            if old not in code:
                raise CannotGrade(f"{name}: {label} edits {old!r}, which the solution does not contain")
            code = code.replace(old, new)
        return code

    def select(self, targets: Sequence[str]) -> list[str]:
        """The names of the exercises in these targets, which are stages or exercises. By default, of all."""
        known = self.by_name
        in_order = [name for master in self._course.readable_assignments.values() for name in master.answers]
        names = [] if targets else sorted(known, key=lambda name: (in_order + [name]).index(name))
        for target in targets:
            if master := self._assignments.get(target):
                # A question that is taken has the cases that were built with its own master.
                names += [name for name in master.answers if name not in master.taken_ids]
            else:
                names.append(target)
        if self.faults and (not targets or set(names) - set(known)):
            raise CannotGrade("\n".join(self.faults))
        if unknown := [
            target for target in targets if target not in known and target not in self._assignments
        ]:
            raise CannotGrade(f"no exercise or stage is named {unknown[0]}. Exercises: {', '.join(known)}")
        return [name for name in dict.fromkeys(names) if name in known]

    def masters(self, targets: Sequence[str]) -> list[Assignment]:
        """The masters of these targets, which are stages or exercises. By default, all the masters."""
        masters = (self._course.readable_assignments if targets else self._assignments).values()
        return [each for each in masters if not targets or {each.stage, *each.answers} & set(targets)]

    def jobs(self, names: Sequence[str]) -> list[Job]:
        """Each of these exercises, once for each variant of its master."""
        return [(name, each.variant) for name in names for each in self.assignment_of(name).every_variant]

    def in_parallel(self, work: Callable[[Path, str, str], T], jobs: Sequence[Job]) -> Iterator[T]:
        """Yield `work(root, name, variant)` for each job, computed on every core.

        The worker processes have a fixed hash seed, so that a solution which loops over a set always gives
        the same result.
        """
        context = multiprocessing.get_context("spawn")
        with replaced(os.environ, **SETTINGS), ProcessPoolExecutor(mp_context=context) as pool:
            # The exercises with the most mistakes take longest, so they start first.
            heaviest = sorted(jobs, key=lambda job: -len(self.by_name[job[0]].mistakes))
            futures = {job: pool.submit(work, self.root, *job) for job in heaviest}
            try:
                yield from (futures[job].result() for job in jobs)
            finally:
                pool.shutdown(cancel_futures=True)
