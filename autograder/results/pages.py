"""The students' feedback pages and the class report. Every value is escaped, and a page loads nothing."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from autograder.course.assignment import Assignment, Question
from autograder.gradebook.final import FinalCopy, FinalMark, report_html
from autograder.messages import identity, number, say
from autograder.results.alike import Group
from autograder.results.alike.display import shown_groups
from autograder.results.listing import Listing, listings_of, tested_listing
from autograder.results.mistakes import SeenMistake, mistakes_of
from autograder.results.ticks import shown_items

BINS = 10
# So that the states can be told apart without their colours.
SIGNS = {"full": "✔", "partial": "◐", "failed": "✘", "blank": "○", "waiting": "…"}
# Stars and underscores that are code rather than emphasis: `2*3*4`, `x**2`, `__init__`.
NOT_EMPHASIS = r"(?<=[\w)\]])\*+(?=[\w(\[])|\b__\w+__\b"


@dataclass(frozen=True)
class Topic:
    """A step of one question, and who made each of its mistakes, most common first.

    `rule` is the title of the case of this step that most of them fail.
    """

    title: str
    question: Question
    rule: str
    students: int
    mistakes: list[tuple[SeenMistake, list[FinalCopy]]]
    is_explained: bool


def feedback_page(final: FinalCopy, assignment: Assignment, factor: float = 1) -> str:
    """A student's page.

    The page is made from the marks and the student's own answers, so it holds no solution and no hidden case.
    """
    copies = [(final, feedback_parts(final, assignment))]
    return _render("feedback.html", copies=copies, assignment=assignment, scale=factor, is_printed=False)


def feedback_parts(final: FinalCopy, assignment: Assignment) -> list[dict[str, Any]]:
    """What `feedback.html` shows of each question of a copy."""
    return [
        {
            "question": mark.question,
            "mark": mark,
            "progress": mark.progress,
            "listings": _own_answer(final, mark, assignment),
            "ticks": shown_items(mark),
            "cases": "" if (report := mark.shown_report) is None else Markup(report_html(report)),
        }
        for mark in final.shown_marks
    ]


def _own_answer(final: FinalCopy, mark: FinalMark, assignment: Assignment) -> list[Listing]:
    """What a student's page repeats of their answer: all that the teacher reads, or the cell that fails."""
    if mark.question.manual:
        return listings_of(final.copy, mark, assignment)
    tested = tested_listing(mark.report)
    if tested is None or mark.progress == "blank":
        return []
    # A teacher who gives full marks has found no line to blame.
    return [replace(tested, faults={}) if mark.is_manual and mark.progress == "full" else tested]


def class_report(
    class_name: str,
    copies: Sequence[FinalCopy],
    pages: Mapping[str, str],
    assignment: Assignment,
    factor: float,
    groups: Sequence[Group],
) -> str:
    """The teacher's page: what to teach again, how each question went, and which copies need a look."""
    graded = [final for final in copies if final.is_marked]
    scores = [final.score * factor for final in copies if final.score is not None]
    maximum = assignment.maximum * factor
    mistakes = {final.student.id: mistakes_of(final, assignment) for final in copies}
    shown = [
        question
        for question in assignment.questions
        if question.maximum or any(final.marks[question.id].progress != "blank" for final in graded)
    ]
    return _render(
        "report.html",
        class_name=class_name,
        assignment=assignment,
        rows=copies,
        pages=pages,
        mistakes=mistakes,
        graded=graded,
        scale=factor,
        maximum=maximum,
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        bins=_spread(scores, maximum),
        waiting=[final for final in graded if final.waiting],
        topics=_topics(graded, mistakes, assignment),
        shown=shown,
        questions=[(question, *_success(question, graded)) for question in shown],
        to_look_at=[final for final in copies if final.needs_a_look],
        groups=shown_groups(groups, copies, assignment),
        places={final.student.id: place for place, final in enumerate(copies)},
        missing=[final for final in copies if not final.is_handed_in],
    )


def _spread(scores: list[float], maximum: float) -> list[int]:
    """How many marks fall in each tenth of the scale. Full marks count in the last."""
    counts = Counter(min(BINS - 1, int(round(score, 2) * BINS / (maximum or 1))) for score in scores)
    return [counts[index] for index in range(BINS)]


def _success(question: Question, copies: list[FinalCopy]) -> tuple[Counter[str], float | None]:
    """How many answers to a question reached each state, and their mean once all are marked."""
    marks = [final.marks[question.id] for final in copies]
    points = [mark.points for mark in marks if mark.points is not None]
    # While answers wait, the only marks known are the zeros of the blank ones.
    mean = statistics.fmean(points) if points and len(points) == len(marks) else None
    return Counter(mark.progress for mark in marks), mean


def _topics(
    copies: list[FinalCopy], mistakes: Mapping[str, list[SeenMistake]], assignment: Assignment
) -> list[Topic]:
    """The steps to teach again: those with a known cause first, then by how many students miss them."""
    by_topic: dict[tuple[str, str], list[tuple[SeenMistake, FinalCopy]]] = defaultdict(list)
    for final in copies:
        for mistake in dict.fromkeys(mistakes[final.student.id]):
            by_topic[mistake.question, mistake.topic_id].append((mistake, final))
    topics = [_topic(seen, assignment) for seen in by_topic.values()]
    return sorted(topics, key=lambda topic: (not topic.is_explained, -topic.students))


def _topic(seen: Sequence[tuple[SeenMistake, FinalCopy]], assignment: Assignment) -> Topic:
    """Make one topic from its mistakes, each with the copy in which it was seen."""
    first_by_key: dict[str, SeenMistake] = {}
    first_by_hint: dict[str, SeenMistake] = {}
    makers: dict[SeenMistake, dict[str, FinalCopy]] = defaultdict(dict)
    rules: Counter[str] = Counter()
    for mistake, final in seen:
        # The first mistake of each key stands for the others. Keys that give one same hint share its row.
        first = first_by_key.setdefault(mistake.key, mistake)
        first = first_by_hint.setdefault(identity(first.hint), first)
        makers[first][final.student.id] = final
        rules.update(mistake.rules)
    rows = [(mistake, list(by_student.values())) for mistake, by_student in makers.items()]
    first, _ = seen[0]
    return Topic(
        title=first.topic,
        question=assignment.question(first.question),
        rule=next((rule for rule, _ in rules.most_common(1)), ""),
        students=len({final.student.id for _, final in seen}),
        mistakes=sorted(rows, key=lambda row: -len(row[1])),
        is_explained=first.is_explained,
    )


def markdown(text: str) -> Markup:
    """A teacher's Markdown as HTML. Any HTML in the text is shown, never obeyed."""
    return Markup(_markdown_reader()(text))


@cache
def _markdown_reader() -> Any:
    import mistune  # Slow to import, and a first run has no comment.

    def as_typed(_parser: object, found: re.Match[str], state: Any) -> int:
        state.append_token({"type": "codespan" if "_" in found[0] else "inline_html", "raw": found[0]})
        return found.end()

    reader = mistune.create_markdown(escape=True, hard_wrap=True, plugins=["table", "strikethrough"])
    reader.inline.register("not_emphasis", NOT_EMPHASIS, as_typed, before="emphasis")
    return reader


def _render(template: str, **values: Any) -> str:
    return page_environment().get_template(template).render(values)


@cache
def page_environment() -> Environment:
    """The Jinja environment of every page: it escapes values, and knows `say` and our filters."""
    environment = Environment(
        loader=PackageLoader("autograder.results"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(number=number, spaced=spaced, sentence=_sentence, markdown=markdown)
    environment.globals.update(say=lambda key, **values: spaced(say(key, **values)), SIGNS=SIGNS)
    return environment


def spaced(text: str) -> str:
    """Keep French punctuation on the line of its word."""
    return re.sub(r"(?<=«) | (?=[»:;?!])", "\N{NO-BREAK SPACE}", text)


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
