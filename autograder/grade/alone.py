"""`autograder grade --cases F COPIES`: what an exercise with no course keeps from one run to the next."""

import argparse
import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.casebook import case_key
from autograder.course.alone import POINTS, LoneCourse, exercise_name
from autograder.disk import write_atomically
from autograder.gradebook.classroom import Classroom
from autograder.intake.names import name_words
from autograder.messages import language
from autograder.model import CannotGrade
from autograder.options import add_judging, casebook_from, limits_from

GRADEBOOKS = "gradebooks"
REMEMBERED = ("compare", "timeout", "helper")


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("with no course around it (docs/own-cases.md)")
    group.add_argument("--cases", type=Path, metavar="FILE", help="grade programs on these cases")
    group.add_argument("--name", default="", help="the exercise's; default: that of the cases file")
    add_judging(group)
    group.add_argument(
        "--mark", action="append", metavar="STUDENT=N", help="your own mark; STUDENT= removes it"
    )


def refuse_options(options: argparse.Namespace) -> None:
    if given := [name for name in (*REMEMBERED, "name", "mark") if getattr(options, name)]:
        raise CannotGrade(f"--{given[0]} goes with --cases. In a course, the master's test cells decide.")


class Exercise:
    """It has a gradebook of its own, in `gradebooks/NAME/`, which notes how its marks were made."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.name = exercise_name(options.cases, options.name)
        root = Path(GRADEBOOKS, self.name).absolute()
        self.classroom = Classroom.named(root, options.class_name)
        self.results = Classroom(Path(), self.classroom.name).results(self.name)
        self._file = self.classroom.folder / "exercise.json"
        self._before: dict[str, Any] = {}
        with suppress(OSError, ValueError, TypeError):
            self._before = dict(json.loads(self._file.read_bytes()))
        # To forget an option for a late copy must not change the rules for the whole class.
        self.remembered = {
            name: self._before[name]
            for name in REMEMBERED
            if self._before.get(name) and not getattr(options, name)
        }
        asked = argparse.Namespace(**{**vars(options), **self.remembered})
        asked.helper = [Path(helper).absolute() for helper in asked.helper or ()]
        casebook, limits = replace(casebook_from(asked), name=self.name), limits_from(asked)
        self.course = LoneCourse(root, casebook, limits)
        rules = repr((replace(casebook, origin=""), limits, language())).encode(errors="replace")
        self._now = {name: getattr(asked, name) for name in REMEMBERED}
        self._now |= {
            "cases": list(map(case_key, casebook.cases)),
            "rules": hashlib.sha256(rules).hexdigest(),
        }
        if not options.name and {*self._now["cases"]}.isdisjoint(
            self._before.get("cases", self._now["cases"])
        ):
            raise CannotGrade(
                f"{options.cases} has no case in common with the {self.name} that was graded here. "
                "For another exercise, add --name NAME. "
                f"For the same one with new cases, add --name {self.name}."
            )
        if options.copies and root.resolve().is_relative_to(options.copies.resolve()):
            raise CannotGrade(
                f"The gradebook would go among the copies, in {root}. Put them in a folder apart."
            )

    def submitted(self) -> dict[str, Path]:
        return {folder.parent.name: folder for folder in self.classroom.submitted.glob(f"*/{self.name}")}

    def start(self) -> bool:
        """Whether the gradebook has marks that may come from other cases, options or helpers."""
        self.classroom.folder.mkdir(parents=True, exist_ok=True)
        is_stale = self._before.get("rules") != self._now["rules"] and bool(self.submitted())
        if is_stale:
            # If this run is cut short, it leaves marks of two kinds.
            self._note({**self._before, "rules": ""})
        return is_stale

    def finish(self) -> None:
        self._note(self._now)

    def _note(self, noted: dict[str, Any]) -> None:
        write_atomically(self._file, json.dumps(noted, default=str).encode())

    def give(self, marks: Sequence[str], out_of: float | None) -> None:
        """Each is `STUDENT=N`. It stays for as long as the student's program is the same."""
        from autograder.gradebook.book import Book, course_directory
        from autograder.gradebook.entries import Given
        from autograder.gradebook.ledger import Ledger

        assignment = self.course.assignment(self.name)
        with self.classroom.locked(), Book(course_directory(self.classroom)).session() as book:
            ledger = Ledger(book, assignment)
            entries = ledger.entries()
            for name, points in _parsed(marks, out_of or POINTS):
                known = [each for each in ledger.members.values() if each.id in entries]
                found = [
                    each for each in known if name == each.id or name_words(name) == name_words(each.name)
                ]
                if len(found) != 1:
                    raise CannotGrade(
                        f"--mark: {len(found)} graded copies are {name}'s. Names are in grades.csv."
                    )
                entries[found[0].id].give(assignment.questions[0].id, Given(points))
            book.db.commit()


def _parsed(marks: Sequence[str], maximum: float) -> Iterator[tuple[str, float | None]]:
    for mark in marks:
        name, _, text = mark.rpartition("=")
        try:
            points = float(text.replace(",", ".")) if text.strip() else None
            if not (name and 0 <= (points or 0) <= maximum):
                raise ValueError
        except ValueError:
            raise CannotGrade(
                f'Write --mark "STUDENT=N", with N from 0 to {maximum:g}, not {mark!r}.'
            ) from None
        yield name.strip(), points and points * POINTS / maximum
