"""Render a report as a fragment of HTML.

Styles are inline and the figure is an `<img>`, since Jupyter strips style sheets and SVG from a notebook that
it does not trust. Text inherits its colour and backgrounds are translucent, to suit light and dark themes.
"""

from base64 import b64encode
from functools import lru_cache
from html import escape

from autograder.messages import language, say
from autograder.model import CaseResult, Report
from autograder.show import wording
from autograder.show.difference import excerpt, visible

TINTS = {"good": "0,158,115", "bad": "213,94,0", "neutral": "128,128,128", "hint": "0,114,178"}
CODE = (
    "margin:0;padding:6px 8px;border-radius:4px;background-color:rgba(128,128,128,0.12);color:inherit;"
    "font-family:monospace;font-size:13px;line-height:1.4;white-space:pre-wrap;word-break:normal;"
    "overflow:auto"
)
MARK = "background-color:#ffe066;color:#000;font-weight:bold;border-bottom:2px solid #000"
CELL = "padding:1px 16px 1px 0;border:none;text-align:left;vertical-align:top"
# Further failures are listed by title alone, to keep the notebook small: the report is saved in it.
MAX_DETAILED = 12
# The attribute that marks a report which cannot tell the points. Its cell's value is only what is proven.
NO_POINTS = 'data-points="unknown"'


def render_html(report: Report, under_hints: str = "") -> str:
    """The report as HTML: its headline, the hints, the first failure, the checklist, then the other cases.

    `under_hints` is more HTML to put between the hints and the first failure.
    """
    tone, headline, list_cases = wording.summary(report)
    lines = "<br>".join(map(_text, headline.split("\n")))
    blocks = [f'<div style="font-size:90%;opacity:0.85">{_text(line)}</div>' for line in report.header]
    total, rows = wording.checklist(report)
    # Show the points beside the headline too, since an answer that fails many cases may still earn most.
    aside = f'<span style="margin-left:16px">{total}</span>' if rows else ""
    blocks.append(banner(tone, f'<strong role="status">{lines}</strong>{aside}'))
    blocks += [*_advice(report), under_hints]
    if list_cases:
        failures = wording.failures(report)
        blocks += [_failure(case, report.name, is_open=True) for case in failures[:1]]
        blocks.append(_checklist(total, rows))
        others = [
            _failure(case, report.name) if number < MAX_DETAILED else f"<div>{_title(case)}</div>"
            for number, case in enumerate(failures[1:], 1)
        ]
        passed = [f"<div>✔ {_text(case.name)}</div>" for case in report.cases if case.verdict == "passed"]
        blocks.append(_group(say("report.other-failures", number=len(others)), others))
        blocks.append(_group(say("report.passed-cases", number=len(passed)), passed))
    mark = f" {NO_POINTS}" if report.share is None else ""
    return (
        f'<div class="autograder-report tex2jax_ignore mathjax_ignore" lang="{say("language")}" '
        f'style="line-height:1.5;max-width:1100px"{mark}>{"".join(blocks)}</div>'
    )


def _advice(report: Report) -> list[str]:
    """A banner for each hint, and one that says why there are no points, if there are none."""
    banners = []
    for finding in report.diagnosis:
        label = f"💡 <strong>{_text(wording.hint_label(report, finding))}</strong>"
        banners.append(banner("hint", say("labelled", label=label, text=_text(finding.hint))))
    if sentence := wording.why_no_points(report):
        banners.append(banner("neutral", _text(sentence)))
    return banners


def _text(text: str) -> str:
    return escape(visible(text))


def banner(tone: str, content: str) -> str:
    """A coloured box around some HTML. `tone` is a key of TINTS."""
    tint = TINTS[tone]
    return (
        f'<div style="margin:6px 0;padding:8px 12px;border-radius:4px;border-left:5px solid rgb({tint});'
        f'background-color:rgba({tint},0.14)">{content}</div>'
    )


def fold(title: str, content: str, *, is_open: bool = False, on_toggle: str = "") -> str:
    """A section that opens when its title is clicked. The JavaScript `on_toggle` then runs, if given."""
    handler = f' ontoggle="{escape(on_toggle)}"' if on_toggle else ""
    return (
        f'<details{" open" if is_open else ""}{handler} style="margin:4px 0">'
        f'<summary style="cursor:pointer;display:list-item">{title}</summary>'
        f'<div style="margin:4px 0 8px 18px">{content}</div></details>'
    )


def _checklist(total: str, rows: list[wording.ChecklistRow]) -> str:
    if not rows:
        return ""
    table_rows = "".join(
        f'<tr style="background:none"><td style="{CELL}">{row.sign} {_text(row.title)}</td>'
        f'<td style="{CELL};text-align:right;white-space:nowrap">{row.points}</td>'
        f'<td style="{CELL}">{_text(row.why)}</td></tr>'
        for row in rows
    )
    table = f'<table style="width:auto;margin:0;font-size:inherit;table-layout:auto">{table_rows}</table>'
    return fold(f"<strong>{total}</strong>", table, is_open=any(row.why for row in rows))


def _group(title: str, items: list[str]) -> str:
    return fold(title, "".join(items)) if items else ""


def _title(case: CaseResult) -> str:
    return say("labelled", label=f"<strong>{wording.verdict(case)}</strong>", text=_text(case.name))


def _failure(case: CaseResult, name: str, *, is_open: bool = False) -> str:
    details = wording.details(case, name)
    blocks = [f"<div>{escape(sentence)}</div>" for sentence in details.sentences]
    if details.code:
        blocks.append(f'<pre style="{CODE}">{escape(details.code)}</pre>')
    for panels in filter(None, (details.panels, details.extra)):
        blocks.append(_row(panels))
    if case.figure:
        picture = b64encode(case.figure.encode()).decode()
        blocks.append(
            f'<img alt="{say("case.figure")}" style="max-width:100%;margin-top:4px" '
            f'src="data:image/svg+xml;base64,{picture}">'
        )
    return fold(_title(case), "".join(blocks), is_open=is_open)


def _row(panels: list[wording.Panel]) -> str:
    """Lay panels side by side.

    The last two, expected and obtained, stay together when a narrow page wraps.
    """
    drawn = [_panel(panel, language()) for panel in panels]
    pair = f'<div style="display:flex;flex:2 1 auto;max-width:100%">{"".join(drawn[-2:])}</div>'
    first = "".join(drawn[:-2])
    return f'<div style="display:flex;flex-wrap:wrap;margin-top:4px">{first}{pair}</div>'


# Cached, because a class's reports repeat the same inputs and expected outputs. `spoken` is the current
# language: it is unused here, and only keeps each language's results apart in the cache.
@lru_cache(maxsize=256)
def _panel(panel: wording.Panel, spoken: str) -> str:
    lines = []
    for before, marked, after in excerpt(panel.text, panel.mark):
        mark = "" if marked is None else f'<span style="{MARK}">{escape(marked) or "⏎"}</span>'
        lines.append(escape(before) + mark + escape(after))
    # A browser ignores a line end just after <pre>. Add one, so that a blank first line still shows.
    content = "\n" + ("\n".join(lines) if panel.text else f"<em>{say('panel.nothing')}</em>")
    return (
        '<div style="flex:1 1 auto;min-width:110px;max-width:100%;margin:0 8px 4px 0">'
        f'<div style="font-weight:bold;font-size:90%">{_text(panel.title)}</div>'
        f'<pre style="{CODE}">{content}</pre></div>'
    )
