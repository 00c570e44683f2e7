"""Choose the sentences and the texts that a report shows. `html.py` and `text.py` only lay them out."""

from dataclasses import dataclass
from typing import Any, Literal

from autograder import values
from autograder.diagnosis import EARLIER
from autograder.diagnosis.common_slips import CRASH, ENDLESS, commonest_crash, is_endless
from autograder.messages import joined, number, say
from autograder.model import (
    COMPILATION_ERROR,
    EMPTY,
    MEMORY,
    UNFINISHED,
    CaseResult,
    Crash,
    Finding,
    FunctionCase,
    Outcome,
    ProgramCase,
    Report,
)
from autograder.run.class_lines import ClassLines
from autograder.score.points import points, points_by_line
from autograder.show.difference import MAX_LINES, Span, first_difference, values_difference, verbatim, visible
from autograder.show.explain import advice
from autograder.vpl.matching import expected_text

Tone = Literal["good", "bad", "neutral"]


@dataclass(frozen=True)
class Panel:
    """A titled block of text, such as a case's input or expected output. `mark` is the part to highlight."""

    title: str
    text: str
    mark: Span | None = None


@dataclass(frozen=True)
class Details:
    """Everything that is shown about a failed case.

    `sentences` say what went wrong, and `code` quotes the student's line that crashed. `panels` show the
    input and the expected and obtained results. `extra` shows anything else that the code printed.
    """

    sentences: list[str]
    code: str
    panels: list[Panel]
    extra: list[Panel]


@dataclass(frozen=True)
class ChecklistRow:
    """A row of the checklist of points: ✔, ◐ or ✘, the step's title, its points, and why any were lost."""

    sign: str
    title: str
    points: str
    why: str


def summary(report: Report) -> tuple[Tone, str, bool]:
    """The tone and the text of a report's headline, and whether its cases are worth listing under it."""
    if report.error:
        return "bad", f"⛔ {report.error}", False
    if not report.cases:
        return "neutral", report.score.doubt, False
    outcomes = [case.outcome for case in report.cases]
    if all(outcome.status == "refused" for outcome in outcomes):
        return "bad", say("report.refused", reason=outcomes[0].detail), False
    calls_a_blank = outcomes[0].crash and any(each.id.startswith(EARLIER) for each in report.diagnosis)
    if report.is_blank and not calls_a_blank:
        is_a_function = isinstance(report.cases[0].case, FunctionCase)
        empty = "report.empty-function" if is_a_function else "report.empty-file"
        message_id = {EMPTY: empty, UNFINISHED: "report.unfinished"}.get(outcomes[0].detail, "report.to-do")
        return "neutral", say(message_id, name=report.name), False
    if report.all_passed and report.share != 1:
        return "neutral", say("report.visible-passed", total=report.total), True
    if report.all_passed:
        return "good", say("report.all-passed", total=report.total), True
    return "bad", say("report.some-passed", count=report.passed, total=report.total), True


def why_no_points(report: Report) -> str:
    """The sentence that says why the tests cannot tell this answer's points, or "" if they can."""
    if report.points and report.waits_for:
        return say("report.waits-for", name=report.waits_for)
    if report.points and report.score.doubt:
        return say("report.for-teacher", doubt=report.score.doubt)
    return ""


def checklist(report: Report) -> tuple[str, list[ChecklistRow]]:
    """The sentence that gives the points earned, and a row for each step.

    Both are empty if the exercise carries no points, or if the tests cannot tell them.
    """
    maximum = report.points
    if not maximum or report.share is None:
        return "", []
    rows = []
    for line, (kept, worth) in zip(report.score.lines, points_by_line(maximum, report.score), strict=True):
        if line.lost < 0:
            rows.append(ChecklistRow("＋", line.title, f"+{number(kept)}", line.why))
        elif not line.worth:
            rows.append(ChecklistRow("✘", line.title, f"−{number(-kept)}", line.why))
        elif line.lost >= line.worth:
            rows.append(ChecklistRow("✘", line.title, f"0 / {number(worth)}", line.why))
        else:
            sign = "◐" if line.lost else "✔"
            rows.append(ChecklistRow(sign, line.title, f"{number(kept)} / {number(worth)}", line.why))
    return say("report.points", earned=number(points(maximum, report.share)), maximum=number(maximum)), rows


def verdict(case: CaseResult) -> str:
    """A case's verdict, in the reader's language."""
    return say(f"verdict.{case.verdict}")


def failures(report: Report) -> list[CaseResult]:
    """The failed cases, with the one that best illustrates the first hint moved to the front.

    If the hint is about a crash or about code that does not end, that is a case that stopped so.
    Otherwise it is the first case of the hint's step.
    """
    failed = [case for case in report.cases if case.verdict != "passed"]
    if not report.diagnosis:
        return failed
    first_hint = report.diagnosis[0]
    if first_hint.id.startswith(CRASH):
        crash = commonest_crash([case.outcome for case in failed], first_hint.id.removeprefix(CRASH))
        return sorted(failed, key=lambda case: case.outcome.crash != crash)
    if first_hint.id == ENDLESS:
        return sorted(failed, key=lambda case: not is_endless(case.outcome))
    # Any other hint is about wrong results, so the cases that have one come before those that stopped.
    if any(each.id.startswith((CRASH, ENDLESS)) for each in report.diagnosis):
        failed.sort(key=lambda case: case.verdict != "wrong")
    example = next((case for case in failed if first_hint.step and case.step == first_hint.step), None)
    # If the first failure belongs to no step, it is the statement's own example: the easiest one to follow.
    if example is None or not failed[0].step:
        return failed
    return [example, *(case for case in failed if case is not example)]


def hint_label(report: Report, finding: Finding) -> str:
    """The words that introduce a hint. They name the step that it is about, if it has one."""
    title = report.step_titles.get(finding.step)
    return say("report.hint-about", step=title) if title else say("report.hint")


def details(result: CaseResult, name: str) -> Details:
    """Gather what to show about a failed case of the exercise `name`."""
    case, outcome = result.case, result.outcome
    sentences = what_stopped(outcome)
    extra = [Panel(say("panel.stderr"), outcome.stderr)] if outcome.stderr.strip() else []
    if isinstance(case, FunctionCase):
        lines = ClassLines.among(case.arguments)
        panels = _class_panels(lines, case, outcome) if lines else _function_panels(case, outcome, name)
        if outcome.changed:
            sentences.append(say("case.changed", names=joined(outcome.changed)))
        if outcome.stdout.strip():
            extra.insert(0, Panel(say("panel.printed"), outcome.stdout))
    else:
        panels = _program_panels(case, outcome, sentences)
        if case.fail_message and result.verdict == "wrong":
            sentences, panels = [case.fail_message], []
    if result.vpl_would_pass:
        sentences.append(say("case.vpl-would-pass"))
    return Details([visible(sentence) for sentence in sentences], crash_line(outcome.crash), panels, extra)


def what_stopped(outcome: Outcome) -> list[str]:
    """The sentences that say why a run did not finish: a limit, a time-out or an error.

    Empty if it finished.
    """
    if outcome.status == "limit":
        return [say("stopped.memory" if outcome.detail == MEMORY else "stopped.output")]
    if outcome.status in ("timeout", "not-attempted"):
        return [say(f"stopped.{outcome.status}")]
    if crash := outcome.crash:
        meaning = advice(crash.kind, crash.message, crash.source, crash.line)
        return [error_text(crash), meaning] if meaning else [error_text(crash)]
    return [say("stopped.killed")] if outcome.status == "crashed" else []


def error_text(crash: Crash) -> str:
    """An error's type and message on one line, as in "KeyError: 'a'"."""
    kind = say("stopped.compilation") if crash.kind == COMPILATION_ERROR else crash.kind
    return say("labelled", label=kind, text=crash.message) if crash.message else kind


def crash_line(crash: Crash | None) -> str:
    """Where a crash happened, with the student's line of code. Empty if the line is not known."""
    if not (crash and crash.line):
        return ""
    place = visible(crash.file) if crash.file else say("stopped.cell")
    return say("stopped.at", place=place, line=crash.line, source=verbatim(crash.source))


def _program_panels(case: ProgramCase, outcome: Outcome, sentences: list[str]) -> list[Panel]:
    """The panels of a program's case.

    What is wrong with its output or exit code is appended to `sentences`.
    """
    kind, expected = expected_text(case.outputs[0]) if case.outputs else ("regex", "")
    difference = None
    if outcome.status == "finished":
        if outcome.exit_code != abs(case.exit_code or 0):
            wanted = abs(case.exit_code or 0)
            sentences.append(say("case.exit-code", code=outcome.exit_code, wanted=wanted))
        if kind not in ("regex", "suffix"):
            difference = first_difference(
                expected, outcome.stdout, exact=kind == "exact", tolerance=case.tolerance
            )
        if difference:
            sentences.append(difference.sentence)
    title = say(f"panel.expected.{kind}" if kind in ("exact", "suffix", "regex") else "panel.expected")
    if len(case.outputs) > 1:
        title = say("panel.or-others", title=title, count=len(case.outputs) - 1)
    arguments = [Panel(say("panel.arguments"), " ".join(case.arguments))] if case.arguments else []
    return [
        *arguments,
        Panel(say("panel.input"), case.input),
        Panel(title, expected, difference.expected if difference else None),
        Panel(say("panel.obtained"), outcome.stdout, difference.obtained if difference else None),
    ]


def _function_panels(case: FunctionCase, outcome: Outcome, name: str) -> list[Panel]:
    """The panels of a function's case: the call, the expected value, and the obtained one if any."""
    call = f"{name}({', '.join(map(values.show, case.arguments))})"
    if len(call) > 60 or "\n" in call:
        lines = "".join(f"  {values.show(argument, indent='  ')},\n" for argument in case.arguments)
        call = f"{name}(\n{lines})"
    expected = f"\n{say('panel.or')} ".join(map(_result_text, case.answers))
    titles = [say("panel.expected"), say("panel.obtained")]
    names = [name for name, at in case.in_place.items() if at >= 0]
    if names and not values.raised(case.answers[0]):
        message_id = "panel.in-place" if len(names) == len(case.in_place) else "panel.in-place-and-result"
        titles = [say(message_id, title=title, names=joined(names)) for title in titles]
    if outcome.status != "finished":
        return [Panel(say("panel.call"), call), Panel(titles[0], expected)]
    obtained = _result_text(outcome.value)
    if names and values.raised(case.answers[0]):
        obtained = _result_text(outcome.returned)
    is_wrong = len(case.answers) == 1 and not values.same(case.answers[0], outcome.value)
    marks: tuple[Span | None, Span | None] = (None, None)
    if is_wrong and not values.raised(case.answers[0]):
        marks = values_difference(expected, obtained)
    return [
        Panel(say("panel.call"), call),
        Panel(titles[0], expected, marks[0]),
        Panel(titles[1], obtained, marks[1]),
    ]


def _class_panels(case_lines: ClassLines, case: FunctionCase, outcome: Outcome) -> list[Panel]:
    """The panels of a class's case: its lines down to the one that goes wrong, and that line's results."""
    lines, expected = case_lines.lines, case.answers[0]
    results = outcome.value if outcome.status == "finished" else outcome.returned
    if not (isinstance(results, list) and isinstance(expected, list)):
        # The lines never ran, or their process was killed.
        return [Panel(say("panel.lines"), "\n".join(lines))]
    are_right = list(map(values.same, expected, results))
    last = are_right.index(False) if False in are_right else len(are_right)
    if outcome.status != "finished":
        # The sentences above the panels are about the line that stopped.
        last = len(results)
    last = min(last, len(lines) - 1)
    # The mark keeps the last line in sight when the first ones are too many to show.
    mark = Span(last, 0, len(lines[last].partition(" ")[0])) if last >= MAX_LINES else None
    panels = [Panel(say("panel.lines"), "\n".join(lines[: last + 1]), mark)]
    for title, found in (("panel.expected", expected), ("panel.obtained", results)):
        if last >= len(found):
            continue
        is_ignored = last in case_lines.ignored and not values.raised(found[last])
        text = say("panel.no-error") if is_ignored else _result_text(found[last])
        panels.append(Panel(say("panel.at-last-line", title=say(title)), text))
    return panels


def _result_text(result: Any) -> str:
    """An encoded result as Python writes it or, for an error, in words."""
    name = values.raised(result)
    return say("panel.error", name=name) if name else values.show(result)
