"""Code that does not compile is mended into what its author meant. The samples are model-written."""

import ast
import io
import keyword
import random
import tokenize
import warnings

import pytest

from autograder.mending.syntax import syntax_repairs
from autograder.model import FaultKind

PROGRAM = '''\
import math

def distance(a, b):
    """La distance entre deux points."""
    total = 0
    for i in range(len(a)):
        total += (a[i] - b[i]) ** 2
    return math.sqrt(total)

def vote(voisins, k):
    comptes = {}
    for d, classe in sorted(voisins)[:k]:
        if classe in comptes and d >= 0:
            comptes[classe] = comptes[classe] + 1
        elif classe == "inconnue":
            continue
        else:
            comptes[classe] = 1
    return max(comptes, key=comptes.get)

exemples = [
    ([0, 1], "striee"),
    ([2, 3], "tachetee"),
]
point = [float(mot) for mot in input().split()]
voisins = [(distance(point, x), classe) for x, classe in exemples]
while len(voisins) > 3:
    voisins.pop()
print("Classe :", vote(voisins, 3))
'''


def applied(edits, code):
    for edit in edits:
        code = edit.apply(code)
    return code


def tree(code):
    return ast.dump(ast.parse(code))


def mended_trees(code):
    return [tree(applied(edits, code)) for edits in syntax_repairs(code)]


def faults(code):
    """The line and the kind of each edit of the likeliest repair."""
    found = []
    for edit in syntax_repairs(code)[0]:
        found.append((code.count("\n", 0, edit.at) + 1, edit.kind))
        code = edit.apply(code)
    return found


def compiles(code):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(code, "<test>", "exec")
        except SyntaxError:
            return False
    return True


SLIPS = [
    ("if x > 0  # positif\n    y = 1", "if x > 0:\n    y = 1"),
    ("if x = 0 and y = 1\n    y = 1", "if x == 0 and y == 1:\n    y = 1"),
    ("if x => 0 && y <= 1 || !z:\n    y = 1", "if x >= 0 and y <= 1 or not z:\n    y = 1"),
    ("while x <> 0;\n    i++", "while x != 0:\n    i += 1"),
    ("d = 2x + y² × 3", "d = 2 * x + y ** 2 * 3"),
    ("if a:\n    f()\nelse if b:\n    g()", "if a:\n    f()\nelif b:\n    g()"),
    ("if a:\n    f()\nelseif b:\n    g()", "if a:\n    f()\nelif b:\n    g()"),
    ("if a:\n    f()\nelse x > 3:\n    g()", "if a:\n    f()\nelif x > 3:\n    g()"),
    ("If a:\n    f()\nElse:\n    g()", "if a:\n    f()\nelse:\n    g()"),
    ("def f(x):\n    retrun x", "def f(x):\n    return x"),
    ("def f(x):\n    Return x", "def f(x):\n    return x"),
    ("f(x):\n    return x", "def f(x):\n    return x"),
    ("for i in range n:\n    f(i)", "for i in range(n):\n    f(i)"),
    ("for i range(n):\n    f(i)", "for i in range(n):\n    f(i)"),
    ("for class in c:\n    f(class)", "for class_ in c:\n    f(class_)"),
    ("ma liste = []\nprint(ma_liste)", "ma_liste = []\nprint(ma_liste)"),
    ("print('l'eau d'ici')", "print(\"l'eau d'ici\")"),
    ("print('l'eau')", 'print("l\'eau")'),
    ('print("bonjour)', 'print("bonjour")'),
    ("print(\"bonjour')", 'print("bonjour")'),
    ('print(bonjour")', 'print("bonjour")'),
    ("print(“a”, ‘b’, «\xa0c\xa0»)", 'print("a", "b", "c")'),
    ('print "a", x', 'print("a", x)'),
    ("a + b = total", "total = a + b"),
    ("comptes(i) = 0", "comptes[i] = 0"),
    ("x = [1 2 3 4 5 6]", "x = [1, 2, 3, 4, 5, 6]"),
    ("x = f(a; b)", "x = f(a, b)"),
    ("x = f(a[0))", "x = f(a[0])"),
    ("def f(x);\n    l  []", "def f(x):\n    l = []"),
    ("l = []\nl.appendl)", "l = []\nl.append(l)"),
    ("x = [1]\nx[0", "x = [1]\nx[0]"),
    ("form math import sqrt", "from math import sqrt"),
    ("d = |a['x'] - b| + |c|", "d = abs(a['x'] - b) + abs(c)"),
    ("x = f(a))", "x = f(a)"),
    ("x = f(a):", "x = f(a)"),
    ("x = a +\n    b", "x = a + b"),
    ("on calcule l'écart moyen\nx = 1", "x = 1"),
    ("// le total\nx = 1 // au tout début", "x = 1"),
    ('print(f"{x} et {y")', 'print(f"{x} et {y}")'),
    ('print(f"{len(x} mots")', 'print(f"{len(x)} mots")'),
    ('def f():\n    """Un mot.""\n    return 1', 'def f():\n    """Un mot."""\n    return 1'),
    ("def f():\n    # à faire\n", "def f():\n    pass"),
    ("def f(x):\ny = x\nreturn y", "def f(x):\n    y = x\n    return y"),
    ("def f(x):\n    y = x\nreturn y", "def f(x):\n    y = x\n    return y"),
    ("  x = 1\n  y = 2", "x = 1\ny = 2"),
    ("if a:\n    f()\n    else:\n    g()", "if a:\n    f()\nelse:\n    g()"),
    ("if a:\n    f()\n\tg()\n\th()", "if a:\n    f()\n    g()\n    h()"),
    ("if a\xa0:\n\xa0\xa0f('\xa0')", "if a:\n  f('\xa0')"),
    ("if (a) {\n    f()\n}", "if a:\n    f()"),
]


@pytest.mark.parametrize(("broken", "meant"), SLIPS)
def test_the_likeliest_repair_is_what_was_meant(broken, meant):
    assert mended_trees(broken)[:1] == [tree(meant)]


@pytest.mark.parametrize(
    ("broken", "alternatives"),
    [
        ("y = f(a + b", ["y = f(a + b)", "y = f(a) + b"]),
        ("y = a b", ["y = a * b", "y = a + b", "y = a, b"]),
        ("for x in l:\n    f()\n  g()", ["for x in l:\n    f()\n    g()", "for x in l:\n    f()\ng()"]),
        ("if a:\nf()\ng()", ["if a:\n    f()\ng()", "if a:\n    f()\n    g()"]),
    ],
)
def test_the_real_alternatives_are_offered(broken, alternatives):
    assert {tree(code) for code in alternatives} <= set(mended_trees(broken))


def test_an_edit_names_the_faulty_line_and_not_the_line_of_the_error():
    assert faults(PROGRAM.replace('"striee"),', '"striee",')) == [(22, FaultKind.SYNTAX)]
    assert faults(PROGRAM.replace("    total = 0", "total = 0")) == [(5, FaultKind.INDENTATION)]


def test_a_repeated_slip_takes_one_edit_for_each_line():
    headers = [number for number, line in enumerate(PROGRAM.split("\n"), 1) if line.endswith(":")]
    broken = PROGRAM.replace(":\n", "\n")
    assert faults(broken) == [(number, FaultKind.SYNTAX) for number in headers]
    assert mended_trees(broken)[0] == tree(PROGRAM)
    tabs = "if a:\n    f()\n\tg()\n\th()"
    assert faults(tabs) == [(3, FaultKind.INDENTATION), (4, FaultKind.INDENTATION)]


@pytest.mark.parametrize(
    "code",
    [
        "x = ",
        "if :\n    f()",
        "total = # à compléter",
        "for in :\n    f()",
        "return 1",
        "if x >",
        "total = total +",
        "x = ???",
        "x = 1",
        "",
    ],
)
def test_no_blank_is_filled_and_no_work_is_thrown_away(code):
    assert syntax_repairs(code) == []


@pytest.mark.parametrize(
    "code",
    [
        "(" * 5000,
        "x = (\n" * 100_000,
        "a b " * 5000,
        "-" * 20_000,
        "\0" * 3000,
        "'\ud800",
        "a" + ".a" * 9000 + " b",
    ],
    ids=range(7),
)
def test_hostile_code_has_no_repair(code):
    assert syntax_repairs(code) == []


def test_a_slip_on_hundreds_of_lines_is_mended():
    broken = "".join(f'print "ligne", {number}\n' for number in range(300))
    meant = "".join(f'print("ligne", {number})\n' for number in range(300))
    assert applied(syntax_repairs(broken)[0], broken) == meant


@pytest.mark.parametrize(
    "code", ["si le nombre est pair:\n    f()", "taux = bonnes réponses / nombre d'essais"]
)
def test_code_in_words_is_not_turned_into_a_comment(code):
    assert not any("#" in applied(edits, code) for edits in syntax_repairs(code))


def test_no_warning_leaks(recwarn):
    assert syntax_repairs('if x is 1\n    y = "\\d"')
    assert not recwarn


def with_slip(code, original_tokens, rng):
    """Some code after one slip: a sign or a keyword dropped, doubled or mistyped, or a line shifted."""
    lines = code.split("\n")
    token = rng.choice(original_tokens)
    (row, start), (_, end) = token.start, token.end
    line = lines[row - 1]
    if line != token.line.rstrip("\n"):
        return code
    if rng.random() < 0.2:
        lines[row - 1] = (
            " " * max(0, len(line) - len(line.lstrip()) + rng.choice([-4, -1, 2, 4])) + line.lstrip()
        )
        return "\n".join(lines)
    text = token.string
    if token.type == tokenize.STRING:
        typed = rng.choice([text[1:], text[:-1]])
    elif token.type == tokenize.NAME:
        typed = rng.choice([text.capitalize(), text[:-2] + text[-1] + text[-2], ""])
    else:
        mistyped = {")": "]", "]": ")", ":": ";", "==": "=", ",": ";"}.get(text, "")
        typed = rng.choice(["", "", text + text, mistyped])
    lines[row - 1] = line[:start] + typed + line[end:]
    return "\n".join(lines)


def damaged(code, slips, rng):
    """A right program after some slips, each of which stops it from compiling."""
    tokens = [
        token
        for token in tokenize.generate_tokens(io.StringIO(code).readline)
        if token.type in (tokenize.OP, tokenize.STRING) or keyword.iskeyword(token.string)
        if token.start[0] == token.end[0]
    ]
    broken = code
    while slips:
        seed = rng.random()
        worse = with_slip(broken, tokens, random.Random(seed))
        if worse != broken and not compiles(with_slip(code, tokens, random.Random(seed))):
            broken = worse
            slips -= 1
    return broken


@pytest.mark.parametrize(("slips", "share"), [(1, 0.95), (2, 0.85)])
def test_random_slips_are_undone(slips, share):
    rng = random.Random(slips)
    undone = 0
    for _ in range(100):
        broken = damaged(PROGRAM, slips, rng)
        versions = [applied(edits, broken) for edits in syntax_repairs(broken)]
        assert len(set(versions)) == len(versions) <= 30
        assert all(compiles(version) for version in versions)
        undone += any(tree(version) == tree(PROGRAM) for version in versions)
    assert undone >= 100 * share
