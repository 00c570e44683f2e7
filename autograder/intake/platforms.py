"""Tell whose each file is, from the layouts of Moodle, Moodle VPL, Capytale, nbgrader and plain folders."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from autograder.intake.archives import NOTEBOOK_NAME, Entry, stem_of
from autograder.intake.files import TIMESTAMP_FILE
from autograder.intake.handouts import Handouts
from autograder.intake.name_in_files import name_in_files
from autograder.intake.names import may_be_one_person, named
from autograder.intake.plain_folders import (
    CAPYTALE_REPORT,
    is_generic,
    is_notebook,
    is_work,
    name_prefix,
    unwrapped,
)
from autograder.intake.submission import Sender, Submission
from autograder.messages import say

# `Name_123_assignsubmission_file`, which is a folder or else the start of a file's name.
MOODLE = re.compile(
    r"(?P<name>.*?)(?:_(?P<number>\d+))?_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?"
)
# VPL has a folder `Name 45 login` for each student. In it, each submission has a folder named after its
# date, and VPL's own results lie in another whose name ends in `.ceg`.
VPL_STUDENT = re.compile(r"(?P<name>.*?) (?P<number>\d+)(?: \S*)?")
VPL_DATE = re.compile(r"\d{4}(-\d\d){5}(?P<results>\.ceg)?")
# A file of these kinds cannot be graded, but is plainly somebody's copy: its student gets a row that says so.
MISTAKEN_SUFFIXES = {".pdf", ".html", ".docx", ".odt", ".rar", ".7z"}


class _PlatformFiles:
    """Gathers, student by student, the files whose paths Moodle or VPL made."""

    def __init__(self) -> None:
        self._moodle_by_id: dict[str, Submission] = {}
        self._vpl_by_folder_and_date: dict[str, dict[str, list[Entry]]] = defaultdict(dict)
        # The folders in which the platform's own folders lie.
        self._wrappers: set[tuple[str, ...]] = set()

    def take(self, entry: Entry) -> bool:
        """Give a file to its student, and say whether its path was a platform's."""
        for depth, part in enumerate(entry.path):
            if found := MOODLE.fullmatch(part):
                sender = _moodle_sender(found, is_folder=depth + 1 < len(entry.path))
                own_path = entry.path[depth + 1 :] or (found["file"] or "",)
                submission = self._moodle_by_id.setdefault(sender.id, Submission(sender))
                submission.entries.append(replace(entry, path=own_path))
                self._wrappers.add(entry.path[:depth])
                return True
            if depth and (found := VPL_DATE.fullmatch(part)):
                if not found["results"]:
                    by_date = self._vpl_by_folder_and_date[entry.path[depth - 1]]
                    by_date.setdefault(part, []).append(entry.below(depth + 1))
                self._wrappers.add(entry.path[: depth - 1])
                return True
        return False

    def submissions(self) -> list[Submission]:
        vpl = [_vpl_submission(folder, by_date) for folder, by_date in self._vpl_by_folder_and_date.items()]
        return [*self._moodle_by_id.values(), *vpl]

    def without_wrapper(self, entry: Entry) -> Entry:
        """Another file of the archive, with a path that starts where the platform's folders lie."""
        depths = [depth for depth in range(len(entry.path)) if entry.path[:depth] in self._wrappers]
        return entry.below(max(depths, default=0))


def sort_by_student(
    entries: Sequence[Entry], origin: str, stage: str, handouts: Handouts
) -> tuple[list[Submission], list[Entry]]:
    """The submissions of a deposit, and the files that are nobody's.

    `origin` is the name of the deposited file or folder. Where that is one copy, it names the student.
    """
    collected_folders = set()
    for entry in entries:
        if entry.path[-2:] == (stage, TIMESTAMP_FILE):
            collected_folders.add(entry.path[:-1])
    platform_files = _PlatformFiles()
    others = []
    for entry in entries:
        # In a folder that nbgrader collected, a file's name must not make it another student's.
        is_collected = entry.path[:2] in collected_folders or entry.path[:3] in collected_folders
        if is_collected or not platform_files.take(entry):
            others.append(entry)

    if from_platform := platform_files.submissions():
        # A copy that came by mail and was dropped among the platform's must not be lost.
        late_files = [platform_files.without_wrapper(entry) for entry in others if entry.name]
        late, strays = _sort_by_top_name(late_files, stage, handouts)
        return from_platform + late, strays
    inside, is_one_copy = unwrapped(others, origin, handouts)
    if is_one_copy:
        return [_named_submission([origin], inside, handouts)], []
    submissions, strays = _sort_by_top_name(inside, stage, handouts)
    if len(submissions) == 1 and submissions[0].is_nameless and name_prefix(origin, handouts):
        return [_named_submission([origin], inside, handouts)], []
    return submissions, strays


def holds_a_class(paths: Iterable[Sequence[str]]) -> bool:
    """Whether these are the paths of a platform's archive, which must not pass for one student's versions."""
    students = set()
    notebooks = 0
    is_from_capytale = False
    for path in paths:
        for part in path:
            if found := MOODLE.fullmatch(part):
                students.add(found["number"])
        for folder, part in pairwise(path):
            if VPL_DATE.fullmatch(part):
                students.add(folder)
        if NOTEBOOK_NAME.search(path[-1]):
            notebooks += 1
        if path[-2:] == ("export.zip", *CAPYTALE_REPORT):
            is_from_capytale = True
    return len(students) > 1 or (is_from_capytale and notebooks > 1)


def _moodle_sender(found: re.Match[str], *, is_folder: bool) -> Sender:
    """The student that a part of a path names, with the prefix that Moodle expects of their feedback file."""
    name, number = found["name"], found["number"] or ""
    # Moodle's versions end the prefix in `/`, `_/` or `_`, and each takes back only its own.
    ending = ("" if found["file"] is None else "_") + ("/" if is_folder else "")
    prefix = found.string[: found.start("plugin")] + "file" + ending
    identifier = f"moodle-{number}" if number else named(name).id
    return Sender(identifier, name.strip() or identifier, number, prefix)


def _vpl_submission(folder: str, files_by_date: dict[str, list[Entry]]) -> Submission:
    """A student's latest submission to VPL, with the earlier ones and a note where there are some."""
    found = VPL_STUDENT.fullmatch(folder)
    sender = Sender(f"vpl-{found['number']}", found["name"]) if found else named(folder)
    *earlier_dates, last_date = sorted(files_by_date)
    year, month, day, hour, minute, _ = last_date.split("-")
    note = say(
        "version.vpl", number=len(files_by_date), day=day, month=month, year=year, hour=hour, minute=minute
    )
    earlier = [files_by_date[date] for date in earlier_dates]
    return Submission(sender, files_by_date[last_date], (note,) if earlier else (), earlier=earlier)


def _sort_by_top_name(
    entries: list[Entry], stage: str, handouts: Handouts
) -> tuple[list[Submission], list[Entry]]:
    """Make a student of each top folder and of each top file of work. The other files are nobody's."""
    # Capytale's archive holds notebooks alone: a program in it is a file that was attached to the activity.
    is_from_capytale = any(entry.path == CAPYTALE_REPORT for entry in entries)
    files_by_name: dict[str, list[Entry]] = defaultdict(list)
    folders = {entry.path[0] for entry in entries if len(entry.path) > 1}
    strays = []
    for entry in entries:
        may_be_a_copy = is_work(entry) or entry.suffix in MISTAKEN_SUFFIXES
        if len(entry.path) > 1:
            files_by_name[entry.path[0]].append(entry.below(1))
        elif is_notebook(entry) or (may_be_a_copy and not is_from_capytale):
            stem = stem_of(entry.name)
            name = stem if name_prefix(stem, handouts) else handouts.without_exam_program(stem)
            files_by_name[name].append(entry)
        elif entry.name.lower() not in ("rapport.txt", "report.txt"):
            strays.append(entry)
    names_by_student: dict[str, list[str]] = defaultdict(list)
    for name in files_by_name:
        names_by_student[name_prefix(name, handouts) or name].append(name)
    submissions = []
    for names in names_by_student.values():
        if _are_signed_by_several([files_by_name[name] for name in names]):
            # The prefix is then no student's name, but that of their class or of their subject.
            submissions += [Submission(named(name), files_by_name[name]) for name in names]
            continue
        files = _files_of_all(names, files_by_name, folders)
        submissions.append(_folder_submission(names, files, stage, handouts))
    return submissions, strays


def _are_signed_by_several(copies: Sequence[list[Entry]]) -> bool:
    """Whether the names that are typed in these groups of files are those of different people."""
    if len(copies) < 2:
        return False
    names = list(filter(None, map(name_in_files, copies)))
    return not all(may_be_one_person(name, other) for name, other in combinations(names, 2))


def _files_of_all(names: list[str], files_by_name: dict[str, list[Entry]], folders: set[str]) -> list[Entry]:
    """The files that one student has under several top names, of which some may be `folders`."""
    if len(names) == 1:
        return files_by_name[names[0]]
    # Two unpacked downloads hold files of the same names, so each stays in its folder.
    return [
        replace(entry, path=(name, *entry.path)) if name in folders else entry
        for name in names
        for entry in files_by_name[name]
    ]


def _folder_submission(names: list[str], entries: list[Entry], stage: str, handouts: Handouts) -> Submission:
    """The submission of a student who is known by the `names` of their top folders and files."""
    subfolders = {entry.path[0] for entry in entries if len(entry.path) > 1}
    has_work_at_top = any(len(entry.path) == 1 and is_work(entry) for entry in entries)
    if subfolders & handouts.stages and not has_work_at_top:
        # This is nbgrader's layout, ID/STAGE/, in which the folder's name already is the gradebook's key.
        handed_in = [entry.below(1) for entry in entries if len(entry.path) > 1 and entry.path[0] == stage]
        return Submission(Sender(names[0], names[0]), handed_in, has_key=True)
    return _named_submission(names, entries, handouts)


def _named_submission(names: list[str], entries: list[Entry], handouts: Handouts) -> Submission:
    """The submission of files whose `names` are their student's, or start with it, or say nothing."""
    name = name_prefix(names[0], handouts) or names[0]
    prefixed_names = tuple(each for each in names if each != name)
    return Submission(
        named(name), entries, is_nameless=is_generic(name, handouts), prefixed_names=prefixed_names
    )
