"""Turn a teacher's text cell into HTML. As in Jupyter, and unlike a comment on a copy, its HTML is obeyed."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import mistune
from markupsafe import Markup

from autograder.export.paper.listings import listing, printed_text
from autograder.export.paper.maths import formula
from autograder.export.paper.pictures import with_pictures_inside
from autograder.notebook import Cell
from autograder.results.pages import spaced

# What follows the three backticks of a block that is run, and whose result is printed in its place.
RUN = "python run"
# In "from $5 to $10", the space before the second dollar tells that there is no formula.
FORMULA = r"\$\$(?P<displayed>[^$]+)\$\$|\$(?P<inline>[^$`\s](?:[^$`\n]*[^$`\s])?)\$"
# How many characters of a table fit across a sheet, and what a column's borders count for.
TABLE_WIDTH = 85
LARGE_TABLE_WIDTH = 46
COLUMN_BORDERS = 2

Token = dict[str, Any]


class _Renderer(mistune.HTMLRenderer):
    """Renders Markdown for a page that stands alone. `results` replace the blocks to run, by their code."""

    def __init__(self, results: Mapping[str, Markup], is_large: bool) -> None:
        super().__init__(escape=False, allow_harmful_protocols=True)
        self._results, self._is_large = results, is_large

    def text(self, text: str) -> str:
        # In a title, "(2 points)" stays on one line.
        return super().text(spaced(re.sub(r"(\([\d.,]+) (?=\w)", "\\1\N{NO-BREAK SPACE}", text)))

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """Keep a link to the web alone: the notebooks are not beside the page."""
        return super().link(text, url, title) if re.match(r"https?:|mailto:", url) else text

    def block_code(self, code: str, info: str | None = None) -> str:
        if info == RUN and code in self._results:
            return str(self._results[code])
        language = (info or "text").split()[0]
        return str(printed_text(code) if language == "text" else listing(code, language))

    def formula(self, tex: str, is_displayed: bool) -> str:
        return str(formula(html.unescape(tex), is_displayed=is_displayed, is_upright=self._is_large))

    def render_token(self, token: Token, state: mistune.BlockState) -> str:
        render = super().render_token
        if token["type"] != "table":
            return render(token, state)
        width = LARGE_TABLE_WIDTH if self._is_large else TABLE_WIDTH
        return "".join(render(table, state) for table in _narrow_tables(token, width))


def prose(cell: Cell, folder: Path, *, is_large: bool, results: Mapping[str, Markup] | None = None) -> Markup:
    """A text cell as HTML. Its pictures are in `folder`, and `results` are those of its `code_to_run`."""
    reader = mistune.create_markdown(
        renderer=_Renderer(results or {}, is_large), plugins=["table", "strikethrough"]
    )
    reader.inline.register("formula", FORMULA, _read_formula, before="link")
    return Markup(with_pictures_inside(str(reader(cell.source)), cell, folder))


def code_to_run(cell: Cell) -> list[str]:
    """The code of each block of a text cell that opens with "```python run"."""
    tokens, _ = mistune.create_markdown(renderer=None).parse(cell.source)
    blocks = (token for token in _walk(tokens) if token["type"] == "block_code")
    return [token["raw"] for token in blocks if token.get("attrs", {}).get("info") == RUN]


def _read_formula(_parser: object, found: re.Match[str], state: mistune.InlineState) -> int:
    tex = found["displayed"] or found["inline"]
    state.append_token({"type": "formula", "raw": tex, "attrs": {"is_displayed": bool(found["displayed"])}})
    return found.end()


def _walk(tokens: Any) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from _walk(token.get("children", ()))


def _narrow_tables(table: Token, width: int) -> list[Token]:
    """Cut a table that is wider than `width` characters into several, which all repeat its first column."""
    head, body = table["children"]
    rows = [head, *body["children"]]
    widths = [_least_width(column) for column in zip(*(row["children"] for row in rows), strict=False)]
    groups = [[0]]
    for column in range(1, len(widths)):
        if len(groups[-1]) > 1 and sum(widths[each] for each in [*groups[-1], column]) > width:
            groups.append([0])
        groups[-1].append(column)
    tables = []
    for group in groups:
        new_head, *new_rows = ({**row, "children": [row["children"][at] for at in group]} for row in rows)
        tables.append({**table, "children": [new_head, {**body, "children": new_rows}]})
    return tables


def _least_width(column: Sequence[Token]) -> int:
    """The width that a column needs so that none of its words is cut."""
    words = (word for token in _walk(column) for word in token.get("raw", "").split())
    return max(map(len, words), default=0) + COLUMN_BORDERS
