"""Link the answers that are the same code, once the usual disguises are taken off.

However many students share such code, they are linked: their number does not tell it from a natural answer.
Its length does, and how differently the other students wrote theirs.
"""

import builtins
import keyword
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from autograder.course.slots import Role
from autograder.course.wording import code_tokens, words
from autograder.results.alike.links import MASTER, CellAnswers, Link, master_text
from autograder.run.comments import without_comments

# Lengths of code, in tokens beyond the stub's. From LONG on, code is never the same by chance. It often is
# below MEDIUM for a function, and below SHORT for a program.
SHORT, MEDIUM, LONG = 35, 50, 100
# Between those, code is natural if this share of the other answers come near it, when there are enough.
USUAL_SHARE, FEWEST_OTHERS = 0.4, 5
# To come near some code is to differ from it in at most this share of the tokens.
NEAR_SHORT_CODE, NEAR_MEDIUM_CODE = 0.4, 0.12
# There are many more ways to be wrong than to be right, so this length is enough for failing code.
SHORTEST_FAILING = 30
# Failing code that even has the same names needs less again, unless a statement gave it most of them.
SHORTEST_IDENTICAL_FAILING = {Role.PROGRAM: 6, Role.CODE: 20}

WRITEFILE = re.compile(r"\A%%writefile +(.*)")
IMPORT = re.compile(r"^[ \t]*(?:import|package|using|#include|from [\w.]+ import)\b[^;\n]*", re.MULTILINE)
# In C, Java and JavaScript, these words can be added, moved or changed without touching the computation.
DECLARING_WORD = (
    r"(?:public|private|static|final|const|var|let|auto|void|unsigned"
    r"|int|long|short|float|double|char|bool|boolean|String)"
)
_EMPTY_VARIABLE = r"""\w+(?:\s*=\s*(?:0[.0]*[fd]?|""|null))?"""
EMPTY_DECLARATION = re.compile(
    rf"(?<![(\w])(?:{DECLARING_WORD}\s+){{1,4}}{_EMPTY_VARIABLE}(?:\s*,\s*{_EMPTY_VARIABLE})*\s*;"
)
MAIN_HEADING = re.compile(r"\bmain\s*\([^)]{0,80}\)")
PUNCTUATION = {";", "{", "}"}

Code = tuple[str, ...]


def links_by_code(question: CellAnswers) -> Iterator[Link]:
    """Link the students who have the same code for a question, with the master if it has that code too."""
    if question.is_prose:
        return
    slot = question.slot
    given_length = length_of(undisguised(slot.released))
    codes = [undisguised(text) for text in question.texts.values()]
    authors_by_code = defaultdict(list)
    for author, code in zip(question.texts, codes, strict=True):
        authors_by_code[code].append(author)
    header = f"%%writefile {slot.master.written_file}\n" if slot.master.written_file else ""
    authors_by_code[undisguised(header + master_text(slot))].append(MASTER)

    for code, authors in authors_by_code.items():
        own_length = length_of(code) - given_length
        failing = [author for author in authors if author in question.failing]
        if len(authors) > 1 and not _is_natural(code, own_length, slot.role, codes):
            yield Link(slot.name, authors, shares_a_fault=len(failing) > 1)
        elif len(failing) > 1 and own_length >= SHORTEST_FAILING:
            yield Link(slot.name, failing, shares_a_fault=True)
        elif own_length >= SHORTEST_IDENTICAL_FAILING[slot.role]:
            by_wording = defaultdict(list)
            for author in failing:
                by_wording[tuple(code_tokens(WRITEFILE.sub("", question.texts[author])))].append(author)
            yield from (
                Link(slot.name, same, shares_a_fault=True) for same in by_wording.values() if same[1:]
            )


def _is_natural(code: Code, own_length: int, role: Role, all_codes: Sequence[Code]) -> bool:
    """Whether students who work apart may well end with this same code."""
    if own_length >= LONG:
        return False
    others = [other for other in all_codes if other != code]
    if own_length >= MEDIUM:
        reach = NEAR_MEDIUM_CODE
    elif own_length >= SHORT and role is Role.PROGRAM and len(others) >= FEWEST_OTHERS:
        reach = NEAR_SHORT_CODE
    else:
        return True
    near = sum(Levenshtein.normalized_distance(code, other) <= reach for other in others)
    return len(others) >= FEWEST_OTHERS and near >= USUAL_SHARE * len(others)


def undisguised(text: str) -> Code:
    """The tokens of some code, without its comments, layout, imports, declarations and choice of names.

    Each name becomes a number, in order of first use, so that it still shows which value goes where.
    """
    header = WRITEFILE.match(text)
    code = IMPORT.sub("", without_comments(WRITEFILE.sub("", text)))
    if header and not header[1].strip().lower().endswith(".py"):
        code = EMPTY_DECLARATION.sub("", MAIN_HEADING.sub("", code))
        code = re.sub(rf"\b{DECLARING_WORD}\b", "", code)
    tokens = [token for token in code_tokens(code) if token not in PUNCTUATION]
    numbers: dict[str, str] = {}
    plain = []
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        # A student may well name a variable `sum` or `input`, so a built-in counts only where it is called.
        is_known = keyword.iskeyword(token) or (token in vars(builtins) and following == "(")
        if token[0] in "\"'":
            plain.append('"' + " ".join(re.findall(r"\w+|[^\w\s]", token[1:-1])))
        elif token.isidentifier() and not is_known:
            plain.append(numbers.setdefault(token, f"#{len(numbers)}"))
        else:
            plain.append(token)
    return tuple(plain)


def length_of(code: Code) -> int:
    """How much some undisguised code says. A parenthesis says nothing, and a string as much as its words."""
    return sum(1 + len(words(token)) if token[0] == '"' else token not in "()" for token in code)
