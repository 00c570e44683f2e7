"""The direction of imports, and the catalogue of sentences."""

import ast
import gettext
import io
import re
from pathlib import Path

import pytest
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

import autograder

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "autograder"
STUDENT_SIDE = [
    "values",
    "model",
    "messages",
    "retelling",
    "forms",
    "run",
    "vpl",
    "casebook",
    "notebook",
    "judge",
    "diagnosis",
    "score",
    "show",
    "suite",
]
LAYERS = [*STUDENT_SIDE, "course", "authoring", "gradebook", "grade", "desk", "export", "cli", "__main__"]
MODULES = [path for path in sorted(PACKAGE.rglob("*.py")) if path != PACKAGE / "__init__.py"]
CATALOGUE = PACKAGE / "locale/fr/LC_MESSAGES/autograder.po"


def layer(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imports(path):
    """Dotted names, with those imported inside functions."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def texts(path):
    tree = ast.parse(path.read_bytes())
    return [
        node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]


def test_each_part_imports_only_from_those_above_it():
    upward = [
        (path.name, name)
        for path in MODULES
        for name in imports(path)
        if name.startswith("autograder.") and LAYERS.index(name.split(".")[1]) > LAYERS.index(layer(path))
    ]
    assert upward == []


def test_the_grader_knows_nothing_of_the_course():
    assert [
        path for path in MODULES for name in imports(path) if name.startswith(("voisins", "exercises"))
    ] == []


def test_the_course_uses_the_graders_public_names_alone():
    used = {
        name
        for path in ROOT.glob("voisins/**/*.py")
        for name in imports(path)
        if name.startswith("autograder")
    }
    assert all(getattr(autograder, name) for name in autograder.__all__)
    assert used and used <= {f"autograder.{name}" for name in autograder.__all__}


@pytest.fixture(scope="module")
def catalogue():
    with CATALOGUE.open("rb") as file:
        return read_po(file, locale="fr")


def test_the_compiled_catalogue_is_up_to_date(catalogue):
    compiled = io.BytesIO()
    write_mo(compiled, catalogue)
    fresh, committed = (
        gettext.GNUTranslations(io.BytesIO(content))._catalog
        for content in (compiled.getvalue(), CATALOGUE.with_suffix(".mo").read_bytes())
    )
    assert {**fresh, "": ""} == {**committed, "": ""}


def test_every_id_has_a_sentence_and_every_sentence_is_said(catalogue):
    known = {message.id[0] if message.pluralizable else message.id for message in catalogue} - {""}
    families = {key.partition(".")[0] for key in known}
    said = {text for path in MODULES for text in texts(path)}
    for page in [*PACKAGE.rglob("*.html"), *PACKAGE.rglob("*.js")]:
        said |= set(re.findall(r'"([\w.-]+)"', page.read_text("utf-8")))
    # An id may be made of a prefix and a value, such as a verdict.
    prefixes = tuple(text for text in said if text.endswith(".") and text.partition(".")[0] in families)
    ids = {
        text
        for text in said
        if re.fullmatch(r"[a-z]+(\.[\w-]+)+", text) and text.partition(".")[0] in families
    }
    assert {
        text for text in ids - known if not text.endswith((".html", ".csv", ".json", ".py", ".txt"))
    } == set()
    assert {key for key in known - said if not key.startswith(prefixes)} == set()


def test_no_french_sentence_is_left_in_the_code():
    # Moodle's own column names are a format.
    allowed = ("worksheet.py",)
    french = [
        (path.name, text)
        for path in MODULES
        for text in texts(path)
        if path.name not in allowed and re.search(r"[a-z][éèêàç]|[éèêàç][a-z]|\b[Vv]otre\b", text)
    ]
    assert french == []
