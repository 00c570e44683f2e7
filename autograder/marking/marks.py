"""Mark one copy: run it as its student did, repair what that cannot grade, and say what needs a look."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.course.assignment import Role, Slot, Test, code_lines
from autograder.intake.status import Status
from autograder.judge import Judged, judge
from autograder.marking.attempts import Attempt, CopyRunner, HiddenCases
from autograder.marking.closed import tick_closed_items
from autograder.marking.doubts import note_doubts
from autograder.marking.lacks import NotingLacks
from autograder.marking.mark import Mark, MarkedCopy
from autograder.marking.readings import (
    Reading,
    as_run,
    kernel_repair,
    program_repairs,
    starting_files,
    with_solutions,
)
from autograder.marking.recitals import reason_to_look, recites
from autograder.messages import joined, number, say
from autograder.model import Casebook, Outcome, Score
from autograder.notebook import as_python, as_text
from autograder.recovery.answers import Answers
from autograder.recovery.copy import Copy
from autograder.run.inspection import names_read
from autograder.run.plan import Runner
from autograder.score import check_points, confirmed, points, score, with_code_in_view
from autograder.show.wording import crash_line, error_text, what_stopped
from autograder.suite import report_of

# A mark that the hidden cases lower by this share of the question is worth the teacher's look.
ODD_GAP = 0.25


def mark_copy(
    copy: Copy, answers: Answers, hidden_cases: Mapping[str, HiddenCases], runner: Runner
) -> MarkedCopy:
    """`hidden_cases` are by test id. Feedback is made from the visible runs, which never meet one."""
    assignment, remarks = answers.assignment, answers.work.remarks
    first = as_run(answers)
    noting = NotingLacks(runner)
    copy_runner = CopyRunner(noting, assignment, starting_files(answers), first)
    attempts = copy_runner.run(first, {test: _visible(test) for test in assignment.tests})
    for test in assignment.tests:
        attempts[test] = _best_attempt(test, attempts[test], answers, copy_runner)
        remarks.include(attempts[test].reading.remarks)
    hidden = _try_hidden(attempts, hidden_cases, copy_runner)
    texts = {slot.name: _answer_text(slot, answers, attempts) for slot in assignment.answers.values()}
    marks: dict[str, Mark] = {}
    wrong: list[Slot] = []
    for test, attempt in attempts.items():
        tried = _tried(attempt, hidden.get(test), hidden_cases.get(test.id))
        text = texts[test.answer.name] if test.answer and answers.is_attempted(test.answer) else ""
        if tried and not tried.is_right:
            callees = [slot for slot in wrong if text and _calls(attempt, text, slot)]
            if callees:
                tried = _retried(test, attempt, callees, hidden_cases.get(test.id), copy_runner)
            if test.answer and test.answer.role is Role.CODE and (not callees or not tried.is_right):
                wrong.append(test.answer)
        marks[test.id] = _mark(test, attempt, hidden.get(test), tried, text, answers)
        if assignment.is_alone:
            marks[test.id] = _without_hidden_cases(marks[test.id], test, attempt, copy_runner)
    marks |= noting.handed_over(marks, answers, texts)
    texts |= answers.work.written
    for question in assignment.questions:
        if question.manual:
            marks[question.id] = Mark(
                question.id, None if _is_answered(question.id, answers) else 0.0, question.maximum
            )
            marks[question.id], closed_texts = tick_closed_items(marks[question.id], answers, copy_runner)
            texts |= closed_texts
    note_doubts(attempts, marks, answers, remarks)
    copy = replace(
        copy,
        status=Status.REPAIRED if remarks.is_repaired else Status.GRADED,
        remarks=(*copy.remarks, *remarks.lines),
        concerns=tuple(remarks.look),
        answers=texts,
    )
    return MarkedCopy(copy, tuple(marks[question.id] for question in assignment.questions))


def _visible(test: Test) -> tuple[Casebook | None, str]:
    return test.suite.casebook if test.suite else None, test.check


def _is_answered(question: str, answers: Answers) -> bool:
    slot = next(slot for slot in answers.assignment.slots if slot.name == question)
    if slot.role is Role.WRITTEN:
        return question in answers.work.written
    # A task has no cell of the student's, so there is always something to mark.
    return not slot.is_answer or answers.is_attempted(slot)


# Choosing the reading that counts


def _best_attempt(test: Test, first: Attempt, answers: Answers, runner: CopyRunner) -> Attempt:
    """The copy as it was run, unless a repair does better. No repair can lower a mark."""
    best = first
    for reading in _repairs(test, first, answers):
        if _passes(test, best):
            break
        attempt = runner.run(reading, {test: _visible(test)})[test]
        if _merit(test, attempt) > _merit(test, best):
            best = attempt
        if attempt.judged and attempt.judged.has("timeout"):
            break
    return _explained(test, best, answers)


def _repairs(test: Test, first: Attempt, answers: Answers) -> Iterable[Reading]:
    judged = first.judged
    if _passes(test, first) or (judged and (judged.has("timeout") or judged.has("refused"))):
        return []
    if judged and test.is_on_a_program:
        ran = code_lines(as_text((first.files or {}).get(first.file, b"")))
        readings = program_repairs(test, answers, first.files or {}, passes_none=not any(judged.passed))
        return (each for each in readings if code_lines(as_text(each.files[each.file])) != ran)
    reading = kernel_repair(test, answers, was_broken=_is_broken(first))
    return [reading] if reading else []


def _is_broken(attempt: Attempt) -> bool:
    """Whether there was no working answer at the test, as opposed to a wrong one."""
    outcomes = attempt.judged.outcomes if attempt.judged else []
    if check := attempt.check:
        is_a_wrong_value = check.crash is not None and check.crash.kind == "AssertionError"
        if check.status in ("crashed", "not-attempted") and not is_a_wrong_value:
            return True
    lacks_a_name = any(outcome.crash and outcome.crash.kind == "NameError" for outcome in outcomes)
    return lacks_a_name or (bool(outcomes) and not any(outcome.status == "finished" for outcome in outcomes))


def _passes(test: Test, attempt: Attempt) -> bool:
    passes_check = attempt.check is None or (
        attempt.check.status == "finished" and check_points(test.points, attempt.check) == test.points
    )
    return passes_check and (attempt.judged is None or all(attempt.judged.passed))


def _merit(test: Test, attempt: Attempt) -> tuple[float, ...]:
    """Points first. Among equals, an answer that runs makes better feedback than a blank or a crash."""
    checked = check_points(test.points or 1, attempt.check) if attempt.check else 0.0
    if not (judged := attempt.judged):
        return (checked,)
    is_there = not judged.has("not-attempted") and (test.is_on_a_program or attempt.uses is not None)
    return checked, score(judged).share, is_there, judged.has("finished")


def _explained(test: Test, attempt: Attempt, answers: Answers) -> Attempt:
    """A function that is not defined is either blank, or in a cell that failed: say which."""
    if not (test.suite and attempt.judged) or test.is_on_a_program or attempt.uses is not None:
        return attempt
    if not answers.definitions(test.suite.target, test.answer):
        cause = Outcome("not-attempted")
    elif attempt.failure:
        cause = attempt.failure
    else:
        return attempt
    return replace(attempt, judged=judge(test.suite.casebook, [cause] * len(attempt.judged.cases)))


# Points


@dataclass(frozen=True)
class Tried:
    """The results that make a question's mark. `solved` names the earlier answers that were replaced."""

    visible: Judged
    hidden: Judged | None
    solved: Sequence[str] = ()

    @property
    def is_right(self) -> bool:
        return all(self.visible.passed) and (self.hidden is None or all(self.hidden.passed))


def _tried(attempt: Attempt, hidden: Attempt | None, cases: HiddenCases | None) -> Tried | None:
    if not attempt.judged:
        return None
    if not (cases and hidden and hidden.judged):
        return Tried(attempt.judged, None)
    return Tried(attempt.judged, cases.recognised(hidden.judged, attempt.judged))


def _calls(attempt: Attempt, text: str, earlier: Slot) -> bool:
    """An earlier function that failed to be defined is named by the answer's text alone."""
    is_defined = attempt.uses is not None
    return is_defined and not {*(attempt.uses or ()), *names_read(as_python(text))}.isdisjoint(
        earlier.functions
    )


def _retried(
    test: Test, attempt: Attempt, callees: Sequence[Slot], cases: HiddenCases | None, runner: CopyRunner
) -> Tried:
    """These runs have the master's code within reach, so no feedback may quote them."""
    reading = with_solutions(attempt.reading, test, callees)
    visible = runner.run(reading, {test: (_visible(test)[0], "")})[test]
    hidden = None
    if cases and _has_points_to_confirm(visible):
        hidden = runner.run(reading, {test: (cases.casebook, "")})[test]
    tried = _tried(visible, hidden, cases)
    assert tried
    return replace(tried, solved=[name for slot in callees for name in slot.functions])


def _has_points_to_confirm(attempt: Attempt) -> bool:
    """Code that loops goes to the teacher in any case, and would take long."""
    judged = attempt.judged
    return judged is not None and not judged.has("timeout") and score(judged).share > 0


def _try_hidden(
    attempts: Mapping[Test, Attempt], hidden_cases: Mapping[str, HiddenCases], runner: CopyRunner
) -> dict[Test, Attempt]:
    by_reading: dict[Reading, dict[Test, tuple[Casebook | None, str]]] = defaultdict(dict)
    has_hidden_checks = any(test.full_check != test.check for test in attempts)
    for test, attempt in attempts.items():
        cases = None
        if test.id in hidden_cases and _has_points_to_confirm(attempt):
            cases = hidden_cases[test.id].casebook
        if cases and attempt.files:
            by_reading[Reading(file=attempt.file, files=attempt.files)][test] = cases, ""
            cases = None
        check = test.full_check if has_hidden_checks else ""
        if cases or check:
            by_reading[attempt.reading][test] = cases, check
    found: dict[Test, Attempt] = {}
    for reading, wanted in by_reading.items():
        for test, attempt in runner.run(reading, wanted).items():
            other = found.get(test, attempt)
            found[test] = replace(
                attempt, judged=attempt.judged or other.judged, check=attempt.check or other.check
            )
    return found


def _mark(
    test: Test, attempt: Attempt, hidden: Attempt | None, tried: Tried | None, text: str, answers: Answers
) -> Mark:
    mark = Mark(test.id, test.points, test.points)
    if tried and attempt.judged:
        mark = _suite_mark(test, attempt.judged, tried, text, answers.assignment.question(test.id).name)
        failure = attempt.failure
        is_news = failure and failure.status != "not-attempted" and failure not in attempt.judged.outcomes
        if failure and is_news and not all(attempt.judged.passed) and not attempt.file:
            mark = replace(mark, notes=(*mark.notes, say("note.cell-stopped", cause=_cause(failure))))
    if attempt.check and (allowed := check_points(test.points, attempt.check)) < test.points:
        mark = _capped(mark, allowed, _check_note(attempt.check, allowed))
    if hidden and hidden.check and (allowed := check_points(test.points, hidden.check)) < (mark.points or 0):
        note = say("note.no-answer" if hidden.check.status == "not-attempted" else "note.hidden-test")
        mark = _capped(mark, allowed, note)
    return mark


def _without_hidden_cases(mark: Mark, test: Test, attempt: Attempt, runner: CopyRunner) -> Mark:
    """Nothing confirms these marks, so the teacher is asked about a program that only recites the cases."""
    if not (attempt.judged and attempt.files and attempt.file and mark.report is not None) or mark.concerns:
        return mark
    code = as_text(attempt.files[attempt.file])
    if not recites(attempt.judged, code, lambda inputs: runner.outcomes(attempt, test, inputs)):
        return replace(mark, concerns=tuple(filter(None, [reason_to_look(attempt.judged, code)])))
    report = replace(mark.report, score=Score(doubt=say("doubt.recites")))
    flag = say("look.recites", passed=report.passed, total=report.total)
    return replace(mark, points=None, proposed=0.0, report=report, concerns=(flag,))


def _capped(mark: Mark, allowed: float, note: str) -> Mark:
    mark = replace(mark, notes=(*mark.notes, note))
    if mark.points is None:
        return replace(mark, proposed=min(mark.proposed or 0, allowed))
    return replace(mark, points=min(mark.points, allowed))


def _suite_mark(test: Test, shown: Judged, tried: Tried, text: str, name: str) -> Mark:
    """The report shows the copy's own run on the visible cases, and the checklist that counts."""
    assert test.suite
    all_or_nothing = test.suite.all_or_nothing
    visible = earned = score(tried.visible)
    if tried.hidden:
        hidden = score(tried.hidden)
        if hidden.doubt:
            hidden = replace(hidden, doubt=say("look.on-hidden", doubt=hidden.doubt))
        earned = confirmed(visible, hidden)
    if test.answer and text:
        # The stub's docstring may be that of an earlier release.
        own_lines = code_lines(re.sub(r'(?s)""".*?"""', "", text)) - code_lines(test.answer.released)
        earned = with_code_in_view(earned, tried.visible, own_lines)
    if all_or_nothing or not test.points:
        # There is nothing for the teacher to weigh.
        earned = Score(earned.share, earned.lines)
    report = report_of(shown, wrong_callee=next(iter(tried.solved), ""), earned=earned)
    awarded = points(test.points, earned.share, all_or_nothing=all_or_nothing)
    notes, flag = [], ""
    if tried.solved and test.points:
        notes.append(say("note.retried", names=joined(tried.solved), count=len(tried.solved)))
    if all_or_nothing and 0 < earned.share < 1:
        notes.append(say("note.all-or-nothing"))
    if earned.share < visible.share:
        notes.append(say("note.hidden-lower"))
        seen = number(points(test.points, visible.share))
        if visible.share == 1 or visible.share - earned.share >= ODD_GAP:
            flag = say("look.hidden-lower", name=name, visible=seen, hidden=number(awarded))
    mark = Mark(
        test.id,
        awarded,
        test.points,
        replace(report, points=test.points),
        tuple(notes),
        concerns=(flag,) if flag else (),
    )
    if not earned.doubt:
        return mark
    flag = say(
        "look.handed-over",
        name=name,
        doubt=_with_cause(earned, shown) if not tried.solved else earned.doubt,
        proposed=number(awarded),
        maximum=number(test.points),
    )
    return replace(mark, points=None, proposed=awarded, concerns=(flag,))


def _with_cause(earned: Score, shown: Judged) -> str:
    crash = next((outcome.crash for outcome in shown.outcomes if outcome.crash), None)
    return say("look.with-cause", doubt=earned.doubt, cause=error_text(crash)) if crash else earned.doubt


def _check_note(check: Outcome, allowed: float) -> str:
    if check.status == "finished":
        return say("note.partial-check", count=allowed)
    if check.status == "not-attempted":
        return say("note.no-answer")
    if check.crash and check.crash.kind == "AssertionError":
        reason = f" ({check.crash.message})" if check.crash.message else ""
        return say("note.failed-check", check=check.crash.source + reason)
    return say("note.check-stopped", cause=_cause(check))


def _cause(failure: Outcome) -> str:
    if failure.crash:
        return " · ".join(filter(None, [error_text(failure.crash), crash_line(failure.crash)]))
    return what_stopped(failure)[0]


def _answer_text(slot: Slot, answers: Answers, attempts: Mapping[Test, Attempt]) -> str:
    """What the teacher reads in place of this cell: the answer, among the cells added for its question."""
    tried = [attempt for test, attempt in attempts.items() if test.answer == slot]
    if slot.role is Role.PROGRAM:
        for attempt in tried:
            if (
                attempt.files
                and attempt.file
                and not slot.is_stub(code := as_text(attempt.files[attempt.file]))
            ):
                return f"%%writefile {attempt.file}\n{code}"
        return "".join(block.source for block in answers.programs(slot)[:1])
    earlier = [
        answers.test_place(each) for each in answers.assignment.answers.values() if each.index < slot.index
    ]
    place = answers.test_place(slot)
    start = max((each for each in earlier if each < place), default=-1)
    texts = [
        block.source
        for block in answers.kernel_blocks
        if block.slot == slot or (block.slot is None and start < block.place <= place)
    ]
    texts += [each.block.source for name in slot.functions for each in answers.definitions(name, slot)[:1]]
    return "\n\n".join(dict.fromkeys(texts))
