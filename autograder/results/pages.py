"""The students' feedback pages and the class report. Every value is escaped, and a page loads nothing."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from autograder.course.assignment import Assignment, Question
from autograder.intake.status import Status
from autograder.marking.mark import MarkedCopy
from autograder.messages import number, say
from autograder.results.alike import Pair
from autograder.results.rows import Row, progress
from autograder.show.html import render_html

BINS = 10
# So that the states can be told apart without their colours.
SIGNS = {"full": "✔", "partial": "◐", "failed": "✘", "blank": "○", "waiting": "…"}


@dataclass(frozen=True)
class Topic:
    """A step of one question, and who made each of its mistakes, most common first.

    `rule` is the title of the case of this step that most of them fail.
    """

    title: str
    question: Question
    rule: str
    students: int
    mistakes: list[tuple[str, list[Row]]]
    is_explained: bool


def feedback_page(marked: MarkedCopy, assignment: Assignment, scale: float = 1) -> str:
    """It is made from the marks alone, so it can hold neither a solution nor a hidden case."""
    parts = [
        {
            "question": assignment.question(mark.question),
            "mark": mark,
            "progress": progress(mark, assignment),
            "cases": Markup(render_html(mark.shown_report)) if mark.shown_report is not None else "",
        }
        for mark in marked.marks
    ]
    return _render("feedback.html", marked=marked, assignment=assignment, parts=parts, scale=scale)


def class_report(rows: Sequence[Row], assignment: Assignment, scale: float, pairs: Sequence[Pair]) -> str:
    """What to teach again, how each question went, and which copies need a look."""
    graded = [row for row in rows if row.score is not None]
    scores = [row.score * scale for row in rows if row.score is not None]
    maximum = assignment.maximum * scale
    shown = [
        question
        for question in assignment.questions
        if question.maximum or any(row.progress.get(question.id, "blank") != "blank" for row in graded)
    ]
    return _render(
        "report.html",
        assignment=assignment,
        rows=rows,
        graded=graded,
        scale=scale,
        maximum=maximum,
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        bins=_spread(scores, maximum),
        waiting=[row for row in graded if row.waiting],
        topics=_topics(graded, assignment),
        shown=shown,
        questions=[(question, *_success(question, graded)) for question in shown],
        to_look_at=[row for row in rows if row.look and row.status is not Status.MISSING],
        pairs=pairs,
        by_id={row.student.id: row for row in rows},
        places={row.student.id: place for place, row in enumerate(rows)},
        missing=[row for row in rows if row.status is Status.MISSING and row.score is None],
    )


def _spread(scores: list[float], maximum: float) -> list[int]:
    """How many marks fall in each tenth of the scale. Full marks count in the last."""
    counts = Counter(min(BINS - 1, int(round(score, 2) * BINS / (maximum or 1))) for score in scores)
    return [counts[index] for index in range(BINS)]


def _success(question: Question, rows: list[Row]) -> tuple[Counter[str], float | None]:
    marks = [row.marks[question.id] for row in rows if question.id in row.marks]
    points = [mark.points for mark in marks if mark.points is not None]
    # While answers wait, the only marks known are the zeros of the blank ones.
    mean = statistics.fmean(points) if points and len(points) == len(marks) else None
    return Counter(row.progress.get(question.id, "blank") for row in rows), mean


def _topics(rows: list[Row], assignment: Assignment) -> list[Topic]:
    makers: dict[tuple[str, str], dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    hints: dict[tuple[str, str], str] = {}
    rules: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    unexplained = {slip.topic for row in rows for slip in row.slips if not slip.is_explained}
    for row in rows:
        for slip in dict.fromkeys(row.slips):
            hint = hints.setdefault((slip.question, slip.key), slip.hint)
            makers[slip.question, slip.topic][hint].append(row)
            rules[slip.question, slip.topic].update(slip.rules)
    topics = [
        Topic(
            title,
            assignment.question(question),
            next((rule for rule, _ in rules[question, title].most_common(1)), ""),
            len({row.student.id for found in by_hint.values() for row in found}),
            sorted(by_hint.items(), key=lambda mistake: -len(mistake[1])),
            title not in unexplained,
        )
        for (question, title), by_hint in makers.items()
    ]
    return sorted(topics, key=lambda topic: (not topic.is_explained, -topic.students))


def markdown(text: str) -> Markup:
    """HTML in the text is shown, never obeyed."""
    return Markup(_markdown_reader()(text))


@cache
def _markdown_reader() -> Any:
    import mistune  # Slow to import, and a first run has no comment.

    return mistune.create_markdown(escape=True, hard_wrap=True, plugins=["table", "strikethrough"])


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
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
