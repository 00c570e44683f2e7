"""Hand an assignment out to a class: one notebook for each student, with their name and their variant."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.authoring.hidden import read_seed
from autograder.authoring.release import GRADER_IMPORT, released_notebook
from autograder.authoring.solutions import check_solutions
from autograder.course.assignment import Assignment
from autograder.disk import unique_file_names
from autograder.export.carried_cases import carried_cases
from autograder.export.named_files import named_files
from autograder.export.paper import Sheet
from autograder.gradebook.book import Gradebook
from autograder.gradebook.students import Roster
from autograder.gradebook.subjects import VariantRecord
from autograder.messages import say
from autograder.model import Refusal
from autograder.name_line import NAME_CELL_ID, name_line
from autograder.notebook import Cell
from autograder.run.inspection import imported_modules
from autograder.subject import Shows, subject_line


def assign_variants(gradebook: Gradebook, stage: str, is_make_up: bool, shows: Shows | None = None) -> None:
    """Record which variant each student gets, and what their reports show. Doing it again changes nothing."""
    course = gradebook.course
    assignment = course.assignment(stage)
    if is_make_up and not assignment.variants:
        raise Refusal(say("subject.no-make-up", stage=stage))
    with gradebook.writing() as record:
        roster = Roster(record)
        if not roster.present:
            raise Refusal(say("subject.no-student"))
        subjects = VariantRecord(record, roster, assignment)
        subjects.share_out(read_seed(course.root) + gradebook.classroom.name, is_make_up)
        subjects.choose_shows(shows or subjects.shows)
        # The journal gets no entry: to undo this would not take the subjects out of the students' hands.
        record.take_changes()


def assigned_subjects(gradebook: Gradebook, stage: str, is_make_up: bool) -> tuple[list[Sheet], Shows]:
    """What `assign_variants` recorded: each student's name and variant, and what their reports show."""
    assignment, sheets = gradebook.course.assignment(stage), []
    with gradebook.reading() as record:
        roster = Roster(record)
        subjects = VariantRecord(record, roster, assignment)
        for student in roster.present:
            given = subjects.given(student)
            variant = given.make_up if is_make_up else given.first
            if assignment.variants and variant not in assignment.variants:
                raise Refusal(say("subject.not-handed-out", name=student.name))
            sheets.append(Sheet(assignment.in_variant(variant), roster.shown_name(student)))
        if not sheets:
            raise Refusal(say("subject.no-student"))
        return sheets, subjects.shows


def subject_files(sheets: Sequence[Sheet], shows: Shows, is_make_up: bool) -> dict[str, bytes]:
    """Each student's notebook by its file's name, and the teacher's files that the notebooks need."""
    variants = list(dict.fromkeys(sheet.assignment for sheet in sheets))
    stage, notebooks = variants[0].stage, subject_notebooks(variants, shows, is_make_up)
    files = files_beside(variants)
    # A make-up must not take the place of the first subject in a folder.
    ending = f" - {stage} - {say('subject.make-up')}.ipynb" if is_make_up else f" - {stage}.ipynb"
    for name, sheet in zip(unique_file_names(sheet.student for sheet in sheets), sheets, strict=True):
        files[name + ending] = named_subject(notebooks[sheet.assignment], sheet.student)
    return files


def subject_notebooks(
    variants: Sequence[Assignment], shows: Shows, is_make_up: bool
) -> dict[Assignment, dict[str, Any]]:
    """The notebook of each of these variants, as JSON data, with no student's name in it yet."""
    if len(variants[0].parts) > 1:
        raise Refusal(say("subject.several-notebooks", stage=variants[0].stage))
    check_solutions(*variants, with_generated_cases=True)
    return {variant: _with_cases(variant, shows, is_make_up) for variant in variants}


def named_subject(notebook: dict[str, Any], student: str) -> bytes:
    """The file of one of `subject_notebooks`, with a student's name in its name cell."""
    cells = [
        {**cell, "source": name_line(student)} if cell.get("id") == NAME_CELL_ID else cell
        for cell in notebook["cells"]
    ]
    return json.dumps({**notebook, "cells": cells}, ensure_ascii=False, indent=1).encode(errors="replace")


def _with_cases(assignment: Assignment, shows: Shows, is_make_up: bool) -> dict[str, Any]:
    """The students' notebook, in which the cell that imports the grader also holds the cases."""
    notebook: dict[str, Any] = json.loads(released_notebook(assignment))
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code" and GRADER_IMPORT.search(source):
            cell["source"] = source + subject_line(shows, carried_cases(assignment, shows), is_make_up)
            # The packed cases would fill the first screen.
            cell["metadata"]["jupyter"] = {"source_hidden": True}
            break
    return notebook


def files_beside(variants: Sequence[Assignment]) -> dict[str, bytes]:
    """The data and the helpers that lie beside the master, but not the cases that the teacher keeps there.

    A test's folder may also hold the teacher's notes or a trial's answers, so it gives only the files that
    its statement or its code names.
    """
    assignment = variants[0]
    cases = {Path(test.suite.casebook.origin).stem for test in assignment.tests if test.suite}
    files = {
        name: content
        for name, content in assignment.masters_files.items()
        if not (Path(name).stem in cases and Path(name).suffix in (".cases", ".json"))
    }
    if not assignment.declares_variants:
        return files
    cells = [replace(slot.master, source=slot.released) for each in variants for slot in each.slots]
    # A module that only the solution imports is one that students are meant to use.
    imports = [module for slot in assignment.slots for module in imported_modules(slot.master.body)]
    cells += [Cell("code", f"import {module}") for module in imports]
    return named_files(cells, files, files.__getitem__)
