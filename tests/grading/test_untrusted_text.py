"""Whatever a student's process or a student's prose says, it stays data."""

from contextlib import suppress
from html.parser import HTMLParser
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st
from nbconvert.filters import markdown2html

from autograder.gradebook.autograded import WORD_JOINER, inert
from autograder.model import CannotGrade, Outcome
from autograder.run.kernel import MOST_HANGS, Kernel
from autograder.run.plan import Event, RunCell, RunCheck

PIECES = [
    "<",
    ">",
    "script",
    "img src=x",
    "a",
    "/",
    "!",
    "[",
    "]",
    "(",
    ")",
    ":",
    "`",
    "$",
    "\\",
    "\n",
    " ",
    "&lt;",
]
DATA = st.sampled_from(
    [0, "x", [], [1], {"../x": 1}, None, Outcome().to_json(), Outcome("timeout").to_json()]
)
EVENTS = st.lists(
    st.tuples(
        st.sampled_from(["began", "outcome", "uses", "files", 1]), st.integers(0, 3), st.integers(), DATA
    )
)


@given(st.lists(st.sampled_from([*PIECES, "<img src=x>", "![a](b)", "[a]: b\n\n[a]"])).map("".join))
def test_a_written_answer_makes_no_live_element(text):
    tags = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed(markdown2html(inert(text)))
    assert tags <= {"p", "br", "code", "pre", "blockquote", "div", "span"}
    assert inert(text).replace(WORD_JOINER, "") == text


@given(EVENTS, st.sampled_from(["finished", "crashed", "timeout", "limit"]))
def test_forged_events_cannot_keep_a_copy_running(lines, status):
    rounds, events = [], []
    for line in lines:
        with suppress(ValueError):
            events.append(Event.from_json(list(line)))

    def run(files, plan):
        rounds.append(plan)
        assert len(rounds) <= MOST_HANGS + 3
        told = [event for event in events if event.action < len(plan.actions)]
        return [*told, Event("stopped", 0, len(rounds) % 3, Outcome(status))]

    actions = [RunCell("a"), RunCheck("a"), RunCell("b"), RunCheck("b")]
    with suppress(CannotGrade):
        results = Kernel(SimpleNamespace(run=run), {}, ()).run(actions)
        assert [len(result.outcomes) for result in results[1::2]] == [1, 1]
    assert not any("../x" in event.files for event in events)
