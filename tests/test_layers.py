"""The direction of imports, and the catalogue of sentences."""

import ast
import gettext
import io
import re
from functools import cache
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

import autograder
from autograder.messages import LANGUAGES, LOCALES

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "autograder"
STUDENT_SIDE = [
    "objects",
    "values",
    "model",
    "messages",
    "locale",
    "disk",
    "forms",
    "run",
    "vpl",
    "fetching",
    "subject",
    "casebook",
    "program_files",
    "notebook",
    "name_line",
    "closed_cell",
    "judge",
    "evidence",
    "mending",
    "diagnosis",
    "score",
    "report",
    "show",
    "suite",
    "trying",
]
LAYERS = [
    *STUDENT_SIDE,
    "options",
    "explaining",
    "course",
    "authoring",
    "intake",
    "recovery",
    "marking",
    "gradebook",
    "results",
    "grade",
    "export",
    "lab_extension",
    "classroom",
    "desk",
    "cli",
    "__main__",
]
MODULES = [path for path in sorted(PACKAGE.rglob("*.py")) if path != PACKAGE / "__init__.py"]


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


def po_files(code):
    return sorted(LOCALES.glob(f"{code}/LC_MESSAGES/*.po"))


@cache
def catalogue(path):
    with path.open("rb") as file:
        return read_po(file)


def sentences(code):
    """By id: the sentence, or its singular and its plural. gettext leaves out one that is marked fuzzy."""
    messages = [message for path in po_files(code) for message in catalogue(path)]
    messages = [message for message in messages if message.id and not message.fuzzy]
    return {
        (each.id[0] if each.pluralizable else each.id): each.string if each.pluralizable else (each.string,)
        for each in messages
    }


def blanks(text):
    return {blank for _, blank, _, _ in Formatter().parse(text) if blank is not None}


def test_each_catalogue_is_of_a_language_on_offer():
    assert {folder.name for folder in LOCALES.iterdir() if po_files(folder.name)} == set(LANGUAGES)


@pytest.mark.parametrize("path", po_files("*"), ids=lambda path: f"{path.parts[-3]}/{path.stem}")
def test_the_compiled_catalogue_is_up_to_date(path):
    compiled = io.BytesIO()
    write_mo(compiled, catalogue(path))
    fresh, committed = (
        gettext.GNUTranslations(io.BytesIO(content))
        for content in (compiled.getvalue(), path.with_suffix(".mo").read_bytes())
    )
    assert {**fresh._catalog, "": ""} == {**committed._catalog, "": ""}
    assert fresh.info()["plural-forms"] == committed.info()["plural-forms"]


@pytest.mark.parametrize("code", LANGUAGES[1:])
def test_every_sentence_is_translated_with_the_same_forms_and_blanks(code):
    french, translated = sentences("fr"), sentences(code)
    assert french.keys() ^ translated.keys() == set()
    assert [key for key in french if not all(translated[key])] == []
    assert [key for key in french if [*map(blanks, french[key])] != [*map(blanks, translated[key])]] == []
    is_long = re.compile(r"[^\W\d]+ [^\W\d]+ [^\W\d]+").search
    assert [key for key in french if french[key] == translated[key] and is_long(french[key][0])] == []


@pytest.mark.parametrize("code", ["en", "pt"])
def test_no_translation_keeps_french_punctuation(code):
    french = re.compile(r"[«»]|[\w}][ \xa0\u202f][:;?!](\s|$)")
    assert [key for key, forms in sentences(code).items() if any(map(french.search, forms))] == []


def test_every_id_has_a_sentence_and_every_sentence_is_said():
    known = set(sentences("fr"))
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
    ids -= {f"list.{method}" for method in dir(list)}
    assert {
        text
        for text in ids - known
        if not text.endswith((".html", ".csv", ".db", ".json", ".py", ".txt", ".zip"))
    } == set()
    assert {key for key in known - said if not key.startswith(prefixes)} == set()


def test_no_french_sentence_is_left_in_the_code():
    # Moodle's own column names are a format, and so are the labels that students type before their names.
    allowed = ("worksheet.py", "name_line.py")
    french = [
        (path.name, text)
        for path in MODULES
        for text in texts(path)
        if path.name not in allowed and re.search(r"[a-z][éèêàç]|[éèêàç][a-z]|\b[Vv]otre\b", text)
    ]
    assert french == []
