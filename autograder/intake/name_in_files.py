"""Read the name that a student typed in their files, before anything else is known of those."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from autograder.intake.archives import NOTEBOOK_NAME, Entry, Ungradable, with_zips_opened
from autograder.intake.names import may_be_one_person
from autograder.name_line import typed_name
from autograder.notebook import Cell, NotANotebook, as_text, read_notebook
from autograder.run.languages import PROGRAM_SUFFIXES

# A student may hand in a whole clone of the course, of which only some files are read.
MOST_FILES_READ = 100


def name_in_files(entries: Iterable[Entry]) -> str:
    """The name at the top of a copy's notebooks or, if they give none, of its programs.

    It is "" if the files give the names of two people, since one of them may be a classmate's.
    """
    try:
        files, _ = with_zips_opened(entries)
    except Ungradable:
        return ""
    notebooks = [entry for entry in files if NOTEBOOK_NAME.search(entry.name)]
    programs = [entry for entry in files if entry.suffix in PROGRAM_SUFFIXES]
    names = _names_in(notebooks) or _names_in(programs)
    fullest = max(names, key=len, default="")
    return fullest if all(may_be_one_person(name, fullest) for name in names) else ""


def _names_in(files: Sequence[Entry]) -> list[str]:
    """The names that these files give. One that cannot be read is reported later, with its copy."""
    names = []
    for entry in files[:MOST_FILES_READ]:
        with suppress(Ungradable, NotANotebook):
            if NOTEBOOK_NAME.search(entry.name):
                names.append(typed_name(read_notebook(entry.read(), entry.label).cells))
            else:
                names.append(typed_name([Cell("code", as_text(entry.read()))]))
    return [name for name in names if name]
