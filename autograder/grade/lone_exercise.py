"""`autograder grade --cases F COPIES`: what an exercise with no course keeps from one run to the next."""

import argparse
import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.casebook import case_key
from autograder.course import Course
from autograder.course.alone import POINTS, LoneCourse, exercise_name
from autograder.gradebook import journal
from autograder.gradebook.book import Gradebook
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.scaling import scaling_of
from autograder.gradebook.stage import StageRecord
from autograder.gradebook.tables import Student
from autograder.intake.names import name_words
from autograder.messages import listed, say
from autograder.model import CannotGrade
from autograder.options import casebook_from, limits_from

GRADEBOOKS = "gradebooks"
REMEMBERED_OPTIONS = ("compare", "timeout", "helper")
# The name of the setting that holds those options, the keys of the "cases", and a digest of all the "rules".
EXERCISE_SETTING = "exercise"


class LoneExercise:
    """An exercise with a gradebook of its own, in `gradebooks/NAME/`, which notes how its marks were made."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.name = exercise_name(options.cases, options.name)
        root = Path(GRADEBOOKS, self.name).absolute()
        self.classroom = Classroom.named(root, options.class_name)
        self.results = Classroom(Path(), self.classroom.name).results(self.name)
        if options.copies and root.resolve().is_relative_to(options.copies.resolve()):
            raise CannotGrade(
                f"The gradebook would go among the copies, in {root}. Put them in a folder apart."
            )
        before = self._last_run(options)
        # To forget an option for a late copy must not change the rules for the whole class.
        self._remembered = {
            name: before[name]
            for name in REMEMBERED_OPTIONS
            if before.get(name) and not getattr(options, name)
        }
        asked = argparse.Namespace(**{**vars(options), **self._remembered})
        asked.helper = [Path(helper).absolute() for helper in asked.helper or ()]
        self.course = self._course(asked)
        casebook = replace(casebook_from(asked), name=self.name, origin="")
        rules = repr((casebook, limits_from(asked))).encode(errors="replace")
        self.to_remember: dict[str, Any] = {
            "compare": asked.compare,
            "timeout": asked.timeout,
            "helper": list(map(str, asked.helper)),
            "cases": list(map(case_key, casebook.cases)),
            "rules": hashlib.sha256(rules).hexdigest(),
        }
        # Marks that other cases, options or helpers gave must all be made again.
        self.has_new_rules = bool(before) and before.get("rules") != self.to_remember["rules"]
        if (
            before.get("cases")
            and not options.name
            and set(before["cases"]).isdisjoint(self.to_remember["cases"])
        ):
            raise CannotGrade(
                f"{options.cases} has no case in common with the {self.name} that was graded here. "
                "For another exercise, add --name NAME. "
                f"For the same one with new cases, add --name {self.name}."
            )

    @property
    def remembered_options(self) -> list[str]:
        """The options of an earlier run that still hold, as they were typed."""
        given = {
            name: ", ".join(each) if isinstance(each, list) else each
            for name, each in self._remembered.items()
        }
        return [f"--{name} {value}" for name, value in given.items()]

    def give_marks(self, marks: Sequence[str]) -> None:
        """Record the marks of `--mark STUDENT=N`.

        Each stays for as long as the student's program is the same.
        """
        assignment = self.course.assignment(self.name)
        with Gradebook(self.course, self.classroom).writing() as record:
            stage, names = StageRecord(record, assignment), []
            maximum = scaling_of(record, self.name).out_of or POINTS
            for mark in marks:
                name, points = _parsed(mark, maximum)
                student = _student_named(stage, name)
                stage.give(student, assignment.questions[0].id, points and points * POINTS / maximum)
                names.append(student.name)
            question = assignment.questions[0].label
            journal.log(record, say("history.mark", names=listed(names), question=question, stage=self.name))

    def _course(self, options: argparse.Namespace) -> Course:
        casebook = replace(casebook_from(options), name=self.name)
        return LoneCourse(self.classroom.root, casebook, limits_from(options))

    def _last_run(self, options: argparse.Namespace) -> dict[str, Any]:
        """What the last run remembered, if there was one."""
        if not self.classroom.gradebook_file.exists():
            return {}
        with Gradebook(self._course(options), self.classroom).reading() as record:
            return dict(record.setting(EXERCISE_SETTING, self.name) or {})


def _student_named(stage: StageRecord, name: str) -> Student:
    found = [
        final.student
        for final in stage.copies()
        if name == final.student.id or name_words(name) == name_words(final.name)
    ]
    if len(found) != 1:
        raise CannotGrade(f"--mark: {len(found)} students are named {name}. Names are in grades.csv.")
    return found[0]


def _parsed(mark: str, maximum: float) -> tuple[str, float | None]:
    """The name and the points of `STUDENT=N`. `STUDENT=` has no points."""
    name, _, text = mark.rpartition("=")
    try:
        points = float(text.replace(",", ".")) if text.strip() else None
        if not (name and 0 <= (points or 0) <= maximum):
            raise ValueError
    except ValueError:
        raise CannotGrade(f'Write --mark "STUDENT=N", with N from 0 to {maximum:g}, not {mark!r}.') from None
    return name.strip(), points
