"""Read the files of one copy, and sort them into notebooks, programs, data and the rest."""

import re
from dataclasses import dataclass, field, replace

from autograder.intake.archives import MEGABYTE, NOTEBOOK_NAME, Entry, Ungradable, with_zips_opened
from autograder.intake.platforms import holds_a_class
from autograder.messages import say
from autograder.name_line import with_name_commented
from autograder.notebook import MOST_CODE, NotANotebook, Notebook, as_text, read_notebook, read_text_notebook
from autograder.recovery.answers import Script
from autograder.run.inspection import parse
from autograder.run.languages import CODE_SUFFIXES

MOST_NOTEBOOKS = 100
# What a student's cells may read beside their notebook.
DATA_SUFFIXES = (".csv", ".json", ".txt")
# A line that a notebook has, and that no program has.
NOTEBOOK_LINE = re.compile(r"^(TestSuite\(|%%writefile )", re.MULTILINE)


@dataclass
class Contents:
    """The files of a copy, by kind.

    `scripts` are its files of code. `others` are all those that hold no code, and `data` the ones among them
    that its code may read. `failures` say why some files could not be read. `files` are all of them.
    """

    notebooks: list[tuple[Entry, Notebook]] = field(default_factory=list)
    scripts: list[Script] = field(default_factory=list)
    data: list[Script] = field(default_factory=list)
    others: list[Entry] = field(default_factory=list)
    failures: list[Ungradable] = field(default_factory=list)
    files: list[Entry] = field(default_factory=list)


def read_contents(entries: list[Entry]) -> Contents:
    """Read a copy's files, with its zips opened. Raises Ungradable where the whole copy is past a limit."""
    files, failures = with_zips_opened(entries)
    if holds_a_class(file.path for file in files):
        raise Ungradable(say("copy.holds-a-class"))
    contents = Contents(failures=failures, files=files)
    for entry in files:
        try:
            _add_file(entry, contents)
        except NotANotebook as failure:
            contents.failures.append(Ungradable(failure.args[0]))
        except Ungradable as failure:
            contents.failures.append(failure)
        if len(contents.notebooks) > MOST_NOTEBOOKS:
            raise Ungradable(say("copy.too-many-notebooks", most=MOST_NOTEBOOKS))
    return contents


def _add_file(entry: Entry, contents: Contents) -> None:
    """Add a file to `contents`. What it holds counts more than its suffix, which students change."""
    is_named_notebook = bool(NOTEBOOK_NAME.search(entry.name))
    may_be_text = is_named_notebook or entry.suffix in (*CODE_SUFFIXES, *DATA_SUFFIXES, ".md", "")
    if not may_be_text or (entry.suffix == ".csv" and entry.size > MEGABYTE):
        contents.others.append(entry)
        return
    data = entry.read()
    if _has_cells(data) or (is_named_notebook and not _is_python_script(data)):
        contents.notebooks.append((entry, read_notebook(data, entry.label)))
        return
    # The entry is sent to a worker process, which cannot be sent the open archive that `load` refers to.
    entry = Entry(entry.path, entry.size, entry.modified)
    if is_named_notebook or entry.name.lower().endswith(".py.txt"):
        entry = replace(entry, path=(*entry.path[:-1], entry.name.partition(".")[0] + ".py"))
    if entry.suffix in (".py", ".md") and NOTEBOOK_LINE.search(text := as_text(data)):
        text = with_name_commented(text) if entry.suffix == ".py" else text
        contents.notebooks.append((entry, read_text_notebook(text, entry.suffix, entry.label)))
    elif entry.suffix not in CODE_SUFFIXES:
        contents.others.append(entry)
        if len(data) <= MEGABYTE:
            contents.data.append(Script(entry, data))
    elif len(data) > MOST_CODE:
        raise Ungradable(say("notebook.too-much-code", file=entry.label, most=MOST_CODE))
    else:
        contents.scripts.append(Script(entry, data))


def _has_cells(data: bytes) -> bool:
    return as_text(data[:200]).lstrip().startswith("{") and b'"cells"' in data and b'"cell_type"' in data


def _is_python_script(data: bytes) -> bool:
    """Whether a file is Python that calls or defines something. JSON compiles too, but starts otherwise."""
    starts_as_code = re.match(r"[#\w\"']", as_text(data[:200]).lstrip())
    if not starts_as_code or len(data) > MOST_CODE or b"(" not in data:
        return False
    return parse(as_text(data)) is not None
