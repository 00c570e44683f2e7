"""Find the programs of a copy that grading makes no use of, so that none is dropped without a remark."""

from autograder.course.capytale import MODULE
from autograder.course.slots import Role
from autograder.intake.handouts import Handouts, is_sibling
from autograder.intake.plain_folders import loaded_names
from autograder.recovery.answers import Answers, Script
from autograder.recovery.contents import Contents
from autograder.run.languages import PROGRAM_SUFFIXES


def unused_programs(contents: Contents, answers: Answers, handouts: Handouts) -> list[Script]:
    """The programs that are no answer, no file of the course, and no module of the student's other code."""
    assignment = answers.assignment
    answer_files = list(answers.function_files)
    for slot in assignment.having(Role.PROGRAM):
        answer_files += answers.program_files(slot)

    expected_names = {f"{MODULE}.py", *assignment.helpers, *assignment.files}
    expected_names.update(block.file for block in answers.written_files)
    loaded: set[str] = set()
    for _, notebook in contents.notebooks:
        for cell in notebook.cells:
            if cell.kind == "code":
                expected_names.add(cell.written_file)
                loaded |= loaded_names(cell.source, ".py")

    def is_accounted_for(script: Script) -> bool:
        is_of_the_course = handouts.program(script.stem) and not assignment.is_alone
        is_another_exercise = is_sibling(script.stem, assignment.stage) and assignment.is_alone
        is_package = script.stem == "__init__" and not loaded.isdisjoint(script.entry.path)
        is_expected = script.entry.name in expected_names or script.stem in loaded
        return bool(
            script in answer_files or is_expected or is_of_the_course or is_another_exercise or is_package
        )

    # A module that is in use may load others in turn.
    unused = list(contents.scripts)
    while used := [script for script in unused if is_accounted_for(script)]:
        for script in used:
            unused.remove(script)
            loaded |= loaded_names(script.text, script.entry.suffix)
    return [script for script in unused if script.entry.suffix in PROGRAM_SUFFIXES and script.text.strip()]
