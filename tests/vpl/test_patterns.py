import ctypes
import locale
import platform

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.vpl.patterns import Pattern, PatternError, SlowPattern

SYNTAX = r"""
    a b A d 1 _ é . * + ? | ( ) ^ $ [ ] [^ - , { } {2} {1,2} {,1} {0} (a|b) (a*) [a-c] [^a] [Z-a]
    \1 \b \B \< \> \` \' \w \W \s \S \d \D \. \ [[:alpha:]] [:upper:] [.a.] [=a=]
"""
PIECES = [*SYNTAX.split(), "\n"]


@pytest.fixture(scope="module")
def glibc():
    """Searches as VPL does. Gives None for a pattern that does not compile."""
    if platform.libc_ver()[0] != "glibc":
        pytest.skip("the oracle is glibc's regcomp")
    library = ctypes.CDLL(None)

    def search(pattern, texts, ignore_case, multiline):
        compiled = ctypes.create_string_buffer(256)
        if library.regcomp(compiled, pattern, 1 | 2 * ignore_case | 4 * multiline):
            return None
        found = [library.regexec(compiled, text, 0, None, 0) == 0 for text in texts]
        library.regfree(compiled)
        return found

    previous = locale.setlocale(locale.LC_ALL)
    locale.setlocale(locale.LC_ALL, "C")
    yield search
    locale.setlocale(locale.LC_ALL, previous)


@settings(max_examples=1500)
@given(
    st.lists(st.sampled_from(PIECES), max_size=6).map("".join).map(str.encode),
    st.lists(st.text("abAdD1_é.]- \n", max_size=5).map(str.encode), min_size=4, max_size=4),
    st.booleans(),
    st.booleans(),
)
def test_agrees_with_glibc(glibc, pattern, texts, ignore_case, multiline):
    try:
        regex = Pattern(pattern, ignore_case=ignore_case, multiline=multiline)
        found = [regex.search(text) for text in texts]
    except PatternError:
        found = None
    assert found == glibc(pattern, texts, ignore_case, multiline)


@pytest.mark.parametrize(
    ("pattern", "text", "found"),
    [
        (r"[\d]", "\\", True),
        (r"[\d]", "1", False),
        (r"[]a]", "]", True),
        (r"a)", "a)", True),
        (r"^a+?$", "", True),
        (r"^(a|b)\1$", "bb", True),
        (r"^(a|b)\1$", "ab", False),
        (r"^yes$", "yes\n", False),
        (r"^yes$\s", "yes\n", True),
        (r"^b", "a\nb", False),
        (r"b", "a\0b", False),
    ],
)
def test_where_posix_differs_from_python(pattern, text, found):
    assert Pattern(pattern.encode()).search(text.encode()) is found


@pytest.mark.parametrize(
    "pattern", ["(?:a)", "*a", "a{", "a{2,1}", "[b-a]", "[[:mot:]]", r"(a)|\1", "[a", "a\\"]
)
def test_invalid_patterns(pattern):
    with pytest.raises(PatternError):
        Pattern(pattern.encode())


@pytest.mark.parametrize("pattern", ["(" * 5000, "a" + "*" * 5000])
def test_oversized_patterns_are_refused(pattern):
    with pytest.raises(PatternError):
        Pattern(pattern.encode())


@pytest.mark.parametrize("pattern", [b".*OK.*", b".*a{2}OK"])
def test_a_long_output_gets_its_verdict(pattern):
    assert not Pattern(pattern).search(b"a" * 250_000)
    assert Pattern(pattern).search(b"a" * 250_000 + b"OK")


def test_a_search_that_explodes_gives_no_verdict():
    with pytest.raises(SlowPattern):
        Pattern(rb"(.*)(.*)\1\2OK").search(b"a" * 250_000)
