"""What the tests of the printed pages share: reading a page, and a small graded class."""

import re

from bs4 import BeautifulSoup

from tests.grading.copies import Copy, grade, moodle, new_course, recorded, write_zip

# A name that would end an element, a string of CSS or a style sheet, if it were not kept as text.
ODD_NAME = "Zoé \"</style><b>d'Arc\\"
GRADED_STAGE = "01_distances"


def read(page):
    return BeautifulSoup(page, "html.parser")


def text_of(page):
    """What a reader sees on paper, with plain spaces. Each line of code is on a line of its own."""
    body = read(page.replace("</div>", "\n</div>")).body
    for hidden in body.select("script, style, .screen-only"):
        hidden.decompose()
    return body.get_text().replace("\N{NO-BREAK SPACE}", " ")


def outside_addresses(page):
    """Everything that a page would load, or that leads to a file beside it."""
    soup = read(page)
    addresses = [each["src"] for each in soup.select("[src]")]
    addresses += [each["href"] for each in soup.select("[href]") if not each["href"].startswith("#")]
    for style in soup.select("style"):
        addresses += re.findall(r"(?:url\(|@import)\s*([^)]*)", style.get_text())
    return [address for address in addresses if not address.startswith("data:")]


def graded_class(folder):
    """Grade a right copy and a wrong one, in a new course. Returns them, as the record has them."""
    new_course(folder)
    wrong = Copy(GRADED_STAGE).solved().edit("distance_manhattan", "abs(y2 - y1)", "(y2 - y1)")
    write_zip(folder / "copies.zip", moodle({"Ana Juste": Copy(GRADED_STAGE).solved(), "Léo Faux": wrong}))
    done = grade(folder, GRADED_STAGE, "copies.zip")
    assert done.returncode == 0, done.stderr
    return list(recorded(folder, GRADED_STAGE).values())
