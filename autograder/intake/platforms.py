"""Tell whose each file is, from the layouts of Moodle, Moodle VPL, Capytale, nbgrader and plain folders."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from autograder.intake.archives import NOTEBOOK_NAME, Entry, Ungradable, stem_of
from autograder.intake.handouts import Handouts
from autograder.intake.names import COPY_NUMBER, named
from autograder.intake.submission import Sender, Submission
from autograder.messages import say
from autograder.notebook import as_text
from autograder.run.languages import PROGRAM_SUFFIXES

MOODLE = re.compile(
    r"(?P<name>.*?)(?:_(?P<number>\d+))?_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?"
)
VPL_STUDENT = re.compile(r"(?P<name>.*?) (?P<number>\d+)(?: \S*)?")
VPL_DATE = re.compile(r"\d{4}(-\d\d){5}(?P<results>\.ceg)?")
TIMESTAMP = "timestamp.txt"
CAPYTALE_REPORT = ("rapport.txt",)
# Not gradable, but plainly somebody's copy: they get a row that says so.
MISTAKEN_SUFFIXES = {".pdf", ".html", ".docx", ".odt", ".rar", ".7z"}
# What editors, the course and hurried students call a file or a folder.
ANYBODYS = re.compile(
    r"(untitled|notebook|main|archive|copy|homework|assignment|submission"
    r"|travail|devoir|copie|trabalho|tarefa|entrega|arquivo)[ _-]?\d*",
    re.IGNORECASE,
)


def sort_by_student(
    entries: Sequence[Entry], origin: str, stage: str, handouts: Handouts
) -> tuple[list[Submission], list[Entry]]:
    """The submissions, and the files that are nobody's. `origin` names the student of a lone copy."""
    moodle: dict[str, Submission] = {}
    vpl: dict[str, dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    others: list[Entry] = []
    wrappers: set[tuple[str, ...]] = set()
    collected = {
        entry.path[:-1] for entry in entries if entry.name == TIMESTAMP and entry.path[-2:-1] == (stage,)
    }
    for entry in entries:
        # In a folder that nbgrader collected, a file's name must not make it another student's.
        is_collected = any(entry.path[:depth] in collected for depth in (2, 3))
        for depth, part in enumerate(() if is_collected else entry.path):
            if found := MOODLE.fullmatch(part):
                student = _moodle_student(found, in_folder=depth + 1 < len(entry.path))
                path = entry.path[depth + 1 :] or (found["file"] or "",)
                moodle.setdefault(student.id, Submission(student)).entries.append(replace(entry, path=path))
                wrappers.add(entry.path[:depth])
                break
            if depth and (found := VPL_DATE.fullmatch(part)):
                if not found["results"]:
                    vpl[entry.path[depth - 1]][part].append(entry.below(depth + 1))
                wrappers.add(entry.path[: depth - 1])
                break
        else:
            others.append(entry)
    known = [*moodle.values(), *(_vpl_submission(folder, dated) for folder, dated in vpl.items())]
    if known:
        # A copy that came by mail and was dropped among the platform's must not be lost.
        files = [_below_any(wrappers, entry) for entry in others if entry.name]
        late, strays = _by_first_part(files, stage, handouts)
        return known + late, strays
    inside, folder = _unwrapped(others, handouts)
    if not folder and _is_one_copy(inside, handouts):
        return [Submission(named(origin), inside, is_nameless=_is_anybodys(origin, handouts))], []
    return _by_first_part(inside, stage, handouts)


def holds_a_class(paths: Iterable[Sequence[str]]) -> bool:
    """Whether these are the paths of a platform's archive, which must not pass for one student's versions."""
    students, notebooks, capytale = set(), 0, False
    for path in paths:
        students |= {found["number"] for part in path if (found := MOODLE.fullmatch(part))}
        students |= {folder for folder, part in pairwise(path) if VPL_DATE.fullmatch(part)}
        notebooks += bool(NOTEBOOK_NAME.search(path[-1]))
        capytale |= path[-2:] == ("export.zip", *CAPYTALE_REPORT)
    return len(students) > 1 or (capytale and notebooks > 1)


def _is_anybodys(name: str, handouts: Handouts) -> bool:
    stem = re.sub(r"-Copy\d+$", "", COPY_NUMBER.sub("", name))
    return handouts.has_file(stem) or bool(ANYBODYS.fullmatch(stem))


def _below_any(wrappers: set[tuple[str, ...]], entry: Entry) -> Entry:
    return entry.below(max((n for n in range(len(entry.path)) if entry.path[:n] in wrappers), default=0))


def _moodle_student(found: re.Match[str], *, in_folder: bool) -> Sender:
    name, number = found["name"], found["number"] or ""
    ending = ("" if found["file"] is None else "_") + ("/" if in_folder else "")
    prefix = found.string[: found.start("plugin")] + "file" + ending
    identifier = f"moodle-{number}" if number else named(name).id
    return Sender(identifier, name.strip() or identifier, number, prefix)


def _vpl_submission(folder: str, dated: dict[str, list[Entry]]) -> Submission:
    found = VPL_STUDENT.fullmatch(folder)
    student = Sender(f"vpl-{found['number']}", found["name"]) if found else named(folder)
    latest = max(dated)
    year, month, day, hour, minute, _ = latest.split("-")
    note = say("version.vpl", number=len(dated), day=day, month=month, year=year, hour=hour, minute=minute)
    earlier = [dated[day] for day in sorted(dated) if day != latest]
    return Submission(student, dated[latest], (note,) if earlier else (), earlier=earlier)


def _unwrapped(entries: list[Entry], handouts: Handouts) -> tuple[list[Entry], str]:
    """Step into the folders that only wrap the class. Also gives the name of a lone student's folder."""
    while len(tops := {entry.path[0] for entry in entries if len(entry.path) > 1 or _is_work(entry)}) == 1:
        inside = [entry.below(1) for entry in entries if len(entry.path) > 1]
        if not any(entry.name for entry in inside):
            break
        top = tops.pop()
        if _is_own_folder(inside, handouts) and top not in handouts.stages:
            return entries, top
        entries = [entry for entry in inside if any(entry.path)]
    return entries, ""


def _is_own_folder(entries: list[Entry], handouts: Handouts) -> bool:
    if any(entry.path == CAPYTALE_REPORT for entry in entries):
        return False
    if any(
        entry.path[0] in handouts.stages and entry.path[1:] == (f"{entry.path[0]}.ipynb",)
        for entry in entries
    ):
        return True
    work = [
        entry.below(1) if entry.path[0] in handouts.stages else entry for entry in entries if _is_work(entry)
    ]
    if any(len(entry.path) != 1 for entry in work):
        return False
    versions = [
        replace(entry, path=(COPY_NUMBER.sub("", stem_of(entry.name)) + entry.suffix,)) for entry in work
    ]
    return len(work) <= 1 or _is_one_copy(versions, handouts)


def _is_one_copy(entries: Sequence[Entry], handouts: Handouts) -> bool:
    """Files that keep the course's names are one student's. A class's files bear the students' names."""
    work = [entry for entry in entries if _is_work(entry)]
    if any(len(entry.path) > 1 for entry in work):
        return False
    notebooks = [entry for entry in work if NOTEBOOK_NAME.search(entry.name)]
    kept = [handouts.has_file(stem_of(entry.name)) for entry in notebooks or work]
    if notebooks:
        return all(kept)
    if not any(kept) or any(COPY_NUMBER.search(stem_of(entry.name)) for entry in work):
        return False
    # One may be a draft. More are a class, in which somebody kept the exercise's name.
    return len(_unrelated(work, handouts)) < 2


def _unrelated(programs: Sequence[Entry], handouts: Handouts) -> list[Entry]:
    """Those with a name of their own that no anonymous program uses, as it would a module."""
    left = [entry for entry in programs if not _is_anybodys(stem_of(entry.name), handouts)]
    to_read = [entry for entry in programs if _is_anybodys(stem_of(entry.name), handouts)]
    while to_read and len(left) > 1:
        with suppress(Ungradable):
            words = set(re.findall(r"\w+", as_text(to_read.pop().read())))
            to_read += [entry for entry in left if stem_of(entry.name) in words]
            left = [entry for entry in left if stem_of(entry.name) not in words]
    return left


def _by_first_part(
    entries: list[Entry], stage: str, handouts: Handouts
) -> tuple[list[Submission], list[Entry]]:
    capytale = any(entry.path == CAPYTALE_REPORT for entry in entries)
    folders: dict[str, list[Entry]] = defaultdict(list)
    strays = []
    for entry in entries:
        if len(entry.path) > 1:
            folders[entry.path[0]].append(entry.below(1))
        elif NOTEBOOK_NAME.search(entry.name) or (
            not capytale and (_is_work(entry) or entry.suffix in MISTAKEN_SUFFIXES)
        ):
            folders[stem_of(entry.name)].append(entry)
        elif entry.name.lower() not in ("rapport.txt", "report.txt"):
            strays.append(entry)
    return [_folder_submission(name, files, stage, handouts) for name, files in folders.items()], strays


def _folder_submission(name: str, entries: list[Entry], stage: str, handouts: Handouts) -> Submission:
    folders = {entry.path[0] for entry in entries if len(entry.path) > 1}
    if folders & handouts.stages and not any(len(entry.path) == 1 and _is_work(entry) for entry in entries):
        # nbgrader's layout, where the folder's name already is the gradebook's key.
        handed_in = [entry.below(1) for entry in entries if len(entry.path) > 1 and entry.path[0] == stage]
        return Submission(Sender(name, name), handed_in, has_key=True)
    return Submission(named(name), entries, is_nameless=_is_anybodys(name, handouts))


def _is_work(entry: Entry) -> bool:
    return entry.suffix in (*PROGRAM_SUFFIXES, ".zip") or bool(NOTEBOOK_NAME.search(entry.name))
