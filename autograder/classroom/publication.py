"""The course's files as the link serves them: the stages that are shown, and each student's own subjects."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from autograder.authoring.release import released_notebook
from autograder.classroom.access import Withheld, shown_stages
from autograder.classroom.accounts import Account
from autograder.classroom.openings import Openings
from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.export.site.course_part import CoursePart, course_part
from autograder.export.site.engine import short_hash
from autograder.export.site.material import Material, Page, as_file
from autograder.export.site.names import assignment_file
from autograder.export.site.outline import stage_outline
from autograder.export.subjects import assign_variants, files_beside, named_subject, subject_notebooks
from autograder.gradebook.book import Gradebook
from autograder.gradebook.stage import StageRecord
from autograder.gradebook.subjects import SETTINGS_PREFIX
from autograder.gradebook.tables import Setting
from autograder.notebook import Notebook, read_notebook
from autograder.subject import Shows

TESTS_IN_MEMORY = 8


@dataclass(frozen=True)
class Subject:
    """One variant of a test. `files` has its notebook and the files that it needs, by path."""

    variant: str
    files: Mapping[str, bytes]


@dataclass(frozen=True)
class Publication:
    """The files of the `shown` stages. `subjects` has each student's test, by stage and then by student."""

    course: Course
    shown: Sequence[str]
    part: CoursePart
    subjects: Mapping[str, Mapping[str, Subject]]

    def serves(self, openings: Openings, student: str) -> bool:
        """Whether this was made for today's openings, and since this student joined the class."""
        has_subjects = all(student in subjects for subjects in self.subjects.values())
        return has_subjects and self.shown == shown_stages(self.course, openings)

    def for_student(self, openings: Openings, student: str) -> CoursePart:
        """What one student may fetch now: no assignment that is closed to them, and no other's variant."""
        withheld = Withheld(self.course, openings, student)
        folder = {path: content for path, content in self.part.folder.items() if path not in withheld}
        for stage, subjects in self.subjects.items():
            if openings[stage].is_open_for(student):
                folder = {**subjects[student].files, **folder}
        stages = [
            _closed(stage)
            if stage["id"] in self.shown and not openings[stage["id"]].is_open_for(student)
            else stage
            for stage in _stages_of(self.part)
        ]
        return _with_stages(replace(self.part, folder=folder), stages)

    def file_for(self, openings: Openings, account: Account, path: str) -> bytes | None:
        """One of the files of `for_student`, or None. An assignment comes with the student's name in it."""
        content = self.for_student(openings, account.id).folder.get(path)
        is_an_assignment = any(path == assignment_file(self.course.root, stage) for stage in self.shown)
        return named_subject(json.loads(content), account.name) if content and is_an_assignment else content

    def edition_for(self, openings: Openings, student: str) -> str:
        """A digest that changes whenever `for_student` does, and is quick to compute."""
        open_stages = [stage for stage in self.shown if openings[stage].is_open_for(student)]
        return short_hash(json.dumps([self._digest, open_stages]).encode())

    def variants_of(self, stage: str, student: str) -> list[str]:
        subject = self.subjects.get(stage, {}).get(student)
        return [subject.variant] if subject else []

    @cached_property
    def _digest(self) -> str:
        files = {
            (stage, subject.variant): [short_hash(content) for content in subject.files.values()]
            for stage, by_student in self.subjects.items()
            for subject in {each.variant: each for each in by_student.values()}.values()
        }
        return short_hash(repr((self.part.manifest, sorted(files.items()))).encode())


def _stages_of(part: CoursePart) -> list[dict[str, Any]]:
    return list(part.description["outline"]["stages"])


def _with_stages(part: CoursePart, stages: Sequence[Mapping[str, Any]]) -> CoursePart:
    outline = {**part.description["outline"], "stages": stages}
    return replace(part, description={**part.description, "outline": outline})


def _closed(stage: Mapping[str, Any]) -> dict[str, Any]:
    return {**stage, "state": "closed", "assignment": None}


def subject_settings(gradebook: Gradebook) -> list[Setting]:
    """The teacher's choices that the tests' subjects depend on: who has which variant, what reports show."""
    with gradebook.reading() as record:
        return [setting for setting in record.rows(Setting) if setting.name.startswith(SETTINGS_PREFIX)]


def publish(gradebook: Gradebook, openings: Openings, accounts: Sequence[Account]) -> Publication:
    """Make the files of the stages that are shown. Running their lessons takes seconds, the first time."""
    course = gradebook.course
    shown = shown_stages(course, openings)
    tests = [stage for stage in shown if course.assignment(stage).declares_variants]
    subjects = {stage: _subjects(gradebook, stage, accounts) for stage in tests}
    return Publication(course, shown, _common_part(course, tuple(shown)), subjects)


@lru_cache(2)
def _common_part(course: Course, shown: tuple[str, ...]) -> CoursePart:
    tests = [course.assignment(stage) for stage in shown if stage not in course.releasable]
    material = Material(course, [stage for stage in shown if stage in course.releasable])
    part = course_part(material, [_given_code(variant) for test in tests for variant in test.every_variant])
    return _with_stages(part, [*_stages_of(part), *(stage_outline(material, test.stage) for test in tests)])


def _given_code(test: Assignment) -> Page:
    """A subject's cells, whose imports the library must serve. Its tests are left out, and so their cases."""
    cells = read_notebook(released_notebook(test), "").cells
    return Page("", "", Notebook([cell for cell in cells if not cell.is_graded]))


def _subjects(gradebook: Gradebook, stage: str, accounts: Sequence[Account]) -> dict[str, Subject]:
    """Each student's subject of a test. They keep the variant that they were given, here or as a file."""
    if not accounts:
        return {}
    assignment = gradebook.course.assignment(stage)
    assign_variants(gradebook, stage, is_make_up=False)
    with gradebook.reading() as record:
        view = StageRecord(record, assignment)
        known = [account for account in accounts if account.id in view.roster.rows]
        given = {each.id: view.subjects.variants_of(view.roster.rows[each.id]) for each in known}
        shows = view.subjects.shows
    subjects = _subjects_by_variant(assignment, shows)
    return {student: subjects[variants[0]] for student, variants in given.items() if variants}


@lru_cache(TESTS_IN_MEMORY)
def _subjects_by_variant(test: Assignment, shows: Shows) -> dict[str, Subject]:
    path, beside = assignment_file(test.root, test.stage), files_beside(test.every_variant)
    subjects = {}
    for variant, data in subject_notebooks(test.every_variant, shows, is_make_up=False).items():
        page = Page(path, "", read_notebook(json.dumps(data).encode(), path))
        subjects[variant.variant] = Subject(variant.variant, {**beside, path: as_file(page)})
    return subjects
