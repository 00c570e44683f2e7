"""The outline of a course, from which the site draws its home page (`web/home.js`)."""

import re
from pathlib import PurePosixPath
from typing import Any

from autograder.course.assignment import Assignment
from autograder.export.site.material import Material, Page, number_of, title_of
from autograder.export.site.names import assignment_file
from autograder.messages import say

# A paragraph that reads well once its emphasis is gone: it is no list or table, and has no link or formula.
PLAIN_PARAGRAPH = re.compile(r"(?![#>|]|[-*+] |\d+\. )[^\[\]<>$|]+")


def outline(material: Material) -> dict[str, Any]:
    """The course's `title` and `introduction`, its `stages`, and its `pages` that belong to no stage.

    `guide` is the course's own contents page, or None. A page is given as its `path` and `title`.
    """
    contents, *others = material.pages
    # The contents page that is made for a course with none says nothing that the home page does not.
    is_the_courses = bool(contents.origin)
    title = title_of(contents.notebook) if is_the_courses else ""
    return {
        "title": title or say("site.course"),
        "introduction": _introduction(contents) if is_the_courses else "",
        "guide": {"path": contents.name, "title": say("site.guide")} if is_the_courses else None,
        "stages": [stage_outline(material, stage) for stage in material.course.releasable],
        "pages": [_entry(page) for page in others if not page.stage],
    }


def stage_outline(material: Material, stage: str) -> dict[str, Any]:
    """One stage of the outline. Its `state` is "open" or "unpublished". The class link may make it "closed".

    A supervised test is not among the material's stages. It is given as open, for whoever opens it to append.
    `copy_path` is where a student's copy is, if they have one, whatever the state. A stage `is_extra` if it
    has no number while others do: it is then no step on the way through the course.
    """
    assignment = material.course.buildable[stage]
    is_test = assignment.declares_variants
    state = "open" if is_test or stage in material.stages else "unpublished"
    lessons = [page for page in material.all_lessons if page.stage == stage]
    namesake = next((page for page in lessons if PurePosixPath(page.origin).stem == stage), None)
    own = {"path": assignment_file(material.course.root, stage), "title": _assignment_title(assignment)}
    has_numbers = any(number_of(other) is not None for other in material.course.releasable)
    return {
        "id": stage,
        "title": (namesake and title_of(namesake.notebook)) or own["title"],
        "state": state,
        "is_test": is_test,
        "is_extra": has_numbers and number_of(stage) is None,
        "lessons": [] if state == "unpublished" else [_entry(page) for page in lessons],
        "assignment": own if state == "open" else None,
        "copy_path": own["path"],
    }


def _entry(page: Page) -> dict[str, str]:
    return {"path": page.name, "title": title_of(page.notebook) or PurePosixPath(page.origin).stem}


def _assignment_title(assignment: Assignment) -> str:
    # A master that cannot be read must not stop a site that leaves its stage out.
    if assignment.fault and not assignment.release_file.is_file():
        return assignment.stage
    return title_of(assignment.master_or_release) or assignment.stage


def _introduction(contents: Page) -> str:
    """The paragraph under the contents page's title, as plain text, or "" if it is more than text."""
    opening = next((cell.source for cell in contents.notebook.cells if cell.kind == "markdown"), "")
    blocks = re.split(r"\n\s*\n", opening.strip())
    if len(blocks) < 2 or not PLAIN_PARAGRAPH.fullmatch(blocks[1]):
        return ""
    return re.sub(r"[*`]", "", blocks[1])
