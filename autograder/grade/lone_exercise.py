"""`autograder grade --cases F COPIES`: what an exercise with no course keeps from one run to the next."""

import argparse
import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.casebook import case_key, digest
from autograder.course import Course
from autograder.course.alone import LONGEST_NAME, POINTS, LoneCourse, exercise_name
from autograder.course.assignment import Question
from autograder.grade.variations import read_variations
from autograder.gradebook import journal
from autograder.gradebook.book import Gradebook
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.scaling import scaling_of
from autograder.gradebook.stage import StageRecord
from autograder.gradebook.tables import Student
from autograder.intake.names import name_words
from autograder.messages import listed, say
from autograder.model import CannotGrade, Casebook, Limits, ProgramCase
from autograder.options import casebook_from, limits_from
from autograder.vpl.casefile import VARIATION_VARIABLE, variations_in

GRADEBOOKS = "gradebooks"
REMEMBERED_OPTIONS = ("compare", "timeout", "tolerance", "helper", "data", "variations")
# The name of the setting that holds those options, the keys of the "cases", and a digest of all the "rules".
EXERCISE_SETTING = "exercise"


class LoneExercise:
    """An exercise with a gradebook of its own, in `gradebooks/NAME/`, which notes how its marks were made."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._files = _files_by_program(options)
        self.name = exercise_name(Path(), options.name) if options.name else _joined_name(list(self._files))
        root = Path(GRADEBOOKS, self.name).absolute()
        self.classroom = Classroom.named(root, options.class_name)
        self.results = Classroom(Path(), self.classroom.name).results(self.name)
        if options.copies and root.resolve().is_relative_to(options.copies.resolve()):
            raise CannotGrade(
                f"The gradebook would go among the copies, in {root}. Put them in a folder apart."
            )
        before = self._last_run()
        # To forget an option for a late copy must not change the rules for the whole class.
        self._remembered = {
            name: before[name]
            for name in REMEMBERED_OPTIONS
            if before.get(name) not in (None, []) and getattr(options, name) is None
        }
        asked = argparse.Namespace(**{**vars(options), **self._remembered})
        asked.helper = [Path(helper).absolute() for helper in asked.helper or ()]
        # Programs may open these by their relative paths, which are therefore kept.
        asked.data = [Path(path) for path in asked.data or ()]
        self.variations = self._variation_by_student(asked.variations)
        if options.variations and self.variations is None:
            raise CannotGrade("--variations is of no use: no case has a line such as variation=A.")
        names = sorted(set(self.variations.values())) if self.variations else [""]
        casebooks = {name: self._casebooks(asked, name or None) for name in names}
        self.course: Course = LoneCourse(root, self.name, casebooks, limits_from(asked))
        every_casebook = [casebook for each in casebooks.values() for casebook in each]
        self.to_remember: dict[str, Any] = {
            "compare": asked.compare,
            "timeout": asked.timeout,
            "tolerance": asked.tolerance,
            "helper": list(map(str, asked.helper)),
            "data": list(map(str, asked.data)),
            "variations": asked.variations and str(asked.variations),
            "programs": list(self._files),
            "cases": [case_key(case) for casebook in every_casebook for case in casebook.cases],
            "rules": _rules_digest(every_casebook, limits_from(asked), self.variations),
        }
        # Marks that other cases, options or helpers gave must all be made again.
        self.has_new_rules = bool(before) and before.get("rules") != self.to_remember["rules"]
        self._refuse_slips(before, options)

    @property
    def remembered_options(self) -> list[str]:
        """The options of an earlier run that still hold, as they were typed."""
        given = {
            name: ", ".join(each) if isinstance(each, list) else each
            for name, each in self._remembered.items()
        }
        return [f"--{name} {value}" for name, value in given.items()]

    @property
    def has_several_programs(self) -> bool:
        return len(self._files) > 1

    def give_marks(self, marks: Sequence[str]) -> None:
        """Record the marks of `--mark STUDENT=N` or, with several programs, `--mark STUDENT:PROGRAM=N`.

        Each stays for as long as the student's program is the same.
        """
        assignment = self.course.assignment(self.name)
        with Gradebook(self.course, self.classroom).writing() as record:
            stage, names, labels = StageRecord(record, assignment), [], []
            # `--out-of` rescales the total, which is one program's mark only if there is no other.
            maximum = POINTS if self.has_several_programs else scaling_of(record, self.name).out_of or POINTS
            for mark in marks:
                whose, points = _parsed(mark, maximum)
                name, question = _name_and_question(whose, assignment.questions)
                student = _student_named(stage, name)
                stage.give(student, question.id, points and points * POINTS / maximum)
                names.append(student.name)
                labels.append(question.label)
            entry = say("history.mark", names=listed(names), question=listed(labels), stage=self.name)
            journal.log(record, entry)

    def _casebooks(self, options: argparse.Namespace, variation: str | None) -> list[Casebook]:
        """The cases of each program. With no `variation`, the environment chooses one."""
        return [
            replace(casebook_from(file, options, variation), name=name) for name, file in self._files.items()
        ]

    def _variation_by_student(self, table: str | Path | None) -> dict[str, str] | None:
        """Read the table of `--variations`, if there is one. Cases that have variations need one."""
        varying = {file: names for file in self._files.values() if (names := variations_in(file))}
        if not varying:
            return None
        file, names = next(iter(varying.items()))
        if table:
            # A variation that one file lacks would leave that program with its common cases alone.
            shared = [name for name in names if all(name in others for others in varying.values())]
            return read_variations(Path(table), shared)
        chosen = os.environ.get(VARIATION_VARIABLE, "").strip().lower()
        if not all(chosen in others for others in varying.values()):
            raise CannotGrade(
                f"{file} has variations: {', '.join(names)}. Add --variations FILE, a table with each "
                f"student's name and variation. If all had the same, set {VARIATION_VARIABLE} to it."
            )
        return None

    def _refuse_slips(self, before: Mapping[str, Any], options: argparse.Namespace) -> None:
        """Refuse a command that would change the whole class's marks, and was probably not meant to."""
        has_other_cases = before.get("cases") and set(before["cases"]).isdisjoint(self.to_remember["cases"])
        if has_other_cases and not options.name:
            raise CannotGrade(
                f"{listed(map(str, options.cases))} has no case in common with the {self.name} that was "
                "graded here. For another exercise, add --name NAME. "
                f"For the same one with new cases, add --name {self.name}."
            )
        programs = before.get("programs", [])
        if options.copies and len(programs) > 1 and (lost := set(programs) - set(self._files)):
            raise CannotGrade(
                f"{self.name} also has {listed(sorted(lost))}: give --cases for each program. "
                "To drop one for the whole class, run this command with no copies."
            )

    def _last_run(self) -> dict[str, Any]:
        """What the last run remembered, if there was one."""
        if not self.classroom.gradebook_file.exists():
            return {}
        # The setting says how to read the cases, so a course without them opens the record.
        programs = [Casebook(name, [ProgramCase("")]) for name in self._files]
        course = LoneCourse(self.classroom.root, self.name, {"": programs}, Limits())
        with Gradebook(course, self.classroom).reading() as record:
            return dict(record.setting(EXERCISE_SETTING, self.name) or {})


def _files_by_program(options: argparse.Namespace) -> dict[str, Path]:
    """Each cases file, by the name of its program. `--name` names the program too, if there is only one."""
    if len(options.cases) == 1:
        return {exercise_name(options.cases[0], options.name): options.cases[0]}
    files: dict[str, Path] = {}
    for file in options.cases:
        name = exercise_name(file)
        if name.lower() in map(str.lower, files):
            raise CannotGrade(f"Two cases files are for a program named {name}. Rename {file}.")
        files[name] = file
    return files


def _joined_name(programs: Sequence[str]) -> str:
    """The default name of an exercise: `Q1-Q2`, in whatever order its programs were given."""
    name = "-".join(sorted(programs))
    if len(name) <= LONGEST_NAME:
        return name
    return f"{name[: LONGEST_NAME - 9]}-{digest(name)}"


def _rules_digest(casebooks: Sequence[Casebook], limits: Limits, variations: Mapping[str, str] | None) -> str:
    """A digest of all that the marks depend on, but for the copies."""
    in_order = sorted((replace(each, origin="") for each in casebooks), key=lambda each: each.name)
    rules: list[object] = [*in_order, limits]
    # A casebook's repr lacks these. They are added only if set, which keeps the digests of earlier releases.
    options = (casebooks[0].tolerance, dict(casebooks[0].data) or None, variations)
    if any(option is not None for option in options):
        rules.append(options)
    return hashlib.sha256(repr(tuple(rules)).encode(errors="replace")).hexdigest()


def _name_and_question(whose: str, questions: Sequence[Question]) -> tuple[str, Question]:
    """The student's name and the question in `STUDENT:PROGRAM`. A lone program need not be named."""
    name, _, program = whose.rpartition(":")
    for question in questions:
        if name and question.name.lower() == program.strip().lower():
            return name.strip(), question
    if len(questions) > 1:
        programs = ", ".join(question.name for question in questions)
        raise CannotGrade(f'Write --mark "STUDENT:PROGRAM=N", where PROGRAM is one of {programs}.')
    return whose, questions[0]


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
