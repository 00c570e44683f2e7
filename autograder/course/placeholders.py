"""Fill in the `{{ EXPRESSION }}` placeholders of a master that is composed or has variants."""

import re
from collections.abc import Mapping

from autograder.model import CannotGrade

# The spaces are required, so that LaTeX's `x^{{2}}` and an f-string's `{{x}}` are left alone.
PLACEHOLDER = re.compile(r"\{\{ (.+?) \}\}")


def filled_in(text: str, values: Mapping[str, object]) -> str:
    """The text with each placeholder replaced by the value of its Python expression."""

    def evaluate(placeholder: re.Match[str]) -> str:
        try:
            return str(eval(placeholder[1], dict(values)))
        except Exception as error:
            raise CannotGrade(f"{placeholder[0]} raises {error!r}") from None

    return PLACEHOLDER.sub(evaluate, text)
