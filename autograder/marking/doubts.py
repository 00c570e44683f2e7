"""The safety net: list a copy wherever points may have been lost to something other than a wrong answer."""

import re
from collections.abc import Mapping

from autograder.course.assignment import Role, Slot, Test, code_lines
from autograder.marking.attempts import Attempt
from autograder.marking.mark import Mark
from autograder.messages import listed, number, say
from autograder.model import SYNTAX_ERRORS
from autograder.notebook import as_text
from autograder.recovery.alignment import Remarks
from autograder.recovery.answers import Answers
from autograder.score import points, score
from autograder.show.wording import error_text

# A report's plain text: its points in Jupyter, and elsewhere its count of cases.
SAVED_POINTS = re.compile(r"\d{1,6}(\.\d+)?")
SAVED_COUNT = re.compile(r"<Report .*: (\d{1,6})/([1-9]\d{0,5})>")
# Shell lines are not run. This one may change a file of code, where most only run or show one.
SHELL_ON_CODE = re.compile(
    r"^[ \t]*!(?=.{0,300}$)(?!.*\b(?:python3?|cat|type|head|ls|dir)\b[^>\n]*$).*\.py\b.*", re.MULTILINE
)


def note_doubts(
    attempts: Mapping[Test, Attempt], marks: Mapping[str, Mark], answers: Answers, remarks: Remarks
) -> None:
    losing = {test: each for test, each in attempts.items() if (marks[test.id].points or 0) < test.points}
    for test, attempt in losing.items():
        name, mark = answers.assignment.question(test.id).name, marks[test.id]
        if doubt := _saved_better(test, name, mark, attempt, answers):
            remarks.note(doubt, look=True)
        if mark.points is not None and (doubt := _not_working(name, attempt)):
            remarks.note(doubt, look=True)
        may_be_in_pieces = attempt.file and any(
            block.slot in (None, test.answer) for block in answers.kernel_blocks
        )
        is_blank = mark.report is not None and mark.report.is_blank
        if may_be_in_pieces and mark.points == 0 and not is_blank:
            remarks.note(say("look.no-reading-passes", name=name), look=True)
        if test.answer and _has_versions(test.answer, answers):
            remarks.note(say("look.versions", name=name), look=True)
    # Their own flag says why, and goes once the teacher has marked them.
    handed_over = [test.answer for test in losing if test.answer and marks[test.id].points is None]
    for block in answers.kernel_blocks:
        is_broken = block.is_in_code_cell and not all(statement.node for statement in block.statements)
        is_read_as_text = block.slot is not None and block.slot.role in (Role.WRITTEN, Role.CLOSED)
        if is_broken and (losing or block.slot) and not (is_read_as_text or block.slot in handed_over):
            remarks.note(say("look.does-not-compile", where=block.where), look=True)
        if losing and (command := SHELL_ON_CODE.search(block.source)):
            remarks.note(say("look.shell-skipped", command=command[0].strip()[:80]), look=True)
    _note_other_files(attempts, answers, remarks)
    blank = [test for test in losing if (report := marks[test.id].report) is not None and report.is_blank]
    if blank and (unused := answers.unused_block(_graded_code(attempts, answers))):
        names = listed(answers.assignment.question(test.id).name for test in blank)
        remarks.note(say("look.unused-code", names=names, where=unused.where), look=True)


def _saved_better(test: Test, name: str, mark: Mark, attempt: Attempt, answers: Answers) -> str:
    """What the student saw at this test, if it beats our result. It can be forged, so it raises no mark."""
    shown = [text for item in answers.work.placed if item.slot == test.slot for text in item.cell.shown]
    if mark.report is None or not mark.report.cases or attempt.judged is None:
        return ""
    # The student saw neither the hidden cases nor a retry.
    visible = points(test.points, score(attempt.judged).share)
    ours = mark.report.passed / mark.report.total
    for text in shown:
        if SAVED_POINTS.fullmatch(text) and float(text) > visible + 0.005:
            return say(
                "look.saved-points", name=name, saved=number(float(text)), ours=number(mark.points or 0)
            )
        if (count := SAVED_COUNT.fullmatch(text)) and int(count[1]) / int(count[2]) > ours:
            return say(
                "look.saved-cases",
                name=name,
                saved=f"{count[1]}/{count[2]}",
                ours=f"{mark.report.passed}/{mark.report.total}",
            )
    return ""


def _not_working(name: str, attempt: Attempt) -> str:
    """An answer that stops on every case, or on a missing name, may lack something that its student had."""
    outcomes = [*(attempt.judged.outcomes if attempt.judged else ()), *filter(None, [attempt.check])]
    crashes = [outcome.crash for outcome in outcomes if outcome.status == "crashed" and outcome.crash]
    missing = [
        crash for crash in crashes if crash.kind in ("NameError", "ModuleNotFoundError", *SYNTAX_ERRORS)
    ]
    always_stops = attempt.judged is not None and all(
        each.status == "crashed" for each in attempt.judged.outcomes
    )
    if not (missing or always_stops):
        return ""
    cause = error_text((missing or crashes)[0]) if crashes else say("stopped.killed")
    return say("look.not-working", name=name, cause=cause)


def _has_versions(slot: Slot, answers: Answers) -> bool:
    if slot.role is Role.PROGRAM:
        return len({frozenset(code_lines(block.source)) for block in answers.programs(slot)}) > 1
    versions = (
        [frozenset(code_lines(each.source)) for each in answers.definitions(name, slot)]
        for name in slot.functions
    )
    return any(len(set(each)) > 1 for each in versions)


def _note_other_files(attempts: Mapping[Test, Attempt], answers: Answers, remarks: Remarks) -> None:
    for test, attempt in attempts.items():
        if not (test.answer and attempt.files and attempt.file and answers.programs(test.answer)):
            continue
        graded = code_lines(as_text(attempt.files[attempt.file]))
        for script in answers.program_files(test.answer):
            if not test.answer.is_stub(script.text) and code_lines(script.text) != graded:
                remarks.note(say("version.file-differs", file=script.entry.label), look=True)


def _graded_code(attempts: Mapping[Test, Attempt], answers: Answers) -> str:
    programs = [as_text(each.files[each.file]) for each in attempts.values() if each.files and each.file]
    functions = [
        definition.source
        for slot in answers.assignment.having(Role.CODE)
        for name in slot.functions
        for definition in answers.definitions(name, slot)
    ]
    return "\n".join([*programs, *functions])
