"""A copy is read outside any time limit, so reading must take time in proportion to its length."""

import time

import pytest

from autograder.notebook import Cell, headings
from autograder.recovery.written import PICTURE_LINK
from autograder.run.inspection import imported_modules

READINGS = {
    "open pictures": lambda: PICTURE_LINK.findall("![" * 100_000),
    "open links": lambda: PICTURE_LINK.findall("![a](" * 100_000),
    "blank lines": lambda: imported_modules("\n" * 200_000 + "x = 1"),
    "spaces in a heading": lambda: headings([Cell("markdown", "# a" + " " * 200_000 + "b")]),
}


@pytest.mark.parametrize("reading", READINGS)
def test_a_repeated_sign_is_read_at_once(reading):
    """Each takes a few milliseconds, and took a minute or more in quadratic time."""
    start = time.process_time()
    READINGS[reading]()
    assert time.process_time() - start < 2
