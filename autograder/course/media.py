"""Choose between the wordings that a master gives for the screen and for paper.

{% screen %}Run the cell below.{% end %}
Give the result {% screen %}in the cell below{% paper %}on the line{% end %}.
"""

import re

from autograder.model import CannotGrade

WORDINGS = re.compile(
    r"(?=\{% (?:screen|paper) %\})"
    r"(?:\{% screen %\}(?P<screen>.*?))?(?:\{% paper %\}(?P<paper>.*?))?\{% end %\}",
    re.DOTALL,
)
MARKER = re.compile(r"\{% *(?:screen|paper) *%\}")


def worded_for(text: str, is_on_paper: bool) -> str:
    """A text with the wordings of one medium alone, and without the markers."""
    chosen = WORDINGS.sub(lambda found: found["paper" if is_on_paper else "screen"] or "", text)
    if left := MARKER.search(chosen):
        raise CannotGrade(f"{left[0]} needs a {{% end %}}, and a space inside each brace.")
    return chosen


def folded(title: str, markdown: str) -> str:
    """Markdown for the screen, of which only the `title`, in HTML, shows until the reader clicks on it."""
    return f"<details><summary>{title}</summary>\n\n{markdown}\n\n</details>"
