"""The part of the site that is a course's own: students' files, the modules that they use, and a manifest."""

import json
import re
import zlib
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

from autograder.course import Course
from autograder.disk import zipped
from autograder.export.computed import with_computed_cells
from autograder.export.site.engine import AVAILABLE, PACKAGES, WEB, engine_folder, numpy_file, short_hash
from autograder.export.site.library import leading_to
from autograder.export.site.material import Material, Page, as_file
from autograder.export.site.outline import outline
from autograder.export.site.serve import MANIFEST
from autograder.messages import language, wordings
from autograder.notebook import Notebook, read_notebook
from autograder.run.limits import usable_cores

LIBRARY = "python/course.zip"
LESSONS_IN_MEMORY = 100


@dataclass(frozen=True)
class CoursePart:
    """`folder` has the files that students get, by path. `library` is the zip that their Python unpacks.

    `description` is what the manifest says besides the list of those files.
    """

    folder: Mapping[str, bytes]
    library: bytes
    description: Mapping[str, Any]

    @property
    def manifest(self) -> dict[str, Any]:
        """What the page reads as it starts. A file's edition changes whenever its content does."""
        files = {name: {"edition": short_hash(content)} for name, content in self.folder.items()}
        return {**self.description, "files": files}

    @property
    def site_files(self) -> dict[str, bytes]:
        """All of it, by path in a static site."""
        files = {f"files/{name}": content for name, content in self.folder.items()}
        return files | {LIBRARY: self.library, MANIFEST: json.dumps(self.manifest).encode()}


def course_part(material: Material, other_pages: Sequence[Page] = ()) -> CoursePart:
    """Make the course's part of a site. Its library also serves `other_pages`, which come by another way."""
    with ThreadPoolExecutor(usable_cores()) as pool:
        pages = list(pool.map(partial(_computed, material.course), material.pages))
    modules = material.library([*pages, *other_pages])
    library = zipped(modules)
    description = {
        "outline": outline(material),
        # An archive's address changes with its content, so browsers never use a cached older one.
        "archives": [f"{PACKAGES}?{engine_folder().name}", f"{LIBRARY}?{short_hash(library)}"],
        "numpy": numpy_file(),
        "numpyWords": leading_to("numpy", modules),
        "libraryData": _data_checksums(modules),
        "language": language(),
        "sentences": {name: wordings(name)[0] for name in _sentence_ids()},
    }
    folder = material.other_files() | {page.name: as_file(page) for page in pages}
    return CoursePart(folder, library, description)


def _computed(course: Course, page: Page) -> Page:
    return replace(page, notebook=_computed_notebook(course, as_file(page)))


@lru_cache(LESSONS_IN_MEMORY)
def _computed_notebook(course: Course, file: bytes) -> Notebook:
    """A lesson takes seconds to run, and the class link needs it again each time that a stage opens."""
    return with_computed_cells(course, read_notebook(file, ""), AVAILABLE)


def _sentence_ids() -> list[str]:
    """The ids of the sentences that the site's scripts say."""
    scripts = "\n".join(path.read_text("utf-8") for path in WEB.glob("*.js"))
    return sorted(set(re.findall(r'"((?:site|name)\.[\w.-]+)"', scripts)))


def _data_checksums(library: dict[str, bytes]) -> dict[str, int]:
    """The CRC-32 of each data file of the course's modules, by its bare name.

    A cell may copy such a file to the student's folder, where the page must not take it for their work.
    """
    checksums = {}
    for path, content in library.items():
        if not path.endswith(".py") and not path.startswith("autograder/"):
            checksums[path.rpartition("/")[2]] = zlib.crc32(content)
    return checksums
