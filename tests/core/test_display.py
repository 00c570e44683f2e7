from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from autograder.judge import judge
from autograder.model import Casebook, Crash, Outcome, ProgramCase
from autograder.report import report_of as judged_report
from autograder.show.html import render_html
from autograder.show.text import render_text

OUR_TAGS = {"div", "strong", "details", "summary", "pre", "span", "em", "br"}
hostile = st.lists(
    st.text(max_size=5) | st.sampled_from(["<script>", "</pre><img src=x>", "\x1b[2J", "\udcff", "\n", '"']),
    max_size=6,
).map("".join)


def report_of(expected, *outcomes, name="cas"):
    return judged_report(
        judge(Casebook("p", [ProgramCase(name, "1\n", (expected,))] * len(outcomes)), outcomes)
    )


def test_what_a_student_reads():
    assert render_text(report_of("a\n1 0", Outcome(stdout="a\n1\xa00 \n"), Outcome(stdout="b"))) == (
        "❌ 0/2 cas réussi.\n"
        "\n"
        "✘ résultat faux : cas\n"
        "  Ligne 2 : « 1⍽0 » au lieu de « 1 ».\n"
        "  Entrée :\n"
        "    | 1\n"
        "  Attendu :\n"
        "    | a\n"
        "    | 1 0\n"
        "      ^\n"
        "  Obtenu :\n"
        "    | a\n"
        "    | 1⍽0·\n"
        "      ^^^\n"
        "\n"
        "✘ résultat faux : cas"
    )


def test_what_a_student_reads_of_code_that_does_not_end():
    lines = render_text(report_of("a", Outcome(stdout="b"), Outcome("timeout"))).split("\n")
    assert lines[1].startswith("💡 Piste : Dans un cas, votre code a dû être arrêté avant sa fin.")
    assert (lines[3], lines[-1]) == ("✘ trop long : cas", "✘ résultat faux : cas")


def test_the_first_failure_alone_is_open():
    page = BeautifulSoup(
        render_html(report_of("a", *(Outcome(stdout=text) for text in "abc"))), "html.parser"
    )
    (opened,) = page.select("details[open]")
    assert [mark.text for mark in opened.select("pre span")] == ["a", "b"]


def test_a_crash_shows_the_students_line(check):
    assert "double.py, ligne 2 : print([n][n])" in str(check("n = int(input())\nprint([n][n])"))


def test_a_late_difference_in_a_long_output_is_in_view():
    lines = [f"ligne {number}" for number in range(5000)]
    text = render_text(report_of("\n".join(lines), Outcome(stdout="\n".join(lines).replace("4321", "oups"))))
    assert "| ligne oups" in text
    assert len(text) < 2000


@given(hostile)
def test_student_text_stays_text(text):
    crash = Outcome("crashed", text, text, 1, Crash(text, text, text, 1, text), (text,))
    report = report_of("attendu", Outcome(stdout=text, stderr=text), crash, name=text)
    html = render_html(report)
    assert {tag.name for tag in BeautifulSoup(html.encode(), "html.parser").find_all()} <= OUR_TAGS
    assert b"\x1b" not in render_text(report).encode()
