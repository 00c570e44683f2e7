"""Concerns: the reasons for which the teacher should look at an answer, or at a whole copy.

A concern changes no points. Most are a safety net, for points that may have been lost to something other
than a wrong answer.
"""

import re
from collections.abc import Mapping, Sequence

from autograder.course.slots import Role, code_lines
from autograder.course.suites import Test
from autograder.evidence.presentation import has_right_content
from autograder.judge import Judged, case_results
from autograder.marking.earned import Earned, SuiteScores
from autograder.marking.hard_coding import HardCoding
from autograder.marking.mark import Mark
from autograder.marking.records import QuestionEvidence
from autograder.marking.referral import Ground, Referral
from autograder.marking.runs import AnswerRun
from autograder.messages import Message, listed, number, say
from autograder.model import SYNTAX_ERRORS, Report
from autograder.recovery.answers import Answers
from autograder.score import score
from autograder.score.points import nbgraders_points, points
from autograder.show.wording import error_text

# The teacher is told when the hidden cases lower a mark by at least this share of the question.
ODD_GAP = 0.25
# What a test cell's saved output looks like: the points in Jupyter, and a count of passed cases elsewhere.
SAVED_POINTS = re.compile(r"\d{1,6}(\.\d+)?")
SAVED_COUNT = re.compile(r"<Report .*: (\d{1,6})/([1-9]\d{0,5})>")
# A shell line that may change a `.py` file, and does not just run or show one. The grader skips shell lines.
SHELL_ON_CODE = re.compile(
    r"^[ \t]*!(?=.{0,300}$)(?!.*\b(?:python3?|cat|type|head|ls|dir)\b[^>\n]*$).*\.py\b.*", re.MULTILINE
)
# The concerns which say that a copy may be damaged. A program written for another exercise raises them too,
# so they are no sign that an answer deserves points.
ABOUT_DAMAGE = (
    "concern.saved-points",
    "concern.saved-cases",
    "concern.not-working",
    "concern.pieces-fail",
    "concern.versions",
)


def is_plain_zero(mark: Mark) -> bool:
    """Whether an answer earns nothing, and nothing in its results suggests that it should earn more."""
    are_about_damage = (isinstance(each, Message) and each.id in ABOUT_DAMAGE for each in mark.concerns)
    return mark.points == 0 and all(are_about_damage)


# Concerns about one question


def question_concerns(
    evidence: QuestionEvidence, earned: Earned, referral: Referral | None, report: Report | None
) -> list[str]:
    """The concerns about one question. If its answer waits for the teacher, the first says why."""
    if evidence.question.manual:
        return list(filter(None, [_other_variant_concern(evidence)]))
    suite = evidence.suite
    concerns: list[str] = []
    if evidence.pasted_module:
        concerns.append(say("concern.pasted-library", name=evidence.label, module=evidence.pasted_module))
    elif referral:
        concerns.append(_referral_concern(evidence, earned, referral))
    elif suite and suite.hard_coding:
        concerns.append(_lone_program_concern(suite.own, suite.hard_coding))
    elif earned.scores:
        concerns.append(_hidden_cases_concern(evidence, earned, earned.scores))

    concerns += [_other_variant_concern(evidence), _varying_result_concern(evidence)]

    if not referral:
        concerns += [say("labelled", label=evidence.label, text=doubt) for doubt in evidence.doubts]
        concerns.append(_trap_concern(evidence, earned))

    awarded = None if referral else earned.points
    if (awarded or 0) < evidence.question.maximum:
        concerns.append(did_better := _saved_output_concern(evidence, report, awarded or 0))
        # The faults of a mended answer explain its crash, unless it did better for its student.
        is_explained = suite and suite.mending and suite.mending.faults and not did_better
        if (suite or evidence.is_attempted) and not (referral or is_explained):
            concerns.append(_not_working_concern(evidence))
        if evidence.may_be_in_pieces and awarded == 0 and not (suite and suite.own.is_blank):
            concerns.append(say("concern.pieces-fail", name=evidence.label))
        if evidence.has_several_versions:
            concerns.append(say("concern.versions", name=evidence.label))
    return [concern for concern in concerns if concern]


def _other_variant_concern(evidence: QuestionEvidence) -> str:
    """Report an answer that is wrong for its own variant of a test, and right for another. Else return ""."""
    names = evidence.right_for_variants
    if not names:
        return ""
    return say("concern.other-variant", name=evidence.label, count=len(names), variants=listed(names))


def _referral_concern(evidence: QuestionEvidence, earned: Earned, referral: Referral) -> str:
    """Tell the teacher why an answer waits, and how many points its tests support."""
    suite = evidence.suite
    if suite and referral.ground is Ground.HARD_CODED:
        return say("concern.hard-coded", passed=sum(suite.own.passed), total=len(suite.own.passed))
    doubt = referral.doubt
    if suite and referral.ground is Ground.DOUBT:
        crash = next((outcome.crash for outcome in suite.own.outcomes if outcome.crash), None)
        # If functions were replaced, the student's own run may have crashed in one of those.
        if crash and not suite.replaced_functions:
            doubt = say("concern.with-cause", doubt=doubt, cause=error_text(crash))
    maximum, proven = (
        number(evidence.question.maximum),
        number(earned.before_hidden_check if suite else earned.points or 0),
    )
    return say("concern.waits", name=evidence.label, doubt=doubt, proposed=proven, maximum=maximum)


def _hidden_cases_concern(evidence: QuestionEvidence, earned: Earned, scores: SuiteScores) -> str:
    """Report an answer that the hidden cases lower by much, or that the student saw pass. Else return ""."""
    visible = scores.visible.share
    if scores.is_lowered_by_hidden_cases and (visible == 1 or visible - scores.counts.share >= ODD_GAP):
        seen = number(points(evidence.question.maximum, visible))
        return say("concern.hidden-lower", name=evidence.label, visible=seen, hidden=number(earned.by_suite))
    return ""


def _trap_concern(evidence: QuestionEvidence, earned: Earned) -> str:
    """Report a teacher's test code to which nbgrader would give other points than we do. Else return ""."""
    check, maximum = evidence.hidden_check or evidence.check, evidence.question.maximum
    if check is None or evidence.suite or (theirs := nbgraders_points(maximum, check)) == earned.points:
        return ""
    if check.warning:
        warning = check.warning.partition("\n")[0][-160:]
        return say("concern.nbgrader-warning", name=evidence.label, warning=warning)
    return say("concern.nbgrader-value", name=evidence.label, theirs=number(theirs))


def _varying_result_concern(evidence: QuestionEvidence) -> str:
    """Report an answer that fails cases on which its result varies from run to run. Else return "".

    Its student may have seen the right result, and may ask why it does not count.
    """
    suite = evidence.suite
    for judged in (suite.visible, suite.hidden) if suite else ():
        if judged and judged.depends_on:
            return say("concern.depends-on." + judged.depends_on, name=evidence.label)
    return ""


def _lone_program_concern(judged: Judged, hard_coding: HardCoding) -> str:
    """In a lone exercise, say why the share of passed cases may not be a fair mark. Else return ""."""
    if hard_coding.pasted_cases:
        return say("concern.holds-outputs", cases=listed(hard_coding.pasted_cases))
    if judged.has("timeout"):
        return say("concern.out-of-time")
    failed = [result for result in case_results(judged) if result.verdict != "passed"]
    has_one_output = len({outcome.stdout for outcome in judged.outcomes}) == 1
    if any(judged.passed) and len(failed) > 1 and has_one_output:
        return say("concern.one-output")
    if failed and all(result.vpl_would_pass for result in failed):
        return say("concern.vpl-would-pass")
    if failed and all(has_right_content(result.case, result.outcome) for result in failed):
        return say("concern.other-form")
    return ""


def _saved_output_concern(evidence: QuestionEvidence, report: Report | None, awarded: float) -> str:
    """Report a test cell whose saved output is better than the grader's result. Else return "".

    A saved output can be forged, so it never raises a mark.
    """
    if not (evidence.suite and evidence.saved_outputs) or report is None or not report.cases:
        return ""
    # The student saw their own code on the visible cases, so that is the run to compare with.
    suite = evidence.suite
    own_points = points(evidence.question.maximum, score(suite.own, mending=suite.mending).share)
    for text in evidence.saved_outputs:
        if SAVED_POINTS.fullmatch(text) and float(text) > own_points + 0.005:
            saved = number(float(text))
            return say("concern.saved-points", name=evidence.label, saved=saved, ours=number(awarded))
        count = SAVED_COUNT.fullmatch(text)
        if count and int(count[1]) / int(count[2]) > report.passed / report.total:
            ours = f"{report.passed}/{report.total}"
            return say("concern.saved-cases", name=evidence.label, saved=f"{count[1]}/{count[2]}", ours=ours)
    return ""


def _not_working_concern(evidence: QuestionEvidence) -> str:
    """Report an answer that crashes on every case, or on a missing name or a syntax error. Else return "".

    Such an answer may have worked for its student, thanks to something that the copy no longer holds.
    """
    outcomes = list(evidence.suite.own.outcomes) if evidence.suite else []
    always_crashes = bool(outcomes) and all(outcome.status == "crashed" for outcome in outcomes)
    if check := evidence.check or evidence.hidden_check:
        outcomes.append(check)
    crashes = [outcome.crash for outcome in outcomes if outcome.status == "crashed" and outcome.crash]
    telling = [
        crash for crash in crashes if crash.kind in ("NameError", "ModuleNotFoundError", *SYNTAX_ERRORS)
    ]
    if not (telling or always_crashes):
        return ""
    cause = error_text((telling or crashes)[0]) if crashes else say("stopped.killed")
    return say("concern.not-working", name=evidence.label, cause=cause)


# Concerns about the whole copy


def copy_concerns(answers: Answers, runs: Mapping[Test, AnswerRun], marks: Sequence[Mark]) -> list[str]:
    """The concerns about cells and files of a copy that may hold work which was not graded."""
    mark_of = {mark.question: mark for mark in marks}
    losing = {test: mark_of[test.id] for test in runs if (mark_of[test.id].points or 0) < test.points}
    return [
        *_skipped_code_concerns(answers, losing),
        *_other_file_concerns(answers, runs),
        *_unused_code_concerns(answers, runs, losing),
    ]


def _skipped_code_concerns(answers: Answers, losing: Mapping[Test, Mark]) -> list[str]:
    """Report the cells that do not compile, and the shell lines that may have changed the code."""
    # An answer that waits has a concern of its own, which names its syntax error. A mended one has its mark.
    waiting = [test.answer for test, mark in losing.items() if mark.points is None or mark.mended]
    concerns: list[str] = []
    for block in answers.kernel_blocks:
        is_broken = block.is_in_code_cell and not all(statement.node for statement in block.statements)
        is_read_as_text = block.slot is not None and block.slot.role in (Role.WRITTEN, Role.CLOSED)
        # A stub such as `x = ` does not compile, and that is no doing of the student's.
        is_stub = block.slot is not None and block.slot.is_stub(block.source)
        if (
            is_broken
            and not is_stub
            and (losing or block.slot)
            and not (is_read_as_text or (block.slot and block.slot in waiting))
        ):
            concerns.append(say("concern.does-not-compile", where=block.where))
        if losing and (command := SHELL_ON_CODE.search(block.source)):
            concerns.append(say("concern.shell-skipped", command=command[0].strip()[:80]))
    return concerns


def _other_file_concerns(answers: Answers, runs: Mapping[Test, AnswerRun]) -> list[str]:
    """Report each program file that was handed in, and that differs from the notebook's graded program."""
    concerns: list[str] = []
    for test, run in runs.items():
        graded = run.program_code
        if graded is None or not (test.answer and answers.programs(test.answer)):
            continue
        for script in answers.program_files(test.answer):
            if not test.answer.is_stub(script.text) and code_lines(script.text) != code_lines(graded):
                concerns.append(say("version.file-differs", file=script.entry.label))
    return concerns


def _unused_code_concerns(
    answers: Answers, runs: Mapping[Test, AnswerRun], losing: Mapping[Test, Mark]
) -> list[str]:
    """Report code that answers no question, if some questions are blank: it may be meant for one of them."""
    blank = [test for test, mark in losing.items() if mark.report is not None and mark.report.is_blank]
    if not blank:
        return []
    graded = [code for run in runs.values() if (code := run.program_code) is not None]
    # The teacher reads the whole cell of an answer that waits.
    graded += [
        mark.report.code for mark in losing.values() if mark.report is not None and mark.points is None
    ]
    for slot in answers.assignment.having(Role.CODE):
        for name in slot.functions:
            graded += [definition.source for definition in answers.definitions(name, slot)]
    unused = answers.unused_block("\n".join(graded))
    if not unused:
        return []
    names = listed(answers.assignment.question(test.id).label for test in blank)
    return [say("concern.unused-code", names=names, where=unused.where)]
