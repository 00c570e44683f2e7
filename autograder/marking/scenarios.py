"""Scenarios: the cells of a copy and the master's tests, in the order in which they are to run."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from autograder.course.assignment import Assignment
from autograder.course.capytale import MODULE, MODULE_IMPORT, WRITERS
from autograder.course.slots import Role, Slot, code_lines
from autograder.course.suites import Test
from autograder.marking.shown import cells_to_show
from autograder.notebook import as_python
from autograder.recovery.alignment import Placed, Remarks, place_of
from autograder.recovery.answers import Answers
from autograder.run.inspection import names_bound, names_read
from autograder.run.plan import Files, is_simple_name

# A stand-in for the module that is attached to a Capytale notebook. A copy only needs it to write files.
CAPYTALE_MODULE = f"""\
def _write(name, text):
    with open(name, "w", encoding="utf-8") as file:
        file.write(text.removeprefix("\\n"))

{" = ".join(WRITERS)} = _write
"""


@dataclass(frozen=True)
class CodeCell:
    """A cell to run. If it `keeps_going`, a failing statement does not stop the rest.

    `shown_for` names the questions with which the teacher sees its outputs.
    """

    code: str
    slot: Slot | None = None
    keeps_going: bool = False
    shown_for: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Scenario:
    """One way to run a copy: either `steps`, which are cells and tests, or the program `file` among `files`.

    `remarks` say what was repaired. They go on the copy if this scenario is the one that counts.
    """

    steps: Sequence[CodeCell | Test] = ()
    file: str = ""
    files: Files = field(default_factory=dict)
    remarks: Remarks = field(default_factory=Remarks)


def as_run(answers: Answers) -> Scenario:
    """The scenario of Jupyter's *Restart and Run All*, with the master's tests in place of the copy's."""
    assignment, placed = answers.assignment, answers.work.placed
    tests = {place_of(test.slot, placed): test for test in assignment.tests}
    steps: list[CodeCell | Test] = []
    typed = "\n".join(item.cell.source for item in placed)
    if MODULE_IMPORT.search(typed) or any(writer in typed for writer in WRITERS):
        steps.append(CodeCell(f"from {MODULE} import {', '.join(WRITERS)}"))
    to_show, choose = cells_to_show(answers), _as_nbgrader_runs if assignment.is_plain else cell_to_run
    for place, item in enumerate(placed):
        if code := choose(item, answers):
            steps.append(replace(code, shown_for=[name for name, cells in to_show.items() if item in cells]))
        if place in tests:
            steps.append(tests[place])
    return Scenario(steps)


def as_master(assignment: Assignment) -> Scenario:
    """The scenario that runs the master itself, with its solutions."""
    tests = {test.slot: test for test in assignment.tests}
    code = [slot for slot in assignment.slots if slot.master.kind == "code"]
    return Scenario([tests.get(slot) or given_cell(slot) for slot in code])


def starting_files(answers: Answers) -> Files:
    """The files that the copy finds in its folder when it starts.

    A program that was handed in beside the notebook is left out: it is only what an earlier run wrote.
    """
    assignment = answers.assignment
    programs = [script for slot in assignment.having(Role.PROGRAM) for script in answers.program_files(slot)]
    beside = {
        script.entry.name: script.data
        for script in answers.work.scripts
        if script not in programs and is_simple_name(script.entry.name)
    }
    # A disk cannot hold a file of the student's and a folder of the teacher's under one name, or the reverse.
    folders = {str(folder) for name in assignment.files for folder in PurePosixPath(name).parents}
    own = {
        name: data
        for name, data in {**beside, **answers.work.attached}.items()
        if name not in folders and assignment.files.keys().isdisjoint(map(str, PurePosixPath(name).parents))
    }
    return {**own, **assignment.files, f"{MODULE}.py": CAPYTALE_MODULE.encode()}


def cell_to_run(item: Placed, answers: Answers) -> CodeCell | None:
    """The code to run for one cell of the copy, or None if the cell can be skipped."""
    slot, source = item.slot, item.cell.source
    if slot and slot.role is Role.GIVEN and item.is_untouched:
        return given_cell(slot)
    if item.cell.kind != "code" or (item.role is Role.TEST and item.is_untouched):
        return None
    if slot and slot.role is Role.ILLUSTRATION and code_lines(source) <= code_lines(slot.master.source):
        # Simulators are slow to load, so their cells run only if the student uses a name that they define.
        names_used: set[str] = set()
        for block in answers.blocks:
            if not block.file and block.slot != slot:
                names_used.update(names_read(as_python(block.source)))
        if names_bound(as_python(source)).isdisjoint(names_used):
            return None
    return CodeCell(source, slot)


def _as_nbgrader_runs(item: Placed, answers: Answers) -> CodeCell | None:
    """The code that nbgrader would run for one cell of the copy, or None if there is none or it is a test.

    nbgrader knows a cell by its `grade_id`. It gives it its type back and, if it is locked, its text.
    """
    slot = item.slot
    is_known = slot is not None and bool(slot.name) and item.cell.grade_id == slot.name
    kind = slot.master.kind if slot and is_known else item.cell.kind
    was_lost = not item.number
    if kind != "code" or was_lost or (item.role is Role.TEST and (is_known or item.is_untouched)):
        return None
    if slot and is_known and slot.master.is_locked:
        return CodeCell(answers.assignment.restored(slot), slot)
    return CodeCell(item.cell.source, slot)


def given_cell(slot: Slot) -> CodeCell:
    """The master's own version of a cell that students are given."""
    return CodeCell(slot.master.source, slot)


def with_solutions(scenario: Scenario, test: Test, solved: Sequence[Slot]) -> Scenario:
    """A scenario that runs up to `test`, and there replaces the `solved` answers with the master's.

    The master's functions get a namespace of their own, so that the two sides' helpers cannot clash.
    """
    source = "\n".join(as_python(slot.solution) for slot in solved)
    names = [name for slot in solved for name in slot.functions]
    code = (
        f"exec({source!r}, _solved := dict(globals()))\n"
        f"globals().update({{name: _solved[name] for name in {names!r}}})"
    )
    return Scenario([*scenario.steps[: scenario.steps.index(test)], CodeCell(code), test])


def as_masters_variant(assignment: Assignment, test: Test, code: str) -> Scenario:
    """A scenario that runs the master, with `code`, such as a listed mistake, as the answer to `test`."""
    assert test.suite
    if test.is_on_a_program:
        file = f"{test.suite.casebook.name}.py"
        return Scenario(file=file, files={**assignment.files, file: code.encode()})
    above = [slot for slot in assignment.having(Role.GIVEN, Role.CODE) if slot.index < test.slot.index]
    return Scenario([*(CodeCell(slot.solution, slot) for slot in above), CodeCell(code), test])
