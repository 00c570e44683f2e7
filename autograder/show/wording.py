"""What a report says, before it is laid out."""

from dataclasses import dataclass
from typing import Literal

from autograder import values
from autograder.diagnosis import EARLIER
from autograder.diagnosis.common_slips import CRASH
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
from autograder.score import points
from autograder.show.difference import Span, first_difference, values_difference, visible
from autograder.show.explain import advice
from autograder.vpl.matching import expected_text

Tone = Literal["good", "bad", "neutral"]


@dataclass(frozen=True)
class Panel:
    title: str
    text: str
    mark: Span | None = None


@dataclass(frozen=True)
class Details:
    """Why a case failed: sentences, the student's line, panels side by side, what else was printed."""

    sentences: list[str]
    code: str
    panels: list[Panel]
    extra: list[Panel]


@dataclass(frozen=True)
class Tick:
    """A line of the checklist, in words."""

    sign: str
    title: str
    points: str
    why: str


def summary(report: Report) -> tuple[Tone, str, bool]:
    """The report's main line, and whether the cases are worth listing after it."""
    if report.error:
        return "bad", f"⛔ {report.error}", False
    outcomes = [case.outcome for case in report.cases]
    if all(outcome.status == "refused" for outcome in outcomes):
        return "bad", say("report.refused", reason=outcomes[0].detail), False
    calls_a_blank = outcomes[0].crash and any(each.id.startswith(EARLIER) for each in report.diagnosis)
    if report.is_blank and not calls_a_blank:
        message_id = {EMPTY: "report.empty-file", UNFINISHED: "report.unfinished"}.get(
            outcomes[0].detail, "report.to-do"
        )
        return "neutral", say(message_id, name=report.name), False
    if report.all_passed and report.share != 1:
        return "neutral", say("report.visible-passed", total=report.total), True
    if report.all_passed:
        return "good", say("report.all-passed", total=report.total), True
    return "bad", say("report.some-passed", count=report.passed, total=report.total), True


def for_teacher(report: Report) -> str:
    """That the teacher will decide, if there are points to decide on."""
    if report.points and report.score.doubt:
        return say("report.for-teacher", doubt=report.score.doubt)
    return ""


def checklist(report: Report) -> tuple[str, list[Tick]]:
    """The points earned, and each step's. It is empty where no points are at stake, or none are settled."""
    maximum = report.points
    if not maximum or report.share is None:
        return "", []
    ticks = []
    for line in report.score.lines:
        kept, worth = maximum * (line.worth - line.lost), maximum * line.worth
        if not line.worth:
            ticks.append(Tick("✘", line.title, f"−{number(-kept)}", line.why))
        elif line.lost >= line.worth:
            ticks.append(Tick("✘", line.title, f"0 / {number(worth)}", line.why))
        else:
            sign = "◐" if line.lost else "✔"
            ticks.append(Tick(sign, line.title, f"{number(kept)} / {number(worth)}", line.why))
    return say("report.points", earned=number(points(maximum, report.share)), maximum=number(maximum)), ticks


def verdict(case: CaseResult) -> str:
    return say(f"verdict.{case.verdict}")


def failures(report: Report) -> list[CaseResult]:
    """In order, but led by the crash that the hint is about, or by a small case of its step."""
    failed = [case for case in report.cases if case.verdict != "passed"]
    if report.diagnosis and report.diagnosis[0].id.startswith(CRASH):
        return sorted(failed, key=lambda case: case.verdict != "crashed")
    step = report.diagnosis[0].step if report.diagnosis else ""
    telling = next((case for case in failed if step and case.step == step), None)
    # A case of no step that fails first is a worked example, the easiest of all to follow.
    if telling is None or not failed[0].step:
        return failed
    return [telling, *(case for case in failed if case is not telling)]


def lead_in(report: Report, finding: Finding) -> str:
    title = report.step_titles.get(finding.step)
    return say("report.hint-about", step=title) if title else say("report.hint")


def details(result: CaseResult, name: str) -> Details:
    case, outcome = result.case, result.outcome
    sentences = what_stopped(outcome)
    extra = [Panel(say("panel.stderr"), outcome.stderr)] if outcome.stderr.strip() else []
    if isinstance(case, FunctionCase):
        panels = _function_panels(case, outcome, name)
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
    if outcome.status == "limit":
        return [say("stopped.memory" if outcome.detail == MEMORY else "stopped.output")]
    if outcome.status in ("timeout", "not-attempted"):
        return [say(f"stopped.{outcome.status}")]
    if crash := outcome.crash:
        meaning = advice(crash.kind, crash.message, crash.source, crash.line)
        return [error_text(crash), meaning] if meaning else [error_text(crash)]
    return [say("stopped.killed")] if outcome.status == "crashed" else []


def error_text(crash: Crash) -> str:
    kind = say("stopped.compilation") if crash.kind == COMPILATION_ERROR else crash.kind
    return say("labelled", label=kind, text=crash.message) if crash.message else kind


def crash_line(crash: Crash | None) -> str:
    if not (crash and crash.line):
        return ""
    place = visible(crash.file) or say("stopped.cell")
    return say("stopped.at", place=place, line=crash.line, source=visible(crash.source))


def _program_panels(case: ProgramCase, outcome: Outcome, sentences: list[str]) -> list[Panel]:
    kind, expected = expected_text(case.outputs[0]) if case.outputs else ("regex", "")
    difference = None
    if outcome.status == "finished":
        if outcome.exit_code != abs(case.exit_code or 0):
            wanted = abs(case.exit_code or 0)
            sentences.append(say("case.exit-code", code=outcome.exit_code, wanted=wanted))
        if kind not in ("regex", "suffix"):
            difference = first_difference(expected, outcome.stdout, exact=kind == "exact")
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
    call = f"{name}({', '.join(map(values.show, case.arguments))})"
    if len(call) > 60 or "\n" in call:
        lines = "".join(f"  {values.show(argument, indent='  ')},\n" for argument in case.arguments)
        call = f"{name}(\n{lines})"
    expected = f"\n{say('panel.or')} ".join(map(values.show, case.answers))
    titles = [say("panel.expected"), say("panel.obtained")]
    if names := [name for name, at in case.in_place.items() if at >= 0]:
        message_id = "panel.in-place" if len(names) == len(case.in_place) else "panel.in-place-and-result"
        titles = [say(message_id, title=title, names=joined(names)) for title in titles]
    if outcome.status != "finished":
        return [Panel(say("panel.call"), call), Panel(titles[0], expected)]
    obtained = values.show(outcome.value)
    is_wrong = len(case.answers) == 1 and not values.same(case.answers[0], outcome.value)
    marks = values_difference(expected, obtained) if is_wrong else (None, None)
    return [
        Panel(say("panel.call"), call),
        Panel(titles[0], expected, marks[0]),
        Panel(titles[1], obtained, marks[1]),
    ]
