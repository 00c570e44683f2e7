"""Tell whether a folder that no platform laid out holds one student's files or a whole class.

Names decide. A student's files keep the course's names, while a class's files bear the students' names.
A download from the course's site lists its own files, so those may have any name.
A download that bears its student's name, as in `DUPONT Jean - homework.ipynb`, is theirs wherever it lies.
"""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from autograder.intake.archives import NOTEBOOK_NAME, UNLISTED, Entry, Ungradable, stem_of
from autograder.intake.handouts import Handouts
from autograder.intake.names import COPY_NUMBER, name_words
from autograder.messages import unaccented
from autograder.notebook import as_text
from autograder.run.languages import PROGRAM_SUFFIXES

CAPYTALE_REPORT = ("rapport.txt",)
# The site puts this file in the zip of a student's work. See export/site/web/download.js.
SITE_INDEX = ("autograder-site.json",)
# The site puts this between a student's name and their download's. See export/site/web/student-name.js.
NAME_SEPARATOR = " - "
# What editors and hurried students call a file or a folder.
GENERIC_NAME = re.compile(
    r"(untitled|notebook|main|archive|copy|homework|assignment|submission|make-up"
    r"|travail|devoir|copie|rattrapage|trabalho|tarefa|entrega|arquivo|segunda chamada)[ _-]?\d*",
    re.IGNORECASE,
)
# What a student calls a part of their own work, such as a folder of code or a draft. Accents are left out.
PART_OF_A_COPY = re.compile(
    r"((code|codigo|src|lib|script|python|program|programme|programa|fonte|module|util|outil|tool|helper"
    r"|draft|brouillon|rascunho|essai|old|backup)s?|tests|v\d+|version ?\d+)[ _-]?\d*",
    re.IGNORECASE,
)
# A line with which code brings in another file, in one of the supported languages or in a notebook.
LOADING_LINE = re.compile(r"\b(import|import_module|include|require|source|exec|open)\b|^\s*(%run|%load|!)")


def is_work(entry: Entry) -> bool:
    """Whether a file may hold answers: a notebook, a program, a zip, or what could not be listed."""
    return entry.suffix in (*PROGRAM_SUFFIXES, ".zip") or is_notebook(entry) or entry.name == UNLISTED


def is_notebook(entry: Entry) -> bool:
    return bool(NOTEBOOK_NAME.search(entry.name))


def is_generic(name: str, handouts: Handouts) -> bool:
    """Whether a name could be any student's: one of the course's files, or a word such as `Untitled`."""
    stem = re.sub(r"-Copy\d+$", "", COPY_NUMBER.sub("", name))
    return handouts.has_file(stem) or bool(GENERIC_NAME.fullmatch(stem))


def name_prefix(stem: str, handouts: Handouts) -> str:
    """The student's name that stands before a generic one, as in `DUPONT Jean - homework (1)`, or ""."""
    parts = stem.split(NAME_SEPARATOR)
    for count in range(1, len(parts)):
        prefix, rest = NAME_SEPARATOR.join(parts[:count]).strip(), NAME_SEPARATOR.join(parts[count:])
        # Windows adds " - Copy" to a duplicate, so `homework - Copy` is nobody's, and may follow a name.
        if is_generic(rest, handouts) or all(is_generic(part, handouts) for part in parts[count:]):
            # A class, such as "1G3", has no word of letters alone.
            is_a_name = any(map(str.isalpha, name_words(prefix))) and not is_generic(prefix, handouts)
            return prefix if is_a_name else ""
    return ""


def loaded_names(code: str, suffix: str) -> set[str]:
    """The words with which code may name the files and the folders that it uses."""
    lines = code.split("\n")
    # Java uses the classes of its own folder with no import.
    if suffix != ".java":
        lines = [line for line in lines if LOADING_LINE.search(line)]
    text = "\n".join(lines)
    return {*re.findall(r"\w+", text), *re.findall(r"[\w-]+", text)}


def unwrapped(entries: list[Entry], origin: str, handouts: Handouts) -> tuple[list[Entry], bool]:
    """Step into the folders that only wrap the class. Also says whether what is left is one student's files.

    A lone student's folder is not stepped into, so that it reads as a class of one. `origin` is the name of
    the folder or the zip that holds `entries`.
    """
    if _is_one_download(entries):
        return entries, True
    while top := _only_top_folder(entries):
        inside = [entry.below(1) for entry in entries if len(entry.path) > 1]
        if not any(entry.name for entry in inside):
            break
        if _is_part_of_a_copy(top) and _is_one_copy(entries, origin, handouts):
            return entries, True
        if top not in handouts.stages and _is_a_students_folder(inside, top, handouts):
            return entries, False
        entries = [entry for entry in inside if any(entry.path)]
    return entries, _is_one_copy(entries, origin, handouts)


def _is_one_download(entries: Sequence[Entry]) -> bool:
    """Whether all the work in a folder came from one zip that a student downloaded from the site.

    The index alone does not prove it: a teacher may have unpacked that zip among other students' copies.
    """
    index = next((entry for entry in entries if entry.path == SITE_INDEX), None)
    if index is None:
        return False
    try:
        listed = {unicodedata.normalize("NFC", name) for name in json.loads(index.read())["files"]}
    except (Ungradable, ValueError, KeyError, TypeError, RecursionError):
        return False
    return all("/".join(entry.path) in listed for entry in filter(is_work, entries))


def _only_top_folder(entries: list[Entry]) -> str:
    """The first part of all the paths that matter, or "" where they differ."""
    tops = {entry.path[0] for entry in entries if len(entry.path) > 1 or is_work(entry)}
    return tops.pop() if len(tops) == 1 else ""


def _is_a_students_folder(entries: list[Entry], folder: str, handouts: Handouts) -> bool:
    """Whether the only folder of a deposit, which holds `entries`, is a student's rather than the class's."""
    if any(entry.path == CAPYTALE_REPORT for entry in entries):
        return False
    if _is_one_download(entries):
        return True
    if all(len(entry.path) == 1 for entry in filter(is_work, entries)) and _prefixes(entries, handouts):
        return False
    work = []
    for entry in filter(is_work, entries):
        top = entry.path[0]
        if top in handouts.stages:
            # nbgrader keeps each student's notebook as STAGE/NOTEBOOK.ipynb.
            if entry.path[1:] in {(f"{name}.ipynb",) for name in (top, *handouts.notebooks)}:
                return True
            entry = entry.below(1)
        # In a student's folder, `x (1)` is another version of `x`, and not another student's file.
        name = COPY_NUMBER.sub("", stem_of(entry.name)) + entry.suffix
        work.append(replace(entry, path=(*entry.path[:-1], name)))
    is_lone_file = len(work) == 1 and len(work[0].path) == 1
    return is_lone_file or not work or _is_one_copy(work, folder, handouts)


def _is_one_copy(entries: Sequence[Entry], folder: str, handouts: Handouts) -> bool:
    """Whether the files of a folder are all one student's."""
    files: list[Entry] = []
    subfolders: dict[str, list[Entry]] = defaultdict(list)
    for entry in filter(is_work, entries):
        if len(entry.path) == 1:
            files.append(entry)
        else:
            subfolders[entry.path[0]].append(entry)
    prefixes = _prefixes(entries, handouts)
    if len(prefixes) > 1 or (prefixes and not subfolders):
        return False
    if not _are_parts_of_one_copy(subfolders, files, handouts):
        return False
    if subfolders and not files:
        inner_files = [entry for inside in subfolders.values() for entry in inside]
        return _is_one_students_code(inner_files, folder, handouts)

    if notebooks := list(filter(is_notebook, files)):
        if subfolders and len(notebooks) == 1:
            return True
        return all(handouts.has_file(stem_of(entry.name)) for entry in notebooks)
    has_course_name = any(handouts.has_file(stem_of(entry.name)) for entry in files)
    if not (has_course_name or subfolders) or any(COPY_NUMBER.search(stem_of(entry.name)) for entry in files):
        return False
    # One other program may be a draft. Several, or one that is named like a person, are a class in which
    # somebody kept the exercise's name.
    others = _unrelated_names(files, handouts)
    if not has_course_name:
        return len(others) <= 1
    return len(others) <= 1 and not any(_may_be_a_person(name, folder, handouts) for name in others)


def _prefixes(entries: Sequence[Entry], handouts: Handouts) -> set[str]:
    """The students' names with which these files of work start."""
    return {name_prefix(stem_of(entry.name), handouts) for entry in filter(is_work, entries)} - {""}


def _are_parts_of_one_copy(
    subfolders: dict[str, list[Entry]], files: list[Entry], handouts: Handouts
) -> bool:
    """Whether subfolders go with the `files` beside them, rather than being students of their own."""
    generic_files = [entry for entry in files if is_generic(stem_of(entry.name), handouts)]
    unexplained = []
    for name, inside in subfolders.items():
        if any(map(is_notebook, inside)) and len(generic_files) < len(files):
            return False
        if not _is_part_of_a_copy(name) and not any(name in _loaded_by(entry) for entry in generic_files):
            unexplained.append(name)
    if not unexplained:
        return True
    # Beside the course's own file, one folder may hold drafts, unless it looks like a copy itself.
    name = unexplained[0]
    are_the_courses = bool(files) and all(handouts.has_file(stem_of(entry.name)) for entry in files)
    if len(unexplained) > 1 or not name.islower() or not are_the_courses:
        return False
    for entry in subfolders[name]:
        if is_notebook(entry) or entry.suffix == ".zip" or is_generic(stem_of(entry.name), handouts):
            return False
    return True


def _is_one_students_code(files: list[Entry], folder: str, handouts: Handouts) -> bool:
    """Whether the files of a folder such as `code/` are one student's, and not a class kept there."""
    others = _unrelated_names(files, handouts)
    if len(files) == 1 or not others:
        return True
    if any(map(is_notebook, files)) or any(_may_be_a_person(name, folder, handouts) for name in others):
        return False
    return len(others) <= 2


def _unrelated_names(files: Sequence[Entry], handouts: Handouts) -> list[str]:
    """The names of the files that have a name of their own, and that no file with a generic name uses."""
    to_read = [entry for entry in files if is_generic(stem_of(entry.name), handouts)]
    unrelated = [entry for entry in files if not is_generic(stem_of(entry.name), handouts)]
    while to_read and unrelated:
        names = _loaded_by(to_read.pop())
        to_read += [entry for entry in unrelated if stem_of(entry.name) in names]
        unrelated = [entry for entry in unrelated if stem_of(entry.name) not in names]
    return [stem_of(entry.name) for entry in unrelated]


def _loaded_by(entry: Entry) -> set[str]:
    """The names that a file loads. One that cannot be read is reported later, with its copy."""
    with suppress(Ungradable):
        return loaded_names(as_text(entry.read()), entry.suffix)
    return set()


def _is_part_of_a_copy(name: str) -> bool:
    return bool(PART_OF_A_COPY.fullmatch(unaccented(name)))


def _may_be_a_person(name: str, folder: str, handouts: Handouts) -> bool:
    """Whether a file's name starts with a capital, and is not the folder's, the exercise's or a draft's."""
    is_the_folders = set(name_words(name)) <= set(name_words(folder))
    return name[:1].isupper() and not (is_the_folders or handouts.program(name) or _is_part_of_a_copy(name))
