"""Chooses what goes on the site: some stages' notebooks, and only the code and data that they use."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from autograder.authoring.release import TESTED, release_files
from autograder.casebook import FOLDER, canonical_name, case_files
from autograder.course import Course
from autograder.export.named_files import named_files
from autograder.export.site.library import libraries_of, library_for
from autograder.export.site.names import assignment_file, contents_file, lesson_file
from autograder.messages import say
from autograder.model import CannotGrade
from autograder.notebook import Cell, Notebook, as_python, cell_to_json, read_notebook

LINK = re.compile(r"\[(?P<text>[^\]]*)\]\((?P<target>[^():#]+\.ipynb)(?P<anchor>#[^()]*)?\)")
KERNEL = "autograder.export.site.kernel"


@dataclass(frozen=True)
class Page:
    """A notebook as it goes on the site.

    `name` is its file's name there, and `origin` its path in the course. `stage` is empty for a page that
    belongs to no stage, such as the glossary.
    """

    name: str
    origin: str
    notebook: Notebook
    stage: str = ""
    is_lesson: bool = False


class Material:
    """The notebooks, files and modules of a course that a site of these stages needs."""

    def __init__(self, course: Course, stages: Sequence[str]) -> None:
        self.course, self.stages = course, stages
        self.all_lessons = [self._lesson(name) for name in course.lessons]

    def _lesson(self, name: str) -> Page:
        """The page for a notebook of notebooks/."""
        number, stage = number_of(name), stage_of_lesson(name, self.course.releasable)
        file = lesson_file(self.course.root, name) if stage or number else f"{name}.ipynb"
        is_lesson = bool(stage) or number is not None
        return Page(file, f"notebooks/{name}.ipynb", self.course.lesson(name), stage, is_lesson)

    def _is_due(self, page: Page) -> bool:
        """Whether a page goes on this site.

        The contents page, numbered 0, always does. A page of no stage, such as a project, comes out with the
        first stage that links to it.
        """
        if page.stage:
            return page.stage in self.stages
        if number_of(page.name) == 0:
            return True
        if page.is_lesson:
            return any((number_of(stage) or 0) >= (number_of(page.name) or 0) for stage in self.stages)
        notebooks = [(each.stage, each.notebook) for each in self.all_lessons if each.stage]
        notebooks += [(stage, each.master_or_release) for stage, each in self.course.releasable.items()]
        leading = [stage for stage, notebook in notebooks if page.name in _linked(notebook)]
        # An assignment with no number, such as a composed one, comes neither before nor after the others.
        last = max((stage for stage in self.stages if number_of(stage) is not None), default="")
        return min(leading, default="") <= last or not set(leading).isdisjoint(self.stages)

    @cached_property
    def _released(self) -> dict[str, bytes]:
        """The students' files of these stages, by path in the course.

        They are made again from the masters, because release/ may be stale, or solved by someone trying it.
        """
        root = self.course.root
        files = (file for stage in self.stages for file in release_files(root, stage).items())
        return {path.relative_to(root).as_posix(): content for path, content in files}

    @cached_property
    def pages(self) -> list[Page]:
        """The site's notebooks, the contents page first, with their links mended."""
        pages = [page for page in self.all_lessons if self._is_due(page)]
        for stage in self.stages:
            origin = f"release/{stage}/{stage}.ipynb"
            notebook = read_notebook(self._released[origin], origin)
            pages.append(Page(assignment_file(self.course.root, stage), origin, notebook, stage))
        contents = next((page for page in pages if not page.stage and number_of(page.name) == 0), None)
        pages = [contents or self._contents(pages), *(page for page in pages if page is not contents)]
        return [replace(page, notebook=_relinked(page.notebook, pages)) for page in pages]

    def _contents(self, pages: Sequence[Page]) -> Page:
        """A list of links to these pages, for a course that has no contents page."""
        lines = [f"# {say('site.contents')}", ""]
        for page in sorted(pages, key=lambda page: (not page.stage, page.stage, not page.is_lesson)):
            lines.append(f"- [{title_of(page.notebook) or page.name}](<{page.name}>)")
        notebook = Notebook([Cell("markdown", "\n".join(lines), "contents")])
        return Page(contents_file(self.course.root), "", notebook, is_lesson=True)

    def other_files(self) -> dict[str, bytes]:
        """The files other than notebooks that students get, by path in their folder."""
        root = self.course.root
        files = files_beside_lessons(root, (page.notebook for page in self.pages))
        origins = {f"release/{stage}/{stage}.ipynb" for stage in self.stages}
        files |= {name.split("/", 2)[2]: data for name, data in self._released.items() if name not in origins}
        for stage in self.stages:
            suites = (test.suite for test in self.course.releasable[stage].tests if test.suite)
            # A test may name its cases file by a path, which must then exist in the student's folder.
            for path in (Path(suite.casebook.origin) for suite in suites if not suite.is_generated):
                if path.is_relative_to(root) and not path.is_relative_to(root / "source"):
                    pair = {path, path.with_suffix(".json")}
                    files |= {_within(file, root): file.read_bytes() for file in pair if file.is_file()}
        return files

    def lacking(self, available: Collection[str]) -> dict[str, list[str]]:
        """The libraries that each stage's assignment imports and that are not `available`, by stage."""
        beside = {PurePosixPath(name).stem for name in self._released}
        lacking = {}
        for stage in self.stages:
            master = self.course.releasable[stage].master
            written = {Path(cell.written_file).stem for cell in master.cells}
            needed = libraries_of(_code_of([master]), self.course.root)
            if missing := needed - {*available, *beside, *written}:
                lacking[stage] = sorted(missing)
        return lacking

    def library(self, pages: Sequence[Page]) -> dict[str, bytes]:
        """The modules that these pages import, their data and the cases, by their path in site-packages."""
        root, code = self.course.root, _code_of(page.notebook for page in pages)
        masters = [each.master_or_release for each in self.course.releasable.values()]
        whole = _code_of([*masters, *(page.notebook for page in self.all_lessons)])
        kept = library_for([*code, f"import {KERNEL}"], whole, root)
        names = {name for stage in self.stages for name in self.course.releasable[stage].answers}
        for name in names | {canonical_name(name) for text in code for name in TESTED.findall(text)}:
            kept |= {f"autograder/{FOLDER}/{file.name}": file.read_bytes() for file in case_files(root, name)}
        return kept


def as_file(page: Page) -> bytes:
    """A page as an .ipynb file. Its metadata holds its name, so that a renamed download finds its place."""
    cells = [cell_to_json(cell, rank) for rank, cell in enumerate(page.notebook.cells)]
    metadata = {
        "autograder": {"name": page.name},
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, ensure_ascii=False, indent=1).encode()


def chosen_stages(course: Course, names: str | None) -> list[str]:
    """The stages that `--stages` names, in the course's order. `3` stands for `03_vote`."""
    if not course.releasable:
        raise CannotGrade("source/ holds no assignment.")
    if names is None:
        return list(course.releasable)
    chosen = set()
    for name in re.split(r"[,;\s]+", names.strip(",; ")):
        numbered = [
            stage for stage in course.releasable if name.isdecimal() and number_of(stage) == int(name)
        ]
        chosen.update(numbered or [course.assignment(name or repr(names)).stage])
    for stage in chosen:
        course.check_releasable(stage)
    return sorted(chosen)


def files_beside_lessons(root: Path, notebooks: Iterable[Notebook]) -> dict[str, bytes]:
    """The modules and the data of notebooks/ that these notebooks name, by their path in that folder."""
    folder, cells = root / "notebooks", [cell for notebook in notebooks for cell in notebook.cells]
    names = (
        _within(path, folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".ipynb"
    )
    not_hidden = [name for name in names if not re.search(r"(^|/)(\.|__)", name)]
    return named_files(cells, not_hidden, lambda name: (folder / name).read_bytes())


def stage_of_lesson(name: str, stages: Collection[str]) -> str:
    """The stage that a lesson goes with, or "". `06_basics` belongs to the stage that starts with `06`."""
    number = number_of(name)
    numbered = (stage for stage in stages if number is not None and number_of(stage) == number)
    return name if name in stages else next(numbered, "")


def title_of(notebook: Notebook) -> str:
    """A notebook's first heading, as plain text, or "" if it has none."""
    text = "\n".join(cell.source for cell in notebook.cells if cell.kind == "markdown")
    heading = re.search(r"(?m)^#+ +([^\[\]\n]+)$", re.sub(r"(?s)```.*?```", "", text))
    return re.sub(r"\*\*|`|</?[a-z][^<>]*>", "", heading[1]).strip() if heading else ""


def number_of(name: str) -> int | None:
    """The number that starts a stage's or a lesson's name, if any."""
    digits = re.match(r"[0-9]+", name)
    return int(digits[0]) if digits else None


def _within(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix()


def _linked(notebook: Notebook) -> set[str]:
    """The file names of the notebooks that this one links to."""
    return {
        PurePosixPath(link["target"]).name for cell in notebook.cells for link in LINK.finditer(cell.source)
    }


def _relinked(notebook: Notebook, pages: Sequence[Page]) -> Notebook:
    """The notebook with its links changed to the site's file names. A link to a missing page becomes text."""
    names = {page.origin: page.name for page in pages} | {page.name: page.name for page in pages}

    def relink(link: re.Match[str]) -> str:
        target = unquote(link["target"].strip("<")).lstrip("./")
        name = names.get(target) or names.get(f"notebooks/{target}")
        if name is None:
            return link["text"]
        return link[0] if name == target else f"[{link['text']}](<{name}{link['anchor'] or ''}>)"

    cells = [
        replace(cell, source=LINK.sub(relink, cell.source)) if cell.kind == "markdown" else cell
        for cell in notebook.cells
    ]
    return replace(notebook, cells=cells)


def _code_of(notebooks: Iterable[Notebook]) -> list[str]:
    cells = (cell for notebook in notebooks for cell in notebook.cells if cell.kind == "code")
    return [as_python(cell.body) for cell in cells]
