"""Mark one assignment's copies, with what they share: a sandbox, the hidden cases, the master's run."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from autograder.authoring.exercises import Exercises
from autograder.authoring.hidden import CACHE_FOLDER, hidden_casebook, read_seed
from autograder.authoring.solutions import solution_fault
from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.suites import Test
from autograder.intake.handouts import Handouts
from autograder.intake.status import Status
from autograder.marking.further_runs import WhenToMend
from autograder.marking.hidden_cases import HiddenCases
from autograder.marking.joining import joined_copy
from autograder.marking.mark import MarkedCopy
from autograder.marking.mark_copy import mark_copy
from autograder.marking.other_program import unless_misplaced
from autograder.marking.plain_runs import MasterRun
from autograder.marking.runs import course_modules, given_cells_fault
from autograder.messages import say
from autograder.model import CannotGrade, Casebook
from autograder.recovery.answers import Answers, Work
from autograder.recovery.copy import Copy
from autograder.recovery.work import Reading
from autograder.run.plan import Runner
from autograder.run.sandbox import Policy, confining


@dataclass(frozen=True)
class _Prepared:
    """What all the copies of one notebook are marked with.

    `fault` says why the master's given cells fail in the sandbox. No copy can be marked while they do.
    """

    hidden_cases: Mapping[str, HiddenCases]
    master: MasterRun
    fault: str


@dataclass
class Marker:
    """Marks the copies of one assignment. Each worker process has one, with its own sandbox."""

    course: Course
    assignment: Assignment
    handouts: Handouts
    policy: Policy
    seed: str
    # What is prepared once for each notebook of the assignment, or for each of its variants.
    _prepared: dict[Assignment, _Prepared] = field(default_factory=dict)

    @classmethod
    def confined(
        cls,
        course: Course,
        assignment: Assignment,
        handouts: Handouts,
        sandbox: str,
        private: Sequence[Path] = (),
    ) -> Self:
        """Make a marker whose sandbox, of the kind `sandbox`, hides the course and the `private` paths."""
        policy = confining(_packages(assignment), *course.private, *private, kind=sandbox)
        course.root.mkdir(parents=True, exist_ok=True)
        return cls(course, assignment, handouts, policy, read_seed(course.root))

    @cached_property
    def sandbox(self) -> Runner:
        return self.policy.open()

    @property
    def tests(self) -> list[tuple[Assignment, Test]]:
        """Every test of the assignment, with the notebook or the variant that it belongs to."""
        variants = (variant for part in self.assignment.parts for variant in part.every_variant)
        return [(variant, test) for variant in variants for test in variant.tests]

    def _prepared_for(self, part: Assignment) -> _Prepared:
        if part not in self._prepared:
            exercises = Exercises(self.course, part.variant)
            hidden_cases = {
                test.id: HiddenCases(cases, test, part, exercises, self.sandbox)
                for test in part.tests
                if (cases := self._hidden_cases_of(part, test))
            }
            fault = given_cells_fault(self.sandbox, part)
            self._prepared[part] = _Prepared(hidden_cases, MasterRun(part, self.sandbox), fault)
        return self._prepared[part]

    def _hidden_cases_of(self, part: Assignment, test: Test) -> Casebook | None:
        """A test's hidden cases. It has none if no point is at stake, or if a teacher wrote its cases."""
        if not (test.points and test.suite and test.suite.is_generated):
            return None
        cache = self.course.root / CACHE_FOLDER
        return hidden_casebook(self.course, test.suite.casebook, self.seed, cache, part.variant)

    def prepare(self, part: Assignment, test: Test) -> None:
        """Draw a test's hidden cases, and refuse to go on if the master's own solution fails its test."""
        self._hidden_cases_of(part, test)
        if (fault := solution_fault(part, test, self.sandbox)) and not given_cells_fault(self.sandbox, part):
            raise CannotGrade(fault)

    def warm_up(self) -> None:
        """Do now what the first copy of each variant would have to wait for."""
        for variant, _ in self.tests:
            self._prepared_for(variant)

    def mark(self, readings: Sequence[Reading], when_to_mend: WhenToMend) -> MarkedCopy:
        """Mark a copy, from what was read of it for each part of the assignment."""
        parts = zip(self.assignment.parts, readings, strict=True)
        marked = [self._mark_part(part, *reading, when_to_mend) for part, reading in parts]
        return joined_copy(self.assignment, marked)

    def _mark_part(
        self, part: Assignment, copy: Copy, work: Work | None, when_to_mend: WhenToMend
    ) -> MarkedCopy:
        if work is None:
            return MarkedCopy(copy)
        variant = part.in_variant(work.variant)
        prepared = self._prepared_for(variant)
        try:
            if prepared.fault:
                raise CannotGrade(prepared.fault)
            answers = Answers(work, variant, self.handouts)
            marked = mark_copy(
                copy, answers, prepared.hidden_cases, prepared.master, self.sandbox, when_to_mend
            )
            return unless_misplaced(marked, answers, self.course, self.handouts, self.sandbox)
        except Exception as error:  # Whatever one copy does to the grader, the class goes on and it is no 0.
            cause = error if isinstance(error, CannotGrade) else repr(error)
            remarks = (*copy.remarks, *work.remarks.lines, say("copy.not-run", cause=cause))
            return MarkedCopy(replace(copy, status=Status.UNREADABLE, remarks=remarks))


def _packages(assignment: Assignment) -> tuple[str, ...]:
    """The packages that the master imports from outside Python's own library."""
    slots = (slot for variant in assignment.every_variant for slot in variant.slots)
    code = [slot for slot in slots if slot.master.kind == "code"]
    packages = {"autograder", *(module.partition(".")[0] for module in course_modules(code))}
    return tuple(sorted(filter(str.isidentifier, packages - sys.stdlib_module_names)))
